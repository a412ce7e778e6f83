#' @rdname nn_softmax
#' @export
nnf_softmax <- function(input, dim, dtype = NULL) {
  aten("softmax.int", input, softmax_dim(input, dim), dtype)
}

#' @rdname nn_softmax
#' @export
nnf_softmin <- function(input, dim, dtype = NULL) {
  # An unsigned integer has no negative.
  if (!is.null(dtype)) input <- aten("to.dtype", input, dtype)
  aten("softmax.int", aten("neg", input), softmax_dim(input, dim), dtype)
}

#' @rdname nn_softmax
#' @export
nnf_log_softmax <- function(input, dim = NULL, dtype = NULL) {
  aten("log_softmax.int", input, softmax_dim(input, dim), dtype)
}

#' @rdname nnf_gumbel_softmax
#' @export
nnf_gumbel_softmax <- function(logits, tau = 1, hard = FALSE, dim = -1) {
  logits <- as_operand(logits)
  if (!is_torch_tensor(tau)) check_positive_number(tau)
  dim <- from_1_based(dim, "dim")
  # Minus the logarithm of an exponential variable is a Gumbel variable.
  noise <- aten("log", aten("exponential_", room_for_draws(logits$shape, logits)))
  soft <- aten("softmax.int", aten("div", aten("sub", logits, noise), tau), dim)
  if (!check_flag(hard)) {
    return(soft)
  }
  winner <- aten("argmax", soft, dim, TRUE)
  one_hot <- aten("scatter_.value", aten("zeros_like", soft), dim, winner, 1)
  aten("add", one_hot, aten("sub", soft, aten("detach", soft)))
}

#' @rdname nn_contrib_sparsemax
#' @export
nnf_contrib_sparsemax <- function(input, dim = -1) {
  input <- as_operand(input)
  dim <- from_1_based(dim, "dim")
  # A shift changes nothing but keeps the sums small.
  scores <- aten("sub", input, aten("amax", aten("detach", input), dim, TRUE))
  sorted <- aten("sort", scores, dim = dim, descending = TRUE)[[1L]]
  # The level to subtract if exactly the k best scores stay positive, for each k.
  ranks <- aten("cumsum", aten("ones_like", sorted), dim)
  levels <- aten("div", aten("sub", aten("cumsum", sorted, dim), 1L), ranks)
  kept <- aten("sum.dim_IntList", aten("gt", sorted, levels), dim, TRUE)
  # No score is kept only where there is a NaN, which then spreads to the result.
  last_kept <- aten("clamp_min", aten("sub", kept, 1L), 0L)
  aten("relu", aten("sub", scores, aten("gather", levels, dim, last_kept)))
}

# The 0-based dimension to normalize. luz leaves `dim` out when it scores logits.
softmax_dim <- function(input, dim) {
  if (missing(dim) || is.null(dim)) {
    dim <- if (as_operand(input)$ndim %in% c(0L, 1L, 3L)) 1L else 2L
    raise_warning(
      "No `dim` was given, so dimension ", dim, " is normalized. Pass the one that you mean.",
      class = "implicit_dim_warning"
    )
  }
  from_1_based(dim, "dim")
}
