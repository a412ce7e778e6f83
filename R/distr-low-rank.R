# The covariance is W W' + D, with D diagonal. `.factor` is W and `.diagonal` is D, neither of them
# broadcast. By Woodbury's identity, only matrices as small as the rank are ever factored.

# `whitened` is V = D^(-1/2) W, `core` the Cholesky factor of I + V' V, and `scoring` that matrix's
# inverse times V', which estimates the factors behind a whitened point.
low_rank_parts <- function(distribution) {
  roots <- sqrt(distribution$.diagonal)
  whitened <- distribution$.factor / with_last_dims(roots, 1L)
  gram <- times_transpose(transposed(whitened))
  core <- aten("linalg_cholesky_ex", gram + eye_for(gram))[[1L]]
  scoring <- aten("cholesky_solve", transposed(whitened), core)
  list(roots = roots, whitened = whitened, core = core, scoring = scoring)
}

low_rank_half_log_determinant <- function(parts) {
  half_log_determinant(parts$core) + sum_last(log(parts$roots))
}

# The squared distances of the rows of `offsets`, summed. The usual difference of two squares would
# lose every digit where D is small.
low_rank_distances <- function(parts, offsets) {
  rows <- offsets / aten("unsqueeze", parts$roots, -2L)
  scores <- aten("matmul", rows, transposed(parts$scoring))
  residuals <- rows - aten("matmul", scores, transposed(parts$whitened))
  sum_rightmost(residuals^2, 2L) + sum_rightmost(scores^2, 2L)
}

# `given` holds the three parameters.
low_rank_loc_shape <- function(given) {
  shapes <- lapply(given, function(x) x$shape)
  if (length(shapes$loc) == 0L) wrong_shape(shapes$loc, "loc", "(..., variables)")
  size <- utils::tail(shapes$loc, 1L)
  if (!identical(utils::tail(utils::head(shapes$cov_factor, -1L), 1L), size)) {
    wrong_shape(shapes$cov_factor, "cov_factor", paste0("(..., ", size, ", rank), to fit `loc`"))
  }
  check_last_sizes(shapes$cov_diag, size, "cov_diag")
  c(common_batch_shape(Map(utils::head, shapes, c(-1L, -2L, -1L))), size)
}

LowRankMultivariateNormalDistribution <- define_class(
  "torch_LowRankMultivariateNormal",
  inherit = Distribution,
  public = list(
    loc = NULL,
    .factor = NULL,
    .diagonal = NULL,
    has_rsample = TRUE,
    initialize = function(loc, cov_factor, cov_diag, validate_args = NULL) {
      super$initialize(validate_args)
      given <- as_real_tensors(list(loc = loc, cov_factor = cov_factor, cov_diag = cov_diag))
      self$loc <- check_limits(self, expand_to(given$loc, low_rank_loc_shape(given)), "loc")
      self$.factor <- check_limits(self, given$cov_factor, "cov_factor")
      self$.diagonal <- check_limits(self, given$cov_diag, "cov_diag", min = 0, open = TRUE)
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, "loc", self$event_shape),
    rsample = function(sample_shape = NULL) {
      shape <- draws_shape(self, sample_shape)
      shared <- standard_normal(with_last_size(shape, last_size(self$.factor)), self$loc)
      own <- standard_normal(shape, self$loc)
      self$loc + times_vectors(self$.factor, shared) + sqrt(self$.diagonal) * own
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$loc)
      check_last_sizes(value$shape, self$event_shape, "value")
      parts <- low_rank_parts(self)
      log_density_within(value, is_infinite(value), 0, event_dims = 1L, function(x) {
        distances <- low_rank_distances(parts, aten("unsqueeze", x - self$loc, -2L))
        (distances + self$event_shape * log(2 * pi)) / -2 - low_rank_half_log_determinant(parts)
      })
    },
    entropy = function() {
      constant <- self$event_shape * (1 + log(2 * pi)) / 2
      expand_to(low_rank_half_log_determinant(low_rank_parts(self)) + constant, self$batch_shape)
    }
  ),
  active = list(
    arg_constraints = function() {
      list(
        loc = real_arrays(1L), cov_factor = real_arrays(2L),
        cov_diag = with_event_dim(distr_constraint_positive(), 1L)
      )
    },
    support = function() distr_constraint_real_vector(),
    batch_shape = function() utils::head(self$loc$shape, -1L),
    event_shape = function() utils::tail(self$loc$shape, 1L),
    cov_factor = function() for_each_law(self, self$.factor),
    cov_diag = function() expand_to(self$.diagonal, self$loc$shape),
    covariance_matrix = function() {
      for_each_law(self, times_transpose(self$.factor) + aten("diag_embed", self$.diagonal))
    },
    precision_matrix = function() {
      parts <- low_rank_parts(self)
      projection <- solve_lower(parts$core, transposed(parts$whitened))
      scaled <- transposed(projection) / with_last_dims(parts$roots, 1L)
      for_each_law(self, aten("diag_embed", self$.diagonal^-1) - times_transpose(scaled))
    },
    scale_tril = function() {
      roots <- with_last_dims(sqrt(self$.diagonal), 1L)
      shared <- times_transpose(self$.factor / roots)
      for_each_law(self, roots * aten("linalg_cholesky", shared + eye_for(shared)))
    },
    mean = function() self$loc,
    mode = function() self$loc,
    variance = function() expand_to(sum_last(self$.factor^2) + self$.diagonal, self$loc$shape)
  )
)

#' Multivariate normal distribution of low rank
#'
#' @description
#' `distr_low_rank_multivariate_normal()` draws vectors of `k` normal variables whose correlations
#' come from a few shared factors, as in factor analysis. Its covariance matrix is
#' `cov_factor %*% t(cov_factor) + diag(cov_diag)`.
#'
#' Draws, densities and divergences never form that matrix. So their cost grows only in proportion
#' to `k`. If you need a full matrix, read the field `covariance_matrix`, `precision_matrix` or
#' `scale_tril`.
#'
#' @param loc The mean, as a tensor or R numbers of shape `(..., k)`. Any dimensions in front form
#'   the batch.
#' @param cov_factor The loadings, of shape `(..., k, rank)`. There is a row for each variable, and
#'   a column for each factor.
#' @param cov_diag The variance that each variable has apart from the factors, of shape `(..., k)`.
#'   It is positive.
#' @inheritParams distr_normal
#' @inherit distr_multivariate_normal return
#' @examplesIf torch_is_installed()
#' # Three variables that share one factor
#' scores <- distr_low_rank_multivariate_normal(
#'   loc = c(0, 0, 0), cov_factor = cbind(c(1, 2, 3)), cov_diag = c(1, 1, 1)
#' )
#' scores$covariance_matrix
#' scores$sample(2)
#' @seealso [distr_multivariate_normal()]
#' @concept distributions
#' @export
distr_low_rank_multivariate_normal <- function(loc, cov_factor, cov_diag, validate_args = NULL) {
  LowRankMultivariateNormalDistribution$new(loc, cov_factor, cov_diag, validate_args)
}
