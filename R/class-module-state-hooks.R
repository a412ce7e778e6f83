#' Hooks on state dicts
#'
#' These hooks adapt what `$state_dict()` gives and what `$load_state_dict()` takes, also when the
#' module is part of a larger one. `prefix` is then the start of its keys, such as `"encoder."`.
#'
#' | Registered by | Called as | When |
#' |---|---|---|
#' | `nn_register_state_dict_pre_hook()` | `hook(module, prefix)` | Before its entries are read |
#' | `nn_register_state_dict_post_hook()` | `hook(module, state_dict, prefix)` | After that |
#' | `nn_register_load_state_dict_pre_hook()` | `hook(module, state_dict, prefix)` | Before a load |
#' | `nn_register_load_state_dict_post_hook()` | `hook(module, incompatible_keys)` | After a load |
#'
#' The two that get a `state_dict` may return a new one, and `NULL` or an invisible value changes
#' nothing. The first of them gets the entries of the module and its descendants, and the second all
#' that is to be loaded. `incompatible_keys` is a list of `missing_keys` and `unexpected_keys`.
#'
#' @section Other state:
#' A class can keep any R value in its state dicts, under the key `_extra_state`. Give it the
#' methods `get_extra_state()`, which returns the value, and `set_extra_state(state)`.
#'
#' @inheritParams nn_register_forward_hook
#' @return A handle, invisibly, whose `$remove()` takes the hook away.
#' @examplesIf torch_is_installed()
#' norm <- nn_layer_norm(2)
#' nn_register_load_state_dict_pre_hook(norm, function(module, state_dict, prefix) {
#'   names(state_dict)[names(state_dict) == paste0(prefix, "gamma")] <- paste0(prefix, "weight")
#'   state_dict
#' })
#' norm$load_state_dict(list(gamma = torch_tensor(c(2, 3)), bias = torch_zeros(2)))
#' norm$weight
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
