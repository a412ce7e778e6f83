#' @rdname nnf_pad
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

#' @rdname nn_unfold
#' @export
nnf_unfold <- function(input, kernel_size, dilation = 1, padding = 0, stride = 1) {
  input <- as_operand(input)
  check_window_steps(stride, padding, dilation)
  aten("im2col", input, check_32_bit(kernel_size), dilation, padding, stride)
}

#' @rdname nn_unfold
#' @export
nnf_fold <- function(input, output_size, kernel_size, dilation = 1, padding = 0, stride = 1) {
  input <- as_operand(input)
  check_window_steps(stride, padding, dilation)
  aten("col2im", input, output_size, check_32_bit(kernel_size), dilation, padding, stride)
}
