rprop_hyperparameters <- c("lr", "etas", "step_sizes")

rprop_buffers <- function(group) c(prev = 0, step_size = group[["lr"]][[1L]])

rprop_update <- function(tensors, group) {
  agreement <- aten("_foreach_mul.List", tensors$grad, tensors$prev)
  aten("_foreach_sign_", agreement)
  # Masks of zeros and ones, since no `_foreach_` operator selects.
  kept_sign <- aten("_foreach_clamp_min.Scalar", agreement, 0)
  flipped <- aten("_foreach_sub.List", kept_sign, agreement)
  not_flipped <- aten("_foreach_add.Scalar", aten("_foreach_neg", flipped), 1)

  factors <- aten("_foreach_sub.List", not_flipped, kept_sign)
  aten("_foreach_add_.List", factors, flipped, alpha = group$etas[[1L]])
  aten("_foreach_add_.List", factors, kept_sign, alpha = group$etas[[2L]])
  aten("_foreach_mul_.List", tensors$step_size, factors)
  aten("_foreach_clamp_min_.Scalar", tensors$step_size, group$step_sizes[[1L]])
  aten("_foreach_clamp_max_.Scalar", tensors$step_size, group$step_sizes[[2L]])

  aten("_foreach_copy_", tensors$prev, tensors$grad)
  aten("_foreach_mul_.List", tensors$prev, not_flipped)
  signs <- aten("_foreach_sign", tensors$prev)
  aten("_foreach_addcmul_.Scalar", tensors$param, signs, tensors$step_size, -1)
}

#' Resilient backpropagation
#'
#' @description
#' `optim_rprop()` uses only the sign of the gradient. Each element of a parameter has a step size
#' of its own, and a step is `w <- w - size * sign(w$grad)`.
#'
#' Before the step, each size is adjusted:
#' * If the gradient has the same sign as last time, the size is multiplied by `etas[2]`.
#' * If the sign has flipped, the last step went too far. The size is multiplied by `etas[1]`, and
#'   the element rests for this step.
#'
#' Use it with gradients of the whole data. With small batches, the signs flip by chance.
#'
#' @inheritParams optim_sgd
#' @param lr The step size with which every element starts. Changing it after the first step has no
#'   effect.
#' @param etas Two factors: one between 0 and 1 that shrinks a step size, then one above 1 that
#'   grows it.
#' @param step_sizes Two numbers: the smallest and the largest step size that is allowed.
#' @inherit optim_sgd return
#' @examplesIf torch_is_installed()
#' # The steps are 1, 1.2 and 1.44. That passes the minimum at 2, so `w` rests and turns.
#' w <- torch_tensor(5, requires_grad = TRUE)
#' opt <- optim_rprop(w, lr = 1)
#' for (i in 1:5) {
#'   opt$zero_grad()
#'   ((w - 2)^2)$backward()
#'   opt$step()
#'   print(w$item())
#' }
#' @seealso [optim_lbfgs()], which also suits gradients of the whole data.
#' @concept optimizers
#' @export
optim_rprop <- optimizer(
  "optim_rprop",
  initialize = function(params, lr = 0.01, etas = c(0.5, 1.2), step_sizes = c(1e-6, 50),
                        maximize = FALSE) {
    super$initialize(params, list(
      lr = lr, etas = etas, step_sizes = step_sizes, maximize = maximize
    ))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, rprop_hyperparameters))
  },
  step = function(closure = NULL) {
    foreach_step(self, closure, rprop_hyperparameters, rprop_buffers, rprop_update)
  },
  load_state_dict = function(state_dict) {
    load_builtin_state(self, state_dict, rprop_hyperparameters, required = c("prev", "step_size"))
  }
)
