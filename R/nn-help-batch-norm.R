#' Batch normalization
#'
#' @description
#' Batch normalization standardizes each channel over a whole batch, which often lets a deep network
#' train faster. For the values `x` of one channel, it computes
#' `(x - mean(x)) / sqrt(v + eps) * weight + bias`. The variance `v` is `mean((x - mean(x))^2)`, so
#' it divides by `n` where [base::scale()] divides by `n - 1`.
#'
#' * `nn_batch_norm1d()` makes a layer for an input of shape (batch, channels) or (batch, channels,
#'   length). In a table of data, the channels are the columns.
#' * `nn_batch_norm2d()` makes one for (batch, channels, height, width).
#' * `nn_batch_norm3d()` makes one for (batch, channels, depth, height, width).
#' * `nnf_batch_norm()` computes the same with tensors that you pass.
#'
#' @section Training and evaluation:
#' In training mode, the layer uses the mean and the variance of the batch. It also updates a
#' running estimate of each, to `(1 - momentum) * estimate + momentum * new`. The new variance in
#' that update divides by `n - 1`.
#'
#' After `$eval()`, the layer uses those estimates and leaves them alone. **Call `$eval()` before
#' you predict**, or each prediction depends on the rest of its batch.
#'
#' Training needs more than one value in each channel. With just one, the layer warns, its output is
#' only `bias`, and the estimates stay as they were. `drop_last = TRUE` in [dataloader()] avoids a
#' last batch of one.
#'
#' @section Parameters and buffers:
#' The parameters `$weight` and `$bias` have one value for each channel, and start at 1 and 0. The
#' [buffers][nn_buffer] `$running_mean` and `$running_var` hold the estimates, and start at 0 and 1.
#' `$num_batches_tracked` counts the batches.
#'
#' `$reset_running_stats()` puts the buffers back to their start, and `$reset_parameters()` resets
#' the parameters too.
#'
#' @param num_features The number of channels, which is the size of the input's second dimension.
#' @param eps A small number that is added to the variance, so that nothing is divided by 0.
#' @param momentum The weight of the newest batch in the running estimates. For a layer, `NULL`
#'   gives all batches the same weight.
#' @param affine Whether the layer learns `weight` and `bias`.
#' @param track_running_stats Whether the layer keeps running estimates. Without them, it uses the
#'   statistics of each batch in evaluation mode too.
#' @param input A floating tensor of shape (batch, channels, ...).
#' @param running_mean,running_var The estimates, as tensors of shape (channels). With
#'   `training = TRUE` they are updated in place, or may both be `NULL`.
#' @param weight,bias The scale and the shift, as tensors of shape (channels), or `NULL` for none.
#' @param training Whether to use the statistics of `input` rather than the estimates.
#' @return The `nn_` functions return a module, called as `layer(input)`. That module and
#'   `nnf_batch_norm()` return a tensor with the shape and the dtype of the input.
#' @examplesIf torch_is_installed()
#' # Two columns on very different scales
#' x <- torch_tensor(cbind(c(1, 2, 3), c(100, 200, 300)))
#' layer <- nn_batch_norm1d(2)
#' layer(x)
#'
#' # The estimate has moved a tenth of the way from 0 to the means, 2 and 200
#' layer$running_mean
#'
#' # Evaluation uses the estimates, which need more batches than this to be good
#' layer$eval()
#' layer(x)
#'
#' # With a mean and a variance that you give
#' nnf_batch_norm(x, torch_tensor(c(2, 200)), torch_tensor(c(1, 10000)))
#'
#' # After a convolution, num_features is its out_channels
#' block <- nn_sequential(nn_conv2d(3, 8, 3, bias = FALSE), nn_batch_norm2d(8), nn_relu())
#' block(torch_randn(4, 3, 6, 6))$shape
#'
#' nn_batch_norm3d(2)(torch_randn(4, 2, 3, 3, 3))$shape
#' @seealso [nn_layer_norm()] and [nn_group_norm()], which do not depend on the batch, and
#'   [nn_sync_batch_norm()] for several processes.
#' @concept layers
#' @name nn_batch_norm2d
#' @order 1
NULL

#' Instance normalization
#'
#' @description
#' Instance normalization standardizes each channel of each sample on its own. In an image, that
#' removes the brightness and the contrast of each channel. For those values `x`, it computes
#' `(x - mean(x)) / sqrt(v + eps)`, where `v` is `mean((x - mean(x))^2)`.
#'
#' * `nn_instance_norm1d()` makes a layer for an input of shape (batch, channels, length).
#' * `nn_instance_norm2d()` makes one for (batch, channels, height, width).
#' * `nn_instance_norm3d()` makes one for (batch, channels, depth, height, width).
#' * `nnf_instance_norm()` computes the same with tensors that you pass.
#'
#' For a layer, you may leave out the batch. By default a layer has no parameters, and acts the same
#' in training and in evaluation.
#'
#' @param num_features The number of channels.
#' @param eps A small number that is added to the variance, so that nothing is divided by 0.
#' @param momentum The weight of the newest batch in the running estimates, if there are any.
#' @param affine Whether the layer then multiplies each channel by a learned `$weight` and adds a
#'   learned `$bias`. They start at 1 and 0.
#' @param track_running_stats Whether the layer keeps running estimates of the mean and the
#'   variance, and uses them after `$eval()`, as [nn_batch_norm2d()] does.
#' @param input A floating tensor of shape (batch, channels, ...), with more than one value in each
#'   channel of a sample.
#' @param running_mean,running_var The estimates, as tensors of shape (channels), or both `NULL`.
#'   With `use_input_stats = TRUE` they are updated in place.
#' @param weight,bias The scale and the shift, as tensors of shape (channels), or `NULL` for none.
#' @param use_input_stats Whether to use the statistics of `input` rather than the estimates.
#' @return The `nn_` functions return a module, called as `layer(input)`. That module and
#'   `nnf_instance_norm()` return a tensor with the shape and the dtype of the input.
#' @examplesIf torch_is_installed()
#' # Two channels that differ only in level and scale come out the same
#' x <- torch_tensor(rbind(c(1, 2, 3), c(110, 120, 130)))$unsqueeze(1)
#' nn_instance_norm1d(2)(x)
#' nnf_instance_norm(x, bias = torch_tensor(c(0, 10)))
#'
#' # Each channel of each image gets a variance of about 1
#' images <- torch_rand(2, 3, 8, 8)
#' nn_instance_norm2d(3)(images)$var(dim = 3:4, unbiased = FALSE)
#'
#' layer <- nn_instance_norm3d(2, affine = TRUE)
#' layer(torch_randn(1, 2, 3, 3, 3))$shape
#' names(layer$parameters)
#' @seealso [nn_group_norm()] to standardize several channels together.
#' @concept layers
#' @name nn_instance_norm2d
#' @order 1
NULL
