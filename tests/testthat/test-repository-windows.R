# The real tools/lib/repository.R and R's own install.packages(), each told that it is on Windows.
# The DLLs are stand-ins, and so is the unpacking, whose code only R for Windows has.

skip_unless_linux()
skip_if(!nzchar(Sys.which("zip")), "zip is not installed")

folder <- normalizePath(withr::local_tempdir())
built <- file.path(folder, "built")
package <- make_tree(file.path(built, "torch"), c(
  DESCRIPTION = system.file("DESCRIPTION", package = "torch"),
  `Meta/package.rds` = system.file("Meta", "package.rds", package = "torch"),
  `lantern/cu124-2.6.0/lib/lantern.dll` = "lantern",
  `lantern/cu124-2.6.0/backend.dcf` = "Kind: cu124\nLibtorch: 2.6.0\nLibraries: C:/libtorch/lib"
))
# CRAN's binaries for Windows have this file.
file.copy(find.package("R6"), built, recursive = TRUE)
tools:::.installMD5sums(file.path(built, "R6"))

cudnn <- c("adv", "cnn", "engines_precompiled", "engines_runtime_compiled", "graph", "heuristic")
dlls <- c(
  "c10.dll", "torch_cpu.dll", "torch_cuda.dll", "cublasLt64_12.dll", "nvrtc64_120_0.dll",
  "nvrtc-builtins64_124.dll", paste0("cudnn_", c(cudnn, "ops"), "64_9.dll")
)
libtorch <- make_tree(file.path(folder, "libtorch"), under("lib", stats::setNames(dlls, dlls)))

write_windows_repository <- function(out) {
  scratch <- withr::local_tempdir()
  profile <- file.path(scratch, "profile.R")
  writeLines(".Platform$OS.type <- 'windows'", profile)
  withr::local_envvar(R_PROFILE_USER = profile)
  settings <- c(
    package = package, libtorch = libtorch, out = out, scratch = scratch,
    licences = make_tree(file.path(scratch, "licences"), c(LICENSE = "PyTorch's")),
    own_licence = source_path("LICENSE.md"), with = "", url = "", compression = "0",
    guides = "", backend_only = "false"
  )
  run_or_stop(
    file.path(R.home("bin"), "Rscript"), source_path("tools", "lib", "repository.R"),
    paste0(names(settings), "=", settings)
  )
  out
}

repository <- write_windows_repository(file.path(folder, "repository"))

# Gives what R printed. A warning is an error.
install_as_on_windows <- function(code, address, library) {
  callr::r(args = list(code, address, library), function(code, address, library) {
    .libPaths(library, include.site = FALSE)
    unpack <- function(pkgs, lib, contriburl, available, ...) {
      zips <- utils::download.packages(
        pkgs, tempdir(), available,
        contriburl = contriburl, type = "win.binary", quiet = TRUE
      )
      for (zip in zips[, 2L]) utils::unzip(zip, exdir = lib)
      for (name in pkgs) tools::checkMD5sums(name, file.path(lib, name))
    }
    assign(".install.winbinary", unpack, globalenv())
    # On Windows, its .onLoad() asks for the code page.
    loadNamespace("tools")
    windows <- list(OS.type = "windows", pkgType = "win.binary")
    unlockBinding(".Platform", baseenv())
    assign(".Platform", utils::modifyList(.Platform, windows), baseenv())
    options(pkgType = "both", warn = 2L)
    utils::capture.output(eval(str2lang(code), list(ADDRESS = address)))
  })
}

test_that("the README's line installs torch and all its imports, with no complaint", {
  line <- grep('^install.packages\\("torch"', readLines(source_path("README.md")), value = TRUE)
  expect_length(line, 1L)
  known <- utils::installed.packages()
  needs <- tools::package_dependencies("torch", known, c("Depends", "Imports"), TRUE)$torch
  needs <- setdiff(needs, rownames(utils::installed.packages(.Library)))

  for (address in c(local_http_server(repository)$url, paste0("file://", repository))) {
    library <- withr::local_tempdir()
    expect_identical(install_as_on_windows(line, address, library), character())
    expect_setequal(list.files(library), c("torch", needs))
    backend <- file.path(library, "torch", "lantern", "cu124-2.6.0")
    expect_setequal(list.files(read_backend(backend, "package")$libraries), c("lantern.dll", dlls))
  }
})

test_that("a repository for Linux or for another R keeps its index", {
  for (other in c("src/contrib/torch_1.1.0.tar.gz", "bin/windows/contrib/4.1/torch_1.1.0.zip")) {
    files <- stats::setNames(c("archive", "Package: torch"), c(other, "src/contrib/PACKAGES"))
    out <- make_tree(withr::local_tempdir(), files)
    expect_error(write_windows_repository(out), "for another system or version of R")
    expect_setequal(list.files(out, recursive = TRUE), names(files))
  }
})
