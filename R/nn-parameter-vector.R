#' All parameters as one vector
#'
#' `nn_utils_parameters_to_vector()` joins tensors into one vector, each with its last dimension
#' varying fastest. `nn_utils_vector_to_parameters()` copies such a vector back into them. With the
#' two, a function such as [stats::optim()] can work on a module.
#'
#' @param parameters A tensor or a list of tensors, such as `module$parameters`.
#' @param vec A tensor of one dimension or a numeric vector, with a value for each element.
#' @return The first returns a tensor, through which gradients flow. The second returns
#'   `parameters`, invisibly.
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(2, 1)
#' nn_utils_vector_to_parameters(c(1, 2, 3), layer$parameters)
#' nn_utils_parameters_to_vector(layer$parameters)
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
