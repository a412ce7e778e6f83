#' Uniform distribution
#'
#' @description
#' `distr_uniform()` makes every number from `low` to `high` equally likely. Its density is
#' `dunif(x, min = low, max = high)`, which is `1 / (high - low)` between the bounds and at both of
#' them. It has no single most likely value, so its `mode` is `NaN`.
#'
#' @param low,high The lower and the upper bound, as tensors or R numbers.
#' @inheritParams distr_normal
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' flat <- distr_uniform(low = 0, high = 4)
#' flat$sample(3)
#' flat$cdf(1)
#'
#' # The density is 1 / 4 inside the bounds, and 0 outside them
#' exp(flat$log_prob(c(0, 4, 5)))
#' @seealso [torch_rand()] if you only need draws, and [distr_beta()].
#' @concept distributions
#' @name distr_uniform
NULL

#' Beta and Kumaraswamy distributions
#'
#' @description
#' These distributions draw numbers between 0 and 1, such as proportions.
#'
#' * `distr_beta()` has the density `dbeta(x, shape1 = concentration1, shape2 = concentration0)`.
#'   Its mean is `concentration1 / (concentration1 + concentration0)`.
#' * `distr_kumaraswamy()` has a similar shape. Unlike the beta, it has `cdf()` and `icdf()`. Its
#'   distribution function is `1 - (1 - x^concentration1)^concentration0`.
#'
#' @details
#' Beta draws are never exactly 0 or 1, so their log density is finite. They follow the right
#' distribution even at concentrations so small that nearly all draws lie at an end. Beta draws from
#' `rsample()` can be differentiated once, but not twice.
#'
#' @param concentration1,concentration0 Positive weights, as tensors or R numbers. A larger
#'   `concentration1` moves the draws toward 1, and a larger `concentration0` moves them toward 0.
#'   When both are 1, the distribution is uniform.
#' @inheritParams distr_normal
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' share <- distr_beta(2, 6)
#' share$mean
#' share$sample(3)
#' share$log_prob(0.3)
#' dbeta(0.3, 2, 6, log = TRUE)
#'
#' # The median
#' distr_kumaraswamy(2, 6)$icdf(0.5)
#' @seealso [distr_dirichlet()] for more than two shares.
#' @concept distributions
#' @name distr_beta
NULL

#' Dirichlet distribution
#'
#' @description
#' `distr_dirichlet()` draws vectors of positive shares that sum to 1. It extends the beta
#' distribution to more than two categories. With `a` for `concentration`, the density is
#' `prod(x^(a - 1)) * gamma(sum(a)) / prod(gamma(a))`, and the mean is `a / sum(a)`.
#'
#' @details
#' A share is never exactly 0 or 1, so the log density of a draw is finite. Draws follow the right
#' distribution even at concentrations so small that one category takes nearly everything. Draws
#' from `rsample()` can be differentiated once, but not twice.
#'
#' @param concentration A positive weight for each of `k` categories, as a tensor or R numbers of
#'   shape `(..., k)`. Larger weights keep the draws nearer to the mean. Any dimensions in front
#'   form the batch.
#' @inheritParams distr_normal
#' @return A [distribution][Distribution] whose `event_shape` is `k`. `$sample(n)` gives a tensor of
#'   shape `(n, ..., k)`, in the dtype of `concentration`. `$log_prob()` gives one number for each
#'   vector of shares.
#' @examplesIf torch_is_installed()
#' shares <- distr_dirichlet(c(1, 2, 7))
#' shares$mean
#'
#' # Each row sums to 1
#' draws <- shares$sample(2)
#' draws
#' shares$log_prob(draws)
#' @seealso [distr_beta()], [distr_logistic_normal()], [distr_multinomial()]
#' @concept distributions
#' @name distr_dirichlet
NULL

#' Continuous Bernoulli distribution
#'
#' @description
#' `distr_continuous_bernoulli()` draws any number from 0 to 1, where a Bernoulli distribution draws
#' only the two ends. It suits values such as the brightness of a pixel.
#'
#' Its density is `probs^x * (1 - probs)^(1 - x)`, times a constant that makes the integral 1. With
#' `probs = 0.5` it is uniform. Its mean is not `probs`, but lies nearer to 0.5.
#'
#' @param probs,logits Give exactly one, as a tensor or R numbers. `probs` is between 0 and 1, and a
#'   larger one favours larger draws. `logits` is `qlogis(probs)`. The result has both as fields.
#' @inheritParams distr_normal
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' brightness <- distr_continuous_bernoulli(probs = c(0.1, 0.5, 0.9))
#' brightness$mean
#' brightness$sample(2)
#' @seealso [distr_bernoulli()], [distr_beta()]
#' @concept distributions
#' @name distr_continuous_bernoulli
NULL
