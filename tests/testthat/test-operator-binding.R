test_that("a binding maps formals to the schema and evaluates their defaults", {
  binding <- operator_binding("linalg_tensorsolve")
  expect_identical(binding$arguments, c(A = "self", B = "other", dims = "dims"))
  expect_identical(binding$defaults, list(dims = NULL))
  expect_identical(binding$roles, c(dims = "dim"))
})

test_that("a method's binding starts with `self`", {
  binding <- operator_binding("$topk")
  expect_named(binding$arguments, c("self", "k", "dim", "largest", "sorted"))
  expect_identical(binding$results, 2L)
})

test_that("other names have no binding", {
  expect_null(operator_binding("torch_norm"))
  expect_null(operator_binding("$no_such_method"))
})
