#' Compile TorchScript functions from source
#'
#' `jit_compile()` turns the source of TorchScript functions into functions that you can call from
#' R. The compiled code keeps its branches and loops. A trace from [jit_trace()] does not: it
#' records only the path that its example took. So use this for the parts of a model that depend on
#' the data. Traced R code may call the compiled functions.
#'
#' TorchScript is a subset of Python, but it does not need Python to be installed. In the source:
#'
#' * `torch` holds libtorch's operators, as in `torch.relu(x)`.
#' * An argument is a tensor, unless you declare another type, as in `limit: float`.
#' * Dimensions and positions count from 0.
#'
#' @param source One or more `def` statements, as one string or as a vector of lines.
#' @return A named list of class `script_compilation_unit`, with a [script function][script_module]
#'   for each `def`.
#' @examplesIf torch_is_installed()
#' code <- jit_compile("
#' def halve_below(x, limit: float):
#'     while bool(x.max() > limit):
#'         x = x / 2
#'     return x
#' ")
#' code
#'
#' # The loop runs twice for the first input, and not at all for the second
#' code$halve_below(torch_tensor(c(4, 40)), limit = 10)
#' code$halve_below(torch_tensor(c(4, 8)), limit = 10)
#' @seealso [jit_save()] to write a function to a file. To make R code faster, use
#'   [torch_compile()].
#' @concept compiling and exporting
#' @export
jit_compile <- function(source) {
  if (!is.character(source) || anyNA(source)) wrong_type(source, "source", "TorchScript as text")
  unit <- new_script_module(.Call(ffi_script_compile, paste0(source, "\n", collapse = "")))
  structure(lapply(unit$children, script_function), class = "script_compilation_unit")
}

#' @export
`$.script_compilation_unit` <- function(x, name) {
  .subset2(x, name) %||%
    value_error("The source has no function `", name, "`. It has: ", toString(names(x)), ".")
}

#' @export
print.script_compilation_unit <- function(x, ...) {
  cat("<script_compilation_unit>\n")
  for (name in names(x)) {
    schema <- script_text(environment(x[[name]])$.module, "forward", "schema")
    cat(sub("^forward", name, schema), "\n", sep = "")
  }
  invisible(x)
}

#' Mark a value's type for TorchScript
#'
#' @description
#' TorchScript tells some types apart that R does not.
#'
#' * `jit_tuple()` marks a list as a tuple. Use it in the arguments or the result of a traced
#'   function. Without the mark, an unnamed list becomes a list there, and a named list becomes a
#'   dict.
#' * `jit_scalar()` marks a vector of length 1 as a single value, as opposed to a list of one. You
#'   never need it, because torch passes such a vector as whichever of the two the code declares.
#'
#' @param x For `jit_tuple()`, a list. If it has names, it becomes a named tuple. For
#'   `jit_scalar()`, one number, logical or string.
#' @return `x`, with the class `jit_tuple` or `jit_scalar`.
#' @examplesIf torch_is_installed()
#' extremes <- function(x) jit_tuple(list(x$min(), x$max()))
#' traced <- jit_trace(extremes, torch_randn(3))
#' traced # Its result is a tuple of two tensors
#' traced(torch_tensor(c(5, 1, 9)))
#'
#' # The size of the second dimension, since TorchScript counts from 0
#' jit_ops$aten$size(torch_ones(2, 5), jit_scalar(1L))
#' @seealso [script_module] for how other values are converted.
#' @concept compiling and exporting
#' @export
jit_tuple <- function(x) {
  if (!is.list(x)) wrong_type(x, "x", "a list")
  structure(x, class = c("jit_tuple", "list"))
}

#' @rdname jit_tuple
#' @export
jit_scalar <- function(x) {
  if (!is.atomic(x) || length(x) != 1L) wrong_type(x, "x", "a single number, flag or string")
  structure(x, class = union("jit_scalar", oldClass(x)))
}

#' Call TorchScript's operators
#'
#' `jit_ops` holds every operator that TorchScript knows, grouped in namespaces. `jit_ops$aten$relu`
#' is the function that calls the operator `aten::relu`. Its main use is to call the operators that
#' [torch_load_library()] has added.
#'
#' `names(jit_ops)` lists the namespaces, and `names(jit_ops$aten)` the operators in one of them. An
#' operator may have several forms, with other types of arguments. Print it to see them. A call uses
#' the form that fits its arguments best.
#'
#' Dimensions and positions count from 0 here. Some operators do not check their arguments, so **a
#' wrong argument can crash R**. [call_torch_function()] carries the same risk.
#'
#' @format An object of class `torch_ops`.
#' @return `jit_ops$namespace$name` is a function. It returns the operator's result as an R value.
#'   [script_module] lists how arguments and results are converted.
#' @examplesIf torch_is_installed()
#' jit_ops$aten$relu
#' jit_ops$aten$relu(torch_tensor(c(-1, 2)))
#'
#' # Dimension 0 is the first, so these are the column sums
#' jit_ops$aten$sum(torch_ones(2, 3), 0L)
#' @concept compiling and exporting
#' @export
jit_ops <- structure(list(), class = "torch_ops")

#' @export
`$.torch_ops` <- function(x, name) {
  if (!grepl("^\\w+$", check_string(name))) wrong_value(name, "name", "made of letters and digits")
  namespace <- attr(x, "namespace")
  if (is.null(namespace)) {
    return(structure(x, namespace = name))
  }
  operator <- paste0(namespace, "::", name)
  if (length(script_schemas(operator)) == 0L) {
    value_error(
      "TorchScript has no operator `", operator, "`. `names(jit_ops$", namespace, ")` lists them, ",
      "and `torch_load_library()` adds those of a library."
    )
  }
  target <- list2env(list(.operator = operator), parent = package_env)
  structure(entry_stub("jit_ops$call", formals(function(...) NULL), target), class = "torch_op")
}

#' @export
`[[.torch_ops` <- function(x, i, ...) `$.torch_ops`(x, i)

entry_point("jit_ops$call", function(...) {
  .Call(ffi_script_operator, parent.env(environment())$.operator, list(...))
})

script_schemas <- function(operator = NULL) .Call(ffi_script_schemas, operator)

#' @export
names.torch_ops <- function(x) {
  operators <- names(script_schemas())
  namespaces <- sub("::.*", "", operators)
  namespace <- attr(x, "namespace")
  if (is.null(namespace)) {
    return(unique(namespaces))
  }
  sub(".*::", "", operators[namespaces == namespace])
}

#' @rawNamespace S3method(utils::.DollarNames, torch_ops)
.DollarNames.torch_ops <- function(x, pattern = "") grep(pattern, names(x), value = TRUE)

#' @export
print.torch_ops <- function(x, ...) {
  cat(paste(c("<torch_ops>", attr(x, "namespace")), collapse = " "), "\n", sep = "")
  invisible(x)
}

#' @export
print.torch_op <- function(x, ...) {
  writeLines(unlist(script_schemas(environment(x)$.operator)))
  invisible(x)
}
