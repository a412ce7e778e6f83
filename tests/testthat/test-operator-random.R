test_that("$random_() asks for both ends of its range", {
  expect_error(torch_zeros(2)$random_(5), "`to`", class = "value_error")
  expect_true(all(as_array(torch_zeros(20)$random_(5, NULL)) >= 5))
})
