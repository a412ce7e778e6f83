test_that("densities are base R's, outside the support too", {
  x <- c(-1, 0, 0.25, 1, 3)
  expect_tensor(distr_student_t(3, 1, 2)$log_prob(x), dt((x - 1) / 2, 3, log = TRUE) - log(2))
  expect_tensor(distr_log_normal(1, 2)$log_prob(x), dlnorm(x, 1, 2, log = TRUE))
  expect_tensor(distr_log_normal(1, 2)$cdf(x), plnorm(x, 1, 2))
  expect_tensor(distr_exponential(2)$log_prob(x), dexp(x, 2, log = TRUE))
  expect_tensor(distr_exponential(2)$cdf(x), pexp(x, 2))
  expect_tensor(distr_uniform(0, 1)$log_prob(c(x, NaN)), dunif(c(x, NaN), log = TRUE))
  expect_tensor(distr_uniform(2, 4)$icdf(x), c(NaN, 2, 2.5, 4, NaN))
  expect_tensor(distr_beta(1, 3)$log_prob(x), dbeta(x, 1, 3, log = TRUE))
  expect_tensor(distr_dirichlet(c(1, 3))$log_prob(cbind(x, 1 - x)), dbeta(x, 1, 3, log = TRUE))
  k <- c(-1, 0, 2, 4, 5)
  expect_tensor(distr_binomial(4, 0.3)$log_prob(k), dbinom(k, 4, 0.3, log = TRUE))
  expect_tensor(distr_negative_binomial(2.5, 0.3)$log_prob(k), dnbinom(k, 2.5, 0.7, log = TRUE))
  expect_tensor(distr_negative_binomial(0, 0.3)$log_prob(k), log(k == 0))
  entropy <- function(n) -sum(dbinom(0:n, n, 0.3) * dbinom(0:n, n, 0.3, log = TRUE))
  expect_tensor(distr_binomial(c(0, 2, 9), 0.3)$entropy(), vapply(c(0, 2, 9), entropy, 0))
})

test_that("float32 densities keep their digits at extreme parameters", {
  df <- c(1e-3, 1e6, Inf)
  expect_tensor(distr_student_t(df)$log_prob(2), dt(2, df, log = TRUE))
  expect_tensor(distr_student_t(Inf)$entropy(), (1 + log(2 * pi)) / 2)
  expect_tensor(distr_student_t(c(1, 2, 4, Inf))$variance, c(NaN, Inf, 2, 1))
  expect_tensor(distr_binomial(1e7, 0.5)$log_prob(5e6), dbinom(5e6, 1e7, 0.5, log = TRUE))
  expect_tensor(distr_binomial(1e9, 1e-9)$log_prob(1), dbinom(1, 1e9, 1e-9, TRUE), tolerance = 1e-4)
  expect_tensor(distr_binomial(3, logits = c(-Inf, Inf))$log_prob(c(0, 3)), c(0, 0))
  expect_tensor(
    distr_negative_binomial(1e7, logits = log(5e-7))$log_prob(5),
    dnbinom(5, 1e7, mu = 5, log = TRUE)
  )
  expect_tensor(distr_beta(1e7, 1e7)$log_prob(0.5), dbeta(0.5, 1e7, 1e7, log = TRUE))
  expect_tensor(log(distr_laplace(0, 1)$cdf(-50)), -50 - log(2))
  expect_tensor(distr_laplace(0, 1)$icdf(1e-20), log(2e-20))
})

test_that("draws at extreme parameters have finite values and log densities", {
  local_torch_manual_seed(1)
  for (dtype in c("float32", "float64")) {
    p <- tt(c(1e-30, 1e-8, 1e-3, 1, 1e6), dtype = dtype)
    families <- list(
      distr_beta(p, p), distr_beta(p, 1), distr_dirichlet(p$expand(c(3, 5))$t()),
      distr_student_t(p), distr_student_t(Inf, p, 10), distr_log_normal(p, 1e3),
      distr_exponential(p), distr_laplace(0, p), distr_uniform(-3e38, p * 0 + 3e38),
      distr_uniform(1e8, p * 0 + 1e8 + 8), distr_negative_binomial(p, logits = 99),
      distr_negative_binomial(p, 0), distr_binomial(1e12, logits = log(p))
    )
    for (d in families) {
      draws <- d$sample(200)
      expect_true(all(is.finite(c(as_array(draws), as_array(d$log_prob(draws))))), class(d)[[1]])
    }
  }
  expect_tensor(distr_binomial(c(NaN, Inf, 2), 1, NULL, FALSE)$sample(), c(NaN, NaN, 2))
  expect_tensor(distr_poisson(c(0, 1e30, Inf))$sample(), c(0, 1e30, Inf))
})

test_that("draws at extreme parameters keep their law", {
  local_torch_manual_seed(1)
  share <- function(happened) mean(as_array(happened))
  # Each limit is more than five standard errors.
  for (a in c(1e-30, 1e-5, 0.01)) {
    draws <- distr_beta(a, 3 * a)$sample(20000)
    for (x in c(1e-30, 0.001, 0.999)) expect_lt(abs(share(draws < x) - pbeta(x, a, 3 * a)), 0.02)
  }
  expect_lt(abs(share(distr_student_t(0.02)$sample(20000) < -1e20) - pt(-1e20, 0.02)), 0.02)
  failures <- 1e9 - distr_binomial(tt(1e9, dtype = "float64"), logits = 20)$sample(20000)
  expect_lt(abs(share(failures) - 1e9 * plogis(-20)), 0.06)
  counts <- distr_negative_binomial(2, logits = 50)$sample(20000)
  expect_lt(abs(share(counts < exp(50)) - pgamma(1, 2)), 0.02)
})

test_that("the gradient of a beta draw has the right mean, where gamma draws underflow too", {
  local_torch_manual_seed(1)
  for (size in c(0.01, 2)) {
    a <- tt(size, requires_grad = TRUE)
    distr_beta(a, size)$rsample(1e5)$mean()$backward()
    # The derivative of a / (a + b) is 1 / (4 a) at a = b.
    expect_equal(a$grad$item() * 4 * size, 1, tolerance = 0.15)
  }
})

test_that("a rare outcome has its own log probability", {
  p <- tt(1e-12, requires_grad = TRUE)
  log_prob <- distr_bernoulli(p)$log_prob(1)
  log_prob$backward()
  expect_tensor(log_prob, log(1e-12))
  expect_tensor(p$grad * 1e-12, 1, tolerance = 1e-5)
  expect_tensor(distr_bernoulli(1 - 2^-24)$log_prob(0), log(2^-24))
  expect_tensor(distr_categorical(c(1e-12, 1))$log_prob(1:2), c(log(1e-12), 0))
  expect_tensor(distr_one_hot_categorical(c(1e-12, 1))$log_prob(c(1, 0)), log(1e-12))
  expect_tensor(distr_binomial(3, 1e-30)$log_prob(1), dbinom(1, 3, 1e-30, log = TRUE))
  expect_tensor(distr_geometric(1e-12)$logits, qlogis(1e-12))
  expect_tensor(
    distr_kl_divergence(distr_bernoulli(0.5), distr_bernoulli(1e-30)), log(0.5) - log(1e-30) / 2
  )
})
