#' Where the backend is
#'
#' torch computes through lantern, a library built on libtorch, which it opens on first use. It
#' looks in the `lib` folder of `TORCH_HOME` if that variable is set, and otherwise in the installed
#' package. The package loads, and classes can be defined, with no backend.
#'
#' @param recheck Ignored: the files are looked for at every call.
#' @param check_writable If `TRUE`, it is an error when the folder cannot be written.
#' @return `torch_is_installed()` gives `TRUE` if there is a backend. `torch_install_path()` gives
#'   the folder where it is looked for.
#' @examples
#' torch_is_installed()
#' @export
torch_is_installed <- function(recheck = FALSE) file.exists(lantern_path())

#' @rdname torch_is_installed
#' @export
torch_install_path <- function(check_writable = FALSE) {
  check_flag(check_writable)
  path <- Sys.getenv("TORCH_HOME")
  if (!nzchar(path)) path <- file.path(getNamespaceInfo(package_env, "path"), "lantern")
  path <- normalizePath(path, winslash = "/", mustWork = FALSE)
  if (check_writable && file.access(if (dir.exists(path)) path else dirname(path), 2L) != 0L) {
    runtime_error("Cannot write to '", path, "'. Set `TORCH_HOME` to a folder that you own.")
  }
  path
}

lantern_path <- function() {
  is_mac <- Sys.info()[["sysname"]] == "Darwin"
  file.path(torch_install_path(), "lib", if (is_mac) "liblantern.dylib" else "liblantern.so")
}

backend_remedy <- paste0(
  "To build one, run `tools/setup` in the package's source folder, or install the package from ",
  "source with the variable `TORCH_LIBTORCH` set to a libtorch folder. To use one built ",
  "elsewhere, set `TORCH_HOME` to the folder that holds its `lib`."
)

# Called from C on first use.
load_backend <- function() {
  path <- lantern_path()
  if (!file.exists(path)) {
    runtime_error(
      "torch has no backend: '", path, "' does not exist.\n", backend_remedy,
      class = "torch_backend_error"
    )
  }
  problem <- .Call(ffi_backend_open, enc2native(path))
  if (!is.null(problem)) {
    runtime_error(
      "torch cannot use the backend '", path, "': ", problem, ".\n", backend_remedy,
      class = "torch_backend_error"
    )
  }
}
