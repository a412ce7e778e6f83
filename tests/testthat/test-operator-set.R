test_that("a NaN in one slice does not keep the others from being matched", {
  x <- rbind(c(2, 1), c(NaN, 1), c(1, 1), c(2, 1))
  found <- torch_unique(tt(x), return_inverse = TRUE, return_counts = TRUE, dim = 1)
  expect_tensor(found[[1L]], x[c(3, 1, 2), ], "float32")
  expect_tensor(found[[2L]], c(2, 3, 1, 2))
  expect_tensor(found[[3L]], c(1, 2, 1))
  expect_tensor(tt(t(x))$unique(dim = 2), t(x[c(3, 1, 2), ]))
  expect_equal(torch_unique(torch_zeros(0, 2), dim = 1)$shape, c(0, 2))
})
