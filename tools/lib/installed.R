# Usage: installed.R STEP ARGUMENT...
# What tools/check-install, tools/build-repo and the release workflow do and assert in R.

own_libraries <- function() setdiff(.libPaths(), normalizePath(.Library, "/"))

install <- function(address) {
  stopifnot(
    "the user is root" = Sys.info()[["effective_user"]] != "root",
    "a build tool is on PATH" = !nzchar(Sys.which(c("cc", "gcc", "g++", "make", "cmake", "conda")))
  )
  install_into_empty_library(address)
}

install_folder <- function(folder) {
  install_into_empty_library(paste0("file:///", sub("^/", "", normalizePath(folder, "/"))))
}

install_into_empty_library <- function(address) {
  stopifnot("a library is not empty" = length(list.files(own_libraries())) == 0L)
  # install.packages() only warns when it fails.
  options(timeout = 3600, warn = 2)
  utils::install.packages("torch", repos = address)
  stopifnot("torch lacks an import" = requireNamespace("torch"))
  utils::install.packages("luz", repos = address)
}

# What a reader of the installed package finds. `...` are the names of the guides' sources.
has_guides <- function(...) {
  listed <- utils::browseVignettes("torch")$torch
  pages <- file.path(listed[, "Dir"], "doc", listed[, "PDF"])
  first <- readLines(system.file("doc", "torch.html", package = "torch"))
  index <- readLines(system.file("html", "00Index.html", package = "torch"))
  stopifnot(
    "a guide is not listed" = setequal(listed[, "File"], c(...)),
    "a guide has no page" = file.exists(pages),
    "the guides show no output" = any(grepl("#&gt; ", first, fixed = TRUE)),
    "the guides show no plot" = any(grepl("data:image/png", first, fixed = TRUE)),
    "the index of the help lacks the guides" = any(grepl("../doc/index.html", index, fixed = TRUE))
  )
  cat("browseVignettes() lists", nrow(listed), "guides\n")
}

# With no repository, no other torch can come in.
install_git <- function(address, ...) {
  remotes::install_git(address, dependencies = FALSE, repos = NULL, INSTALL_opts = c(...))
}

backend_in <- function(folder) {
  backend <- torch::torch_install_path()
  if (!startsWith(backend, normalizePath(folder, "/"))) stop("The backend in use is ", backend)
  # MKL loads its kernels for these on first use.
  x <- matrix(seq_len(64 * 64) / 4096, 64)
  product <- torch::torch_tensor(x)$mm(x)$log()
  stopifnot(all.equal(torch::as_array(product), log(x %*% x), tolerance = 1e-5))
  invisible(backend)
}

has_parts <- function(...) {
  lacking <- Filter(Negate(torch::torch_distributed_is_available), c(...))
  if (length(lacking) > 0L) stop("lantern was built without ", toString(lacking), call. = FALSE)
}

# On macOS, libtorch must use R's OpenMP if there is one.
shares_openmp <- function() {
  torch::torch_ones(1e6)$sum()
  copies <- grep("/libomp\\.dylib$", torch:::loaded_libraries(), value = TRUE)
  own <- file.path(R.home("lib"), "libomp.dylib")
  if (file.exists(own)) stopifnot(identical(normalizePath(copies), normalizePath(own)))
}

self_contained <- function(kind, folder) {
  backend <- backend_in(folder)
  loaded <- normalizePath(torch:::loaded_libraries())
  places <- paste0(normalizePath(c(backend, .libPaths(), R.home(), "/usr/lib", "/lib")), "/")
  strays <- Filter(function(path) !any(startsWith(path, places)), loaded)
  if (length(strays) > 0L) stop("These came from elsewhere: ", toString(strays))
  expected <- c("liblantern", "libtorch_cpu", "libc10")
  if (kind != "cpu") {
    expected <- c(expected, "libtorch_cuda", "libcudart", "libcublas", "libcudnn_cnn", "libnvrtc")
  }
  bundled <- sub("[-.].*", "", basename(loaded[startsWith(loaded, backend)]))
  stopifnot(
    "the backend is of another kind" = startsWith(basename(backend), kind),
    "a library is not the backend's own" = expected %in% bundled,
    "a library could not be preloaded" = length(torch:::skipped_libraries()) == 0L,
    "the licences are missing" = length(list.files(file.path(backend, "licenses"))) > 1L
  )
  cat("Loaded", length(bundled), "libraries from", backend, "\n")
}

# From the address that the package recorded, into TORCH_HOME, which hides the package's own.
install_backend <- function(kind) {
  stopifnot(!torch::torch_is_installed())
  torch::install_torch_backend(kind, source = "repository")
  self_contained(kind, Sys.getenv("TORCH_HOME"))
}

arguments <- commandArgs(trailingOnly = TRUE)
invisible(do.call(arguments[[1L]], as.list(arguments[-1L])))
