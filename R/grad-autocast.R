#' Compute in mixed precision
#'
#' @description
#' Autocast chooses a dtype for each operator. Matrix products, convolutions and the like convert
#' their inputs to a 16-bit dtype, which saves memory and is faster on a recent GPU. Operators that
#' need more range, such as losses, run in float32. Parameters keep their own dtype, and float64
#' tensors are not converted.
#'
#' * `with_autocast()` runs `code` under autocast.
#' * `local_autocast()` turns it on until the function that calls it ends.
#' * `set_autocast()` turns it on, and `unset_autocast()` puts the earlier state back. They are for
#'   callbacks, where one function starts the region and another ends it.
#'
#' @details
#' Compute the model's output and the loss under autocast. Call `$backward()` after the region has
#' ended.
#'
#' In float16, small gradients round to zero. Use [cuda_amp_grad_scaler()] to prevent that. bfloat16
#' has the range of float32 and needs no scaler.
#'
#' @param code The code to run.
#' @param ... Must be empty.
#' @param device_type `"cpu"`, `"cuda"` or `"mps"`. Tensors on other devices are not affected. In
#'   `with_autocast()`, give it by name.
#' @param dtype `torch_float16()` or `torch_bfloat16()`. Inside another autocast region, `NULL`
#'   keeps that region's dtype. Otherwise it means bfloat16 on the CPU and float16 on a GPU.
#' @param enabled Use `FALSE` to turn autocast off for a part of a region.
#' @param cache_enabled If `TRUE`, a parameter is converted once in the region, and not at each use.
#'   `NULL` keeps the present choice, which is `TRUE` at first.
#' @param .env The environment of a running function. The region ends when that function does.
#' @param context The result of `set_autocast()`. With `NULL`, nothing happens.
#' @return `with_autocast()` gives the value of `code`. `set_autocast()` gives the earlier state,
#'   invisibly, for you to pass to `unset_autocast()`. The others give `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(3, 2)
#' x <- torch_randn(4, 3)
#' with_autocast(layer(x), device_type = "cpu")$dtype
#'
#' # The loss and the gradient are float32
#' compute_loss <- function() {
#'   local_autocast("cpu")
#'   nnf_mse_loss(layer(x), torch_zeros(4, 2))
#' }
#' loss <- compute_loss()
#' loss$backward()
#' loss$dtype
#' layer$weight$grad$dtype
#'
#' context <- set_autocast("cpu")
#' layer(x)$dtype
#' unset_autocast(context)
#' layer(x)$dtype
#' @seealso `vignette("gpu", package = "torch")`.
#' @concept gpu
#' @export
with_autocast <- function(code, ..., device_type, dtype = NULL, enabled = TRUE,
                          cache_enabled = NULL) {
  check_no_dots(...)
  before <- autocast_state(device_type)
  restore_on_exit(restore_autocast(before))
  enter_autocast(before, dtype, enabled, cache_enabled)
  code
}

#' @rdname with_autocast
#' @export
local_autocast <- function(device_type, dtype = NULL, enabled = TRUE, cache_enabled = NULL, ...,
                           .env = parent.frame()) {
  check_no_dots(...)
  if (!is.environment(.env)) wrong_type(.env, ".env", "an environment")
  before <- autocast_state(device_type)
  restore_on_exit(restore_autocast(before), .env)
  enter_autocast(before, dtype, enabled, cache_enabled)
}

#' @rdname with_autocast
#' @export
set_autocast <- function(device_type, dtype = NULL, enabled = TRUE, cache_enabled = NULL) {
  before <- autocast_state(device_type)
  enter_autocast(before, dtype, enabled, cache_enabled)
  invisible(structure(before, class = "torch_autocast_context"))
}

#' @rdname with_autocast
#' @export
unset_autocast <- function(context) {
  # luz passes NULL for each optimizer after the first.
  if (is.null(context)) {
    return(invisible())
  }
  if (!inherits(context, "torch_autocast_context")) {
    wrong_type(context, "context", "the result of `set_autocast()`")
  }
  restore_autocast(context)
}

autocast_state <- function(device_type) {
  if (missing(device_type)) {
    type_error("`device_type` is missing. Name it, as in `device_type = \"cuda\"`.")
  }
  type <- as_device(device_type, "device_type")$type
  check_choice(type, c("cpu", "cuda", "mps"), "device_type")
  c(list(device_type = type), .Call(ffi_autocast_get, type))
}

enter_autocast <- function(before, dtype, enabled, cache_enabled) {
  dtype <- as_dtype(dtype %||% before$dtype, "dtype")
  if (!dtype_name(dtype) %in% c("float16", "bfloat16", "float32")) {
    value_error(
      "`dtype` must be `torch_float16()` or `torch_bfloat16()`, not ", dtype_name(dtype), "."
    )
  }
  cache <- check_flag(cache_enabled %||% before$cache, "cache_enabled")
  .Call(ffi_autocast_set, before$device_type, check_flag(enabled), dtype, cache, before$depth + 1L)
  invisible()
}

restore_autocast <- function(state) {
  .Call(ffi_autocast_set, state$device_type, state$enabled, state$dtype, state$cache, state$depth)
  invisible()
}
