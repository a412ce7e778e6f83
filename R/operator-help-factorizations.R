#' Cholesky factorization
#'
#' @description
#' `linalg_cholesky()` factors a symmetric, positive definite matrix, such as a covariance matrix.
#' It gives the lower triangular `L` for which `L %*% t(L)` is `A`. [base::chol()] gives the
#' **upper** factor, which is `t(L)`. A matrix that is not positive definite is an error.
#'
#' * `linalg_cholesky_ex()` gives a status in place of that error.
#' * `torch_cholesky_solve()` uses the factor to solve `A %*% X = B`.
#' * `torch_cholesky_inverse()` uses the factor to invert `A`, like [base::chol2inv()].
#' * `torch_cholesky()` is an older form of `linalg_cholesky()`. It is deprecated, and warns.
#'
#' @details
#' `linalg_cholesky()` reads only the lower triangle of `A`, and does not check that it is
#' symmetric. For complex matrices, read `Conj(t(L))` for `t(L)`.
#'
#' @param A A square matrix of floating or complex numbers, of shape `(n, n)`. Any dimensions before
#'   those two are a batch of matrices.
#' @param check_errors If `TRUE`, a matrix that is not positive definite is an error after all.
#' @param self For `torch_cholesky()`, the matrix `A`. For `torch_cholesky_inverse()`, its factor.
#'   For `torch_cholesky_solve()`, the right-hand sides `B`, as a matrix of shape `(n, k)`.
#' @param input2 The Cholesky factor of `A`, and not `A` itself.
#' @param upper If `TRUE`, the factor that you give or get is the upper one, as in R. The two
#'   `linalg_` functions lack this argument, so transpose their factor with `$mH()`.
#' @return A tensor with the shape and the dtype of the first argument. In `torch_cholesky_solve()`,
#'   the batch dimensions of the two arguments broadcast.
#'
#'   `linalg_cholesky_ex()` gives a named list. `L` is the factor. `info` is an int32 status for
#'   each matrix, which is 0 for success. A status of `i` means that `A[1:i, 1:i]` is not positive
#'   definite, and that factor is then meaningless.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(rbind(c(4, 2), c(2, 2)))
#' L <- linalg_cholesky(A)
#' L
#' torch_matmul(L, L$t())
#'
#' # 4x + 2y = 8 and 2x + 2y = 6
#' torch_cholesky_solve(torch_tensor(cbind(c(8, 6))), L)
#' torch_cholesky_inverse(L)
#'
#' # Is a matrix positive definite?
#' linalg_cholesky_ex(-A)$info == 0
#'
#' suppressWarnings(torch_cholesky(A, upper = TRUE))
#' @seealso [linalg_ldl_factor()] for other symmetric matrices, and [linalg_solve_triangular()].
#' @concept linear algebra
#' @name linalg_cholesky
#' @members linalg_cholesky torch_cholesky_solve torch_cholesky_inverse torch_cholesky
#' @members $cholesky $cholesky_solve $cholesky_inverse
NULL

#' LU factorization
#'
#' @description
#' `linalg_lu()` writes a matrix as `P %*% L %*% U`. `P` reorders the rows, `L` is lower triangular
#' with ones on its diagonal, and `U` is upper triangular.
#'
#' The other functions use a packed form, which is what [linalg_lu_solve()] takes. One matrix holds
#' `U` on and above its diagonal, and `L` below it. A vector of pivots stands for `P`.
#'
#' * `linalg_lu_factor()` gives the packed form. A zero on the diagonal of `U`, which means that a
#'   square `A` is singular, is an error.
#' * `linalg_lu_factor_ex()` gives a status in place of that error.
#' * `torch_lu()` is an older form of `linalg_lu_factor_ex()`. A singular matrix is no error there,
#'   and you get the status only with `get_infos = TRUE`.
#' * `torch_lu_unpack()` turns the packed form into `P`, `L` and `U`.
#'
#' @details
#' The pivots count from 1. They are a sequence of swaps, and not a permutation: at step `i`, row
#' `i` was swapped with row `pivots[i]`.
#'
#' @param A,self A matrix of floating or complex numbers, of shape `(m, n)`. Any dimensions before
#'   those two are a batch of matrices.
#' @param pivot If `TRUE`, rows are swapped to keep rounding errors small. `FALSE` works only on a
#'   CUDA device.
#' @param check_errors If `TRUE`, a zero on the diagonal of `U` is an error after all.
#' @param get_infos If `TRUE`, also return the status.
#' @param out `NULL`, or a list with a tensor for each result. They are resized and overwritten.
#' @param LU_data,LU_pivots The packed matrix and the pivots.
#' @param unpack_data If `FALSE`, `L` and `U` are not computed, and come back empty.
#' @param unpack_pivots If `FALSE`, `P` is not computed, and comes back empty.
#' @return A list of tensors. Below, `k` is `min(m, n)`, and any batch dimensions come first.
#'
#'   * `linalg_lu()` and `torch_lu_unpack()` give `P`, `L` and `U`, in the dtype of `A`. Their
#'     shapes are `(m, m)`, `(m, k)` and `(k, n)`.
#'   * `linalg_lu_factor()` and `torch_lu()` give the packed matrix, with the shape and the dtype of
#'     `A`, and then `k` pivots as int32.
#'   * `linalg_lu_factor_ex()` and `get_infos = TRUE` add an int32 status for each matrix. It is 0
#'     for success, or `i` if `U[i, i]` is zero.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(rbind(c(1, 3), c(2, 4)))
#' factors <- linalg_lu(A)
#' factors
#' linalg_multi_dot(factors) # A again
#'
#' packed <- linalg_lu_factor(A)
#' packed
#' torch_lu_unpack(packed[[1]], packed[[2]])[[3]] # U
#'
#' # The status of a singular matrix
#' linalg_lu_factor_ex(torch_ones(2, 2))[[3]]
#' torch_lu(torch_ones(2, 2), get_infos = TRUE)[[3]]
#' @seealso [linalg_lu_solve()], [linalg_cholesky()] and [linalg_qr()].
#' @concept linear algebra
#' @name linalg_lu
#' @members linalg_lu linalg_lu_factor linalg_lu_factor_ex $lu
NULL

#' Solve a system from its LU factorization
#'
#' @description
#' `linalg_lu_solve()` finds the `X` for which `A %*% X` equals `B`, given what
#' [linalg_lu_factor()] returned for a square `A`. Factoring is the costly step. So this saves time
#' when you solve with the same `A` again and again.
#'
#' `torch_lu_solve()` is an older function, which takes the right-hand side first. It is deprecated,
#' and warns.
#'
#' @param LU,LU_data The packed factors, of shape `(n, n)`. Any dimensions before those two are a
#'   batch.
#' @param pivots,LU_pivots The int32 pivots that came with the factors. They count from 1.
#' @param B,self The right-hand sides, as the columns of a matrix of shape `(n, k)`, or a batch of
#'   such matrices. It has the dtype of the factors. Turn a vector into one column with
#'   `$unsqueeze(2)`.
#' @param left If `FALSE`, solve `X %*% A = B` instead. `B` then has shape `(k, n)`.
#' @param adjoint If `TRUE`, solve with `Conj(t(A))` in place of `A`.
#' @return `X`, a tensor with the shape and the dtype of `B`. The batch dimensions broadcast.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(rbind(c(2, 1), c(1, 3)))
#' packed <- linalg_lu_factor(A)
#'
#' # Two systems for the price of one factorization
#' B <- torch_tensor(cbind(c(5, 10)))
#' linalg_lu_solve(packed[[1]], packed[[2]], B)
#' linalg_lu_solve(packed[[1]], packed[[2]], torch_tensor(cbind(c(3, 4))))
#'
#' suppressWarnings(torch_lu_solve(B, packed[[1]], packed[[2]]))
#' @seealso [linalg_solve()] does both steps at once.
#' @concept linear algebra
#' @name linalg_lu_solve
#' @members linalg_lu_solve torch_lu_solve $lu_solve
NULL

#' LDL factorization of a symmetric matrix
#'
#' @description
#' `linalg_ldl_factor()` writes a symmetric matrix as `L %*% D %*% t(L)`, perhaps with rows and
#' columns swapped. `L` is lower triangular with ones on its diagonal. `D` has blocks of size 1 or 2
#' on its diagonal. Unlike [linalg_cholesky()], it does not need a positive definite matrix. A
#' singular matrix is an error.
#'
#' * `linalg_ldl_factor_ex()` gives a status in place of that error.
#' * `linalg_ldl_solve()` uses the factors to solve `A %*% X = B`.
#'
#' @param A A symmetric matrix of floating or complex numbers, of shape `(n, n)`. Only its lower
#'   triangle is read. Any dimensions before those two are a batch of matrices.
#' @param hermitian If `TRUE`, a complex `A` is taken to equal `Conj(t(A))`, and not `t(A)`. Give
#'   the same value when you factor and when you solve. It makes no difference for real numbers.
#' @param check_errors If `TRUE`, a singular matrix is an error after all.
#' @param LD,pivots The two results of `linalg_ldl_factor()`.
#' @param B The right-hand sides, as the columns of a matrix of shape `(n, k)`, or a batch of such
#'   matrices. Turn a vector into one column with `$unsqueeze(2)`.
#' @return `linalg_ldl_factor()` gives a list of two tensors. The first has the shape and the dtype
#'   of `A`, and holds `L` and `D` packed into its lower triangle. The second holds `n` int32
#'   pivots. They count from 1, and a pair of negative ones marks a block of size 2.
#'
#'   `linalg_ldl_factor_ex()` adds an int32 status for each matrix, which is 0 for success.
#'
#'   `linalg_ldl_solve()` gives `X`, with the shape and the dtype of `B`.
#' @examplesIf torch_is_installed()
#' # x + 2y = 5 and 2x + y = 4. The matrix is not positive definite.
#' A <- torch_tensor(rbind(c(1, 2), c(2, 1)))
#' factors <- linalg_ldl_factor(A)
#' linalg_ldl_solve(factors[[1]], factors[[2]], torch_tensor(cbind(c(5, 4))))
#'
#' # The status of a singular matrix
#' linalg_ldl_factor_ex(torch_ones(2, 2))[[3]]
#' @seealso [linalg_solve()] and [linalg_lu()].
#' @concept linear algebra
#' @name linalg_ldl_factor
#' @members linalg_ldl_factor linalg_ldl_factor_ex linalg_ldl_solve
NULL

#' QR factorization
#'
#' @description
#' `linalg_qr()` writes a matrix as `Q %*% R`. The columns of `Q` have length 1 and are at right
#' angles to each other. `R` is upper triangular. They are what [base::qr.Q()] and [base::qr.R()]
#' give, except that columns are never reordered.
#'
#' `torch_qr()` is an older form. It is deprecated, and warns.
#'
#' @details
#' The signs are not fixed: a column of `Q` and the matching row of `R` may both be negated.
#'
#' @param A,self A matrix of floating or complex numbers, of shape `(m, n)`. Any dimensions before
#'   those two are a batch of matrices.
#' @param mode Which factors to compute. Here `k` is `min(m, n)`.
#'   * `"reduced"` gives `Q` of shape `(m, k)` and `R` of shape `(k, n)`.
#'   * `"complete"` gives `Q` of shape `(m, m)` and `R` of shape `(m, n)`.
#'   * `"r"` gives the reduced `R` and an empty `Q`. Gradients cannot be computed then.
#' @param some `TRUE` is the mode `"reduced"`, and `FALSE` is `"complete"`.
#' @return A list of `Q` and `R`, in the dtype of the input. Any batch dimensions come first.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(cbind(c(3, 4, 0), c(3, 4, 2)))
#' factors <- linalg_qr(A)
#' factors
#' torch_matmul(factors[[1]], factors[[2]]) # A again
#'
#' linalg_qr(A, mode = "complete")[[1]]$shape
#' suppressWarnings(torch_qr(A))[[1]]$shape
#' @seealso [linalg_lstsq()] for regression, and [torch_geqrf()] for the packed form.
#' @concept linear algebra
#' @name linalg_qr
#' @members linalg_qr torch_qr $qr
NULL

#' QR factorization in packed form
#'
#' @description
#' These are the steps inside [linalg_qr()], which is simpler to use. They store `Q` as a product of
#' reflections, called Householder reflections. That saves work if you only need to multiply by `Q`.
#'
#' * `torch_geqrf()` factors a matrix into this form, much as [base::qr()] does.
#' * `linalg_householder_product()` builds `Q` from it. `torch_orgqr()` is another name for that.
#' * `torch_ormqr()` multiplies a matrix by the complete, square `Q` without building it, like
#'   [base::qr.qy()].
#'
#' @details
#' The packed matrix holds `R` on and above its diagonal. Reflection `i` is
#' `diag(m) - tau[i] * v %*% Conj(t(v))`. The vector `v` has `i - 1` zeros, then a one, and then
#' what is below the diagonal in column `i` of the packed matrix.
#'
#' @param self For `torch_geqrf()`, a matrix of floating or complex numbers, of shape `(m, n)`. For
#'   the others, the packed matrix. Any dimensions before the last two are a batch.
#' @param A The packed matrix. To build `Q`, it needs at least as many rows as columns.
#' @param tau,input2 The scale of each reflection, which is the second result of `torch_geqrf()`.
#' @param input3 The matrix to multiply. It has `m` rows, or `m` columns if `left = FALSE`.
#' @param left If `TRUE`, compute `Q %*% input3`. If `FALSE`, compute `input3 %*% Q`.
#' @param transpose If `TRUE`, use `Conj(t(Q))` in place of `Q`.
#' @return `torch_geqrf()` gives a list of the packed matrix, of shape `(m, n)`, and the vector
#'   `tau`, of length `min(m, n)`. `linalg_householder_product()` gives the first `n` columns of
#'   `Q`. `torch_ormqr()` gives a tensor with the shape of `input3`. All keep the input's dtype.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(cbind(c(3, 4, 0), c(3, 4, 2)))
#' packed <- torch_geqrf(A)
#' packed[[1]]$triu() # R
#' linalg_householder_product(packed[[1]], packed[[2]]) # Q
#' torch_orgqr(packed[[1]], packed[[2]])$shape
#'
#' # Q times R is A again
#' torch_ormqr(packed[[1]], packed[[2]], packed[[1]]$triu())
#' @seealso [linalg_qr()].
#' @concept linear algebra
#' @name torch_geqrf
#' @members torch_geqrf linalg_householder_product torch_orgqr torch_ormqr $geqrf $orgqr $ormqr
NULL
