#' Round to whole numbers or to decimals
#'
#' @description
#' These work element by element.
#'
#' * `torch_round()` rounds to the nearest whole number, or to `decimals` places. A number halfway
#'   between two goes to the even one, as in R. `torch_special_round()` does the same, but only for
#'   floating tensors.
#' * `torch_floor()` rounds down, and `torch_ceil()` rounds up.
#' * `torch_trunc()` rounds towards zero. `torch_fix()` is another name for it.
#' * `torch_frac()` gives the part after the point, `self - trunc(self)`. It has the sign of `self`.
#'
#' You can also use `round()`, `floor()`, `ceiling()` and `trunc()` on a tensor. The methods that
#' end in `_`, such as `$round_()`, change the tensor in place.
#'
#' @details
#' With `decimals`, the number is multiplied by `10^decimals`, rounded, and divided again. For a
#' number very near the halfway point, such as 0.15, the result can differ from that of R's
#' `round()`.
#'
#' Rounding has a gradient of 0, so a model learns nothing through it. `torch_frac()` has a gradient
#' of 1.
#'
#' @param self A tensor of integers or floating numbers. `torch_frac()` needs floating numbers, and
#'   so does `torch_round()` when `decimals` is given.
#' @param decimals How many places to keep after the point. A negative number rounds to tens,
#'   hundreds and so on. Leave it out to round to whole numbers.
#' @return A tensor with the shape and the dtype of `self`. Rounded floating numbers are still
#'   floating, so follow with `$long()` if you need integers.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-1.75, 0.5, 1.5, 2.5))
#' torch_round(x)
#' torch_floor(x)
#' torch_ceil(x)
#' torch_trunc(x)
#'
#' # The whole part and the fraction add up to x
#' torch_fix(x) + torch_frac(x)
#'
#' y <- torch_tensor(c(3.14159, 271.828))
#' torch_round(y, decimals = 2)
#' torch_special_round(y, decimals = -2)
#'
#' y$round()$long()
#' @seealso [torch_clamp()] to keep numbers in a range, and [torch_floor_divide()] to divide and
#'   round down.
#' @concept arithmetic
#' @name torch_round
#' @members torch_round torch_special_round torch_floor torch_ceil torch_trunc torch_fix torch_frac
#' @members $round $round_ $floor $floor_ $ceil $ceil_ $trunc $trunc_ $fix $fix_ $frac $frac_
NULL

#' Keep numbers within a range
#'
#' @description
#' These replace each element that lies beyond a limit with that limit.
#'
#' * `torch_clamp()` computes `pmin(pmax(self, min), max)`. `torch_clip()` is another name for it.
#' * `torch_clamp_min()` has only a lower limit, and computes `pmax(self, min)`.
#' * `torch_clamp_max()` has only an upper limit, and computes `pmin(self, max)`.
#'
#' The methods that end in `_`, such as `$clamp_()`, change the tensor in place.
#'
#' @details
#' `NaN` stays `NaN`. Where `min` is greater than `max`, the result is `max`.
#'
#' An element of `self` that was replaced gets a gradient of 0.
#'
#' @param self A tensor of real numbers.
#' @param min,max The lower and the upper limit. Each is one number, or a tensor that
#'   [broadcasts][torch_operators] with `self` and so gives each element a limit of its own. In
#'   `torch_clamp()` and `torch_clip()`, one of the two may be `NULL` for no limit on that side.
#' @return A tensor of the broadcast shape, and of the [common dtype][torch_operators] of `self` and
#'   the limits. An integer tensor stays integer if the limits are whole R numbers.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-2, 0.5, 3))
#' torch_clamp(x, min = 0, max = 1)
#' torch_clamp_min(x, 0)
#' torch_clamp_max(x, 1)
#'
#' # An upper limit for each column
#' m <- torch_tensor(rbind(c(1, 50), c(9, 500)))
#' torch_clip(m, max = torch_tensor(c(5, 100)))
#'
#' # Keep probabilities away from 0 before taking their logarithm
#' torch_tensor(c(0, 0.5))$clamp(min = 1e-6)$log()
#' @seealso [torch_maximum()] for the larger of two tensors, [torch_nan_to_num()] to replace `NaN`,
#'   and [nn_utils_clip_grad_value_()] to clamp a model's gradients.
#' @concept arithmetic
#' @name torch_clamp
#' @members torch_clamp torch_clip torch_clamp_min torch_clamp_max
#' @members $clamp $clamp_ $clip $clip_ $clamp_min $clamp_min_ $clamp_max $clamp_max_
NULL

#' The parts of a floating number
#'
#' @description
#' A floating number is stored as a fraction, called the mantissa, times a power of 2. These
#' functions work with that form, element by element.
#'
#' * `torch_frexp()` splits each number into a mantissa and an exponent, so that `self` is
#'   `mantissa * 2^exponent`.
#' * `torch_ldexp()` puts them together again. It computes `self * 2^other`.
#' * `torch_nextafter()` gives the very next number after `self` that the dtype can hold, in the
#'   direction of `other`. `$backward()` through it is an error.
#'
#' `$ldexp_()` and `$nextafter_()` change the tensor in place.
#'
#' @param self A floating tensor. `torch_ldexp()` also takes other dtypes.
#' @param other A tensor, or R numbers. For `torch_ldexp()` these are the exponents, and for
#'   `torch_nextafter()` the numbers to step towards.
#' @return `torch_frexp()` gives a list of two tensors with the shape of `self`:
#'
#'   1. The mantissas, in the dtype of `self`. Their absolute values are at least 0.5 and below 1.
#'   2. The exponents, as int32. Zero has a mantissa of 0 and an exponent of 0.
#'
#'   The other two give a tensor with the shape of `self`, [broadcast][torch_operators] with that of
#'   `other`. It has their common dtype, or float32 if both hold integers.
#' @examplesIf torch_is_installed()
#' # 8 is 0.5 * 2^4, and -3 is -0.75 * 2^2
#' parts <- torch_frexp(torch_tensor(c(8, -3)))
#' parts
#' torch_ldexp(parts[[1]], parts[[2]])
#'
#' # The gaps between float32 numbers grow with the numbers
#' x <- torch_tensor(c(1, 1e8))
#' as_array(torch_nextafter(x, Inf) - x)
#' @seealso [torch_finfo()] for the range and the precision of a dtype.
#' @concept arithmetic
#' @name torch_frexp
#' @members torch_frexp torch_ldexp torch_nextafter
#' @members $frexp $ldexp $ldexp_ $nextafter $nextafter_
NULL
