#' Distances between vectors
#'
#' @description
#' These measure the distance between two vectors `a` and `b` as `sum(abs(a - b)^p)^(1 / p)`.
#'
#' * `nnf_pairwise_distance()` compares the first row of `x1` with the first row of `x2`, the second
#'   with the second, and so on. `nn_pairwise_distance()` makes a module that does the same, and has
#'   no parameters.
#' * `nnf_pdist()` compares every row of one matrix with every later row, as [stats::dist()] does.
#'
#' @param x1,x2 Tensors whose last dimension holds the vectors, such as two matrices of shape
#'   (N, D). They [broadcast][torch_broadcast_to], so one of them may be a single vector.
#' @param input A floating-point matrix of shape (N, D), with a vector in each row.
#' @param p The kind of distance. 2 is the Euclidean distance, 1 sums the absolute differences, and
#'   `Inf` takes the largest of them.
#' @param eps A small number that is added to each difference. So equal vectors have a distance just
#'   above 0.
#' @param keepdim If `TRUE`, the last dimension stays, with size 1.
#' @return `nnf_pairwise_distance()` returns a floating-point tensor without the last dimension: (N)
#'   for matrices. `nn_pairwise_distance()` returns a module, which you call with `x1` and `x2`.
#'
#'   `nnf_pdist()` returns a vector of `N * (N - 1) / 2` distances, with the dtype of `input`. Row 1
#'   is compared with rows 2 to `N` first, then row 2 with rows 3 to `N`, and so on.
#' @examplesIf torch_is_installed()
#' points <- rbind(c(0, 0), c(3, 4), c(6, 8))
#' x <- torch_tensor(points)
#'
#' # From each point to its partner
#' nnf_pairwise_distance(x, x + 1)
#'
#' # From each point to one other point, along the axes
#' nn_pairwise_distance(p = 1)(x, torch_tensor(c(1, 1)))
#'
#' nnf_pdist(x)
#' as.vector(dist(points))
#' @seealso [torch_cdist()] to compare every row of one matrix with every row of another, and
#'   [nn_cosine_similarity()] to compare directions.
#' @concept layers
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

#' Cosine similarity
#'
#' @description
#' `nnf_cosine_similarity()` says how far two vectors point the same way, whatever their lengths.
#' For vectors `a` and `b`, it computes `sum(a * b) / (sqrt(sum(a^2)) * sqrt(sum(b^2)))`. That is 1
#' for the same direction, 0 for a right angle and -1 for opposite directions.
#'
#' `nn_cosine_similarity()` makes a module that does the same, and has no parameters.
#'
#' @param x1,x2 Floating-point tensors that broadcast to one shape, such as two matrices.
#' @param dim The dimension that holds the vectors, counted from 1. The default compares each row of
#'   one matrix with the same row of the other. For two plain vectors, use `dim = 1`.
#' @param eps A length below this is raised to it before dividing. So a vector of zeros has a
#'   similarity of 0, and not `NaN`.
#' @return `nnf_cosine_similarity()` returns a floating-point tensor in the inputs' common shape,
#'   less the dimension `dim`. `nn_cosine_similarity()` returns a module, which you call with `x1`
#'   and `x2`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(5, 0), c(0, 2), c(-1, 0)))
#'
#' # Compare each row with one query
#' query <- torch_tensor(rbind(c(1, 0)))
#' nnf_cosine_similarity(x, query)
#'
#' similarity <- nn_cosine_similarity(dim = 1)
#' similarity(torch_tensor(c(1, 1)), torch_tensor(c(1, 0)))
#' @seealso [nn_pairwise_distance()], and [nn_cosine_embedding_loss()] to train on the similarity.
#' @concept layers
#' @export
nn_cosine_similarity <- nn_module(
  "nn_cosine_similarity",
  initialize = function(dim = 2, eps = 1e-08) {
    self$dim <- check_dimension(dim)
    self$eps <- check_number(eps, min = 0)
  },
  forward = function(x1, x2) nnf_cosine_similarity(x1, x2, self$dim, self$eps)
)
