skip_if_not(l10n_info()[["UTF-8"]], "the locale is not UTF-8")
host <- local_windows_host()

# torch_cpu opens `unlisted` late, and the loader does not know that name.
chain <- c(
  "lantern", "torch_cpu", "c10", "unlisted", "torch_cuda", "cudnn", "cudnn_adv", "cudnn_graph"
)

build_backend <- function(copy) {
  lib <- normalizePath(withr::local_tempdir(.local_envir = parent.frame()), "/")
  in_lib <- function(file, ...) build_stand_in(file.path(lib, file), copy, ...)
  in_lib("unlisted.dll")
  in_lib("c10.dll")
  in_lib("torch_cpu.dll", "c10.dll", late = "unlisted.dll")
  in_lib("cudnn_graph64_9.dll")
  in_lib("cudnn_adv64_9.dll", "cudnn_graph64_9.dll")
  in_lib("cudnn64_9.dll", late = "cudnn_adv64_9.dll")
  in_lib("torch_cuda.dll", "cudnn64_9.dll")
  in_lib("lantern.dll", c("torch_cpu.dll", "torch_cuda.dll"))
  lib
}

ours <- build_backend("ours")
rival <- build_backend("rival")

dll <- function(lib, name) windows_path(file.path(lib, paste0(name, ".dll")))

# With forward slashes, as R gives paths.
load_step <- function(lib, libtorch = lib) {
  chartr("\\", "/", c("torch", dll(lib, "lantern"), windows_path(libtorch)))
}

loaded_from <- function(result, lib) {
  inside <- startsWith(result$loaded, chartr("\\", "/", windows_path(lib)))
  stand_in_name(basename(result$loaded[inside]))
}

message_of <- function(result) {
  load_failure_message(list(path = "backend", libraries = "libtorch"), result)
}

test_that("our DLLs win over rivals first on PATH, which a plain LoadLibrary takes", {
  for (name in c("lib", "Zo\u00eb M\u00fcller/\u6a21\u578b (x64)")) {
    lib <- local_copy(ours, name)
    result <- run_host(host, load_step(lib), "report", on_path = c(rival, lib))
    expect_identical(parse_report(result$report), all_ours(chain))
    expect_setequal(loaded_from(result, lib), setdiff(chain, "unlisted"))
    expect_null(result$skipped)
    expect_identical(result$error_mode, "0")

    control <- run_host(host, "plain", dll(lib, "lantern"), "report", on_path = c(rival, lib))
    control <- parse_report(control$report)
    expect_identical(names(control)[control == "rival"], chain[-1L])
  }
})

test_that("searching beside lantern is not enough for a DLL that is opened late", {
  late_copy <- function(...) {
    result <- run_host(host, "beside", dll(ours, "lantern"), "report", ...)
    parse_report(result$report)[c("cudnn", "cudnn_adv")]
  }
  expect_identical(late_copy(), c(cudnn = "ours", cudnn_adv = "absent"))
  expect_identical(late_copy(on_path = rival), c(cudnn = "ours", cudnn_adv = "rival"))
})

test_that("cuDNN's parts win even where a rival outranks PATH: beside the program", {
  program <- local_copy(rival)
  file.copy(host, program)
  result <- run_host(file.path(program, "host.exe"), load_step(ours), "report")
  report <- parse_report(result$report)
  expect_identical(report[names(report) != "unlisted"], all_ours(setdiff(chain, "unlisted")))
})

test_that("libtorch may be in another folder, of which a CPU backend loads only what it needs", {
  lib <- withr::local_tempdir()
  file.copy(file.path(ours, "lantern.dll"), lib)
  result <- run_host(host, load_step(lib, ours), "report", on_path = rival)
  expect_identical(parse_report(result$report), all_ours(chain))

  build_stand_in(file.path(lib, "lantern.dll"), "ours", file.path(ours, "torch_cpu.dll"))
  expect_setequal(loaded_from(run_host(host, load_step(lib, ours)), ours), c("torch_cpu", "c10"))
})

test_that("a cuDNN that was loaded first is not given our parts", {
  result <- run_host(host, "beside", dll(rival, "cudnn64_9"), load_step(ours), "report")
  expect_identical(loaded_from(result, rival), "cudnn")
  expect_false(any(startsWith(loaded_from(result, ours), "cudnn")))
  expect_match(result$skipped, paste(dll(rival, "cudnn64_9"), "was loaded first"), fixed = TRUE)
})

test_that("a part of cuDNN that cannot load is recorded, and the backend still loads", {
  lib <- local_copy(ours)
  unlink(file.path(lib, "cudnn_graph64_9.dll"))
  result <- run_host(host, load_step(lib))
  expect_null(result$cause)
  expect_match(result$skipped, "cudnn_adv64_9.dll was not preloaded (cudnn_graph64_9", fixed = TRUE)
})

test_that("a missing DLL is named, though Windows names none, and PATH does not supply it", {
  lib <- local_copy(ours)
  unlink(file.path(lib, "cudnn64_9.dll"))
  expect_match(
    message_of(run_host(host, load_step(lib), on_path = rival)),
    "needs the library 'cudnn64_9.dll'.*torch_cuda.dll: .*\\(error 126\\).*copy that library"
  )
})

test_that("a damaged DLL, and a lantern that is not ours, are named", {
  lib <- local_copy(ours)
  file.copy(file.path(lib, "c10.dll"), file.path(lib, "lantern.dll"), overwrite = TRUE)
  expect_match(message_of(run_host(host, load_step(lib))), "lantern.dll' has no lantern_get_api")

  lib <- local_copy(ours)
  writeLines(strrep("<html>", 100L), file.path(lib, "c10.dll"))
  expect_match(message_of(run_host(host, load_step(lib))), "c10.dll' is damaged.*error 193")
})

test_that("another libtorch in the process is refused, and the same one is shared", {
  result <- run_host(host, "beside", dll(rival, "torch_cpu"), load_step(ours))
  expect_identical(result$library, dll(rival, "torch_cpu"))
  expect_match(message_of(result), "a different libtorch.*reticulate")

  result <- run_host(host, "beside", dll(ours, "torch_cpu"), load_step(ours), "report")
  expect_identical(parse_report(result$report), all_ours(chain))
})

test_that("the Visual C++ runtime is checked before any of libtorch runs", {
  build_runtime <- function(minor) {
    folder <- normalizePath(withr::local_tempdir(.local_envir = parent.frame()), "/")
    files <- file.path(folder, c("version.rc", "version.o"))
    writeLines(c("1 VERSIONINFO", paste0("FILEVERSION 14,", minor, ",0,0"), "{}"), files[[1L]])
    run_or_stop(mingw("windres"), paste0("--preprocessor=", mingw("cpp")), files)
    build_stand_in(file.path(folder, "msvcp140.dll"), "rival", flags = files[[2L]])
  }
  runtimes <- list(ancient = build_runtime(16), old = build_runtime(29), new = build_runtime(40))
  lib <- local_copy(ours)
  c10 <- build_stand_in(file.path(lib, "c10.dll"), "ours", runtimes$new)
  load_after <- function(runtime) run_host(host, "plain", windows_path(runtime), load_step(lib))

  expect_null(load_after(runtimes$old)$cause)
  result <- load_after(runtimes$ancient)
  expect_identical(result$library, windows_path(runtimes$ancient))
  expect_match(message_of(result), "version 14.16, but .* needs 14.20.*vc_redist.*RStudio")
  expect_length(loaded_from(result, lib), 0L)

  # Marks c10.dll as linked by MSVC 14.41, in the two bytes after the optional header's magic.
  bytes <- readBin(c10, "raw", file.size(c10))
  bytes[readBin(bytes[61:64], "integer") + 27:28] <- as.raw(c(14, 41))
  writeBin(bytes, c10)
  expect_match(message_of(load_after(runtimes$old)), "version 14.29, but the backend needs 14.40")
  expect_null(load_after(runtimes$new)$cause)

  if (!is_windows()) {
    expect_match(
      message_of(run_host(host, load_step(lib))),
      "runtime is not installed \\('msvcp140.dll'.*error 126.*vc_redist"
    )
  }
})
