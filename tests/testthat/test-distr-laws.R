# What mathematics says, where PyTorch is wrong or has nothing to compare.

doubles <- function(x, ...) tt(x, dtype = "float64", ...)

test_that("a mode is where the density is highest", {
  grid <- seq(0, 1, by = 0.001)
  laws <- list(
    distr_kumaraswamy(doubles(2), 5), distr_kumaraswamy(doubles(0.5), 2),
    distr_kumaraswamy(doubles(3), 1), distr_beta(doubles(1), 0.5), distr_weibull(doubles(1), 0.5),
    distr_fisher_snedecor(doubles(1), 3)
  )
  for (d in laws) {
    expect_tensor(d$mode, grid[which.max(as_array(d$log_prob(grid)))], tolerance = 1e-3)
  }
  expect_tensor(distr_beta(c(0.5, 1), c(0.5, 1))$mode, c(NaN, NaN))
  expect_tensor(distr_fisher_snedecor(3, c(2, 4))$mean, c(Inf, 2))
  expect_tensor(distr_fisher_snedecor(3, 4)$variance, Inf)
})

test_that("LKJ has PyTorch's density, and correlations with the law of a stretched beta", {
  local_torch_manual_seed(1)
  concentration <- doubles(c(0.5, 2), requires_grad = TRUE)
  d <- distr_lkj_cholesky(4, concentration)
  x <- d$sample(3)
  log_prob <- d$log_prob(x)
  expect_matches_pytorch(
    list(log_prob, autograd_grad(log_prob$sum(), concentration)[[1]]),
    c(
      "p = torch.distributions.LKJCholesky(4, c).log_prob(x)",
      "[p, torch.autograd.grad(p.sum(), c)[0]]"
    ),
    c = concentration, x = x, tolerance = 1e-9
  )
  factors <- distr_lkj_cholesky(4, 1.5)$sample(4000)
  correlations <- as_array(factors$matmul(factors$transpose(2, 3)))
  for (pair in list(1:2, c(1, 4), 3:4)) {
    shares <- (correlations[, pair[[1]], pair[[2]]] + 1) / 2
    expect_lt(max(abs(ecdf(shares)(1:9 / 10) - pbeta(1:9 / 10, 2.5, 2.5))), 0.035)
  }
  expect_identical(d$expand(c(3, 2))$rsample()$shape, c(3L, 2L, 4L, 4L))
})

test_that("a matrix or a vector outside the support has no density, and spoils no gradient", {
  p <- doubles(3, requires_grad = TRUE)
  matrices <- function(...) torch_stack(lapply(list(...), doubles))
  results <- list(
    distr_wishart(p, diag(2))$log_prob(matrices(diag(2), diag(c(1, -1)), cbind(1:2, 0:1))),
    distr_lkj_cholesky(2, p)$log_prob(matrices(diag(2), diag(c(1, 0)), diag(2) * 2)),
    distr_logistic_normal(p, 1)$log_prob(rbind(0.5, c(-1, 2), c(0.1, 0.1))),
    distr_relaxed_one_hot_categorical(p, 1:2)$log_prob(rbind(0.5, c(-1, 2), c(0.1, 0.1))),
    distr_one_hot_categorical(p * 0:1)$log_prob(rbind(0:1, 1:0, 1)),
    distr_multinomial(2, p * 0:1)$log_prob(rbind(c(0, 2), 1, 0.5))
  )
  for (result in results) {
    expect_identical(is.finite(as_array(result)), c(TRUE, FALSE, FALSE))
    expect_tensor(result[2:3], c(-Inf, -Inf))
    expect_true(is.finite(autograd_grad(result[1], p)[[1]]$item()))
  }
})

test_that("rounding does not put a value outside the support", {
  expect_tensor(distr_one_hot_categorical(c(1, 3))$log_prob(c(1e-8, 1 - 1e-7)), log(0.75))
  wishart <- distr_wishart(3, diag(1e4, 2))
  expected <- wishart$log_prob(diag(1e4, 2))$item()
  expect_tensor(wishart$log_prob(rbind(c(1e4, 0.01), c(0, 1e4))), expected)
})

test_that("a continuous Bernoulli is exact near one half and far from it", {
  for (logit in c(-40, -0.04, 1e-6, 0.06, 40)) {
    d <- distr_continuous_bernoulli(logits = doubles(logit))
    density <- function(x) exp(logit * x) * logit / expm1(logit)
    mean_of <- function(f) integrate(function(x) f(x) * density(x), 0, 1, rel.tol = 1e-12)$value
    mean <- mean_of(identity)
    found <- torch_cat(list(d$log_prob(0.3), d$mean, d$variance, d$cdf(0.9), d$cdf(d$icdf(0.3))))
    expected <- c(
      log(density(0.3)), mean, mean_of(function(x) (x - mean)^2),
      expm1(logit * 0.9) / expm1(logit), 0.3
    )
    expect_tensor(found, expected, tolerance = 1e-10)
  }
})

test_that("von Mises and multinomial laws hold at extreme parameters", {
  local_torch_manual_seed(1)
  kappa <- c(1e-8, 2, 1e4)
  expected <- kappa * (cos(0.01) - 1) - log(2 * pi * besselI(kappa, 0, TRUE))
  expect_tensor(distr_von_mises(0, doubles(kappa))$log_prob(0.01), expected, tolerance = 1e-10)
  angles <- as_array(distr_von_mises(0, doubles(c(0, 1e20, NaN)))$sample(2000))
  expect_equal(apply(angles, 2, sd) / c(pi / sqrt(3), 1e-10, 1), c(1, 1, NA), tolerance = 0.06)

  many <- distr_multinomial(1e12, doubles(c(0.2, 0, 0.8, 0)))
  counts <- as_array(many$sample(2000))
  expect_identical(unique(rowSums(counts)), 1e12)
  expect_equal(apply(counts, 2, sd), c(4e5, 0, 4e5, 0), tolerance = 0.06)
  expect_equal(colMeans(counts), c(2e11, 0, 8e11, 0), tolerance = 1e-6)
  expect_tensor(distr_multinomial(0, 1:2)$sample(), c(0, 0))
  for (count in c(0, 3)) expect_tensor(distr_multinomial(count, c(0, 1))$entropy(), 0)
  expect_tensor(
    distr_multinomial(1e7, c(1, 1))$log_prob(c(5e6, 5e6)), dbinom(5e6, 1e7, 0.5, log = TRUE)
  )
})

test_that("float32 keeps its digits in tails, and where a covariance is nearly singular", {
  p <- c(1e-20, 0.5, 0.75)
  expect_tensor(distr_cauchy(0, 1e8)$icdf(p), qcauchy(p, 0, 1e8))
  expect_tensor(log(distr_cauchy(0, 1)$cdf(-1e20)), pcauchy(-1e20, log.p = TRUE))
  expect_tensor(distr_geometric(p)$log_prob(2), dgeom(2, p, log = TRUE))
  expect_tensor(distr_geometric(c(0, 0.5, 1))$entropy(), c(Inf, log(4), 0))
  certain <- distr_geometric(1)
  expect_tensor(distr_kl_divergence(distr_geometric(c(0.5, 1)), certain), c(Inf, 0))

  loadings <- cbind(1:8 * 8)
  x <- 1:8 * 16 + c(1, -1) / 32
  covariance <- tcrossprod(loadings) + diag(2^-10, 8)
  expected <- -(sum(x * solve(covariance, x)) + log(det(2 * pi * covariance))) / 2
  d <- distr_low_rank_multivariate_normal(rep(0, 8), loadings, rep(2^-10, 8))
  expect_tensor(d$log_prob(x), expected, tolerance = 1e-3)
})

test_that("draws at extreme parameters are finite, and so are their log densities", {
  local_torch_manual_seed(1)
  p <- tt(c(1e-3, 1, 1e3))
  laws <- list(
    distr_cauchy(0, p), distr_half_cauchy(p), distr_gumbel(0, p), distr_pareto(p, p),
    distr_weibull(p, p), distr_inverse_gamma(p, p), distr_fisher_snedecor(p, p),
    distr_kumaraswamy(p, p), distr_geometric(logits = -log(p)^2), distr_relaxed_bernoulli(p, 0.3),
    distr_continuous_bernoulli(logits = p), distr_relaxed_one_hot_categorical(p, 1:3),
    distr_logistic_normal(0, p), distr_lkj_cholesky(3, p),
    distr_transformed_distribution(distr_normal(0, p), distr_tanh_transform())
  )
  for (d in laws) {
    draws <- d$sample(200)
    expect_true(all(is.finite(c(as_array(draws), as_array(d$log_prob(draws))))), class(d)[[1]])
  }
})

test_that("a beta draw in float32 has PyTorch's gradient, and no second one", {
  local_torch_manual_seed(1)
  a <- tt(c(0.5, 2, 30), requires_grad = TRUE)
  x <- distr_beta(a, 3)$rsample(4)
  first <- autograd_grad(x$sum(), a, create_graph = TRUE)[[1]]
  expect_matches_pytorch(list(x, first), a = a, c(
    "torch.manual_seed(1)", "x = torch.distributions.Beta(a, 3).rsample((4,))",
    "[x, torch.autograd.grad(x.sum(), a)[0]]"
  ))
  expect_error(autograd_grad(first$sum(), a), "not implemented", class = "torch_error")
})

test_that("a family that is a transformed one says of what", {
  p <- doubles(c(0.5, 2))
  laws <- list(
    distr_log_normal(p, 2), distr_gumbel(p, 2), distr_pareto(0.1, p), distr_weibull(2, p),
    distr_inverse_gamma(p, 2), distr_kumaraswamy(p, 3)
  )
  for (d in laws) {
    same <- distr_transformed_distribution(d$base_dist, d$transforms)
    expect_tensor(same$log_prob(0.4), as_array(d$log_prob(0.4)), tolerance = 1e-12)
    expect_tensor(same$cdf(0.4), as_array(d$cdf(0.4)), tolerance = 1e-12)
  }
  expect_tensor(distr_half_normal(2)$base_dist$stddev, 2)
})

test_that("a transformed distribution follows the bounds and the masses of its base", {
  moved <- function(base, ...) distr_transformed_distribution(base, list(...))
  bounds_of <- function(d) lapply(list(d$support$lower_bound, d$support$upper_bound), as.numeric)
  flip <- distr_affine_transform(1, -2)
  expect_identical(bounds_of(moved(distr_beta(2, 2), flip)), list(-1, 1))
  grow <- distr_exp_transform()
  expect_identical(bounds_of(moved(distr_normal(0, 1), grow, flip)), list(double(), 1))
  expect_identical(bounds_of(moved(distr_uniform(0, 1), grow$inv)), list(double(), 0))
  expect_tensor(moved(distr_exponential(1), flip)$cdf(c(-1, 2)), c(exp(-1), 1))
  expect_tensor(moved(distr_poisson(3), flip)$log_prob(c(-3, -2)), c(dpois(2, 3, log = TRUE), -Inf))
  grown <- moved(distr_poisson(3), distr_affine_transform(0, 0.1), distr_exp_transform())
  expect_tensor(grown$log_prob(exp(0:9 / 10)), dpois(0:9, 3, log = TRUE))
  both <- moved(distr_normal(0:1, 1), distr_stack_transform(list(grow, flip), dim = -1))
  expect_tensor(
    both$log_prob(rbind(2:3, -1)),
    rbind(c(dlnorm(2, log = TRUE), dnorm(3, -1, 2, log = TRUE)), c(-Inf, dnorm(-1, -1, 2, TRUE)))
  )
  mixed <- distr_mixture_same_family(distr_categorical(1:2), distr_uniform(c(0, 2), c(1, 5)))
  expect_identical(bounds_of(mixed), list(0, 5))
})

test_that("bad parameters and values of the other families are named", {
  normal <- distr_normal(c(0, 0), 1)
  pair <- list(distr_exp_transform(), distr_identity_transform())
  expect_refusals(
    "torch_error",
    distr_cauchy(0, -1) ~ "`scale`", distr_pareto(1, -1) ~ "`alpha`",
    distr_pareto(2, 1, TRUE)$log_prob(1) ~ "at least `scale`", distr_geometric(2) ~ "`probs`",
    distr_von_mises(0, 1)$rsample() ~ "no `rsample", distr_multinomial(1.5, 1:2) ~ "`total_count`",
    distr_multinomial(1, 1:2, NULL, TRUE)$log_prob(1:2) ~ "at most `total_count`",
    distr_one_hot_categorical(1:2, NULL, TRUE)$log_prob(1:2) ~ "one_hot",
    distr_one_hot_categorical(1:2)$log_prob(1) ~ "`value` must have shape",
    distr_relaxed_bernoulli(-1, 0.5) ~ "`temperature`", distr_lkj_cholesky(1) ~ "`dim`",
    distr_wishart(0.5, diag(2)) ~ "`df`", distr_wishart(3, 1:2) ~ "`covariance_matrix`",
    distr_low_rank_multivariate_normal(1:2, diag(3), 1:2) ~ "`cov_factor`",
    distr_independent(normal, 2) ~ "`reinterpreted_batch_ndims`",
    distr_independent(distr_gamma(1:2, 1), 1, TRUE)$log_prob(c(1, -1)) ~ "`value`",
    distr_transformed_distribution(normal, exp) ~ "`transforms`",
    distr_transformed_distribution(normal, distr_abs_transform())$log_prob(1) ~ "no bijection",
    distr_transformed_distribution(normal, distr_exp_transform(), TRUE)$log_prob(-1) ~ "`value`",
    distr_transformed_distribution(normal, distr_power_transform(2)) ~ "can draw any number",
    distr_transformed_distribution(normal, distr_stack_transform(pair)) ~ "from the end",
    distr_logistic_normal(0, 1)$cdf(c(0.5, 0.5)) ~ "monotone",
    distr_logistic_normal(0, 1)$log_prob(1) ~ "`value` must have shape",
    distr_logistic_normal(0, 1)$mean ~ "no `mean`"
  )
})
