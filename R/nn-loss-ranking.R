#' @rdname nn_margin_ranking_loss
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

#' @rdname nn_cosine_embedding_loss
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

#' @rdname nn_cosine_embedding_loss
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

#' @rdname nn_triplet_margin_loss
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

#' @rdname nn_triplet_margin_loss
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
