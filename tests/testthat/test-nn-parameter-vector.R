test_that("parameters go to a vector in PyTorch's order, and back", {
  parameters <- list(layer_input(2, 3), layer_input(2, seed = 2))
  expect_function_matches(
    nn_utils_parameters_to_vector(list(a$t(), b)), "torch.cat([a.T.flatten(), b])",
    a = parameters[[1]], b = parameters[[2]]
  )
  nn_utils_vector_to_parameters(1:8, parameters)
  expect_tensor(parameters[[1]], rbind(1:3, 4:6) + 0, "float32")
  expect_tensor(parameters[[2]], c(7, 8))
  expect_error(
    nn_utils_vector_to_parameters(1:7, parameters), "`vec`.*\\(8\\)",
    class = "value_error"
  )
  expect_error(nn_utils_parameters_to_vector(nn_relu()), "`parameters`", class = "type_error")
})
