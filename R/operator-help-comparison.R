#' Test elements for equality
#'
#' @description
#' These compare two tensors element by element.
#'
#' * `torch_eq()` computes `self == other`.
#' * `torch_ne()` computes `self != other`. `torch_not_equal()` is another name for it.
#'
#' You can also use `==` and `!=` on tensors. The methods that end in `_`, such as `$eq_()`, write
#' the answers into the tensor itself. It keeps its dtype, so numbers become 1 and 0.
#'
#' @details
#' `NaN` is equal to nothing, not even to itself. So `torch_eq()` gives `FALSE` for it and
#' `torch_ne()` gives `TRUE`, where R would give `NA`. Use [torch_isnan()] to find it.
#'
#' Floating numbers that should be equal often differ in their last digits. Compare those with
#' [torch_isclose()].
#'
#' @param self,other Tensors, or R numbers, whose shapes [broadcast][torch_operators] together.
#'   Their dtypes may differ.
#' @return A bool tensor of the broadcast shape.
#' @examplesIf torch_is_installed()
#' predicted <- torch_tensor(c(1L, 3L, 2L, 2L))
#' truth <- torch_tensor(c(1L, 3L, 1L, 2L))
#' torch_eq(predicted, truth)
#' torch_ne(predicted, 2)
#'
#' # The number of mistakes, and the share of right answers
#' torch_not_equal(predicted, truth)$sum()
#' predicted$eq(truth)$float()$mean()
#' @seealso [torch_equal()] for one answer about two whole tensors, and [torch_lt()] for order.
#' @concept comparison and logic
#' @name torch_eq
#' @members torch_eq torch_ne torch_not_equal
#' @members $eq $eq_ $ne $ne_ $not_equal $not_equal_
NULL

#' Test which elements are smaller or larger
#'
#' @description
#' These compare two tensors element by element. Each has a short name and a long one.
#'
#' * `torch_lt()` and `torch_less()` compute `self < other`.
#' * `torch_le()` and `torch_less_equal()` compute `self <= other`.
#' * `torch_gt()` and `torch_greater()` compute `self > other`.
#' * `torch_ge()` and `torch_greater_equal()` compute `self >= other`.
#'
#' You can also use those four operators on tensors. The methods that end in `_`, such as `$lt_()`,
#' write the answers into the tensor itself. It keeps its dtype, so numbers become 1 and 0.
#'
#' @details
#' A comparison with `NaN` gives `FALSE`, where R would give `NA`.
#'
#' @param self,other Tensors, or R numbers, whose shapes [broadcast][torch_operators] together.
#'   Their dtypes may differ, but must not be complex.
#' @return A bool tensor of the broadcast shape.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2, 3))
#' torch_lt(x, 2)
#' torch_le(x, 2)
#' torch_gt(x, 2)
#' torch_ge(x, 2)
#'
#' # Select elements, and count them
#' x[torch_greater(x, 1)]
#' torch_less(x, 3)$sum()
#'
#' # Which elements lie from 2 to 5?
#' torch_greater_equal(x, 2) & torch_less_equal(x, 5)
#'
#' # A column against a row compares every pair
#' x$unsqueeze(2)$lt(x)
#' @seealso [torch_eq()] for equality, [torch_where()] to choose values by a comparison, and
#'   [torch_maximum()] for the larger of two.
#' @concept comparison and logic
#' @name torch_lt
#' @members torch_lt torch_le torch_gt torch_ge torch_less torch_less_equal torch_greater
#' @members torch_greater_equal
#' @members $lt $lt_ $le $le_ $gt $gt_ $ge $ge_ $less $less_ $less_equal $less_equal_ $greater
#' @members $greater_ $greater_equal $greater_equal_
NULL

#' Test whether tensors are equal, or nearly so
#'
#' @description
#' * `torch_equal()` tells whether two tensors have the same shape and exactly the same values.
#' * `torch_isclose()` tells, for each element, whether `self` is close to `other`. Close means that
#'   `abs(self - other) <= atol + rtol * abs(other)`.
#' * `torch_allclose()` tells whether all the elements are close.
#'
#' Rounding makes floating results differ in their last digits, so `torch_allclose()` is usually the
#' right test for them.
#'
#' @details
#' The relative tolerance is measured against `other`, so put the reference values there. Where the
#' reference is 0 only `atol` counts, and its default is often too strict for float32.
#'
#' An infinity is close only to the same infinity. A tensor that holds `NaN` is not equal to any
#' tensor, not even to itself.
#'
#' @param self,other The tensors to compare, or R numbers. For `torch_equal()`, their dtypes may
#'   differ, and one R number matches a vector of length 1 or a tensor with no dimensions. For the
#'   other two, tensors need the same dtype, and the shapes must [broadcast][torch_operators]
#'   together.
#' @param rtol The relative tolerance: the difference allowed, as a share of `abs(other)`.
#' @param atol The absolute tolerance: the difference allowed on top of that.
#' @param equal_nan If `TRUE`, `NaN` counts as close to `NaN`.
#' @return `torch_equal()` and `torch_allclose()` give R's `TRUE` or `FALSE`, which `if` can use.
#'   `torch_isclose()` gives a bool tensor of the broadcast shape.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 100))
#' y <- torch_tensor(c(1, 100.0001))
#' torch_equal(x, y)
#' torch_allclose(x, y)
#'
#' # Which elements are within 1% of the reference?
#' torch_isclose(torch_tensor(c(1.5, 100.5)), x, rtol = 0.01)
#'
#' # Only torch_equal() asks for the same shape
#' torch_ones(2, 3)$equal(torch_ones(3))
#' torch_ones(2, 3)$allclose(torch_ones(3))
#'
#' gappy <- torch_tensor(c(1, NaN))
#' torch_allclose(gappy, gappy)
#' torch_allclose(gappy, gappy, equal_nan = TRUE)
#' @seealso [torch_eq()] for exact equality element by element. R's `all.equal()` also works on
#'   tensors: see [tensor_generics].
#' @concept comparison and logic
#' @name torch_equal
#' @members torch_equal torch_allclose torch_isclose
#' @members $equal $allclose $isclose
NULL

#' Find and replace NaN and infinite values
#'
#' @description
#' These work element by element.
#'
#' * `torch_isnan()` tells which elements are `NaN`. Tensors have no `NA`: R's `NA` becomes `NaN` in
#'   a floating tensor, so this finds missing values too.
#' * `torch_isinf()` tells which are `Inf` or `-Inf`.
#' * `torch_isposinf()` tells which are `Inf`, and `torch_isneginf()` which are `-Inf`.
#' * `torch_isfinite()` tells which are neither `NaN` nor infinite.
#' * `torch_nan_to_num()` replaces `NaN`, `Inf` and `-Inf` with numbers. `$nan_to_num_()` does so in
#'   place.
#'
#' You can also use `is.nan()`, `is.infinite()` and `is.finite()` on a tensor.
#'
#' @details
#' Integers and logicals are always finite. A complex number is `NaN` if either of its parts is, and
#' likewise infinite.
#'
#' @param self A tensor. `torch_isposinf()` and `torch_isneginf()` do not take complex numbers.
#' @param nan The number to put in place of `NaN`. `NULL` means 0.
#' @param posinf,neginf The numbers to put in place of `Inf` and `-Inf`. `NULL` means the largest
#'   and the most negative finite number of the dtype, about `3.4e38` and `-3.4e38` for float32.
#' @return A tensor with the shape of `self`. The tests give bool, and `torch_nan_to_num()` keeps
#'   the dtype of `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, NA, Inf, -Inf))
#' torch_isnan(x)
#' torch_isinf(x)
#' torch_isposinf(x)
#' torch_isneginf(x)
#'
#' # Keep the finite elements, or replace the others
#' x[torch_isfinite(x)]
#' torch_nan_to_num(x, nan = 0, posinf = 99, neginf = -99)
#'
#' # One answer for the whole tensor, as an R value
#' x$isfinite()$all()$item()
#' @seealso [torch_nansum()] to leave `NaN` out of a sum, and [with_detect_anomaly()] to find where
#'   a gradient becomes `NaN`.
#' @concept comparison and logic
#' @name torch_isnan
#' @members torch_isnan torch_isinf torch_isposinf torch_isneginf torch_isfinite torch_nan_to_num
#' @members $isnan $isinf $isposinf $isneginf $isfinite $nan_to_num $nan_to_num_
NULL
