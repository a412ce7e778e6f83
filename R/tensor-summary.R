# R's generics that reduce a tensor's elements to a few numbers.

#' @export
Summary.torch_tensor <- function(..., na.rm = FALSE) {
  reduce(..., .generic = .Generic, .na_rm = check_flag(na.rm))
}

# As in R, several arguments are reduced together.
reduce <- function(..., .generic, .na_rm, dim = NULL, keepdim = FALSE, finite = FALSE) {
  x <- ..1
  if (...length() > 1L) {
    # R would take it for one more value.
    for (name in intersect(...names(), c("axis", "dims", "MARGIN", "keepdims"))) {
      type_error("`", .generic, "()` has no argument `", name, "`. Use `dim` and `keepdim`.")
    }
    if (!is.null(dim)) value_error("`dim` needs a single tensor. Join them first, or leave it out.")
    x <- aten("cat", lapply(common_dots(...), function(x) aten("ravel", x)))
  }
  skipped <- if (!missing(finite) && check_flag(finite)) !is.finite(x) else if (.na_rm) is.na(x)
  if (.generic != "range") {
    return(reduce_without(x, skipped, .generic, dim, keepdim))
  }
  aten("stack", lapply(c("min", "max"), function(end) {
    reduce_without(x, skipped, end, dim, keepdim)
  }))
}

neutral_values <- c(sum = 0, prod = 1, min = Inf, max = -Inf, all = 1, any = 0)

reduce_without <- function(x, skipped, generic, dim, keepdim) {
  neutral <- neutral_values[[generic]]
  if (!is.null(skipped) && is_inexact(x)) x <- aten("masked_fill", x, skipped, neutral)
  if (!is.null(dim)) {
    method <- switch(generic, max = "amax", min = "amin", generic)
    return(x[[method]](dim = dim, keepdim = keepdim))
  }
  if (is.infinite(neutral) && example_value(x$numel()) == 0L) {
    raise_warning("The tensor is empty, so its `", generic, "()` is ", neutral, ".")
    return(aten("sum", as_inexact(x)) + neutral)
  }
  aten(generic, x)
}

#' @export
mean.torch_tensor <- function(x, dim, keepdim = FALSE, ..., na.rm = FALSE, trim = 0) {
  if (...length() > 0L) {
    type_error("`mean()` of a tensor takes only `dim`, `keepdim`, `na.rm` and `trim`.")
  }
  x <- as_inexact(x)
  if (!missing(trim) && check_number(trim) > 0) {
    if (!missing(dim)) value_error("Give either `dim` or `trim`, not both.")
    return(trimmed_mean(x, trim, na.rm))
  }
  method <- if (check_flag(na.rm)) "nanmean" else "mean"
  if (missing(dim)) x[[method]]() else x[[method]](dim = dim, keepdim = keepdim)
}

trimmed_mean <- function(x, trim, na_rm) {
  sorted <- sort(x, na.last = if (check_flag(na_rm, "na.rm")) NA else TRUE)
  count <- length(sorted)
  cut <- max(min(floor(count * trim), (count - 1) %/% 2), 0)
  middle <- aten("narrow", sorted, 0L, cut, count - 2 * cut)
  nan_where(aten("mean", middle), aten("any", is.na(sorted)))
}

#' @exportS3Method stats::median torch_tensor
median.torch_tensor <- function(x, na.rm = FALSE, ...) {
  refuse_other_arguments(...)
  if (is_inexact(x) || length(x) %% 2 == 0) {
    return(trimmed_mean(as_inexact(x), 0.5, na.rm))
  }
  aten("median", as_number(x))
}

#' @exportS3Method stats::quantile torch_tensor
quantile.torch_tensor <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7,
                                  digits = 7, ...) {
  refuse_other_arguments(...)
  check_whole_number(type, min = 1, max = 9)
  sorted <- sort(as_inexact(x), na.last = if (check_flag(na.rm)) NA else TRUE)
  if (!na.rm && is_any_set(is.na(sorted))) {
    value_error("`x` holds NaN. Give `na.rm = TRUE` to leave those out.")
  }
  # Each type interpolates between two neighbours, so the quantiles of the ranks say where.
  ranks <- with_classed_errors(
    stats::quantile(seq_along(sorted), r_values(probs), names = FALSE, type = type)
  )
  if (length(sorted) == 0L) {
    return(sorted$new_full(length(ranks), NaN))
  }
  known <- replace(ranks, is.na(ranks), 1)
  below <- slices_at(sorted, floor(known))
  above <- slices_at(sorted, ceiling(known))
  share <- sorted$new_tensor(known %% 1)
  # Equal neighbours may be infinite.
  between <- aten("where", below == above, below, (1 - share) * below + share * above)
  nan_where(between, torch_tensor(is.na(ranks), device = x$device))
}

#' @exportS3Method stats::weighted.mean torch_tensor
weighted.mean.torch_tensor <- function(x, w, ..., na.rm = FALSE) {
  refuse_other_arguments(...)
  if (missing(w)) {
    return(mean(x, na.rm = na.rm))
  }
  if (length(w) != length(x)) {
    value_error("`w` must have a weight for each of ", length(x), " elements, not ", length(w), ".")
  }
  both <- lapply(common_tensors(list(x = as_inexact(x), w = w)), by_columns)
  w <- if (check_flag(na.rm)) aten("masked_fill", both$w, is.na(both$x), 0) else both$w
  x <- aten("masked_fill", both$x, w == 0 & !is.finite(both$x), 0)
  sum(x * w) / sum(w)
}

#' @export
rowsum.torch_tensor <- function(x, group, reorder = TRUE, na.rm = FALSE, ...) {
  refuse_other_arguments(...)
  x <- as_summable(as_columns(x))
  group <- r_values(group)
  if (!is.atomic(group) || length(group) != nrow(x)) {
    wrong_value(group, "group", paste("a vector with a value for each of", nrow(x), "rows"))
  }
  if (anyNA(group)) raise_warning("`group` has missing values, which form a group of their own.")
  groups <- unique(c(group))
  if (check_flag(reorder)) groups <- sort(groups, na.last = TRUE)
  if (check_flag(na.rm)) x <- aten("masked_fill", x, is.na(x), 0L)
  rows <- torch_tensor(match(group, groups) - 1L, device = x$device)
  aten("index_add", x$new_zeros(c(length(groups), ncol(x))), 0L, rows, x)
}
