#' Bernoulli distribution
#'
#' @description
#' `distr_bernoulli()` draws 1 with the probability `probs`, and otherwise 0. The probability of `x`
#' is `dbinom(x, size = 1, prob = probs)`. The draws are floating numbers, not logicals.
#'
#' @details
#' Logs are computed as if a possible outcome had a probability of at least
#' `torch_finfo(dtype)$tiny`, about 1e-38 for float32. For rarer outcomes, give `logits`.
#'
#' @param probs,logits Give exactly one, as a tensor or R numbers. `probs` is the probability of a
#'   1. `logits` is its log odds, `qlogis(probs)`, which may be any number. The result has both as
#'   fields.
#' @inheritParams distr_normal
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' # Four tosses of each of two coins
#' coins <- distr_bernoulli(probs = c(0.1, 0.9))
#' coins$sample(4)
#'
#' # The probability that each shows a 1
#' exp(coins$log_prob(1))
#'
#' distr_bernoulli(logits = 0)$probs
#' @seealso [distr_binomial()] for several trials, [distr_categorical()] for more than two outcomes,
#'   and [distr_relaxed_bernoulli()] for draws with gradients.
#' @concept distributions
#' @name distr_bernoulli
NULL

#' Categorical distribution
#'
#' @description
#' `distr_categorical()` picks one of `k` categories, as `sample(k, 1, prob = probs)` does.
#' **Categories count from 1**, both in draws and in the values that you give to `log_prob()`.
#'
#' Category `i` has the probability `probs[i] / sum(probs)`. Categories are only labels, so the
#' `mean` and the `variance` are `NaN`. The `mode` is the most likely category.
#'
#' @details
#' Logs are computed as if a possible category had a probability of at least
#' `torch_finfo(dtype)$tiny`, about 1e-38 for float32. For rarer categories, give `logits`.
#'
#' @param probs,logits Give exactly one, as a tensor or R numbers of shape `(..., k)`. `probs` holds
#'   a weight of at least 0 for each of `k` categories. The weights need not sum to 1. `logits`
#'   holds their logs, such as the raw output of a classifier. Any dimensions in front form the
#'   batch. The result has both as fields, scaled so that the probabilities sum to 1.
#' @inheritParams distr_normal
#' @return A [distribution][Distribution] whose `batch_shape` is the shape of the parameter without
#'   its last dimension. `$sample(n)` gives an int64 tensor of shape `c(n, batch_shape)`, with
#'   values from 1 to `k`.
#' @examplesIf torch_is_installed()
#' die <- distr_categorical(probs = rep(1, 6))
#' die$sample(5)
#' exp(die$log_prob(6))
#'
#' # One distribution for each row
#' actions <- distr_categorical(logits = rbind(c(5, 0, 0), c(0, 0, 5)))
#' actions$probs
#' chosen <- actions$sample()
#' chosen
#' actions$log_prob(chosen)
#' @seealso [distr_one_hot_categorical()] for draws as vectors, and [torch_multinomial()] to draw
#'   without replacement.
#' @concept distributions
#' @name distr_categorical
NULL

#' Poisson distribution
#'
#' @description
#' `distr_poisson()` draws counts of events that happen independently at a steady rate. The
#' probability of the count `x` is `dpois(x, lambda = rate)`, which is
#' `rate^x * exp(-rate) / factorial(x)`. The draws are whole numbers in a floating dtype.
#'
#' @param rate The mean count, which is also the variance, as a tensor or R numbers. It is at least
#'   0.
#' @inheritParams distr_normal
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' visits <- distr_poisson(rate = 4)
#' visits$sample(3)
#' visits$log_prob(0:2)
#' dpois(0:2, 4, log = TRUE)
#' @seealso [distr_negative_binomial()] for counts that vary more.
#' @concept distributions
#' @name distr_poisson
NULL
