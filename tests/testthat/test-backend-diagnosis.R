# The drivers here are stand-ins, built from files/stand-in-driver.c.

test_that("a CPU build is named as the cause, and starts no child", {
  skip_if_real_driver()
  expect_false(expect_silent(cuda_is_available()))
  error <- expect_error(torch_ones(1, device = "cuda"), class = "torch_cuda_cpu_build")
  expect_match(conditionMessage(error), "CPU build.*has no NVIDIA driver.*device = \"cpu\"")
  expect_identical(conditionCall(error), quote(torch_ones(1, device = "cuda")))

  result <- in_probe_process(simulated = FALSE, function() {
    cuda_is_available()
    opened_driver <- length(loaded_matching("^libcuda")) > 0L
    alone <- first_use()
    other <- file.path(withr::local_tempdir(), "cu124-2.6.0")
    dir.create(file.path(other, "lib"), recursive = TRUE)
    file.create(lantern_path(other))
    writeLines("Kind: cu124", file.path(other, "backend.dcf"))
    Sys.setenv(TORCH_HOME = dirname(other))
    list(opened_driver = opened_driver, alone = alone, other = other, with_other = first_use())
  })
  expect_false(result$opened_driver)
  expect_refusal(result$alone, "cpu_build", "has a GPU \\(Stand-in GPU\\).*install_torch")
  expect_refusal(result$with_other, "cpu_build", paste0("use_backend.\"", result$other))
  expect_identical(result$with_other$children, 0L)
})

test_that("a missing driver is named, with no child", {
  env <- c(SIMULATED_CUDA_DEVICES = "0")
  outcome <- in_probe_process(function() first_use(), env = env, driver = "none")
  expect_refusal(outcome, "no_driver", "No NVIDIA driver was found: libcuda.so.1.*nvidia.com")
  expect_identical(outcome$children, 0L)
})

test_that("a stub, an old driver and hidden GPUs are told apart, with no child", {
  outcomes <- in_probe_process(function() {
    swap("build_cuda_version", function() 12040L)
    swap("count_cuda_devices", function() 0L)
    # Initializing CUDA in this process would abort it.
    Sys.setenv(STAND_IN_INIT_STATUS = "-1")
    lapply(
      list(
        stub = c(STAND_IN_VERSION_STATUS = "34"), none = c(STAND_IN_GPUS = "0"),
        old = c(STAND_IN_CUDA = "11040", STAND_IN_RELEASE = "470.82"),
        hidden = c(CUDA_VISIBLE_DEVICES = "-1"), unchecked = c(TORCH_CUDA_CHECK = "false")
      ),
      function(variables) {
        new_session()
        withr::with_envvar(variables, first_use())
      }
    )
  })
  expect_refusal(outcomes$stub, "no_driver", "toolkit's stub.*stand-in-driver' off LD_LIBRARY_PATH")
  expect_refusal(outcomes$old, "driver_too_old", "470.82.* CUDA 11.4,.* CUDA 12.4.*525 or later")
  expect_refusal(outcomes$none, "no_device", "shows no GPU.*nvidia-smi")
  expect_refusal(outcomes$hidden, "no_device", "CUDA_VISIBLE_DEVICES is \"-1\".*Sys.unsetenv")
  expect_refusal(outcomes$unchecked, "no_device", "no GPU in this process")
  expect_identical(sum(vapply(outcomes, `[[`, 0L, "children")), 0L)
})

test_that("the child finds a driver that does not start, and a GPU that is too new", {
  outcomes <- in_probe_process(function() {
    swap("build_architectures", function() c("sm_50", "sm_86", "sm_90", "compute_90"))
    lapply(
      list(
        mismatch = c(STAND_IN_INIT_STATUS = "803", STAND_IN_NVML_STATUS = "18"),
        abort = c(STAND_IN_INIT_STATUS = "-1"),
        new = c(STAND_IN_CAPABILITY = "120", SIMULATED_CUDA_FAULT = "error:mm")
      ),
      function(variables) {
        new_session()
        withr::with_envvar(variables, first_use())
      }
    )
  })
  expect_refusal(outcomes$mismatch, "driver_failed", "SYSTEM_DRIVER_MISMATCH\nRestart the machine")
  expect_refusal(outcomes$abort, "check_failed", "aborted at starting the driver")
  expect_refusal(
    outcomes$new, "gpu_too_new", "Stand-in GPU.* is 12.0, .* for 5.0, 8.6, 9.0\\..*CUDA 12.8"
  )
})

test_that("a failure is put down to the GPU or the driver only when they explain it", {
  result <- in_probe_process(function() {
    swap("build_cuda_version", function() 12040L)
    swap("build_architectures", function() c("sm_50", "sm_80", "sm_86", "sm_90a"))
    cause <- function(capabilities, message = "", step = "device", cuda = "12040", ...) {
      new_session()
      withr::local_envvar(STAND_IN_CUDA = cuda)
      gpus <- lapply(capabilities, function(number) list(name = "A", capability = number))
      pretend_trial(step, message, gpus = gpus, ...)
      cuda_verdict()$cause
    }
    ptx <- "the provided PTX was compiled with an unsupported toolchain"
    causes <- c(
      gpu_too_new = cause(100L), gpu_too_old = cause(37L), check_failed = cause(89L),
      check_failed = cause(c(120L, 90L)), passed = cause(120L, step = "done"),
      gpu_busy = cause(120L, "CUDA error: out of memory"),
      passed = cause(86L, step = "done", cuda = "12000"),
      driver_too_old = cause(86L, ptx, cuda = "12000"), check_failed = cause(86L, ptx),
      no_device = cause(NULL, step = "driver", driver_status = 100L)
    )
    new_session()
    pretend_trial()
    list(causes = causes, error = tryCatch(torch_ones(1, device = "cuda:2"), error = identity))
  })
  expect_identical(unname(result$causes), names(result$causes))
  expect_s3_class(result$error, "torch_cuda_no_such_device")
  expect_match(conditionMessage(result$error), "\"cuda:2\".*from \"cuda:0\" to \"cuda:1\"")
})

test_that("versions read as NVIDIA writes them", {
  expect_identical(cuda_version_text(c(11080L, 12040L, 13000L)), c("11.8", "12.4", "13.0"))
  cudnn <- vapply(c(8907L, 90100L, 91002L), cudnn_version_text, "")
  expect_identical(cudnn, c("8.9.7", "9.1.0", "9.10.2"))
})

test_that("a kernel that is missing for one of several GPUs is explained", {
  message <- "CUDA error: no kernel image is available for execution on the device"
  expect_error(raise_native(1L, message, TRUE), "no code for that GPU", class = "runtime_error")
})
