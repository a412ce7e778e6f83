#' Norms of vectors and matrices
#'
#' @description
#' A norm measures the size of a vector or a matrix by one number.
#'
#' * `linalg_vector_norm()` treats the elements as a vector, whatever the shape.
#' * `linalg_matrix_norm()` gives the norm of a matrix, or of each matrix in a batch, like
#'   [base::norm()].
#' * `linalg_norm()` gives a vector norm over one dimension, and a matrix norm over two.
#' * `torch_norm()` and `$norm()` give a vector norm, even for a matrix. Only `p = "nuc"` is a
#'   matrix norm.
#'
#' By default, all of them give `sqrt(sum(abs(x)^2))`. R's `norm()` defaults to order 1 instead.
#'
#' @section Orders:
#' | `ord` | For a vector | For a matrix |
#' |---|---|---|
#' | `2` | `sqrt(sum(abs(x)^2))` | the largest singular value |
#' | `1` | `sum(abs(x))` | `max(colSums(abs(x)))` |
#' | `Inf` | `max(abs(x))` | `max(rowSums(abs(x)))` |
#' | `-Inf` | `min(abs(x))` | `min(rowSums(abs(x)))` |
#' | `-1` | `1 / sum(1 / abs(x))` | `min(colSums(abs(x)))` |
#' | `-2` | `1 / sqrt(sum(1 / abs(x)^2))` | the smallest singular value |
#' | `0` | `sum(x != 0)` | |
#' | another number | `sum(abs(x)^ord)^(1 / ord)` | |
#' | `"fro"` (Frobenius) | | `sqrt(sum(abs(x)^2))` |
#' | `"nuc"` (nuclear) | | the sum of the singular values |
#'
#' @param A,self A tensor of floating or complex numbers.
#' @param ord Which norm: see the table. In `linalg_norm()`, `NULL` is 2 for a vector and `"fro"`
#'   for a matrix.
#' @param p Which norm: a number from the table's column for vectors, `"fro"` (the same as 2), or
#'   `"nuc"`.
#' @param dim The dimensions to reduce, counted from 1. A vector norm takes any number of them, and
#'   by default all. A matrix norm takes two, for the rows and the columns, and by default the last
#'   two. `linalg_norm()` takes one or two. If you give it `ord` without `dim`, `A` must be a vector
#'   or a matrix.
#' @param keepdim If `TRUE`, each reduced dimension stays, with size 1.
#' @param dtype A dtype at least as precise as that of the input, to compute in.
#' @return A tensor with the shape of the input less the reduced dimensions. Its dtype is `dtype` if
#'   given, and otherwise that of the input. The norm of complex numbers is real.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(3, 4), c(5, 12)))
#'
#' # The length of each row, and the rows scaled to length 1
#' linalg_vector_norm(x, dim = 2)
#' x / x$norm(dim = 2, keepdim = TRUE)
#'
#' # Order 1 means one thing for a vector and another for a matrix
#' torch_norm(x, p = 1) # 3 + 4 + 5 + 12
#' linalg_matrix_norm(x, ord = 1) # 4 + 12
#' linalg_norm(x, ord = 1)
#' @seealso [nnf_normalize()] and [torch_renorm()] to rescale, and [torch_cdist()] for distances.
#' @concept linear algebra
#' @name torch_norm
#' @members linalg_vector_norm linalg_matrix_norm linalg_norm $norm
NULL

#' Limit the norm of each slice
#'
#' @description
#' `torch_renorm()` shrinks each slice of a tensor whose norm is over `maxnorm`, so that its norm
#' becomes `maxnorm`. The other slices stay as they are. `$renorm_()` changes the tensor in place.
#'
#' @param self A tensor of floating or complex numbers, with at least two dimensions.
#' @param p The order of the norm, a positive number. The norm is `sum(abs(x)^p)^(1 / p)`.
#' @param dim The dimension that numbers the slices. For a matrix, `dim = 1` limits each **row**.
#'   That is the opposite of [torch_norm()], where `dim` is the dimension that is summed over.
#' @param maxnorm The largest norm allowed. It cannot be negative.
#' @return A tensor with the shape and the dtype of `self`.
#' @examplesIf torch_is_installed()
#' # The rows have lengths 5 and 50, so only the second shrinks
#' x <- torch_tensor(rbind(c(3, 4), c(30, 40)))
#' torch_renorm(x, p = 2, dim = 1, maxnorm = 10)
#' @seealso [nnf_normalize()] gives every slice a norm of 1, and [nn_utils_clip_grad_norm_()] limits
#'   gradients.
#' @concept linear algebra
#' @name torch_renorm
#' @members torch_renorm $renorm $renorm_
NULL

#' Distances between points
#'
#' @description
#' The distance between `a` and `b` is `sum(abs(a - b)^p)^(1 / p)`.
#'
#' * `torch_cdist()` gives the distance from each row of one matrix to each row of another.
#' * `torch_pdist()` gives the distance between each pair of rows of one matrix, like
#'   [stats::dist()].
#' * `torch_dist()` gives one distance between two whole tensors.
#'
#' @param x1,x2 Floating matrices with a point in each row, of shapes `(m, d)` and `(n, d)`. Any
#'   dimensions before those are a batch, and broadcast.
#' @param p Which distance. 2 is the Euclidean distance, and 1 the Manhattan distance. `Inf` gives
#'   the largest difference in any coordinate, and 0 counts the coordinates that differ.
#' @param compute_mode How to compute Euclidean distances. 1 uses a matrix product, which is fast,
#'   but loses digits when points are close together and far from the origin. 2 subtracts the
#'   points, which is accurate. 0 or `NULL` subtracts up to 25 rows. For more it takes the product
#'   in float64, and on the CPU subtracts the pairs that lose digits even so. On a GPU, a distance
#'   is then right to about `1e-7` times the points' distance from the origin.
#' @param self A floating tensor. For `torch_pdist()`, a matrix with a point in each of `n` rows.
#' @param other A tensor whose shape broadcasts with that of `self`.
#' @return A tensor with the dtype of the input.
#'
#'   * For `torch_cdist()`, its shape is `(m, n)`, after any batch dimensions.
#'   * For `torch_pdist()`, it is a vector of length `n * (n - 1) / 2`. The pairs come as in
#'     `dist()`: row 1 with each later row, then row 2 with each later row, and so on.
#'   * For `torch_dist()`, it has no dimensions.
#' @examplesIf torch_is_installed()
#' points <- torch_tensor(rbind(c(0, 0), c(3, 4), c(6, 8)))
#' torch_pdist(points)
#' torch_dist(points[1, ], points[2, ], p = 1)
#'
#' # Which of two centres is nearest to each point?
#' centres <- torch_tensor(rbind(c(0, 0), c(6, 4)))
#' distances <- torch_cdist(points, centres)
#' distances
#' distances$argmin(dim = 2)
#' @seealso [nnf_pairwise_distance()] for matching rows only, [torch_cosine_similarity()] and
#'   [torch_norm()].
#' @concept linear algebra
#' @name torch_cdist
#' @members torch_cdist torch_pdist torch_dist $dist
NULL

#' Cosine of the angle between vectors
#'
#' @description
#' `torch_cosine_similarity()` tells how nearly two vectors point the same way, whatever their
#' lengths. It is `sum(a * b) / (sqrt(sum(a^2)) * sqrt(sum(b^2)))`. That is 1 for the same
#' direction, 0 for a right angle, and -1 for opposite directions.
#'
#' @param x1,x2 Floating tensors whose shapes broadcast together.
#' @param dim The dimension along which the vectors lie. The default compares the matching rows of
#'   two matrices. Two plain vectors need `dim = 1`.
#' @param eps A length below this is replaced by it. So a vector of zeros gives 0, and not `NaN`.
#' @return A tensor with the broadcast shape less the dimension `dim`, and the dtype of `x1 * x2`.
#' @examplesIf torch_is_installed()
#' # Compare each of three rows with one query
#' rows <- torch_tensor(rbind(c(5, 0), c(0, 2), c(-1, 0)))
#' query <- torch_tensor(rbind(c(1, 0)))
#' torch_cosine_similarity(rows, query)
#' @seealso [torch_cdist()], [torch_dot()] and [torch_corrcoef()].
#' @concept linear algebra
#' @name torch_cosine_similarity
#' @members torch_cosine_similarity
NULL
