test_on_gpu("a loop's garbage may exceed the device's memory many times over", {
  x <- device_block(12)$fill_(1)
  local_device_room(36)
  total <- 0
  for (i in 1:30) total <- total + (x * i)[1]$item()
  expect_identical(total, sum(1:30) + 0)
})

test_on_gpu("training in little memory gives what it gives in plenty", {
  train <- function(optimizer) {
    torch_manual_seed(1)
    model <- nn_module(
      initialize = function() {
        self$hidden <- nn_linear(8, 256)
        self$norm <- nn_batch_norm1d(256)
        self$head <- nn_linear(256, 1)
      },
      forward = function(x) self$head(nnf_dropout(self$norm(self$hidden(x))$relu_()))
    )()$cuda()
    opt <- optimizer(model$parameters, lr = 0.01)
    for (step in 1:4) {
      x <- torch_randn(12 * 1024, 8, device = "cuda")
      opt$zero_grad()
      nnf_mse_loss(model(x), x[, 1:1])$backward()
      opt$step()
    }
    lapply(model$state_dict(), as_array)
  }
  # A step holds six tensors of 12 MiB at most, and leaves three behind.
  for (optimizer in c(optim_adam, optim_rmsprop)) {
    expected <- train(optimizer)
    local({
      local_device_room(90)
      expect_identical(train(optimizer), expected)
    })
  }
})

test_on_gpu("calls that cannot be repeated get the garbage's memory, and act once", {
  local_device_room(120)
  weight <- device_block(12)$fill_(1)$requires_grad_()
  loss <- (weight * 3)$sum()
  fill_with_old_garbage()
  loss$backward()
  expect_tensor(weight$grad[1:2], c(3, 3))

  adam <- optim_adam(list(weight), lr = 0.25)
  fill_with_old_garbage()
  adam$step()
  expect_tensor(weight[1:2], c(0.75, 0.75))

  x <- torch_tensor(c(1, 2, 3), device = "cuda")
  fill_with_old_garbage()
  x$resize_(3 * mebibyte)
  expect_tensor(x[1:3], c(1, 2, 3))

  norm <- nn_batch_norm1d(1, momentum = 0.5)$cuda()
  batch <- device_block(12)$fill_(4)$view(c(-1, 1))
  fill_with_old_garbage()
  norm(batch)
  expect_tensor(norm$running_mean, 2)
})

test_on_gpu("a backward pass gets the memory that its own R functions dropped", {
  local_device_room(96)
  x <- device_block(12)$fill_(1)$requires_grad_()
  y <- x * 2
  y$register_hook(function(grad) {
    fill_with_old_garbage()
    NULL
  })
  loss <- (y * 3)$sum()
  fill_with_old_garbage()
  loss$backward()
  expect_tensor(x$grad[1:2], c(6, 6))
})

test_on_gpu("memory that only a dead graph's R function holds is found", {
  local_device_room(40)
  leave_graph <- function() {
    hook <- function(grad) NULL
    environment(hook) <- list2env(list(held = device_block(30)), parent = baseenv())
    torch_ones(1, requires_grad = TRUE)$exp()$register_hook(hook)
    NULL
  }
  leave_graph()
  expect_on(device_block(30), "cuda:0")
})

test_on_gpu("memory that only graphs hold is collected long before the device fills", {
  x <- device_block(12)$zero_()$requires_grad_()
  cuda_empty_cache()
  before <- peak_mebibytes(NULL)
  # The result is one number, and its graph holds all the differences.
  peak <- peak_mebibytes(for (i in 1:40) aten("l1_loss", x, x))
  expect_lt(peak - before, 150)
})

test_on_gpu("a loss that is kept holds one number, not all its terms", {
  x <- device_block(12)$fill_(0.5)$requires_grad_()
  target <- device_block(12)$fill_(1)
  losses <- list(nnf_mse_loss, nnf_smooth_l1_loss, nnf_binary_cross_entropy, nnf_soft_margin_loss)
  expected <- c(0.25, 0.125, log(2), log1p(exp(-0.5)))
  for (i in seq_along(losses)) {
    loss <- losses[[i]](x, target)
    expect_identical(as.double(tensor_fact(loss, "storage_bytes")), 4)
    expect_tensor(loss, expected[[i]], tolerance = 1e-4)
  }
  nnf_mse_loss(x, target, reduction = "sum")$backward()
  expect_tensor(x$grad[1:2], c(-1, -1))
})

# In a process of its own, whose cache has no free block from other tests.
test_on_gpu("a real shortage is a classed error, and nothing is lost", env = character(), {
  x <- device_block(24)$fill_(2)$requires_grad_()
  loss <- x$square()$sum()
  local({
    local_device_room(2)
    expect_error(x + 1, "memory", class = "torch_memory_error")
    expect_error(x$square()$sum(), "memory", class = "torch_memory_error")
    expect_error(loss$backward(retain_graph = TRUE), "memory", class = "torch_memory_error")
  })
  loss$backward()
  expect_tensor(x$grad[1:2], c(4, 4))
})

test_on_gpu(
  "built-in layers that fill the device bring no full collection",
  env = c(without_values, SIMULATED_CUDA_MEMORY = 1053 * 2^20 / 0.8),
  {
    step <- gpu_workloads()$conv_big()
    for (i in 1:3) step()
    before <- memory_counters()$full_collections
    for (i in 1:200) step()
    expect_lt(memory_counters()$full_collections - before, 2)
  }
)

# Windows' driver lends the host's memory when the device is full, so no allocation fails.
test_on_gpu(
  "a model that fills the device stays on it, where the driver would spill",
  env = c(without_values, SIMULATED_CUDA_MEMORY = 2^30, SIMULATED_CUDA_SPILL = "true"),
  {
    # Written as users write it: every layer's result is left to the collector.
    model <- nn_module(
      initialize = function() {
        self$layers <- nn_module_list(lapply(1:8, function(i) nn_conv2d(64, 64, 3, padding = 1)))
        self$head <- nn_linear(64, 10)
      },
      forward = function(x) {
        for (i in 1:8) x <- nnf_relu(self$layers[[i]](x))
        self$head(x$mean(dim = 3:4))
      }
    )()$cuda()
    x <- torch_empty(96, 64, 56, 56, device = "cuda")
    y <- torch_ones(96, dtype = torch_long())$cuda()
    optimizer <- optim_adam(model$parameters)
    train <- function(steps) {
      for (step in seq_len(steps)) {
        optimizer$zero_grad()
        scores <- model(x)
        loss <- nnf_cross_entropy(scores, y)
        loss$backward()
        optimizer$step()
      }
    }
    # 73.5 MiB for the input, each of eight activations and two gradients: 79% of the device.
    train(3)
    before <- memory_counters()$full_collections
    train(30)
    expect_lte(as.double(cuda_memory_stats()$reserved_bytes$all$peak), 2^30)
    expect_lt(memory_counters()$full_collections - before, 15)
  }
)
