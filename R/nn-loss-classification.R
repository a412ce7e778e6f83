#' Losses for classification
#'
#' Each comes as a module (`nn_*`), which is then called with the tensors that the function
#' (`nnf_*`) takes. Classes are int64 and count from 1, as the codes of a factor do. See also
#' [nn_regression_loss], [nn_ranking_loss] and [nn_ctc_loss()].
#'
#' | Name | `input` | `target` |
#' |---|---|---|
#' | `cross_entropy` | Scores, (N, C, ...). | Classes (N, ...), or probabilities (N, C, ...). |
#' | `nll` | Log-probabilities, (N, C, ...). | Classes, (N, ...). |
#' | `multi_margin` | Scores, (N, C). | Classes, (N). |
#' | `multilabel_margin` | Scores, (N, C). | Each row's classes, padded with -1 to (N, C). |
#' | `multilabel_soft_margin` | Log-odds, (N, C). | 0 or 1, (N, C). |
#' | `bce`, `binary_cross_entropy` | Probabilities. | From 0 to 1, shaped like `input`. |
#' | The same `with_logits` | Log-odds. | From 0 to 1, shaped like `input`. |
#' | `soft_margin` | Log-odds. | -1 or 1, shaped like `input`. |
#' | `aum`, `area_under_min_fpr_fnr` | Scores. | Two values; the greater marks positives. |
#'
#' The margin losses are hinge losses on the gap between the score of a true class and that of each
#' other class. AUM integrates the lesser of the false positive and false negative rates over all
#' thresholds, which makes it a differentiable stand-in for the area under the ROC curve. It is 0
#' for a batch with one class.
#'
#' @param input,target Tensors, as in the table below.
#' @param weight A weight for each class or, for the binary losses, weights that broadcast to the
#'   shape of `input`. Modules keep it as a buffer.
#' @param pos_weight A factor for the positive term, one for each label in the last dimension.
#' @param ignore_index A target value, counted from 1 or negative, that adds nothing to the loss
#'   and is left out of the mean.
#' @param reduction `"mean"` or `"sum"` for one number, `"none"` for the separate losses. A module
#'   reads its `$reduction` at every call.
#' @param label_smoothing The share of each target's probability, from 0 to 1, that is spread evenly
#'   over all the classes.
#' @param p The power of the hinge, 1 or 2.
#' @param margin The gap beyond which the loss is 0.
#' @return A module from `nn_*`, a tensor from `nnf_*`.
#' @examplesIf torch_is_installed()
#' scores <- torch_tensor(rbind(c(2, 0, 0), c(0, 1, 3)))
#' nnf_cross_entropy(scores, torch_tensor(c(1L, 3L)))
#' nn_bce_with_logits_loss()(torch_tensor(c(-1, 2)), torch_tensor(c(0, 1)))
#' @name nn_classification_loss
NULL

#' @rdname nn_classification_loss
#' @export
nn_cross_entropy_loss <- nn_module(
  "nn_cross_entropy_loss",
  inherit = nn_weighted_loss,
  initialize = function(weight = NULL, ignore_index = -100, reduction = "mean",
                        label_smoothing = 0) {
    super$initialize(weight, reduction)
    self$ignore_index <- check_ignore_index(ignore_index)
    self$label_smoothing <- check_number(label_smoothing, 0, 1)
  },
  forward = function(input, target) {
    likelihood_forward(self, "cross_entropy_loss", input, target)
  }
)

#' @rdname nn_classification_loss
#' @export
nn_nll_loss <- nn_module(
  "nn_nll_loss",
  inherit = nn_weighted_loss,
  initialize = function(weight = NULL, ignore_index = -100, reduction = "mean") {
    super$initialize(weight, reduction)
    self$ignore_index <- check_ignore_index(ignore_index)
  },
  forward = function(input, target) {
    likelihood_forward(self, "nll_loss_nd", input, target)
  }
)

#' @rdname nn_classification_loss
#' @export
nn_multi_margin_loss <- nn_module(
  "nn_multi_margin_loss",
  inherit = nn_weighted_loss,
  initialize = function(p = 1, margin = 1, weight = NULL, reduction = "mean") {
    super$initialize(weight, reduction)
    check_multi_margin(p, self$weight)
    self$p <- p
    self$margin <- check_number(margin)
  },
  forward = function(input, target) {
    nnf_multi_margin_loss(input, target, self$p, self$margin, self$weight, self$reduction)
  }
)

#' @rdname nn_classification_loss
#' @export
nn_multilabel_margin_loss <- nn_module(
  "nn_multilabel_margin_loss",
  inherit = nn_loss,
  forward = function(input, target) nnf_multilabel_margin_loss(input, target, self$reduction)
)

#' @rdname nn_classification_loss
#' @export
nn_multilabel_soft_margin_loss <- nn_module(
  "nn_multilabel_soft_margin_loss",
  inherit = nn_weighted_loss,
  forward = function(input, target) {
    nnf_multilabel_soft_margin_loss(input, target, self$weight, self$reduction)
  }
)

#' @rdname nn_classification_loss
#' @export
nn_bce_loss <- nn_module(
  "nn_bce_loss",
  inherit = nn_weighted_loss,
  forward = function(input, target) {
    nnf_binary_cross_entropy(input, target, self$weight, self$reduction)
  }
)

#' @rdname nn_classification_loss
#' @export
nn_bce_with_logits_loss <- nn_module(
  "nn_bce_with_logits_loss",
  inherit = nn_loss,
  initialize = function(weight = NULL, reduction = "mean", pos_weight = NULL) {
    super$initialize(reduction)
    self$weight <- loss_weight_buffer(weight, "weight")
    self$pos_weight <- loss_weight_buffer(pos_weight, "pos_weight")
  },
  forward = function(input, target) {
    nnf_binary_cross_entropy_with_logits(
      input, target, self$weight, self$reduction, self$pos_weight
    )
  }
)

#' @rdname nn_classification_loss
#' @export
nn_soft_margin_loss <- nn_module(
  "nn_soft_margin_loss",
  inherit = nn_loss,
  forward = function(input, target) nnf_soft_margin_loss(input, target, self$reduction)
)

#' @rdname nn_classification_loss
#' @export
nn_aum_loss <- nn_module(
  "nn_aum_loss",
  inherit = nn_loss,
  initialize = function() NULL,
  forward = function(input, target) nnf_area_under_min_fpr_fnr(input, target)
)

check_ignore_index <- function(ignore_index) {
  from_1_based(check_whole_number(ignore_index), "ignore_index")
  invisible(ignore_index)
}

likelihood_forward <- function(self, operator, input, target) {
  likelihood_loss(
    operator, input, target, member_of(self, "weight"), member_of(self, "ignore_index"),
    member_of(self, "reduction"),
    if (operator == "nll_loss_nd") 0 else member_of(self, "label_smoothing") %||% 0
  )
}
