# As a user's code is, so that the tracer names its lines.
by_user <- function(fn) `environment<-`(fn, globalenv())

matrices <- function(n, k) torch_randn(n, k)

expect_refused_sizes <- function(path, ...) {
  expect_error(
    run_onnx(path, list(list(...))), "does not take these sizes", class = "pytorch_error"
  )
}

test_that("code that computes with free sizes needs no check", {
  fn <- by_user(function(x) {
    stopifnot(!is.na(1 / sqrt(nrow(x))), x$numel() == prod(x$shape))
    flat <- x$view(c(x$size(1) * ncol(x), -1))
    list(flat / sqrt(ncol(x)), x[, ncol(x)], torch_ones(ceiling(ncol(x) / 2), nrow(x) %% 2))
  })
  expect_onnx_agrees(fn, matrices, free = c(length = 2))
  path <- onnx_file(by_user(function(x) x$view(c(x$size(1), -1))), torch_ones(2, 3, 4))
  expect_identical(onnx_declarations(path)$operators, c("Reshape", "Identity"))
})

test_that("a loop or a branch on a free size is refused, and names the code", {
  refused <- list(
    "`nrow(x) > 3`" = function(x) if (nrow(x) > 3) x else -x,
    "`batch` is 77" = function(x) if (nrow(x) == 77) x else -x,
    "`batch` is 1" = function(x) if (nrow(x) > 1) x else -x,
    "`x$size(1)`" = function(x) Reduce(`+`, lapply(seq_len(x$size(1)), function(i) x[i])),
    "that `unbind` gives" = function(x) x$unbind(1)[[1]],
    "that `chunk` gives" = function(x) torch_cat(x$chunk(ceiling(nrow(x) / 128))),
    "`kernel_size` of `avg_pool1d`" = function(x) torch_avg_pool1d(x$t(), nrow(x)),
    "What `squeeze` drops" = function(x) x$squeeze()$softmax(1),
    "`batch` is 3" = function(x) torch_ones(length(seq_len(nrow(x))))$view(nrow(x)),
    # It fails in R at the neighbouring sizes, but not at the multiples.
    "`batch` is 4" = function(x) x$view(c(-1, 2 * 3)) * sum(seq_len(nrow(x)))
  )
  for (text in names(refused)) {
    fn <- by_user(refused[[text]])
    expect_error(onnx_file(fn, matrices(2, 3)), text, fixed = TRUE, class = "torch_onnx_error")
    path <- onnx_file(fn, matrices(2, 3), batch_dim = NULL)
    expect_null(onnx_differences(path, fn, list(list(matrices(2, 3)))))
  }
})

test_that("limits rule out a branch, and the file keeps to them", {
  fn <- by_user(function(x) if (nrow(x) > 1 && nrow(x) <= 5) x else -x)
  path <- expect_onnx_agrees(
    fn, matrices,
    min_sizes = c(batch = 2), max_sizes = c(batch = 5), sizes = list(2:3, c(5, 3))
  )
  expect_identical(onnx_declarations(path)$metadata[-1], list(min.batch = "2", max.batch = "5"))
  for (n in c(1, 6)) expect_refused_sizes(path, matrices(n, 3))
})

test_that("where R refuses a size, so does the file", {
  fn <- by_user(function(x) {
    stopifnot(ncol(x) <= 9, ncol(x) != 5)
    x * 2
  })
  path <- expect_onnx_agrees(fn, matrices, free = c(length = 2))
  for (k in c(5, 10)) expect_refused_sizes(path, matrices(2, k))
  expect_refused_sizes(onnx_file(function(x) x$narrow(1, 1, 2), matrices(2, 3)), matrices(1, 3))
  expect_refused_sizes(
    onnx_file(`+`, list(matrices(2, 3), matrices(2, 3))), matrices(4, 3), matrices(1, 3)
  )
})

test_that("a branch that only a very large size takes becomes a stated limit", {
  fn <- by_user(function(x) if (nrow(x) > 65536) x else -x)
  expect_message(path <- onnx_file(fn, torch_ones(2)), "`batch` up to 65536")
  expect_identical(onnx_declarations(path)$metadata$max.batch, "65536")
  expect_null(onnx_differences(path, fn, list(list(torch_ones(65536)))))
  expect_refused_sizes(path, torch_ones(65537))
})

test_that("a branch that the search misses is still no wrong value", {
  fn <- by_user(function(x) if (nrow(x) * ncol(x) == 77) x else -x)
  expect_refused_sizes(onnx_file(fn, matrices(2, 3), free = c(length = 2)), matrices(7, 11))
  unless_empty <- by_user(function(x) if (nrow(x) == 0) torch_ones(1) else x$sum())
  expect_refused_sizes(onnx_file(unless_empty, matrices(2, 3)), matrices(0, 3))
})

test_that("sizes are also tried together, and one that cannot change is not called free", {
  both <- by_user(function(x) if (all(dim(x) > c(4, 8))) x else -x)
  expect_error(
    onnx_file(both, matrices(2, 3), free = c(length = 2)), "`batch` is 6 and `length` is 9",
    class = "torch_onnx_error"
  )
  gru <- nn_gru(3, 3, batch_first = TRUE)
  inputs <- function(n, k) list(torch_randn(n, 4, 3), torch_randn(1, n, 3))
  expect_error(onnx_file(gru, inputs(2)), "runs only while it is 2", class = "torch_onnx_error")
  expect_onnx_agrees(gru, inputs, free = list(hx = c(batch = 2)))
})

test_that("compiled functions and hooks may read sizes too", {
  layer <- nn_linear(3, 4)
  nn_register_forward_hook(layer, by_user(function(module, input, y) y$view(c(nrow(y), 2, 2))))
  fn <- torch_compile(function(x) layer(x)$view(c(x$size(1), -1)))
  expect_onnx_agrees(fn, function(n, k) matrices(n, 3))
})

test_that("a last `$squeeze()` keeps a batch of 1", {
  layer <- nn_linear(3, 1)
  fn <- function(x) layer(x)$squeeze()$sigmoid() * 2
  path <- onnx_file(fn, matrices(2, 3))
  calls <- lapply(c(1, 4), function(n) list(matrices(n, 3)))
  expect_null(onnx_differences(path, function(x) fn(x)$view(-1), calls))
})
