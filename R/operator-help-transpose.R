#' Swap two dimensions
#'
#' @description
#' * `torch_t()` transposes a matrix, like [base::t()]. Unlike `t()`, it leaves a vector as it is.
#' * `torch_transpose()` swaps any two dimensions. `torch_swapdims()` and `torch_swapaxes()` are
#'   other names for it.
#' * `$mT()` swaps the last two dimensions, and so transposes each matrix of a batch.
#' * `torch_adjoint()` does that and also conjugates complex numbers, like `Conj(t(m))`. `$mH()` is
#'   another name for it.
#' * `$matrix_H()` is the conjugate transpose of a single matrix, and `$numpy_T()` is the plain one.
#'
#' The methods that end in `_`, such as `$t_()`, change the tensor in place.
#'
#' @details
#' No element moves in memory. The result only reads them in another order, so it is usually not
#' *contiguous*, which means stored row by row with no gaps. Before `$view()`, call `$contiguous()`
#' on it, or else use [torch_reshape()].
#'
#' @param self A tensor. `torch_t()` takes at most two dimensions. `$mT()`, `$mH()` and
#'   `torch_adjoint()` take at least two. Give `$matrix_H()` and `$numpy_T()` a matrix.
#' @param dim0,dim1,axis0,axis1 The two dimensions to swap, in either order. In spite of the 0 in
#'   these names, the first dimension is 1.
#' @return A view of `self`, with the same dtype and with the two sizes swapped. It shares memory
#'   with `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(1:3, 4:6))
#' torch_t(x)
#' x$numpy_T()
#'
#' batch <- torch_zeros(5, 2, 3)
#' torch_transpose(batch, 1, 2)$shape
#' torch_swapdims(batch, 1, 3)$shape
#' torch_swapaxes(batch, 1, -1)$shape
#'
#' # Transpose each of the 5 matrices
#' batch$mT()$shape
#'
#' z <- torch_tensor(rbind(c(1 + 2i, 3 - 1i)))
#' torch_adjoint(z)
#' z$mH()$shape
#' z$matrix_H()$shape
#' @seealso [torch_permute()] to reorder more than two dimensions.
#' @concept reshaping
#' @name torch_transpose
#' @members torch_t torch_transpose torch_swapdims torch_swapaxes torch_adjoint
#' @members $t $t_ $transpose $transpose_ $swapdims $swapdims_ $swapaxes $swapaxes_
#' @members $adjoint $mT $mH $matrix_H $numpy_T
NULL

#' Reorder the dimensions
#'
#' @description
#' * `torch_permute()` puts all the dimensions in a new order, like [base::aperm()].
#' * `torch_movedim()` moves some dimensions to new places. The others keep their order.
#'   `torch_moveaxis()` is another name for it.
#'
#' @details
#' Permuting is not reshaping. After a permutation, each element has the same indices in a new
#' order, so a pixel stays a pixel. [torch_reshape()] can give the same shape, but it numbers the
#' elements afresh and so scrambles an image.
#'
#' @param self A tensor.
#' @param dims A vector that lists every dimension once. Dimension `i` of the result is dimension
#'   `dims[i]` of `self`.
#' @param source The dimension to move, or a vector of several.
#' @param destination The place that each of `source` has in the result.
#' @return A view of `self`, with the same dtype. It shares memory with `self`, and is usually not
#'   contiguous. The shape from `torch_permute()` is `self$shape[dims]`.
#' @examplesIf torch_is_installed()
#' # R keeps an image as (height, width, channels). Layers want the channels first.
#' image <- torch_zeros(4, 6, 3)
#' torch_permute(image, c(3, 1, 2))$shape
#' torch_movedim(image, source = 3, destination = 1)$shape
#' torch_moveaxis(image, source = c(1, 2), destination = c(2, 3))$shape
#'
#' a <- array(1:24, c(2, 3, 4))
#' all(as_array(torch_tensor(a)$permute(c(3, 1, 2))) == aperm(a, c(3, 1, 2)))
#' @seealso [torch_transpose()] to swap two dimensions.
#' @concept reshaping
#' @name torch_permute
#' @members torch_permute torch_movedim torch_moveaxis $permute $movedim $moveaxis
NULL

#' Reverse, shift or rotate the elements
#'
#' @description
#' * `torch_flip()` reverses the order along some dimensions, as [base::rev()] does for a vector.
#' * `torch_flipud()` reverses dimension 1, and so turns a matrix upside down.
#' * `torch_fliplr()` reverses dimension 2, and so swaps the left and the right of a matrix.
#' * `torch_roll()` shifts the elements along. Those that fall off one end come back at the other.
#' * `torch_rot90()` rotates by quarter turns. A matrix turns anticlockwise, as it is printed.
#'
#' @param self A tensor. `torch_fliplr()` and `torch_rot90()` need at least two dimensions.
#' @param dims Dimensions, counted from 1.
#'   * For `torch_flip()`, those to reverse.
#'   * For `torch_roll()`, one for each of `shifts`. If you leave it out, all the elements shift as
#'     one sequence, row by row.
#'   * For `torch_rot90()`, the two that make the plane of the turn. Swapping them reverses the
#'     direction. If you leave it out, it is `c(1, 2)`: the default shown in the usage is never
#'     used.
#' @param shifts How many places to shift along each of `dims`. A positive number moves elements
#'   towards the end, and a negative one towards the start.
#' @param k The number of quarter turns. A negative number turns the other way.
#' @return A new tensor with the dtype of `self`. It has the shape of `self` too, except that an odd
#'   number of quarter turns swaps the two sizes.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(1:3, 4:6))
#' torch_flip(x, dims = c(1, 2))
#' torch_flipud(x)
#' torch_fliplr(x)
#'
#' # The last column comes round to the front
#' torch_roll(x, shifts = 1, dims = 2)
#'
#' # The last column becomes the top row
#' torch_rot90(x)
#' x$rot90(k = -1)
#' @seealso [torch_transpose()], and [torch_index_select()] for any other order.
#' @concept reshaping
#' @name torch_flip
#' @members torch_flip torch_flipud torch_fliplr torch_roll $flip $flipud $fliplr $roll $rot90
NULL
