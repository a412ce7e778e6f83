#' Make complex numbers
#'
#' @description
#' * `torch_complex()` makes complex numbers from their real and imaginary parts. It computes
#'   `real + imag * 1i`.
#' * `torch_polar()` makes them from their distance from zero and their angle. It computes
#'   `abs * (cos(angle) + sin(angle) * 1i)`.
#'
#' R's [base::complex()] does both. To convert complex numbers that you have in R, give them to
#' [torch_tensor()].
#'
#' @param real,imag The real and the imaginary parts: tensors of the same dtype, float16, float32 or
#'   float64. Their shapes must [broadcast][torch_operators] together. R numbers will also do.
#' @param abs,angle The distances from zero, and the angles in radians: tensors of the same dtype,
#'   float32 or float64. Their shapes must broadcast together. R numbers will also do.
#' @return A complex tensor of the broadcast shape. Its dtype is twice as wide as that of the parts,
#'   so float32 gives complex64, and float64 gives complex128.
#' @examplesIf torch_is_installed()
#' torch_complex(torch_tensor(c(1, 3)), torch_tensor(c(2, -4)))
#'
#' # Three points on a circle of radius 2
#' z <- torch_polar(2, torch_tensor(c(0, pi / 6, pi / 4)))
#' z
#' z$abs()
#' @seealso [torch_real()] and [torch_angle()] to take complex numbers apart, and
#'   [torch_view_as_complex()] to make them without a copy.
#' @concept arithmetic
#' @name torch_complex
#' @members torch_complex torch_polar
NULL

#' The parts of complex numbers
#'
#' @description
#' These work element by element.
#'
#' * `torch_real()` gives the real part, as `Re()` does, and `torch_imag()` the imaginary part, as
#'   `Im()` does. The properties `x$real` and `x$imag` give the same.
#' * `torch_angle()` gives the angle from the positive real axis, as `Arg()` does. It is in radians,
#'   from `-pi` to `pi`. So a negative real number gives `pi`, and a positive one 0.
#' * `torch_isreal()` tells which elements have an imaginary part of 0. In a tensor that is not
#'   complex, all do.
#'
#' @param self A tensor. `torch_imag()` needs a complex one.
#' @return A tensor with the shape of `self`. `torch_isreal()` gives bool. The others give float32
#'   for complex64, and float64 for complex128. A tensor that is not complex keeps its dtype, except
#'   that the angles of integers and logicals are float32.
#'
#'   The results of `torch_real()` and `torch_imag()` are views. They share their memory with
#'   `self`, so changing one in place changes `self`.
#' @examplesIf torch_is_installed()
#' z <- torch_tensor(c(3 + 4i, 1i, -2))
#' torch_real(z)
#' torch_imag(z)
#' torch_angle(z)
#' torch_isreal(z)
#'
#' # Setting the view to zero changes z
#' torch_imag(z)$zero_()
#' z
#' @seealso [torch_abs()] for the distance from zero, and [torch_complex()] to put parts together.
#' @concept arithmetic
#' @name torch_real
#' @members torch_real torch_imag torch_angle torch_isreal
#' @members $angle $isreal
NULL

#' Complex conjugates
#'
#' @description
#' The conjugate of `a + b * 1i` is `a - b * 1i`, as R's `Conj()` gives. A real number is its own
#' conjugate.
#'
#' * `torch_conj()` gives the conjugates without computing them. Its result shares the memory of
#'   `self`, and carries a mark that tells later operations to flip the sign of the imaginary part.
#' * `torch_conj_physical()` computes the conjugates and stores them in a new tensor.
#'   `$conj_physical_()` stores them in the tensor itself.
#' * `torch_resolve_conj()` turns a tensor that carries the mark into an ordinary one with the same
#'   values. Only a few functions need that, such as [torch_view_as_real()].
#' * `torch_resolve_neg()` does the same for a second mark, which says that the stored numbers are
#'   to be negated. The imaginary part of a marked conjugate carries that one.
#'
#' `$is_conj()` and `$is_neg()` tell whether a tensor carries these marks.
#'
#' @param self A tensor.
#' @return A tensor with the shape and the dtype of `self`. The result of `torch_conj()` always
#'   shares its memory with `self`. The others give a new tensor if they have work to do. If not, as
#'   when `self` is real or has no mark to resolve, they give `self` back without a copy.
#' @examplesIf torch_is_installed()
#' z <- torch_tensor(c(3 + 4i, 1 - 2i))
#' marked <- torch_conj(z)
#' marked
#'
#' # A number times its conjugate is its squared distance from zero
#' z * marked
#'
#' # The same values, with and without the mark
#' marked$is_conj()
#' torch_conj_physical(z)$is_conj()
#' torch_resolve_conj(marked)$is_conj()
#'
#' marked$imag$is_neg()
#' torch_resolve_neg(marked$imag)$is_neg()
#' @seealso [torch_adjoint()] for the conjugate transpose of a matrix, and [torch_real()].
#' @concept arithmetic
#' @name torch_conj
#' @members torch_conj torch_conj_physical torch_resolve_conj torch_resolve_neg
#' @members $conj $conj_physical $conj_physical_ $resolve_conj $resolve_neg
NULL

#' View complex numbers as pairs of real ones
#'
#' @description
#' A complex number is stored as its real part followed by its imaginary part. These functions look
#' at the same memory in either way, and copy nothing.
#'
#' * `torch_view_as_real()` shows each complex number as a pair of real ones, along a new last
#'   dimension of size 2.
#' * `torch_view_as_complex()` shows each such pair as one complex number.
#'
#' @param self For `torch_view_as_real()`, a complex tensor. Pass a result of [torch_conj()] through
#'   [torch_resolve_conj()] first.
#'
#'   For `torch_view_as_complex()`, a float16, float32 or float64 tensor whose last dimension has a
#'   size of 2. The two numbers of each pair must be neighbours in memory, so call `$contiguous()`
#'   first on a tensor that was transposed.
#' @return A view, which shares its memory with `self`. `torch_view_as_real()` adds a last dimension
#'   of size 2, and `torch_view_as_complex()` removes it. The dtype complex64 goes with float32, and
#'   complex128 with float64.
#' @examplesIf torch_is_installed()
#' z <- torch_tensor(c(1 + 2i, 3 + 4i, 5 + 6i))
#' pairs <- torch_view_as_real(z)
#' pairs
#' torch_view_as_complex(pairs)
#'
#' # A change to the view is a change to z
#' pairs[1, 2] <- 0
#' z
#' @seealso [torch_complex()] to make complex numbers from two tensors, and [torch_real()] for one
#'   part.
#' @concept arithmetic
#' @name torch_view_as_real
#' @members torch_view_as_real torch_view_as_complex
NULL
