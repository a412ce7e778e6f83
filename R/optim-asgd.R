asgd_hyperparameters <- c("lr", "lambda", "alpha", "t0", "weight_decay")

asgd_buffers <- function(group) c(ax = 0)

asgd_numbers <- function(group) c(eta = group[["lr"]][[1L]], mu = 1)

asgd_update <- function(tensors, group) {
  aten("_foreach_mul_.ScalarList", tensors$param, as.list(1 - group$lambda * tensors$eta))
  moves <- aten("_foreach_mul.ScalarList", tensors$grad, as.list(tensors$eta))
  aten("_foreach_sub_.List", tensors$param, moves)
  aten("_foreach_lerp_.ScalarList", tensors$ax, tensors$param, as.list(tensors$mu))
  list(
    eta = group$lr / (1 + group$lambda * group$lr * tensors$step)^group$alpha,
    mu = 1 / pmax(1, tensors$step - group$t0)
  )
}

# PyTorch calls it `lambd`.
with_lambda <- function(state_dict) {
  rename <- function(group) {
    if (is.list(group)) names(group)[names(group) == "lambd"] <- "lambda"
    group
  }
  if (is.list(state_dict) && is.list(state_dict[["param_groups"]])) {
    state_dict$param_groups <- lapply(state_dict$param_groups, rename)
  }
  state_dict
}

#' Averaged stochastic gradient descent
#'
#' @description
#' `optim_asgd()` takes gradient steps with a slowly falling rate. It also keeps the average of the
#' values that each parameter takes from step `t0 + 2` on. When gradients are noisy, that average
#' tends to be nearer to the minimum than the last value is.
#'
#' The parameter itself always holds the last value. Its average is `opt$state$get(param)$ax`, a
#' tensor of the same shape. To use the average, copy it into the parameter, as the example does.
#'
#' @section Update rule:
#' For a parameter `w`, let `g` be `w$grad + weight_decay * w`. The step's number `t` counts from 1,
#' and the rate `eta` starts as `lr`.
#'
#' ```
#' w <- w * (1 - lambda * eta) - eta * g
#' ax <- ax + (w - ax) / max(1, t - 1 - t0)
#' eta <- lr / (1 + lambda * lr * t)^alpha
#' ```
#'
#' Each step computes the rate for the next one. So a change of `lr` takes effect one step late.
#'
#' @inheritParams optim_sgd
#' @param lr The learning rate of the first step.
#' @param lambda How strongly each step shrinks the parameter, and how quickly the rate falls.
#' @param alpha The power with which the rate falls.
#' @param t0 The number of steps to wait before averaging. Until then, `ax` equals the parameter.
#' @inherit optim_sgd return
#' @examplesIf torch_is_installed()
#' # The minimum is at 2, but each gradient is noisy
#' w <- torch_tensor(5, requires_grad = TRUE)
#' opt <- optim_asgd(w, lr = 0.2, t0 = 10)
#' for (i in 1:50) {
#'   opt$zero_grad()
#'   ((w - 2 + torch_randn(1))^2)$backward()
#'   opt$step()
#' }
#' w
#'
#' # Replace the last value by the average
#' with_no_grad(w$copy_(opt$state$get(w)$ax))
#' @seealso [nn_averaged_model()], which averages the weights under any optimizer.
#' @concept optimizers
#' @export
optim_asgd <- optimizer(
  "optim_asgd",
  initialize = function(params, lr = 0.01, lambda = 1e-4, alpha = 0.75, t0 = 1e6,
                        weight_decay = 0, maximize = FALSE) {
    super$initialize(params, list(
      lr = lr, lambda = lambda, alpha = alpha, t0 = t0, weight_decay = weight_decay,
      maximize = maximize
    ))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, asgd_hyperparameters))
  },
  step = function(closure = NULL) {
    foreach_step(self, closure, asgd_hyperparameters, asgd_buffers, asgd_update, asgd_numbers)
  },
  load_state_dict = function(state_dict) {
    load_builtin_state(
      self, with_lambda(state_dict), asgd_hyperparameters,
      required = "ax", numbers = c("eta", "mu")
    )
  }
)
