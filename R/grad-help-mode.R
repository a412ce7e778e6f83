#' Turn autograd off and on
#'
#' @description
#' Autograd is the part of torch that records operations, so that it can compute gradients later.
#' While it is off, nothing is recorded, so no gradient can pass through those operations.
#' Turn it off to make predictions with less memory, or to change a parameter in place.
#'
#' * `with_no_grad()` runs `code` with autograd off.
#' * `with_enable_grad()` runs `code` with autograd on, even inside `with_no_grad()`.
#' * `local_no_grad()` and `local_enable_grad()` turn it off or on until the function that calls
#'   them ends.
#' * `autograd_set_grad_mode()` turns it on or off until you change it again.
#'
#' The first four put the earlier mode back, also after an error.
#'
#' @details
#' These functions do not switch off dropout or change batch normalization. A module's `$eval()`
#' does that.
#'
#' R computes an argument only when it is first used. If your function first uses its argument `x`
#' inside `with_no_grad()`, then `x` is computed there, and has no history. Begin the function with
#' `force(x)` to prevent that. A module's `forward` needs no such care.
#'
#' @param code The code to run.
#' @param .env The environment of a running function. The mode is put back when that function ends.
#' @param enabled `TRUE` to turn autograd on, or `FALSE` to turn it off.
#' @return `with_no_grad()` and `with_enable_grad()` give the value of `code`. The others give
#'   `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' x <- torch_ones(2, requires_grad = TRUE)
#' (x * 2)$requires_grad
#' with_no_grad(x * 2)$requires_grad
#' with_no_grad(with_enable_grad(x * 2))$requires_grad
#'
#' # Change a parameter in place
#' with_no_grad(x$sub_(0.5))
#'
#' predict_with <- function(model, input) {
#'   local_no_grad()
#'   model(input)
#' }
#' predict_with(nn_linear(2, 1), x)$requires_grad
#'
#' # This function needs autograd, whatever mode its caller is in
#' slope_at <- function(x) {
#'   local_enable_grad()
#'   autograd_grad(sum(x^2), x)[[1]]
#' }
#' autograd_set_grad_mode(FALSE)
#' slope_at(x)
#' autograd_set_grad_mode(TRUE)
#' @seealso [tensor_gradients] to freeze a single tensor.
#' @concept autograd
#' @name with_no_grad
NULL

#' Find where a gradient becomes NaN
#'
#' `with_detect_anomaly()` runs `code` and checks each step of its backward passes. The first step
#' that gives a `NaN` is an error. The message names the R call of the forward pass that this step
#' belongs to.
#'
#' Run the forward pass inside it too, or that call will not be known. The checks are slow, so use
#' them only to find a fault.
#'
#' @param code The code to run: a forward pass and its backward pass.
#' @return The value of `code`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(0, 4), requires_grad = TRUE)
#'
#' # The slope of a square root is infinite at 0, and 0 * Inf is NaN
#' sum(x * torch_sqrt(x))$backward()
#' x$grad
#'
#' try(with_detect_anomaly(sum(x * torch_sqrt(x))$backward()))
#' @seealso `vignette("troubleshooting", package = "torch")`.
#' @concept autograd
#' @name with_detect_anomaly
NULL
