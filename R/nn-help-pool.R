#' Max pooling
#'
#' @description
#' Max pooling shrinks its input by keeping only the largest value of each small window. It treats
#' each channel apart, and has no parameters.
#'
#' * `nn_max_pool1d()` makes a layer for an input of shape (batch, channels, length).
#' * `nn_max_pool2d()` makes one for (batch, channels, height, width).
#' * `nn_max_pool3d()` makes one for (batch, channels, depth, height, width).
#' * `nnf_max_pool1d()`, `nnf_max_pool2d()` and `nnf_max_pool3d()` pool a tensor directly.
#'
#' You may leave out the batch. Each size `n` after the channels becomes
#'
#' ```
#' (n + 2 * padding - dilation * (kernel_size - 1) - 1) %/% stride + 1
#' ```
#'
#' With the defaults, that is `n %/% kernel_size`.
#'
#' @param kernel_size The size of the window. Give one number, or one for each dimension after the
#'   channels. The same goes for the other sizes and steps.
#' @param stride How far the window moves at each step. `NULL` means `kernel_size`, so that the
#'   windows do not overlap.
#' @param padding How many elements of `-Inf` to add on each side first. It can be at most half of
#'   `kernel_size`.
#' @param dilation The distance between the elements that a window reads. With 1 they are
#'   neighbours.
#' @param return_indices Whether to return the position of each maximum too.
#' @param ceil_mode Whether to keep a last window that the input fills only in part. The division in
#'   the formula then rounds up, unless that window would start beyond the input.
#' @param input A floating tensor with the shape given above.
#' @return The `nn_` functions return a module, called as `layer(input)`. That module and the `nnf_`
#'   functions return a tensor of shape (batch, channels, new sizes), with the dtype of the input.
#'
#' With `return_indices = TRUE`, they return a list of that tensor and an int64 tensor of the same
#' shape, with the positions. These count from 1 within each channel, and the last dimension runs
#' fastest. So row `i` and column `j` of an image is position `(i - 1) * width + j`.
#' @examplesIf torch_is_installed()
#' image <- torch_tensor(rbind(c(1, 2, 8, 3), c(4, 0, 5, 6)))$view(c(1, 1, 2, 4))
#' pool <- nn_max_pool2d(kernel_size = 2)
#' pool(image)
#'
#' # The 4 is the 5th value when the image is read row by row, and the 8 is the 3rd
#' nnf_max_pool2d(image, 2, return_indices = TRUE)[[2]]
#'
#' # The last value fills no window, so it is dropped unless you ask for it
#' x <- torch_tensor(c(1, 5, 4, 2, 9))$view(c(1, 1, 5))
#' nn_max_pool1d(2)(x)
#' nnf_max_pool1d(x, 2, ceil_mode = TRUE)
#'
#' # Halve the number of frames in a video, or else their height and width
#' video <- torch_randn(1, 3, 4, 8, 8)
#' nn_max_pool3d(c(2, 1, 1))(video)$shape
#' nnf_max_pool3d(video, c(1, 2, 2))$shape
#' @seealso [nn_avg_pool2d()] for means, [nn_adaptive_max_pool2d()] to pool to a given size, and
#'   [nn_max_unpool2d()] to put the maxima back.
#' @concept pooling
#' @name nn_max_pool2d
#' @order 1
NULL

#' Average pooling
#'
#' @description
#' Average pooling shrinks its input by replacing each small window with its mean. It treats each
#' channel apart, and has no parameters.
#'
#' * `nn_avg_pool1d()` makes a layer for an input of shape (batch, channels, length).
#' * `nn_avg_pool2d()` makes one for (batch, channels, height, width).
#' * `nn_avg_pool3d()` makes one for (batch, channels, depth, height, width).
#' * `nnf_avg_pool1d()`, `nnf_avg_pool2d()` and `nnf_avg_pool3d()` pool a tensor directly.
#'
#' You may leave out the batch. Each size `n` after the channels becomes
#' `(n + 2 * padding - kernel_size) %/% stride + 1`. With the defaults, that is `n %/% kernel_size`.
#'
#' @param padding How many zeros to add on each side first. It can be at most half of `kernel_size`.
#' @param count_include_pad Whether the zeros of the padding count as values in a mean. If they do,
#'   they pull the means at the edges towards 0.
#' @param divisor_override A whole number to divide the sum of each window by, in place of its
#'   number of values. With 1 you get sums. `NULL` gives means.
#' @inheritParams nn_max_pool2d
#' @return The `nn_` functions return a module, called as `layer(input)`. That module and the `nnf_`
#'   functions return a tensor of shape (batch, channels, new sizes), with the dtype of the input.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(3, 6, 9, 12))$view(c(1, 1, 4))
#' nn_avg_pool1d(2)(x)
#'
#' # A moving average of 3 values, which uses the 2 that there are at each end
#' nnf_avg_pool1d(x, 3, stride = 1, padding = 1, count_include_pad = FALSE)
#'
#' # The means, and the sums, of 2 by 2 blocks
#' image <- torch_tensor(rbind(c(1, 2, 5, 5), c(3, 4, 5, 5)))$view(c(1, 1, 2, 4))
#' nn_avg_pool2d(2)(image)
#' nnf_avg_pool2d(image, 2, divisor_override = 1)
#'
#' volume <- torch_randn(1, 3, 4, 8, 8)
#' nn_avg_pool3d(2)(volume)$shape
#' nnf_avg_pool3d(volume, c(1, 2, 2))$shape
#' @seealso [nn_max_pool2d()], and [nn_adaptive_avg_pool2d()] to pool to a given size.
#' @concept pooling
#' @name nn_avg_pool2d
#' @order 1
NULL

#' Power pooling
#'
#' @description
#' Power pooling, or Lp pooling, replaces each window `x` with `sum(x^norm_type)^(1 / norm_type)`.
#' With `norm_type = 1` that is the sum, and with 2 it is the Euclidean norm. For positive values,
#' it comes closer to the maximum as the power grows. Each channel is treated apart.
#'
#' * `nn_lp_pool1d()` makes a layer for an input of shape (batch, channels, length).
#' * `nn_lp_pool2d()` makes one for (batch, channels, height, width).
#' * `nn_lp_pool3d()` makes one for (batch, channels, depth, height, width).
#' * `nnf_lp_pool1d()`, `nnf_lp_pool2d()` and `nnf_lp_pool3d()` pool a tensor directly.
#'
#' You may leave out the batch. Each size `n` after the channels becomes
#' `(n - kernel_size) %/% stride + 1`.
#'
#' @details
#' No absolute value is taken. So negative values can give `NaN`, unless `norm_type` is 1 or even. A
#' window whose sum is 0 gets a gradient of 0.
#'
#' With `ceil_mode = TRUE`, the sum of a partial window is scaled up to the size of a full one.
#'
#' @param norm_type The power, a finite number other than 0.
#' @inheritParams nn_max_pool2d
#' @return The `nn_` functions return a module without parameters, called as `layer(input)`. That
#'   module and the `nnf_` functions return a tensor of shape (batch, channels, new sizes), with the
#'   dtype of the input.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(3, 4, 5, 12))$view(c(1, 1, 4))
#' nn_lp_pool1d(norm_type = 2, kernel_size = 2)(x)
#' nnf_lp_pool1d(x, norm_type = 1, kernel_size = 2)
#'
#' # A high power is close to max pooling
#' image <- x$view(c(1, 1, 2, 2))
#' nn_lp_pool2d(2, 2)(image)
#' nnf_lp_pool2d(image, 10, 2)
#'
#' volume <- torch_ones(1, 1, 2, 2, 4)
#' nn_lp_pool3d(1, 2)(volume)
#' nnf_lp_pool3d(volume, 3, 2)
#' @seealso [nn_max_pool2d()], [nn_avg_pool2d()]
#' @concept pooling
#' @name nn_lp_pool2d
#' @order 1
NULL

#' Put pooled maxima back in their places
#'
#' @description
#' Unpooling takes the values and the positions that [max pooling][nn_max_pool2d] gives with
#' `return_indices = TRUE`. It makes a tensor of the size before pooling, with each maximum in its
#' old place and zeros everywhere else.
#'
#' * `nn_max_unpool1d()`, `nn_max_unpool2d()` and `nn_max_unpool3d()` make a layer for one, two and
#'   three dimensions after the channels. Call it as `layer(input, indices, output_size = NULL)`.
#' * `nnf_max_unpool1d()`, `nnf_max_unpool2d()` and `nnf_max_unpool3d()` unpool a tensor directly.
#'
#' Each size `n` after the channels becomes `(n - 1) * stride - 2 * padding + kernel_size`, unless
#' you give `output_size`.
#'
#' @param kernel_size,stride,padding The values that the pooling used. Each is one number, or one
#'   for each dimension after the channels. `stride = NULL` means `kernel_size`.
#' @param input The pooled values, as a tensor of shape (batch, channels, pooled sizes). You may
#'   leave out the batch.
#' @param indices The positions that the pooling returned, with the shape of `input`. They count
#'   from 1 within each channel, and the last dimension runs fastest.
#' @param output_size The shape before pooling, either whole or only the sizes after the channels.
#'   **Give it if the windows did not cover the original exactly**, as when an odd width was halved.
#'   Otherwise the result is too small. The values of an image can then land in the wrong places,
#'   and a position beyond its end is an error.
#' @return The `nn_` functions return a module without parameters. That module and the `nnf_`
#'   functions return a tensor of shape (batch, channels, new sizes), with the dtype of `input`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 5, 4, 2, 3))$view(c(1, 1, 5))
#' pooled <- nnf_max_pool1d(x, 2, return_indices = TRUE)
#' nn_max_unpool1d(2)(pooled[[1]], pooled[[2]])
#'
#' # Pooling dropped the 5th value, so ask for the old length
#' nnf_max_unpool1d(pooled[[1]], pooled[[2]], 2, output_size = x$shape)
#'
#' image <- torch_tensor(rbind(c(1, 2, 8, 3), c(4, 0, 5, 6)))$view(c(1, 1, 2, 4))
#' pooled <- nnf_max_pool2d(image, 2, return_indices = TRUE)
#' nn_max_unpool2d(2)(pooled[[1]], pooled[[2]])
#' nnf_max_unpool2d(pooled[[1]], pooled[[2]], 2)$shape
#'
#' pooled <- nnf_max_pool3d(torch_randn(1, 1, 4, 4, 4), 2, return_indices = TRUE)
#' nn_max_unpool3d(2)(pooled[[1]], pooled[[2]])$shape
#' nnf_max_unpool3d(pooled[[1]], pooled[[2]], 2)$count_nonzero()
#' @seealso [nn_upsample()] to enlarge without positions.
#' @concept pooling
#' @name nn_max_unpool2d
#' @order 1
NULL
