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
#' A step shrinks the parameter by the factor `1 - lambda * eta` and subtracts `eta` times the
#' gradient. The rate `eta` starts as `lr`, and after step `t` becomes
#' `lr / (1 + lambda * lr * t)^alpha`, so a change of `lr` takes effect one step late.
#'
#' The average of a parameter's values since step `t0` is `opt$state$get(param)$ax`. Copy it into
#' the parameter to use it.
#'
#' @inheritParams optim_sgd
#' @param lambda The strength of the shrinking, and of the rate's decay.
#' @param alpha The power of the rate's decay.
#' @param t0 The step after which averaging starts.
#' @inherit optim_sgd return
#' @family optimizers
#' @examplesIf torch_is_installed()
#' w <- torch_tensor(5, requires_grad = TRUE)
#' opt <- optim_asgd(w, lr = 0.2, t0 = 10)
#' for (i in 1:50) {
#'   opt$zero_grad()
#'   ((w - 2 + torch_randn(1))^2)$backward()
#'   opt$step()
#' }
#' opt$state$get(w)$ax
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
