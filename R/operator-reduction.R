#' Codes for the reduction of a loss
#'
#' @description
#' A loss has a value for each element or observation, and its *reduction* says how those are
#' combined. The operators of libtorch, the library under this package, take that choice as a
#' number.
#'
#' * `torch_reduction_none()` is 0, which keeps the losses apart.
#' * `torch_reduction_mean()` is 1, which averages them.
#' * `torch_reduction_sum()` is 2, which adds them up.
#'
#' You need these codes only to call such an operator directly. The losses named `nn_*()` and
#' `nnf_*()` take the strings `"none"`, `"mean"` and `"sum"` instead.
#'
#' @return An R integer.
#' @examples
#' c(none = torch_reduction_none(), mean = torch_reduction_mean(), sum = torch_reduction_sum())
#' @seealso [nn_mse_loss()] for a loss with a `reduction` argument.
#' @concept losses
#' @export
torch_reduction_none <- function() 0L

#' @rdname torch_reduction_none
#' @export
torch_reduction_mean <- function() 1L

#' @rdname torch_reduction_none
#' @export
torch_reduction_sum <- function() 2L
