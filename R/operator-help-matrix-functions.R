#' Determinants
#'
#' @description
#' * `linalg_det()` gives the determinant of a square matrix, like [base::det()]. `torch_det()` is
#'   another name for it.
#' * `linalg_slogdet()` gives its sign and the logarithm of its absolute value, like
#'   [base::determinant()]. `torch_slogdet()` is another name for it.
#' * `torch_logdet()` gives the logarithm of the determinant. That is `NaN` if the determinant is
#'   negative, and `-Inf` if it is 0.
#'
#' The determinant of a large matrix easily overflows or rounds to 0. Its logarithm does not.
#'
#' @param A,self A square matrix of floating or complex numbers. Any dimensions before the last two
#'   are a batch of matrices.
#' @return A tensor with one value for each matrix, in the dtype of the input. For a single matrix
#'   it has no dimensions.
#'
#'   `linalg_slogdet()` gives a list of two such tensors: the sign, then the logarithm. The sign is
#'   1, -1 or 0. For complex input it is a complex number, and the logarithm is real.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(rbind(c(1, 2), c(3, 4)))
#' linalg_det(A)
#' linalg_slogdet(A)
#'
#' # This determinant is 10^50, which is too large for float32
#' large <- 10 * torch_eye(50)
#' torch_det(large)
#' torch_logdet(large)
#' torch_slogdet(large)[[2]]
#' @seealso [linalg_matrix_rank()] is a better test of whether a matrix is singular.
#' @concept linear algebra
#' @name linalg_det
#' @members linalg_det torch_det linalg_slogdet torch_slogdet torch_logdet $det $slogdet $logdet
NULL

#' Powers and the exponential of a matrix
#'
#' @description
#' * `linalg_matrix_power()` multiplies a square matrix by itself. For `n = 3` it is
#'   `A %*% A %*% A`. `torch_matrix_power()` is another name for it.
#' * `linalg_matrix_exp()` gives the matrix exponential. That is the sum, over every `k` from 0 up,
#'   of the `k`-th matrix power divided by `factorial(k)`. `torch_matrix_exp()` is another name for
#'   it.
#'
#' `A^n` and `exp(A)` are different: they work element by element.
#'
#' @param A,self A square matrix. Any dimensions before the last two are a batch of matrices. The
#'   exponential and negative powers need floating or complex numbers.
#' @param n A whole number. 0 gives the identity matrix, and a negative number gives a power of the
#'   inverse.
#' @return A tensor with the shape and the dtype of the input.
#' @examplesIf torch_is_installed()
#' # The chances of moving between two states in one step, in two, and in fifty
#' P <- torch_tensor(rbind(c(0.9, 0.1), c(0.5, 0.5)))
#' linalg_matrix_power(P, 2)
#' torch_matrix_power(P, 50)
#'
#' # A rotation by 60 degrees
#' generator <- torch_tensor(rbind(c(0, -1), c(1, 0)))
#' linalg_matrix_exp(generator * pi / 3)
#'
#' # The exponential of zero is the identity
#' torch_matrix_exp(torch_zeros(2, 2))
#' @seealso [torch_matmul()], [linalg_inv()] and [torch_pow()].
#' @concept linear algebra
#' @name linalg_matrix_power
#' @members linalg_matrix_power torch_matrix_power linalg_matrix_exp torch_matrix_exp
#' @members $matrix_power $matrix_exp
NULL

#' The diagonal of a matrix, and its sum
#'
#' @description
#' * `torch_trace()` adds up the diagonal of a matrix, like `sum(diag(x))`.
#' * `linalg_diagonal()` gives the diagonal of a matrix, or of each matrix in a batch. It is
#'   [torch_diagonal()], except that it uses the last two dimensions by default.
#'
#' @param self A matrix, which need not be square. It cannot be a batch.
#' @param A A tensor with at least two dimensions.
#' @param offset Which diagonal. 0 is the main one, 1 is the one above it, and -1 the one below.
#' @param dim1,dim2 The dimensions that are the rows and the columns.
#' @return `torch_trace()` gives a tensor with no dimensions and the dtype of `self`. The trace of
#'   integers is int64.
#'
#'   `linalg_diagonal()` gives a view, which shares the memory and the dtype of `A`. It has the
#'   other dimensions of `A`, followed by one for the diagonal.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(rbind(c(1, 2), c(3, 4)))
#' torch_trace(A)
#' linalg_diagonal(A, offset = 1)
#'
#' # The trace of each matrix in a batch
#' batch <- torch_stack(list(A, 10 * A))
#' linalg_diagonal(batch)$sum(dim = -1)
#' @seealso [torch_diag()] to build a diagonal matrix.
#' @concept linear algebra
#' @name torch_trace
#' @members torch_trace linalg_diagonal $trace
NULL

#' Matrix of the powers of a vector
#'
#' @description
#' These build a Vandermonde matrix, whose columns are the powers of `x`. It is the design matrix
#' for fitting a polynomial.
#'
#' * `linalg_vander()` starts from the power 0, like `outer(x, 0:(N - 1), "^")`.
#' * `torch_vander()` by default starts from the highest power, and ends with the power 0.
#'
#' @param x A vector of length `n`. `linalg_vander()` also takes a batch of vectors, which lie along
#'   the last dimension.
#' @param N The number of columns, which is one more than the highest power. `NULL` is `n`.
#'   `linalg_vander()` needs at least 2.
#' @param increasing If `TRUE`, start from the power 0.
#' @return A tensor of shape `(n, N)` after any batch dimensions. It has the dtype of `x`, except
#'   that integers give int64.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2, 3))
#' linalg_vander(x)
#' torch_vander(x, N = 2)
#'
#' # The parabola through three points is 1 + 0 * x + 2 * x^2
#' linalg_solve(linalg_vander(x), torch_tensor(c(3, 9, 19)))
#' @seealso [linalg_lstsq()] and [torch_outer()].
#' @concept linear algebra
#' @name linalg_vander
#' @members linalg_vander torch_vander
NULL
