test_that("adaptive pooling matches PyTorch, with positions counted from 1", {
  for (dims in 1:3) {
    x <- layer_input(c(2, 3, c(8, 7, 6)[seq_len(dims)]))
    size <- c(3L, 5L, 2L)[seq_len(dims)]
    expect_layer_matches(
      get(paste0("nn_adaptive_avg_pool", dims, "d"))(size),
      paste0("nn.AdaptiveAvgPool", dims, "d(size)"),
      x = x, size = size
    )
    max_pool <- get(paste0("nn_adaptive_max_pool", dims, "d"))
    expect_layer_matches(max_pool(2), paste0("nn.AdaptiveMaxPool", dims, "d(2)"), x = x)
    expect_layer_matches(
      max_pool(size, TRUE), paste0("nn.AdaptiveMaxPool", dims, "d(size, True)"),
      x = x, size = size, .python = "layer(x)[0], layer(x)[1] + 1"
    )
  }
})

test_that("NA or NULL keeps a size of the input", {
  x <- layer_input(3, 8, 7)
  expect_layer_matches(nn_adaptive_avg_pool2d(c(NA, 2)), "nn.AdaptiveAvgPool2d((None, 2))", x = x)
  expect_function_matches(
    nnf_adaptive_max_pool2d(x, list(2, NULL)), "F.adaptive_max_pool2d(x, (2, None))", x = x
  )
})

test_that("fractional pooling draws the offsets that PyTorch draws", {
  for (dims in 2:3) {
    pool <- get(paste0("nn_fractional_max_pool", dims, "d"))
    python <- function(arguments) paste0("nn.FractionalMaxPool", dims, "d(", arguments, ")")
    shape <- c(3, c(9, 8, 7)[seq_len(dims)])
    expect_layer_matches(pool(2, 3), python("2, 3"), x = layer_input(shape))
    expect_layer_matches(
      pool(2, output_ratio = 0.6, return_indices = TRUE), python("2, None, 0.6, True"),
      x = layer_input(c(2, shape)), .python = "(lambda y, i: (y, i + 1))(*layer(x))"
    )
  }
  expect_function_matches(
    nnf_fractional_max_pool2d(x, 2, c(3, 4), random_samples = samples),
    "F.fractional_max_pool2d(x, 2, (3, 4), _random_samples=samples)",
    x = layer_input(1, 2, 9, 9), samples = torch_tensor(array(c(0, 0.3, 0.6, 0.9), c(1, 2, 2)))
  )
})

test_that("bad sizes and samples are refused", {
  x <- torch_ones(1, 1, 6, 6)
  with_samples <- function(samples) nnf_fractional_max_pool2d(x, 2, 3, random_samples = samples)
  expect_refusals(
    "value_error",
    nn_adaptive_avg_pool2d(1:3) ~ "`output_size`",
    nnf_adaptive_max_pool2d(x, -1) ~ "`output_size`",
    nn_fractional_max_pool2d(2) ~ "either `output_size` or `output_ratio`",
    nn_fractional_max_pool2d(2, 3, 0.5) ~ "not both",
    nn_fractional_max_pool2d(2, output_ratio = 1.5) ~ "`output_ratio`",
    with_samples(torch_zeros(1, 2)) ~ "`random_samples` must have shape \\(1, 1, 2\\)",
    with_samples(torch_full(c(1, 1, 2), -50)) ~ "`random_samples`",
    with_samples(torch_full(c(1, 1, 2), NaN)) ~ "`random_samples`"
  )
  expect_error(nn_adaptive_avg_pool1d(NULL), "`output_size`", class = "type_error")
})

test_that("an output size of raw bytes is refused", {
  expect_error(nn_adaptive_avg_pool3d(as.raw(1)), "`output_size`", class = "torch_error")
})
