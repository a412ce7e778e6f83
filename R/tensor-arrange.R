# R's generics that rearrange a tensor's elements or select some.

#' @export
t.torch_tensor <- function(x) {
  if (x$ndim > 2L) {
    value_error("`x` must be a vector or a matrix. For more dimensions, use `aperm()` or `$mT()`.")
  }
  aten("t", as_columns(x))
}

#' @export
aperm.torch_tensor <- function(a, perm = NULL, resize = TRUE, ...) {
  refuse_other_arguments(...)
  dims <- seq_len(a$ndim)
  perm <- r_values(perm) %||% rev(dims)
  if (!is.numeric(perm) || length(perm) != length(dims) || !setequal(perm, dims)) {
    wrong_value(perm, "perm", paste("an order of the dimensions 1 to", length(dims)))
  }
  result <- aten("permute", a, perm - 1L)
  if (check_flag(resize)) result else from_columns(by_columns(result), a$shape)
}

#' @export
`dim<-.torch_tensor` <- function(x, value) {
  shape <- if (is.null(value)) length(x) else check_integers(r_values(value), min = 0, "value")
  if (prod(shape) != length(x)) {
    value_error("`value` is ", sizes_text(shape), ", but the tensor has ", length(x), " elements.")
  }
  from_columns(by_columns(x), shape)
}

#' @export
`length<-.torch_tensor` <- function(x, value) {
  added <- check_whole_number(value, min = 0) - length(x)
  if (added > 0) check_holds_nan(x)
  aten("constant_pad_nd", by_columns(x), c(0, added), if (added > 0) NaN else 0L)
}

#' @export
cbind.torch_tensor <- function(..., deparse.level = 1) bind_along(common_dots(...), 2L)

#' @export
rbind.torch_tensor <- function(..., deparse.level = 1) bind_along(common_dots(...), 1L)

# The matrices, or else the longest vector, decide the size to which vectors are recycled.
bind_along <- function(parts, dim) {
  is_matrix <- vapply(parts, function(x) x$ndim == 2L, NA)
  if (all(is_matrix)) {
    return(aten("cat", parts, dim - 1L))
  }
  counts <- vapply(parts, length, 0)
  size <- if (any(is_matrix)) parts[is_matrix][[1L]]$size(3L - dim) else max(counts)
  is_vector <- !is_matrix & (counts > 0 | size == 0)
  uneven <- which(is_vector & counts > 0 & (counts > size | size %% counts != 0))
  if (length(uneven) > 0L) {
    raise_warning(
      "The result has ", size, c(" columns", " rows")[[dim]], ", which is not a multiple of the ",
      counts[[uneven[[1L]]]], " elements of argument ", uneven[[1L]], "."
    )
  }
  parts[is_vector] <- lapply(parts[is_vector], function(x) {
    aten("unsqueeze", recycled(by_columns(x), size), dim - 1L)
  })
  aten("cat", parts[is_matrix | is_vector], dim - 1L)
}

#' @export
rep.torch_tensor <- function(x, times = 1L, length.out = NA, each = 1L, ...) {
  if (is_r_itself(parent.frame())) refuse_base_callers(c("ifelse", "pmin", "pmax"))
  refuse_other_arguments(...)
  if (length(x) == 0L && length(times) == 0L) times <- 0L
  each <- repeat_counts(each, "each")[[1L]]
  x <- aten("repeat_interleave.self_int", by_columns(x), each, 0L, length(x) * each)
  if (!identical(is.na(r_values(length.out)), TRUE)) {
    return(recycled(x, repeat_counts(length.out, "length.out")[[1L]]))
  }
  times <- repeat_counts(times, "times")
  if (length(times) == 1L) {
    return(aten("repeat", x, times))
  }
  if (length(times) != length(x)) {
    wrong_value(times, "times", paste("one count, or one for each of", length(x), "elements"))
  }
  counts <- torch_tensor(times, "int64", x$device)
  aten("repeat_interleave.self_Tensor", x, counts, 0L, sum(times))
}

# As in R, fractions are cut off.
repeat_counts <- function(x, arg) {
  x <- r_values(x)
  check_integers(if (is.numeric(x) || is.logical(x)) trunc(c(x)) else x, min = 0, arg)
}

#' @export
rev.torch_tensor <- function(x) {
  x <- by_columns(x)
  # flip() takes only dense tensors.
  if (layout_name(x) == "strided") aten("flip", x, 0L) else x[-1L:1L]
}

#' @exportS3Method utils::head torch_tensor
head.torch_tensor <- function(x, n = 6L, ...) along_each(x, n, traceable(first_rows))

#' @exportS3Method utils::tail torch_tensor
tail.torch_tensor <- function(x, n = 6L, ...) along_each(x, n, traceable(last_rows))

# `n` has a count, or NA, for each of the first dimensions.
along_each <- function(x, n, take_rows) {
  if (example_value(x$ndim) == 0L) x <- by_columns(x)
  if (length(n) == 1L) {
    return(take_rows(x, n))
  }
  if (!is.numeric(n) || length(n) > x$ndim) {
    wrong_value(n, "n", paste("at most", x$ndim, "numbers, one for each dimension"))
  }
  for (dim in which(!is.na(n))) {
    x <- aten("transpose", take_rows(aten("transpose", x, 0L, dim - 1L), n[[dim]]), 0L, dim - 1L)
  }
  x
}

first_rows <- function(x, n) rows_from(x, 0L, rows_kept(x, n))

last_rows <- function(x, n) {
  kept <- rows_kept(x, n)
  rows_from(x, x$size(1L) - kept, kept)
}

# narrow() lets a trace follow the numbers, but takes only dense tensors.
rows_from <- function(x, skipped, count) {
  if (layout_name(x) == "strided") {
    return(aten("narrow", x, 0L, skipped, count))
  }
  x[(skipped + 1):(skipped + count)]
}

rows_kept <- function(x, n) {
  rows <- x$size(1L)
  if (check_number(n) < 0) max(rows + trunc(n), 0) else min(trunc(n), rows)
}

#' @export
subset.torch_tensor <- function(x, subset, select, drop = FALSE, ...) {
  refuse_other_arguments(...)
  is_matrix <- x$ndim == 2L
  if (!is_matrix) x <- by_columns(x)
  if (!missing(subset)) {
    kept <- r_values(subset)
    if (!is.logical(kept)) wrong_type(subset, "subset", "logical")
    x <- slices_at(x, positions_in(nrow(x), kept & !is.na(kept), "subset"))
  }
  if (!is_matrix) {
    return(x)
  }
  if (!missing(select)) x <- slices_at(x, positions_in(ncol(x), select, "select"), 2L)
  if (check_flag(drop) && any(x$shape == 1L)) by_columns(x) else x
}

# What `index` selects among `count` elements by R's rules, where a negative number excludes.
positions_in <- function(count, index, arg) {
  positions <- with_classed_errors(seq_len(count)[c(r_values(index))])
  if (anyNA(positions)) index_error("`", arg, "` must select among ", count, " positions.")
  positions
}

#' @export
split.torch_tensor <- function(x, f, drop = FALSE, ...) {
  lapply(group_positions(x, f, drop, ...), slices_at, x = by_columns(x))
}

#' @export
`split<-.torch_tensor` <- function(x, f, drop = FALSE, ..., value) {
  groups <- group_positions(x, f, drop, ...)
  if (length(groups) == 0L) {
    return(x)
  }
  value <- as.list(value)
  if (length(value) == 0L) wrong_value(value, "value", "a list with the values of each group")
  parts <- common_tensors(c(list(x), value), c("x", sprintf("value[[%d]]", seq_along(value))))
  filled <- Map(
    function(part, count) recycled(by_columns(part), count),
    rep_len(unname(parts[-1L]), length(groups)), lengths(groups)
  )
  positions <- torch_tensor(unlist(groups, use.names = FALSE) - 1L, "int64", x$device)
  result <- aten("index_copy", by_columns(parts[[1L]]), 0L, positions, aten("cat", filled))
  from_columns(result, x$shape)
}

group_positions <- function(x, f, ...) {
  with_classed_errors(split(seq_along(x), map_tensors(f, r_values), ...))
}
