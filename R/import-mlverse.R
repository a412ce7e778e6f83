# mlverse/torch's versions up to 2: an RDS file of a list with a `type`, in which each tensor is a
# libtorch archive. Its version 3 is a safetensors file, read in save-decode.R.

refuse_mlverse_object <- function(reader, what) {
  raise_error(
    "not_implemented_error", reader$label, " is a whole ", what, " from mlverse/torch, whose code ",
    "does not run here. `load_state_dict(path)` gives its tensors: build the ", what,
    " again, and pass them to its `$load_state_dict()`.",
    class = c("torch_file_unsupported", "torch_file_error")
  )
}

# These files may have no checksum, so unserialize() sees one only if it holds more than plain data,
# and only once its structure is known to be sound.
read_mlverse_stream <- function(reader, bytes, trusted, plain = read_plain_stream(reader, bytes)) {
  if (plain$is_complete) {
    plain$value
  } else if (trusted) {
    unserialize_part(reader, bytes)
  } else {
    without_code(plain$value)
  }
}

without_code <- function(x) {
  if (is.list(x)) x[] <- lapply(x, without_code)
  if (!is_skipped_code(x)) x
}

decode_mlverse_rds <- function(reader, bytes, device, trusted) {
  if (!is_xdr_stream(bytes)) bytes <- inflate_gzip(reader, bytes)
  if (!is_xdr_stream(bytes)) {
    unsupported_file(reader, "compressed with gzip", "Unpack it, or pass `gzfile(path)`.")
  }
  plain <- if (is_list_stream(reader, bytes)) read_plain_stream(reader, bytes)
  saved <- plain$value
  tensor_in <- function(stream) {
    mlverse_tensor(reader, read_plain_stream(reader, unclass(stream))$value, device)
  }
  switch(mlverse_type(reader, saved),
    tensor = mlverse_tensor(reader, saved, device),
    list = {
      values <- read_mlverse_stream(reader, bytes, trusted, plain)[["values"]]
      if (!is.list(values)) damaged_file(reader, "its list is missing")
      rapply(values, tensor_in, "torch_serialized_tensor", how = "replace")
    },
    module = {
      if (trusted) refuse_mlverse_object(reader, "module")
      lapply(saved[["state_dict"]], tensor_in)
    },
    `coro::exhausted` = coro::exhausted()
  )
}

mlverse_type <- function(reader, saved) {
  needs <- c(tensor = "values", list = "values", module = "state_dict", `coro::exhausted` = "type")
  type <- saved[["type"]]
  if (!rlang::is_string(type, names(needs)) || !needs[[type]] %in% names(saved)) {
    unsupported_file(reader, "an RDS file that `torch_save()` did not write", "Try `readRDS()`.")
  }
  version <- saved[["version"]] %||% 1
  if (!is.numeric(version) || !isTRUE(unclass(version) <= 3)) {
    unsupported_file(reader, "in an unknown version of mlverse/torch's format", "Update torch.")
  }
  type
}

# The archive is base64 text before version 2. It holds an object with the tensor as attribute "0".
mlverse_tensor <- function(reader, record, device) {
  blob <- if (is.list(record)) record[["values"]]
  if (rlang::is_string(blob)) blob <- parsing(reader, "a tensor's text", jsonlite::base64_dec(blob))
  if (!is.raw(blob)) damaged_file(reader, "a tensor's values are missing")
  archive <- open_checkpoint(raw_reader(blob, reader$label))
  root <- archive$pickle$root
  state <- python_to_r(archive, if (is_node(root, "call")) root$state, device)
  if (!is.list(state) || !is_torch_tensor(state[["0"]])) {
    damaged_file(reader, "a tensor's archive holds no tensor")
  }
  state[["0"]]
}
