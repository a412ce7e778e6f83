test_on_gpu("an RNN's weights lie in one block again after one is replaced", {
  blocks <- function(layer) length(unique(lapply(layer$parameters, tensor_fact, "storage_id")))
  layer <- nn_lstm(3, 4, 2)$cuda()
  x <- torch_randn(5, 2, 3, device = "cuda")
  layer(x)
  expect_identical(blocks(layer), 1L)
  values <- torch_randn(16, 4)
  for (flatten in c(function() layer$flatten_parameters(), function() layer(x))) {
    layer$weight_hh_l1 <- nn_parameter(values$cuda())
    expect_no_warning(flatten())
    expect_identical(blocks(layer), 1L)
    expect_tensor(layer$weight_hh_l1, as_array(values))
  }
})

test_on_gpu("tied RNN weights stay tied, and a traced RNN does not warn", {
  layer <- nn_gru(4, 4)$cuda()
  layer$weight_hh_l1 <- layer$weight_ih_l1
  x <- torch_randn(5, 2, 4, device = "cuda")
  expect_no_warning(layer(x))
  with_no_grad(layer$weight_ih_l1$fill_(2))
  expect_tensor(layer$weight_hh_l1, matrix(2, 12, 4))

  fresh <- nn_lstm(4, 3)$cuda()
  traced <- jit_trace(nn_module(
    initialize = function() self$lstm <- fresh,
    forward = function(x) self$lstm(x)[[1]]
  )(), x)
  expect_equal(as_array(expect_no_warning(traced(x))), as_array(fresh(x)[[1]]), tolerance = 1e-5)
})

test_on_gpu("an RNN has gradients in eval mode, and takes a state with gaps", {
  for (generator in c(nn_rnn, nn_gru, nn_lstm)) {
    run <- function(device) {
      torch_manual_seed(1)
      layer <- generator(3, 4, num_layers = 2, dropout = 0.5)$to(device = device)
      layer$eval()
      x <- torch_randn(5, 2, 3)$to(device = device)$requires_grad_()
      state <- torch_randn(4, 2, 2)$to(device = device)$permute(3:1)
      output <- layer(x, if (inherits(layer, "nn_lstm")) list(state, state) else state)[[1]]
      output$sum()$backward()
      lapply(c(output, x$grad, layer$weight_hh_l2$grad), as_array)
    }
    expect_equal(run("cuda"), run("cpu"), tolerance = 1e-4)
  }
})

test_on_gpu("a parametrized RNN gives the CPU's gradients, and does not warn", {
  run <- function(device) {
    torch_manual_seed(1)
    layer <- nn_utils_orthogonal(nn_lstm(3, 2), "weight_hh_l1", "cayley")$to(device = device)
    nn_utils_register_parametrization(layer, "bias_ih_l1", nn_tanh())$flatten_parameters()
    x <- torch_randn(5, 2, 3)$to(device = device)
    (layer(x)[[1]]$sum() + layer(x * 2)[[1]]$sum())$backward()
    lapply(layer$parameters, function(parameter) parameter$grad)
  }
  expect_null(device_differences(expect_no_warning(run("cuda:0")), run("cpu"), "cuda:0"))
})
