IndependentDistribution <- define_class(
  "torch_Independent",
  inherit = Distribution,
  public = list(
    base_dist = NULL,
    reinterpreted_batch_ndims = NULL,
    initialize = function(base_distribution, reinterpreted_batch_ndims, validate_args = NULL) {
      super$initialize(validate_args)
      self$base_dist <- check_distribution(base_distribution)
      ndims <- check_dim_count(reinterpreted_batch_ndims, length(base_distribution$batch_shape))
      self$reinterpreted_batch_ndims <- ndims
      self$has_rsample <- base_distribution$has_rsample
      self$has_enumerate_support <- ndims == 0L && base_distribution$has_enumerate_support
    },
    expand = function(batch_shape) {
      absorbed <- utils::head(self$event_shape, self$reinterpreted_batch_ndims)
      copy <- self$clone()
      copy$base_dist <- self$base_dist$expand(c(check_expansion(self, batch_shape), absorbed))
      copy
    },
    sample = function(sample_shape = NULL) self$base_dist$sample(sample_shape),
    rsample = function(sample_shape = NULL) self$base_dist$rsample(sample_shape),
    log_prob = function(value) {
      each <- validated_as(self, self$base_dist)$log_prob(value)
      sum_rightmost(each, self$reinterpreted_batch_ndims)
    },
    entropy = function() sum_rightmost(self$base_dist$entropy(), self$reinterpreted_batch_ndims),
    enumerate_support = function(expand = TRUE) {
      if (self$reinterpreted_batch_ndims > 0L) lacks_method(self, "enumerate_support")
      self$base_dist$enumerate_support(expand)
    }
  ),
  active = list(
    arg_constraints = function() list(),
    support = function() {
      with_event_dim(property_of(self$base_dist, "support"), length(self$event_shape))
    },
    batch_shape = function() {
      without_last(self$base_dist$batch_shape, self$reinterpreted_batch_ndims)
    },
    event_shape = function() {
      base <- self$base_dist
      c(utils::tail(base$batch_shape, self$reinterpreted_batch_ndims), base$event_shape)
    },
    mean = function() self$base_dist$mean,
    mode = function() property_of(self$base_dist, "mode"),
    variance = function() self$base_dist$variance
  )
)

#' Treat independent variables as one event
#'
#' @description
#' `distr_independent()` moves the last dimensions of a distribution's batch into its event. The
#' draws stay the same. But `log_prob()` and `entropy()` now sum over those dimensions, so they give
#' one number for a whole row or image, and not one for each element.
#'
#' For example, it turns a batch of normal distributions into one multivariate normal with no
#' correlations.
#'
#' @param base_distribution A [distribution][Distribution]. It is kept in the field `base_dist`.
#' @param reinterpreted_batch_ndims How many dimensions move from the end of the batch to the event.
#'   This is a count, not the position of a dimension.
#' @inheritParams distr_normal
#' @return A [distribution][Distribution] with a shorter `batch_shape` and a longer `event_shape`.
#'   Its draws have the same shape and dtype as those of `base_distribution`.
#' @examplesIf torch_is_installed()
#' cells <- distr_bernoulli(probs = torch_full(c(2, 3), 0.5))
#' x <- cells$sample()
#' exp(cells$log_prob(x))
#'
#' # The probability of each whole row is 0.5^3
#' rows <- distr_independent(cells, 1)
#' rows
#' exp(rows$log_prob(x))
#' @seealso [Distribution] for batches and events.
#' @concept distributions
#' @export
distr_independent <- function(base_distribution, reinterpreted_batch_ndims, validate_args = NULL) {
  IndependentDistribution$new(base_distribution, reinterpreted_batch_ndims, validate_args)
}
