# The families of extreme values.

GumbelDistribution <- define_class(
  "torch_Gumbel",
  inherit = ElementwiseDistribution,
  public = list(
    .parameters = c(loc = "real", scale = "positive"),
    .support = "real",
    initialize = function(loc, scale, validate_args = NULL) {
      super$initialize(list(loc = loc, scale = scale), validate_args)
    },
    rsample = function(sample_shape = NULL) {
      u <- inside_unit_interval(standard_uniform(draws_shape(self, sample_shape), self$loc))
      self$loc - self$scale * log(-log(u))
    },
    log_prob = function(value) standard_log_prob(self, value, function(z) -z - exp(-z)),
    cdf = function(value) standard_cdf(self, value, function(z) exp(-bounded_exp(-z))),
    icdf = function(value) {
      formula <- function(p) self$loc - self$scale * log(-log(p))
      inner_quantile(self, value, self$loc, formula, low = -Inf)
    },
    entropy = function() log(self$scale) + (1 + euler_gamma)
  ),
  active = list(
    base_dist = function() unit_uniform(self$loc),
    transforms = function() {
      logs <- distr_exp_transform()$inv
      list(logs, distr_affine_transform(0, -1), logs, distr_affine_transform(self$loc, -self$scale))
    },
    mean = function() self$loc + self$scale * euler_gamma,
    mode = function() self$loc,
    variance = function() self$stddev^2,
    stddev = function() self$scale * (pi / sqrt(6))
  )
)

unit_uniform <- function(like) {
  distr_uniform(aten("zeros_like", like), aten("ones_like", like), FALSE)
}

ParetoDistribution <- define_class(
  "torch_Pareto",
  inherit = ElementwiseDistribution,
  public = list(
    .parameters = c(scale = "positive", alpha = "positive"),
    initialize = function(scale, alpha, validate_args = NULL) {
      super$initialize(list(scale = scale, alpha = alpha), validate_args)
    },
    rsample = function(sample_shape = NULL) {
      logs <- standard_exponential(draws_shape(self, sample_shape), self$alpha) / self$alpha
      clamp_finite(bounded_exp(logs) * self$scale)
    },
    log_prob = function(value) {
      value <- as_pareto_value(self, value)
      log_density_within(value, (value < self$scale) | is_infinite(value), 1, function(x) {
        log(self$alpha) - log(x) - self$alpha * (log(x) - log(self$scale))
      })
    },
    cdf = function(value) {
      cdf_within(as_pareto_value(self, value), low = 0, function(x) {
        -expm1(-self$alpha * aten("clamp_min", log(x) - log(self$scale), 0))
      })
    },
    icdf = function(value) {
      quantile_within(as_value(self, value, self$scale, min = 0, max = 1), function(p) {
        is_last <- is_zero(p - 1)
        inner <- self$scale * exp(-log1p(-replace_where(p, is_last, 0)) / self$alpha)
        replace_where(inner, is_last, Inf)
      })
    },
    entropy = function() log(self$scale / self$alpha) + aten("reciprocal", self$alpha) + 1
  ),
  active = list(
    support = function() distr_constraint_greater_than_eq(self$scale),
    base_dist = function() distr_exponential(self$alpha, FALSE),
    transforms = function() list(distr_exp_transform(), distr_affine_transform(0, self$scale)),
    mean = function() above_limit(self$alpha, 1, Inf, function(a) self$scale * a / (a - 1)),
    mode = function() self$scale,
    variance = function() {
      above_limit(self$alpha, 2, Inf, function(a) (self$scale / (a - 1))^2 * a / (a - 2))
    }
  )
)

as_pareto_value <- function(pareto, value) {
  value <- as_value(pareto, value, pareto$scale)
  if (is_strict(pareto)) {
    refuse_where(value < pareto$scale, "`value` must hold numbers of at least `scale`.")
  }
  value
}

weibull_log_density <- function(shape, scale, x) {
  hazard <- above_limit(x, 0, 0, function(x) exp(shape * (log(x) - log(scale))))
  log(shape) - shape * log(scale) + log_power(x, shape - 1) - hazard
}

WeibullDistribution <- define_class(
  "torch_Weibull",
  inherit = ElementwiseDistribution,
  public = list(
    .parameters = c(scale = "positive", concentration = "positive"),
    .support = "positive",
    initialize = function(scale, concentration, validate_args = NULL) {
      super$initialize(list(scale = scale, concentration = concentration), validate_args)
    },
    rsample = function(sample_shape = NULL) {
      draws <- standard_exponential(draws_shape(self, sample_shape), self$scale)
      bounded_exp(log(above_zero(draws)) / self$concentration + log(self$scale))
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$scale, min = 0)
      shape <- self$concentration
      is_outside <- is_outside_power(value, shape) | is_infinite(value)
      log_density_within(value, is_outside, 1, function(x) {
        in_double(weibull_log_density, shape, self$scale, x)
      })
    },
    cdf = function(value) {
      folded_cdf(self, value, function(z) -expm1(-bounded_exp(log(z) * self$concentration)))
    },
    icdf = function(value) {
      inner_quantile(self, value, self$scale, function(p) {
        (-log1p(-p))^self$concentration_reciprocal * self$scale
      })
    },
    entropy = function() {
      inverse <- self$concentration_reciprocal
      one_minus(inverse) * euler_gamma + log(self$scale * inverse) + 1
    }
  ),
  active = list(
    concentration_reciprocal = function() aten("reciprocal", self$concentration),
    base_dist = function() distr_exponential(aten("ones_like", self$scale), FALSE),
    transforms = function() {
      list(distr_power_transform(self$concentration^-1), distr_affine_transform(0, self$scale))
    },
    mean = function() self$scale * exp(lgamma(self$concentration_reciprocal + 1)),
    mode = function() {
      above_limit(self$concentration, 1, 0, function(k) ((k - 1) / k)^(k^-1) * self$scale)
    },
    variance = function() {
      relative <- function(k) expm1(lgamma(k^-1 * 2 + 1) - lgamma(k^-1 + 1) * 2)
      self$mean^2 * in_double(relative, self$concentration)
    }
  )
)

#' Gumbel, Pareto and Weibull distributions
#'
#' @description
#' These distributions describe extremes, such as the highest flood or the time to a failure.
#'
#' * `distr_gumbel()` describes the largest of many values. Its distribution function is
#'   `exp(-exp(-(x - loc) / scale))`.
#' * `distr_pareto()` draws numbers of at least `scale`, with a heavy tail. Its distribution
#'   function is `1 - (scale / x)^alpha`. Its `mean` is `Inf` when `alpha <= 1`, and its `variance`
#'   is `Inf` when `alpha <= 2`.
#' * `distr_weibull()` has the density `dweibull(x, shape = concentration, scale = scale)`.
#'   **The scale comes first here**, while base R puts the shape first.
#'
#' @param loc The most likely value of the Gumbel distribution, as a tensor or R numbers.
#' @param scale A positive number by which the distribution is stretched. For the Pareto, it is also
#'   the smallest possible value.
#' @param alpha The Pareto's shape, which is positive. A smaller one gives a heavier tail.
#' @param concentration The Weibull's shape, which is positive. With 1, the distribution is
#'   exponential.
#' @inheritParams distr_normal
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' # The level that the yearly maximum passes once in a hundred years
#' distr_gumbel(loc = 3, scale = 0.5)$icdf(0.99)
#'
#' # 1 - (1 / 2)^3
#' distr_pareto(scale = 1, alpha = 3)$cdf(2)
#'
#' distr_weibull(scale = 10, concentration = 1.5)$cdf(c(5, 20))
#' pweibull(c(5, 20), shape = 1.5, scale = 10)
#' @seealso [distr_exponential()], [distr_log_normal()]
#' @concept distributions
#' @export
distr_gumbel <- function(loc, scale, validate_args = NULL) {
  GumbelDistribution$new(loc, scale, validate_args)
}

#' @rdname distr_gumbel
#' @export
distr_pareto <- function(scale, alpha, validate_args = NULL) {
  ParetoDistribution$new(scale, alpha, validate_args)
}

#' @rdname distr_gumbel
#' @export
distr_weibull <- function(scale, concentration, validate_args = NULL) {
  WeibullDistribution$new(scale, concentration, validate_args)
}
