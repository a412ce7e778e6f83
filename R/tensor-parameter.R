#' Parameters and buffers
#'
#' Tags a tensor so that a module registers it when it is assigned as a field. A parameter is
#' learned. A buffer is not, but it moves with the module.
#'
#' The result has no history, and shares its memory with `x`: give `x$clone()` for a copy. If `x`
#' has a history, or is already of the other kind, it stays as it is and the result is a new tensor.
#'
#' `nn_parameter()` makes a tensor of R numbers. `nn_buffer()` returns any R value as it is, so a
#' setting such as `nn_buffer("wide")` becomes a plain field, which is in no state dict.
#'
#' @param x A tensor, which is tagged in place, or an R value. For the `is_` functions, any object.
#' @param requires_grad Whether the parameter gets a gradient.
#' @param persistent Whether the buffer is part of the module's `$state_dict()`.
#' @return `x`. The `is_` functions give `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' nn_parameter(torch_zeros(2))
#' @export
nn_parameter <- function(x, requires_grad = TRUE) {
  check_flag(requires_grad)
  if (is.numeric(x)) x <- torch_tensor(x, dtype = torch_get_default_dtype())
  x <- as_module_state(check_tensor(x), "nn_buffer")
  x$requires_grad_(requires_grad)
  class(x) <- c(setdiff(class(x), "nn_parameter"), "nn_parameter")
  x
}

#' @rdname nn_parameter
#' @export
nn_buffer <- function(x, persistent = TRUE) {
  check_flag(persistent)
  if (!is_torch_tensor(x)) {
    return(check_setting(x, "x"))
  }
  x <- as_module_state(x, "nn_parameter")
  attr(x, "persistent") <- persistent
  class(x) <- c(setdiff(class(x), "nn_buffer"), "nn_buffer")
  x
}

# With a history, a tensor would pass its gradient on and never learn, and a second backward pass
# would find that history freed. One of the `other_kind` must stay what it is.
as_module_state <- function(x, other_kind) {
  is_other <- inherits(x, c(other_kind, "torch_computed_tensor"))
  if (.Call(ffi_leaf_untie, x) && !is_other) x else without_history(x)
}

# A plain field can stand in for a buffer unless it holds tensors, which would not move with it.
check_setting <- function(x, arg) {
  if (is.list(x) && any(vapply(unlist(x), is_torch_tensor, NA))) {
    type_error("`", arg, "` is a list of tensors. Make a buffer of each tensor.")
  }
  x
}

#' @rdname nn_parameter
#' @export
is_nn_parameter <- function(x) inherits(x, "nn_parameter")

#' @rdname nn_parameter
#' @export
is_nn_buffer <- function(x) inherits(x, "nn_buffer")
