# The divergences that have formulas of their own.

infinite_where <- function(x, mask) aten("masked_fill.Scalar", x, mask, Inf)

ratio_divergence <- function(ratio) ratio - 1 - log(ratio)

normal_divergence <- function(p, q) {
  (ratio_divergence((p$scale / q$scale)^2) + ((p$loc - q$loc) / q$scale)^2) / 2
}

dirichlet_divergence <- function(a, b) {
  dirichlet_log_constant(a) - dirichlet_log_constant(b) + sum_last((a - b) * dirichlet_mean_logs(a))
}

# The divergence of one trial.
trial_divergence <- function(p, q) {
  divergence <- in_double(function(a, b) {
    a <- clamp_finite(as_logits(p, a))
    b <- clamp_finite(as_logits(q, b))
    term <- function(a, b) aten("sigmoid", a) * (aten("log_sigmoid", a) - aten("log_sigmoid", b))
    term(a, b) + term(-a, -b)
  }, given_parameter(p), given_parameter(q))
  is_lost <- function(success) is_possible(p, success) & !is_possible(q, success)
  infinite_where(divergence, is_lost(TRUE) | is_lost(FALSE))
}

# `count` times that, which is 0 for no trials.
trials_divergence <- function(p, q, count) {
  aten("masked_fill.Scalar", trial_divergence(p, q), is_zero(count), 0) * count
}

# The logs of the probabilities, with -Inf for 0 and a finite gradient there.
category_logs <- function(distribution) {
  if (is.null(distribution$.probs)) {
    return(distribution$logits)
  }
  probs <- distribution$probs
  zero_outside(log(aten("masked_fill.Scalar", probs, is_zero(probs), 1)), is_zero(probs))
}

categorical_divergence <- function(p, q) {
  counts <- c(category_count(p), category_count(q))
  if (counts[[1L]] != counts[[2L]]) {
    value_error("`p` has ", counts[[1L]], " categories, but `q` has ", counts[[2L]], ".")
  }
  a <- category_logs(p)
  b <- category_logs(q)
  not_in_p <- aten("isneginf", a)
  not_in_q <- aten("isneginf", b)
  terms <- p$probs * aten("masked_fill.Scalar", a - b, not_in_p | not_in_q, 0)
  sum_last(infinite_where(terms, not_in_q & !not_in_p))
}

# Of a multivariate normal of either kind. Its covariance is `factor` times its transpose, plus any
# `diagonal`. The functions use its inverse: on the columns of a matrix, and on vectors.
gaussian_parts <- function(distribution) {
  if (inherits(distribution, "torch_MultivariateNormal")) {
    factor <- covariance_factor(distribution)
    return(list(
      factor = factor, half_log_determinant = half_log_determinant(factor),
      trace = function(x) trace_of_ratio(x, factor),
      distances = function(x) squared_distances(factor, x),
      precisions = function() sum_last(transposed(solve_lower(factor, eye_for(factor)))^2)
    ))
  }
  parts <- low_rank_parts(distribution)
  list(
    factor = distribution$.factor, diagonal = distribution$.diagonal,
    half_log_determinant = low_rank_half_log_determinant(parts),
    trace = function(x) low_rank_distances(parts, transposed(x)),
    distances = function(x) low_rank_distances(parts, aten("unsqueeze", x, -2L)),
    precisions = function() {
      one_minus(sum_last(parts$whitened * transposed(parts$scoring))) / distribution$.diagonal
    }
  )
}

multivariate_normal_divergence <- function(p, q) {
  own <- gaussian_parts(p)
  other <- gaussian_parts(q)
  spread <- other$trace(own$factor) - p$event_shape
  if (!is.null(own$diagonal)) spread <- spread + sum_last(own$diagonal * other$precisions())
  (spread + other$distances(p$loc - q$loc)) / 2 +
    other$half_log_determinant - own$half_log_determinant
}

wishart_divergence <- function(p, q) {
  in_double(function(a, b, own, other) {
    size <- last_size(own)
    b * (half_log_determinant(other) - half_log_determinant(own)) +
      a / 2 * (trace_of_ratio(own, other) - size) + (a - b) / 2 * multi_digamma(a / 2, size) +
      log_multigamma(b / 2, size) - log_multigamma(a / 2, size)
  }, p$df, q$df, covariance_factor(p), covariance_factor(q))
}

gamma_divergence <- function(p, q) {
  in_double(function(a, b, rate_a, rate_b) {
    ratio <- rate_b / rate_a
    (a - b) * digamma(a) - lgamma(a) + lgamma(b) - b * log(ratio) + a * (ratio - 1)
  }, p$concentration, q$concentration, p$rate, q$rate)
}

cauchy_divergence <- function(p, q, gap) {
  log1p(((p$scale - q$scale)^2 + gap^2) / (p$scale * q$scale * 4))
}

weibull_divergence <- function(p, q) {
  ratio <- q$concentration / p$concentration
  shift <- q$concentration * log(p$scale / q$scale)
  exp(shift + lgamma(ratio + 1)) - shift - log(ratio) + (ratio - 1) * euler_gamma - 1
}

independent_divergence <- function(p, q) {
  if (p$reinterpreted_batch_ndims == q$reinterpreted_batch_ndims) {
    sum_rightmost(distr_kl_divergence(p$base_dist, q$base_dist), p$reinterpreted_batch_ndims)
  }
}

# With a rate of 0, `p` always draws 0.
poisson_from_bounded <- function(p, q) {
  infinite_where(-q$log_prob(aten("zeros_like", p$rate)), !is_zero(p$rate))
}

kl_rules <- list(
  "Normal Normal" = normal_divergence,
  "LogNormal LogNormal" = normal_divergence,
  "MultivariateNormal MultivariateNormal" = multivariate_normal_divergence,
  "MultivariateNormal LowRankMultivariateNormal" = multivariate_normal_divergence,
  "LowRankMultivariateNormal MultivariateNormal" = multivariate_normal_divergence,
  "LowRankMultivariateNormal LowRankMultivariateNormal" = multivariate_normal_divergence,
  "Categorical Categorical" = categorical_divergence,
  "Bernoulli Bernoulli" = trial_divergence,
  "Exponential Exponential" = function(p, q) ratio_divergence(q$rate / p$rate),
  "Beta Beta" = function(p, q) {
    in_double(dirichlet_divergence, beta_concentration(p), beta_concentration(q))
  },
  "Dirichlet Dirichlet" = function(p, q) {
    in_double(dirichlet_divergence, p$concentration, q$concentration)
  },
  "Gamma Gamma" = gamma_divergence,
  "InverseGamma InverseGamma" = gamma_divergence,
  "Wishart Wishart" = wishart_divergence,
  "Weibull Weibull" = weibull_divergence,
  "Independent Independent" = independent_divergence,
  "ExponentialFamily ExponentialFamily" = exponential_family_divergence,
  "Cauchy Cauchy" = function(p, q) cauchy_divergence(p, q, p$loc - q$loc),
  "HalfCauchy HalfCauchy" = function(p, q) cauchy_divergence(p, q, 0),
  "HalfNormal HalfNormal" = function(p, q) ratio_divergence((p$scale / q$scale)^2) / 2,
  "Geometric Geometric" = function(p, q) geometric_cross_entropy(p, q) - p$entropy(),
  "OneHotCategorical OneHotCategorical" = function(p, q) {
    categorical_divergence(p$.categorical, q$.categorical)
  },
  "Laplace Laplace" = function(p, q) {
    gap <- abs(p$loc - q$loc)
    (p$scale * exp(-gap / p$scale) + gap) / q$scale - log(p$scale / q$scale) - 1
  },
  "Normal Laplace" = function(p, q) {
    z <- (p$loc - q$loc) / p$scale
    mean_gap <- p$scale * (exp(z^2 / -2) * sqrt(2 / pi) + z * aten("erf", z / sqrt(2)))
    mean_gap / q$scale + log(q$scale * 2) - p$entropy()
  },
  "Poisson Poisson" = function(p, q) {
    in_double(function(a, b) aten("xlogy", a, a) - aten("xlogy", a, b) - a + b, p$rate, q$rate)
  },
  "Bernoulli Poisson" = function(p, q) q$rate - aten("xlogy", p$probs, q$rate) - p$entropy(),
  "Poisson Bernoulli" = poisson_from_bounded,
  "Poisson Binomial" = poisson_from_bounded,
  "Binomial Binomial" = function(p, q) {
    if (holds_anywhere(p$total_count < q$total_count)) {
      no_closed_form("a binomial from one with a larger `total_count`")
    }
    infinite_where(trials_divergence(p, q, p$total_count), p$total_count > q$total_count)
  },
  "NegativeBinomial NegativeBinomial" = function(p, q) {
    if (holds_anywhere(p$total_count != q$total_count)) {
      no_closed_form("negative binomials that differ in `total_count`")
    }
    trials_divergence(p, q, p$total_count + p$mean)
  }
)
