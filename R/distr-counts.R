# The families that count successes. As in distr-discrete.R, one of `.probs` and `.logits` is kept.

TrialsDistribution <- define_class(
  "torch_Trials",
  inherit = Distribution,
  public = list(
    total_count = NULL,
    .probs = NULL,
    .logits = NULL,
    initialize = function(total_count, probs = NULL, logits = NULL, validate_args = NULL) {
      super$initialize(validate_args)
      check_one_given(probs, logits)
      chance <- if (is.null(logits)) list(probs = probs) else list(logits = logits)
      given <- broadcast_parameters(c(list(total_count = total_count), chance))
      self$total_count <- check_limits(self, given$total_count, "total_count", min = 0)
      keep_probs_or_logits(self, given$probs, given$logits, max = 1)
    },
    expand = function(batch_shape) {
      expand_distribution(self, batch_shape, c("total_count", ".probs", ".logits"))
    }
  ),
  active = list(
    param_shape = function() self$total_count$shape,
    probs = function() self$.probs %||% aten("sigmoid", self$.logits),
    logits = function() as_logits(self, given_parameter(self)),
    batch_shape = function() self$total_count$shape
  )
)

# `fn(total_count, logits, ...)`, by in_double().
of_trials <- function(distribution, fn, ...) {
  in_double(
    function(count, given, ...) fn(count, clamp_finite(as_logits(distribution, given)), ...),
    distribution$total_count, given_parameter(distribution), ...
  )
}

failure_probs <- function(distribution) {
  probs <- distribution$.probs
  if (is.null(probs)) aten("sigmoid", -distribution$.logits) else one_minus(probs)
}

log_chance <- function(successes, failures, logits) {
  successes * aten("log_sigmoid", logits) + failures * aten("log_sigmoid", -logits)
}

binomial_log_mass <- function(count, logits, k) {
  ways <- lgamma(count + 1) - lgamma(k + 1) - lgamma(count - k + 1)
  ways + log_chance(k, count - k, logits)
}

# From 0 to the largest count, along a new first dimension.
possible_counts <- function(count, expand = FALSE) {
  largest <- if (has_values(count)) value_range(without_history(count))[[2L]] else 0
  values <- aten("arange", largest + 1, dtype = count$dtype, device = count$device)
  enumerate_values(values, count$shape, expand)
}

BinomialDistribution <- define_class(
  "torch_Binomial",
  inherit = TrialsDistribution,
  public = list(
    has_enumerate_support = TRUE,
    initialize = function(total_count = 1, probs = NULL, logits = NULL, validate_args = NULL) {
      super$initialize(total_count, probs, logits, validate_args)
      count <- without_history(self$total_count)
      if (checks_numbers(self, count)) {
        refuse_where(aten("frac", count) != 0, "`total_count` must hold finite whole numbers.")
      }
    },
    sample = function(sample_shape = NULL) {
      shape <- draws_shape(self, sample_shape)
      draw <- function(count, given) {
        probs <- if (is.null(self$.probs)) aten("sigmoid", given) else given
        binomial_draws(expand_to(count, shape), expand_to(probs, shape))
      }
      with_no_grad(in_double(draw, self$total_count, given_parameter(self)))
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$total_count, min = 0, whole = TRUE)
      if (is_strict(self)) check_limits(self, self$total_count - value, "total_count - value", 0)
      is_outside <- is_outside_trials(self, value, self$total_count)
      log_density_within(value, is_outside, 0, function(k) of_trials(self, binomial_log_mass, k))
    },
    entropy = function() {
      of_trials(self, function(count, logits) {
        k <- possible_counts(count)
        log_mass <- clamp_finite(
          log_density_within(k, k > count, 0, function(k) binomial_log_mass(count, logits, k))
        )
        -aten("sum.dim_IntList", exp(log_mass) * log_mass, 0L)
      })
    },
    enumerate_support = function(expand = TRUE) {
      count <- without_history(self$total_count)
      if (has_values(count) && diff(value_range(count)) != 0) {
        not_implemented_error("`enumerate_support()` needs one `total_count` for the whole batch.")
      }
      possible_counts(count, expand)
    }
  ),
  active = list(
    arg_constraints = function() {
      c(constraints_named(total_count = "nonnegative_integer"), chance_constraints())
    },
    support = function() distr_constraint_integer_interval(0, self$total_count),
    mode = function() aten("minimum", floor((self$total_count + 1) * self$probs), self$total_count),
    mean = function() self$total_count * self$probs,
    variance = function() self$mean * failure_probs(self)
  )
)

negative_binomial_log_mass <- function(count, logits, k) {
  # No successes can happen in one way, also where `count` is 0 and the formula has Inf - Inf.
  size <- aten("masked_fill.Scalar", count + aten("zeros_like", k), aten("eq.Scalar", k, 0), 1)
  ways <- lgamma(size + k) - lgamma(k + 1) - lgamma(size)
  ways + log_chance(k, count, logits)
}

NegativeBinomialDistribution <- define_class(
  "torch_NegativeBinomial",
  inherit = TrialsDistribution,
  public = list(
    sample = function(sample_shape = NULL) {
      shape <- draws_shape(self, sample_shape)
      draw <- function(count, logits) {
        poisson_draws(bounded_exp(log_gamma_draws(expand_to(count, shape)) + logits))
      }
      with_no_grad(clamp_finite(of_trials(self, draw)))
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$total_count, min = 0, whole = TRUE)
      is_outside <- is_no_count(value) | is_impossible_outcome(self, value, self$total_count) |
        (is_above(value, 0.5) & is_zero(self$total_count))
      log_density_within(value, is_outside, 0, function(k) {
        of_trials(self, negative_binomial_log_mass, k)
      })
    }
  ),
  active = list(
    arg_constraints = function() {
      list(
        total_count = distr_constraint_nonnegative(),
        probs = distr_constraint_half_open_interval(0, 1), logits = distr_constraint_real()
      )
    },
    support = function() distr_constraint_nonnegative_integer(),
    mode = function() {
      odds <- clamp_finite(self$probs / failure_probs(self))
      floor(aten("clamp_min", self$total_count - 1, 0) * odds)
    },
    mean = function() self$total_count * self$probs / failure_probs(self),
    variance = function() self$mean / failure_probs(self)
  )
)

#' Binomial and negative binomial distributions
#'
#' @description
#' Both count the successes in independent trials, each of which succeeds with the probability
#' `probs`.
#'
#' * `distr_binomial()` runs `total_count` trials. The probability of `x` successes is
#'   `dbinom(x, size = total_count, prob = probs)`.
#' * `distr_negative_binomial()` runs trials until `total_count` of them have failed. The
#'   probability of `x` successes is `dnbinom(x, size = total_count, prob = 1 - probs)`. **Note the
#'   `1 - probs`**: base R counts the failures, where this counts the successes as PyTorch does.
#'
#' For a negative binomial with the mean `mu`, as in `dnbinom(x, size, mu = mu)`, give
#' `total_count = size` and `logits = log(mu) - log(size)`.
#'
#' The draws are whole numbers in a floating dtype. float32 holds counts exactly up to `2^24`.
#'
#' @param total_count For the binomial, the number of trials, which must be whole. For the negative
#'   binomial, the number of failures, which need not be. A tensor or R numbers.
#' @param probs,logits Give exactly one, as a tensor or R numbers. `probs` is the probability of a
#'   success, and `logits` is its log odds, `qlogis(probs)`. The result has both as fields.
#' @inheritParams distr_normal
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' heads <- distr_binomial(total_count = 10, probs = 0.3)
#' heads$sample(4)
#' heads$log_prob(3)
#' dbinom(3, 10, 0.3, log = TRUE)
#'
#' # Counts with a mean of 5, and more variance than a Poisson has
#' counts <- distr_negative_binomial(2, logits = log(5) - log(2))
#' counts$mean
#' counts$variance
#' counts$log_prob(0:2)
#' dnbinom(0:2, size = 2, mu = 5, log = TRUE)
#' @seealso [distr_bernoulli()], [distr_geometric()], [distr_poisson()], [distr_multinomial()]
#' @concept distributions
#' @export
distr_binomial <- function(total_count = 1, probs = NULL, logits = NULL, validate_args = NULL) {
  BinomialDistribution$new(total_count, probs, logits, validate_args)
}

#' @rdname distr_binomial
#' @export
distr_negative_binomial <- function(total_count, probs = NULL, logits = NULL,
                                    validate_args = NULL) {
  NegativeBinomialDistribution$new(total_count, probs, logits, validate_args)
}
