# Checks of the shapes and dtypes of arguments that are tensors.

sizes_text <- function(shape) {
  paste0("(", toString(format(shape, scientific = FALSE, trim = TRUE, justify = "none")), ")")
}

# The shape of `x`, which must have one of `ranks` dimensions. `layout` names them for the error.
shape_of_rank <- function(x, ranks, layout, arg = deparse(substitute(x))) {
  shape <- tensor_fact(check_tensor(x, arg), "shape")
  if (!any(length(shape) == ranks)) wrong_shape(shape, arg, layout)
  shape
}

# `reason` follows the wanted shape in the error.
check_exact_shape <- function(x, wanted, arg, reason = NULL) {
  shape <- tensor_fact(check_tensor(x, arg), "shape")
  if (length(shape) != length(wanted) || any(shape != wanted)) {
    wrong_shape(shape, arg, paste(c(sizes_text(wanted), reason), collapse = ", "))
  }
  x
}

wrong_shape <- function(shape, arg, wanted) {
  value_error("`", arg, "` must have shape ", wanted, ", not ", sizes_text(shape), ".")
}

# R numbers or logicals as a tensor, with the device and floating dtype of `peer` if that is one.
as_operand <- function(x, peer = NULL, arg = deparse(substitute(x))) {
  if (inherits(x, "torch_tensor")) {
    return(x)
  }
  if (!is.numeric(x) && !is.logical(x)) wrong_type(x, arg, "a tensor or numbers")
  if (!is_torch_tensor(peer)) {
    return(torch_tensor(x))
  }
  torch_tensor(x, dtype = if (peer$dtype$is_floating_point) peer$dtype, device = peer$device)
}

# An int32 or int64 tensor. R numbers become one on `device`.
as_integer_tensor <- function(x, arg, device = NULL) {
  if (is.numeric(x) || is.factor(x)) {
    if (length(x) > 0L) check_integers(unclass(x), min = -Inf, arg)
    return(torch_tensor(x, dtype = "int64", device = device))
  }
  dtype <- constant_name(tensor_fact(check_tensor(x, arg), "dtype"))
  if (dtype != "int64" && dtype != "int32") {
    type_error(
      "`", arg, "` must have dtype int64 or int32, not ", dtype,
      ". Convert it with `$to(dtype = torch_long())`."
    )
  }
  x
}
