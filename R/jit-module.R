# Script modules and functions. The R object owns the parameters, buffers and mode, as in any other
# module. The native `program` holds the code, and is handed that state before each use.

#' Script modules and functions
#'
#' @description
#' [jit_trace()], [jit_load()] and [jit_compile()] give modules and functions whose code is
#' TorchScript and not R. You call them like any others.
#'
#' A script module is an [nn_module()]. You can train it, move it with `$to()`, make it a child of
#' another module, copy it and save it. You can also replace its parameters and buffers. You cannot
#' replace its children, because they are compiled into its code.
#'
#' * `module$name` gives any of a module's TorchScript methods and attributes.
#' * `$code` shows the source of a script function or method. For a module, it shows `forward`.
#' * `$graph` shows the same code as a list of operators.
#'
#' @section How values are converted:
#' Arguments are matched by name or by position. Each is converted to the type that the code
#' declares, and the result is converted back.
#'
#' | TorchScript | R |
#' |---|---|
#' | `Tensor` | A tensor |
#' | `int`, `float`, `bool`, `str` | A vector of length 1. A whole double will do for an `int`. |
#' | `List[int]` and the like | A vector |
#' | Other lists, and tuples | A list |
#' | Dicts and named tuples | A named list |
#' | `None` | `NULL` |
#'
#' No number is changed on the way. So code that was written in Python or for `jit_compile()` counts
#' dimensions and positions from 0, even when R calls it. Code that was traced in R takes and gives
#' positions from 1, even when Python calls it.
#' @examplesIf torch_is_installed()
#' traced <- jit_trace(nn_linear(3, 1), torch_randn(2, 3))
#' names(traced$parameters)
#'
#' # The code that runs after $eval()
#' traced$evalforward$code
#'
#' traced$to(dtype = torch_double())
#' traced(torch_ones(1, 3, dtype = torch_double()))
#' @seealso `vignette("torchscript", package = "torch")`.
#' @concept compiling and exporting
#' @name script_module
NULL

script_module <- nn_module(
  "script_module",
  private = list(program_ = NULL, path_ = character(), name_ = ""),
  initialize = function(program, path, state) {
    private$program_ <- program
    private$path_ <- path
    private$name_ <- state[[1L]]
    for (x in state[[3L]]) if (x$is_leaf) nn_parameter(x, x$requires_grad)
    take_script_state(private, state)
    for (name in names(state[[5L]])) {
      private$modules_[[name]] <- script_module(program, c(path, name), state[[5L]][[name]])
    }
  },
  forward = function(...) call_script(self, "forward", list(...))
)

new_script_module <- function(program) {
  script_module(program, character(), script_property(program, NULL, "state"))
}

is_script_module <- function(x) inherits(x, "script_module") && is_nn_module(x)

script_property <- function(program, path, property, name = NULL) {
  .Call(ffi_script_property, program, path, property, name)
}

# The state of any module, in the layout that lantern_script.h gives.
script_state <- function(module) {
  private <- module_private(module)
  children <- private$modules_
  if (!is.null(private$program_)) {
    for (name in names(children)) check_own_child(private, children[[name]], name)
  }
  list(
    private$name_ %||% class(module)[[1L]], private$training_, private$parameters_,
    private$buffers_, lapply(children, script_state)
  )
}

check_own_child <- function(private, child, name) {
  inner <- module_private(child)
  if (!is_same_object(inner$program_, private$program_) ||
        !identical(inner$path_, c(private$path_, name))) {
    value_error(
      "`", name, "` is not the child that this script module's code was compiled with. ",
      "To combine it with other layers, put them all in an `nn_module()` or `nn_sequential()`."
    )
  }
}

take_script_state <- function(private, state) {
  private$training_ <- state[[2L]]
  private$parameters_[names(state[[3L]])] <- state[[3L]]
  private$buffers_[names(state[[4L]])] <- state[[4L]]
  for (name in names(private$modules_)) {
    take_script_state(module_private(private$modules_[[name]]), state[[5L]][[name]])
  }
}

call_script <- function(module, method, arguments) {
  private <- module_private(module)
  outcome <- .Call(
    ffi_script_call, private$program_, private$path_, script_state(module), method, arguments
  )
  if (outcome[[2L]]) {
    take_script_state(private, script_property(private$program_, private$path_, "state"))
  }
  outcome[[1L]]
}

script_members <- function(module, property) {
  private <- module_private(module)
  if (!is.null(private$program_)) unlist(script_property(private$program_, private$path_, property))
}

script_member <- function(module, name) {
  private <- module_private(module)
  methods <- script_members(module, "methods")
  if (name %in% methods) {
    script_callable(module, name, "script_method")
  } else if (name %in% script_members(module, "attributes")) {
    script_property(private$program_, private$path_, "attribute", name)
  } else if (name %in% c("graph", "code") && "forward" %in% methods) {
    script_text(module, "forward", name)
  }
}

#' @export
`$.script_module` <- function(x, name) {
  member_of(x, name) %||% script_member(x, name) %||% fallback_method(x, name)
}

#' @export
`[[.script_module` <- function(x, i, ...) {
  if (is.character(i) && length(i) == 1L) `$.script_module`(x, i) else NextMethod()
}

#' @export
`$<-.script_module` <- function(x, name, value) {
  private <- module_private(x)
  if (is_nn_module(value)) check_own_child(private, value, name)
  if (!is.null(registry_of(private, name)) || !name %in% script_members(x, "attributes")) {
    return(`$<-.nn_module`(x, name, value))
  }
  .Call(ffi_script_attribute_set, private$program_, private$path_, name, value)
  x
}

#' @export
`[[<-.script_module` <- function(x, i, ..., value) {
  if (is.character(i)) `$<-.script_module`(x, member_name(i, "i"), value) else NextMethod()
}

#' @rawNamespace S3method(utils::.DollarNames, script_module)
.DollarNames.script_module <- function(x, pattern = "") {
  compiled <- c(script_members(x, "methods"), script_members(x, "attributes"))
  union(NextMethod(), grep(pattern, compiled, value = TRUE))
}

script_callable <- function(module, method, class) {
  target <- list2env(list(.module = module, .method = method), parent = package_env)
  callable <- entry_stub("script_function$call", formals(function(...) NULL), target)
  structure(callable, class = c(class, "script_function"))
}

script_function <- function(module) script_callable(module, "forward", NULL)

entry_point("script_function$call", function(...) {
  target <- parent.env(environment())
  call_script(target$.module, target$.method, list(...))
})

script_text <- function(module, method, property) {
  private <- module_private(module)
  text <- script_property(private$program_, private$path_, property, method)
  structure(text, class = "script_text")
}

#' @export
`$.script_function` <- function(x, name) {
  target <- environment(x)
  if (name %in% c("graph", "code")) script_text(target$.module, target$.method, name)
}

#' @export
print.script_function <- function(x, ...) {
  target <- environment(x)
  cli::cat_line("<", class(x)[[1L]], "> ", script_text(target$.module, target$.method, "schema"))
  invisible(x)
}

#' @export
print.script_text <- function(x, ...) {
  cat(x)
  invisible(x)
}
