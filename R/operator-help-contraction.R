#' Sums of products, written with index letters
#'
#' @description
#' `torch_einsum()` multiplies tensors and sums over some of their dimensions. You say which with a
#' short equation, in Einstein's notation. For example, `"ij,jk->ik"` is the matrix product: element
#' `[i, k]` of the result is the sum over `j` of `A[i, j] * B[j, k]`.
#'
#' @section Writing an equation:
#' * Give each dimension of each tensor a letter, and put commas between the tensors.
#' * After `->`, list the letters of the result in the order that you want.
#' * Dimensions with the same letter are matched up. They must have the same size, or size 1.
#' * A letter that is not in the result is summed over.
#' * A letter that one tensor has twice picks out its diagonal.
#' * `...` stands for any number of dimensions, such as those of a batch.
#'
#' Without `->`, the result has the letters that occur only once, in alphabetical order.
#'
#' | Equation | Computes |
#' |---|---|
#' | `"ij->ji"` | the transpose |
#' | `"ij->i"` | the sum of each row |
#' | `"ii->"` | the trace |
#' | `"i,i->"` | the dot product |
#' | `"i,j->ij"` | the outer product |
#' | `"...ij,...jk->...ik"` | a batch of matrix products |
#'
#' @param equation A string. Its letters are `a` to `z` and `A` to `Z`.
#' @param tensors A list of tensors of one dtype, with one for each term before `->`.
#' @param path The order in which to combine three or more tensors. It changes only the cost. `NULL`
#'   goes from left to right. Otherwise it is a vector of pairs of positions in the list, counted
#'   from **0**. Each pair is taken out of the list, and its product is put at the end. So
#'   `c(1, 2, 0, 1)` combines the second and third tensors first.
#' @return A tensor with one dimension for each letter of the result, in the dtype of the input. A
#'   sum of narrower integers can come back as int64. An equation that only rearranges one tensor
#'   gives a view, which shares its memory.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(rbind(c(1, 2), c(3, 4)))
#' torch_einsum("ij,jk->ik", list(A, A))
#' torch_einsum("ii->", list(A))
#'
#' # In each of 8 batches, the dot product of each of 5 queries with each of 7 keys
#' queries <- torch_randn(8, 5, 16)
#' keys <- torch_randn(8, 7, 16)
#' torch_einsum("bqd,bkd->bqk", list(queries, keys))$shape
#' @seealso [torch_matmul()] and [torch_tensordot()].
#' @concept linear algebra
#' @name torch_einsum
#' @members torch_einsum
NULL

#' Sum products over pairs of dimensions
#'
#' @description
#' `torch_tensordot()` extends the matrix product to tensors of any shape. It pairs some dimensions
#' of `a` with dimensions of `b`, multiplies the matching elements, and sums over each pair. The
#' matrix product is the case that pairs the columns of `a` with the rows of `b`.
#'
#' @param a,b Tensors of one dtype. Paired dimensions must have the same size.
#' @param dims Which dimensions to pair. It is one of these:
#'   * A number `n`, to pair the last `n` dimensions of `a` with the first `n` of `b`. With 0,
#'     nothing is summed, and you get the outer product.
#'   * A list of two equally long vectors: the dimensions of `a`, and their partners in `b`. They
#'     count from 1, and negative ones count from the end.
#' @return A tensor with the unpaired dimensions of `a`, followed by those of `b`. It has their
#'   dtype.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, 2), c(3, 4)))
#' torch_tensordot(x, x, dims = 1) # x %*% x
#' torch_tensordot(x, x, dims = 2) # sum(x * x)
#'
#' # Mix the 3 colour channels of 10 images into one
#' images <- torch_rand(10, 3, 8, 8)
#' weights <- torch_tensor(c(0.3, 0.6, 0.1))
#' torch_tensordot(images, weights, dims = list(2, 1))$shape
#' @seealso [torch_einsum()], which can also keep a paired dimension, and [torch_matmul()].
#' @concept linear algebra
#' @name torch_tensordot
NULL

#' Solve and invert with tensors in place of matrices
#'
#' @description
#' These treat a tensor as a square matrix. Its first dimensions together number the rows, and the
#' rest number the columns. The sizes in the two groups must have the same product.
#'
#' * `linalg_tensorsolve()` finds the `X` for which `torch_tensordot(A, X, dims = X$ndim)` is `B`.
#' * `linalg_tensorinv()` gives the inverse of `A`. Its [torch_tensordot()] with `B`, over all the
#'   dimensions of `B`, is that same `X`.
#'
#' It is an error if the matrix is singular.
#'
#' @param A A tensor of floating or complex numbers.
#' @param B The right-hand side, with the dtype of `A`. Its shape is that of the first dimensions of
#'   `A`.
#' @param dims Dimensions of `A` to move to the end before solving. `NULL` moves none.
#' @param ind The first dimension of `A` that belongs to the columns. It is at least 2. The default
#'   of 3 means that the first two dimensions number the rows.
#' @return A tensor with the dtype of `A`. The solution has the shape of the column dimensions. The
#'   inverse has the column dimensions, followed by the row dimensions.
#' @examplesIf torch_is_installed()
#' # Six equations, laid out as 2 by 3, in six unknowns
#' A <- (2 * torch_eye(6))$reshape(c(2, 3, 6))
#' B <- torch_tensor(rbind(c(2, 4, 6), c(8, 10, 12)))
#' linalg_tensorsolve(A, B)
#'
#' inverse <- linalg_tensorinv(A, ind = 3)
#' inverse$shape
#' torch_tensordot(inverse, B, dims = 2)
#' @seealso [linalg_solve()] and [linalg_inv()] for ordinary matrices.
#' @concept linear algebra
#' @name linalg_tensorsolve
#' @members linalg_tensorsolve linalg_tensorinv
NULL
