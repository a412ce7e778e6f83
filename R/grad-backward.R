#' Computing gradients
#'
#' `autograd_backward()`, like `x$backward()`, adds gradients to the `$grad` of every leaf that
#' requires one. `autograd_grad()` gives the gradients instead. Until a tensor has a gradient, its
#' `$grad` is an undefined tensor.
#'
#' `x$register_hook(hook)` calls `hook(grad)` whenever the gradient of `x` is computed. A tensor
#' that the hook returns replaces the gradient. The result has a `$remove()` method.
#'
#' A hook may end with an assignment, as in `seen$size <- grad$norm()`, which changes nothing. But
#' if the value has the gradient's shape and other elements, it could be meant either way, and is an
#' error. End such a hook with the new gradient, or with `NULL`. The same goes for other invisible
#' values, and for an update such as `total$add_(grad)`.
#'
#' @param tensors,outputs A tensor or a list of tensors to differentiate.
#' @param inputs A tensor or a list of tensors to differentiate by.
#' @param grad_tensors,grad_outputs The gradient of each output, or `NULL` for a single number.
#' @param retain_graph Whether the graph stays usable afterwards.
#' @param create_graph Whether the gradients can themselves be differentiated.
#' @param allow_unused Whether an input that plays no part gives an undefined tensor, not an error.
#' @param x A tensor.
#' @return `autograd_grad()` gives a list with one tensor for each input.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(3, requires_grad = TRUE)
#' slope <- autograd_grad(x^3, x, create_graph = TRUE)[[1]]
#' autograd_grad(slope, x)
#' @export
autograd_backward <- function(tensors, grad_tensors = NULL, retain_graph = create_graph,
                              create_graph = FALSE) {
  accumulate_gradients(tensors, grad_tensors, NULL, retain_graph, create_graph)
}

#' @rdname autograd_backward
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
