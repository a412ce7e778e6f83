#' Largest and smallest values
#'
#' @description
#' `torch_max()` finds largest values, and `torch_min()` finds smallest ones. Each has three forms.
#'
#' * `torch_max(x)` gives the largest element of the whole tensor, like [base::max()].
#' * `torch_max(x, dim = 2)` gives the largest values along one dimension, and their positions.
#' * `torch_max(x, other = y)` compares two tensors element by element, like [base::pmax()].
#'
#' @details
#' The dimension that you name is the one that disappears. So for a matrix, `dim = 2` gives one
#' value for each row. If several elements tie, the position is that of the first.
#'
#' A number in the second place is a dimension: `torch_max(x, 2)` does not compare `x` with 2.
#' Write `torch_max(x, other = 2)` for that.
#'
#' If any of the values compared is `NaN`, so is the result. The largest of no elements is an error.
#'
#' @param self A tensor. It cannot be complex.
#' @param dim The one dimension to reduce, counted from 1, or its name. A negative number counts
#'   from the end. A tensor in this place is taken as `other`.
#' @param other A tensor or a number to compare `self` with. Give `dim` or `other`, not both.
#' @param keepdim If `TRUE`, the dimension `dim` stays, with size 1.
#' @return
#' * With only `self`, a tensor with no dimensions and the dtype of `self`.
#' * With `dim`, a list of two tensors that have the shape of `self` less that dimension. The first
#'   holds the values. The second holds their positions, as int64 counted from 1.
#' * With `other`, a tensor with the shape that the two broadcast to, and their
#'   [common dtype][torch_operators]. An integer tensor stays integer beside a whole R number.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(3, 9, 4), c(8, 1, 2)))
#' torch_max(x)
#'
#' # The largest value of each row, and the column that it is in
#' best <- x$max(dim = 2)
#' best[[1]]
#' best[[2]]
#'
#' # Let no element exceed 4
#' torch_min(x, other = 4)
#' @seealso [torch_argmax()] for the positions alone, [torch_amax()] for the values alone, and
#'   [torch_topk()] for more than one of the largest.
#' @concept summaries
#' @name torch_max
#' @members $max $min
NULL

#' Positions of the largest and smallest values
#'
#' @description
#' `torch_argmax()` tells where the largest value is, like [base::which.max()]. `torch_argmin()`
#' tells where the smallest is. A common use is to turn a classifier's scores into classes.
#'
#' @details
#' If several elements tie, you get the first. A `NaN` wins over every number in both functions,
#' whereas `which.max()` skips it.
#'
#' With `dim = NULL`, the elements of a matrix are numbered row by row, as [torch_flatten()] lists
#' them. R numbers them column by column.
#'
#' @param self A tensor of integers or floating numbers.
#' @param dim The one dimension to search along. For a matrix, `dim = 2` gives a column number for
#'   each row. `NULL` searches the whole tensor.
#' @param keepdim If `TRUE`, the dimension searched stays, with size 1.
#' @return An int64 tensor of positions, with the shape of `self` less the dimension `dim`. With
#'   `dim = NULL` it has no dimensions.
#' @examplesIf torch_is_installed()
#' # The scores of three classes, for each of two observations
#' scores <- torch_tensor(rbind(c(0.2, 0.1, 0.7), c(0.6, 0.4, 0.0)))
#' classes <- torch_argmax(scores, dim = 2)
#' c("cat", "dog", "fox")[as.integer(classes)]
#'
#' scores$argmin(dim = 2)
#'
#' # The smallest of all is the sixth element, going row by row
#' torch_argmin(scores)
#' @seealso [torch_max()] for the values too, and [torch_argsort()] for the whole order.
#' @concept summaries
#' @name torch_argmax
#' @members torch_argmax torch_argmin $argmax $argmin
NULL

#' Largest and smallest values, without their positions
#'
#' @description
#' * `torch_amax()` gives the largest values over one or several dimensions.
#' * `torch_amin()` gives the smallest.
#' * `torch_aminmax()` gives the smallest and the largest together, like [base::range()].
#'
#' @details
#' If any of the values compared is `NaN`, so is the result.
#'
#' When elements tie, `torch_amax()` and `torch_amin()` share the gradient equally among them.
#' [torch_max()] with `dim` gives all of it to one.
#'
#' @param self A tensor. It cannot be complex.
#' @param dim The dimension to reduce, or a vector of several. `torch_aminmax()` takes only one.
#'   Leave it out to reduce them all.
#' @param keepdim If `TRUE`, each reduced dimension stays, with size 1.
#' @return A tensor with the dtype of `self`, and its shape less the reduced dimensions.
#'   `torch_aminmax()` gives a list of two such tensors: the smallest values, then the largest.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(3, 9, 4), c(8, 1, 2)))
#' torch_amin(x, dim = 2)
#' torch_aminmax(x)
#'
#' # The brightest pixel in each of two images
#' images <- torch_stack(list(x, 10 * x))
#' torch_amax(images, dim = c(2, 3))
#' @seealso [torch_max()], which also gives positions.
#' @concept summaries
#' @name torch_amax
#' @members torch_amax torch_amin torch_aminmax $amax $amin $aminmax
NULL

#' The larger or smaller of two tensors, element by element
#'
#' @description
#' * `torch_maximum()` takes the larger of each pair of elements, like [base::pmax()].
#'   `torch_minimum()` takes the smaller. If either element is `NaN`, so is the result.
#' * `torch_fmax()` and `torch_fmin()` do the same but skip a `NaN`, as `na.rm = TRUE` does. They
#'   give `NaN` only where both elements are `NaN`.
#'
#' @param self,other Tensors or numbers, whose shapes broadcast together. They cannot be complex.
#' @return A tensor with the shape that the two broadcast to, and their
#'   [common dtype][torch_operators]. An integer tensor stays integer beside a whole R number.
#' @examplesIf torch_is_installed()
#' a <- torch_tensor(c(1, 5, NaN))
#' b <- torch_tensor(c(4, 2, 3))
#' torch_maximum(a, b)
#' torch_fmax(a, b)
#' torch_fmin(a, b)
#'
#' # Compare with one number
#' torch_minimum(b, 3)
#' @seealso [torch_clamp()] to keep values between two limits, and [torch_max()] for the largest
#'   value within one tensor.
#' @concept comparison and logic
#' @name torch_maximum
#' @members torch_maximum torch_minimum torch_fmax torch_fmin $maximum $minimum $fmax $fmin
NULL
