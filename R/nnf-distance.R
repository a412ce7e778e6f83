#' @rdname nn_pairwise_distance
#' @export
nnf_pairwise_distance <- function(x1, x2, p = 2, eps = 1e-06, keepdim = FALSE) {
  aten("pairwise_distance", x1, x2, p, eps, keepdim)
}

#' @rdname nn_cosine_similarity
#' @export
nnf_cosine_similarity <- function(x1, x2, dim = 2, eps = 1e-08) {
  aten("cosine_similarity", x1, x2, from_1_based(dim, "dim"), eps)
}

#' @rdname nn_pairwise_distance
#' @export
nnf_pdist <- function(input, p = 2) aten("pdist", input, p)
