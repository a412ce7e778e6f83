test_that("a module is made without a random draw, and takes a state dict", {
  trained <- nn_transformer_encoder_layer(4, 2, 4)$eval()
  before <- as_array(torch_get_rng_state())
  layer <- nn_utils_skip_init(nn_transformer_encoder_layer, 4, 2, 4)
  expect_identical(as_array(torch_get_rng_state()), before)
  x <- layer_input(3, 2, 4)
  expect_tensor(layer$load_state_dict(trained$state_dict())$eval()(x), as_array(trained(x)))
})

test_that("a tensor that no state dict would fill is refused", {
  masked <- nn_module(initialize = function() self$mask <- nn_buffer(torch_ones(2), FALSE))
  expect_error(nn_utils_skip_init(masked), "`mask`", class = "value_error")
  expect_tensor(nn_utils_skip_init(two_scalers)$scratch, 7)
  expect_error(nn_utils_skip_init(nn_relu()), "`module_cls`", class = "type_error")
})
