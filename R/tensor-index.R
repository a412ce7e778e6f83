#' Indexing a tensor
#'
#' `[` counts from 1. A negative number counts from the end and excludes nothing. Dimensions that
#' are not mentioned are taken whole. `[<-` changes the tensor in place.
#'
#' | Index | Meaning |
#' |---|---|
#' | one number | That position. The dimension is dropped unless `drop = FALSE`. |
#' | `a:b`, `a:b:step`, `slc(a, b, step)` | A slice that includes both ends; `N` is the end. |
#' | `..` | All the remaining dimensions. |
#' | `newaxis`, `NULL` | A new dimension of size 1. |
#' | a vector or int64 tensor | Those positions. |
#' | a logical vector or bool tensor | A mask of exactly the size that it covers. |
#'
#' Numbers and slices give a view that shares memory with `x`; the others copy. In reading, several
#' vectors act independently, as in R. In assigning, they are paired element by element.
#'
#' @param x A tensor.
#' @param ... Indices.
#' @param drop Whether a single number drops its dimension.
#' @param value A tensor or R values, broadcast to the selection.
#' @param start,end,step Single numbers.
#' @return A tensor. `slc()` gives a slice that can be kept in a variable.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(matrix(1:12, 3))
#' x[2:N, -1]
#' x[1, ] <- 0
#' @name tensor_indexing
#' @export
`[.torch_tensor` <- function(x, ..., drop = TRUE) .External2(ffi_index, x, drop)

#' @rdname tensor_indexing
#' @export
`[<-.torch_tensor` <- function(x, ..., value) .External2(ffi_index_put, x, value)

#' @rdname tensor_indexing
#' @export
slc <- function(start, end, step = 1) {
  structure(list(start = start, end = end, step = step), class = "slice")
}
