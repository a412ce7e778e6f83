#' Take or replace one position or a range along a dimension
#'
#' @description
#' These do what `[` does, when the dimension is held in a variable.
#'
#' * `torch_select()` takes one position and drops the dimension. `torch_select(x, 2, 3)` is
#'   `x[, 3]`.
#' * `torch_narrow()` takes `length` adjacent positions. `torch_narrow(x, 2, 3, 2)` is `x[, 3:4]`.
#' * `torch_narrow_copy()` takes the same positions, and copies them.
#' * `torch_select_scatter()` gives a copy of `self` in which one position is replaced. It is like
#'   `x[, 3] <- src`, but leaves `x` as it was.
#'
#' @param self A tensor.
#' @param dim The dimension to take from.
#' @param index One position along `dim`. A negative one counts from the end, so -1 is the last.
#' @param start The first position to take. A negative one counts from the end.
#' @param length How many positions to take. To run past the end is an error.
#' @param src The new values, in exactly the shape that `torch_select()` would return.
#' @return A tensor with the dtype of `self`. `torch_select()` and `torch_narrow()` give views,
#'   which share memory with `self`. The first lacks `dim`, and in the second its size is `length`.
#'   The other two give new tensors, and that of `torch_select_scatter()` has the shape of `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3, 4), c(5, 6, 7, 8)))
#' torch_select(x, dim = 2, index = 3)
#' torch_narrow(x, dim = 2, start = 3, length = 2)
#' torch_select_scatter(x, torch_tensor(c(-1, -2)), dim = 2, index = 3)
#'
#' # Changing a view changes x, and changing a copy does not
#' x$narrow(2, 1, 1)$zero_()
#' torch_narrow_copy(x, 2, 4, 1)$zero_()
#' x
#' @seealso [tensor_indexing] for `[`, [torch_index_select()] for any set of positions, and
#'   [torch_slice_scatter()] for ranges with a step.
#' @concept indexing
#' @name torch_narrow
#' @members torch_select torch_narrow torch_narrow_copy torch_select_scatter
#' @members $select $narrow $narrow_copy $select_scatter
NULL

#' Take or replace a range with a step
#'
#' @description
#' * `$slice()` takes every `step`th position of a range along one dimension.
#' * `torch_slice_scatter()` gives a copy of `self` in which those positions are replaced by `src`.
#' * `$slice_inverse()` goes back from a slice to the whole tensor that it was taken from. It is
#'   seldom needed outside code that rewrites traced programs.
#'
#' Here **`start` counts from 0**. It is the number of positions to skip, so the range is
#' `seq(start + 1, end, by = step)` in R's terms. `[` and [torch_narrow()] count from 1, and are
#' usually clearer.
#'
#' @param self A tensor. For `$slice_inverse()`, it must be a view that `$slice()` took from `src`.
#' @param dim The dimension to slice.
#' @param start How many positions to skip. `NULL` skips none. A negative number counts from the
#'   end, so -2 starts at the last but one.
#' @param end The last position of the range, counted from 1. `NULL`, or a number past the end, goes
#'   to the end. A negative number leaves that many off the end.
#' @param step The distance between the positions that are taken. It must be at least 1.
#' @param src For `torch_slice_scatter()`, the new values, in exactly the shape of the slice. For
#'   `$slice_inverse()`, the whole tensor.
#' @return A tensor with the dtype of `self`. `$slice()` gives a view that shares memory with
#'   `self`, in which only the size of `dim` differs. `torch_slice_scatter()` gives a new tensor of
#'   the shape of `self`. `$slice_inverse()` gives a view of the shape of `src`.
#' @examplesIf torch_is_installed()
#' v <- torch_tensor(c(10, 20, 30, 40, 50))
#'
#' # The same as v[2:4]
#' middle <- v$slice(dim = 1, start = 1, end = 4)
#' middle
#' middle$slice_inverse(v, dim = 1, start = 1, end = 4)
#'
#' v$slice(step = 2)
#' torch_slice_scatter(v, torch_zeros(3), step = 2)
#' @seealso [tensor_indexing] and [torch_select_scatter()].
#' @concept indexing
#' @name torch_slice_scatter
#' @members torch_slice_scatter $slice $slice_scatter $slice_inverse
NULL

#' Sliding windows, and views with chosen strides
#'
#' @description
#' A dense tensor is a block of memory and a rule for reading it. The rule has a stride for each
#' dimension, which is how many elements to move in memory for one step along it. These make views
#' with a new rule.
#'
#' * `$unfold()` gives the windows that slide along one dimension. Use it for rolling statistics, or
#'   to cut a series into overlapping pieces.
#' * `torch_as_strided()` gives a view with any shape and strides. `$as_strided_()` changes the
#'   tensor in place.
#' * `torch_as_strided_scatter()` gives a copy of `self` in which the elements of such a view are
#'   replaced by `src`.
#'
#' @details
#' Element `[i, j]` of a strided view is at the place
#' `storage_offset + (i - 1) * stride[1] + (j - 1) * stride[2]` in memory, counted from 0. That is
#' the memory behind `self`, whatever strides `self` has. A new matrix is usually stored row by row,
#' unlike one of R's. Check with `$stride()`, or call `$contiguous()` first.
#'
#' Windows that overlap share their elements. Call `$clone()` on such a view before you change it in
#' place.
#'
#' @param self A tensor.
#' @param dimension The dimension to slide along. It **counts from 0**, so 0 is the first. -1 is the
#'   last.
#' @param size For `$unfold()`, the length of a window. For the others, the shape of the view.
#' @param step The distance from the start of one window to the start of the next.
#' @param stride A stride for each dimension of the view. None may be negative, and the view must
#'   stay inside the memory.
#' @param storage_offset How many elements of the memory come before the first of the view. `NULL`
#'   starts where `self` does.
#' @param src The new values, a tensor of shape `size`.
#' @return A tensor with the dtype of `self`. `torch_as_strided_scatter()` gives a new one of the
#'   shape of `self`, and the others give views.
#'
#'   `$unfold()` adds a last dimension of length `size`, which runs along each window. The size `n`
#'   of `dimension` becomes the number of windows, `(n - size) %/% step + 1`. Elements that do not
#'   fill a last window are left out.
#' @examplesIf torch_is_installed()
#' v <- torch_tensor(c(1, 2, 3, 4, 5))
#' windows <- v$unfold(dimension = 0, size = 3, step = 1)
#' windows
#'
#' # A rolling mean
#' windows$mean(dim = 2)
#'
#' # The same windows, from strides
#' torch_as_strided(v, size = c(3, 3), stride = c(1, 1))
#'
#' # Replace the second element and the fourth
#' torch_as_strided_scatter(v, torch_zeros(2), size = 2, stride = 2, storage_offset = 1)
#' @seealso [nnf_unfold()] for the patches of images, and [torch_reshape()].
#' @concept reshaping
#' @name torch_as_strided
#' @members torch_as_strided torch_as_strided_scatter
#' @members $unfold $as_strided $as_strided_ $as_strided_scatter
NULL

#' Resize a tensor in place
#'
#' @description
#' `$resize_()` gives a tensor a new shape, which may hold more or fewer elements. `$resize_as_()`
#' gives it the shape of another tensor. They are for reusing a buffer that you will overwrite. To
#' rearrange values, use [torch_reshape()].
#'
#' @details
#' The elements keep their order in memory, and fill the new shape row by row. They do not keep
#' their rows and columns. If the tensor grows, the added elements hold whatever was in that memory,
#' so set them before you read them.
#'
#' @param self A dense tensor that does not require a gradient.
#' @param size The new shape, as one vector.
#' @param the_template A tensor. Only its shape is used.
#' @param memory_format The order of the result in memory, such as [torch_contiguous_format()].
#'   `NULL` lays a new shape out row by row.
#' @return `self`, with the new shape and the same dtype.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(1:6)
#' x$resize_(c(2, 2))
#'
#' buffer <- torch_empty(0)
#' buffer$resize_as_(torch_ones(2, 3))$fill_(7)
#' @seealso [torch_narrow()] to keep some rows or columns, and [nnf_pad()] to add some.
#' @concept reshaping
#' @name tensor_resize
#' @members $resize_ $resize_as_
NULL
