#' Pooling over windows
#'
#' @description
#' These slide a window over each channel of an input of shape (batch, channels, spatial
#' dimensions). The batch dimension may be left out.
#'
#' * Max pooling keeps each window's largest value, and average pooling its mean.
#' * Lp pooling computes `sum(x^norm_type)^(1 / norm_type)` for each window.
#' * Unpooling puts the values from max pooling back in their positions, with zeros elsewhere.
#'   Call such a layer as `layer(input, indices, output_size = NULL)`.
#'
#' @param kernel_size The size of the window. Like `stride`, `padding` and `dilation`, it is one
#'   number, or one for each spatial dimension.
#' @param stride The step between windows. `NULL` means `kernel_size`.
#' @param padding The number of elements added on each side: zeros for averages, `-Inf` for maxima.
#' @param dilation The distance between a window's elements.
#' @param return_indices Whether to return the positions of the maxima too. They count from 1
#'   within each channel, with the last dimension running fastest.
#' @param ceil_mode Whether to keep a last window that the input fills only in part.
#' @param count_include_pad Whether padding counts in the divisor of a mean.
#' @param divisor_override A whole number to divide each sum by in place of the window's size.
#' @param norm_type The power of the norm.
#' @param input A tensor.
#' @param indices The positions that max pooling returned.
#' @param output_size The spatial sizes or whole shape of the result. Give it when the windows did
#'   not cover the original input exactly.
#' @return A module from `nn_*()`, a tensor from `nnf_*()`. With `return_indices = TRUE`, pooling
#'   gives a list of the values and their positions.
#' @seealso [nn_adaptive_pool] for pooling to a given size.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 5, 4, 2))$view(c(1, 1, 4))
#' pooled <- nnf_max_pool1d(x, 2, return_indices = TRUE)
#' pooled
#' nnf_max_unpool1d(pooled[[1]], pooled[[2]], 2)
#' @name nn_pool
NULL

nn_max_pool_nd <- nn_module("nn_max_pool_nd")

lp_pool_nd <- nn_module("lp_pool_nd")

#' @rdname nn_pool
#' @export
nn_max_pool1d <- nn_module(
  "nn_max_pool1d",
  inherit = nn_max_pool_nd,
  initialize = function(kernel_size, stride = NULL, padding = 0, dilation = 1,
                        return_indices = FALSE, ceil_mode = FALSE) {
    set_max_pool(self, 1L, kernel_size, stride, padding, dilation, return_indices, ceil_mode)
  },
  forward = function(input) max_pool_forward(self, "max_pool1d", input)
)

#' @rdname nn_pool
#' @export
nn_max_pool2d <- nn_module(
  "nn_max_pool2d",
  inherit = nn_max_pool_nd,
  initialize = function(kernel_size, stride = NULL, padding = 0, dilation = 1,
                        return_indices = FALSE, ceil_mode = FALSE) {
    set_max_pool(self, 2L, kernel_size, stride, padding, dilation, return_indices, ceil_mode)
  },
  forward = function(input) max_pool_forward(self, "max_pool2d", input)
)

#' @rdname nn_pool
#' @export
nn_max_pool3d <- nn_module(
  "nn_max_pool3d",
  inherit = nn_max_pool_nd,
  initialize = function(kernel_size, stride = NULL, padding = 0, dilation = 1,
                        return_indices = FALSE, ceil_mode = FALSE) {
    set_max_pool(self, 3L, kernel_size, stride, padding, dilation, return_indices, ceil_mode)
  },
  forward = function(input) max_pool_forward(self, "max_pool3d", input)
)

#' @rdname nn_pool
#' @export
nn_avg_pool1d <- nn_module(
  "nn_avg_pool1d",
  initialize = function(kernel_size, stride = NULL, padding = 0, ceil_mode = FALSE,
                        count_include_pad = TRUE) {
    set_avg_pool(self, 1L, kernel_size, stride, padding, ceil_mode, count_include_pad)
  },
  forward = function(input) {
    nnf_avg_pool1d(
      input, self$kernel_size, self$stride, self$padding, self$ceil_mode, self$count_include_pad
    )
  }
)

#' @rdname nn_pool
#' @export
nn_avg_pool2d <- nn_module(
  "nn_avg_pool2d",
  initialize = function(kernel_size, stride = NULL, padding = 0, ceil_mode = FALSE,
                        count_include_pad = TRUE, divisor_override = NULL) {
    set_avg_pool(self, 2L, kernel_size, stride, padding, ceil_mode, count_include_pad)
    self$divisor_override <- check_pool_divisor(divisor_override)
  },
  forward = function(input) {
    nnf_avg_pool2d(
      input, self$kernel_size, self$stride, self$padding, self$ceil_mode, self$count_include_pad,
      self$divisor_override
    )
  }
)

#' @rdname nn_pool
#' @export
nn_avg_pool3d <- nn_module(
  "nn_avg_pool3d",
  initialize = function(kernel_size, stride = NULL, padding = 0, ceil_mode = FALSE,
                        count_include_pad = TRUE, divisor_override = NULL) {
    set_avg_pool(self, 3L, kernel_size, stride, padding, ceil_mode, count_include_pad)
    self$divisor_override <- check_pool_divisor(divisor_override)
  },
  forward = function(input) {
    nnf_avg_pool3d(
      input, self$kernel_size, self$stride, self$padding, self$ceil_mode, self$count_include_pad,
      self$divisor_override
    )
  }
)

#' @rdname nn_pool
#' @export
nn_lp_pool1d <- nn_module(
  "nn_lp_pool1d",
  inherit = lp_pool_nd,
  initialize = function(norm_type, kernel_size, stride = NULL, ceil_mode = FALSE) {
    self$norm_type <- check_pool_norm(norm_type)
    set_pool_window(self, 1L, kernel_size, stride)
    self$ceil_mode <- check_flag(ceil_mode)
  },
  forward = function(input) {
    lp_pool(1L, input, self$norm_type, self$kernel_size, self$stride, self$ceil_mode)
  }
)

#' @rdname nn_pool
#' @export
nn_lp_pool2d <- nn_module(
  "nn_lp_pool2d",
  inherit = lp_pool_nd,
  initialize = function(norm_type, kernel_size, stride = NULL, ceil_mode = FALSE) {
    self$norm_type <- check_pool_norm(norm_type)
    set_pool_window(self, 2L, kernel_size, stride)
    self$ceil_mode <- check_flag(ceil_mode)
  },
  forward = function(input) {
    lp_pool(2L, input, self$norm_type, self$kernel_size, self$stride, self$ceil_mode)
  }
)

#' @rdname nn_pool
#' @export
nn_lp_pool3d <- nn_module(
  "nn_lp_pool3d",
  inherit = lp_pool_nd,
  initialize = function(norm_type, kernel_size, stride = NULL, ceil_mode = FALSE) {
    self$norm_type <- check_pool_norm(norm_type)
    set_pool_window(self, 3L, kernel_size, stride)
    self$ceil_mode <- check_flag(ceil_mode)
  },
  forward = function(input) {
    lp_pool(3L, input, self$norm_type, self$kernel_size, self$stride, self$ceil_mode)
  }
)

#' @rdname nn_pool
#' @export
nn_max_unpool1d <- nn_module(
  "nn_max_unpool1d",
  initialize = function(kernel_size, stride = NULL, padding = 0) {
    set_pool_window(self, 1L, kernel_size, stride)
    self$padding <- check_spatial(padding, 1L, min = 0)
  },
  forward = function(input, indices, output_size = NULL) {
    max_unpool(1L, input, indices, self$kernel_size, self$stride, self$padding, output_size)
  }
)

#' @rdname nn_pool
#' @export
nn_max_unpool2d <- nn_module(
  "nn_max_unpool2d",
  initialize = function(kernel_size, stride = NULL, padding = 0) {
    set_pool_window(self, 2L, kernel_size, stride)
    self$padding <- check_spatial(padding, 2L, min = 0)
  },
  forward = function(input, indices, output_size = NULL) {
    max_unpool(2L, input, indices, self$kernel_size, self$stride, self$padding, output_size)
  }
)

#' @rdname nn_pool
#' @export
nn_max_unpool3d <- nn_module(
  "nn_max_unpool3d",
  initialize = function(kernel_size, stride = NULL, padding = 0) {
    set_pool_window(self, 3L, kernel_size, stride)
    self$padding <- check_spatial(padding, 3L, min = 0)
  },
  forward = function(input, indices, output_size = NULL) {
    max_unpool(3L, input, indices, self$kernel_size, self$stride, self$padding, output_size)
  }
)

set_pool_window <- function(self, dims, kernel_size, stride) {
  self$kernel_size <- check_spatial(kernel_size, dims)
  self$stride <- if (is.null(stride)) self$kernel_size else check_spatial(stride, dims)
}

set_max_pool <- function(self, dims, kernel_size, stride, padding, dilation, return_indices,
                         ceil_mode) {
  set_pool_window(self, dims, kernel_size, stride)
  self$padding <- check_spatial(padding, dims, min = 0)
  self$dilation <- check_spatial(dilation, dims)
  self$return_indices <- check_flag(return_indices)
  self$ceil_mode <- check_flag(ceil_mode)
}

max_pool_forward <- function(self, operator, input) {
  max_pool(
    operator, input, member_of(self, "kernel_size"), member_of(self, "stride"),
    member_of(self, "padding"), member_of(self, "dilation"), member_of(self, "ceil_mode"),
    member_of(self, "return_indices")
  )
}

set_avg_pool <- function(self, dims, kernel_size, stride, padding, ceil_mode, count_include_pad) {
  set_pool_window(self, dims, kernel_size, stride)
  self$padding <- check_spatial(padding, dims, min = 0)
  self$ceil_mode <- check_flag(ceil_mode)
  self$count_include_pad <- check_flag(count_include_pad)
}

check_pool_divisor <- function(divisor_override) {
  if (!is.null(divisor_override) && check_whole_number(divisor_override) == 0) {
    wrong_value(divisor_override, "divisor_override", "NULL or a whole number other than 0")
  }
  divisor_override
}
