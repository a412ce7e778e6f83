sparse_adam_hyperparameters <- c("lr", "betas", "eps")

check_sparse_batch <- function(batch) {
  check_real_batch(batch)
  if (layout_name(batch$grad[[1L]]) != "sparse_coo") {
    type_error(
      "`optim_sparse_adam()` needs sparse gradients, as `nn_embedding(sparse = TRUE)` gives, but ",
      "a parameter of shape (", toString(batch$param[[1L]]$shape), ") has another kind. Give that ",
      "one to `optim_adam()`."
    )
  }
}

sparse_adam_update <- function(state, batch, group) {
  entries <- next_entries(state, batch$param, c("exp_avg", "exp_avg_sq"), function(name, param) {
    aten("zeros_like", param)
  })
  for (i in seq_along(entries)) {
    grad <- own(batch$scratch, aten("coalesce", batch$grad[[i]]))
    update_touched(batch$param[[i]], grad, entries[[i]], group, batch$scratch)
  }
  set_state_entries(state, batch$param, entries)
}

# Adam's step for the elements that `grad` holds.
update_touched <- function(param, grad, entry, group, scratch) {
  run <- function(...) own(scratch, aten(...))
  slopes <- run("_values", grad)
  if (isTRUE(group[["maximize"]])) slopes <- run("neg", slopes)
  positions <- run("unbind.int", run("_indices", grad))
  # Whole rows, as an embedding's, are much quicker to move.
  are_rows <- length(positions) == 1L
  take <- function(x) {
    if (are_rows) run("index_select", x, 0L, positions[[1L]]) else run("index.Tensor", x, positions)
  }
  put <- function(x, values) {
    if (are_rows) {
      aten("index_copy_", x, 0L, positions[[1L]], values)
    } else {
      aten("index_put_", x, positions, values)
    }
    values
  }
  follow <- function(means, values, keep) {
    put(means, aten("lerp_.Scalar", take(means), values, 1 - keep))
  }
  direction <- follow(entry$exp_avg, slopes, group$betas[[1L]])
  scale <- follow(entry$exp_avg_sq, run("square", slopes), group$betas[[2L]])
  aten("add_.Scalar", aten("sqrt_", scale), group$eps)
  rate <- group$lr * sqrt(square_bias(entry, group)) / mean_bias(entry, group)
  put(param, aten("addcdiv_", take(param), direction, scale, value = -rate))
}

#' Adam for sparse gradients
#'
#' @description
#' `optim_sparse_adam()` applies the update of [optim_adam()] only to the elements that a sparse
#' gradient holds. All other elements, and their running means, stay as they are.
#'
#' It is meant for a large [nn_embedding()] with `sparse = TRUE`. The time that a step takes then
#' depends on the rows that the batch used, and not on the size of the table.
#'
#' A dense gradient is an error. Give the model's other parameters to a second optimizer.
#'
#' @section Update rule:
#' Let `g` be the gradient, and `t` the number of the step, counted from 1. The running means `m`
#' and `v` start at 0. For each element that `g` holds:
#'
#' ```
#' m <- betas[1] * m + (1 - betas[1]) * g
#' v <- betas[2] * v + (1 - betas[2]) * g^2
#' w <- w - lr * sqrt(1 - betas[2]^t) / (1 - betas[1]^t) * m / (sqrt(v) + eps)
#' ```
#'
#' @inheritParams optim_adam
#' @inherit optim_sgd return
#' @examplesIf torch_is_installed()
#' words <- nn_embedding(5, 2, sparse = TRUE)
#' before <- words$weight$detach()$clone()
#' opt <- optim_sparse_adam(words$parameters, lr = 0.1)
#' words(torch_tensor(c(2L, 4L)))$sum()$backward()
#' opt$step()
#'
#' # Only rows 2 and 4 have moved
#' words$weight$detach() - before
#' @seealso [optim_adam()], [nn_embedding()]
#' @concept optimizers
#' @export
optim_sparse_adam <- optimizer(
  "optim_sparse_adam",
  initialize = function(params, lr = 1e-3, betas = c(0.9, 0.999), eps = 1e-8, maximize = FALSE) {
    super$initialize(params, list(lr = lr, betas = betas, eps = eps, maximize = maximize))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, sparse_adam_hyperparameters))
  },
  step = function(closure = NULL) {
    step_batches(self, closure, sparse_adam_hyperparameters, sparse_adam_update, check_sparse_batch)
  },
  load_state_dict = function(state_dict) {
    load_builtin_state(
      self, state_dict, sparse_adam_hyperparameters,
      required = c("exp_avg", "exp_avg_sq")
    )
  }
)
