# Bytes to and from file names, connections and raw vectors.

io_error <- function(...) runtime_error(..., class = "torch_io_error")

# R reports a full disk, among other failures, only as a warning.
with_io_errors <- function(action, code) {
  outcome <- tryCatch(list(code), warning = identity, error = identity)
  if (inherits(outcome, "condition")) io_error("Cannot ", action, ": ", conditionMessage(outcome))
  outcome[[1L]]
}

is_file_name <- function(x) is.character(x) && length(x) == 1L && !is.na(x) && nzchar(x)

quoted <- function(x) encodeString(as.character(x), quote = "\"")

check_destination <- function(path, obj) {
  if (is_file_name(path) || inherits(path, "connection")) {
    return(invisible(path))
  }
  swapped <- if (is_file_name(obj)) " (the object comes first, then the path)"
  wrong_type(path, "path", paste0("a file name or a connection", swapped))
}

# Calls `produce` with a function that writes a raw vector to `path`.
with_writer <- function(path, produce) {
  if (inherits(path, "connection")) {
    return(with_connection(path, "write", function() produce(writer(path, "the connection"))))
  }
  target <- writable_file(path)
  # An empty file has nothing to lose, and may be a device or a pipe, which must not be replaced.
  if (isTRUE(file.size(target) == 0)) {
    return(write_file(target, quoted(path), produce))
  }
  draft <- tempfile(".torch-save-", dirname(target))
  on.exit(unlink(draft, expand = FALSE))
  write_file(draft, quoted(path), produce, mode = file.mode(target))
  with_io_errors(paste("replace", quoted(path)), file.rename(draft, target))
}

# The absolute name of the file to write, through any symbolic link.
writable_file <- function(path) {
  refuse <- function(...) io_error("Cannot write to ", quoted(path), ": ", ...)
  if (dir.exists(path) || grepl("/$", path)) refuse("it is a folder. Name a file in it.")
  if (!dir.exists(dirname(path))) {
    refuse("its folder does not exist. Make that with `dir.create()`.")
  }
  if (!file.exists(path)) {
    return(file.path(normalizePath(dirname(path)), basename(path)))
  }
  if (file.access(path, 2L) != 0L) refuse("it is read-only.")
  normalizePath(path, mustWork = FALSE)
}

write_file <- function(file, label, produce, mode = NA) {
  action <- paste("write to", label)
  connection <- open_file(file, "wb", action)
  is_open <- TRUE
  on.exit(if (is_open) suppressWarnings(close(connection)))
  if (!is.na(mode)) Sys.chmod(file, mode, use_umask = FALSE)
  produce(writer(connection, label))
  is_open <- FALSE
  # The last bytes leave R's buffer only now.
  status <- suppressWarnings(close(connection))
  if (!is.null(status) && status != 0L) io_error("Cannot ", action, ": the disk may be full.")
}

open_file <- function(file, mode, action) {
  connection <- file(file, raw = TRUE)
  withCallingHandlers(
    with_io_errors(action, open(connection, mode)),
    error = function(error) close(connection)
  )
  connection
}

writer <- function(connection, label) {
  function(bytes) {
    force(bytes)
    with_io_errors(paste("write to", label, "(is the disk full?)"), writeBin(bytes, connection))
  }
}

with_connection <- function(connection, direction, use) {
  action <- paste(direction, "the connection `path`")
  if (!with_io_errors(action, isOpen(connection))) {
    on.exit(close(connection))
    with_io_errors(action, open(connection, if (direction == "read") "rb" else "wb"))
  }
  if (!isOpen(connection, direction) || summary(connection)$text != "binary") {
    mode <- quoted(paste0(substr(direction, 1L, 1L), "b"))
    value_error("The connection `path` must be opened to ", direction, " bytes: use ", mode, ".")
  }
  use()
}

# Calls `consume` with a reader: `label` names the source, `size` is NA if unknown, and `read(n)`
# gives the next `n` bytes, or fewer at the end.
with_reader <- function(path, consume) {
  if (inherits(path, "connection")) {
    return(with_connection(path, "read", function() consume(reader(path, "The connection", NA))))
  }
  if (is.raw(path)) {
    connection <- rawConnection(path, "rb")
    on.exit(close(connection))
    return(consume(reader(connection, "The raw vector", length(path))))
  }
  if (!is_file_name(path)) wrong_type(path, "path", "a file name, a raw vector or a connection")
  action <- paste("read", quoted(path))
  if (dir.exists(path)) io_error("Cannot ", action, ": it is a folder. Name a file in it.")
  if (!file.exists(path)) {
    io_error("Cannot ", action, ": there is no such file. Check `path` and `getwd()`.")
  }
  connection <- open_file(normalizePath(path, mustWork = FALSE), "rb", action)
  on.exit(close(connection))
  consume(reader(connection, paste("The file", quoted(path)), open_file_size(connection)))
}

# Asking the open file stays right if another process replaces the one at that path.
open_file_size <- function(connection) {
  seek(connection, 0, "end")
  size <- seek(connection, 0)
  if (size > 0) size else NA
}

reader <- function(connection, label, size) {
  read <- function(n) with_io_errors("read `path`", readBin(connection, "raw", n))
  list(label = label, size = size, read = if (is.na(size)) in_pieces(read) else read)
}

# Where the size is unknown, a length in the header must not decide how much is allocated.
in_pieces <- function(read, piece_size = 2^26) {
  function(n) {
    pieces <- list(raw())
    while (n > 0) {
      piece <- read(min(n, piece_size))
      if (length(piece) == 0L) break
      pieces[[length(pieces) + 1L]] <- piece
      n <- n - length(piece)
    }
    if (length(pieces) == 2L) pieces[[2L]] else unlist(pieces)
  }
}
