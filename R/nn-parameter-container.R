#' Modules that hold parameters
#'
#' Parameters in a plain list are not registered, so they are not trained, moved or saved. These
#' modules register theirs, for a `forward` method to use as it likes.
#'
#' A tensor that is not an [nn_parameter()] becomes one that shares its memory. Both kinds have
#' `length()`, `as.list()` and `x[[i]]`, which counts from 1 and can be assigned to.
#'
#' A list names its parameters `"0"`, `"1"` and so on, as in PyTorch's state dicts. It grows with
#' `$append(value)` and `$extend(values)`.
#'
#' A dict keeps the order of its entries. It has `x$name`, `names()` and `$update(parameters)`,
#' which adds or replaces entries. Assigning `NULL` removes one.
#'
#' @param values A list of tensors.
#' @param parameters A named list of tensors.
#' @return A module.
#' @examplesIf torch_is_installed()
#' factors <- nn_parameter_list(list(torch_randn(4, 2), torch_randn(2, 4)))
#' Reduce(torch_matmul, as.list(factors))$shape
#'
#' prior <- nn_parameter_dict(list(mean = torch_zeros(2)))
#' prior$log_scale <- torch_zeros(2)
#' names(prior$parameters)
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
