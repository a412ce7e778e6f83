points <- c(-Inf, -2, -1, -0.5, 0, 0.25, 1, 1.5, 2, (0.1 + 0.2) * 10, 4, Inf, NaN)

dlaplace <- function(x, loc, scale, log) dexp(abs(x - loc), 1 / scale, log) - log(2)
plaplace <- function(x, loc, scale) 0.5 + sign(x - loc) * pexp(abs(x - loc), 1 / scale) / 2
qlaplace <- function(p, loc, scale) loc + sign(p - 0.5) * qexp(abs(2 * p - 1), 1 / scale)
dbern <- function(x, p, log) dbinom(x, 1, p, log)
dbern_logit <- function(x, logit, log) dbinom(x, 1, plogis(logit), log)
dsuccesses <- function(x, size, p, log) dnbinom(x, size, 1 - p, log = log)
dthree <- function(x, p, log) dbinom(x, 3, p, log)
dpoissons <- function(x, a, b, log) log(0.25 * dpois(x, a) + 0.75 * dpois(x, b))
dsecond <- function(x, a, b, log) dunif(x, 0, b, log)
dfolded <- function(x, scale, log) dnorm(x, 0, scale, log) + log(2 * (x >= 0))
pfolded <- function(x, scale) pchisq(pmax(x, 0)^2 / scale^2, 1)
qfolded <- function(p, scale) sqrt(qchisq(p, 1)) * scale
dhalf <- function(x, scale, log) dcauchy(x, 0, scale, log) + log(2 * (x >= 0))
phalf <- function(x, scale) pf(pmax(x, 0)^2 / scale^2, 1, 1)
qhalf <- function(p, scale) sqrt(qf(p, 1, 1)) * scale
pgumbel <- function(x, loc, scale) pexp(exp((loc - x) / scale), lower.tail = FALSE)
qgumbel <- function(p, loc, scale) loc - scale * log(qexp(p, lower.tail = FALSE))
dpareto <- function(x, low, a, log) dexp(log(pmax(x, 0.1) / low), a, log) - log(pmax(x, 0.1))
ppareto <- function(x, scale, alpha) pexp(log(pmax(x, 0) / scale), alpha)
qpareto <- function(p, scale, alpha) scale * exp(qexp(p, alpha))
pinverse <- function(x, shape, rate) pgamma(1 / pmax(x, 0), shape, rate, lower.tail = FALSE)
dpower <- function(x, a, log) dbeta(x, a, 1, log = log)
ppower <- function(x, a) pbeta(x, a, 1)
qpower <- function(p, a) qbeta(p, a, 1)
dflat <- function(x, p, log) dunif(x, log = log)
pflat <- function(x, p) punif(x)
qflat <- function(x, p) qunif(x)

exp_of_normal <- function(loc, scale) {
  distr_transformed_distribution(distr_normal(loc, scale), distr_exp_transform())
}

mixture_of <- function(weights, family) {
  function(...) {
    weights <- distr_categorical(tt(weights, dtype = "float64"))
    distr_mixture_same_family(weights, family(torch_cat(list(...))))
  }
}

# The constructor, the name of base R's functions after their first letter, and sets of parameters.
families <- list(
  list(distr_normal, "norm", c(1, 2)), list(distr_log_normal, "lnorm", c(1, 2)),
  list(distr_laplace, "laplace", c(1, 2)), list(distr_student_t, "t", 3),
  list(distr_exponential, "exp", 2), list(distr_uniform, "unif", c(-0.5, 2)),
  list(distr_gamma, "gamma", c(0.5, 2), c(1, 2), c(3, 2)), list(distr_chi2, "chisq", 1, 2, 5),
  list(distr_beta, "beta", c(2, 3), c(1, 1), c(0.5, 2)), list(distr_poisson, "pois", 2, 0),
  list(distr_bernoulli, "bern", 0.3, 0, 1),
  list(function(x) distr_bernoulli(logits = x), "bern_logit", 1, -Inf, Inf),
  list(function(p) distr_binomial(3, p), "three", 0.3, 0, 1),
  list(distr_negative_binomial, "successes", c(2.5, 0.3), c(2, 0), c(0, 0.3)),
  list(mixture_of(c(1, 3), distr_poisson), "poissons", c(1, 4)),
  list(mixture_of(c(0, 1), function(high) distr_uniform(0, high)), "second", c(3, 1)),
  list(distr_cauchy, "cauchy", c(1, 2)), list(distr_half_normal, "folded", 2),
  list(distr_half_cauchy, "half", 2), list(distr_gumbel, "gumbel", c(1, 2)),
  list(distr_pareto, "pareto", c(1.25, 2)), list(distr_inverse_gamma, "inverse", c(3, 2)),
  list(function(k, scale) distr_weibull(scale, k), "weibull", c(0.5, 2), c(1, 2), c(3, 2)),
  list(distr_fisher_snedecor, "f", c(5, 3)), list(distr_geometric, "geom", 0.3, 1),
  list(function(a) distr_kumaraswamy(a, 1), "power", 0.5, 3),
  list(distr_continuous_bernoulli, "flat", 0.5),
  list(exp_of_normal, "lnorm", c(1, 2))
)

tracked <- function(x) tt(x, dtype = "float64", requires_grad = TRUE)

# The gradients of the parameters by the elements `kept` of a method's result at `x`.
kept_gradients <- function(family, parameters, method, x, kept = seq_along(x)) {
  parameters <- lapply(parameters, tracked)
  # The gamma's distribution function has no gradient by its shape.
  is_gamma <- identical(family, distr_gamma) || identical(family, distr_inverse_gamma)
  if (method == "cdf" && is_gamma) parameters[[1L]]$requires_grad_(FALSE)
  do.call(family, parameters)[[method]](x)[kept]$sum()$backward()
  unlist(lapply(parameters, function(x) if (x$requires_grad) as_array(x$grad)))
}

for (case in families) {
  test_that(paste0("d", case[[2L]], "() and its relatives hold outside the support"), {
    for (parameters in case[-(1:2)]) {
      d <- do.call(case[[1L]], lapply(parameters, tt, dtype = "float64"))
      for (method in c("log_prob", "cdf", "icdf")) {
        result <- tryCatch(d[[method]](points), not_implemented_error = function(error) NULL)
        oracle <- get0(paste0(c(log_prob = "d", cdf = "p", icdf = "q")[[method]], case[[2L]]))
        if (is.null(result) || is.null(oracle)) next
        arguments <- c(list(points), parameters, if (method == "log_prob") list(log = TRUE))
        expected <- suppressWarnings(do.call(oracle, arguments))
        expect_tensor(result, expected, tolerance = 1e-12)

        if (method == "cdf" && case[[2L]] == "chisq") next
        is_inside <- is.finite(expected) & (method == "log_prob" | is.finite(points) & points != 0)
        is_outside <- switch(method,
          log_prob = expected == -Inf, cdf = expected %in% 0:1, icdf = points < 0 | points > 1
        )
        inside <- points[is_inside]
        expected <- kept_gradients(case[[1L]], parameters, method, inside)
        expect_true(all(is.finite(expected)))
        all <- c(inside, points[which(is_outside)])
        found <- kept_gradients(case[[1L]], parameters, method, all, seq_along(inside))
        expect_equal(found, expected)
      }
    }
  })
}

test_that("a vector is outside the support if any part of it is, or if it is off the simplex", {
  a <- tracked(c(2, 3))
  x <- rbind(c(0.25, 0.75), c(0.5, 0.75), c(0.1, 0.1), c(-0.5, 1.5), c(0, 1), c(Inf, 0.5))
  result <- distr_dirichlet(a)$log_prob(x)
  expect_tensor(result, c(dbeta(0.25, 2, 3, log = TRUE), rep(-Inf, 5)))
  result[1]$backward()
  expect_tensor(a$grad, log(c(0.25, 0.75)) - digamma(c(2, 3)) + digamma(5))

  loc <- tracked(c(0, 0))
  result <- distr_multivariate_normal(loc, diag(2))$log_prob(rbind(1:2, c(Inf, 0), c(Inf, -Inf)))
  expect_tensor(result, c(sum(dnorm(1:2, log = TRUE)), -Inf, -Inf))
  result[1]$backward()
  expect_tensor(loc$grad, c(1, 2))
})

test_that("a category of weight 0 is outside the support", {
  weights <- tracked(c(0, 1, 3))
  result <- distr_categorical(weights)$log_prob(1:3)
  expect_tensor(result, log(c(0, 0.25, 0.75)))
  result[2]$backward()
  expect_tensor(weights$grad, c(0, 1, 0) - 0.25)
})
