# R's generics that work down each column of a matrix, or along a vector.

#' @export
scale.torch_tensor <- function(x, center = TRUE, scale = TRUE) {
  x <- as_inexact(as_columns(x))
  # A NaN takes no part, so it spoils no other element's gradient.
  is_absent <- is.na(x)
  x <- aten("masked_fill", x, is_absent, 0)
  counts <- aten("sum", !is_absent, 0L)
  center <- column_values(center, x, "center", aten("sum", x, 0L) / counts)
  if (!is.null(center)) x <- aten("masked_fill", x - center, is_absent, 0)
  scale <- column_values(
    scale, x, "scale", sqrt(aten("nansum", x * x, 0L) / aten("clamp_min", counts - 1L, 1L))
  )
  if (!is.null(scale)) x <- x / scale
  structure(nan_where(x, is_absent), "scaled:center" = center, "scaled:scale" = scale)
}

# `given` is TRUE for `usual`, FALSE for none, or a value for each column.
column_values <- function(given, x, arg, usual) {
  if (is.logical(given)) {
    return(if (check_flag(given, arg)) usual)
  }
  if (length(given) != ncol(x)) {
    wrong_value(given, arg, paste("TRUE, FALSE or a number for each of", ncol(x), "columns"))
  }
  by_columns(as_operand(given, x, arg))
}

as_series <- function(x) as_summable(if (x$ndim == 2L) x else by_columns(x))

#' @export
diff.torch_tensor <- function(x, lag = 1L, differences = 1L, ...) {
  refuse_other_arguments(...)
  check_whole_number(lag, min = 1)
  x <- as_series(x)
  for (i in seq_len(min(check_whole_number(differences, min = 1), nrow(x) + 1))) {
    x <- aten("slice", x, 0L, lag) - aten("slice", x, 0L, 0L, -lag)
  }
  x
}

#' @exportS3Method stats::diffinv torch_tensor
diffinv.torch_tensor <- function(x, lag = 1L, differences = 1L, xi, ...) {
  refuse_other_arguments(...)
  x <- as_inexact(as_series(x))
  count <- check_whole_number(lag, min = 1) * check_whole_number(differences, min = 1)
  others <- x$shape[-1L]
  if (missing(xi)) xi <- x$new_zeros(c(count, others))
  if (length(xi) != count * prod(others)) {
    value_error("`xi` must have ", count * prod(others), " starting values, not ", length(xi), ".")
  }
  xi <- from_columns(by_columns(as_operand(xi, x)), c(count, others))
  for (order in rev(seq_len(differences)) - 1L) {
    start <- if (order == 0L) xi else diff(xi, lag, order)
    # Rows that are `lag` apart come to lie under each other.
    rows <- nrow(x) + lag
    padding <- x$new_zeros(c(-rows %% lag, others))
    padded <- aten("cat", list(utils::head(start, lag), x, padding))
    sums <- aten("cumsum", aten("reshape", padded, c(nrow(padded) / lag, lag, others)), 0L)
    x <- utils::head(aten("flatten.using_ints", sums, 0L, 1L), rows)
  }
  x
}

#' @exportS3Method stats::kernapply torch_tensor
kernapply.torch_tensor <- function(x, k, circular = FALSE, ...) {
  refuse_other_arguments(...)
  if (!stats::is.tskernel(k)) wrong_type(k, "k", "a kernel from `kernel()`")
  x <- as_inexact(as_series(x))
  width <- 2L * k$m + 1L
  if (nrow(x) < width) value_error("`x` must have at least ", width, " rows, the width of `k`.")
  if (check_flag(circular)) x <- aten("cat", list(utils::tail(x, k$m), x, utils::head(x, k$m)))
  aten("matmul", aten("unfold", x, 0L, width, 1L), x$new_tensor(k[-k$m:k$m]))
}
