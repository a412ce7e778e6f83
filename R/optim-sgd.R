sgd_hyperparameters <- c("lr", "momentum", "dampening", "weight_decay", "nesterov")

# `skip` is a tensor that holds 1 if the step must change nothing.
native_step <- function(optimizer, algorithm, closure, skip = NULL) {
  loss <- run_closure(closure)
  in_each_call(native_update, optimizer, algorithm, skip)
  invisible(loss)
}

native_update <- function(optimizer, algorithm, skip) {
  check_attached(optimizer)
  groups <- .subset2(optimizer, "param_groups")
  for (group in groups) {
    maximize <- if (is.list(group)) .subset2(group, "maximize")
    if (!is.null(maximize) && !identical(maximize, FALSE) && check_flag(maximize)) {
      local_negated_gradients(group[["params"]])
    }
  }
  .Call(ffi_optimizer_step, algorithm, groups, .subset2(optimizer, "state"), skip)
}

# lantern's steps only descend. The gradients themselves are put back unchanged.
local_negated_gradients <- function(params, frame = parent.frame()) {
  scratch <- new_scratch()
  batches <- gradient_batches(params, scratch)
  assign_all <- function(params, grads) {
    for (i in seq_along(params)) params[[i]]$set_grad_(grads[[i]])
  }
  restore_on_exit(frame = frame, {
    for (batch in batches) assign_all(batch$param, batch$grad)
    release_scratch(scratch, NULL)
  })
  for (batch in batches) {
    assign_all(batch$param, own(scratch, with_no_grad(aten("_foreach_neg", batch$grad))))
  }
}

# The algorithm that an optimizer's `step` hands to native_step(), or NULL if it does anything else.
native_algorithm <- function(optimizer) {
  step <- .subset2(optimizer, "step")
  if (is.function(step) && is_entry_stub(step)) native_algorithms[[body(step)[[3L]]]]
}

native_algorithms <- list(
  `optim_sgd$step` = "sgd", `optim_adam$step` = "adam", `optim_adamw$step` = "adamw",
  `optim_ignite_sgd$step` = "sgd", `optim_ignite_adam$step` = "adam",
  `optim_ignite_adamw$step` = "adamw"
)

#' Stochastic gradient descent
#'
#' With gradient `g` of a parameter `w`, a step adds `weight_decay * w` to `g`, updates the velocity
#' `v <- momentum * v + (1 - dampening) * g` (which starts as `g`), and subtracts `lr * v` from `w`,
#' or `lr * (g + momentum * v)` with Nesterov momentum. `w$grad` is left as it was.
#'
#' @param params A tensor, a list of tensors such as `model$parameters`, or a list of groups. A
#'   group is a list of `params` and any hyperparameters that differ for them.
#' @param lr The learning rate.
#' @param momentum The share of the velocity that is kept at each step.
#' @param dampening The share of the gradient that is left out of the velocity.
#' @param weight_decay The strength of the L2 penalty.
#' @param nesterov Use Nesterov momentum? It needs a positive `momentum` and no `dampening`.
#' @param maximize Climb the gradient instead of descending it?
#' @return An optimizer; [optimizer()] lists its members.
#' @family optimizers
#' @examplesIf torch_is_installed()
#' w <- torch_tensor(5, requires_grad = TRUE)
#' opt <- optim_sgd(w, lr = 0.1, momentum = 0.5)
#' for (i in 1:30) {
#'   opt$zero_grad()
#'   ((w - 2)^2)$backward()
#'   opt$step()
#' }
#' w
#' @export
optim_sgd <- optimizer(
  "optim_sgd",
  initialize = function(params, lr = optim_required(), momentum = 0, dampening = 0,
                        weight_decay = 0, nesterov = FALSE, maximize = FALSE) {
    super$initialize(params, list(
      lr = lr, momentum = momentum, dampening = dampening, weight_decay = weight_decay,
      nesterov = nesterov, maximize = maximize
    ))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, sgd_hyperparameters))
  },
  step = function(closure = NULL) native_step(self, "sgd", closure),
  load_state_dict = function(state_dict) {
    load_builtin_state(
      self, state_dict, sgd_hyperparameters,
      required = NULL, optional = "momentum_buffer", as_step = NULL
    )
  }
)
