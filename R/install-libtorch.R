# Recognises a libtorch on disk. lantern/cmake/identify.cmake does the same where there is CMake.

# The folder with libtorch's `lib` and `include`, in or under the first of `folders` that has one.
libtorch_prefix <- function(folders) {
  for (folder in folders) {
    pythons <- list.files(file.path(folder, "lib"), "^python3", full.names = TRUE)
    candidates <- c(
      folder, file.path(folder, c("libtorch", "Library")),
      file.path(c(pythons, file.path(folder, "Lib")), "site-packages", "torch")
    )
    for (prefix in candidates) {
      library <- file.path(libtorch_libraries(prefix), library_file("torch_cpu"))
      if (!file.exists(library)) next
      # conda's Python package has only links to its environment's libtorch.
      linked <- dirname(dirname(normalizePath(library, "/")))
      if (!has_libtorch_headers(prefix) && has_libtorch_headers(linked)) prefix <- linked
      return(normalizePath(prefix, "/"))
    }
  }
  NULL
}

# conda keeps Windows DLLs apart from their import libraries.
libtorch_libraries <- function(prefix) {
  file.path(prefix, if (file.exists(file.path(prefix, "bin", "torch_cpu.dll"))) "bin" else "lib")
}

has_libtorch_headers <- function(prefix) {
  file.exists(file.path(prefix, "include/ATen/core/Tensor.h"))
}

# Its `kind`, which is "cuda" if nothing says which, and its `version`, which may be NULL.
identify_libtorch <- function(prefix) {
  text_of <- function(files) {
    unlist(lapply(file.path(prefix, files), function(file) or_null(readLines(file, 200L))))
  }
  statements <- c(
    list.files(file.path(prefix, c(".", ".."), "conda-meta"), "^libtorch-[0-9]"),
    text_of(c("build-version", "version.py"))
  )
  header <- text_of(
    file.path("include/torch", c("csrc/api/include/torch", "headeronly"), "version.h")
  )
  numbers <- first_groups("^#define TORCH_VERSION_(?:MAJOR|MINOR|PATCH) ([0-9]+)", header)
  versions <- c(
    if (length(numbers) == 3L) paste(numbers, collapse = "."),
    first_groups("^(?:libtorch-|__version__ = .)?([0-9]+\\.[0-9]+\\.[0-9]+)", statements)
  )
  cuda <- c(
    first_groups("(?:-cuda|\\+cu)([0-9]{3})", statements),
    sub(".", "", first_groups("^cuda[^=]*= *'([0-9]+\\.[0-9])", statements), fixed = TRUE)
  )
  has_cuda <- file.exists(file.path(libtorch_libraries(prefix), library_file("torch_cuda")))
  list(
    kind = if (!has_cuda) "cpu" else if (length(cuda) > 0L) paste0("cu", cuda[[1L]]) else "cuda",
    version = if (length(versions) > 0L) versions[[1L]]
  )
}

first_groups <- function(pattern, lines) {
  lines <- grep(pattern, lines, value = TRUE, perl = TRUE, useBytes = TRUE)
  sub(paste0("^.*?", pattern, ".*$"), "\\1", lines, perl = TRUE, useBytes = TRUE)
}

# A repository's zip has libraries alone, so what they leave open comes from the plan, the file's
# name or the user.
describe_planned_libtorch <- function(prefix, plan) {
  found <- identify_libtorch(prefix)
  name <- basename(plan$archive$address %||% "")
  # A libtorch that the user names outranks the kind that suits the machine.
  wanted <- list(
    kinds = plan$kind %||% if (isTRUE(plan$request$is_exact)) plan$request$kinds,
    version = plan$version %||% plan$request$version
  )
  if (found$kind == "cuda") {
    named <- first_groups("libtorch-(cu[0-9]{3})-", name)
    found$kind <- Find(is_cuda_kind, c(plan$archive$kind, named, wanted$kinds, "cuda"))
  }
  found$version <- c(
    found$version, plan$archive$version, first_groups("-([0-9]+\\.[0-9]+\\.[0-9]+)", name),
    wanted$version, NA
  )[[1L]]
  refuse <- function(...) install_error("not_libtorch", "The libtorch from ", plan$origin, ...)
  if (is.na(found$version)) refuse(" does not state its version. Give it as `version`.")
  if (!is_usable_libtorch(found$version)) {
    refuse(" is version ", found$version, ". Get ", oldest_libtorch, " or a later one.")
  }
  if (!meets_request(wanted, found$kind, found$version)) {
    refuse(
      " is ", found$kind, "-", found$version, ", but ", request_text(wanted), " was asked for. ",
      "Name another, or leave out the kind (the variable `CUDA` too) and the version."
    )
  }
  c(found, list(prefix = prefix))
}
