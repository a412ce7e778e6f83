#' Connectionist temporal classification loss
#'
#' Minus the log-probability of a label sequence, summed over all of its alignments with a longer
#' sequence of predictions. The module is called with the function's first four arguments.
#'
#' Unlike other class targets, `targets` and `blank` **count from 0**.
#'
#' @param log_probs Log-probabilities of shape (T, N, C), or (T, C) for one sequence.
#' @param targets Labels other than `blank`: padded to (N, S), or joined into one vector.
#' @param input_lengths,target_lengths The length of each sequence, as a tensor or an R vector.
#' @param blank The class that stands for no label.
#' @param reduction `"mean"` divides each loss by its target's length and then averages; `"sum"`
#'   adds the losses; `"none"` keeps them apart.
#' @param zero_infinity Whether an input too short for its target gives 0 rather than `Inf`.
#' @return A module from `nn_ctc_loss()`, a tensor from `nnf_ctc_loss()`.
#' @examplesIf torch_is_installed()
#' log_probs <- nnf_log_softmax(torch_randn(6, 2, 4), dim = 3)
#' targets <- torch_tensor(rbind(c(1L, 2L, 3L), c(3L, 3L, 0L)))
#' nn_ctc_loss()(log_probs, targets, c(6, 5), c(3, 2))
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
