# The families that draw matrices.

# `x`, `x - 1/2`, `x - 1` and so on, along a new last dimension of `size`.
falling_halves <- function(x, size) with_last_dims(x, 1L) - (-counting_down(size, x) + size) / 2

log_multigamma <- function(x, size) {
  sum_last(lgamma(falling_halves(x, size))) + size * (size - 1) / 4 * log(pi)
}

multi_digamma <- function(x, size) sum_last(digamma(falling_halves(x, size)))

# tr(B^-1 A), from the Cholesky factors of A and B.
trace_of_ratio <- function(factor, divisor) sum_rightmost(solve_lower(divisor, factor)^2, 2L)

# Diagonal matrices of the roots of chi-squared draws, with one degree of freedom less in each row.
bartlett_diagonal <- function(df, shape) {
  halves <- expand_to(falling_halves(df / 2, utils::tail(shape, 1L)), shape)
  aten("diag_embed", sqrt(above_zero(aten("_standard_gamma", halves) * 2)))
}

# As in distr-multivariate.R, `.matrix` is not broadcast.
WishartDistribution <- define_class(
  "torch_Wishart",
  inherit = Distribution,
  public = list(
    df = NULL,
    .matrix = NULL,
    .form = NULL,
    has_rsample = TRUE,
    initialize = function(df, covariance_matrix = NULL, precision_matrix = NULL, scale_tril = NULL,
                          validate_args = NULL) {
      super$initialize(validate_args)
      given <- given_spread(
        covariance_matrix = covariance_matrix, precision_matrix = precision_matrix,
        scale_tril = scale_tril
      )
      self$.form <- names(given)
      matrix <- as_real_tensor(given[[1L]], self$.form, first_tensor(df))
      size <- check_square(check_event_rank(matrix$shape, 2L, self$.form), self$.form)
      df <- as_batch_parameter(df, "df", matrix)
      shapes <- stats::setNames(list(df$shape, without_last(matrix$shape, 2L)), c("df", self$.form))
      df <- expand_to(df, common_batch_shape(shapes))
      self$df <- check_limits(self, df, "df", min = size - 1, open = TRUE)
      self$.matrix <- check_matrix_numbers(self, matrix, self$.form)
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, "df"),
    # By Bartlett's decomposition.
    rsample = function(sample_shape = NULL) {
      size <- last_size(self$.matrix)
      shape <- without_last(draws_shape(self, sample_shape), 2L)
      diagonal <- bartlett_diagonal(self$df, c(shape, size))
      below <- standard_normal(c(shape, size * (size - 1) / 2), diagonal)
      bartlett <- fill_triangle(below, -1L) + diagonal
      draws <- times_transpose(aten("matmul", covariance_factor(self), bartlett))
      # A product may round its two triangles differently.
      (draws + transposed(draws)) / 2
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$df)
      check_last_sizes(value$shape, self$event_shape, "value")
      log_density_on(self, self$support, value, function(x) {
        in_double(wishart_log_density, self$df, covariance_factor(self), x)
      })
    },
    entropy = function() in_double(wishart_entropy, self$df, covariance_factor(self))
  ),
  active = list(
    arg_constraints = function() {
      c(spread_constraints(), list(df = distr_constraint_greater_than(last_size(self$.matrix) - 1)))
    },
    support = function() distr_constraint_positive_definite(),
    batch_shape = function() self$df$shape,
    event_shape = function() utils::tail(self$.matrix$shape, 2L),
    scale_tril = function() batch_of_matrices(self, "scale_tril"),
    covariance_matrix = function() batch_of_matrices(self, "covariance_matrix"),
    precision_matrix = function() batch_of_matrices(self, "precision_matrix"),
    mean = function() with_last_dims(self$df, 2L) * self$covariance_matrix,
    mode = function() {
      excess <- with_last_dims(self$df - (last_size(self$.matrix) + 1), 2L)
      replace_where(excess * self$covariance_matrix, aten("le.Scalar", excess, 0), NaN)
    },
    variance = function() {
      scale <- self$covariance_matrix
      variances <- with_last_dims(diagonal_of(scale), 1L)
      with_last_dims(self$df, 2L) * (scale^2 + variances * transposed(variances))
    }
  )
)

wishart_log_constant <- function(df, factor) {
  size <- last_size(factor)
  df * (half_log_determinant(factor) + size * log(2) / 2) + log_multigamma(df / 2, size)
}

wishart_log_density <- function(df, factor, x) {
  log_determinant <- aten("linalg_slogdet", x)[[2L]]
  trace <- sum_last(diagonal_of(aten("cholesky_solve", x, factor)))
  ((df - (last_size(x) + 1)) * log_determinant - trace) / 2 - wishart_log_constant(df, factor)
}

wishart_entropy <- function(df, factor) {
  size <- last_size(factor)
  mean_log_det <- multi_digamma(df / 2, size) + half_log_determinant(factor) * 2 + size * log(2)
  wishart_log_constant(df, factor) - (df - (size + 1)) / 2 * mean_log_det + df * size / 2
}

lkj_log_density <- function(concentration, x) {
  size <- last_size(x)
  diagonal <- aten("narrow", diagonal_of(x), -1L, 1L, size - 1L)
  powers <- with_last_dims(concentration, 1L) * 2 + counting_down(size - 1L, x) - 3
  first <- concentration + (size - 2) / 2
  sum_last(powers * log(diagonal)) - log_multigamma(first, size - 1L) +
    (lgamma(first + 0.5) - log(pi) / 2) * (size - 1)
}

LKJCholeskyDistribution <- define_class(
  "torch_LKJCholesky",
  inherit = Distribution,
  public = list(
    dim = NULL,
    concentration = NULL,
    has_rsample = TRUE,
    initialize = function(dim, concentration = 1, validate_args = NULL) {
      super$initialize(validate_args)
      self$dim <- as.integer(check_whole_number(dim, 2, .Machine$integer.max))
      given <- as_batch_parameter(concentration, "concentration")
      self$concentration <- check_limits(self, given, "concentration", min = 0, open = TRUE)
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, "concentration"),
    # The rows of a Wishart draw's factor, each scaled to length 1.
    rsample = function(sample_shape = NULL) {
      shape <- draws_shape(self, sample_shape)
      below <- aten("tril", standard_normal(shape, self$concentration), -1L)
      df <- self$concentration * 2 + (self$dim - 1)
      rows <- below + bartlett_diagonal(df, without_last(shape, 1L))
      rows / sqrt(sum_last(rows^2, TRUE))
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$concentration)
      check_last_sizes(value$shape, self$event_shape, "value")
      log_density_on(self, self$support, value, function(x) {
        in_double(lkj_log_density, self$concentration, x)
      })
    }
  ),
  active = list(
    arg_constraints = function() constraints_named(concentration = "positive"),
    support = function() distr_constraint_corr_cholesky(),
    batch_shape = function() self$concentration$shape,
    event_shape = function() c(self$dim, self$dim)
  )
)

#' Wishart and LKJ distributions
#'
#' @description
#' These distributions draw matrices. They are common priors for covariances and correlations.
#'
#' * `distr_wishart()` draws positive definite matrices, as `rWishart(n, df, Sigma)` does with
#'   `Sigma = covariance_matrix`. Their mean is `df * covariance_matrix`.
#' * `distr_lkj_cholesky()` draws the lower Cholesky factor `L` of a correlation matrix. The matrix
#'   itself is `R <- L %*% t(L)`, and its density is in proportion to `det(R)^(concentration - 1)`.
#'   `log_prob()` takes `L`, and gives the density of `L`.
#'
#' @details
#' Give the Wishart exactly one of `covariance_matrix`, `precision_matrix` and `scale_tril`. The
#' result has all three as fields.
#'
#' When `df` is less than the number of rows, a Wishart draw may be singular after rounding. Its
#' `log_prob()` is then `-Inf`.
#'
#' @param df The degrees of freedom, as a tensor or R numbers. For `k` by `k` matrices, they must be
#'   above `k - 1`.
#' @param dim The number of variables `k`, at least 2.
#' @param concentration A positive number, or one for each distribution in the batch. With 1, all
#'   correlation matrices are equally likely. A larger one favours small correlations.
#' @param scale_tril A lower triangular matrix `L` with a positive diagonal, for which the
#'   covariance is `L %*% t(L)`.
#' @inheritParams distr_multivariate_normal
#' @return A [distribution][Distribution] whose `event_shape` is `c(k, k)`. `$sample(n)` gives a
#'   tensor of shape `c(n, batch_shape, k, k)`, in the dtype of the parameters. So the draws lie
#'   along the first dimension, where `rWishart()` has them along the last. A single R number as
#'   `df` or `concentration` adds no batch dimension.
#' @examplesIf torch_is_installed()
#' scatter <- distr_wishart(df = 5, covariance_matrix = diag(2))
#' scatter$mean
#' scatter$sample()
#'
#' # A random correlation matrix, which has ones on its diagonal
#' factor <- distr_lkj_cholesky(3, concentration = 2)$sample()
#' factor$mm(factor$t())
#' @seealso [distr_multivariate_normal()], [distr_corr_cholesky_transform()]
#' @concept distributions
#' @export
distr_wishart <- function(df, covariance_matrix = NULL, precision_matrix = NULL, scale_tril = NULL,
                          validate_args = NULL) {
  WishartDistribution$new(df, covariance_matrix, precision_matrix, scale_tril, validate_args)
}

#' @rdname distr_wishart
#' @export
distr_lkj_cholesky <- function(dim, concentration = 1, validate_args = NULL) {
  LKJCholeskyDistribution$new(dim, concentration, validate_args)
}
