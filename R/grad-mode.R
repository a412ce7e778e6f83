#' @rdname with_no_grad
#' @export
with_no_grad <- function(code) with_setting("grad_mode", FALSE, code)

#' @rdname with_no_grad
#' @export
with_enable_grad <- function(code) with_setting("grad_mode", TRUE, code)

#' @rdname with_detect_anomaly
#' @export
with_detect_anomaly <- function(code) with_setting("detect_anomaly", TRUE, code)

#' @rdname with_no_grad
#' @export
local_no_grad <- function(.env = parent.frame()) local_grad_mode(FALSE, .env)

#' @rdname with_no_grad
#' @export
local_enable_grad <- function(.env = parent.frame()) local_grad_mode(TRUE, .env)

#' @rdname with_no_grad
#' @export
autograd_set_grad_mode <- function(enabled) {
  .Call(ffi_setting_swap, "grad_mode", check_flag(enabled))
  invisible()
}

local_grad_mode <- function(enabled, env) {
  if (!is.environment(env)) wrong_type(env, ".env", "an environment")
  keep_setting("grad_mode", env)
  .Call(ffi_setting_swap, "grad_mode", enabled)
  invisible()
}
