test_that("linear layers draw, compute and differentiate as PyTorch does", {
  expect_layer_matches(nn_linear(4, 3), "nn.Linear(4, 3)", x = layer_input(2, 5, 4))
  expect_layer_matches(nn_linear(4, 3, FALSE), "nn.Linear(4, 3, False)", x = layer_input(4))
  expect_layer_matches(nn_linear(0, 3), "nn.Linear(0, 3)", x = torch_zeros(2, 0))
  for (bias in c(TRUE, FALSE)) {
    expect_layer_matches(
      nn_bilinear(4, 2, 3, bias), "nn.Bilinear(4, 2, 3, bias)",
      x = layer_input(5, 4), y = layer_input(5, 2), bias = bias,
      .call = layer(x, y), .python = "layer(x, y)"
    )
  }
})

test_that("the linear functions take their weights", {
  x <- layer_input(5, 4)
  b <- layer_input(3)
  expect_function_matches(
    nnf_linear(x, w, b), "F.linear(x, w, b)", x = x, w = layer_input(3, 4), b = b
  )
  expect_function_matches(
    nnf_bilinear(x, x, w, b), "F.bilinear(x, x, w, b)", x = x, w = layer_input(3, 4, 4), b = b
  )
})

test_that("a linear layer keeps its arguments and redraws its weights in place", {
  layer <- with_torch_manual_seed(nn_linear(3, 2, bias = FALSE), seed = 1)
  expect_identical(c(layer$in_features, layer$out_features), c(3, 2))
  expect_null(layer$bias)
  weight <- layer$weight
  first <- as_array(weight)
  nn_init_zeros_(weight)
  with_torch_manual_seed(layer$reset_parameters(), seed = 1)
  expect_tensor(weight, first)
})

test_that("the reshaping layers count dimensions from 1", {
  x <- layer_input(2, 3, 4, 6)
  expect_identical(nn_identity(1, unused = 2)(x), x)
  expect_layer_matches(nn_flatten(), "nn.Flatten()", x = x)
  expect_layer_matches(nn_flatten(1, 2), "nn.Flatten(0, 1)", x = x)
  expect_layer_matches(nn_flatten(-3, -2), "nn.Flatten(-3, -2)", x = x)
  expect_layer_matches(nn_unflatten(3, c(2, 2)), "nn.Unflatten(2, (2, 2))", x = x)
  expect_layer_matches(nn_unflatten(-1, list(2, -1)), "nn.Unflatten(-1, (2, -1))", x = x)
})

test_that("nn_unflatten() splits a named dimension", {
  skip_without_named_tensors()
  # libtorch remarks once that named tensors are experimental.
  x <- suppressWarnings(torch_zeros(2, 6, names = c("batch", "pixels")))
  y <- nn_unflatten("pixels", list(h = 2, w = 3))(x)
  expect_identical(y$shape, c(2L, 2L, 3L))
  expect_identical(y$names, c("batch", "h", "w"))
})

test_that("bad arguments of linear layers are named", {
  expect_refusals(
    "value_error",
    nn_linear(-1, 2) ~ "`in_features`",
    nn_linear(2, 2.5) ~ "`out_features`",
    nn_bilinear(2, NA_real_, 2) ~ "`in2_features`",
    nn_flatten(0) ~ "starts at 1.*`start_dim`",
    nn_unflatten(1, c(2, -2)) ~ "`unflattened_size`",
    nn_unflatten("a", c(2, 2)) ~ "needs names"
  )
  expect_refusals(
    "type_error",
    nn_linear("2", 2) ~ "`in_features`",
    nn_linear(2, 2, bias = NULL) ~ "`bias`",
    nn_linear(2, 2)("a") ~ "`input`"
  )
  expect_error(nn_linear(2, 2)(torch_zeros(1, 3)), "1x3", class = "torch_error")
})
