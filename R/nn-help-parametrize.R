#' Compute a module's weight from another tensor
#'
#' @description
#' Suppose that a weight must stay positive. You can let the optimizer change an unconstrained
#' tensor, and use `exp()` of that as the weight. Such a rule is a *parametrization*, and the tensor
#' behind it is the *original*. It can also keep a weight symmetric, or add a learned change to a
#' frozen one.
#'
#' * `nn_utils_register_parametrization()` adds a rule to a module. From then on, each read of the
#'   tensor, such as `module$weight`, gives `parametrization(original)`.
#' * `nn_utils_remove_parametrizations()` removes all the rules of one tensor, and makes it an
#'   ordinary parameter or buffer again.
#' * `nn_utils_is_parametrized()` says whether there is a rule.
#'
#' @details
#' The original is at `module$parametrizations[[tensor_name]]$original`. It takes the place of the
#' tensor in `$parameters` and in the state dict, under the same key as in PyTorch. If you register
#' a second rule for the same tensor, it is applied to the result of the first.
#'
#' The original is the same R object that the weight was, so an optimizer that has it goes on
#' working. If the rule brings new parameters, make the optimizer after you register it.
#'
#' Initialize the tensor before you register a rule. Changing the computed tensor in place is an
#' error, and that is what `nn_init_*()` and `$reset_parameters()` would do.
#'
#' @section Setting the value:
#' By default, the old weight becomes the original, so registering a rule changes the weight. To
#' avoid that, give the rule a method `right_inverse(value)`. It returns an original from which
#' `forward()` computes `value`. It is called when you register the tensor's first rule, and
#' whenever you assign, as in `module$weight <- value`.
#'
#' `right_inverse()` may return a list of tensors. They are stored as `original0`, `original1` and
#' so on, and `forward()` takes one argument for each. Only a tensor's first rule can do that.
#'
#' @param module A module, which is changed in place. For a container such as [nn_sequential()],
#'   give one of its layers.
#' @param tensor_name The name of a parameter or buffer of `module` itself, such as `"weight"`. For
#'   `nn_utils_is_parametrized()`, `NULL` asks whether any of them has a rule.
#' @param parametrization A module whose `forward()` takes the original and returns the tensor to
#'   use.
#' @param unsafe If `TRUE`, the rule may change the shape or the dtype of the tensor. Otherwise that
#'   is an error.
#' @param leave_parametrized If `TRUE`, the tensor keeps its computed value. If `FALSE`, it gets the
#'   value of the original, which works only if there is just one.
#' @return `nn_utils_is_parametrized()` returns `TRUE` or `FALSE`. The others return `module`,
#'   invisibly.
#' @examplesIf torch_is_installed()
#' symmetric <- nn_module(forward = function(x) x$triu() + x$triu(1)$t())
#' layer <- nn_linear(3, 3)
#' nn_utils_register_parametrization(layer, "weight", symmetric())
#' layer$weight
#' names(layer$parameters)
#' nn_utils_is_parametrized(layer)
#'
#' # The weight keeps its value, but training would no longer keep it symmetric
#' nn_utils_remove_parametrizations(layer, "weight")
#' names(layer$parameters)
#'
#' # With a right inverse, you can assign a value
#' positive <- nn_module(
#'   forward = function(x) exp(x),
#'   right_inverse = function(value) log(value)
#' )
#' layer <- nn_linear(2, 1)
#' nn_init_ones_(layer$weight)
#' nn_utils_register_parametrization(layer, "weight", positive())
#' layer$weight <- torch_tensor(rbind(c(1, 10)))
#' layer$parametrizations$weight$original
#' @seealso [nn_utils_spectral_norm()], [nn_utils_parametrized_weight_norm()],
#'   [nn_utils_orthogonal()] and [nn_utils_prune_l1_unstructured()] for ready-made rules.
#'   [with_cached_parametrizations()] avoids computing a tensor again at each read.
#' @concept weights
#' @name nn_utils_register_parametrization
NULL

#' Compute each parametrized tensor only once
#'
#' @description
#' A [parametrized][nn_utils_register_parametrization] weight is computed again each time it is
#' read. That is wasteful if one forward pass calls a layer many times, as a recurrent network does.
#' With caching, the first result is kept and used again.
#'
#' * `with_cached_parametrizations()` caches while it runs `code`.
#' * `local_cached_parametrizations()` caches until the function that calls it returns.
#'
#' A tensor is still computed again if one of the parameters behind it has changed.
#'
#' @param code The code to run, usually one forward pass.
#' @param .env The environment of the function at whose end the caching stops.
#' @return `with_cached_parametrizations()` returns the value of `code`.
#'   `local_cached_parametrizations()` returns `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' doubled <- nn_module(forward = function(x) {
#'   cat("computing the weight\n")
#'   2 * x
#' })
#' layer <- nn_linear(2, 2)
#' nn_utils_register_parametrization(layer, "weight", doubled())
#' x <- torch_ones(2)
#'
#' # Once for each call of the layer
#' y <- layer(layer(x))
#'
#' # Once in all
#' y <- with_cached_parametrizations(layer(layer(x)))
#'
#' run_steps <- function(x, steps) {
#'   local_cached_parametrizations()
#'   for (step in seq_len(steps)) x <- layer(x)
#'   x
#' }
#' y <- run_steps(x, steps = 5)
#' @seealso [nn_utils_register_parametrization()]
#' @concept weights
#' @name with_cached_parametrizations
NULL
