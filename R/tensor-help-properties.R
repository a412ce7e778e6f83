#' The shape of a tensor
#'
#' @description
#' The shape of a tensor is the size of each of its dimensions.
#'
#' * `x$shape` and `x$size()` give the shape, as `dim(x)` does. `x$size(dim)` gives the size of one
#'   dimension.
#' * `x$ndim`, `x$dim()` and `x$ndimension()` give the number of dimensions. Note that `x$dim()` is
#'   therefore not `dim(x)`, but `length(dim(x))`.
#' * `x$numel()`, `x$nelement()` and `x$length()` give the number of elements, as `length(x)` does.
#' * `x$is_same_size()` tells whether two tensors have the same shape.
#'
#' `x$shape` and `x$ndim` are properties, so they take no parentheses.
#'
#' @details
#' Unlike an R vector, a tensor with one dimension has a `dim()`. A tensor can also have no
#' dimensions, as the result of `x$sum()` does. Its shape is then `integer(0)`, and it has one
#' element.
#'
#' @param self,other Tensors.
#' @param dim One dimension, counted from 1. A negative one counts from the end, so -1 is the last.
#'   Leave it out to get all the sizes.
#' @return R integers, not tensors. A count too large for an integer comes as a double.
#'   `$is_same_size()` gives `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' x <- torch_zeros(2, 3, 4)
#' x$shape
#' x$size(1)
#' x$size(-1)
#'
#' c(x$ndim, x$dim(), x$ndimension())
#' c(x$numel(), x$nelement(), x$length())
#'
#' x$is_same_size(torch_ones(2, 12))
#' x$sum()$shape
#' @seealso [torch_reshape()] to change the shape.
#' @concept properties and conversion
#' @name tensor_shape
#' @members $shape $size $ndim $dim $ndimension $numel $nelement $length $is_same_size
NULL

#' Which device a tensor is on
#'
#' @description
#' * `x$device` is the [device][torch_device()] that holds the tensor. Pass it to a function such as
#'   [torch_zeros()] to make another tensor in the same place.
#' * `x$is_cpu`, `x$is_cuda`, `x$is_mps`, `x$is_xpu` and `x$is_meta` tell whether the device is
#'   of that type. CUDA is for NVIDIA's GPUs, MPS for Apple's and XPU for Intel's. A tensor on
#'   the meta device has a shape but no values.
#' * `x$get_device()` gives the number of the GPU, **counted from 0**, or -1 for the CPU.
#'
#' All but `x$get_device()` are properties, and take no parentheses.
#'
#' @param self A tensor.
#' @return `$device` is a device, and `$get_device()` gives an integer. The others are `TRUE` or
#'   `FALSE`.
#' @examplesIf torch_is_installed()
#' x <- torch_ones(2)
#' x$device
#' x$device$type
#' x$get_device()
#' c(cpu = x$is_cpu, cuda = x$is_cuda, mps = x$is_mps, xpu = x$is_xpu)
#'
#' x + torch_rand(2, device = x$device)
#'
#' x$to(device = "meta")$is_meta
#' @seealso [tensor_to] to move a tensor.
#' @concept dtypes and devices
#' @name tensor_device
#' @members $device $is_cpu $is_cuda $is_mps $is_xpu $is_meta $get_device
NULL

#' A tensor's transpose, as a property
#'
#' @description
#' * `x$T` is the tensor with its dimensions in reverse order. For a matrix that is `t(x)`, and for
#'   an array it is `aperm(x)`. A vector stays as it is.
#' * `x$H` is the conjugate transpose of a matrix, `Conj(t(x))`. For a real matrix it equals `x$T`.
#'   It is an error for a vector, and for more than two dimensions.
#'
#' Both are properties, and take no parentheses. To transpose each matrix in a batch, call the
#' method `x$mT()` or `x$mH()` instead. Those swap only the last two dimensions.
#'
#' @return A view that shares memory with the tensor. It has the same dtype, and the shape
#'   `rev(self$shape)`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6)))
#' x$T
#' torch_zeros(2, 3, 4)$T$shape
#'
#' z <- torch_tensor(rbind(c(1 + 1i, 2 - 3i)))
#' z$H
#' @seealso [torch_transpose()] to swap any two dimensions.
#' @concept reshaping
#' @name tensor_transposed
#' @members $T $H
NULL

#' The parts of a complex tensor, as properties
#'
#' @description
#' `x$real` and `x$imag` are the real and the imaginary part of each element, like `Re()` and
#' `Im()`. They take no parentheses. You can assign to them, which changes the tensor in place.
#'
#' If the tensor is not complex, `x$real` is the tensor itself and `x$imag` is an error.
#'
#' @return A view that shares memory with the tensor, and has its shape. It is float32 for a
#'   complex64 tensor, and float64 for a complex128 one.
#' @examplesIf torch_is_installed()
#' z <- torch_tensor(c(1 + 2i, 3 - 4i))
#' z$real
#' z$imag
#'
#' z$imag <- 0
#' z
#' @seealso [torch_complex()] to put two parts together.
#' @concept properties and conversion
#' @name tensor_complex_parts
#' @members $real $imag
NULL

#' Is a conjugation or a negation pending?
#'
#' @description
#' [torch_conj()] does not rewrite the values of a complex tensor. It gives a view with a mark that
#' says to conjugate them when they are read. The imaginary part of such a view has a similar mark,
#' which says to negate the values.
#'
#' `torch_is_conj()` tests for the first mark, and `x$is_neg()` for the second. Neither looks at the
#' values, so `x$is_neg()` does not tell whether they are negative.
#'
#' Operators and [base::as.array()] heed the marks, so you seldom need to ask.
#'
#' @param self A tensor.
#' @return A single `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' z <- torch_tensor(c(1 + 2i, 3 - 4i))
#' torch_is_conj(z)
#'
#' conjugate <- torch_conj(z)
#' conjugate$is_conj()
#' conjugate$imag$is_neg()
#'
#' torch_resolve_conj(conjugate)$is_conj()
#' @seealso [torch_resolve_conj()] and [torch_resolve_neg()] to carry out what is pending.
#' @concept properties and conversion
#' @name torch_is_conj
#' @members torch_is_conj $is_conj $is_neg
NULL

#' Is a single value other than zero?
#'
#' `torch_is_nonzero()` turns a tensor with exactly one element into an R logical, for use in
#' `if ()`. It gives `FALSE` for 0 and `FALSE`, and `TRUE` for anything else, even `NaN`.
#'
#' @param self A tensor with one element, of any shape. More elements, or none, are an error.
#' @return A single `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' torch_is_nonzero(torch_tensor(0))
#'
#' x <- torch_tensor(c(1, -2, 3))
#' if ((x < 0)$any()$is_nonzero()) cat("Some are negative\n")
#' @seealso [torch_nonzero()] for the positions of the elements that are not zero.
#' @concept properties and conversion
#' @name torch_is_nonzero
#' @members torch_is_nonzero $is_nonzero
NULL

#' Rarely needed facts about a tensor
#'
#' @description
#' These exist so that code written for PyTorch or for other packages runs unchanged.
#'
#' * `torch_is_inference()` tells whether a tensor was made in libtorch's inference mode, which
#'   bars it from autograd. [with_no_grad()] is not that mode, so its results give `FALSE`.
#' * `x$is_distributed()` asks whether one tensor is spread over several processes. It is `FALSE`
#'   even in distributed training, where each process has tensors of its own.
#' * The property `x$ptr` is the external pointer behind a tensor. In this package a tensor is
#'   itself that pointer, so `x$ptr` is `x`.
#'
#' @param self A tensor.
#' @return `$ptr` is the tensor. The others give a single `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' x <- with_no_grad(torch_ones(2) * 2)
#' torch_is_inference(x)
#' x$is_distributed()
#' identical(x$ptr, x)
#' @seealso [tensor_storage] for the address of a tensor's values.
#' @concept properties and conversion
#' @name torch_is_inference
#' @members torch_is_inference $is_inference $is_distributed $ptr
NULL
