# What the CPU's kernels refuse by themselves, where a GPU's would crash, fail or give any number.

test_on_gpu("an integer is not divided by zero", {
  k <- torch_tensor(c(7L, -7L), device = "cuda")
  zero <- torch_tensor(c(2L, 0L), device = "cuda")
  calls <- alist(
    k %/% 0L, k %% 0L, k %/% zero, k %% zero, 7L %% zero, k$fmod(zero), k$floor_divide_(zero),
    k$div(zero, rounding_mode = "trunc"), k %% zero$square(), k$cpu() %/% 0L
  )
  for (call in calls) expect_error(eval(call), "divided by zero", class = "runtime_error")
  expect_tensor(k / zero, c(3.5, -Inf))
  expect_tensor(k$float() %/% zero, c(3, -Inf))
  divisor <- torch_tensor(c(2L, -2L), device = "cuda")
  expect_tensor(k %/% divisor, c(7L, -7L) %/% c(2L, -2L))
  expect_tensor(k %% (divisor$square() - 1L), c(7L, -7L) %% 3L)
})

test_on_gpu("a divisor whose values are known brings no wait", {
  k <- torch_tensor(c(2L, -2L), device = "cuda")
  expect_identical(device_counts(list(k %% 3L, k %/% k))[["waits"]], 0)
})

test_on_gpu("quantiles, pivots and shapes that a kernel would follow are checked", {
  on <- function(data, ...) torch_tensor(data, device = "cuda", ...)
  a <- on(matrix(c(1, 3, 2, 4), 2))
  factors <- torch_lu(a)
  deep <- a$reshape(c(rep(1, 24), 2, 2))
  expect_refusals(
    "value_error",
    torch_quantile(a, on(c(0.5, 2))) ~ "`q` must hold probabilities",
    torch_nanquantile(a, on(NaN)) ~ "`q` must hold probabilities",
    torch_lu_solve(a, factors[[1]], factors[[2]] * 0L) ~ "`LU_pivots` must be those",
    torch_lu_unpack(factors[[1]], factors[[2]] + 1L) ~ "`LU_pivots` must be those",
    a$index_fill(1, on(-1L), on(1, requires_grad = TRUE)$sum()) ~ "does not count from the end",
    by_name("torch_rrelu_with_noise", a, on(1)) ~ "`noise` must have the shape",
    aten("nonzero_static", a[integer(), ], size = 1L) ~ "`self` cannot be empty",
    nnf_ctc_loss(a$new_ones(c(2, 0, 2)), on(integer()), integer(), integer()) ~ "`log_probs`",
    deep$tril() ~ "26 dimensions, but a GPU computes with at most 25",
    torch_histc(deep) ~ "26 dimensions"
  )
  expect_tensor(torch_quantile(a, on(c(0, 0.5))), c(1, 2.5))
  expect_tensor(suppressWarnings(torch_lu_solve(a, factors[[1]], factors[[2]])), diag(2))
  expect_tensor(a$index_fill(1, on(-1L), on(0)$sum()), matrix(c(1, 0, 2, 0), 2))
  expect_same_as_on_cpu(a[integer(), ]$nonzero_static(1), torch_tensor(matrix(-1L, 1, 2)))
  expect_identical(c(as_array(deep)), c(1, 3, 2, 4))
})

test_on_gpu("what only a GPU refuses is explained in R's terms", {
  x <- torch_full(c(2, 1, 3), 0.5)
  layer <- nn_lstm(3, 3)
  slope <- function(x) autograd_jvp(function(x) layer(x)[[1]], x, x)$jvp
  expected <- slope(x)
  layer$cuda()
  x <- x$cuda()
  expect_error(slope(x), "backends_cudnn_flags(enabled = FALSE)", fixed = TRUE)
  backends_cudnn_flags(enabled = FALSE)
  expect_same_as_on_cpu(slope(x), expected)
  expect_error(
    with_autocast(nnf_binary_cross_entropy(x, x), device_type = "cuda"),
    "use `nn_bce_with_logits_loss", class = "runtime_error"
  )
})
