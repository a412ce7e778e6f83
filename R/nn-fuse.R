#' Fold batch normalization into the layer before it
#'
#' @description
#' In evaluation mode, batch normalization only scales and shifts each channel by constants. The
#' convolution or linear layer before it can do that with other weights. Fusing the two saves a step
#' in predicting. Do it when training is over.
#'
#' * `nn_utils_fuse_conv_bn_eval()` and `nn_utils_fuse_linear_bn_eval()` take the two modules, and
#'   give one new layer that computes `bn(layer(x))`.
#' * `nn_utils_fuse_conv_bn_weights()` and `nn_utils_fuse_linear_bn_weights()` take the tensors
#'   of the modules, and give the new weight and bias.
#'
#' @details
#' Each output channel has the factor `scale = bn_w / sqrt(bn_rv + bn_eps)`. Its weights are
#' multiplied by `scale`, and its bias becomes `(bias - bn_rm) * scale + bn_b`.
#'
#' @param conv,linear A convolution or a linear layer, in evaluation mode.
#' @param bn The batch normalization that follows it, in evaluation mode. It must keep running
#'   statistics, as it does by default.
#' @param transpose Whether the convolution is a transposed one, whose weight has the outputs in
#'   dimension 2.
#' @param conv_w,linear_w The layer's weight.
#' @param conv_b,linear_b The layer's bias, or `NULL` if it has none.
#' @param bn_rm,bn_rv The normalization's `$running_mean` and `$running_var`, with a value for each
#'   output channel.
#' @param bn_eps The normalization's `$eps`, the small number that it adds to the variance.
#' @param bn_w,bn_b The normalization's weight and bias, or `NULL` if it has none.
#' @return The `_eval` functions return a new layer of the same kind, which always has a bias. The
#'   `_weights` functions return an unnamed list of two parameters: the weight, with the shape and
#'   dtype of the old one, and the bias. The arguments are not changed.
#' @examplesIf torch_is_installed()
#' # One pass in training mode gives the normalization some statistics
#' net <- nn_sequential(nn_conv2d(1, 2, kernel_size = 3), nn_batch_norm2d(2))
#' images <- torch_randn(4, 1, 5, 5)
#' output <- net(images)
#' net$eval()
#'
#' fused <- nn_utils_fuse_conv_bn_eval(net[[1]], net[[2]])
#' torch_allclose(fused(images), net(images), atol = 1e-5)
#'
#' linear <- nn_linear(3, 2)$eval()
#' bn <- nn_batch_norm1d(2)$eval()
#' x <- torch_randn(4, 3)
#' torch_allclose(nn_utils_fuse_linear_bn_eval(linear, bn)(x), bn(linear(x)), atol = 1e-5)
#'
#' # From tensors: a mean of 2 and a variance of 4 halve the weight and give a bias of -1
#' center <- torch_tensor(2)
#' variance <- torch_tensor(4)
#' nn_utils_fuse_linear_bn_weights(torch_ones(1, 3), NULL, center, variance, 0, NULL, NULL)
#' nn_utils_fuse_conv_bn_weights(torch_ones(1, 1, 3), NULL, center, variance, 0, NULL, NULL)
#' @seealso [nn_batch_norm2d()]
#' @concept weights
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
