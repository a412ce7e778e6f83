test_that("instance norm matches PyTorch, with and without a batch and running estimates", {
  for (dims in 1:3) {
    make <- get(paste0("nn_instance_norm", dims, "d"))
    x <- layer_input(c(2, 3, rep(4, dims)))
    expect_layer_matches(make(3), sprintf("nn.InstanceNorm%dd(3)", dims), x = x)
    expect_layer_matches(
      make(3, 0.1, 0.3, TRUE, TRUE), sprintf("nn.InstanceNorm%dd(3, 0.1, 0.3, True, True)", dims),
      .call = list(layer(x[1, ..]), layer$eval()(x)), .python = "[layer(x[0]), layer.eval()(x)]",
      x = x
    )
  }
})

test_that("RMS norm matches PyTorch", {
  x <- layer_input(2, 3, 4)
  expect_layer_matches(nn_rms_norm(4), "nn.RMSNorm(4)", x = x)
  expect_layer_matches(nn_rms_norm(c(3, 4), 0.5, FALSE), "nn.RMSNorm((3, 4), 0.5, False)", x = x)
  expect_function_matches(
    nnf_rms_norm(x, 4, w, 0.1), "F.rms_norm(x, [4], w, 0.1)",
    x = x, w = layer_input(4, seed = 2)
  )
})

test_that("bad input to instance and RMS norm is named", {
  x <- torch_randn(2, 3, 4)
  expect_warning(nn_instance_norm1d(5)(x), "`num_features`", class = "torch_warning")
  expect_refusals(
    "torch_error",
    nn_instance_norm1d(5, affine = TRUE)(x) ~ "`num_features`",
    nn_instance_norm3d(3)(x) ~ "`input`",
    nn_instance_norm1d(3)(x[, , 1:1]) ~ "more than one value",
    nn_instance_norm1d(3, momentum = NULL) ~ "`momentum`",
    nn_rms_norm(3)(x) ~ "normalized_shape",
    nnf_rms_norm(x, 4, torch_ones(3)) ~ "weight",
    nnf_rms_norm(x, 4, eps = -1) ~ "`eps`"
  )
})
