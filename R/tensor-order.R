# R's generics that order a tensor's elements or look for repeats.

#' @export
sort.torch_tensor <- function(x, decreasing = FALSE, na.last = NA, partial = NULL, method = NULL,
                              index.return = FALSE, ...) {
  refuse_other_arguments(...)
  if (!is.logical(na.last) || length(na.last) != 1L) {
    wrong_type(na.last, "na.last", "TRUE, FALSE or NA")
  }
  x <- by_columns(x)
  positions <- sorting_positions(x$detach(), check_flag(decreasing), na.last)
  sorted <- aten("index_select", x, 0L, positions)
  if (check_flag(index.return)) list(x = sorted, ix = to_1_based(positions)) else sorted
}

# From 0. Ties keep their order, and complex numbers go by their real parts first.
sorting_positions <- function(x, decreasing, na_last) {
  order_of <- function(key, descending) {
    aten("argsort.stable", as_number(key), stable = TRUE, descending = descending)
  }
  then_by <- function(positions, key, descending) {
    aten("take", positions, order_of(aten("take", key, positions), descending))
  }
  positions <- if (aten("is_complex", x)) {
    then_by(order_of(Im(x), decreasing), Re(x), decreasing)
  } else {
    order_of(x, decreasing)
  }
  # Under torch_vmap(), a result's length cannot depend on a mask.
  if (!is_inexact(x) || is_transforming() && !is_any_set(is.na(x))) {
    positions
  } else if (is.na(na_last)) {
    aten("masked_select", positions, !aten("take", is.na(x), positions))
  } else {
    then_by(positions, is.na(x), !na_last)
  }
}

#' @rawNamespace if (getRversion() >= "4.4.0") S3method(sort_by, torch_tensor, sorted_by)
sorted_by <- function(x, y, ...) {
  if (length(y) != length(x)) {
    value_error("`y` must have a key for each of ", length(x), " elements, not ", length(y), ".")
  }
  slices_at(by_columns(x), with_classed_errors(order(y, ...)))
}

# R numbers that compare as the elements do, even where doubles would round them.
#' @export
xtfrm.torch_tensor <- function(x) c(comparison_keys(x))

comparison_keys <- function(x) {
  values <- exact_values(x)
  if (!inherits(values, "integer64")) {
    return(values)
  }
  r_values(aten("_unique2", x, TRUE, TRUE, FALSE)[[2L]])
}

#' @exportS3Method is.unsorted torch_tensor
is.unsorted.torch_tensor <- function(x, na.rm = FALSE, strictly = FALSE) {
  is.unsorted(xtfrm(x), na.rm, strictly)
}

#' @export
duplicated.torch_tensor <- function(x, incomparables = FALSE, ...) {
  torch_tensor(repeats_in(x, duplicated, incomparables, ...), device = x$device)
}

#' @export
anyDuplicated.torch_tensor <- function(x, incomparables = FALSE, ...) {
  repeats_in(x, anyDuplicated, incomparables, ...)
}

#' @export
unique.torch_tensor <- function(x, incomparables = FALSE, MARGIN = 1L, ...) {
  if (x$ndim == 0L) x <- by_columns(x)
  check_whole_number(MARGIN, min = 1, max = x$ndim)
  slices_at(x, which(!repeats_in(x, duplicated, incomparables, MARGIN = MARGIN, ...)), MARGIN)
}

# By R's own rules, which tell slices apart and take one NaN for another.
repeats_in <- function(x, finder, incomparables, MARGIN = 1L, fromLast = FALSE, nmax = NA, ...) {
  refuse_other_arguments(...)
  keys <- if (isFALSE(incomparables)) comparison_keys(x) else r_values(x)
  with_classed_errors(finder(keys, r_values(incomparables), MARGIN = MARGIN, fromLast = fromLast))
}
