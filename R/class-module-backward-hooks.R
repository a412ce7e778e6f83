#' Backward hooks
#'
#' A backward hook runs when a backward pass goes through a call of a module, to watch or change the
#' gradients. Only calls that are made after it was registered have it.
#'
#' A pre-hook is called as `hook(module, grad_output)`, before the module's gradients are computed.
#' A hook is called as `hook(module, grad_input, grad_output)`, after that.
#'
#' * `grad_input` is a list like the `input` of a [forward hook][nn_register_forward_hook], with a
#'   gradient for each tensor that needs one, and `NULL` for any other value.
#' * `grad_output` is the same for the output. If that is a tensor, it is a list of one gradient.
#'
#' A pre-hook may return a new `grad_output`, and a hook a new `grad_input`. A tensor replaces the
#' first gradient. `NULL` or an invisible value changes nothing, as for forward hooks. Do not change
#' the gradients in place.
#'
#' A module with such a hook copies its inputs and outputs while gradients are recorded. So layers
#' that work in place can have hooks too. Inside [torch_vmap()] or a forward derivative, such a call
#' is an error, unless it is inside a [torch_grad()] there.
#'
#' @inheritParams nn_register_forward_hook
#' @return A handle, invisibly, whose `$remove()` takes the hook away.
#' @examplesIf torch_is_installed()
#' net <- nn_sequential(nn_linear(4, 8), nn_relu(), nn_linear(8, 1))
#' seen <- new.env()
#' handle <- nn_register_full_backward_hook(net[[2]], function(module, grad_input, grad_output) {
#'   seen$gradient <- grad_output[[1]]
#' })
#' net(torch_randn(2, 4))$sum()$backward()
#' seen$gradient
#' handle$remove()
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
