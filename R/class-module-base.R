# The R6 class at the root of every module. Its private fields are a saved format, and dependents
# read them. Methods are fetched with .subset2(), as a child of the same name would hide them.

nn_Module <- define_class(
  "nn_Module",
  inherit = NULL,
  cloneable = FALSE,
  private = list(
    parameters_ = list(),
    buffers_ = list(),
    modules_ = list(),
    non_persistent_buffers_ = character(),
    training_ = TRUE,
    forward_hooks_ = NULL
  ),
  active = list(
    training = function(value) {
      if (missing(value)) private$training_ else private$training_ <- check_flag(value, "training")
    },
    parameters = function(value) {
      read_only(module_tensors(self, "parameters_"), value, "parameters")
    },
    buffers = function(value) read_only(module_tensors(self, "buffers_"), value, "buffers"),
    modules = function(value) read_only(module_tree(as_callable(self)), value, "modules"),
    children = function(value) read_only(private$modules_, value, "children")
  ),
  public = list(
    .classes = "nn_module",
    initialize = function() NULL,
    forward = function(...) {
      not_implemented_error(
        "This module has no `forward` method, so it cannot be called. Give `nn_module()` one."
      )
    },
    train = function(mode = TRUE) {
      set_training(private, check_flag(mode, "mode"))
      invisible(as_callable(self))
    },
    eval = function() {
      .subset2(self, "train")(FALSE)
      invisible(as_callable(self))
    },
    to = function(dtype = NULL, device = NULL, tensor = NULL, non_blocking = FALSE, copy = FALSE,
                  memory_format = NULL) {
      target <- conversion_target(dtype, device, tensor)
      convert_module(self, target$dtype, target$device, non_blocking, copy, memory_format)
    },
    cpu = function() convert_module(self, device = torch_device("cpu")),
    cuda = function(device = NULL) convert_module(self, device = as_cuda_target(device)),
    .apply = function(fn) {
      check_function(fn)
      for (child in private$modules_) module_method(child, ".apply")(fn)
      convert_own_tensors(private, fn)
      invisible(as_callable(self))
    },
    apply = function(fn) {
      check_function(fn)
      for (child in private$modules_) module_method(child, "apply")(fn)
      fn(self)
      invisible(as_callable(self))
    },
    zero_grad = function(set_to_none = FALSE) {
      zero_grads(as.list(registered_tensors(self, "parameters_")), set_to_none)
      invisible(NULL)
    },
    add_module = function(name, module) register_child(self, name, module),
    register_module = function(name, module) register_child(self, name, module),
    register_parameter = function(name, param) {
      if (!is.null(param) && check_tensor(param)$is_leaf) nn_parameter(param, param$requires_grad)
      register_member(self, "parameters_", member_name(name), param)
    },
    register_buffer = function(name, tensor, persistent = TRUE) {
      check_flag(persistent)
      if (!is.null(tensor) && !is_torch_tensor(tensor)) {
        assign_member(self, member_name(name), check_setting(tensor, "tensor"))
        return(invisible(as_callable(self)))
      }
      register_member(self, "buffers_", member_name(name), tensor, persistent)
    },
    named_parameters = function(recursive = TRUE) {
      if (check_flag(recursive)) module_tensors(self, "parameters_") else private$parameters_
    },
    named_buffers = function(recursive = TRUE) {
      if (check_flag(recursive)) module_tensors(self, "buffers_") else private$buffers_
    },
    state_dict = function(prefix = "", keepvars = FALSE) module_state(self, prefix, keepvars),
    load_state_dict = function(state_dict, ..., .refer_to_state_dict = FALSE) {
      strict <- strictness(...)
      load_module_state(self, state_dict, check_flag(.refer_to_state_dict), strict)
      invisible(as_callable(self))
    },
    .load_from_state_dict = function(state_dict, prefix, ...) {
      values <- checked_own_state(private, state_dict, prefix, private$load_)
      commit_own_state(private, values, isTRUE(private$load_$refer))
    },
    print = function(...) print_module(self)
  )
)

# R6Class() reserves this name for its own method, which would add 70 kB to every saved module.
nn_Module$set("public", "clone", entry_point(
  "nn_Module$clone",
  function(deep = FALSE, ..., replace_values = TRUE) {
    clone_module(self, deep = deep, replace_values = replace_values)
  }
))

# Our own method is not called for a child, as most of its time goes into a result that is not used.
set_training <- function(private, mode) {
  private$training_ <- mode
  for (child in private$modules_) {
    train <- module_method(child, "train")
    if (is_stub_of(train, "nn_Module$train")) {
      set_training(environment(train)$private, mode)
    } else {
      train(mode)
    }
  }
}

# `m$parameters$weight[1] <- 0` changes a tensor in place and then assigns the same list back.
read_only <- function(current, value, name) {
  if (!missing(value) && !is_same_object(current, value)) {
    value_error("A module's `", name, "` is read-only. Assign to the member itself, by its name.")
  }
  current
}
