test_that("creation functions match PyTorch from the same seed", {
  like <- torch_ones(2, 3, dtype = "float64")
  cases <- list(
    "torch.zeros(2, 3)" = quote(torch_zeros(2, 3)),
    "torch.ones(2, 3, dtype=torch.int8)" = quote(torch_ones(c(2, 3), dtype = torch_int8())),
    "torch.ones(())" = quote(torch_ones(integer())),
    "torch.rand(4)" = quote(torch_rand(size = 4)),
    "torch.randn(2, 9)" = quote(torch_randn(list(2, 9))),
    "torch.full((2,), 7)" = quote(torch_full(2, 7L)),
    "torch.full((2,), 7.)" = quote(torch_full(2, 7)),
    "torch.eye(2, 3)" = quote(torch_eye(2, 3)),
    "torch.zeros_like(like)" = quote(torch_zeros_like(like)),
    "torch.ones_like(like, dtype=torch.bool)" = quote(torch_ones_like(like, dtype = "bool")),
    "torch.full_like(like, 0.1)" = quote(torch_full_like(like, 0.1)),
    "torch.rand_like(like)" = quote(torch_rand_like(like)),
    "torch.randn_like(like)" = quote(torch_randn_like(like)),
    "torch.randint_like(like, 2, 9)" = quote(torch_randint_like(like, 2, 9)),
    "torch.randint(2, 9, (5,), dtype=torch.float32)" = quote(torch_randint(2, 9, 5)),
    "torch.randperm(6)" = quote(torch_randperm(6)),
    "torch.normal(1., 2., (3,))" = quote(torch_normal(1, 2, size = 3)),
    "torch.normal(like, 2.)" = quote(torch_normal(like, 2)),
    "torch.linspace(0, 1, 100)" = quote(torch_linspace(0, 1)),
    "torch.logspace(0, 3, 4, 2)" = quote(torch_logspace(0, 3, 4, base = 2)),
    "torch.arange(1., 5.)" = quote(torch_range(1, 4)),
    "like.new_ones(2, 1)" = quote(like$new_ones(c(2, 1))),
    "like.new_empty(2, 1).fill_(4)" = quote(like$new_empty(c(2, 1))$fill_(4)),
    "like.new_empty_strided((2, 3), (1, 2)).stride()" =
      quote(like$new_empty_strided(2:3, 1:2)$stride()),
    "like.numel()" = quote(like$length()),
    "torch.empty_permuted((2, 3, 4), (2, 0, 1)).stride()" =
      quote(torch_empty_permuted(2:4, c(3, 1, 2))$stride()),
    "like.element_size()" = quote(like$element_size()),
    "like.new_full((2,), 3)" = quote(like$new_full(2, 3)),
    "like.new_zeros(2, dtype=torch.int64)" = quote(like$new_zeros(2, list(dtype = "long")))
  )
  for (code in names(cases)) {
    torch_manual_seed(1e5)
    expect_matches_pytorch(eval(cases[[code]]), c("torch.manual_seed(100000)", code), like = like)
  }
  expect_identical(torch_empty_strided(c(2, 3), c(1, 2))$stride(), 1:2)
  expect_true(torch_empty_like(like, requires_grad = TRUE)$requires_grad)
})

test_that("torch_arange() gives what seq() gives", {
  cases <- list(c(0, 1, 0.1), c(0.1, 0.3, 0.1), c(-3, 0, 1), c(5, 1, -2), c(2, 2, 1), c(1, 2.9, 1))
  for (case in cases) {
    expect_tensor(do.call(torch_arange, as.list(case)), do.call(seq, as.list(case)), "float32")
  }
  expect_tensor(torch_arange(4L), 1:4, "int64")
  expect_tensor(torch_arange(3, 6, dtype = torch_long()), 3:6, "int64")
  expect_tensor(torch_arange(9L, 0L, -3L), c(9, 6, 3, 0), "int64")
  expect_tensor(torch_arange(1L, 0L), integer(), "int64")
  expect_error(torch_arange(5, 1), "`step`", class = "value_error")
  expect_error(torch_arange(1, 5, 0), "`step`", class = "value_error")
  expect_error(torch_arange(1, Inf), "`end`", class = "value_error")
  expect_error(torch_arange(0, 1, 0.5, dtype = "long"), "whole", class = "value_error")
})

test_that("a fractional size is cut as in R, with a warning", {
  expected <- matrix(0, 2, 25 / 2)
  calls <- alist(
    torch_zeros(2, 25 / 2), torch_full(c(2, 25 / 2), 0), torch_ones(1)$new_zeros(c(2, 25 / 2)),
    torch_zeros(24)$view(c(2, 25 / 2)), torch_zeros(24)$reshape(list(2, 25 / 2))
  )
  for (call in calls) {
    expect_warning(x <- eval(call), "12.5, which is cut to 12", class = "torch_warning")
    expect_tensor(x, expected)
  }
})

test_that("a flag counts as 0 or 1, but not as a dimension", {
  x <- torch_ones(3, 3)
  expect_tensor(torch_tril(x, diagonal = FALSE), 1 * lower.tri(diag(3), diag = TRUE))
  expect_tensor(x$triu(TRUE), 1 * upper.tri(diag(3)))
  expect_error(x$triu(NA), "`diagonal`", class = "value_error")
  expect_error(x$cumsum(TRUE), "`dim` must be", class = "type_error")
  expect_error(x$argmax(TRUE), "`dim` must be", class = "type_error")
})

test_that("bad sizes are errors", {
  expect_error(torch_zeros(-1), "negative", class = "torch_error")
  expect_error(torch_zeros(2, NA), "`size`", class = "value_error")
  expect_error(torch_zeros(0.5), "`size`", class = "value_error")
  expect_error(torch_zeros(2, dytpe = "long"), "`dytpe`", class = "type_error")
  expect_error(torch_zeros(2, dtype = "int", requires_grad = TRUE), "float", class = "torch_error")
})

test_that("with_device() reaches creation functions but not torch_tensor(), and ends", {
  made <- with_device(list(torch_ones(1), tt(1), torch_ones_like(tt(1))), device = "meta")
  expect_identical(vapply(made, function(x) x$device$type, ""), c("meta", "cpu", "cpu"))
  expect_error(with_device(stop("inside"), device = "meta"), "inside")
  expect_identical(torch_ones(1)$device$type, "cpu")
})

test_that("local_device() lasts until its function returns", {
  make <- function() {
    local_device("meta")
    torch_ones(1)
  }
  expect_identical(c(make()$device$type, torch_ones(1)$device$type), c("meta", "cpu"))
})

test_that("the _like functions take R values as tensors", {
  expect_tensor(torch_zeros_like(matrix(1:6, 2)), matrix(0L, 2, 3), "int64")
  expect_identical(torch_rand_like(c(3, 5, 5))$shape, 3L)
})
