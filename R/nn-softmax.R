#' @rdname nn_softmax
#' @export
nn_softmax <- nn_module(
  "nn_softmax",
  initialize = function(dim) {
    self$dim <- if (!missing(dim) && !is.null(dim)) check_dimension(dim)
  },
  forward = function(input) nnf_softmax(input, self$dim)
)

#' @rdname nn_softmax
#' @export
nn_softmin <- nn_module(
  "nn_softmin",
  initialize = function(dim) {
    self$dim <- if (!missing(dim) && !is.null(dim)) check_dimension(dim)
  },
  forward = function(input) nnf_softmin(input, self$dim)
)

#' @rdname nn_softmax
#' @export
nn_log_softmax <- nn_module(
  "nn_log_softmax",
  initialize = function(dim) {
    self$dim <- if (!missing(dim) && !is.null(dim)) check_dimension(dim)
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

#' @rdname nn_contrib_sparsemax
#' @export
nn_contrib_sparsemax <- nn_module(
  "nn_contrib_sparsemax",
  initialize = function(dim = -1) {
    self$dim <- check_dimension(dim)
  },
  forward = function(input) nnf_contrib_sparsemax(input, self$dim)
)
