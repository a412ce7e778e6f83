#' Sine, cosine and tangent
#'
#' @description
#' These work element by element.
#'
#' * `torch_sin()`, `torch_cos()` and `torch_tan()` give the sine, the cosine and the tangent of
#'   angles in radians. You can also use R's `sin()`, `cos()` and `tan()` on a tensor.
#' * `torch_deg2rad()` turns degrees into radians: `self * pi / 180`.
#' * `torch_rad2deg()` turns radians into degrees: `self * 180 / pi`.
#' * `torch_sinc()` computes `sin(pi * self) / (pi * self)`, and gives 1 at 0.
#'   `torch_special_sinc()` is another name for it.
#'
#' The methods that end in `_`, such as `$sin_()`, change the tensor in place.
#'
#' @param self A tensor. `torch_deg2rad()` and `torch_rad2deg()` do not take complex numbers.
#' @return A tensor with the shape and the dtype of `self`. Integers and logicals give float32.
#' @examplesIf torch_is_installed()
#' angles <- torch_deg2rad(torch_tensor(c(0, 30, 45, 60)))
#' torch_sin(angles)
#' torch_cos(angles)
#' torch_tan(angles)
#' torch_rad2deg(angles)
#'
#' # At 0.5 it is 2 / pi, and it is the same on both sides of 0
#' x <- torch_tensor(c(0, 0.5, 1.5))
#' torch_sinc(x)
#' torch_special_sinc(-x)
#' @seealso [torch_asin()] for the inverses, and [torch_sinh()] for the hyperbolic functions.
#' @concept arithmetic
#' @name torch_sin
#' @members torch_sin torch_cos torch_tan torch_deg2rad torch_rad2deg torch_sinc torch_special_sinc
#' @members $sin $sin_ $cos $cos_ $tan $tan_ $deg2rad $deg2rad_ $rad2deg $rad2deg_ $sinc $sinc_
NULL

#' Inverse sine, cosine and tangent
#'
#' @description
#' These give the angle, in radians, whose sine, cosine or tangent is each element. You can also use
#' R's `asin()`, `acos()` and `atan()` on a tensor.
#'
#' * `torch_asin()` is the inverse sine, and gives angles from `-pi / 2` to `pi / 2`.
#' * `torch_acos()` is the inverse cosine, and gives angles from 0 to `pi`.
#' * `torch_atan()` is the inverse tangent, and gives angles from `-pi / 2` to `pi / 2`.
#'
#' `torch_arcsin()`, `torch_arccos()` and `torch_arctan()` are other names for them. The methods
#' that end in `_`, such as `$asin_()`, change the tensor in place.
#'
#' @param self A tensor. A real number below -1 or above 1 has no inverse sine or cosine, and gives
#'   `NaN`.
#' @return A tensor with the shape and the dtype of `self`. Integers and logicals give float32.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(0, 0.5, 1))
#' torch_asin(x)
#' torch_acos(x)
#' torch_atan(x)
#'
#' # The same angles in degrees
#' torch_arcsin(x)$rad2deg()
#' torch_arccos(x)$rad2deg()
#' torch_arctan(x)$rad2deg()
#'
#' # A computed cosine can come out just above 1, so clamp it first
#' cosine <- torch_tensor(1.000001)
#' cosine$acos()
#' cosine$clamp(-1, 1)$acos()
#' @seealso [torch_atan2()] for the angle of a point, and [torch_sin()].
#' @concept arithmetic
#' @name torch_asin
#' @members torch_asin torch_acos torch_atan torch_arcsin torch_arccos torch_arctan
#' @members $asin $asin_ $acos $acos_ $atan $atan_ $arcsin $arcsin_ $arccos $arccos_ $arctan
#' @members $arctan_
NULL

#' The angle and the distance of a point
#'
#' @description
#' These take the coordinates of points in a plane, and give the angle or the distance of each
#' point.
#'
#' * `torch_atan2(y, x)` gives the angle from the positive x axis to the point, as R's `atan2()`
#'   does. It is in radians, from `-pi` to `pi`. Unlike `atan(y / x)`, it tells opposite directions
#'   apart. `torch_arctan2()` is another name for it.
#' * `torch_hypot(x, y)` gives the distance from the origin, `sqrt(x^2 + y^2)`. It works even when
#'   the squares would be too large for the dtype.
#'
#' The methods that end in `_`, such as `$atan2_()`, change the tensor in place.
#'
#' @param self,other Tensors of real numbers, or R numbers, whose shapes
#'   [broadcast][torch_operators] together. For an angle, `self` is the y coordinate and `other` is
#'   the x coordinate. For `torch_hypot()`, at least one must hold floating numbers.
#' @return A tensor of the broadcast shape, and of the [common dtype][torch_operators] of `self` and
#'   `other`. The angles of integers are float32.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, -1, 3))
#' y <- torch_tensor(c(1, -1, 4))
#' torch_hypot(x, y)
#' torch_atan2(y, x)
#'
#' # The same angles in degrees
#' torch_arctan2(y, x)$rad2deg()
#' @seealso [torch_atan()], and [torch_angle()] and [torch_polar()] for points that are held as
#'   complex numbers.
#' @concept arithmetic
#' @name torch_atan2
#' @members torch_atan2 torch_arctan2 torch_hypot
#' @members $atan2 $atan2_ $arctan2 $arctan2_ $hypot $hypot_
NULL

#' Hyperbolic functions and their inverses
#'
#' @description
#' These work element by element, as R's functions of the same names do. You can also use those on a
#' tensor.
#'
#' * `torch_sinh()` computes `(exp(self) - exp(-self)) / 2`.
#' * `torch_cosh()` computes `(exp(self) + exp(-self)) / 2`.
#' * `torch_tanh()` computes `sinh(self) / cosh(self)`. It squeezes real numbers into the range from
#'   -1 to 1, which makes it a common activation function.
#' * `torch_asinh()`, `torch_acosh()` and `torch_atanh()` are their inverses. `torch_arcsinh()`,
#'   `torch_arccosh()` and `torch_arctanh()` are other names for those.
#'
#' The methods that end in `_`, such as `$tanh_()`, change the tensor in place.
#'
#' @details
#' For real numbers, `torch_acosh()` gives `NaN` below 1. `torch_atanh()` gives `-Inf` at -1, `Inf`
#' at 1, and `NaN` beyond them.
#'
#' @param self A tensor.
#' @return A tensor with the shape and the dtype of `self`. Integers and logicals give float32.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-2, 0, 1))
#' torch_tanh(x)
#'
#' # The inverses give x back, except that cosh() loses the sign
#' torch_atanh(torch_tanh(x))
#' torch_asinh(torch_sinh(x))
#' torch_acosh(torch_cosh(x))
#'
#' # Like a logarithm for large numbers, but defined for all
#' torch_arcsinh(torch_tensor(c(-1000, 0, 1000)))
#'
#' # Fisher's transformation of correlations
#' torch_arctanh(torch_tensor(c(0, 0.5, 0.99)))
#'
#' torch_arccosh(torch_tensor(c(0, 1, 2)))
#' @seealso [nn_tanh()] for the layer, [torch_sigmoid()] for the range from 0 to 1, and
#'   [torch_sin()].
#' @concept arithmetic
#' @name torch_tanh
#' @members torch_tanh torch_sinh torch_cosh torch_asinh torch_acosh torch_atanh torch_arcsinh
#' @members torch_arccosh torch_arctanh
#' @members $tanh $tanh_ $sinh $sinh_ $cosh $cosh_ $asinh $asinh_ $acosh $acosh_ $atanh $atanh_
#' @members $arcsinh $arcsinh_ $arccosh $arccosh_ $arctanh $arctanh_
NULL
