#' Binary cross entropy from raw scores, for yes-or-no targets
#'
#' @description
#' This is the usual loss when the answer is yes or no, and it is the one that logistic regression
#' minimizes. It turns each score `x` into a probability, `p = plogis(x)`. With the target `y`, the
#' loss of that element is `-(y * log(p) + (1 - y) * log(1 - p))`.
#'
#' `nnf_binary_cross_entropy_with_logits()` computes the loss. `nn_bce_with_logits_loss()` makes a
#' module that remembers the options, and that you call as `loss(input, target)`.
#'
#' Prefer it to a sigmoid followed by [nn_bce_loss()]. It stays accurate for very large and very
#' small scores, where the probability would be rounded to 1 or 0.
#'
#' @section What the input and the target must be:
#' `input` holds **raw scores**, also called logits or log-odds. Do not apply a sigmoid first. A
#' score above 0 means that yes is the likelier answer.
#'
#' `target` holds **0 for no and 1 for yes**. Values in between are probabilities. The codes of a
#' factor are 1 and 2, so compare it with a level first, as in the example. A target of such codes
#' is an error. The check is skipped if `reduction` is `"none"`, inside [torch_compile()], and where
#' it would have to wait for a GPU.
#'
#' Both have the **same shape**. A model that ends in `nn_linear(n, 1)` gives (N, 1). For a target
#' of shape (N), drop that last dimension with `input$squeeze(2)`.
#'
#' If an observation can have several of `C` labels at once, give both the shape (N, C). Each label
#' is then a question of its own.
#'
#' @param input A floating-point tensor of raw scores, of any shape.
#' @param target A tensor of values from 0 to 1, in the shape of `input`. An R vector of
#'   numbers or logicals works too.
#' @param weight Factors for the elements' losses, which broadcast to the shape of `input`, or
#'   `NULL`. The mean still divides by the number of elements. The module keeps it as a
#'   [buffer][nn_buffer], so `$to()` moves it.
#' @param pos_weight A factor for the term `y * log(p)` alone, or `NULL`. Give one number, or one
#'   for each label in the last dimension. If no is three times as common as yes, 3 balances the
#'   two. The module keeps it as a buffer.
#' @inheritParams nn_cross_entropy_loss
#' @return The `nnf_*()` form returns a floating-point tensor. It is a single number with no
#'   dimensions, or has the shape of `input` with `reduction = "none"`. The `nn_*()` form returns a
#'   module.
#' @examplesIf torch_is_installed()
#' scores <- torch_tensor(c(-2, 0, 3))
#' answer <- factor(c("no", "yes", "yes"))
#' target <- torch_tensor(answer == "yes")$float()
#'
#' loss <- nn_bce_with_logits_loss()
#' loss(scores, target)
#'
#' # The loss of each observation, and the same in base R
#' nnf_binary_cross_entropy_with_logits(scores, target, reduction = "none")
#' -dbinom(c(0, 1, 1), size = 1, prob = plogis(c(-2, 0, 3)), log = TRUE)
#'
#' # Make each yes count three times
#' nnf_binary_cross_entropy_with_logits(scores, target, pos_weight = 3, reduction = "none")
#'
#' # A model's output has shape (3, 1), and the target has shape (3)
#' model <- nn_linear(4, 1)
#' loss(model(torch_randn(3, 4))$squeeze(2), target)
#' @seealso [nn_cross_entropy_loss()] to choose one of several classes, and [nnf_sigmoid()] to turn
#'   scores into probabilities.
#' @concept losses
#' @name nn_bce_with_logits_loss
NULL

#' Binary cross entropy from probabilities
#'
#' @description
#' Use this loss for yes-or-no targets when the model already gives probabilities. For a probability
#' `p` and a target `y`, the loss is `-(y * log(p) + (1 - y) * log(1 - p))`. A logarithm below -100
#' counts as -100, so a prediction that is sure and wrong costs 100, and not `Inf`.
#'
#' `nnf_binary_cross_entropy()` computes the loss. `nn_bce_loss()` makes a module that remembers the
#' options, and that you call as `loss(input, target)`.
#'
#' If the model ends in a sigmoid, it is more accurate to remove that and use
#' [nn_bce_with_logits_loss()].
#'
#' @section What the input and the target must be:
#' `input` holds **the probability of yes, from 0 to 1**. Any other value is an error.
#'
#' `target` holds **0 for no and 1 for yes**. Values in between are probabilities. The codes of a
#' factor are 1 and 2, which is an error, so compare the factor with a level first.
#'
#' Both have the **same shape**, apart from dimensions of size 1. So (N, 1) may be paired with (N).
#'
#' @param input A floating-point tensor of probabilities, of any shape.
#' @inheritParams nn_bce_with_logits_loss
#' @inherit nn_bce_with_logits_loss return
#' @examplesIf torch_is_installed()
#' probability <- torch_tensor(c(0.1, 0.5, 0.9))
#' target <- torch_tensor(c(0, 1, 1))
#' nn_bce_loss()(probability, target)
#'
#' # The loss of each observation is minus the log-probability of what happened
#' nnf_binary_cross_entropy(probability, target, reduction = "none")
#' -log(c(0.9, 0.5, 0.9))
#'
#' # Raw scores are refused
#' try(nnf_binary_cross_entropy(torch_tensor(c(-2, 0, 3)), target))
#' @seealso [nn_bce_with_logits_loss()]
#' @concept losses
#' @name nn_bce_loss
NULL

#' Soft margin losses
#'
#' @description
#' These are two other forms of the logistic loss in [nn_bce_with_logits_loss()]. Both take raw
#' scores `x`, but they code the target `y` differently.
#'
#' * `nnf_soft_margin_loss()` takes targets of **-1 and 1**. The loss of each element is
#'   `log(1 + exp(-y * x))`.
#' * `nnf_multilabel_soft_margin_loss()` takes targets of **0 and 1**, with a row for each
#'   observation and a column for each label. With `p = plogis(x)`, the loss of a row is
#'   `-mean(y * log(p) + (1 - y) * log(1 - p))`.
#'
#' A target of 1s and 2s is an error in both, and one of 0s and 1s is an error in the first. The
#' check is skipped in the same cases as in [nn_bce_with_logits_loss()].
#'
#' `nn_soft_margin_loss()` and `nn_multilabel_soft_margin_loss()` make modules that remember the
#' options, and that you call as `loss(input, target)`.
#'
#' @param input A floating-point tensor of raw scores. For the multilabel loss its shape is (N, C),
#'   for `N` observations and `C` labels.
#' @param target A tensor in the shape of `input`, coded as described above.
#' @param weight A factor for each of the `C` labels, or `NULL`. The module keeps it as a
#'   [buffer][nn_buffer], so `$to()` moves it.
#' @inheritParams nn_cross_entropy_loss
#' @return The `nnf_*()` functions return a floating-point tensor with a single number. With
#'   `reduction = "none"`, the first has the shape of `input`, and the multilabel loss has shape
#'   (N). The `nn_*()` functions return a module.
#' @examplesIf torch_is_installed()
#' scores <- torch_tensor(rbind(c(2, -1, 0), c(-3, 1, 1)))
#' present <- torch_tensor(rbind(c(1, 0, 1), c(0, 1, 0)))
#' signs <- 2 * present - 1
#'
#' nnf_soft_margin_loss(scores, signs, reduction = "none")
#' nnf_multilabel_soft_margin_loss(scores, present, reduction = "none")
#'
#' # Their means agree
#' nn_soft_margin_loss()(scores, signs)
#' nn_multilabel_soft_margin_loss()(scores, present)
#' @seealso [nn_multilabel_margin_loss()] for a hinge loss with several labels.
#' @concept losses
#' @name nn_soft_margin_loss
NULL

#' AUM loss, for a large area under the ROC curve
#'
#' @description
#' The area under the ROC curve has no useful gradient, so a model cannot be trained on it. The AUM
#' is a loss that can take its place. It suits two classes of which one is rare.
#'
#' Each threshold on the scores gives a rate of false positives and a rate of false negatives. Plot
#' the smaller of the two against the threshold. The AUM is the *area under that minimum*. It is 0
#' when no negative case has a higher score than a positive one.
#'
#' `nnf_area_under_min_fpr_fnr()` computes the loss. `nn_aum_loss()` makes a module that you call as
#' `loss(input, target)`.
#'
#' @details
#' The loss compares the cases of a batch with one another. It is 0 for a batch with only one class,
#' so make batches large enough to hold both. Adding a constant to all scores does not change it, so
#' choose the threshold for your predictions after training.
#'
#' @param input A floating-point tensor with a score for each case, in any shape. A higher score
#'   speaks for the positive class.
#' @param target A tensor with as many elements as `input`, and with at most two distinct values,
#'   such as 0 and 1, or 1 and 2. The greater value marks the positive cases.
#' @return `nnf_area_under_min_fpr_fnr()` returns a single number, as a tensor with the dtype of
#'   `input`. `nn_aum_loss()` returns a module.
#' @examplesIf torch_is_installed()
#' target <- torch_tensor(c(0, 0, 1, 1))
#'
#' # Both positive cases are ranked above the negative ones
#' nnf_area_under_min_fpr_fnr(torch_tensor(c(1, 2, 3, 4)), target)
#'
#' # For thresholds from 2 to 3, half of each class is on the wrong side
#' nn_aum_loss()(torch_tensor(c(1, 3, 2, 4)), target)
#' @seealso [nn_bce_with_logits_loss()], whose `pos_weight` also helps with a rare class.
#' @concept losses
#' @name nn_aum_loss
NULL
