per_sample_gradients <- function(model, loss, ...) {
  of_sample <- function(parameters, x, y) {
    loss(nn_functional_call(model, parameters, x$unsqueeze(1)), y$unsqueeze(1))
  }
  with_no_grad(torch_vmap(torch_grad(of_sample), list(NULL, 1, 1))(model$parameters, ...))
}

test_that("per-sample gradients match PyTorch's", {
  model <- nn_sequential(nn_linear(3, 4), nn_layer_norm(4), nn_relu(), nn_linear(4, 2))
  x <- layer_input(5, 3)$detach()
  y <- tt(c(1L, 2L, 2L, 1L, 2L))
  gradients <- per_sample_gradients(model, nnf_cross_entropy, x, y)
  expect_matches_pytorch(gradients, x = x, y = y, state = model$state_dict(), c(
    "from torch.func import *",
    "model = nn.Sequential(nn.Linear(3, 4), nn.LayerNorm(4), nn.ReLU(), nn.Linear(4, 2))",
    "loss = lambda p, x, y: F.cross_entropy(functional_call(model, p, x[None]), y[None] - 1)",
    "vmap(grad(loss), (None, 0, 0))(state, x, y)"
  ))
  expect_true(is_undefined_tensor(model$parameters[[1]]$grad))
})

test_that("they are those of a loop for recurrent layers and attention", {
  layers <- list(
    nn_lstm(4, 2, num_layers = 2, bidirectional = TRUE, batch_first = TRUE), nn_gru(4, 4),
    nn_rnn(4, 4, nonlinearity = "relu", bias = FALSE),
    nn_transformer_encoder_layer(4, 2, 6, dropout = 0, batch_first = TRUE)
  )
  x <- layer_input(2, 3, 4)$detach()
  loss <- function(output, y) Reduce(`+`, lapply(tensors_within(output), function(x) sum(x^3))) * y
  for (layer in layers) {
    gradients <- per_sample_gradients(layer, loss, x, tt(c(1, 2)))
    expected <- autograd_grad(loss(layer(x[2:2]), 2), layer$parameters)
    for (i in seq_along(expected)) {
      expect_tensor(gradients[[i]][2], as_array(expected[[i]]), tolerance = 1e-4)
    }
  }

  lstm <- layers[[1]]
  packed <- function(x) {
    output <- lstm(nn_utils_rnn_pack_padded_sequence(x, c(3, 1), batch_first = TRUE))
    padded <- nn_utils_rnn_pad_packed_sequence(output[[1]], padding_value = 1, total_length = 4)
    loss(list(padded[[1]] * uneven_like(padded[[1]]), output[[2]]), 1)
  }
  expect_tensor(torch_grad(packed)(x), as_array(autograd_vjp(packed, x)$vjp), tolerance = 1e-4)
})

test_that("the module is left as it was, and tied tensors are replaced together", {
  model <- nn_sequential(nn_linear(1, 1, bias = FALSE), nn_linear(1, 1))
  model[[2]]$weight <- model[[1]]$weight
  before <- model$parameters
  given <- list("0.weight" = tt(matrix(3)), "1.bias" = tt(1))
  expect_tensor(nn_functional_call(model, given, tt(2)), 19)
  expect_tensor(nn_functional_call(model, list(), tt(2)), as_array(model(tt(2))))
  expect_error(nn_functional_call(model, given, torch_ones(5)), class = "torch_error")
  expect_true(is_same_object(model$parameters, before))

  weights <- list("1.weight" = tt(array(c(1, 2), c(2, 1, 1))), "1.bias" = torch_zeros(2, 1))
  ensemble <- torch_vmap(function(parameters) nn_functional_call(model, parameters, tt(2)))
  expect_tensor(ensemble(weights), cbind(c(2, 8)))

  expect_refusals(
    "torch_error",
    nn_functional_call(sin, given) ~ "`module`", nn_functional_call(model, tt(1)) ~ "named list",
    nn_functional_call(model, list(weight = tt(1))) ~ "no parameter or buffer `weight`",
    nn_functional_call(model, list("1.bias" = 1)) ~ "`parameters.1.bias`",
    nn_functional_call(model, c(given, "1.weight" = tt(1))) ~ "one tensor in the module"
  )
})

test_that("running statistics change only if they are arguments", {
  norm <- nn_batch_norm1d(1)
  x <- tt(cbind(c(1, 3)))
  expect_error(torch_grad(function(x) sum(norm(x)))(x), "`\\$eval\\(\\)`", class = "torch_error")
  expect_tensor(norm$running_mean, 0)
  loss <- function(parameters, buffers) sum(nn_functional_call(norm, c(parameters, buffers), x))
  expect_tensor(torch_grad(loss)(norm$parameters, norm$buffers)$bias, 2)
  expect_tensor(norm$running_mean, 0.2)
})

test_that("parametrized layers and backward hooks take part", {
  model <- nn_sequential(nn_linear(3, 3), nn_tanh(), nn_linear(3, 3))
  nn_utils_orthogonal(model[[1]])
  nn_utils_spectral_norm(model[[3]])
  model[[2]]$register_full_backward_hook(function(module, inputs, outputs) list(inputs[[1]] * 2))
  model$eval()
  x <- layer_input(2, 3)$detach()
  gradients <- per_sample_gradients(model, nnf_mse_loss, x, x)
  expected <- autograd_grad(nnf_mse_loss(model(x[2:2]), x[2:2]), model$parameters)
  expect_true(are_close_tensors(expected, lapply(gradients, function(x) x[2])))
})
