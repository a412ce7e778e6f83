# What holds with a backend and without. R CMD check runs only this file when there is none.

test_that("a module with no parameters can be defined, saved and called", {
  doubler <- nn_module("doubler", forward = function(x) 2 * x, parent_env = globalenv())
  restored <- unserialize(serialize(doubler(), NULL))
  expect_s3_class(restored, "doubler")
  expect_identical(restored(21), 42)
})

test_that("a dataset of R values can be defined and read", {
  squares <- dataset("squares", .getitem = function(i) i^2, .length = function() 5L)()
  expect_length(squares, 5L)
  expect_identical(squares[3], 9)
})

test_that("a tensor is made if there is a backend, and else is a classed error", {
  if (torch_is_installed()) {
    expect_identical(torch_ones(1)$item(), 1)
  } else {
    expect_error(torch_ones(1), "no backend", class = "torch_backend_error")
    expect_false(cuda_is_available())
  }
})
