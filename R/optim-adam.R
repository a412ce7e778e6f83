adam_hyperparameters <- c("lr", "betas", "eps", "weight_decay", "amsgrad")

load_adam_state <- function(optimizer, state_dict) {
  load_builtin_state(
    optimizer, state_dict, adam_hyperparameters,
    required = c("exp_avg", "exp_avg_sq"), optional = "max_exp_avg_sq",
    as_step = function(count, param) {
      torch_scalar_tensor(count, dtype = torch_float32(), device = param$device)
    }
  )
}

#' Adam and AdamW
#'
#' @description
#' Adam gives each element of a parameter a step of its own size. It divides a running mean of the
#' gradient by the square root of a running mean of the squared gradient. So an element rarely moves
#' by more than `lr` in a step, however large its gradient is. It is a good first choice of
#' optimizer.
#'
#' The two functions differ in how they pull a parameter `w` toward zero:
#' * `optim_adam()` adds `weight_decay * w` to the gradient, before the running means see it.
#' * `optim_adamw()` multiplies `w` by `1 - lr * weight_decay` before each step. The pull then does
#'   not depend on the size of the gradients. Its `weight_decay` is 0.01 by default, not 0.
#'
#' @section Update rule:
#' Let `g` be the gradient, and `t` the number of the step, counted from 1. The running means `m`
#' and `v` start at 0, and the divisions by `1 - betas^t` make up for that start.
#'
#' ```
#' m <- betas[1] * m + (1 - betas[1]) * g
#' v <- betas[2] * v + (1 - betas[2]) * g^2
#' w <- w - lr * (m / (1 - betas[1]^t)) / (sqrt(v / (1 - betas[2]^t)) + eps)
#' ```
#'
#' `opt$state$get(w)` holds `m` as `exp_avg` and `v` as `exp_avg_sq`. Each has the shape of `w`.
#' A step leaves `w$grad` as it was.
#'
#' @inheritParams optim_sgd
#' @param lr The learning rate, which scales each step.
#' @param betas Two numbers, each at least 0 and below 1. They are the shares of the running means
#'   that are kept at each step: first for the gradient, then for its square.
#' @param eps A small number that is added to the divisor, to keep it above zero.
#' @param weight_decay The strength of the pull toward zero. With 0 there is none.
#' @param amsgrad If `TRUE`, use the largest running mean of squares so far, in place of the current
#'   one. This variant is called AMSGrad.
#' @inherit optim_sgd return
#' @examplesIf torch_is_installed()
#' # The first step has the size `lr`, whatever the size of the gradient
#' w <- torch_tensor(c(1, 1), requires_grad = TRUE)
#' opt <- optim_adam(w, lr = 0.1)
#' sum(w * torch_tensor(c(0.01, 100)))$backward()
#' opt$step()
#' w
#'
#' # Fit the line y = 2 * x + 1
#' x <- torch_tensor(cbind(c(-1, 0, 1)))
#' model <- nn_linear(1, 1)
#' opt <- optim_adamw(model$parameters, lr = 0.1)
#' for (i in 1:100) {
#'   opt$zero_grad()
#'   loss <- nnf_mse_loss(model(x), 2 * x + 1)
#'   loss$backward()
#'   opt$step()
#' }
#' model$parameters
#' @seealso [optim_sgd()], the variants [optim_adamax()] and [optim_sparse_adam()], and
#'   `vignette("optimizers", package = "torch")`.
#' @concept optimizers
#' @export
optim_adam <- optimizer(
  "optim_adam",
  initialize = function(params, lr = 1e-3, betas = c(0.9, 0.999), eps = 1e-8, weight_decay = 0,
                        amsgrad = FALSE, maximize = FALSE) {
    super$initialize(params, list(
      lr = lr, betas = betas, eps = eps, weight_decay = weight_decay, amsgrad = amsgrad,
      maximize = maximize
    ))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, adam_hyperparameters))
  },
  step = function(closure = NULL) native_step(self, "adam", closure),
  state_dict = function() {
    optimizer_state_dict(self, function(entry) {
      if (is_torch_tensor(entry[["step"]])) entry[["step"]] <- entry[["step"]]$item()
      entry
    })
  },
  load_state_dict = function(state_dict) load_adam_state(self, state_dict)
)

#' @rdname optim_adam
#' @export
optim_adamw <- optimizer(
  "optim_adamw",
  initialize = function(params, lr = 1e-3, betas = c(0.9, 0.999), eps = 1e-8, weight_decay = 0.01,
                        amsgrad = FALSE, maximize = FALSE) {
    super$initialize(params, list(
      lr = lr, betas = betas, eps = eps, weight_decay = weight_decay, amsgrad = amsgrad,
      maximize = maximize
    ))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, adam_hyperparameters))
  },
  step = function(closure = NULL) native_step(self, "adamw", closure),
  state_dict = function() {
    optimizer_state_dict(self, function(entry) {
      # The saved format spells this one in the plural.
      names(entry)[names(entry) == "max_exp_avg_sq"] <- "max_exp_avg_sqs"
      entry
    })
  },
  load_state_dict = function(state_dict) load_adam_state(self, state_dict)
)
