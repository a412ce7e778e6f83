# CMake's reading of the folders that libtorch comes in. The libraries are stand-ins.
skip_unless_linux()
skip_if(!nzchar(Sys.which("cmake")), "CMake is not installed")

build <- withr::local_tempdir()

# `files` are lines of text by path. `c10_symbol` shows the std::string ABI, as a real name would.
configure_for <- function(files, c10_symbol, has_cuda = TRUE) {
  prefix <- normalizePath(withr::local_tempdir(.local_envir = parent.frame()))
  files[c("include/ATen/core/Tensor.h", "include/ATen/cuda/CUDAGraph.h")] <- ""
  files[["include/torch/csrc/api/include/torch/version.h"]] <-
    paste0("#define TORCH_VERSION_", c("MAJOR 2", "MINOR 10", "PATCH 1"))
  for (name in names(files)) {
    dir.create(dirname(file.path(prefix, name)), recursive = TRUE, showWarnings = FALSE)
    writeLines(files[[name]], file.path(prefix, name))
  }
  in_lib <- function(file, ...) build_stand_in(file.path(prefix, "lib", file), "ours", ...)
  in_lib("libc10.so", flags = paste0("-Wl,--defsym,", c10_symbol, "=c10"))
  in_lib("libtorch_cpu.so")
  if (has_cuda) lapply(c("libtorch_cuda.so", "libc10_cuda.so"), in_lib)

  run_or_stop("cmake", "-S", source_path("."), "-B", build, paste0("-DLIBTORCH_PREFIX=", prefix))
  manifest <- read_manifest(file.path(build, "lantern", "backend.dcf"))
  expect_identical(manifest[-1L], list(Libtorch = "2.10.1", Libraries = file.path(prefix, "lib")))
  commands <- jsonlite::read_json(file.path(build, "compile_commands.json"))
  c(kind = manifest$Kind, abi = sub(".*_USE_CXX11_ABI=(.).*", "\\1", commands[[1L]]$command))
}

old_abi <- "_ZN3c105ErrorC1ESsSsPKv"
new_abi <- "_ZN3c106DeviceC1ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"

test_that("the kind and the C++ ABI are read from a zip, a wheel and a conda environment", {
  expect_identical(
    configure_for(list(`build-version` = "2.10.1+cpu"), old_abi, has_cuda = FALSE),
    c(kind = "cpu", abi = "0")
  )
  expect_identical(
    configure_for(list(`build-version` = "2.10.1+cu128"), new_abi), c(kind = "cu128", abi = "1")
  )
  wheel <- list(version.py = c("__version__ = '2.10.1'", "cuda: Optional[str] = '12.4'"))
  expect_identical(configure_for(wheel, old_abi), c(kind = "cu124", abi = "0"))
  conda <- list(`conda-meta/libtorch-2.10.1-cuda126_mkl_h0_304.json` = "{}")
  expect_identical(configure_for(conda, new_abi), c(kind = "cu126", abi = "1"))
  expect_identical(configure_for(list(), new_abi), c(kind = "cuda", abi = "1"))
})
