#' @rdname nn_margin_ranking_loss
#' @export
nnf_margin_ranking_loss <- function(input1, input2, target, margin = 0, reduction = "mean") {
  check_same_rank(input1 = input1, input2 = input2, target = target)
  aten("margin_ranking_loss", input1, input2, target, margin, reduction_code(reduction))
}

#' @rdname nn_cosine_embedding_loss
#' @export
nnf_hinge_embedding_loss <- function(input, target, margin = 1, reduction = "mean") {
  input <- as_operand(input, target)
  target <- as_operand(target, input)
  warn_of_broadcast(input, target, all)
  code <- reduction_code(reduction)
  check_sign_coding(target, code)
  aten("hinge_embedding_loss", input, target, margin, code)
}

#' @rdname nn_cosine_embedding_loss
#' @export
nnf_cosine_embedding_loss <- function(input1, input2, target, margin = 0,
                                      reduction = c("mean", "sum", "none")) {
  code <- reduction_code(reduction)
  check_sign_coding(as_operand(target), code)
  aten("cosine_embedding_loss", input1, input2, target, margin, code)
}

#' @rdname nn_triplet_margin_loss
#' @export
nnf_triplet_margin_loss <- function(anchor, positive, negative, margin = 1, p = 2, eps = 1e-06,
                                    swap = FALSE, reduction = "mean") {
  check_same_rank(anchor = anchor, positive = positive, negative = negative)
  check_positive_number(margin)
  code <- reduction_code(reduction)
  aten("triplet_margin_loss", anchor, positive, negative, margin, p, eps, swap, code)
}

#' @rdname nn_triplet_margin_loss
#' @export
nnf_triplet_margin_with_distance_loss <- function(anchor, positive, negative,
                                                  distance_function = NULL, margin = 1,
                                                  swap = FALSE, reduction = "mean") {
  check_same_rank(anchor = anchor, positive = positive, negative = negative)
  check_positive_number(margin)
  distance <- triplet_distance(distance_function)
  near <- distance(anchor, positive)
  far <- distance(anchor, negative)
  if (check_flag(swap)) far <- aten("minimum", far, distance(positive, negative))
  reduce_loss(aten("clamp_min", aten("sub", aten("add", near, margin), far), 0), reduction)
}

triplet_distance <- function(distance_function) {
  if (is.null(distance_function)) nnf_pairwise_distance else check_function(distance_function)
}

check_same_rank <- function(...) {
  tensors <- Map(as_operand, list(...), arg = ...names())
  ranks <- vapply(tensors, function(tensor) tensor$ndim, 0)
  if (any(ranks != ranks[[1L]])) {
    shapes <- vapply(tensors, function(tensor) sizes_text(tensor$shape), "")
    value_error(
      toString(paste0("`", names(tensors), "` has shape ", shapes)),
      ". Give them the same number of dimensions."
    )
  }
}
