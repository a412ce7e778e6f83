#' Add, subtract and multiply
#'
#' @description
#' These work element by element, as R's `+`, `-` and `*` do. You can also use those operators on
#' tensors.
#'
#' * `torch_add()` computes `self + alpha * other`.
#' * `torch_sub()` computes `self - alpha * other`. `torch_subtract()` is another name for it.
#' * `torch_mul()` computes `self * other`. `torch_multiply()` is another name for it.
#'
#' The methods that end in `_`, such as `$add_()`, change the tensor in place.
#'
#' @details
#' Integers that outgrow their dtype wrap around, where R would give `NA`.
#'
#' Two logical tensors give a logical tensor, so the sum of `TRUE` and `TRUE` is `TRUE` and not 2.
#' To count or to subtract them, convert them first with `$long()`.
#'
#' @param self,other Tensors, or R numbers, whose shapes [broadcast][torch_operators] together.
#' @param alpha A number that multiplies `other`. Integer tensors stay integer with a whole number,
#'   and give float32 with a fraction.
#' @return A tensor of the broadcast shape. Its dtype is the [common dtype][torch_operators] of
#'   `self` and `other`. R's `2` is a double, and turns an integer tensor into float32. Write `2L`
#'   to keep integers.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6)))
#' torch_add(x, 10)
#' torch_mul(x, x)
#'
#' # A vector is matched with each row
#' torch_sub(x, torch_tensor(c(1, 2, 3)))
#'
#' # The same under the longer names
#' torch_multiply(x, x)
#' torch_subtract(x, 1)
#'
#' # A step of gradient descent, in place: weights - 0.1 * gradient
#' weights <- torch_tensor(c(1, 1))
#' gradient <- torch_tensor(c(2, -4))
#' weights$sub_(gradient, alpha = 0.1)
#' weights
#' @seealso [torch_div()] to divide, [torch_matmul()] for the matrix product, and [torch_sum()] to
#'   add up the elements of one tensor.
#' @concept arithmetic
#' @name torch_add
#' @members torch_add torch_sub torch_subtract torch_mul torch_multiply
#' @members $add $add_ $sub $sub_ $subtract $subtract_ $mul $mul_ $multiply $multiply_
NULL

#' Divide
#'
#' @description
#' These divide element by element.
#'
#' * `torch_div()` computes `self / other`, and can round the quotient to a whole number.
#'   `torch_divide()` is another name for it.
#' * `torch_true_divide()` computes `self / other`, and never rounds it.
#' * `torch_floor_divide()` rounds the quotient down, as `self %/% other` does.
#' * `torch_reciprocal()` computes `1 / self`.
#'
#' You can also use `/` and `%/%` on tensors. The methods that end in `_`, such as `$div_()`, change
#' the tensor in place.
#'
#' @details
#' Dividing by zero gives `Inf`, `-Inf` or `NaN`, as in R. An integer tensor cannot hold those, so a
#' rounded division of integers by an integer zero, such as `0L`, is an error. With the double `0`,
#' the result is float32.
#'
#' `torch_floor_divide()` has no gradient, and `$backward()` through it is an error.
#'
#' @param self The numbers to divide: a tensor, or R numbers.
#' @param other The numbers to divide by: a tensor, or R numbers. Its shape and that of `self` must
#'   [broadcast][torch_operators] together.
#' @param rounding_mode `"floor"` rounds the quotient down, and `"trunc"` rounds it towards zero.
#'   The two differ when it is negative. Leave it out, or give `NULL`, for no rounding.
#' @return A tensor of the broadcast shape, and of the [common dtype][torch_operators] of the
#'   arguments. Integers give float32 if the quotient is not rounded, and stay integers if it is.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(7L, -7L))
#' torch_div(x, 2)
#' torch_true_divide(x, 2)
#'
#' # -3.5 goes down to -4, or towards zero to -3
#' torch_floor_divide(x, 2)
#' torch_divide(x, 2, rounding_mode = "trunc")
#'
#' torch_reciprocal(torch_tensor(c(2, 4, 0)))
#'
#' # Make each row add up to 1, in place
#' counts <- torch_tensor(rbind(c(1, 3), c(5, 5)))
#' counts$div_(counts$sum(dim = 2, keepdim = TRUE))
#' counts
#' @seealso [torch_remainder()] for what a division leaves over, and [torch_mul()] to multiply.
#' @concept arithmetic
#' @name torch_div
#' @members torch_div torch_divide torch_true_divide torch_floor_divide torch_reciprocal
#' @members $div $div_ $divide $divide_ $true_divide $true_divide_ $floor_divide $floor_divide_
#' @members $reciprocal $reciprocal_
NULL

#' Remainders, common divisors and common multiples
#'
#' @description
#' These work element by element.
#'
#' * `torch_remainder()` gives what is left after dividing `self` by `other`, as `self %% other`
#'   does. It is `self - floor(self / other) * other`, and has the sign of `other`.
#' * `torch_fmod()` gives `self - trunc(self / other) * other`, which has the sign of `self`. It
#'   differs from `torch_remainder()` only when the two signs differ.
#' * `torch_gcd()` gives the greatest common divisor of two integers.
#' * `torch_lcm()` gives their least common multiple.
#'
#' You can also use `%%` on tensors. The methods that end in `_`, such as `$remainder_()`, change
#' the tensor in place.
#'
#' @details
#' The remainder of a division by zero is `NaN`. If both arguments are integers, as with an integer
#' tensor and `0L`, it is an error.
#'
#' A common divisor or multiple ignores the signs. For a positive `n`, the greatest common divisor
#' of `n` and 0 is `n`, and their least common multiple is 0.
#'
#' @param self,other Tensors, or R numbers, whose shapes [broadcast][torch_operators] together. For
#'   `torch_gcd()` and `torch_lcm()`, a tensor must have an integer dtype. If both are R numbers,
#'   write them as integers, such as `12L`.
#' @return A tensor of the broadcast shape, and of the [common dtype][torch_operators] of `self` and
#'   `other`. An integer tensor and a whole R number give integers.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(7L, -7L))
#' torch_remainder(x, 3)
#' torch_fmod(x, 3)
#'
#' # Bring angles into the range from 0 to 360
#' torch_tensor(c(-90, 45, 450))$remainder(360)
#'
#' n <- torch_tensor(c(12L, 9L, 5L))
#' torch_gcd(n, 6L)
#' torch_lcm(n, 6L)
#' @seealso [torch_floor_divide()] for the quotient, and [torch_frac()] for the part of a number
#'   after the point.
#' @concept arithmetic
#' @name torch_remainder
#' @members torch_remainder torch_fmod torch_gcd torch_lcm
#' @members $remainder $remainder_ $fmod $fmod_ $gcd $gcd_ $lcm $lcm_
NULL

#' Add a product or a quotient, or interpolate
#'
#' @description
#' Each of these computes a short formula, element by element, in one step. That saves the tensors
#' that would hold the parts of the formula, so they are common in optimizers.
#'
#' * `torch_addcmul()` computes `self + value * tensor1 * tensor2`.
#' * `torch_addcdiv()` computes `self + value * tensor1 / tensor2`.
#' * `torch_lerp()` interpolates linearly. It computes `self + weight * (end - self)`.
#'
#' The methods that end in `_`, such as `$lerp_()`, change the tensor in place.
#'
#' @param self The tensor to start from. Its shape and those of the other tensors must
#'   [broadcast][torch_operators] together.
#' @param tensor1,tensor2 The tensors to multiply, or to divide. In `torch_addcdiv()`, at least one
#'   of the two must hold floating or complex numbers.
#' @param value A number that multiplies the product or the quotient. If all three tensors hold
#'   integers, a fraction makes the result float32.
#' @param end The tensor to move towards. It and `self` need the same floating or complex dtype.
#' @param weight How far to move: 0 gives `self`, and 1 gives `end`. A weight below 0 or above 1
#'   continues along the same line. Give one number, or a tensor with the dtype of `self`.
#' @return A tensor of the broadcast shape, and of the [common dtype][torch_operators] of the
#'   tensors.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(100, 200))
#' a <- torch_tensor(c(6, 8))
#' b <- torch_tensor(c(3, 2))
#' torch_addcmul(x, a, b)
#' torch_addcdiv(x, a, b, value = -1)
#'
#' # A quarter of the way from x to 0
#' torch_lerp(x, torch_zeros(2), 0.25)
#'
#' # A moving average that gives each new value a weight of 0.1
#' average <- torch_zeros(2)
#' for (step in 1:2) average$lerp_(x, 0.1)
#' average
#' @seealso [torch_add()], and [torch_addmm()] to add a matrix product.
#' @concept arithmetic
#' @name torch_addcmul
#' @members torch_addcmul torch_addcdiv torch_lerp
#' @members $addcmul $addcmul_ $addcdiv $addcdiv_ $lerp $lerp_
NULL

#' Absolute values and negation
#'
#' @description
#' These work element by element.
#'
#' * `torch_abs()` gives the absolute value, as `abs()` does. For a complex number that is its
#'   distance from zero, R's `Mod()`. `torch_absolute()` is another name for it.
#' * `torch_neg()` computes `-self`. `torch_negative()` is another name for it.
#' * `torch_positive()` is `+self`: it gives the tensor back as it is.
#'
#' You can also use `abs(x)` and `-x` on a tensor. The methods that end in `_`, such as `$abs_()`,
#' change the tensor in place.
#'
#' @param self A tensor of any dtype but bool.
#' @return A tensor with the shape and the dtype of `self`, except that the absolute values of
#'   complex numbers are real. The result of `torch_positive()` is not a copy: it shares its memory
#'   with `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-2, 0, 3))
#' torch_abs(x)
#' torch_neg(x)
#' torch_positive(x)
#'
#' torch_absolute(torch_tensor(3 + 4i))
#'
#' # Sort from largest to smallest by sorting the negatives
#' x[torch_negative(x)$argsort()]
#' @seealso [torch_sign()] for the signs, and [torch_logical_not()] to negate logicals.
#' @concept arithmetic
#' @name torch_abs
#' @members torch_abs torch_absolute torch_neg torch_negative torch_positive
#' @members $abs $abs_ $absolute $absolute_ $neg $neg_ $negative $negative_ $positive
NULL

#' Signs
#'
#' @description
#' These work element by element.
#'
#' * `torch_sign()` gives -1 for a negative number, 0 for zero and 1 for a positive number. It gives
#'   0 for `NaN`. R's `sign()`, which also works on tensors, gives `NaN` there.
#' * `torch_sgn()` does the same, and also takes complex numbers. For those it gives
#'   `self / Mod(self)`, or 0 for zero.
#' * `torch_signbit()` tells whether a number is stored with a minus sign. It is like `self < 0`,
#'   but is also `TRUE` for the floating number `-0`.
#' * `torch_copysign()` gives the absolute value of `self` with the sign of `other`.
#' * `torch_heaviside()` is the step function. It gives 0 for a negative number or `NaN`, 1 for a
#'   positive number, and `values` for zero. `$backward()` through it is an error.
#'
#' The methods that end in `_`, such as `$sign_()`, change the tensor in place.
#'
#' @param self A tensor. Only `torch_sgn()` takes complex numbers.
#' @param other The numbers whose signs to take: a tensor, or R numbers.
#' @param values What to give where `self` is zero: R numbers, or a tensor with the dtype of
#'   `self`. A fraction turns an integer `self` into float32.
#' @return A tensor with the shape of `self`, [broadcast][torch_operators] with that of `other` or
#'   `values`. `torch_sign()`, `torch_sgn()` and `torch_heaviside()` keep the dtype of `self`, and
#'   `torch_signbit()` gives bool. `torch_copysign()` gives the common dtype of its arguments, or
#'   float32 for integers.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-2, 0, 3))
#' torch_sign(x)
#' torch_signbit(x)
#' torch_heaviside(x, torch_tensor(0.5))
#'
#' torch_sgn(torch_tensor(3 + 4i))
#'
#' # A square root that keeps the sign
#' y <- torch_tensor(c(-9, 4))
#' torch_copysign(y$abs()$sqrt(), y)
#' @seealso [torch_abs()] for the size without the sign, and [torch_angle()] for the direction of a
#'   complex number as an angle.
#' @concept arithmetic
#' @name torch_sign
#' @members torch_sign torch_sgn torch_signbit torch_copysign torch_heaviside
#' @members $sign $sign_ $sgn $sgn_ $signbit $copysign $copysign_ $heaviside $heaviside_
NULL
