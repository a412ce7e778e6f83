#' Norms and tensor contraction
#'
#' `torch_norm()`, also a method, gives a vector norm over `dim`, or the nuclear norm.
#' `torch_tensordot()` multiplies two tensors and sums over pairs of their dimensions.
#'
#' @param self,a,b Tensors.
#' @param p The order: a number (`Inf` and `-Inf` included), `"fro"` or `"nuc"`.
#' @param dim The dimensions to reduce, counted from 1. Left out, all of them.
#' @param keepdim Keep the reduced dimensions, with size 1?
#' @param dtype The dtype to compute in.
#' @param dims A number `n`, to pair the last `n` dimensions of `a` with the first `n` of `b`; or a
#'   list of two vectors, the dimensions of `a` and those of `b`, counted from 1.
#' @return A tensor.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(3, 4), c(5, 12)))
#' torch_norm(x, dim = 2)
#' torch_tensordot(x, x, dims = list(2, 1))
#' @export
torch_norm <- function(self, p = 2L, dim, keepdim = FALSE, dtype) {
  dim <- if (!missing(dim)) dims_from_1_based(dim, "dim")
  if (missing(dtype)) dtype <- NULL
  if (is.character(p)) {
    if (check_choice(p, c("fro", "nuc")) == "nuc") {
      return(aten("linalg_matrix_norm", self, "nuc", dim %||% c(-2L, -1L), keepdim, dtype = dtype))
    }
    p <- 2L
  }
  if (is.null(dtype)) {
    aten("norm", self, p, dim %||% integer(), keepdim)
  } else {
    aten("norm", self, p, dim %||% integer(), keepdim, dtype = dtype)
  }
}

tensor_method("norm", function(p = 2, dim, keepdim = FALSE, dtype) {
  torch_norm(self, p, dim, keepdim, dtype)
})

#' @rdname torch_norm
#' @export
torch_tensordot <- function(a, b, dims = 2) {
  if (is_torch_tensor(dims)) {
    dims <- as_array(dims)
    if (is.matrix(dims) && nrow(dims) == 2L) dims <- list(dims[1L, ], dims[2L, ])
  }
  if (!is.list(dims)) {
    check_whole_number(dims, min = 0, max = min(check_tensor(a)$ndim, check_tensor(b)$ndim))
    return(aten("tensordot", a, b, seq_len(dims) - dims - 1L, seq_len(dims) - 1L))
  }
  if (length(dims) != 2L) wrong_value(dims, "dims", "a number or a list of two vectors")
  dims <- lapply(dims, dims_from_1_based, "dims")
  aten("tensordot", a, b, dims[[1L]], dims[[2L]])
}

#' Factorizations and solvers
#'
#' These work on a matrix or on a batch of matrices in the last two dimensions. The other `linalg_`
#' functions are listed in [torch_operators].
#'
#' @param A,B Tensors: the matrix, and the right-hand side of `A X = B`.
#' @param check_errors Raise an error on failure, instead of reporting it in `info`?
#' @param rcond Singular values below this fraction of the largest count as zero.
#' @param driver The LAPACK routine: `"gels"`, `"gelsy"`, `"gelsd"` or `"gelss"`.
#' @param atol,rtol Singular values below the larger of these absolute and relative tolerances
#'   count as zero.
#' @param tol An absolute tolerance, in place of `atol` and `rtol`.
#' @param hermitian Is `A` Hermitian?
#' @param upper Is `A` upper triangular, rather than lower?
#' @param left Solve `A X = B`, rather than `X A = B`?
#' @param unitriangular Take the diagonal of `A` to be ones?
#' @param pivot Exchange rows?
#' @param get_infos Also return LAPACK's status for each matrix, which is not 0 if it is singular?
#' @param out `NULL`, or a list of tensors, one for each result, to write into.
#' @param LU_data,LU_pivots The factors and the pivots from `torch_lu()`.
#' @param unpack_data,unpack_pivots Compute `L` and `U`, and `P`? Those not computed are empty.
#' @param ... Must be empty: name the arguments that follow.
#' @return
#' * `linalg_cholesky_ex()`: a list of `L` and `info`, which is 0 on success.
#' * `linalg_inv_ex()`: a list of `inverse` and `info`.
#' * `linalg_lstsq()`: a list of `solution`, `residuals`, `rank` and `singular_values`.
#' * `linalg_matrix_rank()`, `linalg_solve_triangular()`: a tensor.
#' * `torch_lu()`: a list of the packed factors, the pivots (from 1) and, if asked for, the status.
#' * `torch_lu_unpack()`: a list of the matrices `P`, `L` and `U`, whose product is `A`.
#' @examplesIf torch_is_installed()
#' A <- torch_tensor(cbind(1, c(1, 2, 3)))
#' linalg_lstsq(A, torch_tensor(cbind(c(3, 5, 7))))$solution
#' @export
linalg_lstsq <- function(A, B, rcond = NULL, ..., driver = NULL) {
  check_no_dots(...)
  results <- aten("linalg_lstsq", A, B, rcond, driver = driver)
  stats::setNames(results, c("solution", "residuals", "rank", "singular_values"))
}

#' @rdname linalg_lstsq
#' @export
linalg_cholesky_ex <- function(A, check_errors = FALSE) {
  stats::setNames(aten("linalg_cholesky_ex", A, check_errors = check_errors), c("L", "info"))
}

#' @rdname linalg_lstsq
#' @export
linalg_inv_ex <- function(A, check_errors = FALSE) {
  stats::setNames(aten("linalg_inv_ex", A, check_errors = check_errors), c("inverse", "info"))
}

#' @rdname linalg_lstsq
#' @export
linalg_matrix_rank <- function(A, ..., atol = NULL, rtol = NULL, tol = NULL, hermitian = FALSE) {
  check_no_dots(...)
  if (is.null(tol)) {
    return(aten("linalg_matrix_rank", A, atol = atol, rtol = rtol, hermitian = hermitian))
  }
  if (!is.null(atol) || !is.null(rtol)) value_error("Give either `tol`, or `atol` and `rtol`.")
  aten("linalg_matrix_rank", A, tol = tol, hermitian = hermitian)
}

#' @rdname linalg_lstsq
#' @export
linalg_solve_triangular <- function(A, B, ..., upper, left = TRUE, unitriangular = FALSE) {
  check_no_dots(...)
  if (missing(upper)) value_error("Give `upper`: TRUE if `A` is upper triangular, FALSE if lower.")
  aten("linalg_solve_triangular", A, B, upper = upper, left = left, unitriangular = unitriangular)
}

#' @rdname linalg_lstsq
#' @export
torch_lu <- function(A, pivot = TRUE, get_infos = FALSE, out = NULL) {
  check_flag(get_infos)
  results <- aten("linalg_lu_factor_ex", A, pivot = pivot)
  if (!get_infos) results <- results[1:2]
  if (is.null(out)) {
    return(results)
  }
  if (!is.list(out) || length(out) != length(results) || !all(vapply(out, is_torch_tensor, NA))) {
    wrong_type(out, "out", paste("NULL or a list of", length(results), "tensors"))
  }
  Map(function(target, result) target$resize_(result$shape)$copy_(result), out, results)
}

tensor_method("lu", function(pivot = TRUE, get_infos = FALSE) torch_lu(self, pivot, get_infos))

#' @rdname linalg_lstsq
#' @export
torch_lu_unpack <- function(LU_data, LU_pivots, unpack_data = TRUE, unpack_pivots = TRUE) {
  shape <- check_tensor(LU_data)$shape
  if (check_flag(unpack_pivots) && length(shape) >= 2L) {
    # libtorch reads this many pivots without checking that they are there.
    wanted <- c(utils::head(shape, -2L), min(utils::tail(shape, 2L)))
    if (!identical(check_tensor(LU_pivots)$shape, wanted)) {
      value_error(
        "`LU_pivots` must have shape {", toString(wanted), "}, not {", toString(LU_pivots$shape),
        "}. Give the pivots that `torch_lu()` returned with `LU_data`."
      )
    }
  }
  aten("lu_unpack", LU_data, LU_pivots, unpack_data, unpack_pivots)
}
