# Loads the state of a built-in optimizer, whose entries are known and so can be checked.

# A built-in optimizer keeps buffers shaped like the parameter and, unless `as_step` is NULL, a
# count of steps, which `as_step(count, param)` puts in its live form. `numbers` names the state
# that is one R number. `shapes(param)` names the buffers that have shapes of their own.
load_builtin_state <- function(optimizer, state_dict, hyperparameters, required = NULL,
                               optional = NULL, as_step = function(count, param) count,
                               numbers = NULL, shapes = function(param) NULL) {
  import <- function(entry, param, label) {
    if (!is.list(entry) && !is.null(entry)) wrong_type(entry, label, "a named list")
    if (length(entry) == 0L) {
      return(NULL)
    }
    names(entry)[rlang::names2(entry) == "max_exp_avg_sqs"] <- "max_exp_avg_sq"
    own_shapes <- shapes(param)
    required <- c(required, names(own_shapes))
    known <- c(required, optional)
    buffers <- Filter(function(x) !is_placeholder(x, param), entry[intersect(known, names(entry))])
    missing <- setdiff(required, names(buffers))
    if (length(missing) > 0L) {
      value_error("`", label, "` has no `", missing[[1L]], "`. Was it saved by another optimizer?")
    }
    for (name in names(buffers)) {
      like <- if (is.null(own_shapes)) param else aten("new_empty", param, own_shapes[[name]])
      buffers[[name]] <- import_buffer(buffers[[name]], like, paste0(label, "$", name))
    }
    step <- if (!is.null(as_step)) {
      list(step = as_step(import_step_count(entry[["step"]], paste0(label, "$step")), param))
    }
    others <- import_entry(entry[!names(entry) %in% c(known, names(step))], param, label)
    for (name in numbers) others[[name]] <- import_number(entry[[name]], paste0(label, "$", name))
    entry <- c(step, buffers, others)
    if (length(entry) > 0L) entry
  }
  load_optimizer_state(optimizer, state_dict, import, saved_group_check(hyperparameters))
}

saved_group_check <- function(hyperparameters) {
  function(group, label) {
    # Assigning NULL to one of these, which is a valid value, drops it from the list.
    missing <- setdiff(hyperparameters, c(names(group), "max_eval", "line_search_fn"))
    if (length(missing) > 0L) {
      value_error("`", label, "` has no `", missing[[1L]], "`. Was it saved by another optimizer?")
    }
    given <- intersect(c(hyperparameters, "maximize"), names(group))
    check_hyperparameters(group[given], paste0(label, "$"))
  }
}

# The ignite optimizers save an empty tensor for a buffer that is not in use.
is_placeholder <- function(x, param) {
  if (!is_torch_tensor(x)) {
    return(is.null(x))
  }
  is_undefined_tensor(x) || (identical(x$shape, 0L) && !identical(param$shape, 0L))
}

import_buffer <- function(x, param, label) {
  check_tensor(x, label)
  if (!identical(x$shape, param$shape)) {
    value_error(
      "`", label, "` has shape (", toString(x$shape), ") but its parameter needs shape (",
      toString(param$shape), "). Give the optimizer the same parameters, in the same order, as ",
      "the one that saved it."
    )
  }
  if (x$is_sparse()) {
    return(x$detach()$to(dtype = param$dtype, device = param$device, copy = TRUE))
  }
  # The fused kernels need the parameter's strides as well.
  aten("empty_like", param)$copy_(x$detach())
}

import_step_count <- function(step, label) {
  if (is_torch_tensor(step) && step$numel() == 1) step <- step$item()
  check_whole_number(step, min = 0, arg = label)
  as.numeric(step)
}

import_number <- function(x, label) {
  if (!(is_torch_tensor(x) || is.numeric(x)) || length(x) != 1L) {
    wrong_type(x, label, "a single number")
  }
  as.numeric(x)
}
