# The Cauchy, and the two families that are folded at 0.

# log(1 + z^2), which would overflow in the tails.
log1p_square <- function(z) log(aten("hypot", z, aten("ones_like", z))) * 2

# tan(pi * p / 2), from whichever end keeps its digits. `rest` is 1 - p.
half_cauchy_quantile <- function(p, rest = one_minus(p)) {
  lower <- tan(aten("clamp_max", p, 0.5) * (pi / 2))
  upper <- aten("reciprocal", tan(aten("clamp_max", rest, 0.5) * (pi / 2)))
  aten("where.self", is_above(p, 0.5), upper, lower)
}

CauchyDistribution <- define_class(
  "torch_Cauchy",
  inherit = ElementwiseDistribution,
  public = list(
    .parameters = c(loc = "real", scale = "positive"),
    .support = "real",
    initialize = function(loc, scale, validate_args = NULL) {
      super$initialize(list(loc = loc, scale = scale), validate_args)
    },
    rsample = function(sample_shape = NULL) {
      draws <- standard_cauchy(draws_shape(self, sample_shape), self$loc)
      clamp_finite(self$loc + draws * self$scale)
    },
    log_prob = function(value) {
      standard_log_prob(self, value, function(z) -log1p_square(z) - log(pi))
    },
    # Unlike 0.5 + atan(z) / pi, this keeps its precision in the lower tail.
    cdf = function(value) {
      standard_cdf(self, value, function(z) aten("atan2", aten("ones_like", z), -z) / pi)
    },
    icdf = function(value) {
      inner_quantile(self, value, self$loc, low = -Inf, function(p) {
        is_upper <- is_above(p, 0.5)
        tails <- aten("where.self", is_upper, one_minus(p), p) * 2
        distance <- half_cauchy_quantile(one_minus(tails), tails)
        self$loc + self$scale * aten("where.self", is_upper, distance, -distance)
      })
    },
    entropy = function() log(self$scale) + log(4 * pi)
  ),
  active = list(
    mean = function() aten("full_like", self$loc, NaN),
    mode = function() self$loc,
    variance = function() aten("full_like", self$loc, Inf)
  )
)

# The methods of a family on the numbers from 0, from the `formula` for a `scale` of 1.
folded_log_prob <- function(distribution, value, formula) {
  scale <- distribution$scale
  value <- as_value(distribution, value, scale, min = 0)
  is_outside <- is_negative(value) | is_infinite(value)
  log_density_within(value, is_outside, 0, function(x) formula(x / scale) - log(scale))
}

folded_cdf <- function(distribution, value, formula) {
  value <- as_value(distribution, value, distribution$scale, min = 0)
  cdf_within(value, function(x) formula(x / distribution$scale), low = 0)
}

HalfCauchyDistribution <- define_class(
  "torch_HalfCauchy",
  inherit = ElementwiseDistribution,
  public = list(
    .parameters = c(scale = "positive"),
    .support = "nonnegative",
    initialize = function(scale, validate_args = NULL) {
      super$initialize(list(scale = scale), validate_args)
    },
    rsample = function(sample_shape = NULL) {
      clamp_finite(abs(standard_cauchy(draws_shape(self, sample_shape), self$scale)) * self$scale)
    },
    log_prob = function(value) {
      folded_log_prob(self, value, function(z) -log1p_square(z) + log(2 / pi))
    },
    cdf = function(value) folded_cdf(self, value, function(z) atan(z) * (2 / pi)),
    icdf = function(value) {
      inner_quantile(self, value, self$scale, function(p) half_cauchy_quantile(p) * self$scale)
    },
    entropy = function() log(self$scale) + log(2 * pi)
  ),
  active = list(
    base_dist = function() distr_cauchy(aten("zeros_like", self$scale), self$scale, FALSE),
    transforms = function() list(distr_abs_transform()),
    mean = function() aten("full_like", self$scale, Inf),
    mode = function() aten("zeros_like", self$scale),
    variance = function() aten("full_like", self$scale, Inf)
  )
)

HalfNormalDistribution <- define_class(
  "torch_HalfNormal",
  inherit = ElementwiseDistribution,
  public = list(
    .parameters = c(scale = "positive"),
    .support = "nonnegative",
    initialize = function(scale, validate_args = NULL) {
      super$initialize(list(scale = scale), validate_args)
    },
    rsample = function(sample_shape = NULL) {
      abs(standard_normal(draws_shape(self, sample_shape), self$scale)) * self$scale
    },
    log_prob = function(value) folded_log_prob(self, value, function(z) z^2 / -2 + log(2 / pi) / 2),
    cdf = function(value) folded_cdf(self, value, function(z) aten("erf", z / sqrt(2))),
    icdf = function(value) {
      inner_quantile(self, value, self$scale, function(p) aten("erfinv", p) * sqrt(2) * self$scale)
    },
    entropy = function() log(self$scale) + (1 + log(pi / 2)) / 2
  ),
  active = list(
    base_dist = function() distr_normal(aten("zeros_like", self$scale), self$scale, FALSE),
    transforms = function() list(distr_abs_transform()),
    mean = function() self$scale * sqrt(2 / pi),
    mode = function() aten("zeros_like", self$scale),
    variance = function() self$scale^2 * (1 - 2 / pi)
  )
)

#' @rdname distr_cauchy
#' @export
distr_cauchy <- function(loc, scale, validate_args = NULL) {
  CauchyDistribution$new(loc, scale, validate_args)
}

#' @rdname distr_half_cauchy
#' @export
distr_half_cauchy <- function(scale, validate_args = NULL) {
  HalfCauchyDistribution$new(scale, validate_args)
}

#' @rdname distr_half_cauchy
#' @export
distr_half_normal <- function(scale, validate_args = NULL) {
  HalfNormalDistribution$new(scale, validate_args)
}
