#' See or change the gradients that pass through a module
#'
#' @description
#' A backward hook is a function of yours that runs when `$backward()` passes through a module. Add
#' it before you call the module, because earlier calls do not have it.
#'
#' * `nn_register_full_backward_pre_hook()` adds a hook that is called as
#'   `hook(module, grad_output)`, before the module's gradients are computed.
#' * `nn_register_full_backward_hook()` adds one that is called as
#'   `hook(module, grad_input, grad_output)`, after that.
#'
#' `grad_output` is a list of the gradients with respect to the module's output. If the output is
#' one tensor, its gradient is `grad_output[[1]]`.
#'
#' `grad_input` is a list of the gradients with respect to the arguments of the call, named as in
#' `forward`. It has `NULL` for an argument that needs no gradient.
#'
#' @section Changing the gradients:
#' A pre-hook may return a new `grad_output`, and a hook may return a new `grad_input`. If it
#' returns one tensor, that replaces the first gradient. `NULL` or an invisible value changes
#' nothing, as for [forward hooks][nn_register_forward_hook]. Do not change the gradients in place.
#'
#' @section Cost and limits:
#' While gradients are recorded, a module with a backward hook copies its inputs and outputs. That
#' takes memory, but it lets layers that work in place have hooks too.
#'
#' Calling such a module inside [torch_vmap()] or a forward derivative is an error, unless the call
#' is within a [torch_grad()] there.
#'
#' @inheritParams nn_register_forward_hook
#' @return A handle, invisibly. Its method `$remove()` takes the hook away.
#' @examplesIf torch_is_installed()
#' relu <- nn_relu()
#' x <- torch_tensor(c(-1, 2), requires_grad = TRUE)
#'
#' # Watch the gradient on both sides of the layer
#' handle <- nn_register_full_backward_hook(relu, function(module, grad_input, grad_output) {
#'   cat("output:", as.numeric(grad_output[[1]]), "\n")
#'   cat("input:", as.numeric(grad_input[[1]]), "\n")
#' })
#' relu(x)$sum()$backward()
#' handle$remove()
#'
#' # Reverse the gradient that reaches the layer
#' nn_register_full_backward_pre_hook(relu, function(module, grad_output) -grad_output[[1]])
#' x <- torch_tensor(c(-1, 2), requires_grad = TRUE)
#' relu(x)$sum()$backward()
#' x$grad
#' @seealso [nn_register_forward_hook()]
#' @concept modules
#' @export
nn_register_full_backward_hook <- function(module, hook, prepend = FALSE) {
  check_hook(hook, c("module", "grad_input", "grad_output"))
  add_other_hook(module, "after_backward", hook, prepend)
}

#' @rdname nn_register_full_backward_hook
#' @export
nn_register_full_backward_pre_hook <- function(module, hook, prepend = FALSE) {
  add_other_hook(module, "before_backward", check_hook(hook, c("module", "grad_output")), prepend)
}

# Calls `forward` between two nodes of the graph that run the hooks. They share `pass`, which must
# hold none of the call's tensors, as the graph holds it.
call_with_backward_hooks <- function(module, forward, input) {
  # Those layers hide which tensors need a gradient.
  if (is_transforming() && top_layer()$kind != "reverse") {
    not_implemented_error(
      "The backward hooks of <", class(module)[[1L]], "> would not run for a call inside ",
      "`torch_vmap()` or a forward derivative. Remove them, or call it in `with_no_grad()`."
    )
  }
  hooks <- module_private(module)$other_hooks_
  pass <- list2env(parent = emptyenv(), list(
    module = module, before = hooks$before_backward, after = hooks$after_backward,
    inputs = gradient_slots(input)
  ))
  copied <- through_node(input, pass, pass_input_gradients)
  originals <- differentiable_within(input)
  copies <- differentiable_within(copied)
  versions <- tensor_versions(copies)
  output <- call_with(forward, copied)
  # The caller of a layer that works in place expects its own tensor to change.
  for (i in which(tensor_versions(copies) != versions)) originals[[i]]$copy_(copies[[i]])
  if (length(tensors_within(output)) == 0L) {
    raise_warning(
      "This module's backward hooks will not run, as it returns ", describe(output), ". ",
      "Register them on a layer that returns a tensor or a list of them."
    )
  }
  pass$outputs <- gradient_slots(if (is.list(output)) output else list(output))
  through_node(output, pass, pass_output_gradients)
}

differentiable_within <- function(x) Filter(function(item) item$requires_grad, tensors_within(x))

# Lists like those of `x`, with a slot for each tensor that needs a gradient, and else NULL.
gradient_slots <- function(x) {
  if (typeof(x) == "list") {
    lapply(unclass(x), gradient_slots)
  } else if (is_torch_tensor(x) && x$requires_grad) {
    tensor_slot
  }
}

# `x` with copies of its tensors, whose gradients go through `on_gradients(pass, gradients)`.
through_node <- function(x, pass, on_gradients) {
  tensors <- tensors_within(x)
  is_tracked <- vapply(tensors, tensor_fact, NA, "requires_grad")
  if (!any(is_tracked)) {
    return(x)
  }
  tensors[is_tracked] <- copying_function(pass, on_gradients)(tensors[is_tracked])
  with_tensors(x, tensors)
}

copying_function <- function(pass, on_gradients) {
  # Unforced arguments would keep the caller's tensors alive.
  list(pass, on_gradients)
  autograd_function(
    forward = function(ctx, tensors) lapply(tensors, function(x) aten("clone", x)),
    backward = function(ctx, ...) list(tensors = on_gradients(pass, list(...)))
  )
}

pass_output_gradients <- function(pass, gradients) {
  grad_output <- with_tensors(pass$outputs, gradients)
  for (hook in pass$before) {
    changed <- value_from_hook(hook, hook(pass$module, grad_output), "`grad_output`")
    grad_output <- replaced_gradients(grad_output, changed, "grad_output")
  }
  pass$grad_output <- grad_output
  if (length(unlist(pass$inputs)) == 0L) pass_input_gradients(pass, list())
  tensors_within(grad_output)
}

pass_input_gradients <- function(pass, gradients) {
  grad_output <- pass$grad_output
  pass$grad_output <- NULL
  grad_input <- with_tensors(pass$inputs, gradients)
  # A derivative of higher order can reach the inputs without passing the outputs.
  for (hook in if (!is.null(grad_output)) pass$after) {
    changed <- value_from_hook(hook, hook(pass$module, grad_input, grad_output), "`grad_input`")
    grad_input <- replaced_gradients(grad_input, changed, "grad_input")
  }
  tensors_within(grad_input)
}

replaced_gradients <- function(gradients, changed, arg) {
  old <- tensors_within(gradients)
  if (is.null(changed) || length(old) == 0L) {
    return(gradients)
  }
  is_reordered <- is.list(changed) && rlang::is_named(changed) &&
    all(names(changed) %in% names(gradients))
  if (is_reordered) changed <- changed[order(match(names(changed), names(gradients)))]
  new <- if (is_torch_tensor(changed)) c(list(changed), old[-1L]) else tensors_within(changed)
  if (!identical(lapply(new, dim), lapply(old, dim))) {
    shapes <- vapply(old, function(x) sizes_text(x$shape), "")
    value_error(
      "`hook` must return `NULL` or a list like `", arg, "`, whose gradients have the shapes ",
      toString(shapes), "."
    )
  }
  with_tensors(gradients, new)
}
