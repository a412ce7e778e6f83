skip_unless_linux()

cudnn_names <- paste0("libcudnn_adv.so.9", c(".1.0", ".1", ""))
cuda_chain <- c("lantern", "torch_cpu", "c10", "torch_cuda", "cudnn", "cudnn_adv", "cudnn_graph")

build_cudnn <- function(lib, copy) {
  build_stand_in(file.path(lib, "libcudnn_graph.so.9"), copy)
  build_stand_in(file.path(lib, "libcudnn_adv.so.9"), copy, "libcudnn_graph.so.9")
  build_stand_in(file.path(lib, "libcudnn.so.9"), copy, late = cudnn_names)
}

build_backend <- function(copy) {
  home <- normalizePath(withr::local_tempdir(.local_envir = parent.frame()))
  in_lib <- function(file, ...) build_stand_in(file.path(home, "lib", file), copy, ...)
  build_cudnn(file.path(home, "lib"), copy)
  in_lib("libc10.so")
  in_lib("libtorch_cpu.so", "libc10.so")
  in_lib("libtorch_cuda.so", "libcudnn.so.9")
  in_lib("liblantern.so", c("libtorch_cpu.so", "libtorch_cuda.so"))
  in_lib("libbystander.so")
  home
}

ours <- build_backend("ours")
rival <- file.path(build_backend("rival"), "lib")

test_that("our libraries win over rivals on LD_LIBRARY_PATH, which a plain dlopen takes", {
  home <- local_copy(ours, "with spaces")
  result <- load_stand_ins(home, rival)
  expect_identical(parse_report(result$report), all_ours(cuda_chain))
  expect_false(any(startsWith(result$loaded, rival)))
  expect_true(all(file.exists(result$loaded)))
  expect_identical(result[c("skipped", "left")], list(skipped = character(), left = character()))

  control <- parse_report(load_stand_ins(home, rival, plain = TRUE)$report)
  expect_identical(names(control)[control == "rival"], cuda_chain[-1L])
})

test_that("cuDNN's parts win over rivals that have the fuller names", {
  for (fuller in cudnn_names[1:2]) {
    system <- withr::local_tempdir()
    file.copy(file.path(rival, "libcudnn_adv.so.9"), file.path(system, fuller))
    expect_identical(parse_report(load_stand_ins(ours, system)$report), all_ours(cuda_chain))
  }
  # Preloading by full path is not enough.
  parts <- file.path(ours, "lib", c("libcudnn_graph.so.9", "libcudnn_adv.so.9"))
  control <- load_stand_ins(ours, system, first = parts, plain = TRUE)
  expect_identical(parse_report(control$report)[["cudnn_adv"]], "rival")
})

test_that("cuDNN's parts are preloaded for a CUDA backend alone, and bystanders never", {
  loaded <- load_stand_ins(ours)$loaded
  expect_setequal(stand_in_name(basename(loaded[startsWith(loaded, ours)])), cuda_chain)

  home <- local_copy(ours)
  build_stand_in(file.path(home, "lib", "liblantern.so"), "ours", "libtorch_cpu.so")
  loaded <- load_stand_ins(home)$loaded
  expect_setequal(stand_in_name(basename(loaded[startsWith(loaded, home)])), cuda_chain[1:3])
})

test_that("pip's layout loads: NVIDIA's libraries in folders of their own, lantern elsewhere", {
  root <- normalizePath(withr::local_tempdir())
  cudnn <- build_cudnn(file.path(root, "nvidia", "cudnn", "lib"), "ours")
  lib <- local_copy(file.path(ours, "lib"), "lib")
  unlink(Sys.glob(file.path(lib, c("libcudnn*", "liblantern.so"))))
  dir.create(file.path(root, "torch"))
  file.copy(lib, file.path(root, "torch"), recursive = TRUE)
  lib <- file.path(root, "torch", "lib")
  build_stand_in(
    file.path(lib, "libtorch_cuda.so"), "ours", cudnn,
    run_path = "$ORIGIN/../../nvidia/cudnn/lib:$ORIGIN"
  )
  home <- file.path(root, "backend")
  needs <- file.path(lib, c("libtorch_cpu.so", "libtorch_cuda.so"))
  build_stand_in(file.path(home, "lib", "liblantern.so"), "ours", needs, run_path = lib)
  expect_identical(parse_report(load_stand_ins(home, rival)$report), all_ours(cuda_chain))

  # Once libtorch has moved, the manifest alone says where it is.
  build_stand_in(file.path(home, "lib", "liblantern.so"), "ours", needs)
  writeLines("Libraries: ../torch/lib", file.path(home, "backend.dcf"))
  expect_identical(parse_report(load_stand_ins(home)$report), all_ours(cuda_chain))
})

test_that("NVRTC finds built-ins whose file lacks the version, as in the official zips", {
  home <- local_copy(ours)
  in_lib <- function(file, ...) build_stand_in(file.path(home, "lib", file), "ours", ...)
  in_lib("libnvrtc-builtins.so", soname = "libnvrtc-builtins.so.12.4")
  in_lib("libtorch_cuda.so", late = "libnvrtc-builtins.so.12.4")
  expect_identical(parse_report(load_stand_ins(home)$report)[["nvrtc_builtins"]], "ours")
  control <- load_stand_ins(home, plain = TRUE)
  expect_identical(parse_report(control$report)[["nvrtc_builtins"]], "absent")
})

test_that("a cuDNN that was loaded first is not given our parts", {
  result <- load_stand_ins(ours, first = file.path(rival, "libcudnn.so.9"))
  report <- parse_report(result$report)
  expect_identical(names(report)[report == "rival"], cuda_chain[5:7])
  expect_match(result$skipped, paste0(rival, "/libcudnn.so.9 was loaded first"), fixed = TRUE)
})

test_that("a part of cuDNN that cannot load is recorded, and the backend still loads", {
  home <- local_copy(ours)
  unlink(file.path(home, "lib", "libcudnn_graph.so.9"))
  result <- load_stand_ins(home)
  expect_identical(parse_report(result$report)[["torch_cpu"]], "ours")
  expect_match(result$skipped, "libcudnn_adv.so.9 was not preloaded: libcudnn_graph.so.9: cannot")
})

test_that("the real libtorch computes with rivals of it and of its BLAS on LD_LIBRARY_PATH", {
  system <- local_copy(rival)
  build_stand_in(file.path(system, "libmkl_core.so.2"), "rival")
  withr::local_envvar(LD_LIBRARY_PATH = paste0(system, ":", Sys.getenv("LD_LIBRARY_PATH")))
  result <- in_new_process(function() {
    x <- torch_ones(64, 64)
    list(value = x$mm(x)[1, 1]$item(), loaded = torch:::loaded_libraries())
  })
  expect_identical(result$value, 64)
  expect_false(any(startsWith(result$loaded, system)))
})

test_that("a missing library is named, with the remedy for its kind", {
  home <- local_copy(ours)
  in_lib <- function(file, ...) build_stand_in(file.path(home, "lib", file), "ours", ...)
  in_lib("libcuda.so.0")
  in_lib("libcudnn.so.9", "libcuda.so.0")
  remedies <- c(
    libcuda.so.0 = "Install the driver", libcudnn.so.9 = "copy that library into",
    libtorch_cpu.so = "correct the line `Libraries:`"
  )
  for (file in names(remedies)) {
    unlink(file.path(home, "lib", file))
    error <- load_stand_ins(home)$error
    expect_match(error, paste0("needs the library '", file, "'"), fixed = TRUE)
    expect_match(error, paste0("loader said: ", file, ": cannot open"), fixed = TRUE)
    expect_match(error, remedies[[file]], fixed = TRUE)
  }
})

test_that("a library that is cut short, or is no library, is an error and not a crash", {
  home <- local_copy(ours)
  path <- file.path(home, "lib", "libc10.so")
  writeBin(readBin(path, "raw", 5000L), path)
  expect_match(load_stand_ins(home)$error, "libc10.so' is damaged .*ends after 5000 bytes.*Unpack")
  writeLines(strrep("<html>", 100L), path)
  expect_match(load_stand_ins(home)$error, "libc10.so' is damaged .*invalid ELF header")
})

test_that("a libtorch that lacks a symbol of lantern's is named with it", {
  home <- local_copy(ours)
  build_stand_in(file.path(home, "lib", "libother.so"), "ours", soname = "libc10.so")
  file.rename(file.path(home, "lib", "libother.so"), file.path(home, "lib", "libc10.so"))
  expect_match(load_stand_ins(home)$error, "does not match.*undefined symbol: c10.*use torch first")
})

test_that("a libstdc++ or a glibc that is too old is named, with the version that is wanted", {
  home <- local_copy(ours)
  need_version <- function(soname, version, folder) {
    script <- withr::local_tempfile(lines = paste(version, "{ global: *; };"))
    future <- build_stand_in(
      file.path(folder, "libfuture.so"), "ours",
      soname = soname, flags = paste0("-Wl,--version-script=", script)
    )
    build_stand_in(file.path(home, "lib", "libc10.so"), "ours", future)
    future
  }
  future <- need_version("libstdc++.so.6", "GLIBCXX_9.9", withr::local_tempdir())
  expect_match(
    load_stand_ins(home)$error,
    "libstdc\\+\\+.so.6', is too old.*GLIBCXX_9.9' not found.*Install a newer libstdc"
  )
  file.copy(future, file.path(home, "lib", "libstdc++.so.6"))
  expect_match(
    load_stand_ins(home)$error, paste0("LD_PRELOAD='", home, "/lib/libstdc++.so.6' R"),
    fixed = TRUE
  )
  need_version("libm.so.6", "GLIBC_9.9", withr::local_tempdir())
  expect_match(load_stand_ins(home)$error, "C library, .*libm.so.6', is too old.*newer Linux")
})

test_that("another libtorch in the process is refused, and the same one is shared", {
  error <- load_stand_ins(ours, first = file.path(rival, "libtorch_cpu.so"))$error
  expect_match(error, paste0("different libtorch, '", rival, "/libtorch_cpu.so'"), fixed = TRUE)
  expect_match(error, paste0("reticulate.*source = \"", dirname(rival), "\""))

  result <- load_stand_ins(ours, first = file.path(ours, "lib", "libtorch_cuda.so"))
  expect_identical(parse_report(result$report), all_ours(cuda_chain))
})

test_that("a scratch folder that cannot be written is named", {
  absent <- withr::local_tempfile()
  failure <- in_new_process(args = list(lantern_path(ours), absent), function(lantern, scratch) {
    .Call(torch:::ffi_backend_load, lantern, "", scratch)$failure
  })
  expect_identical(failure[1:2], c("no_scratch", absent))
  explained <- explain_load_failure(failure[[1L]], failure[[2L]], failure[[3L]], NULL)
  expect_match(explained[["remedy"]], "TMPDIR")
})

test_that("a model trains with another malloc preloaded, and libtorch keeps its own BLAS", {
  for (name in c("libjemalloc.so.2", "libtcmalloc_minimal.so.4")) {
    allocator <- Sys.glob(file.path("/usr/lib/*", name))
    skip_if(length(allocator) == 0L, paste(name, "is not installed"))
    # A BLAS that comes before all others, and ends the process.
    source <- withr::local_tempfile(
      fileext = ".c", lines = c("#include <stdlib.h>", "void sgemm_(void) { abort(); }")
    )
    blas <- withr::local_tempfile(fileext = ".so")
    run_or_stop("cc", "-shared", "-fPIC", "-o", blas, source)
    withr::local_envvar(LD_PRELOAD = paste(allocator[[1L]], blas))
    slope <- in_new_process(function() {
      x <- torch_eye(64)
      layer <- nn_linear(64, 64, bias = FALSE)
      optimizer <- optim_sgd(layer$parameters, lr = 0.5)
      nnf_mse_loss(layer(x), 3 * x, reduction = "sum")$backward()
      optimizer$step()
      torch_load(torch_serialize(layer))$weight[1, 1]$item()
    })
    expect_equal(slope, 3, tolerance = 1e-5)
  }
})

test_that("libtorch can print in a C++ program that has its own copy of std::cout", {
  folder <- withr::local_tempdir()
  source <- withr::local_tempfile(fileext = ".cpp", lines = c(
    "#include <iostream>",
    'extern "C" void Rf_mainloop();',
    'extern "C" int Rf_initialize_R(int, char**);',
    "int main(int count, char** arguments) {",
    '  std::cout << "host" << std::endl;',
    "  Rf_initialize_R(count, arguments);",
    "  Rf_mainloop();",
    "}"
  ))
  skip_if_not(file.exists(file.path(R.home("lib"), "libR.so")), "R has no shared library")
  host <- file.path(folder, "host")
  run_or_stop("c++", "-fno-pic", "-no-pie", "-o", host, source, "-L", R.home("lib"), "-lR")
  script <- withr::local_tempfile(lines = r"(
    invisible(torch::jit_compile("def shout():\n  print(6 * 7)\n  return 1")$shout())
  )")
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"))
  expect_match(run_or_stop(host, "--vanilla", "--no-echo", paste0("--file=", script)), "host\n42")
})
