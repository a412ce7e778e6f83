test_that("without CUDA, each function says why", {
  skip_if(cuda_is_available(), "there is a GPU")
  calls <- alist(
    cuda_current_device(), cuda_set_device(0), cuda_synchronize(), cuda_get_device_capability(),
    cuda_get_rng_state(), cuda_set_rng_state(list()), cuda_memory_stats(), cuda_memory_summary(),
    cuda_empty_cache(), cuda_memory_snapshot(), cuda_dump_memory_snapshot(tempfile()),
    cuda_record_memory_history("all"), torch_ones(1)$pin_memory()
  )
  for (call in calls) expect_error(eval(call), class = "torch_device_error")
  if (!backends_mps_is_available()) {
    expect_error(backends_mps_synchronize(), "mps", class = "torch_device_error")
  }
})

test_that("a bad argument is named before CUDA is tried", {
  for (device in list(-1, 0.5, "cpu", "gpu")) {
    expect_error(cuda_synchronize(device), "`device`", class = "value_error")
  }
  expect_error(cuda_record_memory_history(TRUE), "`enabled`", class = "value_error")
  expect_error(cuda_record_memory_history("all", "none"), "`context`", class = "value_error")
  expect_error(cuda_dump_memory_snapshot(1), "`filepath`", class = "type_error")
})

test_on_gpu("\"cuda\" means the current GPU", {
  last <- cuda_device_count() - 1L
  expect_identical(cuda_current_device(), 0L)
  expect_identical(cuda_set_device(last), 0L)
  withr::defer(cuda_set_device(0))
  expect_identical(cuda_current_device(), last)
  expect_on(torch_ones(1, device = "cuda"), paste0("cuda:", last))
  expect_tensor(torch_ones(2, device = "cuda:0")$cuda(last) * 2, c(2, 2))
  expect_null(cuda_synchronize("cuda:0"))
  expect_error(cuda_set_device(last + 1L), class = "torch_device_error")
})

test_on_gpu("a GPU's random state replays its draws", {
  draw <- function() as.numeric(torch_rand(3, device = "cuda:0"))
  states <- cuda_get_rng_state()
  expect_length(states, cuda_device_count())
  first <- draw()
  expect_false(identical(draw(), first))
  cuda_set_rng_state(states)
  expect_identical(draw(), first)
  cuda_set_rng_state(states[[1]]$cuda(), 0)
  expect_identical(draw(), first)
  expect_error(cuda_set_rng_state(states[[1]]), "give `device`", class = "value_error")
})

test_on_gpu("pinned memory and non-blocking copies keep the values", {
  expect_false(torch_ones(1)$is_pinned())
  pinned <- list(torch_tensor(c(1, 2))$pin_memory(), torch_tensor(c(1, 2), pin_memory = TRUE))
  for (x in pinned) {
    expect_true(x$is_pinned())
    on_gpu <- x$to(device = "cuda", non_blocking = TRUE)
    expect_tensor(on_gpu$to(device = "cpu", non_blocking = TRUE), c(1, 2))
  }
})

test_on_gpu("float16 autocast with a scaler takes the float32 step", {
  w <- torch_ones(1, 2, device = "cuda", requires_grad = TRUE)
  x <- torch_tensor(matrix(c(1, 2), 1), device = "cuda")
  output <- with_autocast(nnf_linear(x, w), device_type = "cuda")
  expect_tensor(output, matrix(3), "float16")
  scaler <- cuda_amp_grad_scaler(init_scale = 1024)
  scaler$scale(output$float()$sum())$backward()
  scaler$step(optim_sgd(w, lr = 0.5))
  expect_tensor(w, matrix(c(0.5, 0), 1), "float32")
})

test_on_gpu("an LSTM and a convolution agree with the CPU, and are saved from the GPU", {
  before <- backends_cudnn_flags(allow_tf32 = FALSE)
  withr::defer(do.call(backends_cudnn_flags, before))
  torch_manual_seed(1)
  x <- torch_randn(4, 3, 3)
  path <- withr::local_tempfile()
  for (model in list(nn_lstm(3, 5, num_layers = 2), nn_conv1d(3, 2, 2))) {
    run <- function(model, x) as_array(unlist(list(model(x)))[[1]])
    expected <- run(model, x)
    expect_equal(run(model$cuda(), x$cuda()), expected, tolerance = 1e-4)
    torch_save(model, path)
    expect_equal(run(torch_load(path, device = "cpu"), x), expected, tolerance = 1e-6)
  }
})
