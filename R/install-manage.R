#' List, choose and remove backends
#'
#' @description
#' You can have several [backends][torch_is_installed] side by side, such as one for the CPU and one
#' for a GPU.
#'
#' * `torch_backends()` lists them.
#' * `torch_use_backend()` chooses the one to use, in this session and in later ones. The choice
#'   lasts until the next [install_torch()].
#' * `torch_remove_backend()` deletes the folder of one.
#'
#' @details
#' If you have chosen none, torch prefers a CUDA backend to a CPU one, and then the latest libtorch.
#'
#' A session that has already loaded a backend keeps it until R restarts. To choose a backend for
#' one process only, set the variable `TORCH_HOME` to its folder.
#'
#' You cannot remove the backend that this session has loaded, or one that came inside the package.
#' If a backend uses a libtorch from elsewhere, such as PyTorch's, that libtorch is not deleted.
#'
#' @param backend A `name` or a `path` from `torch_backends()`. With `NULL`, `torch_use_backend()`
#'   forgets your choice.
#' @return `torch_backends()` gives a data frame with a row for each backend, the preferred one
#'   first. Its columns are:
#' * `name`: such as `"cu124-2.6.0"`.
#' * `kind`: `"cpu"`, or the version of CUDA, such as `"cu124"`.
#' * `libtorch`: the version of libtorch.
#' * `active`: `TRUE` for the backend that this session has loaded, or will load.
#' * `place`: where it was found, which is `"TORCH_HOME"`, `"package"` or `"user"`. While
#'   `TORCH_HOME` is set, backends in the other places are not used.
#' * `path`: its folder.
#'
#' The other two give the backend's folder, invisibly.
#' @examples
#' backends <- torch_backends()
#' backends
#'
#' # These change your installation. To run one, put in a name from the table.
#' wanted <- "name of a backend"
#' if (interactive() && wanted %in% backends$name) torch_use_backend(wanted)
#'
#' unwanted <- "name of a backend"
#' if (interactive() && unwanted %in% backends$name) torch_remove_backend(unwanted)
#' @seealso `vignette("installation", package = "torch")`.
#' @concept installing
#' @export
torch_backends <- function() {
  found <- installed_backends()
  data.frame(
    name = basename(found$path), found[c("kind", "libtorch")],
    active = found$path %in% chosen_backend()$path, found[c("place", "path")]
  )
}

#' @rdname torch_backends
#' @export
torch_use_backend <- function(backend) {
  path <- if (!is.null(backend)) named_backends(backend)[[1L]]
  if (!is.null(path) && !path %in% backend_field(find_backends(searched_homes()), "path")) {
    value_error(
      "The backend '", path, "' cannot be used while `TORCH_HOME` names another folder. ",
      "Run `Sys.unsetenv(\"TORCH_HOME\")` first, and take it out of `.Renviron`."
    )
  }
  save_backend_choice(path)
  path <- next_backend()$path
  if (!is.null(path)) tell_of_backend_in_use(path, inform_restart = TRUE)
  invisible(path)
}

#' @rdname torch_backends
#' @export
torch_remove_backend <- function(backend) {
  paths <- named_backends(backend)
  path <- Find(function(path) dirname(path) == install_home(), paths)
  if (is.null(path)) {
    value_error(
      "Only backends inside '", install_home(), "' can be removed, and `backend` is '", paths[[1L]],
      "'. One that came with the package goes with it. For another, set `TORCH_HOME` to the ",
      "folder above it."
    )
  }
  if (identical(path, loaded_backend$backend$path)) {
    install_error(
      "in_use", "Cannot remove '", path, "': this session has loaded it. Restart R, and remove it ",
      "before you use torch."
    )
  }
  with_install_lock(function() {
    move_installed(path, file.path(new_install_scratch(), "removed"))
    if (path %in% saved_backend_choice()) save_backend_choice(NULL)
    delete_installed(install_work("downloads"))
  })
  message("Removed '", path, "'.")
  invisible(path)
}

named_backends <- function(backend) {
  check_string(backend)
  paths <- installed_backends()$path
  resolve <- function(path) normalizePath(path, "/", mustWork = FALSE)
  named <- paths[basename(paths) == backend | resolve(paths) == resolve(backend)]
  if (length(named) == 0L) {
    installed <- if (length(paths) > 0L) toString(quoted(unique(basename(paths)))) else "none is"
    wrong_value(backend, "backend", paste0("an installed backend (", installed, ")"))
  }
  named
}

save_backend_choice <- function(path) {
  file <- backend_choice_file()
  if (!is.null(path)) {
    make_install_folder(dirname(file))
    write_install_file(paste("Backend:", path), file)
  } else if (unlink(file, expand = FALSE) != 0L) {
    disk_error(file)
  }
}

tell_of_backend_in_use <- function(path, inform_restart) {
  loaded <- loaded_backend$backend
  is_current <- is.null(loaded) ||
    (loaded$path == path && identical(loaded_backend$modified, file.mtime(lantern_path(path))))
  if (is_current) {
    message("torch uses the backend '", path, "'.")
  } else if (inform_restart) {
    message("Restart R to use the backend '", path, "': this session has already loaded another.")
  }
}
