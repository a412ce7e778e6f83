#' Variance and standard deviation
#'
#' @description
#' * `torch_var()` gives the variance, `sum((x - mean(x))^2) / (n - 1)` for `n` values.
#' * `torch_std()` gives the standard deviation, which is its square root, like [stats::sd()].
#' * `torch_var_mean()` and `torch_std_mean()` give the mean as well.
#'
#' Unlike [stats::var()], `torch_var()` does not turn a matrix into covariances. Use [torch_cov()]
#' for those.
#'
#' @details
#' The variance of a single value is `NaN`, with a warning, unless `unbiased = FALSE`.
#'
#' @param self A tensor of floating or complex numbers.
#' @param dim The dimension to reduce, or a vector of several. For a matrix, `dim = 1` gives one
#'   value for each column. Leave it out to reduce them all.
#' @param unbiased If `TRUE`, divide by `n - 1`, as R does. If `FALSE`, divide by `n`.
#' @param keepdim If `TRUE`, each reduced dimension stays, with size 1.
#' @return A tensor with the dtype of `self`, and its shape less the reduced dimensions. The spread
#'   of complex numbers is real. `torch_var_mean()` and `torch_std_mean()` give a list of two
#'   tensors: the spread, then the mean.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(cbind(c(1, 2, 3), c(10, 30, 50)))
#' torch_var(x, dim = 1)
#' torch_std(x, dim = 1)
#' torch_var_mean(x, dim = 1, unbiased = FALSE)
#'
#' # Standardize each column, as scale() does
#' moments <- torch_std_mean(x, dim = 1, keepdim = TRUE)
#' (x - moments[[2]]) / moments[[1]]
#' @seealso [torch_mean()], and [torch_quantile()].
#' @concept summaries
#' @name torch_var
#' @members torch_var torch_std torch_var_mean torch_std_mean $var $std
NULL

#' Median and most frequent value
#'
#' @description
#' * `torch_median()` gives the middle value. With an even number of values, it gives the lower of
#'   the two in the middle. [stats::median()] gives their mean, as `torch_quantile(x, 0.5)` does.
#' * `torch_nanmedian()` leaves out each `NaN` first. For `torch_median()`, one `NaN` makes the
#'   result `NaN`.
#' * `torch_mode()` gives the value that occurs most often. If several tie, it gives the smallest.
#'   It has nothing to do with [base::mode()].
#'
#' @param self A tensor of integers or floating numbers.
#' @param dim The one dimension to reduce. If you leave it out, a median is that of all the
#'   elements, but `torch_mode()` works along the last dimension.
#' @param keepdim If `TRUE`, the dimension `dim` stays, with size 1. For a median, give `dim` too.
#' @return A median without `dim` is a tensor with no dimensions and the dtype of `self`.
#'
#'   Otherwise you get a list of two tensors, with the shape of `self` less the dimension `dim`. The
#'   first holds the values, and the second their positions, as int64. If a value occurs more than
#'   once, its position may be that of any occurrence.
#' @examplesIf torch_is_installed()
#' # 2, where median() gives 3
#' torch_median(torch_tensor(c(1, 2, 4, 7)))
#' torch_nanmedian(torch_tensor(c(1, NaN, 4, 7)))
#'
#' # The median of each row, and the column that it is in
#' x <- torch_tensor(rbind(c(3, 9, 4), c(8, 1, 2)))
#' x$median(dim = 2)
#'
#' votes <- torch_tensor(c(2L, 3L, 3L, 1L, 3L))
#' torch_mode(votes)[[1]]
#' @seealso [torch_quantile()], [torch_kthvalue()], and [torch_unique()] to count every value.
#' @concept summaries
#' @name torch_median
#' @members torch_median torch_nanmedian torch_mode $median $nanmedian $mode
NULL

#' Quantiles
#'
#' @description
#' `torch_quantile()` gives the value below which a fraction `q` of the data lie. By default it
#' agrees with [stats::quantile()]. One `NaN` in the data makes the result `NaN`.
#'
#' `torch_nanquantile()` leaves out each `NaN`, as `na.rm = TRUE` does.
#'
#' @details
#' Among `n` sorted values, the quantile is at position `1 + q * (n - 1)`. That position often falls
#' between two values, and `interpolation` says what to do then.
#'
#' libtorch refuses to take a quantile of more than `2^24` values, which is about 16.8 million.
#'
#' @param self A float32 or float64 tensor.
#' @param q A probability from 0 to 1, or a vector of them. If it is a tensor, it must have the
#'   dtype of `self`.
#' @param dim The one dimension to reduce. `NULL` uses all the elements.
#' @param keepdim If `TRUE`, the reduced dimension stays, with size 1.
#' @param interpolation `"linear"` interpolates, so position 2.25 is a quarter of the way from the
#'   second value to the third. `"lower"`, `"higher"` and `"nearest"` pick one of the two.
#'   `"midpoint"` takes their mean.
#' @return A tensor with the dtype of `self`, and its shape less the dimension `dim`. If `q` is a
#'   vector, the result has an extra first dimension, with one entry for each probability.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2, 4, 7))
#' torch_quantile(x, c(0.25, 0.5, 0.75))
#' torch_quantile(x, 0.5, interpolation = "higher")
#'
#' # The median of each row, in spite of a missing reading
#' readings <- torch_tensor(rbind(c(1, NaN, 3), c(4, 5, 9)))
#' torch_nanquantile(readings, 0.5, dim = 2)
#' @seealso [torch_median()], [torch_kthvalue()] and [torch_sort()].
#' @concept summaries
#' @name torch_quantile
#' @members torch_quantile torch_nanquantile $quantile $nanquantile
NULL

#' Covariance and correlation matrices
#'
#' @description
#' `torch_cov()` gives the covariance of each pair of variables. `torch_corrcoef()` gives their
#' Pearson correlation.
#'
#' Here each **row** is a variable and each column is an observation. R has it the other way round,
#' so `torch_cov(x)` corresponds to `cov(t(x))`, and `torch_corrcoef(x)` to `cor(t(x))`.
#'
#' @param self A matrix of `p` variables by `n` observations, or a vector for one variable.
#' @param correction The sums of products are divided by `n - correction`. So 1 gives the unbiased
#'   estimate, as in R, and 0 gives the plain mean.
#' @param fweights How many times each observation occurred: `n` integers, such as `c(1L, 2L, 1L)`.
#'   By default, each occurred once.
#' @param aweights How much each observation matters: `n` floating numbers, none negative. They act
#'   as `wt` does in [stats::cov.wt()]. By default, all matter equally.
#' @return A tensor of shape `(p, p)`, or with no dimensions for one variable. It has the dtype of
#'   `self`, except that integers give the default floating dtype.
#' @examplesIf torch_is_installed()
#' data <- cbind(height = c(1, 2, 3), weight = c(2, 4, 9))
#' x <- torch_tensor(data)$t()
#' torch_cov(x)
#' cov(data)
#' torch_corrcoef(x)
#'
#' # As if the second observation had been made twice
#' x$cov(fweights = c(1L, 2L, 1L))
#' @seealso [torch_var()], and [torch_cosine_similarity()].
#' @concept summaries
#' @name torch_cov
#' @members torch_cov torch_corrcoef $cov $corrcoef
NULL

#' Are all or any elements true, and how many?
#'
#' @description
#' * `torch_all()` tells whether every element is true, like [base::all()].
#' * `torch_any()` tells whether at least one is, like [base::any()].
#' * `torch_count_nonzero()` counts the true elements, like `sum(x != 0)`.
#'
#' Every number but zero counts as true, and that includes `NaN`.
#'
#' @details
#' With no elements, `torch_all()` is true and `torch_any()` is false.
#'
#' The answer is a tensor. Call `$item()` on it to get an R value for `if`.
#'
#' @param self A tensor, usually the bool result of a comparison.
#' @param dim The dimension to reduce, or a vector of several. For a matrix, `dim = 2` gives one
#'   answer for each row. `NULL` reduces them all.
#' @param keepdim If `TRUE`, each reduced dimension stays, with size 1.
#' @return A tensor with the shape of `self` less the reduced dimensions. A count is int64.
#'   `torch_all()` and `torch_any()` give bool, except that uint8 input gives uint8.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(3, 0, 4), c(8, 1, 2)))
#' torch_all(x > 0, dim = 2)
#' torch_count_nonzero(x, dim = 2)
#'
#' if (torch_any(x > 5)$item()) print("Some values are over 5")
#' @seealso [torch_nonzero()] for where the true elements are, and [torch_allclose()] to compare two
#'   tensors.
#' @concept summaries
#' @name torch_all
#' @members torch_all torch_any torch_count_nonzero $all $any $count_nonzero
NULL

#' Logarithm of a sum of exponentials
#'
#' @description
#' `torch_logsumexp()` computes `log(sum(exp(x)))` along some dimensions. It stays accurate where
#' `exp(x)` itself would overflow to `Inf` or round to 0. Use it to add up probabilities that are
#' stored as logarithms. `torch_special_logsumexp()` is another name for it.
#'
#' `torch_logcumsumexp()` is the running version, `log(cumsum(exp(x)))`.
#'
#' @param self A tensor. `torch_logcumsumexp()` does not take integers.
#' @param dim The dimension to sum along. All but `torch_logcumsumexp()` also take a vector of
#'   several.
#' @param keepdim If `TRUE`, each reduced dimension stays, with size 1.
#' @return A tensor with the shape of `self` less the reduced dimensions. `torch_logcumsumexp()`
#'   keeps the whole shape. The dtype is that of `self`, except that integers give the default
#'   floating dtype.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1000, 1000))
#' x$exp()$sum()$log() # overflows
#' torch_logsumexp(x, dim = 1) # 1000 + log(2)
#' torch_special_logsumexp(x, dim = 1)
#'
#' # Cumulative probabilities, computed on the log scale
#' log_p <- torch_tensor(c(0.2, 0.3, 0.5))$log()
#' torch_logcumsumexp(log_p, dim = 1)$exp()
#' @seealso [torch_logaddexp()] for two tensors, and [nnf_log_softmax()].
#' @concept summaries
#' @name torch_logsumexp
#' @members torch_logsumexp torch_special_logsumexp torch_logcumsumexp $logsumexp $logcumsumexp
NULL

#' Sum a tensor down to a smaller shape
#'
#' @description
#' `$sum_to_size()` adds up elements until the tensor has the shape `size`. It sums over just those
#' dimensions that broadcasting would add or stretch, to get from `size` to the tensor's shape.
#'
#' It is useful in a hand-written backward function. If an input was broadcast, this brings its
#' gradient back to the input's shape.
#'
#' @param self A tensor.
#' @param size The shape wanted, as a vector. It must broadcast to the shape of `self`.
#' @return A tensor of shape `size`, with the dtype of `self`. Sums of integers and logicals are
#'   int64. If `self` already has that shape, the result shares its memory.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6)))
#' x$sum_to_size(3) # the sum of each column
#' x$sum_to_size(c(2, 1)) # the sum of each row
#' @seealso [torch_sum()], and [torch_broadcast_to()] for the other direction.
#' @concept summaries
#' @name tensor_sum_to_size
#' @members $sum_to_size
NULL
