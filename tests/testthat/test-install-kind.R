test_that("the kind follows from the driver and the GPUs, with the reason", {
  expect_kind <- function(driver, kind, reason) {
    choice <- kinds_for_driver(driver)
    expect_identical(choice$kinds[[1L]], kind)
    expect_match(choice$reason, reason)
  }
  expect_kind(stand_in_gpus(problem = "not found"), "cpu", "no NVIDIA driver")
  expect_kind(stand_in_gpus(), "cpu", "shows no GPU")
  expect_kind(stand_in_gpus(86, cuda = 11080L), "cpu", "CUDA 11.8 at most.*525 or later")
  expect_kind(stand_in_gpus(37), "cpu", "no CUDA build .* Model 37 .compute capability 3.7")
  for (capability in c(50, 61, 75, 89, 90)) {
    expect_kind(stand_in_gpus(capability, cuda = 13000L), "cu124", paste("Model", capability))
  }
  expect_kind(stand_in_gpus(86, cuda = 12000L), "cu124", "8.6")
  expect_kind(stand_in_gpus(lists_gpus = FALSE), "cu124", "runs CUDA 12.4")
  expect_kind(stand_in_gpus(100, cuda = 12080L), "cu128", "10.0")
  expect_kind(stand_in_gpus(86, 120, cuda = 12080L), "cu128", "8.6, 12.0")
  expect_kind(stand_in_gpus(61, 120, 120, cuda = 12080L), "cu128", "cannot also use Model 61")

  expect_identical(kinds_for_driver(stand_in_gpus(61, cuda = 13000L))$kinds, c("cu124", "cu126"))
  expect_identical(kinds_for_driver(stand_in_gpus(120, cuda = 12080L))$kinds, c("cu128", "cu129"))
})

test_that("the driver is asked, and not a toolkit", {
  withr::local_envvar(CUDA = NA, CUDA_HOME = "/usr/local/cuda-11.8", CUDA_PATH = "/cuda/v11.8")
  request <- in_probe_process(
    function() backend_request(NULL, NULL, "kind"),
    env = c(STAND_IN_CAPABILITY = "120", STAND_IN_CUDA = "12080"), simulated = FALSE
  )
  expect_identical(request$kinds[[1L]], "cu128")
  expect_match(request$reason, "Stand-in GPU (compute capability 12.0)", fixed = TRUE)
})

test_that("an argument outranks the variable CUDA, which outranks the driver", {
  local_swap("describe_driver", function() stand_in_gpus(86))
  kind <- function(variable, argument = NA) {
    withr::with_envvar(c(CUDA = variable), backend_request(argument, NA, "type")$kinds[[1L]])
  }
  expect_identical(
    c(kind(""), kind("cpu"), kind("12.8"), kind("11.8.0"), kind("CU126"), kind("cpu", 13)),
    c("cu124", "cpu", "cu128", "cu118", "cu126", "cu130")
  )
  expect_error(kind("/usr/local/cuda"), "`CUDA` must be \"cpu\" or", class = "value_error")
})

test_that("bad arguments are errors that name them", {
  site <- local_install_site()
  expect_error(install_torch(reinstall = "yes"), "`reinstall`", class = "type_error")
  expect_error(install_torch(type = "gpu"), "`type`", class = "value_error")
  expect_error(install_torch_backend(c("cpu", "cu124")), "`kind`", class = "type_error")
  expect_error(install_torch_backend(version = "2.5.1"), "`version`.*2.6.0", class = "value_error")
  expect_error(install_torch_backend(source = "cran"), "`source`.*official", class = "value_error")
  expect_error(install_torch_from_file("a.zip"), "`libtorch` is missing", class = "type_error")
  expect_install_error(site, install_torch_from_file(libtorch = "a.zip"), "no_file", "`libtorch`")
  expect_install_error(
    site, install_torch_from_file(libtorch = site$files), "not_libtorch", "has no libtorch"
  )
  expect_length(site$server$requests(), 0L)

  publish_both_parts(site)
  expect_warning(quietly(install_torch(timeout = 600, path = "x")), "ignored: `path`\\.")
})

test_that("the official addresses are PyTorch's", {
  withr::local_envvar(TORCH_MIRROR = NA)
  address <- function(platform, kinds, version = NULL) {
    plan <- official_plan(list(kinds = kinds, version = version), platform)
    sub("https://download.pytorch.org/libtorch/", "", plan$archive$address, fixed = TRUE)
  }
  expect_identical(
    c(
      address("linux-x86_64", "cu124"), address("linux-x86_64", "cu128"),
      address("linux-x86_64", c("cu124", "cu126"), "2.8.0"), address("windows-x86_64", "cu124"),
      address("macos-aarch64", "cpu")
    ),
    c(
      "cu124/libtorch-cxx11-abi-shared-with-deps-2.6.0%2Bcu124.zip",
      "cu128/libtorch-shared-with-deps-2.10.0%2Bcu128.zip",
      "cu126/libtorch-shared-with-deps-2.8.0%2Bcu126.zip",
      "cu124/libtorch-win-shared-with-deps-2.6.0%2Bcu124.zip", "cpu/libtorch-macos-arm64-2.6.0.zip"
    )
  )
  expect_length(address("linux-x86_64", "cu128", "2.6.0"), 0L)
  expect_length(address("linux-aarch64", "cpu"), 0L)
})
