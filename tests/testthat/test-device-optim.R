test_on_gpu("channels-last weights take the fused step, and learn the same", {
  train <- function(device, format) {
    torch_manual_seed(1)
    layer <- nn_conv2d(3, 4, 3)$to(device = device)$to(memory_format = format)
    x <- torch_randn(2, 3, 5, 5)$to(device = device)
    optimizer <- optim_adam(layer$parameters, lr = 0.1)
    for (step in 1:3) {
      optimizer$zero_grad()
      layer(x)$square()$mean()$backward()
      optimizer$step()
    }
    list(weight = as_array(layer$weight), optimizer = optimizer)
  }
  last <- train("cuda", torch_channels_last_format())
  expect_equal(last$weight, train("cpu", torch_contiguous_format())$weight, tolerance = 1e-4)
  plain <- train("cuda", torch_contiguous_format())
  expect_identical(device_counts(last$optimizer$step()), device_counts(plain$optimizer$step()))
})

test_on_gpu("an optimizer's state follows a model that is moved", {
  generators <- c(
    optim_adam, optim_adamw, optim_rmsprop, optim_adagrad, optim_lbfgs,
    function(params, lr) optim_sgd(params, lr, momentum = 0.9)
  )
  train <- function(generator, devices) {
    torch_manual_seed(1)
    layer <- nn_linear(3, 2)
    x <- torch_randn(8, 3)
    optimizer <- generator(layer$parameters, lr = 0.01)
    for (device in devices) {
      checkpoint <- torch_serialize(optimizer$state_dict())
      optimizer$load_state_dict(torch_load(checkpoint, device = "cpu"))
      layer$to(device = device)
      optimizer$step(function() {
        optimizer$zero_grad()
        loss <- layer(x$to(device = device))$sin()$sum()
        loss$backward()
        loss
      })
    }
    as_array(layer$weight)
  }
  for (generator in generators) {
    moved <- train(generator, c("cuda", "cpu", "cuda", "cuda"))
    expect_equal(moved, train(generator, rep("cpu", 4)), tolerance = 1e-4)
  }
})

test_on_gpu("the scaler skips a step that overflowed, and the host does not wait to learn of it", {
  for (generator in c(optim_adam, optim_sgd, optim_rmsprop)) {
    weight <- torch_ones(2, device = "cuda", requires_grad = TRUE)
    optimizer <- generator(list(weight), lr = 0.25)
    scaler <- cuda_amp_grad_scaler(init_scale = 8, growth_interval = 2)
    step <- function(factor) {
      optimizer$zero_grad()
      scaler$scale((weight * factor)$sum())$backward()
      scaler$step(optimizer)
      scaler$update()
    }
    step(Inf)
    expect_tensor(weight, c(1, 1))
    expect_identical(scaler$get_scale(), 4)
    # The skipped step must not count in Adam's bias correction: its first step is then `lr`.
    step(1)
    if (!identical(generator, optim_rmsprop)) expect_tensor(weight, c(0.75, 0.75))
    step(1)
    expect_identical(scaler$get_scale(), 8)
    if (!is_real_gpu()) {
      expect_identical(device_counts(step(1))[["waits"]], identical(generator, optim_rmsprop) + 0)
    }
  }
})

test_on_gpu("no step of an optimizer or of an average makes the host wait", {
  for (make in stateful_optimizers[names(stateful_optimizers) != "lbfgs"]) {
    params <- lapply(toy_parameters(), function(x) x$detach()$cuda()$requires_grad_())
    optimizer <- make(params)
    toy_steps(optimizer, params, 6)
    expect_identical(device_counts(optimizer$step())[["waits"]], 0)
  }
  model <- nn_batch_norm1d(3)$cuda()
  average <- nn_averaged_model(model)
  expect_identical(device_counts(for (i in 1:3) average$update_parameters(model))[["waits"]], 0)
  expect_tensor(average$n_averaged, 3)
})

test_on_gpu("an average may stay on the CPU", {
  model <- nn_linear(1, 1)$cuda()
  average <- nn_averaged_model(model, device = "cpu")
  for (value in c(1, 2, 6)) {
    nn_init_constant_(model$bias, value)
    average$update_parameters(model)
  }
  expect_on(average$module$bias, "cpu")
  expect_tensor(average$module$bias, 3)
})
