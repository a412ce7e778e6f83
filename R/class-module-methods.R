# The methods that a module has unless it uses the name for something else. `$` finds them last, and
# no module holds them. So `self$type <- "gru"` is a field, and a saved module has them all.

fallback_class <- define_class(
  "nn_module_methods",
  inherit = NULL,
  cloneable = FALSE,
  public = list(
    requires_grad_ = function(requires_grad = TRUE) {
      check_flag(requires_grad)
      for (parameter in module_tensors(self, "parameters_")) {
        if (is_differentiable_dtype(parameter$dtype)) parameter$requires_grad_(requires_grad)
      }
      invisible(as_callable(self))
    },
    half = function() convert_module(self, torch_float16()),
    bfloat16 = function() convert_module(self, torch_bfloat16()),
    float = function() convert_module(self, torch_float32()),
    double = function() convert_module(self, torch_float64()),
    type = function(dst_type) convert_module(self, as_module_dtype(dst_type, "dst_type")),
    to_empty = function(device, recurse = TRUE) {
      device <- as_device(device, "device")
      empty <- once_per_tensor(function(x) torch_empty_like(x, device = device))
      check_flag(recurse)
      if (recurse) .subset2(self, ".apply")(empty) else convert_own_tensors(private, empty)
      invisible(as_callable(self))
    },
    named_modules = function(prefix = "", remove_duplicate = TRUE) {
      walk <- if (check_flag(remove_duplicate)) module_tree else module_paths
      modules <- walk(as_callable(self))
      if (!nzchar(check_string(prefix))) {
        return(modules)
      }
      join_dotted(stats::setNames(list(modules), prefix))
    },
    named_children = function() {
      private$modules_[!duplicated(vapply(private$modules_, module_address, ""))]
    },
    get_submodule = function(target) as_callable(descendant_at(self, path_steps(target))),
    get_parameter = function(target) member_at(self, path_steps(target), "parameters_"),
    get_buffer = function(target) member_at(self, path_steps(target), "buffers_"),
    set_submodule = function(target, module, strict = FALSE) {
      replace_descendant(self, path_steps(target), check_module(module), check_flag(strict))
      invisible(as_callable(self))
    },
    register_forward_hook = function(hook, prepend = FALSE) {
      nn_register_forward_hook(self, hook, prepend)
    },
    register_forward_pre_hook = function(hook, prepend = FALSE) {
      nn_register_forward_pre_hook(self, hook, prepend)
    },
    register_full_backward_hook = function(hook, prepend = FALSE) {
      nn_register_full_backward_hook(self, hook, prepend)
    },
    register_full_backward_pre_hook = function(hook, prepend = FALSE) {
      nn_register_full_backward_pre_hook(self, hook, prepend)
    },
    register_state_dict_pre_hook = function(hook) nn_register_state_dict_pre_hook(self, hook),
    register_state_dict_post_hook = function(hook) nn_register_state_dict_post_hook(self, hook),
    register_load_state_dict_pre_hook = function(hook) {
      nn_register_load_state_dict_pre_hook(self, hook)
    },
    register_load_state_dict_post_hook = function(hook) {
      nn_register_load_state_dict_post_hook(self, hook)
    }
  )
)

fallback_methods <- fallback_class$public_methods

# The method `name` bound to `module`, or NULL. A field that holds NULL hides it too.
fallback_method <- function(module, name) {
  method <- fallback_methods[[name]]
  object <- if (!is.null(method) && is_nn_module(module)) module_object(module)
  if (!is.null(object) && !exists(name, envir = object, inherits = FALSE)) bound_to(object, method)
}

# `stub` as a method of the base class, which sees `self`, `private` and our namespace.
bound_to <- function(object, stub) {
  homes <- method_homes(object)
  environment(stub) <- homes[[length(homes)]]
  stub
}
