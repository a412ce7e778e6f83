# A constraint is a list of plain values. Its `kind` names its code, in distr-constraint-checks.R
# and distr-bijections.R.

new_constraint <- function(kind, ..., event_dim = 0L, is_discrete = FALSE) {
  fields <- list(kind = kind, event_dim = event_dim, is_discrete = is_discrete, ...)
  structure(fields, class = "torch_Constraint")
}

check_constraint <- function(x, arg = deparse(substitute(x))) {
  if (!inherits(x, "torch_Constraint")) {
    wrong_type(x, arg, "a constraint, such as `distr_constraint_positive()`")
  }
  x
}

# A tensor, or R numbers, which take the dtype and the device of whatever they meet.
check_term <- function(x, arg = deparse(substitute(x))) {
  if (is_torch_tensor(x)) {
    return(as_real_tensor(x, arg))
  }
  if (!is.numeric(x) || length(x) == 0L || anyNA(x)) wrong_type(x, arg, "a tensor or numbers")
  x
}

# What check_term() gave, as a tensor that goes with `x`.
term_for <- function(term, x) {
  if (is_torch_tensor(term)) {
    term
  } else if (length(term) == 1L) {
    aten("new_full", x, integer(), as.vector(term))
  } else {
    as_real_tensor(term, "term", x)
  }
}

term_shape <- function(term) dim(term) %||% if (length(term) > 1L) length(term) else integer()

interval_constraint <- function(kind, lower_bound, upper_bound, is_discrete = FALSE) {
  bounds <- list(lower_bound = check_term(lower_bound), upper_bound = check_term(upper_bound))
  common_batch_shape(lapply(bounds, term_shape))
  if (all(lengths(bounds) == 1L) && is.numeric(unlist(bounds)) && lower_bound > upper_bound) {
    wrong_value(upper_bound, "upper_bound", paste0("at least `lower_bound`, ", lower_bound))
  }
  new_constraint(
    kind,
    lower_bound = bounds$lower_bound, upper_bound = bounds$upper_bound, is_discrete = is_discrete
  )
}

check_dim_count <- function(x, max = 64L, arg = deparse(substitute(x))) {
  as.integer(check_whole_number(x, 0, max, arg))
}

# `constraint`, for events of `event_dim` dimensions.
with_event_dim <- function(constraint, event_dim) {
  extra <- event_dim - constraint$event_dim
  if (extra > 0L) distr_constraint_independent(constraint, extra) else constraint
}

without_independence <- function(constraint) {
  while (constraint$kind == "independent") constraint <- constraint$base_constraint
  constraint
}

is_dependent_constraint <- function(x) without_independence(x)$kind == "dependent"

# A stub that finds the values of `...` as variables.
bound_stub <- function(name, ...) {
  entry_stub(name, formals(entry_points[[name]]), list2env(list(...), parent = package_env))
}

utils::globalVariables(c(".constraint", ".transform", ".fields"))

entry_point("torch_Constraint$check", function(value) {
  satisfies(.constraint, as_real_tensor(value, "value", first_tensor(.constraint)))
})

#' @export
`$.torch_Constraint` <- function(x, name) {
  if (name == "check") bound_stub("torch_Constraint$check", .constraint = x) else .subset2(x, name)
}

# As a call, such as "interval(0, 1)".
as_call_text <- function(kind, settings) {
  text <- function(x) {
    if (inherits(x, c("torch_Constraint", "torch_Transform"))) {
      format(x)
    } else if (inherits(x, "torch_Distribution")) {
      paste0("<", class(x)[[1L]], ">")
    } else if (is.list(x)) {
      toString(vapply(x, text, ""))
    } else if (is_torch_tensor(x) || length(x) > 6L) {
      paste0("<shape ", sizes_text(term_shape(x)), ">")
    } else if (length(x) == 1L) {
      format(x)
    } else {
      sizes_text(x)
    }
  }
  paste0(kind, "(", text(settings), ")")
}

#' @export
format.torch_Constraint <- function(x, ...) {
  settings <- if (x$kind != "custom") unclass(x)[-(1:3)]
  as_call_text(x$name %||% x$kind, as.list(settings))
}

#' @export
print.torch_Constraint <- function(x, ...) {
  cat("<constraint> ", format(x), "\n", sep = "")
  invisible(x)
}

#' @rdname distr_constraint
#' @export
distr_constraint <- function(check, event_dim = 0, is_discrete = FALSE, biject_to = NULL,
                             transform_to = biject_to, name = "custom") {
  if (!is.null(biject_to)) check_transform(biject_to)
  if (!is.null(transform_to)) check_transform(transform_to)
  new_constraint(
    "custom",
    test = check_function(check), biject_to = biject_to, transform_to = transform_to,
    name = check_string(name), event_dim = check_dim_count(event_dim),
    is_discrete = check_flag(is_discrete)
  )
}

#' @rdname distr_constraint_real
#' @export
distr_constraint_real <- function() new_constraint("real")

#' @rdname distr_constraint_real_vector
#' @export
distr_constraint_real_vector <- function() with_event_dim(new_constraint("real"), 1L)

#' @rdname distr_constraint_real
#' @export
distr_constraint_positive <- function() new_constraint("greater_than", lower_bound = 0)

#' @rdname distr_constraint_real
#' @export
distr_constraint_nonnegative <- function() new_constraint("greater_than_eq", lower_bound = 0)

#' @rdname distr_constraint_real
#' @export
distr_constraint_greater_than <- function(lower_bound) {
  new_constraint("greater_than", lower_bound = check_term(lower_bound))
}

#' @rdname distr_constraint_real
#' @export
distr_constraint_greater_than_eq <- function(lower_bound) {
  new_constraint("greater_than_eq", lower_bound = check_term(lower_bound))
}

#' @rdname distr_constraint_real
#' @export
distr_constraint_less_than <- function(upper_bound) {
  new_constraint("less_than", upper_bound = check_term(upper_bound))
}

#' @rdname distr_constraint_real
#' @export
distr_constraint_interval <- function(lower_bound, upper_bound) {
  interval_constraint("interval", lower_bound, upper_bound)
}

#' @rdname distr_constraint_real
#' @export
distr_constraint_unit_interval <- function() {
  new_constraint("interval", lower_bound = 0, upper_bound = 1)
}

#' @rdname distr_constraint_real
#' @export
distr_constraint_half_open_interval <- function(lower_bound, upper_bound) {
  interval_constraint("half_open_interval", lower_bound, upper_bound)
}

#' @rdname distr_constraint_real_vector
#' @export
distr_constraint_boolean <- function() new_constraint("boolean", is_discrete = TRUE)

#' @rdname distr_constraint_real_vector
#' @export
distr_constraint_nonnegative_integer <- function() {
  new_constraint("integer_greater_than_eq", lower_bound = 0, is_discrete = TRUE)
}

#' @rdname distr_constraint_real_vector
#' @export
distr_constraint_positive_integer <- function() {
  new_constraint("integer_greater_than_eq", lower_bound = 1, is_discrete = TRUE)
}

#' @rdname distr_constraint_real_vector
#' @export
distr_constraint_integer_interval <- function(lower_bound, upper_bound) {
  interval_constraint("integer_interval", lower_bound, upper_bound, is_discrete = TRUE)
}

#' @rdname distr_constraint_real_vector
#' @export
distr_constraint_simplex <- function() new_constraint("simplex", event_dim = 1L)

#' @rdname distr_constraint_real_vector
#' @export
distr_constraint_one_hot <- function() new_constraint("one_hot", event_dim = 1L, is_discrete = TRUE)

#' @rdname distr_constraint_real_vector
#' @export
distr_constraint_multinomial <- function(upper_bound) {
  upper_bound <- check_term(upper_bound)
  new_constraint("multinomial", upper_bound = upper_bound, event_dim = 1L, is_discrete = TRUE)
}

#' @rdname distr_constraint_square
#' @export
distr_constraint_square <- function() new_constraint("square", event_dim = 2L)

#' @rdname distr_constraint_square
#' @export
distr_constraint_symmetric <- function() new_constraint("symmetric", event_dim = 2L)

#' @rdname distr_constraint_square
#' @export
distr_constraint_lower_triangular <- function() new_constraint("lower_triangular", event_dim = 2L)

#' @rdname distr_constraint_square
#' @export
distr_constraint_positive_definite <- function() new_constraint("positive_definite", event_dim = 2L)

#' @rdname distr_constraint_square
#' @export
distr_constraint_positive_semidefinite <- function() {
  new_constraint("positive_semidefinite", event_dim = 2L)
}

#' @rdname distr_constraint_square
#' @export
distr_constraint_lower_cholesky <- function() new_constraint("lower_cholesky", event_dim = 2L)

#' @rdname distr_constraint_square
#' @export
distr_constraint_corr_cholesky <- function() new_constraint("corr_cholesky", event_dim = 2L)

#' @rdname distr_constraint_independent
#' @export
distr_constraint_independent <- function(base_constraint, reinterpreted_batch_ndims) {
  check_constraint(base_constraint)
  ndims <- check_dim_count(reinterpreted_batch_ndims)
  new_constraint(
    "independent",
    base_constraint = base_constraint, reinterpreted_batch_ndims = ndims,
    event_dim = base_constraint$event_dim + ndims, is_discrete = base_constraint$is_discrete
  )
}

#' @rdname distr_constraint_independent
#' @export
distr_constraint_cat <- function(cseq, dim = 1, lengths = NULL) {
  cseq <- check_each(cseq, check_constraint)
  joined_constraint(cseq, dim, piece_lengths(lengths, length(cseq)))
}

#' @rdname distr_constraint_independent
#' @export
distr_constraint_stack <- function(cseq, dim = 1) {
  joined_constraint(check_each(cseq, check_constraint), dim, lengths = NULL)
}

#' @rdname distr_constraint
#' @export
distr_constraint_dependent <- function(is_discrete = FALSE, event_dim = 0) {
  check_flag(is_discrete)
  new_constraint("dependent", event_dim = check_dim_count(event_dim), is_discrete = is_discrete)
}

#' @rdname distr_constraint
#' @export
distr_constraint_is_dependent <- function(constraint) {
  is_dependent_constraint(check_constraint(constraint))
}
