#' Resize images, sequences and volumes
#'
#' @description
#' `nnf_interpolate()` makes its input larger or smaller. It resizes the one, two or three
#' dimensions that follow the batch and the channels. Give either `size` or `scale_factor`.
#'
#' `nn_upsample()` makes a layer that does the same, and it can shrink too. There are two shorthands
#' for it:
#'
#' * `nn_upsampling_nearest2d()` has `mode = "nearest"`.
#' * `nn_upsampling_bilinear2d()` has `mode = "bilinear"` and `align_corners = TRUE`.
#'
#' @section Modes:
#' * `"nearest"` copies input values. Output `i` is input `floor((i - 1) / scale) + 1`, where
#'   `scale` is the factor of the resizing.
#' * `"nearest-exact"` copies the input value whose centre is closest:
#'   `floor((i - 0.5) / scale) + 1`.
#' * `"linear"`, `"bilinear"` and `"trilinear"` interpolate along straight lines between neighbours,
#'   as [stats::approx()] does. They are for one, two and three dimensions.
#' * `"bicubic"` fits smooth curves, in two dimensions. Its results can lie outside the range of the
#'   input.
#' * `"area"` takes the mean of the input values that an output covers, as
#'   [nn_adaptive_avg_pool2d()] does.
#'
#' @param size The new size. Give one number, or one for each dimension after the channels.
#' @param scale_factor What to multiply the sizes by, given in the same way. A size `n` becomes
#'   `floor(n * scale_factor)`.
#' @param mode How to compute the new values. See the section below.
#' @param align_corners How the output lies over the input. With `TRUE`, the centres of their corner
#'   pixels coincide, so the corner values are kept. With `FALSE` or `NULL`, their outer edges
#'   coincide. `TRUE` needs one of the linear modes or `"bicubic"`.
#' @param recompute_scale_factor With `TRUE`, `scale_factor` only sets the size of the output, and
#'   the interpolation uses the exact ratio of the two sizes. This matters if `n * scale_factor` is
#'   not whole.
#' @param input A floating tensor of shape (batch, channels, length), (batch, channels, height,
#'   width) or (batch, channels, depth, height, width). The batch cannot be left out.
#' @param antialias Whether to average over the pixels that shrinking would otherwise skip. It needs
#'   the mode `"bilinear"` or `"bicubic"`.
#' @return The `nn_` functions return a module without parameters, called as `layer(input)`. That
#'   module and `nnf_interpolate()` return a tensor of shape (batch, channels, new sizes), with the
#'   dtype of the input.
#' @examplesIf torch_is_installed()
#' image <- torch_tensor(rbind(c(0, 3), c(6, 9)))$view(c(1, 1, 2, 2))
#' nn_upsample(scale_factor = 2)(image)
#' nn_upsampling_nearest2d(size = c(2, 6))(image)
#' nn_upsampling_bilinear2d(size = 4)(image)
#'
#' # What align_corners changes
#' x <- torch_tensor(c(0, 12))$view(c(1, 1, 2))
#' nnf_interpolate(x, size = 4, mode = "linear")
#' nnf_interpolate(x, size = 4, mode = "linear", align_corners = TRUE)
#'
#' # Shrink a photograph
#' photo <- torch_rand(1, 3, 30, 40)
#' nnf_interpolate(photo, size = c(15, 20), mode = "bilinear", antialias = TRUE)$shape
#' @seealso [nn_conv_transpose2d()] and [nn_pixel_shuffle()] to enlarge in a way that is learned,
#'   and [nnf_grid_sample()] to rotate or warp.
#' @concept layers
#' @name nn_upsample
#' @order 1
NULL

#' Read an image at given points
#'
#' @description
#' `nnf_grid_sample()` warps an image or a volume. For each pixel of the output, `grid` gives the
#' point of the input to read. Points between pixels are interpolated. Gradients flow to both the
#' input and the grid.
#'
#' `nnf_affine_grid()` makes the grid for a rotation, a zoom, a shift or a shear. The output pixel
#' at `x` and `y` reads the input at `theta %*% c(x, y, 1)`. So `theta` maps the output to the
#' input, and a factor of 0.5 in it makes things look twice as large.
#'
#' @section Coordinates:
#' A point is given as `x` and then `y`, which is the reverse of the order of the dimensions. `x`
#' runs from -1 at the left to 1 at the right, and `y` from -1 at the top to 1 at the bottom. In a
#' volume, a third coordinate `z` runs along the depth.
#'
#' @param input A floating tensor of shape (batch, channels, height, width) or (batch, channels,
#'   depth, height, width).
#' @param grid The points, as a tensor of shape (batch, new height, new width, 2) or (batch, new
#'   depth, new height, new width, 3). It must have the dtype of `input`.
#' @param mode How to read between pixels: `"bilinear"` (the default), `"nearest"` or, for images
#'   only, `"bicubic"`.
#' @param padding_mode What a point outside the input reads. `"zeros"`, the default, gives 0.
#'   `"border"` gives the value at the nearest edge, and `"reflection"` mirrors the input.
#' @param align_corners Whether -1 and 1 are the centres of the outermost pixels (`TRUE`) or their
#'   outer edges (`FALSE`). Use the same value in both functions.
#' @param theta A floating tensor with one matrix for each sample. Its shape is (batch, 2, 3) for
#'   images, or (batch, 3, 4) for volumes.
#' @param size The whole shape of the output that you want from sampling, with its batch and
#'   channels.
#' @return `nnf_grid_sample()` returns a tensor of shape (batch, channels, new sizes), with the
#'   dtype of `input`. `nnf_affine_grid()` returns a tensor to use as `grid`, with the dtype of
#'   `theta`.
#' @examplesIf torch_is_installed()
#' image <- torch_tensor(rbind(c(1, 2), c(3, 4)))$view(c(1, 1, 2, 2))
#'
#' # Read the centre, and the top right corner
#' points <- torch_tensor(rbind(c(0, 0), c(1, -1)))$view(c(1, 1, 2, 2))
#' nnf_grid_sample(image, points, align_corners = TRUE)
#'
#' # Mirror the image, by reading at -x
#' mirror <- torch_tensor(rbind(c(-1, 0, 0), c(0, 1, 0)))$unsqueeze(1)
#' grid <- nnf_affine_grid(mirror, size = image$shape)
#' nnf_grid_sample(image, grid)
#' @seealso [nnf_interpolate()] to resize.
#' @concept layers
#' @name nnf_grid_sample
#' @order 1
NULL

#' Cut images into patches, and put them together
#'
#' @description
#' `nnf_unfold()` slides a window over images, as [nn_conv2d()] does, and copies each patch that it
#' sees into a column. A column holds the patch of the first channel row by row, then that of the
#' second, and so on. The patches also come row by row.
#'
#' `nnf_fold()` puts such columns back into images. Where patches overlap, it adds their values up.
#' So it undoes `nnf_unfold()` only if every pixel is in exactly one patch.
#'
#' `nn_unfold()` and `nn_fold()` make layers that do the same. They have no parameters.
#'
#' @details
#' The number of patches is the product of the window's positions down and across. Along a size `n`,
#' it has `(n + 2 * padding - dilation * (kernel_size - 1) - 1) %/% stride + 1` positions.
#'
#' @param kernel_size The size of a patch. Give one number for a square, or `c(height, width)`. The
#'   same goes for the other sizes and steps.
#' @param dilation The distance between the pixels of a patch. With 1 they are neighbours.
#' @param padding How many zeros surround the image on each side.
#' @param stride How many pixels the window moves at each step.
#' @param output_size The height and the width of the images to make.
#' @param input A floating tensor. To unfold, its shape is (batch, channels, height, width). To
#'   fold, it is shaped like the result of unfolding. You may leave out the batch.
#' @return The `nn_` functions return a module, called as `layer(input)`. Unfolding gives a new
#'   tensor of shape (batch, channels * pixels in a patch, patches). Folding gives one of shape
#'   (batch, channels, height, width). Both keep the dtype of the input.
#' @examplesIf torch_is_installed()
#' image <- torch_arange(1, 8)$view(c(1, 1, 2, 4))
#' image
#'
#' # Two patches of 2 by 2, one in each column
#' patches <- nn_unfold(kernel_size = 2, stride = 2)(image)
#' patches
#' nn_fold(output_size = c(2, 4), kernel_size = 2, stride = 2)(patches)
#'
#' # With a stride of 1 the middle pixels are in two patches, and so come back doubled
#' overlapping <- nnf_unfold(image, kernel_size = 2)
#' nnf_fold(overlapping, output_size = c(2, 4), kernel_size = 2)
#' @seealso [nn_pixel_unshuffle()], which moves each block of pixels into the channels.
#' @concept layers
#' @name nn_unfold
#' @order 1
NULL

#' Trade channels for pixels
#'
#' @description
#' `nnf_pixel_shuffle()` enlarges an image by a factor `f` without computing any new value. It takes
#' each run of `f^2` channels, and lays their values out row by row as a block of `f` by `f` pixels.
#' Models that sharpen images use it after a convolution that makes those channels.
#'
#' `nnf_pixel_unshuffle()` does the reverse.
#'
#' `nn_pixel_shuffle()` and `nn_pixel_unshuffle()` make layers that do the same. They have no
#' parameters.
#'
#' @param upscale_factor The whole number `f` to multiply the height and the width by. `f^2` must
#'   divide the number of channels.
#' @param downscale_factor The whole number `f` to divide the height and the width by. It must
#'   divide both.
#' @param input A tensor of shape (..., channels, height, width).
#' @return The `nn_` functions return a module, called as `layer(input)`. Shuffling gives a tensor
#'   of shape (..., `channels / f^2`, `height * f`, `width * f`). Unshuffling gives (...,
#'   `channels * f^2`, `height / f`, `width / f`). Both keep the dtype of the input.
#' @examplesIf torch_is_installed()
#' # One pixel with 4 channels becomes 2 by 2 pixels with one
#' pixel <- torch_arange(1, 4)$view(c(1, 4, 1, 1))
#' block <- nn_pixel_shuffle(2)(pixel)
#' block
#' nn_pixel_unshuffle(2)(block)$shape
#'
#' features <- torch_randn(1, 12, 5, 5)
#' large <- nnf_pixel_shuffle(features, 2)
#' large$shape
#' torch_equal(nnf_pixel_unshuffle(large, 2), features)
#' @seealso [nn_upsample()], [nn_conv_transpose2d()]
#' @concept layers
#' @name nn_pixel_shuffle
#' @order 1
NULL

#' Interleave groups of channels
#'
#' @description
#' `nnf_channel_shuffle()` splits the channels into equal groups, and then takes one channel from
#' each group in turn. With 2 groups, the channels `1 2 3 4 5 6` come out as `1 4 2 5 3 6`. Nothing
#' about it is random. Use it between convolutions that have `groups`, so that information passes
#' from one group to another.
#'
#' `nn_channel_shuffle()` makes a layer that does the same. It has no parameters.
#'
#' @param groups The number of groups. It must divide the number of channels.
#' @param input A tensor of shape (batch, channels, ...), with at least three dimensions.
#' @return `nn_channel_shuffle()` returns a module, called as `layer(input)`. That module and
#'   `nnf_channel_shuffle()` return a tensor with the shape and the dtype of the input.
#' @examplesIf torch_is_installed()
#' x <- torch_arange(1, 6)$view(c(1, 6, 1, 1))
#' nn_channel_shuffle(2)(x)$flatten()
#' nnf_channel_shuffle(x, 3)$flatten()
#' @seealso [nn_conv2d()]
#' @concept layers
#' @name nn_channel_shuffle
#' @order 1
NULL
