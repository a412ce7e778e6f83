#' Give a tensor another shape
#'
#' @description
#' These arrange the same elements in a new shape.
#'
#' * `torch_reshape()` works on any dense tensor. It shares memory with `self` where it can, and
#'   copies where it cannot.
#' * `$view()` always shares memory. Where that is impossible, as it often is after a transpose, it
#'   gives an error.
#' * `$reshape_as()` and `$view_as()` do the same, and take the shape from another tensor.
#'
#' @section Rows fill first:
#' The elements are read and laid out in row-major order, in which the last index changes fastest.
#' Base R uses column-major order, in which the first index changes fastest. So reshaping a vector
#' to `c(2, 3)` is like `matrix(v, 2, 3, byrow = TRUE)`, and not like `dim(v) <- c(2, 3)`.
#'
#' To fill in R's order, reshape to the reversed shape and then reverse the dimensions with
#' [torch_permute()]. The last example does so.
#'
#' Converting with [torch_tensor()] and [as_array()] needs no such care. Each element keeps its row
#' and its column.
#'
#' @param self A tensor.
#' @param shape,size The new shape, as one vector such as `c(2, 3)`. Its product must be the number
#'   of elements. One size may be -1, and is then worked out from the others.
#' @param other A tensor with as many elements as `self`. Only its shape is used.
#' @return A tensor of the new shape, with the dtype of `self`. Where it shares memory with `self`,
#'   changing one in place changes the other. Call `$clone()` on it for a separate copy.
#' @examplesIf torch_is_installed()
#' v <- torch_tensor(1:6)
#' x <- torch_reshape(v, c(2, 3))
#' x
#' x$view(c(-1, 2))
#' v$view_as(x)
#'
#' # A view shares its elements with the original
#' x[1, 1] <- 100L
#' v
#'
#' # A transposed matrix can be reshaped, but not viewed as a vector
#' x$t()$reshape_as(v)
#' try(x$t()$view(6))
#'
#' # Fill by column, as matrix(1:6, 2, 3) does
#' torch_tensor(1:6)$reshape(c(3, 2))$permute(c(2, 1))
#' @seealso [torch_flatten()] to merge dimensions, [torch_unsqueeze()] to add one, and
#'   [torch_transpose()] to swap two.
#' @concept reshaping
#' @name torch_reshape
#' @members torch_reshape $reshape $view $reshape_as $view_as
NULL

#' Merge dimensions, or split one
#'
#' @description
#' * `torch_flatten()` merges a run of adjacent dimensions into one. By default it merges them all.
#' * `torch_ravel()` always merges them all. Its result is contiguous, which means that the elements
#'   lie in order in memory, with no gaps.
#' * `torch_unflatten()` does the reverse. It splits one dimension into several.
#'
#' @details
#' The elements stay in row-major order, in which the last index changes fastest. So a flattened
#' matrix holds the first row and then the second, like `as.vector(t(m))`. R's `as.vector(m)` goes
#' down the columns. For that order, transpose first.
#'
#' @param self A tensor.
#' @param dims The names of the dimensions to merge, for a tensor with
#'   [named dimensions][tensor_names]. Numbers that you give first are taken as `start_dim` and
#'   `end_dim`, so `x$flatten(2, 3)` merges dimensions 2 and 3.
#' @param start_dim,end_dim The first and the last dimension to merge. They count from 1, and -1 is
#'   the last.
#' @param out_dim A name for the merged dimension. It is needed only when you choose the dimensions
#'   by name.
#' @param dim The dimension to split.
#' @param sizes The sizes of the new dimensions. Their product must be the size of `dim`. One may be
#'   -1, and is then worked out from the others.
#' @param names A name for each new dimension. Give it only when `dim` is a name.
#' @return A tensor with the elements and the dtype of `self`. `torch_unflatten()` gives a view,
#'   which shares memory with `self`. The other two give a view where they can, and otherwise a
#'   copy.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(1:3, 4:6))
#' torch_flatten(x)
#'
#' # Down the columns, as as.vector() goes
#' torch_ravel(x$t())
#'
#' # Turn each of 8 images into one row, and back
#' images <- torch_zeros(8, 3, 4, 4)
#' rows <- images$flatten(start_dim = 2)
#' rows$shape
#' torch_unflatten(rows, dim = 2, sizes = c(3, 4, 4))$shape
#' @seealso [torch_reshape()] for any shape, and [nn_flatten()] for a layer.
#' @concept reshaping
#' @name torch_flatten
#' @members torch_ravel torch_unflatten $flatten $ravel $unflatten
NULL

#' Add or drop dimensions of size 1
#'
#' @description
#' * `torch_unsqueeze()` inserts a dimension of size 1. Use it to make a batch of one sample, or to
#'   line up two tensors for broadcasting.
#' * `torch_squeeze()` removes dimensions of size 1, like [base::drop()].
#' * `torch_atleast_1d()`, `torch_atleast_2d()` and `torch_atleast_3d()` add dimensions of size 1
#'   until there are 1, 2 or 3. A tensor that has enough is left as it is.
#'
#' `$unsqueeze_()` and `$squeeze_()` change the tensor in place.
#'
#' @details
#' `torch_atleast_2d()` makes a vector of length `n` a row, of shape `(1, n)`, whereas
#' [base::as.matrix()] makes it a column. `torch_atleast_3d()` gives that vector the shape
#' `(1, n, 1)`, and a matrix the shape `(rows, columns, 1)`.
#'
#' Give `torch_squeeze()` a `dim` when you work on batches. Without one, a batch that happens to
#' hold one sample loses its first dimension too.
#'
#' @param self A tensor. The `torch_atleast_*()` functions also take a list of tensors.
#' @param dim For `torch_unsqueeze()`, the place that the new dimension has in the result: 1 puts it
#'   first and -1 puts it last. For `torch_squeeze()`, the dimension to remove, or a vector of
#'   several. One whose size is not 1 stays, with no error. Leave it out to remove all of size 1.
#' @return A view with the elements and the dtype of `self`. It shares memory with `self`. A list of
#'   tensors gives a list.
#' @examplesIf torch_is_installed()
#' v <- torch_tensor(c(1, 2, 3))
#' torch_unsqueeze(v, 1)$shape
#'
#' # A column times a row gives every product
#' v$unsqueeze(2) * v$unsqueeze(1)
#'
#' x <- torch_zeros(1, 3, 1)
#' torch_squeeze(x)$shape
#' torch_squeeze(x, dim = 3)$shape
#'
#' torch_atleast_1d(v$sum())$shape
#' torch_atleast_2d(v)$shape
#' torch_atleast_3d(v)$shape
#' @seealso [torch_reshape()], and [torch_broadcast_to()] to stretch a dimension of size 1.
#' @concept reshaping
#' @name torch_unsqueeze
#' @members torch_unsqueeze torch_squeeze $unsqueeze $unsqueeze_ $squeeze $squeeze_
NULL
