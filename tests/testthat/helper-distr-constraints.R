# Each constraint in Python and in R, under the kind of values that it is tried on.
constraint_cases <- list(
  numbers = alist(
    real = distr_constraint_real(), positive = distr_constraint_positive(),
    nonnegative = distr_constraint_nonnegative(), boolean = distr_constraint_boolean(),
    unit_interval = distr_constraint_unit_interval(), real_vector = distr_constraint_real_vector(),
    nonnegative_integer = distr_constraint_nonnegative_integer(),
    positive_integer = distr_constraint_positive_integer(),
    "greater_than(b)" = distr_constraint_greater_than(b),
    "greater_than_eq(b)" = distr_constraint_greater_than_eq(b),
    "less_than(1)" = distr_constraint_less_than(1),
    "interval(-1, b)" = distr_constraint_interval(-1, b),
    "half_open_interval(0, 1)" = distr_constraint_half_open_interval(0, 1),
    "integer_interval(1, 2)" = distr_constraint_integer_interval(1, 2),
    simplex = distr_constraint_simplex(), one_hot = distr_constraint_one_hot(),
    "multinomial(0.9)" = distr_constraint_multinomial(0.9),
    "independent(nonnegative, 2)" = distr_constraint_independent(distr_constraint_nonnegative(), 2),
    "cat([positive, boolean], -1, [1, 2])" =
      distr_constraint_cat(list(distr_constraint_positive(), distr_constraint_boolean()), -1, 1:2),
    "stack([boolean, real, positive], 1)" = distr_constraint_stack(dim = 2, list(
      distr_constraint_boolean(), distr_constraint_real(), distr_constraint_positive()
    ))
  ),
  matrices = alist(
    square = distr_constraint_square(), symmetric = distr_constraint_symmetric(),
    lower_triangular = distr_constraint_lower_triangular(),
    lower_cholesky = distr_constraint_lower_cholesky(),
    corr_cholesky = distr_constraint_corr_cholesky()
  ),
  symmetric = alist(
    positive_definite = distr_constraint_positive_definite(),
    positive_semidefinite = distr_constraint_positive_semidefinite()
  )
)

constraint_inputs <- function(device = "cpu") {
  matrices <- function(...) torch_stack(lapply(list(...), tt, device = device))
  numbers <- rbind(c(0, 1, 0), c(0.25, 0.25, 0.5), c(-1, 2, NaN), c(3, Inf, 1), 0)
  list(
    numbers = tt(numbers, device = device), b = tt(c(0, 1, 2), device = device),
    matrices = matrices(
      diag(2), rbind(1:0, c(0.6, 0.8)), rbind(2:1, 1), diag(c(1, -1)), cbind(1:0, 2)
    ),
    symmetric = matrices(diag(2), diag(1:0), diag(c(1, -1)))
  )
}

constraint_results <- function(inputs) {
  Map(function(cases, values) {
    lapply(unname(cases), function(case) {
      constraint <- eval(case, inputs)
      list(constraint$check(values), constraint$event_dim, constraint$is_discrete)
    })
  }, constraint_cases, inputs[names(constraint_cases)])
}
