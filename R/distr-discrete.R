# Of `.probs` and `.logits`, the one that was given is kept, and the other is NULL.

keep_probs_or_logits <- function(distribution, probs, logits, max) {
  check_one_given(probs, logits)
  if (is.null(logits)) {
    probs <- as_real_tensor(probs, "probs")
    distribution$.probs <- check_limits(distribution, probs, "probs", min = 0, max = max)
  } else {
    distribution$.logits <- check_limits(distribution, as_real_tensor(logits, "logits"), "logits")
  }
}

given_parameter <- function(distribution) distribution$.probs %||% distribution$.logits

chance_constraints <- function() constraints_named(probs = "unit_interval", logits = "real")

category_constraints <- function() constraints_named(probs = "simplex", logits = "real_vector")

# The nearest numbers to 0 and 1 stand in for those, so that logs and their gradients are finite.
inner_probs <- function(probs) {
  limits <- torch_finfo(probs$dtype)
  aten("clamp", probs, limits$tiny, 1 - limits$eps / 2)
}

# `given` is the distribution's `probs` or `logits`, whichever it keeps, in any dtype.
as_logits <- function(distribution, given) {
  if (is.null(distribution$.probs)) given else aten("logit", inner_probs(given))
}

bernoulli_log_likelihood <- function(logits, value) {
  logits <- clamp_finite(logits)
  value * aten("log_sigmoid", logits) - (value - 1) * aten("log_sigmoid", aten("neg", logits))
}

BernoulliDistribution <- define_class(
  "torch_Bernoulli",
  inherit = Distribution,
  public = list(
    .probs = NULL,
    .logits = NULL,
    has_enumerate_support = TRUE,
    initialize = function(probs = NULL, logits = NULL, validate_args = NULL) {
      super$initialize(validate_args)
      keep_probs_or_logits(self, probs, logits, max = 1)
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, c(".probs", ".logits")),
    sample = function(sample_shape = NULL) {
      with_no_grad(aten("bernoulli", expand_to(self$probs, draws_shape(self, sample_shape))))
    },
    log_prob = function(value) {
      logits <- self$logits
      value <- as_value(self, value, logits, 0, 1, whole = TRUE)
      is_outside <- is_outside_trials(self, value, 1)
      log_density_within(value, is_outside, 0, function(x) bernoulli_log_likelihood(logits, x))
    },
    entropy = function() aten("neg", bernoulli_log_likelihood(self$logits, self$probs)),
    enumerate_support = function(expand = TRUE) {
      values <- as_real_tensor(c(0, 1), "values", given_parameter(self))
      enumerate_values(values, self$batch_shape, expand)
    }
  ),
  active = list(
    arg_constraints = function() chance_constraints(),
    support = function() distr_constraint_boolean(),
    param_shape = function() given_parameter(self)$shape,
    mode = function() replace_where(round(self$probs), is_zero(self$logits), NaN),
    probs = function() self$.probs %||% aten("sigmoid", self$.logits),
    logits = function() as_logits(self, given_parameter(self)),
    batch_shape = function() given_parameter(self)$shape,
    mean = function() self$probs,
    variance = function() {
      probs <- self$probs
      probs * aten("rsub.Scalar", probs, 1)
    }
  )
)

category_count <- function(distribution) utils::tail(given_parameter(distribution)$shape, 1L)

check_categories <- function(distribution) {
  given <- given_parameter(distribution)
  arg <- if (is.null(distribution$.probs)) "logits" else "probs"
  if (!isTRUE(category_count(distribution) > 0L)) {
    wrong_shape(given$shape, arg, "(..., categories), with at least one category")
  }
  if (arg == "probs" && checks_numbers(distribution, given)) {
    is_empty <- !aten("any.dim", given, -1L)
    refuse_where(is_empty, "`probs` is 0 for every category. Give at least one a positive weight.")
  }
}

# `value` as 0-based positions.
category_positions <- function(value, count, device) {
  if (is_torch_tensor(value)) {
    if (value$is_floating_point()) check_in_each_call(check_whole_values, value$detach())
    value <- value$to(dtype = "int64")
  }
  zero_based_positions(as_integer_tensor(value, "value", device), count, "value", "categories")
}

# Categories are labels, so they have no moments.
undefined_moment <- function(distribution) {
  aten("new_full", given_parameter(distribution), distribution$batch_shape, NaN)
}

CategoricalDistribution <- define_class(
  "torch_Categorical",
  inherit = Distribution,
  public = list(
    .probs = NULL,
    .logits = NULL,
    has_enumerate_support = TRUE,
    initialize = function(probs = NULL, logits = NULL, validate_args = NULL) {
      super$initialize(validate_args)
      keep_probs_or_logits(self, probs, logits, max = Inf)
      check_categories(self)
    },
    expand = function(batch_shape) {
      expand_distribution(self, batch_shape, c(".probs", ".logits"), category_count(self))
    },
    sample = function(sample_shape = NULL) {
      shape <- draws_shape(self, sample_shape)
      rows <- aten("reshape", self$probs$detach(), c(prod(self$batch_shape), category_count(self)))
      if (prod(shape) == 0) {
        return(aten("new_empty", rows, shape, dtype = "int64"))
      }
      draws <- aten("multinomial", rows, prod(shape) / nrow(rows), TRUE)
      to_1_based(aten("reshape", aten("t", draws), shape))
    },
    log_prob = function(value) {
      logits <- possible_logits(self)
      count <- category_count(self)
      positions <- category_positions(value, count, logits$device)
      shape <- common_batch_shape(list(value = positions$shape, logits = self$batch_shape))
      index <- aten("unsqueeze", expand_to(positions, shape), -1L)
      aten("squeeze.dim", aten("gather", expand_to(logits, c(shape, count)), -1L, index), -1L)
    },
    entropy = function() {
      aten("neg", aten("sum.dim_IntList", clamp_finite(self$logits) * self$probs, -1L))
    },
    enumerate_support = function(expand = TRUE) {
      values <- torch_tensor(seq_len(category_count(self)), device = given_parameter(self)$device)
      enumerate_values(values, self$batch_shape, expand)
    }
  ),
  active = list(
    arg_constraints = function() category_constraints(),
    support = function() distr_constraint_integer_interval(1, category_count(self)),
    param_shape = function() given_parameter(self)$shape,
    mode = function() to_1_based(aten("argmax", given_parameter(self), -1L)),
    probs = function() {
      if (is.null(self$.probs)) {
        aten("softmax", self$.logits, -1L)
      } else {
        self$.probs / aten("sum.dim_IntList", self$.probs, -1L, TRUE)
      }
    },
    logits = function() {
      if (is.null(self$.probs)) {
        aten("log_softmax", self$.logits, -1L)
      } else {
        log(above_zero(self$probs))
      }
    },
    batch_shape = function() utils::head(given_parameter(self)$shape, -1L),
    mean = function() undefined_moment(self),
    variance = function() undefined_moment(self)
  )
)

PoissonDistribution <- define_class(
  "torch_Poisson",
  inherit = Distribution,
  public = list(
    rate = NULL,
    initialize = function(rate, validate_args = NULL) {
      super$initialize(validate_args)
      self$rate <- check_limits(self, as_real_tensor(rate, "rate"), "rate", min = 0)
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, "rate"),
    sample = function(sample_shape = NULL) {
      with_no_grad(poisson_draws(expand_to(self$rate, draws_shape(self, sample_shape))))
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$rate, min = 0, whole = TRUE)
      is_outside <- is_no_count(value) | (is_above(value, 0.5) & is_zero(self$rate))
      log_density_within(value, is_outside, 0, function(k) {
        # At a rate of 0, xlogy() has no derivative.
        base <- replace_where(self$rate, is_zero(self$rate), 1)
        aten("xlogy", k, base) - self$rate - aten("lgamma", k + 1)
      })
    }
  ),
  active = list(
    arg_constraints = function() constraints_named(rate = "nonnegative"),
    support = function() distr_constraint_nonnegative_integer(),
    mode = function() floor(self$rate),
    batch_shape = function() self$rate$shape,
    mean = function() self$rate,
    variance = function() self$rate
  )
)

#' @rdname distr_bernoulli
#' @export
distr_bernoulli <- function(probs = NULL, logits = NULL, validate_args = NULL) {
  BernoulliDistribution$new(probs, logits, validate_args)
}

#' @rdname distr_categorical
#' @export
distr_categorical <- function(probs = NULL, logits = NULL, validate_args = NULL) {
  CategoricalDistribution$new(probs, logits, validate_args)
}

#' @rdname distr_poisson
#' @export
distr_poisson <- function(rate, validate_args = NULL) PoissonDistribution$new(rate, validate_args)
