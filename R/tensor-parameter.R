#' Parameters and buffers
#'
#' @description
#' These mark a tensor as part of a module's state. When you assign the marked tensor to a field of
#' an [nn_module()], the module registers it. It then moves with the module's `$to()`, and is saved
#' in its `$state_dict()`.
#'
#' * `nn_parameter()` marks a tensor that is learned, such as a weight. It is listed in the module's
#'   `$parameters`, which you give to an optimizer.
#' * `nn_buffer()` marks a tensor that is not learned, such as a running mean.
#' * `is_nn_parameter()` and `is_nn_buffer()` test for the marks.
#'
#' @details
#' Nothing is copied. Normally `x` itself gets the mark, and is returned. Pass `x$clone()` if you
#' want to keep `x` apart from the module.
#'
#' There are two exceptions. One is a tensor with an autograd history. The other is a buffer that
#' you make a parameter, or the reverse. Then `x` stays as it is, and the result is a new tensor
#' that shares its memory.
#'
#' The two functions treat R values differently. `nn_parameter()` turns R numbers into a tensor of
#' the [default dtype][torch_set_default_dtype()]. `nn_buffer()` returns an R value unchanged. So
#' `nn_buffer("wide")` and `nn_buffer(1:3)` become plain fields, which are in no state dict.
#'
#' @param x A tensor, or an R value as described in Details. The `is_` functions take any object.
#' @param requires_grad Whether the parameter gets a gradient. With `FALSE` it is frozen. `TRUE`
#'   needs a floating or complex tensor.
#' @param persistent Whether to save the buffer in the module's `$state_dict()`. It moves with the
#'   module either way.
#' @return A marked tensor with the shape, dtype and memory of `x`, and with no history. The `is_`
#'   functions give `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' rescale <- nn_module(
#'   initialize = function(centre) {
#'     self$centre <- nn_buffer(centre)
#'     self$gain <- nn_parameter(torch_ones_like(centre))
#'   },
#'   forward = function(x) (x - self$centre) * self$gain
#' )
#' model <- rescale(torch_tensor(c(10, 20)))
#' model(torch_tensor(c(11, 22)))
#'
#' # Only the gain is learned, but both are saved
#' names(model$parameters)
#' names(model$state_dict())
#'
#' is_nn_parameter(model$gain)
#' is_nn_buffer(model$centre)
#' @seealso [nn_module_methods], and `vignette("modules", package = "torch")`.
#' @concept modules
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
