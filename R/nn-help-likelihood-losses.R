#' Gaussian loss, for a predicted mean and variance
#'
#' @description
#' Use this loss for a model that predicts both a value and how uncertain that value is. For each
#' element it is `(log(var) + (input - target)^2 / var) / 2`. With `full = TRUE`, that becomes the
#' negative log-likelihood of a normal distribution, `-dnorm(target, input, sqrt(var), log = TRUE)`.
#' The loss can be negative.
#'
#' `nnf_gaussian_nll_loss()` computes the loss. `nn_gaussian_nll_loss()` makes a module that
#' remembers the options, and that you call as `loss(input, target, var)`.
#'
#' @param input A floating-point tensor of predicted means, of any shape.
#' @param target A tensor of observed values, in the shape of `input`. If both have to be repeated
#'   to fit, as with (N, 1) and (N), you get a warning of class `broadcast_warning`.
#' @param var The predicted **variances**, not standard deviations. None may be negative, which
#'   [nnf_softplus()] ensures. Give them the shape of `input`, or one in which they are shared. For
#'   an input of shape (N, D), that can be (N) or (N, 1) for one in each row, (1, D) for one in each
#'   column, or a single number.
#' @param full Whether to add the constant `log(2 * pi) / 2`. It does not change the gradient.
#' @param eps A variance below this is raised to it, so that nothing is divided by 0.
#' @inheritParams nn_cross_entropy_loss
#' @inherit nn_mse_loss return
#' @examplesIf torch_is_installed()
#' predicted <- torch_tensor(c(0, 0))
#' observed <- torch_tensor(c(3, 3))
#' variance <- torch_tensor(c(1, 9))
#'
#' # The same error costs less where the model said that it was unsure
#' nnf_gaussian_nll_loss(predicted, observed, variance, full = TRUE, reduction = "none")
#' -dnorm(3, mean = 0, sd = c(1, 3), log = TRUE)
#'
#' nn_gaussian_nll_loss()(predicted, observed, variance)
#' @seealso [nn_mse_loss()] for a constant variance, and [nn_poisson_nll_loss()] for counts.
#' @concept losses
#' @name nn_gaussian_nll_loss
NULL

#' Poisson loss, for counts
#'
#' @description
#' Use this loss for a model that predicts counts, as Poisson regression does. For an expected count
#' `rate`, the loss of each element is `rate - target * log(rate)`. That is
#' `-dpois(target, rate, log = TRUE)` without its term `lfactorial(target)`, which the model cannot
#' change. The loss can therefore be negative.
#'
#' `nnf_poisson_nll_loss()` computes the loss. `nn_poisson_nll_loss()` makes a module that remembers
#' the options, and that you call as `loss(input, target)`.
#'
#' @param input A floating-point tensor of any shape. By default, it holds the **logarithm** of each
#'   expected count, so a model can end in a linear layer.
#' @param target A tensor of observed counts, in the shape of `input`. If both have to be repeated
#'   to fit, as with (N, 1) and (N), you get a warning of class `broadcast_warning`.
#' @param log_input If `FALSE`, `input` holds the expected counts themselves.
#' @param full Whether to add an approximation of `lfactorial(target)`. For a count `y` above 1,
#'   that is Stirling's, `y * log(y) - y + log(2 * pi * y) / 2`. It does not change the model's
#'   gradient.
#' @param eps With `log_input = FALSE`, this is added to the rate before its logarithm is taken.
#' @inheritParams nn_cross_entropy_loss
#' @inherit nn_mse_loss return
#' @examplesIf torch_is_installed()
#' rate <- torch_tensor(c(1, 2, 4))
#' counts <- torch_tensor(c(0, 2, 7))
#' nn_poisson_nll_loss()(log(rate), counts)
#' nnf_poisson_nll_loss(rate, counts, log_input = FALSE)
#'
#' # The full loss is close to the exact negative log-likelihood
#' nnf_poisson_nll_loss(log(rate), counts, full = TRUE, reduction = "none")
#' -dpois(c(0, 2, 7), c(1, 2, 4), log = TRUE)
#' @seealso [nn_gaussian_nll_loss()]
#' @concept losses
#' @name nn_poisson_nll_loss
NULL

#' Kullback-Leibler divergence loss
#'
#' @description
#' This loss measures how far a predicted distribution is from a target distribution, such as the
#' output of a larger model. For target probabilities `p` and predicted ones `q`, the divergence is
#' `sum(p * (log(p) - log(q)))`. It is 0 when the two agree. A term with `p` of 0 counts as 0,
#' even where `log(q)` is `-Inf`.
#'
#' `nnf_kl_div()` computes the loss. `nn_kl_div_loss()` makes a module that remembers the options,
#' and that you call as `loss(input, target)`.
#'
#' Two things are easy to get wrong. `input` is `log(q)`, while `target` is `p` itself. And the mean
#' divergence of the observations needs `reduction = "batchmean"`, which is not the default.
#'
#' @param input A floating-point tensor of predicted **log-probabilities**, as [nnf_log_softmax()]
#'   gives. Its shape is usually (N, C), with a distribution in each row.
#' @param target A tensor of **probabilities**, in the shape of `input`. If both have to be repeated
#'   to fit, you get a warning of class `broadcast_warning`.
#' @param reduction How to combine the terms. `"batchmean"` divides their sum by the size of
#'   dimension 1. `"sum"` adds them up, and `"none"` keeps them apart. `"mean"` divides the sum by
#'   the number of elements. That is not the divergence, so it warns, with class
#'   `reduction_warning`.
#' @param log_target If `TRUE`, `target` holds log-probabilities too.
#' @inherit nn_mse_loss return
#' @examplesIf torch_is_installed()
#' p <- torch_tensor(rbind(c(0.5, 0.5), c(0.9, 0.1)))
#' q <- torch_tensor(rbind(c(0.5, 0.5), c(0.6, 0.4)))
#'
#' loss <- nn_kl_div_loss(reduction = "batchmean")
#' loss(log(q), p)
#'
#' # The divergence of each row, and that of the second in base R
#' nnf_kl_div(log(q), p, reduction = "none")$sum(dim = 2)
#' sum(c(0.9, 0.1) * log(c(0.9, 0.1) / c(0.6, 0.4)))
#' @seealso [nn_cross_entropy_loss()], which also takes probabilities as its target.
#' @concept losses
#' @name nn_kl_div_loss
NULL
