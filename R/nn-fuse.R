#' Fold batch normalization into the layer before it
#'
#' In evaluation mode, batch normalization scales and shifts each channel by constants. A
#' convolution or a linear layer can do that itself, which saves a step in predicting.
#'
#' @param conv,linear,bn Modules in evaluation mode. `bn` must keep running statistics.
#' @param transpose Whether the convolution is a transposed one.
#' @param conv_w,conv_b,linear_w,linear_b The layer's weight, and its bias or `NULL`.
#' @param bn_rm,bn_rv,bn_eps The running mean, the running variance, and what is added to that.
#' @param bn_w,bn_b The weight and the bias of the normalization, or `NULL`.
#' @return The `_eval` functions return a new layer, which computes `bn(layer(x))`. The `_weights`
#'   functions return a list of its weight and its bias, as parameters.
#' @examplesIf torch_is_installed()
#' net <- nn_sequential(nn_conv2d(1, 2, 3), nn_batch_norm2d(2))$eval()
#' fused <- nn_utils_fuse_conv_bn_eval(net[[1]], net[[2]])
#' x <- torch_randn(1, 1, 5, 5)
#' torch_allclose(fused(x), net(x), atol = 1e-6)
#' @export
nn_utils_fuse_conv_bn_eval <- function(conv, bn,
                                       transpose = inherits(conv, "nn_conv_transpose_nd")) {
  fused_layer(conv, bn, transpose, "conv")
}

#' @rdname nn_utils_fuse_conv_bn_eval
#' @export
nn_utils_fuse_linear_bn_eval <- function(linear, bn) fused_layer(linear, bn, FALSE, "linear")

#' @rdname nn_utils_fuse_conv_bn_eval
#' @export
nn_utils_fuse_conv_bn_weights <- function(conv_w, conv_b, bn_rm, bn_rv, bn_eps, bn_w, bn_b,
                                          transpose = FALSE) {
  fused_weights(conv_w, conv_b, bn_rm, bn_rv, bn_eps, bn_w, bn_b, transpose, "conv")
}

#' @rdname nn_utils_fuse_conv_bn_eval
#' @export
nn_utils_fuse_linear_bn_weights <- function(linear_w, linear_b, bn_rm, bn_rv, bn_eps, bn_w, bn_b) {
  fused_weights(linear_w, linear_b, bn_rm, bn_rv, bn_eps, bn_w, bn_b, FALSE, "linear")
}

fused_layer <- function(layer, bn, transpose, arg) {
  check_module(layer, arg)
  if (!has_tensor(layer, "weight")) wrong_type(layer, arg, "a layer with a weight")
  if (is.null(check_module(bn)$running_var)) {
    wrong_type(bn, "bn", "a batch normalization that keeps running statistics")
  }
  if (layer$training || bn$training) {
    value_error("`", arg, "` and `bn` must be in evaluation mode. Call `$eval()` first.")
  }
  weights <- fused_weights(
    layer$weight, layer$bias, bn$running_mean, bn$running_var, bn$eps, bn$weight, bn$bias,
    transpose, arg
  )
  fused <- clone_module(layer, deep = TRUE)
  for (name in module_private(fused)$parametrized_) nn_utils_remove_parametrizations(fused, name)
  fused$weight <- weights[[1L]]
  fused$bias <- weights[[2L]]
  fused
}

fused_weights <- function(weight, bias, bn_rm, bn_rv, bn_eps, bn_w, bn_b, transpose, kind) {
  shape <- shape_of_rank(weight, 2:5, "(outputs, inputs, ...)", paste0(kind, "_w"))
  channels <- shape_of_rank(bn_rm, 1L, "(channels)")
  # A transposed weight is (inputs, outputs / groups, ...).
  groups <- if (check_flag(transpose)) max(channels %/% max(shape[[2L]], 1L), 1L) else 1L
  if (channels != shape[[1L + transpose]] * groups || shape[[1L]] %% groups != 0L) {
    value_error(
      "A weight of shape ", sizes_text(shape), " does not give the ", channels,
      " channels that the normalization has."
    )
  }
  per_channel <- function(x, arg, absent) {
    if (is.null(x)) absent else check_exact_shape(x, channels, arg)
  }
  variance <- check_exact_shape(bn_rv, channels, "bn_rv") + check_number(bn_eps, min = 0)
  scale <- aten("rsqrt", variance) * per_channel(bn_w, "bn_w", 1)
  shift <- (per_channel(bias, paste0(kind, "_b"), 0) - bn_rm) * scale + per_channel(bn_b, "bn_b", 0)
  if (transpose) {
    scale <- aten("repeat_interleave", scale$reshape(c(groups, -1L)), shape[[1L]] %/% groups, 0L)
  }
  scaled <- weight * scale$reshape(c(scale$shape, rep(1L, length(shape) - scale$ndim)))
  list(
    parameter_like(scaled$to(dtype = weight$dtype), weight),
    parameter_like(shift$to(dtype = weight$dtype), bias %||% weight)
  )
}
