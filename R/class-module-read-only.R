# What a read of a parametrized member gives. The next read computes it anew, so a write to it or to
# a view of it would be lost, and is refused.

# A transform or a trace is given the value as it is.
as_read_only <- function(value, name) {
  is_plain <- is_torch_tensor(value) && layout_name(value) == "strided"
  if (!is_plain || is_transforming() || is_being_captured()) {
    return(value)
  }
  # The value may be a tensor that the parametrization keeps.
  mark_read_only(aten("alias", value), name)
}

# A `name` of NULL takes the mark away.
mark_read_only <- function(x, name) {
  attr(x, "computed_as") <- name
  attr(x, "computed_in") <- if (!is.null(name)) this_process
  own <- "torch_computed_tensor"
  class(x) <- c(if (!is.null(name)) own, setdiff(class(x), own))
  x
}

# One that was read from a file belongs to no module.
is_read_only <- function(x) identical(attr(x, "computed_in"), this_process)

check_writable <- function(x) {
  if (is_read_only(x)) {
    name <- attr(x, "computed_as")
    value_error(
      "`", name, "` is parametrized: it is computed at each read, so a change in place would be ",
      "lost. Change it before you parametrize it, assign it a new tensor, or change the ",
      "parameters of `$parametrizations$", name, "`. For a copy to work on, use `$clone()`."
    )
  }
  x
}

# `$clone()` has copied the mark with the other attributes.
read_only_if_view <- function(result, x) {
  if (is_torch_tensor(result) && is_read_only(x) && !is_same_object(result, x)) {
    is_view <- !is_transforming() && !is_being_captured() && is_dense_tensor(result) &&
      storage_key(result) == storage_key(x)
    mark_read_only(result, if (is_view) attr(x, "computed_as"))
  }
  result
}

#' @export
`$.torch_computed_tensor` <- function(x, name) {
  member <- `$.torch_tensor`(x, name)
  if (!is.function(member)) {
    read_only_if_view(member, x)
  } else if (grepl("[^_]_$|^set_data$", name)) {
    function(...) {
      check_writable(x)
      member(...)
    }
  } else {
    function(...) {
      result <- withVisible(member(...))
      read_only_if_view(result$value, x)
      if (result$visible) result$value else invisible(result$value)
    }
  }
}

#' @export
`[[.torch_computed_tensor` <- `$.torch_computed_tensor`

#' @export
`[.torch_computed_tensor` <- function(x, ..., drop = TRUE) {
  read_only_if_view(.External2(ffi_index, x, drop), x)
}
