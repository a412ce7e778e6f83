# PyTorch's checkpoints: a zip archive with a pickle, and one entry for each block of tensor memory.
# The pickle's calls are never made. Those named in `python_builders` have R code that stands in.

decode_pytorch <- function(reader, device) {
  archive <- open_checkpoint(reader)
  if (!is.null(archive$entry("constants.pkl"))) {
    unsupported_file(reader, "a TorchScript program", "If you trust it, use `jit_load()`.")
  }
  python_to_r(archive, archive$pickle$root, device)
}

open_checkpoint <- function(reader) {
  entries <- read_zip_directory(reader)
  pickle <- grep("^[^/]*/data[.]pkl$", names(entries), value = TRUE)
  if (length(pickle) == 0L) {
    first <- if (length(entries) > 0L) paste0(", starting with ", quoted(names(entries)[[1L]]))
    file_error(
      reader, "foreign", "is a zip archive", first, ", not a PyTorch checkpoint. ",
      "If it holds one, unpack it."
    )
  }
  folder <- sub("data[.]pkl$", "", pickle[[1L]])
  by_name <- parsing(reader, "a name", list2env(entries[startsWith(names(entries), folder)]))
  entry <- function(name) by_name[[paste0(folder, name)]]
  order <- entry("byteorder")
  if (!is.null(order) && !identical(read_zip_bytes(reader, order), charToRaw("little"))) {
    unsupported_file(
      reader, "a checkpoint from a big-endian machine", "Load it in PyTorch and save it again here."
    )
  }
  pickle <- parse_pickle(reader, read_zip_bytes(reader, entry("data.pkl")))
  list(reader = reader, entry = entry, pickle = pickle)
}

python_to_r <- function(archive, root, device) {
  context <- list2env(c(archive, list(device = device, storages = new.env(), depth = 0L)))
  value <- rebuilding(archive$reader, "a Python object", convert_python(context, root))
  if (!isTRUE(context$has_unknown)) {
    return(value)
  }
  unknown <- Filter(Negate(is_known_global), archive$pickle$globals)
  unknown <- toString(c(quoted(utils::head(unknown, 8L)), if (length(unknown) > 8L) "..."))
  if (!isTRUE(context$has_tensor)) {
    unsupported_file(
      archive$reader, paste0("a pickled Python object (it names ", unknown, ")"),
      "Nothing in it was run. In Python, save the model's `state_dict()` instead."
    )
  }
  raise_warning(
    archive$reader$label, " holds Python objects that were not run, and are NULL here. It names ",
    unknown, ". To keep them, save them from Python as dicts, lists and tensors.",
    class = "torch_unknown_class_warning"
  )
  value
}

# A node is converted once, however often it occurs. Its `height` is how many levels lie below it.
convert_python <- function(context, node) {
  if (!is.environment(node)) {
    return(node)
  }
  above <- context$height %||% 0L
  if (is.null(node$height)) {
    # A tensor takes a few levels of its own. An object that contains itself also ends here.
    if (context$depth > max_list_depth + 4L) too_deep(context$reader)
    context$depth <- context$depth + 1L
    context$height <- 0L
    node$value <- convert_node(context, node)
    node$height <- context$height
    context$depth <- context$depth - 1L
  }
  if (node$height > max_list_depth + 4L) too_deep(context$reader)
  context$height <- max(above, node$height + 1L)
  node$value
}

convert_all <- function(context, nodes) {
  for (i in which(vapply(nodes, is.environment, NA))) {
    nodes[i] <- list(convert_python(context, nodes[[i]]))
  }
  nodes
}

convert_node <- function(context, node) {
  if (node$kind == "call") {
    return(convert_call(context, node$callee, node$arguments, node))
  }
  # Forcing the items here keeps each level's frames few.
  items <- convert_all(context, node$items)
  switch(node$kind,
    # `[1]` and `1` are both one number in R, but a list of lists must not be flattened.
    tuple = , list = if (any(vapply(node$items, is_node, NA, c("tuple", "list")))) {
      items
    } else {
      simplified(items)
    },
    dict = named_by_keys(items),
    global = {
      if (!is_known_global(node$name)) context$has_unknown <- TRUE
      global_constant(node$name)
    },
    stop("tensor memory lies outside any tensor")
  )
}

convert_call <- function(context, callee, arguments, node) {
  builder <- if (is_node(callee, "global")) python_builders[[callee$name]]
  if (is.null(builder)) {
    context$has_unknown <- TRUE
    return(NULL)
  }
  builder(context, arguments, node)
}

simplified <- function(items) {
  all_are <- function(is_type) {
    all(vapply(items, function(x) is_type(x) && length(x) == 1L && !is.object(x), NA))
  }
  is_vector <- length(items) > 0L &&
    (all_are(is.numeric) || all_are(is.character) || all_are(is.logical))
  if (is_vector) unlist(items) else items
}

named_by_keys <- function(items) {
  if (length(items) %% 2L != 0L) stop("a dict has a key without a value")
  is_key <- seq_along(items) %% 2L == 1L
  keys <- vapply(items[is_key], function(key) {
    if (is.list(key) && all(vapply(key, is.atomic, NA))) key <- vapply(key, key_text, "")
    key_text(key)
  }, "")
  if (length(items) == 0L) list() else stats::setNames(items[!is_key], keys)
}

key_text <- function(key) {
  if (is.null(key)) {
    "None"
  } else if (is.atomic(key) || is_torch_dtype(key)) {
    if (is.double(key)) key <- format(key, digits = 15L, scientific = FALSE, trim = TRUE)
    toString(as.character(key))
  } else {
    ""
  }
}

python_dtypes <- function() {
  c(names(entry_dtypes), names(mlverse_complex_dtypes), names(quantized_dtypes))
}

python_qschemes <- c("per_tensor_affine", "per_channel_affine")

is_known_global <- function(name) {
  name %in% c(
    names(python_builders), paste0("torch.", c(python_dtypes(), python_qschemes, "Tensor")),
    names(storage_dtypes), "builtins.dict", "builtins.list", "builtins.int", "builtins.float"
  )
}

global_constant <- function(name) {
  short <- sub("^torch[.]", "", name)
  if (short %in% python_dtypes()) as_dtype(short, "dtype") else if (is_known_global(name)) name
}

build_dict <- function(context, arguments, node) {
  # Python 2 passes the pairs as an argument, and a Counter passes a dict.
  first <- if (length(arguments) > 0L) arguments[[1L]]
  given <- if (is_node(first, "dict")) {
    first$items
  } else if (is_node(first, "list")) {
    do.call(c, lapply(first$items, function(pair) pair$items))
  }
  named_by_keys(convert_all(context, c(given, node$items)))
}

build_first_argument <- function(context, arguments, node) {
  if (length(arguments) == 0L) list() else convert_python(context, arguments[[1L]])
}

# Protocol 2 writes bytes as the text that has one character for each.
build_bytes <- function(context, arguments, node) {
  text <- if (length(arguments) > 0L) convert_python(context, arguments[[1L]]) else raw()
  if (length(arguments) < 2L) {
    return(text)
  }
  iconv(list(if (is.raw(text)) text else charToRaw(text)), "UTF-8", "latin1", toRaw = TRUE)[[1L]]
}

# Metrics in checkpoints are often NumPy's numbers.
build_numpy_scalar <- function(context, arguments, node) {
  type <- arguments[[1L]]$arguments[[1L]]
  bytes <- convert_python(context, arguments[[2L]])
  if (identical(arguments[[1L]]$state$items[[2L]], ">")) bytes <- rev(bytes)
  switch(check_string(type),
    f4 = , f8 = readBin(bytes, "double", size = length(bytes), endian = "little"),
    i1 = , i2 = , i4 = , i8 = signed_number(bytes),
    u1 = , u2 = , u4 = , u8 = signed_number(c(bytes, raw(1L))),
    b1 = bytes != 0L,
    convert_call(context, NULL)
  )
}

python_builders <- list(
  collections.OrderedDict = build_dict,
  collections.defaultdict = build_dict,
  collections.Counter = build_dict,
  builtins.set = build_first_argument,
  builtins.frozenset = build_first_argument,
  builtins.bytes = build_bytes,
  builtins.bytearray = build_bytes,
  `_codecs.encode` = build_bytes,
  builtins.complex = function(context, arguments, node) arguments[[1L]] + arguments[[2L]] * 1i,
  numpy.core.multiarray.scalar = build_numpy_scalar,
  numpy._core.multiarray.scalar = build_numpy_scalar,
  torch.Size = build_first_argument,
  torch.serialization._get_layout = build_first_argument,
  # As text, since the device may not exist here.
  torch.device = function(context, arguments, node) {
    paste(vapply(Filter(is.atomic, arguments), key_text, ""), collapse = ":")
  },
  torch._utils._rebuild_tensor = build_dense,
  torch._utils._rebuild_tensor_v2 = build_dense,
  torch._utils._rebuild_tensor_v3 = function(...) build_dense(..., has_dtype = TRUE),
  torch._utils._rebuild_parameter = build_parameter,
  torch._utils._rebuild_parameter_with_state = build_parameter,
  torch._utils._rebuild_sparse_tensor = build_sparse,
  torch._utils._rebuild_qtensor = build_quantized,
  torch._utils._rebuild_meta_tensor_no_storage = build_meta,
  torch._tensor._rebuild_from_type_v2 = build_with_attributes
)
