# The families from 0 to 1 whose quantiles have formulas.

# log(1 - exp(x)) for a negative `x`, from whichever end keeps its digits.
log1m_exp <- function(x) {
  near <- log(-expm1(aten("clamp_min", x, -1)))
  far <- log1p(-exp(aten("clamp_max", x, -1)))
  aten("where.self", is_above(x, -1), near, far)
}

# `log_survival` is the log of 1 - p.
kumaraswamy_quantile <- function(distribution, log_survival) {
  exp(log1m_exp(log_survival / distribution$concentration0) / distribution$concentration1)
}

kumaraswamy_moment <- function(a, b, order = 1) b * exp(log_beta(a^-1 * order + 1, b))

kumaraswamy_log_density <- function(a, b, x) {
  rest <- replace_where(-expm1(a * log(replace_where(x, is_zero(x), 0.5))), is_zero(x), 1)
  log(a) + log(b) + log_power(x, a - 1) + log_power(abs(rest), b - 1)
}

KumaraswamyDistribution <- define_class(
  "torch_Kumaraswamy",
  inherit = ElementwiseDistribution,
  public = list(
    .parameters = c(concentration1 = "positive", concentration0 = "positive"),
    .support = "unit_interval",
    initialize = function(concentration1, concentration0, validate_args = NULL) {
      given <- list(concentration1 = concentration1, concentration0 = concentration0)
      super$initialize(given, validate_args)
    },
    rsample = function(sample_shape = NULL) {
      u <- standard_uniform(draws_shape(self, sample_shape), self$concentration1)
      inside_unit_interval(kumaraswamy_quantile(self, log(above_zero(u))))
    },
    log_prob = function(value) {
      a <- self$concentration1
      b <- self$concentration0
      value <- as_value(self, value, a, min = 0, max = 1)
      is_outside <- is_outside_power(value, a) | is_outside_power(one_minus(value), b)
      log_density_within(value, is_outside, 0.5, function(x) kumaraswamy_log_density(a, b, x))
    },
    cdf = function(value) {
      value <- as_value(self, value, self$concentration1, min = 0, max = 1)
      unit_cdf(value, function(x) {
        -expm1(self$concentration0 * log1m_exp(self$concentration1 * log(x)))
      })
    },
    icdf = function(value) {
      inner_quantile(self, value, self$concentration1, high = 1, function(p) {
        kumaraswamy_quantile(self, log1p(-p))
      })
    },
    entropy = function() {
      a <- self$concentration1
      b <- self$concentration0
      one_minus(b^-1) + one_minus(a^-1) * (digamma(b + 1) + euler_gamma) - log(a) - log(b)
    }
  ),
  active = list(
    base_dist = function() unit_uniform(self$concentration1),
    transforms = function() {
      list(
        distr_power_transform(self$concentration0^-1), distr_affine_transform(1, -1),
        distr_power_transform(self$concentration1^-1)
      )
    },
    mean = function() {
      in_double(kumaraswamy_moment, self$concentration1, self$concentration0)
    },
    mode = function() {
      a <- self$concentration1
      b <- self$concentration0
      has_peak <- is_above(a, 1) & is_above(b, 1)
      inner <- function(x) replace_where(x, !has_peak, 2)
      peak <- ((inner(a) - 1) / (inner(a) * inner(b) - 1))^(a^-1)
      edge <- replace_where(is_above(a - b, 0)$to(dtype = a$dtype), is_zero(a - b), NaN)
      aten("where.self", has_peak, peak, edge)
    },
    variance = function() {
      variance <- function(a, b) kumaraswamy_moment(a, b, 2) - kumaraswamy_moment(a, b, 1)^2
      in_double(variance, self$concentration1, self$concentration0)
    }
  )
)

unit_cdf <- function(value, formula) {
  value <- replace_where(value, aten("ge.Scalar", value, 1), Inf)
  cdf_within(value, formula, low = 0, stand_in = 0.5)
}

# The continuous Bernoulli has the density exp(logits * x) over its integral. Its formulas are 0 / 0
# at a logit of 0, so within `radius` of that a `series` stands in for them.
away_from_zero <- function(logits, formula, series, radius = 0.05) {
  is_near <- aten("lt.Scalar", abs(logits), radius)
  near <- series(replace_where(logits, !is_near, 0))
  aten("where.self", is_near, near, formula(replace_where(logits, is_near, 1)))
}

tilted_log_integral <- function(logits) {
  away_from_zero(
    logits,
    function(x) aten("clamp_min", x, 0) + log1m_exp(-abs(x)) - log(abs(x)),
    function(x) x / 2 + x^2 / 24 - x^4 / 2880 + x^6 / 181440
  )
}

tilted_mean <- function(logits) {
  away_from_zero(
    logits,
    function(x) (tanh(x / 2)^-1 + 1) / 2 - x^-1,
    function(x) x / 12 - x^3 / 720 + x^5 / 30240 + 0.5
  )
}

tilted_variance <- function(logits) {
  away_from_zero(
    logits,
    function(x) x^-2 - exp(-abs(x)) / expm1(-abs(x))^2,
    function(x) x^4 / 6048 - x^2 / 240 - x^6 / 172800 + 1 / 12
  )
}

tilted_quantile <- function(logits, p) {
  formula <- function(x) {
    far <- aten("logaddexp", log1p(-p), log(p) + x)
    near <- log1p(p * expm1(aten("clamp_max", x, 30)))
    aten("where.self", is_above(x, 30), far, near) / x
  }
  series <- function(x) p + x * p * one_minus(p) / 2 * (x * one_minus(p * 2) / 3 + 1)
  away_from_zero(logits, formula, series, radius = 1e-4)
}

# `fn(logits, ...)`, by in_double().
of_logits <- function(distribution, fn, ...) {
  in_double(
    function(given, ...) fn(clamp_finite(as_logits(distribution, given)), ...),
    given_parameter(distribution), ...
  )
}

ContinuousBernoulliDistribution <- define_class(
  "torch_ContinuousBernoulli",
  inherit = ChanceDistribution,
  public = list(
    has_rsample = TRUE,
    rsample = function(sample_shape = NULL) {
      u <- standard_uniform(draws_shape(self, sample_shape), given_parameter(self))
      aten("clamp", of_logits(self, tilted_quantile, u), 0, 1)
    },
    log_prob = function(value) {
      value <- as_value(self, value, given_parameter(self), min = 0, max = 1)
      log_density_within(value, is_negative(value) | is_above(value, 1), 0, function(x) {
        of_logits(self, function(logits, x) logits * x - tilted_log_integral(logits), x)
      })
    },
    cdf = function(value) {
      share <- function(logits, x) {
        x * exp(tilted_log_integral(logits * x) - tilted_log_integral(logits))
      }
      value <- as_value(self, value, given_parameter(self), min = 0, max = 1)
      unit_cdf(value, function(x) of_logits(self, share, x))
    },
    icdf = function(value) {
      inner_quantile(self, value, given_parameter(self), high = 1, function(p) {
        of_logits(self, tilted_quantile, p)
      })
    },
    entropy = function() of_logits(self, function(x) tilted_log_integral(x) - x * tilted_mean(x))
  ),
  active = list(
    support = function() distr_constraint_unit_interval(),
    mean = function() of_logits(self, tilted_mean),
    variance = function() of_logits(self, tilted_variance)
  )
)

#' @rdname distr_beta
#' @export
distr_kumaraswamy <- function(concentration1, concentration0, validate_args = NULL) {
  KumaraswamyDistribution$new(concentration1, concentration0, validate_args)
}

#' @rdname distr_continuous_bernoulli
#' @export
distr_continuous_bernoulli <- function(probs = NULL, logits = NULL, validate_args = NULL) {
  ContinuousBernoulliDistribution$new(probs, logits, validate_args)
}
