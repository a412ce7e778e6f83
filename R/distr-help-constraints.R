#' Constraints on values and parameters
#'
#' @description
#' A constraint describes a set of values, such as the positive numbers. A
#' [distribution][Distribution] has one as its `support`, and one for each parameter in its
#' `arg_constraints`. A constraint can check values, and [distr_transform_to()] can turn any real
#' numbers into values that meet it.
#'
#' There are built-in constraints on [real numbers][distr_constraint_positive], on
#' [whole numbers and vectors][distr_constraint_simplex] and on
#' [matrices][distr_constraint_positive_definite]. They can be
#' [combined][distr_constraint_independent].
#'
#' * `distr_constraint()` makes a constraint from a function of your own.
#' * `distr_constraint_dependent()` is a placeholder for a set that depends on other values. For
#'   example, the `low` of a uniform distribution must be below its `high`. It cannot be checked.
#' * `distr_constraint_is_dependent()` tells whether a constraint is such a placeholder.
#'
#' @section Members of every constraint:
#' * `check(value)` takes a tensor or R numbers, and tells which values are in the set. It returns a
#'   bool tensor, with the shape of `value` less its last `event_dim` dimensions.
#' * `event_dim` is the number of dimensions that one value has.
#' * `is_discrete` tells whether the values can be counted, as whole numbers can.
#'
#' A built-in constraint also has its arguments as fields, such as `lower_bound`.
#'
#' @param check A function that takes a floating tensor and returns a bool tensor. The result has
#'   one element for each value: each number, each vector or each matrix, as `event_dim` says.
#' @param event_dim How many of the last dimensions hold one value. It is 0 for single numbers, 1
#'   for vectors and 2 for matrices.
#' @param is_discrete `TRUE` if the values can be counted, as whole numbers can.
#' @param biject_to,transform_to The [transforms][distr_transform] that [distr_biject_to()] and
#'   [distr_transform_to()] should return for this constraint, or `NULL` if there is none.
#' @param name A string that is shown when the constraint is printed.
#' @param constraint A constraint.
#' @return A constraint. `distr_constraint_is_dependent()` returns `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' gamma <- distr_gamma(2, 1)
#' gamma$arg_constraints$rate
#' gamma$support$check(c(-1, 3))
#'
#' even <- distr_constraint(function(x) x %% 2 == 0, is_discrete = TRUE, name = "even")
#' even$check(1:4)
#'
#' distr_constraint_is_dependent(distr_uniform(0, 1)$arg_constraints$low)
#' try(distr_constraint_dependent()$check(1))
#' @seealso [distr_biject_to()], and [distr_distribution()] for a family that uses constraints.
#' @concept constraints and bijections
#' @name distr_constraint
NULL

#' Constraints on real numbers
#'
#' @description
#' Each of these [constraints][distr_constraint] tests every element `x` of a tensor by itself.
#'
#' | Constraint | Holds when |
#' |---|---|
#' | `distr_constraint_real()` | `!is.nan(x)` |
#' | `distr_constraint_positive()` | `x > 0` |
#' | `distr_constraint_nonnegative()` | `x >= 0` |
#' | `distr_constraint_greater_than()` | `x > lower_bound` |
#' | `distr_constraint_greater_than_eq()` | `x >= lower_bound` |
#' | `distr_constraint_less_than()` | `x < upper_bound` |
#' | `distr_constraint_interval()` | `x >= lower_bound & x <= upper_bound` |
#' | `distr_constraint_half_open_interval()` | `x >= lower_bound & x < upper_bound` |
#' | `distr_constraint_unit_interval()` | `x >= 0 & x <= 1` |
#'
#' @param lower_bound,upper_bound The bounds, as tensors or R numbers. They are broadcast against
#'   the value that is checked.
#' @return A constraint. Its `$check(value)` returns a bool tensor with the shape of `value`, after
#'   broadcasting against the bounds.
#' @examplesIf torch_is_installed()
#' x <- c(-1, 0, 1, NaN)
#' as_array(distr_constraint_real()$check(x))
#' as_array(distr_constraint_positive()$check(x))
#' as_array(distr_constraint_nonnegative()$check(x))
#'
#' # These differ in whether a bound itself is allowed
#' x <- c(0, 1, 2)
#' as_array(distr_constraint_greater_than(1)$check(x))
#' as_array(distr_constraint_greater_than_eq(1)$check(x))
#' as_array(distr_constraint_less_than(1)$check(x))
#' as_array(distr_constraint_interval(0, 2)$check(x))
#' as_array(distr_constraint_half_open_interval(0, 2)$check(x))
#' as_array(distr_constraint_unit_interval()$check(x))
#' @seealso [distr_transform_to()] to map any numbers into one of these sets.
#' @concept constraints and bijections
#' @name distr_constraint_real
NULL

#' Constraints on whole numbers and on vectors
#'
#' @description
#' Four of these [constraints][distr_constraint] test each element by itself. They look at its
#' value, not at its dtype, so 2 in a float32 tensor is a whole number.
#' * `distr_constraint_boolean()` allows 0 and 1.
#' * `distr_constraint_nonnegative_integer()` allows 0, 1, 2 and so on.
#' * `distr_constraint_positive_integer()` allows 1, 2, 3 and so on.
#' * `distr_constraint_integer_interval()` allows the whole numbers from `lower_bound` to
#'   `upper_bound`, both included.
#'
#' The other four test each vector along the last dimension, such as each row of a matrix.
#' * `distr_constraint_real_vector()` allows any vector without a `NaN`.
#' * `distr_constraint_simplex()` allows numbers of at least 0 that sum to 1, apart from rounding.
#' * `distr_constraint_one_hot()` allows a single 1 among zeros.
#' * `distr_constraint_multinomial()` allows counts whose sum is at most `upper_bound`.
#'
#' @param lower_bound,upper_bound The bounds, as tensors or R numbers. They are broadcast against
#'   the value, or against the sums of the counts.
#' @return A constraint. Its `$check(value)` returns a bool tensor. That has the shape of `value`
#'   for the first four, and lacks the last dimension for the constraints on vectors.
#' @examplesIf torch_is_installed()
#' x <- c(0, 1, 1.5, 2, 3)
#' as_array(distr_constraint_boolean()$check(x))
#' as_array(distr_constraint_nonnegative_integer()$check(x))
#' as_array(distr_constraint_positive_integer()$check(x))
#' as_array(distr_constraint_integer_interval(1, 2)$check(x))
#'
#' # One answer for each row
#' rows <- rbind(c(0.2, 0.8), c(0, 1), c(2, 3), c(NaN, 1))
#' as_array(distr_constraint_real_vector()$check(rows))
#' as_array(distr_constraint_simplex()$check(rows))
#' as_array(distr_constraint_one_hot()$check(rows))
#' as_array(distr_constraint_multinomial(5)$check(rows))
#' @seealso [distr_constraint_positive()] for real numbers.
#' @concept constraints and bijections
#' @name distr_constraint_real_vector
NULL

#' Constraints on matrices
#'
#' @description
#' These [constraints][distr_constraint] test each matrix in the last two dimensions of a tensor.
#'
#' * `distr_constraint_square()` allows a matrix with as many rows as columns.
#' * `distr_constraint_symmetric()` allows one that equals its transpose, apart from rounding.
#' * `distr_constraint_positive_definite()` allows a symmetric matrix whose eigenvalues are all
#'   positive, such as a covariance matrix that has an inverse.
#' * `distr_constraint_positive_semidefinite()` also allows eigenvalues of 0.
#' * `distr_constraint_lower_triangular()` allows a matrix with only zeros above its diagonal.
#' * `distr_constraint_lower_cholesky()` also needs a positive diagonal. Such a matrix `L` is the
#'   Cholesky factor of the covariance matrix `L %*% t(L)`.
#' * `distr_constraint_corr_cholesky()` further needs `rowSums(L^2)` to be 1. Then `L %*% t(L)` is a
#'   correlation matrix.
#'
#' @return A constraint. Its `$check(value)` returns a bool tensor with one element for each matrix,
#'   so it has the shape of `value` without the last two dimensions.
#' @examplesIf torch_is_installed()
#' ones <- matrix(1, 2, 2)
#' distr_constraint_square()$check(ones)$item()
#' distr_constraint_symmetric()$check(ones)$item()
#'
#' # Its eigenvalues are 2 and 0
#' distr_constraint_positive_definite()$check(ones)$item()
#' distr_constraint_positive_semidefinite()$check(ones)$item()
#'
#' factor <- rbind(c(1, 0), c(0.6, 0.8))
#' distr_constraint_lower_triangular()$check(factor)$item()
#' distr_constraint_lower_cholesky()$check(factor)$item()
#' distr_constraint_corr_cholesky()$check(factor)$item()
#' distr_constraint_corr_cholesky()$check(2 * factor)$item()
#' @seealso [distr_transform_to()] to learn such a matrix, and [linalg_cholesky()].
#' @concept constraints and bijections
#' @name distr_constraint_square
NULL

#' Combine constraints
#'
#' @description
#' These build a [constraint][distr_constraint] out of others.
#'
#' * `distr_constraint_independent()` takes more of the last dimensions as one value. That value
#'   passes only if all of its parts meet `base_constraint`.
#' * `distr_constraint_cat()` cuts a tensor into pieces along `dim`, and tests each piece with its
#'   own constraint. It is the counterpart of [torch_cat()].
#' * `distr_constraint_stack()` tests each slice along `dim` with its own constraint. A slice lacks
#'   that dimension, as the inputs of [torch_stack()] do.
#'
#' @param base_constraint The constraint that each part must meet.
#' @param reinterpreted_batch_ndims How many more dimensions belong to one value. With 1, a
#'   constraint on numbers becomes a constraint on vectors.
#' @param cseq A list of constraints, one for each piece or slice.
#' @param dim The dimension along which the tensor is cut, counted from 1. A negative one counts
#'   back from the last, which is -1. Use a negative one with a distribution, because its draws have
#'   more dimensions in front.
#' @param lengths The size of each piece along `dim`. With `NULL`, each has size 1.
#' @return A constraint. Its `$check(value)` returns a bool tensor, with the shape of `value` less
#'   the last `event_dim` dimensions.
#' @examplesIf torch_is_installed()
#' positive <- distr_constraint_positive()
#' unit <- distr_constraint_unit_interval()
#' x <- rbind(c(5, 2, 0.5), c(-1, 2, 3))
#'
#' # Is the whole row positive?
#' as_array(distr_constraint_independent(positive, 1)$check(x))
#'
#' # Two positive columns, and then one from 0 to 1
#' columns <- distr_constraint_cat(list(positive, unit), dim = 2, lengths = c(2, 1))
#' as_array(columns$check(x))
#'
#' # One constraint for each row
#' as_array(distr_constraint_stack(list(unit, positive), dim = 1)$check(x))
#' @seealso [distr_compose_transform()] to combine transforms in the same ways.
#' @concept constraints and bijections
#' @name distr_constraint_independent
NULL
