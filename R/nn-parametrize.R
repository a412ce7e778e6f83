#' @rdname nn_utils_register_parametrization
#' @export
nn_utils_register_parametrization <- function(module, tensor_name, parametrization,
                                              unsafe = FALSE) {
  add_parametrization(module, tensor_name, check_module(parametrization), check_flag(unsafe))
}

#' @rdname nn_utils_register_parametrization
#' @export
nn_utils_remove_parametrizations <- function(module, tensor_name, leave_parametrized = TRUE) {
  if (!is_parametrized(check_module(module), check_string(tensor_name))) {
    value_error("`tensor_name` must name a parametrized tensor, not `", tensor_name, "`.")
  }
  remove_chain(module_object(module), tensor_name, check_flag(leave_parametrized))
  invisible(module)
}

#' @rdname nn_utils_register_parametrization
#' @export
nn_utils_is_parametrized <- function(module, tensor_name = NULL) {
  names <- module_private(check_module(module))$parametrized_
  if (is.null(tensor_name)) length(names) > 0L else check_string(tensor_name) %in% names
}

#' @rdname with_cached_parametrizations
#' @export
with_cached_parametrizations <- function(code) {
  if (missing(code)) type_error("`code` is missing. Give the code to run.")
  local_cached_parametrizations()
  code
}

#' @rdname with_cached_parametrizations
#' @export
local_cached_parametrizations <- function(.env = parent.frame()) {
  if (!is.environment(.env)) wrong_type(.env, ".env", "an environment")
  before <- as.list(parametrization_cache)
  restore_on_exit(list2env(before, parametrization_cache), .env)
  parametrization_cache$values <- current_cache() %||% new.env(parent = emptyenv())
  parametrization_cache$is_captured <- is_being_captured()
  invisible()
}

# The tensor that `name` stands for now. `arg` is the argument that gave the name.
tensor_to_parametrize <- function(module, name, arg = "name") {
  check_module(module)
  check_string(name, arg)
  if (is_container(module) || inherits(module, "script_module")) {
    type_error(
      "`module` is a <", class(module)[[1L]], ">, which cannot be parametrized. ",
      "Give one of the layers that it is made of."
    )
  }
  if (!has_tensor(module, name)) {
    own <- c(names(own_state(module_private(module))), module_private(module)$parametrized_)
    value_error(
      "`", arg, "` must name a parameter or a buffer of `module` itself, not `", name, "`.",
      if (length(own) > 0L) paste0(" It has ", keys_text(own), ".")
    )
  }
  if (!is_parametrized(module, name) && exists(name, module_object(module), inherits = FALSE)) {
    value_error("`", name, "` is also the name of a method of `module`. Rename the tensor.")
  }
  is_taken <- !is.null(member_of(module, "parametrizations")) && !nn_utils_is_parametrized(module)
  if (is_taken) value_error("`module` has its own member called `parametrizations`. Rename it.")
  tensor <- member_of(module, name)
  if (!is_dense_tensor(tensor) && !is_meta_tensor(tensor)) {
    value_error("`", name, "` is ", tensor_kind(tensor), ". Only a dense one can be parametrized.")
  }
  tensor
}

add_parametrization <- function(module, name, parametrization, unsafe,
                                tensor = tensor_to_parametrize(module, name, "tensor_name")) {
  force(tensor)
  object <- module_object(module)
  check_no_cycle(object, parametrization, "parametrization")
  module_method(parametrization, "train")(module_private(object)$training_)
  if (is_parametrized(object, name)) {
    if (!unsafe) check_same_kind(with_no_grad(parametrization(tensor)), tensor)
    chain <- chain_of(object, name)
    register_child(module_object(chain), next_child_name(chain), parametrization)
    forget_chain_value(chain)
  } else {
    add_chain(object, name, parametrization, unsafe)
  }
  invisible(module)
}

check_same_kind <- function(result, tensor) {
  if (!is_torch_tensor(result)) {
    type_error("`parametrization` must return a tensor, not ", describe(result), ".")
  }
  if (!is_same_kind(result, tensor)) {
    value_error(
      "`parametrization` turns ", kind_text(tensor), " into ", kind_text(result), ". ",
      "If that is meant, pass `unsafe = TRUE`."
    )
  }
}

add_chain <- function(object, name, parametrization, unsafe) {
  private <- module_private(object)
  registry <- registry_of(private, name)
  tensor <- private[[registry]][[name]]
  originals <- first_originals(parametrization, tensor)
  if (!unsafe) check_same_kind(with_no_grad(call_with(parametrization, unname(originals))), tensor)
  chain <- parametrization_list(list(parametrization))
  chain$training <- private$training_
  persistent <- !name %in% private$non_persistent_buffers_
  suspendInterrupts({
    for (key in names(originals)) {
      original <- tensor_for(originals[[key]], tensor, is_sole = key == "original")
      register_member(module_object(chain), registry, key, original, persistent)
    }
    register_member(object, registry, name, NULL)
    set_chain(object, name, chain)
    bind_parametrized(object, name)
  })
}

# Without an inverse, the tensor is its own original.
first_originals <- function(parametrization, tensor) {
  invert <- module_method(parametrization, "right_inverse")
  value <- if (is.function(invert)) {
    with_no_grad(tryCatch(invert(tensor), not_implemented_error = function(error) tensor))
  } else {
    tensor
  }
  originals <- named_originals(value)
  if (is_torch_tensor(value) && value$dtype != tensor$dtype) {
    value_error("`right_inverse()` must keep the dtype of ", kind_text(tensor), ".")
  }
  originals
}

remove_chain <- function(object, name, leave_parametrized) {
  chain <- chain_of(object, name)
  private <- module_private(chain)
  originals <- originals_of(private)
  key <- names(originals)[[1L]]
  tensor <- originals[[1L]]
  if (leave_parametrized) {
    value <- with_no_grad(chain())
  } else if (key != "original") {
    value_error("`", name, "` has several originals, so `leave_parametrized` must be TRUE.")
  }
  suspendInterrupts({
    if (leave_parametrized) tensor <- tensor_for(value, tensor, is_sole = key == "original")
    unbind_parametrized(object, name)
    set_chain(object, name, NULL)
    persistent <- !key %in% private$non_persistent_buffers_
    register_member(object, registry_of(private, key), name, tensor, persistent)
  })
}

# In a new dict, as a shallow copy of the module shares the old one.
set_chain <- function(object, name, chain) {
  chains <- as.list(module_private(member_of(object, "parametrizations"))$modules_)
  chains[[name]] <- chain
  dict <- if (length(chains) > 0L) nn_module_dict(chains)
  if (!is.null(dict)) dict$training <- module_private(object)$training_
  register_member(object, "modules_", "parametrizations", dict)
}

# PyTorch's older utilities keep their tensors under other keys, such as `weight_g`. `former_keys`
# in a parametrization maps the ends of those to its own.
accept_former_keys <- function(module) {
  hooks <- module_private(module)$other_hooks_$before_load
  if (!any(vapply(hooks, is_stub_of, NA, "nn_module$rename_former_keys"))) {
    add_other_hook(module, "before_load", rename_former_keys)
  }
  invisible(module)
}

rename_former_keys <- entry_point(
  "nn_module$rename_former_keys",
  function(module, state_dict, prefix) {
    for (name in module_private(module)$parametrized_) {
      keys <- member_of(chain_of(module, name)[[1L]], "former_keys")
      former <- sprintf("%s%s%s", prefix, name, names(keys))
      current <- sprintf("%sparametrizations.%s.%s", prefix, name, keys)
      is_renamed <- former %in% names(state_dict) & !current %in% names(state_dict)
      names(state_dict)[match(former[is_renamed], names(state_dict))] <- current[is_renamed]
    }
    state_dict
  }
)
