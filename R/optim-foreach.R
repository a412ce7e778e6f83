# What the optimizers written in R share. Each updates many parameters at a time with libtorch's
# `_foreach_` operators, so the number of calls does not grow with the number of parameters.

# `buffers(group)` names the state that the group needs and gives each buffer's starting value.
# `update(tensors, group)` gets parallel lists: `param`, `grad` and each buffer, and `step` counts.
# What it gives to `own(tensors$scratch, )` is released after it.
# `numbers(group)` is like `buffers`, for state that is a number; `update` returns its new values.
foreach_step <- function(optimizer, closure, hyperparameters, buffers, update,
                         numbers = function(group) NULL) {
  step_batches(optimizer, closure, hyperparameters, function(state, batch, group) {
    foreach_update(state, batch, group, buffers(group), numbers(group), update)
  })
}

# Calls `update(state, batch, group)` for each result of gradient_batches(), once `check(batch)` has
# passed for all.
step_batches <- function(optimizer, closure, hyperparameters, update, check = NULL) {
  loss <- run_closure(closure)
  in_each_call(update_batches, optimizer, hyperparameters, update, check)
  invisible(loss)
}

update_batches <- function(optimizer, hyperparameters, update, check) {
  check_attached(optimizer)
  groups <- checked_param_groups(optimizer, hyperparameters)
  scratch <- new_scratch()
  batches <- lapply(groups, function(group) gradient_batches(group[["params"]], scratch))
  if (!is.null(check)) for (batch in unlist(batches, recursive = FALSE)) check(batch)
  with_no_grad(for (i in seq_along(groups)) {
    for (batch in batches[[i]]) update(optimizer$state, batch, groups[[i]])
  })
  release_scratch(scratch, NULL)
}

# The parameters that have a gradient, by its device, dtype and layout: `param`, `grad`, `scratch`.
gradient_batches <- function(params, scratch) {
  params <- unname(params)
  kinds <- own(scratch, .Call(ffi_gradients_by_kind, params))
  if (length(kinds) == 1L && length(kinds[[1L]]) == length(params)) {
    return(list(list(param = params, grad = kinds[[1L]], scratch = scratch)))
  }
  grads <- own(scratch, lapply(params, tensor_fact, "grad"))
  addresses <- tensor_addresses(grads)
  lapply(kinds, function(kind) {
    members <- addresses %in% tensor_addresses(kind)
    list(param = params[members], grad = grads[members], scratch = scratch)
  })
}

foreach_update <- function(state, batch, group, buffers, numbers, update) {
  params <- batch$param
  entries <- next_entries(state, params, names(buffers), function(name, param) {
    buffer <- aten("empty_like", param)
    aten("fill_", if (param$is_complex()) aten("view_as_real", buffer) else buffer, buffers[[name]])
    buffer
  })
  tensors <- list(param = params, grad = dense_gradients(batch))
  for (name in names(buffers)) tensors[[name]] <- lapply(entries, .subset2, name)
  if (is_complex_batch(batch)) {
    tensors <- lapply(tensors, lapply, function(x) aten("view_as_real", aten("resolve_conj", x)))
  }
  tensors$scratch <- batch$scratch
  tensors$grad <- descent_gradients(tensors, group, isTRUE(group[["decoupled_weight_decay"]]))
  tensors$step <- vapply(entries, .subset2, 0, "step")
  for (name in names(numbers)) {
    tensors[[name]] <- vapply(entries, function(entry) entry[[name]] %||% numbers[[name]], 0)
  }
  updated <- update(tensors, group)
  for (name in names(numbers)) {
    for (i in seq_along(entries)) entries[[i]][[name]] <- updated[[name]][[i]]
  }
  set_state_entries(state, params, entries)
}

# The gradients after `maximize` and `weight_decay`. Decoupled decay shrinks the parameters instead.
descent_gradients <- function(tensors, group, is_decoupled) {
  grads <- tensors$grad
  if (isTRUE(group[["maximize"]])) grads <- own(tensors$scratch, aten("_foreach_neg", grads))
  decay <- group[["weight_decay"]] %||% 0
  if (decay != 0 && is_decoupled) {
    aten("_foreach_mul_.Scalar", tensors$param, 1 - group$lr * decay)
  } else if (decay != 0) {
    grads <- own(tensors$scratch, aten("_foreach_add.List", grads, tensors$param, alpha = decay))
  }
  grads
}

# The state of each of `params`, with one more step counted. `new_buffer(name, param)` makes those
# of `buffers` that are absent.
next_entries <- function(state, params, buffers, new_buffer) {
  entries <- state_entries(state, params)
  for (i in seq_along(entries)) {
    step <- entries[[i]][["step"]]
    if (is.null(step)) entries[[i]] <- as.list(entries[[i]])
    entries[[i]][["step"]] <- if (is.null(step)) 1 else step + 1
  }
  kinds <- kernel_kinds(params)
  for (name in buffers) {
    held <- lapply(entries, .subset2, name)
    for (i in which(kernel_kinds(held) != kinds)) {
      entries[[i]][[name]] <-
        if (is.null(held[[i]])) new_buffer(name, params[[i]]) else beside(held[[i]], params[[i]])
    }
  }
  entries
}

# Equal for tensors that can share a `_foreach_` kernel.
kernel_kinds <- function(tensors) .Call(ffi_tensor_kinds, as.list(tensors))

# A module may be moved or cast after its optimizer has state.
beside <- function(state, param) {
  aten("to.dtype_layout", state, dtype = param$dtype, device = param$device)
}

dense_gradients <- function(batch) {
  if (layout_name(batch$grad[[1L]]) == "strided") {
    return(batch$grad)
  }
  own(batch$scratch, lapply(batch$grad, function(grad) aten("to_dense", grad)))
}

is_complex_batch <- function(batch) {
  startsWith(constant_name(tensor_fact(batch$param[[1L]], "dtype")), "complex")
}

check_real_batch <- function(batch) {
  if (is_complex_batch(batch)) {
    type_error("`params` has a complex tensor, which this optimizer cannot update. Use Adam.")
  }
}

# means <- keep * means + (1 - keep) * values^2, in place.
update_mean_squares <- function(means, values, keep) {
  aten("_foreach_mul_.Scalar", means, keep)
  aten("_foreach_addcmul_.Scalar", means, values, values, 1 - keep)
}

# params <- params - rates * directions / scales, in place, with a rate for each parameter.
descend <- function(params, rates, directions, scales) {
  aten("_foreach_addcdiv_.ScalarList", params, directions, scales, as.list(-rates))
}
