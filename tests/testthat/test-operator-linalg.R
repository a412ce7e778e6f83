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

test_that("least squares finds the rank in every call, and for each matrix of a batch", {
  A <- cbind(0, c(1, 2, 3), 1)
  batch <- torch_stack(list(tt(A[, 3:1]), tt(A)))
  for (driver in list(NULL, "gelsy")) {
    for (i in 1:10) {
      fit <- linalg_lstsq(batch, tt(rbind(c(3, 5, 7), c(3, 5, 7))), driver = driver)
      expect_tensor(fit$solution, rbind(c(1, 2, 0), c(0, 2, 1)), tolerance = 1e-5)
    }
    expect_tensor(fit$rank, c(2, 2))
    expect_equal(fit$residuals$numel() + fit$singular_values$numel(), 0)
  }
})

test_that("torch_pinverse() drops the singular values that are rounding errors, and no others", {
  A <- rbind(c(1, 2), c(2, 4))
  for (dtype in c("float32", "float64")) expect_tensor(tt(A, dtype = dtype)$pinverse(), A / 25)
  expect_tensor(torch_vmap(torch_pinverse)(tt(A)$unsqueeze(1))[1, , ], A / 25)
  tall <- tt(cbind(1, 1:10000))
  expect_tensor(torch_pinverse(tall)$mv(tt(rep(1, 10000))), c(1, 0), tolerance = 1e-3)
  expect_tensor(torch_pinverse(tt(diag(c(1, 2^-30))), rcond = 0), diag(c(1, 2^30)))
})

test_that("many points that are close together and far from the origin keep their distances", {
  for (dtype in c("float32", "float64")) {
    far <- if (dtype == "float32") 1000 else 1e9
    points <- tt(rbind(cbind(far + (1:26) / 100, far), 0), dtype = dtype, requires_grad = TRUE)
    expected <- unname(as.matrix(dist(as_array(points))))
    distances <- torch_cdist(points, points)
    expect_tensor(distances, expected, dtype)
    gradient <- autograd_grad(distances[1, 2], points)[[1L]]
    expect_tensor(gradient[1:2, ], rbind(c(-1, 0), c(1, 0)), tolerance = 1e-4)
    batch <- torch_stack(list(points$flip(1), points))
    expect_tensor(torch_cdist(batch, points[1:3, ])[2, , ], expected[, 1:3])
    expect_tensor(torch_vmap(function(x) torch_cdist(points, x))(batch)[2, , ], expected)
  }
})

test_that("a singular matrix has no LDL factors, and the error says so", {
  expect_error(linalg_ldl_factor(torch_ones(2, 2)), "`A` is singular", class = "runtime_error")
  expect_error(linalg_ldl_factor_ex(torch_ones(3, 2, 2), check_errors = TRUE), "`A` is singular")
})

test_that("the units of the columns do not decide the rank in least squares", {
  years <- cbind(1, rep(1990:2020, 30))
  y <- drop(years %*% c(-500, 0.25))
  fit <- linalg_lstsq(tt(years), tt(y))
  expect_tensor(fit$solution, c(-500, 0.25), tolerance = 1e-3)
  expect_identical(fit$rank$item(), 2L)
  # The second matrix does lack a rank, and keeps its shortest solution.
  batch <- torch_stack(list(tt(years), tt(cbind(rep(3, 930), 4))))
  targets <- torch_stack(list(tt(cbind(y)), torch_full(c(930, 1), 25)))
  fit <- linalg_lstsq(batch, targets)
  expect_tensor(fit$solution$squeeze(3), rbind(c(-500, 0.25), c(3, 4)), tolerance = 1e-3)
  expect_tensor(fit$rank, 2:1)
})

test_that("a Kronecker product takes matrices of any layout", {
  a <- rbind(c(1, 2), c(3, 5))
  expect_tensor(torch_kron(tt(a), tt(a)$t()), kronecker(a, t(a)))
  expect_tensor(torch_kron(linalg_inv(tt(a)), tt(a)), kronecker(solve(a), a), tolerance = 1e-4)
})
