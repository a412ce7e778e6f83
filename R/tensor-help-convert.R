#' Make a tensor from R values
#'
#' @description
#' `torch_tensor()` copies a vector, matrix, array or data frame into a tensor. The tensor has the
#' same dimensions, and `x[i, j]` is the same element in both. Names and dimnames are dropped.
#'
#' R has no scalars, so `torch_tensor(5)` is a vector of length 1. `torch_scalar_tensor()` makes a
#' tensor that holds one value and has no dimensions at all.
#'
#' @section Which dtype you get:
#' Unless you give `dtype`, it follows the type of `data`.
#'
#' | `data` | dtype |
#' |---|---|
#' | double | The [default dtype][torch_set_default_dtype()], normally float32 |
#' | integer, `integer64` | int64 |
#' | factor | int64, holding the codes of the levels, from 1 |
#' | logical | bool |
#' | raw | uint8 |
#' | complex | complex64, or complex128 if the default dtype is float64 |
#' | tensor | That of the tensor |
#'
#' float32 keeps about 7 digits, where R's doubles have about 16. Give `dtype = torch_double()` to
#' keep them all.
#'
#' A number that is too large for a floating dtype becomes `Inf`. For float32 the limit is about
#' 3e38.
#'
#' A number loses its fraction in an integer dtype. One that is outside the range of that dtype is
#' an error.
#'
#' @section Missing values:
#' Tensors have no `NA`. In a floating dtype it becomes `NaN`. In an integer or bool dtype it is an
#' error.
#'
#' @section Data frames:
#' A data frame becomes a matrix with the same rows. Its columns must be numbers or logicals, or
#' matrices of them, so convert any factor first. The dtype is one that suits all the columns. For
#' example, one column of doubles makes the whole tensor floating.
#'
#' @param data A numeric, logical, complex or raw vector or array, a factor, or a data frame. It
#'   may also be a tensor, which is copied without its autograd history.
#' @param value A single value, or a tensor with one element.
#' @param dtype The [dtype][torch_dtype] of the result, or `NULL` to follow the type of the values.
#' @param device The [device][torch_device()] of the result. `NULL` is the CPU for R values, while
#'   the copy of a tensor stays on that tensor's device.
#' @param pin_memory If `TRUE`, the tensor is put in [pinned memory][tensor_pin_memory]. This needs
#'   CUDA.
#' @inheritParams torch_zeros
#' @return A new tensor, which shares no memory with its source. Its shape is `dim(data)`, or
#'   `length(data)` for a plain vector.
#' @examplesIf torch_is_installed()
#' torch_tensor(c(1.5, 2, NA))
#' torch_tensor(matrix(1:6, nrow = 2))
#' torch_tensor(1:3, dtype = torch_float())
#' torch_tensor(iris[1:2, 1:4])
#'
#' # A vector of length 1, and a value with no dimensions
#' torch_tensor(5)$shape
#' torch_scalar_tensor(5)$shape
#'
#' # A tensor to take gradients with respect to
#' x <- torch_tensor(3, requires_grad = TRUE)
#' (x^2)$backward()
#' x$grad
#' @seealso [base::as.array()] for the way back, [torch_stack()] to join a list of tensors, and
#'   `vignette("tensors", package = "torch")`.
#' @concept making tensors
#' @name torch_tensor
NULL

#' Copy a tensor's values to R
#'
#' @description
#' * `as_array()` gives an R array with the same dimensions, in which `x[i, j]` is the same element.
#'   A tensor with fewer than two dimensions gives a plain vector.
#' * `x$item()` gives the value of a tensor that has exactly one element, such as a loss. Use it in
#'   `if ()`, and to log a number.
#' * `x$tolist()` gives nested lists. A matrix becomes a list of rows, each a list of numbers.
#'
#' They work on any device, and on a tensor that requires a gradient. No gradient flows through the
#' copy.
#'
#' @details
#' R's own conversions work too. `as.array()` is the same as `as_array()`, and `as.matrix()` gives
#' a matrix. `as.numeric()`, `as.integer()` and `as.logical()` give a plain vector, column by
#' column.
#'
#' @section Which R type you get:
#' | dtype | R type |
#' |---|---|
#' | Floating | double |
#' | Complex | complex |
#' | bool | logical |
#' | uint8 | raw from `as_array()`, but integer from `$item()` and `$tolist()` |
#' | Other integers | integer, if every value fits |
#'
#' If some value is too large for R's integers, you get doubles, as long as those are exact. Beyond
#' that you get the `integer64` of the bit64 package. Two extremes cannot be kept, and give a
#' warning:
#'
#' * `integer64` has no `-2^63`, so that value becomes `NA`.
#' * A uint64 tensor with values of `2^63` or more gives rounded doubles.
#'
#' @param x A dense tensor. Call `$to_dense()` on a sparse one first. Anything that is not a tensor
#'   is passed to [base::as.array()].
#' @param self A tensor.
#' @return `as_array()` gives a vector, matrix or array, and `$item()` a vector of length 1.
#'   `$tolist()` gives a list, or a single value if the tensor has no dimensions.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6)))
#' as_array(x)
#' as.numeric(x)
#'
#' total <- x$sum()
#' if (total$item() > 20) cat("The total is", total$item(), "\n")
#'
#' str(x$tolist())
#' @seealso [torch_tensor()] for the other way, and [tensor_generics] for more of base R.
#' @concept properties and conversion
#' @name as_array
#' @members $item $tolist
NULL

#' Convert between a tensor and its bytes
#'
#' @description
#' `buffer_from_torch_tensor()` copies the elements of a tensor into a raw vector.
#' `torch_tensor_from_buffer()` copies such bytes into a new tensor. Use them to read and write
#' binary formats.
#'
#' The elements come row by row, so that the last dimension changes fastest. The bytes of each
#' element are in the machine's own order, `.Platform$endian`. The shape and the dtype are not
#' among the bytes, so you must keep them yourself.
#'
#' @param tensor A dense tensor on any device.
#' @param buffer A raw vector, with exactly as many bytes as `shape` and `dtype` need. It may also
#'   be a vector that R stores in the same way as `dtype`: doubles for float64, integers for int32,
#'   `integer64` for int64, or complex numbers for complex128.
#' @param shape The shape of the result, as a vector or list of whole numbers.
#' @param dtype The [dtype][torch_dtype] that the bytes stand for, or its name.
#' @return `buffer_from_torch_tensor()` gives a raw vector of length `tensor$nbytes`.
#'   `torch_tensor_from_buffer()` gives a tensor on the CPU, with the given shape and dtype.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6)))
#' bytes <- buffer_from_torch_tensor(x)
#' length(bytes) # Six elements of four bytes
#' readBin(bytes, "double", n = 6, size = 4)
#'
#' torch_tensor_from_buffer(bytes, shape = c(2, 3), dtype = torch_float())
#' @seealso [torch_save()] for files that keep the shape and the dtype too.
#' @concept properties and conversion
#' @name buffer_from_torch_tensor
NULL

#' Print a tensor
#'
#' @description
#' `x$print()` shows the values of a tensor. `print()` does the same, and takes the same arguments.
#'
#' The last line names the device, the dtype and the shape. For example, `CPUFloatType{2,3}` is a
#' float32 matrix on the CPU with two rows and three columns. The line also says if the tensor
#' requires a gradient, or which recorded operation made it.
#'
#' `str(x)` shows only the dtype and the shape, and reads no values.
#'
#' @param self A tensor.
#' @param n The largest number of lines of values to show, or -1 to show all.
#' @param digits The number of significant digits. With `NULL`, fractions get four decimals. But if
#'   you have changed R's option `digits` from 7, that is used instead.
#' @return `self`, invisibly.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(pi, exp(1)), dtype = torch_double())
#' x
#' x$print(digits = 10)
#'
#' print(torch_arange(100), n = 3)
#' str(torch_zeros(2, 3))
#' @seealso [base::as.array()] to get the values into R.
#' @concept properties and conversion
#' @name tensor_print
#' @members $print
NULL
