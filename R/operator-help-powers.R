#' Powers and square roots
#'
#' @description
#' These work element by element.
#'
#' * `torch_pow()` computes `self^exponent`.
#' * `torch_float_power()` computes the same in float64, whatever the dtypes of its arguments.
#' * `torch_square()` computes `self^2`.
#' * `torch_sqrt()` computes `sqrt(self)`.
#' * `torch_rsqrt()` computes `1 / sqrt(self)`.
#'
#' You can also use `^` and `sqrt()` on tensors. The methods that end in `_`, such as `$pow_()`,
#' change the tensor in place. So `$float_power_()` needs a tensor that is float64 or complex128
#' already.
#'
#' @details
#' The square root of a negative number is `NaN`, with no warning. So is a negative number raised to
#' a fraction. Convert the tensor to a complex dtype to get the complex result.
#'
#' An integer raised to an integer stays an integer, so it cannot hold a result such as `2^-1`. A
#' negative R integer as the exponent is then an error, and with a tensor of exponents the fraction
#' is dropped. Use `torch_float_power()` for such powers.
#'
#' @param self A tensor, or R numbers.
#' @param exponent A tensor, or R numbers. Its shape and that of `self` must
#'   [broadcast][torch_operators] together.
#' @return A tensor with the shape of `self`, broadcast with that of `exponent`. Its dtype is:
#'
#'   * for `torch_pow()`, the [common dtype][torch_operators] of the arguments. An integer tensor
#'     gives integers with `2L`, and float32 with `2`;
#'   * for `torch_float_power()`, float64, or complex128 if an argument is complex;
#'   * for the others, that of `self`. The roots of integers are float32, and the squares of
#'     logicals are int64.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 4, 9))
#' torch_square(x)
#' torch_sqrt(x)
#' torch_rsqrt(x)
#' torch_pow(x, 1.5)
#'
#' # The base can be the R number
#' torch_pow(2, torch_tensor(c(1, 2, 3)))
#'
#' # Negative powers of integers
#' torch_float_power(torch_tensor(c(2L, 4L)), -1L)
#' @seealso [torch_exp()] for powers of e, [torch_hypot()] for `sqrt(x^2 + y^2)`, and
#'   [torch_matrix_power()] to multiply a matrix by itself.
#' @concept arithmetic
#' @name torch_pow
#' @members torch_pow torch_float_power torch_square torch_sqrt torch_rsqrt
#' @members $pow $pow_ $float_power $float_power_ $square $square_ $sqrt $sqrt_ $rsqrt $rsqrt_
NULL

#' Exponentials
#'
#' @description
#' These work element by element.
#'
#' * `torch_exp()` computes `exp(self)`.
#' * `torch_expm1()` computes `exp(self) - 1`, as R's `expm1()` does. It stays accurate near zero,
#'   where the subtraction would lose the digits. `torch_special_expm1()` is another name for it.
#' * `torch_exp2()` computes `2^self`. `torch_special_exp2()` is another name for it.
#'
#' You can also use `exp()` and `expm1()` on a tensor. The methods that end in `_`, such as
#' `$exp_()`, change the tensor in place.
#'
#' @details
#' In float32, `exp(x)` is `Inf` once `x` is above about 88.7. In float64 the limit is about 709.8.
#'
#' @param self A tensor.
#' @return A tensor with the shape and the dtype of `self`. Integers and logicals give float32.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(0, 1, 3))
#' torch_exp(x)
#' torch_exp2(x)
#'
#' # The subtraction loses a small number, and torch_expm1() keeps it
#' tiny <- torch_tensor(1e-10)
#' torch_exp(tiny) - 1
#' torch_expm1(tiny)
#'
#' # The same under the other names
#' torch_special_exp2(x)
#' torch_special_expm1(tiny)
#' @seealso [torch_log()] for the inverses, [torch_pow()] for other bases, and [torch_matrix_exp()]
#'   for the exponential of a matrix.
#' @concept arithmetic
#' @name torch_exp
#' @members torch_exp torch_expm1 torch_exp2 torch_special_expm1 torch_special_exp2
#' @members $exp $exp_ $expm1 $expm1_ $exp2 $exp2_
NULL

#' Logarithms
#'
#' @description
#' These work element by element, as R's functions of the same names do. You can also use those on a
#' tensor.
#'
#' * `torch_log()` gives the natural logarithm.
#' * `torch_log2()` gives the logarithm to base 2, and `torch_log10()` that to base 10.
#' * `torch_log1p()` computes `log(1 + self)`. It stays accurate near zero, where the addition would
#'   lose the digits. `torch_special_log1p()` is another name for it.
#'
#' The methods that end in `_`, such as `$log_()`, change the tensor in place.
#'
#' @details
#' The logarithm of 0 is `-Inf`. That of a negative number is `NaN`, with no warning, unless the
#' tensor is complex.
#'
#' @param self A tensor.
#' @return A tensor with the shape and the dtype of `self`. Integers and logicals give float32.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 8, 100))
#' torch_log(x)
#' torch_log2(x)
#' torch_log10(x)
#'
#' # 1 + 1e-10 is 1 in float32, so only torch_log1p() keeps the small number
#' tiny <- torch_tensor(1e-10)
#' torch_log(1 + tiny)
#' torch_log1p(tiny)
#'
#' # It also suits counts, which may be 0
#' torch_special_log1p(torch_tensor(c(0L, 9L, 99L)))
#' @seealso [torch_exp()] for the inverses, [torch_logaddexp()] to add numbers that are held as
#'   logarithms, and [torch_xlogy()] for `x * log(y)`.
#' @concept arithmetic
#' @name torch_log
#' @members torch_log torch_log2 torch_log10 torch_log1p torch_special_log1p
#' @members $log $log_ $log2 $log2_ $log10 $log10_ $log1p $log1p_
NULL

#' Add numbers that are held as logarithms
#'
#' @description
#' Very small probabilities are often kept as their logarithms. These functions add such numbers,
#' element by element, and give the logarithm of the sum. They stay accurate where the formula as
#' written would give `-Inf` or `Inf`.
#'
#' * `torch_logaddexp()` computes `log(exp(self) + exp(other))`.
#' * `torch_logaddexp2()` computes `log2(2^self + 2^other)`.
#'
#' @param self,other Tensors, or R numbers, whose shapes [broadcast][torch_operators] together. At
#'   least one must hold floating numbers.
#' @return A tensor of the broadcast shape, and of the [common dtype][torch_operators] of `self` and
#'   `other`.
#' @examplesIf torch_is_installed()
#' # exp(-1000) is too small for any dtype, so the plain formula fails
#' a <- torch_tensor(-1000)
#' log(exp(a) + exp(a))
#' torch_logaddexp(a, a)
#'
#' # 2^3 + 2^3 is 2^4
#' torch_logaddexp2(torch_tensor(3), torch_tensor(3))
#' @seealso [torch_logsumexp()] to add up the elements of one tensor in this way.
#' @concept arithmetic
#' @name torch_logaddexp
#' @members torch_logaddexp torch_logaddexp2
#' @members $logaddexp $logaddexp2
NULL

#' A number times a logarithm
#'
#' @description
#' Entropies and log-likelihoods have terms such as `p * log(p)`, which should count as 0 when `p`
#' is zero. Plain arithmetic gives `NaN` there, because `log(0)` is `-Inf`. These functions give 0.
#' They work element by element.
#'
#' * `torch_xlogy()` computes `self * log(other)`, and gives 0 where `self` is 0.
#'   `torch_special_xlogy()` is another name for it, and `$xlogy_()` changes the tensor in place.
#' * `torch_special_xlog1py()` computes `self * log1p(other)`, and gives 0 where `self` is 0.
#' * `torch_special_entr()` computes `-self * log(self)`, one term of an entropy. It gives 0 for 0,
#'   and `-Inf` for a negative number.
#'
#' @param self A tensor of real numbers, or R numbers.
#' @param other A tensor of real numbers, or R numbers. Where it is `NaN` the result is `NaN`, even
#'   if `self` is 0.
#' @return A tensor with the shape of `self`, [broadcast][torch_operators] with that of `other`. It
#'   has the common dtype of the arguments, or float32 for integers and logicals.
#' @examplesIf torch_is_installed()
#' p <- torch_tensor(c(0.5, 0.5, 0))
#' p * log(p)
#' torch_xlogy(p, p)
#'
#' # The entropy of a fair coin is log(2)
#' torch_special_entr(p)$sum()
#'
#' # The log-likelihood of each outcome, 1 or 0, given the chance of a 1
#' outcome <- torch_tensor(c(1, 0, 0))
#' chance <- torch_tensor(c(1, 0, 0.5))
#' torch_special_xlogy(outcome, chance) + torch_special_xlog1py(1 - outcome, -chance)
#' @seealso [torch_log()], and [nnf_kl_div()] and [nnf_binary_cross_entropy()] for losses that are
#'   made of such terms.
#' @concept special functions
#' @name torch_xlogy
#' @members torch_xlogy torch_special_xlogy torch_special_xlog1py torch_special_entr
#' @members $xlogy $xlogy_
NULL
