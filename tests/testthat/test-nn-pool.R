pool_input <- function(dims, batch = 2) layer_input(c(batch, 3, c(8, 7, 6)[seq_len(dims)]))

pool_name <- function(stem, dims) paste0(stem, dims, "d")

test_that("max pooling matches PyTorch, with positions counted from 1", {
  for (dims in 1:3) {
    pool <- get(pool_name("nn_max_pool", dims))
    python <- function(arguments) paste0("nn.MaxPool", dims, "d(", arguments, ")")
    expect_layer_matches(pool(2), python("2"), x = pool_input(dims, batch = NULL))
    expect_layer_matches(
      pool(2, 3, 1, 2, return_indices = TRUE, ceil_mode = TRUE), python("2, 3, 1, 2, True, True"),
      x = pool_input(dims), .python = "layer(x)[0], layer(x)[1] + 1"
    )
    expect_function_matches(
      get(pool_name("nnf_max_pool", dims))(x, 3, ceil_mode = TRUE),
      paste0("F.max_pool", dims, "d(x, 3, ceil_mode=True)"),
      x = pool_input(dims)
    )
  }
  pooled <- nnf_max_pool1d(torch_tensor(rbind(c(5, 1, 2, 7))), 2, return_indices = TRUE)
  expect_tensor(pooled[[2L]], rbind(c(1, 4)), "int64")
})

test_that("average pooling matches PyTorch", {
  for (dims in 1:3) {
    pool <- get(pool_name("nn_avg_pool", dims))
    python <- function(arguments) paste0("nn.AvgPool", dims, "d(", arguments, ")")
    x <- pool_input(dims)
    expect_layer_matches(pool(3, padding = 1), python("3, padding=1"), x = x)
    expect_layer_matches(pool(3, 2, 1, TRUE, FALSE), python("3, 2, 1, True, False"), x = x)
    expect_function_matches(
      get(pool_name("nnf_avg_pool", dims))(x, 2), paste0("F.avg_pool", dims, "d(x, 2)"), x = x
    )
    if (dims > 1L) {
      expect_layer_matches(pool(2, divisor_override = 3), python("2, divisor_override=3"), x = x)
    }
  }
})

test_that("Lp pooling matches PyTorch, also where a window holds only zeros", {
  expect_layer_matches(nn_lp_pool1d(2, 3, 2, TRUE), "nn.LPPool1d(2, 3, 2, True)", x = pool_input(1))
  expect_layer_matches(nn_lp_pool2d(4, c(2, 3)), "nn.LPPool2d(4, (2, 3))", x = pool_input(2))
  expect_layer_matches(
    nn_lp_pool3d(2, c(2, 3, 2), 2, TRUE), "nn.LPPool3d(2, (2, 3, 2), 2, True)", x = pool_input(3)
  )
  expect_function_matches(nnf_lp_pool3d(x, 2, 2), "F.lp_pool3d(x, 2, 2)", x = pool_input(3))
  expect_function_matches(
    nnf_lp_pool2d(x$abs(), 1.5, 2, 1), "F.lp_pool2d(x.abs(), 1.5, 2, 1)", x = pool_input(2)
  )
  x <- torch_tensor(rbind(c(0, 0, 3, 4)), requires_grad = TRUE)
  pooled <- nnf_lp_pool1d(x, 2, 2)
  pooled$sum()$backward()
  expect_tensor(pooled, rbind(c(0, 5)))
  expect_tensor(x$grad, rbind(c(0, 0, 0.6, 0.8)))
})

test_that("unpooling takes the positions that pooling gives", {
  for (dims in 1:3) {
    pool <- function(x, ...) get(pool_name("nnf_max_pool", dims))(x, ..., return_indices = TRUE)
    python <- function(arguments) paste0("*F.max_pool", dims, "d_with_indices(", arguments, ")")
    expect_layer_matches(
      get(pool_name("nn_max_unpool", dims))(3, padding = 1),
      paste0("nn.MaxUnpool", dims, "d(3, padding=1)"),
      x = pool_input(dims),
      .call = do.call(layer, c(pool(x, 3, padding = 1), list(x$shape))),
      .python = paste0("layer(", python("x, 3, padding=1"), ", list(x.shape))")
    )
    expect_function_matches(
      do.call(pool_name("nnf_max_unpool", dims), c(pool(x, 2), 2)),
      paste0("F.max_unpool", dims, "d(", python("x, 2"), ", 2)"),
      x = layer_input(c(3, rep(4, dims)))
    )
  }
})

test_that("bad arguments of pooling are named", {
  x <- torch_ones(1, 1, 2)
  positions <- function(...) torch_tensor(c(...))$view(c(1, 1, -1))
  expect_refusals(
    "value_error",
    nn_max_pool2d(0) ~ "`kernel_size`",
    nnf_max_pool1d(x, 2^62) ~ "`kernel_size` must be at most",
    nn_max_pool2d(2, stride = 1:3) ~ "`stride`",
    nn_avg_pool1d(2, padding = -1) ~ "`padding`",
    nn_avg_pool2d(2, divisor_override = 0) ~ "`divisor_override`",
    nn_lp_pool1d(0, 2) ~ "`norm_type`",
    nnf_max_unpool1d(x, positions(0L, 3L), 2) ~ "starts at 1",
    nnf_max_unpool1d(x, positions(1L, 5L), 2) ~ "from 1 to 4, but it holds 5",
    nnf_max_unpool1d(x, positions(1L), 2) ~ "`indices` must have shape \\(1, 1, 2\\)",
    nnf_max_unpool1d(x, positions(1L, 3L), 2, output_size = 6) ~ "between \\(3\\) and \\(5\\)",
    nnf_max_unpool1d(x, positions(1L, 3L), 2, padding = 2) ~ "`padding` is too large",
    nnf_max_unpool3d(x, positions(1L, 3L), 2) ~ "`input` must have shape"
  )
  expect_refusals(
    "type_error",
    nnf_max_unpool1d(x, x, 2) ~ "`indices` must have dtype int64",
    nnf_max_pool1d("x", 2) ~ "`input`"
  )
})
