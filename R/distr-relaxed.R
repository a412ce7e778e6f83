# Continuous relaxations of the Bernoulli and the categorical: the concrete distributions of
# Maddison, Mnih and Teh (2017).

check_temperature <- function(distribution, temperature) {
  check_limits(distribution, temperature, "temperature", min = 0, open = TRUE)
}

inner_uniform <- function(shape, like) {
  eps <- torch_finfo(like$dtype)$eps
  aten("clamp", standard_uniform(shape, like), eps, 1 - eps)
}

LogitRelaxedBernoulliDistribution <- define_class(
  "torch_LogitRelaxedBernoulli",
  inherit = ChanceDistribution,
  public = list(
    temperature = NULL,
    has_rsample = TRUE,
    initialize = function(temperature, probs = NULL, logits = NULL, validate_args = NULL) {
      check_one_given(probs, logits)
      given <- if (is.null(logits)) list(probs = probs) else list(logits = logits)
      like <- first_tensor(list(given, temperature))
      temperature <- as_batch_parameter(temperature, "temperature", like)
      given <- broadcast_parameters(c(list(temperature = temperature), given))
      super$initialize(given$probs, given$logits, validate_args)
      self$temperature <- check_temperature(self, temperature)
    },
    rsample = function(sample_shape = NULL) {
      noise <- aten("logit", inner_uniform(draws_shape(self, sample_shape), given_parameter(self)))
      clamp_finite((clamp_finite(self$logits) + noise) / self$temperature)
    },
    log_prob = function(value) {
      value <- as_value(self, value, given_parameter(self))
      log_density_within(value, is_infinite(value), 0, function(x) {
        log(self$temperature) + log_logistic_density(self$logits - x * self$temperature)
      })
    }
  ),
  active = list(support = function() distr_constraint_real())
)

RelaxedBernoulliDistribution <- define_class(
  "torch_RelaxedBernoulli",
  inherit = TransformedDistribution,
  public = list(
    initialize = function(temperature, probs = NULL, logits = NULL, validate_args = NULL) {
      base <- LogitRelaxedBernoulliDistribution$new(temperature, probs, logits, validate_args)
      super$initialize(base, distr_sigmoid_transform(), validate_args)
    }
  ),
  active = list(
    arg_constraints = function() chance_constraints(),
    temperature = function() self$base_dist$temperature,
    probs = function() self$base_dist$probs,
    logits = function() self$base_dist$logits
  )
)

ExpRelaxedCategoricalDistribution <- define_class(
  "torch_ExpRelaxedCategorical",
  inherit = CategoriesDistribution,
  public = list(
    temperature = NULL,
    has_rsample = TRUE,
    initialize = function(temperature, probs = NULL, logits = NULL, validate_args = NULL) {
      check_one_given(probs, logits)
      arg <- if (is.null(logits)) "probs" else "logits"
      weights <- as_real_tensor(probs %||% logits, arg, first_tensor(temperature))
      super$initialize(if (arg == "probs") weights, if (arg == "logits") weights, validate_args)
      temperature <- as_batch_parameter(temperature, "temperature", weights)
      self$temperature <- check_temperature(self, temperature)
      shapes <- stats::setNames(list(temperature$shape, self$batch_shape), c("temperature", arg))
      self$.categorical <- self$.categorical$expand(common_batch_shape(shapes))
    },
    rsample = function(sample_shape = NULL) {
      noise <- -log(-log(inner_uniform(draws_shape(self, sample_shape), category_weights(self))))
      scores <- (clamp_finite(self$logits) + noise) / with_last_dims(self$temperature, 1L)
      aten("log_softmax", scores, -1L)
    },
    log_prob = function(value) {
      value <- as_category_values(self, value)
      count <- self$event_shape
      log_density_within(value, is_infinite(value), 0, event_dims = 1L, function(x) {
        scores <- self$logits - x * with_last_dims(self$temperature, 1L)
        constant <- log(self$temperature) * (count - 1) + lgamma(count)
        sum_last(aten("log_softmax", scores, -1L)) + constant
      })
    }
  ),
  active = list(support = function() distr_constraint_real_vector())
)

RelaxedOneHotCategoricalDistribution <- define_class(
  "torch_RelaxedOneHotCategorical",
  inherit = TransformedDistribution,
  public = list(
    initialize = function(temperature, probs = NULL, logits = NULL, validate_args = NULL) {
      base <- ExpRelaxedCategoricalDistribution$new(temperature, probs, logits, validate_args)
      super$initialize(base, distr_exp_transform(), validate_args)
    },
    sample = function(sample_shape = NULL) with_no_grad(self$rsample(sample_shape)),
    # A share that underflows to 0 would have no finite log density.
    rsample = function(sample_shape = NULL) above_zero(super$rsample(sample_shape)),
    log_prob = function(value) {
      value <- as_category_values(self$base_dist, value)
      log_density_on(self, self$support, value, super$log_prob)
    }
  ),
  active = list(
    arg_constraints = function() category_constraints(),
    support = function() distr_constraint_simplex(),
    temperature = function() self$base_dist$temperature,
    probs = function() self$base_dist$probs,
    logits = function() self$base_dist$logits
  )
)

#' Relaxed Bernoulli and categorical distributions
#'
#' @description
#' Gradients cannot flow through a draw that is exactly 0 or 1. These distributions draw numbers
#' near 0 and 1 instead, so they have `rsample()`. They are also known as concrete or Gumbel-softmax
#' distributions.
#'
#' * `distr_relaxed_bernoulli()` draws a number between 0 and 1. It is
#'   `plogis((logits + noise) / temperature)`, where the noise is standard logistic, as from
#'   `rlogis()`.
#' * `distr_logit_relaxed_bernoulli()` draws the log odds of that number.
#' * `distr_relaxed_one_hot_categorical()` draws a vector of shares that sum to 1. It is the softmax
#'   of `(logits + noise) / temperature`, where the noise has a standard Gumbel distribution.
#' * `distr_exp_relaxed_categorical()` draws the logs of those shares.
#'
#' At a low temperature, a draw can be so near to 0 or 1 that rounding makes its `log_prob()` far
#' off. Work with the log odds or the logs there.
#'
#' @param temperature A positive number, or one for each distribution in the batch. The lower it is,
#'   the nearer the draws are to 0 and 1.
#' @param probs,logits Give exactly one, as a tensor or R numbers. For the Bernoulli forms, they are
#'   the probability of a 1 and its log odds. For the categorical forms, they are the weights of `k`
#'   categories and their logs, of shape `(..., k)`.
#' @inheritParams distr_normal
#' @return A [distribution][Distribution] whose draws have the dtype of the parameters.
#'   `$sample(n)` has the shape `c(n, batch_shape)` for the Bernoulli forms, and
#'   `c(n, batch_shape, k)` for the categorical ones.
#' @examplesIf torch_is_installed()
#' distr_relaxed_bernoulli(temperature = 0.2, probs = 0.3)$sample(4)
#'
#' # The same kind of draw, scored on the scale of the log odds
#' gate <- distr_logit_relaxed_bernoulli(temperature = 0.2, probs = 0.3)
#' log_odds <- gate$sample(2)
#' gate$log_prob(log_odds)
#'
#' # A soft choice among three, with a gradient
#' logits <- torch_tensor(c(0, 1, 2), requires_grad = TRUE)
#' choice <- distr_relaxed_one_hot_categorical(temperature = 0.5, logits = logits)$rsample()
#' choice
#' choice[3]$backward()
#' logits$grad
#'
#' log_shares <- distr_exp_relaxed_categorical(temperature = 0.5, logits = logits)$sample()
#' sum(exp(log_shares))
#' @seealso [distr_one_hot_categorical_straight_through()] for hard choices, and
#'   [nnf_gumbel_softmax()].
#' @concept distributions
#' @export
distr_relaxed_bernoulli <- function(temperature, probs = NULL, logits = NULL,
                                    validate_args = NULL) {
  RelaxedBernoulliDistribution$new(temperature, probs, logits, validate_args)
}

#' @rdname distr_relaxed_bernoulli
#' @export
distr_logit_relaxed_bernoulli <- function(temperature, probs = NULL, logits = NULL,
                                          validate_args = NULL) {
  LogitRelaxedBernoulliDistribution$new(temperature, probs, logits, validate_args)
}

#' @rdname distr_relaxed_bernoulli
#' @export
distr_relaxed_one_hot_categorical <- function(temperature, probs = NULL, logits = NULL,
                                              validate_args = NULL) {
  RelaxedOneHotCategoricalDistribution$new(temperature, probs, logits, validate_args)
}

#' @rdname distr_relaxed_bernoulli
#' @export
distr_exp_relaxed_categorical <- function(temperature, probs = NULL, logits = NULL,
                                          validate_args = NULL) {
  ExpRelaxedCategoricalDistribution$new(temperature, probs, logits, validate_args)
}
