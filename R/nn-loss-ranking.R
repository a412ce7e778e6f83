#' Losses for rankings and embeddings
#'
#' Each comes as a module (`nn_*`), which is then called with the tensors that the function
#' (`nnf_*`) takes. See also [nn_regression_loss] and [nn_classification_loss].
#'
#' | Name | Loss |
#' |---|---|
#' | `margin_ranking` | `max(0, margin - target * (input1 - input2))`. |
#' | `hinge_embedding` | `input` for similar pairs, else `max(0, margin - input)`. |
#' | `cosine_embedding` | `1 - cosine` for similar pairs, else `max(0, cosine - margin)`. |
#' | `triplet_margin` | `max(0, margin + d(anchor, positive) - d(anchor, negative))`. |
#'
#' @param input The distance within each pair.
#' @param input1,input2 The two sides of each pair: scores to rank, or (N, D) embeddings.
#' @param target 1 where the pair is similar or `input1` should rank higher, else -1.
#' @param anchor,positive,negative Embeddings, (N, D): examples, their matches and their mismatches.
#' @param margin The margin in the formulas below. For triplets it must be above 0.
#' @param p,eps The distance `d`, as in [nnf_pairwise_distance()].
#' @param distance_function A function or module that takes two tensors and serves as `d`.
#'   `NULL` means [nnf_pairwise_distance()].
#' @param swap Whether to measure `negative` from the nearer of `anchor` and `positive`.
#' @param reduction `"mean"` or `"sum"` for one number, `"none"` for the separate losses. A module
#'   reads its `$reduction` at every call.
#' @return A module from `nn_*`, a tensor from `nnf_*`.
#' @examplesIf torch_is_installed()
#' loss <- nn_triplet_margin_loss(margin = 0.5)
#' loss(torch_randn(4, 8), torch_randn(4, 8), torch_randn(4, 8))
#' @name nn_ranking_loss
NULL

#' @rdname nn_ranking_loss
#' @export
nn_margin_ranking_loss <- nn_module(
  "nn_margin_ranking_loss",
  inherit = nn_loss,
  initialize = function(margin = 0, reduction = "mean") {
    super$initialize(reduction)
    self$margin <- check_number(margin)
  },
  forward = function(input1, input2, target) {
    nnf_margin_ranking_loss(input1, input2, target, self$margin, self$reduction)
  }
)

#' @rdname nn_ranking_loss
#' @export
nn_hinge_embedding_loss <- nn_module(
  "nn_hinge_embedding_loss",
  inherit = nn_loss,
  initialize = function(margin = 1, reduction = "mean") {
    super$initialize(reduction)
    self$margin <- check_number(margin)
  },
  forward = function(input, target) {
    nnf_hinge_embedding_loss(input, target, self$margin, self$reduction)
  }
)

#' @rdname nn_ranking_loss
#' @export
nn_cosine_embedding_loss <- nn_module(
  "nn_cosine_embedding_loss",
  inherit = nn_loss,
  initialize = function(margin = 0, reduction = "mean") {
    super$initialize(reduction)
    self$margin <- check_number(margin)
  },
  forward = function(input1, input2, target) {
    nnf_cosine_embedding_loss(input1, input2, target, self$margin, self$reduction)
  }
)

#' @rdname nn_ranking_loss
#' @export
nn_triplet_margin_loss <- nn_module(
  "nn_triplet_margin_loss",
  inherit = nn_loss,
  initialize = function(margin = 1, p = 2, eps = 1e-06, swap = FALSE, reduction = "mean") {
    super$initialize(reduction)
    self$margin <- check_positive_number(margin)
    self$p <- check_number(p)
    self$eps <- check_number(eps)
    self$swap <- check_flag(swap)
  },
  forward = function(anchor, positive, negative) {
    nnf_triplet_margin_loss(
      anchor, positive, negative, self$margin, self$p, self$eps, self$swap, self$reduction
    )
  }
)

#' @rdname nn_ranking_loss
#' @export
nn_triplet_margin_with_distance_loss <- nn_module(
  "nn_triplet_margin_with_distance_loss",
  inherit = nn_loss,
  initialize = function(distance_function = NULL, margin = 1, swap = FALSE, reduction = "mean") {
    super$initialize(reduction)
    self$distance_function <- triplet_distance(distance_function)
    self$margin <- check_positive_number(margin)
    self$swap <- check_flag(swap)
  },
  forward = function(anchor, positive, negative) {
    nnf_triplet_margin_with_distance_loss(
      anchor, positive, negative, self$distance_function, self$margin, self$swap, self$reduction
    )
  }
)
