#' Chebyshev polynomials
#'
#' @description
#' These give the value at `x` of the Chebyshev polynomial of degree `n`, element by element. Such
#' polynomials are used to approximate functions on the range from -1 to 1.
#'
#' There are four kinds. In each, the polynomial of degree 0 is 1. With `P(n)` for the value at
#' degree `n`, the higher ones follow from `P(n + 1) = 2 * x * P(n) - P(n - 1)`. The kinds differ in
#' the polynomial of degree 1:
#'
#' * `torch_special_chebyshev_polynomial_t()` is the first kind, where it is `x`. From -1 to 1, this
#'   kind equals `cos(n * acos(x))`.
#' * `torch_special_chebyshev_polynomial_u()` is the second kind, where it is `2 * x`.
#' * `torch_special_chebyshev_polynomial_v()` is the third kind, where it is `2 * x - 1`.
#' * `torch_special_chebyshev_polynomial_w()` is the fourth kind, where it is `2 * x + 1`.
#'
#' The shifted polynomials suit the range from 0 to 1. Each gives the value that the polynomial of
#' the same letter has at `2 * x - 1`. They are `torch_special_shifted_chebyshev_polynomial_t()`,
#' `torch_special_shifted_chebyshev_polynomial_u()`,
#' `torch_special_shifted_chebyshev_polynomial_v()` and
#' `torch_special_shifted_chebyshev_polynomial_w()`.
#'
#' @details
#' These functions have no derivative here, so a backward pass that reaches one is an error. To take
#' a result for a constant, `$detach()` the input.
#'
#' @param x The points: a tensor of real numbers, or R numbers. A floating tensor must be float32 or
#'   float64.
#' @param n The degree, from 0 to a million: R numbers, or a tensor. A fraction is rounded towards
#'   zero, and a degree of -1 or less gives 0.
#' @return A tensor with the shape of `x`, [broadcast][torch_operators] with that of `n`. It has
#'   their common dtype, or float32 for integers and logicals.
#' @examplesIf torch_is_installed()
#' # Degree 2 of the first kind is 2 * x^2 - 1
#' x <- torch_tensor(c(-1, 0, 0.5, 1))
#' torch_special_chebyshev_polynomial_t(x, 2)
#'
#' # A basis, with a row for each point and a column for each degree from 0 to 3
#' torch_special_chebyshev_polynomial_t(x$unsqueeze(2), torch_tensor(0:3))
#'
#' # Degree 1 of the other kinds
#' torch_special_chebyshev_polynomial_u(x, 1)
#' torch_special_chebyshev_polynomial_v(x, 1)
#' torch_special_chebyshev_polynomial_w(x, 1)
#'
#' # The same values from the shifted polynomials, with x moved to the range from 0 to 1
#' moved <- (x + 1) / 2
#' torch_special_shifted_chebyshev_polynomial_t(moved, 2)
#' torch_special_shifted_chebyshev_polynomial_u(moved, 1)
#' torch_special_shifted_chebyshev_polynomial_v(moved, 1)
#' torch_special_shifted_chebyshev_polynomial_w(moved, 1)
#' @seealso [torch_special_legendre_polynomial_p()] for other families, and [torch_vander()] for
#'   plain powers.
#' @concept special functions
#' @name torch_special_chebyshev_polynomial_t
#' @members torch_special_chebyshev_polynomial_t torch_special_chebyshev_polynomial_u
#' @members torch_special_chebyshev_polynomial_v torch_special_chebyshev_polynomial_w
#' @members torch_special_shifted_chebyshev_polynomial_t
#' @members torch_special_shifted_chebyshev_polynomial_u
#' @members torch_special_shifted_chebyshev_polynomial_v
#' @members torch_special_shifted_chebyshev_polynomial_w
NULL

#' Legendre, Laguerre and Hermite polynomials
#'
#' @description
#' These give the value at `x` of an orthogonal polynomial of degree `n`, element by element. In
#' each family the polynomial of degree 0 is 1, and a rule gives each degree from the two before it.
#' Below, `P(n)` and its like stand for the value at degree `n`.
#'
#' * `torch_special_legendre_polynomial_p()` gives the Legendre polynomials, which suit the range
#'   from -1 to 1. `P(1)` is `x`, and `P(n + 1)` is
#'   `((2 * n + 1) * x * P(n) - n * P(n - 1)) / (n + 1)`.
#' * `torch_special_laguerre_polynomial_l()` gives the Laguerre polynomials, which suit positive
#'   numbers. `L(1)` is `1 - x`, and `L(n + 1)` is
#'   `((2 * n + 1 - x) * L(n) - n * L(n - 1)) / (n + 1)`.
#' * `torch_special_hermite_polynomial_he()` gives the Hermite polynomials of probability theory,
#'   which suit standard normal data. `He(1)` is `x`, and `He(n + 1)` is
#'   `x * He(n) - n * He(n - 1)`.
#' * `torch_special_hermite_polynomial_h()` gives the Hermite polynomials of physics. `H(1)` is
#'   `2 * x`, and `H(n + 1)` is `2 * x * H(n) - 2 * n * H(n - 1)`.
#'
#' @details
#' These functions have no derivative here, so a backward pass that reaches one is an error. To take
#' a result for a constant, `$detach()` the input.
#'
#' Hermite polynomials grow very fast with the degree. At a high one, such as 200 in float32, the
#' result is `NaN`.
#'
#' @inheritParams torch_special_chebyshev_polynomial_t
#' @return A tensor with the shape of `x`, [broadcast][torch_operators] with that of `n`. It has
#'   their common dtype, or float32 for integers and logicals.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(0, 1, 2))
#' torch_special_legendre_polynomial_p(x, 2) # (3 * x^2 - 1) / 2
#' torch_special_laguerre_polynomial_l(x, 2) # (x^2 - 4 * x + 2) / 2
#' torch_special_hermite_polynomial_he(x, 2) # x^2 - 1
#' torch_special_hermite_polynomial_h(x, 2) # 4 * x^2 - 2
#'
#' # A basis, with a row for each point and a column for each degree from 0 to 3
#' torch_special_hermite_polynomial_he(x$unsqueeze(2), torch_tensor(0:3))
#' @seealso [torch_special_chebyshev_polynomial_t()], and [stats::poly()] for polynomials that are
#'   orthogonal on your own data.
#' @concept special functions
#' @name torch_special_legendre_polynomial_p
#' @members torch_special_legendre_polynomial_p torch_special_laguerre_polynomial_l
#' @members torch_special_hermite_polynomial_he torch_special_hermite_polynomial_h
NULL
