#' Calling a module with other parameters
#'
#' Runs a module with the given tensors in place of its own, and leaves it as it was. That makes
#' the model a function of its parameters, which [torch_grad()] can differentiate and
#' [torch_vmap()] can run for several sets of them.
#'
#' @param module A module.
#' @param parameters A list of tensors, named as in `module$parameters` or `module$buffers`. The
#'   module uses its own tensor for a name that is left out. One that it holds under several names
#'   is replaced under all of them.
#' @param ... The arguments of the module's `forward`.
#' @return What the module gives.
#' @examplesIf torch_is_installed()
#' model <- nn_linear(3, 1)
#' loss <- function(parameters, x, y) nnf_mse_loss(nn_functional_call(model, parameters, x), y)
#' per_sample <- torch_vmap(torch_grad(loss), in_dims = list(NULL, 1, 1))
#' gradients <- with_no_grad(per_sample(model$parameters, torch_randn(8, 3), torch_randn(8, 1)))
#' gradients$weight$shape
#' @export
nn_functional_call <- function(module, parameters, ...) {
  check_module(module)
  check_replacements(parameters)
  # They may use the module as it is.
  list(...)
  swaps <- planned_swaps(module, parameters)
  restore_on_exit(for (swap in swaps) put_in_registry(swap, swap$before))
  for (swap in swaps) put_in_registry(swap, swap$after)
  as_callable(module)(...)
}

check_replacements <- function(parameters) {
  if (!is.list(parameters) || length(parameters) > 0L && !rlang::is_named(parameters)) {
    wrong_type(parameters, "parameters", "a named list of tensors")
  }
  for (name in names(parameters)) check_tensor(parameters[[name]], paste0("parameters$", name))
  if (anyDuplicated(names(parameters))) {
    twice <- names(parameters)[[anyDuplicated(names(parameters))]]
    value_error("`parameters` has two tensors named `", twice, "`. Give one.")
  }
}

put_in_registry <- function(swap, tensors) swap$private[[swap$registry]][names(tensors)] <- tensors

# For each registry that changes: its module's `private`, and its tensors `before` and `after`.
planned_swaps <- function(module, parameters) {
  modules <- module_paths(module)
  prefixes <- paste0(names(modules), c("", ".")[nzchar(names(modules)) + 1L])
  swaps <- list()
  for (i in seq_along(modules)) {
    private <- module_private(modules[[i]])
    for (registry in c("parameters_", "buffers_")) {
      before <- private[[registry]]
      if (length(before) == 0L) next
      swaps[[length(swaps) + 1L]] <- list(
        private = private, registry = registry, before = before,
        paths = paste0(prefixes[[i]], names(before))
      )
    }
  }
  sources <- replacement_positions(swaps, parameters)
  counts <- vapply(swaps, function(swap) length(swap$paths), 0L)
  Map(swaps, split(sources, rep(seq_along(swaps), counts)), f = function(swap, sources) {
    swap$before <- swap$before[!is.na(sources)]
    swap$after <- stats::setNames(parameters[sources[!is.na(sources)]], names(swap$before))
    swap
  })
}

# For each tensor in `swaps`, which of `parameters` takes its place, or NA.
replacement_positions <- function(swaps, parameters) {
  paths <- unlist(lapply(swaps, `[[`, "paths"))
  addresses <- tensor_addresses(unlist(lapply(swaps, `[[`, "before")))
  replaced <- addresses[match(names(parameters), paths)]
  if (anyNA(replaced)) {
    value_error(
      "The module has no parameter or buffer `", names(parameters)[is.na(replaced)][[1L]], "`. ",
      "Name `parameters` as in `module$parameters`."
    )
  }
  given <- tensor_addresses(parameters)
  first <- match(replaced, replaced)
  if (any(given != given[first])) {
    clash <- which(given != given[first])[[1L]]
    value_error(
      "`", names(parameters)[[first[[clash]]]], "` and `", names(parameters)[[clash]],
      "` are one tensor in the module, but two in `parameters`. Give only one of them."
    )
  }
  match(addresses, replaced)
}
