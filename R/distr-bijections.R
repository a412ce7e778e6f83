#' Map real numbers onto a constraint
#'
#' @description
#' An optimizer may move a parameter to any real number, but a scale must be positive and
#' probabilities must sum to 1. So let the model learn free numbers, and transform them into valid
#' ones. Both functions return a [transform][distr_transform] whose results meet `constraint`, apart
#' from rounding. In float32, `exp(-200)` rounds to 0, so an extreme number can land on a bound.
#'
#' * `distr_transform_to()` keeps the shape of its input, except for triangular or symmetric
#'   matrices and factors of correlations, which it fills from a vector. Use it for a parameter that
#'   an optimizer learns.
#' * `distr_biject_to()` is always one to one, so it has `log_abs_det_jacobian()`. Use it when you
#'   need a density on the scale of the free numbers. It may take fewer numbers than it returns.
#'
#' @section The transforms:
#' | Constraint | `distr_biject_to()` | `distr_transform_to()` |
#' |---|---|---|
#' | Real numbers, square matrices | `x` | The same |
#' | A lower bound | `lower_bound + exp(x)` | The same |
#' | An upper bound | `upper_bound - exp(x)` | The same |
#' | Two bounds | `plogis(x)`, stretched between them | The same |
#' | Simplex (sums to 1) | [distr_stick_breaking_transform()] | [distr_softmax_transform()] |
#' | Factors of correlations | [distr_corr_cholesky_transform()] | The same |
#' | Triangular or symmetric | A vector fills the lower triangle, row by row | The same |
#' | Cholesky factors | That, with `exp()` of its diagonal | [distr_lower_cholesky_transform()] |
#' | Positive (semi)definite | That times its transpose | [distr_positive_definite_transform()] |
#'
#' In the last two rows, "that" is the result of the row above. A combination of constraints gets
#' the same combination of transforms. A discrete constraint has no transform, so it is an error.
#' For a triangular or symmetric matrix, the Jacobian is that of the elements in its lower triangle.
#'
#' @param constraint A [constraint][distr_constraint], such as the `support` of a distribution.
#' @inherit distr_exp_transform return
#' @examplesIf torch_is_installed()
#' # Three free numbers become three probabilities
#' to_probs <- distr_transform_to(distr_constraint_simplex())
#' to_probs(c(0, 0, log(2)))
#'
#' # The one-to-one transform needs only two
#' distr_biject_to(distr_constraint_simplex())(c(0, 0))
#'
#' # The log density of a beta prior, on the scale of the free numbers
#' prior <- distr_beta(2, 5)
#' onto <- distr_biject_to(prior$support)
#' free <- torch_tensor(c(-3, 0, 3))
#' prior$log_prob(onto(free)) + onto$log_abs_det_jacobian(free)
#' @seealso [distr_constraint()], [distr_transform()]
#' @concept constraints and bijections
#' @export
distr_biject_to <- function(constraint) transform_onto(check_constraint(constraint), TRUE)

#' @rdname distr_biject_to
#' @export
distr_transform_to <- function(constraint) transform_onto(check_constraint(constraint), FALSE)

transform_onto <- function(constraint, one_to_one) {
  triangle <- function() new_transform("triangle", real_arrays(1L), constraint)
  switch(constraint$kind,
    real = distr_identity_transform(),
    greater_than = ,
    greater_than_eq = ,
    less_than = ,
    interval = ,
    half_open_interval = onto_bounds(constraint),
    simplex = if (one_to_one) distr_stick_breaking_transform() else distr_softmax_transform(),
    square = distr_independent_transform(distr_identity_transform(), 2L),
    symmetric = ,
    lower_triangular = triangle(),
    lower_cholesky = if (one_to_one) triangle() else distr_lower_cholesky_transform(),
    positive_definite = ,
    positive_semidefinite = if (one_to_one) triangle() else distr_positive_definite_transform(),
    corr_cholesky = distr_corr_cholesky_transform(),
    independent = distr_independent_transform(
      transform_onto(constraint$base_constraint, one_to_one), constraint$reinterpreted_batch_ndims
    ),
    cat = ,
    stack = onto_pieces(constraint, one_to_one),
    custom = constraint[[if (one_to_one) "biject_to" else "transform_to"]]
  ) %||% not_implemented_error(
    "No transform from the real numbers onto ", format(constraint), " is known. ",
    if (constraint$is_discrete) "It is discrete." else "Give one as its `biject_to`."
  )
}

# NULL for no bound.
finite_bound <- function(bound) {
  message <- paste(
    "The bounds of `constraint` must be finite. Leave an infinite one out, and join pieces that",
    "differ in this with `distr_constraint_cat()`."
  )
  if (is_torch_tensor(bound)) {
    refuse_where(is_infinite(bound), message)
  } else if (all(is.infinite(bound))) {
    return(NULL)
  } else if (any(is.infinite(bound))) {
    value_error(message)
  }
  bound
}

onto_bounds <- function(constraint) {
  low <- finite_bound(constraint$lower_bound)
  high <- finite_bound(constraint$upper_bound)
  if (is.null(low) && is.null(high)) {
    return(distr_identity_transform())
  }
  is_interval <- !is.null(low) && !is.null(high)
  squash <- if (is_interval) distr_sigmoid_transform() else distr_exp_transform()
  scale <- if (is_interval) bounds_width(low, high) else if (is.null(high)) 1 else -1
  if (identical(low, 0) && identical(scale, 1)) {
    return(squash)
  }
  moved <- composed_transform(list(squash, distr_affine_transform(low %||% high, scale)))
  with_constraints(moved, squash$domain, constraint)
}

bounds_width <- function(low, high) {
  like <- Find(is_torch_tensor, list(low, high))
  if (is.null(like)) high - low else term_for(high, like) - term_for(low, like)
}

# The constraint says how the results are cut, so the transform is built backwards.
onto_pieces <- function(constraint, one_to_one) {
  parts <- lapply(constraint$cseq, transform_onto, one_to_one)
  inverses <- lapply(parts, inverse_transform)
  free <- joined_transform(inverses, constraint$dim, constraint$lengths)$codomain
  joined_transform(parts, free$dim, free$lengths)
}

# The set to which a simple `transform` takes `constraint`, or else its whole codomain. `like` has
# the dtype and the device.
image_of <- function(constraint, transform, like) {
  codomain <- without_independence(transform$codomain)
  ends_of <- function(x) list(x$lower_bound, x$upper_bound)
  ends <- ends_of(constraint)
  direction <- direction_of(transform)
  is_whole_domain <- identical(ends, ends_of(transform$domain))
  if (is.null(direction) || is_whole_domain || constraint$event_dim > 0L) {
    return(codomain)
  }
  self <- transform_fields(transform)
  ends <- lapply(ends, function(end) {
    if (!is.null(end)) end <- rule_of(self, "forward")(self, term_for(end, like))
    if (!is.null(end) && holds_anywhere(!is_infinite(end))) end
  })
  if (!is.null(ends[[1L]]) && !is.null(ends[[2L]])) {
    return(distr_constraint_interval(
      aten("minimum", ends[[1L]], ends[[2L]]), aten("maximum", ends[[1L]], ends[[2L]])
    ))
  }
  falls <- is_negative(term_for(direction, like))
  if (holds_anywhere(falls)) {
    if (holds_anywhere(!falls)) {
      return(codomain)
    }
    ends <- rev(ends)
  }
  bounded_by(ends[[1L]] %||% codomain$lower_bound, ends[[2L]] %||% codomain$upper_bound)
}

bounded_by <- function(low, high) {
  if (is.null(high)) {
    if (is.null(low)) distr_constraint_real() else distr_constraint_greater_than_eq(low)
  } else {
    if (is.null(low)) distr_constraint_less_than(high) else distr_constraint_interval(low, high)
  }
}
