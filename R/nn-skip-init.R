#' Make a module without initializing it
#'
#' @description
#' A new module draws random starting weights. For a large model that takes time, which is wasted if
#' you then load trained weights. `nn_utils_skip_init()` makes the module without that step, and
#' draws no random numbers.
#'
#' Its parameters and buffers hold whatever was in memory. **Load a [state dict][nn_module_methods]
#' before you use the module**, or set every one of them yourself.
#'
#' @details
#' The module is first built on the meta device, where tensors have a shape but no values. So its
#' `initialize()` cannot read the values of the tensors that it makes.
#'
#' Each tensor that it makes and keeps must be a parameter or a persistent [buffer][nn_buffer],
#' which is one that is saved with the module. Any other is an error, because no state dict would
#' ever fill it.
#'
#' @param module_cls The function that makes the module, such as [nn_linear] or a result of
#'   [nn_module()]. Pass it without calling it.
#' @param ... The arguments for `module_cls`.
#' @param device The device on which to put the parameters and buffers.
#' @return The module that `module_cls(...)` would give, with arbitrary values in its tensors.
#' @examplesIf torch_is_installed()
#' trained <- nn_linear(100, 100)
#'
#' layer <- nn_utils_skip_init(nn_linear, 100, 100)
#' layer$load_state_dict(trained$state_dict())
#' torch_equal(layer$weight, trained$weight)
#' @seealso [load_state_dict()] to read weights from a file.
#' @concept weights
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
