#' @rdname nn_utils_rnn_pack_padded_sequence
#' @export
nn_utils_rnn_pack_padded_sequence <- function(input, lengths, batch_first = FALSE,
                                              enforce_sorted = TRUE) {
  batch_dim <- if (check_flag(batch_first)) 1L else 2L
  lengths <- check_sequence_lengths(lengths, input, batch_dim, "input", 1)
  sorted <- unsorted <- NULL
  if (!check_flag(enforce_sorted)) {
    longest_first <- aten("argsort.stable", lengths, stable = TRUE, descending = TRUE)
    lengths <- aten("index_select", lengths, 0L, longest_first)
    sorted <- to_1_based(longest_first)$to(device = input$device)
    unsorted <- to_1_based(aten("argsort", longest_first))$to(device = input$device)
  } else if (unfrozen(aten("any", aten("gt", aten("diff", lengths), 0L))$item())) {
    value_error(
      "The sequences must run from longest to shortest. Sort them, or pass ",
      "`enforce_sorted = FALSE`."
    )
  }
  input <- reorder_batch(input, batch_dim, sorted)
  packed <- aten("_pack_padded_sequence", input, lengths, batch_first)
  new_packed_sequence(packed[[1L]], packed[[2L]], sorted, unsorted)
}

#' @rdname nn_utils_rnn_pack_padded_sequence
#' @export
nn_utils_rnn_pack_sequence <- function(sequences, enforce_sorted = TRUE) {
  lengths <- sequence_lengths(sequences)
  if (any(lengths == 0L)) {
    value_error("`sequences[[", which.min(lengths), "]]` is empty. Each needs at least one step.")
  }
  padded <- aten("pad_sequence", in_common_dtype(sequences))
  nn_utils_rnn_pack_padded_sequence(padded, lengths, enforce_sorted = enforce_sorted)
}

#' @rdname nn_utils_rnn_pack_padded_sequence
#' @export
nn_utils_rnn_pad_packed_sequence <- function(sequence, batch_first = FALSE, padding_value = 0,
                                             total_length = NULL) {
  longest <- check_packed_sequence(sequence, "sequence")$batch_sizes$numel()
  if (!is.null(total_length)) {
    check_whole_number(example_value(total_length), example_value(longest), arg = "total_length")
  }
  check_padding_value(padding_value, sequence$data)
  padded <- aten(
    "_pad_packed_sequence", sequence$data, sequence$batch_sizes, batch_first, padding_value,
    total_length %||% longest
  )
  unsorted <- sequence$unsorted_indices
  list(
    reorder_batch(padded[[1L]], if (batch_first) 1L else 2L, unsorted),
    reorder_batch(padded[[2L]], 1L, if (!is.null(unsorted)) unsorted$cpu())
  )
}

#' @rdname nn_utils_rnn_pad_sequence
#' @export
nn_utils_rnn_pad_sequence <- function(sequences, batch_first = FALSE, padding_value = 0,
                                      padding_side = "right") {
  sequence_lengths(sequences)
  side <- check_choice(padding_side, c("right", "left"))
  sequences <- in_common_dtype(sequences)
  check_padding_value(padding_value, sequences[[1L]])
  aten("pad_sequence", sequences, batch_first, padding_value, side)
}

#' @rdname nn_utils_rnn_pad_sequence
#' @export
nn_utils_rnn_unpad_sequence <- function(padded_sequences, lengths, batch_first = FALSE) {
  batch_dim <- if (check_flag(batch_first)) 1L else 2L
  lengths <- check_sequence_lengths(lengths, padded_sequences, batch_dim, "padded_sequences", 0)
  steps <- function(sequence, length) aten("clone", aten("narrow", sequence, 0L, 0L, length))
  Map(steps, aten("unbind", padded_sequences, batch_dim - 1L), as.numeric(lengths))
}

#' @rdname nn_utils_rnn_pack_padded_sequence
#' @export
nn_utils_rnn_unpack_sequence <- function(packed_sequences) {
  check_packed_sequence(packed_sequences, "packed_sequences")
  padded <- nn_utils_rnn_pad_packed_sequence(packed_sequences)
  nn_utils_rnn_unpad_sequence(padded[[1L]], padded[[2L]])
}

#' @rdname nn_utils_rnn_pack_padded_sequence
#' @export
nn_utils_rnn_packed_sequence <- function(data, batch_sizes, sorted_indices = NULL) {
  batch_sizes <- as_integer_tensor(batch_sizes, "batch_sizes", "cpu")$to("int64")$cpu()
  packed <- new_packed_sequence(check_tensor(data), batch_sizes)
  if (!is.null(sorted_indices)) {
    sorted <- as_integer_tensor(sorted_indices, "sorted_indices", "cpu")
    if (unfrozen(!setequal(as.numeric(sorted), seq_len(sorted$numel())))) {
      value_error("`sorted_indices` must hold each of 1 to ", length(sorted), " once.")
    }
    packed$sorted_indices <- sorted$to(device = data$device)
    packed$unsorted_indices <- to_1_based(aten("argsort", packed$sorted_indices))
  }
  check_packed_sequence(packed, "packed")
}

# Not a list, because code that moves a batch to a device takes lists apart.
new_packed_sequence <- function(data, batch_sizes, sorted_indices = NULL, unsorted_indices = NULL) {
  fields <- list(
    data = data, batch_sizes = batch_sizes, sorted_indices = sorted_indices,
    unsorted_indices = unsorted_indices
  )
  structure(list2env(fields, parent = emptyenv()), class = "PackedSequence")
}

is_packed_sequence <- function(x) inherits(x, "PackedSequence")

#' @export
print.PackedSequence <- function(x, ...) {
  sizes <- as.integer(x$batch_sizes)
  summary <- cli::pluralize("{sizes[[1L]]} sequence{?s} of up to {length(sizes)} step{?s}")
  cat("<PackedSequence> ", summary, "; data of shape ", sizes_text(x$data$shape), "\n", sep = "")
  invisible(x)
}

# The fields can be assigned, and the kernels do not compare them.
check_packed_sequence <- function(x, arg) {
  if (!is_packed_sequence(x)) {
    wrong_type(x, arg, "a packed sequence (see `nn_utils_rnn_pack_padded_sequence()`)")
  }
  only_checks_values()
  sizes <- as.numeric(check_tensor(x$batch_sizes, paste0(arg, "$batch_sizes")))
  if (length(sizes) == 0L || !isTRUE(all(sizes >= 1)) || is.unsorted(-sizes)) {
    value_error("`", arg, "$batch_sizes` must be positive and never increase.")
  }
  shape <- check_tensor(x$data, paste0(arg, "$data"))$shape
  if (length(shape) == 0L || shape[[1L]] != sum(sizes)) {
    wrong_shape(shape, paste0(arg, "$data"), paste0("(", sum(sizes), ", ...), a row for each step"))
  }
  for (field in c("sorted_indices", "unsorted_indices")) {
    if (!is.null(x[[field]])) check_exact_shape(x[[field]], sizes[[1L]], paste0(arg, "$", field))
  }
  x
}

reorder_batch <- function(x, dim, positions) {
  if (is.null(positions)) x else torch_index_select(x, dim, positions)
}

# Returns them as a tensor on the CPU. `arg` is the name of `padded`.
check_sequence_lengths <- function(lengths, padded, batch_dim, arg, shortest) {
  shape <- check_tensor(padded, arg)$shape
  if (length(shape) < 2L) {
    wrong_shape(shape, arg, c("(batch, time, ...)", "(time, batch, ...)")[[batch_dim]])
  }
  batch_size <- shape[[batch_dim]]
  steps <- shape[[3L - batch_dim]]
  if (is_torch_tensor(lengths)) {
    unfrozen(check_integers(as.numeric(lengths), shortest, "lengths"))
  } else {
    lengths <- check_integers(lengths, shortest, "lengths")
  }
  lengths <- aten("flatten", torch_tensor(lengths, dtype = "int64", device = "cpu"))
  if (length(lengths) != batch_size) {
    value_error(
      "`lengths` must have one value for each of the ", batch_size, " sequences in `", arg,
      "`, not ", length(lengths), ". Check `batch_first`."
    )
  }
  longest <- unfrozen(aten("max", lengths)$item())
  if (longest > example_value(steps)) {
    value_error("`lengths` holds ", longest, ", but `", arg, "` has only ", steps, " time steps.")
  }
  if (!tracer$is_on) {
    return(lengths)
  }
  # Looking each length up makes a trace fail too on one that is too long.
  aten("index_select", aten("arange", steps + 1L, device = "cpu"), 0L, lengths)
}

# libtorch would broadcast a sequence of the wrong shape into the batch without a word.
sequence_lengths <- function(sequences) {
  if (!is.list(sequences) || length(sequences) == 0L) {
    wrong_type(sequences, "sequences", "a list of one or more tensors")
  }
  features <- check_tensor(sequences[[1L]], "sequences[[1]]")$shape[-1L]
  unlist(lapply(seq_along(sequences), function(i) {
    shape <- check_tensor(sequences[[i]], paste0("sequences[[", i, "]]"))$shape
    if (length(shape) == 0L || !identical(shape[-1L], features)) {
      wrong_shape(shape, paste0("sequences[[", i, "]]"), sizes_text(c("time", features)))
    }
    shape[[1L]]
  }))
}

# libtorch would convert them all to the dtype of the first.
in_common_dtype <- function(sequences) {
  dtypes <- unique(vapply(sequences, function(x) constant_name(tensor_fact(x, "dtype")), ""))
  if (length(dtypes) == 1L) {
    return(sequences)
  }
  dtype <- Reduce(function(a, b) aten("promote_types", a, b), dtypes)
  lapply(sequences, function(x) x$to(dtype = dtype))
}

check_padding_value <- function(padding_value, steps) {
  if (is.double(padding_value) && !isTRUE(all(padding_value %% 1 == 0)) && !is_inexact(steps)) {
    value_error(
      "`padding_value` is ", toString(padding_value), ", which sequences of dtype ",
      dtype_name(steps$dtype), " cannot hold. Give a whole number, or convert them with `$float()`."
    )
  }
}
