#' Store numbers as small integers
#'
#' @description
#' A quantized tensor stores each number as an integer, usually of 8 bits. That takes a quarter of
#' the memory of a float, and loses some precision. The integer is
#' `q = round(x / scale) + zero_point`, limited to the range of the dtype. It stands for the number
#' `(q - zero_point) * scale`.
#'
#' * `torch_quantize_per_tensor()` uses one scale and one zero point for the whole tensor.
#' * `torch_quantize_per_tensor_dynamic()` chooses those two itself, so as to cover the values and
#'   0.
#' * `torch_quantize_per_channel()` uses a pair for each slice along one dimension.
#' * `torch_dequantize()` turns the integers back into floats.
#'
#' Few operators accept a quantized tensor. Dequantize it before you do arithmetic.
#'
#' @param self A float32 tensor. For `$dequantize()`, a quantized one.
#' @param scale The distance between two numbers that can be stored. It is a positive number, or a
#'   tensor that holds one.
#' @param zero_point The integer that stands for 0, within the range of `dtype`. Give it as a tensor
#'   if `scale` is one.
#' @param scales,zero_points Vectors of those, with an element for each slice along `axis`.
#' @param axis The dimension whose slices are the channels. It **counts from 0**, so 0 gives each
#'   row of a matrix its own scale.
#' @param dtype `torch_quint8()` for integers from 0 to 255, `torch_qint8()` for -128 to 127, or
#'   `torch_qint32()`. `torch_quantize_per_tensor_dynamic()` does not take the last.
#' @param reduce_range If `TRUE`, use only half of the range, which is 7 bits.
#' @param tensor A quantized tensor, or a list of them.
#' @return A new tensor of the same shape. It has the quantized `dtype`, or is float32 after
#'   dequantizing. A list of tensors gives a list.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-1, 0.3, 2, 100))
#' q <- torch_quantize_per_tensor(x, scale = 0.25, zero_point = 0, dtype = torch_qint8())
#' q$int_repr()
#'
#' # 0.3 was rounded, and 100 was out of range
#' torch_dequantize(q)
#'
#' torch_quantize_per_tensor_dynamic(x, torch_qint8(), reduce_range = FALSE)$dequantize()
#'
#' # A fine scale for the first row, and a coarse one for the second
#' w <- torch_tensor(rbind(c(0.1, 0.2), c(100, 200)))
#' torch_quantize_per_channel(w, c(0.01, 2), c(0L, 0L), axis = 0, torch_qint8())$int_repr()
#' @seealso [tensor_quantized_parts] to read the scales, and
#'   [torch_fake_quantize_per_tensor_affine()] to train with the rounding.
#' @concept sparse and quantized tensors
#' @name torch_quantize_per_tensor
#' @members torch_quantize_per_tensor torch_quantize_per_tensor_dynamic torch_quantize_per_channel
#' @members $dequantize
NULL

#' What a quantized tensor stores
#'
#' @description
#' A quantized tensor stores integers `q` that stand for the numbers `(q - zero_point) * scale`.
#'
#' * `$int_repr()` gives the integers.
#' * `$qscheme()` says whether the tensor was quantized as a whole or by channel.
#' * `$q_scale()` and `$q_zero_point()` give the scale and the zero point of one quantized as a
#'   whole.
#' * `$q_per_channel_scales()` and `$q_per_channel_zero_points()` give those of one quantized by
#'   channel. `$q_per_channel_axis()` gives the dimension of the channels, **counted from 0**.
#'
#' @param self A quantized tensor.
#' @return `$int_repr()` gives a new uint8, int8 or int32 tensor of the shape of `self`.
#'   `$qscheme()` gives a scheme such as [torch_per_tensor_affine()]. The scales of the channels are
#'   a float64 vector, and their zero points an int64 vector. The other methods give one R number.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(0, 1), c(2, 3)))
#' q <- torch_quantize_per_tensor(x, scale = 0.5, zero_point = 10, dtype = torch_qint8())
#' q$qscheme()
#' q$int_repr()
#' (q$int_repr() - q$q_zero_point()) * q$q_scale()
#'
#' by_row <- torch_quantize_per_channel(x, c(0.25, 0.5), c(0L, 5L), axis = 0, torch_qint8())
#' by_row$q_per_channel_scales()
#' by_row$q_per_channel_zero_points()
#' by_row$q_per_channel_axis()
#' @seealso [torch_quantize_per_tensor()].
#' @concept sparse and quantized tensors
#' @name tensor_quantized_parts
#' @members $int_repr $qscheme $q_scale $q_zero_point
#' @members $q_per_channel_scales $q_per_channel_zero_points $q_per_channel_axis
NULL

#' Imitate quantization while training
#'
#' @description
#' These round and limit numbers as quantizing would, but keep them as floats. A model that trains
#' with them learns to tolerate the rounding. The result is `(q - zero_point) * scale`, where
#' `q = pmin(pmax(round(self / scale) + zero_point, quant_min), quant_max)`.
#'
#' * `torch_fake_quantize_per_tensor_affine()` uses one scale and one zero point.
#' * `torch_fake_quantize_per_channel_affine()` uses a pair for each slice along `axis`.
#'
#' The gradient ignores the rounding. It is 1 where `q` did not have to be limited, and 0 elsewhere.
#'
#' @param self A floating tensor.
#' @param scale The distance between two possible results. It is one positive number, or a float32
#'   vector with one for each channel.
#' @param zero_point The integer that stands for 0, from `quant_min` to `quant_max`. It is one
#'   number, or an int32 vector with one for each channel.
#' @param axis The dimension whose slices are the channels. It counts from 1, unlike the `axis` of
#'   [torch_quantize_per_channel()].
#' @param quant_min,quant_max The smallest and the largest integer, such as -128 and 127.
#' @return A new tensor with the shape and the dtype of `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(0.3, 1.1, 100), requires_grad = TRUE)
#' y <- torch_fake_quantize_per_tensor_affine(x, 0.25, 0, quant_min = -128, quant_max = 127)
#' y
#'
#' # No gradient reaches the value that was out of range
#' y$sum()$backward()
#' x$grad
#'
#' w <- torch_tensor(rbind(c(0.3, 1.1), c(0.3, 1.1)))
#' torch_fake_quantize_per_channel_affine(
#'   w, scale = torch_tensor(c(0.25, 1)), zero_point = torch_zeros(2, dtype = torch_int()),
#'   axis = 1, quant_min = -128, quant_max = 127
#' )
#' @seealso [torch_quantize_per_tensor()] to store the integers.
#' @concept sparse and quantized tensors
#' @name torch_fake_quantize_per_tensor_affine
#' @members torch_fake_quantize_per_tensor_affine torch_fake_quantize_per_channel_affine
NULL

#' Pool or normalize a quantized tensor
#'
#' @description
#' These take a tensor from [torch_quantize_per_tensor()], and give a quantized result.
#'
#' * `torch_quantized_max_pool1d()` and `torch_quantized_max_pool2d()` take the largest value in
#'   each window, along the last dimension or the last two.
#' * `torch_quantized_batch_norm()` computes `(input - mean) / sqrt(var + eps) * weight + bias` for
#'   each channel, from statistics that you give.
#'
#' @param self A quantized tensor of shape `(batch, channels, length)` or
#'   `(batch, channels, height, width)`. The batch dimension may be left out.
#' @param kernel_size The size of a window. In two dimensions, this and the next three are one
#'   number for both, or a height and a width.
#' @param stride The distance between windows. By default it is `kernel_size`.
#' @param padding How far the windows may reach past each edge. It is at most half of `kernel_size`.
#' @param dilation The distance between the elements of a window.
#' @param ceil_mode If `TRUE`, keep a last window that is only partly filled.
#' @param input A quantized tensor of shape `(batch, channels, height, width)`.
#' @param weight,bias,mean,var Float32 vectors with an element for each channel. All four are
#'   needed.
#' @param eps A small number that is added to `var`, to avoid dividing by zero.
#' @param output_scale,output_zero_point The scale and the zero point of the result.
#' @return A quantized tensor with the dtype of the input. Normalizing keeps the shape. Pooling
#'   keeps the scale and the zero point, and turns each pooled size `n` into
#'   `floor((n + 2 * padding - dilation * (kernel_size - 1) - 1) / stride) + 1`. `ceil_mode` rounds
#'   that up instead, unless the extra window would start past the last element.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3, 4), c(5, 6, 7, 8)))$view(c(1, 1, 2, 4))
#' image <- torch_quantize_per_tensor(x, scale = 0.5, zero_point = 0, torch_quint8())
#' torch_quantized_max_pool2d(image, kernel_size = 2)$dequantize()
#'
#' # Each row as a channel of a sequence
#' torch_quantized_max_pool1d(image$view(c(1, 2, 4)), kernel_size = 2)$dequantize()
#'
#' # (x - 4) / 2
#' torch_quantized_batch_norm(
#'   image, weight = 1, bias = 0, mean = 4, var = 4, eps = 1e-5,
#'   output_scale = 0.5, output_zero_point = 128
#' )$dequantize()
#' @seealso [nnf_max_pool2d()] and [nnf_batch_norm()] for floats.
#' @concept sparse and quantized tensors
#' @name torch_quantized_max_pool2d
#' @members torch_quantized_max_pool1d torch_quantized_max_pool2d torch_quantized_batch_norm
NULL
