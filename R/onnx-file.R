# From the graph to its file, and the file of external data beside it.

# Protobuf reads no larger message.
largest_onnx_file <- 2^31 - 1

# Smaller tensors stay in the file, where tools that infer shapes can read them.
least_external_bytes <- 1024

# A runtime can map a tensor that starts at a multiple of this, on any system.
external_alignment <- 2^16

onnx_description <- paste(
  "Exported from R. Positions count from 1, as in the R model: an embedding takes token 1 first,",
  "and argmax gives 1 for the first class. Arrays are in row-major order."
)

# `inputs` and `outputs` are named lists of values. Gives the names of the files.
write_onnx <- function(path, inputs, outputs, metadata, external_data) {
  # Each output needs a node of its own to name it.
  ends <- vapply(names(outputs), function(name) new_onnx_id(), "")
  for (i in seq_along(ends)) {
    append_to(onnx_graph, "nodes", list(
      op = "Identity", inputs = input_id(outputs[[i]]), outputs = ends[[i]], scope = ""
    ))
  }
  parts <- needed_parts(ends)
  labels <- value_labels(c(vapply(inputs, `[[`, "", "id"), ends), parts)
  label <- function(ids) vapply(ids, function(id) if (nzchar(id)) labels[[id]] else "", "")
  nodes <- lapply(parts$nodes, function(node) {
    node_bytes(
      node$op, label(node$outputs[[1L]]), label(node$inputs), label(node$outputs), node$attributes
    )
  })
  declared <- function(field, values) {
    Map(names(values), values, f = function(name, x) {
      value_info_bytes(field, name, x$dtype, declared_sizes(x, name))
    })
  }
  frame <- unlist(c(nodes, declared(11, inputs), declared(12, outputs)), use.names = FALSE)
  model <- function(places = list()) {
    initializers <- lapply(names(parts$constants), function(id) {
      initializer_chunks(labels[[id]], parts$constants[[id]], places[[id]])
    })
    model_chunks(
      c(list(frame), unlist(initializers, recursive = FALSE)), onnx_description, metadata
    )
  }
  chunks <- model()
  # Through a symbolic link, the data belongs beside the real file.
  target <- writable_file(path)
  if (external_data %||% (chunks_size(chunks) > largest_onnx_file)) {
    return(c(path, write_with_external_data(target, parts$constants, model)))
  }
  write_onnx_chunks(path, chunks)
  remove_external_data(target)
  path
}

# A weight has its name in the state dict, and any other value that of its layer and operator.
value_labels <- function(named, parts) {
  weights <- vapply(parts$constants, function(x) x$label %||% "constant", "")
  results <- unlist(lapply(parts$nodes, function(node) {
    label <- paste0(sub(model_scope, "", node$scope, fixed = TRUE), "/", node$op)
    stats::setNames(rep(label, length(node$outputs)), node$outputs)
  }))
  labels <- c(stats::setNames(names(named), named), weights, results[!names(results) %in% named])
  list2env(as.list(stats::setNames(make.unique(unname(labels), "_"), names(labels))))
}

declared_sizes <- function(x, name) {
  Map(x$shape, seq_along(x$shape), f = function(size, i) {
    if (is_free_number(size)) sole_atom(size)$name %||% paste0(name, "_size_", i) else size
  })
}

write_onnx_chunks <- function(path, chunks) {
  if (chunks_size(chunks) > largest_onnx_file) {
    value_error("An ONNX file holds at most 2 GiB. Leave `external_data` out, or set it to TRUE.")
  }
  with_tensor_writer(path, function(write) for (chunk in chunks) write(chunk))
}

# The data's name holds its checksum. So it never replaces other data, which an earlier model at
# `path` needs until the new one has taken its place.
write_with_external_data <- function(path, constants, model) {
  sizes <- vapply(constants, function(x) byte_size(x$tensor), 0)
  sizes <- sizes[sizes >= least_external_bytes]
  offsets <- numeric(length(sizes))
  draft <- tempfile(".torch-save-", dirname(path))
  on.exit(unlink(draft, expand = FALSE))
  # The weights stay as private as the file that held them.
  if (file.exists(path) && file.create(draft)) Sys.chmod(draft, file.mode(path), use_umask = FALSE)
  checksum <- 0
  with_tensor_writer(draft, function(write) {
    end <- 0
    for (i in seq_along(sizes)) {
      gap <- -end %% if (sizes[[i]] >= 16 * external_alignment) external_alignment else 64
      checksum <<- write(constants[[names(sizes)[[i]]]]$tensor, write(raw(gap), checksum))
      offsets[[i]] <<- end + gap
      end <- end + gap + sizes[[i]]
    }
  })
  data <- sprintf("%s.%s.data", path, paste(little_endian(checksum, 4L), collapse = ""))
  is_new <- !file.exists(data)
  is_needed <- FALSE
  on.exit(if (is_new && !is_needed) unlink(data, expand = FALSE), add = TRUE)
  with_io_errors(paste("write to", quoted(data)), file.rename(draft, data))
  flush_paths(dirname(path))
  places <- Map(sizes, offsets, f = function(size, offset) {
    c(location = basename(data), offset = sprintf("%.0f", offset), length = sprintf("%.0f", size))
  })
  chunks <- model(places)
  suspendInterrupts({
    write_onnx_chunks(path, chunks)
    is_needed <- TRUE
  })
  remove_external_data(path, basename(data))
  data
}

# That of an earlier export to `path`.
remove_external_data <- function(path, except = NULL) {
  found <- list.files(dirname(path), "[.][0-9a-f]{8}[.]data$", all.files = TRUE)
  own <- found[sub("[.][0-9a-f]{8}[.]data$", "", found) == basename(path)]
  unlink(file.path(dirname(path), setdiff(own, except)), expand = FALSE)
}
