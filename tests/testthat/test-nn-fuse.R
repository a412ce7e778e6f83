trained_norm <- function(norm) {
  for (x in c(norm$parameters, list(norm$running_mean, norm$running_var))) nn_init_uniform_(x, 1, 2)
  norm$eval()
}

test_that("a fused layer computes the layer and its normalization", {
  local_torch_manual_seed(1)
  x <- layer_input(2, 4, 3)
  convs <- list(
    nn_conv1d(4, 6, 2, groups = 2), nn_conv1d(4, 6, 2, bias = FALSE), nn_conv_transpose1d(4, 6, 2),
    nn_conv_transpose1d(4, 6, 2, groups = 2), nn_utils_spectral_norm(nn_conv1d(4, 6, 2))
  )
  for (i in seq_along(convs)) {
    norm <- trained_norm(nn_batch_norm1d(6, affine = i != 2L))
    fused <- nn_utils_fuse_conv_bn_eval(convs[[i]]$eval(), norm)
    expect_tensor(fused(x), as_array(norm(convs[[i]](x))), tolerance = 1e-5)
  }
  linear <- nn_linear(3, 6)$eval()
  fused <- nn_utils_fuse_linear_bn_eval(linear, norm)
  expect_tensor(fused(x[1]), as_array(norm(linear(x[1]))), tolerance = 1e-5)
  expect_error(nn_utils_fuse_linear_bn_eval(nn_linear(3, 6), norm), "eval", class = "value_error")
  expect_error(nn_utils_fuse_linear_bn_eval(linear, linear), "`bn`", class = "type_error")
  expect_error(
    nn_utils_fuse_conv_bn_eval(nn_conv1d(1, 1, 1)$eval(), norm), "6 ch",
    class = "value_error"
  )
})

test_that("fused weights are PyTorch's", {
  w <- layer_input(3, 3, 2)
  v <- lapply(1:5, function(seed) layer_input(3, seed = seed)$abs())
  ours <- list(
    nn_utils_fuse_conv_bn_weights(w, v[[1]], v[[2]], v[[3]], 0.1, v[[4]], v[[5]], transpose = TRUE),
    nn_utils_fuse_linear_bn_weights(w[, , 1], NULL, v[[2]], v[[3]], 0.1, v[[4]], v[[5]])
  )
  expect_matches_pytorch(ours, w = w, v = v, c(
    "[nn.utils.fuse_conv_bn_weights(w, *v[:3], 0.1, *v[3:], True),",
    " nn.utils.fuse_linear_bn_weights(w[:, :, 0], None, *v[1:3], 0.1, *v[3:])]"
  ))
})
