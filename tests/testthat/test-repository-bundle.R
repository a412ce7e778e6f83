# The layouts that tools/check-install does not meet: pip's wheels, the official zips and Windows.

test_that("a bundle has each library that is needed, under the name that is asked for", {
  skip_unless_linux()
  bundle <- load_bundle()
  site <- local_files("torch/lib/libtorch_python.so")
  at <- function(...) file.path(site, ...)
  cudnn <- build_stand_in(at("nvidia/cudnn/lib/libcudnn.so.9"), "ours")
  # cuDNN links zlib, which no wheel has.
  zlib <- build_stand_in(at("system/libz.so.1"), "system")
  part <- at("nvidia/cudnn/lib/libcudnn_cnn.so.9.1.0")
  build_stand_in(part, "ours", zlib, soname = "libcudnn_cnn.so.9")
  file.symlink(part, at("nvidia/cudnn/lib/libcudnn_cnn.so"))
  cuda <- build_stand_in(
    at("torch/lib/libtorch_cuda.so"), "ours", cudnn, run_path = "$ORIGIN/../../nvidia/cudnn/lib"
  )
  lantern <- build_stand_in(at("backend/lib/libcaller.so"), "ours", cuda)

  expect_mapequal(
    bundle$linux_libraries(lantern, at("torch")),
    c(libtorch_cuda.so = cuda, libcudnn.so.9 = cudnn, libcudnn_cnn.so.9 = part)
  )
  unlink(cudnn)
  expect_error(bundle$linux_libraries(lantern, at("torch")), "needs libcudnn.so.9", fixed = TRUE)
})

test_that("a bundle for Windows has the DLLs, but for Python's", {
  bundle <- load_bundle()
  kept <- c("c10.dll", "cudnn_cnn64_9.dll", "torch_cpu.dll")
  libtorch <- local_files(file.path("lib", c(kept, "torch_python.dll", "torch_cpu.lib")))
  expect_setequal(names(bundle$windows_libraries(libtorch)), kept)
  expect_error(bundle$windows_libraries(local_files("bin/torch_cpu.dll")), "no lib/torch_cpu.dll")
})

test_that("no CUDA bundle is made without a library that the GPU opens late", {
  bundle <- load_bundle()
  cudnn <- paste0("cudnn_", c(
    "adv", "cnn", "engines_precompiled", "engines_runtime_compiled", "graph", "heuristic", "ops"
  ))
  layouts <- list(
    windows = c(
      paste0(cudnn, "64_9.dll"), "cublasLt64_12.dll", "nvrtc64_120_0.dll",
      "nvrtc-builtins64_124.dll", "torch_cuda.dll"
    ),
    linux_zip = c(
      paste0("lib", cudnn, ".so.9"), "libcublasLt-f97bfc2c.so.12", "libnvrtc-b51b459d.so.12",
      "libnvrtc-builtins.so", "libtorch_cuda.so"
    )
  )
  check <- function(files) bundle$check_cuda_parts(stats::setNames(files, files), "libtorch")
  for (files in layouts) {
    expect_no_error(check(files))
    expect_error(check(files[-1L]), "lacks cudnn_adv,")
    expect_error(check(files[-10L]), "lacks nvrtc-builtins,")
  }
  expect_no_error(check("torch_cpu.dll"))
})

test_that("no bundle is made without licences", {
  bundle <- load_bundle()
  site <- local_files(
    "torch/version.py", "torch-2.6.0+cu124.dist-info/LICENSE", "torch-2.6.0+cu124.dist-info/RECORD",
    "nvidia_cudnn_cu12-9.1.0.70.dist-info/License.txt", "sympy-1.13.1.dist-info/LICENSE"
  )
  expect_setequal(
    names(bundle$libtorch_licences(file.path(site, "torch"), character())),
    c("torch/LICENSE", "nvidia_cudnn_cu12/License.txt")
  )

  unpacked <- local_files("build-version")
  expect_error(bundle$libtorch_licences(unpacked, character()), "--licences")
  expect_named(bundle$libtorch_licences(unpacked, character(), local_files("EULA")), "other/EULA")

  conda <- local_files("lib/libsleef.so.3", "conda-meta/sleef.json")
  record <- list(name = "sleef", files = "lib/libsleef.so.3", extracted_package_dir = "cleaned")
  jsonlite::write_json(record, file.path(conda, "conda-meta/sleef.json"), auto_unbox = TRUE)
  expect_error(bundle$libtorch_licences(conda, file.path(conda, record$files)), "'sleef'")
  record$files <- c(record$files, "share/licenses/sleef/COPYING")
  jsonlite::write_json(record, file.path(conda, "conda-meta/sleef.json"), auto_unbox = TRUE)
  expect_named(bundle$libtorch_licences(conda, file.path(conda, record$files)), "sleef/COPYING")
})
