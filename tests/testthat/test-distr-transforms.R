test_that("transforms have PyTorch's values, inverses, Jacobians and gradients", {
  inputs <- transform_inputs()
  expect_matches_pytorch(
    transform_results(inputs), x = inputs$x, b = inputs$b, cases = names(transform_cases), c(
      "from torch.distributions import *",
      "from torch.distributions import constraints",
      "def results(t):",
      "    y = t(x)",
      "    found = [y, t.inv(y)] + ([t.log_abs_det_jacobian(x, y)] if t.bijective else [])",
      "    total = sum(each.sin().sum() for each in found)",
      "    return found + list(torch.autograd.grad(total, [x, b], materialize_grads=True))",
      "[results(eval(case, globals())) for case in cases]"
    ),
    tolerance = 1e-9
  )
  for (transform in lapply(transform_cases, eval, inputs)) {
    y <- torch_load(torch_serialize(transform))(inputs$x)
    expect_tensor(y, as_array(transform(inputs$x)), tolerance = 0)
    expect_identical(transform$forward_shape(c(2, 3, 3)), y$shape)
    expect_identical(transform$inverse_shape(y$shape), c(2L, 3L, 3L))
    expect_true(all(transform$codomain$check(y))$item())
  }
})

test_that("a bijection meets its constraint, and has the Jacobian that differentiation gives", {
  simplex <- distr_constraint_simplex()
  lower <- function(y) y[tt(lower.tri(diag(3), diag = TRUE))]
  cases <- list(
    list(distr_constraint_lower_triangular(), lower), list(distr_constraint_symmetric(), lower),
    list(distr_constraint_lower_cholesky(), lower),
    list(distr_constraint_positive_definite(), lower),
    list(distr_constraint_positive_semidefinite(), lower),
    list(distr_constraint_corr_cholesky(), function(y) y[tt(lower.tri(diag(4)))]),
    list(distr_constraint_independent(distr_constraint_half_open_interval(1:6, 9), 1), identity),
    list(distr_constraint_independent(distr_constraint_interval(-Inf, 2), 1), identity),
    list(
      distr_constraint_cat(list(distr_constraint_positive(), simplex), -1, c(2, 5)),
      function(y) y[1:6]
    )
  )
  x <- tt(sin(1:6), dtype = "float64")
  for (case in cases) {
    onto <- distr_biject_to(case[[1]])
    expect_tensor(case[[1]]$check(onto(x)), TRUE)
    expect_tensor(onto$inv(onto(x)), sin(1:6), tolerance = 1e-10)
    jacobian <- as_array(autograd_jacobian(function(x) case[[2]](onto(x)), x))
    expect_tensor(onto$log_abs_det_jacobian(x), log(abs(det(jacobian))), tolerance = 1e-10)
  }
  rows <- distr_biject_to(distr_constraint_stack(list(simplex, simplex), -2))
  expect_tensor(rows(torch_zeros(2, 3)), matrix(0.25, 2, 4))
  expect_identical(rows$forward_shape(c(5, 2, 3)), c(5L, 2L, 4L))
  expect_tensor(distr_biject_to(distr_constraint_square())$log_abs_det_jacobian(diag(2)), 0)
  expect_tensor(distr_transform_to(distr_constraint_lower_cholesky())(diag(0, 2)), diag(2))
})

test_that("a Jacobian counts a scale that is broadcast, and stays finite far out", {
  expect_tensor(distr_affine_transform(0, tt(2), 1)$log_abs_det_jacobian(1:3), 3 * log(2))
  for (transform in list(distr_stick_breaking_transform(), distr_corr_cholesky_transform())) {
    x <- tt(c(-200, 200, 30))
    expect_true(is.finite(transform$log_abs_det_jacobian(x)$item()))
    expect_tensor(transform$inv(transform(c(20, -20, 3))), c(20, -20, 3), tolerance = 1e-4)
  }
})

test_that("a cache gives the input back, unless it was written to or has no graph", {
  squash <- distr_compose_transform(list(distr_tanh_transform(), distr_affine_transform(0, 2)), 1)
  x <- tt(30)
  y <- squash(x)
  expect_tensor(squash$inv(y), 30)
  law <- distr_transformed_distribution(distr_normal(30, 1), squash)
  expect_tensor(law$log_prob(y), dnorm(0, log = TRUE) + 2 * log(cosh(30)) - log(2))
  y$fill_(0)
  expect_tensor(squash$inv(y), 0)

  loc <- tt(1, requires_grad = TRUE)
  shift <- distr_affine_transform(loc, 1)$with_cache()
  law <- distr_transformed_distribution(distr_normal(0, 1), shift)
  y <- law$sample()
  expect_tensor(autograd_grad(law$log_prob(y), loc)[[1]], y$item() - 1)
})

test_that("a transform of one's own makes a distribution, here and in a new process", {
  stretch <- distr_transform(sinh, asinh, function(x, y) log(cosh(x)), sign = 1, name = "sinh")
  laws <- list(
    distr_transformed_distribution(distr_normal(0, 1), stretch), distr_logistic_normal(0, 1)
  )
  expected <- c(log(dnorm(asinh(2)) / sqrt(5)), pnorm(asinh(2)), log(dnorm(0) * 4))
  found <- in_new_process(args = list(laws), function(laws) {
    as_array(torch_cat(list(
      laws[[1]]$log_prob(2), laws[[1]]$cdf(2), laws[[2]]$log_prob(rbind(c(0.5, 0.5)))
    )))
  })
  expect_equal(found, expected, tolerance = 1e-6)
  expect_output(print(stretch$inv), "inverse(sinh()) from real() to real()", fixed = TRUE)
})

test_that("a transform and a constraint in a copied module follow the copy's parameter", {
  net <- nn_module(
    initialize = function() {
      self$loc <- nn_parameter(torch_zeros(1))
      self$move <- distr_compose_transform(list(distr_affine_transform(self$loc, 2)))
      self$limit <- distr_constraint_greater_than(self$loc)
    },
    forward = function(x) self$move(x),
    parent_env = globalenv()
  )()
  for (copy in list(net$clone(deep = TRUE), torch_load(torch_serialize(net)))) {
    with_no_grad(copy$loc$add_(3))
    expect_tensor(copy(1), 5)
    expect_tensor(copy$limit$check(1), FALSE)
  }
  expect_tensor(net(1), 2)
})

test_that("bad transforms and inputs are named", {
  exp <- distr_exp_transform()
  summed <- distr_transform(identity, identity, function(x, y) x, distr_constraint_real_vector())
  expect_refusals(
    "torch_error",
    distr_exp_transform(2) ~ "`cache_size`", exp("a") ~ "`x`", exp$invers ~ "no `invers`",
    distr_affine_transform(0, 0) ~ "`scale`", distr_reshape_transform(2, 3) ~ "as many elements",
    distr_reshape_transform(2, 2)(1:3) ~ "`x` must have shape",
    distr_corr_cholesky_transform()(1:2) ~ "triangle", distr_softmax_transform()$sign ~ "monotone",
    distr_softmax_transform()$log_abs_det_jacobian(1:2) ~ "no bijection",
    distr_corr_cholesky_transform()$event_dim ~ "`domain`",
    distr_compose_transform(list(1)) ~ "parts",
    distr_cumulative_distribution_transform(distr_poisson(1)) ~ "continuous",
    distr_cat_transform(list(exp, distr_corr_cholesky_transform())) ~ "changes the dimensions",
    summed$log_abs_det_jacobian(1:2) ~ "one number for each event",
    `$<-`(exp, "sign", 1) ~ "new one"
  )
})

test_on_gpu("transforms stay on the GPU", {
  results <- function(device) do.call(c, transform_results(transform_inputs(device)))
  expect_same_as_on_cpu(results("cuda"), results("cpu"), "cuda:0")
})
