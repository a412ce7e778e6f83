adafactor_hyperparameters <- c("lr", "beta2_decay", "eps", "d", "weight_decay")

# The shape of each buffer. A matrix, or a stack of them, keeps one column and one row.
adafactor_shapes <- function(param) {
  shape <- param$shape
  rank <- length(shape)
  if (rank < 2L) {
    return(list(variance = shape))
  }
  list(row_var = replace(shape, rank, 1L), col_var = replace(shape, rank - 1L, 1L))
}

# In parts, as a step for all at once would take the memory that the small state saves.
adafactor_update <- function(state, batch, group) {
  shapes <- lapply(batch$param, tensor_fact, "shape")
  parts <- cumsum(vapply(shapes, prod, 0)) %/% 2^24
  for (part in unique(parts)) {
    members <- parts == part
    some <- list(param = batch$param[members], grad = batch$grad[members], scratch = new_scratch())
    adafactor_update_part(state, some, shapes[members], group)
    release_scratch(some$scratch, NULL)
  }
}

adafactor_update_part <- function(state, batch, shapes, group) {
  batch$grad <- dense_gradients(batch)
  is_factored <- lengths(shapes) > 1L
  new_buffer <- function(name, param) aten("new_zeros", param, adafactor_shapes(param)[[name]])
  entries <- vector("list", length(shapes))
  entries[is_factored] <-
    next_entries(state, batch$param[is_factored], c("row_var", "col_var"), new_buffer)
  entries[!is_factored] <- next_entries(state, batch$param[!is_factored], "variance", new_buffer)
  steps <- vapply(entries, .subset2, 0, "step")

  dtype <- tensor_fact(batch$param[[1L]], "dtype")
  least <- group$eps[[1L]]
  if (is.null(least) || is.na(least)) least <- torch_finfo(dtype)$eps
  run <- function(...) own(batch$scratch, aten(...))
  # Sizes stay tensors, so that the host never waits for a GPU.
  wide <- if (constant_name(dtype) == "float64") "float64" else "float32"
  roots <- torch_tensor(sqrt(pmax.int(vapply(shapes, prod, 0), 1)), wide, "cpu")
  roots <- run("to.device", roots, batch$param[[1L]]$device, wide, non_blocking = TRUE)
  root_mean_squares <- function(x, least) {
    aten("clamp_min_", run("div", run("stack", run("_foreach_norm.Scalar", x, 2L)), roots), least)
  }

  sizes <- root_mean_squares(batch$param, group$eps[[2L]])
  grads <- descent_gradients(batch, group, is_decoupled = TRUE)
  moves <- run("_foreach_mul.List", grads, grads)
  shares <- as.list(steps^group$beta2_decay)
  if (any(is_factored)) {
    smooth_by_factors(
      moves[is_factored], entries[is_factored], shares[is_factored], least, batch$scratch
    )
  }
  if (!all(is_factored)) {
    variances <- lapply(entries[!is_factored], .subset2, "variance")
    aten("_foreach_lerp_.ScalarList", variances, moves[!is_factored], shares[!is_factored])
    aten("_foreach_copy_", moves[!is_factored], variances)
  }
  aten("_foreach_clamp_min_.Scalar", moves, least^2)
  aten("_foreach_rsqrt_", moves)
  aten("_foreach_mul_.List", moves, grads)

  factors <- run("to.dtype", run("div", sizes, root_mean_squares(moves, group$d)), dtype)
  rates <- as.list(-group$d * pmin.int(group$lr, 1 / sqrt(steps)))
  aten("_foreach_addcmul_.ScalarList", batch$param, moves, run("unbind.int", factors), rates)
  set_state_entries(state, batch$param, entries)
}

# Takes `squares` into the running means of rows and of columns, and overwrites each element with
# its estimate from those.
smooth_by_factors <- function(squares, entries, shares, least, scratch) {
  means <- function(tensors, dim) {
    for (i in seq_along(tensors)) tensors[[i]] <- aten("mean.dim", tensors[[i]], dim, TRUE)
    own(scratch, tensors)
  }
  rows <- lapply(entries, .subset2, "row_var")
  columns <- lapply(entries, .subset2, "col_var")
  aten("_foreach_lerp_.ScalarList", rows, means(squares, -1L), shares)
  aten("_foreach_lerp_.ScalarList", columns, means(squares, -2L), shares)
  overall <- means(rows, -2L)
  aten("_foreach_clamp_min_.Scalar", overall, least)
  rows <- own(scratch, aten("_foreach_div.List", rows, overall))
  for (i in seq_along(squares)) aten("mul.out", rows[[i]], columns[[i]], out = squares[[i]])
}

#' Adafactor
#'
#' @description
#' `optim_adafactor()` is an optimizer that needs very little memory. Like [optim_rmsprop()], it
#' divides the gradient by the root of a running mean of its square. But for a matrix it does not
#' keep that mean for every element. It keeps one for each row and one for each column, and
#' estimates the rest from those.
#'
#' Its steps are relative: a parameter with larger values takes larger steps. The parameters must
#' be real, not complex.
#'
#' @section Update rule:
#' Let `g` be the gradient of a parameter `w`, and `t` the number of the step, counted from 1.
#' `rms(x)` stands for `sqrt(mean(x^2))`. For a vector, with `v` starting at 0:
#'
#' ```
#' v <- v + t^beta2_decay * (g^2 - v)
#' move <- g / pmax(sqrt(v), eps[[1]])
#' move <- move / max(1, rms(move) / d)
#' size <- min(lr, 1 / sqrt(t)) * max(eps[[2]], rms(w))
#' w <- w * (1 - lr * weight_decay) - size * move
#' ```
#'
#' For a matrix, `rows` and `columns` follow `rowMeans(g^2)` and `colMeans(g^2)` in the same way,
#' and `v` is `outer(rows, columns) / mean(rows)`. A tensor with more dimensions is treated as a
#' stack of matrices, which lie in its last two.
#'
#' @inheritParams optim_sgd
#' @param lr The largest step, as a share of the parameter's size. Step `t` uses
#'   `min(lr, 1 / sqrt(t))`.
#' @param beta2_decay A power of at most 0. Step `t` gives the new squares the weight
#'   `t^beta2_decay` in the running means.
#' @param eps Two lower limits, in a list or a vector. The first is for the gradient's root mean
#'   square. There, `NULL` or `NA` stands for the precision of the parameter's dtype. The second is
#'   for the parameter's root mean square, so that a parameter of zeros can still move.
#' @param d A move whose root mean square is above `d` is scaled down to that. At least 1.
#' @param weight_decay The strength of a pull toward zero. Each step multiplies the parameter by
#'   `1 - lr * weight_decay`.
#' @inherit optim_sgd return
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(30, 20)
#' opt <- optim_adafactor(layer$parameters)
#' layer(torch_randn(4, 30))$square()$mean()$backward()
#' opt$step()
#'
#' # The state for 600 weights is only 20 + 30 numbers
#' state <- opt$state$get(layer$weight)
#' state$row_var$shape
#' state$col_var$shape
#' @seealso [optim_adam()], which keeps two numbers for each weight.
#' @concept optimizers
#' @export
optim_adafactor <- optimizer(
  "optim_adafactor",
  initialize = function(params, lr = 0.01, beta2_decay = -0.8, eps = list(NULL, 1e-3), d = 1,
                        weight_decay = 0, maximize = FALSE) {
    super$initialize(params, list(
      lr = lr, beta2_decay = beta2_decay, eps = eps, d = d, weight_decay = weight_decay,
      maximize = maximize
    ))
  },
  add_param_group = function(group) {
    super$add_param_group(checked_group(self, group, adafactor_hyperparameters))
  },
  step = function(closure = NULL) {
    step_batches(self, closure, adafactor_hyperparameters, adafactor_update, check_real_batch)
  },
  load_state_dict = function(state_dict) {
    load_builtin_state(self, state_dict, adafactor_hyperparameters, shapes = adafactor_shapes)
  }
)
