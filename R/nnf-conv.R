#' @rdname nn_conv1d
#' @export
nnf_conv1d <- function(input, weight, bias = NULL, stride = 1, padding = 0, dilation = 1,
                       groups = 1) {
  check_window_steps(stride, padding, dilation)
  aten("conv1d", input, weight, bias, stride, padding, dilation, groups)
}

#' @rdname nn_conv2d
#' @export
nnf_conv2d <- function(input, weight, bias = NULL, stride = 1, padding = 0, dilation = 1,
                       groups = 1) {
  check_window_steps(stride, padding, dilation)
  aten("conv2d", input, weight, bias, stride, padding, dilation, groups)
}

#' @rdname nn_conv1d
#' @export
nnf_conv3d <- function(input, weight, bias = NULL, stride = 1, padding = 0, dilation = 1,
                       groups = 1) {
  check_window_steps(stride, padding, dilation)
  aten("conv3d", input, weight, bias, stride, padding, dilation, groups)
}

#' @rdname nn_conv_transpose2d
#' @export
nnf_conv_transpose1d <- function(input, weight, bias = NULL, stride = 1, padding = 0,
                                 output_padding = 0, groups = 1, dilation = 1) {
  check_window_steps(stride, padding, dilation)
  aten("conv_transpose1d", input, weight, bias, stride, padding, output_padding, groups, dilation)
}

#' @rdname nn_conv_transpose2d
#' @export
nnf_conv_transpose2d <- function(input, weight, bias = NULL, stride = 1, padding = 0,
                                 output_padding = 0, groups = 1, dilation = 1) {
  check_window_steps(stride, padding, dilation)
  aten("conv_transpose2d", input, weight, bias, stride, padding, output_padding, groups, dilation)
}

#' @rdname nn_conv_transpose2d
#' @export
nnf_conv_transpose3d <- function(input, weight, bias = NULL, stride = 1, padding = 0,
                                 output_padding = 0, groups = 1, dilation = 1) {
  check_window_steps(stride, padding, dilation)
  aten("conv_transpose3d", input, weight, bias, stride, padding, output_padding, groups, dilation)
}

#' @rdname nnf_conv_tbc
#' @export
nnf_conv_tbc <- function(input, weight, bias, pad = 0) {
  input <- as_operand(input)
  check_whole_number(pad, min = 0)
  aten("conv_tbc", input, weight, bias, pad)
}
