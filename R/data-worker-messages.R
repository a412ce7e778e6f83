# How a loader and a worker talk. A value goes into a file, in shared memory if there is room, and a
# line on a pipe then says "<number> <folder>". Each request has one reply, with the same number.

worker_error <- function(..., class = NULL) {
  runtime_error(..., class = c(class, "torch_worker_error"))
}

# Writes `value` as `name` in the last of `folders` that takes it, and gives that folder's position.
write_message <- function(value, folders, name) {
  tensors <- list()
  positions <- new.env(parent = emptyenv())
  take_out <- function(x) {
    if (!.Call(ffi_tensor_is_plain, x) || !identical(attributes(x), plain_tensor_attributes)) {
      return(NULL)
    }
    address <- tensor_address(x)
    if (is.null(positions[[address]])) {
      tensors[[length(tensors) + 1L]] <<- x
      positions[[address]] <- as.character(length(tensors))
    }
    positions[[address]]
  }
  serialized <- serialize(value, NULL, xdr = FALSE, version = 3L, refhook = take_out)
  for (folder in rev(seq_along(folders))) {
    path <- file.path(folders[[folder]], name)
    problem <- .Call(ffi_message_write, enc2native(path), serialized, tensors)
    if (is.null(problem)) {
      return(folder)
    }
    unlink(path)
  }
  worker_error(
    "Cannot pass data between the loader and its workers through '", folders[[1L]], "': ", problem,
    ". Free some space there, set `TMPDIR` before R starts, or use `num_workers = 0`."
  )
}

plain_tensor_attributes <- list(class = c("torch_tensor", "R7"))

read_message <- function(path) {
  parts <- .Call(ffi_message_read, enc2native(path))
  unserialize(parts[[1L]], refhook = function(position) parts[[as.integer(position) + 1L]])
}

post_message <- function(value, connection, folders, kind, number) {
  folder <- write_message(value, folders, paste0(kind, "-", number))
  processx::conn_write(connection, paste0(number, " ", folder, "\n"))
}

# The number and the file of the message that `line` announces.
announced_message <- function(line, folders, kind) {
  fields <- as.integer(strsplit(line, " ", fixed = TRUE)[[1L]])
  name <- paste0(kind, "-", fields[[1L]])
  list(number = fields[[1L]], path = file.path(folders[[fields[[2L]]]], name))
}

take_message <- function(path) {
  force(path)
  on.exit(unlink(path))
  read_message(path)
}
