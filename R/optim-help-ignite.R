#' Define an optimizer of the ignite family
#'
#' @description
#' `optimizer_ignite()` defines an optimizer as [optimizer()] does, and marks it as a relative of
#' [optim_ignite_adam()]. It is for code that looks for the class `"optim_ignite"`. Both the
#' generator and the optimizers that it makes have that class. For other work, use [optimizer()].
#'
#' `OptimizerIgnite` is the R6 class from which these optimizers inherit. They have the members of
#' every optimizer, except that their `$zero_grad()` takes no argument.
#'
#' @inheritParams optimizer
#' @return A generator: a function that has the arguments of `initialize`, and makes an optimizer.
#' @examplesIf torch_is_installed()
#' optim_shrink <- optimizer_ignite(
#'   "optim_shrink",
#'   initialize = function(params, keep = 0.5) super$initialize(params, list(keep = keep)),
#'   step = function() {
#'     with_no_grad(for (group in self$param_groups) {
#'       for (param in group$params) param$mul_(group$keep)
#'     })
#'   }
#' )
#' w <- torch_ones(2, requires_grad = TRUE)
#' opt <- optim_shrink(w)
#' opt$step()
#' w
#'
#' class(opt)
#' inherits(opt, OptimizerIgnite$classname)
#' @seealso [optim_ignite_adam()], [optimizer()]
#' @concept optimizers
#' @name optimizer_ignite
NULL

#' The ignite optimizers
#'
#' @description
#' Each of these is the twin of an ordinary optimizer, whose page gives the update rule. It takes
#' the same steps at the same speed. They are here for code that uses their names.
#'
#' * `optim_ignite_sgd()` is [optim_sgd()].
#' * `optim_ignite_adam()` is [optim_adam()], and `optim_ignite_adamw()` is [optim_adamw()].
#' * `optim_ignite_rmsprop()` is [optim_rmsprop()], and `optim_ignite_adagrad()` is
#'   [optim_adagrad()].
#'
#' They differ from their twins in small ways. They have the class `"optim_ignite"`, and their
#' `$zero_grad()` takes no argument. They have no argument `maximize`, though a parameter group may
#' set it. Their state dict has a fixed layout, but each twin can load that of the other.
#'
#' @section State dict:
#' Once a parameter has state, its entry in `$state_dict()$state` holds all the tensors below.
#' `step` is an int64 tensor of shape 1. A tensor that the settings do not need is empty.
#' * SGD: `momentum_buffer`.
#' * Adam and AdamW: `exp_avg`, `exp_avg_sq`, `max_exp_avg_sq` and `step`.
#' * RMSprop: `grad_avg`, `square_avg`, `momentum_buffer` and `step`.
#' * Adagrad: `sum` and `step`.
#'
#' @inheritParams optim_adam
#' @inheritParams optim_sgd
#' @param lr The learning rate, which scales each step. SGD has no default for it.
#' @param alpha The share of RMSprop's running means that is kept at each step.
#' @param centered If `TRUE`, RMSprop divides by the running standard deviation of the gradient,
#'   instead of its root mean square.
#' @param lr_decay How quickly Adagrad lowers its rate. Step `t`, counted from 1, uses
#'   `lr / (1 + (t - 1) * lr_decay)`.
#' @param initial_accumulator_value The value at which Adagrad's sum of squares starts.
#' @inherit optim_sgd return
#' @examplesIf torch_is_installed()
#' w <- torch_tensor(5, requires_grad = TRUE)
#' opt <- optim_ignite_adam(w, lr = 0.2)
#' ((w - 2)^2)$backward()
#' opt$step()
#' w
#'
#' # The ordinary twin can carry on from the same state
#' names(opt$state_dict()$state[[1]])
#' twin <- optim_adam(w)
#' twin$load_state_dict(opt$state_dict())
#'
#' # The others are used in the same way. Here each takes one step toward 2.
#' others <- list(
#'   optim_ignite_sgd(w, lr = 0.1), optim_ignite_adamw(w, lr = 0.1),
#'   optim_ignite_rmsprop(w, lr = 0.1), optim_ignite_adagrad(w, lr = 0.1)
#' )
#' for (opt in others) {
#'   opt$zero_grad()
#'   ((w - 2)^2)$backward()
#'   opt$step()
#'   print(w$item())
#' }
#' @seealso [optimizer_ignite()] to define one of your own.
#' @concept optimizers
#' @name optim_ignite_adam
NULL
