skip_if_not_installed("luz")

# It holds a plain function, fills a tensor in a loop, and reads its sequence backwards.
backward_reader <- nn_module(
  "backward_reader",
  initialize = function(squash) {
    self$squash <- squash
    self$embed <- torch::nn_linear(2, 3)
    self$lstm <- torch::nn_lstm(3, 5, batch_first = TRUE)
    self$head <- torch::nn_linear(5, 1)
  },
  forward = function(x) {
    features <- torch::torch_zeros(x$size(1), x$size(2), 3, device = x$device)
    for (step in seq_len(x$size(2))) {
      features[, step, ] <- self$squash(self$embed(x[, step, ]))
    }
    states <- self$lstm(torch::torch_flip(features, 2))[[1]]
    self$head(states[, -1, ])
  },
  parent_env = globalenv()
)

sequences <- withr::with_seed(1, array(stats::rnorm(48 * 6 * 2), c(48, 6, 2)))
first_values <- matrix(sequences[, 1, 1])

softsign <- function(x) x / (1 + abs(x))
environment(softsign) <- globalenv()

fit_reader <- function(epochs, ...) {
  local_torch_manual_seed(1)
  backward_reader %>%
    luz::setup(nn_mse_loss(), optim_adam, metrics = list(luz::luz_metric_mae())) %>%
    luz::set_hparams(squash = softsign) %>%
    luz::set_opt_hparams(lr = 0.05) %>%
    luz::fit(
      list(sequences, first_values), epochs = epochs, ...,
      verbose = FALSE, dataloader_options = list(batch_size = 16, shuffle = FALSE)
    )
}

train_reader_in_pytorch <- function(weights, epochs) {
  # RNN layers count from 1 in R.
  names(weights) <- sub("_l1$", "_l0", names(weights))
  pytorch("
    model = nn.ModuleDict({
        'embed': nn.Linear(2, 3), 'lstm': nn.LSTM(3, 5, batch_first=True), 'head': nn.Linear(5, 1)})
    model.load_state_dict(weights)
    def forward(x):
        return model.head(model.lstm(F.softsign(model.embed(x)).flip(1))[0][:, -1])
    x, y = torch.tensor(x), torch.tensor(y)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
    for epoch in range(epochs):
        for batch, target in zip(x.split(16), y.split(16)):
            optimizer.zero_grad()
            F.mse_loss(forward(batch), target).backward()
            optimizer.step()
    forward(x)
  ", weights = weights, x = sequences, y = first_values, epochs = epochs)$values
}

test_that("a custom sequence model trains, checkpoints, and predicts the same in a new process", {
  folder <- withr::local_tempdir()
  checkpoint <- luz::luz_callback_model_checkpoint(
    file.path(folder, "epoch-{epoch}.pt"),
    monitor = "train_loss"
  )
  fitted <- fit_reader(epochs = 4, callbacks = list(checkpoint))
  predicted <- stats::predict(fitted, sequences)
  first_weights <- with_torch_manual_seed(backward_reader(softsign)$state_dict(), seed = 1)
  expect_tensor(predicted, train_reader_in_pytorch(first_weights, 4L), tolerance = 1e-4)

  luz::luz_save(fitted, file.path(folder, "model.rds"))
  expect_identical(as_array(stats::predict(fitted, sequences)), as_array(predicted))

  reloaded <- in_new_process(function(folder, x, y) {
    fitted <- luz::luz_load(file.path(folder, "model.rds"))
    final <- as_array(predict(fitted, x))
    evaluation <- luz::evaluate(fitted, list(x, y), verbose = FALSE)
    luz::luz_load_checkpoint(fitted, file.path(folder, "epoch-2.pt"))
    list(
      final = final,
      mae = evaluation$records$metrics$valid[[1L]]$mae,
      second_epoch = as_array(predict(fitted, x))
    )
  }, list(folder, sequences, first_values))
  expect_identical(reloaded$final, as_array(predicted))
  expect_equal(reloaded$mae, mean(abs(reloaded$final - first_values)), tolerance = 1e-5)
  expect_equal(reloaded$second_epoch, train_reader_in_pytorch(first_weights, 2L), tolerance = 1e-4)
})

test_that("a loaded model can be saved again, and keeps its records", {
  path <- withr::local_tempfile(fileext = ".rds")
  luz::luz_save(fit_linear(epochs = 3), path)
  luz::luz_save(luz::luz_load(path), path)
  loaded <- luz::luz_load(path)
  expected <- gradient_descent(rep(0.1, 3))
  expect_equal(coefficients_of(loaded), expected$coefficients, tolerance = 1e-5)
  expect_equal(recorded(loaded, "train", "loss"), expected$losses, tolerance = 1e-5)
  expect_true(loaded$model$linear$weight$requires_grad)
  expect_true(loaded$model$device == torch_device("cpu"))
})

test_that("weights move from one fit to another", {
  path <- withr::local_tempfile(fileext = ".pt")
  luz::luz_save_model_weights(fit_linear(epochs = 3), path)
  other <- fit_linear(epochs = 1)
  luz::luz_load_model_weights(other, path)
  expect_equal(coefficients_of(other), gradient_descent(rep(0.1, 3))$coefficients, tolerance = 1e-5)
})
