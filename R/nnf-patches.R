#' Padding and sliding blocks
#'
#' @description
#' * `nnf_pad()` extends or crops the last dimensions of a tensor. [nn_padding] has its layers.
#' * `nnf_unfold()` copies each block that a 2-d convolution would see into a column. It turns
#'   (batch, channels, height, width) into (batch, `channels * prod(kernel_size)`, blocks).
#' * `nnf_fold()` puts such columns back into an image, adding up the values where blocks overlap.
#'
#' @param input A tensor.
#' @param pad Pairs of numbers: how much to add before and after the *last* dimension, then the one
#'   before it, and so on. Negative numbers crop.
#' @param mode `"constant"` fills with `value`, `"reflect"` mirrors around the edge, `"replicate"`
#'   repeats the edge and `"circular"` wraps around. The last three pad one to three dimensions,
#'   and need one or two more in front of those.
#' @param value The value for `mode = "constant"`. `NULL` means 0.
#' @param output_size The height and width of the result.
#' @param kernel_size,dilation,padding,stride The layout of the blocks, as in [nn_conv2d()].
#' @return A module from `nn_*()`, a tensor from `nnf_*()`.
#' @examplesIf torch_is_installed()
#' image <- torch_arange(1, 4)$view(c(1, 1, 2, 2))
#' padded <- nnf_pad(image, c(1, 0, 0, 1), mode = "replicate")
#' padded
#' nnf_unfold(padded, kernel_size = 2)
#' @export
nnf_pad <- function(input, pad, mode = "constant", value = NULL) {
  input <- as_operand(input)
  rank <- input$ndim
  check_choice(mode, c("constant", "reflect", "replicate", "circular"))
  if (length(pad) %% 2L != 0L || length(pad) > 2L * rank) {
    value_error(
      "`pad` must have two numbers for each dimension to pad, and `input` has ", rank,
      " dimension", if (rank != 1L) "s", ", but `pad` has length ", length(pad), "."
    )
  }
  aten("pad", input, pad, mode, value)
}

#' @rdname nnf_pad
#' @export
nnf_unfold <- function(input, kernel_size, dilation = 1, padding = 0, stride = 1) {
  input <- as_operand(input)
  check_window_steps(stride, padding, dilation)
  aten("im2col", input, check_32_bit(kernel_size), dilation, padding, stride)
}

#' @rdname nnf_pad
#' @export
nnf_fold <- function(input, output_size, kernel_size, dilation = 1, padding = 0, stride = 1) {
  input <- as_operand(input)
  check_window_steps(stride, padding, dilation)
  aten("col2im", input, output_size, check_32_bit(kernel_size), dilation, padding, stride)
}
