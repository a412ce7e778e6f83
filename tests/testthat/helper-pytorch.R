# The reference PyTorch, in one process for the whole run. helper-pytorch.py is the other half.

reference <- new.env()
reference$script <- normalizePath(test_path("helper-pytorch.py"))

# Runs Python statements with the named inputs bound, and returns the last expression.
# The dot in `.code` keeps an input called `c` from being matched to it.
pytorch <- function(.code, ...) {
  inputs <- list(...)
  stopifnot(length(inputs) == 0L || rlang::is_named(inputs))
  request <- list(code = paste(.code, collapse = "\n"), inputs = encode_for_python(inputs))
  reply <- ask_python(jsonlite::toJSON(request, auto_unbox = TRUE, digits = NA))
  if (!is.null(reply$error)) rlang::abort(paste("PyTorch:", reply$error), class = "pytorch_error")
  decode_from_python(reply$value)
}

start_python <- function() {
  python <- Sys.getenv("TORCH_TEST_PYTHON")
  skip_if(python == "", "TORCH_TEST_PYTHON does not name a Python with PyTorch")
  reference$message <- tempfile(fileext = ".json")
  reference$log <- tempfile(fileext = ".log")
  reference$process <- processx::process$new(
    python, c("-I", reference$script, reference$message),
    stdin = "|", stdout = "|", stderr = reference$log,
    # R puts the system's library folders first, and with them another BLAS.
    env = c("current", LD_LIBRARY_PATH = "", TMPDIR = tempdir())
  )
}

ask_python <- function(request) {
  force(request)
  if (is.null(reference$process) || !reference$process$is_alive()) start_python()
  process <- reference$process
  # After an interrupt, the late reply would be taken for the next one.
  answered <- FALSE
  on.exit(if (!answered) process$kill())
  writeLines(request, reference$message, useBytes = TRUE)
  process$write_input("\n")
  while (!answered) {
    if (!process$is_incomplete_output()) {
      stop("Python ended:\n", paste(utils::tail(readLines(reference$log), 20L), collapse = "\n"))
    }
    process$poll_io(1000L)
    answered <- length(process$read_output_lines()) > 0L
  }
  jsonlite::read_json(reference$message)
}

encode_for_python <- function(x) {
  if (is.null(x)) return(list(kind = "null"))
  if (inherits(x, "torch_tensor")) {
    return(list(
      kind = "tensor", dtype = dtype_name(x$dtype), shape = as.list(x$shape),
      requires_grad = x$requires_grad, bytes = jsonlite::base64_enc(buffer_from_torch_tensor(x))
    ))
  }
  if (is.list(x)) {
    encoded <- list(kind = "list", items = lapply(unname(x), encode_for_python))
    if (rlang::is_named(x)) encoded$names <- as.list(names(x))
    return(encoded)
  }
  if (!is.atomic(x)) stop("Cannot pass a ", class(x)[[1L]], " to Python.")
  encode_vector(x)
}

encode_vector <- function(x) {
  shape <- as.list(if (!is.null(dim(x))) dim(x) else if (length(x) != 1L) length(x))
  if (is.character(x)) return(list(kind = "character", shape = shape, strings = as.list(unname(x))))
  if (is.integer(x)) x <- bit64::as.integer64(as.vector(x))
  kind <- if (bit64::is.integer64(x)) "integer" else typeof(x)
  bytes <- writeBin(as.vector(unclass(x)), raw())
  list(kind = kind, shape = shape, bytes = jsonlite::base64_enc(bytes))
}

decode_from_python <- function(x) {
  bytes <- if (!is.null(x$bytes)) jsonlite::base64_dec(x$bytes)
  switch(x$kind,
    null = NULL,
    raw = bytes,
    character = unlist(x$strings),
    logical = readBin(bytes, "logical", length(bytes) / 4L),
    integer = decode_int64(bytes),
    double = readBin(bytes, "double", length(bytes) / 8L),
    complex = readBin(bytes, "complex", length(bytes) / 16L),
    list = stats::setNames(lapply(x$items, decode_from_python), unlist(x$names)),
    tensor = reference_tensor(x$dtype, as.integer(x$shape), decode_from_python(x$values))
  )
}

# The narrowest of integer, double and integer64 that holds every value exactly.
decode_int64 <- function(bytes) {
  values <- mark_integer64(readBin(bytes, "double", length(bytes) / 8L))
  if (length(values) == 0L) return(integer())
  if (any(is.na(values))) return(values)
  largest <- max(abs(values))
  if (largest <= .Machine$integer.max) {
    as.integer(values)
  } else if (largest < bit64::as.integer64(2^53)) {
    as.double(values)
  } else {
    values
  }
}

# `values` is laid out as by `as_array()`: a vector up to one dimension, then an array.
reference_tensor <- function(dtype, shape, values) {
  if (length(shape) > 1L) dim(values) <- shape
  structure(list(dtype = dtype, shape = shape, values = values), class = "reference_tensor")
}
