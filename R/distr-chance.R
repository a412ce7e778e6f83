# `fn(logits, ...)`, by in_double().
of_logits <- function(distribution, fn, ...) {
  in_double(
    function(given, ...) fn(clamp_finite(as_logits(distribution, given)), ...),
    given_parameter(distribution), ...
  )
}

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

log_failure_probs <- function(distribution) {
  probs <- distribution$.probs
  if (is.null(probs)) aten("log_sigmoid", -distribution$.logits) else log1p(-probs)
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
      with_no_grad(clamp_finite(floor(abs(log(u) / log_failure_probs(self)))))
    },
    log_prob = function(value) {
      value <- as_value(self, value, given_parameter(self), min = 0, whole = TRUE)
      is_outside <- is_no_count(value) | !is_possible(self, TRUE) |
        (is_above(value, 0.5) & !is_possible(self, FALSE))
      log_density_within(value, is_outside, 0, function(k) {
        of_logits(self, function(x, k) aten("log_sigmoid", x) + k * aten("log_sigmoid", -x), k)
      })
    },
    entropy = function() {
      of_logits(self, function(x) -aten("log_sigmoid", x) - aten("log_sigmoid", -x) * exp(-x))
    }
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
#' The number of failures before the first success, as in [stats::dgeom()]. It takes either `probs`
#' or `logits`, has both as fields, and draws in their dtype.
#'
#' @inheritParams distr_binomial
#' @inherit distr_normal return
#' @family distributions
#' @examplesIf torch_is_installed()
#' distr_geometric(probs = 0.25)$log_prob(0:2)
#' @export
distr_geometric <- function(probs = NULL, logits = NULL, validate_args = NULL) {
  GeometricDistribution$new(probs, logits, validate_args)
}
