#' Convolution over images
#'
#' @description
#' `nn_conv2d()` makes a layer that looks for small patterns, such as edges, anywhere in an image.
#' It slides a small grid of weights, the *kernel*, over the image. At each position it multiplies
#' the kernel by the pixels under it, adds up the products over all the input channels, and adds a
#' bias. For one such window, that is `sum(window * kernel) + bias`.
#'
#' The layer learns `out_channels` kernels, and each one makes one channel of the output. Unlike
#' [stats::filter()], the layer does not reverse the kernel first.
#'
#' `nnf_conv2d()` computes the same with kernels that you pass.
#'
#' @section Shapes:
#' Call the layer as `layer(input)`. The input has shape (batch, `in_channels`, height, width). For
#' a single image, you may leave out the batch. **The channels come before the height and the
#' width.** An image that R has read as (height, width, channels) needs `x$permute(c(3, 1, 2))`
#' first.
#'
#' The output has shape (batch, `out_channels`, new height, new width). A height or a width `n`
#' becomes
#'
#' ```
#' (n + 2 * padding - dilation * (kernel_size - 1) - 1) %/% stride + 1
#' ```
#'
#' | Settings | New size | For `n = 28` |
#' |---|---|---|
#' | `kernel_size = 3` | `n - 2` | 26 |
#' | `kernel_size = 3, padding = 1` | `n` | 28 |
#' | `kernel_size = 3, padding = 1, stride = 2` | `ceiling(n / 2)` | 14 |
#'
#' @section Parameters:
#' * `$weight` holds the kernels. Its shape is (`out_channels`, `in_channels / groups`, kernel
#'   height, kernel width).
#' * `$bias` has shape (`out_channels`). It is `NULL` if the layer has no bias.
#'
#' Both start uniform within `1 / sqrt(k)` of 0, where `k` is the number of weights for one output
#' channel. `$reset_parameters()` draws them again.
#'
#' @param in_channels The number of channels of the input: 1 for a grey image, 3 for a colour image,
#'   or the `out_channels` of the layer before.
#' @param out_channels The number of kernels, and so of channels in the output.
#' @param kernel_size The size of the kernel. Give one number for a square, or `c(height, width)`.
#'   `stride`, `padding` and `dilation` take one number or two in the same way.
#' @param stride How many pixels the kernel moves at each step.
#' @param padding How many pixels to add on each side of the input first. It can also be `"valid"`
#'   for none, or `"same"` for as many as keep the size. `"same"` needs `stride = 1`. If it has to
#'   add an odd number, the end gets the extra one.
#' @param dilation The distance between the pixels that a kernel reads. With 1 they are neighbours.
#'   With 2 it reads every other pixel, and so sees further with the same number of weights.
#' @param groups The number of groups to split the channels into. Each output channel sees only the
#'   input channels of its own group. It must divide both `in_channels` and `out_channels`. With
#'   `groups = in_channels`, each channel is filtered alone, which is called a depthwise
#'   convolution.
#' @param bias For a layer, whether it learns a bias. For a function, a tensor of shape
#'   (`out_channels`), or `NULL` for no bias.
#' @param padding_mode What fills the padding: `"zeros"`, `"reflect"`, `"replicate"` or
#'   `"circular"`. [nnf_pad()] shows each.
#' @param input A tensor of shape (batch, `in_channels`, height, width), with or without the batch.
#'   It must have the dtype of `weight`.
#' @param weight The kernels, as a tensor of shape (`out_channels`, `in_channels / groups`, kernel
#'   height, kernel width).
#' @return `nn_conv2d()` returns a module. That module and `nnf_conv2d()` return a tensor of shape
#'   (batch, `out_channels`, new height, new width), with the dtype of the input.
#' @examplesIf torch_is_installed()
#' # 2 colour images of 28 by 28 pixels
#' images <- torch_randn(2, 3, 28, 28)
#' conv <- nn_conv2d(in_channels = 3, out_channels = 8, kernel_size = 3)
#' conv(images)$shape
#' conv$weight$shape
#'
#' # Keep the size, or halve it
#' nn_conv2d(3, 8, kernel_size = 3, padding = "same")(images)$shape
#' nn_conv2d(3, 8, kernel_size = 3, padding = 1, stride = 2)(images)$shape
#'
#' # Subtracting each pixel from its right neighbour finds a vertical edge
#' image <- torch_tensor(rbind(c(0, 0, 1, 1), c(0, 0, 1, 1)))$view(c(1, 1, 2, 4))
#' kernel <- torch_tensor(c(-1, 1))$view(c(1, 1, 1, 2))
#' nnf_conv2d(image, kernel)
#'
#' # A small classifier with 10 classes
#' net <- nn_sequential(
#'   nn_conv2d(3, 8, kernel_size = 3), # (8, 26, 26) for each image
#'   nn_relu(),
#'   nn_max_pool2d(2), # (8, 13, 13)
#'   nn_flatten(),
#'   nn_linear(8 * 13 * 13, 10)
#' )
#' net(images)$shape
#' @seealso [nn_conv1d()] for sequences and volumes, [nn_conv_transpose2d()] to enlarge an image,
#'   and [nn_summary()] to see the shape after each layer.
#' @concept layers
#' @name nn_conv2d
#' @order 1
NULL

#' Convolution over sequences and volumes
#'
#' @description
#' These layers slide learned kernels over their input, as [nn_conv2d()] does over an image. Each
#' output value is `sum(window * kernel) + bias`, over all the input channels.
#'
#' * `nn_conv1d()` slides along one dimension, such as time. Its input has shape (batch,
#'   `in_channels`, length). The variables of a time series are the channels, so they come *before*
#'   time.
#' * `nn_conv3d()` slides along three, as in a scan or a video. Its input has shape (batch,
#'   `in_channels`, depth, height, width).
#' * `nnf_conv1d()` and `nnf_conv3d()` compute the same with kernels that you pass.
#'
#' Call a layer as `layer(input)`. You may leave out the batch. The output has `out_channels`
#' channels, and each size `n` after the channels becomes
#'
#' ```
#' (n + 2 * padding - dilation * (kernel_size - 1) - 1) %/% stride + 1
#' ```
#'
#' A layer's parameters are `$weight` and `$bias`. They start uniform within `1 / sqrt(k)` of 0,
#' where `k` is the number of weights for one output channel.
#'
#' @param in_channels The number of channels of the input.
#' @param kernel_size The size of the kernel. In three dimensions, give one number or
#'   `c(depth, height, width)`. The same goes for `stride`, `padding` and `dilation`.
#' @param stride How many elements the kernel moves at each step.
#' @param padding How many elements to add on each side of the input first. It can also be `"valid"`
#'   for none, or `"same"` for as many as keep the size. `"same"` needs `stride = 1`.
#' @param dilation The distance between the elements that a kernel reads. With 1 they are
#'   neighbours.
#' @param input A tensor with the shape given above and the dtype of `weight`.
#' @param weight The kernels, as a tensor of shape (`out_channels`, `in_channels / groups`, kernel
#'   size). In three dimensions, the kernel has three sizes.
#' @inheritParams nn_conv2d
#' @return The `nn_` functions return a module. That module and the `nnf_` functions return a tensor
#'   of shape (batch, `out_channels`, new sizes), with the dtype of the input.
#' @examplesIf torch_is_installed()
#' # 4 series of 2 variables at 20 times
#' series <- torch_randn(4, 2, 20)
#' nn_conv1d(2, 8, kernel_size = 5)(series)$shape
#'
#' # The kernel c(-1, 1) gives what diff() does
#' x <- torch_tensor(c(1, 4, 9, 16))$view(c(1, 1, 4))
#' nnf_conv1d(x, torch_tensor(c(-1, 1))$view(c(1, 1, 2)))
#'
#' volume <- torch_ones(1, 1, 4, 4, 4)
#' nn_conv3d(1, 2, kernel_size = 3, padding = 1)(volume)$shape
#'
#' # Add up each block of 2 by 2 by 2
#' nnf_conv3d(volume, torch_ones(1, 1, 2, 2, 2), stride = 2)
#' @seealso [nn_conv_transpose1d()], [nn_max_pool1d()]
#' @concept layers
#' @name nn_conv1d
#' @order 1
NULL

#' Transposed convolution
#'
#' @description
#' A transposed convolution enlarges its input in a way that it learns, as the decoder of an image
#' model needs. Each input value adds a copy of the kernel, multiplied by that value, to the output.
#' The copies are `stride` apart, and add up where they overlap. This undoes the change of *size*
#' that [nn_conv2d()] makes, but it does not recover the values.
#'
#' * `nn_conv_transpose1d()` takes an input of shape (batch, `in_channels`, length).
#' * `nn_conv_transpose2d()` takes (batch, `in_channels`, height, width).
#' * `nn_conv_transpose3d()` takes (batch, `in_channels`, depth, height, width).
#' * `nnf_conv_transpose1d()`, `nnf_conv_transpose2d()` and `nnf_conv_transpose3d()` compute the
#'   same with kernels that you pass.
#'
#' You may leave out the batch. Each size `n` after the channels becomes
#'
#' ```
#' (n - 1) * stride - 2 * padding + dilation * (kernel_size - 1) + output_padding + 1
#' ```
#'
#' So `kernel_size = 4, stride = 2, padding = 1` doubles the size.
#'
#' @details
#' Call a layer as `layer(input, output_size = NULL)`. A convolution with a stride maps several
#' sizes to one: with a stride of 2, both 7 and 8 may become 4. Give `output_size`, the sizes after
#' the channels, to say which you want back. The layer then works out `output_padding`.
#'
#' A layer's parameters are `$weight` and `$bias`. They start uniform within `1 / sqrt(k)` of 0,
#' where `k` is `out_channels / groups` times the number of elements in a kernel.
#'
#' @param in_channels,out_channels The number of channels of the input and of the output.
#' @param kernel_size The size of the kernel. Give one number, or one for each dimension after the
#'   channels. The same goes for `stride`, `padding`, `output_padding` and `dilation`.
#' @param stride The distance in the output between the copies of the kernel.
#' @param padding How many elements to *remove* from each side of the output. Give the `padding` of
#'   the convolution whose change of size you want to undo.
#' @param output_padding How many elements to add at the end of each dimension of the output. It
#'   must be less than `stride` or less than `dilation`.
#' @param groups The number of groups of channels that are treated apart. It must divide both
#'   `in_channels` and `out_channels`.
#' @param dilation The distance in the output between the elements of one kernel.
#' @param padding_mode Only `"zeros"` is allowed.
#' @param input A tensor with the shape given above and the dtype of `weight`.
#' @param weight The kernels, as a tensor of shape (`in_channels`, `out_channels / groups`, kernel
#'   sizes). The input channels come first, unlike in a convolution.
#' @inheritParams nn_conv2d
#' @return The `nn_` functions return a module. That module and the `nnf_` functions return a tensor
#'   of shape (batch, `out_channels`, new sizes), with the dtype of the input.
#' @examplesIf torch_is_installed()
#' # Each value lays down a copy of the kernel c(1, 2, 3). The two overlap in the middle.
#' x <- torch_tensor(c(1, 10))$view(c(1, 1, 2))
#' nnf_conv_transpose1d(x, torch_tensor(c(1, 2, 3))$view(c(1, 1, 3)), stride = 2)
#'
#' # Double the size of images
#' features <- torch_randn(2, 8, 4, 4)
#' grow <- nn_conv_transpose2d(8, 3, kernel_size = 4, stride = 2, padding = 1)
#' grow(features)$shape
#' nnf_conv_transpose2d(features, grow$weight, stride = 2, padding = 1)$shape
#'
#' # Choose between the two lengths that a convolution would have turned into 4
#' enlarge <- nn_conv_transpose1d(1, 1, kernel_size = 3, stride = 2, padding = 1)
#' enlarge(torch_randn(1, 1, 4))$shape
#' enlarge(torch_randn(1, 1, 4), output_size = 8)$shape
#'
#' volume <- torch_randn(1, 1, 2, 2, 2)
#' nn_conv_transpose3d(1, 4, kernel_size = 2, stride = 2)(volume)$shape
#' nnf_conv_transpose3d(volume, torch_ones(1, 1, 2, 2, 2))$shape
#' @seealso [nn_upsample()] to enlarge without weights, and [nn_pixel_shuffle()].
#' @concept layers
#' @name nn_conv_transpose2d
#' @order 1
NULL

#' Convolution over sequences with time first
#'
#' @description
#' `nnf_conv_tbc()` computes what [nnf_conv1d()] does, for an input whose dimensions are in the
#' order time, batch, channels. That is the order that recurrent layers use by default. The kernel
#' moves one step at a time.
#'
#' @param input A tensor of shape (time, batch, input channels).
#' @param weight The kernels, as a tensor of shape (kernel size, input channels, output channels).
#' @param bias A tensor of shape (output channels). It cannot be `NULL`, so give zeros for no bias.
#' @param pad How many time steps of zeros to add at each end.
#' @return A tensor of shape (new time, batch, output channels), with the dtype of `input`. For `n`
#'   steps and a kernel of size `k`, the new time is `n + 2 * pad - k + 1`.
#' @examplesIf torch_is_installed()
#' # Add up each pair of neighbouring steps
#' x <- torch_tensor(c(1, 2, 3, 4))$view(c(4, 1, 1))
#' nnf_conv_tbc(x, weight = torch_ones(2, 1, 1), bias = torch_zeros(1))$flatten()
#' @seealso [nn_conv1d()]
#' @concept layers
#' @name nnf_conv_tbc
#' @order 1
NULL
