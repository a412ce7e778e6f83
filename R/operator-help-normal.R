#' The error function
#'
#' @description
#' The error function is the area under `2 / sqrt(pi) * exp(-t^2)` from 0 to `x`. It rises from -1
#' to 1, and is the normal distribution function on another scale. For each element `x`:
#'
#' * `torch_erf()` gives the error function, `2 * pnorm(x * sqrt(2)) - 1`.
#' * `torch_erfc()` gives its complement, `1 - erf(x)`. It stays accurate for large `x`, where the
#'   subtraction would give 0.
#' * `torch_special_erfcx()` gives the scaled complement, `exp(x^2) * erfc(x)`. It stays accurate
#'   even where `erfc(x)` is too small for the dtype.
#' * `torch_erfinv()` is the inverse of the error function, `qnorm((x + 1) / 2) / sqrt(2)`. It gives
#'   `-Inf` at -1, `Inf` at 1, and `NaN` beyond them.
#'
#' `torch_special_erf()`, `torch_special_erfc()` and `torch_special_erfinv()` are other names for
#' the three without that prefix. The methods that end in `_`, such as `$erf_()`, change the tensor
#' in place.
#'
#' @param self A tensor of real numbers. On the CPU, `torch_special_erfcx()` takes neither float16
#'   nor bfloat16.
#' @return A tensor with the shape and the dtype of `self`. Integers and logicals give float32.
#' @examplesIf torch_is_installed()
#' # The share of normal values within 1, 2 and 3 standard deviations of the mean
#' k <- torch_tensor(c(1, 2, 3))
#' share <- torch_erf(k / sqrt(2))
#' share
#' torch_erfinv(share) * sqrt(2)
#'
#' # The share outside them, and the width that holds 95%
#' torch_erfc(k / sqrt(2))
#' torch_special_erfinv(torch_tensor(0.95)) * sqrt(2)
#'
#' # Far in the tail, the first two forms reach 0 one after the other
#' x <- torch_tensor(c(5, 20))
#' as_array(1 - torch_special_erf(x))
#' as_array(torch_special_erfc(x))
#' as_array(torch_special_erfcx(x))
#' @seealso [torch_special_ndtr()] for the normal distribution function itself.
#' @concept special functions
#' @name torch_erf
#' @members torch_erf torch_erfc torch_erfinv torch_special_erf torch_special_erfc
#' @members torch_special_erfinv torch_special_erfcx
#' @members $erf $erf_ $erfc $erfc_ $erfinv $erfinv_
NULL

#' The standard normal distribution function
#'
#' @description
#' These work element by element, for the normal distribution with mean 0 and standard deviation 1.
#'
#' * `torch_special_ndtr()` gives the chance of a value up to `self`, as `pnorm(self)` does.
#' * `torch_special_log_ndtr()` gives the logarithm of that chance, as `pnorm(self, log.p = TRUE)`
#'   does.
#' * `torch_special_ndtri()` is the inverse of `torch_special_ndtr()`. It gives quantiles, as
#'   `qnorm(self)` does.
#'
#' @details
#' Use `torch_special_log_ndtr()` for very small chances. They become too small for float32 below
#' about -13, and for float64 below about -37.
#'
#' @param self A tensor of real numbers. For `torch_special_ndtri()` they are probabilities: 0 gives
#'   `-Inf`, 1 gives `Inf`, and a number below 0 or above 1 gives `NaN`. On the CPU, only
#'   `torch_special_ndtr()` takes a 16-bit floating dtype.
#' @return A tensor with the shape and the dtype of `self`. Integers and logicals give float32.
#' @examplesIf torch_is_installed()
#' torch_special_ndtr(torch_tensor(c(-1.96, 0, 1.96)))
#' torch_special_ndtri(torch_tensor(c(0.025, 0.5, 0.975)))
#'
#' # The chance is too small for any dtype, but its logarithm is not
#' torch_special_log_ndtr(torch_tensor(-40))
#' pnorm(-40, log.p = TRUE)
#' @seealso [distr_normal()] for any mean and standard deviation, [torch_erf()] and
#'   [stats::pnorm()].
#' @concept special functions
#' @name torch_special_ndtr
#' @members torch_special_ndtr torch_special_log_ndtr torch_special_ndtri
NULL
