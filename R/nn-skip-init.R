#' Make a module without initializing it
#'
#' Builds a module on the meta device, and then gives its parameters and buffers memory with
#' arbitrary values. That saves the time of drawing a large model's weights, and draws no random
#' numbers. **Load a state dict before you use the module.**
#'
#' @param module_cls A module's generator, such as [nn_linear].
#' @param ... Its arguments.
#' @param device The device of the result.
#' @return A module.
#' @examplesIf torch_is_installed()
#' trained <- nn_linear(100, 100)
#' layer <- nn_utils_skip_init(nn_linear, 100, 100)
#' layer$load_state_dict(trained$state_dict())
#' @export
nn_utils_skip_init <- function(module_cls, ..., device = "cpu") {
  if (!inherits(module_cls, "nn_module_generator")) {
    wrong_type(module_cls, "module_cls", "a module's generator, such as `nn_linear`")
  }
  device <- as_device(device, "device")
  # Tensors among the arguments must not be made on the meta device.
  list(...)
  module <- with_device(module_cls(...), device = "meta")
  for (each in module_tree(module)) check_all_in_state(each)
  module_method(module, ".apply")(once_per_tensor(function(x) {
    if (is_meta_tensor(x)) torch_empty_like(x, device = device) else x$to(device = device)
  }))
  module
}

check_all_in_state <- function(module) {
  object <- module_object(module)
  private <- module_private(module)
  others <- c(private$buffers_[private$non_persistent_buffers_], mget(field_names(object), object))
  for (name in names(Filter(function(x) is_torch_tensor(x) && is_meta_tensor(x), others))) {
    value_error(
      "`", name, "` of <", class(module)[[1L]], "> is in no state dict, so it would never get its ",
      "values. Make it a persistent buffer, or call `module_cls` itself."
    )
  }
}
