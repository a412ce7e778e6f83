#' @rdname nn_cross_entropy_loss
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

#' @rdname nn_nll_loss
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

#' @rdname nn_multi_margin_loss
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

#' @rdname nn_multilabel_margin_loss
#' @export
nn_multilabel_margin_loss <- nn_module(
  "nn_multilabel_margin_loss",
  inherit = nn_loss,
  forward = function(input, target) nnf_multilabel_margin_loss(input, target, self$reduction)
)

#' @rdname nn_soft_margin_loss
#' @export
nn_multilabel_soft_margin_loss <- nn_module(
  "nn_multilabel_soft_margin_loss",
  inherit = nn_weighted_loss,
  forward = function(input, target) {
    nnf_multilabel_soft_margin_loss(input, target, self$weight, self$reduction)
  }
)

#' @rdname nn_bce_loss
#' @export
nn_bce_loss <- nn_module(
  "nn_bce_loss",
  inherit = nn_weighted_loss,
  forward = function(input, target) {
    nnf_binary_cross_entropy(input, target, self$weight, self$reduction)
  }
)

#' @rdname nn_bce_with_logits_loss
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

#' @rdname nn_soft_margin_loss
#' @export
nn_soft_margin_loss <- nn_module(
  "nn_soft_margin_loss",
  inherit = nn_loss,
  forward = function(input, target) nnf_soft_margin_loss(input, target, self$reduction)
)

#' @rdname nn_aum_loss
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
