#' Distances and similarity between vectors
#'
#' * `pairwise_distance` is the `p`-norm of `x1 - x2 + eps` along the last dimension.
#' * `cosine_similarity` is the cosine of the angle between `x1` and `x2` along `dim`.
#' * `nnf_pdist()` is the distance between every two rows of a matrix, in the order of
#'   [stats::dist()].
#'
#' @param x1,x2 Tensors that broadcast to one shape.
#' @param input A matrix.
#' @param p The order of the norm.
#' @param eps A small number that keeps gradients and quotients finite at zero.
#' @param keepdim Whether to keep the last dimension, with size 1.
#' @param dim The dimension that holds the vectors.
#' @return From `nn_*()` a module to call with `x1` and `x2`, and from `nnf_*()` a tensor.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(3, 4), c(1, 0)))
#' nn_pairwise_distance()(x, torch_zeros(2, 2))
#' nnf_cosine_similarity(x, torch_ones(2, 2))
#' @export
nn_pairwise_distance <- nn_module(
  "nn_pairwise_distance",
  initialize = function(p = 2, eps = 1e-06, keepdim = FALSE) {
    self$p <- check_number(p)
    self$eps <- check_number(eps)
    self$keepdim <- check_flag(keepdim)
  },
  forward = function(x1, x2) nnf_pairwise_distance(x1, x2, self$p, self$eps, self$keepdim)
)

#' @rdname nn_pairwise_distance
#' @export
nn_cosine_similarity <- nn_module(
  "nn_cosine_similarity",
  initialize = function(dim = 2, eps = 1e-08) {
    self$dim <- check_dimension(dim)
    self$eps <- check_number(eps, min = 0)
  },
  forward = function(x1, x2) nnf_cosine_similarity(x1, x2, self$dim, self$eps)
)
