#' Convolution operators
#'
#' @description
#' A convolution slides a small array of weights, the kernel, over its input. At each place it
#' multiplies the kernel by the elements under it, and sums the products over the window and over
#' the input channels. Each output channel has its own kernel. Channels are the several numbers that
#' belong to one place, such as the red, green and blue of a pixel.
#'
#' `torch_conv1d()` slides along sequences, `torch_conv2d()` over images and `torch_conv3d()`
#' through volumes. You supply the weights. For a layer that holds and learns them, use
#' [nn_conv2d()].
#'
#' @details
#' [stats::filter()] and the mathematical definition reverse the kernel, but these functions do not.
#' With one channel and the default settings, element `i` of the result is
#' `sum(input[i:(i + k - 1)] * weight) + bias`, for a kernel of length `k`.
#'
#' @param input A tensor of shape `(batch, in_channels, ...)`, where `...` is a length, or a height
#'   and a width, or a depth, a height and a width. The batch dimension may be left out.
#' @param weight The kernels, of shape `(out_channels, in_channels / groups, ...)`, where `...` is
#'   the size of a kernel. It has the dtype of `input`.
#' @param bias A vector with a number to add to each output channel. By default nothing is added.
#' @param stride How far the kernel moves at each step. This, `padding` and `dilation` are one
#'   number for all the sliding dimensions, or one number for each.
#' @param padding How many zeros to add at both ends. It can also be `"valid"` for none, or `"same"`
#'   for as many as keep the size of the input. `"same"` needs a stride of 1.
#' @param dilation The distance between the elements that a kernel covers. 1 leaves no gaps.
#' @param groups The number of groups to divide the channels into. Each group of output channels
#'   sees only its own group of input channels. It must divide both numbers of channels.
#' @return A tensor of shape `(batch, out_channels, ...)`, with the dtype of `input`. With a kernel
#'   of size `k`, each size `n` becomes `(n + 2 * padding - dilation * (k - 1) - 1) %/% stride + 1`.
#' @examplesIf torch_is_installed()
#' # The differences between neighbours, like diff()
#' signal <- torch_tensor(c(1, 4, 9, 16))$view(c(1, 1, 4))
#' kernel <- torch_tensor(c(-1, 1))$view(c(1, 1, 2))
#' torch_conv1d(signal, kernel)
#'
#' # 8 images with 3 channels, and 5 kernels of 3 by 3
#' images <- torch_randn(8, 3, 10, 10)
#' kernels <- torch_randn(5, 3, 3, 3)
#' torch_conv2d(images, kernels)$shape
#' torch_conv2d(images, kernels, padding = "same")$shape
#'
#' torch_conv3d(torch_ones(1, 1, 4, 4, 4), torch_ones(1, 1, 2, 2, 2), stride = 2)$shape
#' @seealso [nnf_conv2d()], and [torch_conv_transpose2d()] to enlarge an image.
#' @concept layers
#' @name torch_conv2d
#' @members torch_conv1d torch_conv2d torch_conv3d
NULL

#' Transposed convolution operators
#'
#' @description
#' A transposed convolution spreads each input element over a window of the output. It multiplies
#' the kernel by that element and adds it there, so windows that overlap are summed. With a stride
#' above 1, it enlarges its input. It undoes a convolution's change of shape, but does not recover
#' the values.
#'
#' `torch_conv_transpose1d()` is for sequences, `torch_conv_transpose2d()` for images and
#' `torch_conv_transpose3d()` for volumes. You supply the weights. For a layer that holds and learns
#' them, use [nn_conv_transpose2d()].
#'
#' @param input A tensor of shape `(batch, in_channels, ...)`, where `...` is one, two or three
#'   sizes. The batch dimension may be left out.
#' @param weight The kernels, of shape `(in_channels, out_channels / groups, ...)`, where `...` is
#'   the size of a kernel. The input channels come first, unlike in [torch_conv2d()].
#' @param bias A vector with a number to add to each output channel. By default nothing is added.
#' @param stride The distance between windows in the output. This, `dilation` and both paddings are
#'   one number for all the dimensions in `...`, or one number for each.
#' @param padding How many elements to cut from both ends of the output.
#' @param output_padding How many elements to add back at the far end. A convolution with a stride
#'   maps several sizes to one, and this chooses among them. It must be less than `stride` or less
#'   than `dilation`.
#' @param groups The number of groups to divide the channels into. Each group of output channels
#'   sees only its own group of input channels.
#' @param dilation The distance between the elements that a kernel covers. 1 leaves no gaps.
#' @return A tensor of shape `(batch, out_channels, ...)`, with the dtype of `input`. With a kernel
#'   of size `k`, each size `n` becomes
#'   `(n - 1) * stride - 2 * padding + dilation * (k - 1) + output_padding + 1`.
#' @examplesIf torch_is_installed()
#' # Each element becomes a scaled copy of the kernel
#' signal <- torch_tensor(c(1, 2, 3))$view(c(1, 1, 3))
#' kernel <- torch_tensor(c(1, 10))$view(c(1, 1, 2))
#' torch_conv_transpose1d(signal, kernel, stride = 2)
#'
#' # Double the height and the width, and go from 4 channels to 3
#' images <- torch_randn(8, 4, 5, 5)
#' torch_conv_transpose2d(images, torch_randn(4, 3, 4, 4), stride = 2, padding = 1)$shape
#'
#' torch_conv_transpose3d(torch_ones(1, 1, 2, 2, 2), torch_ones(1, 1, 3, 3, 3))$shape
#' @seealso [nnf_conv_transpose2d()], and [nnf_interpolate()] to enlarge without weights.
#' @concept layers
#' @name torch_conv_transpose2d
#' @members torch_conv_transpose1d torch_conv_transpose2d torch_conv_transpose3d
NULL

#' Convolution operator for sequences with time first
#'
#' @description
#' `torch_conv_tbc()` computes what [torch_conv1d()] does with a stride of 1. It takes the
#' dimensions in the order time, batch, channels, which recurrent layers use too.
#'
#' @param self A floating tensor of shape `(time, batch, in_channels)`.
#' @param weight The kernels, of shape `(kernel_size, in_channels, out_channels)`.
#' @param bias A vector with a number to add to each output channel. Give zeros to add nothing.
#' @param pad How many steps of zeros to add at both ends of each sequence.
#' @return A tensor of shape `(time + 2 * pad - kernel_size + 1, batch, out_channels)`, with the
#'   dtype of `self`.
#' @examplesIf torch_is_installed()
#' # The differences between one step and the next
#' series <- torch_tensor(c(1, 4, 9, 16))$view(c(4, 1, 1))
#' kernel <- torch_tensor(c(-1, 1))$view(c(2, 1, 1))
#' torch_conv_tbc(series, kernel, bias = torch_zeros(1))$flatten()
#' @seealso [nnf_conv_tbc()].
#' @concept layers
#' @name torch_conv_tbc
#' @members torch_conv_tbc
NULL

#' Average pooling operators for sequences
#'
#' @description
#' These shorten a sequence by taking the mean of each window along the last dimension. Each channel
#' is pooled by itself.
#'
#' * `torch_avg_pool1d()` takes the size of the windows.
#' * `torch_adaptive_avg_pool1d()` takes the length of the result, and chooses the windows to fit.
#'   For an input of length `n`, window `i` runs from `floor((i - 1) * n / output_size) + 1` to
#'   `ceiling(i * n / output_size)`. Neighbouring windows can overlap.
#'
#' @param self A floating tensor of shape `(batch, channels, length)` or `(channels, length)`.
#' @param kernel_size The length of a window.
#' @param stride The distance between the starts of windows. By default it is `kernel_size`.
#' @param padding How many zeros to add at both ends. It is at most half of `kernel_size`.
#' @param ceil_mode If `TRUE`, keep a last window that is only partly filled.
#' @param count_include_pad If `TRUE`, the zeros from `padding` count towards each mean.
#' @param output_size The length of the result.
#' @return A tensor with the dtype and the shape of `self`, except for its length. That becomes
#'   `output_size`, or `floor((n + 2 * padding - kernel_size) / stride) + 1`. Here `n` is the length
#'   of `self`. `ceil_mode` rounds up instead, unless the extra window would start past the last
#'   element.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(10, 20, 30, 40, 50))$view(c(1, 1, 5))
#' torch_avg_pool1d(x, kernel_size = 2)
#' torch_avg_pool1d(x, kernel_size = 2, ceil_mode = TRUE)
#'
#' # A rolling mean
#' torch_avg_pool1d(x, kernel_size = 3, stride = 1)
#'
#' torch_adaptive_avg_pool1d(x, output_size = 2)
#' @seealso [nn_avg_pool1d()] and [nn_adaptive_avg_pool1d()] for layers.
#' @concept pooling
#' @name torch_avg_pool1d
#' @members torch_avg_pool1d torch_adaptive_avg_pool1d
NULL

#' Move elements between channels and pixels
#'
#' @description
#' * `torch_pixel_shuffle()` trades channels for resolution. With a factor `r`, each run of `r^2`
#'   channels becomes one. Their values at a pixel fill a square of `r` by `r` pixels, row by row.
#' * `torch_pixel_unshuffle()` does the reverse.
#' * `torch_channel_shuffle()` divides the channels into groups and interleaves them. With 2 groups,
#'   channels 1 to 6 come out in the order 1, 4, 2, 5, 3, 6. This lets the groups of a grouped
#'   convolution exchange information.
#'
#' @param self A tensor of shape `(..., channels, height, width)`. For `torch_channel_shuffle()`,
#'   one of shape `(batch, channels, ...)` with at least three dimensions.
#' @param upscale_factor The number `r` that multiplies the height and the width. `r^2` must divide
#'   the number of channels.
#' @param downscale_factor The number `r` that divides the height and the width. It must divide both
#'   exactly.
#' @param groups The number of groups, which must divide the number of channels.
#' @return A new tensor with the elements and the dtype of `self`. Its shape is
#'   `(..., channels / r^2, height * r, width * r)` from `torch_pixel_shuffle()`, and
#'   `(..., channels * r^2, height / r, width / r)` from `torch_pixel_unshuffle()`.
#'   `torch_channel_shuffle()` keeps the shape.
#' @examplesIf torch_is_installed()
#' # One pixel with 4 channels becomes 4 pixels with one
#' pixel <- torch_tensor(c(1, 2, 3, 4))$view(c(1, 4, 1, 1))
#' square <- torch_pixel_shuffle(pixel, 2)
#' square
#' torch_pixel_unshuffle(square, 2)$shape
#'
#' channels <- torch_tensor(c(1, 2, 3, 4, 5, 6))$view(c(1, 6, 1))
#' torch_channel_shuffle(channels, groups = 2)$flatten()
#' @seealso [nn_pixel_shuffle()] and [nn_channel_shuffle()] for layers.
#' @concept reshaping
#' @name torch_pixel_shuffle
#' @members torch_pixel_shuffle torch_pixel_unshuffle torch_channel_shuffle
NULL
