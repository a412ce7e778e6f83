# A small regression problem that base R can solve, for the tests of luz.

regression_data <- function(rows = 64L) {
  withr::local_seed(1)
  x <- matrix(stats::rnorm(rows * 3L), rows)
  list(x = x, y = x %*% c(1, -2, 0.5) + 0.3 + stats::rnorm(rows, sd = 0.1))
}

# Its environment is the global one, as a user's would be, so saving it takes no test along.
linear_module <- function() {
  nn_module(
    "linear_module",
    initialize = function() {
      self$linear <- torch::nn_linear(3, 1)
      torch::nn_init_zeros_(self$linear$weight)
      torch::nn_init_zeros_(self$linear$bias)
    },
    forward = function(x) self$linear(x),
    parent_env = globalenv()
  )
}

# Unshuffled and from zero weights, so the result depends on no random numbers.
fit_linear <- function(epochs, ..., optimizer = optim_sgd, lr = 0.1, batch_size = 64,
                       metrics = NULL) {
  module <- luz::setup(linear_module(), nnf_mse_loss, optimizer, metrics = metrics)
  luz::fit(
    luz::set_opt_hparams(module, lr = lr), regression_data(), epochs = epochs, ...,
    verbose = FALSE, dataloader_options = list(batch_size = batch_size, shuffle = FALSE)
  )
}

# The weights and then the bias.
coefficients_of <- function(fitted) {
  c(as.numeric(fitted$model$linear$weight), as.numeric(fitted$model$linear$bias))
}

recorded <- function(fitted, set, metric) {
  vapply(fitted$records$metrics[[set]], function(epoch) epoch[[metric]], 0)
}

# What fit_linear() should do with one batch an epoch, in base R: one step for each rate.
gradient_descent <- function(rates, max_norm = Inf) {
  data <- regression_data()
  design <- cbind(data$x, 1)
  coefficients <- numeric(4L)
  losses <- numeric()
  for (rate in rates) {
    residuals <- drop(design %*% coefficients - data$y)
    losses <- c(losses, mean(residuals^2))
    gradient <- 2 * colMeans(design * residuals)
    coefficients <- coefficients - rate * gradient * min(1, max_norm / sqrt(sum(gradient^2)))
  }
  list(coefficients = coefficients, losses = losses)
}
