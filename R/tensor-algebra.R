# R's generics of linear algebra. They take one matrix, where the `linalg_*()` functions take many.

#' @rawNamespace if (getRversion() >= "4.3.0") S3method("%*%", torch_tensor, multiply_matrices)
multiply_matrices <- function(x, y) aten("matmul", x, y)

#' @rawNamespace if (getRversion() >= "4.4.0") S3method(crossprod, torch_tensor, cross_product)
cross_product <- function(x, y = NULL, ...) {
  both <- inexact_pair(list(x = x, y = y %||% x))
  inner <- if (both$x$ndim == 2L) nrow(both$x) else nrow(as_columns(both$y))
  if (both$y$ndim != 2L && length(both$x) == 1L) inner <- 1L
  aten("matmul", aten("t", with_rows(both$x, inner)), with_rows(both$y, inner))
}

#' @rawNamespace if (getRversion() >= "4.4.0") S3method(tcrossprod, torch_tensor, t_cross_product)
t_cross_product <- function(x, y = NULL, ...) {
  both <- inexact_pair(list(x = x, y = y %||% x))
  flipped <- lapply(both, function(x) if (x$ndim == 2L) aten("t", x) else x)
  inner <- nrow(Find(function(x) x$ndim == 2L, flipped)) %||% 1L
  aten("matmul", aten("t", with_rows(flipped$x, inner)), with_rows(flipped$y, inner))
}

# A vector is a column if that fits, and otherwise a row.
with_rows <- function(x, rows) {
  if (x$ndim == 2L || length(x) == rows) as_columns(x) else aten("t", as_columns(x))
}

inexact_pair <- function(parts) {
  common_tensors(lapply(parts, function(x) if (is_torch_tensor(x)) as_inexact(x) else x))
}

as_square <- function(x, arg, batched) {
  if (x$ndim > 2L || nrow(as_columns(x)) != ncol(as_columns(x))) {
    value_error(
      "`", arg, "` must be a square matrix, but has shape ", sizes_text(x$shape), ".",
      if (x$ndim > 2L) paste0(" For a batch, use `", batched, "()`.")
    )
  }
  as_inexact(as_columns(x))
}

#' @export
solve.torch_tensor <- function(a, b, tol = NULL, ...) {
  refuse_other_arguments(...)
  a <- as_square(a, "a", "linalg_solve")
  if (missing(b)) {
    inverse <- aten("linalg_inv", a)
    check_conditioning(a, inverse, tol)
    return(inverse)
  }
  both <- common_tensors(list(a = a, b = b))
  sides <- as_columns(both$b)
  if (nrow(sides) != nrow(a)) {
    value_error("`b` must have ", nrow(a), " rows, as `a` has, not ", nrow(sides), ".")
  }
  solution <- aten("linalg_solve", both$a, sides)
  check_conditioning(both$a, aten("linalg_inv", both$a$detach()), tol)
  if (both$b$ndim == 2L) solution else aten("squeeze.dim", solution, 1L)
}

# libtorch refuses only a pivot of exactly 0. This is Skeel's condition number, which R's would
# exceed in float32 for a matrix whose rows merely have different units.
check_conditioning <- function(a, inverse, tol) {
  tol <- check_number(tol %||% torch_finfo(a$dtype)$eps, min = 0, arg = "tol")
  if (tol == 0) {
    return()
  }
  condition <- aten("sum", abs(inverse$detach()) * aten("sum", abs(a$detach()), 1L), 1L)
  if (is_any_set(aten("gt", condition, 1 / tol))) {
    value_error(
      "`a` is singular at the precision of ", dtype_name(a$dtype), ". ",
      "Use `linalg_lstsq()` or `linalg_pinv()`, or give `tol = 0` to solve it all the same."
    )
  }
}

#' @export
chol.torch_tensor <- function(x, pivot = FALSE, tol = -1, ...) {
  refuse_other_arguments(...)
  x <- as_square(x, "x", "linalg_cholesky")
  # Only the upper triangle counts, for the gradient too.
  x <- aten("triu", x) + aten("mH", aten("triu", x, 1L))
  if (check_flag(pivot)) pivoted_cholesky(x, tol) else aten("linalg_cholesky", x, upper = TRUE)
}

# R chooses the order and the rank. The rows past the rank are 0.
pivoted_cholesky <- function(x, tol) {
  values <- r_values(x)
  if (check_number(tol) < 0) tol <- nrow(x) * torch_finfo(x$dtype)$eps / 2 * max(0, diag(values))
  chosen <- attributes(with_classed_errors(chol(values, pivot = TRUE, tol = tol)))
  rows <- slices_at(slices_at(x, chosen$pivot[seq_len(chosen$rank)]), chosen$pivot, 2L)
  corner <- aten("linalg_cholesky", aten("narrow", rows, 1L, 0L, chosen$rank))
  top <- aten("triu", aten("linalg_solve_triangular", corner, rows, upper = FALSE))
  factor <- aten("constant_pad_nd", top, c(0, 0, 0, nrow(x) - chosen$rank))
  structure(factor, pivot = chosen$pivot, rank = chosen$rank)
}

#' @export
determinant.torch_tensor <- function(x, logarithm = TRUE, ...) {
  refuse_other_arguments(...)
  refuse_to_lose_gradient(x, "det")
  parts <- aten("linalg_slogdet", as_square(x, "x", "linalg_slogdet"))
  modulus <- if (check_flag(logarithm)) parts[[2L]] else exp(parts[[2L]])
  sign <- aten("masked_fill", parts[[1L]], aten("eq", parts[[1L]], 0L), 1L)
  result <- list(modulus = structure(modulus, logarithm = logarithm), sign = sign)
  # det() ends with c(), which would put a tensor in a list.
  structure(if (is.null(base_caller("det"))) result else lapply(result, r_values), class = "det")
}

# Of each matrix of a stack.
diagonal_of <- function(x) aten("diagonal", x, 0L, -2L, -1L)
