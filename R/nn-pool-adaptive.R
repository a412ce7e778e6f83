#' @rdname nn_adaptive_avg_pool2d
#' @export
nn_adaptive_avg_pool1d <- nn_module(
  "nn_adaptive_avg_pool1d",
  initialize = function(output_size) {
    self$output_size <- check_adaptive_size(output_size, 1L)
  },
  forward = function(input) nnf_adaptive_avg_pool1d(input, self$output_size)
)

#' @rdname nn_adaptive_avg_pool2d
#' @export
nn_adaptive_avg_pool2d <- nn_module(
  "nn_adaptive_avg_pool2d",
  initialize = function(output_size) {
    self$output_size <- check_adaptive_size(output_size, 2L)
  },
  forward = function(input) nnf_adaptive_avg_pool2d(input, self$output_size)
)

#' @rdname nn_adaptive_avg_pool2d
#' @export
nn_adaptive_avg_pool3d <- nn_module(
  "nn_adaptive_avg_pool3d",
  initialize = function(output_size) {
    self$output_size <- check_adaptive_size(output_size, 3L)
  },
  forward = function(input) nnf_adaptive_avg_pool3d(input, self$output_size)
)

#' @rdname nn_adaptive_max_pool2d
#' @export
nn_adaptive_max_pool1d <- nn_module(
  "nn_adaptive_max_pool1d",
  initialize = function(output_size, return_indices = FALSE) {
    self$output_size <- check_adaptive_size(output_size, 1L)
    self$return_indices <- check_flag(return_indices)
  },
  forward = function(input) nnf_adaptive_max_pool1d(input, self$output_size, self$return_indices)
)

#' @rdname nn_adaptive_max_pool2d
#' @export
nn_adaptive_max_pool2d <- nn_module(
  "nn_adaptive_max_pool2d",
  initialize = function(output_size, return_indices = FALSE) {
    self$output_size <- check_adaptive_size(output_size, 2L)
    self$return_indices <- check_flag(return_indices)
  },
  forward = function(input) nnf_adaptive_max_pool2d(input, self$output_size, self$return_indices)
)

#' @rdname nn_adaptive_max_pool2d
#' @export
nn_adaptive_max_pool3d <- nn_module(
  "nn_adaptive_max_pool3d",
  initialize = function(output_size, return_indices = FALSE) {
    self$output_size <- check_adaptive_size(output_size, 3L)
    self$return_indices <- check_flag(return_indices)
  },
  forward = function(input) nnf_adaptive_max_pool3d(input, self$output_size, self$return_indices)
)

#' @rdname nn_fractional_max_pool2d
#' @export
nn_fractional_max_pool2d <- nn_module(
  "nn_fractional_max_pool2d",
  initialize = function(kernel_size, output_size = NULL, output_ratio = NULL,
                        return_indices = FALSE) {
    set_fractional_pool(self, 2L, kernel_size, output_size, output_ratio, return_indices)
  },
  forward = function(input) {
    nnf_fractional_max_pool2d(
      input, self$kernel_size, self$output_size, self$output_ratio, self$return_indices
    )
  }
)

#' @rdname nn_fractional_max_pool2d
#' @export
nn_fractional_max_pool3d <- nn_module(
  "nn_fractional_max_pool3d",
  initialize = function(kernel_size, output_size = NULL, output_ratio = NULL,
                        return_indices = FALSE) {
    set_fractional_pool(self, 3L, kernel_size, output_size, output_ratio, return_indices)
  },
  forward = function(input) {
    nnf_fractional_max_pool3d(
      input, self$kernel_size, self$output_size, self$output_ratio, self$return_indices
    )
  }
)

set_fractional_pool <- function(self, dims, kernel_size, output_size, output_ratio,
                                return_indices) {
  check_one_given(output_size, output_ratio)
  self$kernel_size <- check_spatial(kernel_size, dims)
  self$output_size <- if (!is.null(output_size)) check_spatial(output_size, dims)
  self$output_ratio <- if (!is.null(output_ratio)) check_output_ratio(output_ratio, dims)
  self$return_indices <- check_flag(return_indices)
}
