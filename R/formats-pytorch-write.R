#' Exchange weights with PyTorch
#'
#' @description
#' `torch_save_pytorch()` writes a checkpoint that Python opens with
#' `torch.load(path, weights_only=True)`. To read such a file in R, use [load_state_dict()].
#'
#' The weights of recurrent layers have other names in the two languages. R numbers the layers from
#' 1, as in `weight_ih_l1`, and PyTorch from 0, as in `weight_ih_l0`. Reading and writing do not
#' change any name, so rename them yourself:
#'
#' * `nn_utils_rnn_names_to_pytorch()` lowers those numbers by 1. Call it before you write.
#' * `nn_utils_rnn_names_from_pytorch()` raises them by 1. Call it after you read.
#'
#' @details
#' | In R | In Python |
#' |---|---|
#' | A tensor | A tensor on the CPU |
#' | A module | Its state dict |
#' | A named list or vector | A dict |
#' | Any other list | A list |
#' | One number, string or logical | One value |
#' | Any other vector | A list |
#' | `NULL` | `None` |
#'
#' An R matrix or array is an error, so convert it with [torch_tensor()] first. A factor and `NA`
#' are errors too.
#'
#' Tensors must be dense. One that occurs twice is stored once. An earlier file at `path` is
#' replaced only when the new one is complete.
#'
#' @param obj A module, a tensor, or a list of these and of plain R values.
#' @param path A file name or a binary connection.
#' @param state_dict A named list of tensors, such as a module's `$state_dict()` gives.
#' @return `torch_save_pytorch()` gives `obj`, invisibly. The other two give `state_dict` with the
#'   same tensors under the new names. Names that belong to no recurrent layer stay as they are.
#' @examplesIf torch_is_installed()
#' path <- tempfile(fileext = ".pt")
#' model <- nn_gru(3, 4)
#' names(model$state_dict())
#' torch_save_pytorch(nn_utils_rnn_names_to_pytorch(model$state_dict()), path)
#'
#' # The file has PyTorch's names
#' weights <- load_state_dict(path)
#' names(weights)
#' model$load_state_dict(nn_utils_rnn_names_from_pytorch(weights))
#' unlink(path)
#' @seealso `vignette("exchanging-files", package = "torch")`.
#' @concept saving
#' @export
torch_save_pytorch <- function(obj, path) {
  if (missing(path)) type_error("`path` is missing. Give a file name or a connection.")
  check_destination(path, obj)
  table <- tensor_table(list())
  pickle <- c(opcodes("PROTO"), as.raw(2L), pickle_object(obj, "obj", table), opcodes("STOP"))
  tensors <- lapply(table$tensors(), function(tensor) aten("detach", tensor))
  entries <- c(
    list(data.pkl = pickle, byteorder = charToRaw("little")),
    stats::setNames(tensors, sprintf("data/%s", table$keys())),
    list(version = charToRaw("3\n"))
  )
  names(entries) <- paste0("archive/", names(entries))
  with_tensor_writer(path, function(write) write_zip(write, entries))
  invisible(obj)
}

#' @rdname torch_save_pytorch
#' @export
nn_utils_rnn_names_to_pytorch <- function(state_dict) renumber_rnn_layers(state_dict, -1)

#' @rdname torch_save_pytorch
#' @export
nn_utils_rnn_names_from_pytorch <- function(state_dict) renumber_rnn_layers(state_dict, 1)

renumber_rnn_layers <- function(state_dict, shift) {
  check_state_dict(state_dict)
  keys <- as.character(names(state_dict))
  # A parametrized or pruned weight's keys go on after its name.
  ends <- "$|_(g|v|u|orig|mask)$|[.](original[0-9]*$|[0-9]+[.])"
  pattern <- paste0("(^|[.])(weight|bias)_(ih|hh|hr)_l\\K[0-9]+(?=(_reverse)?(", ends, "))")
  found <- regexpr(pattern, keys, perl = TRUE)
  layers <- as.numeric(regmatches(keys, found)) + shift
  if (any(layers < 0)) {
    value_error(
      "`state_dict` has `", keys[found > 0L][layers < 0][[1L]], "`, so it already has PyTorch's ",
      "names. For the other direction, use `nn_utils_rnn_names_from_pytorch()`."
    )
  }
  regmatches(keys, found) <- sprintf("%.0f", layers)
  if (length(keys) > 0L) names(state_dict) <- keys
  state_dict
}

opcodes <- function(...) as.raw(pickle_opcodes[c(...)])

# `label` is how R would reach `x`, for messages.
pickle_object <- function(x, label, table, depth = 0L) {
  if (is_nn_module(x)) x <- x$state_dict()
  if (is.null(x)) {
    return(opcodes("NONE"))
  }
  if (is_torch_tensor(x)) {
    return(pickle_tensor(x, label, table))
  }
  if (is_plain_vector(x) && length(x) == 1L && is.null(names(x))) {
    return(pickle_scalar(x, label))
  }
  if (!is_plain_vector(x) && typeof(x) != "list") {
    wrong_type(x, label, "a tensor, a module, a list, or a vector of numbers, strings or flags")
  }
  if (depth >= max_list_depth) {
    value_error("`obj` is nested more than ", max_list_depth, " levels deep. Flatten it.")
  }
  keys <- dict_keys(x, label)
  labels <- sprintf("%s[[%s]]", label, if (is.null(keys)) seq_along(x) else quoted(keys))
  items <- unname(as.list(unclass(x)))
  for (i in seq_along(items)) {
    key <- if (!is.null(keys)) pickle_text(keys[[i]])
    items[[i]] <- c(key, pickle_object(items[[i]], labels[[i]], table, depth + 1L))
  }
  # An empty list is the state dict of a module with no weights.
  is_dict <- !is.null(keys) || identical(x, list())
  ends <- if (is_dict) opcodes("EMPTY_DICT", "SETITEMS") else opcodes("EMPTY_LIST", "APPENDS")
  c(ends[[1L]], opcodes("MARK"), unlist(items), ends[[2L]])
}

is_plain_vector <- function(x) {
  typeof(x) %in% c("logical", "integer", "double", "character") && !is.object(x) && is.null(dim(x))
}

dict_keys <- function(x, label) {
  keys <- names(x)
  if (anyNA(keys) || !all(nzchar(keys)) || anyDuplicated(keys) > 0L) {
    value_error("`", label, "` becomes a Python dict, so give each element a different name.")
  }
  keys
}

pickle_scalar <- function(x, label) {
  if (is.double(x)) {
    c(opcodes("BINFLOAT"), writeBin(x, raw(), endian = "big"))
  } else if (is.na(x)) {
    value_error("`", label, "` is NA, which Python does not have. Use NULL for `None`.")
  } else if (is.character(x)) {
    pickle_text(x)
  } else if (is.logical(x)) {
    opcodes(if (x) "NEWTRUE" else "NEWFALSE")
  } else {
    c(opcodes("BININT"), writeBin(x, raw(), endian = "little"))
  }
}

pickle_text <- function(text) {
  text <- enc2utf8(text)
  if (!validUTF8(text)) value_error("`obj` holds text that is not valid UTF-8. See `iconv()`.")
  c(opcodes("BINUNICODE"), little_endian(nchar(text, "bytes"), 4L), charToRaw(text))
}

pickle_size <- function(n) c(opcodes("LONG1"), as.raw(8L), little_endian(n, 8L))

pickle_tuple <- function(items) c(opcodes("MARK"), unlist(items), opcodes("TUPLE"))

pickle_global <- function(name) {
  c(opcodes("GLOBAL"), charToRaw(paste0(sub("[.]([^.]*)$", "\n\\1", name), "\n")))
}

pickle_call <- function(name, ...) {
  c(pickle_global(name), pickle_tuple(list(...)), opcodes("REDUCE"))
}

pickle_tensor <- function(x, label, table) {
  if (!is_dense_tensor(x)) {
    value_error(
      "`", label, "` is ", tensor_kind(x), ", but only dense tensors can be written for PyTorch. ",
      "Convert it, as with `$to_dense()` or `$dequantize()`, or leave it out."
    )
  }
  dtype <- dtype_name(x$dtype)
  shape <- as.double(x$shape)
  strides <- rev(cumprod(c(1, rev(pmax(shape, 1))))[seq_along(shape)])
  class <- names(storage_dtypes)[match(dtype, storage_dtypes)]
  is_typed <- !is.na(class)
  storage <- pickle_tuple(list(
    pickle_text("storage"), pickle_global(if (is_typed) class else "torch.storage.UntypedStorage"),
    pickle_text(table$key(x)), pickle_text("cpu"),
    pickle_size(if (is_typed) prod(shape) else byte_size(x))
  ))
  pickle_call(
    if (is_typed) "torch._utils._rebuild_tensor_v2" else "torch._utils._rebuild_tensor_v3",
    storage, opcodes("BINPERSID"), pickle_size(0), pickle_tuple(lapply(shape, pickle_size)),
    pickle_tuple(lapply(strides, pickle_size)), pickle_scalar(x$requires_grad),
    pickle_call("collections.OrderedDict"),
    if (!is_typed) pickle_global(paste0("torch.", dtype))
  )
}
