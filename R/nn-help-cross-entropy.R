#' Cross entropy loss, for choosing one of several classes
#'
#' @description
#' This is the usual loss when each observation belongs to exactly one class. It turns the model's
#' scores into probabilities, and takes minus the logarithm of the true class's probability. For one
#' observation with scores `x` and class `y`, that is `-log(exp(x[y]) / sum(exp(x)))`.
#'
#' `nnf_cross_entropy()` computes the loss. `nn_cross_entropy_loss()` makes a module that remembers
#' the options, and that you call as `loss(input, target)`.
#'
#' @section What the input and the target must be:
#' `input` holds **raw scores**, also called logits, such as the output of [nn_linear()]. Do not
#' apply a softmax first. That gives no error, but the model learns badly.
#'
#' `target` usually holds **class numbers from 1 to C, as int64**, where `C` is the number of
#' classes. `torch_tensor()` makes such a tensor from a factor or from R integers. If your labels
#' start at 0, add `1L` to them. If they are floating-point numbers, convert them with `$long()`.
#'
#' | Data | Shape of `input` | Shape of `target` |
#' |---|---|---|
#' | `N` observations | (N, C) | (N), not (N, 1) |
#' | A class for each of `L` steps | (N, C, L) | (N, L) |
#' | A class for each pixel | (N, C, H, W) | (N, H, W) |
#' | One observation | (C) | (1), or no dimensions |
#'
#' In a batch, the classes are always dimension 2. If a model gives (N, L, C), pass
#' `input$transpose(2, 3)`.
#'
#' `target` may instead hold a **probability for each class**. It then has the shape of `input` and
#' a floating-point dtype, and the loss is `-sum(target * log(exp(x) / sum(exp(x))))`. Nothing
#' checks that the probabilities sum to 1.
#'
#' @section Weights and the mean:
#' With class numbers, each observation's loss is multiplied by `weight[y]`. The mean then divides
#' by the sum of those weights, as [stats::weighted.mean()] does. Ignored targets are left out of
#' the mean, so it is `NaN` if all are ignored.
#'
#' With probabilities, each class's term is multiplied by its weight, and the mean divides by the
#' number of observations.
#'
#' @param input A floating-point tensor of raw scores, usually of shape (N, C).
#' @param target An int64 tensor of classes counted from 1, usually of shape (N). A factor or an R
#'   vector works too. Or a tensor of probabilities in the shape of `input`.
#' @param weight A weight for each of the `C` classes, as an R vector or a tensor with the dtype of
#'   `input`. Give rare classes larger weights to make them count more. `NULL` weighs all the same.
#'   The module keeps it as a [buffer][nn_buffer], so `$to()` moves it.
#' @param ignore_index Observations with this target add nothing to the loss or the gradient. Use it
#'   for padding or unknown labels. It is a class counted from 1, or any other whole number but 0.
#'   It cannot be used with probabilities.
#' @param reduction How to combine the separate losses. `"mean"`, the default, averages them,
#'   `"sum"` adds them up and `"none"` keeps them apart. You can change a module's `$reduction`
#'   later.
#' @param label_smoothing A share from 0 to 1 that is taken from the target and spread evenly over
#'   all the classes. It keeps a model from growing too confident. With three classes, 0.3 turns the
#'   target `c(1, 0, 0)` into `c(0.8, 0.1, 0.1)`.
#' @return `nnf_cross_entropy()` returns a tensor with the dtype of `input`. It is a single number
#'   with no dimensions. With `reduction = "none"`, it has the shape of `input` less the dimension
#'   of the classes. `nn_cross_entropy_loss()` returns a module.
#' @examplesIf torch_is_installed()
#' # Two observations and three classes
#' scores <- torch_tensor(rbind(c(2, 0, 0), c(0, 1, 3)))
#' animal <- factor(c("cat", "fox"), levels = c("cat", "dog", "fox"))
#' target <- torch_tensor(animal)
#' target
#'
#' loss <- nn_cross_entropy_loss()
#' loss(scores, target)
#'
#' # The loss of each observation, and the first one in base R
#' nnf_cross_entropy(scores, target, reduction = "none")
#' -log(exp(2) / sum(exp(c(2, 0, 0))))
#'
#' # Make foxes count five times as much
#' nnf_cross_entropy(scores, target, weight = c(1, 1, 5))
#'
#' # Leave out the second observation, as -100 is the default `ignore_index`
#' nnf_cross_entropy(scores, torch_tensor(c(1L, -100L)))
#'
#' # Probabilities as the target
#' nnf_cross_entropy(scores, torch_tensor(rbind(c(0.9, 0.1, 0), c(0, 0.5, 0.5))))
#'
#' # There is no class 0
#' try(nnf_cross_entropy(scores, torch_tensor(c(0L, 2L))))
#' @seealso [nn_bce_with_logits_loss()] for yes-or-no targets, [nn_nll_loss()] if the model gives
#'   log-probabilities, and [nnf_softmax()] to turn scores into probabilities.
#' @concept losses
#' @name nn_cross_entropy_loss
NULL

#' Negative log-likelihood loss, for log-probabilities
#'
#' @description
#' Use this loss for a classifier that ends in [nn_log_softmax()]. For one observation with
#' log-probabilities `x` and class `y`, it is simply `-x[y]`. The two steps together give the same
#' result as [nn_cross_entropy_loss()] does on the raw scores.
#'
#' `nnf_nll_loss()` computes the loss. `nn_nll_loss()` makes a module that remembers the options,
#' and that you call as `loss(input, target)`.
#'
#' @details
#' The loss takes no logarithm itself. Raw scores or plain probabilities give no error, but the
#' result means nothing. A negative loss is a sign of that mistake.
#'
#' With `weight`, each observation's loss is multiplied by `weight[y]`, and the mean divides by the
#' sum of those weights. Ignored targets are left out of the mean.
#'
#' @param input A floating-point tensor of **log-probabilities**, of shape (N, C) for `N`
#'   observations and `C` classes. More dimensions may follow, as in (N, C, H, W).
#' @param target An int64 tensor of **classes from 1 to C**. Its shape is that of `input` without
#'   dimension 2, such as (N) or (N, H, W). A factor or an R vector works too.
#' @param ignore_index Observations with this target add nothing to the loss or the gradient. It is
#'   a class counted from 1, or any other whole number but 0.
#' @inheritParams nn_cross_entropy_loss
#' @return `nnf_nll_loss()` returns a tensor with the dtype of `input`. It is a single number, or
#'   has the shape of `target` with `reduction = "none"`. `nn_nll_loss()` returns a module.
#' @examplesIf torch_is_installed()
#' probabilities <- torch_tensor(rbind(c(0.5, 0.3, 0.2), c(0.1, 0.1, 0.8)))
#' target <- torch_tensor(c(1L, 3L))
#' nnf_nll_loss(log(probabilities), target, reduction = "none")
#' -log(c(0.5, 0.8))
#'
#' # Two ways to the same loss
#' scores <- torch_tensor(rbind(c(2, 0, 0), c(0, 1, 3)))
#' nn_nll_loss()(nnf_log_softmax(scores, dim = 2), target)
#' nnf_cross_entropy(scores, target)
#' @seealso [nn_cross_entropy_loss()]
#' @concept losses
#' @name nn_nll_loss
NULL
