# What the optimizers written in R share. Each updates a whole group at a time with libtorch's
# `_foreach_` operators, so the number of calls does not grow with the number of parameters.

# `buffers(group)` names the state that the group needs and gives each buffer's starting value.
# `update(tensors, group)` gets parallel lists: `param`, `grad` and each buffer, and `step` counts.
# `numbers(group)` is like `buffers`, for state that is a number; `update` returns its new values.
foreach_step <- function(optimizer, closure, hyperparameters, buffers, update,
                         numbers = function(group) NULL) {
  loss <- run_closure(closure)
  in_each_call(foreach_update, optimizer, hyperparameters, buffers, update, numbers)
  invisible(loss)
}

foreach_update <- function(optimizer, hyperparameters, buffers, update, numbers) {
  check_attached(optimizer)
  groups <- checked_param_groups(optimizer, hyperparameters)
  with_no_grad(for (group in groups) {
    foreach_update_group(optimizer$state, group, buffers(group), numbers(group), update)
  })
}

foreach_update_group <- function(state, group, buffers, numbers, update) {
  params <- unname(Filter(function(param) !is_undefined_tensor(param$grad), group[["params"]]))
  if (length(params) == 0L) {
    return()
  }
  entries <- lapply(params, function(param) next_state(state$get(param), param, buffers))
  tensors <- lapply(stats::setNames(nm = names(buffers)), function(name) {
    lapply(entries, .subset2, name)
  })
  tensors$param <- params
  tensors$grad <- lapply(params, dense_gradient)
  for (i in which(vapply(params, function(param) param$is_complex(), NA))) {
    for (name in names(tensors)) tensors[[name]][[i]] <- aten("view_as_real", tensors[[name]][[i]])
  }
  if ((group[["weight_decay"]] %||% 0) != 0) {
    tensors$grad <- aten(
      "_foreach_add.List", tensors$grad, tensors$param,
      alpha = group[["weight_decay"]]
    )
  }
  tensors$step <- vapply(entries, .subset2, 0, "step")
  for (name in names(numbers)) {
    tensors[[name]] <- vapply(entries, function(entry) entry[[name]] %||% numbers[[name]], 0)
  }
  updated <- update(tensors, group)
  for (i in seq_along(params)) {
    for (name in names(numbers)) entries[[i]][[name]] <- updated[[name]][[i]]
    state$set(params[[i]], entries[[i]])
  }
}

next_state <- function(entry, param, buffers) {
  entry <- entry %||% list()
  entry[["step"]] <- (entry[["step"]] %||% 0) + 1
  for (name in names(buffers)) {
    if (!is.null(entry[[name]])) {
      entry[[name]] <- beside(entry[[name]], param)
      next
    }
    buffer <- aten("empty_like", param)
    aten("fill_", if (param$is_complex()) aten("view_as_real", buffer) else buffer, buffers[[name]])
    entry[[name]] <- buffer
  }
  entry
}

# A module may be moved after its optimizer has state.
beside <- function(state, param) aten("to.dtype_layout", state, device = param$device)

dense_gradient <- function(param) {
  grad <- param$grad
  if (grad$is_sparse()) aten("to_dense", grad) else grad
}

# means <- keep * means + (1 - keep) * values^2, in place.
update_mean_squares <- function(means, values, keep) {
  aten("_foreach_mul_.Scalar", means, keep)
  aten("_foreach_addcmul_.Scalar", means, values, values, 1 - keep)
}
