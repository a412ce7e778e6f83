# Whether values meet a constraint, and a value that does.

check_event_rank <- function(shape, event_dim, arg) {
  if (length(shape) < event_dim) {
    value_error(
      "`", arg, "` must have at least ", event_dim, " dimension", if (event_dim > 1L) "s",
      ", but its shape is ", sizes_text(shape), "."
    )
  }
  shape
}

# One boolean for each event of the floating tensor `x`.
satisfies <- function(constraint, x) {
  check_event_rank(x$shape, constraint$event_dim, "value")
  traceable(constraint_checks[[constraint$kind]])(without_history(x), constraint)
}

compare_to_bound <- function(operator, x, bound) aten(operator, x, term_for(bound, x))

is_between_bounds <- function(x, constraint, upper = "le") {
  compare_to_bound("ge", x, constraint$lower_bound) &
    compare_to_bound(upper, x, constraint$upper_bound)
}

is_whole_valued <- function(x) is_zero(aten("frac", x))

is_zero_or_one <- function(x) is_zero(x) | is_zero(x - 1)

is_square_shape <- function(shape) shape[[length(shape)]] == shape[[length(shape) - 1L]]

for_each_matrix <- function(x, answer) {
  aten("new_full", x, utils::head(x$shape, -2L), answer, dtype = "bool")
}

eye_for <- function(x) {
  size <- utils::tail(x$shape, 2L)
  aten("eye.m", size[[1L]], size[[2L]], dtype = x$dtype, device = x$device)
}

is_symmetric_matrix <- function(x) {
  if (!is_square_shape(x$shape)) {
    return(for_each_matrix(x, FALSE))
  }
  # The error of a computed inverse goes with the diagonal, not with each element.
  roots <- with_last_dims(sqrt(abs(diagonal_of(x))), 1L)
  allowance <- roots * transposed(roots) * sqrt(torch_finfo(x$dtype)$eps)
  is_close <- aten("isclose", x, transposed(x), atol = 1e-6) | (abs(x - transposed(x)) < allowance)
  all_rightmost(is_close, 2L)
}

# `test` is given only matrices that are symmetric and finite.
is_symmetric_and <- function(x, test) {
  if (!is_square_shape(x$shape)) {
    return(for_each_matrix(x, FALSE))
  }
  is_fit <- is_symmetric_matrix(x) & all_rightmost(aten("isfinite", x), 2L)
  is_fit & test(aten("where.self", with_last_dims(is_fit, 2L), x, eye_for(x)))
}

is_positive_definite <- function(x) {
  is_symmetric_and(x, function(x) is_zero(aten("linalg_cholesky_ex", x)[[2L]]))
}

is_lower_triangular <- function(x) all_rightmost(aten("eq", aten("tril", x), x), 2L)

is_lower_cholesky <- function(x) {
  is_lower_triangular(x) & all_rightmost(is_above(diagonal_of(x), 0), 1L)
}

rounding_allowance <- function(x) utils::tail(x$shape, 1L) * torch_finfo(x$dtype)$eps

is_corr_cholesky <- function(x) {
  is_unit <- aten("le.Scalar", abs(sqrt(sum_last(x^2)) - 1), max(1e-6, 10 * rounding_allowance(x)))
  is_lower_cholesky(x) & all_rightmost(is_unit, 1L)
}

is_one_hot <- function(x) all_rightmost(is_zero_or_one(x), 1L) & is_zero(sum_last(x) - 1)

pieces_satisfy <- function(x, joined) {
  results <- Map(satisfies, joined$cseq, pieces_of(joined, x))
  join_results(joined, results, x$shape, all_rightmost, `&`)
}

constraint_checks <- list(
  real = function(x, self) !aten("isnan", x),
  greater_than = function(x, self) compare_to_bound("gt", x, self$lower_bound),
  greater_than_eq = function(x, self) compare_to_bound("ge", x, self$lower_bound),
  less_than = function(x, self) compare_to_bound("lt", x, self$upper_bound),
  interval = function(x, self) is_between_bounds(x, self),
  half_open_interval = function(x, self) is_between_bounds(x, self, upper = "lt"),
  boolean = function(x, self) is_zero_or_one(x),
  integer_greater_than_eq = function(x, self) {
    is_whole_valued(x) & compare_to_bound("ge", x, self$lower_bound)
  },
  integer_interval = function(x, self) is_whole_valued(x) & is_between_bounds(x, self),
  simplex = function(x, self) all_rightmost(aten("ge.Scalar", x, 0) & !is_off_simplex(x), 1L),
  one_hot = function(x, self) is_one_hot(x),
  multinomial = function(x, self) {
    all_rightmost(is_whole_valued(x) & !is_negative(x), 1L) &
      compare_to_bound("le", sum_last(x), self$upper_bound)
  },
  square = function(x, self) for_each_matrix(x, is_square_shape(x$shape)),
  symmetric = function(x, self) is_symmetric_matrix(x),
  lower_triangular = function(x, self) is_lower_triangular(x),
  lower_cholesky = function(x, self) is_lower_cholesky(x),
  corr_cholesky = function(x, self) is_corr_cholesky(x),
  positive_definite = function(x, self) is_positive_definite(x),
  positive_semidefinite = function(x, self) {
    is_symmetric_and(x, function(x) {
      # An eigenvalue of 0 comes out on either side of it.
      values <- aten("linalg_eigvalsh", x)
      allowance <- sum_last(abs(values), TRUE) * rounding_allowance(x)
      all_rightmost(!is_negative(values + allowance), 1L)
    })
  },
  independent = function(x, self) {
    all_rightmost(satisfies(self$base_constraint, x), self$reinterpreted_batch_ndims)
  },
  cat = pieces_satisfy,
  stack = pieces_satisfy,
  dependent = function(x, self) {
    not_implemented_error("This constraint depends on other values, so it cannot be checked alone.")
  },
  custom = function(x, self) {
    result <- check_tensor(self$test(x), "check(value)")
    if (result$dtype != torch_bool()) type_error("`check(value)` must give a boolean tensor.")
    result
  }
)

# Values at which a formula for `constraint` is finite, to be broadcast against `x`. Where none are
# known, `x` itself.
point_within <- function(constraint, x) {
  constraint <- without_independence(constraint)
  bound <- function(name) if (!is.null(constraint[[name]])) term_for(constraint[[name]], x)
  low <- bound("lower_bound")
  high <- bound("upper_bound")
  switch(constraint$kind,
    greater_than = ,
    greater_than_eq = ,
    integer_greater_than_eq = low + abs(low) + 1,
    less_than = high - abs(high) - 1,
    interval = ,
    half_open_interval = clamp_finite(low) / 2 + clamp_finite(high) / 2,
    integer_interval = low,
    real = ,
    boolean = ,
    one_hot = ,
    multinomial = term_for(0, x),
    simplex = term_for(1 / utils::tail(x$shape, 1L), x),
    cat = ,
    stack = {
      filled <- function(part, piece) expand_to(point_within(part, piece), piece$shape)
      join_pieces(constraint, Map(filled, constraint$cseq, pieces_of(constraint, x)), x$shape)
    },
    dependent = x,
    custom = {
      onto <- constraint$transform_to
      if (is.null(onto)) x else onto(aten("new_zeros", x, shape_before(onto, x$shape)))
    },
    eye_for(x)
  )
}
