#' Choose between two tensors by a condition
#'
#' @description
#' `torch_where()` takes each element from `self` where `condition` is `TRUE`, and from `other`
#' where it is `FALSE`, like [base::ifelse()]. As a method, `x$where(condition, other)` keeps `x`
#' where the condition holds.
#'
#' Given `condition` alone, it finds the positions where that holds. This is the same as
#' `torch_nonzero(condition, as_list = TRUE)`.
#'
#' @details
#' Both choices are computed in full before the choice is made. An element that is not chosen can
#' still make a gradient `NaN`, if its own derivative is infinite or `NaN`. So make the input safe
#' first. For example, take `torch_sqrt(torch_where(x > 0, x, 1))` as the choice, and not
#' `torch_sqrt(x)`.
#'
#' @param condition A bool tensor.
#' @param self,other Tensors or numbers. Give both or neither. They and `condition` are broadcast to
#'   one shape.
#' @return A new tensor of the broadcast shape. It has the [common dtype][torch_operators] of `self`
#'   and `other`. An integer tensor stays integer beside a whole R number.
#'
#'   With `condition` alone, a list with an int64 vector for each dimension. These positions count
#'   from 1.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-2, 5, NaN, 3))
#' torch_where(x > 0, x, 0)
#'
#' # Replace each NaN
#' x$where(!x$isnan(), -1)
#'
#' torch_where(x > 0)
#' @seealso [torch_masked_fill()], [torch_clamp()] and [torch_nonzero()].
#' @concept indexing
#' @name torch_where
#' @members $where
NULL

#' Read or replace the elements under a mask
#'
#' @description
#' A mask is a bool tensor, such as `x > 0`, that marks some elements with `TRUE`.
#'
#' * `torch_masked_select()` gives the marked elements, like `m[mask]`.
#' * `torch_masked_fill()` sets them to one number, like `replace(m, mask, value)`.
#' * `torch_masked_scatter()` sets them to the elements of `source`, one after another.
#'
#' `$masked_fill_()` and `$masked_scatter_()` change the tensor in place.
#'
#' @details
#' The marked elements are visited row by row, whereas R goes down the columns. So for an R matrix,
#' `torch_masked_select()` agrees with `t(m)[t(mask)]`.
#'
#' @param self A tensor.
#' @param mask A bool tensor, or logical values from R. It and `self` are broadcast to one shape. In
#'   place, that must be the shape of `self`.
#' @param value A number, or a tensor with no dimensions. It is converted to the dtype of `self`, so
#'   an integer tensor drops its fraction.
#' @param source A tensor with the dtype of `self`, and at least as many elements as are marked. It
#'   is read row by row from its start, and is not recycled.
#' @return A new tensor with the dtype of `self`. `torch_masked_select()` gives a vector. The others
#'   give the broadcast shape of `self` and `mask`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 8, 9), c(7, 2, 3)))
#' large <- x > 5
#'
#' # R would give 7, 8, 9
#' torch_masked_select(x, large)
#'
#' torch_masked_fill(x, large, 0)
#' torch_masked_scatter(x, large, torch_tensor(c(-1, -2, -3)))
#'
#' # Give the last column no weight in a softmax
#' x$masked_fill(c(FALSE, FALSE, TRUE), -Inf)$softmax(dim = 2)
#' @seealso [torch_where()] to take the replacements from the same positions of another tensor.
#' @concept indexing
#' @name torch_masked_fill
#' @members torch_masked_select torch_masked_fill torch_masked_scatter
#' @members $masked_select $masked_fill $masked_fill_ $masked_scatter $masked_scatter_
NULL

#' Find the elements that are not zero
#'
#' @description
#' * `torch_nonzero()` gives the positions of the elements that are not zero, or are `TRUE`. It is
#'   like `which(m != 0, arr.ind = TRUE)`.
#' * `torch_argwhere()` is the same, without the choice of a list.
#' * `$nonzero_static()` gives a fixed number of positions. The shape of its result therefore does
#'   not depend on the values.
#'
#' @details
#' The positions are listed row by row, whereas [base::which()] goes down the columns. `NaN` is not
#' zero, and so it is found.
#'
#' @param self A tensor.
#' @param as_list If `TRUE`, give a vector of positions for each dimension instead of one matrix.
#'   [torch_index()] takes such a list.
#' @param size The number of rows in the result. Positions beyond that number are dropped.
#' @param fill_value The whole number that fills the remaining rows when too few elements are found.
#' @return An int64 matrix with a row for each element that is found, and a column for each
#'   dimension of `self`. It is a matrix even when `self` is a vector. With `as_list = TRUE`, an
#'   unnamed list of its columns. Positions count from 1.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(0, 7, 0), c(9, 0, 4)))
#' torch_nonzero(x)
#' torch_argwhere(x > 5)
#'
#' # Like which() on a vector
#' v <- torch_tensor(c(0, 7, 0, 9))
#' torch_nonzero(v, as_list = TRUE)[[1]]
#'
#' v$nonzero_static(size = 3)
#' @seealso [torch_masked_select()] for the values, and [torch_count_nonzero()] for their number.
#' @concept indexing
#' @name torch_nonzero
#' @members torch_argwhere $nonzero $argwhere $nonzero_static
NULL
