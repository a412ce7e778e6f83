all_methods <- c("rsample", "cdf", "icdf", "entropy")

# Each family, made from the tensors of distribution_inputs(): in R, in Python, and the methods
# that it has beyond those of all. `wrong` names PyTorch's results that test-distr-laws.R takes from
# mathematics instead.
distribution_cases <- list(
  list(quote(distr_normal(a, b)), "Normal(a, b)", all_methods),
  list(quote(distr_normal(s, s)), "Normal(s, s)", all_methods),
  list(quote(distr_gamma(a, b)), "Gamma(a, b)", c("rsample", "cdf", "entropy")),
  list(quote(distr_gamma(s, s)), "Gamma(s, s)", c("rsample", "cdf", "entropy")),
  list(quote(distr_chi2(a)), "Chi2(a)", c("rsample", "cdf", "entropy")),
  list(quote(distr_log_normal(b, s)), "LogNormal(b, s)", all_methods),
  list(quote(distr_laplace(a, b)), "Laplace(a, b)", all_methods),
  list(quote(distr_laplace(s, s)), "Laplace(s, s)", all_methods),
  list(quote(distr_exponential(a)), "Exponential(a)", all_methods),
  list(quote(distr_uniform(-b, a)), "Uniform(-b, a)", all_methods),
  list(quote(distr_uniform(-s, s)), "Uniform(-s, s)", all_methods),
  list(quote(distr_student_t(a, b, s)), "StudentT(a, b, s)", c("rsample", "entropy")),
  list(quote(distr_student_t(s, s, s)), "StudentT(s, s, s)", c("rsample", "entropy")),
  list(quote(distr_beta(a, b + 1)), "Beta(a, b + 1)", c("rsample", "entropy")),
  list(quote(distr_beta(s, s)), "Beta(s, s)", c("rsample", "entropy"), wrong = "mode"),
  list(quote(distr_dirichlet(a)), "Dirichlet(a)", c("rsample", "entropy")),
  list(quote(distr_binomial(40, b)), "Binomial(40, b)", c("entropy", "enumerate_support")),
  list(quote(distr_binomial(3, logits = a)), "Binomial(3, logits=a)", "entropy"),
  list(quote(distr_negative_binomial(a, b)), "NegativeBinomial(a, b)", NULL),
  list(quote(distr_negative_binomial(s, logits = s)), "NegativeBinomial(s, logits=s)", NULL),
  list(quote(distr_poisson(a)), "Poisson(a)", NULL),
  list(quote(distr_bernoulli(b)), "Bernoulli(b)", c("entropy", "enumerate_support")),
  list(quote(distr_bernoulli(logits = s)), "Bernoulli(logits=s)", "entropy"),
  list(quote(distr_categorical(b)), "Categorical(b)", c("entropy", "enumerate_support")),
  list(quote(distr_categorical(logits = a)), "Categorical(logits=a)", "entropy"),
  list(quote(distr_multivariate_normal(a, m)), "MultivariateNormal(a, m)", c("rsample", "entropy")),
  list(
    quote(distr_multivariate_normal(b, precision_matrix = m)),
    "MultivariateNormal(b, precision_matrix=m)", c("rsample", "entropy")
  ),
  list(
    quote(distr_multivariate_normal(b, scale_tril = l)),
    "MultivariateNormal(b, scale_tril=l)", c("rsample", "entropy")
  ),
  list(
    quote(distr_mixture_same_family(distr_categorical(a), distr_normal(a, b))),
    "MixtureSameFamily(Categorical(a), Normal(a, b))", "cdf"
  ),
  list(
    quote(distr_mixture_same_family(distr_categorical(b[1:2]), distr_multivariate_normal(a, m))),
    "MixtureSameFamily(Categorical(b[:2]), MultivariateNormal(a, m))", NULL
  ),
  list(quote(distr_cauchy(a, b)), "Cauchy(a, b)", all_methods),
  list(quote(distr_half_cauchy(s)), "HalfCauchy(s)", all_methods),
  list(quote(distr_half_normal(a)), "HalfNormal(a)", all_methods),
  list(quote(distr_gumbel(a, s)), "Gumbel(a, s)", all_methods),
  list(quote(distr_pareto(b, a + 0.25)), "Pareto(b, a + 0.25)", all_methods),
  list(quote(distr_weibull(b, a + 1)), "Weibull(b, a + 1)", all_methods),
  list(quote(distr_inverse_gamma(a, b)), "InverseGamma(a, b)", c("rsample", "cdf", "entropy")),
  list(quote(distr_fisher_snedecor(a + 2, b + 4)), "FisherSnedecor(a + 2, b + 4)", "rsample"),
  list(quote(distr_kumaraswamy(a, b + 1)), "Kumaraswamy(a, b + 1)", all_methods, wrong = "mode"),
  list(quote(distr_continuous_bernoulli(b)), "ContinuousBernoulli(b)", all_methods),
  list(quote(distr_continuous_bernoulli(logits = s)), "ContinuousBernoulli(logits=s)", all_methods),
  list(quote(distr_geometric(b)), "Geometric(b)", "entropy"),
  list(quote(distr_geometric(logits = -a)), "Geometric(logits=-a)", "entropy"),
  list(quote(distr_von_mises(b, a)), "VonMises(b, a)", NULL, tolerance = 1e-4),
  list(quote(distr_multinomial(7, a)), "Multinomial(7, a)", "entropy", tolerance = 1e-5),
  list(
    quote(distr_one_hot_categorical(logits = a)), "OneHotCategorical(logits=a)",
    c("entropy", "enumerate_support")
  ),
  list(
    quote(distr_one_hot_categorical_straight_through(b)), "OneHotCategoricalStraightThrough(b)",
    c("rsample", "entropy")
  ),
  list(quote(distr_relaxed_bernoulli(s + 1, b)), "RelaxedBernoulli(s + 1, b)", "rsample"),
  list(
    quote(distr_logit_relaxed_bernoulli(s, logits = a)), "LogitRelaxedBernoulli(s, logits=a)",
    "rsample"
  ),
  list(quote(distr_relaxed_one_hot_categorical(s, a)), "RelaxedOneHotCategorical(s, a)", "rsample"),
  list(
    quote(distr_exp_relaxed_categorical(s, logits = b)), "ExpRelaxedCategorical(s, logits=b)",
    "rsample"
  ),
  list(quote(distr_logistic_normal(b, a / 4)), "LogisticNormal(b, a / 4)", "rsample"),
  list(
    quote(distr_low_rank_multivariate_normal(b, a$t(), b + s)),
    "LowRankMultivariateNormal(b, a.t(), b + s)", c("rsample", "entropy")
  ),
  list(quote(distr_wishart(b * 4 + 3, m)), "Wishart(b * 4 + 3, m)", c("rsample", "entropy")),
  list(
    quote(distr_wishart(s + 5, scale_tril = l$tril())), "Wishart(s + 5, scale_tril=l.tril())",
    c("rsample", "entropy")
  ),
  list(
    quote(distr_independent(distr_laplace(a, b), 1)), "Independent(Laplace(a, b), 1)",
    c("rsample", "entropy")
  ),
  list(
    quote(distr_transformed_distribution(
      distr_normal(b, s), list(distr_tanh_transform(), distr_affine_transform(b, -a))
    )),
    "TransformedDistribution(Normal(b, s), [TanhTransform(), AffineTransform(b, -a)])",
    c("rsample", "cdf", "icdf")
  ),
  list(
    quote(distr_transformed_distribution(distr_normal(a / 9, b), distr_corr_cholesky_transform())),
    "TransformedDistribution(Normal(a / 9, b), CorrCholeskyTransform())", "rsample"
  )
)

distribution_inputs <- function(device = "cpu") {
  lower <- rbind(c(2, 0, 0), c(0.5, 1, 0), c(-1, 0.25, 1.5))
  values <- list(
    a = rbind(c(0.5, 2, 3.5), c(1.25, 0.75, 6)), b = c(0.2, 0.9, 0.4), s = 0.7,
    m = tcrossprod(lower), l = aperm(array(c(lower, lower / 2), c(3, 3, 2)), c(3, 1, 2))
  )
  inputs <- lapply(values, torch_tensor, dtype = "float64", device = device)
  inputs$s <- inputs$s$squeeze()$clone()
  lapply(inputs, function(x) x$requires_grad_())
}
