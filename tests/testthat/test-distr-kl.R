# Each family in R and in Python, from the tensors `a` and `b`, whose values lie between 0 and 1.
kl_families <- alist(
  "Normal(a, b)" = distr_normal(a, b), "Laplace(a, b)" = distr_laplace(a, b),
  "LogNormal(a, b)" = distr_log_normal(a, b), "Exponential(a)" = distr_exponential(a),
  "Gamma(a, b)" = distr_gamma(a, b), "Chi2(a)" = distr_chi2(a), "Beta(a, b)" = distr_beta(a, b),
  "Uniform(a * b, a)" = distr_uniform(a * b, a), "Uniform(-a, b + 1)" = distr_uniform(-a, b + 1),
  "Bernoulli(a)" = distr_bernoulli(a), "Poisson(a)" = distr_poisson(a),
  "Binomial(4, logits=a)" = distr_binomial(4, logits = a),
  "Categorical(a)" = distr_categorical(a), "Categorical(logits=b)" = distr_categorical(logits = b),
  "Dirichlet(a)" = distr_dirichlet(a),
  "MultivariateNormal(a, b.diag_embed() + 1)" = distr_multivariate_normal(a, b$diag_embed() + 1),
  "LowRankMultivariateNormal(a, b.unsqueeze(-1), b)" =
    distr_low_rank_multivariate_normal(a, b$unsqueeze(-1), b),
  "Cauchy(a, b)" = distr_cauchy(a, b), "HalfNormal(a)" = distr_half_normal(a),
  "Gumbel(a, b)" = distr_gumbel(a, b), "Pareto(a / 9, b + 2)" = distr_pareto(a / 9, b + 2),
  "ContinuousBernoulli(a)" = distr_continuous_bernoulli(a), "Geometric(a)" = distr_geometric(a),
  "InverseGamma(a, b)" = distr_inverse_gamma(a, b),
  "LogisticNormal(a, b)" = distr_logistic_normal(a, b),
  "OneHotCategorical(a)" = distr_one_hot_categorical(a),
  "Independent(Gamma(a, b), 1)" = distr_independent(distr_gamma(a, b), 1),
  "TransformedDistribution(Laplace(a, b), ExpTransform())" =
    distr_transformed_distribution(distr_laplace(a, b), distr_exp_transform())
)

python_divergences <- "
from torch.distributions import *
found = {}
for i, p in enumerate(families):
    for j, q in enumerate(families):
        try:
            kl = kl_divergence(eval(p, globals(), own), eval(q, globals(), other))
        except NotImplementedError:
            continue
        leaves = [*own.values(), *other.values()]
        finite = bool(kl.isfinite().all())
        grads = torch.autograd.grad(kl.sum(), leaves, materialize_grads=True) if finite else None
        found[f'{i + 1} {j + 1}'] = [kl, grads]
found"

test_that("every pair that PyTorch knows has its divergence and gradients", {
  leaf <- function(x) tt(x, dtype = "float64", requires_grad = TRUE)
  own <- list(a = leaf(rbind(c(0.3, 0.8, 0.5), c(0.9, 0.2, 0.6))), b = leaf(c(0.4, 0.7, 0.9)))
  other <- list(a = leaf(rbind(c(0.6, 0.35, 0.95), 0.45)), b = leaf(c(0.8, 0.25, 0.1)))
  leaves <- unname(c(own, other))
  expected <- pytorch(python_divergences, families = names(kl_families), own = own, other = other)
  expect_gt(length(expected), 110)
  for (pair in names(expected)) {
    chosen <- kl_families[as.integer(strsplit(pair, " ")[[1]])]
    kl <- distr_kl_divergence(eval(chosen[[1]], own), eval(chosen[[2]], other))
    grads <- if (!is.null(expected[[pair]][[2]])) {
      pull_back(list(kl$sum()), leaves, list(NULL), FALSE, FALSE)
    }
    expect_null(differences(list(kl, grads), expected[[pair]], 1e-9, toString(names(chosen))))
  }
})

test_that("the other pairs agree with integrals and sums", {
  x <- function(values) tt(values, dtype = "float64")
  term <- function(p, q, at) as_array(exp(p$log_prob(at)) * (p$log_prob(at) - q$log_prob(at)))
  p <- distr_log_normal(x(0.2), 0.5)
  for (q in list(distr_gamma(x(2), 3), distr_exponential(x(2)), distr_normal(x(1), 2))) {
    expected <- stats::integrate(function(at) term(p, q, at), 0, 200, rel.tol = 1e-9)$value
    expect_tensor(distr_kl_divergence(p, q), expected)
  }
  p <- distr_negative_binomial(x(2.5), 0.4)
  q <- distr_negative_binomial(x(2.5), logits = 1)
  expect_tensor(distr_kl_divergence(p, q), sum(term(p, q, 0:200)))
  expect_tensor(distr_kl_divergence(distr_uniform(0, 1), distr_beta(2, 2)), 2 - log(6))
})

test_that("pairs beyond PyTorch's agree with integrals", {
  x <- function(values) tt(values, dtype = "float64")
  weibull <- distr_weibull(x(2), 1.5)
  pairs <- list(
    list(weibull, distr_weibull(x(3), 0.8)), list(weibull, distr_half_normal(x(2))),
    list(weibull, distr_gamma(x(2), 3)), list(distr_half_normal(x(2)), distr_gamma(x(2), 3)),
    list(distr_inverse_gamma(x(6), 2), distr_gamma(x(2), 3)),
    list(distr_half_cauchy(x(1)), distr_half_cauchy(x(3)))
  )
  for (pair in pairs) {
    term <- function(at) {
      logs <- lapply(pair, function(d) as_array(d$log_prob(at)))
      ifelse(logs[[1]] < -600, 0, exp(logs[[1]]) * (logs[[1]] - logs[[2]]))
    }
    expected <- stats::integrate(term, 0, Inf, rel.tol = 1e-7)$value
    expect_tensor(distr_kl_divergence(pair[[1]], pair[[2]]), expected)
  }
  heavy <- distr_pareto(1, c(0.5, 1.5))
  expect_tensor(distr_kl_divergence(heavy, distr_normal(0, 1)), c(Inf, Inf))
  expect_tensor(distr_kl_divergence(heavy, distr_exponential(1)), c(Inf, 3 - 5 / 3 + log(1.5)))
  expect_matches_pytorch(
    distr_kl_divergence(distr_wishart(4, x(diag(2) + 1)), distr_wishart(6, x(diag(2)))),
    c(
      "W = lambda n, v: torch.distributions.Wishart(torch.tensor(n).double(), v.double())",
      "torch.distributions.kl_divergence(W(4, torch.eye(2) + 1), W(6, torch.eye(2)))"
    )
  )
})

test_that("only the same bijections leave a divergence as it is", {
  after <- function(loc, transform) distr_transformed_distribution(distr_normal(loc, 1), transform)
  shift <- function(x) distr_affine_transform(x, 2)
  learned <- tt(1, requires_grad = TRUE)
  expect_tensor(distr_kl_divergence(after(0, shift(tt(1))), after(2, shift(tt(1)))), 2)
  expect_tensor(distr_kl_divergence(after(0, shift(learned)), after(2, shift(learned))), 2)
  expect_tensor(distr_kl_divergence(after(0, distr_exp_transform()), distr_log_normal(2, 1)), 2)
  expect_refusals(
    "not_implemented_error",
    distr_kl_divergence(after(0, shift(1)), after(0, shift(3))) ~ "no formula",
    distr_kl_divergence(after(0, shift(learned)), after(2, shift(tt(1)))) ~ "no formula",
    distr_kl_divergence(after(0, distr_abs_transform()), after(1, distr_abs_transform())) ~ "no",
    distr_kl_divergence(distr_continuous_bernoulli(0.2), distr_beta(2, 2)) ~ "no formula"
  )
})

test_that("batches broadcast, either way", {
  a <- tt(c(0.3, 0.8))
  b <- tt(c(0.6, 0.5))
  for (family in kl_families) {
    one <- eval(family, list(a = a, b = b))
    other <- eval(family, list(a = b, b = a))
    many <- function(d) d$expand(c(3, d$batch_shape))
    expected <- as_array(distr_kl_divergence(many(one), many(other)))
    expect_tensor(distr_kl_divergence(one, many(other)), expected)
    expect_tensor(distr_kl_divergence(many(one), other), expected)
  }
})

test_that("a divergence is infinite only where `p` can draw what `q` cannot", {
  kl <- distr_kl_divergence
  expect_tensor(kl(distr_bernoulli(c(0, 1, 0.5)), distr_bernoulli(c(0, 1, 1))), c(0, 0, Inf))
  expect_tensor(kl(distr_bernoulli(0.5), distr_bernoulli(logits = 200)), 100 - log(2))
  expect_tensor(kl(distr_binomial(c(0, 3), 0.5), distr_binomial(c(0, 2), 0)), c(0, Inf))
  expect_tensor(kl(distr_poisson(c(0, 0, 1)), distr_poisson(c(0, 2, 0))), c(0, 2, Inf))
  expect_tensor(kl(distr_poisson(0:1), distr_bernoulli(0.5)), c(log(2), Inf))
  weights <- tt(rbind(c(0, 1, 1), c(1, 1, 1)), requires_grad = TRUE)
  divergences <- kl(distr_categorical(weights), distr_categorical(c(0, 1, 3)))
  expect_tensor(divergences, c(log(4 / 3) / 2, Inf))
  expect_true(all(is.finite(as_array(autograd_grad(divergences[1], weights)[[1]]))))
})

test_that("pairs that do not fit are named", {
  kl <- distr_kl_divergence
  expect_refusals(
    "torch_error",
    kl(distr_normal(0, 1), 1) ~ "`q`", kl(distr_student_t(1), distr_normal(0, 1)) ~ "no formula",
    kl(distr_normal(1:2, 1), distr_normal(1:3, 1)) ~ "do not broadcast",
    kl(distr_dirichlet(1:2), distr_dirichlet(1:3)) ~ "event shape",
    kl(distr_categorical(1), distr_categorical(1:3)) ~ "categories",
    kl(distr_binomial(1, 0.5), distr_binomial(2, 0.5)) ~ "larger `total_count`",
    kl(distr_negative_binomial(1, 0.5), distr_negative_binomial(2, 0.5)) ~ "`total_count`"
  )
})
