#' Run a function when a module's weights are read or loaded
#'
#' @description
#' A state dict is the named list of tensors that a module's `$state_dict()` gives and its
#' `$load_state_dict()` takes. These hooks let you adapt it, for example to load weights that were
#' saved under older names.
#'
#' * `nn_register_state_dict_pre_hook()` adds a hook that is called as `hook(module, prefix)`,
#'   before `$state_dict()` reads the module's tensors.
#' * `nn_register_state_dict_post_hook()` adds one that is called as
#'   `hook(module, state_dict, prefix)`, after that. It gets the entries of the module and its
#'   descendants.
#' * `nn_register_load_state_dict_pre_hook()` adds one that is called as
#'   `hook(module, state_dict, prefix)`, before a load. It gets everything that is to be loaded.
#' * `nn_register_load_state_dict_post_hook()` adds one that is called as
#'   `hook(module, incompatible_keys)`, after a load. `incompatible_keys` is a list of two character
#'   vectors: `missing_keys` has the names that were not given, and `unexpected_keys` has those that
#'   were not used.
#'
#' A hook that gets a `state_dict` may return a new one. `NULL` or an invisible value changes
#' nothing.
#'
#' The hooks also run when the module is part of a larger one. `prefix` is then the start of its
#' names in the state dict, such as `"encoder."`. Otherwise it is `""`.
#'
#' @section Keeping other values in a state dict:
#' A module can keep any R value in its state dict, under the name `_extra_state`. Give its class
#' two methods: `get_extra_state()`, which returns the value, and `set_extra_state(state)`, which
#' takes it back.
#'
#' @param module A module.
#' @param hook A function that takes the arguments shown above, in that order.
#' @return A handle, invisibly. Its method `$remove()` takes the hook away.
#' @examplesIf torch_is_installed()
#' norm <- nn_layer_norm(2)
#'
#' # Load weights in which `weight` was called `gamma`
#' nn_register_load_state_dict_pre_hook(norm, function(module, state_dict, prefix) {
#'   is_old <- names(state_dict) == paste0(prefix, "gamma")
#'   names(state_dict)[is_old] <- paste0(prefix, "weight")
#'   state_dict
#' })
#' nn_register_load_state_dict_post_hook(norm, function(module, incompatible_keys) {
#'   cat("Loaded, with", length(incompatible_keys$missing_keys), "entries missing\n")
#' })
#' norm$load_state_dict(list(gamma = torch_tensor(c(2, 3)), bias = torch_zeros(2)))
#' norm$weight
#'
#' # Hand the weights out in half precision
#' nn_register_state_dict_pre_hook(norm, function(module, prefix) cat("Reading\n"))
#' nn_register_state_dict_post_hook(norm, function(module, state_dict, prefix) {
#'   lapply(state_dict, function(x) x$to(dtype = torch_half()))
#' })
#' norm$state_dict()$weight$dtype
#' @seealso [nn_module_methods] for `$state_dict()` and `$load_state_dict()`.
#' @concept modules
#' @export
nn_register_state_dict_pre_hook <- function(module, hook) {
  add_state_hook(module, "before_state", hook, c("module", "prefix"))
}

#' @rdname nn_register_state_dict_pre_hook
#' @export
nn_register_state_dict_post_hook <- function(module, hook) {
  add_state_hook(module, "after_state", hook, c("module", "state_dict", "prefix"))
}

#' @rdname nn_register_state_dict_pre_hook
#' @export
nn_register_load_state_dict_pre_hook <- function(module, hook) {
  add_state_hook(module, "before_load", hook, c("module", "state_dict", "prefix"))
}

#' @rdname nn_register_state_dict_pre_hook
#' @export
nn_register_load_state_dict_post_hook <- function(module, hook) {
  add_state_hook(module, "after_load", hook, c("module", "incompatible_keys"))
}

add_state_hook <- function(module, when, hook, arguments) {
  add_other_hook(state_holder(check_module(module)), when, check_hook(hook, arguments))
}

state_from_hooks <- function(hooks, module, state_dict, prefix) {
  for (hook in hooks) {
    changed <- value_from_hook(hook, hook(as_callable(module), state_dict, prefix), "state dict")
    if (!is.null(changed)) state_dict <- check_state_dict(changed, "hook()")
  }
  state_dict
}

extra_state <- function(object) {
  get <- .subset2(object, "get_extra_state")
  if (is.function(get)) list(`_extra_state` = get())
}

# As own_state_step(), or NULL.
extra_state_step <- function(place, state_dict, load) {
  set <- module_method(place$module, "set_extra_state")
  if (!is.function(set)) {
    return(NULL)
  }
  key <- paste0(place$prefix, "_extra_state")
  is_given <- key %in% names(state_dict)
  if (!is_given && !load$allows_missing) missing_key_error(key, state_dict)
  list(keys = key, commit = if (is_given) function() set(state_dict[[key]]))
}
