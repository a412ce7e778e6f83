#' @rdname nn_max_pool2d
#' @export
nnf_max_pool1d <- function(input, kernel_size, stride = NULL, padding = 0, dilation = 1,
                           ceil_mode = FALSE, return_indices = FALSE) {
  max_pool("max_pool1d", input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)
}

#' @rdname nn_max_pool2d
#' @export
nnf_max_pool2d <- function(input, kernel_size, stride = kernel_size, padding = 0, dilation = 1,
                           ceil_mode = FALSE, return_indices = FALSE) {
  max_pool("max_pool2d", input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)
}

#' @rdname nn_max_pool2d
#' @export
nnf_max_pool3d <- function(input, kernel_size, stride = NULL, padding = 0, dilation = 1,
                           ceil_mode = FALSE, return_indices = FALSE) {
  max_pool("max_pool3d", input, kernel_size, stride, padding, dilation, ceil_mode, return_indices)
}

#' @rdname nn_avg_pool2d
#' @export
nnf_avg_pool1d <- function(input, kernel_size, stride = NULL, padding = 0, ceil_mode = FALSE,
                           count_include_pad = TRUE) {
  input <- as_operand(input)
  aten(
    "avg_pool1d", input, kernel_size, stride %||% kernel_size, padding, ceil_mode,
    count_include_pad
  )
}

#' @rdname nn_avg_pool2d
#' @export
nnf_avg_pool2d <- function(input, kernel_size, stride = NULL, padding = 0, ceil_mode = FALSE,
                           count_include_pad = TRUE, divisor_override = NULL) {
  input <- as_operand(input)
  aten(
    "avg_pool2d", input, kernel_size, stride %||% kernel_size, padding, ceil_mode,
    count_include_pad, divisor_override
  )
}

#' @rdname nn_avg_pool2d
#' @export
nnf_avg_pool3d <- function(input, kernel_size, stride = NULL, padding = 0, ceil_mode = FALSE,
                           count_include_pad = TRUE, divisor_override = NULL) {
  input <- as_operand(input)
  aten(
    "avg_pool3d", input, kernel_size, stride %||% kernel_size, padding, ceil_mode,
    count_include_pad, divisor_override
  )
}

#' @rdname nn_lp_pool2d
#' @export
nnf_lp_pool1d <- function(input, norm_type, kernel_size, stride = NULL, ceil_mode = FALSE) {
  lp_pool(1L, input, norm_type, kernel_size, stride, ceil_mode)
}

#' @rdname nn_lp_pool2d
#' @export
nnf_lp_pool2d <- function(input, norm_type, kernel_size, stride = NULL, ceil_mode = FALSE) {
  lp_pool(2L, input, norm_type, kernel_size, stride, ceil_mode)
}

#' @rdname nn_lp_pool2d
#' @export
nnf_lp_pool3d <- function(input, norm_type, kernel_size, stride = NULL, ceil_mode = FALSE) {
  lp_pool(3L, input, norm_type, kernel_size, stride, ceil_mode)
}

#' @rdname nn_max_unpool2d
#' @export
nnf_max_unpool1d <- function(input, indices, kernel_size, stride = NULL, padding = 0,
                             output_size = NULL) {
  max_unpool(1L, input, indices, kernel_size, stride, padding, output_size)
}

#' @rdname nn_max_unpool2d
#' @export
nnf_max_unpool2d <- function(input, indices, kernel_size, stride = NULL, padding = 0,
                             output_size = NULL) {
  max_unpool(2L, input, indices, kernel_size, stride, padding, output_size)
}

#' @rdname nn_max_unpool2d
#' @export
nnf_max_unpool3d <- function(input, indices, kernel_size, stride = NULL, padding = 0,
                             output_size = NULL) {
  max_unpool(3L, input, indices, kernel_size, stride, padding, output_size)
}

max_pool <- function(operator, input, kernel_size, stride, padding, dilation, ceil_mode,
                     return_indices) {
  input <- as_operand(input)
  if (check_flag(return_indices)) operator <- paste0(operator, "_with_indices")
  check_32_bit(kernel_size)
  stride <- stride %||% kernel_size
  result <- aten(operator, input, kernel_size, stride, padding, dilation, ceil_mode)
  if (return_indices) maxima_and_positions(result) else result
}

maxima_and_positions <- function(result) list(result[[1L]], to_1_based(result[[2L]]))

check_pool_norm <- function(norm_type) {
  if (!is.finite(check_number(norm_type)) || norm_type == 0) {
    wrong_value(norm_type, "norm_type", "a finite number other than 0")
  }
  norm_type
}

lp_pool <- function(dims, input, norm_type, kernel_size, stride, ceil_mode) {
  input <- as_operand(input)
  check_pool_norm(norm_type)
  kernel_size <- expand_spatial(kernel_size, dims)
  average <- switch(dims, nnf_avg_pool1d, nnf_avg_pool2d, nnf_avg_pool3d)
  sums <- average(input^norm_type, kernel_size, stride, 0L, ceil_mode) * prod(kernel_size)
  # The root's slope at 0 is infinite. Overwriting the zeros gives them a gradient of 0, not NaN.
  aten("masked_fill.Scalar", sums, aten("eq.Scalar", sums, 0), 0)^(1 / norm_type)
}

max_unpool <- function(dims, input, indices, kernel_size, stride, padding, output_size) {
  input <- as_operand(input)
  kernel_size <- expand_spatial(kernel_size, dims)
  stride <- if (is.null(stride)) kernel_size else expand_spatial(stride, dims)
  padding <- expand_spatial(padding, dims, min = 0)
  size <- (spatial_shape(input, dims) - 1) * stride + kernel_size - 2 * padding
  if (!is.null(output_size)) {
    size <- check_output_size(output_size, pmax(size - stride + 1, 1), size + stride - 1)
  } else if (any(size < 1)) {
    value_error("`padding` is too large: it leaves an output of size ", sizes_text(size), ".")
  }
  indices <- as_integer_tensor(indices, "indices", input$device)
  check_exact_shape(indices, input$shape, "indices", "like `input`")
  indices <- zero_based_positions(indices, prod(size), "indices", "positions in the output")
  if (dims == 3L) {
    aten("max_unpool3d", input, indices, size, stride, padding)
  } else if (dims == 2L) {
    aten("max_unpool2d", input, indices, size)
  } else {
    # libtorch has no 1-d kernel, so a sequence passes as an image one pixel wide.
    aten("max_unpool2d", input$unsqueeze(-1L), indices$unsqueeze(-1L), c(size, 1))$squeeze(-1L)
  }
}
