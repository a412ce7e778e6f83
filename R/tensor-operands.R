# What the methods of R's generics need to treat a tensor as R treats an array.

reversed_dimensions <- function(x) aten("permute", x, rev(seq_len(x$ndim)) - 1L)

# The elements as a vector, in R's order.
by_columns <- function(x) if (x$ndim == 1L) x else aten("ravel", reversed_dimensions(x))

from_columns <- function(x, shape) {
  aten("contiguous", reversed_dimensions(aten("reshape", x, rev(shape))))
}

# R takes all but a matrix for one column.
as_columns <- function(x) if (x$ndim == 2L) x else aten("unsqueeze", by_columns(x), 1L)

# `positions` are R's numbers. They and `dim` count from 1.
slices_at <- function(x, positions, dim = 1L) {
  aten("index_select", x, dim - 1L, torch_tensor(positions - 1L, "int64", x$device))
}

recycled <- function(x, count) {
  if (length(x) == count) {
    return(x)
  }
  if (length(x) == 0L) value_error("An empty tensor cannot be recycled to ", count, " elements.")
  aten("narrow", aten("repeat", x, ceiling(count / length(x))), 0L, 0L, count)
}

is_inexact <- function(x) dtype_kind(tensor_fact(x, "dtype")) >= 3L

as_inexact <- function(x) if (is_inexact(x)) x else aten("to.dtype", x, torch_get_default_dtype())

# Sums and differences would wrap around in the small integer dtypes.
as_summable <- function(x) if (is_inexact(x)) x else aten("to.dtype", x, "int64")

# Kinds are numbered as R coerces them: logical, integer, double, complex.
dtype_kind <- function(dtype) {
  switch(substr(constant_name(dtype), 1L, 4L), bool = 1L, floa = , bflo = 3L, comp = 4L, 2L)
}

number_kind <- function(x, arg) {
  if (is.data.frame(x)) {
    max(1L, unlist(Map(number_kind, unclass(x), paste0(arg, "$", names(x)))))
  } else if (is.logical(x)) {
    1L
  } else if (is.raw(x) || inherits(x, "integer64")) {
    2L
  } else if (is.complex(x)) {
    4L
  } else if (is.numeric(x)) {
    if (is.integer(x)) 2L else 3L
  } else {
    type_error(
      "`", arg, "` must hold numbers or logicals, but is ", describe(x), ". ",
      "Convert it or leave it out."
    )
  }
}

dtype_of_kind <- function(kind) {
  default <- torch_get_default_dtype()
  complex <- if (constant_name(default) == "float64") "complex128" else "complex64"
  as_dtype(switch(kind, "bool", "int64", default, complex))
}

# Tensors and R values as tensors of one dtype. As in arithmetic, an R value goes to the tensors'
# device, and changes the dtype only if it is of a higher kind.
common_tensors <- function(parts, args = names(parts)) {
  is_tensor <- vapply(parts, is_torch_tensor, NA)
  promoted <- function(a, b) aten("promote_types", a, b)
  dtype <- Reduce(promoted, lapply(parts[is_tensor], function(x) x$dtype))
  kind <- max(1L, unlist(Map(number_kind, parts[!is_tensor], args[!is_tensor])))
  if (kind > dtype_kind(dtype)) {
    # A floating dtype would round large integers.
    if (all(vapply(parts[!is_tensor], holds_whole_numbers, NA))) kind <- 2L
    dtype <- promoted(dtype, dtype_of_kind(kind))
  }
  device <- parts[is_tensor][[1L]]$device
  lapply(parts, function(x) {
    if (is_torch_tensor(x)) aten("to.dtype", x, dtype) else torch_tensor(x, dtype, device)
  })
}

holds_whole_numbers <- function(x) {
  (is.numeric(x) || is.logical(x)) && !is.object(x) && isTRUE(all(abs(x) < 2^53 & x == trunc(x)))
}

common_dots <- function(...) {
  parts <- unname(list(...))
  given <- which(!vapply(parts, is.null, NA))
  common_tensors(parts[given], paste0("..", given))
}

# `$requires_grad` tells neither of a tangent nor of a transform further out.
needs_gradient <- function(x) {
  (x$requires_grad || is_differentiating() && is_inexact(x)) && .Call(ffi_setting_get, "grad_mode")
}

# For a check that must raise an error, in a way that a trace and a replay can follow.
is_any_set <- function(flags) !is.null(bounds_outside(aten("any", flags)$long(), 0, 0))

# The generics have `...` for other methods' sake, where a `dim` would be lost without a word.
refuse_other_arguments <- function(...) {
  if (...length() > 0L) {
    name <- c(...names(), "")[[1L]]
    type_error(
      "This function takes R's own arguments for a tensor, and ",
      if (name %in% c("", NA)) "no more" else paste0("`", name, "` is not one"),
      ". To work along a dimension, use the tensor's methods: see `?tensor_methods`."
    )
  }
}
