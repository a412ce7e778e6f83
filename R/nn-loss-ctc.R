#' Connectionist temporal classification (CTC) loss
#'
#' @description
#' Use this loss when a model makes a prediction at each of many steps, but you know only the
#' shorter sequence of labels, and not where each label falls. Speech and handwriting are the usual
#' cases.
#'
#' At each step, the model predicts a label or a *blank*. Such a path is read by merging repeats and
#' then dropping the blanks. With `-` for the blank, both `aa-b` and `-abb` read as `ab`. The loss
#' is minus the logarithm of the total probability of all paths that read as the target.
#'
#' `nnf_ctc_loss()` computes the loss. `nn_ctc_loss()` makes a module that remembers the options,
#' and that you call as `loss(log_probs, targets, input_lengths, target_lengths)`.
#'
#' @details
#' Unlike the classes of other losses, **`targets` and `blank` count from 0**. Label `k` has its
#' log-probabilities in `log_probs[, , k + 1]`. By default the blank is 0, so the real labels run
#' from 1 to `C - 1`.
#'
#' A target needs a step for each label, and one more for the blank between two equal neighbours.
#' With fewer steps no path fits, and the loss is `Inf`.
#'
#' @param log_probs A floating-point tensor of log-probabilities, as [nnf_log_softmax()] gives. Its
#'   shape is (T, N, C), for `T` steps, `N` sequences and `C` classes, including the blank. Note
#'   that the steps come first. A single sequence may have shape (T, C).
#' @param targets An integer tensor of labels, none of which is `blank`. It is either a matrix with
#'   a row for each sequence, padded at the end, or one vector with all the sequences end to end.
#' @param input_lengths The number of steps to use from each sequence, at most `T`. An R vector or a
#'   tensor of length `N`.
#' @param target_lengths The number of labels in each target, without padding. An R vector or a
#'   tensor of length `N`.
#' @param blank The class that stands for no label, counted from 0.
#' @param reduction `"mean"`, the default, divides each loss by the length of its target and then
#'   averages. `"sum"` adds the losses up, and `"none"` keeps them apart.
#' @param zero_infinity If `TRUE`, an infinite loss becomes 0, and so does its gradient.
#' @return `nnf_ctc_loss()` returns a tensor with the dtype of `log_probs`. It is a single number,
#'   or has a loss for each sequence with `reduction = "none"`. `nn_ctc_loss()` returns a module.
#' @examplesIf torch_is_installed()
#' # Two steps, at which the blank and label 1 are equally likely.
#' # Three of the four paths read as "1".
#' log_probs <- log(torch_full(c(2, 2), 0.5))
#' nnf_ctc_loss(log_probs, torch_tensor(1L), input_lengths = 2, target_lengths = 1)
#' -log(3 / 4)
#'
#' # Six steps, two sequences, and three labels besides the blank
#' log_probs <- nnf_log_softmax(torch_randn(6, 2, 4), dim = 3)
#'
#' # The second target has two labels, so its 0 is only padding
#' targets <- torch_tensor(rbind(c(1L, 2L, 3L), c(3L, 3L, 0L)))
#' loss <- nn_ctc_loss(reduction = "none")
#' loss(log_probs, targets, input_lengths = c(6, 5), target_lengths = c(3, 2))
#' @seealso [nn_cross_entropy_loss()] if you know the label of each step.
#' @concept losses
#' @export
nn_ctc_loss <- nn_module(
  "nn_ctc_loss",
  inherit = nn_loss,
  initialize = function(blank = 0, reduction = "mean", zero_infinity = FALSE) {
    super$initialize(reduction)
    self$blank <- check_whole_number(blank, min = 0)
    self$zero_infinity <- check_flag(zero_infinity)
  },
  forward = function(log_probs, targets, input_lengths, target_lengths) {
    nnf_ctc_loss(
      log_probs, targets, input_lengths, target_lengths,
      self$blank, self$reduction, self$zero_infinity
    )
  }
)
