# The families with a location and a scale, other than the normal. As in distr-continuous.R, an R
# number stays on the right of an operator.

keep_loc_and_scale <- function(distribution, given) {
  distribution$loc <- check_limits(distribution, given$loc, "loc")
  distribution$scale <- check_limits(distribution, given$scale, "scale", min = 0, open = TRUE)
}

# The methods of a family on the real line, from the `formula` for a `loc` of 0 and a `scale` of 1.
standard_log_prob <- function(distribution, value, formula) {
  value <- as_value(distribution, value, distribution$loc)
  log_density_within(value, is_infinite(value), 0, function(x) {
    formula((x - distribution$loc) / distribution$scale) - log(distribution$scale)
  })
}

standard_cdf <- function(distribution, value, formula) {
  value <- as_value(distribution, value, distribution$loc)
  cdf_within(value, function(x) formula((x - distribution$loc) / distribution$scale))
}

standard_icdf <- function(distribution, value, formula) {
  value <- as_value(distribution, value, distribution$loc, min = 0, max = 1)
  quantile_within(value, function(p) distribution$loc + distribution$scale * formula(p))
}

# Beyond this, the formulas lose more to rounding than the law differs from its limit, the normal.
finite_df <- function(df) aten("clamp_max", df, min(1e8, torch_finfo(df$dtype)$max))

student_log_constant <- function(df) lgamma((df + 1) / 2) - lgamma(df / 2) - log(df * pi) / 2

StudentTDistribution <- define_class(
  "torch_StudentT",
  inherit = Distribution,
  public = list(
    df = NULL,
    loc = NULL,
    scale = NULL,
    has_rsample = TRUE,
    initialize = function(df, loc = 0, scale = 1, validate_args = NULL) {
      super$initialize(validate_args)
      given <- broadcast_parameters(list(df = df, loc = loc, scale = scale))
      self$df <- check_limits(self, given$df, "df", min = 0, open = TRUE)
      keep_loc_and_scale(self, given)
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, c("df", "loc", "scale")),
    rsample = function(sample_shape = NULL) {
      shape <- draws_shape(self, sample_shape)
      half_df <- expand_to(finite_df(self$df) / 2, shape)
      normal <- standard_normal(shape, half_df)
      spread <- bounded_exp((log(half_df) - log_gamma_draws(half_df)) / 2)
      clamp_finite(self$loc + self$scale * clamp_finite(normal * spread))
    },
    log_prob = function(value) {
      log_density <- function(df, z) {
        # log1p(z^2 / df) / 2, which would overflow in the tails of a small `df`.
        tail <- log(aten("hypot", z, sqrt(df))) - log(df) / 2
        student_log_constant(df) - (df + 1) * tail
      }
      standard_log_prob(self, value, function(z) in_double(log_density, finite_df(self$df), z))
    },
    entropy = function() {
      standard_entropy <- function(df) {
        (df + 1) / 2 * (digamma((df + 1) / 2) - digamma(df / 2)) - student_log_constant(df)
      }
      in_double(standard_entropy, finite_df(self$df)) + log(self$scale)
    }
  ),
  active = list(
    arg_constraints = function() {
      constraints_named(df = "positive", loc = "real", scale = "positive")
    },
    support = function() distr_constraint_real(),
    mode = function() self$loc,
    batch_shape = function() self$df$shape,
    mean = function() aten("masked_fill.Scalar", self$loc, aten("le.Scalar", self$df, 1), NaN),
    variance = function() {
      is_heavy <- aten("le.Scalar", self$df, 2)
      df <- aten("masked_fill.Scalar", self$df, is_heavy, 3)
      variance <- self$scale^2 * (aten("reciprocal", df - 2) * 2 + 1)
      variance <- aten("masked_fill.Scalar", variance, is_heavy, Inf)
      aten("masked_fill.Scalar", variance, aten("le.Scalar", self$df, 1), NaN)
    }
  )
)

LaplaceDistribution <- define_class(
  "torch_Laplace",
  inherit = Distribution,
  public = list(
    loc = NULL,
    scale = NULL,
    has_rsample = TRUE,
    initialize = function(loc, scale, validate_args = NULL) {
      super$initialize(validate_args)
      keep_loc_and_scale(self, broadcast_parameters(list(loc = loc, scale = scale)))
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, c("loc", "scale")),
    rsample = function(sample_shape = NULL) {
      from <- torch_finfo(self$loc$dtype)$eps - 1
      u <- standard_uniform(draws_shape(self, sample_shape), self$loc, from)
      clamp_finite(self$loc - self$scale * (sign(u) * log1p(-abs(u))))
    },
    log_prob = function(value) standard_log_prob(self, value, function(z) -abs(z) - log(2)),
    cdf = function(value) {
      standard_cdf(self, value, function(z) {
        below <- exp(aten("clamp_max", z, 0)) / 2
        above <- one_minus(exp(-aten("clamp_min", z, 0)) / 2)
        aten("where.self", is_negative(z), below, above)
      })
    },
    icdf = function(value) {
      standard_icdf(self, value, function(p) {
        below <- log(aten("clamp_max", p, 0.5) * 2)
        above <- -log(one_minus(aten("clamp_min", p, 0.5)) * 2)
        aten("where.self", is_negative(p - 0.5), below, above)
      })
    },
    entropy = function() log(self$scale) + (1 + log(2))
  ),
  active = list(
    arg_constraints = function() constraints_named(loc = "real", scale = "positive"),
    support = function() distr_constraint_real(),
    mode = function() self$loc,
    batch_shape = function() self$loc$shape,
    mean = function() self$loc,
    variance = function() self$scale^2 * 2,
    stddev = function() self$scale * sqrt(2)
  )
)

log_of_log_normal <- function(distribution) {
  NormalDistribution$new(distribution$loc, distribution$scale, FALSE)
}

LogNormalDistribution <- define_class(
  "torch_LogNormal",
  inherit = Distribution,
  public = list(
    loc = NULL,
    scale = NULL,
    has_rsample = TRUE,
    initialize = function(loc, scale, validate_args = NULL) {
      super$initialize(validate_args)
      keep_loc_and_scale(self, broadcast_parameters(list(loc = loc, scale = scale)))
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, c("loc", "scale")),
    rsample = function(sample_shape = NULL) {
      bounded_exp(log_of_log_normal(self)$rsample(sample_shape))
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$loc, min = 0)
      log_density_within(value, aten("le.Scalar", value, 0) | is_infinite(value), 1, function(x) {
        log_of_log_normal(self)$log_prob(log(x)) - log(x)
      })
    },
    cdf = function(value) {
      value <- as_value(self, value, self$loc, min = 0)
      cdf_within(value, function(x) log_of_log_normal(self)$cdf(log(x)), low = 0)
    },
    icdf = function(value) {
      value <- as_value(self, value, self$loc, min = 0, max = 1)
      quantile_within(value, function(p) exp(log_of_log_normal(self)$icdf(p)))
    },
    entropy = function() log_of_log_normal(self)$entropy() + self$loc
  ),
  active = list(
    arg_constraints = function() constraints_named(loc = "real", scale = "positive"),
    support = function() distr_constraint_positive(),
    base_dist = function() log_of_log_normal(self),
    transforms = function() list(distr_exp_transform()),
    mode = function() exp(self$loc - self$scale^2),
    batch_shape = function() self$loc$shape,
    mean = function() exp(self$loc + self$scale^2 / 2),
    variance = function() expm1(self$scale^2) * exp(self$loc * 2 + self$scale^2)
  )
)

ExponentialDistribution <- define_class(
  "torch_Exponential",
  inherit = Distribution,
  public = list(
    rate = NULL,
    has_rsample = TRUE,
    initialize = function(rate, validate_args = NULL) {
      super$initialize(validate_args)
      self$rate <- check_limits(self, as_real_tensor(rate, "rate"), "rate", min = 0, open = TRUE)
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, "rate"),
    rsample = function(sample_shape = NULL) {
      draws <- standard_exponential(draws_shape(self, sample_shape), self$rate)
      clamp_finite(draws / self$rate)
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$rate, min = 0)
      is_outside <- is_negative(value) | is_infinite(value)
      log_density_within(value, is_outside, 0, function(x) log(self$rate) - self$rate * x)
    },
    cdf = function(value) {
      value <- as_value(self, value, self$rate, min = 0)
      cdf_within(value, function(x) -expm1(-self$rate * aten("clamp_min", x, 0)))
    },
    icdf = function(value) {
      value <- as_value(self, value, self$rate, min = 0, max = 1)
      quantile_within(value, function(p) -log1p(-p) / self$rate)
    },
    entropy = function() one_minus(log(self$rate))
  ),
  active = list(
    arg_constraints = function() constraints_named(rate = "positive"),
    support = function() distr_constraint_nonnegative(),
    mode = function() aten("zeros_like", self$rate),
    batch_shape = function() self$rate$shape,
    mean = function() aten("reciprocal", self$rate),
    variance = function() self$mean^2,
    stddev = function() self$mean
  )
)

#' @rdname distr_cauchy
#' @export
distr_student_t <- function(df, loc = 0, scale = 1, validate_args = NULL) {
  StudentTDistribution$new(df, loc, scale, validate_args)
}

#' @rdname distr_cauchy
#' @export
distr_laplace <- function(loc, scale, validate_args = NULL) {
  LaplaceDistribution$new(loc, scale, validate_args)
}

#' @rdname distr_normal
#' @export
distr_log_normal <- function(loc, scale, validate_args = NULL) {
  LogNormalDistribution$new(loc, scale, validate_args)
}

#' @rdname distr_gamma
#' @export
distr_exponential <- function(rate, validate_args = NULL) {
  ExponentialDistribution$new(rate, validate_args)
}
