#' All parameters as one vector
#'
#' @description
#' A function such as [stats::optim()] wants one vector of numbers, but a module has many tensors.
#' These two convert between the forms.
#'
#' * `nn_utils_parameters_to_vector()` joins the tensors end to end, in the order of the list. A
#'   matrix is read row by row, and not column by column as in R. In general, the last dimension
#'   varies fastest.
#' * `nn_utils_vector_to_parameters()` copies such a vector back into the tensors, in place. They
#'   keep their shapes, dtypes and devices, and no gradient is recorded.
#'
#' @param parameters A tensor or a list of tensors, such as `model$parameters`.
#' @param vec A numeric vector or a tensor with one dimension. It needs exactly one value for each
#'   element of `parameters`.
#' @return `nn_utils_parameters_to_vector()` returns a new tensor with one dimension, in the
#'   tensors' common dtype. Gradients flow through it to the parameters.
#'   `nn_utils_vector_to_parameters()` returns `parameters`, invisibly.
#' @examplesIf torch_is_installed()
#' # Four weights, and then two biases
#' layer <- nn_linear(2, 2)
#' nn_utils_vector_to_parameters(c(1, 2, 3, 4, 5, 6), layer$parameters)
#' layer$weight
#' layer$bias
#'
#' everything <- nn_utils_parameters_to_vector(layer$parameters)
#' everything
#'
#' # A penalty on all the parameters, which can be added to a loss
#' (everything^2)$sum()
#' @seealso [nn_module_methods] for a module's `$parameters`.
#' @concept weights
#' @export
nn_utils_parameters_to_vector <- function(parameters) {
  parameters <- tensor_items(parameters, "parameters")
  if (length(parameters) == 0L) {
    return(torch_zeros(0L))
  }
  aten("cat", lapply(parameters, function(x) aten("reshape", x, x$numel())))
}

#' @rdname nn_utils_parameters_to_vector
#' @export
nn_utils_vector_to_parameters <- function(vec, parameters) {
  targets <- lapply(tensor_items(parameters, "parameters"), check_writable)
  if (is.numeric(vec)) vec <- torch_tensor(as.vector(vec), dtype = torch_float64())
  sizes <- vapply(targets, function(x) x$numel(), 0)
  check_exact_shape(vec, sum(sizes), "vec", "with a value for each element of `parameters`")
  # A copy, as `vec` may share memory with a parameter.
  pieces <- if (length(sizes) > 0L) aten("split_with_sizes", aten("clone", vec), sizes)
  with_no_grad(Map(function(x, piece) x$copy_(piece$view_as(x)), targets, pieces))
  invisible(parameters)
}

# A tensor, NULL or a list of tensors, as a list without names.
tensor_items <- function(x, arg) {
  items <- if (is_torch_tensor(x)) list(x) else x
  if (!is.null(items) && !is.list(items)) wrong_type(x, arg, "a tensor or a list of tensors")
  for (i in seq_along(items)) check_tensor(items[[i]], sprintf("%s[[%d]]", arg, i))
  unname(as.list(items))
}
