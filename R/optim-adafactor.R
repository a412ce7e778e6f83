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

adafactor_update <- function(state, batch, group) {
  batch$grad <- dense_gradients(batch)
  shapes <- lapply(batch$param, tensor_fact, "shape")
  is_factored <- lengths(shapes) > 1L
  for (members in lapply(unique(is_factored), `==`, is_factored)) {
    tensors <- list(
      param = batch$param[members], grad = batch$grad[members], shape = shapes[members],
      scratch = batch$scratch
    )
    buffers <- names(adafactor_shapes(tensors$param[[1L]]))
    entries <- next_entries(state, tensors$param, buffers, function(name, param) {
      aten("new_zeros", param, adafactor_shapes(param)[[name]])
    })
    for (name in buffers) tensors[[name]] <- lapply(entries, .subset2, name)
    tensors$step <- vapply(entries, .subset2, 0, "step")
    adafactor_update_alike(tensors, group)
    set_state_entries(state, tensors$param, entries)
  }
}

# Sizes stay tensors throughout, so that the host never waits for a GPU.
adafactor_update_alike <- function(tensors, group) {
  run <- function(...) own(tensors$scratch, aten(...))
  norms <- function(x) run("to.dtype", run("stack", run("_foreach_norm.Scalar", x, 2L)), wide)
  dtype <- tensor_fact(tensors$param[[1L]], "dtype")
  wide <- if (constant_name(dtype) == "float64") "float64" else "float32"
  sizes <- norms(tensors$param)
  grads <- descent_gradients(tensors, group, is_decoupled = TRUE)

  least <- group$eps[[1L]]
  if (is.null(least) || is.na(least)) least <- torch_finfo(dtype)$eps
  shares <- tensors$step^group$beta2_decay
  if (is.null(tensors[["variance"]])) {
    moves <- factored_squares(tensors, shares, least, run)
    aten("_foreach_clamp_min_.Scalar", moves, least^2)
  } else {
    follow_squares(tensors$variance, grads, shares)
    moves <- run("_foreach_clamp_min.Scalar", tensors$variance, least^2)
  }
  aten("_foreach_rsqrt_", moves)
  aten("_foreach_mul_.List", moves, grads)

  roots <- sqrt(pmax.int(vapply(tensors$shape, prod, 0), 1))
  roots <- run("to.other", torch_tensor(roots, wide, "cpu"), sizes, non_blocking = TRUE)
  sizes <- aten("clamp_min_", aten("div_.Tensor", sizes, roots), group$eps[[2L]])
  excess <- aten("clamp_min_", aten("div_.Tensor", norms(moves), roots), group$d)
  factors <- run("unbind.int", run("to.dtype", aten("div_.Tensor", sizes, excess), dtype))
  rates <- pmin.int(group$lr, 1 / sqrt(tensors$step)) * group$d
  aten("_foreach_addcmul_.ScalarList", tensors$param, moves, factors, as.list(-rates))
}

# Updates the mean squares of rows and of columns, and estimates each element's from them.
factored_squares <- function(tensors, shares, least, run) {
  follow <- function(means, dim) {
    norms <- lapply(tensors$grad, function(x) aten("linalg_vector_norm", x, 2L, dim, TRUE))
    counts <- vapply(tensors$shape, function(shape) shape[[length(shape) + dim + 1L]], 0)
    follow_squares(means, own(tensors$scratch, norms), shares, pmax.int(counts, 1))
  }
  follow(tensors$row_var, -1L)
  follow(tensors$col_var, -2L)
  overall <- lapply(tensors$row_var, function(x) run("mean.dim", x, -2L, TRUE))
  aten("_foreach_clamp_min_.Scalar", overall, least)
  run("_foreach_mul.List", run("_foreach_div.List", tensors$row_var, overall), tensors$col_var)
}

# means <- (1 - shares) * means + shares * values^2 / counts, in place.
follow_squares <- function(means, values, shares, counts = 1) {
  aten("_foreach_mul_.ScalarList", means, as.list(1 - shares))
  aten("_foreach_addcmul_.ScalarList", means, values, values, as.list(shares / counts))
}

#' Adafactor
#'
#' Like [optim_rmsprop()], this divides the gradient by the root of its mean square. For a matrix it
#' keeps only the means of the rows and of the columns, so its state is tiny. Each step is relative
#' to the size of the parameter, which must be real.
#'
#' @inheritParams optim_adam
#' @param lr The largest relative step. Step `t` uses `min(lr, 1 / sqrt(t))`.
#' @param beta2_decay Step `t` gives the new squares the weight `t^beta2_decay`. At most 0.
#' @param eps Two floors: for the gradient's root mean square, where `NULL` or `NA` stands for the
#'   precision of its dtype, and for the parameter's.
#' @param d The root mean square at which an update is clipped. At least 1.
#' @param weight_decay Each step shrinks the parameter by the factor `1 - lr * weight_decay`.
#' @inherit optim_sgd return
#' @family optimizers
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(300, 200)
#' opt <- optim_adafactor(layer$parameters)
#' layer(torch_randn(4, 300))$square()$mean()$backward()
#' opt$step()
#' opt$state$get(layer$weight)$row_var$shape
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
