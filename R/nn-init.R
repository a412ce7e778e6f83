#' @rdname nn_init_xavier_uniform_
#' @export
nn_init_calculate_gain <- function(nonlinearity, param = NULL) {
  check_choice(nonlinearity, c(
    "relu", "leaky_relu", "tanh", "selu", "sigmoid", "linear",
    paste0("conv", 1:3, "d"), paste0("conv_transpose", 1:3, "d")
  ))
  switch(nonlinearity,
    relu = sqrt(2),
    leaky_relu = sqrt(2 / (1 + check_number(param %||% 0.01, arg = "param")^2)),
    tanh = 5 / 3,
    selu = 3 / 4,
    1
  )
}

#' @rdname nn_init_constant_
#' @export
nn_init_constant_ <- function(tensor, val) {
  check_writable(check_tensor(tensor))
  # `fill_` takes only 0-d tensors, and one R number converts to shape {1}.
  if (is_torch_tensor(val) && val$numel() == 1) {
    val <- aten("squeeze", val)
  } else if (!(is.numeric(val) || is.logical(val) || is.complex(val)) || length(val) != 1L) {
    wrong_type(val, "val", "a single number")
  }
  with_no_grad(aten("fill_", tensor, val))
  invisible(tensor)
}

#' @rdname nn_init_constant_
#' @export
nn_init_zeros_ <- function(tensor) nn_init_constant_(tensor, 0L)

#' @rdname nn_init_constant_
#' @export
nn_init_ones_ <- function(tensor) nn_init_constant_(tensor, 1L)

#' @rdname nn_init_orthogonal_
#' @export
nn_init_eye_ <- function(tensor) {
  weight_shape(check_writable(check_tensor(tensor)), 2L, 2L)
  with_no_grad(aten("fill_", aten("diagonal", aten("zero_", tensor)), 1L))
  invisible(tensor)
}

#' @rdname nn_init_orthogonal_
#' @export
nn_init_dirac_ <- function(tensor, groups = 1) {
  shape <- weight_shape(check_writable(check_tensor(tensor)), 3L, 5L)
  check_whole_number(groups, min = 1)
  if (shape[[1L]] %% groups != 0) {
    wrong_value(groups, "groups", paste("a divisor of the", shape[[1L]], "output channels"))
  }
  with_no_grad({
    centre <- aten("zero_", tensor)
    for (size in shape[-(1:2)]) centre <- aten("select", centre, 2L, size %/% 2L)
    by_group <- aten("unflatten", centre, 0L, c(groups, shape[[1L]] / groups))
    aten("fill_", aten("diagonal", by_group, 0L, 1L, 2L), 1L)
  })
  invisible(tensor)
}

#' @rdname nn_init_normal_
#' @export
nn_init_uniform_ <- function(tensor, a = 0, b = 1, generator = NULL) {
  check_writable(check_tensor(tensor))
  check_number(a)
  check_number(b, min = a)
  with_no_grad(aten("uniform_", tensor, a, b, generator = generator))
  invisible(tensor)
}

#' @rdname nn_init_normal_
#' @export
nn_init_normal_ <- function(tensor, mean = 0, std = 1, generator = NULL) {
  check_writable(check_tensor(tensor))
  check_number(mean)
  check_number(std, min = 0)
  with_no_grad(aten("normal_", tensor, mean, std, generator = generator))
  invisible(tensor)
}

#' @rdname nn_init_normal_
#' @export
nn_init_trunc_normal_ <- function(tensor, mean = 0, std = 1, a = -2, b = 2, generator = NULL) {
  check_number(mean)
  check_positive_number(std)
  check_number(a)
  check_number(b, min = a)
  if (max(a - mean, mean - b) > 2 * std) {
    raise_warning(
      "`mean` lies over 2 standard deviations outside `a` to `b`, so rounding may distort the ",
      "draws. Move the bounds closer or raise `std`.",
      class = "initializer_warning"
    )
  }
  # Inverse transform sampling: qnorm(p) is sqrt(2) * erfinv(2 * p - 1).
  limits <- 2 * stats::pnorm(c(a, b), mean, std) - 1
  nn_init_uniform_(tensor, limits[[1L]], limits[[2L]], generator)
  with_no_grad({
    aten("mul_", aten("erfinv_", tensor), sqrt(2) * std)
    aten("clamp_", aten("add_", tensor, mean), a, b)
  })
  invisible(tensor)
}

#' @rdname nn_init_xavier_uniform_
#' @export
nn_init_xavier_uniform_ <- function(tensor, gain = 1, generator = NULL) {
  fill_uniform_with_std(tensor, xavier_std(tensor, gain), generator)
}

#' @rdname nn_init_xavier_uniform_
#' @export
nn_init_xavier_normal_ <- function(tensor, gain = 1, generator = NULL) {
  nn_init_normal_(tensor, 0, xavier_std(tensor, gain), generator)
}

#' @rdname nn_init_kaiming_normal_
#' @export
nn_init_kaiming_uniform_ <- function(tensor, a = 0, mode = "fan_in", nonlinearity = "leaky_relu",
                                     generator = NULL) {
  fill_uniform_with_std(tensor, kaiming_std(tensor, a, mode, nonlinearity), generator)
}

#' @rdname nn_init_kaiming_normal_
#' @export
nn_init_kaiming_normal_ <- function(tensor, a = 0, mode = "fan_in", nonlinearity = "leaky_relu",
                                    generator = NULL) {
  nn_init_normal_(tensor, 0, kaiming_std(tensor, a, mode, nonlinearity), generator)
}

#' @rdname nn_init_orthogonal_
#' @export
nn_init_orthogonal_ <- function(tensor, gain = 1, generator = NULL) {
  shape <- weight_shape(check_writable(check_tensor(tensor)), 2L)
  check_number(gain)
  size <- c(shape[[1L]], prod(shape[-1L]))
  upright <- if (size[[1L]] < size[[2L]]) function(x) aten("t", x) else identity
  with_no_grad({
    draws <- aten("normal_", aten("new_empty", tensor, size), generator = generator)
    factors <- aten("linalg_qr", upright(draws))
    # Q is uniform over orthogonal matrices only once R's diagonal is made positive.
    basis <- aten("mul", factors[[1L]], aten("sign", aten("diagonal", factors[[2L]])))
    aten("copy_", tensor, aten("reshape", aten("mul", upright(basis), gain), shape))
  })
  invisible(tensor)
}

#' @rdname nn_init_normal_
#' @export
nn_init_sparse_ <- function(tensor, sparsity, std = 0.01, generator = NULL) {
  shape <- weight_shape(tensor, 2L, 2L)
  check_number(sparsity, min = 0, max = 1)
  nn_init_normal_(tensor, 0, std, generator)
  if (shape[[2L]] > 0L) {
    shuffle <- function(column) aten("randperm.generator", shape[[1L]], generator = generator)
    shuffles <- lapply(seq_len(shape[[2L]]), shuffle)
    rows <- aten("narrow", aten("stack", shuffles, 1L), 0L, 0L, ceiling(sparsity * shape[[1L]]))
    with_no_grad(aten("scatter_.value", tensor, 0L, rows$to(device = tensor$device), 0))
  }
  invisible(tensor)
}

# Modules saved by mlverse/torch call this by name.
nn_init_calculate_fan_in_and_fan_out <- function(weight) {
  shape <- weight_shape(weight, 2L)
  shape[2:1] * prod(shape[-(1:2)])
}

weight_shape <- function(tensor, min_rank, max_rank = Inf) {
  shape <- check_tensor(tensor)$shape
  if (length(shape) < min_rank || length(shape) > max_rank) {
    wanted <- if (min_rank == max_rank) paste(" of", min_rank) else bounds(min_rank, max_rank)
    value_error(
      "This initializer needs a `tensor` with a number of dimensions", wanted, ", not ",
      length(shape), ". For a bias, use `nn_init_uniform_()` or `nn_init_constant_()`."
    )
  }
  shape
}

# A fan of 0 means an empty tensor, for which any finite deviation will do.
xavier_std <- function(tensor, gain) {
  check_number(gain, min = 0)
  gain * sqrt(2 / max(sum(nn_init_calculate_fan_in_and_fan_out(tensor)), 1))
}

kaiming_std <- function(tensor, a, mode, nonlinearity) {
  if (!is.null(a)) check_number(a)
  mode <- check_choice(tolower(check_string(mode)), c("fan_in", "fan_out"), arg = "mode")
  fan <- nn_init_calculate_fan_in_and_fan_out(tensor)[[if (mode == "fan_in") 1L else 2L]]
  if (tensor$numel() == 0) {
    raise_warning(
      "`tensor` has no elements to initialize. Check the layer's sizes.",
      class = "initializer_warning"
    )
  }
  nn_init_calculate_gain(nonlinearity, a) / sqrt(max(fan, 1))
}

fill_uniform_with_std <- function(tensor, std, generator) {
  bound <- sqrt(3) * std
  nn_init_uniform_(tensor, -bound, bound, generator)
}
