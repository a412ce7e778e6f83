#' Stretch a tensor without copying it
#'
#' @description
#' These repeat a tensor along its dimensions of size 1, and along new dimensions at the front. This
#' is called broadcasting, and arithmetic does it by itself. Call these when you need the stretched
#' tensor itself.
#'
#' * `torch_broadcast_to()` stretches a tensor to a given shape. `$expand()` does the same.
#' * `$expand_as()` stretches it to the shape of another tensor.
#' * `torch_broadcast_tensors()` stretches several tensors to the shape that they have in common.
#'
#' @details
#' Shapes are lined up at their last dimension. So a vector stretched to a matrix becomes each row
#' of it, whereas R recycles a vector down the columns. To make it each column, first call
#' `$unsqueeze(2)`.
#'
#' All the repeats of an element are one place in memory. Call `$clone()` on the result before you
#' change it in place.
#'
#' @param self A tensor.
#' @param size The new shape, as one vector. Only a size of 1 can change. Use -1 to keep the size of
#'   a dimension that `self` already has.
#' @param other A tensor. Only its shape is used.
#' @param tensors A list of tensors. In each dimension, their sizes must be equal or 1.
#' @param implicit It has no effect on the result. Leave it as it is.
#' @return A view that shares memory with `self` and has its dtype. `torch_broadcast_tensors()`
#'   gives a list with such a view of each tensor.
#' @examplesIf torch_is_installed()
#' v <- torch_tensor(c(1, 2, 3))
#' torch_broadcast_to(v, c(2, 3))
#'
#' # As columns
#' column <- v$unsqueeze(2)
#' column$expand(c(-1, 2))
#'
#' v$expand_as(torch_zeros(4, 3))$shape
#' torch_broadcast_tensors(list(column, torch_tensor(c(10, 20))))
#' @seealso [torch_tile()] for real copies, and [torch_operators] for the rules of broadcasting.
#' @concept reshaping
#' @name torch_broadcast_to
#' @members torch_broadcast_to torch_broadcast_tensors $broadcast_to $expand $expand_as
NULL

#' Repeat a tensor, or each of its elements
#'
#' @description
#' * `torch_tile()` lays copies of the whole tensor side by side, like `rep(v, times = 2)`.
#' * ``$`repeat`()`` does the same, but needs a count for every dimension. Its name takes backticks,
#'   because R reserves the word.
#' * `torch_repeat_interleave()` repeats each element, row or column where it stands, like
#'   `rep(v, each = 2)`. With a count for each, it is like `rep(v, times = counts)`.
#'
#' @param self A tensor. You may leave it out of `torch_repeat_interleave()`, and give `repeats` by
#'   name. It then repeats the numbers 0, 1, 2 and so on. Add 1 to use those as positions.
#' @param dims The number of copies along each dimension. If there are too few counts, they apply to
#'   the last dimensions. If there are too many, dimensions are added at the front.
#' @param repeats For `torch_repeat_interleave()`, one count for all, or a vector or integer tensor
#'   with a count for each position along `dim`. A count of 0 drops that position. For
#'   ``$`repeat`()``, the number of copies along each dimension. Extra counts add dimensions at the
#'   front.
#' @param dim The dimension to repeat along, counted from 1. With `NULL`, the tensor is first
#'   flattened row by row, and the result is a vector.
#' @param output_size The size of the result along `dim`, if you know it. On a GPU, this saves
#'   waiting for the sum of `repeats`.
#' @return A new tensor with the dtype of `self`, or int64 if `self` is left out. Each size is
#'   multiplied by its count. With a count for each position, the size of `dim` is `sum(repeats)`.
#' @examplesIf torch_is_installed()
#' v <- torch_tensor(c(5, 7))
#' torch_tile(v, 2)
#' torch_repeat_interleave(v, 2)
#' torch_repeat_interleave(v, c(3, 1))
#'
#' x <- torch_tensor(rbind(1:2, 3:4))
#' x$`repeat`(c(1, 2))
#'
#' # Each row twice
#' x$repeat_interleave(2, dim = 1)
#' @seealso [torch_broadcast_to()], which repeats without using memory.
#' @concept reshaping
#' @name torch_tile
#' @members torch_tile $tile $repeat $repeat_interleave
NULL

#' Grids and combinations of values
#'
#' @description
#' * `torch_meshgrid()` gives the coordinates of every point of a grid, as one tensor for each axis.
#' * `torch_cartesian_prod()` lists the same points, one in each row. It is like
#'   [base::expand.grid()], except that the last vector changes fastest and not the first.
#' * `torch_combinations()` lists the ways to choose `r` elements of a vector, like
#'   `t(combn(v, r))`.
#'
#' @param tensors A list of one-dimensional tensors, all of one dtype.
#' @param indexing `"ij"` lays vector `i` along dimension `i`, as [base::outer()] does. `"xy"` swaps
#'   the first two, so that the first vector runs across the columns like the x axis of a picture.
#'   Leaving it out means `"ij"`, and may give a warning.
#' @param self A one-dimensional tensor. Equal values count as different elements.
#' @param r How many elements to choose.
#' @param with_replacement If `TRUE`, an element can be chosen more than once.
#' @return The results have the dtype of the input.
#'
#'   * `torch_meshgrid()` gives an unnamed list with a tensor for each vector. With `"ij"`, the
#'     shape of each is the lengths of the vectors. They are views of the vectors, so call
#'     `$clone()` before you change one in place.
#'   * `torch_cartesian_prod()` gives a matrix with a row for each point and a column for each
#'     vector. A single vector comes back as a vector.
#'   * `torch_combinations()` gives a matrix with a row for each choice, and `r` columns.
#' @examplesIf torch_is_installed()
#' a <- torch_tensor(c(1, 2, 3))
#' b <- torch_tensor(c(10, 20))
#'
#' # Evaluate a function at every point, like outer(a, b, "+")
#' grid <- torch_meshgrid(list(a, b), indexing = "ij")
#' grid[[1]] + grid[[2]]
#'
#' torch_cartesian_prod(list(a, b))
#' torch_combinations(a, r = 2)
#' @seealso [torch_broadcast_tensors()], and [torch_linspace()] to make the axes.
#' @concept making tensors
#' @name torch_meshgrid
#' @members torch_meshgrid torch_cartesian_prod torch_combinations
NULL
