#' The default floating dtype
#'
#' @description
#' The default dtype is the one that R's doubles become in [torch_tensor()]. Functions such as
#' [torch_zeros()] use it too, and so do the weights of new layers. It starts as float32.
#'
#' `torch_get_default_dtype()` gives it. `torch_set_default_dtype()` changes it for the rest of the
#' R session. Tensors that already exist keep their dtype.
#'
#' @param d The new default: `torch_float16()`, `torch_bfloat16()`, `torch_float32()` or
#'   `torch_float64()`.
#' @return `torch_get_default_dtype()` gives a [dtype][torch_dtype]. `torch_set_default_dtype()`
#'   gives `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' before <- torch_get_default_dtype()
#' before
#' torch_tensor(0.1)$item() == 0.1 # float32 has rounded it
#'
#' torch_set_default_dtype(torch_double())
#' torch_tensor(0.1)$item() == 0.1
#'
#' torch_set_default_dtype(before)
#' @seealso [with_device()] for the default device.
#' @concept dtypes and devices
#' @name torch_set_default_dtype
NULL

#' The range and precision of a dtype
#'
#' `torch_finfo()` describes a floating dtype, and `torch_iinfo()` an integer one. They tell you
#' what `.Machine` tells you about R's own numbers.
#'
#' @param dtype A [dtype][torch_dtype]. For `torch_iinfo()` it must be an integer dtype. For
#'   `torch_finfo()` it must be floating or complex. A complex dtype is described by one of its two
#'   parts.
#' @return A named list of numbers:
#'   * `bits`: the size of one value.
#'   * `max`: the largest finite value.
#'   * `min`: the lowest finite value. In a floating dtype that is `-max`.
#'   * `eps`, from `torch_finfo()` only: the gap between 1 and the next larger value.
#'   * `tiny`, from `torch_finfo()` only: the smallest positive value that has full precision.
#'
#'   The `max` of int64 is an `integer64`. No R number can hold the `max` of uint64, which is
#'   `2^64 - 1`, so you get the largest double below it.
#' @examplesIf torch_is_installed()
#' str(torch_finfo(torch_float()))
#' str(torch_iinfo(torch_int8()))
#'
#' # Keep a logarithm finite
#' p <- torch_tensor(c(0, 0.5))
#' p$clamp(min = torch_finfo(p$dtype)$tiny)$log()
#' @concept dtypes and devices
#' @name torch_finfo
NULL

#' Which dtype arithmetic gives
#'
#' @description
#' When two tensors of different dtypes meet in arithmetic, both are first converted to one dtype.
#' This is called *promotion*. These functions tell you its outcome without computing anything.
#'
#' * `torch_result_type()` gives the dtype of `tensor1 + tensor2`.
#' * `torch_promote_types()` answers the same question for two dtypes.
#' * `torch_can_cast()` tells whether a result of dtype `from_` may be stored in a tensor of dtype
#'   `to`, as a method such as `x$add_()` has to do.
#'
#' @details
#' There are four kinds of dtype. From lowest to highest they are bool, integer, floating and
#' complex.
#'
#' * If the kinds differ, the higher kind wins. So int64 with float16 gives float16.
#' * Within a kind, the result is the smallest dtype that covers both. So float32 with float64
#'   gives float64, and uint8 with int8 gives int16.
#' * A single R number can raise the kind, but does not widen a dtype within its kind. The same
#'   goes for a tensor with no dimensions. So a float16 tensor times 2 stays float16.
#'
#' R's `2` is a double, so it makes an integer tensor floating. Write `2L` to keep integers.
#'
#' `torch_can_cast()` is `FALSE` only if `to` is of a lower kind than `from_`. It does not check
#' that the values would fit. It also does not limit [`$to()`][tensor_to].
#'
#' @param tensor1,tensor2 Tensors or R numbers.
#' @param type1,type2 Two [dtypes][torch_dtype].
#' @param from_ The dtype of the result.
#' @param to The dtype of the tensor that is to store it.
#' @return A dtype. `torch_can_cast()` gives `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' counts <- torch_tensor(1:3)
#' torch_result_type(counts, 2L)
#' torch_result_type(counts, 2)
#'
#' torch_promote_types(torch_float(), torch_double())
#' torch_promote_types(torch_uint8(), torch_int8())
#'
#' torch_can_cast(torch_double(), torch_half())
#' torch_can_cast(torch_float(), torch_long())
#' try(counts$add_(0.5)) # Which is why this fails
#' @concept dtypes and devices
#' @name torch_result_type
#' @members torch_promote_types torch_can_cast
NULL

#' What kind of numbers a tensor holds
#'
#' @description
#' `x$dtype` is the [dtype][torch_dtype] of a tensor. It is a property, so it takes no parentheses.
#' The others ask about that dtype, and do not look at the values.
#'
#' * `torch_is_floating_point()`: is it a real floating dtype, such as float32? Complex dtypes do
#'   not count.
#' * `torch_is_complex()`: is it a complex dtype?
#' * `x$is_signed()`: can it hold negative numbers? bool and the unsigned integers cannot.
#' * `x$is_quantized()`: is it a quantized dtype, as from [torch_quantize_per_tensor()]?
#'
#' @param self A tensor.
#' @return `$dtype` is a dtype. The others give a single `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2))
#' x$dtype
#' x$dtype == torch_float32()
#'
#' torch_is_floating_point(x)
#' x$long()$is_floating_point()
#' torch_is_complex(torch_tensor(1 + 2i))
#' x$byte()$is_signed()
#' x$is_quantized()
#' @seealso [tensor_to] to change the dtype.
#' @concept dtypes and devices
#' @name torch_is_floating_point
#' @members $dtype torch_is_floating_point torch_is_complex
#' @members $is_floating_point $is_complex $is_signed $is_quantized
NULL
