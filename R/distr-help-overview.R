#' Probability distributions
#'
#' @description
#' A function such as [distr_normal()] makes a distribution object. Its methods draw random tensors
#' and compute densities, as `rnorm()` and `dnorm()` do in base R. Gradients flow from the results
#' back to the parameters, so a distribution can be part of a model.
#'
#' The parameters are tensors or R numbers. Results are computed from them at each call, so they
#' follow a parameter that an optimizer changes. This page describes what all families share.
#'
#' @section Shapes and dtypes:
#' One object holds a whole *batch* of distributions of one family. Its parameters are
#' [broadcast][torch_broadcast_to] against each other, and the result is the `batch_shape`. For
#' example, `distr_normal(c(0, 10), 1)` holds two normal distributions.
#'
#' One draw from one of them is an *event*. Its shape is the `event_shape`, which is empty for a
#' single number, and `n` for a vector of `n` numbers.
#'
#' Draws have the shape `c(sample_shape, batch_shape, event_shape)`. `log_prob()` gives one number
#' for each event, and broadcasts its argument against the batch.
#'
#' A single R number counts as a tensor of shape 1. So `distr_normal(0, 1)$sample(5)` has the shape
#' `c(5, 1)`. To get the shape 5, make every parameter with [torch_scalar_tensor()].
#'
#' R numbers take the dtype and the device of a floating tensor among the parameters. If there is
#' none, they take the default dtype, normally float32. Results have the dtype of the parameters,
#' except that the categories from [distr_categorical()] are int64.
#'
#' @section Methods:
#' | Method | Gives | In base R |
#' |---|---|---|
#' | `sample(sample_shape = NULL)` | Random draws, with no gradient | `rnorm()` |
#' | `rsample(sample_shape = NULL)` | Draws through which gradients reach the parameters | |
#' | `log_prob(value)` | The log of the density or the probability | `dnorm(log = TRUE)` |
#' | `cdf(value)` | The probability of a draw of at most `value` | `pnorm()` |
#' | `icdf(value)` | The quantile for the probability `value` | `qnorm()` |
#' | `entropy()` | The mean of `-log_prob()` over draws, with natural logs | |
#' | `perplexity()` | `exp(entropy())` | |
#' | `enumerate_support(expand = TRUE)` | Every possible value, along a new first dimension | |
#' | `expand(batch_shape)` | The same distribution with a larger batch | |
#'
#' Draws come from torch's generator, so seed them with [torch_manual_seed()], not `set.seed()`.
#' With `expand = FALSE`, `enumerate_support()` gives the dimensions of the batch the size 1.
#' `expand()` copies no data.
#'
#' @section Fields:
#' * The parameters are fields, under the names of their arguments. Most families with a `probs`
#'   also give its shape, as `param_shape`.
#' * `batch_shape` and `event_shape` are integer vectors.
#' * `mean`, `variance`, `stddev` and `mode` are tensors with the shape of one draw from the whole
#'   batch. A `mode` that is not unique may be `NaN`. The relaxed, LKJ and logistic normal families
#'   have none of the four, nor has [distr_transformed_distribution()]. Mixtures, the multinomial
#'   and the continuous Bernoulli have no `mode`.
#' * `support` is the [constraint][distr_constraint] that describes the possible draws.
#' * `arg_constraints` is a named list with the constraint on each parameter.
#' * `has_rsample` and `has_enumerate_support` tell whether the family has those methods.
#' * `base_dist` and `transforms` exist in a family that is derived from another. For the
#'   log-normal, they are a normal distribution and a list of one [transform][distr_transform].
#'
#' @section The families:
#' All have `sample()`, `log_prob()` and `expand()`. The table lists their other methods. To use a
#' method or a field that a family lacks is an error of class `not_implemented_error`.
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
#' | [distr_logit_relaxed_bernoulli()], [distr_exp_relaxed_categorical()] | `rsample` |
#' | [distr_one_hot_categorical_straight_through()] | `rsample`, `enumerate_support`, `entropy` |
#' | [distr_bernoulli()], [distr_categorical()] | `enumerate_support`, `entropy` |
#' | [distr_binomial()], [distr_one_hot_categorical()] | `enumerate_support`, `entropy` |
#' | [distr_geometric()], [distr_multinomial()] | `entropy` |
#' | [distr_poisson()], [distr_negative_binomial()], [distr_von_mises()] | |
#' | [distr_mixture_same_family()] | `cdf`, if its components do |
#' | [distr_independent()] | `rsample`, `entropy`, if its base does |
#' | [distr_transformed_distribution()] | `rsample`, `cdf`, `icdf`, if its base does |
#'
#' @section Outside the support:
#' As in base R, `log_prob()` is `-Inf` for a value that the distribution cannot give, such as a
#' negative or fractional count. `cdf()` is 0 below the support and 1 above it. `icdf()` is `NaN`
#' for a number below 0 or above 1. Such elements add nothing to gradients.
#'
#' A categorical value is a position, so one that is not among the categories is an error.
#'
#' @section In a module:
#' Make a distribution inside `forward`, from the module's parameters and buffers. Do not keep one
#' in a field. It would not move with the module to another device. After the module is saved and
#' loaded, it would also stop following any parameter that had to be broadcast.
#'
#' @section Validation:
#' Types and shapes are always checked. The argument `validate_args` decides whether the numbers are
#' checked too. On a GPU, such a check makes R wait until the GPU has finished its work.
#' * With `NULL`, the default, a parameter beyond its limits is an error, such as a negative
#'   `scale`.
#' * With `TRUE`, `NaN` is an error too, and so is a `value` outside the support. So is a 0 for a
#'   `scale`, a `concentration`, a `df`, the width of a uniform, or the `rate` of a continuous
#'   family.
#' * With `FALSE`, no numbers are checked, except that a categorical `value` must be a category.
#'
#' @examplesIf torch_is_installed()
#' # A batch of two normal distributions
#' loc <- torch_tensor(c(0, 10), requires_grad = TRUE)
#' normal <- distr_normal(loc, scale = 2)
#' normal$batch_shape
#' normal$variance
#'
#' # Three draws from each
#' normal$sample(3)
#'
#' # The log density of each at 1, and its gradient
#' normal$log_prob(1)
#' normal$log_prob(1)$sum()$backward()
#' loc$grad
#'
#' # Here an event is a vector of three numbers
#' shares <- distr_dirichlet(c(1, 2, 7))
#' shares$event_shape
#' draws <- shares$sample(4)
#' dim(draws)
#' dim(shares$log_prob(draws))
#' @seealso [distr_kl_divergence()] to compare two distributions, [distr_distribution()] to define a
#'   family of your own, and `vignette("distributions", package = "torch")`.
#' @concept distributions
#' @name Distribution
NULL

#' Define a family of distributions
#'
#' @description
#' `distr_distribution()` defines a family of your own, much as [nn_module()] defines a module. You
#' state the constraints and write the formulas. It returns a function like [distr_normal()]. The
#' new family works in mixtures, in transformed distributions and with [distr_register_kl()].
#'
#' `distr_exponential_family()` does the same for an exponential family. It also derives the entropy
#' and the Kullback-Leibler divergence for you.
#'
#' @section What to write:
#' * `arg_constraints` is a named list with a [constraint][distr_constraint] for each parameter.
#' * `support` is the constraint on a draw.
#' * `initialize` keeps each parameter in the field of its name. It ends with a call to
#'   `super$initialize(batch_shape = NULL, event_shape = NULL, validate_args = NULL)`. That call
#'   makes the parameters tensors, checks them, and broadcasts them against each other and
#'   `batch_shape`.
#' * `log_prob(value)` gives the log of the density.
#' * `rsample(sample_shape = NULL)` draws. If gradients cannot flow through the draws, call it
#'   `sample` instead.
#'
#' Add any other member in [Distribution] for which you know a formula. Write a computed field, such
#' as `mean` or a `support` that depends on the parameters, as a function with no arguments. You get
#' `expand()` and `has_rsample` for free, and `stddev` if you write `variance`.
#'
#' Your methods can use two helpers:
#' * `self$extended_shape(sample_shape)` returns the shape that the draws must have.
#' * `self$on_support(value, log_density)` makes `value` a tensor, and calls your function
#'   `log_density` with it. Values outside the support never reach your function, and get `-Inf`.
#'
#' @section Exponential families:
#' The log of the density must have the form
#' `sum(natural_params * statistics(x)) - log_normalizer + carrier(x)`. The statistics, the carrier
#' and the support must not depend on the parameters. Write three more methods:
#' * `natural_params()` returns the natural parameters, as a list of tensors.
#' * `log_normalizer(...)` takes those tensors as its arguments. It returns a tensor with the shape
#'   of the batch.
#' * `mean_carrier_measure()` returns the mean of `carrier(x)` over draws. Only `entropy()` needs
#'   it.
#'
#' The entropy and the divergence then come from differentiating `log_normalizer()`.
#'
#' @param name A class name for the family, or `NULL`. [distr_register_kl()] needs a name.
#' @param inherit A family to extend, without brackets. It may be one of yours, or a built-in one
#'   such as [distr_transformed_distribution]. `super$initialize()` then takes the arguments of that
#'   function.
#' @param ... Methods and fields, by name. A method reaches the object as `self`.
#' @param private,active Named lists of private members and of further computed fields, as in
#'   [R6::R6Class()].
#' @param parent_env The environment in which the methods look up variables.
#' @return A function that has the arguments of `initialize`, and makes a
#'   [distribution][Distribution].
#' @examplesIf torch_is_installed()
#' distr_rayleigh <- distr_distribution(
#'   "Rayleigh",
#'   arg_constraints = list(scale = distr_constraint_positive()),
#'   support = distr_constraint_positive(),
#'   initialize = function(scale, validate_args = NULL) {
#'     self$scale <- scale
#'     super$initialize(validate_args = validate_args)
#'   },
#'   rsample = function(sample_shape = NULL) {
#'     u <- self$scale$new_empty(self$extended_shape(sample_shape))$uniform_()
#'     self$scale * sqrt(log1p(-u) * -2)
#'   },
#'   log_prob = function(value) {
#'     self$on_support(value, function(x) log(x / self$scale^2) - (x / self$scale)^2 / 2)
#'   },
#'   mean = function() self$scale * sqrt(pi / 2)
#' )
#' distr_rayleigh(c(1, 2))$sample(3)
#' distr_rayleigh(1)$log_prob(c(-1, 1))
#'
#' # The exponential distribution, whose log density is -rate * x + log(rate)
#' distr_waiting <- distr_exponential_family(
#'   "Waiting",
#'   arg_constraints = list(rate = distr_constraint_positive()),
#'   support = distr_constraint_nonnegative(),
#'   initialize = function(rate) {
#'     self$rate <- rate
#'     super$initialize()
#'   },
#'   natural_params = function() list(-self$rate),
#'   log_normalizer = function(eta) -log(-eta),
#'   mean_carrier_measure = function() 0
#' )
#' distr_waiting(2)$entropy()
#' distr_exponential(2)$entropy()
#' distr_kl_divergence(distr_waiting(2), distr_waiting(1))
#' @seealso [Distribution] for the members that a family can have.
#' @concept distributions
#' @name distr_distribution
NULL
