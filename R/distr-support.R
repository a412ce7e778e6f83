# Results at values outside a distribution's support. A formula is never given such a value: its
# derivative there may be infinite, and 0 times that would put NaN in the gradient of a parameter
# that other elements share. It gets `stand_in`, and its result is replaced.

replace_where <- function(x, mask, number) aten("where.ScalarSelf", mask, number, x)

zero_outside <- function(log_density, is_outside) replace_where(log_density, is_outside, -Inf)

# `event_dims` is 1 where the last dimension of `value` holds one draw.
log_density_within <- function(value, is_outside, stand_in, formula, event_dims = 0L) {
  if (event_dims == 1L) is_outside <- aten("any.dim", is_outside, -1L)
  mask <- if (event_dims == 1L) aten("unsqueeze", is_outside, -1L) else is_outside
  zero_outside(formula(replace_where(value, mask, stand_in)), is_outside)
}

# For a continuous law on the numbers above `low`.
cdf_within <- function(value, formula, low = -Inf, stand_in = 1) {
  is_below <- aten("le.Scalar", value, low)
  is_beyond <- aten("isposinf", value)
  inside <- formula(replace_where(value, is_below | is_beyond, stand_in))
  replace_where(replace_where(inside, is_below, 0), is_beyond, 1)
}

quantile_within <- function(value, formula, stand_in = 0.5) {
  is_outside <- is_negative(value) | is_above(value, 1)
  replace_where(formula(replace_where(value, is_outside, stand_in)), is_outside, NaN)
}

is_above <- function(x, number) aten("gt.Scalar", x, number)

is_infinite <- function(x) aten("isinf", x)

# Whole numbers have the tolerance of stats::dpois(). NaN is not outside: it gives NaN.
is_no_count <- function(x) {
  x <- without_history(x)
  is_whole <- aten("isclose", x, round(x), rtol = 1e-7, atol = 1e-7, equal_nan = TRUE)
  is_negative(x) | is_infinite(x) | !is_whole
}

# For whole numbers that arithmetic has moved a little.
snapped_to_whole <- function(x) {
  eps <- torch_finfo(x$dtype)$eps
  x <- without_history(x)
  aten("where.self", aten("isclose", x, round(x), rtol = 16 * eps, atol = sqrt(eps)), round(x), x)
}

# Where a density with the factor x^(shape - 1) is 0.
is_outside_power <- function(x, shape) is_negative(x) | (is_zero(x) & is_above(shape, 1))

# Whether a success or a failure can happen. A finite logit allows both, however it rounds.
is_possible <- function(distribution, success) {
  probs <- distribution$.probs
  if (is.null(probs)) {
    aten("ne.Scalar", distribution$.logits, if (success) -Inf else Inf)
  } else {
    aten("ne.Scalar", probs, if (success) 0 else 1)
  }
}

is_impossible_outcome <- function(distribution, successes, failures) {
  (is_above(successes, 0.5) & !is_possible(distribution, TRUE)) |
    (is_above(failures, 0) & !is_possible(distribution, FALSE))
}

is_outside_trials <- function(distribution, successes, total_count) {
  failures <- -(round(successes) - total_count)
  is_no_count(successes) | is_negative(failures) |
    is_impossible_outcome(distribution, successes, failures)
}

# The `logits` of a categorical distribution, with -Inf for a probability of 0.
possible_logits <- function(distribution) {
  probs <- distribution$.probs
  if (is.null(probs)) distribution$logits else zero_outside(distribution$logits, is_zero(probs))
}

is_finite_within <- function(constraint, x) {
  satisfies(constraint, x) & all_rightmost(!is_infinite(x), constraint$event_dim)
}

check_support <- function(constraint, x) {
  if (!is_dependent_constraint(constraint)) {
    is_wrong <- !is_finite_within(constraint, x)
    refuse_where(is_wrong, "`value` must hold finite numbers within ", format(constraint), ".")
  }
}

has_no_nan <- function(x, constraint) all_rightmost(!aten("isnan", x), constraint$event_dim)

within_constraint <- function(constraint, x, is_outside) {
  mask <- with_last_dims(is_outside, constraint$event_dim)
  aten("where.self", mask, with_no_grad(point_within(constraint, x)), x)
}

log_density_on <- function(distribution, constraint, value, formula) {
  if (is_dependent_constraint(constraint)) {
    return(formula(value))
  }
  if (is_strict(distribution)) check_support(constraint, value)
  # NaN is not outside: it gives NaN.
  is_outside <- !is_finite_within(constraint, value) & has_no_nan(value, constraint)
  zero_outside(formula(within_constraint(constraint, value, is_outside)), is_outside)
}
