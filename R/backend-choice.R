# The backends on disk, and which of them is used. A backend is a folder with lantern in its `lib`,
# and a manifest, `backend.dcf`. A home is a backend, or a folder of them, or both.

#' Find the installed backend
#'
#' @description
#' torch needs a backend to compute. A backend is two compiled libraries: libtorch, which does the
#' work, and lantern, which connects it to R. Without one, you can load the package and define
#' classes, but you cannot make a tensor.
#'
#' * `torch_is_installed()` tells whether there is a backend. Use it to skip examples and tests
#'   where there is none.
#' * `torch_install_path()` gives the backend's folder.
#'
#' [install_torch()] installs a backend, and [torch_use_backend()] chooses among several.
#'
#' @section Where torch looks:
#' Each backend has a folder that is named after its kind and version, such as `cpu-2.6.0` or
#' `cu124-2.6.0`.
#'
#' If the environment variable `TORCH_HOME` is set, torch looks only there. It may name one
#' backend's folder, or a folder that holds several.
#'
#' Otherwise torch looks in the installed package, and in your own folder,
#' `tools::R_user_dir("torch")`. On Windows, your folder is under `LOCALAPPDATA`, and not in the
#' roaming profile.
#'
#' Unless you have chosen one, torch prefers a CUDA backend to a CPU one, and then the latest
#' libtorch. It loads the backend when it first needs it, and keeps it until R ends.
#'
#' @param recheck Ignored. Until a backend is loaded, every call looks for the files again.
#' @param check_writable If `TRUE`, it is an error if you may not write to the folder.
#' @return `torch_is_installed()` gives `TRUE` or `FALSE`. `torch_install_path()` gives a string. If
#'   there is no backend, that is the first folder in which torch looks.
#' @examples
#' torch_is_installed()
#' torch_install_path()
#' @seealso [torch_sitrep()] to find out whether the backend works.
#' @concept installing
#' @export
torch_is_installed <- function(recheck = FALSE) !is.null(chosen_backend())

#' @rdname torch_is_installed
#' @export
torch_install_path <- function(check_writable = FALSE) {
  check_flag(check_writable)
  path <- chosen_backend()$path %||% backend_homes()[[1L]]
  if (check_writable && file.access(if (dir.exists(path)) path else dirname(path), 2L) != 0L) {
    runtime_error("Cannot write to '", path, "'. Set `TORCH_HOME` to a folder that you own.")
  }
  path
}

backend_homes <- function() {
  homes <- c(
    TORCH_HOME = Sys.getenv("TORCH_HOME"),
    package = file.path(getNamespaceInfo(package_env, "path"), "lantern"),
    user = user_backend_home()
  )
  homes <- homes[nzchar(homes)]
  homes[] <- normalizePath(homes, winslash = "/", mustWork = FALSE)
  homes
}

# R's own choice on Windows is in the roaming profile, which may be copied at every login.
user_backend_home <- function() {
  if (is_windows() && !any(nzchar(Sys.getenv(c("R_USER_DATA_DIR", "XDG_DATA_HOME"))))) {
    return(file.path(Sys.getenv("LOCALAPPDATA"), "R", "data", "R", "torch"))
  }
  tools::R_user_dir("torch")
}

library_file <- function(name) {
  switch(Sys.info()[["sysname"]],
    Windows = paste0(name, ".dll"),
    Darwin = paste0("lib", name, ".dylib"),
    paste0("lib", name, ".so")
  )
}

lantern_path <- function(folder = torch_install_path()) {
  file.path(folder, "lib", library_file("lantern"))
}

is_cuda_kind <- function(kind) startsWith(kind, "cu")

# A backend with no manifest, or a damaged one, is judged by its files.
read_backend <- function(path, place) {
  manifest <- read_manifest(file.path(path, "backend.dcf"))
  libraries <- manifest$Libraries %||% "lib"
  if (!grepl("^([/\\\\]|[A-Za-z]:)", libraries)) libraries <- file.path(path, libraries)
  has <- function(name) file.exists(file.path(libraries, library_file(name)))
  kind <- manifest$Kind %||%
    if (has("torch_cuda")) "cuda" else if (has("torch_cpu")) "cpu" else "unknown"
  list(
    path = path, kind = kind, libtorch = manifest$Libtorch %||% NA_character_,
    libraries = libraries, place = place
  )
}

read_manifest <- function(file) {
  ignore <- function(condition) NULL
  fields <- tryCatch(read.dcf(file)[1L, , drop = FALSE], error = ignore, warning = ignore)
  if (is.null(fields)) return(list())
  Encoding(fields) <- "UTF-8"
  fields <- structure(as.list(fields), names = colnames(fields))
  fields[nzchar(fields)]
}

# Every backend, the most preferred first.
find_backends <- function(homes = backend_homes()) {
  backends <- list()
  for (place in names(homes)) {
    folders <- c(homes[[place]], list.files(homes[[place]], full.names = TRUE))
    folders <- folders[file.exists(lantern_path(folders))]
    backends <- c(backends, lapply(folders, read_backend, place = place))
  }
  backends <- backends[!duplicated(backend_field(backends, "path"))]
  if (length(backends) < 2L) return(backends)
  kind <- backend_field(backends, "kind")
  backends[order(
    backend_field(backends, "place") != "TORCH_HOME",
    !backend_field(backends, "path") %in% saved_backend_choice(),
    !is_cuda_kind(kind),
    -version_rank(backend_field(backends, "libtorch")),
    -strtoi(sub("^cu", "", kind), 10L)
  )]
}

backend_field <- function(backends, name) vapply(backends, `[[`, "", name)

version_rank <- function(versions) {
  versions <- numeric_version(versions, strict = FALSE)
  known <- !is.na(versions)
  replace(numeric(length(known)), known, rank(xtfrm(versions[known])))
}

installed_backends <- function() {
  backends <- find_backends()
  fields <- c("path", "kind", "libtorch", "libraries", "place")
  list2DF(sapply(fields, backend_field, backends = backends, simplify = FALSE))
}

# open_backend() fills it.
loaded_backend <- new.env(parent = emptyenv())

# One row of installed_backends() as a list, or NULL. TORCH_HOME is never passed over.
chosen_backend <- function() loaded_backend$backend %||% next_backend()

# The one that a new session would load.
next_backend <- function() {
  backends <- find_backends(searched_homes())
  if (length(backends) > 0L) backends[[1L]]
}

searched_homes <- function() {
  homes <- backend_homes()
  if ("TORCH_HOME" %in% names(homes)) homes["TORCH_HOME"] else homes
}

install_home <- function() utils::tail(unname(searched_homes()), 1L)

backend_choice_file <- function() file.path(install_home(), "choice.dcf")

saved_backend_choice <- function() read_manifest(backend_choice_file())$Backend
