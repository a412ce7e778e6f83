# `.matrix` is the matrix as it was given, not broadcast, and `.form` the name of its argument.

transposed <- function(x) aten("transpose", x, -2L, -1L)

solve_lower <- function(factor, x) aten("linalg_solve_triangular", factor, x, upper = FALSE)

spread_constraints <- function() {
  constraints_named(
    covariance_matrix = "positive_definite", precision_matrix = "positive_definite",
    scale_tril = "lower_cholesky"
  )
}

# The one that is not NULL, in a list under its name.
given_spread <- function(...) {
  matrices <- Filter(Negate(is.null), list(...))
  if (length(matrices) != 1L) {
    value_error("Give exactly one of `covariance_matrix`, `precision_matrix` and `scale_tril`.")
  }
  matrices
}

# The lower Cholesky factor of the covariance.
covariance_factor <- function(distribution) {
  given <- distribution$.matrix
  switch(distribution$.form,
    scale_tril = given,
    covariance_matrix = aten("linalg_cholesky", given),
    precision_matrix = {
      # Factored in reverse order, the precision is U U' with U upper. The factor is U' inverted.
      upper <- aten("flip", aten("linalg_cholesky", aten("flip", given, -2:-1)), -2:-1)
      solve_lower(transposed(upper), eye_for(given))
    }
  )
}

half_log_determinant <- function(factor) aten("sum.dim_IntList", log(diagonal_of(factor)), -1L)

# Points that share a factor become the columns of one system, so the factor is not repeated.
squared_distances <- function(factor, offsets) {
  shape <- offsets$shape
  own <- seq_along(shape) > length(shape) - factor$ndim + 1L
  points <- aten("reshape", offsets, c(prod(shape[!own]), shape[own]))
  columns <- aten("movedim.int", points, 0L, -1L)
  solved <- solve_lower(factor, columns)
  distances <- aten("movedim.int", aten("sum.dim_IntList", solved^2, -2L), -1L, 0L)
  aten("reshape", distances, utils::head(shape, -1L))
}

times_vectors <- function(matrix, vectors) {
  aten("squeeze.dim", aten("matmul", aten("unsqueeze", vectors, -2L), transposed(matrix)), -2L)
}

for_each_law <- function(distribution, matrix) {
  expand_to(matrix, c(distribution$batch_shape, utils::tail(matrix$shape, 2L)))
}

# The matrix of the given `form` for each law.
batch_of_matrices <- function(distribution, form) {
  matrix <- if (distribution$.form == form) {
    distribution$.matrix
  } else {
    factor <- covariance_factor(distribution)
    switch(form,
      scale_tril = factor,
      covariance_matrix = times_transpose(factor),
      precision_matrix = aten("cholesky_inverse", factor)
    )
  }
  for_each_law(distribution, matrix)
}

check_symmetric <- function(form, x) {
  if (!aten("allclose", x, transposed(x), atol = 1e-6)) {
    value_error("`", form, "` must be symmetric. Average it with its transpose.")
  }
}

check_matrix_numbers <- function(distribution, x, form) {
  if (!checks_numbers(distribution, x)) {
    return(x)
  }
  values <- check_limits(distribution, x, form)$detach()
  if (form == "scale_tril") {
    check_limits(distribution, diagonal_of(values), "diag(scale_tril)", min = 0, open = TRUE)
    refuse_where(
      aten("triu", values, 1L),
      "`scale_tril` must be lower triangular. Use `torch_tril()`, or transpose it."
    )
  } else {
    refuse_where(
      aten("linalg_cholesky_ex", values)[[2L]],
      "`", form, "` must be positive definite. ",
      "If rounding spoiled that, add a little to its diagonal."
    )
    if (is_strict(distribution)) check_in_each_call(check_symmetric, form, values)
  }
  x
}

MultivariateNormalDistribution <- define_class(
  "torch_MultivariateNormal",
  inherit = Distribution,
  public = list(
    loc = NULL,
    .matrix = NULL,
    .form = NULL,
    has_rsample = TRUE,
    initialize = function(loc, covariance_matrix = NULL, precision_matrix = NULL, scale_tril = NULL,
                          validate_args = NULL) {
      super$initialize(validate_args)
      matrices <- given_spread(
        covariance_matrix = covariance_matrix, precision_matrix = precision_matrix,
        scale_tril = scale_tril
      )
      self$.form <- names(matrices)
      given <- as_real_tensors(c(list(loc = loc), matrices))
      self$loc <- check_limits(self, expand_to(given$loc, batched_loc_shape(given)), "loc")
      self$.matrix <- check_matrix_numbers(self, given[[2L]], self$.form)
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, "loc", self$event_shape),
    rsample = function(sample_shape = NULL) {
      noise <- standard_normal(draws_shape(self, sample_shape), self$loc)
      self$loc + times_vectors(covariance_factor(self), noise)
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$loc)
      size <- self$event_shape
      check_last_sizes(value$shape, size, "value")
      factor <- covariance_factor(self)
      log_density_within(value, is_infinite(value), 0, event_dims = 1L, function(x) {
        distances <- squared_distances(factor, x - self$loc)
        (distances + size * log(2 * pi)) / -2 - half_log_determinant(factor)
      })
    },
    entropy = function() {
      constant <- self$event_shape * (1 + log(2 * pi)) / 2
      expand_to(half_log_determinant(covariance_factor(self)) + constant, self$batch_shape)
    }
  ),
  active = list(
    arg_constraints = function() c(constraints_named(loc = "real_vector"), spread_constraints()),
    support = function() distr_constraint_real_vector(),
    mode = function() self$loc,
    batch_shape = function() utils::head(self$loc$shape, -1L),
    event_shape = function() utils::tail(self$loc$shape, 1L),
    scale_tril = function() batch_of_matrices(self, "scale_tril"),
    covariance_matrix = function() batch_of_matrices(self, "covariance_matrix"),
    precision_matrix = function() batch_of_matrices(self, "precision_matrix"),
    mean = function() self$loc,
    variance = function() {
      expand_to(aten("sum.dim_IntList", covariance_factor(self)^2, -1L), self$loc$shape)
    }
  )
)

# `given` holds `loc` and then the matrix, named by their arguments.
batched_loc_shape <- function(given) {
  shapes <- lapply(given, function(x) x$shape)
  if (length(shapes$loc) == 0L) wrong_shape(shapes$loc, "loc", "(..., variables)")
  size <- utils::tail(shapes$loc, 1L)
  if (!identical(utils::tail(shapes[[2L]], 2L), c(size, size))) {
    wanted <- paste0("(..., ", size, ", ", size, "), to fit `loc`")
    wrong_shape(shapes[[2L]], names(given)[[2L]], wanted)
  }
  c(common_batch_shape(Map(utils::head, shapes, c(-1L, -2L))), size)
}

#' Multivariate normal distribution
#'
#' @description
#' `distr_multivariate_normal()` draws vectors of `k` normal variables that may be correlated. With
#' the covariance matrix `S`, its density is
#' `exp(-mahalanobis(x, loc, S) / 2) / sqrt(det(2 * pi * S))`.
#'
#' Give exactly one of `covariance_matrix`, `precision_matrix` and `scale_tril`. The result has all
#' three as fields. `scale_tril` is the fastest, because the other two are factored at each call.
#'
#' @param loc The mean, as a tensor or R numbers of shape `(..., k)`. Any dimensions in front form
#'   the batch, and are broadcast against those of the matrix.
#' @param covariance_matrix,precision_matrix The covariance matrix, or its inverse. It must be
#'   symmetric and positive definite, of shape `(..., k, k)`.
#' @param scale_tril A lower triangular matrix `L` with a positive diagonal, for which the
#'   covariance is `L %*% t(L)`. In base R, that is `t(chol(S))`.
#' @inheritParams distr_normal
#' @return A [distribution][Distribution] whose `event_shape` is `k`. `$sample(n)` gives a tensor of
#'   shape `(n, ..., k)`, in the dtype of the parameters. `$log_prob()` gives one number for each
#'   vector.
#' @examplesIf torch_is_installed()
#' covariance <- rbind(c(1, 0.9), c(0.9, 1))
#' pair <- distr_multivariate_normal(loc = c(0, 5), covariance_matrix = covariance)
#' pair$sample(3)
#'
#' # The two variables are more likely to rise together than to move apart
#' pair$log_prob(rbind(c(1, 6), c(1, 4)))
#'
#' pair$scale_tril
#' @seealso [distr_independent()] for uncorrelated variables, and
#'   [distr_low_rank_multivariate_normal()] for very many.
#' @concept distributions
#' @export
distr_multivariate_normal <- function(loc, covariance_matrix = NULL, precision_matrix = NULL,
                                      scale_tril = NULL, validate_args = NULL) {
  MultivariateNormalDistribution$new(
    loc, covariance_matrix, precision_matrix, scale_tril, validate_args
  )
}
