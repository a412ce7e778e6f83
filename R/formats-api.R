#' @rdname torch_save
#' @export
torch_save <- function(obj, path, ..., compress = TRUE) UseMethod("torch_save")

#' @export
torch_save.default <- function(obj, path, ..., compress = TRUE) {
  if (missing(path)) type_error("`path` is missing. For a raw vector, use `torch_serialize()`.")
  check_destination(path, obj)
  check_flag(compress)
  contents <- encode_object(obj, compress)
  with_tensor_writer(path, function(write) {
    write_safetensors(write, contents$entries, contents$metadata)
  })
  invisible(obj)
}

#' @rdname torch_save
#' @export
torch_serialize <- function(obj, ...) {
  connection <- rawConnection(raw(), "wb")
  on.exit(close(connection))
  torch_save(obj, connection, ...)
  rawConnectionValue(connection)
}

#' @rdname torch_save
#' @export
torch_load <- function(path, device = "cpu") {
  if (missing(path)) type_error("`path` is missing. Give a file name, raw vector or connection.")
  if (!is.null(device)) device <- as_device(device, "device")
  with_reader(model_file(path), function(reader) decode_file(reader, device, trusted = TRUE))
}

#' @rdname load_state_dict
#' @export
load_state_dict <- function(path, ..., legacy_stream = FALSE) {
  if (missing(path)) type_error("`path` is missing. Give a file name, raw vector or connection.")
  with_reader(model_file(path), function(reader) decode_file(reader, "cpu", trusted = FALSE))
}

decode_file <- function(reader, device, trusted) {
  local_loading_budget(reader, device)
  start <- reader$read(9L)
  if (is_safetensors_start(start)) {
    decode_safetensors(reader, start, device, trusted)
  } else if (is_zip_start(start)) {
    with_seekable(reader, start, function(reader) decode_pytorch(reader, device))
  } else if (is_gzip_start(start)) {
    with_gunzipped(reader, start, function(reader) decode_file(reader, device, trusted))
  } else if (is_xdr_stream(start)) {
    decode_mlverse_rds(reader, read_whole(reader, start), device, trusted)
  } else {
    decode_other_file(reader, c(start, reader$read(tar_block - length(start))), device)
  }
}

# These formats take more bytes to tell.
decode_other_file <- function(reader, start, device) {
  if (is_legacy_start(start)) {
    decode_legacy_pytorch(reader, start, device)
  } else if (is_tar_start(start)) {
    decode_tar_pytorch(reader, start, device)
  } else if (is_json_start(start)) {
    decode_shards(reader, start, device)
  } else {
    refuse_other_format(reader, start)
  }
}

check_destination <- function(path, obj) {
  if (is_file_name(path) || inherits(path, "connection")) {
    return(invisible(path))
  }
  swapped <- if (is_file_name(obj)) " (the object comes first, then the path)"
  wrong_type(path, "path", paste0("a file name or a connection", swapped))
}
