skip_if_not_installed("luz")

test_that("fit() does gradient descent and records each epoch's loss", {
  fitted <- fit_linear(epochs = 5)
  expected <- gradient_descent(rep(0.1, 5))
  expect_s3_class(fitted, "luz_module_fitted")
  expect_equal(coefficients_of(fitted), expected$coefficients, tolerance = 1e-5)
  expect_equal(recorded(fitted, "train", "loss"), expected$losses, tolerance = 1e-5)
  expect_output(print(fitted), "An `nn_module` containing 4 parameters")
})

test_that("fit() converges to the least-squares solution", {
  data <- regression_data()
  expected <- unname(stats::lm.fit(cbind(data$x, 1), drop(data$y))$coefficients)
  expect_equal(coefficients_of(fit_linear(epochs = 30, lr = 0.3)), expected, tolerance = 1e-4)
})

test_that("predict() keeps the order of rows for every kind of input", {
  fitted <- fit_linear(epochs = 2)
  x <- regression_data(rows = 70L)$x
  expected <- cbind(x, 1) %*% gradient_descent(c(0.1, 0.1))$coefficients
  rows <- tensor_dataset(torch_tensor(x))
  for (input in list(x, torch_tensor(x), list(x), rows, dataloader(rows, batch_size = 9))) {
    predicted <- stats::predict(fitted, input)
    expect_tensor(predicted, expected, "float32", tolerance = 1e-5)
    expect_false(predicted$requires_grad)
  }
})

test_that("evaluate() and validation give the regression metrics", {
  skip_if_not_installed("dplyr")
  data <- regression_data(rows = 40L)
  metrics <- list(luz::luz_metric_mae(), luz::luz_metric_mse(), luz::luz_metric_rmse())
  fitted <- fit_linear(epochs = 2, metrics = metrics, valid_data = data)
  errors <- cbind(data$x, 1) %*% gradient_descent(c(0.1, 0.1))$coefficients - data$y
  expected <- c(mae = mean(abs(errors)), mse = mean(errors^2), rmse = sqrt(mean(errors^2)))

  evaluated <- luz::get_metrics(luz::evaluate(fitted, data, verbose = FALSE))
  for (name in names(expected)) {
    expect_equal(evaluated$value[evaluated$metric == name], expected[[name]], tolerance = 1e-5)
    expect_equal(recorded(fitted, "valid", name)[[2L]], expected[[name]], tolerance = 1e-5)
  }
})

test_that("a classifier learns 1-based classes, and its accuracy is what its predictions give", {
  local_torch_manual_seed(1)
  flowers <- list(scale(as.matrix(datasets::iris[1:4])), as.integer(datasets::iris$Species))
  classifier <- nn_module(
    initialize = function(hidden) {
      self$layers <- nn_sequential(
        nn_linear(4, hidden), nn_batch_norm1d(hidden), nn_relu(), nn_dropout(0.2),
        nn_linear(hidden, 3)
      )
    },
    forward = function(x) self$layers(x)
  )
  fitted <- classifier %>%
    luz::setup(nn_cross_entropy_loss(), optim_adamw, metrics = list(luz::luz_metric_accuracy())) %>%
    luz::set_hparams(hidden = 16) %>%
    luz::set_opt_hparams(lr = 0.03) %>%
    luz::fit(flowers, epochs = 10, valid_data = flowers, verbose = FALSE)

  scores <- as_array(stats::predict(fitted, flowers[[1L]]))
  accuracy <- mean(max.col(scores, "first") == flowers[[2L]])
  expect_gt(accuracy, 0.9)
  expect_equal(recorded(fitted, "valid", "acc")[[10L]], accuracy)
  # Dropout is off and batch norm uses its running statistics, so a row's batch does not matter.
  first_rows <- stats::predict(fitted, flowers[[1L]][1:2, ])
  expect_tensor(first_rows, scores[1:2, ], tolerance = 1e-5)
})

test_that("binary metrics agree with base R", {
  withr::local_seed(1)
  # Off the grid of thresholds, and far enough apart for it to separate them all.
  probability <- sample(seq(0.0125, 0.9875, by = 0.025))
  label <- as.double(stats::runif(40) < probability)
  measure <- function(generator, predictions) {
    metric <- generator$new()
    metric$update(torch_tensor(predictions), torch_tensor(label))
    metric$compute()
  }
  accuracy <- mean((probability > 0.5) == label)
  expect_equal(measure(luz::luz_metric_binary_accuracy(), probability), accuracy)
  expect_equal(
    measure(luz::luz_metric_binary_accuracy_with_logits(), stats::qlogis(probability)), accuracy
  )
  expect_equal(
    measure(luz::luz_metric_binary_auroc(), probability),
    mean(outer(probability[label == 1], probability[label == 0], ">")),
    tolerance = 1e-5
  )
})

test_that("a share of the data can be split off for validation", {
  withr::local_seed(1)
  rows <- c(train = 0, valid = 0)
  count_rows <- luz::luz_callback(
    on_train_batch_end = function() rows[["train"]] <<- rows[["train"]] + nrow(ctx$input),
    on_valid_batch_end = function() rows[["valid"]] <<- rows[["valid"]] + nrow(ctx$input)
  )
  fit_linear(epochs = 1, batch_size = 8, valid_data = 0.25, callbacks = list(count_rows()))
  expect_equal(rows, c(train = 48, valid = 16))
})

test_that("a module's own step(), set_optimizers() and predict() see the context", {
  module <- nn_module(
    inherit = linear_module(),
    set_optimizers = function() optim_sgd(self$parameters, lr = 0.1),
    step = function() {
      loss <- nnf_mse_loss(self$forward(ctx$input), ctx$target)
      ctx$optimizers[[1L]]$zero_grad()
      loss$backward()
      ctx$optimizers[[1L]]$step()
      ctx$loss <- list(loss$detach())
    },
    predict = function(x) -self$forward(x)
  )
  data <- regression_data()
  fitted <- luz::fit(
    luz::setup(module), data,
    epochs = 3, verbose = FALSE, dataloader_options = list(batch_size = 64)
  )
  expected <- gradient_descent(rep(0.1, 3))$coefficients
  expect_equal(coefficients_of(fitted), expected, tolerance = 1e-5)
  expect_tensor(stats::predict(fitted, data$x), -cbind(data$x, 1) %*% expected, tolerance = 1e-5)
})

test_that("data of the wrong shape is a classed error, and the next fit works", {
  module <- luz::setup(linear_module(), nnf_mse_loss, optim_adam)
  data <- regression_data()
  expect_error(
    luz::fit(module, list(data$x[, 1:2], data$y), verbose = FALSE),
    "32x2",
    class = "torch_error"
  )
  expect_equal(
    coefficients_of(fit_linear(epochs = 1)), gradient_descent(0.1)$coefficients,
    tolerance = 1e-5
  )
})
