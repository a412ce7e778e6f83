#' The logistic function and its inverse
#'
#' @description
#' These convert between log-odds and probabilities, element by element.
#'
#' * `torch_sigmoid()` computes `1 / (1 + exp(-self))`, as [stats::plogis()] does. It turns any real
#'   number into one from 0 to 1. `torch_special_expit()` is another name for it.
#' * `torch_logit()` is its inverse. It computes `log(self / (1 - self))`, as [stats::qlogis()]
#'   does. `torch_special_logit()` is another name for it.
#'
#' `$sigmoid_()` and `$logit_()` change the tensor in place.
#'
#' @param self A tensor: log-odds for `torch_sigmoid()`, and probabilities for `torch_logit()`.
#' @param eps A small number, such as `1e-6`. The probabilities are first clamped to the range from
#'   `eps` to `1 - eps`, which keeps the result finite. With `NULL`, 0 gives `-Inf`, 1 gives `Inf`,
#'   and a number below 0 or above 1 gives `NaN`.
#' @return A tensor with the shape and the dtype of `self`. Integers and logicals give float32.
#' @examplesIf torch_is_installed()
#' scores <- torch_tensor(c(-2, 0, 2))
#' chances <- torch_sigmoid(scores)
#' chances
#' torch_logit(chances)
#'
#' # Negating the score gives the chance of the other outcome
#' chances + torch_special_expit(-scores)
#'
#' certain <- torch_tensor(c(0, 1))
#' torch_special_logit(certain)
#' certain$logit(eps = 0.01)
#' @seealso [nn_sigmoid()] for the layer, and [torch_softmax()] for more than two classes. To train
#'   a classifier, give the scores themselves to [nnf_binary_cross_entropy_with_logits()].
#' @concept activations
#' @name torch_sigmoid
#' @members torch_sigmoid torch_special_expit torch_logit torch_special_logit
#' @members $sigmoid $sigmoid_ $logit $logit_
NULL

#' Turn scores into probabilities
#'
#' @description
#' * `torch_softmax()` turns scores into probabilities that add up to 1 along one dimension. For a
#'   vector `x` of scores, it computes `exp(x) / sum(exp(x))`.
#' * `torch_log_softmax()` gives the logarithms of those probabilities, `x - log(sum(exp(x)))`. It
#'   stays accurate where a probability is so small that it would round to 0.
#'
#' `torch_special_softmax()` and `torch_special_log_softmax()` are other names for them.
#'
#' @details
#' Only the differences between scores matter, and large scores do not overflow. A score of `-Inf`
#' gets a probability of 0, which is the way to rule a class out. If all the scores are `-Inf`, the
#' result is `NaN`.
#'
#' @param self A tensor of scores. It must hold floating numbers, unless `dtype` is given.
#' @param dim The dimension along which the probabilities add up to 1. For a matrix with a row for
#'   each case and a column for each class, that is 2.
#' @param dtype A floating dtype to convert `self` to first, or `NULL` to leave it as it is.
#' @return A tensor with the shape of `self`. Its dtype is `dtype` if given, and otherwise that of
#'   `self`.
#' @examplesIf torch_is_installed()
#' scores <- torch_tensor(rbind(c(1, 2, 3), c(0, 0, -Inf)))
#' torch_softmax(scores, dim = 2)
#' torch_log_softmax(scores, dim = 2)
#'
#' # Each row adds up to 1
#' scores$softmax(dim = -1)$sum(dim = -1)
#'
#' # Taking the logarithm afterwards loses a very small probability
#' far_apart <- torch_tensor(c(0, 200))
#' torch_special_softmax(far_apart, dim = 1)$log()
#' torch_special_log_softmax(far_apart, dim = 1)
#' @seealso [nn_softmax()] for the layer, and [torch_logsumexp()]. To train a classifier, give the
#'   scores themselves to [nnf_cross_entropy()].
#' @concept activations
#' @name torch_softmax
#' @members torch_softmax torch_log_softmax torch_special_softmax torch_special_log_softmax
#' @members $softmax $log_softmax
NULL

#' Rectifiers and exponential linear units
#'
#' @description
#' These activation functions treat positive and negative numbers differently. For each element `x`:
#'
#' * `torch_relu()` computes `pmax(x, 0)`, so negative numbers become 0.
#' * `torch_celu()` computes `ifelse(x > 0, x, alpha * (exp(x / alpha) - 1))`, so negative numbers
#'   level off smoothly towards `-alpha`.
#' * `torch_selu()` computes `1.0507 * ifelse(x > 0, x, 1.6733 * (exp(x) - 1))`. The two constants,
#'   rounded here, are such that standard normal input gives output of mean 0 and variance 1.
#'
#' `torch_relu_()`, `torch_celu_()`, `torch_selu_()` and `$relu_()` do the same in place.
#'
#' @param self A floating tensor. `torch_relu()` and `torch_relu_()` also take integers.
#' @param alpha A number other than 0. If it is positive, no result is below `-alpha`.
#' @return A tensor with the shape and the dtype of `self`. The in-place forms give `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-5, -1, 0, 2))
#' torch_relu(x)
#' torch_celu(x)
#' torch_selu(x)
#'
#' # The in-place forms overwrite their argument, so give them a copy to keep x
#' y <- x$clone()
#' torch_relu_(y)
#' y
#' torch_celu_(x$clone(), alpha = 2)
#' torch_selu_(x$clone())
#' @seealso [nn_relu()], [nn_celu()] and [nn_selu()] for the layers, and [torch_rrelu_()] for
#'   rectifiers with a slope below zero.
#' @concept activations
#' @name torch_relu
#' @members torch_relu torch_celu torch_selu torch_relu_ torch_celu_ torch_selu_
#' @members $relu $relu_
NULL

#' Rectifiers with a slope below zero
#'
#' @description
#' These activation functions keep positive numbers, and multiply negative ones by a slope. For each
#' element `x`, that is `ifelse(x > 0, x, slope * x)`.
#'
#' * `torch_rrelu_()` draws a random slope for each element while training, and uses a fixed one
#'   otherwise. It changes the tensor in place.
#' * `self$prelu()` takes its slopes from the tensor `weight`, so that a model can learn them.
#'
#' @param self A floating tensor.
#' @param lower,upper The range from which the slopes are drawn, uniformly.
#' @param training If `TRUE`, the slopes are random. If `FALSE`, each is `(lower + upper) / 2`.
#' @param generator A [torch_generator()] to draw from, or `NULL` for the one that
#'   [torch_manual_seed()] sets.
#' @param weight The slopes, as a tensor with the dtype of `self`. Give one for all elements, or a
#'   vector with one for each channel. The channels are the second dimension of `self`.
#' @return `torch_rrelu_()` gives `self`. `$prelu()` gives a new tensor with the shape and the dtype
#'   of `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(-10, -10), c(-20, 5)))
#'
#' # A slope for each column
#' x$prelu(torch_tensor(c(0.1, 0.5)))
#'
#' # Every slope is 0.2, and then each is drawn between 0.1 and 0.3
#' torch_rrelu_(x$clone(), lower = 0.1, upper = 0.3)
#' torch_rrelu_(x$clone(), lower = 0.1, upper = 0.3, training = TRUE)
#' @seealso [nn_rrelu()] and [nn_prelu()] for the layers, [nnf_rrelu()] to leave the input as it is,
#'   and [nnf_leaky_relu()] for one fixed slope.
#' @concept activations
#' @name torch_rrelu_
#' @members torch_rrelu_
#' @members $prelu
NULL

#' Replace elements that are below a threshold or near zero
#'
#' @description
#' For each element `x`:
#'
#' * `torch_threshold_()` computes `ifelse(x > threshold, x, value)`. It changes the tensor in
#'   place.
#' * `self$hardshrink()` computes `ifelse(abs(x) > lambd, x, 0)`, so numbers near zero become zero.
#' * `self$hardshrink_backward()` computes `ifelse(abs(x) > lambd, grad_out, 0)`, which is the
#'   gradient that passes back through `$hardshrink()`. `$backward()` does this for you, so you need
#'   it only to write a backward step of your own.
#'
#' @param self A floating tensor. `torch_threshold_()` also takes integers, if `value` is whole.
#' @param threshold A number. Elements that are less than or equal to it are replaced.
#' @param value The number to put in their place.
#' @param lambd A number. Elements from `-lambd` to `lambd`, both included, become 0.
#' @param grad_out The gradient with respect to the result of `$hardshrink()`: a tensor with the
#'   shape of `self`.
#' @return `torch_threshold_()` gives `self`. The methods give a new tensor with the shape and the
#'   dtype of `self`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-2, -0.25, 0.5, 3))
#' x$hardshrink(lambd = 0.5)
#'
#' # The gradient passes only where the element was kept
#' x$hardshrink_backward(torch_tensor(c(10, 20, 30, 40)), lambd = 0.5)
#'
#' torch_threshold_(x, threshold = 0, value = -1)
#' x
#' @seealso [nnf_threshold()] to leave the input as it is, [nn_threshold()] and [nn_hardshrink()]
#'   for the layers, and [torch_clamp()].
#' @concept activations
#' @name torch_threshold_
#' @members torch_threshold_
#' @members $hardshrink $hardshrink_backward
NULL
