# The transforms that work on a whole vector or matrix.

last_size <- function(x) utils::tail(x$shape, 1L)

# The sum of the elements before each one, along the last dimension.
sums_before <- function(x) {
  aten("narrow", aten("constant_pad_nd", aten("cumsum", x, -1L), c(1L, 0L)), -1L, 0L, last_size(x))
}

# The sum of the elements after each one. Unlike the total less the rest, it keeps small tails.
sums_after <- function(x) aten("flip", sums_before(aten("flip", x, -1L)), -1L)

counting_down <- function(from, like) {
  aten("arange", from, 0, -1, dtype = like$dtype, device = like$device)
}

with_last_size <- function(shape, size) c(utils::head(shape, -1L), as.integer(size))

transform_rule(
  "softmax",
  forward = function(self, x) aten("softmax", x, -1L),
  inverse = function(self, y) log(y)
)

# Each number is the log odds of the share that is broken off the rest, and 0 gives equal pieces.
breaking_logits <- function(x) x - log(counting_down(last_size(x), x))

above_zero <- function(x) aten("clamp_min", x, torch_finfo(x$dtype)$tiny)

transform_rule(
  "stick_breaking",
  forward = function(self, x) {
    logits <- breaking_logits(x)
    log_shares <- function(x) aten("constant_pad_nd", aten("log_sigmoid", x), c(0L, 1L))
    above_zero(aten("softmax", log_shares(logits) + sums_before(log_shares(-logits)), -1L))
  },
  inverse = function(self, y) {
    count <- with_one_less(y$shape)
    first <- function(x) log(above_zero(aten("narrow", x, -1L, 0L, count)))
    first(y) - first(sums_after(y)) + log(counting_down(count, y))
  },
  log_jacobian = function(self, x, y) {
    logits <- breaking_logits(x)
    sum_last(log_logistic_density(logits) + sums_before(aten("log_sigmoid", -logits)))
  },
  forward_shape = function(self, shape) with_last_size(shape, utils::tail(shape, 1L) + 1L),
  inverse_shape = function(self, shape) with_last_size(shape, with_one_less(shape))
)

with_one_less <- function(shape) {
  size <- utils::tail(shape, 1L)
  if (size == 0L) wrong_shape(shape, "y", "(..., categories), with at least one category")
  size - 1L
}

# Vectors hold a lower triangle row by row. `offset` is 0 with the diagonal, and -1 without it.
matrix_shape <- function(shape, offset) {
  count <- utils::tail(shape, 1L)
  side <- round((sqrt(8 * count + 1) - 1) / 2)
  if (side * (side + 1) / 2 != count) {
    wrong_shape(shape, "x", "(..., n), where n numbers fill a triangle, as 1, 3, 6 and 10 do")
  }
  with_last_size(shape, rep(side - offset, 2L))
}

check_square <- function(shape, arg) {
  if (!is_square_shape(shape)) wrong_shape(shape, arg, "(..., n, n)")
  utils::tail(shape, 1L)
}

triangle_shape <- function(shape, offset) {
  side <- as.numeric(check_square(shape, "y")) + offset
  c(utils::head(shape, -2L), as.integer(side * (side + 1) / 2))
}

# Rows are cut and padded, as positions would have to be checked on a GPU.
fill_triangle <- function(x, offset) {
  shape <- matrix_shape(x$shape, offset)
  side <- utils::tail(shape, 1L)
  if (side == 0L) {
    return(aten("reshape", x, shape))
  }
  lengths <- seq_len(side) + offset
  pad <- function(row, length) aten("constant_pad_nd", row, c(0L, side - length))
  aten("stack", Map(pad, aten("split_with_sizes", x, lengths, -1L), lengths), -2L)
}

read_triangle <- function(y, offset) {
  side <- check_square(y$shape, "y")
  if (side == 0L) {
    return(aten("flatten.using_ints", y, -2L))
  }
  cut <- function(row, length) aten("narrow", row, -1L, 0L, length)
  aten("cat", Map(cut, aten("unbind.int", y, -2L), seq_len(side) + offset), -1L)
}

with_diagonal <- function(x, fn) aten("tril", x, -1L) + aten("diag_embed", fn(diagonal_of(x)))

times_transpose <- function(x) aten("matmul", x, transposed(x))

factor_from_square <- function(self, x) {
  check_square(x$shape, "x")
  with_diagonal(x, exp)
}

square_from_factor <- function(self, y) {
  check_square(y$shape, "y")
  with_diagonal(y, log)
}

transform_rule("lower_cholesky", forward = factor_from_square, inverse = square_from_factor)

transform_rule(
  "positive_definite",
  forward = function(self, x) times_transpose(factor_from_square(self, x)),
  inverse = function(self, y) square_from_factor(self, aten("linalg_cholesky", y))
)

# Each row has length 1. An element takes the share tanh(x) of the length that is left, and so
# leaves 1 / cosh(x) of it.
transform_rule(
  "corr_cholesky",
  forward = function(self, x) {
    x <- fill_triangle(x, -1L)
    left <- above_zero(exp(-sums_before(log_cosh(x))))
    (tanh(x) + eye_for(x)) * left
  },
  inverse = function(self, y) {
    asinh(read_triangle(y, -1L) / sqrt(above_zero(read_triangle(sums_after(y^2), -1L))))
  },
  log_jacobian = function(self, x, y) {
    shrinking <- log_cosh(fill_triangle(x, -1L))
    -sum_rightmost(aten("tril", shrinking * 2 + sums_before(shrinking), -1L), 2L)
  },
  forward_shape = function(self, shape) matrix_shape(shape, -1L),
  inverse_shape = function(self, shape) triangle_shape(shape, -1L)
)

# From a vector onto the matrices of the `codomain`. The Jacobian is that of their lower triangle.
transform_rule(
  "triangle",
  forward = function(self, x) {
    lower <- fill_triangle(x, 0L)
    switch(self$codomain$kind,
      lower_triangular = lower,
      symmetric = lower + transposed(aten("tril", lower, -1L)),
      lower_cholesky = with_diagonal(lower, exp),
      times_transpose(with_diagonal(lower, exp))
    )
  },
  inverse = function(self, y) {
    check_square(y$shape, "y")
    read_triangle(offset = 0L, switch(self$codomain$kind,
      lower_triangular = ,
      symmetric = y,
      lower_cholesky = with_diagonal(y, log),
      with_diagonal(aten("linalg_cholesky", y), log)
    ))
  },
  log_jacobian = function(self, x, y) {
    logs <- diagonal_of(fill_triangle(x, 0L))
    sum_last(switch(self$codomain$kind,
      lower_triangular = ,
      symmetric = aten("zeros_like", logs),
      lower_cholesky = logs,
      logs * (counting_down(last_size(logs), logs) + 1) + log(2)
    ))
  },
  forward_shape = function(self, shape) matrix_shape(shape, 0L),
  inverse_shape = function(self, shape) triangle_shape(shape, 0L)
)

reshaped <- function(shape, from, to, arg) {
  check_last_sizes(shape, from, arg)
  c(without_last(shape, length(from)), to)
}

transform_rule(
  "reshape",
  forward = function(self, x) {
    aten("reshape", x, reshaped(x$shape, self$in_shape, self$out_shape, "x"))
  },
  inverse = function(self, y) {
    aten("reshape", y, reshaped(y$shape, self$out_shape, self$in_shape, "y"))
  },
  log_jacobian = function(self, x, y) {
    aten("new_zeros", x, without_last(x$shape, length(self$in_shape)))
  },
  forward_shape = function(self, shape) reshaped(shape, self$in_shape, self$out_shape, "shape"),
  inverse_shape = function(self, shape) reshaped(shape, self$out_shape, self$in_shape, "shape")
)

real_arrays <- function(event_dim) with_event_dim(distr_constraint_real(), event_dim)

#' @rdname distr_softmax_transform
#' @export
distr_softmax_transform <- function(cache_size = 0) {
  new_transform(
    "softmax", real_arrays(1L), distr_constraint_simplex(),
    bijective = FALSE, cache_size = cache_size
  )
}

#' @rdname distr_softmax_transform
#' @export
distr_stick_breaking_transform <- function(cache_size = 0) {
  simplex <- distr_constraint_simplex()
  new_transform("stick_breaking", real_arrays(1L), simplex, cache_size = cache_size)
}

#' @rdname distr_softmax_transform
#' @export
distr_corr_cholesky_transform <- function(cache_size = 0) {
  factors <- distr_constraint_corr_cholesky()
  new_transform("corr_cholesky", real_arrays(1L), factors, cache_size = cache_size)
}

#' @rdname distr_softmax_transform
#' @export
distr_lower_cholesky_transform <- function(cache_size = 0) {
  new_transform(
    "lower_cholesky", real_arrays(2L), distr_constraint_lower_cholesky(),
    bijective = FALSE, cache_size = cache_size
  )
}

#' @rdname distr_softmax_transform
#' @export
distr_positive_definite_transform <- function(cache_size = 0) {
  new_transform(
    "positive_definite", real_arrays(2L), distr_constraint_positive_definite(),
    bijective = FALSE, cache_size = cache_size
  )
}

#' @rdname distr_softmax_transform
#' @export
distr_reshape_transform <- function(in_shape, out_shape, cache_size = 0) {
  in_shape <- as_distribution_shape(in_shape, "in_shape")
  out_shape <- as_distribution_shape(out_shape, "out_shape")
  if (prod(in_shape) != prod(out_shape)) {
    value_error(
      "`in_shape` and `out_shape` must have as many elements, not ", prod(in_shape), " and ",
      prod(out_shape), "."
    )
  }
  new_transform(
    "reshape", real_arrays(length(in_shape)), real_arrays(length(out_shape)),
    in_shape = in_shape, out_shape = out_shape, cache_size = cache_size
  )
}
