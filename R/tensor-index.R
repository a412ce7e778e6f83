#' Select and replace elements of a tensor
#'
#' @description
#' `x[...]` selects a part of a tensor, and `x[...] <- value` overwrites that part in place.
#' Positions count from 1. `slc()` makes a slice that you can keep in a variable.
#'
#' | Index | Selects |
#' |---|---|
#' | Nothing, as in `x[, 1]` | The whole dimension. |
#' | One number | That position. The dimension is dropped, unless `drop = FALSE`. |
#' | `a:b`, `slc(a, b)` | A slice: the positions from `a` to `b`, both included. |
#' | `a:b:step`, `slc(a, b, step)` | A slice that moves `step` positions at a time. |
#' | `N` | The last position, as in `2:N` or `N - 1`. |
#' | `..` | All the dimensions that the other indices leave. |
#' | `newaxis`, or `NULL` written out | A new dimension of size 1. |
#' | A vector, or a tensor of signed integers | Those positions, in that order. |
#' | A logical vector or a bool tensor | The positions at which this *mask* is `TRUE`. |
#' | A variable that holds `NULL` | No position, as in R. |
#'
#' @section Differences from R's arrays:
#' * A negative number counts from the end, and leaves nothing out. `x[-1]` is the last element of
#'   a vector.
#' * Dimensions that you do not mention are taken whole. For a matrix, `x[2]` is the second row.
#' * A mask is not recycled. It must have exactly the shape of the dimensions that it covers. A mask
#'   over several dimensions picks the elements row by row.
#' * A position of 0 or `NA` is an error. But a slice may start or end at 0, which is skipped.
#' * A matrix of positions does not pick pairs of a row and a column. Like a vector, it selects
#'   along one dimension, and its own dimensions replace that one.
#' * The value that you assign is not recycled, but [broadcast][torch_operators]. So
#'   `x[, 1:2] <- c(10, 20)` puts 10 in the first column and 20 in the second.
#' * `[<-` changes the tensor for every variable that holds it, and keeps its dtype. So an integer
#'   tensor drops the fraction of a number that you assign.
#'
#' Several vectors select every combination of their positions, as they do in R. `[<-` writes to the
#' same elements that `[` reads. To pick pairs of a row and a column instead, use [torch_index()]
#' and [torch_index_put_()].
#'
#' To assign to a parameter, or to another tensor that you made with `requires_grad = TRUE`, do so
#' inside [with_no_grad()].
#'
#' @section Slices:
#' A slice that runs forwards stops at the end of its dimension. So `x[2:100]` of five elements
#' gives the last four.
#'
#' `a:b` is a slice only if you write it inside the brackets. After `i <- 2:100`, `i` is a vector.
#' So `x[i]` gives a copy, and each of its positions must exist.
#'
#' A slice whose start comes after its end runs backwards, as `4:1`, `N:1` and `-1:-3` do. All its
#' positions must exist, except that an end of 0 stops at 1, as in R.
#'
#' Three kinds of slice are empty instead of running backwards. They are what you get when a range
#' that you compute has nothing left in it:
#'
#' * `1:0`, as from `1:n` when `n` is 0.
#' * A slice that starts past the last position, and ends at or past it. An example is `6:5` of five
#'   elements.
#' * A slice from a positive start to a negative end that lies before it. An example is `2:-2` of
#'   two elements.
#'
#' @section A variable named N:
#' If you have a variable `N` of your own, then `N` in an index means that variable.
#'
#' The exception is the end of a slice, as in `x[1:N]`, which could mean either. That is an error,
#' unless both meanings select the same elements. Write `x[1:(N)]` for your variable, or `x[1:-1]`
#' for the last position. Code in a package never sees an `N` in the global environment.
#'
#' Likewise, `..` or `newaxis` is an error if you have a variable of that name that holds an index.
#'
#' @section Sparse tensors:
#' `[` always copies from a sparse tensor. The result keeps the layout if that layout can hold it,
#' and is otherwise COO. It is dense if no sparse dimension is left, or if an index has several
#' dimensions.
#'
#' `[<-` needs a dense tensor.
#'
#' @param x A tensor.
#' @param ... The indices, from the first dimension on.
#' @param drop If `FALSE`, a single number keeps its dimension, with size 1.
#' @param value A tensor or R values, which are [broadcast][torch_operators] to the shape of the
#'   selection.
#' @param start,end The first and the last position of the slice, counted from 1. A negative one
#'   counts from the end.
#' @param step How many positions to move at a time.
#' @return `[` gives a tensor with the dtype of `x`. If you index only with single numbers and
#'   forward slices, it is a view that shares memory with `x`. Vectors, masks and backward slices
#'   give a copy. `slc()` gives an object of class `slice`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(1:4, 5:8, 9:12))
#' x[2, ]
#' x[2, , drop = FALSE]
#' x[2:N, -1] # The last column, from the second row on
#' x[N:1, 1]
#' x[x > 9]
#'
#' odd <- slc(1, -1, step = 2)
#' x[, odd]
#'
#' images <- torch_zeros(8, 3, 5, 5)
#' images[.., 1]$shape
#' images[, newaxis]$shape
#'
#' # Overwrite the four corners
#' x[c(1, 3), c(1, 4)] <- 0
#' x
#'
#' # A row is a view, so changing it changes x
#' row <- x[2, ]
#' row[1] <- 100
#' x
#' @seealso [torch_index_select()], [torch_gather()] and `vignette("tensors", package = "torch")`.
#' @concept indexing
#' @name tensor_indexing
#' @export
`[.torch_tensor` <- function(x, ..., drop = TRUE) .External2(ffi_index, x, drop)

#' @rdname tensor_indexing
#' @export
`[<-.torch_tensor` <- function(x, ..., drop = TRUE, value) {
  # In a trace, a stand-in for `[<-` is the caller.
  if (tracer$is_on || is_r_itself(parent.frame())) {
    refuse_base_callers("diag<-")
    if (!is.null(base_caller(c("replace", "ave")))) {
      return(replaced_elements(x, ..., value = value))
    }
  }
  .External2(ffi_index_put, x, drop, value)
}

#' @rdname tensor_indexing
#' @export
slc <- function(start, end, step = 1) {
  structure(list(start = start, end = end, step = step), class = "slice")
}
