#' Hold several parameters in a list
#'
#' @description
#' A module does not see parameters that it keeps in a plain `list()`, so they are not trained or
#' moved with it. Keep them in one of these containers, and use them in your `forward` method as you
#' like.
#'
#' `nn_parameter_list()` holds parameters by position. `$append(value)` adds a tensor at the end,
#' and `$extend(values)` adds a list of them. In `$parameters` and in a state dict they are named
#' `"0"`, `"1"` and so on, counting from 0, so that weights saved by PyTorch fit.
#'
#' `nn_parameter_dict()` holds parameters by name, in the order in which they were added. Read or
#' assign one as `x$name`, and assign `NULL` to remove it. `names()` lists them.
#' `$update(parameters)` adds or replaces several, from a named list.
#'
#' For both, `x[[i]]` is the `i`-th parameter, counting from 1, and you can assign to it. `length()`
#' and `as.list()` work too.
#'
#' A tensor that is not yet an [nn_parameter()] is stored as a parameter that shares its memory.
#'
#' @param values A list of tensors.
#' @param parameters A list of tensors, each with a name of its own.
#' @return A module that holds the parameters. It cannot be called.
#' @examplesIf torch_is_installed()
#' # A 4 by 4 matrix, learned as a product of two thin ones
#' factors <- nn_parameter_list(list(torch_randn(4, 2), torch_randn(2, 4)))
#' torch_matmul(factors[[1]], factors[[2]])$shape
#' names(factors$parameters)
#'
#' prior <- nn_parameter_dict(list(mean = torch_zeros(2)))
#' prior$log_scale <- torch_zeros(2)
#' names(prior)
#' prior$log_scale$requires_grad
#' @seealso [nn_module_list()] to hold layers.
#' @concept modules
#' @export
nn_parameter_list <- nn_module(
  "nn_parameter_list",
  initialize = function(values = list()) append_parameters(self, parameter_items(values, "values")),
  append = function(value) append_parameters(self, list(as_parameter(value, "value"))),
  extend = function(values) append_parameters(self, parameter_items(values, "values"))
)

#' @rdname nn_parameter_list
#' @export
nn_parameter_dict <- nn_module(
  "nn_parameter_dict",
  initialize = function(parameters = list()) update_parameters(self, parameters),
  update = function(parameters) update_parameters(self, parameters)
)

# The caller's tensor stays what it was.
as_parameter <- function(x, arg) {
  if (is_nn_parameter(check_tensor(x, arg))) {
    return(x)
  }
  nn_parameter(without_history(x), is_differentiable_dtype(x$dtype))
}

parameter_items <- function(x, arg) {
  if (is_nn_module(x) && inherits(x, c("nn_parameter_list", "nn_parameter_dict"))) x <- as.list(x)
  if (!is.list(x) && !is.null(x)) wrong_type(x, arg, "a list of tensors")
  Map(as_parameter, x, sprintf("%s[[%d]]", arg, seq_along(x)))
}

append_parameters <- function(object, parameters) {
  numbers <- max(-1L, strtoi(parameter_keys(object), 10L), na.rm = TRUE) + seq_along(parameters)
  register_parameters(object, parameters, as.character(numbers))
}

update_parameters <- function(object, parameters) {
  parameters <- parameter_items(parameters, "parameters")
  keys <- names(parameters)
  if (length(parameters) > 0L && (!rlang::is_named(parameters) || anyDuplicated(keys) > 0L)) {
    value_error("Every tensor in `parameters` needs a name of its own, as in `list(name = x)`.")
  }
  register_parameters(object, parameters, keys)
}

register_parameters <- function(object, parameters, keys) {
  for (i in seq_along(keys)) register_member(object, "parameters_", keys[[i]], parameters[[i]])
  invisible(as_callable(object))
}

# A parametrized entry of a list keeps its place.
parameter_keys <- function(x) {
  private <- module_private(x)
  keys <- as.character(c(names(private$parameters_), private$parametrized_))
  if (inherits(x, "nn_parameter_list")) keys[order(strtoi(keys, 10L))] else keys
}

parameter_key_at <- function(x, i) {
  keys <- parameter_keys(x)
  keys[[child_position(i, length(keys), "parameter")]]
}

#' @export
length.nn_parameter_list <- function(x) if (is_nn_module(x)) length(parameter_keys(x)) else 1L

#' @export
length.nn_parameter_dict <- length.nn_parameter_list

#' @export
as.list.nn_parameter_list <- function(x, ...) {
  if (!is_nn_module(x)) {
    return(NextMethod())
  }
  lapply(stats::setNames(nm = parameter_keys(x)), member_of, module = x)
}

#' @export
as.list.nn_parameter_dict <- as.list.nn_parameter_list

# The R6 object is an environment, and code that walks one needs its own names.
#' @export
names.nn_parameter_dict <- function(x) {
  if (is.function(x) && is_nn_module(x)) parameter_keys(x) else NextMethod()
}

#' @export
`[[.nn_parameter_list` <- function(x, i, ...) {
  if (is.character(i)) NextMethod() else member_of(x, parameter_key_at(x, i))
}

#' @export
`[[.nn_parameter_dict` <- `[[.nn_parameter_list`

#' @export
`$<-.nn_parameter_dict` <- function(x, name, value) {
  if (is_torch_tensor(value) && !is_nn_buffer(value) && !is_parametrized(x, name)) {
    value <- as_parameter(value, "value")
  }
  `$<-.nn_module`(x, name, value)
}

#' @export
`[[<-.nn_parameter_dict` <- function(x, i, ..., value) {
  key <- if (is.character(i)) member_name(i, "i") else parameter_key_at(x, i)
  `$<-.nn_parameter_dict`(x, key, value)
}

#' @export
`[[<-.nn_parameter_list` <- function(x, i, ..., value) {
  if (!is.numeric(i) || !identical(as.double(i), length(x) + 1)) {
    return(`[[<-.nn_parameter_dict`(x, i, value = value))
  }
  append_parameters(module_object(x), list(as_parameter(value, "value")))
  x
}
