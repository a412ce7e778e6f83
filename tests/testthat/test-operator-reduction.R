test_that("the reduction codes are libtorch's", {
  loss <- function(code) aten("mse_loss", torch_tensor(c(1, 3)), torch_zeros(2), code)
  expect_tensor(loss(torch_reduction_none()), c(1, 9))
  expect_tensor(loss(torch_reduction_mean()), 5)
  expect_tensor(loss(torch_reduction_sum()), 10)
})
