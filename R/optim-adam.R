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
#' Both scale a running mean of the gradient by the root of a running mean of its square.
#' `optim_adam()` adds `weight_decay` times the parameter to the gradient first; `optim_adamw()`
#' instead shrinks the parameter by the factor `1 - lr * weight_decay`. Neither changes `$grad`.
#'
#' @inheritParams optim_sgd
#' @param betas The shares of the two running means that are kept at each step: the gradient's,
#'   then its square's.
#' @param eps A small number added to the denominator.
#' @param weight_decay The strength of the pull toward zero.
#' @param amsgrad Divide by the largest mean square so far instead of the current one?
#' @inherit optim_sgd return
#' @family optimizers
#' @examplesIf torch_is_installed()
#' w <- torch_tensor(5, requires_grad = TRUE)
#' opt <- optim_adam(w, lr = 0.2)
#' for (i in 1:100) {
#'   opt$zero_grad()
#'   ((w - 2)^2)$backward()
#'   opt$step()
#' }
#' w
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
