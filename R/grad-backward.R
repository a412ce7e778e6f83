#' @rdname autograd_backward
#' @export
autograd_backward <- function(tensors, grad_tensors = NULL, retain_graph = create_graph,
                              create_graph = FALSE) {
  accumulate_gradients(tensors, grad_tensors, NULL, retain_graph, create_graph)
}

#' @rdname autograd_grad
#' @export
autograd_grad <- function(outputs, inputs, grad_outputs = NULL, retain_graph = create_graph,
                          create_graph = FALSE, allow_unused = FALSE) {
  check_flag(create_graph)
  check_flag(retain_graph)
  run_backward(outputs, grad_outputs, inputs, retain_graph, create_graph, check_flag(allow_unused))
}

accumulate_gradients <- function(outputs, gradients, inputs, retain_graph, create_graph) {
  check_flag(create_graph)
  check_flag(retain_graph)
  invisible(run_backward(outputs, gradients, inputs, retain_graph, create_graph, NULL))
}

# `allow_unused` is NULL for a pass that accumulates.
run_backward <- function(outputs, gradients, inputs, retain_graph, create_graph, allow_unused) {
  # Computing them may make the first checkpoint.
  force(outputs)
  if (is.null(checkpoints$anchor)) {
    .Call(ffi_backward, outputs, gradients, inputs, retain_graph, create_graph, allow_unused)
  } else {
    backward_with_checkpoints(outputs, gradients, inputs, retain_graph, create_graph, allow_unused)
  }
}

tensor_method("backward", function(gradient = list(), retain_graph = create_graph,
                                   create_graph = FALSE, inputs = NULL, ...) {
  if (...length() > 0L) {
    # The older name of `retain_graph`.
    if (!identical(...names(), "keep_graph")) check_no_dots(...)
    retain_graph <- ..1
  }
  if (!missing(gradient)) gradient <- as_gradient_of(self, gradient)
  accumulate_gradients(self, gradient, inputs, retain_graph, create_graph)
})

as_gradient_of <- function(x, gradient) {
  if (is.numeric(gradient)) gradient <- torch_tensor(gradient, x$dtype, x$device)
  is_one <- is_torch_tensor(gradient) && x$ndim == 0L && length(gradient) == 1L
  if (is_one) gradient$reshape(integer()) else gradient
}

tensor_method("requires_grad_", function(requires_grad = TRUE) {
  aten("requires_grad_", self, check_flag(requires_grad))
})

tensor_method("set_grad_", function(new_grad) invisible(.Call(ffi_grad_set, self, new_grad)))

tensor_method("register_hook", function(hook) {
  callback <- hook_callback(check_function(hook))
  id <- .Call(ffi_hook_add, self, callback)
  remove <- function() {
    # After an in-place operator, the hook is on a node that `self` no longer shows.
    assign("hook", NULL, environment(callback))
    invisible(.Call(ffi_hook_remove, self, id))
  }
  invisible(structure(list(remove = remove), class = "torch_hook"))
})

# The graph keeps the callback, which must not keep the tensor.
hook_callback <- function(hook) {
  force(hook)
  function(tensors) list(if (!is.null(hook)) as_callback(gradient_from_hook(hook, tensors[[1L]])))
}

# The user's error goes on as it is, with a class that says where it arose.
as_callback <- function(code) {
  withCallingHandlers(code, error = function(error) {
    ours <- c("torch_callback_error", "torch_error")
    class(error) <- unique(append(class(error), ours, match("error", class(error)) - 1L))
    stop(error)
  })
}

#' @export
`$.torch_node` <- function(x, name) .Call(ffi_node_describe, x)[[name]]

#' @export
`[[.torch_node` <- `$.torch_node`

#' @exportS3Method utils::.DollarNames torch_node
.DollarNames.torch_node <- function(x, pattern = "") {
  grep(pattern, c("name", "next_functions"), value = TRUE)
}

#' @export
format.torch_node <- function(x, ...) x$name

#' @export
print.torch_node <- function(x, ...) print_formatted(x)
