# Training on the GPU, compiled beside eager.

# A batch on the GPU. With `classes`, the targets are labels.
gpu_batch <- function(shape, classes = NULL, device = "cuda") {
  x <- torch_randn(shape)
  y <- if (is.null(classes)) torch_randn(shape) else gpu_ids(classes, shape[[1L]], "cpu")
  list(x$to(device = device), y$to(device = device))
}

gpu_ids <- function(highest, shape, device = "cuda") {
  torch_randint(1, highest + 1, shape, dtype = torch_long())$to(device = device)
}

gpu_mlp <- function(...) {
  nn_sequential(
    nn_linear(6, 8), nn_tanh(), ..., nn_linear(8, 8), nn_relu(), nn_linear(8, 8), nn_tanh(),
    nn_linear(8, 8), nn_relu(), nn_linear(8, 3)
  )$to(device = "cuda")
}

mlp_batch <- function() gpu_batch(c(5, 6), 3)

training_step_of <- function(model, loss_fn = nnf_cross_entropy) {
  optimizer <- optim_sgd(model$parameters, lr = 0.05, momentum = 0.9)
  function(x, y) {
    optimizer$zero_grad()
    loss <- loss_fn(model(x), y)
    loss$backward()
    optimizer$step()
    loss$detach()
  }
}

# Trains on `calls` batches, which all stay alive and so lie at different addresses. `compiled` is
# "step", "module" or "nothing". `between(i)` runs before each call.
train_on_gpu <- function(compiled, make_model, make_batch, make_step, calls, between) {
  torch_manual_seed(1)
  model <- make_model()
  step <- make_step(if (compiled == "module") torch_compile(model) else model)
  if (compiled == "step") step <- torch_compile(step)
  batches <- replicate(calls, make_batch(), simplify = FALSE)
  results <- lapply(seq_len(calls), function(i) {
    between(i)
    withCallingHandlers(do.call(step, batches[[i]]), torch_compile_message = stop)
  })
  gradients <- lapply(model$parameters, function(x) x$grad)
  # The last shows where the generator stands.
  values <- unlist(c(results, model$state_dict(), gradients, torch_rand(3, device = "cuda")))
  again <- function() do.call(step, batches[[1L]])
  list(values = lapply(values, function(x) x$cpu()), again = again)
}

# Gives a function that takes one more compiled step.
expect_trains_as_eager <- function(compiled, make_model = gpu_mlp, make_batch = mlp_batch,
                                   make_step = training_step_of, calls = 7L,
                                   between = identity) {
  expected <- train_on_gpu("nothing", make_model, make_batch, make_step, calls, identity)
  actual <- train_on_gpu(compiled, make_model, make_batch, make_step, calls, between)
  problems <- device_differences(actual$values, expected$values, "cpu")
  expect(length(problems) == 0L, c(paste("With the", compiled, "compiled:"), problems))
  actual$again
}

# On the stand-in, `step()` launches so many graphs and waits so often.
expect_graphs <- function(step, graphs, waits = 0) {
  force(step)
  if (is_real_gpu()) {
    return(invisible())
  }
  launches <- device_launches(counts <- device_counts(step()))
  counted <- c(graphs = sum(launches[names(launches) == "graph"]), counts["waits"])
  expect_identical(counted, c(graphs = graphs, waits = waits))
}
