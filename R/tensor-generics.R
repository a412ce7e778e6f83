#' Base R functions on tensors
#'
#' @description
#' R's operators and many of its functions work on tensors as they do on arrays. You can write
#' `x + 1`, `sqrt(x)`, `mean(x)` or `t(x)`.
#'
#' They take R's arguments, not those of the `torch_` function of the same name. Where the order
#' of the elements matters, they go column by column, as R does. They treat a tensor with one
#' dimension, or none, as a vector. Functions such as `is.na()` and `sort()` treat `NaN` as `NA`,
#' and so does `na.rm`.
#'
#' This holds for the *generic* functions listed here. `vignette("tensors", package = "torch")`
#' says what to use in place of others, such as `apply()`, `ifelse()` and `sd()`.
#'
#' @section Functions that give a tensor:
#' The result is on the same device, and gradients flow through it.
#'
#' * Operators: `+`, `-`, `*`, `/`, `^`, `%%`, `%/%`, the comparisons, `&`, `|` and `!`.
#' * Mathematics: the [groups][base::groupGeneric] Math and Complex, such as `exp()`, `round()` and
#'   `Re()`.
#' * Summaries: `sum()`, `prod()`, `min()`, `max()`, `range()`, `all()`, `any()`, `mean()`,
#'   `weighted.mean()`, `median()`, `quantile()` and `rowsum()`.
#' * Columns and series: `scale()`, `diff()`, `diffinv()` and `kernapply()`.
#' * Rearranging: `t()`, `aperm()`, `cbind()`, `rbind()`, `rep()`, `rev()`, `head()`, `tail()`,
#'   `subset()`, `split()`, `split<-`, `dim<-` and `length<-`.
#' * Order: `sort()`, `sort_by()`, `unique()` and `duplicated()`.
#' * Missing values: `is.na()`, `is.nan()`, `is.finite()`, `is.infinite()`, `is.na<-`, `na.omit()`,
#'   `na.exclude()` and `na.fail()`.
#' * Matrices: `solve()`, `chol()` and `determinant()`. Also `%*%` from R 4.3, and `crossprod()` and
#'   `tcrossprod()` from R 4.4.
#'
#' `sum()`, `prod()`, `min()`, `max()`, `range()`, `all()`, `any()` and `mean()` also take `dim` and
#' `keepdim`, which mean what they do in [torch_sum()].
#'
#' The results of `t()`, `aperm()`, `head()`, `tail()`, `Re()`, `Im()`, `Conj()` and `dim<-` may
#' share memory with the tensor, as slices do. `+x` and `na.fail(x)` give `x` itself. Call
#' `$clone()` on such a result before you change it in place.
#'
#' @section Functions that give R values:
#' `dim()` and `length()` give the shape and the number of elements.
#'
#' Conversions such as `as.vector()`, `as.list()`, `as.character()` and `as.data.frame()` copy the
#' values to R. So do `summary()`, `anyNA()`, `cut()`, `qr()`, plots, statistical tests and the
#' functions for time series. No gradient flows through any of these.
#'
#' `all.equal()` compares shapes and values, and allows for rounding. Its default `tolerance` is
#' `sqrt(eps)`, where `eps` is the [precision][torch_finfo()] of the coarser dtype. That is about
#' 0.0003 for float32. For float64 it is R's own default.
#'
#' @section Differences from arrays:
#' * The operators do not recycle, but [broadcast][torch_operators]. So a vector that you add to a
#'   matrix goes along each row, not down the columns.
#' * `c()` and `unlist()` collect tensors in a list. Use [torch_cat()] to join them.
#' * `is.numeric()`, `is.matrix()` and `is.array()` are `FALSE`.
#' * Elements, rows and columns have no names.
#' * A comparison never gives `NA`. With `NaN`, `!=` is `TRUE` and the others are `FALSE`.
#' * `if ()` cannot test a tensor. Use `$item()`, as in `if (sum(x)$item() > 0)`.
#' * A tensor with no dimensions gets the shape `(1)` when an R value is on the left of an operator,
#'   as in `2 * sum(x)`. So it does with an R value on the right of a comparison, `&` or `|`.
#' * `cumsum()` runs down the first dimension and keeps the shape. But `cumprod()`, `cummax()` and
#'   `cummin()` give one vector of all the elements, as in R.
#' * `%*%` is [torch_matmul()].
#' * `format(x)` gives the dtype and the shape. With any other argument, it formats the values.
#' * `solve()` refuses a matrix that is singular at the precision of its dtype, unless `tol = 0`.
#'
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(3, 1), c(2, 5)))
#'
#' # These give tensors
#' sqrt(x) + 1
#' mean(x, dim = 1)
#' cbind(1, t(x))
#' quantile(x, c(0.25, 0.75))
#'
#' # These give R values
#' as.vector(x)
#' summary(x)
#' all.equal(sqrt(x)^2, x)
#'
#' # 10 goes to the first column and 20 to the second
#' x + c(10, 20)
#' @seealso [tensor_indexing] for `[`, [tensor_methods] for `$`, and [base::as.array()].
#' @concept properties and conversion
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
