# An R object as safetensors entries and metadata. This is format 1 of docs/file-format.md:
# files in it must open in every later version.

# Compressing more than this would take longer than writing it.
max_compressed_bytes <- 2^26

entry_dtypes <- c(
  bool = "BOOL", uint8 = "U8", int8 = "I8", int16 = "I16", int32 = "I32", int64 = "I64",
  float8_e4m3fn = "F8_E4M3", float8_e5m2 = "F8_E5M2", float16 = "F16", bfloat16 = "BF16",
  float32 = "F32", float64 = "F64", uint16 = "U16", uint32 = "U32", uint64 = "U64"
)

mlverse_complex_dtypes <- c(complex32 = "chalf", complex64 = "cfloat", complex128 = "cdouble")

encode_object <- function(obj, compress) {
  named <- tensors_by_path(obj)
  table <- tensor_table(named)
  structure <- if (!is_torch_tensor(obj)) table$serialize(with_placeholders(obj, table$key))
  is_plain <- (is_torch_tensor(obj) || typeof(obj) == "list") && !table$has_references()
  attributes <- serialize_attributes(table)
  encoded <- Map(encode_tensor, table$tensors(), table$keys())
  records <- lapply(encoded, `[[`, "record")
  is_portable <- is_plain && all(vapply(records, is_dense_record, NA))
  compress <- compress && !is_portable && !is.null(structure) &&
    length(structure) <= max_compressed_bytes
  if (compress) structure <- deflate_gzip(structure)

  entries <- unlist(lapply(encoded, `[[`, "entries"), recursive = FALSE) %||% list()
  if (!is.null(attributes)) entries[["__rattr__"]] <- raw_entry(attributes)
  if (!is.null(structure)) entries[["__robj__"]] <- raw_entry(structure)
  metadata <- list(r_torch = to_json(list(
    format = 1L, compression = if (compress) "gzip" else "none",
    tensors = records, aliases = table$aliases
  )))
  if (is_portable) metadata[["__r__"]] <- mlverse_metadata(is_torch_tensor(obj), records)
  list(entries = entries, metadata = metadata)
}

# The tensors that are reached through lists and modules, under state-dict names.
tensors_by_path <- function(x, depth = 0L) {
  if (is_torch_tensor(x)) {
    return(stats::setNames(list(x), if (depth == 0L) "...unnamed..." else ""))
  }
  if (is_nn_module(x)) {
    private <- module_private(x)
    x <- c(own_state(private), private$modules_)
  }
  if (typeof(x) != "list") {
    return(list())
  }
  if (depth >= max_list_depth) {
    value_error("`obj` is nested more than ", max_list_depth, " levels deep. Flatten it.")
  }
  attributes(x) <- list(names = path_labels(x))
  inner <- lapply(x[!vapply(x, is.atomic, NA)], tensors_by_path, depth + 1L)
  join_dotted(inner)
}

path_labels <- function(x) {
  labels <- attr(x, "names") %||% character(length(unclass(x)))
  unnamed <- is.na(labels) | !nzchar(labels)
  replace(labels, unnamed, which(unnamed))
}

# The distinct tensors of a file and their keys. It starts with those in `named`, and `serialize()`
# adds any others that R's serializer meets, leaving their positions in the stream.
tensor_table <- function(named) {
  paths <- enc2utf8(as.character(names(named)))
  usable <- validUTF8(paths) & Encoding(paths) != "bytes" & !duplicated(paths) &
    !grepl("^__", paths, useBytes = TRUE)
  addresses <- vapply(named, tensor_address, "", USE.NAMES = FALSE)
  first <- !duplicated(addresses)
  tensors <- unname(named[first])
  keys <- ifelse(usable[first], paths[first], spare_key(seq_along(tensors)))
  positions <- list2env(
    stats::setNames(as.list(seq_along(tensors)), addresses[first]),
    parent = emptyenv()
  )
  position <- function(tensor) {
    address <- tensor_address(tensor)
    if (is.null(positions[[address]])) {
      added <- length(tensors) + 1L
      tensors[[added]] <<- tensor
      keys[[added]] <<- spare_key(added)
      assign(address, added, envir = positions)
    }
    positions[[address]]
  }
  is_luz_context <- luz_context_spotter()
  has_references <- FALSE
  hook <- function(x) {
    reference <- if (!is.object(x)) {
      NULL
    } else if (is_torch_tensor(x)) {
      # A module from mlverse/torch may close over tensors that never had values in its file.
      if (!.Call(ffi_tensor_is_dead, x)) c("tensor", position(x))
    } else if (is_luz_context(x)) {
      "null"
    }
    if (!is.null(reference)) has_references <<- TRUE
    reference
  }
  is_alias <- usable & !first
  aliased <- keys[match(addresses[is_alias], addresses[first])]
  list(
    aliases = stats::setNames(as.list(aliased), paths[is_alias]),
    tensors = function() tensors,
    keys = function() as.character(keys),
    key = function(tensor) {
      i <- position(tensor)
      keys[[i]]
    },
    serialize = function(x) check_loadable(serialize(x, NULL, version = 3L, refhook = hook)),
    has_references = function() has_references
  )
}

check_loadable <- function(stream) {
  tryCatch(.Call(ffi_rds_check, stream), runtime_error = function(error) {
    value_error("`obj` could not be loaded again: ", conditionMessage(error), ". Leave that out.")
  })
  stream
}

spare_key <- function(position) sprintf("__tensor_%d__", position)

# luz binds its running state, data included, as `ctx` beside a model's methods, and leaves it there
# after predict(). It binds a new one at each use, so a file needs none. The function made here is
# shown every object in the order of the stream, where a module comes before its `ctx`.
luz_context_spotter <- function() {
  contexts <- list()
  function(x) {
    if (inherits(x, "nn_Module")) {
      context <- .subset2(x, ".__enclos_env__")$ctx
      if (inherits(context, "luz_context")) contexts[[rlang::obj_address(context)]] <<- TRUE
    }
    inherits(x, "luz_context") && !is.null(contexts[[rlang::obj_address(x)]])
  }
}

# In lists, tensors are written as mlverse/torch writes them, so that it can read these too.
with_placeholders <- function(obj, key) {
  if (typeof(obj) != "list") {
    return(obj)
  }
  placeholder <- function(tensor) structure(key(tensor), class = "torch_tensor_address")
  rapply(obj, placeholder, "torch_tensor", how = "replace")
}

serialize_attributes <- function(table) {
  repeat {
    attributes <- lapply(table$tensors(), function(tensor) {
      if (!identical(attributes(tensor), list(class = c("torch_tensor", "R7")))) attributes(tensor)
    })
    bytes <- if (any(lengths(attributes) > 0L)) table$serialize(attributes)
    # An attribute may hold a tensor that has attributes of its own.
    if (length(attributes) == length(table$tensors())) {
      return(bytes)
    }
  }
}

# A tensor's record for the metadata, and the entries that hold its bytes.
encode_tensor <- function(tensor, key) {
  fetch <- function() tensor_record(tensor, copy = FALSE)
  encoded <- if (is_dense_tensor(tensor)) {
    encode_dense(fetch(), key, function() aten("detach", tensor))
  } else {
    encode_record(fetch(), key, fetch)
  }
  encoded$record <- c(list(name = key), encoded$record)
  encoded
}

encode_dense <- function(record, key, contents) {
  size <- byte_size(record$tensor)
  record <- c(record_fields(record), entry = key)
  dtype <- entry_dtypes[record$dtype]
  entry <- if (is.na(dtype)) {
    new_entry("U8", size, contents)
  } else {
    new_entry(dtype, record$shape, contents)
  }
  list(record = record, entries = stats::setNames(list(entry), key))
}

# A part may be a copy, so `fetch` makes the record again when its bytes are due.
encode_record <- function(record, key, fetch) {
  force(fetch)
  if (!is.null(record$tensor)) {
    encoded <- encode_dense(record, key, function() fetch()$tensor)
    record <- NULL
    return(encoded)
  }
  parts <- record$parts
  record <- record_fields(record)
  nested <- names(parts)[vapply(parts, is.list, NA)]
  encoded <- lapply(nested, function(name) {
    fetch_part <- function() fetch()$parts[[name]]
    encode_record(parts[[name]], paste0("__", key, ".", name, "__"), fetch_part)
  })
  parts <- lapply(parts, function(part) if (is.double(part)) exact_number(part) else part)
  parts[nested] <- lapply(encoded, `[[`, "record")
  if (length(parts) > 0L) record$parts <- parts
  list(record = record, entries = unlist(lapply(encoded, `[[`, "entries"), recursive = FALSE))
}

record_fields <- function(record) {
  fields <- c("dtype", "shape", "device", "requires_grad", "layout", "names")
  record <- record[names(record) %in% fields]
  # I() keeps a vector of one element an array in JSON.
  arrays <- names(record) %in% c("shape", "names")
  record[arrays] <- lapply(record[arrays], I)
  record
}

is_dense_record <- function(record) {
  dtypes <- setdiff(names(c(entry_dtypes, mlverse_complex_dtypes)), paste0("uint", c(16, 32, 64)))
  !is.null(record[["entry"]]) && record$dtype %in% dtypes
}

mlverse_metadata <- function(is_tensor, records) {
  names(records) <- vapply(records, `[[`, "", "name")
  complex <- Filter(function(record) record$dtype %in% names(mlverse_complex_dtypes), records)
  to_json(list(
    type = if (is_tensor) "tensor" else "list",
    version = 3L,
    requires_grad = Filter(isTRUE, lapply(records, `[[`, "requires_grad")),
    special_dtype = lapply(complex, function(record) {
      list(shape = unclass(record$shape), dtype = mlverse_complex_dtypes[[record$dtype]])
    })
  ))
}
