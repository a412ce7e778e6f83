#' Load a library of operators
#'
#' `torch_load_library()` adds operators that you have written in C++. The library must define them
#' with libtorch's `TORCH_LIBRARY` macro. You then call them through [jit_ops], as
#' `jit_ops$namespace$name()`.
#'
#' The operators have the gradients that the library defines, and [jit_trace()] records them. To use
#' a saved trace that calls them, load the library first.
#'
#' @details
#' Build the library with the flags from [torch_build_flags()]. Build it again whenever the version
#' of libtorch changes. A package should load its library in `.onLoad()`.
#'
#' A library ends the process that loads it if it defines a namespace twice, or declares an operator
#' wrongly. So torch first tries it in another process, which takes about a second. That trial does
#' not test the operators themselves. A fault in one can still crash R.
#'
#' A library stays loaded until R ends. Loading it again, or loading a copy of it, does nothing. The
#' workers of a [dataloader()] and the ranks of [torch_distributed_launch()] load it too, so keep
#' its file in place.
#'
#' @param path The name of the library's file.
#' @return The names of the operators that the library added, invisibly. If it cannot be loaded,
#'   there is an error of class `torch_library_error`, and the session is unchanged.
#' @examplesIf torch_is_installed()
#' # Put in the path of a library that you have built. As it stands, this is an error.
#' path <- file.path(tempdir(), "cube.so")
#' operators <- try(torch_load_library(path))
#'
#' # Call the operator `cube` of the library's namespace `mine`
#' if ("mine::cube" %in% operators) jit_ops$mine$cube(torch_tensor(c(1, 2)))
#' @seealso `vignette("extending", package = "torch")` has the source of such a library, and shows
#'   how to build it.
#' @concept extending
#' @export
torch_load_library <- function(path) {
  if (!utils::file_test("-f", check_string(path)) || file.access(path, 4L) != 0L) {
    library_error(path, "there is no such file, or you may not read it", "Check the path.")
  }
  path <- normalizePath(path, "/")
  library <- list(path = path, stamp = file_stamp(path), digest = unname(tools::md5sum(path)))
  known <- loaded_backend$operator_libraries[[library$digest]]
  if (!is.null(known)) {
    return(invisible(known$operators))
  }
  if (path %in% vapply(loaded_backend$operator_libraries, `[[`, "", "path")) {
    library_error(path, "it has changed since this session loaded it", "Restart R.")
  }
  library$operators <- try_library_in_child(path)
  open_operator_library(library)
  invisible(library$operators)
}

library_error <- function(path, cause, remedy) {
  runtime_error(
    "Cannot load the library '", path, "' in `path`: ", cause, ".\n", remedy,
    class = "torch_library_error"
  )
}

file_stamp <- function(path) c(file.size(path), file.mtime(path))

# Those that another process can load as this one did.
unchanged_libraries <- function() {
  is_unchanged <- function(library) identical(file_stamp(library$path), library$stamp)
  Filter(is_unchanged, loaded_backend$operator_libraries)
}

# For a process that works for another, which has tried them.
adopt_libraries <- function(libraries) {
  for (library in libraries) {
    is_new <- is.null(loaded_backend$operator_libraries[[library$digest]])
    if (is_new) open_operator_library(library)
  }
}

open_operator_library <- function(library) {
  refuse_library(library$path, library_failure(library$path))
  loaded_backend$operator_libraries[[library$digest]] <- library
}

# Opens it, and gives NULL or else the loader's failure.
library_failure <- function(path) {
  .Call(ffi_backend_version) # It loads the backend.
  run_loader(path, loaded_backend$backend, function(path, libtorch, scratch) {
    .Call(ffi_library_load, path, libtorch, scratch)
  })$failure
}

# Gives the names of its operators.
try_library_in_child <- function(path) {
  present <- operator_names()
  trial <- run_in_child("try_library", list(path = path, earlier = unchanged_libraries()))
  refuse_library(path, trial$failure)
  if (trial$step != "done") {
    library_error(path, "it is not safe to load", paste0(
      trial_account(trial), "\nCorrect the library and build it again with `torch_build_flags()`. ",
      "If it defines what another library has defined, restart R and load only one of them."
    ))
  }
  # The child lacks the libraries that were loaded in another way, or whose files have changed.
  namespace_of <- function(operators) sub("::.*", "", operators)
  taken <- intersect(namespace_of(trial$added), namespace_of(setdiff(present, trial$before)))
  if (length(taken) > 0L && !path %in% normalizePath(loaded_libraries(), "/", mustWork = FALSE)) {
    library_error(
      path, paste0("another library has defined its namespace `", taken[[1L]], "`"),
      "Restart R and load only one of them."
    )
  }
  trial$added
}

refuse_library <- function(path, failure) {
  if (is.null(failure)) return()
  rebuild <- "Build it again on this machine, with `torch_build_flags()`."
  explained <- switch(failure$cause,
    missing = c(
      paste0("it needs the library '", failure$library, "', which was not found"),
      paste("Put that file in the same folder.", rebuild)
    ),
    damaged = c("it is not a shared library for this machine, or it is cut short", rebuild),
    refused = c("the system refused it", paste("Check that its disk lets programs run.", rebuild)),
    c(paste0("it was not built for this system and libtorch ", .Call(ffi_backend_version)), rebuild)
  )
  said <- if (nzchar(failure$detail)) paste0(" (", failure$detail, ")")
  library_error(path, paste0(explained[[1L]], said), explained[[2L]])
}
