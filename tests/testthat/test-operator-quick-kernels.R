# lantern has its own way to some large products and to the usual max pooling.

test_that("large products are right in every layout", {
  withr::local_seed(1)
  whole <- function(rows, columns) matrix(sample(-8:8, rows * columns, TRUE) + 0, rows)
  a <- whole(260, 300)
  b <- whole(300, 250)
  bias <- whole(1, 250)
  layouts <- list(
    rows = torch_tensor,
    columns = function(x) torch_tensor(t(x))$t(),
    spaced = function(x) torch_tensor(x[, rep(seq_len(ncol(x)), each = 2), drop = FALSE])[, 1:N:2]
  )
  for (left in layouts) {
    for (right in layouts) {
      expect_identical(as_array(torch_mm(left(a), right(b))), a %*% b)
      sum <- torch_addmm(right(bias)[1, ], left(a), right(b))
      expect_identical(as_array(sum), sweep(a %*% b, 2, bias, "+"))
    }
  }
  scaled <- torch_tensor(bias)[1, ]$addmm(torch_tensor(a), torch_tensor(b), beta = 2, alpha = 3)
  expect_identical(as_array(scaled), sweep(3 * a %*% b, 2, 2 * bias, "+"))
  expect_error(torch_mm(torch_tensor(a), torch_tensor(a)), "260", class = "torch_error")

  a[2, 3] <- NaN
  a[5, 7] <- Inf
  product <- as_array(torch_mm(torch_tensor(a), torch_tensor(b)))
  expect_identical(is.finite(product), is.finite(a %*% b))
})

test_that("a replay of large products gives the bits of an eager call", {
  torch_manual_seed(1)
  layer <- nn_linear(300, 250)
  f <- function(x) autograd_grad(layer(x)$square()$sum(), list(x, layer$weight))
  compiled <- torch_compile(f)
  for (i in 1:3) {
    x <- torch_randn(260, 300, requires_grad = TRUE)
    expect_identical(lapply(compiled(x), as_array), lapply(f(x), as_array))
  }
})

test_that("max pooling of float32 picks the pixels that libtorch's kernel picks for float64", {
  torch_manual_seed(1)
  for (shape in list(c(4, 16, 24, 24), c(2, 3, 75, 81), c(3000, 2, 3, 2))) {
    x <- torch_randint(-2, 3, shape)
    for (odd in c(NaN, -Inf, Inf, -0)) x$masked_fill_(torch_rand(shape) < 0.1, odd)
    pool <- function(x) nnf_max_pool2d(x, 2, return_indices = TRUE)
    expect_identical(lapply(pool(x), as_array), lapply(pool(x$to(dtype = "float64")), as_array))
  }
})
