# tools/test runs this on conda-forge's build for CUDA 12.6, whose facts are the expected values.
skip_if(!nzchar(Sys.getenv("TORCH_TEST_CUDA_BUILD")), "the backend is not the CUDA build")

test_that("torch_cuda is linked, and its libraries report their versions", {
  expect_identical(.Call(ffi_setting_get, "has_cuda"), 1L)
  expect_true("libtorch_cuda.so" %in% basename(loaded_libraries()))
  expect_identical(cuda_runtime_version(), numeric_version("12.6.0"))
  expect_true(backends_cudnn_version() >= "9.1" && backends_cudnn_version() < "9.11")
  expect_identical(.Call(ffi_setting_get, "cudnn_loaded_version") %/% 100L, 910L)
  expect_true(all(c("sm_50", "sm_90", "compute_90") %in% build_architectures()))
  expect_match(build_description(), "CUDA_VERSION=12.6")
})

test_that("NCCL is linked, and asking for it names the missing driver", {
  expect_true(torch_distributed_is_available("nccl"))
  skip_if(nzchar(Sys.which("nvidia-smi")), "this machine has a driver")
  expect_error(
    torch_distributed_init("nccl", rank = 0, world_size = 1, local_rank = 0, master_port = 0),
    "driver", class = "torch_device_error"
  )
})

test_that("a CUDA build trains on the CPU", {
  skip_if_not_installed("luz")
  fitted <- fit_linear(5, accelerator = luz::accelerator(cpu = TRUE))
  expected <- gradient_descent(rep(0.1, 5))$coefficients
  expect_equal(coefficients_of(fitted), expected, tolerance = 1e-5)
})

test_that("asking for the GPU names the missing driver", {
  skip_if(nzchar(Sys.which("nvidia-smi")), "this machine has a driver")
  expect_false(expect_silent(cuda_is_available()))
  expect_false(backends_cudnn_is_available())
  expect_error(torch_ones(1, device = "cuda"), "driver", class = "torch_device_error")
  expect_error(cuda_memory_stats(), "driver", class = "torch_device_error")
})
