test_that("operators give what R's give, with tensors, numbers and vectors on either side", {
  a <- c(-7, 2.5, 0.1, 3)
  b <- c(3, -2, 0.1, 3)
  operators <- c("+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|")
  double <- function(x) tt(x, dtype = "float64")
  for (operator in operators) {
    f <- get(operator)
    same <- function(x, y) expect_equal(as_array(x), y, tolerance = 1e-14, label = operator)
    same(f(double(a), double(b)), f(a, b))
    same(f(double(a), 0.1), f(a, 0.1))
    same(f(0.1, double(b)), f(0.1, b))
    same(f(double(a), b), f(a, b))
    same(f(a, double(b)), f(a, b))
  }
  expect_tensor(tt(c(-7L, 7L)) %/% 2L, c(-4, 3), "int64")
  expect_tensor(-7L %% tt(c(2L, -2L)), c(1, -1), "int64")
  expect_tensor(-tt(1:2), c(-1, -2), "int64")
  expect_tensor(!tt(c(0, 2)), c(TRUE, FALSE))
})

test_that("R numbers are weak", {
  half <- torch_ones(2, dtype = "half")
  for (result in list(half * 3, 3 * half, 3 - half, 3 / half, 3^half, torch_maximum(half, 3))) {
    expect_true(result$dtype == torch_half())
  }
  expect_true((tt(1L) + 1L)$dtype == torch_long())
  expect_true((tt(1L) + 1)$dtype == torch_float())
  expect_tensor(tt(0.1) == 0.1, TRUE)
  expect_true(is.nan((tt(1) + NA)$item()))
  expect_error(tt(1L) + NA_integer_, "NA", class = "value_error")
  expect_error(tt(1) + "a", "`e2`", class = "type_error")
})

test_that("integer tensors compare exactly", {
  expect_tensor(tt(16777216L) == 16777217, FALSE)
  expect_tensor(16777217 > tt(16777216L, dtype = "int32"), TRUE)
  expect_tensor(tt(16777217L)$gt(16777216.5), TRUE)
  expect_tensor(tt(as.raw(44)) == 300L, FALSE)
  expect_tensor(tt(bit64::as.integer64("9007199254740993")) == 2^53, FALSE)
})

test_that("an R value on the left, or in a comparison, gives a 0-d result a dimension", {
  x <- torch_scalar_tensor(2)
  ranks <- vapply(list(x + 1, x != 1, x == x, 1 + x, x > 1, x & TRUE), function(y) y$ndim, 0L)
  expect_identical(ranks, c(0L, 0L, 0L, 1L, 1L, 1L))
})

test_that("Math gives what R gives", {
  values <- c(0.2, 0.9, 0.5)
  x <- tt(values, dtype = "float64")
  generics <- c(
    "abs", "sign", "sqrt", "floor", "ceiling", "trunc", "round", "exp", "expm1", "log", "log2",
    "log10", "log1p", "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh",
    "atanh", "lgamma", "digamma", "trigamma", "cumsum", "cumprod", "cummax", "cummin"
  )
  for (name in generics) expect_equal(as_array(get(name)(x)), get(name)(values), label = name)
  expect_tensor(log(x, 3), log(values, 3))
  expect_tensor(round(x / 3, 2), round(values / 3, 2))
})

test_that("Summary and mean give what R gives", {
  values <- matrix(c(4, 1, 2, 8, 5, 7), 2)
  x <- tt(values)
  for (f in list(sum, prod, min, max, range, mean)) expect_tensor(f(x), f(values))
  expect_tensor(max(x, 9, tt(3)), 9)
  expect_tensor(all(x > 1), FALSE)
  expect_tensor(any(x > 7), TRUE)
  expect_tensor(sum(x, dim = 2), rowSums(values))
  expect_tensor(prod(x, dim = 1, keepdim = TRUE), t(apply(values, 2, prod)))
  expect_tensor(mean(x, dim = 1), colMeans(values))
  x[1, 2] <- values[1, 2] <- NaN
  expect_tensor(sum(x, dim = 2, na.rm = TRUE), rowSums(values, na.rm = TRUE))
  expect_tensor(mean(x, dim = 1, na.rm = TRUE), colMeans(values, na.rm = TRUE))
  expect_tensor(range(x, dim = 1, na.rm = TRUE), apply(values, 2, range, na.rm = TRUE))
  expect_warning(max(torch_ones(0)), "empty", class = "torch_warning")
})

test_that("dim, length, head and tail work, and a tensor is one opaque element", {
  x <- tt(matrix(1:8, 4))
  expect_identical(list(dim(x), length(x)), list(c(4L, 2L), 8L))
  expect_tensor(head(x, 1), matrix(c(1, 5), 1))
  expect_tensor(tail(x, -3), matrix(c(4, 8), 1))
  expect_identical(class(x), c("torch_tensor", "R7"))
  expect_false(is.list(x) || is.atomic(x) || is.numeric(x) || is.function(x))
  expect_length(unlist(list(x, list(x))), 2)
})

test_that("cumsum() runs down the first dimension, as in mlverse/torch", {
  expect_tensor(cumsum(tt(matrix(1:4, 2))), apply(matrix(1:4, 2), 2, cumsum))
})

test_that("all.equal() and expect_equal() compare tensors by value", {
  expect_true(all.equal(list(tt(1)), list(tt(1.001)), tolerance = 0.01))
  expect_match(all.equal(tt(1), tt(2)), "difference")
  expect_match(all.equal(tt(1), 1), "not")
  expect_equal(tt(1:2), tt(1:2))
  expect_failure(expect_equal(tt(1:2), tt(2:1)))
  expect_failure(expect_equal(tt(1), tt(1, requires_grad = TRUE)))
})

test_that("all.equal() asks for half of the digits of the coarser dtype", {
  precisions <- c(float64 = 2^-52, float32 = 2^-23, float16 = 2^-10, bfloat16 = 2^-7)
  for (dtype in names(precisions)) {
    near <- function(by) tt(1 + by * sqrt(precisions[[dtype]]), dtype = dtype)
    expect_true(all.equal(tt(1, dtype = "float64"), near(0.5)))
    expect_match(all.equal(near(2), near(0)), "difference")
    expect_match(all.equal(near(0), near(0.5), 0), "difference")
  }
  expect_match(all.equal(tt(100000L), tt(100001L)), "difference")
})

test_that("a number joins an operator of three tensors without changing its shape or dtype", {
  x <- torch_scalar_tensor(4)
  expect_matches_pytorch(
    list(torch_lerp(x, 1, 0.5), torch_addcmul(x, 2, x), torch_clamp(x, x / 2, 3)),
    "t = torch.tensor; [x.lerp(t(1.), 0.5), x.addcmul(t(2.), x), x.clamp(x / 2, t(3.))]",
    x = x
  )
})

test_that("a tensor's operator serves where the other operand has one too", {
  skip_if(getRversion() < "4.3.0", "R cannot choose between two methods")
  expect_tensor(tt(1:2) + bit64::as.integer64(2), c(3, 4), dtype = "int64")
  expect_tensor(factor(c("b", "b"), c("a", "b")) == tt(1:2), c(FALSE, TRUE))
  expect_error(tt(1) * data.frame(a = 1), "`e2`", class = "type_error")
})
