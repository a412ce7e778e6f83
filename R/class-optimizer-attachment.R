# An optimizer that was saved apart from its model comes back with copies of the parameters, which
# no model uses. A scheduler likewise comes back with a copy of its optimizer. Stepping either would
# change nothing that matters.
#
# An optimizer's state holds `this_process` once its parameters are known to be in use. Reading the
# state back gives another environment there.
this_process <- new.env(parent = emptyenv())

optimizer_steps <- list2env(list(count = 0), parent = emptyenv())

run_closure <- function(closure) {
  if (is.null(closure)) {
    return(NULL)
  }
  check_function(closure)
  with_enable_grad(closure())
}

check_attached <- function(optimizer) {
  if (!seems_attached(optimizer)) {
    runtime_error(
      "This optimizer was read from a file, and none of its parameters has had a gradient since. ",
      "If it was saved apart from its model, it holds copies that the model does not use. Make a ",
      "new one for `model$parameters`, and call `new$load_state_dict(loaded$state_dict())`.",
      class = "torch_detached_optimizer"
    )
  }
  optimizer_steps$count <- optimizer_steps$count + 1
}

seems_attached <- function(optimizer) {
  state <- .subset2(optimizer, "state")
  if (!is.environment(state) || identical(.subset2(state, ".process"), this_process)) {
    return(TRUE)
  }
  params <- group_params(optimizer$param_groups)
  if (length(defined_gradients(params)) > 0L) {
    state$.process <- this_process
    return(TRUE)
  }
  !any(vapply(params, function(param) param$requires_grad, NA))
}

# A scheduler may step before training has begun. The sign is that another optimizer stepped between
# two of its steps, while its own has had no gradient.
check_scheduler_attached <- function(scheduler) {
  if (seems_attached(scheduler$optimizer)) {
    return()
  }
  home <- .subset2(scheduler, ".__enclos_env__")
  if (identical(home$.process, this_process) && home$.steps < optimizer_steps$count) {
    runtime_error(
      "This scheduler was read from a file, and its optimizer is not the one that trains. Make a ",
      "new one for that optimizer, and call `new$load_state_dict(loaded$state_dict())`.",
      class = "torch_detached_optimizer"
    )
  }
  home$.process <- this_process
  home$.steps <- optimizer_steps$count
}
