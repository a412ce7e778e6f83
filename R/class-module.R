#' Define a neural network module
#'
#' `nn_module()` defines a class and returns its generator. Calling the generator runs
#' `initialize` and gives a module; calling the module runs `forward`. Methods reach the module
#' as `self`, its private members as `private`, and the parent class's methods as `super`.
#'
#' `forward` computes all the arguments that it is given before it starts. So they have the caller's
#' modes of autograd, autocast and device, even if `forward` first uses them inside
#' [with_no_grad()]. Any other method that switches a mode does the same, except for an argument
#' named `code` or `expr`.
#'
#' @section Members:
#' Assigning an [nn_parameter()], an [nn_buffer()] or a module to `self$name` registers it, so that
#' it is trained, moved and saved with the module. Any other value is a plain field. Modules in a
#' plain list are not registered: use [nn_module_list()]. Assigning `NULL` removes a registered
#' member, and a plain tensor may replace a buffer but not a parameter. `module[[i]]` is the
#' `i`-th child.
#'
#' * `$parameters`, `$buffers`: those of the children and then the module's own, each once, in a
#'   list with dotted names; `NULL` if there are none.
#' * `$children`: the direct children. `$modules`: the module and all its descendants.
#' * `$training`: whether the module is in training mode.
#'
#' @section Methods:
#' * `$train(mode = TRUE)`, `$eval()`: set the mode of the module and its descendants.
#' * `$to(dtype, device, tensor, non_blocking, copy, memory_format)`, `$cpu()`, `$cuda(device)`:
#'   move parameters, gradients and buffers, and cast those that are floating-point. Parameters
#'   stay the same R objects, unless they move to or from the meta device.
#' * `$apply(fn)`: calls `fn` on each descendant, children first, and on the module.
#' * `$zero_grad(set_to_none = FALSE)`: zeroes or drops the gradients. Those of frozen parameters
#'   are always dropped.
#' * `$state_dict(prefix = "", keepvars = FALSE)`: the parameters and persistent buffers by name.
#'   They share memory with the module, and are detached unless `keepvars` is `TRUE`.
#' * `$load_state_dict(state_dict, strict = TRUE, .refer_to_state_dict = FALSE)`: copies those
#'   values in. A missing entry, a surplus one or a wrong shape is an error, and nothing is changed.
#'   With `strict = FALSE` it loads the entries whose names match, and lists the others in a message
#'   of class `torch_unmatched_keys`, whose fields are `missing_keys` and `unexpected_keys`. If a
#'   package makes the call and gives no `strict`, surplus entries are only a warning. With
#'   `.refer_to_state_dict = TRUE` the given tensors replace the module's.
#' * `$add_module(name, module)`, `$register_module(name, module)`,
#'   `$register_parameter(name, param)`, `$register_buffer(name, tensor, persistent = TRUE)`:
#'   register a member under a computed name.
#' * `$named_parameters(recursive = TRUE)`, `$named_buffers(recursive = TRUE)`.
#' * `$clone(deep = FALSE)`: see [clone_module()].
#'
#' [nn_module_methods] has more, such as `$requires_grad_()`, `$half()` and `$named_modules()`.
#' [nn_register_forward_hook()] runs a function of yours at each call of a module.
#'
#' @param classname The class's name, or `NULL`.
#' @param inherit The generator of the parent class.
#' @param ... Methods and fields, by name.
#' @param private A named list of private methods and fields.
#' @param active A named list of functions that act as fields, as in [R6::R6Class()].
#' @param parent_env The environment in which methods look up other variables.
#' @param x Any object.
#' @return `nn_module()` returns a generator: a function with the arguments of `initialize`.
#'   `is_nn_module()` returns `TRUE` for a module and `FALSE` for anything else, generators too.
#' @examplesIf torch_is_installed()
#' residual <- nn_module(
#'   "residual",
#'   initialize = function(width) {
#'     self$linear <- nn_linear(width, width)
#'     self$gain <- nn_parameter(torch_ones(width))
#'   },
#'   forward = function(x) x + self$gain * self$linear(x)
#' )
#' block <- residual(4)
#' block
#' block(torch_randn(2, 4))
#' @order 1
#' @export
nn_module <- function(classname = NULL, inherit = nn_Module, ..., private = NULL, active = NULL,
                      parent_env = parent.frame()) {
  define_module(classname, inherit, rlang::list2(...), private, active, parent_env)
}

# `id` names the entry points of a built-in class, which need one even if it has no `classname`.
define_module <- function(classname, inherit, public, private = NULL, active = NULL,
                          parent_env = package_env, id = classname) {
  if (!is.null(classname) && (!is.character(classname) || anyNA(classname))) {
    wrong_type(classname, "classname", "a string or NULL")
  }
  parent <- parent_class(inherit, "module")
  if (!identical(parent_env, package_env)) {
    public <- eager_members(public)
    private <- eager_members(private)
  }
  classes <- c(classname, module_classes(parent))
  class <- define_class(
    classname, parent, c(public, list(.classes = classes)), private, active, parent_env,
    id = id, cloneable = FALSE
  )
  generator <- class_constructor(class, "nn_module$new")
  attr(generator, "module") <- class
  class(generator) <- c(classes, "nn_module_generator")
  generator
}

module_classes <- function(class) {
  if (is.null(class)) {
    type_error("`inherit` must be a module generator, or an R6 class that descends from one.")
  }
  class$public_fields$.classes %||% module_classes(class$get_inherit())
}

entry_point("nn_module$new", function() new_module(environment()))

new_module <- function(frame) {
  supply_torch_defaults(frame)
  as_callable(instantiate(frame))
}

# A default of `initialize` may name one of torch's functions where torch is not attached. The
# generator's own frame sees them, so such a default is evaluated there.
supply_torch_defaults <- function(frame) {
  class <- parent.env(frame)$.class
  while (is.null(class$public_methods[["initialize"]])) class <- class$get_inherit()
  if (identical(class$parent_env, package_env)) {
    return(NULL)
  }
  defaults <- formals(class$public_methods[["initialize"]])
  for (name in names(defaults)) {
    used <- setdiff(all.names(defaults[[name]]), c("", names(defaults)))
    unseen <- used[!vapply(used, exists, NA, envir = class$parent_env)]
    needs_torch <- length(unseen) > 0L && all(unseen %in% getNamespaceExports(package_env))
    if (needs_torch) assign(name, get(name, envir = frame), envir = frame)
  }
}
