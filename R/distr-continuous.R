# The continuous families of one variable. An R number stays on the right of an operator here,
# since on the left it would give a 0-d result shape 1.

NormalDistribution <- define_class(
  "torch_Normal",
  inherit = Distribution,
  public = list(
    loc = NULL,
    scale = NULL,
    has_rsample = TRUE,
    initialize = function(loc, scale, validate_args = NULL) {
      super$initialize(validate_args)
      given <- broadcast_parameters(list(loc = loc, scale = scale))
      self$loc <- check_limits(self, given$loc, "loc")
      self$scale <- check_limits(self, given$scale, "scale", min = 0, open = TRUE)
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, c("loc", "scale")),
    rsample = function(sample_shape = NULL) {
      self$loc + standard_normal(draws_shape(self, sample_shape), self$loc) * self$scale
    },
    log_prob = function(value) {
      standard_log_prob(self, value, function(z) z^2 / -2 - log(2 * pi) / 2)
    },
    # Unlike 1 + erf(), this keeps its precision in the lower tail.
    cdf = function(value) standard_cdf(self, value, function(z) aten("erfc", z / -sqrt(2)) / 2),
    icdf = function(value) standard_icdf(self, value, function(p) aten("special_ndtri", p)),
    entropy = function() log(self$scale) + (1 + log(2 * pi)) / 2
  ),
  active = list(
    arg_constraints = function() constraints_named(loc = "real", scale = "positive"),
    support = function() distr_constraint_real(),
    mode = function() self$loc,
    batch_shape = function() self$loc$shape,
    mean = function() self$loc,
    variance = function() self$scale^2,
    stddev = function() self$scale
  )
)

GammaDistribution <- define_class(
  "torch_Gamma",
  inherit = Distribution,
  public = list(
    has_rsample = TRUE,
    initialize = function(concentration, rate, validate_args = NULL) {
      super$initialize(validate_args)
      given <- broadcast_parameters(list(concentration = concentration, rate = rate))
      for (name in names(given)) {
        self[[name]] <- check_limits(self, given[[name]], name, min = 0, open = TRUE)
      }
    },
    expand = function(batch_shape) {
      expand_distribution(self, batch_shape, c("concentration", "rate"))
    },
    rsample = function(sample_shape = NULL) {
      concentration <- expand_to(self$concentration, draws_shape(self, sample_shape))
      draws <- aten("_standard_gamma", concentration) / self$rate
      # A draw that underflows to 0 would have no finite log density.
      aten("clamp_min_", draws$detach(), torch_finfo(draws$dtype)$tiny)
      draws
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$rate, min = 0)
      shape <- self$concentration
      rate <- self$rate
      is_outside <- is_outside_power(value, shape) | is_infinite(value)
      log_density_within(value, is_outside, 1, function(x) {
        aten("xlogy", shape, rate) + aten("xlogy", shape - 1, x) - rate * x - aten("lgamma", shape)
      })
    },
    cdf = function(value) {
      value <- as_value(self, value, self$rate, min = 0)
      cdf_within(value, function(x) aten("igamma", self$concentration, self$rate * x), low = 0)
    },
    entropy = function() {
      shape <- self$concentration
      shape - log(self$rate) + aten("lgamma", shape) - (shape - 1) * aten("digamma", shape)
    }
  ),
  active = list(
    arg_constraints = function() constraints_named(concentration = "positive", rate = "positive"),
    support = function() distr_constraint_nonnegative(),
    mode = function() aten("clamp_min", self$concentration - 1, 0) / self$rate,
    batch_shape = function() self$rate$shape,
    mean = function() self$concentration / self$rate,
    variance = function() self$concentration / self$rate^2
  )
)

Chi2Distribution <- define_class(
  "torch_Chi2",
  inherit = GammaDistribution,
  public = list(
    df = NULL,
    initialize = function(df, validate_args = NULL) {
      if (!is.null(validate_args)) self$.validate_args <- check_flag(validate_args)
      self$df <- check_limits(self, as_real_tensor(df, "df"), "df", min = 0, open = TRUE)
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, "df")
  ),
  active = list(
    arg_constraints = function() constraints_named(df = "positive"),
    concentration = function() self$df / 2,
    rate = function() aten("full_like", self$df, 0.5)
  )
)

#' @rdname distr_normal
#' @export
distr_normal <- function(loc, scale, validate_args = NULL) {
  NormalDistribution$new(loc, scale, validate_args)
}

#' @rdname distr_gamma
#' @export
distr_gamma <- function(concentration, rate, validate_args = NULL) {
  GammaDistribution$new(concentration, rate, validate_args)
}

#' @rdname distr_gamma
#' @export
distr_chi2 <- function(df, validate_args = NULL) Chi2Distribution$new(df, validate_args)
