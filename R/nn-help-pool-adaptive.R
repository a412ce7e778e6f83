#' Average pooling to a given size
#'
#' @description
#' In adaptive pooling you give the size of the output, and the windows are chosen to fit. So a
#' model can take inputs of any size. Here each window is replaced with its mean. `output_size = 1`
#' gives the mean of each whole channel, which is called global average pooling.
#'
#' * `nn_adaptive_avg_pool1d()` makes a layer for an input of shape (batch, channels, length).
#' * `nn_adaptive_avg_pool2d()` makes one for (batch, channels, height, width).
#' * `nn_adaptive_avg_pool3d()` makes one for (batch, channels, depth, height, width).
#' * `nnf_adaptive_avg_pool1d()`, `nnf_adaptive_avg_pool2d()` and `nnf_adaptive_avg_pool3d()` pool a
#'   tensor directly.
#'
#' @details
#' When a size `n` is pooled to `m`, window `i` runs from `floor((i - 1) * n / m) + 1` to
#' `ceiling(i * n / m)`. So some windows overlap if `m` does not divide `n`.
#'
#' @param output_size The size of the result. Give one number, or one for each dimension after the
#'   channels. `NA`, or `NULL` in a list, keeps the input's size in that dimension.
#' @param input A floating tensor with the shape given above. You may leave out the batch.
#' @return The `nn_` functions return a module without parameters, called as `layer(input)`. That
#'   module and the `nnf_` functions return a tensor of shape (batch, channels, `output_size`), with
#'   the dtype of the input.
#' @examplesIf torch_is_installed()
#' x <- torch_arange(1, 6)$view(c(1, 1, 6))
#' nn_adaptive_avg_pool1d(2)(x)
#' nnf_adaptive_avg_pool1d(x, 3)
#'
#' # One number for each channel, whatever the size of the images
#' pool <- nn_adaptive_avg_pool2d(1)
#' pool(torch_randn(2, 3, 17, 23))$shape
#' pool(torch_randn(2, 3, 8, 8))$shape
#'
#' # Keep the height
#' nnf_adaptive_avg_pool2d(torch_randn(2, 3, 17, 23), c(NA, 4))$shape
#'
#' video <- torch_randn(1, 3, 5, 8, 8)
#' nn_adaptive_avg_pool3d(2)(video)$shape
#' nnf_adaptive_avg_pool3d(video, c(1, NA, NA))$shape
#' @seealso [nn_avg_pool2d()] for windows of a given size, and [nn_adaptive_max_pool2d()].
#' @concept pooling
#' @name nn_adaptive_avg_pool2d
#' @order 1
NULL

#' Max pooling to a given size
#'
#' @description
#' In adaptive pooling you give the size of the output, and the windows are chosen to fit. Here the
#' largest value of each window is kept. `output_size = 1` gives the maximum of each whole channel.
#'
#' * `nn_adaptive_max_pool1d()` makes a layer for an input of shape (batch, channels, length).
#' * `nn_adaptive_max_pool2d()` makes one for (batch, channels, height, width).
#' * `nn_adaptive_max_pool3d()` makes one for (batch, channels, depth, height, width).
#' * `nnf_adaptive_max_pool1d()`, `nnf_adaptive_max_pool2d()` and `nnf_adaptive_max_pool3d()` pool a
#'   tensor directly.
#'
#' @inherit nn_adaptive_avg_pool2d params details
#' @param return_indices Whether to return the position of each maximum too.
#' @return The `nn_` functions return a module without parameters, called as `layer(input)`. That
#'   module and the `nnf_` functions return a tensor of shape (batch, channels, `output_size`), with
#'   the dtype of the input.
#'
#' With `return_indices = TRUE`, they return a list of that tensor and an int64 tensor of the same
#' shape, with the positions. These count from 1 within each channel, and the last dimension runs
#' fastest.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 7, 3, 2, 4, 6))$view(c(1, 1, 6))
#' nn_adaptive_max_pool1d(2)(x)
#'
#' # The largest value of all, and where it is
#' nnf_adaptive_max_pool1d(x, 1, return_indices = TRUE)
#'
#' images <- torch_randn(2, 3, 17, 23)
#' nn_adaptive_max_pool2d(c(4, 6))(images)$shape
#' nnf_adaptive_max_pool2d(images, 1)$shape
#'
#' video <- torch_randn(1, 3, 5, 8, 8)
#' nn_adaptive_max_pool3d(2)(video)$shape
#' nnf_adaptive_max_pool3d(video, c(1, NA, NA))$shape
#' @seealso [nn_max_pool2d()] for windows of a given size, and [nn_adaptive_avg_pool2d()].
#' @concept pooling
#' @name nn_adaptive_max_pool2d
#' @order 1
NULL

#' Max pooling by a fractional factor
#'
#' @description
#' Fractional max pooling shrinks its input by a factor that need not be whole, such as 1.5. It
#' keeps the largest value of each window, as [nn_max_pool2d()] does. But the steps between the
#' windows are uneven, and are drawn at random in each call. That happens in evaluation mode too.
#'
#' * `nn_fractional_max_pool2d()` makes a layer for an input of shape (batch, channels, height,
#'   width).
#' * `nn_fractional_max_pool3d()` makes one for (batch, channels, depth, height, width).
#' * `nnf_fractional_max_pool2d()` and `nnf_fractional_max_pool3d()` pool a tensor directly.
#'
#' Give either `output_size` or `output_ratio`.
#'
#' @param kernel_size The size of the window. Give one number, or one for each dimension after the
#'   channels. The same goes for `output_size` and `output_ratio`.
#' @param output_size The size of the result. For an input of size `n`, it can be at most
#'   `n - kernel_size + 1` in two dimensions, and `n - kernel_size` in three.
#' @param output_ratio A number between 0 and 1. A size `n` becomes `floor(n * output_ratio)`.
#' @param return_indices Whether to return the position of each maximum too.
#' @param input A floating tensor with the shape given above. You may leave out the batch.
#' @param random_samples The random numbers that place the windows, or `NULL` to draw them. Give a
#'   tensor of shape (batch, channels, 2), or (batch, channels, 3) in three dimensions, with values
#'   from 0 to below 1.
#' @inherit nn_adaptive_max_pool2d return
#' @examplesIf torch_is_installed()
#' images <- torch_randn(2, 3, 12, 12)
#' nn_fractional_max_pool2d(2, output_ratio = 0.75)(images)$shape
#'
#' # The same random numbers give the same windows
#' samples <- torch_rand(2, 3, 2)
#' first <- nnf_fractional_max_pool2d(images, 2, output_size = 8, random_samples = samples)
#' again <- nnf_fractional_max_pool2d(images, 2, output_size = 8, random_samples = samples)
#' torch_equal(first, again)
#'
#' volume <- torch_randn(1, 1, 6, 6, 6)
#' nn_fractional_max_pool3d(2, output_size = 4)(volume)$shape
#' nnf_fractional_max_pool3d(volume, 2, output_ratio = 0.5)$shape
#' @seealso [nn_adaptive_max_pool2d()], whose windows are not random.
#' @concept pooling
#' @name nn_fractional_max_pool2d
#' @order 1
NULL
