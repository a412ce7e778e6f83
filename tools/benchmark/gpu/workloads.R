# Each workload sets itself up on the GPU and returns its training step. `compile` is
# torch_compile() on the compiled side. workloads.py does the same work. The file's value is the
# named list of workloads.

training_step <- function(model, x, y, loss_fn = nnf_cross_entropy, compile = identity) {
  model$to(device = "cuda")
  x <- x$to(device = "cuda")
  y <- y$to(device = "cuda")
  optimizer <- optim_adam(model$parameters)
  step <- compile(function(x, y) {
    optimizer$zero_grad()
    loss <- loss_fn(model(x), y)
    loss$backward()
    optimizer$step()
    loss
  })
  function() step(x, y)
}

random_ids <- function(highest, ...) torch_randint(1, highest + 1, c(...), dtype = torch_long())

mlp <- function() {
  nn_sequential(nn_linear(784, 256), nn_relu(), nn_linear(256, 256), nn_relu(), nn_linear(256, 10))
}

text_classifier <- nn_module(
  initialize = function() {
    self$embedding <- nn_embedding(10000, 128)
    self$lstm <- nn_lstm(128, 256, 2, batch_first = TRUE)
    self$head <- nn_linear(256, 10)
  },
  forward = function(x) self$head(self$lstm(self$embedding(x))[[1]][, -1, ])
)

convolutional_net <- function() {
  block <- function(inputs, outputs) {
    nn_sequential(
      nn_conv2d(inputs, outputs, 3, padding = 1), nn_batch_norm2d(outputs), nn_relu(),
      nn_max_pool2d(2)
    )
  }
  nn_sequential(block(3, 32), block(32, 64), block(64, 128), nn_flatten(), nn_linear(2048, 10))
}

list(
  mlp_ce = function(...) training_step(mlp(), torch_randn(128, 784), random_ids(10, 128), ...),
  mlp_mse = function(...) {
    training_step(mlp(), torch_randn(128, 784), torch_randn(128, 10), nnf_mse_loss, ...)
  },
  emb_lstm = function(...) {
    training_step(text_classifier(), random_ids(10000, 64, 50), random_ids(10, 64), ...)
  },
  conv = function(...) {
    training_step(convolutional_net(), torch_randn(128, 3, 32, 32), random_ids(10, 128), ...)
  },
  conv_channels_last = function(...) {
    model <- convolutional_net()$to(memory_format = torch_channels_last_format())
    training_step(model, torch_randn(128, 3, 32, 32), random_ids(10, 128), ...)
  },
  amp_clip = function(compile = identity) {
    model <- mlp()$to(device = "cuda")
    x <- torch_randn(128, 784)$to(device = "cuda")
    y <- random_ids(10, 128)$to(device = "cuda")
    optimizer <- optim_adam(model$parameters)
    scaler <- cuda_amp_grad_scaler()
    step <- compile(function(x, y) {
      optimizer$zero_grad()
      loss <- with_autocast(nnf_cross_entropy(model(x), y), device_type = "cuda")
      scaler$scale(loss)$backward()
      scaler$unscale_(optimizer)
      nn_utils_clip_grad_norm_(model$parameters, 1)
      scaler$step(optimizer)
      scaler$update()
      loss
    })
    function() step(x, y)
  },
  transformer = function(...) {
    layers <- lapply(1:2, function(i) {
      nn_transformer_encoder_layer(256, 4, 1024, batch_first = TRUE)
    })
    model <- do.call(nn_sequential, layers)
    training_step(model, torch_randn(32, 128, 256), torch_randn(32, 128, 256), nnf_mse_loss, ...)
  },
  conv_big = function(...) {
    layers <- lapply(1:8, function(i) {
      list(nn_conv2d(64, 64, 3, padding = 1), nn_batch_norm2d(64), nn_relu())
    })
    model <- do.call(nn_sequential, unlist(layers))
    shape <- c(64, 64, 56, 56)
    training_step(model, torch_randn(shape), torch_randn(shape), nnf_mse_loss, ...)
  }
)
