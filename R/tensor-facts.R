# Facts about a tensor: its shape and kind, and which one it is.

#' Is a tensor undefined?
#'
#' @description
#' An undefined tensor stands for "no tensor", much as `NULL` does in R. It has no shape, dtype or
#' values. You mostly meet one as `x$grad`, before any gradient has been computed for `x`.
#'
#' `is.null()` is `FALSE` for it, so test with `is_undefined_tensor()`.
#'
#' @param x A tensor.
#' @return A single `TRUE` or `FALSE`. It is `FALSE` for a tensor that merely has no elements.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(2, requires_grad = TRUE)
#' is_undefined_tensor(x$grad)
#'
#' (x^2)$backward()
#' is_undefined_tensor(x$grad)
#' @seealso [autograd_backward()].
#' @concept autograd
#' @export
is_undefined_tensor <- function(x) .Call(ffi_tensor_is_undefined, x)

is_meta_tensor <- function(x) x$device$type == "meta"

has_values <- function(x) x$numel() > 0L && x$device$type != "meta"

tensor_kind <- function(x) {
  if (is_undefined_tensor(x)) {
    "an undefined tensor"
  } else if (is_meta_tensor(x)) {
    "a meta tensor (without values)"
  } else if (layout_name(x) != "strided") {
    paste("a", layout_name(x), "tensor")
  } else if (x$is_quantized()) {
    "a quantized tensor"
  } else {
    "a dense tensor"
  }
}

is_dense_tensor <- function(x) tensor_kind(x) == "a dense tensor"

tensor_addresses <- function(tensors) .Call(ffi_tensor_addresses, as.list(tensors))

tensor_address <- function(x) tensor_addresses(list(x))

tensor_fact <- function(x, name) .Call(ffi_tensor_fact, x, name)

along <- function(values, dim) {
  rank <- length(values)
  position <- from_1_based(check_whole_number(dim), "dim")
  if (position >= rank || position < -rank) {
    index_error("`dim` is ", dim, ", but the tensor has ", rank, " dimensions.")
  }
  values[[position %% rank + 1L]]
}

layout_name <- function(x) constant_name(tensor_fact(x, "layout"))

is_tensor_list <- function(x) {
  is.list(x) && length(x) > 0L && all(vapply(x, is_torch_tensor, NA))
}
