#' @rdname torch_norm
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

#' @rdname torch_tensordot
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

#' @rdname linalg_lstsq
#' @export
linalg_lstsq <- function(A, B, rcond = NULL, ..., driver = NULL) {
  check_no_dots(...)
  results <- aten("linalg_lstsq", A, B, rcond, driver = driver)
  stats::setNames(results, c("solution", "residuals", "rank", "singular_values"))
}

#' @rdname linalg_cholesky
#' @export
linalg_cholesky_ex <- function(A, check_errors = FALSE) {
  stats::setNames(aten("linalg_cholesky_ex", A, check_errors = check_errors), c("L", "info"))
}

#' @rdname linalg_inv
#' @export
linalg_inv_ex <- function(A, check_errors = FALSE) {
  stats::setNames(aten("linalg_inv_ex", A, check_errors = check_errors), c("inverse", "info"))
}

#' @rdname linalg_matrix_rank
#' @export
linalg_matrix_rank <- function(A, ..., atol = NULL, rtol = NULL, tol = NULL, hermitian = FALSE) {
  check_no_dots(...)
  if (is.null(tol)) {
    return(aten("linalg_matrix_rank", A, atol = atol, rtol = rtol, hermitian = hermitian))
  }
  if (!is.null(atol) || !is.null(rtol)) value_error("Give either `tol`, or `atol` and `rtol`.")
  aten("linalg_matrix_rank", A, tol = tol, hermitian = hermitian)
}

#' @rdname linalg_solve_triangular
#' @export
linalg_solve_triangular <- function(A, B, ..., upper, left = TRUE, unitriangular = FALSE) {
  check_no_dots(...)
  if (missing(upper)) value_error("Give `upper`: TRUE if `A` is upper triangular, FALSE if lower.")
  aten("linalg_solve_triangular", A, B, upper = upper, left = left, unitriangular = unitriangular)
}

#' @rdname linalg_lu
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

#' @rdname linalg_lu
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
