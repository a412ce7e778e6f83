#' Call a module with other parameters
#'
#' @description
#' `nn_functional_call()` runs a module once with the tensors that you give in place of its own.
#' Afterwards the module has its own tensors again.
#'
#' This makes a model a function of its parameters. [torch_grad()] can then differentiate it, and
#' [torch_vmap()] can run it for several sets of parameters at once.
#'
#' @param module A module.
#' @param parameters A list of tensors, named as in `module$parameters` or `module$buffers`. For a
#'   name that you leave out, the module uses its own tensor. A tensor that the module holds under
#'   several names is replaced under all of them.
#' @param ... The arguments to call the module with.
#' @return What the module returns. Gradients flow back to the tensors in `parameters`.
#' @examplesIf torch_is_installed()
#' model <- nn_linear(3, 1)
#'
#' # With weights of 1 and a bias of 0, the layer adds its inputs up
#' ones <- list(weight = torch_ones(1, 3), bias = torch_zeros(1))
#' nn_functional_call(model, ones, torch_tensor(c(1, 2, 3)))
#'
#' # A separate gradient for each of 8 observations
#' loss <- function(parameters, x, y) {
#'   nnf_mse_loss(nn_functional_call(model, parameters, x), y)
#' }
#' per_sample <- torch_vmap(torch_grad(loss), in_dims = list(NULL, 1, 1))
#' x <- torch_randn(8, 3)
#' y <- torch_randn(8, 1)
#' gradients <- with_no_grad(per_sample(model$parameters, x, y))
#' gradients$weight$shape
#' @seealso `vignette("transforms", package = "torch")`
#' @concept modules
#' @export
nn_functional_call <- function(module, parameters, ...) {
  check_module(module)
  check_replacements(parameters)
  # They may use the module as it is.
  list(...)
  swaps <- planned_swaps(filled_registries(module, ""), parameters)
  restore_on_exit(for (swap in swaps) put_in_registry(swap, swap$tensors))
  for (swap in swaps) put_in_registry(swap, swap$replacements)
  as_callable(module)(...)
}

check_replacements <- function(parameters) {
  if (!is.list(parameters) || length(parameters) > 0L && !rlang::is_named(parameters)) {
    wrong_type(parameters, "parameters", "a named list of tensors")
  }
  for (i in seq_along(parameters)) {
    check_tensor(parameters[[i]], paste0("parameters$", names(parameters)[[i]]))
  }
}

# Each list of parameters or buffers in the tree: its `private`, `registry`, `tensors` and `paths`.
filled_registries <- function(module, prefix) {
  private <- module_private(module)
  found <- list()
  for (registry in c("parameters_", "buffers_")) {
    tensors <- private[[registry]]
    if (length(tensors) == 0L) next
    paths <- paste0(prefix, names(tensors))
    found[[length(found) + 1L]] <-
      list(private = private, registry = registry, tensors = tensors, paths = paths)
  }
  children <- private$modules_
  for (i in seq_along(children)) {
    inner <- filled_registries(children[[i]], paste0(prefix, names(children)[[i]], "."))
    found[length(found) + seq_along(inner)] <- inner
  }
  found
}

# `registries` with only the tensors that change, and their `replacements`.
planned_swaps <- function(registries, parameters) {
  paths <- unlist(lapply(registries, `[[`, "paths"))
  sources <- replacement_positions(paths, tensor_addresses(tensors_within(registries)), parameters)
  done <- 0L
  lapply(registries, function(swap) {
    own <- sources[done + seq_along(swap$paths)]
    done <<- done + length(own)
    swap$tensors <- swap$tensors[!is.na(own)]
    swap$replacements <- parameters[own[!is.na(own)]]
    swap
  })
}

put_in_registry <- function(swap, tensors) {
  swap$private[[swap$registry]][names(swap$tensors)] <- tensors
}

# For each of the module's tensors, which of `parameters` takes its place, or NA.
replacement_positions <- function(paths, addresses, parameters) {
  replaced <- addresses[match(names(parameters), paths)]
  if (anyNA(replaced)) {
    value_error(
      "The module has no parameter or buffer `", names(parameters)[is.na(replaced)][[1L]], "`. ",
      "Name `parameters` as in `module$parameters`."
    )
  }
  for (i in which(duplicated(replaced))) {
    first <- match(replaced[[i]], replaced)
    if (tensor_address(parameters[[i]]) != tensor_address(parameters[[first]])) {
      value_error(
        "`", names(parameters)[[first]], "` and `", names(parameters)[[i]], "` are one tensor in ",
        "the module, but two in `parameters`. Give only one of them."
      )
    }
  }
  match(addresses, replaced)
}
