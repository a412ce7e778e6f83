#' Eigenvalues and eigenvectors
#'
#' @description
#' An eigenvector `v` of a square matrix `A` is one that `A` only scales: `A %*% v` equals
#' `lambda * v`. The number `lambda` is its eigenvalue. These functions are like [base::eigen()].
#'
#' * `linalg_eigh()` is for a symmetric matrix. A complex one must be Hermitian, which means that it
#'   equals `Conj(t(A))`. The eigenvalues are real, and come in **increasing** order. R gives them
#'   in decreasing order.
#' * `linalg_eig()` is for any square matrix. Its results are always complex, and in no set order.
#' * `linalg_eigvalsh()` and `linalg_eigvals()` are the same two without the eigenvectors, and
#'   take less work.
#'
#' @details
#' Each eigenvector has length 1. Its sign is arbitrary, and may differ from R's or between devices.
#' So a loss should not depend on that sign. Gradients through the eigenvectors grow without limit
#' as two eigenvalues come together.
#'
#' @param A A square matrix of floating or complex numbers, of shape `(n, n)`. Any dimensions before
#'   those two are a batch of matrices.
#' @param UPLO Which triangle of `A` to read: `"L"` for the lower or `"U"` for the upper. The other
#'   is taken to mirror it. That is not checked.
#' @return `linalg_eigh()` and `linalg_eig()` give a list of two tensors. The first holds the `n`
#'   eigenvalues. The second has the shape of `A`, and holds the matching eigenvectors in its
#'   columns. The other two functions give just the first tensor. All have the precision of `A`, so
#'   float32 gives float32 or complex64.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(rbind(c(2, 1), c(1, 2)))
#' linalg_eigvalsh(A)
#'
#' # The eigenvector of the largest eigenvalue, 3, is in the last column
#' v <- linalg_eigh(A)[[2]][, 2]
#' v
#' torch_matmul(A, v) / v
#'
#' # A quarter turn has no real eigenvalues
#' turn <- torch_tensor(rbind(c(0, -1), c(1, 0)))
#' as_array(linalg_eigvals(turn))
#' as_array(linalg_eig(turn)[[2]])
#' @seealso [linalg_svd()], which works for a matrix of any shape.
#' @concept linear algebra
#' @name linalg_eig
#' @members linalg_eigh linalg_eig linalg_eigvalsh linalg_eigvals
NULL

#' Singular value decomposition
#'
#' @description
#' `linalg_svd()` writes a matrix as `U %*% diag(S) %*% Vh`. `S` holds the singular values, from the
#' largest down. The columns of `U` have length 1 and are at right angles to each other, and so are
#' the rows of `Vh`. It is like [base::svd()], whose `v` is the transpose of `Vh`.
#'
#' * `linalg_svdvals()` gives only the singular values, which takes less work.
#' * `torch_svd()` is an older form. Like R, it gives `V` and not `Vh`, and by default it gives the
#'   reduced shapes.
#'
#' @details
#' The signs are not fixed: a column of `U` and the matching row of `Vh` may both be negated.
#' Gradients through `U` and `Vh` grow without limit as two singular values come together.
#'
#' For complex matrices, `Vh` is `Conj(t(V))`.
#'
#' @param A,self A matrix of floating or complex numbers, of shape `(m, n)`. Any dimensions before
#'   those two are a batch of matrices. Below, `k` is `min(m, n)`.
#' @param full_matrices If `FALSE`, you get the reduced shapes: `(m, k)` for `U` and `(k, n)` for
#'   `Vh`. The formula above needs those, and they take far less memory for a tall matrix. If
#'   `TRUE`, both are filled out to squares, of shapes `(m, m)` and `(n, n)`.
#' @param some The opposite of `full_matrices`: `TRUE` gives the reduced shapes.
#' @param compute_uv If `FALSE`, only `S` is computed. `U` and `V` are then square and all zero.
#' @return `linalg_svd()` gives a list of `U`, `S` and `Vh`. `torch_svd()` gives a list of `U`, `S`
#'   and `V`. `linalg_svdvals()` gives `S`, which has length `k`. Any batch dimensions come first.
#'   The dtype is that of the input, except that `S` is always real.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(rbind(c(2, 1), c(1, 2), c(0, 0)))
#' linalg_svdvals(A)
#'
#' parts <- linalg_svd(A, full_matrices = FALSE)
#' U <- parts[[1]]
#' S <- parts[[2]]
#' Vh <- parts[[3]]
#' torch_matmul(U * S, Vh) # A again
#'
#' # The matrix of rank 1 that is nearest to A
#' S[1] * torch_outer(U[, 1], Vh[1, ])
#'
#' torch_svd(A)[[3]] # V
#' @seealso [linalg_eigh()], [linalg_pinv()] and [linalg_matrix_rank()].
#' @concept linear algebra
#' @name linalg_svd
#' @members linalg_svd linalg_svdvals torch_svd $svd
NULL

#' Rank and condition number
#'
#' @description
#' * `linalg_matrix_rank()` gives the number of linearly independent columns of a matrix. It counts
#'   the singular values above `max(atol, rtol * largest)`, where `largest` is the largest of them.
#' * `linalg_cond()` tells how near a matrix is to being singular. By default it is the largest
#'   singular value divided by the smallest, like `kappa(A, exact = TRUE)`.
#'
#' @details
#' With a condition number of `10^d`, solving a system can lose about `d` digits. float32 has about
#' 7 digits, and float64 about 16.
#'
#' @param A A matrix of floating or complex numbers, of shape `(m, n)`. Any dimensions before those
#'   two are a batch of matrices.
#' @param ... Must be empty. Give the arguments that follow by name.
#' @param atol The absolute tolerance. `NULL` is 0.
#' @param rtol The relative tolerance. `NULL` is `max(m, n) * torch_finfo(A$dtype)$eps`, or 0 if you
#'   give a positive `atol`. For float32, that `eps` is about `1.2e-7`.
#' @param tol An absolute tolerance, in place of both `atol` and `rtol`.
#' @param hermitian `TRUE` promises that `A` is symmetric or, if complex, equals `Conj(t(A))`. That
#'   saves time, and only the lower triangle is read.
#' @param p Which norm to use, as `ord` in [linalg_matrix_norm()]. `NULL` is 2, and -2 gives the
#'   reciprocal of that. For 1, -1, `Inf`, `-Inf`, `"fro"` and `"nuc"`, `A` must be square, and the
#'   result is the norm of `A` times the norm of its inverse.
#' @return A tensor with one value for each matrix, so with no dimensions for a single one. A rank
#'   is int64. A condition number is real, with the precision of `A`.
#' @examplesIf torch_is_installed()
#' # The second row is twice the first
#' linalg_matrix_rank(torch_tensor(rbind(c(1, 2), c(2, 4))))
#'
#' A <- torch_diag(torch_tensor(c(10, 0.01)))
#' linalg_cond(A)
#' linalg_matrix_rank(A)
#' linalg_matrix_rank(A, atol = 0.1)
#' @seealso [linalg_svdvals()] and [linalg_det()].
#' @concept linear algebra
#' @name linalg_matrix_rank
#' @members linalg_cond
NULL
