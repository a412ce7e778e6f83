# What is built for macOS. The files are real and are read by LLVM's tools, but none is loaded.

test_that("a bundle for macOS has what lantern needs, and refuses a library from elsewhere", {
  local_macos_tools()
  bundle <- load_bundle()
  site <- file.path(local_files(), "with space")
  at <- function(...) file.path(site, ...)
  system <- build_dylib(at("system.dylib"), name = "/usr/lib/libc++.1.dylib")
  openmp <- build_dylib(at("torch/lib/libomp.dylib"), system)
  cpu <- build_dylib(at("torch/lib/libtorch_cpu.dylib"), c(openmp, system))
  build_dylib(at("torch/lib/libtorch_python.dylib"), cpu)
  lantern <- build_dylib(at("liblantern.dylib"), cpu)
  expect_mapequal(
    bundle$macos_libraries(lantern, at("torch")),
    c(libtorch_cpu.dylib = cpu, libomp.dylib = openmp)
  )

  build_dylib(cpu, build_dylib(openmp, name = "/opt/homebrew/lib/libomp.dylib"))
  expect_error(bundle$macos_libraries(lantern, at("torch")), "needs /opt/homebrew/lib/libomp")
})

test_that("configure gives R's OpenMP the name that libtorch asks for", {
  local_macos_tools()
  folder <- local_files("R home/bin/R", "src/init.cpp")
  home <- file.path(folder, "R home")
  cat("#!/bin/sh\necho", macos_compiler, "\n", file = file.path(home, "bin/R"))
  Sys.chmod(file.path(home, "bin/R"), "755")
  configure <- source_path("configure")
  withr::local_dir(folder)
  withr::local_envvar(R_HOME = home, TORCH_LIBTORCH = NA)

  openmp <- build_dylib(file.path(home, "lib/libomp.dylib"), name = "/Library/R/lib/libomp.dylib")
  run_or_stop("sh", configure)
  commands <- run_or_stop("otool", "-l", "src/r-openmp.dylib")
  expect_match(commands, "LC_ID_DYLIB\\s+cmdsize \\d+\\s+name @rpath/libomp.dylib ")
  expect_match(commands, "LC_REEXPORT_DYLIB\\s+cmdsize \\d+\\s+name /Library/R/lib/libomp.dylib ")

  unlink(openmp)
  run_or_stop("sh", configure)
  expect_identical(list.files("src"), "init.cpp")
})

test_that("an installed lantern looks for libtorch in its own folder first", {
  local_macos_tools()
  libtorch <- local_files(
    "include/ATen/core/Tensor.h", "include/torch/csrc/api/include/torch/version.h",
    "include/torch/headeronly/version.h"
  )
  for (name in c("libc10.dylib", "libtorch_cpu.dylib")) {
    build_dylib(file.path(libtorch, "lib", name))
  }
  build <- local_files()
  run_or_stop(
    "cmake", "-S", source_path("."), "-B", build, "-DCMAKE_SYSTEM_NAME=Darwin",
    paste0("-DCMAKE_", c("C", "CXX"), "_COMPILER=clang"),
    paste0("-DCMAKE_", c("C", "CXX"), "_COMPILER_TARGET=arm64-apple-macos11"),
    "-DCMAKE_SYSTEM_VERSION=20.0.0", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
    "-DCMAKE_INSTALL_NAME_TOOL=install_name_tool", paste0("-DLIBTORCH_PREFIX=", libtorch)
  )
  script <- readLines(file.path(build, "lantern", "cmake_install.cmake"))
  added <- trimws(grep("-add_rpath", script, value = TRUE))
  expect_identical(added[[1L]], "-add_rpath \"@loader_path\"")
})
