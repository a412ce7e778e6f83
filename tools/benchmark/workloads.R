# Each workload sets itself up and returns the function to time. workloads.py does the same work.

training_step <- function(model, loss_fn, x, y) {
  optimizer <- optim_adam(model$parameters)
  function() {
    optimizer$zero_grad()
    loss <- loss_fn(model(x), y)
    loss$backward()
    optimizer$step()
    loss$item()
  }
}

random_labels <- function(count, classes) {
  torch_randint(1, classes + 1, count, dtype = torch_long())
}

mlp_step <- function(inputs, hidden, classes, batch) {
  model <- nn_sequential(
    nn_linear(inputs, hidden), nn_relu(),
    nn_linear(hidden, hidden), nn_relu(),
    nn_linear(hidden, classes)
  )
  training_step(model, nnf_cross_entropy, torch_randn(batch, inputs), random_labels(batch, classes))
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

workloads <- list(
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
  chain = function() {
    x <- torch_randn(1000, 1000)
    function() (x + x)$relu() + x
  },
  mlp_small = function() mlp_step(16, 32, 4, batch = 32),
  mlp_user = function() {
    data <- load_session()
    network <- nn_module(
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
    step <- training_step(network(), nnf_cross_entropy, torch_randn(32, 16), random_labels(32, 4))
    structure(step, data = data)
  },
  transformer = function() {
    layer <- nn_transformer_encoder_layer(128, 4, dim_feedforward = 512, batch_first = TRUE)
    x <- torch_randn(32, 64, 128)
    training_step(nn_transformer_encoder(layer, 2), nnf_mse_loss, x, torch_randn_like(x))
  },
  convert = function() {
    x <- matrix(stats::runif(5000 * 5000), 5000)
    function() as_array(torch_tensor(x))
  },
  mlp_large = function() mlp_step(784, 1024, 10, batch = 512),
  cnn = function() {
    model <- nn_sequential(
      nn_conv2d(1, 32, 3), nn_relu(),
      nn_conv2d(32, 64, 3), nn_relu(),
      nn_max_pool2d(2), nn_flatten(),
      nn_linear(9216, 128), nn_relu(),
      nn_linear(128, 10)
    )
    training_step(model, nnf_cross_entropy, torch_randn(32, 1, 28, 28), random_labels(32, 10))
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
  lstm = function() {
    last_step_model <- nn_module(
      initialize = function() {
        self$lstm <- nn_lstm(8, 46, batch_first = TRUE)
        self$head <- nn_linear(46, 1)
      },
      forward = function(x) self$head(self$lstm(x)[[1]][, -1, ])
    )
    training_step(last_step_model(), nnf_mse_loss, torch_randn(32, 118, 8), torch_randn(32, 1))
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
