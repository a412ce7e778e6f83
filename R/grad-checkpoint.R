#' Save memory by computing a part of a model twice
#'
#' `autograd_checkpoint()` calls `fn(...)` and keeps none of the intermediate results that a
#' backward pass would need. When the backward pass reaches this part, it calls `fn` again to get
#' them. So training takes more time and less memory. Wrap each block of a deep model in it.
#'
#' The gradients are those of a plain call. The second call draws the same random numbers as the
#' first, both torch's and R's, and has the same autocast settings. The parameters that `fn` uses
#' get their gradients even if no argument requires one.
#'
#' @section Limits:
#' * Any other effect of `fn` happens twice. Hooks run again, and batch normalization updates its
#'   running estimates again.
#' * `fn` must not change its arguments in place.
#' * The parameters of `fn`, and its training or evaluation mode, must stay as they are until the
#'   backward pass.
#' * If `fn` uses a tensor that was computed from parameters, pass that tensor as an argument. If
#'   `fn` finds it in its environment instead, the backward pass may go through its history twice
#'   and fail.
#' * There are no second derivatives, so `create_graph = TRUE` is an error.
#'
#' @param fn A function or a module. It returns a tensor, or a list that holds tensors.
#' @param ... The arguments of `fn`. Tensors may be inside lists.
#' @return The value of `fn(...)`.
#' @examplesIf torch_is_installed()
#' block <- nn_sequential(nn_linear(4, 64), nn_gelu(), nn_linear(64, 1))
#' x <- torch_randn(8, 4)
#' autograd_checkpoint(block, x)$sum()$backward()
#'
#' # A plain call gives the same gradient
#' weight <- block[[1]]$weight
#' torch_allclose(weight$grad, autograd_grad(block(x)$sum(), weight)[[1]])
#' @seealso [torch_memory_usage()] to measure the saving. To write a model to a file, which is also
#'   called a checkpoint, use [torch_save()].
#' @concept autograd
#' @export
autograd_checkpoint <- function(fn, ...) {
  check_function(fn)
  if (!.Call(ffi_setting_get, "grad_mode") || is_transforming()) {
    return(fn(...))
  }
  arguments <- list(...)
  inputs <- tensors_within(arguments)
  segment <- list2env(parent = emptyenv(), list(
    fn = with_current_variables(fn), random = random_state(), autocast = autocast_states(),
    arguments = without_tensors(arguments),
    needs_grad = vapply(inputs, function(x) x$requires_grad, NA)
  ))
  versions <- tensor_versions(inputs)
  result <- with_no_grad(with_autocast_states(segment$autocast, fn(...)))
  if (!identical(tensor_versions(inputs), versions)) {
    runtime_error("`fn` changed an argument in place, so it cannot run again. `$clone()` it first.")
  }
  # An output may be a parameter, which must not be given a history.
  outputs <- lapply(tensors_within(result), without_history)
  if (length(outputs) == 0L) {
    type_error("`fn` must give a tensor or a list of tensors, not ", describe(result), ".")
  }
  segment$shapes <- lapply(outputs, dim)
  checkpoints$anchor <- checkpoints$anchor %||%
    torch_zeros(1L, dtype = "float32", device = "cpu", requires_grad = TRUE)
  with_tensors(result, .Call(
    ffi_function_record, c(inputs, checkpoints$anchor), outputs, inputs, NULL, NULL,
    replay_callback(segment)
  ))
}

# The graph does not know which parameters a segment uses. So each has `anchor` as an input, which
# makes every pass reach it, and `pass` tells it what the running pass is after.
checkpoints <- new.env(parent = emptyenv())

backward_with_checkpoints <- function(outputs, gradients, inputs, retain_graph, create_graph,
                                      allow_unused) {
  if (is_torch_tensor(inputs)) inputs <- list(inputs)
  has_targets <- is_tensor_list(inputs)
  outer <- checkpoints$pass
  restore_on_exit(checkpoints$pass <- outer)
  checkpoints$pass <- pass <- list2env(parent = emptyenv(), list(
    targets = if (has_targets) inputs, accumulates = is.null(allow_unused),
    retain_graph = retain_graph, create_graph = create_graph, found = list()
  ))
  results <- .Call(
    ffi_backward, outputs, gradients, if (has_targets) c(inputs, checkpoints$anchor) else inputs,
    retain_graph, create_graph, if (!pass$accumulates) TRUE
  )
  if (pass$accumulates) {
    return(NULL)
  }
  results <- add_gradients(results[seq_along(inputs)], pass$found)
  is_unused <- vapply(results, is_undefined_tensor, NA)
  if (!allow_unused && any(is_unused)) {
    # The error is libtorch's own, from a pass that reaches the other inputs alone.
    inputs[!is_unused] <- list(checkpoints$anchor)
    .Call(ffi_backward, checkpoints$anchor, NULL, inputs, FALSE, FALSE, FALSE)
  }
  results
}

add_gradients <- function(gradients, more) {
  if (length(more) == 0L) {
    return(gradients)
  }
  Map(function(x, y) {
    if (is_undefined_tensor(x)) y else if (is_undefined_tensor(y)) x else x + y
  }, gradients, more)
}

# The graph keeps the callback, which must not keep the forward pass's frame.
replay_callback <- function(segment) {
  force(segment)
  function(tensors) {
    is_gradient <- seq_along(tensors) <= length(segment$shapes)
    as_callback(replay(segment, tensors[!is_gradient], tensors[is_gradient], checkpoints$pass))
  }
}

# The gradient of each input of the segment, and NULL for the anchor.
replay <- function(segment, inputs, gradients, pass) {
  if (isTRUE(pass$create_graph)) {
    not_implemented_error(
      "`autograd_checkpoint()` has no second derivative. Call `fn` directly to use `create_graph`."
    )
  }
  own <- which(segment$needs_grad)
  inputs <- lapply(inputs, without_history)
  for (x in inputs[own]) x$requires_grad_()
  outputs <- recomputed_outputs(segment, inputs)
  if (!isTRUE(pass$retain_graph)) segment$fn <- segment$arguments <- NULL
  results <- vector("list", length(inputs) + 1L)
  tracked <- vapply(outputs, function(x) x$requires_grad, NA)
  if (!any(tracked)) {
    return(results)
  }
  targets <- if (!is.null(pass$targets)) c(inputs[own], pass$targets)
  accumulates <- !isFALSE(pass$accumulates)
  found <- backward_with_checkpoints(
    outputs[tracked], gradients[tracked], targets, isTRUE(pass$retain_graph), FALSE,
    if (!accumulates) TRUE
  )
  if (accumulates) {
    found <- lapply(inputs[own], function(x) x$grad)
  } else {
    pass$found <- add_gradients(found[length(own) + seq_along(pass$targets)], pass$found)
  }
  results[own] <- lapply(found[seq_along(own)], function(x) if (!is_undefined_tensor(x)) x)
  results
}

recomputed_outputs <- function(segment, inputs) {
  if (is.null(segment$fn)) {
    runtime_error(
      "The backward pass has been through this checkpoint before, and freed it. ",
      "Give the first pass `retain_graph = TRUE`."
    )
  }
  now <- random_state()
  restore_on_exit(restore_random_state(now))
  restore_random_state(segment$random)
  arguments <- with_tensors(segment$arguments, inputs)
  result <- with_enable_grad(with_autocast_states(segment$autocast, {
    call_with(segment$fn, arguments)
  }))
  outputs <- tensors_within(result)
  if (!identical(lapply(outputs, dim), segment$shapes)) {
    runtime_error("`fn` gave other shapes in its second run. It must compute the same both times.")
  }
  outputs
}

tensor_versions <- function(tensors) vapply(tensors, function(x) as.double(aten("_version", x)), 0)

# In `for (layer in layers) x <- autograd_checkpoint(function(x) layer(x), x)`, `layer` has moved on
# by the second run.
with_current_variables <- function(fn) {
  if (is.object(fn) || is.primitive(fn)) {
    return(fn)
  }
  home <- environment(fn)
  force_variables(fn)
  used <- setdiff(intersect(all.names(body(fn)), names(home)), "...")
  used <- used[!rlang::env_binding_are_lazy(home, used)]
  environment(fn) <- list2env(mget(used, home), parent = home)
  fn
}

autocast_states <- function() lapply(c("cpu", "cuda", "mps"), autocast_state)

# The cache is off, as a weight that was converted without gradients would be reused so.
with_autocast_states <- function(states, code) {
  before <- autocast_states()
  restore_on_exit(for (state in before) restore_autocast(state))
  for (state in states) {
    restore_autocast(replace(state, c("cache", "depth"), list(FALSE, before[[1L]]$depth)))
  }
  code
}
