#' Solve a system of linear equations
#'
#' @description
#' `linalg_solve()` finds the `X` for which `A %*% X` equals `B`, like `solve(A, B)` in R. It is
#' faster and more accurate than multiplying by the inverse of `A`.
#'
#' `linalg_solve_ex()` gives a status where `linalg_solve()` would raise an error for a singular
#' `A`. So one bad matrix does not stop a whole batch.
#'
#' @details
#' Only a matrix that turns out exactly singular is noticed. One that is nearly singular gives an
#' inaccurate answer, where R would stop. [linalg_cond()] tells how near it is.
#'
#' @param A A square matrix of floating or complex numbers, of shape `(n, n)`. Any dimensions before
#'   those two are a batch of matrices.
#' @param B The right-hand side, with the dtype of `A`. It is a vector of length `n`, or a matrix of
#'   shape `(n, k)` with one right-hand side in each column, or a batch of either. If its shape is
#'   that of `A` less the last dimension, it is taken as a batch of vectors.
#' @param left If `FALSE`, `linalg_solve_ex()` solves `X %*% A = B` instead. `B` then has shape
#'   `(k, n)`.
#' @param check_errors If `TRUE`, a singular matrix is an error after all.
#' @return `linalg_solve()` gives `X`, with the shape and the dtype of `B`. The batch dimensions of
#'   `A` and `B` broadcast.
#'
#'   `linalg_solve_ex()` gives a list of `X` and an int32 status for each matrix. The status is 0
#'   for success. Where it is not 0, that solution is meaningless.
#' @examplesIf torch_is_installed()
#' # 2x + y = 5 and x + 3y = 10
#' A <- torch_tensor(rbind(c(2, 1), c(1, 3)))
#' b <- torch_tensor(c(5, 10))
#' linalg_solve(A, b)
#'
#' singular <- torch_ones(2, 2)
#' try(linalg_solve(singular, b))
#'
#' # Which matrices of a batch could be solved?
#' result <- linalg_solve_ex(torch_stack(list(A, singular)), b)
#' result[[2]] == 0
#' @seealso [linalg_lstsq()] if `A` is not square. [linalg_solve_triangular()],
#'   [torch_cholesky_solve()] and [linalg_lu_solve()] save work for special or repeated systems.
#' @concept linear algebra
#' @name linalg_solve
#' @members linalg_solve linalg_solve_ex
NULL

#' Solve a triangular system
#'
#' @description
#' `linalg_solve_triangular()` finds the `X` for which `A %*% X` equals `B`, where `A` is
#' triangular. It is like [base::backsolve()] and [base::forwardsolve()].
#'
#' `torch_triangular_solve()` is an older function, which takes the right-hand side first. It is
#' deprecated, and warns.
#'
#' @details
#' Only one triangle of `A` is read, and the other is taken to be zero. With a zero on the diagonal,
#' `linalg_solve_triangular()` gives `Inf` or `NaN`, and no error.
#'
#' @param A A square matrix of floating or complex numbers, of shape `(n, n)`. Any dimensions before
#'   those two are a batch of matrices.
#' @param B,self The right-hand sides, as the columns of a matrix of shape `(n, k)`, or a batch of
#'   such matrices. Turn a vector into one column with `$unsqueeze(2)`.
#' @param ... Must be empty. Give the arguments that follow by name.
#' @param upper `TRUE` if `A` is upper triangular, and `FALSE` if it is lower triangular.
#' @param left If `FALSE`, solve `X %*% A = B` instead. `B` then has shape `(k, n)`.
#' @param unitriangular If `TRUE`, the diagonal of `A` is taken to be all ones, whatever it holds.
#' @param transpose If `TRUE`, solve with `t(A)` in place of `A`.
#' @return `linalg_solve_triangular()` gives `X`, with the shape and the dtype of `B`. The batch
#'   dimensions broadcast. `torch_triangular_solve()` gives a list of `X` and a copy of `A`.
#' @examplesIf torch_is_installed()
#' # 2x + y = 5 and 3y = 9
#' A <- torch_tensor(rbind(c(2, 1), c(0, 3)))
#' B <- torch_tensor(cbind(c(5, 9)))
#' linalg_solve_triangular(A, B, upper = TRUE)
#' suppressWarnings(torch_triangular_solve(B, A))[[1]]
#' @seealso [linalg_solve()]. [linalg_cholesky()] and [linalg_qr()] give triangular factors.
#' @concept linear algebra
#' @name linalg_solve_triangular
#' @members torch_triangular_solve $triangular_solve
NULL

#' Least squares
#'
#' @description
#' `linalg_lstsq()` finds the `X` that makes `sum((A %*% X - B)^2)` as small as it can be. This is
#' linear regression, as in [stats::lm.fit()]. For an intercept, give `A` a column of ones.
#'
#' If many solutions fit equally well, you get the one with the smallest norm.
#'
#' @section Drivers:
#' | `driver` | Method | Needs `A` of full rank | Also computes |
#' |---|---|---|---|
#' | `"gels"` | QR | yes | `residuals` |
#' | `"gelsy"` | As `"gelsd"` | no | `rank` |
#' | `"gelsd"` | SVD | no | `residuals`, `rank`, `singular_values` |
#' | `"gelss"` | SVD, by a slower route | no | `residuals`, `rank`, `singular_values` |
#'
#' `"gelsy"` is the default on the CPU. libtorch's own routine of that name can misjudge the rank,
#' so it is not used. A CUDA device has only `"gels"`.
#'
#' @param A A matrix of floating or complex numbers, with `m` observations in its rows and `n`
#'   predictors in its columns. Any dimensions before those two are a batch of matrices.
#' @param B The responses, with the dtype of `A`: a vector of length `m`, a matrix of shape
#'   `(m, k)`, or a batch of either.
#' @param rcond Singular values of `A` below this fraction of the largest count as zero. `NULL` is
#'   `max(m, n)` times the precision of the dtype. If that drops one, the columns are scaled to one
#'   size and tried again, so that their units do not decide the rank. The driver `"gels"` ignores
#'   `rcond`.
#' @param ... Must be empty. Give `driver` by name.
#' @param driver The name of the LAPACK routine to use, from the table. `NULL` picks one for the
#'   device. Name one if you need more than the solution.
#' @return A named list of four tensors. Those that the driver does not compute are empty.
#'
#'   * `solution` is `X`, in the dtype of `A`. It has length `n` if `B` is a vector, and otherwise
#'     shape `(n, k)`.
#'   * `residuals` holds the sum of the squared residuals for each column of `B`. It is computed
#'     only if `m > n` and `A` has full rank.
#'   * `rank` is the rank of `A`, as int64.
#'   * `singular_values` holds those of `A`, from the largest down.
#' @examplesIf torch_is_installed()
#' # Fit a line: the intercept, then the slope
#' A <- torch_tensor(cbind(1, c(1, 2, 3, 4)))
#' y <- torch_tensor(c(3, 5, 6, 9))
#' linalg_lstsq(A, y)$solution
#' coef(lm(c(3, 5, 6, 9) ~ c(1, 2, 3, 4)))
#'
#' linalg_lstsq(A, y, driver = "gelsd")$residuals
#' @seealso [linalg_solve()], [linalg_pinv()] and [linalg_qr()].
#' @concept linear algebra
#' @name linalg_lstsq
NULL

#' Inverse of a matrix
#'
#' @description
#' `linalg_inv()` gives the inverse of a square matrix, like `solve(A)` in R. `torch_inverse()` is
#' another name for it. A singular matrix is an error.
#'
#' `linalg_inv_ex()` gives a status in place of that error, so one bad matrix does not stop a whole
#' batch.
#'
#' @details
#' If you only want to multiply by the inverse, [linalg_solve()] is faster and more accurate.
#'
#' Only a matrix that turns out exactly singular is noticed. One that is nearly singular gives an
#' inaccurate answer, where R would stop. [linalg_cond()] tells how near it is.
#'
#' @param A,self A square matrix of floating or complex numbers. Any dimensions before the last two
#'   are a batch of matrices.
#' @param check_errors If `TRUE`, a singular matrix is an error after all.
#' @return A tensor with the shape and the dtype of the input.
#'
#'   `linalg_inv_ex()` gives a named list. `inverse` is that tensor. `info` is an int32 status for
#'   each matrix, which is 0 for success. Where it is not 0, that inverse is meaningless.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(rbind(c(2, 1), c(1, 1)))
#' linalg_inv(A)
#' torch_matmul(A, torch_inverse(A))
#'
#' # The second matrix of this batch is singular
#' linalg_inv_ex(torch_stack(list(A, torch_ones(2, 2))))$info
#' @seealso [linalg_pinv()] for a matrix that has no inverse, and [torch_cholesky_inverse()].
#' @concept linear algebra
#' @name linalg_inv
#' @members linalg_inv torch_inverse $inverse
NULL

#' Pseudoinverse of a matrix
#'
#' @description
#' `linalg_pinv()` gives the Moore-Penrose pseudoinverse. Every matrix has one, even if it is
#' singular or not square. Multiplying `b` by it gives the least-squares solution of `A %*% x = b`.
#' If `A` has an inverse, the two are the same.
#'
#' `torch_pinverse()` is an older form with fewer arguments. Its default `rcond` stands for
#' `sqrt(m + n)` times the precision of the dtype, if that is more than `1e-15`.
#'
#' @details
#' The pseudoinverse comes from the singular value decomposition. Each singular value is replaced by
#' its reciprocal, except that those below a tolerance count as zero and stay zero. The tolerance is
#' `max(atol, rtol * largest)`, where `largest` is the largest singular value.
#'
#' @param A,self A matrix of floating or complex numbers, of shape `(m, n)`. Any dimensions before
#'   those two are a batch of matrices.
#' @param rcond An older name for `rtol`. Do not give it together with `atol` or `rtol`.
#' @param hermitian `TRUE` promises that `A` is symmetric or, if complex, equals `Conj(t(A))`. That
#'   saves time, and only the lower triangle is read.
#' @param atol The absolute tolerance. `NULL` is 0.
#' @param rtol The relative tolerance. `NULL` is `max(m, n) * torch_finfo(A$dtype)$eps`, or 0 if you
#'   give a positive `atol`. For float32, that `eps` is about `1.2e-7`.
#' @return A tensor of shape `(n, m)` after any batch dimensions, with the dtype of the input.
#' @examplesIf torch_is_installed()
#' # This matrix has no inverse
#' linalg_pinv(torch_tensor(rbind(c(1, 2), c(2, 4))))
#'
#' # The intercept and the slope of the line through three points
#' A <- torch_tensor(cbind(1, c(1, 2, 3)))
#' torch_matmul(torch_pinverse(A), torch_tensor(c(3, 5, 7)))
#' @seealso [linalg_lstsq()] solves such problems directly. See also [linalg_inv()] and
#'   [linalg_svd()].
#' @concept linear algebra
#' @name linalg_pinv
#' @members linalg_pinv torch_pinverse $pinverse
NULL
