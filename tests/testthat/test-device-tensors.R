test_on_gpu("every way of reading a tensor works, and leaves it on its device", {
  readers <- list(
    as_array, as.numeric, as.integer, as.logical, as.complex, as.matrix, bit64::as.integer64,
    buffer_from_torch_tensor, format, length, dim, function(x) x[2, 3]$item(),
    function(x) as_array(x$t()), function(x) capture.output(str(x)),
    function(x) utils::head(capture.output(print(x)), -1)
  )
  for (dtype in c("float32", "float64", "float16", "bfloat16", "int64", "uint8", "bool")) {
    expected <- torch_tensor(matrix(0:5, 2))$to(dtype = dtype)
    x <- expected$to(device = last_gpu())
    for (read in readers) expect_identical(read(x), read(expected))
    expect_on(x, last_gpu())
  }
  z <- torch_tensor(c(1 + 2i, 3i), device = "cuda")
  expect_identical(as_array(z$conj()), c(1 - 2i, -3i))
  expect_output(print(z), "CUDAComplexFloat")
  expect_output(print(torch_ones(99, 99, device = "cuda")), "CUDAFloatType{99,99}", fixed = TRUE)
  expect_output(print(nn_linear(2, 2)$cuda()$parameters), "CUDAFloatType{2,2}", fixed = TRUE)
})

test_on_gpu("indices and values may be R's, or tensors on any device", {
  values <- array(as.numeric(1:24), 2:4)
  for (place in list("R", "cpu", "cuda:0", last_gpu())) {
    at <- function(data) if (place == "R") data else torch_tensor(data, device = place)
    x <- torch_tensor(values, device = last_gpu())
    selections <- list(x[, at(c(3L, 1L)), ], x[at(2:1), at(c(TRUE, FALSE, TRUE)), at(c(-1L, 1L))])
    expect_on(selections, last_gpu())
    expect_tensor(selections[[1]], values[, c(3, 1), ])
    expect_tensor(selections[[2]], values[2:1, c(1, 3), c(4, 1)])
    expect_tensor(x[at(values > 22)], c(23, 24))
    expect_error(x[at(c(1L, 3L)), , ], class = "index_error")
    expect_error(x[at(c(1L, 0L)), , ], class = "index_error")

    expected <- values
    x[1, 2, ] <- at(expected[1, 2, ] <- c(-1, -2, -3, -4))
    x[2, at(c(3L, 1L)), 4] <- at(expected[2, c(3, 1), 4] <- c(7, 8))
    x[at(values < 3)] <- at(expected[values < 3] <- 0)
    expect_on(x, last_gpu())
    expect_tensor(x, expected)
  }
  on_cpu <- torch_tensor(c(5, 6, 7))
  mask <- torch_tensor(c(TRUE, FALSE, TRUE), device = "cuda")
  expect_on(on_cpu[mask], "cpu")
  on_cpu[mask] <- 0
  expect_tensor(on_cpu, c(0, 6, 0))
})

test_on_gpu("R's numbers and vectors join a tensor on its device", {
  calls <- alist(
    x + 1, 2^x, 1 - x, 1 / x, x * c(1, 2, 3), c(3, 2, 1) - x, x %% 2, 7 %% x, x %/% 2, 7 %/% x,
    x > 2, 2 >= x, k == 2, k < 2.5, (x > 2) & TRUE, FALSE | (x > 2), !(x > 2), -x, log(x, 2),
    max(x), min(x, 2), sum(x, 1), range(x), mean(x), cumsum(x), round(x / 3, 1),
    torch_add(1, x), torch_pow(2, x), torch_maximum(x, 2), torch_atan2(1, x), torch_fmod(7, x),
    torch_where(x > 2, x, 0), torch_where(x > 2, 1, 0), torch_where(c(TRUE, FALSE, TRUE), x, 0),
    torch_clamp(x, x / 2, 3), torch_clamp(k, 2, k * 2), torch_addcmul(x, 2, x),
    torch_addcdiv(1, x, x), torch_lerp(x, 1, 0.5), torch_lerp(x, x * 2, 0.5), torch_lerp(0, x, x),
    x$clone()$addcmul_(x, 2), x$masked_fill(c(TRUE, FALSE, TRUE), 0), x$dot(c(1, 2, 3)),
    x$index_select(1, c(3, 1)), x$gather(1, c(2, 2)), x$clone()$copy_(c(7, 8, 9)),
    x$new_ones(2), x$new_full(2, 3), torch_zeros_like(x), torch_full_like(x, 2), torch_tensor(x),
    x$to(dtype = torch_double()), torch_ones(3)$to(other = x), torch_ones(3)$type_as(x),
    torch_normal(x, 0), torch_normal(0, x * 0), torch_scalar_tensor(x[1])
  )
  run <- function(call, device) {
    x <- torch_tensor(c(1, 2, 4), device = device)
    eval(call, list(x = x, k = x$to(dtype = torch_long())))
  }
  for (call in calls) {
    problems <- tryCatch(error = conditionMessage, device_differences(
      unlist(list(run(call, last_gpu()))), unlist(list(run(call, "cpu"))), last_gpu()
    ))
    expect(length(problems) == 0L, c(deparse1(call), problems))
  }
})

test_on_gpu("creation functions put their result on the device named", {
  creators <- alist(
    torch_zeros(2), torch_ones(2), torch_empty(2), torch_full(2, 1), torch_eye(2), torch_rand(2),
    torch_randn(2), torch_randint(1, 3, 2), torch_randperm(3), torch_arange(1, 3),
    torch_linspace(0, 1, 3), torch_logspace(0, 1, 3), torch_empty_strided(2, 1),
    torch_normal(0, 1, 2), torch_hann_window(4), torch_tril_indices(2, 2)
  )
  for (call in creators) {
    expect_on(with_device(eval(call), device = last_gpu()), last_gpu())
    call$device <- last_gpu()
    expect_on(eval(call), last_gpu())
  }
  absent <- paste0("cuda:", cuda_device_count())
  expect_error(torch_ones(1, device = absent), absent, class = "torch_device_error")
})

test_on_gpu("the old seeding's generator is not given to the device", {
  withr::local_options(torch.old_seed_behavior = TRUE)
  draw <- function() {
    list(
      torch_randn(2, device = "cuda"), torch_randperm(9, device = "cuda"),
      torch_normal(0, 1, 2, device = "cuda"), with_device(torch_normal(0, 1, 2), device = "cuda"),
      torch_ones(2, device = "cuda")$uniform_(), with_device(torch_randperm(9), device = "cuda")
    )
  }
  first <- with_torch_manual_seed(draw(), seed = 1)
  expect_same_as_on_cpu(with_torch_manual_seed(draw(), seed = 1), first)
})

test_that("the device \"auto\" is the CPU where there is no GPU", {
  skip_if(cuda_is_available() || backends_mps_is_available())
  expect_identical(torch_ones(2)$to(device = "auto")$device$type, "cpu")
})

test_on_gpu("the device \"auto\" is a GPU where there is one", {
  expect_identical(torch_ones(2)$to(device = "auto")$device$type, "cuda")
})

test_on_gpu("a conjugate view and its imaginary part keep their signs between devices", {
  z <- matrix(complex(real = 1:6, imaginary = 7:12), 2)
  views <- list(
    list(function(x) x$conj(), Conj(z)),
    list(function(x) x$t()$conj(), Conj(t(z))),
    list(function(x) x$conj()$imag, -Im(z))
  )
  for (devices in list(c("cuda", "cpu"), c("cpu", "cuda"), c("cuda:0", last_gpu()))) {
    for (view in views) {
      x <- view[[1]](torch_tensor(z, device = devices[[1]]))
      blank <- function() torch_zeros(x$shape, dtype = x$dtype, device = devices[[2]])
      assigned <- blank()
      assigned[1:N, ] <- x
      marked <- view[[1]](torch_tensor(z * 0, device = devices[[2]]))
      copies <- list(
        x, x$to(device = devices[[2]]), blank()$copy_(x), assigned, marked$clone()$copy_(x),
        marked$copy_(x), torch_load(torch_serialize(x)), unserialize(serialize(x, NULL))
      )
      for (copy in copies) expect_equal(as_array(copy), view[[2]])
    }
  }
  z <- torch_tensor(z, requires_grad = TRUE)
  torch_zeros_like(z$t(), device = "cuda")$copy_(z$t()$conj())$imag$sum()$backward()
  expect_equal(as_array(z$grad), matrix(-1i, 2, 3))
})
