#' Normal and log-normal distributions
#'
#' @description
#' `distr_normal()` is the normal distribution. Its density is `dnorm(x, mean = loc, sd = scale)`,
#' which is `exp(-((x - loc) / scale)^2 / 2) / (scale * sqrt(2 * pi))`.
#'
#' `distr_log_normal()` is the distribution of `exp(x)` for such a normal `x`, so its draws are
#' positive. Its density is `dlnorm(x, meanlog = loc, sdlog = scale)`. A draw that would overflow
#' its dtype stays finite.
#'
#' @param loc The mean of the normal distribution, as a tensor or R numbers. For the log-normal, it
#'   is the mean of the log.
#' @param scale The standard deviation of the normal distribution, not the variance. It is positive.
#'   For the log-normal, it is the standard deviation of the log.
#' @param validate_args Which numbers are checked. With `NULL`, the parameters are. `TRUE` also
#'   checks the values that methods are given, and `FALSE` checks neither. See [Distribution].
#' @return A distribution, with the methods and fields that [Distribution] lists. Its `batch_shape`
#'   is the shape of the parameters after broadcasting, where a single R number has shape 1.
#'   `$sample(n)` gives a tensor of shape `c(n, batch_shape)`, in the dtype of the parameters.
#' @examplesIf torch_is_installed()
#' standard <- distr_normal(0, 1)
#' standard$log_prob(c(0, 1))
#' dnorm(c(0, 1), log = TRUE)
#' standard$icdf(c(0.025, 0.975))
#'
#' # Three draws from each of two distributions
#' distr_normal(loc = c(0, 100), scale = 1)$sample(3)
#'
#' # Gradients flow through draws from rsample()
#' loc <- torch_tensor(5, requires_grad = TRUE)
#' distr_normal(loc, 1)$rsample(10)$mean()$backward()
#' loc$grad
#'
#' # The median of a log-normal is exp(loc), and its mean is larger
#' sizes <- distr_log_normal(loc = 0, scale = 1)
#' sizes$icdf(0.5)
#' sizes$mean
#' @seealso [distr_multivariate_normal()] for correlated variables, and [distr_student_t()] for
#'   heavier tails.
#' @concept distributions
#' @name distr_normal
NULL

#' Student's t, Cauchy and Laplace distributions
#'
#' @description
#' These are symmetric about `loc`, like the normal distribution, but give extreme values more
#' often. That makes them useful for data with outliers.
#'
#' * `distr_student_t()` is a t distribution that is stretched by `scale` and moved by `loc`. Its
#'   density is `dt((x - loc) / scale, df) / scale`.
#' * `distr_cauchy()` has the density `dcauchy(x, location = loc, scale = scale)`. It is the t
#'   distribution with 1 degree of freedom.
#' * `distr_laplace()` has the density `exp(-abs(x - loc) / scale) / (2 * scale)`.
#'
#' @details
#' Heavy tails can leave the moments undefined. For the t distribution, the `mean` and the
#' `variance` are `NaN` when `df <= 1`. Its `variance` is `Inf` for a larger `df` of up to 2. The
#' Cauchy has a `mean` of `NaN` and a `variance` of `Inf`.
#'
#' A draw that is too large for its dtype becomes the largest finite number.
#'
#' @param df The degrees of freedom, which are positive. Fewer give heavier tails, and `Inf` gives
#'   the normal distribution.
#' @param loc The centre, as a tensor or R numbers.
#' @param scale The spread, which is positive. It is not the standard deviation.
#' @inheritParams distr_normal
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' distr_student_t(df = 3)$log_prob(c(0, 10))
#' dt(c(0, 10), df = 3, log = TRUE)
#'
#' # Half of a Cauchy's draws lie within `scale` of `loc`
#' distr_cauchy(loc = 10, scale = 2)$icdf(c(0.25, 0.75))
#'
#' noise <- distr_laplace(loc = 0, scale = 1)
#' noise$variance
#' noise$sample(3)
#' @seealso [distr_normal()], and [distr_half_cauchy()] for positive values.
#' @concept distributions
#' @name distr_cauchy
NULL

#' Half-normal and half-Cauchy distributions
#'
#' @description
#' These are the distributions of `abs(x)`, where `x` is centred on 0. They are common priors for a
#' standard deviation. For values from 0 on:
#'
#' * `distr_half_normal()` has the density `2 * dnorm(x, sd = scale)`.
#' * `distr_half_cauchy()` has the density `2 * dcauchy(x, scale = scale)`. Its tail is so heavy
#'   that its `mean` and its `variance` are `Inf`.
#'
#' @param scale The spread of `x` before its sign is dropped, as a tensor or R numbers. It is
#'   positive.
#' @inheritParams distr_normal
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' prior <- distr_half_normal(scale = 1)
#' prior$sample(3)
#' prior$log_prob(c(-1, 1))
#' log(2 * dnorm(1))
#'
#' # The median of a half-Cauchy is its scale
#' distr_half_cauchy(scale = 5)$icdf(0.5)
#' @seealso [distr_normal()], [distr_cauchy()], [distr_gamma()]
#' @concept distributions
#' @name distr_half_cauchy
NULL

#' The gamma distribution and its relatives
#'
#' @description
#' These distributions draw positive numbers, such as waiting times or variances.
#'
#' * `distr_gamma()` has the density `dgamma(x, shape = concentration, rate = rate)`. Its mean is
#'   `concentration / rate`.
#' * `distr_exponential()` has the density `dexp(x, rate)`, which is `rate * exp(-rate * x)`. It is
#'   a gamma distribution with a `concentration` of 1.
#' * `distr_chi2()` has the density `dchisq(x, df)`. It is a gamma distribution with a
#'   `concentration` of `df / 2` and a `rate` of 0.5.
#' * `distr_inverse_gamma()` is the distribution of 1 divided by a gamma draw. Its density is
#'   `dgamma(1 / x, concentration, rate) / x^2`.
#'
#' @details
#' The inverse gamma has a `mean` of `Inf` when `concentration <= 1`, and a `variance` of `Inf` when
#' `concentration <= 2`.
#'
#' `cdf()` cannot be differentiated with respect to `concentration` or `df`. An exponential draw
#' that is too large for its dtype becomes the largest finite number.
#'
#' @param concentration The shape of the gamma distribution, as a tensor or R numbers. It is
#'   positive.
#' @param rate The rate, which is positive. It is 1 divided by what `dgamma()` calls `scale`.
#' @param df The degrees of freedom. They are positive, and need not be whole.
#' @inheritParams distr_normal
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' distr_gamma(concentration = 3, rate = 2)$log_prob(c(1, 2))
#' dgamma(c(1, 2), shape = 3, rate = 2, log = TRUE)
#'
#' # Two waiting times, with means of 1 and 0.1
#' waits <- distr_exponential(rate = c(1, 10))
#' waits$mean
#' waits$sample(3)
#'
#' # The p-value of a chi-squared statistic of 3.84
#' 1 - distr_chi2(df = 1)$cdf(3.84)
#'
#' distr_inverse_gamma(concentration = 3, rate = 2)$mean
#' @seealso [distr_weibull()] and [distr_log_normal()] for other positive values.
#' @concept distributions
#' @name distr_gamma
NULL
