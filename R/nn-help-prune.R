#' Prune single weights
#'
#' @description
#' Pruning sets some elements of a weight to 0, and holds them there in further training.
#' *Unstructured* pruning chooses single elements, wherever they are.
#'
#' * `nn_utils_prune_l1_unstructured()` prunes those with the smallest absolute values.
#' * `nn_utils_prune_random_unstructured()` prunes at random.
#' * `nn_utils_prune_global_unstructured()` chooses among several tensors at once. So one layer may
#'   lose a larger share than another.
#'
#' @section How pruning works:
#' The module gets a *mask* of zeros and ones, and multiplies the tensor by it at each read. That is
#' a [parametrization][nn_utils_register_parametrization]. The zeros are still stored and computed
#' with, so pruning alone makes a model neither smaller nor faster.
#'
#' Pruning again chooses among what is left. So pruning half, twice, leaves a quarter.
#'
#' [nn_utils_remove_parametrizations()] writes the zeros into the tensor and drops the mask. Further
#' training can then change them.
#'
#' @param module A module, which is changed in place.
#' @param name The name of a floating-point parameter or buffer of `module` itself, such as
#'   `"weight"`.
#' @param amount How much to prune. A number below 1 is a share of the elements that are left,
#'   rounded to a whole count. A whole number from 1 is a count, so 1 prunes one element and not
#'   all.
#' @param importance_scores A tensor in the shape of the pruned one. Its absolute values then decide
#'   what is pruned, in place of the tensor's own. For global pruning, give a list with a tensor for
#'   each pair in `parameters`.
#' @param parameters The tensors to prune, as a list of pairs. Each pair is `list(module, name)`.
#' @param pruning_method `"l1"` to prune the smallest absolute values, or `"random"`.
#' @return `module`, invisibly. `nn_utils_prune_global_unstructured()` returns `parameters`,
#'   invisibly. The pruned tensors keep their shapes and dtypes.
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(3, 2, bias = FALSE)
#' nn_utils_vector_to_parameters(c(1, -5, 2, 6, -3, 4), layer$parameters)
#' nn_utils_prune_l1_unstructured(layer, "weight", amount = 0.5)
#' layer$weight
#'
#' # One more, at random
#' nn_utils_prune_random_unstructured(layer, "weight", amount = 1)
#' layer$weight
#'
#' # Half of the 40 weights of two layers together
#' net <- nn_sequential(nn_linear(8, 4), nn_relu(), nn_linear(4, 2))
#' weights <- list(list(net[[1]], "weight"), list(net[[3]], "weight"))
#' nn_utils_prune_global_unstructured(weights, amount = 0.5)
#' sum(net[[1]]$weight == 0)
#' sum(net[[3]]$weight == 0)
#' @seealso [nn_utils_prune_ln_structured()] to prune whole rows or channels, and
#'   [nn_utils_prune_identity()] to load a pruned model.
#' @concept weights
#' @name nn_utils_prune_l1_unstructured
NULL

#' Prune whole rows, columns or channels
#'
#' @description
#' *Structured* pruning sets whole slices of a weight to 0, and holds them there in further
#'   training. For a linear layer or a convolution, a slice along dimension 1 holds the weights of
#'   one output. A slice along dimension 2 holds those of one input. The bias is not pruned with
#'   them.
#'
#' * `nn_utils_prune_ln_structured()` prunes the slices with the smallest norm,
#'   `sum(abs(slice)^n)^(1 / n)`.
#' * `nn_utils_prune_random_structured()` prunes slices at random.
#'
#' @inheritSection nn_utils_prune_l1_unstructured How pruning works
#' @param name The name of a floating-point parameter or buffer of `module` itself, with at least
#'   two dimensions.
#' @param amount How much to prune. A number below 1 is a share of the slices that are left, rounded
#'   to a whole count. A whole number from 1 is a count of slices.
#' @param n The order of the norm. 1 sums the absolute values, 2 is the Euclidean length, and `Inf`
#'   takes the largest absolute value.
#' @param dim The dimension along which to prune, counted from 1. For a matrix, 1 prunes rows and 2
#'   prunes columns.
#' @param importance_scores A tensor in the shape of the pruned one. The norms of its slices then
#'   decide what is pruned.
#' @inheritParams nn_utils_prune_l1_unstructured
#' @return `module`, invisibly. The pruned tensor keeps its shape and dtype.
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(3, 2, bias = FALSE)
#' nn_utils_vector_to_parameters(c(1, 2, 3, 4, 5, 6), layer$parameters)
#'
#' # The row with the smaller norm
#' nn_utils_prune_ln_structured(layer, "weight", amount = 1, n = 2, dim = 1)
#' layer$weight
#'
#' # And a column at random
#' nn_utils_prune_random_structured(layer, "weight", amount = 1, dim = 2)
#' layer$weight
#' @seealso [nn_utils_prune_l1_unstructured()] to prune single elements.
#' @concept weights
#' @name nn_utils_prune_ln_structured
NULL

#' Prune with your own mask, or load a pruned model
#'
#' @description
#' * `nn_utils_prune_custom_from_mask()` holds the elements that you choose at 0. Elements that were
#'   pruned before stay pruned.
#' * `nn_utils_prune_identity()` adds a mask that prunes nothing. A pruned model's
#'   [state dict][nn_module_methods] holds masks, and a new model needs a place for them. So call
#'   this on each tensor that was pruned, and then load the state dict. It may also come from
#'   PyTorch.
#' * `nn_utils_prune_is_pruned()` says whether a module, or any module inside it, has a mask.
#'
#' @inheritSection nn_utils_prune_l1_unstructured How pruning works
#' @param mask A tensor in the shape of the pruned one. It has 1 or `TRUE` for each element to keep,
#'   and 0 or `FALSE` for each to prune.
#' @inheritParams nn_utils_prune_l1_unstructured
#' @return `nn_utils_prune_is_pruned()` returns `TRUE` or `FALSE`. The others return `module`,
#'   invisibly.
#' @examplesIf torch_is_installed()
#' # Let each output see only the inputs up to its own position
#' layer <- nn_linear(3, 3)
#' nn_utils_prune_is_pruned(layer)
#' nn_utils_prune_custom_from_mask(layer, "weight", mask = torch_ones(3, 3)$tril())
#' layer$weight
#' nn_utils_prune_is_pruned(layer)
#'
#' # Load the pruned layer into a new one
#' restored <- nn_linear(3, 3)
#' nn_utils_prune_identity(restored, "weight")
#' restored$load_state_dict(layer$state_dict())
#' torch_equal(restored$weight, layer$weight)
#' @seealso [nn_utils_prune_l1_unstructured()] and [nn_utils_prune_ln_structured()], which choose
#'   the mask for you.
#' @concept weights
#' @name nn_utils_prune_custom_from_mask
NULL
