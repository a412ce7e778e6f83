test_on_simulated_cuda("a loop's garbage may exceed the device's memory many times over", {
  x <- device_block(2)$fill_(1)
  local_device_room(16)
  total <- 0
  for (i in 1:60) total <- total + (x * i)[1]$item()
  expect_identical(total, sum(1:60) + 0)
})

test_on_simulated_cuda("training in little memory gives what it gives in plenty", {
  train <- function(optimizer) {
    torch_manual_seed(1)
    model <- nn_sequential(
      nn_linear(8, 256), nn_batch_norm1d(256), nn_relu(inplace = TRUE), nn_dropout(),
      nn_linear(256, 1)
    )$cuda()
    opt <- optimizer(model$parameters, lr = 0.01)
    for (step in 1:10) {
      x <- torch_randn(1024, 8, device = "cuda")
      opt$zero_grad()
      nnf_mse_loss(model(x), x[, 1:1])$backward()
      opt$step()
    }
    lapply(model$state_dict(), as_array)
  }
  # A step makes 1 MiB tensors, about ten in all and seven at a time.
  for (case in list(list(optim_adam, 9), list(optim_rmsprop, 12))) local({
    expected <- train(case[[1]])
    local_device_room(case[[2]])
    expect_identical(train(case[[1]]), expected)
  })
})

test_on_simulated_cuda("calls that cannot be repeated get the garbage's memory, and act once", {
  local_device_room(8)
  weight <- torch_ones(1000, device = "cuda", requires_grad = TRUE)
  loss <- (weight * 3)$sum()
  fill_with_old_garbage()
  loss$backward()
  expect_tensor(weight$grad, rep(3, 1000))

  adam <- optim_adam(list(weight), lr = 0.25)
  fill_with_old_garbage()
  adam$step()
  expect_tensor(weight, rep(0.75, 1000))

  x <- torch_tensor(c(1, 2, 3), device = "cuda")
  head <- x[1:2]
  fill_with_old_garbage()
  x[2:3] <- head
  fill_with_old_garbage()
  x$resize_(1000)
  expect_tensor(x[1:3], c(1, 1, 2))

  norm <- nn_batch_norm1d(1, momentum = 0.5)$cuda()
  batch <- torch_tensor(matrix(c(2, 6)), device = "cuda")
  fill_with_old_garbage()
  norm(batch)
  expect_tensor(norm$running_mean, 2)
})

test_on_simulated_cuda("a backward pass gets the memory that its own R functions dropped", {
  local_device_room(8)
  x <- torch_ones(1000, device = "cuda", requires_grad = TRUE)
  y <- x * 2
  y$register_hook(function(grad) fill_with_old_garbage())
  loss <- (y * 3)$sum()
  fill_with_old_garbage()
  loss$backward()
  expect_tensor(x$grad, rep(6, 1000))
})

test_on_simulated_cuda("memory that only a dead graph's R function holds is found", {
  local_device_room(8)
  leave_graph <- function() {
    held <- device_block(6)
    hook <- function(grad) held
    environment(hook) <- list2env(list(held = held), parent = baseenv())
    torch_ones(1, requires_grad = TRUE)$exp()$register_hook(hook)
    NULL
  }
  leave_graph()
  expect_on(device_block(6), "cuda:0")
})

test_on_simulated_cuda("memory that only graphs hold is collected long before the device fills", {
  x <- device_block(16)$zero_()$requires_grad_()
  gc()
  before <- device_mebibytes()
  peak <- 0
  for (i in 1:40) {
    # The result is one number, and its graph holds all the differences.
    aten("l1_loss", x, x)
    peak <- max(peak, device_mebibytes())
  }
  expect_gt(peak - before, 100)
  expect_lt(peak - before, 400)
})

test_on_simulated_cuda("memory that is really short is a classed error, and nothing is lost", {
  x <- device_block(4)$fill_(2)$requires_grad_()
  loss <- x$square()$sum()
  local({
    local_device_room(1)
    expect_error(x + 1, "memory", class = "torch_memory_error")
    expect_error(x$square()$sum(), "memory", class = "torch_memory_error")
    expect_error(loss$backward(retain_graph = TRUE), "memory", class = "torch_memory_error")
    expect_on(x$to(device = "cuda:1")[1], "cuda:1")
  })
  loss$backward()
  expect_tensor(x$grad[1:2], c(4, 4))
})
