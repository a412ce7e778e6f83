#' Base R on tensors
#'
#' The generics of base R and stats work on tensors as they do on arrays. They take R's arguments
#' and go through the elements column by column. A tensor with one dimension, or none, is a vector.
#' `NaN` stands for `NA`.
#'
#' @section Generics that give a tensor:
#' The result is on the same device and keeps the graph.
#' * The operators, and the groups [Math][groupGeneric], Summary and Complex.
#' * `mean()`, `weighted.mean()`, `median()`, `quantile()`, `rowsum()`, `scale()`, `diff()`,
#'   `diffinv()`, `kernapply()`.
#' * `t()`, `aperm()`, `cbind()`, `rbind()`, `rep()`, `rev()`, `head()`, `tail()`, `subset()`,
#'   `split()`, `split<-`, `dim<-`, `length<-`.
#' * `sort()`, `sort_by()`, `unique()`, `duplicated()`.
#' * `is.na()`, `is.nan()`, `is.finite()`, `is.infinite()`, `is.na<-`, `na.omit()`,
#'   `na.exclude()`, `na.fail()`.
#' * `solve()`, `chol()`, `determinant()`, `%*%` from R 4.3, and `crossprod()` and `tcrossprod()`
#'   from R 4.4.
#'
#' `sum()`, `prod()`, `min()`, `max()`, `range()`, `all()`, `any()` and `mean()` also take `dim` and
#' `keepdim`. `t()`, `aperm()`, `head()`, `tail()`, `Re()`, `Im()` and `dim<-` may share memory with
#' the tensor, as slices do.
#'
#' @section Generics that give R values:
#' Conversions such as `as.vector()`, `as.list()`, `as.character()` and `as.data.frame()` copy the
#' values to R. So do `summary()`, `anyNA()`, `cut()`, `qr()`, plots, statistical tests and the
#' functions for time series.
#'
#' `all.equal()` compares shapes and values. Its default `tolerance` is the square root of the
#' [precision][torch_finfo()] of the coarser dtype, which for float64 is R's own.
#'
#' @section Differences from arrays:
#' * `c()` and `unlist()` collect tensors in a list. [torch_cat()] joins them.
#' * `is.numeric()`, `is.matrix()` and `is.array()` are `FALSE`. Elements have no names.
#' * `cumsum()` runs down the first dimension, and `%*%` is [torch_matmul()].
#' * `format(x)` gives the dtype and shape. With any other argument it formats the values.
#' * `solve()` refuses a matrix that is singular at the precision of its dtype, unless `tol = 0`.
#'
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(3, 1), c(2, 5)))
#' cbind(1, t(x))
#' quantile(x, c(0.25, 0.75))
#' summary(x)
#' @name tensor_generics
NULL

# One method for each operator, because dispatch on a group looks for these names first.

#' @export
`+.torch_tensor` <- function(e1, e2) if (missing(e2)) e1 else .Call(ffi_arithmetic, "+", e1, e2)

#' @export
`-.torch_tensor` <- function(e1, e2) {
  if (missing(e2)) aten("neg", e1) else .Call(ffi_arithmetic, "-", e1, e2)
}

#' @export
`*.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "*", e1, e2)

#' @export
`/.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "/", e1, e2)

#' @export
`^.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "^", e1, e2)

#' @export
`%%.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "%%", e1, e2)

#' @export
`%/%.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "%/%", e1, e2)

#' @export
`==.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "==", e1, e2)

#' @export
`!=.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "!=", e1, e2)

#' @export
`<.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "<", e1, e2)

#' @export
`<=.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "<=", e1, e2)

#' @export
`>.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, ">", e1, e2)

#' @export
`>=.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, ">=", e1, e2)

#' @export
`&.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "&", e1, e2)

#' @export
`|.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "|", e1, e2)

#' @export
`!.torch_tensor` <- function(x) aten("logical_not", x)

# R refuses to choose where both operands have a method. It asks this from version 4.3 on.
#' @rawNamespace if (getRversion() >= "4.3.0") S3method(chooseOpsMethod, torch_tensor)
chooseOpsMethod.torch_tensor <- function(x, y, mx, my, cl, reverse) {
  inherits(y, c("integer64", "factor", "data.frame"))
}

#' @export
dim.torch_tensor <- function(x) tensor_fact(x, "shape")

#' @export
length.torch_tensor <- function(x) if (is_undefined_tensor(x)) 0L else tensor_fact(x, "numel")
