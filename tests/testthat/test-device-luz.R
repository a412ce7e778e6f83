skip_if_not_installed("luz")

test_on_gpu("luz fits an LSTM and a CNN as it does on the CPU", {
  for (module in device_models()) {
    callbacks <- function() {
      list(luz::luz_callback_gradient_clip(0.5), luz::luz_callback_keep_best_model())
    }
    fitted <- fit_device_model(module, 2, callbacks = callbacks())
    expected <- fit_device_model(module, 2, callbacks = callbacks(), cpu = TRUE)
    expect_same_as_on_cpu(fitted$model$state_dict(), expected$model$state_dict())
    expect_equal(fitted$records$metrics, expected$records$metrics, tolerance = 1e-4)
    expect_same_as_on_cpu(
      stats::predict(fitted, device_data()),
      stats::predict(expected, device_data(), accelerator = luz::accelerator(cpu = TRUE))
    )
  }
})

test_on_gpu("a fit resumes on the device from a checkpoint of either", {
  module <- device_models()$cnn
  expected <- fit_device_model(module, 3, shuffle = FALSE, cpu = TRUE)$model$state_dict()
  for (cpu in c(FALSE, TRUE)) {
    path <- withr::local_tempfile(fileext = ".pt")
    checkpoint <- luz::luz_callback_model_checkpoint(path)
    fit_device_model(module, 2, callbacks = list(checkpoint), shuffle = FALSE, cpu = cpu)
    resume <- luz::luz_callback_resume_from_checkpoint(path, restore_optimizer_state = TRUE)
    resumed <- fit_device_model(module, 1, callbacks = list(resume), shuffle = FALSE)
    expect_same_as_on_cpu(resumed$model$state_dict(), expected)
  }
})

test_on_gpu("luz saves from the device, for a process that has none", {
  paths <- file.path(withr::local_tempdir(), c("model.rds", "checkpoint.pt", "weights.pt"))
  checkpoint <- luz::luz_callback_model_checkpoint(paths[[2]])
  fitted <- fit_device_model(device_models()$lstm, 1, callbacks = list(checkpoint))
  luz::luz_save(fitted, paths[[1]])
  luz::luz_save_model_weights(fitted, paths[[3]])
  expect_on(fitted$model$parameters, "cuda:0")
  x <- as_array(device_data()$tensors[[1]])
  expected <- as_array(stats::predict(fitted, x))
  expect_tensor(stats::predict(luz::luz_load(paths[[1]]), x), expected)

  elsewhere <- without_gpu(function(paths, x) {
    options(warn = 2)
    stopifnot(!cuda_is_available())
    fitted <- luz::luz_load(paths[[1]])
    lapply(list(NULL, luz::luz_load_checkpoint, luz::luz_load_model_weights), function(load) {
      if (!is.null(load)) {
        lapply(fitted$model$parameters, nn_init_zeros_)
        load(fitted, paths[[if (identical(load, luz::luz_load_checkpoint)) 2 else 3]])
      }
      as_array(predict(fitted, x))
    })
  }, list(paths, x))
  expect_equal(elsewhere, rep(list(expected), 3), tolerance = 1e-5)
})

test_on_gpu("luz's metrics, mixup and rate finder work on the device", {
  metrics <- list(
    luz::luz_metric_binary_accuracy(), luz::luz_metric_binary_accuracy_with_logits(),
    luz::luz_metric_binary_auroc(), luz::luz_metric_mae(), luz::luz_metric_rmse()
  )
  measure <- function(metric, device) {
    metric <- metric$new()
    metric$to(device = device)
    metric$update(torch_tensor(c(0.2, 0.9, 0.4), device = device), torch_eye(3)[2]$to(device))
    metric$compute()
  }
  for (metric in metrics) expect_equal(measure(metric, "cuda:0"), measure(metric, "cpu"))

  module <- luz::setup(device_models()$cnn, nn_cross_entropy_loss(), optim_adam)
  loader <- dataloader(device_data(), batch_size = 16)
  mixup <- luz::luz_callback_mixup(auto_loss = TRUE)
  mixed <- luz::fit(module, loader, epochs = 1, callbacks = list(mixup), verbose = FALSE)
  expect_on(mixed$model$parameters, "cuda:0")
  expect_true(all(is.finite(luz::lr_finder(module, loader, steps = 3, verbose = FALSE)$loss)))
})

test_on_gpu("luz follows registered, frozen and tied parameters to the device", {
  module <- nn_module(
    initialize = function() {
      self$register_parameter("frozen", torch::torch_ones(6))
      self$first <- torch::nn_linear(6, 6)
      self$second <- torch::nn_linear(6, 6)
      self$second$weight <- self$first$weight
    },
    forward = function(x) self$second(self$first(x[, 1, ] * self$frozen))
  )
  expect_same_as_on_cpu(
    fit_device_model(module, 1)$model$state_dict(),
    fit_device_model(module, 1, cpu = TRUE)$model$state_dict()
  )
})

test_that("the demo's scripts train on the device, and score the model where there is none", {
  root <- test_path("..", "..")
  skip_if_not(dir.exists(file.path(root, "examples")), "The examples are not in the package.")
  output <- withr::local_tempdir()
  # The demo's own model and callbacks, on the last 96 cases of each period and for two epochs.
  run <- function(script, root, output) {
    setwd(root)
    shortened <- list2env(list(
      commandArgs = function(...) output,
      fit = function(object, data, valid_data, epochs, ...) {
        last <- function(data) lapply(data, utils::tail, 96)
        luz::fit(object, last(data), valid_data = last(valid_data), epochs = 2, ...)
      }
    ))
    # So short a training need not beat the baseline, and the script says so last.
    try(source(file.path("examples", "sunspots", script), local = shortened), silent = TRUE)
    device <- shortened$fitted$model$head$weight$device
    list(device = as.character(device), rmse = shortened$rmse)
  }
  trained <- on_gpu(run, list("train.R", root, output))
  expect_identical(trained$device, "cuda:0")
  expect_length(dir(file.path(output, "checkpoints")), 2)
  scored <- without_gpu(run, list("forecast.R", root, output))
  expect_identical(scored$device, "cpu")
  expect_true(is.finite(scored$rmse[["LSTM"]]))
})
