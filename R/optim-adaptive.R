rmsprop_hyperparameters <- c("lr", "alpha", "eps", "weight_decay", "momentum", "centered")

rmsprop_buffers <- function(group) {
  c(
    square_avg = 0,
    momentum_buffer = if (group[["momentum"]] > 0) 0,
    grad_avg = if (group[["centered"]]) 0
  )
}

rmsprop_update <- function(tensors, group) {
  update_mean_squares(tensors$square_avg, tensors$grad, group$alpha)
  variance <- tensors$square_avg
  if (group$centered) {
    aten("_foreach_lerp_.Scalar", tensors$grad_avg, tensors$grad, 1 - group$alpha)
    variance <- aten("_foreach_addcmul.Scalar", variance, tensors$grad_avg, tensors$grad_avg, -1)
  }
  scale <- own(tensors$scratch, aten("_foreach_sqrt", variance))
  aten("_foreach_add_.Scalar", scale, group$eps)
  if (group$momentum > 0) {
    aten("_foreach_mul_.Scalar", tensors$momentum_buffer, group$momentum)
    aten("_foreach_addcdiv_.Scalar", tensors$momentum_buffer, tensors$grad, scale, 1)
    aten("_foreach_add_.List", tensors$param, tensors$momentum_buffer, alpha = -group$lr)
  } else {
    aten("_foreach_addcdiv_.Scalar", tensors$param, tensors$grad, scale, -group$lr)
  }
}

#' RMSprop, Adagrad and Adadelta
#'
#' @description
#' These optimizers divide each element of the gradient by a measure of its past size. Elements
#' with small gradients then move about as quickly as those with large ones.
#'
#' * `optim_rmsprop()` divides by the root of a running mean of the squared gradient.
#' * `optim_adagrad()` divides by the root of the sum of all squared gradients so far. That sum only
#'   grows, so the steps become smaller as training goes on.
#' * `optim_adadelta()` divides as RMSprop does, and also multiplies by the typical size of its own
#'   recent moves. So `lr` can usually stay at 1.
#'
#' A sparse gradient is treated as the dense one that it stands for.
#'
#' @section Update rules:
#' For a parameter `w`, let `g` be `w$grad + weight_decay * w`. The step's number `t` counts from 1.
#' The other variables start at 0.
#'
#' RMSprop:
#'
#' ```
#' v <- alpha * v + (1 - alpha) * g^2
#' velocity <- momentum * velocity + g / (sqrt(v) + eps)
#' w <- w - lr * velocity
#' ```
#'
#' Adagrad, in which `total` starts at `initial_accumulator_value`:
#'
#' ```
#' total <- total + g^2
#' w <- w - lr / (1 + (t - 1) * lr_decay) * g / (sqrt(total) + eps)
#' ```
#'
#' Adadelta:
#'
#' ```
#' v <- rho * v + (1 - rho) * g^2
#' move <- g * sqrt(u + eps) / sqrt(v + eps)
#' u <- rho * u + (1 - rho) * move^2
#' w <- w - lr * move
#' ```
#'
#' @inheritParams optim_sgd
#' @param lr The learning rate, which scales each step.
#' @param alpha,rho The share of each running mean that is kept at each step, from 0 to 1.
#' @param eps A small number that keeps the divisor above zero.
#' @param centered If `TRUE`, RMSprop also keeps a running mean `m` of the gradient, and divides by
#'   `sqrt(v - m^2) + eps`. That is the gradient's standard deviation.
#' @param lr_decay How quickly Adagrad lowers its rate. Step `t` uses
#'   `lr / (1 + (t - 1) * lr_decay)`.
#' @param initial_accumulator_value The value at which Adagrad's sum of squares starts.
#' @inherit optim_sgd return
#' @examplesIf torch_is_installed()
#' # Start at 5, and look for the minimum at 2
#' minimize <- function(make_optimizer) {
#'   w <- torch_tensor(5, requires_grad = TRUE)
#'   opt <- make_optimizer(w)
#'   for (i in 1:50) {
#'     opt$zero_grad()
#'     ((w - 2)^2)$backward()
#'     opt$step()
#'   }
#'   w$item()
#' }
#' minimize(function(w) optim_rmsprop(w, lr = 0.1))
#' minimize(function(w) optim_adagrad(w, lr = 1))
#'
#' # Adadelta's first moves grow with `eps`
#' minimize(function(w) optim_adadelta(w, eps = 0.01))
#' @seealso [optim_adam()], which adds a running mean of the gradient to RMSprop's scaling.
#' @concept optimizers
#' @export
optim_rmsprop <- optimizer(
  "optim_rmsprop",
  initialize = function(params, lr = 0.01, alpha = 0.99, eps = 1e-8, weight_decay = 0,
                        momentum = 0, centered = FALSE, maximize = FALSE) {
    super$initialize(params, list(
      lr = lr, alpha = alpha, eps = eps, weight_decay = weight_decay, momentum = momentum,
      centered = centered, maximize = maximize
    ))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, rmsprop_hyperparameters))
  },
  step = function(closure = NULL) {
    foreach_step(self, closure, rmsprop_hyperparameters, rmsprop_buffers, rmsprop_update)
  },
  load_state_dict = function(state_dict) {
    load_builtin_state(
      self, state_dict, rmsprop_hyperparameters,
      required = "square_avg", optional = c("momentum_buffer", "grad_avg")
    )
  }
)

adagrad_hyperparameters <- c("lr", "lr_decay", "weight_decay", "initial_accumulator_value", "eps")

adagrad_buffers <- function(group) c(sum = group[["initial_accumulator_value"]][[1L]])

adagrad_update <- function(tensors, group) {
  aten("_foreach_addcmul_.Scalar", tensors$sum, tensors$grad, tensors$grad, 1)
  scale <- own(tensors$scratch, aten("_foreach_sqrt", tensors$sum))
  aten("_foreach_add_.Scalar", scale, group$eps)
  rates <- group$lr / (1 + (tensors$step - 1) * group$lr_decay)
  descend(tensors$param, rates, tensors$grad, scale)
}

#' @rdname optim_rmsprop
#' @export
optim_adagrad <- optimizer(
  "optim_adagrad",
  initialize = function(params, lr = 0.01, lr_decay = 0, weight_decay = 0,
                        initial_accumulator_value = 0, eps = 1e-10, maximize = FALSE) {
    super$initialize(params, list(
      lr = lr, lr_decay = lr_decay, weight_decay = weight_decay,
      initial_accumulator_value = initial_accumulator_value, eps = eps, maximize = maximize
    ))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, adagrad_hyperparameters))
  },
  step = function(closure = NULL) {
    foreach_step(self, closure, adagrad_hyperparameters, adagrad_buffers, adagrad_update)
  },
  load_state_dict = function(state_dict) {
    load_builtin_state(self, state_dict, adagrad_hyperparameters, required = "sum")
  }
)

adadelta_hyperparameters <- c("lr", "rho", "eps", "weight_decay")

adadelta_buffers <- function(group) c(square_avg = 0, acc_delta = 0)

adadelta_update <- function(tensors, group) {
  root <- function(means) {
    roots <- own(tensors$scratch, aten("_foreach_add.Scalar", means, group$eps))
    aten("_foreach_sqrt_", roots)
    roots
  }
  update_mean_squares(tensors$square_avg, tensors$grad, group$rho)
  delta <- root(tensors$acc_delta)
  aten("_foreach_div_.List", delta, root(tensors$square_avg))
  aten("_foreach_mul_.List", delta, tensors$grad)
  update_mean_squares(tensors$acc_delta, delta, group$rho)
  aten("_foreach_add_.List", tensors$param, delta, alpha = -group$lr)
}

#' @rdname optim_rmsprop
#' @export
optim_adadelta <- optimizer(
  "optim_adadelta",
  initialize = function(params, lr = 1, rho = 0.9, eps = 1e-6, weight_decay = 0, maximize = FALSE) {
    super$initialize(params, list(
      lr = lr, rho = rho, eps = eps, weight_decay = weight_decay, maximize = maximize
    ))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, adadelta_hyperparameters))
  },
  step = function(closure = NULL) {
    foreach_step(self, closure, adadelta_hyperparameters, adadelta_buffers, adadelta_update)
  },
  load_state_dict = function(state_dict) {
    load_builtin_state(
      self, state_dict, adadelta_hyperparameters,
      required = c("square_avg", "acc_delta")
    )
  }
)
