# An R object from a safetensors file: ours, mlverse/torch's version 3, or one with only tensors.

decode_object <- function(reader, device) {
  header <- read_header(reader)
  contents <- if (!is.null(header$metadata[["r_torch"]])) {
    own_contents(reader, header)
  } else if (!is.null(header$metadata[["__r__"]])) {
    mlverse_contents(reader, header)
  } else {
    list(records = entry_records(header$entries), kind = "tensors")
  }
  parts <- read_tensors(reader, header, contents$records, device)
  tensors <- parts$tensors
  if (!is.null(parts$attributes)) restore_attributes(reader, parts$attributes, tensors)
  if (contents$kind == "tensors") {
    return(tensors)
  }
  if (contents$kind == "tensor") {
    if (length(tensors) == 0L) damaged_file(reader, "it holds no object")
    return(tensors[[1L]])
  }
  if (is.null(parts$structure)) damaged_file(reader, "its R structure is missing")
  obj <- unserialize_part(reader, parts$structure, tensors, contents$compressed)
  fill_placeholders(reader, obj, tensors)
}

parse_metadata <- function(reader, header, key) {
  text <- header$metadata[[key]]
  if (!rlang::is_string(text)) damaged_file(reader, "its metadata is not text")
  parse_json_object(reader, charToRaw(text))
}

own_contents <- function(reader, header) {
  metadata <- parse_metadata(reader, header, "r_torch")
  format <- metadata[["format"]]
  if (!is.numeric(format)) damaged_file(reader, "it has no format number")
  if (format != 1L) {
    unsupported_file(
      reader, paste("in format", format, "from a later version of torch"), "Update torch."
    )
  }
  if (is.null(header$entries[[checksum_key]])) damaged_file(reader, "its checksum is missing")
  records <- metadata[["tensors"]]
  is_record <- function(x) is.list(x) && rlang::is_string(x[["name"]])
  if (!is.list(records) || !all(vapply(records, is_record, NA))) {
    damaged_file(reader, "its list of tensors is not valid")
  }
  names(records) <- vapply(records, `[[`, "", "name")
  list(
    records = records,
    kind = if (is.null(header$entries[["__robj__"]])) "tensor" else "object",
    compressed = identical(metadata[["compression"]], "zlib")
  )
}

mlverse_contents <- function(reader, header) {
  metadata <- parse_metadata(reader, header, "__r__")
  type <- metadata[["type"]]
  if (!identical(metadata[["version"]], 3L)) {
    unsupported_file(reader, "in an unknown version of mlverse/torch's format", "Update torch.")
  }
  if (!rlang::is_string(type, c("tensor", "list"))) {
    unsupported_file(
      reader, "a whole module or dataset from mlverse/torch",
      "Load it there and save its `$state_dict()`, which opens here."
    )
  }
  records <- entry_records(header$entries[names(header$entries) != "__robj__"])
  records <- tryCatch(
    with_mlverse_metadata(records, metadata),
    error = function(error) damaged_file(reader, "its metadata does not fit its tensors")
  )
  list(records = records, kind = if (type == "tensor") "tensor" else "object", compressed = FALSE)
}

with_mlverse_metadata <- function(records, metadata) {
  for (key in names(metadata$requires_grad)) {
    records[[key]]$requires_grad <- isTRUE(metadata$requires_grad[[key]])
  }
  for (key in names(metadata$special_dtype)) {
    special <- metadata$special_dtype[[key]]
    records[[key]]$dtype <- names(mlverse_complex_dtypes)[[
      match(special$dtype, mlverse_complex_dtypes)
    ]]
    records[[key]]$shape <- special$shape
  }
  records
}

# Records for entries that the metadata says nothing about.
entry_records <- function(entries) {
  dtypes <- c(entry_dtypes, complex64 = "C64")
  Map(function(entry, key) {
    list(
      dtype = names(dtypes)[[match(entry$dtype, dtypes)]], shape = entry$shape, device = "cpu",
      requires_grad = FALSE, layout = "strided", entry = key
    )
  }, entries, as.character(names(entries)))
}

# A dense tensor is made as soon as its bytes are read. One in several parts waits for the
# checksum, as libtorch trusts a sparse tensor's indices.
read_tensors <- function(reader, header, records, device) {
  keys <- vapply(records, function(record) {
    if (rlang::is_string(record[["entry"]])) record[["entry"]] else NA_character_
  }, "")
  owners <- match(names(header$entries), keys)
  values <- read_entries(reader, header, function(i, bytes) {
    if (is.na(owners[[i]])) {
      return(bytes)
    }
    decode_tensor(reader, records[[owners[[i]]]], function(key) bytes, device)
  })
  tensors <- values[match(keys, names(values))]
  for (i in which(!vapply(tensors, is_torch_tensor, NA))) {
    tensors[[i]] <- decode_tensor(reader, records[[i]], function(key) values[[key]], device)
  }
  names(tensors) <- names(records)
  list(
    tensors = tensors,
    structure = if (is.raw(values[["__robj__"]])) values[["__robj__"]],
    attributes = if (is.raw(values[["__rattr__"]])) values[["__rattr__"]]
  )
}

decode_tensor <- function(reader, record, bytes_of, device) {
  rebuilding(reader, "a tensor", {
    record <- decode_record(record, bytes_of)
    restore_tensor(record, device %||% record$device)
  })
}

# An error in `code` is blamed on the file, unless it is about this machine's memory or devices.
rebuilding <- function(reader, what, code) {
  tryCatch(code, error = function(error) {
    if (inherits(error, c("torch_memory_error", "torch_device_error"))) stop(error)
    file_error(
      reader, "unreadable", "holds ", what, " that cannot be rebuilt here: ",
      conditionMessage(error)
    )
  })
}

decode_record <- function(record, bytes_of) {
  fields <- record[names(record) %in% c("dtype", "device", "requires_grad", "layout")]
  decoded <- c(list(version = 1L, shape = as.double(unlist(record[["shape"]]))), fields)
  decoded$names <- unlist(lapply(record[["names"]], `%||%`, NA_character_))
  if (!is.null(record[["entry"]])) decoded$bytes <- bytes_of(record[["entry"]])
  decoded$parts <- lapply(record[["parts"]], function(part) {
    if (is.character(part)) part <- as.double(part)
    if (is.list(part)) decode_record(part, bytes_of) else part
  })
  decoded
}

restore_attributes <- function(reader, bytes, tensors) {
  saved <- unserialize_part(reader, bytes, tensors, compressed = FALSE)
  for (i in which(lengths(saved) > 0L)) {
    tensor <- tensors[[i]]
    attributes(tensor) <- saved[[i]]
  }
}

unserialize_part <- function(reader, bytes, tensors, compressed) {
  hook <- function(reference) {
    if (reference[[1L]] == "tensor") tensors[[as.integer(reference[[2L]])]]
  }
  rebuilding(reader, "an R object", {
    unserialize(if (compressed) memDecompress(bytes, "gzip") else bytes, refhook = hook)
  })
}

fill_placeholders <- function(reader, obj, tensors) {
  if (typeof(obj) != "list") {
    return(obj)
  }
  keys <- rapply(obj, unclass, "torch_tensor_address", how = "unlist")
  positions <- match(keys, names(tensors))
  if (anyNA(positions)) damaged_file(reader, "its R structure names a tensor that it lacks")
  filled <- 0L
  rapply(obj, function(key) {
    filled <<- filled + 1L
    tensors[[positions[[filled]]]]
  }, "torch_tensor_address", how = "replace")
}
