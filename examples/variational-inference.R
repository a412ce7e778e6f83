# A hierarchical model, fitted by variational inference.
#
# Eight groups were measured with known errors. Their true effects come from one normal law:
#
#   mu ~ normal(0, 10)              the common mean
#   tau ~ half-normal(10)           the spread between groups
#   theta[j] ~ normal(mu, tau)      the effect in group j
#   y[j] ~ normal(theta[j], se[j])  its measurement
#
# We look for the distribution nearest to the posterior: a multivariate normal for the effects and
# their mean, and a normal that a bijection carries onto the positive numbers for tau.

library(torch)
torch_manual_seed(1)

y <- c(19, 8, -4, 6, -2, 1, 14, 11)
se <- c(2, 1.5, 2.5, 2, 1.5, 2, 1.5, 3)

prior_mu <- distr_normal(0, 10)
prior_tau <- distr_half_normal(10)

# The optimizer moves free numbers. These turn them into a valid tau and a valid Cholesky factor.
to_tau <- distr_biject_to(prior_tau$support)
to_factor <- distr_transform_to(distr_constraint_lower_cholesky())

free <- list(
  loc = torch_tensor(c(mean(y), y), requires_grad = TRUE),
  factor = torch_zeros(9, 9, requires_grad = TRUE),
  tau_loc = torch_ones(1, requires_grad = TRUE),
  tau_scale = torch_full(1, -1, requires_grad = TRUE)
)

approximation <- function() {
  list(
    effects = distr_multivariate_normal(free$loc, scale_tril = to_factor(free$factor)),
    tau = distr_transformed_distribution(distr_normal(free$tau_loc, exp(free$tau_scale)), to_tau)
  )
}

# Given tau, the prior of c(mu, theta) is normal: all share mu's part, and each theta has its own.
prior_effects <- function(tau) {
  shared <- torch_cat(list(torch_ones(9, 1), torch_zeros(9, 8)), dim = 2) * prior_mu$scale
  own <- torch_diag(torch_tensor(c(0, rep(1, 8)))) * tau$unsqueeze(-1)
  distr_multivariate_normal(torch_zeros(9), scale_tril = shared + own)
}

# A lower bound on the log of the evidence. The divergence of the effects has a formula, and the
# rest is averaged over draws.
elbo <- function(draws) {
  q <- approximation()
  tau <- q$tau$rsample(draws)
  theta <- q$effects$rsample(draws)[, 2:9]
  fit <- distr_normal(theta, se)$log_prob(y)$sum(dim = 2)
  cost_of_effects <- distr_kl_divergence(q$effects, prior_effects(tau))
  cost_of_tau <- q$tau$log_prob(tau) - prior_tau$log_prob(tau)
  mean(fit) - mean(cost_of_effects) - mean(cost_of_tau)
}

steps <- 300
optimizer <- optim_adam(free, lr = 0.1)
schedule <- lr_cosine_annealing(optimizer, T_max = steps)
for (step in seq_len(steps)) {
  optimizer$zero_grad()
  loss <- -elbo(draws = 64)
  loss$backward()
  optimizer$step()
  schedule$step()
}

q <- approximation()
tau_draws <- q$tau$sample(10000)
posterior <- data.frame(
  mean = c(as_array(q$effects$mean), tau_draws$mean()$item()),
  sd = c(as_array(q$effects$stddev), tau_draws$std()$item()),
  row.names = c("mu", paste0("theta[", 1:8, "]"), "tau")
)
log_evidence_bound <- with_no_grad(elbo(draws = 10000))$item()

print(round(posterior, 2))
cat("The log of the evidence is at least", round(log_evidence_bound, 2), "\n")
