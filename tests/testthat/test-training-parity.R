# From the same weights and batches, each step of training must give PyTorch's loss.

steps <- 20L

train_in_r <- function(model, optimizer, loss_fn, x, y) {
  vapply(seq_len(steps), function(step) {
    optimizer$zero_grad()
    loss <- loss_fn(model(x[step]), y[step])
    loss$backward()
    optimizer$step()
    loss$item()
  }, 0)
}

# `setup` defines `model`, `loss_fn` and `make_optimizer`.
train_in_pytorch <- function(setup, weights, x, y) {
  # RNN layers count from 1 in R.
  names(weights) <- sub("_l1$", "_l0", names(weights))
  pytorch(c(setup, "
    model.load_state_dict(weights)
    optimizer = make_optimizer(model.parameters())
    targets = y if y.is_floating_point() else y - 1
    losses = []
    for batch, target in zip(x, targets):
        optimizer.zero_grad()
        loss = loss_fn(model(batch), target)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    losses
  "), weights = weights, x = x, y = y)
}

# Each task can be learnt, so the losses depend on the updates and not only on the first weights.
tasks <- list(
  MLP = list(
    model = function() {
      nn_sequential(nn_linear(16, 32), nn_relu(), nn_linear(32, 32), nn_relu(), nn_linear(32, 4))
    },
    loss_fn = nnf_cross_entropy,
    x = function() 3 * torch_randn(steps, 32, 16),
    y = function(x) x[, , 1:4]$argmax(dim = 3),
    python = "
    model = nn.Sequential(
        nn.Linear(16, 32), nn.ReLU(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 4))
    loss_fn = F.cross_entropy"
  ),
  CNN = list(
    model = function() {
      nn_sequential(
        nn_conv2d(1, 4, 3), nn_relu(), nn_conv2d(4, 8, 3), nn_relu(), nn_max_pool2d(2),
        nn_flatten(), nn_linear(128, 16), nn_relu(), nn_linear(16, 3)
      )
    },
    loss_fn = nnf_cross_entropy,
    x = function() torch_randn(steps, 16, 1, 12, 12) + torch_randn(steps, 16, 1, 1, 1),
    y = function(x) (x$mean(dim = c(3, 4, 5)) > 0)$to(dtype = torch_long()) + 1L,
    python = "
    model = nn.Sequential(
        nn.Conv2d(1, 4, 3), nn.ReLU(), nn.Conv2d(4, 8, 3), nn.ReLU(), nn.MaxPool2d(2),
        nn.Flatten(), nn.Linear(128, 16), nn.ReLU(), nn.Linear(16, 3))
    loss_fn = F.cross_entropy"
  ),
  LSTM = list(
    model = nn_module(
      initialize = function() {
        self$lstm <- nn_lstm(3, 12, batch_first = TRUE)
        self$head <- nn_linear(12, 1)
      },
      forward = function(x) self$head(self$lstm(x)[[1]][, -1, ])
    ),
    loss_fn = nnf_mse_loss,
    x = function() torch_randn(steps, 32, 10, 3),
    y = function(x) x[, , -1, 1:1] + 2,
    python = "
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm = nn.LSTM(3, 12, batch_first=True)
            self.head = nn.Linear(12, 1)
        def forward(self, x):
            return self.head(self.lstm(x)[0][:, -1, :])
    model = Model()
    loss_fn = F.mse_loss"
  )
)

optimizers <- list(
  Adam = list(
    r = function(parameters) optim_adam(parameters, lr = 0.01),
    python = "    make_optimizer = lambda p: torch.optim.Adam(p, lr=0.01)"
  ),
  AdamW = list(
    r = function(parameters) optim_adamw(parameters, lr = 0.01, weight_decay = 0.1),
    python = "    make_optimizer = lambda p: torch.optim.AdamW(p, lr=0.01, weight_decay=0.1)"
  ),
  SGD = list(
    r = function(parameters) optim_sgd(parameters, lr = 0.05, momentum = 0.9),
    python = "    make_optimizer = lambda p: torch.optim.SGD(p, lr=0.05, momentum=0.9)"
  )
)

for (task_name in names(tasks)) {
  for (optimizer_name in names(optimizers)) {
    test_that(sprintf("20 steps of the %s with %s match PyTorch", task_name, optimizer_name), {
      task <- tasks[[task_name]]
      optimizer <- optimizers[[optimizer_name]]
      local_torch_manual_seed(1)
      model <- task$model()
      x <- task$x()
      y <- task$y(x)

      expected <- train_in_pytorch(c(task$python, optimizer$python), model$state_dict(), x, y)
      losses <- train_in_r(model, optimizer$r(model$parameters), task$loss_fn, x, y)

      expect_length(expected, steps)
      expect_lt(mean(utils::tail(expected, 3L)), 0.9 * mean(utils::head(expected, 3L)))
      expect_lt(max(abs(losses - expected)), 1e-4)
    })
  }
}
