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
    paste0("-DLIBTORCH_PREFIX=", libtorch)
  )
  script <- readLines(file.path(build, "lantern", "cmake_install.cmake"))
  added <- trimws(grep("-add_rpath", script, value = TRUE))
  expect_identical(added[[1L]], "-add_rpath \"@loader_path\"")
})

test_that("R for macOS finds torch and its imports in a repository that was written there", {
  local_macos_tools()
  skip_if_not(all(nzchar(Sys.which(c("zip", "pigz")))), "zip or pigz is not installed")
  folder <- local_files("licences/LICENSE")
  at <- function(...) file.path(folder, ...)
  package <- make_tree(at("built", "torch"), c(
    DESCRIPTION = system.file("DESCRIPTION", package = "torch"),
    `Meta/package.rds` = system.file("Meta", "package.rds", package = "torch"),
    `lantern/cpu-2.6.0/backend.dcf` = "Kind: cpu\nLibtorch: 2.6.0\nLibraries: /libtorch/lib"
  ))
  build_dylib(file.path(package, "lantern/cpu-2.6.0/lib/liblantern.dylib"), c(
    build_dylib(at("libtorch/lib/libtorch_cpu.dylib")),
    paste0("-Wl,-rpath,", c("@loader_path", at("libtorch/lib")))
  ))
  type <- "mac.binary.big-sur-arm64"
  writeLines(con = at("profile.R"), c(
    "R.version[c('os', 'arch')] <- c('darwin20', 'aarch64')",
    paste0(".Platform$pkgType <- '", type, "'")
  ))
  settings <- c(
    package = package, libtorch = at("libtorch"), out = at("out"), scratch = folder,
    licences = at("licences"), own_licence = source_path("LICENSE.md"), with = "", url = "",
    compression = "0", guides = "", backend_only = "false"
  )
  withr::with_envvar(c(R_PROFILE_USER = at("profile.R")), run_or_stop(
    file.path(R.home("bin"), "Rscript"), source_path("tools", "lib", "repository.R"),
    paste0(names(settings), "=", settings)
  ))
  expect_true(file.exists(at("out/backends/macos-aarch64/manifest.dcf")))

  # Only the unpacking is a stand-in: R has that code on macOS alone.
  dir.create(at("library"))
  callr::r(args = list(at("out"), at("library"), type), function(out, library, type) {
    .libPaths(library, include.site = FALSE)
    unpack <- function(pkgs, lib, contriburl, available, ...) {
      files <- utils::download.packages(
        pkgs, tempdir(), available,
        contriburl = contriburl, type = "mac.binary"
      )
      for (file in files[, 2L]) utils::untar(file, exdir = lib)
    }
    unlockBinding(".install.macbinary", asNamespace("utils"))
    assign(".install.macbinary", unpack, asNamespace("utils"))
    unlockBinding(".Platform", baseenv())
    assign(".Platform", utils::modifyList(.Platform, list(pkgType = type)), baseenv())
    options(pkgType = "both", warn = 2L)
    utils::install.packages("torch", repos = paste0("file://", out))
  })
  expect_true(all(c("torch", "Rcpp", "coro") %in% list.files(at("library"))))
  libraries <- at("library/torch/lantern/cpu-2.6.0/lib")
  expect_setequal(list.files(libraries), c("liblantern.dylib", "libtorch_cpu.dylib"))
  commands <- run_or_stop("otool", "-l", file.path(libraries, "liblantern.dylib"))
  run_paths <- regmatches(commands, gregexpr("(?<= path )\\S+", commands, perl = TRUE))[[1L]]
  expect_identical(run_paths, "@loader_path")
})
