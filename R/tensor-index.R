#' Indexing a tensor
#'
#' `[` counts from 1. A negative number counts from the end and excludes nothing. Dimensions that
#' are not mentioned are taken whole. `[<-` changes the tensor in place.
#'
#' | Index | Meaning |
#' |---|---|
#' | one number | That position. The dimension is dropped unless `drop = FALSE`. |
#' | `a:b`, `a:b:step`, `slc(a, b, step)` | A slice that includes both ends. |
#' | `N` | The last position, as in `2:N` or `N - 1`. |
#' | `..` | All the remaining dimensions. |
#' | `newaxis`, or `NULL` written out | A new dimension of size 1. |
#' | a vector or a tensor of signed integers | Those positions. |
#' | a logical vector or bool tensor | A mask of exactly the size that it covers. |
#' | a variable that holds `NULL` | No position, as in R. |
#'
#' Several vectors select every combination of their positions, as in R. `[<-` writes the elements
#' that `[` reads. To pair positions, use [torch_index()] and [torch_index_put_()].
#'
#' Numbers and forward slices give a view that shares memory with `x`; the others copy.
#'
#' @section Slices:
#' A slice that runs forwards stops at the end of its dimension. One that starts after its end, such
#' as `4:1`, `N:1` or `-1:-3`, runs backwards, and its positions must exist. Three kinds are empty
#' instead, as they are what is left when a count runs out:
#' * `1:0`;
#' * one that starts past the end and ends at or past it, such as `6:5` of five elements;
#' * one from a positive start to a negative end before it, such as `2:-2` of two elements.
#'
#' @section A variable named N:
#' If you have a variable `N`, an index means that variable. The exception is the end of a slice, as
#' in `x[1:N]`, which could mean either. That is an error unless both select the same elements.
#' Write `x[1:(N)]` for your variable, or `x[1:-1]` for the end. Code in a package never sees a
#' global `N`. An index `..` or `newaxis` is an error if a variable of that name holds an index.
#'
#' @section Sparse tensors:
#' `[` copies from a sparse tensor. The result keeps the layout if that can hold it, and is
#' otherwise COO. It is dense if no sparse dimension is left, or if an index has several dimensions.
#' `[<-` needs a dense tensor.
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
#' x[N:1, 1]
#' x[c(1, 3), c(2, 4)] <- 0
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
