test_that("a loss reads `$reduction` at every call", {
  loss <- nn_mse_loss()
  x <- torch_tensor(c(1, 3))
  expect_tensor(loss(x, torch_zeros(2)), 5)
  loss$reduction <- "none"
  expect_tensor(loss(x, torch_zeros(2)), c(1, 9))
  loss$reduction <- "total"
  expect_error(loss(x, x), "`reduction`", class = "value_error")
  expect_error(nn_l1_loss("total"), "`reduction`", class = "value_error")
})

test_that("weights are buffers that follow the module and spare the caller's tensor", {
  weight <- torch_tensor(c(1, 3))
  loss <- nn_cross_entropy_loss(weight)
  loss$to(dtype = torch_double())
  expect_named(loss$state_dict(), "weight")
  expect_tensor(loss$weight, c(1, 3), "float64")
  expect_tensor(weight, c(1, 3), "float32")
  expect_false(is_nn_buffer(weight))

  expect_tensor(nn_nll_loss(1:2)$weight, c(1, 2), "float32")
  expect_null(nn_nll_loss()$weight)
  expect_null(nn_nll_loss(list())$weight)
  expect_named(nn_bce_with_logits_loss(weight, pos_weight = 2)$buffers, c("weight", "pos_weight"))
  expect_error(nn_bce_loss("sum"), "`weight`", class = "type_error")
})

test_that("a user's loss can inherit from a built-in one", {
  doubled <- nn_module(
    inherit = nn_cross_entropy_loss,
    forward = function(input, target) 2 * super$forward(input, target)
  )
  expect_s3_class(doubled, "nn_loss")
  expect_tensor(doubled(reduction = "sum")(torch_zeros(3, 2), torch_tensor(rep(1L, 3))), 6 * log(2))
})

test_that("a serialized loss works", {
  loss <- unserialize(serialize(nn_nll_loss(c(1, 3), reduction = "sum"), NULL))
  expect_tensor(loss(-torch_ones(2, 2), torch_tensor(1:2)), 4)
})
