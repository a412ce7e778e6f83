# A base for the families that have only `probs` or `logits` of a success.
ChanceDistribution <- define_class(
  "torch_Chance",
  inherit = Distribution,
  public = list(
    .probs = NULL,
    .logits = NULL,
    initialize = function(probs = NULL, logits = NULL, validate_args = NULL) {
      super$initialize(validate_args)
      keep_probs_or_logits(self, probs, logits, max = 1)
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, c(".probs", ".logits"))
  ),
  active = list(
    arg_constraints = function() chance_constraints(),
    probs = function() self$.probs %||% aten("sigmoid", self$.logits),
    logits = function() as_logits(self, given_parameter(self)),
    param_shape = function() given_parameter(self)$shape,
    batch_shape = function() given_parameter(self)$shape
  )
)

# The log of the chance of a success or of a failure, with a gradient of 0 where that is -Inf.
log_outcome <- function(distribution, success) {
  is_impossible <- !is_possible(distribution, success)
  given <- replace_where(given_parameter(distribution), is_impossible, 0.5)
  logs <- if (is.null(distribution$.probs)) {
    aten("log_sigmoid", if (success) given else -given)
  } else {
    if (success) log(given) else log1p(-given)
  }
  zero_outside(logs, is_impossible)
}

# Minus the mean under `p` of the log probability under `q`.
geometric_cross_entropy <- function(p, q) {
  is_certain <- !is_possible(p, FALSE)
  -log_outcome(q, TRUE) - clamp_finite(p$mean) * replace_where(log_outcome(q, FALSE), is_certain, 0)
}

GeometricDistribution <- define_class(
  "torch_Geometric",
  inherit = ChanceDistribution,
  public = list(
    initialize = function(probs = NULL, logits = NULL, validate_args = NULL) {
      super$initialize(probs, logits, validate_args)
      if (is_strict(self) && is.null(logits)) check_limits(self, self$probs, "probs", 0, 1, TRUE)
    },
    sample = function(sample_shape = NULL) {
      like <- given_parameter(self)
      u <- standard_uniform(draws_shape(self, sample_shape), like, torch_finfo(like$dtype)$tiny)
      with_no_grad(clamp_finite(floor(abs(log(u) / log_outcome(self, FALSE)))))
    },
    log_prob = function(value) {
      value <- as_value(self, value, given_parameter(self), min = 0, whole = TRUE)
      is_outside <- is_no_count(value) | !is_possible(self, TRUE) |
        (is_above(value, 0.5) & !is_possible(self, FALSE))
      log_density_within(value, is_outside, 0, function(k) {
        log_outcome(self, TRUE) + k * clamp_finite(log_outcome(self, FALSE))
      })
    },
    entropy = function() geometric_cross_entropy(self, self)
  ),
  active = list(
    support = function() distr_constraint_nonnegative_integer(),
    mean = function() failure_probs(self) / self$probs,
    mode = function() aten("zeros_like", given_parameter(self)),
    variance = function() self$mean / self$probs
  )
)

#' Geometric distribution
#'
#' @description
#' `distr_geometric()` counts the failures before the first success, so its draws start at 0. The
#' probability of `x` failures is `dgeom(x, prob = probs)`, which is `(1 - probs)^x * probs`. The
#' draws are whole numbers in a floating dtype.
#'
#' @inheritParams distr_binomial
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' misses <- distr_geometric(probs = 0.25)
#' misses$mean
#' exp(misses$log_prob(0:2))
#' dgeom(0:2, 0.25)
#' @seealso [distr_negative_binomial()], [distr_exponential()]
#' @concept distributions
#' @export
distr_geometric <- function(probs = NULL, logits = NULL, validate_args = NULL) {
  GeometricDistribution$new(probs, logits, validate_args)
}
