# R's generics for missing and infinite values. A tensor has NaN in the place of NA.

#' @export
is.na.torch_tensor <- function(x) {
  if (is_r_itself(parent.frame())) {
    refuse_base_callers(c("pmin", "pmax", "rank", "fivenum", "is.unsorted"))
  }
  aten("isnan", x)
}

#' @export
is.nan.torch_tensor <- function(x) aten("isnan", x)

#' @export
is.finite.torch_tensor <- function(x) aten("isfinite", x)

#' @export
is.infinite.torch_tensor <- function(x) aten("isinf", x)

#' @export
anyNA.torch_tensor <- function(x, recursive = FALSE) {
  is_inexact(x) && aten("any", aten("isnan", x))$item()
}

#' @export
`is.na<-.torch_tensor` <- function(x, value) {
  check_holds_nan(x)
  positions <- torch_tensor(positions_in(length(x), value, "value") - 1L, "int64", x$device)
  from_columns(aten("index_fill", by_columns(x), 0L, positions, NaN), x$shape)
}

check_holds_nan <- function(x) {
  if (!is_inexact(x)) {
    type_error(
      "A tensor of dtype ", dtype_name(x$dtype), " has no NA. Convert it with `$float()` for NaN."
    )
  }
}

#' @exportS3Method stats::na.fail torch_tensor
na.fail.torch_tensor <- function(object, ...) {
  if (is_any_set(is.na(object))) value_error("`object` holds NaN. `na.omit()` leaves those out.")
  object
}

#' @exportS3Method stats::na.omit torch_tensor
na.omit.torch_tensor <- function(object, ...) complete_rows(object, "omit")

#' @exportS3Method stats::na.exclude torch_tensor
na.exclude.torch_tensor <- function(object, ...) complete_rows(object, "exclude")

# As in R, an array of more dimensions stays whole.
complete_rows <- function(x, action) {
  if (x$ndim > 2L) {
    return(x)
  }
  if (x$ndim == 0L) x <- by_columns(x)
  is_absent <- as_array(aten("any", as_columns(is.na(x)), 1L))
  omitted <- if (any(is_absent)) structure(which(is_absent), class = action)
  structure(slices_at(x, which(!is_absent)), na.action = omitted)
}
