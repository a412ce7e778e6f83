#' Softmax: turn scores into probabilities
#'
#' @description
#' The softmax turns any scores into probabilities that sum to 1 along one dimension. For a matrix
#' with a row for each observation and a column for each class, use `dim = 2`.
#'
#' * `nnf_softmax()` computes `exp(x) / sum(exp(x))`. Large scores do not make it overflow.
#' * `nnf_log_softmax()` computes the logarithm of that, `x - log(sum(exp(x)))`. It stays accurate
#'   where a probability would be rounded to 0.
#' * `nnf_softmin()` is the softmax of `-x`, so the lowest score gets the highest probability.
#'
#' `nn_softmax()`, `nn_log_softmax()` and `nn_softmin()` make modules that do the same.
#' `nn_softmax2d()` makes one for images of shape (N, C, H, W) or (C, H, W), in which the `C`
#' channels of each pixel then sum to 1. None of them has parameters.
#'
#' @details
#' Do not end a model with a softmax if you train it with [nn_cross_entropy_loss()]. That loss
#' applies the softmax itself.
#'
#' A score of `-Inf` gets a softmax of 0, which is the way to rule a class out. If all the scores
#' are `-Inf`, the result is `NaN`.
#'
#' @param input A floating-point tensor of scores. Integers need `dtype`.
#' @param dim The dimension along which the probabilities sum to 1, counted from 1. The last is -1.
#'   Always give it. If it is missing or `NULL`, each call warns, and takes dimension 1 of a tensor
#'   with 0, 1 or 3 dimensions, and dimension 2 of any other.
#' @param dtype The dtype in which to compute, or `NULL` for that of `input`.
#' @return The `nnf_*()` functions return a tensor with the shape of `input`. Its dtype is `dtype`
#'   if given, and otherwise that of `input`. The `nn_*()` functions return a module, which you call
#'   with `input`.
#' @examplesIf torch_is_installed()
#' # Two observations and three classes
#' scores <- torch_tensor(rbind(c(1, 2, 3), c(0, 0, -Inf)))
#' nnf_softmax(scores, dim = 2)
#' nn_softmax(dim = 2)(scores)$sum(dim = 2)
#'
#' nnf_log_softmax(scores, dim = 2)
#' exp(nn_log_softmax(dim = 2)(scores))
#'
#' # The shortest distance gets the most weight
#' distances <- torch_tensor(c(1, 2, 5))
#' nnf_softmin(distances, dim = 1)
#' nn_softmin(dim = 1)(distances)
#'
#' # Three channels, which sum to 1 at each of the 2 by 2 pixels
#' image <- torch_randn(3, 2, 2)
#' nn_softmax2d()(image)$sum(dim = 1)
#' @seealso [nn_contrib_sparsemax()] for exact zeros, [nnf_gumbel_softmax()] to draw a class, and
#'   [nn_sigmoid()] for a single probability.
#' @concept activations
#' @name nn_softmax
NULL

#' Sparsemax: probabilities with exact zeros
#'
#' @description
#' Like the softmax, `nnf_contrib_sparsemax()` turns scores into probabilities that sum to 1. Unlike
#' it, low scores get exactly 0. That is useful for selecting a few features out of many.
#'
#' It computes `pmax(x - level, 0)`, where `level` is the number that makes the result sum to 1. Of
#' all vectors of probabilities, that is the nearest to `x`.
#'
#' `nn_contrib_sparsemax()` makes a module that does the same, and has no parameters.
#'
#' @param input A floating-point tensor of scores.
#' @param dim The dimension along which the probabilities sum to 1, counted from 1. The default, -1,
#'   is the last.
#' @return `nnf_contrib_sparsemax()` returns a tensor with the shape and dtype of `input`.
#'   `nn_contrib_sparsemax()` returns a module, which you call with `input`.
#' @examplesIf torch_is_installed()
#' scores <- torch_tensor(c(1, 2, 2.5))
#' nnf_softmax(scores, dim = 1)
#' nnf_contrib_sparsemax(scores)
#'
#' # A score that leads by 1 or more takes everything
#' nn_contrib_sparsemax()(scores * 2)
#' @seealso [nn_softmax()]
#' @concept activations
#' @name nn_contrib_sparsemax
NULL

#' Draw a class in a way that has a gradient
#'
#' @description
#' Picking a class at random has no gradient, so a network cannot learn through it.
#' `nnf_gumbel_softmax()` makes a blurred pick instead. It adds noise to the scores, and returns the
#' softmax of `(logits + noise) / tau`. The noise is drawn as `-log(rexp(n))` would draw it.
#'
#' The chance that a class gets the largest value is its probability under the softmax of `logits`.
#'
#' @param logits A floating-point tensor of scores, or of log-probabilities.
#' @param tau The temperature, a number above 0. Near 0, one class gets almost all the weight. A
#'   high temperature spreads the weight evenly.
#' @param hard If `TRUE`, the result is 1 for the class with the largest value and 0 for the others.
#'   Its gradient is still that of the blurred pick.
#' @param dim The dimension that holds the classes, counted from 1. The default, -1, is the last.
#' @return A tensor with the shape and dtype of `logits`, which sums to 1 along `dim`. It is random
#'   at each call, and follows [torch_manual_seed()].
#' @examplesIf torch_is_installed()
#' logits <- log(torch_tensor(c(0.1, 0.2, 0.7)))
#' nnf_gumbel_softmax(logits)
#' nnf_gumbel_softmax(logits, hard = TRUE)
#'
#' # Over many draws, each class is picked about as often as its probability says
#' draws <- nnf_gumbel_softmax(logits$expand(c(5000, 3)), hard = TRUE)
#' draws$mean(dim = 1)
#' @seealso [nn_softmax()], and [torch_multinomial()] if you need no gradient.
#' @concept activations
#' @name nnf_gumbel_softmax
NULL
