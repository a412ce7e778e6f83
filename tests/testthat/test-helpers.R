# The other tests are only as good as these comparisons.

test_that("R values come back from Python exactly", {
  values <- list(
    NULL, TRUE, c(TRUE, FALSE), 1L, 1:3, 0.1, c(NaN, Inf, -Inf, 1e-320), 1i, "\u00e9", c("a", "b"),
    as.raw(0:255), bit64::as.integer64("9007199254740993"), list(a = 1, b = list(NULL, "x"))
  )
  for (value in values) expect_identical(pytorch("x", x = value), value)
  expect_identical(pytorch("[type(v).__name__ for v in (a, c)]", a = 1L, c = 1), c("int", "float"))
  expect_identical(pytorch("m[0]", m = matrix(1:6, 2)), c(1L, 3L, 5L))
})

test_that("tensors cross with their dtype, shape and positions", {
  values <- array(1:24, 2:4)
  for (dtype in c("uint8", "int16", "int64", "float16", "bfloat16", "float32", "float64")) {
    result <- pytorch("x", x = torch_tensor(values, dtype = dtype))
    expect_identical(result[c("dtype", "shape")], list(dtype = dtype, shape = 2:4))
    expect_equal(result$values, values)
  }
  expect_identical(pytorch("x[1, 2, 0].item()", x = torch_tensor(values)), values[2, 3, 1])
  expect_identical(pytorch("x.shape", x = torch_zeros(0, 2)), c(0L, 2L))
  expect_true(pytorch("x.requires_grad", x = torch_ones(1, requires_grad = TRUE)))
})

test_that("a Python error is an R error, and calls share no variables", {
  expect_null(pytorch("leftover = 1"))
  expect_error(pytorch("leftover"), "NameError", class = "pytorch_error")
  expect_identical(pytorch("print('noise'); 1"), 1L)
})

test_that("expect_matches_pytorch() notices every kind of difference", {
  x <- torch_tensor(c(1, NaN, Inf))
  expect_success(expect_matches_pytorch(x, "torch.tensor([1.000001, math.nan, math.inf])"))
  for (code in c(
    "torch.tensor([1.001, math.nan, math.inf])", "torch.tensor([1, 0, math.inf])",
    "torch.tensor([1, math.nan, -math.inf])", "torch.tensor([1, math.nan, 1e38])",
    "x.double()", "x[None]", "x[:2]", "x.tolist()", "[x]", "None"
  )) {
    expect_failure(expect_matches_pytorch(x, code, x = x))
  }
  expect_success(expect_matches_pytorch(list(a = x, b = 1), "{'b': 1.0, 'a': x}", x = x))
  expect_failure(expect_matches_pytorch(list(a = x, b = 1), "{'a': x, 'b': 2.0}", x = x))
  expect_failure(expect_matches_pytorch(list(a = x), "{'b': x}", x = x))

  large <- torch_tensor(bit64::as.integer64("9007199254740993"))
  expect_success(expect_matches_pytorch(large, "torch.tensor([2**53 + 1])"))
  expect_failure(expect_matches_pytorch(large, "torch.tensor([2**53])"))
})

test_that("expect_tensor() notices a wrong value, shape or dtype", {
  x <- torch_tensor(matrix(1:6, 2))
  expect_success(expect_tensor(x, matrix(1:6, 2), torch_long()))
  expect_success(expect_tensor(torch_scalar_tensor(2), 2, "float32"))
  expect_failure(expect_tensor(x, matrix(c(1:5, 7), 2), tolerance = 1))
  expect_failure(expect_tensor(x, matrix(1:6, 3)))
  expect_failure(expect_tensor(x, 1:6))
  expect_failure(expect_tensor(x, matrix(1:6, 2), "int32"))
  expect_failure(expect_tensor(1:6, 1:6))
})

test_that("no two helpers have one name", {
  code <- do.call(c, lapply(dir(test_path(), "^helper-.*\\.R$", full.names = TRUE), parse))
  targets <- lapply(Filter(function(x) rlang::is_call(x, "<-"), code), `[[`, 2L)
  names <- as.character(Filter(is.name, targets))
  expect_identical(names[duplicated(names)], character())
})
