# The members that a module computes at each read: see nn_utils_register_parametrization(). Each is
# an active binding, whose name is in `private$parametrized_` and whose chain of parametrizations is
# the child `parametrizations$<name>`.

is_parametrized <- function(module, name) name %in% module_private(module)$parametrized_

chain_of <- function(module, name) {
  member_of(member_of(module, "parametrizations"), name) %||% value_error(
    "`", name, "` has lost its entry in `$parametrizations`. ",
    "Use `nn_utils_remove_parametrizations()` to take one away."
  )
}

parametrized_member <- entry_point("nn_module$parametrized", function(value, name) {
  chain <- chain_of(self, name)
  if (missing(value)) {
    as_read_only(chain_value(chain), name)
  } else {
    set_chain_value(chain, value, name)
  }
})

# R6 lists an object's active bindings beside `self`, and restore_active_bindings() reads that.
bind_parametrized <- function(object, name) {
  stub <- bound_to(object, parametrized_member)
  formals(stub)$name <- name
  makeActiveBinding(name, stub, object)
  home <- .subset2(object, ".__enclos_env__")
  home$.__active__[[name]] <- stub
  home$private$parametrized_ <- c(home$private$parametrized_, name)
}

unbind_parametrized <- function(object, name) {
  rm(list = name, envir = object)
  home <- .subset2(object, ".__enclos_env__")
  home$.__active__[[name]] <- NULL
  home$private$parametrized_ <- setdiff(home$private$parametrized_, name)
}

set_chain_value <- function(chain, value, name) {
  # A parameter is assigned to tie it, and here only its values would be taken.
  if (!is_torch_tensor(value) || is_nn_parameter(value)) parametrized_name_error(name)
  module_method(chain, "right_inverse")(value)
}

parametrized_name_error <- function(name) {
  value_error(
    "`", name, "` is parametrized, so it takes only a tensor that is no parameter. Set its values ",
    "with `$parametrizations$", name, "$right_inverse(tensor)`, or first call ",
    "`nn_utils_remove_parametrizations()`."
  )
}

# Inside with_cached_parametrizations(), `values` has an entry for each chain that has been read.
parametrization_cache <- list2env(list(values = NULL, is_captured = FALSE), parent = emptyenv())

# A trace or a recording would take a value from before its start for a constant.
current_cache <- function() {
  if (parametrization_cache$is_captured == is_being_captured()) parametrization_cache$values
}

is_being_captured <- function() tracer$is_on || recorder$is_on

chain_value <- function(chain) {
  cache <- current_cache()
  if (is.null(cache)) {
    return(chain())
  }
  parameters <- registered_tensors(chain, "parameters_")
  versions <- if (!is_being_captured()) tensor_versions(parameters)
  sources <- list(
    chain, parameters, versions, registered_tensors(chain, "buffers_"),
    .Call(ffi_setting_get, "grad_mode"), transforms$layers
  )
  address <- module_address(chain)
  if (!is_same_object(cache[[address]]$sources, sources)) {
    cache[[address]] <- list(sources = sources, value = chain())
  }
  cache[[address]]$value
}

forget_chain_value <- function(chain) {
  cache <- current_cache()
  if (!is.null(cache)) cache[[module_address(chain)]] <- NULL
}
