# Each family, made from the tensors of distribution_inputs(): in R, in Python, and the methods
# that it has beyond those of all.
distribution_cases <- list(
  list(quote(distr_normal(a, b)), "Normal(a, b)", c("rsample", "cdf", "icdf", "entropy")),
  list(quote(distr_normal(s, s)), "Normal(s, s)", c("rsample", "cdf", "icdf", "entropy")),
  list(quote(distr_gamma(a, b)), "Gamma(a, b)", c("rsample", "cdf", "entropy")),
  list(quote(distr_gamma(s, s)), "Gamma(s, s)", c("rsample", "cdf", "entropy")),
  list(quote(distr_chi2(a)), "Chi2(a)", c("rsample", "cdf", "entropy")),
  list(quote(distr_log_normal(b, s)), "LogNormal(b, s)", c("rsample", "cdf", "icdf", "entropy")),
  list(quote(distr_laplace(a, b)), "Laplace(a, b)", c("rsample", "cdf", "icdf", "entropy")),
  list(quote(distr_laplace(s, s)), "Laplace(s, s)", c("rsample", "cdf", "icdf", "entropy")),
  list(quote(distr_exponential(a)), "Exponential(a)", c("rsample", "cdf", "icdf", "entropy")),
  list(quote(distr_uniform(-b, a)), "Uniform(-b, a)", c("rsample", "cdf", "icdf", "entropy")),
  list(quote(distr_uniform(-s, s)), "Uniform(-s, s)", c("rsample", "cdf", "icdf", "entropy")),
  list(quote(distr_student_t(a, b, s)), "StudentT(a, b, s)", c("rsample", "entropy")),
  list(quote(distr_student_t(s, s, s)), "StudentT(s, s, s)", c("rsample", "entropy")),
  list(quote(distr_beta(a, b + 1)), "Beta(a, b + 1)", c("rsample", "entropy")),
  list(quote(distr_beta(s, s)), "Beta(s, s)", c("rsample", "entropy")),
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
