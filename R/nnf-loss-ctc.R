#' @rdname nn_ctc_loss
#' @export
nnf_ctc_loss <- function(log_probs, targets, input_lengths, target_lengths, blank = 0,
                         reduction = c("mean", "sum", "none"), zero_infinity = FALSE) {
  log_probs <- as_operand(log_probs)
  if (!is_torch_tensor(targets)) targets <- as_integer_tensor(targets, "targets", log_probs$device)
  shape <- shape_of_rank(log_probs, 2:3, "(T, N, C) or (T, C)")
  given <- list(input_lengths, target_lengths)
  lengths <- unfrozen(Map(ctc_lengths, given, c("input_lengths", "target_lengths")))
  check_ctc_targets(check_tensor(targets), lengths[[2L]], example_value(shape[[length(shape)]]))
  # A trace would hold numbers as constants.
  if (tracer$is_on) lengths <- lapply(given, function(x) torch_tensor(unlist(x), dtype = "int64"))
  loss <- function(code) {
    aten("ctc_loss", log_probs, targets, lengths[[1L]], lengths[[2L]], blank, code, zero_infinity)
  }
  code <- reduction_code(reduction)
  if (!is_transforming() || code != reduction_code("mean")) {
    return(loss(code))
  }
  # libtorch's mean writes the lengths into a tensor's memory, which a transform hides.
  losses <- loss(reduction_code("none"))
  aten("mean", losses / torch_tensor(pmax(lengths[[2L]], 1), losses$dtype, losses$device))
}

ctc_lengths <- function(lengths, arg) {
  values <- if (is_torch_tensor(lengths)) as.numeric(lengths) else unlist(lengths)
  if (!rlang::is_integerish(values, finite = TRUE) || any(values < 0)) {
    wrong_value(lengths, arg, "whole numbers of at least 0, one for each sequence")
  }
  values
}

# libtorch's kernels index memory with the labels and do not check them.
check_ctc_targets <- function(targets, lengths, classes) {
  if (is_meta_tensor(targets)) {
    return()
  }
  only_checks_values()
  shape <- targets$shape
  is_padded <- length(shape) == 2L && shape[[1L]] == length(lengths)
  if (!is_padded && length(shape) != 1L) {
    value_error(
      "`targets` has shape ", sizes_text(shape), ". Make it a vector, or a matrix with a row for ",
      "each of the ", length(lengths), " `target_lengths`."
    )
  }
  if (are_bounds_within(value_bounds(targets), 0, classes - 1)) {
    return()
  }
  labels <- as.numeric(all_samples(targets))
  samples <- length(labels) / max(prod(shape), 1)
  if (is_padded) labels <- labels[rep(.col(shape) <= lengths, each = samples)]
  outside <- labels[is.na(labels) | labels < 0 | labels >= classes]
  if (length(outside) > 0L) {
    index_error(
      "`targets` holds ", outside[[1L]], ", but `log_probs` has classes 0 to ", classes - 1L,
      ". Number the labels from 0, with `blank` among them."
    )
  }
}
