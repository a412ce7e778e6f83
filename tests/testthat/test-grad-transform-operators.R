test_that("a sample of the operators and layers give what a loop and autograd give", {
  cases <- withr::with_seed(1, sample(transformable_cases(), 200L))
  rows <- run_transform_cases(cases, rep_len(transform_ways, length(cases)))
  expect_identical(transform_case_failures(rows), character())
  expect_gt(sum(rows$outcome == "same"), 3 * sum(rows$outcome == "refused"))
})

test_that("so do those that are computed in another way inside a layer, in every way", {
  own <- paste0(
    "^(linalg_(det|slogdet|solve|tensorsolve|cholesky|eigvalsh)|torch_(logdet|cdist|index_fill)|",
    "torch_triangular_solve|nnf_(mse|huber|smooth_l1|nll)_loss|nnf_\\w+_norm|nn_lstm_cell|",
    "with_no_grad)$"
  )
  cases <- Filter(function(case) grepl(own, case$name), transformable_cases())
  ways <- c("last", "reverse batch", "reverse forward", "forward forward", "rows")
  rows <- run_transform_cases(rep(cases, each = length(ways)), rep(ways, length(cases)))
  expect_identical(transform_case_failures(rows), character())
  expect_gt(sum(rows$outcome == "same"), 5 * sum(rows$outcome == "refused"))
})

test_that("the inverse from a Cholesky factor has the forward derivative of its formula", {
  factor <- tt(rbind(c(2, 0), c(1, 3)))
  expected <- autograd_jacobian(function(x) linalg_inv(x$tril()$mm(x$tril()$t())), factor)
  expect_tensor(torch_jacfwd(torch_cholesky_inverse)(factor), as_array(expected))
})

test_that("distances have their gradients in a batch for every power", {
  x <- layer_input(2, 3, 2)$detach()
  y <- torch_cat(list(x[1, 1:1], layer_input(2, 2, seed = 2)$detach()))
  for (p in c(0, 0.5, 1, 2, 3, Inf)) {
    distances <- function(x, y) torch_cdist(x, y, p)
    by_rows <- torch_jacrev(distances, 1:2, chunk_size = 1)(x, y)
    expect_true(are_close_tensors(by_rows, autograd_jacobian(distances, list(x, y))))
  }
})
