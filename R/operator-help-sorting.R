#' Sort a tensor
#'
#' @description
#' * `torch_sort()` puts the values in order along one dimension, and tells where each came from.
#' * `torch_argsort()` gives only those positions, like [base::order()].
#' * `torch_msort()` gives only the values, and always sorts upwards along the first dimension.
#'
#' Each row or column of a matrix is sorted by itself, so the rows do not stay together. To order
#' whole rows by one column, index the matrix with that column's `torch_argsort()`.
#'
#' @details
#' `NaN` counts as larger than every number. It is kept, whereas [base::sort()] drops it.
#'
#' Equal values may come in any order, which is not so with `order()`. To keep their order, call
#' `torch_sort()` with `stable = TRUE`.
#'
#' @param self A tensor. It cannot be complex.
#' @param dim The dimension to sort along. The default is the last, which sorts each row of a
#'   matrix.
#' @param descending If `TRUE`, the largest value comes first.
#' @param stable If `TRUE`, equal values stay in their original order. Left out, it is `FALSE`.
#' @return `torch_sort()` gives a list of two tensors with the shape of `self`. The first holds the
#'   sorted values, in the dtype of `self`. The second holds their positions in `self`, as int64.
#'   `torch_msort()` gives just the values, and `torch_argsort()` just the positions.
#' @examplesIf torch_is_installed()
#' torch_sort(torch_tensor(c(30, 10, 20)))
#'
#' x <- torch_tensor(rbind(c(3, 9, 4), c(8, 1, 2)))
#' x$sort(descending = TRUE)[[1]] # each row
#' torch_msort(x) # each column
#'
#' # Order whole rows by the second column
#' x[torch_argsort(x[, 2]), ]
#' @seealso [torch_topk()] if you need only the first few, and [torch_searchsorted()].
#' @concept sorting and counting
#' @name torch_sort
#' @members torch_sort torch_argsort torch_msort $sort $argsort $msort
NULL

#' The k largest values, or the k-th smallest
#'
#' @description
#' * `torch_topk()` gives the `k` largest values along a dimension, like
#'   `sort(x, decreasing = TRUE)[1:k]`.
#' * `torch_kthvalue()` gives the one value that is `k`-th from the smallest, like `sort(x)[k]`.
#'
#' Both also tell where the values are.
#'
#' @details
#' `NaN` counts as larger than every number. If values tie, the position may be that of any of them.
#'
#' @param self A tensor of integers or floating numbers.
#' @param k For `torch_topk()`, how many values to take. For `torch_kthvalue()`, the rank, where 1
#'   is the smallest. It cannot exceed the size of the dimension `dim`.
#' @param dim The dimension to search along. The default is the last, which searches each row of a
#'   matrix.
#' @param largest If `FALSE`, take the `k` smallest values instead.
#' @param sorted If `TRUE`, the most extreme value comes first. If `FALSE`, they come in any order.
#' @param keepdim If `TRUE`, the dimension `dim` stays, with size 1.
#' @return A list of two tensors: the values, in the dtype of `self`, and their positions, as int64.
#'   For `torch_topk()`, both have the shape of `self` with size `k` along `dim`. For
#'   `torch_kthvalue()`, that dimension is dropped.
#' @examplesIf torch_is_installed()
#' # The two likeliest classes, for each of two observations
#' scores <- torch_tensor(rbind(c(0.1, 0.5, 0.3, 0.1), c(0.6, 0.1, 0.1, 0.2)))
#' torch_topk(scores, k = 2)
#'
#' times <- torch_tensor(c(12, 9, 15, 10))
#' times$topk(2, largest = FALSE)[[1]]
#' torch_kthvalue(times, k = 2)
#' @seealso [torch_sort()], [torch_max()] and [torch_quantile()].
#' @concept sorting and counting
#' @name torch_topk
#' @members torch_topk torch_kthvalue $topk $kthvalue
NULL

#' Find the interval that each value falls in
#'
#' @description
#' For each value, `torch_bucketize()` counts the boundaries that are smaller than it. So the result
#' counts from **0**: it is 0 for a value below them all, and `n` for one above all `n` of them.
#' Add 1 to use it as an index, or as the position at which to insert the value.
#'
#' `torch_searchsorted()` does the same, with the boundaries as its first argument. It can also use
#' different boundaries for each row.
#'
#' With `right = TRUE`, both agree with [base::findInterval()]. The default corresponds to its
#' `left.open = TRUE`.
#'
#' @param self The values to place: a tensor, a vector or one number.
#' @param boundaries A tensor with one dimension, in increasing order. The order is not checked.
#' @param sorted_sequence A tensor of boundaries that increase along its last dimension. The order
#'   is not checked. If it has other dimensions, `self` must start with the same ones, and each row
#'   of `self` is looked up in its own row of boundaries.
#' @param out_int32 If `TRUE`, the result is int32.
#' @param right If `TRUE`, a boundary that equals the value is counted too. The value then goes in
#'   the interval to the right of that boundary.
#' @param side Another way to give `right`: `"left"` for `FALSE`, or `"right"` for `TRUE`.
#' @param sorter If `sorted_sequence` is not in order, the positions that would sort it, as
#'   [torch_argsort()] gives them.
#' @return An int64 tensor with the shape of `self`. Its values run from 0 to the number of
#'   boundaries.
#' @examplesIf torch_is_installed()
#' limits <- torch_tensor(c(18, 65))
#' ages <- torch_tensor(c(7, 18, 40, 70))
#' torch_bucketize(ages, limits)
#'
#' # With right = TRUE, 18 goes in the upper group
#' group <- torch_bucketize(ages, limits, right = TRUE)
#' c("child", "adult", "senior")[as.integer(group) + 1]
#'
#' # Other boundaries for each row
#' boundaries <- torch_tensor(rbind(c(1, 2, 3), c(2, 4, 6)))
#' torch_searchsorted(boundaries, torch_tensor(rbind(2.5, 2.5)))
#' @seealso [torch_histogram()] to count the values in each interval, and [torch_sort()].
#' @concept sorting and counting
#' @name torch_searchsorted
#' @members torch_searchsorted torch_bucketize
NULL
