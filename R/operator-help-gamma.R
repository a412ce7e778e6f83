#' The logarithm of the gamma function
#'
#' @description
#' The gamma function extends the factorial to fractions: `gamma(n + 1)` is `factorial(n)`. It grows
#' so fast that one works with its logarithm. These functions do so element by element.
#'
#' * `torch_lgamma()` computes `log(abs(gamma(self)))`, as R's `lgamma()` does. It gives `Inf` at 0
#'   and at the negative whole numbers. `torch_special_gammaln()` is another name for it.
#' * `torch_mvlgamma()` gives the logarithm of the multivariate gamma function, which appears in the
#'   density of the Wishart distribution. For each element `x`, it computes
#'   `p * (p - 1) / 4 * log(pi) + sum(lgamma(x - (1:p - 1) / 2))`. `torch_special_multigammaln()` is
#'   another name for it.
#'
#' `$lgamma_()` and `$mvlgamma_()` change the tensor in place.
#'
#' @param self A tensor of real numbers. The multivariate function is defined for numbers above
#'   `(p - 1) / 2`, and this is not checked.
#' @param p The number of variables: a whole number, at least 1. With 1, the result is that of
#'   `torch_lgamma()`.
#' @return A tensor with the shape and the dtype of `self`. Integers give float32.
#' @examplesIf torch_is_installed()
#' # The factorials of 3, 4 and 5
#' n <- torch_tensor(c(3, 4, 5))
#' torch_lgamma(n + 1)$exp()
#'
#' # The factorial of 1000 fits in no dtype, but its logarithm does
#' torch_special_gammaln(torch_tensor(1001))
#'
#' torch_mvlgamma(n, p = 2)
#' torch_special_multigammaln(n, p = 1)$exp()
#' @seealso [torch_digamma()] for the derivatives, and [torch_igamma()] for the incomplete gamma
#'   function.
#' @concept special functions
#' @name torch_lgamma
#' @members torch_lgamma torch_special_gammaln torch_mvlgamma torch_special_multigammaln
#' @members $lgamma $lgamma_ $mvlgamma $mvlgamma_
NULL

#' Digamma and polygamma functions
#'
#' @description
#' These are the derivatives of `lgamma()`. They work element by element.
#'
#' * `torch_digamma()` gives the first derivative, as R's `digamma()` does.
#'   `torch_special_digamma()` and `torch_special_psi()` are other names for it.
#' * `torch_polygamma(n, x)` gives derivative number `n` of the digamma function, as
#'   `psigamma(x, n)` does in R. Note that the order comes first here. `torch_special_polygamma()`
#'   is another name for it.
#'
#' `$digamma_()` and `$polygamma_()` change the tensor in place.
#'
#' @details
#' The digamma function is not defined at 0 or at the negative whole numbers. `torch_digamma()`
#' gives `-Inf` at 0, and `NaN` at the others.
#'
#' A number below `-1e6` that is not whole would take too long in `torch_polygamma()`. It is an
#' error if `n` is 2 or more, or if the tensor requires a gradient.
#'
#' @param self,input A tensor of real numbers.
#' @param n The order of the derivative: one whole number, 0 or more. 0 gives the digamma function
#'   itself, and 1 gives R's `trigamma()`.
#' @return A tensor with the shape and the dtype of the input. Integers and logicals give float32.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2, 3))
#' torch_digamma(x)
#'
#' # A step of 1 adds 1 / x
#' torch_special_digamma(x + 1) - torch_special_psi(x)
#'
#' torch_polygamma(1, x)
#' trigamma(1:3)
#'
#' # As a method, the tensor comes first
#' torch_special_polygamma(2, x)
#' x$polygamma(2)
#' @seealso [torch_lgamma()], and [torch_special_zeta()].
#' @concept special functions
#' @name torch_digamma
#' @members torch_digamma torch_special_digamma torch_special_psi torch_polygamma
#' @members torch_special_polygamma
#' @members $digamma $digamma_ $polygamma $polygamma_
NULL

#' Incomplete gamma functions
#'
#' @description
#' These give the two tails of a gamma distribution with rate 1, element by element. They are also
#' known as the regularized incomplete gamma functions.
#'
#' * `torch_igamma(a, x)` gives the chance of a value up to `x`, as `pgamma(x, shape = a)` does.
#'   Note that the shape parameter comes first here. `torch_special_gammainc()` is another name for
#'   it.
#' * `torch_igammac(a, x)` gives the chance of a value above `x`. That is `1 - torch_igamma(a, x)`,
#'   but it stays accurate when the chance is tiny. `torch_special_gammaincc()` is another name for
#'   it.
#'
#' `$igamma_()` and `$igammac_()` change the tensor in place.
#'
#' @details
#' There is a gradient with respect to `other` only. If `self` requires one, `$backward()` is an
#' error.
#'
#' @param self The shape parameter `a`: a tensor, or R numbers. A negative one gives `NaN`.
#' @param other The point `x`: a tensor, or R numbers. A negative one gives `NaN`. At least one of
#'   `self` and `other` must hold floating numbers.
#' @return A tensor of numbers from 0 to 1. It has the shape of `self`, [broadcast][torch_operators]
#'   with that of `other`, and their common dtype.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2, 5))
#' torch_igamma(2, x)
#' pgamma(c(1, 2, 5), shape = 2)
#'
#' # The two tails add up to 1
#' torch_special_gammainc(2, x) + torch_special_gammaincc(2, x)
#'
#' # The p-value of a chi-squared statistic of 3.84, with 1 degree of freedom
#' torch_igammac(1 / 2, torch_tensor(3.84) / 2)
#' @seealso [torch_lgamma()], [distr_gamma()] and [stats::pgamma()].
#' @concept special functions
#' @name torch_igamma
#' @members torch_igamma torch_igammac torch_special_gammainc torch_special_gammaincc
#' @members $igamma $igamma_ $igammac $igammac_
NULL

#' The zeta function
#'
#' @description
#' `torch_special_zeta(s, q)` computes the Hurwitz zeta function, element by element. That is the
#' endless sum `1 / q^s + 1 / (q + 1)^s + 1 / (q + 2)^s + ...`. With `q = 1` it is Riemann's zeta
#' function.
#'
#' @details
#' There is a gradient with respect to `other` only. If `self` requires one, `$backward()` is an
#' error.
#'
#' @param self The exponent `s`: a tensor, or R numbers. It should be above 1. The result is `Inf`
#'   at 1, and `NaN` below.
#' @param other The number `q` at which the sum starts: a tensor, or R numbers. It is usually
#'   positive. A number below `-1e6` that is not whole would take too long, and is an error.
#' @return A tensor with the shape of `self`, [broadcast][torch_operators] with that of `other`. It
#'   has their common dtype, or float32 for integers and logicals.
#' @examplesIf torch_is_installed()
#' torch_special_zeta(torch_tensor(c(2, 4)), 1)
#' c(pi^2 / 6, pi^4 / 90)
#'
#' # Starting at 2 leaves out the first term, which is 1
#' torch_special_zeta(torch_tensor(c(2, 4)), 2)
#' @seealso [torch_polygamma()], which is closely related.
#' @concept special functions
#' @name torch_special_zeta
#' @members torch_special_zeta
NULL
