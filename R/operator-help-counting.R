#' Distinct values
#'
#' @description
#' * `torch_unique()` gives each value of a tensor once, in increasing order, like
#'   `sort(unique(x))`. It can also count them, like [base::table()].
#' * `torch_unique_consecutive()` drops a value only if it repeats the one just before, and does not
#'   sort. With its counts, it is like [base::rle()].
#'
#' With `dim`, they compare whole slices, such as the rows of a matrix.
#'
#' @details
#' `NaN` does not equal itself, so each `NaN` is kept as a value of its own. So is each slice
#' that holds one.
#'
#' @param self A tensor.
#' @param sorted If `FALSE`, the values may come in any order. That need not be the order in which
#'   they first appear.
#' @param return_inverse If `TRUE`, also tell where each element or slice of `self` is among the
#'   distinct ones, counted from 1. Indexing the distinct values with that rebuilds `self`.
#' @param return_counts If `TRUE`, also tell how many times each distinct value occurs.
#' @param dim The dimension whose slices are compared, counted from 1. For a matrix, `dim = 1` gives
#'   the distinct rows. `NULL` compares single elements, going row by row.
#' @return There are up to three results, in this order.
#'
#'   1. The distinct values, in the dtype of `self`. They form a vector unless `dim` is given.
#'   2. The inverse, as int64. It has the shape of `self`, or with `dim` one entry for each slice.
#'   3. The counts, an int64 vector with one entry for each distinct value or slice.
#'
#'   `torch_unique()` gives the values as a tensor. If you ask for more, it gives a list of just
#'   the results asked for. `torch_unique_consecutive()` always gives a list of all three, in which
#'   those not asked for may be empty.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(7, 7, 5, 9, 7))
#' torch_unique(x)
#' torch_unique(x, return_counts = TRUE)
#'
#' # Code the values as 1, 2 and 3, as a factor does
#' x$unique(return_inverse = TRUE)[[2]]
#'
#' # The value and the length of each run
#' runs <- torch_unique_consecutive(x, return_counts = TRUE)
#' runs[c(1, 3)]
#'
#' # Distinct rows
#' torch_unique(torch_tensor(rbind(c(3, 4), c(1, 2), c(3, 4))), dim = 1)
#' @seealso [torch_bincount()], [torch_isin()] and [torch_mode()].
#' @concept sorting and counting
#' @name torch_unique
#' @members torch_unique_consecutive $unique $unique_consecutive
NULL

#' Count each positive integer
#'
#' @description
#' `torch_bincount()` counts how often each of 1, 2, 3 and so on occurs, like [base::tabulate()].
#' Element `i` of the result is `sum(x == i)`. With weights it is `sum(weights[x == i])`, which
#' gives a total for each group.
#'
#' @param self A tensor of integers with one dimension, such as class labels. Each must be at
#'   least 1.
#' @param weights A tensor as long as `self`, with the amount that each element adds to its bin. By
#'   default each adds 1.
#' @param minlength The least number of bins. Give the number of classes, in case the last ones do
#'   not occur.
#' @return A vector whose length is the largest value of `self`, or `minlength` if that is more.
#'   Counts are int64. Totals are float32 for float32 weights, and otherwise float64.
#' @examplesIf torch_is_installed()
#' labels <- torch_tensor(c(1L, 3L, 1L, 1L))
#' torch_bincount(labels)
#' labels$bincount(minlength = 4)
#'
#' # The total loss of each class
#' torch_bincount(labels, weights = torch_tensor(c(0.5, 2, 1, 0.25)))
#' @seealso [torch_histogram()] for floating numbers, and [torch_unique()] for any values.
#' @concept sorting and counting
#' @name torch_bincount
#' @members torch_bincount $bincount
NULL

#' Histograms
#'
#' @description
#' These count the values that fall in each of a row of intervals, called bins. They draw nothing.
#'
#' * `torch_histogram()` gives the counts and the edges of the bins.
#' * `torch_histc()` gives only the counts, and its bins are all equally wide.
#' * `torch_histogramdd()` counts points with several coordinates, in a grid of bins.
#'
#' @details
#' A bin includes its left edge but not its right one. Only the last bin includes both. That is
#' what [graphics::hist()] does with `right = FALSE`.
#'
#' Values outside the bins are not counted. If the data hold `NaN` or `Inf`, you must give the
#' limits or the edges yourself.
#'
#' Of the three, only `torch_histc()` runs on a GPU.
#'
#' @param self A tensor of floating numbers. All its elements are counted together, whatever its
#'   shape. For `torch_histogramdd()`, it is a matrix with a row for each point and a column for
#'   each coordinate.
#' @param bins The number of bins, which are then equally wide. `torch_histogram()` also takes a
#'   vector of increasing edges. `torch_histogramdd()` also takes a vector with a number of bins for
#'   each coordinate, or a list with a tensor of edges for each.
#' @param range The outer limits of equally wide bins, as `c(lower, upper)`. For
#'   `torch_histogramdd()`, join one such pair for each coordinate into one vector. `NULL` uses the
#'   smallest and the largest value.
#' @param weight A tensor with the amount that each value or point adds to its bin, in the dtype of
#'   `self`. By default each adds 1.
#' @param density If `TRUE`, divide each count by the total count and by the bin's width (or
#'   volume). The histogram then has an area of 1.
#' @param min,max The outer limits of the bins. If both are 0, the smallest and the largest value
#'   are used.
#' @return All the tensors have the dtype of `self`, even the counts.
#'
#'   * `torch_histogram()` gives a list of the counts and the edges. There is one more edge than
#'     there are bins.
#'   * `torch_histc()` gives a vector of `bins` counts.
#'   * `torch_histogramdd()` gives a list of two. The first is the counts, with one dimension for
#'     each coordinate. The second is a list with the edges for each coordinate.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2, 4, 7))
#' torch_histogram(x, bins = 3)
#' x$histogram(bins = c(0, 5, 10))[[1]]
#'
#' # 7 is outside the limits
#' torch_histc(x, bins = 2, min = 0, max = 4)
#'
#' # Three points in the unit square, counted by quarter
#' points <- torch_tensor(rbind(c(0.1, 0.2), c(0.3, 0.4), c(0.2, 0.9)))
#' torch_histogramdd(points, bins = c(2, 2), range = c(0, 1, 0, 1))[[1]]
#' @seealso [torch_bincount()] for integers, and [torch_bucketize()] for the bin of each value.
#' @concept sorting and counting
#' @name torch_histogram
#' @members torch_histogram torch_histc torch_histogramdd $histogram $histc
NULL
