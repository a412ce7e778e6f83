python_functions <- "
from torch.autograd.functional import *
pair = lambda x, y: ((x * y).sin(), x.sum() ** 2, torch.ones(1))
score = lambda x, y: (x ** 3 * y).sum() + y.sum()"
pair <- function(x, y) list((x * y)$sin(), x$sum()^2, torch_ones(1))
score <- function(x, y) (x^3 * y)$sum() + y$sum()

test_that("Jacobians, Hessians and products match PyTorch, with zeros for no dependence", {
  x <- layer_input(2, 3)
  y <- layer_input(3, seed = 2)$detach()
  v <- list(x$detach(), torch_scalar_tensor(2), tt(3))
  results <- with_no_grad(list(
    autograd_jacobian(pair, list(x, y)), autograd_jacobian(torch_cos, x),
    autograd_jacobian(score, list(y, y)), autograd_hessian(score, list(x, y)),
    autograd_hessian(torch_sum, y), unname(autograd_vjp(pair, list(x, y), v)),
    unname(autograd_vjp(torch_prod, y)), unname(autograd_jvp(pair, list(x, y), list(x * 2, y))),
    unname(autograd_jvp(torch_exp, y[1]))
  ))
  expect_matches_pytorch(results, x = x, y = y, v = v, c(
    python_functions,
    "[jacobian(pair, (x, y)), jacobian(torch.cos, x), jacobian(score, (y, y)),",
    " hessian(score, (x, y)), hessian(torch.sum, y), vjp(pair, (x, y), tuple(v)),",
    " vjp(torch.prod, y), jvp(pair, (x, y), (x * 2, y)), jvp(torch.exp, y[0])]"
  ))
  expect_false(any(vapply(unlist(results), function(x) x$requires_grad, NA)))
  expect_true(is_undefined_tensor(x$grad))
  expect_false(y$requires_grad)
})

test_that("with `create_graph`, results have PyTorch's gradients", {
  cases <- alist(
    "torch.autograd.functional.jacobian(lambda x: x.sin() * w, x, True)" =
      autograd_jacobian(function(x) x$sin() * w, x, TRUE),
    "torch.autograd.functional.hessian(lambda x: (x.sin() * w).prod(), x, True)" =
      autograd_hessian(function(x) (x$sin() * w)$prod(), x, TRUE),
    "sum(torch.autograd.functional.vjp(torch.sin, x, w, True))" =
      Reduce(`+`, autograd_vjp(torch_sin, x, w, TRUE)),
    "sum(torch.autograd.functional.jvp(torch.sin, x, w, True))" =
      Reduce(`+`, autograd_jvp(torch_sin, x, w, TRUE))
  )
  expect_all_same_derivatives(cases, x = layer_input(3), w = layer_input(3, seed = 2))
})

test_that("names, modules, integer outputs and empty tensors work", {
  named <- autograd_jacobian(function(a, b) list(out = a * b^2), list(b = tt(3), a = tt(2)))
  expect_tensor(named$out$b, matrix(12))
  expect_tensor(named$out$a, matrix(9))
  layer <- scaler()
  expect_tensor(autograd_jacobian(layer, tt(c(5, 5))), diag(c(1, 2)))
  expect_true(is_undefined_tensor(layer$weight$grad))
  expect_tensor(autograd_jvp(torch_sort, tt(c(2, 1)), tt(c(5, 7)))$jvp[[1]], c(7, 5))
  expect_identical(autograd_jacobian(function(x) x[integer()], tt(c(1, 2)))$shape, c(0L, 2L))
})

test_that("a gradient that a tensor retains is a plain one, the sum of the rows", {
  kept <- NULL
  autograd_jacobian(inputs = tt(c(1, 2)), function(x) {
    kept <<- x * 2
    kept$retain_grad()
    kept * 3
  })
  expect_tensor(kept$grad, c(3, 3))
})

test_that("bad input to the derivative functions is named", {
  x <- tt(c(1, 2))
  expect_refusals(
    "torch_error",
    autograd_jacobian(1, x) ~ "`func`", autograd_jacobian(torch_sin, 1) ~ "`inputs`",
    autograd_jacobian(torch_sin, tt(1L)) ~ "floating", autograd_jacobian(length, x) ~ "`func",
    autograd_jacobian(function(x, y) x * 2, list(x, x), strict = TRUE) ~ "`strict = FALSE`",
    autograd_hessian(torch_sum, x, strict = TRUE) ~ "`strict = FALSE`",
    autograd_hessian(torch_sin, x) ~ "one element", autograd_vjp(torch_sin, x) ~ "`v` is needed",
    autograd_vjp(torch_sin, x, tt(1)) ~ "`v` must have shape",
    autograd_jvp(torch_sin, x, list(x, x)) ~ "`v` must hold 1",
    autograd_jvp(score, list(x = x, y = x), list(y = x, x = x)) ~ "names"
  )
})
