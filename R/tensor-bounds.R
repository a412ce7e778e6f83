# The range of a tensor's values, for checking positions and labels.

# The least and the greatest value of a floating tensor.
value_range <- function(x) {
  only_checks_values()
  as.numeric(aten("stack", aten("aminmax", all_samples(x))))
}

# Whole numbers that no value lies beyond, and whether one may be NaN; NULL if there is no value.
# Unless `measure`, a GPU is not waited for, and the bounds may be too wide or NULL.
value_bounds <- function(x, measure = FALSE) .Call(ffi_tensor_bounds, x, measure)

are_bounds_within <- function(bounds, lowest, highest) {
  !is.null(bounds) && bounds[[1L]] >= lowest && bounds[[2L]] <= highest && !bounds[[3L]]
}

# The narrowest bounds if a value may be outside the range, else NULL.
bounds_outside <- function(x, lowest, highest) {
  if (recorder$is_on && .Call(ffi_record_bounds, x, lowest, highest)) {
    return(NULL)
  }
  for (measure in c(FALSE, TRUE)) {
    bounds <- value_bounds(x, measure)
    if (are_bounds_within(bounds, lowest, highest)) {
      return(NULL)
    }
  }
  bounds
}

# Positions from 1 to `count`, shifted to start at 0. `what` says what they count.
zero_based_positions <- function(x, count, arg, what) {
  range <- bounds_outside(x, 1, example_value(count))
  if (!is.null(range)) {
    if (range[[1L]] < 1L) {
      index_error(
        "Indexing starts at 1 but found a ", format(range[[1L]], scientific = FALSE), ". `", arg,
        "` must hold ", what, ", counted from 1."
      )
    }
    if (range[[2L]] > count) {
      index_error(
        "`", arg, "` must hold ", what, " from 1 to ", format(count, scientific = FALSE),
        ", but it holds ", format(range[[2L]], scientific = FALSE), "."
      )
    }
  }
  aten("sub.Scalar", x, 1L)
}
