#' Pick slices or elements by position
#'
#' @description
#' * `torch_index_select()` picks whole slices along one dimension. For a matrix, it is `m[index, ]`
#'   with `dim = 1`, and `m[, index]` with `dim = 2`.
#' * `torch_gather()` makes a separate choice in each row or column. For a matrix and `dim = 2`,
#'   element `[i, j]` of the result is `self[i, index[i, j]]`. With `dim = 1` it is
#'   `self[index[i, j], j]`.
#' * `torch_take_along_dim()` is like `torch_gather()`, but broadcasts `indices` and `self` against
#'   each other in the other dimensions. It suits the results of [torch_argsort()].
#' * `torch_take()` treats the tensor as one long vector, and picks from that.
#'
#' @details
#' `torch_take()` numbers the elements row by row, whereas R's `m[k]` numbers them down the columns.
#' So position 2 of a matrix is `m[1, 2]` here, and `m[2, 1]` in R.
#'
#' A position may appear more than once. Only `torch_take()` accepts a negative one. It counts from
#' the end, and does not leave an element out as it would in R.
#'
#' @param self A tensor.
#' @param dim The dimension that the positions refer to. With `NULL`, `torch_take_along_dim()`
#'   numbers all the elements row by row.
#' @param index,indices The positions, as an int64 tensor or as whole numbers from R.
#'   * For `torch_index_select()`, a vector.
#'   * For `torch_gather()`, it has as many dimensions as `self`. Except along `dim`, it must be no
#'     larger than `self`.
#'   * For `torch_take_along_dim()` with a `dim`, it has as many dimensions as `self`.
#'   * For `torch_take()`, any shape.
#' @param sparse_grad If `TRUE`, the gradient that reaches `self` is a sparse tensor.
#' @return A new tensor with the dtype of `self`.
#'
#'   * `torch_index_select()` keeps the shape of `self`, but `dim` has the length of `index`.
#'   * `torch_gather()` and `torch_take()` give the shape of `index`.
#'   * `torch_take_along_dim()` gives the shape of `indices` after broadcasting, or a vector if
#'     `dim` is `NULL`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(30, 10, 20), c(50, 60, 40)))
#' torch_index_select(x, dim = 2, index = c(3, 1))
#'
#' # Column 3 from the first row, and column 1 from the second
#' labels <- torch_tensor(c(3L, 1L))
#' torch_gather(x, dim = 2, index = labels$unsqueeze(2))
#'
#' # Sort each row
#' torch_take_along_dim(x, x$argsort(dim = 2), dim = 2)
#'
#' # The second element is in the first row
#' torch_take(x, c(2, -1))
#' @seealso [torch_scatter()] and [torch_index_add()] to write at positions, and [tensor_indexing]
#'   for `[`.
#' @concept indexing
#' @name torch_gather
#' @members torch_index_select torch_gather torch_take_along_dim torch_take
#' @members $index_select $gather $take_along_dim $take
NULL

#' Write elements at positions along a dimension
#'
#' @description
#' These are the reverse of [torch_gather()]. Each element of `src` goes to the position that the
#' same element of `index` gives. For a matrix and `dim = 2`, `src[i, j]` goes to
#' `self[i, index[i, j]]`. With `dim = 1`, it goes to `self[index[i, j], j]`.
#'
#' * `torch_scatter()` overwrites the element that is there.
#' * `torch_scatter_add()` adds to it. Starting from zeros, this sums by group, like
#'   [base::rowsum()].
#' * `torch_scatter_reduce()` combines the values in the way that `reduce` names, like
#'   [base::tapply()].
#'
#' `$scatter_()`, `$scatter_add_()` and `$scatter_reduce_()` change the tensor in place.
#'
#' @details
#' If `torch_scatter()` sends several values to one position, do not rely on which of them stays.
#' The other two functions use them all. A position that receives nothing keeps its value.
#'
#' @param self The tensor to write into.
#' @param dim The dimension that the positions refer to, counted from 1.
#' @param index The positions, counted from 1, as an int64 tensor or as whole numbers from R. None
#'   may be negative. It has as many dimensions as `self`, and is not broadcast.
#' @param src The values, with the dtype of `self` and usually the shape of `index`. If it is larger
#'   than `index`, the rest is ignored. `torch_scatter()` also takes one number for every position.
#' @param reduce `"sum"`, `"prod"`, `"mean"`, `"amax"` for the largest or `"amin"` for the smallest.
#'   A mean of integers is rounded down.
#' @param include_self If `TRUE`, the element of `self` counts as one of the values to combine. Use
#'   `FALSE` for the mean or the maximum of `src` alone.
#' @return A new tensor with the shape and the dtype of `self`.
#' @examplesIf torch_is_installed()
#' # Mark column 3 in the first row, and column 1 in the second
#' labels <- torch_tensor(c(3L, 1L))
#' torch_scatter(torch_zeros(2, 3), dim = 2, index = labels$unsqueeze(2), src = 1)
#'
#' # Sums and means of three groups
#' group <- torch_tensor(c(1L, 3L, 1L, 2L))
#' values <- torch_tensor(c(10, 20, 30, 40))
#' torch_scatter_add(torch_zeros(3), 1, group, values)
#' torch_scatter_reduce(torch_zeros(3), 1, group, values, "mean", include_self = FALSE)
#' @seealso [torch_index_add()] to write whole rows or columns, and [nnf_one_hot()].
#' @concept indexing
#' @name torch_scatter
#' @members torch_scatter_add torch_scatter_reduce
#' @members $scatter $scatter_ $scatter_add $scatter_add_ $scatter_reduce $scatter_reduce_
NULL

#' Write whole slices at positions along a dimension
#'
#' @description
#' These are the reverse of [torch_index_select()]. The R code below is for a matrix and `dim = 1`,
#' where the slices are rows.
#'
#' * `torch_index_fill()` sets the slices to one number: `m[index, ] <- value`.
#' * `torch_index_copy()` replaces them: `m[index, ] <- source`.
#' * `torch_index_add()` adds to them: `m[index, ] <- m[index, ] + alpha * source`.
#' * `torch_index_reduce()` combines them with `source` in the way that `reduce` names. Its first
#'   use warns that libtorch regards it as a beta feature.
#'
#' The methods that end in `_`, such as `$index_add_()`, change the tensor in place.
#'
#' @details
#' When a position appears several times, `torch_index_add()` and `torch_index_reduce()` use every
#' slice that goes there. R's assignment would keep only the last. With `torch_index_copy()`, do not
#' rely on which one stays.
#'
#' @param self The tensor to write into.
#' @param dim The dimension that the positions refer to.
#' @param index A vector of positions, as an int64 tensor or as whole numbers from R. Only
#'   `torch_index_fill()` accepts negative ones, which count from the end.
#' @param value A number, or a tensor with no dimensions.
#' @param source A tensor with the dtype and the shape of `self`, except that it has one slice along
#'   `dim` for each element of `index`.
#' @param alpha A number to multiply `source` by.
#' @param reduce `"prod"`, `"mean"`, `"amax"` for the largest or `"amin"` for the smallest.
#' @param include_self If `TRUE`, the slice of `self` counts as one of those to combine. A slice
#'   that `index` does not name keeps its values either way.
#' @return A new tensor with the shape and the dtype of `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_zeros(3, 2)
#' rows <- torch_tensor(rbind(c(1, 2), c(10, 20)))
#' torch_index_fill(x, dim = 1, index = c(1, 3), value = 9)
#' torch_index_copy(x, dim = 1, index = c(3, 1), source = rows)
#'
#' # Both rows go to row 2
#' torch_index_add(x, dim = 1, index = c(2, 2), source = rows)
#' suppressWarnings(torch_index_reduce(x, 1, c(2, 2), rows, "mean", include_self = FALSE))
#' @seealso [torch_scatter()] to give each element its own position.
#' @concept indexing
#' @name torch_index_add
#' @members torch_index_fill torch_index_copy torch_index_add torch_index_reduce
#' @members $index_fill $index_fill_ $index_copy $index_copy_ $index_add $index_add_
#' @members $index_reduce $index_reduce_
NULL

#' Read or write elements by their coordinates
#'
#' @description
#' * `torch_index()` reads the elements at given coordinates. `torch_index(x, list(i, j))` pairs `i`
#'   with `j`, like R's `m[cbind(i, j)]`. It does not take every combination, as `m[i, j]` does.
#' * `torch_index_put()` gives a copy of `self` with new values at such coordinates.
#' * `$put()` does the same with one number for each position, as [torch_take()] reads them. It
#'   numbers the elements row by row, whereas R's `m[k] <- value` numbers them down the columns.
#'
#' `torch_index_put_()`, `$index_put_()` and `$put_()` change the tensor in place.
#'
#' @param self A tensor.
#' @param indices A list with an entry for each dimension, from the first. Dimensions that are left
#'   over are taken whole. An entry is one of these:
#'   * Positions, as an int64 tensor or as whole numbers from R. A negative one counts from the end.
#'     The entries are broadcast against each other.
#'   * A bool tensor or a logical vector, which stands for the positions where it is `TRUE`.
#'   * `NULL`, which takes the whole dimension.
#' @param values The new values, with the dtype of `self`. They are broadcast to the shape that
#'   `torch_index()` would return.
#' @param index Positions among all the elements, as an int64 tensor or as whole numbers from R. A
#'   negative one counts from the end.
#' @param source The new values, one for each element of `index`, with the dtype of `self`.
#' @param accumulate If `TRUE`, the values are added to those of `self`, and a repeated position
#'   receives them all. If `FALSE`, they overwrite, and no position should be repeated.
#' @return A tensor with the dtype of `self`. `torch_index()` gives a copy, in which the indexed
#'   dimensions are replaced by the shape of the positions. That shape comes first if a `NULL`
#'   stands between two entries. The others give the shape of `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6)))
#'
#' # The elements [1, 3] and [2, 1]
#' at <- list(c(1, 2), c(3, 1))
#' torch_index(x, at)
#' torch_index_put(x, at, c(-1, -2))
#'
#' # Count pairs, as table() does
#' counts <- torch_zeros(2, 2)
#' torch_index_put_(counts, list(c(1, 1, 2), c(2, 2, 1)), 1, accumulate = TRUE)
#'
#' # Position 2 is in the first row
#' x$put(2, 0)
#' @seealso [tensor_indexing] for `[` and `[<-`, and [torch_nonzero()] to find coordinates.
#' @concept indexing
#' @name torch_index
#' @members torch_index torch_index_put torch_index_put_ $index $index_put $index_put_ $put $put_
NULL
