nn_conv_nd <- nn_module(
  "nn_conv_nd",
  reset_parameters = function() reset_weight_and_bias(self$weight, self$bias)
)

nn_conv_transpose_nd <- nn_module("nn_conv_transpose_nd", inherit = nn_conv_nd)

#' @rdname nn_conv1d
#' @export
nn_conv1d <- nn_module(
  "nn_conv1d",
  inherit = nn_conv_nd,
  initialize = function(in_channels, out_channels, kernel_size, stride = 1, padding = 0,
                        dilation = 1, groups = 1, bias = TRUE, padding_mode = "zeros") {
    set_conv_geometry(self, 1L, in_channels, out_channels, kernel_size, stride, dilation, groups)
    set_conv_padding(self, padding, padding_mode)
    add_conv_parameters(self, c(out_channels, in_channels / groups), bias)
  },
  forward = function(input) conv_forward(self, "conv1d", input)
)

#' @rdname nn_conv2d
#' @export
nn_conv2d <- nn_module(
  "nn_conv2d",
  inherit = nn_conv_nd,
  initialize = function(in_channels, out_channels, kernel_size, stride = 1, padding = 0,
                        dilation = 1, groups = 1, bias = TRUE, padding_mode = "zeros") {
    set_conv_geometry(self, 2L, in_channels, out_channels, kernel_size, stride, dilation, groups)
    set_conv_padding(self, padding, padding_mode)
    add_conv_parameters(self, c(out_channels, in_channels / groups), bias)
  },
  forward = function(input) conv_forward(self, "conv2d", input)
)

#' @rdname nn_conv1d
#' @export
nn_conv3d <- nn_module(
  "nn_conv3d",
  inherit = nn_conv_nd,
  initialize = function(in_channels, out_channels, kernel_size, stride = 1, padding = 0,
                        dilation = 1, groups = 1, bias = TRUE, padding_mode = "zeros") {
    set_conv_geometry(self, 3L, in_channels, out_channels, kernel_size, stride, dilation, groups)
    set_conv_padding(self, padding, padding_mode)
    add_conv_parameters(self, c(out_channels, in_channels / groups), bias)
  },
  forward = function(input) conv_forward(self, "conv3d", input)
)

#' @rdname nn_conv_transpose2d
#' @export
nn_conv_transpose1d <- nn_module(
  "nn_conv_transpose1d",
  inherit = nn_conv_transpose_nd,
  initialize = function(in_channels, out_channels, kernel_size, stride = 1, padding = 0,
                        output_padding = 0, groups = 1, bias = TRUE, dilation = 1,
                        padding_mode = "zeros") {
    set_conv_geometry(self, 1L, in_channels, out_channels, kernel_size, stride, dilation, groups)
    set_conv_transpose_padding(self, padding, output_padding, padding_mode)
    add_conv_parameters(self, c(in_channels, out_channels / groups), bias)
  },
  forward = function(input, output_size = NULL) {
    conv_transpose_forward(self, "conv_transpose1d", input, output_size)
  }
)

#' @rdname nn_conv_transpose2d
#' @export
nn_conv_transpose2d <- nn_module(
  "nn_conv_transpose2d",
  inherit = nn_conv_transpose_nd,
  initialize = function(in_channels, out_channels, kernel_size, stride = 1, padding = 0,
                        output_padding = 0, groups = 1, bias = TRUE, dilation = 1,
                        padding_mode = "zeros") {
    set_conv_geometry(self, 2L, in_channels, out_channels, kernel_size, stride, dilation, groups)
    set_conv_transpose_padding(self, padding, output_padding, padding_mode)
    add_conv_parameters(self, c(in_channels, out_channels / groups), bias)
  },
  forward = function(input, output_size = NULL) {
    conv_transpose_forward(self, "conv_transpose2d", input, output_size)
  }
)

#' @rdname nn_conv_transpose2d
#' @export
nn_conv_transpose3d <- nn_module(
  "nn_conv_transpose3d",
  inherit = nn_conv_transpose_nd,
  initialize = function(in_channels, out_channels, kernel_size, stride = 1, padding = 0,
                        output_padding = 0, groups = 1, bias = TRUE, dilation = 1,
                        padding_mode = "zeros") {
    set_conv_geometry(self, 3L, in_channels, out_channels, kernel_size, stride, dilation, groups)
    set_conv_transpose_padding(self, padding, output_padding, padding_mode)
    add_conv_parameters(self, c(in_channels, out_channels / groups), bias)
  },
  forward = function(input, output_size = NULL) {
    conv_transpose_forward(self, "conv_transpose3d", input, output_size)
  }
)

set_conv_geometry <- function(self, dims, in_channels, out_channels, kernel_size, stride, dilation,
                              groups) {
  self$in_channels <- check_whole_number(in_channels, min = 0)
  self$out_channels <- check_whole_number(out_channels, min = 0)
  self$kernel_size <- expand_spatial(kernel_size, dims)
  self$stride <- expand_spatial(stride, dims)
  self$dilation <- expand_spatial(dilation, dims)
  self$groups <- check_whole_number(groups, min = 1)
  if (in_channels %% groups != 0 || out_channels %% groups != 0) {
    value_error(
      "`groups` (", groups, ") must divide both `in_channels` (", in_channels,
      ") and `out_channels` (", out_channels, ")."
    )
  }
}

set_conv_padding <- function(self, padding, padding_mode) {
  self$padding <- if (is.character(padding)) {
    check_choice(padding, c("valid", "same"))
  } else {
    expand_spatial(padding, length(self$kernel_size), min = 0)
  }
  if (identical(self$padding, "same") && any(self$stride != 1)) {
    value_error("`padding = \"same\"` needs `stride = 1`. With a stride, give `padding` a number.")
  }
  self$padding_mode <- check_choice(padding_mode, c("zeros", "reflect", "replicate", "circular"))
}

set_conv_transpose_padding <- function(self, padding, output_padding, padding_mode) {
  dims <- length(self$kernel_size)
  self$padding <- expand_spatial(padding, dims, min = 0)
  self$output_padding <- expand_spatial(output_padding, dims, min = 0)
  if (!identical(padding_mode, "zeros")) {
    wrong_value(padding_mode, "padding_mode", "\"zeros\" in a transposed convolution")
  }
  self$padding_mode <- padding_mode
}

add_conv_parameters <- function(self, channels, bias) {
  self$weight <- empty_parameter(channels, self$kernel_size)
  self$bias <- if (check_flag(bias)) empty_parameter(self$out_channels)
  self$reset_parameters()
}

conv_forward <- function(self, operator, input) {
  padding <- member_of(self, "padding")
  mode <- member_of(self, "padding_mode")
  if (mode != "zeros") {
    input <- nnf_pad(input, conv_margins(padding, self$kernel_size, self$dilation), mode)
    padding <- 0L
  }
  aten(
    operator, input, member_of(self, "weight"), member_of(self, "bias"), member_of(self, "stride"),
    padding, member_of(self, "dilation"), member_of(self, "groups")
  )
}

# A convolution's padding as nnf_pad() takes it. An odd total puts the extra element at the end.
conv_margins <- function(padding, kernel_size, dilation) {
  total <- if (is.character(padding)) {
    if (padding == "same") dilation * (kernel_size - 1) else 0
  } else {
    2 * padding
  }
  total <- rev(rep_len(total, length(kernel_size)))
  c(rbind(floor(total / 2), ceiling(total / 2)))
}

conv_transpose_forward <- function(self, operator, input, output_size) {
  stride <- self$stride
  padding <- self$padding
  dilation <- self$dilation
  output_padding <- self$output_padding
  if (!is.null(output_size)) {
    kernel_size <- self$kernel_size
    size <- spatial_shape(input, length(kernel_size))
    smallest <- (size - 1) * stride - 2 * padding + dilation * (kernel_size - 1) + 1
    output_padding <- check_output_size(output_size, smallest, smallest + stride - 1) - smallest
  }
  aten(
    operator, input, self$weight, self$bias, stride, padding, output_padding, self$groups, dilation
  )
}
