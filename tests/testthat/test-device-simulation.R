# The other device tests prove nothing unless the stand-in is as strict as a GPU. Where one of these
# fails on a GPU, the stand-in is wrong.

test_on_gpu("tensors on different devices do not mix", {
  skip_if_one_gpu()
  host <- torch_ones(2, 2)
  first <- host$cuda()
  second <- host$to(device = "cuda:1")
  expect_on(first + first, "cuda:0")
  expect_on(second$mm(second), "cuda:1")
  expect_refusals(
    "runtime_error",
    first + host ~ "same device",
    first * second ~ "same device",
    first + second$sum() ~ "same device",
    host$mm(first) ~ "same device",
    host$sum()$add_(first$sum()) ~ "same device",
    torch_cat(list(first, host)) ~ "same device",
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
  if (cuda_device_count() > 1L) expect_identical(draw("cuda:1"), first)
  expect_identical(as_array(torch_get_rng_state()), host_state)
  expect_false(identical(draw("cpu"), first))
  default_generator("cuda:0")$set_state(state)
  expect_identical(draw("cuda:0"), following)
  torch_manual_seed(1)
  expect_identical(draw("cuda:0"), first)
})

test_on_gpu("a child process has the device too, and can be ended at an operator", {
  skip_on_real_gpu("has settings")
  script <- paste(
    "x <- torch::torch_ones(2, device = 'cuda'); cat(as.character(x$device))",
    "Sys.setenv(SIMULATED_CUDA_FAULT = 'abort:tanh'); x$sin()$tanh()",
    sep = ";"
  )
  child <- processx::run(file.path(R.home("bin"), "Rscript"), c("-e", script), FALSE)
  expect_identical(child$stdout, "cuda:0")
  expect_identical(child$status, -6L)
})

# TorchScript reaches the kernels without the package's checks.
test_that("an index that a kernel asserts on ruins the GPU, at the next wait and for good", {
  messages <- on_gpu(env = c(TORCH_CUDA_CHECK = "false"), function() {
    pick <- jit_compile("def pick(x, i):\n  return x.index_select(0, i)")$pick
    x <- torch_ones(3, device = "cuda")
    picked <- pick(x, torch_tensor(3L, device = "cuda"))
    uses <- alist(picked$item(), x + 1, x$cpu(), torch_ones(1, device = "cuda"), cuda_synchronize())
    messages <- lapply(uses, function(use) {
      tryCatch(eval(use), torch_gpu_failure = conditionMessage)
    })
    c(messages, torch_ones(2)$sum()$item())
  })
  expect_match(unlist(messages[1:5]), "device-side assert")
  expect_identical(messages[[6]], 2)
})

test_on_gpu("each kernel that asserts does so just outside its range", {
  skip_on_real_gpu("recovers from an assertion")
  driver <- dyn.load(Sys.getenv("SIMULATED_CUDA_DRIVER"))
  x <- torch_rand(3, 3, device = "cuda")
  status <- function(code, value) {
    run <- jit_compile(paste0("def run(x, i):\n  return ", code))$run
    run(x, torch_tensor(as.integer(value), device = "cuda"))
    .C(driver$simulated_cuda_take_failure, 0L)[[1L]]
  }
  # The lowest and the highest value that each takes.
  ranges <- list(
    "x[0].gather(0, i)" = 0:2, "x[0].scatter(0, i, 1.0)" = 0:2, "x.index_select(0, i)" = 0:2,
    "x[0].scatter_add(0, i, x[0])" = 0:2, "x.index_add(0, i, x[:1])" = 0:2,
    "x.index_copy(0, i, x[:1])" = 0:2, "x.index_fill(0, i, 1.0)" = -3:2, "x.take(i)" = -9:8,
    "x.put(i, x[0, :1])" = -9:8, "x[i]" = -3:2, "x.index_put([i], x[0])" = -3:2,
    "torch.embedding(x, i)" = 0:2, "torch.one_hot(i, 3)" = 0:2,
    "torch.embedding_bag(x, i, i * 0)" = 0:2, "torch.nll_loss(x[:1], i)" = 0:2,
    "torch.nll_loss_nd(x[:1, :, None], i[None])" = 0:2, "torch.multi_margin_loss(x[:1], i)" = 0:2,
    "torch.max_unpool2d(x[None, :1, :1], i[None, None], [2, 2])" = 0:3,
    "torch.binary_cross_entropy(i.float(), x[0, :1])" = 0:1, "torch.bernoulli(i.float())" = 0:1,
    "torch.repeat_interleave(i, output_size=2)" = 2L
  )
  for (code in names(ranges)) {
    values <- range(ranges[[code]])
    statuses <- vapply(c(values, values + c(-1L, 1L)), status, 0L, code = code)
    expect_identical(statuses, c(0L, 0L, 710L, 710L), label = code)
  }
})

test_on_gpu("launches, waits and copies are counted", {
  host <- torch_ones(4)
  x <- host$cuda()
  kinds <- c("launches", "waits", "to_device", "to_host")
  counts <- function(code) unname(device_counts(code)[kinds])
  expect_identical(counts(x$sin()$cos()), c(2, 0, 0, 0))
  expect_identical(counts(x$view(c(2, 2))$t()), c(0, 0, 0, 0))
  expect_identical(counts(x$cpu()), c(0, 1, 0, 1))
  expect_identical(counts(host$cuda()), c(0, 1, 1, 0))
  pinned <- host$pin_memory()
  expect_identical(counts(pinned$to(device = "cuda", non_blocking = TRUE)), c(0, 0, 1, 0))
  expect_match(names(device_launches(x$sin())), "sin_kernel")
})

test_that("the settings limit the devices and their memory, or let it spill", {
  env <- c(
    TORCH_CUDA_CHECK = "false", SIMULATED_CUDA_DEVICES = "1", SIMULATED_CUDA_MEMORY = "1e8",
    SIMULATED_CUDA_VALUES = "false"
  )
  result <- on_gpu(env = env, function() {
    fits <- function(bytes) {
      block <- function() torch_empty(bytes, dtype = "uint8", device = "cuda")
      tryCatch(block()$is_cuda, torch_memory_error = function(error) FALSE)
    }
    limited <- c(fits(9e7), fits(2e8))
    Sys.setenv(SIMULATED_CUDA_SPILL = "true")
    list(devices = cuda_device_count(), fits = c(limited, fits(2e8)))
  })
  expect_identical(result, list(devices = 1L, fits = c(TRUE, FALSE, TRUE)))
})
