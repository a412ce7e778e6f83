# Each workload sets itself up and returns the function to time. Some take `compile`, which is
# torch_compile() on the compiled side. workloads.py does the same work, and draws the same random
# numbers in the same order. The file's value is the named list of workloads.

random_labels <- function(count, classes) {
  torch_randint(1, classes + 1, count, dtype = torch_long())
}

mlp <- function(inputs, hidden, classes) {
  nn_sequential(
    nn_linear(inputs, hidden), nn_relu(),
    nn_linear(hidden, hidden), nn_relu(),
    nn_linear(hidden, classes)
  )
}

small_network <- nn_module(
  initialize = function() {
    self$first <- nn_linear(16, 32)
    self$second <- nn_linear(32, 32)
    self$last <- nn_linear(32, 4)
  },
  forward = function(x) {
    x <- nnf_relu(self$first(x))
    x <- nnf_relu(self$second(x))
    self$last(x)
  }
)

last_step_model <- nn_module(
  initialize = function() {
    self$lstm <- nn_lstm(8, 46, batch_first = TRUE)
    self$head <- nn_linear(46, 1)
  },
  forward = function(x) self$head(self$lstm(x)[[1]][, -1, ])
)

# A task is a model, its data and its loss.
classification <- function(model, shape, classes) {
  list(
    model = model, x = torch_randn(shape), y = random_labels(shape[[1L]], classes),
    loss = nnf_cross_entropy
  )
}

regression <- function(model, x_shape, y_shape) {
  list(model = model, x = torch_randn(x_shape), y = torch_randn(y_shape), loss = nnf_mse_loss)
}

tasks <- list(
  mlp_small = function() classification(mlp(16, 32, 4), c(32, 16), 4),
  mlp_large = function() classification(mlp(784, 1024, 10), c(512, 784), 10),
  cnn = function() {
    model <- nn_sequential(
      nn_conv2d(1, 32, 3), nn_relu(),
      nn_conv2d(32, 64, 3), nn_relu(),
      nn_max_pool2d(2), nn_flatten(),
      nn_linear(9216, 128), nn_relu(),
      nn_linear(128, 10)
    )
    classification(model, c(32, 1, 28, 28), 10)
  },
  lstm = function() regression(last_step_model(), c(32, 118, 8), c(32, 1)),
  transformer = function() {
    layer <- nn_transformer_encoder_layer(128, 4, dim_feedforward = 512, batch_first = TRUE)
    regression(nn_transformer_encoder(layer, 2), c(32, 64, 128), c(32, 64, 128))
  },
  loop = function() classification(mlp(16, 32, 4), c(6400, 16), 4)
)

training_step <- function(task, compile) {
  model <- task$model
  loss_fn <- task$loss
  optimizer <- optim_adam(model$parameters)
  compile(function(x, y) {
    optimizer$zero_grad()
    loss <- loss_fn(model(x), y)
    loss$backward()
    optimizer$step()
    loss
  })
}

on_one_batch <- function(task, compile = identity) {
  step <- training_step(task, compile)
  x <- task$x
  y <- task$y
  function() step(x, y)$item()
}

shuffled_batches <- function(task) {
  dataloader(tensor_dataset(task$x, task$y), batch_size = 32, shuffle = TRUE)
}

# What makes R's collections slow in a real session: packages, and many distinct strings.
load_session <- function() {
  suppressPackageStartupMessages({
    library(luz)
    library(ggplot2)
  })
  rows <- 5e5
  data.frame(id = sprintf("row %d", seq_len(rows)), matrix(stats::runif(rows * 8), rows))
}

gigabyte_state <- function() {
  stats::setNames(lapply(1:64, function(i) torch_ones(2048, 2048)), paste0("layer", 1:64))
}

list(
  mlp_small = function(...) on_one_batch(tasks$mlp_small(), ...),
  mlp_large = function(...) on_one_batch(tasks$mlp_large(), ...),
  cnn = function(...) on_one_batch(tasks$cnn(), ...),
  lstm = function(...) on_one_batch(tasks$lstm(), ...),
  transformer = function(...) on_one_batch(tasks$transformer(), ...),
  loop = function(compile = identity) {
    task <- tasks$loop()
    step <- training_step(task, compile)
    batches <- shuffled_batches(task)
    function() {
      total <- 0
      coro::loop(for (batch in batches) total <- total + step(batch[[1]], batch[[2]])$item())
      total / length(batches)
    }
  },
  luz = function(compile = identity) {
    task <- tasks$loop()
    model <- luz::setup(compile(small_network), loss = nnf_cross_entropy, optimizer = optim_adam)
    function() {
      # A new loader, as luz wraps the one that it is given once more at each fit.
      fitted <- luz::fit(model, shuffled_batches(task), epochs = 1, verbose = FALSE)
      fitted$records$metrics$train[[1]]$loss
    }
  },
  log_density = function(compile = identity) {
    x <- torch_randn(200, 10)
    y <- torch_rand(200)$round()
    coefficients <- torch_randn(10, requires_grad = TRUE)
    value_and_gradient <- compile(function(beta) {
      eta <- torch_matmul(x, beta)
      value <- torch_sum(y * eta - torch_log1p(torch_exp(eta))) - 0.5 * torch_sum(beta * beta)
      list(value, autograd_grad(value, beta)[[1]])
    })
    function() value_and_gradient(coefficients)
  },
  per_sample = function() {
    task <- classification(mlp(16, 32, 4), c(256, 16), 4)
    model <- task$model
    parameters <- lapply(model$parameters, function(x) x$detach())
    loss <- function(weights, x, y) nnf_cross_entropy(nn_functional_call(model, weights, x), y)
    gradients <- torch_vmap(torch_grad(loss), in_dims = list(NULL, 1, 1))
    function() unname(gradients(parameters, task$x, task$y))
  },
  chain = function(compile = identity) {
    x <- torch_randn(1000, 1000)
    chain <- compile(function(x) (x + x)$relu() + x)
    function() chain(x)
  },
  mlp_user = function() {
    step <- on_one_batch(classification(small_network(), c(32, 16), 4))
    structure(step, data = load_session())
  },
  op_add = function() {
    x <- torch_randn(4)
    function() x + x
  },
  op_function = function() {
    x <- torch_randn(4, 4)
    function() torch_sum(x, dim = 2)
  },
  op_method = function() {
    x <- torch_randn(4)
    function() x$relu()
  },
  op_index = function() {
    x <- torch_randn(8, 8)
    function() x[2, 1:4]
  },
  module_call = function() {
    layer <- nn_linear(8, 8)
    x <- torch_randn(4, 8)
    function() layer(x)
  },
  matmul = function() {
    x <- torch_randn(1024, 1024)
    y <- torch_randn(1024, 1024)
    function() torch_matmul(x, y)
  },
  convert = function() {
    x <- matrix(stats::runif(5000 * 5000), 5000)
    function() as_array(torch_tensor(x))
  },
  save = function() {
    state <- gigabyte_state()
    path <- tempfile()
    function() torch_save(state, path)
  },
  load = function() {
    path <- tempfile()
    torch_save(gigabyte_state(), path)
    function() torch_load(path)
  },
  loader = function() {
    rows <- dataset(
      initialize = function() {
        self$x <- torch_randn(2048, 16)
        self$y <- torch_randn(2048)
      },
      .getitem = function(i) list(self$x[i, ], self$y[i]),
      .length = function() 2048
    )
    batches <- dataloader(rows(), batch_size = 64, shuffle = TRUE)
    function() coro::loop(for (batch in batches) NULL)
  }
)
