#' Running sums, products and extremes
#'
#' @description
#' Each element of the result summarizes the input up to that position, along one dimension.
#'
#' * `torch_cumsum()` gives running sums, like [base::cumsum()].
#' * `torch_cumprod()` gives running products.
#' * `torch_cummax()` and `torch_cummin()` give the largest and the smallest value so far, and where
#'   it was found.
#'
#' `$cumsum_()` and `$cumprod_()` change the tensor in place, so they keep its dtype.
#'
#' @details
#' After a `NaN`, every later value is `NaN`.
#'
#' @param self A tensor.
#' @param dim The dimension to run along. For a matrix, `dim = 1` runs down each column and
#'   `dim = 2` along each row. A vector needs `dim = 1`.
#' @param dtype The dtype to convert `self` to first, such as `torch_double()` for more digits.
#' @return A tensor with the shape of `self`. Its dtype is `dtype` if given, and otherwise that of
#'   `self`. Sums and products of integers and logicals are int64.
#'
#'   `torch_cummax()` and `torch_cummin()` give a list of two tensors with the shape of `self`: the
#'   values, then their positions as int64. If values tie, the position is that of the latest.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2, 3), c(4, 5, 6)))
#' torch_cumsum(x, dim = 2)
#' torch_cumprod(x, dim = 1)
#'
#' # The record high so far, and the day on which it was set
#' prices <- torch_tensor(c(5, 8, 6, 9, 4))
#' torch_cummax(prices, dim = 1)
#' torch_cummin(prices, dim = 1)[[1]]
#'
#' prices$cumsum_(1)
#' @seealso [torch_diff()] undoes a running sum. See also [torch_sum()] and [torch_logcumsumexp()].
#' @concept summaries
#' @name torch_cumsum
#' @members torch_cumsum torch_cumprod torch_cummax torch_cummin
#' @members $cumsum $cumsum_ $cumprod $cumprod_ $cummax $cummin
NULL

#' Differences between neighbours
#'
#' @description
#' `torch_diff()` subtracts each element from the next one, `x[i + 1] - x[i]`, like [base::diff()].
#' For a matrix it works along each row by default, whereas `diff()` works down each column.
#'
#' @param self A tensor. For a bool tensor, the result tells where neighbours differ.
#' @param n How many times to take differences. It is `differences` in `diff()`, not `lag`.
#' @param dim The dimension to work along.
#' @param prepend,append Tensors to join to the start and the end of `self` first. They must have
#'   its shape in every dimension but `dim`.
#' @return A tensor with the [common dtype][torch_operators] of `self` and what you joined on. Along
#'   `dim` it is shorter by `n`, and longer by what you joined on.
#' @examplesIf torch_is_installed()
#' squares <- torch_tensor(c(1, 4, 9, 16))
#' torch_diff(squares)
#' torch_diff(squares, n = 2)
#'
#' # With a 0 in front, it undoes a running sum
#' squares$cumsum(1)$diff(prepend = 0)
#' @seealso [torch_cumsum()], and [torch_gradient()] for slopes.
#' @concept summaries
#' @name torch_diff
#' @members torch_diff $diff
NULL

#' Slopes of sampled values
#'
#' @description
#' `torch_gradient()` estimates the derivative of a function from its values on a grid. It has
#' nothing to do with autograd: see [autograd_grad()] for that.
#'
#' With points `h` apart, the slope at an inner point is `(y[i + 1] - y[i - 1]) / (2 * h)`. With
#' uneven spacing, it is the slope of the parabola through the point and its two neighbours.
#'
#' @param self A tensor of the function's values.
#' @param spacing Where the values were taken. It is one of these:
#'   * `NULL`, for points that are 1 apart.
#'   * A number, for the step in every dimension.
#'   * An R vector, with one step for each dimension in `dim`.
#'   * A list of tensors, one for each dimension in `dim`, that hold the coordinates of the points.
#' @param dim The dimension to take slopes along, or a vector of several. `NULL` takes them all.
#' @param edge_order How to estimate the slope at the two ends. 1 uses the line through the two
#'   outermost points, and 2 the parabola through the three outermost.
#' @return A list with one tensor for each dimension in `dim`, even if there is only one. Each has
#'   the shape and the dtype of `self`. Integers give the default floating dtype.
#' @examplesIf torch_is_installed()
#' # The derivative of x^2 is 2 * x
#' x <- torch_tensor(c(0, 0.5, 1, 1.5))
#' torch_gradient(x^2, spacing = 0.5)[[1]]
#' torch_gradient(x^2, spacing = 0.5, edge_order = 2)[[1]]
#'
#' uneven <- torch_tensor(c(0, 1, 3, 4))
#' torch_gradient(uneven^2, spacing = list(uneven), edge_order = 2)[[1]]
#' @seealso [torch_diff()], and [torch_trapezoid()] for integrals.
#' @concept summaries
#' @name torch_gradient
#' @members torch_gradient
NULL

#' Area under sampled values
#'
#' @description
#' `torch_trapezoid()` estimates an integral by joining the points with straight lines. For `n`
#' points it is `sum(diff(x) * (y[-1] + y[-n]) / 2)`.
#'
#' `torch_cumulative_trapezoid()` gives the area so far at each point after the first.
#'
#' `torch_trapz()` computes the same as `torch_trapezoid()`, but its second argument is `dx`. Give
#' it `x` by name.
#'
#' @param y A tensor of the function's values.
#' @param x Where the values were taken: a vector with one number for each position along `dim`, or
#'   a tensor that broadcasts against `y`. It is not sorted for you, so a step backwards counts as
#'   negative area.
#' @param dx The distance between evenly spaced points. Give `x` or `dx`, not both.
#' @param dim The dimension to integrate along.
#' @return A tensor with the shape of `y` less the dimension `dim`. For
#'   `torch_cumulative_trapezoid()`, that dimension stays and is shorter by 1. Floating input keeps
#'   its dtype, and integers give the default floating dtype.
#' @examplesIf torch_is_installed()
#' time <- torch_tensor(c(0, 1, 3))
#' speed <- torch_tensor(c(0, 10, 10))
#'
#' # The distance covered in all, and by each time after the first
#' torch_trapezoid(speed, time)
#' torch_cumulative_trapezoid(speed, time)
#'
#' # If the speed had been read every 2 seconds
#' torch_trapz(speed, dx = 2)
#' @seealso [torch_cumsum()], and [torch_gradient()] for slopes.
#' @concept summaries
#' @name torch_trapezoid
#' @members torch_trapezoid torch_cumulative_trapezoid torch_trapz
NULL
