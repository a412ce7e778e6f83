test_that("max and min refuse arguments of two different forms", {
  x <- torch_ones(2, 3)
  expect_error(x$max(1, other = x), "either `dim` or `other`", class = "value_error")
  expect_error(torch_min(x, keepdim = TRUE), "`dim`", class = "value_error")
  expect_error(x$max(0), class = "index_error")
})
