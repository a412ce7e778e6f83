# Small classifiers and their data. The classes live in the global environment, as a user's would.

device_models <- function() {
  list(
    lstm = nn_module(
      "lstm_classifier",
      initialize = function() {
        self$lstm <- torch::nn_lstm(6, 5, num_layers = 2, batch_first = TRUE)
        self$head <- torch::nn_linear(5, 2)
      },
      forward = function(x) self$head(self$lstm(x)[[1]][, -1, ]),
      parent_env = globalenv()
    ),
    cnn = nn_module(
      "cnn_classifier",
      initialize = function() {
        self$features <- torch::nn_sequential(
          torch::nn_conv2d(1, 3, 3, bias = FALSE), torch::nn_batch_norm2d(3), torch::nn_relu(),
          torch::nn_max_pool2d(2), torch::nn_flatten()
        )
        self$head <- torch::nn_linear(12, 2)
      },
      forward = function(x) self$head(self$features(x$unsqueeze(2))),
      parent_env = globalenv()
    )
  )
}

device_data <- function() {
  x <- withr::with_seed(1, array(stats::rnorm(32 * 36), c(32, 6, 6)))
  tensor_dataset(torch_tensor(x), torch_tensor(1L + (rowSums(x) > 0)))
}

# luz takes the GPU unless it is told otherwise.
fit_device_model <- function(module, epochs, ..., cpu = FALSE, shuffle = TRUE) {
  torch_manual_seed(1)
  module %>%
    luz::setup(nn_cross_entropy_loss(), optim_adam, metrics = list(luz::luz_metric_accuracy())) %>%
    luz::set_opt_hparams(lr = 0.02) %>%
    luz::fit(
      dataloader(device_data(), batch_size = 16, shuffle = shuffle),
      valid_data = dataloader(device_data(), batch_size = 32), epochs = epochs, ...,
      accelerator = luz::accelerator(cpu = cpu), verbose = FALSE
    )
}

expect_same_as_on_cpu <- function(actual, expected, device = "cuda:0") {
  problems <- device_differences(unlist(list(actual)), unlist(list(expected)), device)
  expect(length(problems) == 0L, c(rlang::as_label(substitute(actual)), problems))
}

# Calls `fn` in a new process that sees no GPU.
without_gpu <- function(fn, args = list()) {
  withr::local_envvar(CUDA_VISIBLE_DEVICES = "-1")
  in_new_process(fn, args)
}
