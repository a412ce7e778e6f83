test_on_gpu("a hand-written loop trains as on the CPU", {
  train <- function(module, device) {
    torch_manual_seed(1)
    model <- module()
    # Made before the move, and stepping through a scheduler and clipped gradients.
    optimizer <- optim_sgd(model$parameters, lr = 0.5, momentum = 0.9)
    scheduler <- lr_step(optimizer, 1, gamma = 0.5)
    model$to(device = device)
    losses <- numeric()
    for (epoch in 1:2) {
      coro::loop(for (batch in dataloader(device_data(), batch_size = 16, shuffle = TRUE)) {
        optimizer$zero_grad()
        output <- model(batch[[1]]$to(device = device))
        loss <- nnf_cross_entropy(output, batch[[2]]$to(device = device))
        loss$backward()
        nn_utils_clip_grad_norm_(model$parameters, 0.5)
        optimizer$step()
        losses <- c(losses, loss$item())
      })
      scheduler$step()
    }
    list(state = model$state_dict(), losses = losses)
  }
  for (module in device_models()) {
    trained <- train(module, "cuda")
    expected <- train(module, "cpu")
    expect_same_as_on_cpu(trained$state, expected$state)
    expect_equal(trained$losses, expected$losses, tolerance = 1e-4)
  }
})

test_on_gpu("a model moves between devices with its gradients and ties", {
  model <- nn_sequential(nn_linear(2, 2), nn_linear(2, 2))
  model[[2]]$weight <- model[[1]]$weight
  model(torch_ones(1, 2))$sum()$backward()
  values <- function() lapply(model$parameters, function(x) list(x, x$grad))
  expected <- lapply(unlist(values()), function(x) x$detach()$clone())
  for (device in c("cuda:0", last_gpu(), "cpu")) {
    model$to(device = device)
    expect_same_as_on_cpu(values(), expected, device)
    expect_identical(model[[2]]$weight, model[[1]]$weight)
  }
  expect_on(model$cuda(cuda_device_count() - 1L)$clone(deep = TRUE)$parameters, last_gpu())
  expect_error(model(torch_ones(1, 2)), "cpu", class = "runtime_error")
})

test_on_gpu("one model trains across two devices and the CPU", {
  train <- function(devices) {
    torch_manual_seed(1)
    layers <- lapply(devices, function(device) nn_linear(3, 3)$to(device = device))
    parameters <- unlist(lapply(layers, function(layer) unname(layer$parameters)))
    optimizer <- optim_adamw(parameters, lr = 0.1)
    for (step in 1:3) {
      x <- torch_eye(3)
      for (i in 1:3) x <- layers[[i]](x$to(device = devices[[i]]))$tanh()
      optimizer$zero_grad()
      x$square()$sum()$backward()
      nn_utils_clip_grad_norm_(parameters, 0.1)
      nn_utils_clip_grad_value_(parameters, 0.03)
      optimizer$step()
    }
    lapply(layers, function(layer) layer$parameters)
  }
  devices <- c(last_gpu(), "cpu", "cuda:0")
  Map(expect_same_as_on_cpu, train(devices), train(rep("cpu", 3)), devices)
})

test_on_gpu("R functions and hooks run in a backward pass on the device", {
  cube <- autograd_function(function(ctx, x, factor) {
    ctx$save_for_backward(x = x, factor = factor)
    factor * x^3
  }, function(ctx, grad) {
    list(x = grad * 3 * ctx$saved_variables$factor * ctx$saved_variables$x^2)
  })
  x <- torch_tensor(c(1, 2), device = last_gpu(), requires_grad = TRUE)
  seen <- NULL
  x$register_hook(function(grad) {
    seen <<- grad
    grad * 10
  })
  cube(x, 2)$sum()$backward()
  expect_on(list(seen, x$grad), last_gpu())
  expect_tensor(seen, c(6, 24))
  expect_tensor(x$grad, c(60, 240))

  y <- torch_tensor(c(1, 2), device = "cuda", requires_grad = TRUE)
  slope <- autograd_grad(cube(y, 1)$sum(), y, create_graph = TRUE)[[1]]
  expect_tensor(autograd_grad(slope$sum(), y)[[1]], c(6, 12))
})

test_on_gpu("a failure in a backward pass on the device is an R error", {
  failing <- function(hook) {
    x <- torch_ones(2, device = "cuda", requires_grad = TRUE)
    x$register_hook(hook)
    x$sum()$backward()
  }
  expect_error(failing(function(grad) stop("from the hook")), "from the hook")
  expect_error(failing(function(grad) grad$cpu()), "cuda:0, not .* cpu", class = "value_error")
  x <- torch_ones(2, device = "cuda", requires_grad = TRUE)
  expect_error((x * 2)$backward(torch_ones(2)), "cpu", class = "runtime_error")
  expect_error(x$grad <- torch_ones(2), "on cuda:0", class = "value_error")
})

test_on_gpu("fused attention has the formula's values, and drops the same in both passes", {
  attend <- function(x) {
    x <- x$detach()$requires_grad_()
    y <- torch_scaled_dot_product_attention(x, x, x, is_causal = TRUE)
    y$sum()$backward()
    lapply(list(y, x$grad), function(result) as_array(result$float()))
  }
  x <- scrambled(c(1, 2, 8, 8), 1)
  for (dtype in c("float32", "float16")) {
    expect_equal(attend(x$to(device = "cuda", dtype = dtype)), attend(x), tolerance = 5e-3)
    # With these values the output is the weights, and its column sums are their gradient.
    query <- x[1, 1]$view(c(1, 1, 8, 8))$to(device = "cuda", dtype = dtype)
    values <- torch_eye(8)$view_as(query)$to(other = query)$requires_grad_()
    weights <- torch_scaled_dot_product_attention(query, query, values, dropout_p = 0.5)
    weights$sum()$backward()
    weights <- as_array(weights[1, 1]$float())
    expect_true(any(weights == 0))
    expect_equal(as_array(values$grad[1, 1, , 1]$float()), colSums(weights), tolerance = 5e-3)
  }
})

test_on_gpu("a traced model gives the same once TorchScript has optimized it", {
  x <- scrambled(c(3, 2, 4, 4), 1)
  expected <- jit_network()$eval()(x)
  traced <- jit_trace(jit_network()$eval()$cuda(), x$cuda())
  for (i in 1:4) expect_same_as_on_cpu(traced(x$cuda()), expected)
})

test_on_gpu("a loader batches and splits data that is on the device", {
  x <- torch_arange(1, 6, device = last_gpu())
  rows <- dataset(
    .getitem = function(i) list(x = x[i], twice = list(x[i:i] * 2)), .length = function() 6
  )
  for (data in list(tensor_dataset(x = x), dataset_subset(tensor_dataset(x = x), 1:6), rows())) {
    batches <- coro::collect(dataloader(data, batch_size = 4, shuffle = TRUE))
    expect_on(batches, last_gpu())
    expect_equal(sort(unlist(lapply(batches, function(batch) as.numeric(batch$x)))), 1:6)
  }
})
