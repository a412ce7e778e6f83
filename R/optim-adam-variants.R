adamax_hyperparameters <- c("lr", "betas", "eps", "weight_decay")

adamax_buffers <- function(group) c(exp_avg = 0, exp_inf = 0)

adamax_update <- function(tensors, group) {
  aten("_foreach_lerp_.Scalar", tensors$exp_avg, tensors$grad, 1 - group$betas[[1L]])
  sizes <- own(tensors$scratch, aten("_foreach_abs", tensors$grad))
  aten("_foreach_add_.Scalar", sizes, group$eps)
  aten("_foreach_mul_.Scalar", tensors$exp_inf, group$betas[[2L]])
  aten("_foreach_maximum_.List", tensors$exp_inf, sizes)
  descend(tensors$param, group$lr / mean_bias(tensors, group), tensors$exp_avg, tensors$exp_inf)
}

# Running means start at zero, and have so far reached these shares of their true size.
mean_bias <- function(tensors, group) 1 - group$betas[[1L]]^tensors$step

square_bias <- function(tensors, group) 1 - group$betas[[2L]]^tensors$step

adam_buffers <- function(group) c(exp_avg = 0, exp_avg_sq = 0)

update_moments <- function(tensors, group) {
  aten("_foreach_lerp_.Scalar", tensors$exp_avg, tensors$grad, 1 - group$betas[[1L]])
  update_mean_squares(tensors$exp_avg_sq, tensors$grad, group$betas[[2L]])
}

#' Adamax, NAdam and RAdam
#'
#' @description
#' These are variants of [optim_adam()], and are used in the same way.
#'
#' * `optim_adamax()` divides by the largest recent size of the gradient, where Adam divides by its
#'   root mean square.
#' * `optim_nadam()` adds Nesterov momentum, which looks one step ahead. The momentum starts at
#'   about half of `betas[1]`, and rises toward `betas[1]`.
#' * `optim_radam()` takes plain momentum steps at first, while the mean square rests on too few
#'   gradients. It then brings in Adam's scaling gradually, so it needs no warm-up of the rate.
#'
#' @section Update rules:
#' Let `g` be the gradient of a parameter `w`, and `t` the number of the step, counted from 1. `m`
#' and `v` are the running means of `g` and `g^2`, as in [optim_adam()].
#'
#' For Adamax, `u` starts at 0:
#'
#' ```
#' u <- pmax(betas[2] * u, abs(g) + eps)
#' w <- w - lr * m / (1 - betas[1]^t) / u
#' ```
#'
#' For NAdam, `mu(t)` is the momentum:
#'
#' ```
#' mu <- function(t) betas[1] * (1 - 0.96^(t * momentum_decay) / 2)
#' ahead <- (1 - mu(t)) * g / (1 - prod(mu(1:t))) + mu(t + 1) * m / (1 - prod(mu(1:(t + 1))))
#' w <- w - lr * ahead / (sqrt(v / (1 - betas[2]^t)) + eps)
#' ```
#'
#' For RAdam, `n` estimates how many gradients `v` rests on:
#'
#' ```
#' n_max <- 2 / (1 - betas[2]) - 1
#' n <- n_max - 2 * t * betas[2]^t / (1 - betas[2]^t)
#' trust <- function(n) (n - 4) * (n - 2) / n
#' size <- if (n > 5) sqrt((1 - betas[2]^t) * trust(n) / trust(n_max)) / (sqrt(v) + eps) else 1
#' w <- w - lr * size * m / (1 - betas[1]^t)
#' ```
#'
#' @inheritParams optim_adam
#' @param weight_decay The strength of a pull toward zero. By default, `weight_decay * w` is added
#'   to the gradient.
#' @param momentum_decay How quickly NAdam's momentum rises. A larger number makes it rise sooner.
#' @param decoupled_weight_decay If `TRUE`, multiply `w` by `1 - lr * weight_decay` before each
#'   step, as [optim_adamw()] does, instead of adding to the gradient.
#' @inherit optim_sgd return
#' @examplesIf torch_is_installed()
#' # Start at 5, and look for the minimum at 2
#' minimize <- function(make_optimizer) {
#'   w <- torch_tensor(5, requires_grad = TRUE)
#'   opt <- make_optimizer(w)
#'   for (i in 1:60) {
#'     opt$zero_grad()
#'     ((w - 2)^2)$backward()
#'     opt$step()
#'   }
#'   w$item()
#' }
#' minimize(function(w) optim_adamax(w, lr = 0.3))
#' minimize(function(w) optim_nadam(w, lr = 0.3))
#' minimize(function(w) optim_radam(w, lr = 0.3))
#' @seealso [optim_adam()]
#' @concept optimizers
#' @export
optim_adamax <- optimizer(
  "optim_adamax",
  initialize = function(params, lr = 2e-3, betas = c(0.9, 0.999), eps = 1e-8, weight_decay = 0,
                        maximize = FALSE) {
    super$initialize(params, list(
      lr = lr, betas = betas, eps = eps, weight_decay = weight_decay, maximize = maximize
    ))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, adamax_hyperparameters))
  },
  step = function(closure = NULL) {
    foreach_step(self, closure, adamax_hyperparameters, adamax_buffers, adamax_update)
  },
  load_state_dict = function(state_dict) {
    load_builtin_state(self, state_dict, adamax_hyperparameters, required = c("exp_avg", "exp_inf"))
  }
)

nadam_hyperparameters <- c(adamax_hyperparameters, "momentum_decay", "decoupled_weight_decay")

nadam_numbers <- function(group) c(mu_product = 1)

nadam_update <- function(tensors, group) {
  update_moments(tensors, group)
  momentum <- function(step) group$betas[[1L]] * (1 - 0.96^(step * group$momentum_decay) / 2)
  now <- momentum(tensors$step)
  ahead <- momentum(tensors$step + 1)
  product <- tensors$mu_product * now
  # The bias goes into `eps` and the rates, which saves a pass over the tensors.
  root_bias <- sqrt(square_bias(tensors, group))
  scales <- own(tensors$scratch, aten("_foreach_sqrt", tensors$exp_avg_sq))
  aten("_foreach_add_.ScalarList", scales, as.list(group$eps * root_bias))
  rates <- group$lr * root_bias
  descend(tensors$param, rates * (1 - now) / (1 - product), tensors$grad, scales)
  descend(tensors$param, rates * ahead / (1 - product * ahead), tensors$exp_avg, scales)
  list(mu_product = product)
}

#' @rdname optim_adamax
#' @export
optim_nadam <- optimizer(
  "optim_nadam",
  initialize = function(params, lr = 2e-3, betas = c(0.9, 0.999), eps = 1e-8, weight_decay = 0,
                        momentum_decay = 4e-3, decoupled_weight_decay = FALSE, maximize = FALSE) {
    super$initialize(params, list(
      lr = lr, betas = betas, eps = eps, weight_decay = weight_decay,
      momentum_decay = momentum_decay, decoupled_weight_decay = decoupled_weight_decay,
      maximize = maximize
    ))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, nadam_hyperparameters))
  },
  step = function(closure = NULL) {
    foreach_step(self, closure, nadam_hyperparameters, adam_buffers, nadam_update, nadam_numbers)
  },
  load_state_dict = function(state_dict) {
    load_builtin_state(
      self, state_dict, nadam_hyperparameters,
      required = c("exp_avg", "exp_avg_sq"), numbers = "mu_product"
    )
  }
)

radam_hyperparameters <- c(adamax_hyperparameters, "decoupled_weight_decay")

radam_update <- function(tensors, group) {
  update_moments(tensors, group)
  rates <- group$lr / mean_bias(tensors, group)
  bias <- square_bias(tensors, group)
  # The number of gradients that the mean square stands for: in the end, and now.
  limit <- 2 / (1 - group$betas[[2L]]) - 1
  span <- limit - 2 * tensors$step * group$betas[[2L]]^tensors$step / bias
  early <- span <= 5
  if (any(early)) {
    moves <- aten("_foreach_mul.ScalarList", tensors$exp_avg[early], as.list(rates[early]))
    aten("_foreach_sub_.List", tensors$param[early], own(tensors$scratch, moves))
  }
  if (!all(early)) {
    reliability <- function(span) (span - 4) * (span - 2) / span
    rates <- rates[!early] * sqrt(bias[!early] * reliability(span[!early]) / reliability(limit))
    scales <- own(tensors$scratch, aten("_foreach_sqrt", tensors$exp_avg_sq[!early]))
    aten("_foreach_add_.Scalar", scales, group$eps)
    descend(tensors$param[!early], rates, tensors$exp_avg[!early], scales)
  }
}

#' @rdname optim_adamax
#' @export
optim_radam <- optimizer(
  "optim_radam",
  initialize = function(params, lr = 1e-3, betas = c(0.9, 0.999), eps = 1e-8, weight_decay = 0,
                        decoupled_weight_decay = FALSE, maximize = FALSE) {
    super$initialize(params, list(
      lr = lr, betas = betas, eps = eps, weight_decay = weight_decay,
      decoupled_weight_decay = decoupled_weight_decay, maximize = maximize
    ))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, radam_hyperparameters))
  },
  step = function(closure = NULL) {
    foreach_step(self, closure, radam_hyperparameters, adam_buffers, radam_update)
  },
  load_state_dict = function(state_dict) {
    load_builtin_state(
      self, state_dict, radam_hyperparameters,
      required = c("exp_avg", "exp_avg_sq")
    )
  }
)
