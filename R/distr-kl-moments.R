# Between continuous families, the divergence is minus the entropy of `p`, minus the mean under `p`
# of the log density of `q`. That needs only the bounds and a few means of `p`.

# NULL if one of those means is not known.
divergence_by_moments <- function(p, q, families) {
  facts <- kl_facts[[families[[1L]]]]
  density <- kl_mean_log_densities[[families[[2L]]]]
  if (is.null(facts) || is.null(density)) {
    return(NULL)
  }
  own <- facts(p)
  other <- kl_facts[[families[[2L]]]](q)
  entropy <- p$entropy()
  if (is_always_lost(own, other)) {
    return(infinite_where(entropy, aten("ones_like", entropy, dtype = "bool")))
  }
  needs <- setdiff(names(formals(density)), c("p", "q"))
  if (!all(needs %in% names(own))) {
    return(NULL)
  }
  bound <- function(x) term_for(x, entropy)
  is_lost <- (bound(own$low) < bound(other$low)) | (bound(own$high) > bound(other$high))
  means <- lapply(own[needs], function(fn) fn(q))
  infinite_where(-entropy - call_with(density, c(list(p = p, q = q), means)), is_lost)
}

# Whether `p` can draw what `q` cannot, whatever their parameters.
is_always_lost <- function(own, other) {
  is_less <- function(a, b) is.numeric(a) && is.numeric(b) && a < b
  is_less(own$low, other$lowest %||% other$low) || is_less(other$high, own$high)
}

# The mean of log(x) for x uniform from `low` to `high`, where both are at least 0.
uniform_mean_log <- function(low, high) {
  integral <- function(x) x * log(aten("clamp_min", x, torch_finfo(x$dtype)$tiny))
  in_double(function(low, high) (integral(high) - integral(low)) / (high - low) - 1, low, high)
}

# The bounds of the support, with the `lowest` that `low` can be. Then functions of `q` that give
# the means of log(x) and of log(1 - x), and the log of the mean of exp(-x / q$scale).
kl_facts <- list(
  Normal = function(p) {
    log_decay <- function(q) (p$scale / q$scale)^2 / 2 - p$loc / q$scale
    list(low = -Inf, high = Inf, log_decay = log_decay)
  },
  Laplace = function(p) list(low = -Inf, high = Inf),
  Gumbel = function(p) {
    log_decay <- function(q) lgamma(p$scale / q$scale + 1) - p$loc / q$scale
    list(low = -Inf, high = Inf, log_decay = log_decay)
  },
  LogNormal = function(p) list(low = 0, high = Inf, log_x = function(q) p$loc),
  HalfNormal = function(p) {
    list(low = 0, high = Inf, log_x = function(q) log(p$scale) - (euler_gamma + log(2)) / 2)
  },
  Exponential = function(p) {
    list(
      low = 0, high = Inf, log_x = function(q) -log(p$rate) - euler_gamma,
      log_decay = function(q) -log1p((p$rate * q$scale)^-1)
    )
  },
  Gamma = function(p) {
    list(
      low = 0, high = Inf, log_x = function(q) digamma(p$concentration) - log(p$rate),
      log_decay = function(q) -p$concentration * log1p((p$rate * q$scale)^-1)
    )
  },
  InverseGamma = function(p) {
    list(low = 0, high = Inf, log_x = function(q) log(p$rate) - digamma(p$concentration))
  },
  Weibull = function(p) {
    list(low = 0, high = Inf, log_x = function(q) log(p$scale) - p$concentration^-1 * euler_gamma)
  },
  Pareto = function(p) {
    list(
      low = p$scale, lowest = .Machine$double.xmin, high = Inf,
      log_x = function(q) log(p$scale) + p$alpha^-1
    )
  },
  Beta = function(p) {
    mean_log <- function(a) digamma(a) - digamma(p$concentration1 + p$concentration0)
    list(
      low = 0, high = 1, log_x = function(q) mean_log(p$concentration1),
      log_rest = function(q) mean_log(p$concentration0)
    )
  },
  ContinuousBernoulli = function(p) list(low = 0, high = 1),
  Uniform = function(p) {
    list(
      low = p$low, high = p$high, log_x = function(q) uniform_mean_log(p$low, p$high),
      log_rest = function(q) uniform_mean_log(one_minus(p$high), one_minus(p$low)),
      log_decay = function(q) {
        in_double(tilted_log_integral, (p$low - p$high) / q$scale) - p$low / q$scale
      }
    )
  }
)

# `formula(moment)`, or -Inf with a gradient of 0 where that moment is infinite.
with_finite_moment <- function(moment, formula) {
  log_density_within(moment, is_infinite(moment), 0, formula)
}

normal_mean_log_density <- function(p, loc, scale) {
  mean <- p$mean
  gap <- replace_where(mean, is_infinite(mean), 0) - loc
  with_finite_moment(p$variance + gap^2, function(square) {
    square / scale^2 / -2 - log(scale) - log(2 * pi) / 2
  })
}

# Any argument after `p` and `q` is one of the facts of `p`.
kl_mean_log_densities <- list(
  Normal = function(p, q) normal_mean_log_density(p, q$loc, q$scale),
  HalfNormal = function(p, q) normal_mean_log_density(p, 0, q$scale) + log(2),
  Exponential = function(p, q) {
    with_finite_moment(p$mean, function(mean) log(q$rate) - q$rate * mean)
  },
  Gamma = function(p, q, log_x) {
    shape <- q$concentration
    with_finite_moment(p$mean, function(mean) {
      shape * log(q$rate) - lgamma(shape) + (shape - 1) * log_x - q$rate * mean
    })
  },
  Beta = function(p, q, log_x, log_rest) {
    a <- q$concentration1
    b <- q$concentration0
    (a - 1) * log_x + (b - 1) * log_rest - in_double(log_beta, a, b)
  },
  ContinuousBernoulli = function(p, q) {
    of_logits(q, function(logits, mean) logits * mean - tilted_log_integral(logits), p$mean)
  },
  Pareto = function(p, q, log_x) log(q$alpha) - log_x - q$alpha * (log_x - log(q$scale)),
  Gumbel = function(p, q, log_decay) {
    (q$loc - p$mean) / q$scale - exp(q$loc / q$scale + log_decay) - log(q$scale)
  },
  Uniform = function(p, q) -q$entropy()
)
