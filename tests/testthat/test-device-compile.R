test_on_gpu("a whole step is one graph, and a module has one for each pass", {
  expect_graphs(expect_trains_as_eager("step"), 1)
  expect_graphs(expect_trains_as_eager("module"), 2)
})

test_on_gpu("a graph spares the allocator its operators' results", {
  allocations <- function(step) {
    force(step)
    count <- function() as.double(cuda_memory_stats()$allocation$all$allocated)
    before <- count()
    step()
    count() - before
  }
  # A real GPU cannot count launches, so this is its evidence that there is a graph.
  expect_identical(allocations(expect_trains_as_eager("step")), 1)
})

test_on_gpu("dropout draws afresh at each launch, and as eager code does", {
  make_model <- function() gpu_mlp(nn_dropout(0.3))
  expect_graphs(expect_trains_as_eager("step", make_model), 1)
  expect_graphs(expect_trains_as_eager("module", make_model), 2)
  noise <- torch_compile(function(x) Reduce(function(x, i) x + torch_rand_like(x), 1:5, x))
  x <- torch_zeros(4, device = "cuda")
  torch_manual_seed(2)
  draws <- replicate(6, as_array(noise(x)))
  expect_identical(anyDuplicated(t(draws)), 0L)
  torch_manual_seed(2)
  expect_identical(as_array(noise(x)), draws[, 1])
})

test_on_gpu("a graph's trial leaves the dropout of cuDNN's recurrent layers as it was", {
  draws <- function(compile) {
    torch_manual_seed(1)
    lstm <- nn_lstm(3, 3, 2, dropout = 0.5)$to(device = "cuda")
    noise <- compile(function(x) Reduce(function(x, i) x + torch_rand_like(x), 1:5, x))
    x <- torch_ones(2, 2, 3, device = "cuda")
    replicate(6, as.numeric(lstm(noise(x))[[1]]))
  }
  expect_equal(draws(torch_compile), draws(identity), tolerance = 1e-5)
})

test_on_gpu("a convolutional net keeps its running statistics as eager code does", {
  make_model <- function() {
    nn_sequential(
      nn_conv2d(1, 3, 3), nn_batch_norm2d(3), nn_relu(), nn_conv2d(3, 3, 1), nn_relu(),
      nn_max_pool2d(2), nn_flatten(), nn_linear(12, 4), nn_tanh(), nn_linear(4, 2)
    )$to(device = "cuda")
  }
  make_batch <- function() gpu_batch(c(4, 1, 6, 6), 2)
  expect_graphs(expect_trains_as_eager("step", make_model, make_batch), 1)
  expect_graphs(expect_trains_as_eager("module", make_model, make_batch), 2)
})

test_on_gpu("an embedding and an LSTM train in a graph", {
  classifier <- nn_module(
    initialize = function() {
      self$embedding <- nn_embedding(20, 4)
      self$lstm <- nn_lstm(4, 6, 2, batch_first = TRUE)
      self$head <- gpu_mlp()
    },
    forward = function(x) self$head(self$lstm(self$embedding(x))[[1]][, -1, ])
  )
  # From now on libtorch gives every recurrent layer cuDNN's state for dropout.
  nn_lstm(1, 1, 2, dropout = 0.5)$to(device = "cuda")(torch_ones(1, 1, 1, device = "cuda"))
  make_model <- function() classifier()$to(device = "cuda")
  make_batch <- function() list(gpu_ids(20, c(3, 5)), gpu_ids(3, 3))
  expect_graphs(expect_trains_as_eager("step", make_model, make_batch), 1)
  expect_graphs(expect_trains_as_eager("module", make_model, make_batch), 2)
})

test_on_gpu("attention and its backward pass agree on what was dropped", {
  trains <- function(compiled, dropout) {
    make_model <- function() {
      nn_transformer_encoder_layer(8, 2, 16, dropout, batch_first = TRUE)$to(device = "cuda")
    }
    make_step <- function(model) training_step_of(model, nnf_mse_loss)
    expect_trains_as_eager(compiled, make_model, function() gpu_batch(c(2, 5, 8)), make_step)
  }
  expect_graphs(trains("step", 0.2), 1)
  expect_graphs(trains("module", 0), 2)
  # Attention then stays outside the graphs, as do the few steps before it.
  expect_graphs(trains("module", 0.2), 2)
})

test_on_gpu("autocast, a gradient scaler and clipping train as eager code does", {
  make_step <- function(model) {
    optimizer <- optim_adam(model$parameters)
    # The first steps overflow and are skipped, and then the scale grows again.
    scaler <- cuda_amp_grad_scaler(2^20, growth_interval = 2)
    function(x, y) {
      optimizer$zero_grad()
      loss <- with_autocast(nnf_cross_entropy(model(x), y), device_type = "cuda")
      scaler$scale(loss)$backward()
      scaler$unscale_(optimizer)
      nn_utils_clip_grad_norm_(model$parameters, 0.1)
      scaler$step(optimizer)
      scaler$update()
      loss$detach()
    }
  }
  expect_graphs(expect_trains_as_eager("step", make_step = make_step, calls = 10L), 1)
  expect_graphs(expect_trains_as_eager("module", make_step = make_step, calls = 10L), 2)
})

test_on_gpu("a scheduler's rate takes effect between launches", {
  make_step <- function(model) {
    optimizer <- optim_adam(model$parameters, lr = 0.1)
    scheduler <- lr_step(optimizer, 1, gamma = 0.5)
    function(x, y) {
      optimizer$zero_grad()
      nnf_cross_entropy(model(x), y)$backward()
      optimizer$step()
      scheduler$step()
    }
  }
  expect_graphs(expect_trains_as_eager("step", make_step = make_step), 1)
})

test_on_gpu("a step may move its batch to the GPU", {
  make_step <- function(model) {
    step <- training_step_of(model)
    function(x, y) step(x$to(device = "cuda"), y$to(device = "cuda"))
  }
  make_batch <- function() gpu_batch(c(5, 6), 3, "cpu")
  # Each copy waits, as in eager code.
  expect_graphs(expect_trains_as_eager("step", gpu_mlp, make_batch, make_step), 1, waits = 2)
})

test_on_gpu("a graph follows tensors that move, and writes to the caller's", {
  work <- function(x, w) Reduce(function(y, i) y$mul(w)$sin(), 1:5, x$add_(1))
  compiled <- torch_compile(work)
  tensors <- lapply(1:4, function(i) torch_randn(3, device = "cuda"))
  twins <- lapply(tensors, torch_clone)
  # Each stays put for long enough to be captured in place.
  xs <- c(rep(1, 4), rep(2, 12), 1, 2, 1)
  ws <- c(rep(3, 8), rep(4, 8), 3, 3, 4)
  results <- Map(function(x, w) compiled(tensors[[x]], tensors[[w]]), xs, ws)
  expected <- Map(function(x, w) work(twins[[x]], twins[[w]]), xs, ws)
  expect_equal(lapply(c(results, tensors), as_array), lapply(c(expected, twins), as_array))
  for (i in 1:10) compiled(tensors[[1 + i %% 2]], tensors[[3]])
  expect_graphs(function() compiled(tensors[[2]], tensors[[3]]), 1)
})

test_on_gpu("a second forward pass leaves the first one's activations alone", {
  make_step <- function(model) {
    twice <- function(x) model(x) + model(x$flip(1))$square()
    optimizer <- optim_sgd(model$parameters, lr = 0.05)
    function(x, y) {
      optimizer$zero_grad()
      loss <- nnf_cross_entropy(twice(x), y)
      loss$backward(retain_graph = TRUE)
      model(x * 2)$sum()$backward()
      loss$backward()
      optimizer$step()
      loss$detach()
    }
  }
  expect_trains_as_eager("module", make_step = make_step)
})

test_on_gpu("a bad label is an error before the launch, and changes nothing", {
  model <- gpu_mlp()
  step <- torch_compile(training_step_of(model))
  x <- torch_randn(3, 6, device = "cuda")
  labels <- function(...) torch_tensor(c(...), torch_long(), device = "cuda")
  for (i in 1:6) step(x, labels(1, 2, 3))
  before <- lapply(model$parameters, as_array)
  expect_error(step(x, labels(1, 4, 3)), "classes 1 to 3", class = "index_error")
  expect_error(step(x, labels(1, 0, 3)), class = "index_error")
  # Nothing is known of these on the host.
  expect_error(step(x, labels(1, 2, 3)$square()), "classes 1 to 3", class = "index_error")
  expect_identical(lapply(model$parameters, as_array), before)

  good <- labels(3, 3, 1)
  for (i in 1:4) step(x, good)
  expect_graphs(function() step(x, good), 1)
  unknown <- good$abs()
  expect_graphs(function() step(x, unknown), 1, waits = 1)
  expect_graphs(function() step(x, unknown), 1)
  ignored <- labels(2, -100, 1)
  expected <- nnf_cross_entropy(model(x), ignored)$item()
  expect_equal(step(x, ignored)$item(), expected, tolerance = 1e-5)
})

test_on_gpu("a graph serves positions from either end, whichever it was captured with", {
  work <- function(x, i) Reduce(function(y, k) y$sin(), 1:8, x[i])
  compiled <- torch_compile(work)
  x <- torch_randn(5, device = "cuda")
  on_gpu <- function(i) torch_tensor(i, torch_long(), device = "cuda")
  for (i in list(1:2, 2:3, 3:4, 4:5, c(-1, 2), c(-5, -2))) {
    expect_equal(as_array(compiled(x, on_gpu(i))), as_array(work(x, on_gpu(i))))
  }
  expect_error(compiled(x, on_gpu(c(1, 6))), class = "index_error")
  expect_error(compiled(x, on_gpu(c(0, 1))), class = "index_error")
  positions <- on_gpu(c(-2, -1))
  expect_graphs(function() compiled(x, positions), 1)
})

test_on_gpu("a check of computed positions cuts the graph in two", {
  waves <- function(x) Reduce(function(y, k) y$sin(), 1:8, x)
  work <- function(x, i) {
    y <- waves(x)
    waves(y[(y[1:2]$floor()$abs() + i)$to(dtype = torch_long())])
  }
  compiled <- torch_compile(work)
  x <- torch_randn(5, device = "cuda")
  i <- torch_tensor(1:2, device = "cuda")
  for (call in 1:10) expect_equal(as_array(compiled(x, i)), as_array(work(x, i)))
  expect_graphs(function() compiled(x, i), 2, waits = 1)
  expect_error(compiled(x, i$add_(4L)), class = "index_error")
})

test_on_gpu("probabilities from a sigmoid are not waited for", {
  make_batch <- function() list(torch_randn(5, 6)$cuda(), torch_rand(5, 3)$cuda())
  make_step <- function(model) {
    training_step_of(model, function(x, y) nnf_binary_cross_entropy(x$sigmoid(), y))
  }
  expect_graphs(expect_trains_as_eager("step", gpu_mlp, make_batch, make_step), 1)
})

test_on_gpu("an operator that cannot be captured runs between two graphs", {
  skip_on_real_gpu("has settings")
  withr::local_envvar(SIMULATED_CUDA_FAULT = "wait:_log_softmax")
  step <- expect_trains_as_eager("step", function() gpu_mlp(nn_dropout(0.3)), calls = 10L)
  expect_graphs(step, 2, waits = 1)
})

test_on_gpu("a graph that cannot be finished, or gives other values, is never used", {
  skip_on_real_gpu("has settings")
  for (fault in c("error:graph", "skip:tanh", "skip:native_dropout", "skip:threshold_backward")) {
    withr::local_envvar(SIMULATED_CUDA_FAULT = fault)
    expect_graphs(expect_trains_as_eager("step", function() gpu_mlp(nn_dropout(0.3))), 0)
  }
  expect_graphs(expect_trains_as_eager("module"), 1)
})

test_on_gpu("emptying the cache frees the graphs, and later steps make them again", {
  reserved <- function() as.double(cuda_memory_stats()$reserved_bytes$all$current)
  between <- function(i) if (i == 6L) cuda_empty_cache()
  step <- expect_trains_as_eager("module", calls = 9L, between = between)
  expect_graphs(step, 2)
  before <- reserved()
  cuda_empty_cache()
  expect_lt(reserved(), before)
  expect_graphs(step, 0)
})

test_on_gpu("graphs give way to a tensor that needs their memory", env = without_values, {
  work <- function(x) Reduce(function(y, k) y$sin(), 1:8, x)$sum()
  compiled <- torch_compile(work)
  x <- device_block(20)
  local_device_room(300)
  for (i in 1:4) compiled(x)
  expect_graphs(function() compiled(x), 1)
  large <- device_block(290)
  expect_on(large, "cuda:0")
  rm(large)
  cuda_empty_cache()
  # With half of the device taken, there is no new graph.
  half <- device_block(160)
  for (i in 1:10) compiled(x)
  expect_graphs(function() compiled(x), 0)
})

test_on_gpu("the profiler sees a graph's operators", {
  step <- expect_trains_as_eager("step")
  expect_true("aten::tanh" %in% with_torch_profiler(step())$operator)
  expect_graphs(step, 1)
})

test_on_gpu("a second GPU has graphs of its own", {
  skip_if_one_gpu()
  make_model <- function() gpu_mlp(nn_dropout(0.3))$to(device = "cuda:1")
  make_batch <- function() gpu_batch(c(5, 6), 3, "cuda:1")
  expect_graphs(expect_trains_as_eager("step", make_model, make_batch), 1)
})

test_on_gpu("luz fits a compiled module as it fits the eager one", {
  skip_if_not_installed("luz")
  for (module in device_models()) {
    weights <- function(module) fit_device_model(module, 4)$model$state_dict()
    expect_same_as_on_cpu(weights(torch_compile(module)), lapply(weights(module), \(x) x$cpu()))
  }
})

test_on_gpu("graphs are used after the history of memory has been recorded", {
  cuda_record_memory_history("all", max_entries = 100)
  cuda_record_memory_history(NULL)
  expect_graphs(expect_trains_as_eager("step"), 1)
})
