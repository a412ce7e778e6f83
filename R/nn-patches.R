#' @rdname nn_unfold
#' @export
nn_unfold <- nn_module(
  "nn_unfold",
  initialize = function(kernel_size, dilation = 1, padding = 0, stride = 1) {
    set_block_layout(self, kernel_size, dilation, padding, stride)
  },
  forward = function(input) {
    nnf_unfold(input, self$kernel_size, self$dilation, self$padding, self$stride)
  }
)

#' @rdname nn_unfold
#' @export
nn_fold <- nn_module(
  "nn_fold",
  initialize = function(output_size, kernel_size, dilation = 1, padding = 0, stride = 1) {
    self$output_size <- check_spatial(output_size, 2L)
    set_block_layout(self, kernel_size, dilation, padding, stride)
  },
  forward = function(input) {
    nnf_fold(input, self$output_size, self$kernel_size, self$dilation, self$padding, self$stride)
  }
)

set_block_layout <- function(self, kernel_size, dilation, padding, stride) {
  self$kernel_size <- check_spatial(kernel_size, 2L)
  self$dilation <- check_spatial(dilation, 2L)
  self$padding <- check_spatial(padding, 2L, min = 0)
  self$stride <- check_spatial(stride, 2L)
}
