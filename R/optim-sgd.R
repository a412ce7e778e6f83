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
#' @description
#' `optim_sgd()` makes an optimizer that moves each parameter a little way against its gradient.
#' With the default settings, a step changes a parameter `w` to `w - lr * w$grad`.
#'
#' A step of training has three parts. `opt$zero_grad()` clears the old gradients,
#' `loss$backward()` computes new ones, and `opt$step()` updates the parameters in place.
#'
#' @section Update rule:
#' With `momentum`, the optimizer keeps a velocity `v` for each parameter, and moves along that:
#'
#' ```
#' g <- w$grad + weight_decay * w
#' v <- momentum * v + (1 - dampening) * g    # at the first step, v <- g
#' w <- w - lr * v
#' ```
#'
#' With `nesterov = TRUE`, the last line is `w <- w - lr * (g + momentum * v)`. Without
#' `momentum`, `v` is just `g`. A step leaves `w$grad` as it was, and skips a parameter that has no
#' gradient.
#'
#' @param params The tensors to update: one tensor, or a list such as `model$parameters`. To give
#'   some of them other settings, pass a list of groups. A group is a list with an element `params`
#'   and the settings that differ, such as `list(params = model$bias, lr = 0.01)`.
#' @param lr The learning rate, which scales each step. It has no default, so give it here or in
#'   every group.
#' @param momentum The share of the velocity that is kept at each step, often 0.9. With 0 there is
#'   no velocity.
#' @param dampening The share of the gradient that is left out of the velocity.
#' @param weight_decay The strength of a pull toward zero. It has the same effect as adding
#'   `weight_decay * sum(w^2) / 2` to the loss.
#' @param nesterov If `TRUE`, use Nesterov momentum, which looks one step ahead. It needs a positive
#'   `momentum` and `dampening = 0`.
#' @param maximize If `TRUE`, the sign of the gradient is reversed, so that steps raise the
#'   objective instead of lowering it.
#' @return An optimizer. Its `$step()` changes the parameters in place, so they keep their shapes
#'   and dtypes. [optimizer()] lists all of its fields and methods.
#' @examplesIf torch_is_installed()
#' # One step: 5 - 0.1 * 6
#' w <- torch_tensor(5, requires_grad = TRUE)
#' opt <- optim_sgd(w, lr = 0.1)
#' ((w - 2)^2)$backward()
#' opt$step()
#' w
#'
#' # Fit the line y = 2 * x + 1
#' x <- torch_tensor(cbind(c(-1, 0, 1)))
#' model <- nn_linear(1, 1)
#' opt <- optim_sgd(model$parameters, lr = 0.2, momentum = 0.5)
#' for (i in 1:30) {
#'   opt$zero_grad()
#'   loss <- nnf_mse_loss(model(x), 2 * x + 1)
#'   loss$backward()
#'   opt$step()
#' }
#' model$parameters
#'
#' # Two groups, of which the second has a rate of its own
#' groups <- list(list(params = model$weight), list(params = model$bias, lr = 0.01))
#' opt <- optim_sgd(groups, lr = 0.1)
#' sapply(opt$param_groups, function(group) group$lr)
#' @seealso [optim_adam()], which needs less tuning, and [lr_step()] to change the rate as training
#'   goes on. `vignette("optimizers", package = "torch")` is the guide to both.
#' @concept optimizers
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
