# The continuous families on an interval or a simplex.

UniformDistribution <- define_class(
  "torch_Uniform",
  inherit = Distribution,
  public = list(
    low = NULL,
    high = NULL,
    has_rsample = TRUE,
    initialize = function(low, high, validate_args = NULL) {
      super$initialize(validate_args)
      given <- broadcast_parameters(list(low = low, high = high))
      self$low <- given$low
      self$high <- given$high
      check_limits(self, given$high - given$low, "high - low", min = 0, open = TRUE)
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, c("low", "high")),
    rsample = function(sample_shape = NULL) {
      uniform_quantile(self, standard_uniform(draws_shape(self, sample_shape), self$low))
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$low)
      is_outside <- (value < self$low) | (value > self$high)
      if (is_strict(self)) {
        refuse_where(is_outside, "`value` must hold numbers from `low` to `high`.")
      }
      # The first term is 0 in the shape of `value`, and keeps NaN.
      zero_outside(aten("clamp", without_history(value), 0, 0) - self$entropy(), is_outside)
    },
    cdf = function(value) {
      value <- as_value(self, value, self$low)
      cdf_within(value, function(x) aten("clamp", (x / 2 - self$low / 2) / half_width(self), 0, 1))
    },
    icdf = function(value) {
      value <- as_value(self, value, self$low, min = 0, max = 1)
      quantile_within(value, function(p) uniform_quantile(self, p))
    },
    entropy = function() log(half_width(self)) + log(2)
  ),
  active = list(
    arg_constraints = function() constraints_named(low = "dependent", high = "dependent"),
    support = function() distr_constraint_interval(self$low, self$high),
    mode = function() aten("full_like", self$low, NaN),
    batch_shape = function() self$low$shape,
    mean = function() self$low / 2 + self$high / 2,
    variance = function() half_width(self)^2 / 3
  )
)

# The whole width may overflow.
half_width <- function(uniform) uniform$high / 2 - uniform$low / 2

uniform_quantile <- function(uniform, p) {
  x <- uniform$low * one_minus(p) + uniform$high * p
  # Rounding may pass a bound. The correction is no part of the gradient.
  x + with_no_grad(aten("clamp.Tensor", x, uniform$low, uniform$high) - x)
}

dirichlet_log_constant <- function(a) lgamma(sum_last(a)) - sum_last(lgamma(a))

# The mean of the log of each element of a draw.
dirichlet_mean_logs <- function(a) digamma(a) - digamma(sum_last(a, TRUE))

dirichlet_entropy <- function(a) {
  -dirichlet_log_constant(a) - sum_last((a - 1) * dirichlet_mean_logs(a))
}

# With no concentration above 1, the density grows most quickly towards the corner of the largest.
dirichlet_mode <- function(a) {
  excess <- aten("clamp_min", a - 1, 0)
  is_flat <- is_zero(sum_last(excess, TRUE))
  is_largest <- aten("eq", a, aten("amax", a, -1L, TRUE))
  weights <- aten("where.self", is_flat, is_largest$to(dtype = a$dtype), excess)
  total <- sum_last(weights, TRUE)
  replace_where(weights / total, is_flat & is_above(total, 1), NaN)
}

is_off_simplex <- function(x) {
  tolerance <- max(1e-6, sqrt(utils::tail(x$shape, 1L)) * torch_finfo(x$dtype)$eps)
  is_above(abs(sum_last(x, TRUE) - 1), tolerance)
}

check_simplex <- function(distribution, value) {
  check_last_sizes(value$shape, distribution$event_shape, "value")
  if (is_strict(distribution)) {
    refuse_where(is_off_simplex(value), "`value` must sum to 1 along its last dimension.")
  }
  value
}

DirichletDistribution <- define_class(
  "torch_Dirichlet",
  inherit = Distribution,
  public = list(
    concentration = NULL,
    has_rsample = TRUE,
    initialize = function(concentration, validate_args = NULL) {
      super$initialize(validate_args)
      given <- as_real_tensor(concentration, "concentration")
      if (!isTRUE(utils::tail(given$shape, 1L) > 0L)) {
        wrong_shape(given$shape, "concentration", "(..., categories), with at least one category")
      }
      self$concentration <- check_limits(self, given, "concentration", min = 0, open = TRUE)
    },
    expand = function(batch_shape) {
      expand_distribution(self, batch_shape, "concentration", self$event_shape)
    },
    rsample = function(sample_shape = NULL) {
      dirichlet_draws(expand_to(self$concentration, draws_shape(self, sample_shape)))
    },
    log_prob = function(value) {
      value <- check_simplex(self, as_value(self, value, self$concentration, min = 0, max = 1))
      log_density <- function(a, x) sum_last(aten("xlogy", a - 1, x)) + dirichlet_log_constant(a)
      is_outside <- is_outside_power(value, self$concentration) | is_off_simplex(value)
      log_density_within(value, is_outside, 1, event_dims = 1L, function(x) {
        in_double(log_density, self$concentration, x)
      })
    },
    entropy = function() in_double(dirichlet_entropy, self$concentration)
  ),
  active = list(
    arg_constraints = function() {
      list(concentration = with_event_dim(distr_constraint_positive(), 1L))
    },
    support = function() distr_constraint_simplex(),
    mode = function() dirichlet_mode(self$concentration),
    batch_shape = function() utils::head(self$concentration$shape, -1L),
    event_shape = function() utils::tail(self$concentration$shape, 1L),
    mean = function() self$concentration / sum_last(self$concentration, TRUE),
    variance = function() {
      total <- sum_last(self$concentration, TRUE)
      self$mean * ((total - self$concentration) / total) / (total + 1)
    }
  )
)

# The concentration of the Dirichlet law of c(x, 1 - x).
beta_concentration <- function(beta) {
  aten("stack", list(beta$concentration1, beta$concentration0), -1L)
}

BetaDistribution <- define_class(
  "torch_Beta",
  inherit = Distribution,
  public = list(
    concentration1 = NULL,
    concentration0 = NULL,
    has_rsample = TRUE,
    initialize = function(concentration1, concentration0, validate_args = NULL) {
      super$initialize(validate_args)
      given <- list(concentration1 = concentration1, concentration0 = concentration0)
      given <- broadcast_parameters(given)
      for (name in names(given)) {
        self[[name]] <- check_limits(self, given[[name]], name, min = 0, open = TRUE)
      }
    },
    expand = function(batch_shape) {
      expand_distribution(self, batch_shape, c("concentration1", "concentration0"))
    },
    rsample = function(sample_shape = NULL) {
      concentration <- expand_to(beta_concentration(self), c(draws_shape(self, sample_shape), 2L))
      aten("select.int", dirichlet_draws(concentration), -1L, 0L)
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$concentration1, min = 0, max = 1)
      log_density <- function(a, b, x) {
        aten("xlogy", a - 1, x) + aten("special_xlog1py", b - 1, -x) - log_beta(a, b)
      }
      a <- self$concentration1
      b <- self$concentration0
      is_outside <- is_outside_power(value, a) | is_outside_power(one_minus(value), b)
      log_density_within(value, is_outside, 0.5, function(x) in_double(log_density, a, b, x))
    },
    entropy = function() in_double(dirichlet_entropy, beta_concentration(self))
  ),
  active = list(
    arg_constraints = function() {
      constraints_named(concentration1 = "positive", concentration0 = "positive")
    },
    support = function() distr_constraint_unit_interval(),
    mode = function() aten("select.int", dirichlet_mode(beta_concentration(self)), -1L, 0L),
    batch_shape = function() self$concentration1$shape,
    mean = function() self$concentration1 / (self$concentration1 + self$concentration0),
    variance = function() {
      total <- self$concentration1 + self$concentration0
      self$mean * (self$concentration0 / total) / (total + 1)
    }
  )
)

#' @rdname distr_uniform
#' @export
distr_uniform <- function(low, high, validate_args = NULL) {
  UniformDistribution$new(low, high, validate_args)
}

#' @rdname distr_beta
#' @export
distr_beta <- function(concentration1, concentration0, validate_args = NULL) {
  BetaDistribution$new(concentration1, concentration0, validate_args)
}

#' @rdname distr_dirichlet
#' @export
distr_dirichlet <- function(concentration, validate_args = NULL) {
  DirichletDistribution$new(concentration, validate_args)
}
