#' @rdname torch_grad
#' @export
torch_grad <- function(f, argnums = 1, has_aux = FALSE) {
  derivative_function("torch_grad$call", f, argnums, has_aux, has_value = FALSE)
}

#' @rdname torch_grad
#' @export
torch_grad_and_value <- function(f, argnums = 1, has_aux = FALSE) {
  derivative_function("torch_grad$call", f, argnums, has_aux, has_value = TRUE)
}

#' @rdname torch_jacrev
#' @export
torch_jacrev <- function(f, argnums = 1, has_aux = FALSE, chunk_size = NULL) {
  chunk_size <- check_chunk_size(chunk_size)
  derivative_function("torch_jacrev$call", f, argnums, has_aux, chunk_size = chunk_size)
}

#' @rdname torch_jacrev
#' @export
torch_jacfwd <- function(f, argnums = 1, has_aux = FALSE, randomness = "error") {
  randomness <- check_choice(randomness, randomness_modes)
  derivative_function("torch_jacfwd$call", f, argnums, has_aux, randomness = randomness)
}

#' @rdname torch_jacrev
#' @export
torch_hessian <- function(f, argnums = 1, has_aux = FALSE) {
  # More operators have a second derivative backwards than forwards.
  jacobian <- torch_jacrev(f, argnums, has_aux)
  derivative_function("torch_jacrev$call", jacobian, argnums, has_aux, label = "hessian")
}

derivative_function <- function(name, f, argnums, has_aux, ...) {
  argnums <- check_argnums(argnums)
  transformed_function(name, f, argnums = argnums, has_aux = check_flag(has_aux), ...)
}

entry_point("torch_grad$call", function() call_grad(transformed_call(environment())))

entry_point("torch_jacrev$call", function() call_jacrev(transformed_call(environment())))

entry_point("torch_jacfwd$call", function() call_jacfwd(transformed_call(environment())))

call_grad <- function(call) {
  chosen <- chosen_arguments(call)
  local_layer("reverse")
  local_enable_grad()
  run <- tracked_call(call, chosen)
  if (!is_torch_tensor(run$output) || run$output$numel() != 1L || run$output$is_complex()) {
    value_error(
      "`f` must give a tensor with one real number, not ", describe(run$output), ". ",
      "Sum or average its result, or use `torch_jacrev()`."
    )
  }
  # The layers below record only while gradients are on.
  gradients <- pull_back(run$outputs, run$inputs, list(NULL), create_graph = TRUE)
  gradient <- shaped_like_chosen(unwrapped(gradients), call, chosen)
  if (!call$has_value) {
    return(with_aux(gradient, "grad", run, call))
  }
  value <- unwrapped(run$outputs)[[1L]]
  c(list(grad = gradient, value = value), if (call$has_aux) list(aux = run$aux))
}

with_aux <- function(result, label, run, call) {
  if (call$has_aux) stats::setNames(list(result, run$aux), c(label, "aux")) else result
}

call_jacrev <- function(call) {
  chosen <- chosen_arguments(call)
  run <- linearized_call(call, chosen)
  check_real(c(run$inputs, run$outputs))
  create_graph <- .Call(ffi_setting_get, "grad_mode")
  blocks <- lapply(run$outputs, function(output) {
    rows <- call$chunk_size %||% rows_at_once(output)
    shaped_like_chosen(jacobian_blocks(output, run$inputs, rows, create_graph), call, chosen)
  })
  with_aux(with_tensors(run$output, blocks), call$label %||% "jacobian", run, call)
}

call_jacfwd <- function(call) {
  chosen <- chosen_arguments(call)
  inputs <- check_real(tensors_within(call$arguments[chosen]))
  sizes <- vapply(inputs, function(x) as.numeric(x$numel()), 0)
  # Direction j changes element j of all the inputs laid end to end.
  directions <- Map(unit_tensors, inputs, sizes - cumsum(sizes), sum(sizes))
  local_layer("batch", sum(sizes), call$randomness)
  run <- pushed_call(call, chosen, wrapped(directions))
  blocks <- lapply(stacked_samples(check_real(run$tangents)), function(columns) {
    columns <- aten("movedim.int", columns, 0L, -1L)
    parts <- Map(inputs, aten("split_with_sizes", columns, sizes, -1L), f = function(x, part) {
      aten("reshape", part, c(utils::head(part$shape, -1L), x$shape))
    })
    shaped_like_chosen(parts, call, chosen)
  })
  # Unless it is random, it is the same in every direction.
  aux <- stacked_samples(tensors_within(run$aux))
  run$aux <- with_tensors(run$aux, lapply(aux, function(x) aten("select.int", x, 0L, 0L)))
  with_aux(with_tensors(run$output, blocks), "jacobian", run, call)
}

check_real <- function(tensors) {
  if (any(vapply(tensors, function(x) x$is_complex(), NA))) {
    type_error(
      "A Jacobian needs real arguments and results. Pass complex ones through ",
      "`torch_view_as_real()` and `torch_view_as_complex()`."
    )
  }
  tensors
}
