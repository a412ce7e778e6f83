#' Sums, products and means
#'
#' @description
#' These reduce a tensor to one number, or reduce it along some of its dimensions.
#'
#' * `torch_sum()` adds the elements up, and `torch_prod()` multiplies them.
#' * `torch_mean()` divides their sum by their number.
#' * `torch_nansum()` and `torch_nanmean()` leave out each `NaN`, as `na.rm = TRUE` does in R.
#'
#' @details
#' The dimension that you name is the one that disappears. So for a matrix, `dim = 1` gives one
#' value for each column, like [base::colSums()], and `dim = 2` gives one for each row.
#'
#' With no elements, a sum is 0, a product is 1 and a mean is `NaN`.
#'
#' @param self A tensor. `torch_mean()` needs floating or complex numbers, unless `dtype` is given.
#'   `torch_nanmean()` always needs floating numbers, and `torch_nansum()` takes no complex ones.
#' @param dim The dimension to reduce, or a vector of several. `torch_prod()` takes only one.
#'   Leave it out to reduce them all.
#' @param keepdim If `TRUE`, each reduced dimension stays, with size 1. The result then broadcasts
#'   against `self`. For `torch_prod()`, give `dim` too.
#' @param dtype The dtype to convert `self` to first, such as `torch_double()` for more digits.
#' @return A tensor with the shape of `self` less the reduced dimensions. Its dtype is `dtype` if
#'   given, and otherwise that of `self`. Sums and products of integers and logicals are int64.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6)))
#' torch_sum(x)
#' torch_sum(x, dim = 1)
#' torch_prod(x, dim = 2)
#'
#' # Centre each row on its mean
#' x - torch_mean(x, dim = 2, keepdim = TRUE)
#'
#' # The same functions as methods
#' x$sum(dim = 2)
#'
#' readings <- torch_tensor(c(1, NaN, 3))
#' torch_nansum(readings)
#' torch_nanmean(readings)
#' @seealso [torch_cumsum()] for running sums, and [torch_var()] for the spread.
#' @concept summaries
#' @name torch_sum
#' @members torch_sum torch_prod torch_mean torch_nansum torch_nanmean
#' @members $sum $prod $mean $nansum $nanmean
NULL
