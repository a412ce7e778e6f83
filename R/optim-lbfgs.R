# L-BFGS treats all parameters as one flat vector. Its state is kept under the first of them.

lbfgs_hyperparameters <- c(
  "lr", "max_iter", "max_eval", "tolerance_grad", "tolerance_change", "history_size",
  "line_search_fn"
)

# The parameters as one vector -------------------------------------------------------------------

real_view <- function(x) if (x$is_complex()) aten("view_as_real", aten("resolve_conj", x)) else x

flat_gradient <- function(params) {
  aten("cat", lapply(params, function(param) {
    grad <- if (is_undefined_tensor(param$grad)) torch_zeros_like(param) else param$grad$to_dense()
    aten("reshape", real_view(grad), -1L)
  }))
}

move_parameters <- function(params, t, direction) {
  views <- lapply(params, real_view)
  pieces <- aten("split_with_sizes", direction, vapply(views, length, 0))
  for (i in seq_along(views)) {
    aten("add_.Tensor", views[[i]], aten("view_as", pieces[[i]], views[[i]]), alpha = t)
  }
}

# The history would go on moving a parameter that has been frozen since.
hold_frozen <- function(params, direction) {
  is_frozen <- vapply(params, function(x) !x$requires_grad && is_undefined_tensor(x$grad), NA)
  if (any(is_frozen)) {
    sizes <- vapply(lapply(params, real_view), length, 0)
    aten("_foreach_zero_", aten("split_with_sizes", direction, sizes)[is_frozen])
  }
  direction
}

dot_product <- function(x, y) aten("dot", x, y)$item()

largest_size <- function(x) aten("max", aten("abs", x))$item()

# One step ---------------------------------------------------------------------------------------

evaluate_closure <- function(closure, params) {
  value <- run_closure(closure)
  if (!(is_torch_tensor(value) || is.numeric(value)) || length(value) != 1L) {
    type_error(
      "`closure` must return the loss, a tensor of one element, not ", describe(value),
      ". End it with the loss, after `loss$backward()`."
    )
  }
  list(value = value, loss = as.numeric(value), grad = flat_gradient(params), evaluations = 1)
}

# Adds the last move, and the change of gradient that it caused, if they show positive curvature.
remember_last_move <- function(state, grad, history_size) {
  change <- grad - state$prev_flat_grad
  move <- state$d * state$t
  curvature <- dot_product(change, move)
  if (isTRUE(curvature > 1e-10)) {
    state$old_dirs <- utils::tail(c(state$old_dirs, list(change)), history_size)
    state$old_stps <- utils::tail(c(state$old_stps, list(move)), history_size)
    state$ro <- utils::tail(c(state$ro, 1 / curvature), history_size)
    state$H_diag <- curvature / dot_product(change, change)
  }
  state
}

# The two-loop recursion: minus the gradient, times the estimate of the inverse Hessian.
lbfgs_direction <- function(state, grad) {
  direction <- aten("neg", grad)
  weights <- numeric(length(state$ro))
  for (i in rev(seq_along(weights))) {
    weights[[i]] <- dot_product(state$old_stps[[i]], direction) * state$ro[[i]]
    aten("add_.Tensor", direction, state$old_dirs[[i]], alpha = -weights[[i]])
  }
  aten("mul_.Scalar", direction, state$H_diag)
  for (i in seq_along(weights)) {
    correction <- weights[[i]] - dot_product(state$old_dirs[[i]], direction) * state$ro[[i]]
    aten("add_.Tensor", direction, state$old_stps[[i]], alpha = correction)
  }
  direction
}

# Chooses the direction `d` and the step `t` along it.
plan_move <- function(state, grad, group) {
  is_first <- state$n_iter == 0
  if (!is_first) state <- remember_last_move(state, grad, group$history_size)
  state$n_iter <- state$n_iter + 1
  state$d <- hold_frozen(group$params, lbfgs_direction(state, grad))
  state$t <- group$lr * if (is_first) min(1, 1 / grad$abs()$sum()$item(), na.rm = TRUE) else 1
  state$prev_flat_grad <- grad
  state
}

# The point that the line search accepts. The parameters end where they were, also after an error.
search_line <- function(closure, params, start, t, direction) {
  origin <- snapshot_state(params)
  evaluations <- 0
  try_step <- function(t) {
    restore_on_exit(aten("_foreach_copy_", params, origin))
    move_parameters(params, t, direction)
    evaluations <<- evaluations + 1
    point <- evaluate_closure(closure, params)
    c(point, list(t = t, slope = dot_product(point$grad, direction)))
  }
  point <- strong_wolfe(try_step, start, t, largest_size(direction))
  point$evaluations <- evaluations
  point
}

is_stationary <- function(point, group) {
  length(point$grad) == 0L || isTRUE(largest_size(point$grad) <= group$tolerance_grad)
}

has_stalled <- function(state, before, after, group) {
  isTRUE(largest_size(state$d) * state$t <= group$tolerance_change) ||
    isTRUE(abs(after$loss - before$loss) < group$tolerance_change)
}

lbfgs_iterate <- function(states, group, closure, point) {
  params <- unname(group$params)
  state <- states$get(params[[1L]]) %||% list(
    n_iter = 0, old_dirs = list(), old_stps = list(), ro = numeric(), H_diag = 1
  )
  state <- map_tensors(state, function(x) beside(x, point$grad))
  # The parameters move as we go, so an error in the closure must leave the state in step.
  restore_on_exit(states$set(params[[1L]], state))
  evaluations <- 1
  for (iteration in seq_len(min(group$max_iter, .Machine$integer.max))) {
    before <- point
    planned <- plan_move(state, before$grad, group)
    slope <- dot_product(before$grad, planned$d)
    descends <- !isTRUE(slope > -group$tolerance_change)
    searches <- descends && !is.null(group[["line_search_fn"]])
    if (searches) {
      start <- list(t = 0, loss = before$loss, slope = slope, grad = before$grad)
      point <- search_line(closure, params, start, planned$t, planned$d)
      planned$t <- point$t
    }
    state <- planned
    if (!descends) break
    move_parameters(params, state$t, state$d)
    if (iteration == group$max_iter) break
    if (!searches) point <- evaluate_closure(closure, params)
    evaluations <- evaluations + point$evaluations
    if (evaluations >= group$max_eval || is_stationary(point, group)) break
    if (has_stalled(state, before, point, group)) break
  }
}

lbfgs_step <- function(optimizer, closure) {
  if (!is.function(closure)) {
    wrong_type(closure, "closure", "a function that computes the gradients and returns the loss")
  }
  check_one_group(length(optimizer$param_groups))
  group <- checked_param_groups(optimizer, lbfgs_hyperparameters)[[1L]]
  if (length(group$params) == 0L) value_error("`params` is empty. Give at least one tensor.")
  if (isTRUE(group[["maximize"]])) value_error("L-BFGS cannot `maximize`. Negate the loss instead.")
  group$max_eval <- group[["max_eval"]] %||% ((group$max_iter * 5) %/% 4)
  with_no_grad({
    point <- evaluate_closure(closure, unname(group$params))
    check_attached(optimizer)
    if (!is_stationary(point, group)) lbfgs_iterate(optimizer$state, group, closure, point)
  })
  invisible(point$value)
}

check_one_group <- function(count) {
  if (count != 1L) {
    value_error("`params` of `optim_lbfgs()` must be one group. Join the tensors with `c()`.")
  }
}

# Loading ----------------------------------------------------------------------------------------

load_lbfgs_state <- function(optimizer, state_dict) {
  import <- function(entry, param, label) {
    if (!is.list(entry)) wrong_type(entry, label, "a named list")
    like <- with_no_grad(flat_gradient(group_params(optimizer$param_groups)))
    field <- function(name) paste0(label, "$", name)
    state <- list(n_iter = import_step_count(entry[["n_iter"]], field("n_iter")))
    if (state$n_iter == 0) {
      return(NULL)
    }
    for (name in c("old_dirs", "old_stps")) {
      state[[name]] <- lapply(entry[[name]], import_buffer, like, field(name))
    }
    state$ro <- vapply(as.list(entry[["ro"]]), import_number, 0, field("ro"))
    if (any(lengths(state[c("old_dirs", "old_stps")]) != length(state$ro))) {
      value_error("`old_dirs`, `old_stps` and `ro` of `", label, "` must have the same length.")
    }
    for (name in c("H_diag", "t")) state[[name]] <- import_number(entry[[name]], field(name))
    for (name in c("d", "prev_flat_grad")) {
      state[[name]] <- import_buffer(entry[[name]], like, field(name))
    }
    state
  }
  load_optimizer_state(optimizer, state_dict, import, saved_group_check(lbfgs_hyperparameters))
}

#' Limited-memory BFGS
#'
#' @description
#' `optim_lbfgs()` estimates the curvature of the loss from its last moves, and uses that to choose
#' the next one. [stats::optim()] with `method = "L-BFGS-B"` is a close relative. It suits smooth
#' losses that are computed on the whole data, and there it needs few iterations.
#'
#' It has to compute the loss many times, so its `$step(closure)` needs a function. That function
#' takes no arguments. It zeroes the gradients, computes the loss, calls `loss$backward()` and
#' returns the loss. One step runs up to `max_iter` iterations. It returns the loss from before
#' them, invisibly.
#'
#' The parameters must be in one group and on one device. The history takes `2 * history_size`
#' times as much memory as they do.
#'
#' @param params The tensors to update: one tensor, or a list such as `model$parameters`.
#' @param lr The length of a move, as a share of the move that the curvature suggests. With a line
#'   search, this is the length that is tried first.
#' @param max_iter The largest number of iterations in one step.
#' @param max_eval A step starts no more iterations once it has called `closure` this often.
#'   `NULL` stands for `floor(1.25 * max_iter)`.
#' @param tolerance_grad A step ends when no element of the gradient is larger than this in size.
#' @param tolerance_change A step ends when the loss or the parameters change by less than this.
#' @param history_size The number of past moves from which the curvature is estimated.
#' @param line_search_fn `NULL` for moves of fixed length, or `"strong_wolfe"` to search for a
#'   length that lowers the loss. The search is more reliable, and backs away from a loss of `NaN`.
#' @inherit optim_sgd return
#' @examplesIf torch_is_installed()
#' # The Rosenbrock function has its minimum at (1, 1)
#' x <- torch_tensor(c(-1.2, 1), requires_grad = TRUE)
#' opt <- optim_lbfgs(x, max_iter = 50, line_search_fn = "strong_wolfe")
#' opt$step(function() {
#'   opt$zero_grad()
#'   loss <- (1 - x[1])^2 + 100 * (x[2] - x[1]^2)^2
#'   loss$backward()
#'   loss
#' })
#' x
#' @seealso [optim_adam()] for training on batches.
#' @concept optimizers
#' @export
optim_lbfgs <- optimizer(
  "optim_lbfgs",
  initialize = function(params, lr = 1, max_iter = 20, max_eval = NULL, tolerance_grad = 1e-7,
                        tolerance_change = 1e-9, history_size = 100, line_search_fn = NULL) {
    super$initialize(params, list(
      lr = lr, max_iter = max_iter, max_eval = max_eval, tolerance_grad = tolerance_grad,
      tolerance_change = tolerance_change, history_size = history_size,
      line_search_fn = line_search_fn
    ))
  },
  add_param_group = function(group) {
    check_one_group(length(self$param_groups) + 1L)
    super$add_param_group(checked_group(self, group, lbfgs_hyperparameters))
  },
  step = function(closure = NULL) lbfgs_step(self, closure),
  load_state_dict = function(state_dict) load_lbfgs_state(self, state_dict)
)
