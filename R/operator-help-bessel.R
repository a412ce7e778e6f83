#' Bessel functions and the Airy function
#'
#' @description
#' These functions describe waves, such as those on a round drum. For each element `x`:
#'
#' * `torch_special_bessel_j0()` and `torch_special_bessel_j1()` give the Bessel functions of the
#'   first kind, `besselJ(x, 0)` and `besselJ(x, 1)`.
#' * `torch_special_bessel_y0()` and `torch_special_bessel_y1()` give those of the second kind,
#'   `besselY(x, 0)` and `besselY(x, 1)`. They are `-Inf` at 0, and `NaN` below.
#' * `torch_special_spherical_bessel_j0()` gives the spherical Bessel function of order 0. That is
#'   `sin(x) / x`, and 1 at 0.
#' * `torch_special_airy_ai()` gives the Airy function Ai, which oscillates below 0 and fades away
#'   above. For positive `x` it is `sqrt(x / 3) / pi * besselK(2 / 3 * x^1.5, 1 / 3)`.
#'
#' @details
#' These functions have no derivative here, so a backward pass that reaches one is an error. To take
#' a result for a constant, `$detach()` the input.
#'
#' Even in float64, the functions of the first and the second kind may agree with R's to only about
#' six decimal places.
#'
#' @param self,x A tensor of real numbers. A floating one must be float32 or float64.
#' @return A tensor with the shape and the dtype of the input. Integers and logicals give float32.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(0, 1, 2))
#' torch_special_bessel_j0(x)
#' besselJ(0:2, 0)
#'
#' torch_special_bessel_j1(x)
#' torch_special_bessel_y0(x)
#' torch_special_bessel_y1(x)
#'
#' torch_special_spherical_bessel_j0(x)
#' torch_special_airy_ai(x)
#' @seealso [torch_i0()] for the modified Bessel functions, and [base::besselJ()] for any order.
#' @concept special functions
#' @name torch_special_bessel_j0
#' @members torch_special_bessel_j0 torch_special_bessel_j1 torch_special_bessel_y0
#' @members torch_special_bessel_y1 torch_special_spherical_bessel_j0 torch_special_airy_ai
NULL

#' Modified Bessel functions of the first kind
#'
#' @description
#' These appear in the density of the von Mises distribution and in the Kaiser window. For each
#' element `x`:
#'
#' * `torch_i0()` gives the function of order 0, `besselI(x, 0)`. `torch_special_i0()` is another
#'   name for it, and `$i0_()` changes the tensor in place.
#' * `torch_special_i1()` gives that of order 1, `besselI(x, 1)`.
#' * `torch_special_i0e()` and `torch_special_i1e()` give the same times `exp(-abs(x))`, as
#'   `expon.scaled = TRUE` does in R. They stay finite for large `x`, where the others overflow.
#' * `torch_special_modified_bessel_i0()` and `torch_special_modified_bessel_i1()` give the same
#'   values as `torch_i0()` and `torch_special_i1()`. But these two have no derivative, so a
#'   backward pass that reaches one is an error.
#'
#' @details
#' Unlike `besselI()`, these take negative numbers. The function of order 0 has the same value at
#' `-x` as at `x`, and that of order 1 changes its sign.
#'
#' @param self A tensor of real numbers. For the two functions with `modified` in their names, a
#'   floating one must be float32 or float64.
#' @return A tensor with the shape and the dtype of `self`. Integers and logicals give float32.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(0, 1, 2))
#' torch_i0(x)
#' besselI(0:2, 0)
#' torch_special_i1(x)
#'
#' # The scaled function gives a logarithm where the plain one overflows
#' large <- torch_tensor(200)
#' torch_special_i0(large)$log()
#' torch_special_i0e(large)$log() + large
#'
#' # In a ratio, the scaling cancels
#' torch_special_i1e(x) / torch_special_i0e(x)
#' torch_special_modified_bessel_i1(x) / torch_special_modified_bessel_i0(x)
#' @seealso [torch_special_modified_bessel_k0()] for the second kind, [torch_special_bessel_j0()],
#'   and [base::besselI()] for any order.
#' @concept special functions
#' @name torch_i0
#' @members torch_i0 torch_special_i0 torch_special_i1 torch_special_i0e torch_special_i1e
#' @members torch_special_modified_bessel_i0 torch_special_modified_bessel_i1
#' @members $i0 $i0_
NULL

#' Modified Bessel functions of the second kind
#'
#' @description
#' These fall from `Inf` at 0 towards 0 as `x` grows. For each element `x`:
#'
#' * `torch_special_modified_bessel_k0()` gives the function of order 0, `besselK(x, 0)`.
#' * `torch_special_modified_bessel_k1()` gives that of order 1, `besselK(x, 1)`.
#' * `torch_special_scaled_modified_bessel_k0()` and `torch_special_scaled_modified_bessel_k1()`
#'   give the same times `exp(x)`, as `expon.scaled = TRUE` does in R. They stay accurate for large
#'   `x`, where the others round to 0.
#'
#' @details
#' These functions have no derivative here, so a backward pass that reaches one is an error. To take
#' a result for a constant, `$detach()` the input.
#'
#' @param self,x A tensor of real numbers. A floating one must be float32 or float64. A negative
#'   element gives `NaN`.
#' @return A tensor with the shape and the dtype of the input. Integers and logicals give float32.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2, 200))
#' torch_special_modified_bessel_k0(x)
#' torch_special_modified_bessel_k1(x)
#'
#' # The scaled functions still have a value at 200
#' torch_special_scaled_modified_bessel_k0(x)
#' torch_special_scaled_modified_bessel_k1(x)
#' besselK(c(1, 2, 200), 1, expon.scaled = TRUE)
#' @seealso [torch_i0()] for the first kind, and [base::besselK()] for any order.
#' @concept special functions
#' @name torch_special_modified_bessel_k0
#' @members torch_special_modified_bessel_k0 torch_special_modified_bessel_k1
#' @members torch_special_scaled_modified_bessel_k0 torch_special_scaled_modified_bessel_k1
NULL
