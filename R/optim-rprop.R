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
#' Each element of a parameter has a step size of its own, and moves by it against the sign of its
#' gradient. The size grows while that sign stays the same. When the sign flips, the size shrinks
#' and the element rests for one step. The method suits gradients of the whole data, not of batches.
#'
#' @inheritParams optim_sgd
#' @param lr The first step size. Changing it after the first step has no effect.
#' @param etas The factors by which a step size shrinks and grows: below 1, then above 1.
#' @param step_sizes The smallest and the largest step size.
#' @inherit optim_sgd return
#' @family optimizers
#' @examplesIf torch_is_installed()
#' w <- torch_tensor(5, requires_grad = TRUE)
#' opt <- optim_rprop(w, lr = 0.5)
#' for (i in 1:30) {
#'   opt$zero_grad()
#'   ((w - 2)^2)$backward()
#'   opt$step()
#' }
#' w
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
