# Whole jobs, as users run them.

test_on_gpu("luz fits, checkpoints and saves an LSTM and a CNN, and a new process resumes them", {
  skip_if_not_installed("luz")
  x <- as_array(device_data()$tensors[[1]])
  jobs <- lapply(device_models(), function(module) {
    list(module = module, saved = tempfile(fileext = ".rds"), checkpoint = tempfile())
  })
  withr::defer(unlink(unlist(lapply(jobs, `[`, -1))))
  for (job in jobs) {
    callbacks <- list(luz::luz_callback_model_checkpoint(job$checkpoint))
    fitted <- fit_device_model(job$module, 3, callbacks = callbacks, shuffle = FALSE)
    expect_on(fitted$model$parameters, "cuda:0")
    luz::luz_save(fitted, job$saved)
  }

  later <- on_gpu(function(jobs, x) {
    backends_cudnn_flags(allow_tf32 = FALSE)
    source("helper-device-models.R")
    lapply(jobs, function(job) {
      resume <- luz::luz_callback_resume_from_checkpoint(
        job$checkpoint,
        restore_optimizer_state = TRUE
      )
      resumed <- fit_device_model(job$module, 3, callbacks = list(resume), shuffle = FALSE)
      list(loaded = predict(luz::luz_load(job$saved), x), resumed = predict(resumed, x))
    })
  }, list(jobs, x))

  for (kind in names(jobs)) {
    on_cpu <- lapply(c(loaded = 3, resumed = 6), function(epochs) {
      fitted <- fit_device_model(jobs[[kind]]$module, epochs, shuffle = FALSE, cpu = TRUE)
      as_array(stats::predict(fitted, x, accelerator = luz::accelerator(cpu = TRUE)))
    })
    expect_gt(max(abs(on_cpu$resumed - on_cpu$loaded)), 0.1)
    expect_on(later[[kind]], "cuda:0")
    expect_equal(lapply(later[[kind]], as_array), on_cpu, tolerance = 1e-3)
  }
})

test_on_gpu("a hand-written loop trains in mixed precision as it does in float32 on the CPU", {
  train <- function(module, device, is_mixed) {
    torch_manual_seed(1)
    model <- module()$to(device = device)
    data <- lapply(device_data()$tensors, function(x) x$to(device = device))
    optimizer <- optim_adam(model$parameters, lr = 0.02)
    scaler <- cuda_amp_grad_scaler(init_scale = 1024, growth_interval = 10, enabled = is_mixed)
    losses <- numeric()
    for (step in 1:25) {
      optimizer$zero_grad()
      with_autocast(device_type = "cuda", enabled = is_mixed, {
        output <- model(data[[1]])
        loss <- nnf_cross_entropy(output, data[[2]])
      })
      scaler$scale(loss)$backward()
      scaler$unscale_(optimizer)
      nn_utils_clip_grad_norm_(model$parameters, 1)
      scaler$step(optimizer)
      scaler$update()
      losses[[step]] <- loss$item()
    }
    list(model = model, output = output, losses = losses, scale = scaler$get_scale())
  }
  for (module in device_models()) {
    mixed <- train(module, "cuda", TRUE)
    expect_identical(dtype_name(mixed$output$dtype), dtype_name(torch_half()))
    expect_on(mixed$model$parameters, "cuda:0")
    expect_identical(mixed$scale, 1024 * 2^2)
    expect_lt(mixed$losses[[25]], mixed$losses[[1]] / 2)
    expect_lt(max(abs(mixed$losses - train(module, "cpu", FALSE)$losses)), 0.03)
  }
})

# The benchmark's `conv`, which peaks at about 100 MiB in PyTorch. It defines step() in its process.
start_convolutional_net <- function() {
  block <- function(inputs, outputs) {
    nn_sequential(
      nn_conv2d(inputs, outputs, 3, padding = 1), nn_batch_norm2d(outputs), nn_relu(),
      nn_max_pool2d(2)
    )
  }
  torch_manual_seed(1)
  model <- nn_sequential(
    block(3, 32), block(32, 64), block(64, 128), nn_flatten(), nn_linear(2048, 10)
  )$cuda()
  x <- torch_randn(128, 3, 32, 32)$cuda()
  y <- torch_randint(1, 11, 128, dtype = torch_long())$cuda()
  optimizer <- optim_adam(model$parameters)
  step <- function() {
    optimizer$zero_grad()
    loss <- nnf_cross_entropy(model(x), y)
    loss$backward()
    optimizer$step()
    loss$item()
  }
  assign("step", step, globalenv())
  NULL
}

# Another process takes all the GPU's memory that would let `session` reserve more than `bytes`.
local_small_gpu <- function(session, bytes, .env = parent.frame()) {
  reserved <- session$run(function() {
    # The first steps load kernels, which take memory outside the allocator.
    for (i in 1:3) step()
    cuda_empty_cache()
    torch_reset_peak_memory()
    cuda_memory_stats()$reserved_bytes$all$current
  })
  local_gpu_session(.env = .env)$run(function(room) {
    torch_empty(1, device = "cuda")
    taken <- torch:::device_property("cuda:0", "free_memory") - room
    assign("ballast", torch_empty(taken, dtype = torch_uint8(), device = "cuda"), globalenv())
    NULL
  }, list(bytes - reserved))
}

test_that("a convolutional net runs 300 steps on a device of 200 MB", {
  bytes <- 200e6
  # The CPU would need minutes for the values.
  stand_in <- c(
    SIMULATED_CUDA_MEMORY = format(bytes, scientific = FALSE), SIMULATED_CUDA_VALUES = "false",
    TORCH_CUDA_CHECK = "false"
  )
  session <- local_gpu_session(if (is_real_gpu()) character() else stand_in)
  session$run(start_convolutional_net)
  if (is_real_gpu()) local_small_gpu(session, bytes)
  result <- session$run(function() {
    losses <- vapply(1:300, function(i) step(), 0)
    list(losses = losses, peak = cuda_memory_stats()$reserved_bytes$all$peak)
  })
  expect_length(result$losses, 300)
  expect_lte(as.double(result$peak), bytes)
  if (is_real_gpu()) expect_lt(result$losses[[300]], log(10) / 10)
})
