test_that("$random_() asks for both ends of its range", {
  expect_error(torch_zeros(2)$random_(5), "`to`", class = "value_error")
  expect_true(all(as_array(torch_zeros(20)$random_(5, NULL)) >= 5))
})

test_that("a position of weight 0 is never drawn", {
  weights <- tt(rbind(c(1, 2, 3), c(0, 2, 3)))
  expect_error(torch_multinomial(weights, 3), "`num_samples` is 3", class = "value_error")
  expect_error(tt(c(0, 0, 3))$multinomial(2), "replacement = TRUE", class = "value_error")
  expect_error(torch_multinomial(tt(c(-1, 2, 3)), 2), "at least 0", class = "value_error")
  expect_setequal(as_array(torch_multinomial(weights, 2))[2, ], 2:3)
  expect_tensor(torch_multinomial(tt(c(0, 0, 3)), 3, replacement = TRUE), c(3, 3, 3))
})
