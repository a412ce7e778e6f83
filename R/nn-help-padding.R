#' Pad or crop a tensor
#'
#' @description
#' `nnf_pad()` adds elements at the edges of a tensor. `mode` says what they hold:
#'
#' | `mode` | The new elements | `1 2 3`, padded by 2 on each side |
#' |---|---|---|
#' | `"constant"` | are `value` | `0 0 1 2 3 0 0` |
#' | `"reflect"` | mirror the tensor about its edge | `3 2 1 2 3 2 1` |
#' | `"replicate"` | repeat the edge | `1 1 1 2 3 3 3` |
#' | `"circular"` | come from the other end | `2 3 1 2 3 1 2` |
#'
#' @details
#' `"constant"` can pad any number of dimensions. The other modes pad the last one, two or three,
#' and need one or two more dimensions in front of those, such as a batch and channels. So give a
#' vector a first dimension with `x$unsqueeze(1)`.
#'
#' A reflection must be shorter than the dimension that it pads. A circular padding can be at most
#' as long.
#'
#' @param input A tensor.
#' @param pad A vector of pairs, which **starts with the last dimension**. The first pair says how
#'   much to add before and after that dimension. The next pair is for the dimension before it, and
#'   so on. For a matrix or an image, that is `c(left, right, top, bottom)`. A negative number
#'   crops.
#' @param mode `"constant"`, `"reflect"`, `"replicate"` or `"circular"`.
#' @param value The number to fill with, for `mode = "constant"`. `NULL` means 0.
#' @return A new tensor with the dtype of `input`. A padded dimension of size `n` has size
#'   `before + n + after`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6)))
#'
#' # One column on the left
#' nnf_pad(x, c(1, 0))
#'
#' # No columns, and one row at the bottom
#' nnf_pad(x, c(0, 0, 0, 1), value = -1)
#'
#' nnf_pad(x, c(2, 2), mode = "reflect")
#'
#' # Shift to the right, by adding a column and cropping one
#' nnf_pad(x, c(1, -1))
#' @seealso [nn_zero_pad2d()] and [nn_reflection_pad2d()] for layers, and
#'   [nn_utils_rnn_pad_sequence()] to pad sequences to one length.
#' @concept layers
#' @name nnf_pad
#' @order 1
NULL

#' Layers that pad with a constant
#'
#' @description
#' These layers add a border to their input, as [nnf_pad()] does. They have no parameters.
#'
#' * `nn_zero_pad1d()`, `nn_zero_pad2d()` and `nn_zero_pad3d()` add zeros around the last one, two
#'   and three dimensions.
#' * `nn_constant_pad1d()`, `nn_constant_pad2d()` and `nn_constant_pad3d()` add `value` there.
#'
#' @param padding How many elements to add. Give one number for every side, or a pair for each
#'   dimension, starting with the *last*. That is `c(left, right)` in one dimension,
#'   `c(left, right, top, bottom)` in two, and `c(left, right, top, bottom, front, back)` in three.
#'   A negative number crops.
#' @param value The number to fill with.
#' @return A module, called as `layer(input)`. Its output is a new tensor with the dtype of `input`.
#'   A padded dimension of size `n` has size `before + n + after`.
#' @examplesIf torch_is_installed()
#' # Padding on the left alone keeps a convolution from seeing later times
#' x <- torch_tensor(c(1, 2, 3))
#' nn_zero_pad1d(c(2, 0))(x)
#' nn_constant_pad1d(1, value = 9)(x)
#'
#' # One column on the left, and two rows at the bottom
#' nn_zero_pad2d(c(1, 0, 0, 2))(torch_ones(2, 2))
#' nn_constant_pad2d(1, value = -1)(torch_ones(2, 2))
#'
#' volume <- torch_ones(1, 1, 2, 2, 2)
#' nn_zero_pad3d(1)(volume)$shape
#' nn_constant_pad3d(c(0, 0, 0, 0, 1, 1), value = 9)(volume)$shape
#' @seealso [nn_reflection_pad2d()] to pad with the input's own values.
#' @concept layers
#' @name nn_zero_pad2d
#' @order 1
NULL

#' Layers that pad with the input's own values
#'
#' @description
#' These layers add a border that is copied from their input, which avoids the false edge that zeros
#' make. They have no parameters. Each kind is shown for `1 2 3`, padded by 2.
#'
#' * `nn_reflection_pad1d()`, `nn_reflection_pad2d()` and `nn_reflection_pad3d()` mirror the input
#'   about its edge: `3 2 1 2 3 2 1`. The padding must be shorter than the dimension.
#' * `nn_replication_pad1d()`, `nn_replication_pad2d()` and `nn_replication_pad3d()` repeat the
#'   edge: `1 1 1 2 3 3 3`.
#' * `nn_circular_pad1d()`, `nn_circular_pad2d()` and `nn_circular_pad3d()` wrap around, as suits
#'   angles or longitudes: `2 3 1 2 3 1 2`. The padding can be at most as long as the dimension.
#'
#' The input has shape (batch, channels), followed by the one, two or three dimensions to pad. You
#' may leave out the batch.
#'
#' @inherit nn_zero_pad2d params return
#' @examplesIf torch_is_installed()
#' # One channel of length 3
#' x <- torch_tensor(rbind(c(1, 2, 3)))
#' nn_reflection_pad1d(2)(x)
#' nn_replication_pad1d(2)(x)
#' nn_circular_pad1d(2)(x)
#'
#' image <- torch_arange(1, 6)$view(c(1, 2, 3))
#' nn_reflection_pad2d(1)(image)
#'
#' # Only at the top, and then only on the left and the right
#' nn_replication_pad2d(c(0, 0, 1, 0))(image)
#' nn_circular_pad2d(c(1, 1, 0, 0))(image)
#'
#' volume <- torch_randn(1, 1, 3, 3, 3)
#' nn_reflection_pad3d(1)(volume)$shape
#' nn_replication_pad3d(2)(volume)$shape
#' nn_circular_pad3d(c(1, 1, 0, 0, 0, 0))(volume)$shape
#' @seealso [nnf_pad()] for the function, and [nn_zero_pad2d()].
#' @concept layers
#' @name nn_reflection_pad2d
#' @order 1
NULL
