#' And, or and not
#'
#' @description
#' These combine truth values element by element.
#'
#' * `torch_logical_and()` is `TRUE` where both are true, like `self & other`.
#' * `torch_logical_or()` is `TRUE` where at least one is true, like `self | other`.
#' * `torch_logical_xor()` is `TRUE` where exactly one is true, like `xor(self, other)`.
#' * `torch_logical_not()` is `TRUE` where `self` is false, like `!self`.
#'
#' You can also use `&`, `|` and `!` on tensors. The methods that end in `_`, such as
#' `$logical_and_()`, write the answers into the tensor itself. It keeps its dtype, so numbers
#' become 1 and 0.
#'
#' @param self,other Tensors of any dtype, or R values, whose shapes [broadcast][torch_operators]
#'   together. Zero counts as false. Every other number counts as true, and so does `NaN`.
#' @return A bool tensor of the broadcast shape.
#' @examplesIf torch_is_installed()
#' a <- torch_tensor(c(TRUE, TRUE, FALSE, FALSE))
#' b <- torch_tensor(c(TRUE, FALSE, TRUE, FALSE))
#' torch_logical_and(a, b)
#' torch_logical_or(a, b)
#' torch_logical_xor(a, b)
#' torch_logical_not(a)
#'
#' # Select by two conditions
#' x <- torch_tensor(c(1, 5, 9))
#' x[(x > 2)$logical_and(x < 8)]
#' @seealso [torch_all()] and [torch_any()] to combine the elements of one tensor, and
#'   [torch_bitwise_and()] to combine the bits of integers.
#' @concept comparison and logic
#' @name torch_logical_and
#' @members torch_logical_and torch_logical_or torch_logical_xor torch_logical_not
#' @members $logical_and $logical_and_ $logical_or $logical_or_ $logical_xor $logical_xor_
#' @members $logical_not $logical_not_
NULL

#' Work with the bits of integers
#'
#' @description
#' These treat each integer as a row of binary digits, its bits. They work element by element, like
#' [base::bitwAnd()] and its relatives.
#'
#' * `torch_bitwise_and()` keeps the bits that are set in both `self` and `other`.
#' * `torch_bitwise_or()` keeps those that are set in at least one.
#' * `torch_bitwise_xor()` keeps those that are set in exactly one.
#' * `torch_bitwise_not()` flips every bit. That gives `-self - 1` in a signed dtype, and
#'   `255 - self` in uint8.
#' * `torch_bitwise_left_shift()` moves the bits `other` places to the left, which gives
#'   `self * 2^other`. Bits that no longer fit in the dtype are lost.
#' * `torch_bitwise_right_shift()` moves them to the right, which gives `self %/% 2^other`. A
#'   negative number stays negative, unlike with R's `bitwShiftR()`.
#'
#' The methods that end in `_`, such as `$bitwise_and_()`, change the tensor in place.
#'
#' @param self An integer tensor. All but the shifts also take a bool tensor, and then do the same
#'   as [torch_logical_and()] and its relatives.
#' @param other A tensor of the same kind, or whole R numbers. Its shape and that of `self` must
#'   [broadcast][torch_operators] together. For a shift it is the number of places, from 0 to one
#'   less than the number of bits in the dtype.
#' @return A tensor of the broadcast shape, and of the [common dtype][torch_operators] of the
#'   tensors.
#' @examplesIf torch_is_installed()
#' # In binary, 12 is 1100 and 10 is 1010
#' x <- torch_tensor(12L)
#' torch_bitwise_and(x, 10L) # 1000
#' torch_bitwise_or(x, 10L) # 1110
#' torch_bitwise_xor(x, 10L) # 0110
#' torch_bitwise_not(x)
#'
#' torch_bitwise_left_shift(x, 1L)
#' torch_bitwise_right_shift(x, 2L)
#'
#' # The four binary digits of 12
#' x$bitwise_right_shift(torch_tensor(3:0))$bitwise_and(1L)
#' @seealso [torch_logical_and()] to treat each number as one truth value.
#' @concept comparison and logic
#' @name torch_bitwise_and
#' @members torch_bitwise_and torch_bitwise_or torch_bitwise_xor torch_bitwise_not
#' @members torch_bitwise_left_shift torch_bitwise_right_shift
#' @members $bitwise_and $bitwise_and_ $bitwise_or $bitwise_or_ $bitwise_xor $bitwise_xor_
#' @members $bitwise_not $bitwise_not_ $bitwise_left_shift $bitwise_left_shift_ $bitwise_right_shift
#' @members $bitwise_right_shift_
NULL
