#' Layer normalization
#'
#' @description
#' `nn_layer_norm()` makes a layer that standardizes the features of each observation. It is the
#' usual normalization in transformers. For the values `x` in the last dimension, it computes
#' `(x - mean(x)) / sqrt(v + eps) * weight + bias`, where `v` is `mean((x - mean(x))^2)`.
#'
#' The result does not depend on the rest of the batch, and is the same in training and in
#' evaluation.
#'
#' The parameters `$weight` and `$bias` have the shape `normalized_shape`, and start at 1 and 0. For
#' a layer with a scale but no shift, assign `NULL` to its `$bias`.
#'
#' `nnf_layer_norm()` computes the same with tensors that you pass.
#'
#' @param normalized_shape The size of the input's last dimension. To standardize several of the
#'   last dimensions together, give a vector of their sizes.
#' @param eps A small number that is added to the variance, so that nothing is divided by 0.
#' @param elementwise_affine Whether the layer learns `weight` and `bias`.
#' @param input A floating tensor whose shape ends in `normalized_shape`.
#' @param weight,bias The scale and the shift, as tensors of shape `normalized_shape`, or `NULL` for
#'   none.
#' @return `nn_layer_norm()` returns a module, called as `layer(input)`. That module and
#'   `nnf_layer_norm()` return a tensor with the shape and the dtype of the input.
#' @examplesIf torch_is_installed()
#' # Each row is standardized on its own
#' x <- torch_tensor(rbind(c(1, 2, 3), c(100, 200, 300)))
#' layer <- nn_layer_norm(3)
#' layer(x)
#'
#' # All six values together
#' nnf_layer_norm(x, c(2, 3))
#' @seealso [nn_rms_norm()], [nn_group_norm()], [nn_batch_norm1d()]
#' @concept layers
#' @name nn_layer_norm
#' @order 1
NULL

#' Root mean square normalization
#'
#' @description
#' `nn_rms_norm()` makes a layer that rescales the features of each observation. For the values `x`
#' in the last dimension, it computes `x / sqrt(mean(x^2) + eps) * weight`. Unlike
#' [nn_layer_norm()], it subtracts no mean and adds no bias.
#'
#' Its one parameter, `$weight`, has the shape `normalized_shape` and starts at 1. The layer acts
#' the same in training and in evaluation.
#'
#' `nnf_rms_norm()` computes the same with a weight that you pass.
#'
#' @param normalized_shape The size of the input's last dimension. To take the mean over several of
#'   the last dimensions, give a vector of their sizes.
#' @param eps A small number that is added to the mean square. `NULL` means the machine epsilon,
#'   which is about 1.2e-07 for float32 and 2.2e-16 for float64.
#' @param elementwise_affine Whether the layer learns `weight`.
#' @param input A floating tensor whose shape ends in `normalized_shape`.
#' @param weight The scale, as a tensor of shape `normalized_shape`, or `NULL` for none.
#' @return `nn_rms_norm()` returns a module, called as `layer(input)`. That module and
#'   `nnf_rms_norm()` return a tensor with the shape and the dtype of the input.
#' @examplesIf torch_is_installed()
#' # The root mean squares of the rows are 5 and 50
#' x <- torch_tensor(rbind(c(1, 7), c(10, 70)))
#' nn_rms_norm(2)(x)
#' nnf_rms_norm(x, 2, weight = torch_tensor(c(10, 1)))
#' @concept layers
#' @name nn_rms_norm
#' @order 1
NULL

#' Group normalization
#'
#' @description
#' `nn_group_norm()` makes a layer that splits the channels into groups of neighbours, and
#' standardizes each group of each sample. For all the values `x` of one group, it computes
#' `(x - mean(x)) / sqrt(v + eps)`, where `v` is `mean((x - mean(x))^2)`. It then multiplies each
#' channel by its `weight` and adds its `bias`.
#'
#' The result does not depend on the rest of the batch, and is the same in training and in
#' evaluation. So it can replace [nn_batch_norm2d()] where batches are small.
#'
#' The parameters `$weight` and `$bias` have one value for each channel, and start at 1 and 0.
#'
#' `nnf_group_norm()` computes the same with tensors that you pass.
#'
#' @param num_groups The number of groups. It must divide the number of channels.
#' @param num_channels The number of channels, which is the size of the input's second dimension.
#' @param eps A small number that is added to the variance, so that nothing is divided by 0.
#' @param affine Whether the layer learns `weight` and `bias`.
#' @param input A floating tensor of shape (batch, channels, ...).
#' @param weight,bias The scale and the shift, as tensors of shape (channels), or `NULL` for none.
#' @return `nn_group_norm()` returns a module, called as `layer(input)`. That module and
#'   `nnf_group_norm()` return a tensor with the shape and the dtype of the input.
#' @examplesIf torch_is_installed()
#' # Channels 1 to 3 are one group, and channels 4 to 6 the other
#' x <- torch_tensor(rbind(c(1, 2, 3, 100, 200, 300)))
#' nnf_group_norm(x, num_groups = 2)
#'
#' layer <- nn_group_norm(num_groups = 2, num_channels = 8)
#' layer(torch_randn(1, 8, 5, 5))$shape
#' @seealso [nn_instance_norm2d()], in which each channel is a group, and [nn_layer_norm()].
#' @concept layers
#' @name nn_group_norm
#' @order 1
NULL

#' Local response normalization
#'
#' @description
#' `nnf_local_response_norm()` damps a value where the neighbouring channels are large at the same
#' position. It divides each value by `(k + alpha * sum(near^2) / size)^beta`. Here `near` holds the
#' values of `size` channels, from `size %/% 2` before the value's own to `(size - 1) %/% 2` after
#' it. Channels beyond the ends count as 0.
#'
#' `nn_local_response_norm()` makes a layer that does the same. It has no parameters.
#'
#' @param size How many channels the sum covers, the value's own included.
#' @param alpha The factor of the mean square.
#' @param beta The power of the divisor.
#' @param k The constant in the divisor.
#' @param input A floating tensor of shape (batch, channels, ...), with at least three dimensions.
#' @return `nn_local_response_norm()` returns a module, called as `layer(input)`. That module and
#'   `nnf_local_response_norm()` return a tensor with the shape and the dtype of the input.
#' @examplesIf torch_is_installed()
#' # The first 1 has a large neighbour, so it shrinks more than the last
#' x <- torch_tensor(c(3, 1, 0, 1))$view(c(1, 4, 1))
#' nnf_local_response_norm(x, size = 3, alpha = 3, beta = 1)$flatten()
#'
#' nn_local_response_norm(5)(torch_randn(2, 8, 4, 4))$shape
#' @seealso [nn_batch_norm2d()], which most newer models use in its place.
#' @concept layers
#' @name nn_local_response_norm
#' @order 1
NULL

#' Scale vectors to a length of 1
#'
#' @description
#' `nnf_normalize()` divides each vector along a dimension by its norm. For one vector `x`, that is
#' `x / max(sum(abs(x)^p)^(1 / p), eps)`. By default, each row of a matrix gets a Euclidean length
#' of 1. No mean is subtracted.
#'
#' @param input A floating or complex tensor.
#' @param p The power of the norm. With 1, the absolute values add up to 1. With `Inf`, the largest
#'   is 1.
#' @param dim The dimension along which the vectors lie, or a vector of several. It counts from 1,
#'   or from the end if negative. For a tensor with one dimension, give `dim = 1`.
#' @param eps The smallest number to divide by, so that a vector of zeros stays zero.
#' @param out A tensor to write the result into, or `NULL`.
#' @return A tensor with the shape and the dtype of `input`. It is `out`, if that is given.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(3, 4), c(1, 0)))
#' nnf_normalize(x)
#'
#' # Each column as proportions
#' nnf_normalize(x, p = 1, dim = 1)
#' @seealso [linalg_vector_norm()] for the norms, and [nnf_cosine_similarity()].
#' @concept layers
#' @name nnf_normalize
#' @order 1
NULL
