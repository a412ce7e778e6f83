#' Probability distributions
#'
#' A distribution holds a batch of laws of one family. Its parameters are tensors or R numbers, and
#' are broadcast against each other; a single R number has shape 1. Results are computed from the
#' parameters at each call, and gradients flow back to them.
#'
#' @section Fields:
#' * `batch_shape`, `event_shape`: the shape of the batch, and of one draw from one of its laws.
#' * `mean`, `variance`, `stddev`, `mode`: one for each element of a draw. Where a family has no
#'   formula, reading one is a `not_implemented_error`. A `mode` that is not unique may be `NaN`.
#' * `support`: the [constraint][distr_constraint] on a draw.
#' * `arg_constraints`: a list with the constraint on each parameter.
#' * `has_rsample`, `has_enumerate_support`: whether those methods exist.
#' * The parameters, under the names of their arguments. `param_shape` is that of `probs`.
#' * `base_dist`, `transforms`: for a family such as the log-normal, the distribution and the
#'   [transforms][distr_transform] that lead to it.
#'
#' @section Methods:
#' * `sample(sample_shape = NULL)`: draws of shape `c(sample_shape, batch_shape, event_shape)`, from
#'   torch's generator.
#' * `rsample(sample_shape = NULL)`: draws that can be differentiated by the parameters.
#' * `log_prob(value)`: the log of the density or of the probability.
#' * `cdf(value)`, `icdf(value)`: the distribution function and its inverse.
#' * `entropy()`, `perplexity()`: the entropy in nats, and its exponential.
#' * `enumerate_support(expand = TRUE)`: every possible value, along a new first dimension. With
#'   `expand = FALSE` the batch's dimensions have size 1.
#' * `expand(batch_shape)`: the same distribution with a larger batch. It copies no data.
#'
#' All have `sample()`, `log_prob()` and `expand()`. A method that a family lacks raises a
#' `not_implemented_error`.
#'
#' | Family | Also has |
#' |---|---|
#' | [distr_normal()], [distr_log_normal()] | `rsample`, `cdf`, `icdf`, `entropy` |
#' | [distr_laplace()], [distr_exponential()] | `rsample`, `cdf`, `icdf`, `entropy` |
#' | [distr_uniform()], [distr_cauchy()] | `rsample`, `cdf`, `icdf`, `entropy` |
#' | [distr_half_normal()], [distr_half_cauchy()] | `rsample`, `cdf`, `icdf`, `entropy` |
#' | [distr_gumbel()], [distr_pareto()], [distr_weibull()] | `rsample`, `cdf`, `icdf`, `entropy` |
#' | [distr_kumaraswamy()], [distr_continuous_bernoulli()] | `rsample`, `cdf`, `icdf`, `entropy` |
#' | [distr_gamma()], [distr_chi2()], [distr_inverse_gamma()] | `rsample`, `cdf`, `entropy` |
#' | [distr_student_t()], [distr_beta()], [distr_dirichlet()] | `rsample`, `entropy` |
#' | [distr_multivariate_normal()], [distr_wishart()] | `rsample`, `entropy` |
#' | [distr_low_rank_multivariate_normal()] | `rsample`, `entropy` |
#' | [distr_fisher_snedecor()], [distr_logistic_normal()], [distr_lkj_cholesky()] | `rsample` |
#' | [distr_relaxed_bernoulli()], [distr_relaxed_one_hot_categorical()] | `rsample` |
#' | [distr_bernoulli()], [distr_categorical()] | `enumerate_support`, `entropy` |
#' | [distr_binomial()], [distr_one_hot_categorical()] | `enumerate_support`, `entropy` |
#' | [distr_geometric()], [distr_multinomial()] | `entropy` |
#' | [distr_poisson()], [distr_negative_binomial()], [distr_von_mises()] | |
#' | [distr_mixture_same_family()] | `cdf`, if its components do |
#' | [distr_independent()] | `rsample`, `entropy`, if its base does |
#' | [distr_transformed_distribution()] | `rsample`, `cdf`, `icdf`, if its base does |
#'
#' [distr_kl_divergence()] compares two distributions, and [distr_distribution()] defines a family
#' of your own.
#'
#' @section Outside the support:
#' As in base R, `log_prob()` is `-Inf` for a value that the distribution cannot give, such as a
#' negative or fractional count. `cdf()` is 0 below the support and 1 above it, and `icdf()` is
#' `NaN` for what is no probability. Such elements add nothing to gradients. A categorical value is
#' a position, so one that is no category is an error.
#'
#' @section In a module:
#' Make a distribution in `forward`, from the module's parameters and buffers. One that is kept in a
#' field does not move with the module, and in a saved module it follows only the parameters that
#' it holds whole, with no broadcasting.
#'
#' @section Validation:
#' Types and shapes are always checked. `validate_args` decides about the numbers, whose checks
#' wait for a GPU to finish its work:
#' * `NULL`: a parameter beyond its limits, such as a negative `scale`, is an error.
#' * `TRUE`: so are `NaN`, a `scale`, `concentration`, `df`, width or continuous family's `rate`
#'   of 0, and a `value` outside the support.
#' * `FALSE`: nothing is checked, except that a categorical `value` is one of the categories.
#'
#' @examplesIf torch_is_installed()
#' loc <- torch_tensor(c(0, 10), requires_grad = TRUE)
#' normal <- distr_normal(loc, scale = 2)
#' normal$sample(3)
#' normal$log_prob(1)$sum()$backward()
#' loc$grad
#' @name Distribution
NULL

Distribution <- define_class(
  "torch_Distribution",
  inherit = NULL,
  public = list(
    .validate_args = NULL,
    has_rsample = FALSE,
    has_enumerate_support = FALSE,
    initialize = function(validate_args = NULL) {
      if (!is.null(validate_args)) self$.validate_args <- check_flag(validate_args)
    },
    sample = function(sample_shape = NULL) with_no_grad(self$rsample(sample_shape)),
    rsample = function(sample_shape = NULL) lacks_method(self, "rsample"),
    cdf = function(value) lacks_method(self, "cdf"),
    icdf = function(value) lacks_method(self, "icdf"),
    entropy = function() lacks_method(self, "entropy"),
    perplexity = function() exp(self$entropy()),
    enumerate_support = function(expand = TRUE) lacks_method(self, "enumerate_support"),
    print = function(...) {
      cat(
        "<", class(self)[[1L]], "> distribution with batch shape ", sizes_text(self$batch_shape),
        " and event shape ", sizes_text(self$event_shape), "\n",
        sep = ""
      )
      invisible(self)
    }
  ),
  active = list(
    event_shape = function() integer(),
    mean = function() lacks_member(self, "mean"),
    mode = function() lacks_member(self, "mode"),
    variance = function() lacks_member(self, "variance"),
    stddev = function() sqrt(self$variance)
  )
)

lacks_member <- function(distribution, member) {
  not_implemented_error(
    "<", class(distribution)[[1L]], "> has no `", member, "`. `?Distribution` lists what it has."
  )
}

lacks_method <- function(distribution, method) lacks_member(distribution, paste0(method, "()"))

# `distribution[[name]]`, also where that was saved before its class had the property. NULL if the
# class has none.
property_of <- function(distribution, name) {
  if (exists(name, distribution, inherits = FALSE)) {
    return(distribution[[name]])
  }
  names <- paste0(class(distribution), "$", name)
  getter <- Find(is.function, mget(names, entry_points, ifnotfound = list(NULL)))
  if (!is.null(getter)) eval(body(getter), list(self = distribution), package_env)
}

# Each argument is the end of a name, such as "positive" for distr_constraint_positive().
constraints_named <- function(...) {
  lapply(c(...), function(name) package_env[[paste0("distr_constraint_", name)]]())
}

draws_shape <- function(distribution, sample_shape) {
  sample_shape <- as_distribution_shape(sample_shape, "sample_shape")
  c(sample_shape, distribution$batch_shape, distribution$event_shape)
}

# A copy whose `fields` have the batch shape `batch_shape`, followed by `trailing`.
expand_distribution <- function(distribution, batch_shape, fields, trailing = integer()) {
  shape <- c(check_expansion(distribution, batch_shape), trailing)
  copy <- distribution$clone()
  for (field in fields) {
    if (!is.null(copy[[field]])) copy[[field]] <- expand_to(copy[[field]], shape)
  }
  copy
}

# `values` along a new first dimension, for each law of the batch.
enumerate_values <- function(values, batch_shape, expand) {
  values <- aten("view", values, c(-1L, rep(1L, length(batch_shape))))
  if (check_flag(expand)) aten("expand", values, c(-1L, batch_shape)) else values
}
