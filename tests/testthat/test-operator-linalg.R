test_that("results that users pick by name have names", {
  A <- torch_tensor(cbind(1, c(1, 2, 3)))
  fit <- linalg_lstsq(A, torch_tensor(cbind(c(3, 5, 7))))
  expect_tensor(fit$solution, cbind(c(1, 2)), tolerance = 1e-5)
  expect_named(fit, c("solution", "residuals", "rank", "singular_values"))
  expect_tensor(linalg_cholesky_ex(torch_eye(2) * 4)$L, diag(2) * 2)
  expect_tensor(linalg_inv_ex(torch_eye(2) * 4)$inverse, diag(2) / 4)
})

test_that("torch_lu() writes into `out`", {
  A <- torch_tensor(rbind(c(1, 2), c(4, 4)))
  out <- list(torch_empty(0), torch_empty(0, dtype = torch_int()))
  torch_lu(A, out = out)
  expect_tensor(out[[1L]], rbind(c(4, 4), c(0.25, 1)))
  expect_tensor(out[[2L]], c(2, 2))
  expect_error(torch_lu(A, get_infos = TRUE, out = out), "3 tensors", class = "type_error")
})

test_that("bad arguments are named", {
  A <- torch_eye(2)
  expect_error(linalg_solve_triangular(A, A), "upper", class = "value_error")
  expect_error(linalg_solve_triangular(A, A, TRUE), "must be empty", class = "type_error")
  expect_error(linalg_matrix_rank(A, tol = 1, atol = 1), "tol", class = "value_error")
  expect_error(linalg_cholesky_ex(-A, check_errors = TRUE), "definite", class = "torch_error")
  expect_error(torch_norm(A, "max"), "`p`", class = "value_error")
  expect_error(torch_tensordot(A, A, 3), "dims", class = "value_error")
  expect_error(torch_tensordot(A, A, list(1)), "dims", class = "value_error")
})

test_that("pivots that do not belong to the factors are refused", {
  factors <- torch_lu(torch_eye(3)$expand(c(2, 3, 3)))
  unpack <- function(pivots) torch_lu_unpack(factors[[1L]], pivots)
  expect_tensor(unpack(factors[[2L]])[[1L]][2], diag(3))
  expect_error(unpack(factors[[2L]][, 1:2]), "LU_pivots", class = "value_error")
  expect_error(unpack(factors[[2L]]$new_zeros(0)), "LU_pivots", class = "value_error")
  expect_error(unpack(factors[[2L]] * 9L), "pivots", class = "torch_error")
})
