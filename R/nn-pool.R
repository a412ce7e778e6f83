nn_max_pool_nd <- nn_module("nn_max_pool_nd")

lp_pool_nd <- nn_module("lp_pool_nd")

#' @rdname nn_max_pool2d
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

#' @rdname nn_max_pool2d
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

#' @rdname nn_max_pool2d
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

#' @rdname nn_avg_pool2d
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

#' @rdname nn_avg_pool2d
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

#' @rdname nn_avg_pool2d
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

#' @rdname nn_lp_pool2d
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

#' @rdname nn_lp_pool2d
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

#' @rdname nn_lp_pool2d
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

#' @rdname nn_max_unpool2d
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

#' @rdname nn_max_unpool2d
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

#' @rdname nn_max_unpool2d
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
