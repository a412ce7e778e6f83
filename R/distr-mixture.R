# In a component's results, the components lie along the dimension just before the event's.
component_dim <- function(mixture) -1L - length(mixture$event_shape)

# `x`, which has one element for each law of the batch, with a dimension of size 1 for each of the
# event's.
pad_for_event <- function(mixture, x) {
  aten("reshape", x, c(x$shape, rep(1L, length(mixture$event_shape))))
}

average_components <- function(mixture, x) {
  weights <- pad_for_event(mixture, mixture$mixture_distribution$probs)
  aten("sum.dim_IntList", weights * x, component_dim(mixture))
}

# `value` with a dimension along which it meets every component.
value_for_components <- function(mixture, value) {
  if (!is_torch_tensor(value)) {
    value <- as_real_tensor(value, "value", given_parameter(mixture$mixture_distribution))
  }
  if (value$ndim < length(mixture$event_shape)) {
    wrong_shape(value$shape, "value", paste0("(..., ", toString(mixture$event_shape), ")"))
  }
  aten("unsqueeze", value, component_dim(mixture))
}

checking_components <- function(mixture) validated_as(mixture, mixture$component_distribution)

# The components' constraint, from the lowest of their bounds to the highest.
spanning_constraint <- function(constraint, batch_shape, event_shape) {
  if (constraint$kind == "independent") {
    constraint[["base_constraint"]] <-
      spanning_constraint(constraint$base_constraint, batch_shape, event_shape)
  }
  own <- without_last(event_shape, constraint$event_dim)
  for (bound in intersect(c("lower_bound", "upper_bound"), names(constraint))) {
    if (!is_torch_tensor(constraint[[bound]])) next
    each <- expand_to(constraint[[bound]], c(batch_shape, own))
    extreme <- if (bound == "lower_bound") "amin" else "amax"
    constraint[[bound]] <- aten(extreme, each, -1L - length(own))
  }
  constraint
}

check_mixture_parts <- function(weights, components) {
  if (!inherits(weights, "torch_Categorical")) {
    wrong_type(weights, "mixture_distribution", "made by `distr_categorical()`")
  }
  check_distribution(components, "component_distribution")
  count <- category_count(weights)
  if (!identical(utils::tail(components$batch_shape, 1L), count)) {
    value_error(
      "The batch shape of `component_distribution` must end in ", count, ", one component for ",
      "each category of `mixture_distribution`, but it is ", sizes_text(components$batch_shape), "."
    )
  }
  mixture_batch_shape(weights, components)
}

mixture_batch_shape <- function(weights, components) {
  common_batch_shape(list(
    mixture_distribution = weights$batch_shape,
    component_distribution = utils::head(components$batch_shape, -1L)
  ))
}

MixtureDistribution <- define_class(
  "torch_MixtureSameFamily",
  inherit = Distribution,
  public = list(
    mixture_distribution = NULL,
    component_distribution = NULL,
    initialize = function(mixture_distribution, component_distribution, validate_args = NULL) {
      super$initialize(validate_args)
      check_mixture_parts(mixture_distribution, component_distribution)
      self$mixture_distribution <- mixture_distribution
      self$component_distribution <- component_distribution
    },
    expand = function(batch_shape) {
      shape <- check_expansion(self, batch_shape)
      count <- category_count(self$mixture_distribution)
      copy <- self$clone()
      copy$mixture_distribution <- self$mixture_distribution$expand(shape)
      copy$component_distribution <- self$component_distribution$expand(c(shape, count))
      copy
    },
    sample = function(sample_shape = NULL) {
      # Laws that share weights or components still draw independently.
      full <- self$expand(self$batch_shape)
      chosen <- full$mixture_distribution$sample(sample_shape) - 1L
      draws <- full$component_distribution$sample(sample_shape)
      index <- pad_for_event(self, aten("unsqueeze", chosen, -1L))
      index <- expand_to(index, c(chosen$shape, 1L, self$event_shape))
      aten("squeeze.dim", aten("gather", draws, component_dim(self), index), component_dim(self))
    },
    log_prob = function(value) {
      each <- checking_components(self)$log_prob(value_for_components(self, value))
      each <- each + aten("log_softmax", possible_logits(self$mixture_distribution), -1L)
      is_outside <- aten("all.dim", aten("isneginf", each), -1L, TRUE)
      log_density_within(each, is_outside, 0, event_dims = 1L, function(x) {
        aten("logsumexp", x, -1L)
      })
    },
    cdf = function(value) {
      average_components(self, checking_components(self)$cdf(value_for_components(self, value)))
    }
  ),
  active = list(
    arg_constraints = function() list(),
    support = function() {
      components <- self$component_distribution
      support <- property_of(components, "support")
      spanning_constraint(support, components$batch_shape, self$event_shape)
    },
    batch_shape = function() {
      mixture_batch_shape(self$mixture_distribution, self$component_distribution)
    },
    event_shape = function() self$component_distribution$event_shape,
    mean = function() average_components(self, self$component_distribution$mean),
    variance = function() {
      components <- self$component_distribution
      offsets <- components$mean - aten("unsqueeze", self$mean, component_dim(self))
      average_components(self, components$variance + offsets^2)
    }
  )
)

#' Mixture of distributions of one family
#'
#' @description
#' `distr_mixture_same_family()` mixes several distributions, its components. A draw first picks a
#' component at random, and then draws from that component.
#'
#' The density is the weighted sum of the components' densities. For normal components, it is
#' `sum(probs * dnorm(x, loc, scale))`. `log_prob()` has gradients with respect to both the weights
#' and the components' parameters. There is no `rsample()`, because the pick is discrete.
#'
#' @param mixture_distribution A [distr_categorical()] with one category for each component. Its
#'   probabilities are the weights.
#' @param component_distribution A [distribution][Distribution] that holds the components along the
#'   last dimension of its batch.
#' @inheritParams distr_normal
#' @return A [distribution][Distribution] with the `event_shape` and the dtype of the components.
#'   Its `batch_shape` is theirs without the last dimension, broadcast against that of the weights.
#' @examplesIf torch_is_installed()
#' two_peaks <- distr_mixture_same_family(
#'   distr_categorical(probs = c(0.3, 0.7)),
#'   distr_normal(loc = c(-5, 5), scale = 1)
#' )
#' two_peaks$sample(5)
#' two_peaks$mean
#'
#' # The left peak holds 30% of the draws
#' two_peaks$cdf(0)
#' @seealso [distr_independent()] for components that draw vectors.
#' @concept distributions
#' @export
distr_mixture_same_family <- function(mixture_distribution, component_distribution,
                                      validate_args = NULL) {
  MixtureDistribution$new(mixture_distribution, component_distribution, validate_args)
}
