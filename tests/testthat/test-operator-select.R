test_that("$nonzero_static() returns its filling as given", {
  x <- torch_tensor(c(0, 7, 0))
  expect_tensor(x$nonzero_static(2), cbind(c(2, -1)))
  expect_tensor(x$nonzero_static(2, fill_value = 9), cbind(c(2, 9)))
})

test_that("bad arguments are named", {
  x <- torch_tensor(c(0, 7, 0))
  expect_error(torch_where(x > 0, x), "`self` and `other`", class = "value_error")
  expect_error(torch_nonzero(x, as_list = NA), "as_list", class = "type_error")
  expect_error(x$nonzero_static(2, 0.5), "fill_value", class = "value_error")
})
