#' Softmax and its relatives
#'
#' These turn the scores along one dimension into probabilities that sum to 1.
#'
#' * `softmax` is `exp(x) / sum(exp(x))`, and `softmin` is the softmax of `-x`.
#' * `log_softmax` is its logarithm, computed without underflow.
#' * `nn_softmax2d()` normalizes the channels of (N, C, H, W) or (C, H, W) images.
#' * `sparsemax` is the probability vector nearest to the scores, so it can hold exact zeros.
#' * `nnf_gumbel_softmax()` draws a differentiable stand-in for a categorical sample.
#'
#' @param input,logits A tensor of scores.
#' @param dim The dimension to normalize. For softmax, softmin and log-softmax, `NULL` warns and
#'   takes dimension 1 of a tensor with 0, 1 or 3 dimensions, and dimension 2 of any other.
#' @param dtype A dtype to convert `input` to first, or `NULL`.
#' @param tau The temperature: the lower it is, the closer samples come to one-hot vectors.
#' @param hard Whether to return one-hot vectors, which carry the gradient of the soft sample.
#' @return A module from `nn_*`; from `nnf_*`, a tensor shaped like the scores.
#' @examplesIf torch_is_installed()
#' scores <- torch_tensor(rbind(c(1, 2, 2.5), c(0, 0, 0)))
#' nnf_softmax(scores, dim = 2)
#' nn_contrib_sparsemax()(scores)
#' @export
nn_softmax <- nn_module(
  "nn_softmax",
  initialize = function(dim) {
    self$dim <- if (!is.null(dim)) check_dimension(dim)
  },
  forward = function(input) nnf_softmax(input, self$dim)
)

#' @rdname nn_softmax
#' @export
nn_softmin <- nn_module(
  "nn_softmin",
  initialize = function(dim) {
    self$dim <- if (!is.null(dim)) check_dimension(dim)
  },
  forward = function(input) nnf_softmin(input, self$dim)
)

#' @rdname nn_softmax
#' @export
nn_log_softmax <- nn_module(
  "nn_log_softmax",
  initialize = function(dim) {
    self$dim <- if (!is.null(dim)) check_dimension(dim)
  },
  forward = function(input) nnf_log_softmax(input, self$dim)
)

#' @rdname nn_softmax
#' @export
nn_softmax2d <- nn_module(
  "nn_softmax2d",
  forward = function(input) {
    shape_of_rank(input, 3:4, "(N, C, H, W) or (C, H, W)")
    nnf_softmax(input, -3L)
  }
)

#' @rdname nn_softmax
#' @export
nn_contrib_sparsemax <- nn_module(
  "nn_contrib_sparsemax",
  initialize = function(dim = -1) {
    self$dim <- check_dimension(dim)
  },
  forward = function(input) nnf_contrib_sparsemax(input, self$dim)
)
