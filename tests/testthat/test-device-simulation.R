# The simulated device itself: the other device tests prove nothing unless it is strict.

test_on_gpu("there are two devices, and tensors on different ones do not mix", {
  expect_true(cuda_is_available())
  expect_identical(cuda_device_count(), 2L)
  host <- torch_ones(2, 2)
  first <- host$cuda()
  second <- host$to(device = "cuda:1")
  expect_on(first + first, "cuda:0")
  expect_on(second$mm(second), "cuda:1")
  expect_refusals(
    "runtime_error",
    first + host ~ "cuda:0 and cpu",
    first * second ~ "cuda:0 and cuda:1",
    first + second$sum() ~ "cuda:0 and cuda:1",
    host$mm(first) ~ "cpu and cuda:0",
    host$sum()$add_(first$sum()) ~ "cpu and cuda:0",
    torch_cat(list(first, host)) ~ "cuda:0 and cpu",
    aten("index", host, list(first > 0)) ~ "indices should be"
  )
  expect_tensor(first * host$sum(), matrix(4, 2, 2))
  expect_on(host$sum() - second, "cuda:1")
})

test_on_gpu("views and in-place operators share the device's memory", {
  x <- torch_zeros(2, 3, device = "cuda")
  expect_identical(x$t()[2, ]$add_(1)$storage()$data_ptr(), x$storage()$data_ptr())
  expect_identical(x$mul_(2), x)
  expect_tensor(x, matrix(c(0, 0, 2, 2, 0, 0), 2))
  expect_tensor(x$resize_(100)[1:3], c(0, 2, 0))
  expect_error(x[1:50]$add_(x[2:51]), "single memory location")
})

test_on_gpu("each device draws from a generator of its own", {
  draw <- function(device) as_array(nnf_dropout(torch_randn(20, device = device)))
  torch_manual_seed(1)
  host_state <- as_array(torch_get_rng_state())
  first <- draw("cuda:0")
  state <- default_generator("cuda:0")$get_state()
  following <- draw("cuda:0")
  expect_false(identical(following, first))
  expect_identical(draw("cuda:1"), first)
  expect_identical(as_array(torch_get_rng_state()), host_state)
  expect_false(identical(draw("cpu"), first))
  default_generator("cuda:0")$set_state(state)
  expect_identical(draw("cuda:0"), following)
  torch_manual_seed(1)
  expect_identical(draw("cuda:0"), first)
})

test_on_gpu("a child process has the device too, and can be ended at an operator", {
  script <- paste(
    "x <- torch::torch_ones(2, device = 'cuda'); cat(as.character(x$device))",
    "Sys.setenv(SIMULATED_CUDA_FAULT = 'abort:tanh'); x$sin()$tanh()",
    sep = ";"
  )
  child <- processx::run(file.path(R.home("bin"), "Rscript"), c("-e", script), FALSE)
  expect_identical(child$stdout, "cuda:0")
  expect_identical(child$status, -6L)
})
