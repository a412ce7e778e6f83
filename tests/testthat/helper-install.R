# An installer's surroundings, with nothing in them but what a test puts there.

local_swap <- function(name, value, env = parent.frame()) {
  before <- package_env[[name]]
  utils::assignInNamespace(name, value, "torch")
  withr::defer(utils::assignInNamespace(name, before, "torch"), envir = env)
}

# An empty home, a repository and a mirror on loopback, and no Python, conda or compiler on PATH.
# Unless `tries`, a staged backend counts as working, which saves starting a process.
local_install_site <- function(tries = FALSE, env = parent.frame()) {
  skip_unless_linux()
  stand_in_libtorch()
  root <- normalizePath(withr::local_tempdir(.local_envir = env))
  site <- as.list(file.path(root, c("my home", "served", "bin", "files")))
  names(site) <- c("home", "served", "bin", "files")
  for (folder in site[-1L]) dir.create(folder)
  site$path <- Sys.getenv("PATH")
  link_programs(site, c("sh", "sed", "uname", "rm", "which", "grep", "expr", "sha256sum"))
  site$server <- local_http_server(site$served, env)
  site$backends <- file.path(site$served, "backends", backend_platform())
  withr::local_options(torch.repository = NULL, .local_envir = env)
  withr::local_envvar(
    TORCH_HOME = site$home, TORCH_REPOSITORY = site$server$url, PATH = site$bin, CUDA = "cpu",
    TORCH_MIRROR = paste0(site$server$url, "/official"), R_USER_DATA_DIR = file.path(root, "user"),
    TORCH_URL = NA, TORCH_INSTALL = NA, RETICULATE_PYTHON = NA, VIRTUAL_ENV = NA,
    CONDA_PREFIX = NA, CXX = NA, .local_envir = env
  )
  local_swap("loaded_backend", new.env(), env)
  local_swap("download_pauses", c(0, 0, 0), env)
  local_swap("least_bytes", function(kind) 0, env)
  if (!tries) local_swap("load_trouble", function(folder) NULL, env)
  site
}

link_programs <- function(site, names) {
  programs <- withr::with_envvar(c(PATH = site$path), Sys.which(names))
  file.symlink(programs[nzchar(programs)], site$bin)
}

add_program <- function(site, name, ...) {
  path <- file.path(site$bin, name)
  writeLines(c("#!/bin/sh", paste0("PATH=", shQuote(site$path)), ...), path)
  Sys.chmod(path, "755")
}

# The files of a small backend that works: the real lantern, and a libtorch_cpu that only needs the
# real one. Made once, before anything hides the backend under test.
stand_in_libtorch <- function() {
  folder <- file.path(tempdir(), "stand-in-libtorch")
  files <- list(
    libtorch = file.path(folder, "libtorch_cpu.so"), lantern = file.path(folder, "liblantern.so"),
    filler = file.path(folder, "filler")
  )
  if (file.exists(files$filler)) return(files)
  backend <- chosen_backend()
  dir.create(folder, showWarnings = FALSE)
  # The linker records the name of an empty library, which is the real one's full path.
  name <- file.path(folder, "name.so")
  link <- function(...) run_or_stop("cc", "-shared", "-x", "c", "/dev/null", "-x", "none", ...)
  link("-o", name, paste0("-Wl,-soname,", file.path(backend$libraries, "libtorch_cpu.so")))
  link("-o", files$libtorch, "-Wl,--no-as-needed", name)
  file.copy(lantern_path(backend$path), files$lantern)
  writeBin(withr::with_seed(1, as.raw(sample(0:255, 3e5, TRUE))), files$filler)
  files
}

# `entries` are named by their paths. Each is a file's absolute path, or the text itself.
make_zip <- function(path, entries) {
  dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
  run_or_stop(test_python(), "-I", "-S", "-c", paste(
    "import sys, zipfile",
    "with zipfile.ZipFile(sys.argv[1], 'w') as archive:",
    "  for name, value in zip(sys.argv[2::2], sys.argv[3::2]):",
    "    data = open(value, 'rb').read() if value.startswith('/') else value",
    "    archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)",
    sep = "\n"
  ), path, rbind(names(entries), entries))
  path
}

make_tree <- function(folder, entries) {
  for (name in names(entries)) {
    path <- file.path(folder, name)
    dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
    value <- entries[[name]]
    if (startsWith(value, "/")) file.copy(value, path) else writeLines(value, path)
  }
  folder
}

libtorch_entries <- function(kind = "cpu") {
  files <- stand_in_libtorch()
  c(
    `lib/libtorch_cpu.so` = files$libtorch, `lib/filler` = files$filler,
    if (kind != "cpu") c(`lib/libtorch_cuda.so` = "not loaded")
  )
}

lantern_entries <- function() c(`lib/liblantern.so` = stand_in_libtorch()$lantern)

under <- function(top, entries) stats::setNames(entries, file.path(top, names(entries)))

# As in PyTorch's own zips.
official_entries <- function(kind = "cpu", version = "2.6.0") {
  under("libtorch", c(
    libtorch_entries(kind),
    `build-version` = paste0(version, "+", kind), `include/ATen/core/Tensor.h` = ""
  ))
}

# Adds one zip to the repository, and gives its path. `...` replaces fields of its record.
publish_part <- function(site, part, kind = "cpu", version = "2.6.0", entries = NULL, ...) {
  entries <- entries %||% if (part == "lantern") lantern_entries() else libtorch_entries(kind)
  file <- sprintf("%s-%s-%s-%s.zip", part, kind, version, backend_platform())
  path <- make_zip(file.path(site$backends, file), entries)
  record <- utils::modifyList(list(...), x = list(
    File = file, Part = part, Kind = kind, Libtorch = version,
    Package = if (part == "lantern") getNamespaceVersion("torch")[[1L]] else "",
    Bytes = sprintf("%.0f", file.size(path)),
    Unpacked = sprintf("%.0f", sum(sapply(with_reader(path, read_zip_directory), `[[`, "size"))),
    SHA256 = substr(run_or_stop("sha256sum", path), 1L, 64L)
  ))
  lines <- c(paste0(names(record), ": ", record), "")
  cat(lines, file = file.path(site$backends, "manifest.dcf"), sep = "\n", append = TRUE)
  path
}

# Gives the path of the libtorch zip, which `...` is for.
publish_both_parts <- function(site, kind = "cpu", version = "2.6.0", ...) {
  publish_part(site, "lantern", kind, version)
  publish_part(site, "libtorch", kind, version, ...)
}

clear_repository <- function(site) unlink(site$backends, recursive = TRUE)

# The value of `code`, with all its messages as the attribute "said".
quietly <- function(code) {
  said <- character()
  value <- withCallingHandlers(code, message = function(message) {
    said <<- c(said, conditionMessage(message))
    tryInvokeRestart("muffleMessage")
  })
  structure(list(value), said = paste(said, collapse = ""))
}

installed_name <- function(code) basename(quietly(code)[[1L]])

said_by <- function(code) attr(quietly(code), "said")

home_contents <- function(site) {
  files <- list.files(site$home, recursive = TRUE, full.names = TRUE)
  tools::md5sum(files)
}

# The failure must be classed and explained, and leave the backends as they were and no debris.
expect_install_error <- function(site, code, cause, pattern) {
  before <- home_contents(site)
  error <- expect_error(quietly(code), pattern, class = paste0("torch_install_", cause))
  expect_s3_class(error, "torch_install_error")
  expect_identical(home_contents(site), before)
  expect_false(dir.exists(file.path(site$home, ".install", "scratch")))
}

stand_in_gpus <- function(..., cuda = 12040L, problem = "", lists_gpus = TRUE) {
  gpus <- lapply(c(...), function(capability) {
    list(name = paste("Model", capability), capability = as.integer(capability))
  })
  list(problem = problem, cuda_version = cuda, lists_gpus = lists_gpus, gpus = gpus)
}
