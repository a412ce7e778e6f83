#' Move a tensor to another device or dtype
#'
#' @description
#' * `x$to()` gives a tensor with the same values on another device, in another dtype, or both.
#' * `x$cpu()` is short for `x$to(device = "cpu")`.
#' * `x$cuda()` is short for `x$to(device = "cuda")`, which is an NVIDIA GPU.
#'
#' They do not change the tensor that you call them on, so assign the result:
#' `x <- x$to(device = "cuda")`. Gradients flow back through a move, and through a conversion
#' between floating dtypes.
#'
#' @param self A tensor.
#' @param dtype The [dtype][torch_dtype] to convert to, or `NULL` to keep it. As a shorthand, this
#'   first argument may also be a device or a tensor, as in `x$to("cpu")` and `x$to(y)`.
#' @param device The [device][torch_device()] to move to, or `NULL` to stay. In `$to()`, `"auto"`
#'   picks CUDA if it is available, then Apple's GPU, and otherwise the CPU. `$cuda()` also takes
#'   the number of a GPU, **counted from 0**, and there `NULL` means the current GPU.
#' @param other A tensor. Its dtype and device are used where `dtype` and `device` are `NULL`.
#' @param non_blocking If `TRUE`, R does not wait for a copy from
#'   [pinned memory][tensor_pin_memory] to a GPU to finish. It always waits for a copy from a CUDA
#'   device.
#' @param copy If `TRUE`, the result is a copy even if nothing has to change.
#' @param memory_format The [order of the elements in memory][torch_layout]. By default it is kept.
#'   To be sure of getting another order, use [`$contiguous()`][tensor_stride].
#' @return A tensor with the shape of `self`. If nothing has to change, it is `self` and not a
#'   copy, so changing one in place changes the other.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(1:3)
#' x$to(dtype = torch_float())
#'
#' # Match another tensor
#' weights <- torch_ones(3, dtype = torch_double())
#' x$to(other = weights)
#'
#' # Code that runs with or without a GPU
#' device <- if (cuda_is_available()) "cuda" else "cpu"
#' y <- x$to(device = device)
#' (y * 2L)$cpu()
#'
#' if (cuda_is_available()) {
#'   x$cuda()$device
#' }
#' @seealso [tensor_float] and [tensor_long] for what a conversion does to the values, and
#'   `vignette("gpu", package = "torch")`.
#' @concept dtypes and devices
#' @name tensor_to
#' @members $to $cpu $cuda
NULL

#' Convert a tensor to a floating or complex dtype
#'
#' @description
#' Each of these methods is short for `x$to()` with one [dtype][torch_dtype].
#'
#' | Method | dtype |
#' |---|---|
#' | `x$float()` | float32 |
#' | `x$double()` | float64 |
#' | `x$half()` | float16 |
#' | `x$bfloat16()` | bfloat16 |
#' | `x$cfloat()` | complex64, a pair of float32 |
#' | `x$cdouble()` | complex128, a pair of float64 |
#' | `x$chalf()` | complex32, a pair of float16. It is experimental, and gives a warning. |
#'
#' @details
#' Values are rounded to the nearest that the new dtype can hold. One that is too large becomes
#' `Inf`. Converting to a wider dtype does not bring lost digits back.
#'
#' `TRUE` becomes 1 and `FALSE` becomes 0. A complex number loses its imaginary part in a real
#' dtype, with a warning.
#'
#' @inheritParams tensor_to
#' @return A tensor with the shape and device of `self`, through which gradients flow. If `self`
#'   already has the dtype, it is returned and not copied.
#' @examplesIf torch_is_installed()
#' # The share of elements that are TRUE
#' torch_tensor(c(TRUE, FALSE, TRUE, TRUE))$float()$mean()
#'
#' x <- torch_tensor(c(1.001, 1e5))
#' x$double()$dtype
#' as_array(x$half()) # More digits, but a small range
#' as_array(x$bfloat16()) # Fewer digits, but a large range
#'
#' x$cfloat()
#' x$cdouble()$dtype
#' suppressWarnings(x$chalf())$dtype
#' @seealso [tensor_long] for integers, [tensor_to] for any dtype, and [torch_finfo()] for the
#'   limits of each.
#' @concept dtypes and devices
#' @name tensor_float
#' @members $float $double $half $bfloat16 $cfloat $cdouble $chalf
NULL

#' Convert a tensor to an integer or bool dtype
#'
#' @description
#' Each of these methods is short for `x$to()` with one [dtype][torch_dtype].
#'
#' | Method | dtype | Holds |
#' |---|---|---|
#' | `x$long()` | int64 | `-2^63` to `2^63 - 1`. Indices and class labels use it. |
#' | `x$int()` | int32 | `-2^31` to `2^31 - 1` |
#' | `x$short()` | int16 | -32768 to 32767 |
#' | `x$char()` | int8 | -128 to 127. These are numbers, not text. |
#' | `x$byte()` | uint8 | 0 to 255 |
#' | `x$bool()` | bool | `FALSE` for 0, and `TRUE` for everything else, even `NaN` |
#'
#' @details
#' An integer dtype drops the fraction, as `as.integer()` does. Call `$round()` first to get the
#' nearest whole number.
#'
#' The range is not checked. An integer that does not fit wraps around, so 300 becomes 44 in uint8.
#' `NaN`, `Inf` and floating numbers that do not fit give meaningless values. Use [torch_clamp()]
#' and [torch_nan_to_num()] first if there may be any.
#'
#' @inheritParams tensor_to
#' @return A tensor with the shape and device of `self`. No gradient flows through it. If `self`
#'   already has the dtype, it is returned and not copied.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-1.7, 0, 2.7))
#' x$long()
#' x$round()$int()
#' x$bool()
#'
#' x$short()$dtype
#' x$char()$dtype
#'
#' # Brightness from 0 to 1, as the bytes of an image
#' (torch_tensor(c(0, 0.2, 1)) * 255)$round()$byte()
#' @seealso [tensor_float] for floating dtypes, and [torch_iinfo()] for the limits of each.
#' @concept dtypes and devices
#' @name tensor_long
#' @members $long $int $short $char $byte $bool
NULL

#' A tensor's type, by PyTorch's name for it
#'
#' @description
#' A *type* is a dtype together with a kind of device. `"torch.FloatTensor"` is float32 on the CPU,
#' and `"torch.cuda.LongTensor"` is int64 on a CUDA device. These methods help with code that is
#' ported from Python. In new code, `x$dtype` and [`x$to()`][tensor_to] are clearer.
#'
#' * `x$type()` with no argument gives the name of the tensor's type. With `dtype`, it converts the
#'   tensor.
#' * `x$type_as()` converts the tensor to the dtype and the device of `other`.
#'
#' @param dtype A [dtype][torch_dtype], which leaves the device as it is. Or the name of a type,
#'   which sets the kind of device too. `NULL` asks for the name.
#' @param other The tensor to match.
#' @inheritParams tensor_to
#' @return `$type()` with no argument gives a string. Otherwise the result is a tensor with the
#'   shape of `self`. It is `self`, not a copy, if nothing has to change.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(1:3)
#' x$type()
#' x$type("torch.DoubleTensor")
#' x$type(torch_float())$type()
#'
#' x$type_as(torch_zeros(1))
#' @concept dtypes and devices
#' @name tensor_type
#' @members $type $type_as
NULL

#' Pinned memory, for faster copies to a GPU
#'
#' @description
#' Pinned memory is CPU memory that the operating system keeps in one place. It is also called
#' page-locked memory. A GPU can copy from it directly, while R goes on with other work.
#'
#' * `x$pin_memory()` copies a tensor into pinned memory. This needs CUDA.
#' * `x$is_pinned()` tells whether a tensor is in pinned memory.
#'
#' To let the copy overlap with other work, move the pinned tensor with `non_blocking = TRUE`. Do
#' not change that tensor in place until the copy has finished. [cuda_synchronize()] waits for it.
#'
#' @param self A tensor. `$pin_memory()` needs a dense one on the CPU.
#' @param device The kind of GPU that the memory is pinned for. Leave it `NULL`, for the kind that
#'   the machine has.
#' @return `$pin_memory()` gives a CPU tensor with the shape, dtype and values of `self`.
#'   `$is_pinned()` gives `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' x <- torch_ones(3)
#' x$is_pinned()
#'
#' if (cuda_is_available()) {
#'   pinned <- x$pin_memory()
#'   pinned$to(device = "cuda", non_blocking = TRUE)
#' }
#' @seealso [dataloader()], whose `pin_memory` argument pins each batch.
#' @concept gpu
#' @name tensor_pin_memory
#' @members $pin_memory $is_pinned
NULL

#' Mark a tensor as in use by a CUDA stream
#'
#' A stream is a queue of work on a GPU. In libtorch, `$record_stream()` keeps a tensor's memory
#' from being reused while a second stream still needs it. This package has no stream objects, so
#' **the method always gives an error**. Leave the call out of code that you port from Python.
#'
#' @param self A tensor.
#' @param s A stream. No R value can stand for one.
#' @return Nothing, since it stops with an error.
#' @examplesIf torch_is_installed()
#' try(torch_ones(2)$record_stream(0))
#' @seealso [cuda_synchronize()] to wait for a GPU's work.
#' @concept gpu
#' @name tensor_record_stream
#' @members $record_stream
NULL
