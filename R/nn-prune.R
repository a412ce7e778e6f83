#' @rdname nn_utils_prune_l1_unstructured
#' @export
nn_utils_prune_l1_unstructured <- function(module, name, amount, importance_scores = NULL) {
  prune_elements(list(pruning_target(module, name, importance_scores)), amount, at_random = FALSE)
  invisible(module)
}

#' @rdname nn_utils_prune_l1_unstructured
#' @export
nn_utils_prune_random_unstructured <- function(module, name, amount) {
  prune_elements(list(pruning_target(module, name)), amount, at_random = TRUE)
  invisible(module)
}

#' @rdname nn_utils_prune_l1_unstructured
#' @export
nn_utils_prune_global_unstructured <- function(parameters, pruning_method = "l1", amount,
                                               importance_scores = NULL) {
  at_random <- check_choice(pruning_method, c("l1", "random")) == "random"
  is_pair <- function(x) is.list(x) && length(x) == 2L && is_nn_module(x[[1L]])
  if (!is.list(parameters) || length(parameters) == 0L || !all(vapply(parameters, is_pair, NA))) {
    wrong_type(parameters, "parameters", "a list of pairs, each `list(module, name)`")
  }
  scores <- importance_scores %||% vector("list", length(parameters))
  if (!is.list(scores) || length(scores) != length(parameters)) {
    wrong_type(scores, "importance_scores", "a list with a tensor for each of `parameters`")
  }
  targets <- Map(function(pair, x) pruning_target(pair[[1L]], pair[[2L]], x), parameters, scores)
  prune_elements(unname(targets), amount, at_random)
  invisible(parameters)
}

#' @rdname nn_utils_prune_ln_structured
#' @export
nn_utils_prune_ln_structured <- function(module, name, amount, n, dim, importance_scores = NULL) {
  check_number(n)
  prune_slices(pruning_target(module, name, importance_scores), amount, dim, function(slices) {
    aten("linalg_vector_norm", slices, n, 1L)
  })
}

#' @rdname nn_utils_prune_ln_structured
#' @export
nn_utils_prune_random_structured <- function(module, name, amount, dim) {
  prune_slices(pruning_target(module, name), amount, dim, function(slices) {
    torch_rand(slices$shape[[1L]], device = slices$device)
  })
}

#' @rdname nn_utils_prune_custom_from_mask
#' @export
nn_utils_prune_custom_from_mask <- function(module, name, mask) {
  target <- pruning_target(module, name)
  check_exact_shape(mask, target$kept$shape, "mask")
  apply_mask(target, without_history(mask)$to(device = target$kept$device))
}

#' @rdname nn_utils_prune_custom_from_mask
#' @export
nn_utils_prune_identity <- function(module, name) {
  target <- pruning_target(module, name)
  apply_mask(target, target$kept)
}

#' @rdname nn_utils_prune_custom_from_mask
#' @export
nn_utils_prune_is_pruned <- function(module) {
  any(vapply(module_tree(check_module(module)), inherits, NA, "nn_pruning_mask"))
}

pruning_mask <- nn_module(
  "nn_pruning_mask",
  former_keys = c(`_orig` = "original", `_mask` = "0.mask"),
  initialize = function(mask) self$mask <- nn_buffer(mask),
  forward = function(x) aten("mul", x, self$mask),
  right_inverse = function(value) value
)

# `masker` is the parametrization of an earlier pruning, or NULL, and `kept` is what that has left.
pruning_target <- function(module, name, scores = NULL) {
  tensor <- without_history(weight_to_parametrize(module, name, rank = 0L))
  if (!is.null(scores)) check_exact_shape(scores, tensor$shape, "importance_scores")
  chain <- if (is_parametrized(module, name)) as.list(chain_of(module, name))
  masker <- Find(function(x) inherits(x, "nn_pruning_mask"), utils::tail(chain, 1L))
  list(
    module = module, name = name, masker = masker, dtype = tensor$dtype,
    kept = aten("_to_copy", masker$mask %||% aten("ones_like", tensor), dtype = torch_bool()),
    magnitudes = aten("abs", without_history(scores %||% tensor))$to(device = tensor$device)
  )
}

apply_mask <- function(target, mask) {
  mask <- aten("_to_copy", mask, dtype = target$dtype)
  if (is.null(target$masker)) {
    add_parametrization(target$module, target$name, pruning_mask(mask), unsafe = TRUE)
  } else {
    target$masker$mask <- target$masker$mask * mask
    forget_chain_value(chain_of(target$module, target$name))
  }
  accept_former_keys(target$module)
}

prune_elements <- function(targets, amount, at_random) {
  joined <- function(part) aten("cat", lapply(targets, function(x) aten("reshape", x[[part]], -1L)))
  scores <- joined("magnitudes")
  if (at_random) scores <- aten("rand_like", scores)
  sizes <- vapply(targets, function(target) target$kept$numel(), 0)
  masks <- aten("split_with_sizes", without_lowest(joined("kept"), scores, amount), sizes)
  Map(function(target, mask) apply_mask(target, mask$view_as(target$kept)), targets, masks)
}

# `score(slices)` gives a number for each row of a matrix.
prune_slices <- function(target, amount, dim, score) {
  shape <- target$kept$shape
  if (length(shape) < 2L) {
    value_error("`", target$name, "` needs two dimensions to have slices. Prune its elements.")
  }
  dim <- along(seq_along(shape), dim)
  kept <- aten("any", outputs_by_inputs(target$kept, dim), 1L)
  kept <- without_lowest(kept, score(outputs_by_inputs(target$magnitudes, dim)), amount)
  apply_mask(target, kept$view(replace(shape, -dim, 1L))$expand(shape)$contiguous())
}

# The flags `kept`, less the `amount` of them that have the lowest scores.
without_lowest <- function(kept, scores, amount) {
  candidates <- aten("reshape", aten("nonzero", kept), -1L)
  available <- candidates$numel()
  if (check_number(amount, min = 0) >= 1) check_whole_number(amount, max = available)
  count <- if (amount < 1) round(amount * available) else amount
  lowest <- aten("topk", aten("index_select", scores, 0L, candidates), count, 0L, FALSE)[[2L]]
  aten("index_fill", kept, 0L, aten("index_select", candidates, 0L, lowest), FALSE)
}
