# The families that divide by a gamma draw.

InverseGammaDistribution <- define_class(
  "torch_InverseGamma",
  inherit = ElementwiseDistribution,
  public = list(
    .parameters = c(concentration = "positive", rate = "positive"),
    .support = "positive",
    initialize = function(concentration, rate, validate_args = NULL) {
      super$initialize(list(concentration = concentration, rate = rate), validate_args)
    },
    rsample = function(sample_shape = NULL) {
      concentration <- expand_to(self$concentration, draws_shape(self, sample_shape))
      bounded_exp(log(self$rate) - log(above_zero(aten("_standard_gamma", concentration))))
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$rate, min = 0)
      log_density <- function(shape, rate, x) {
        shape * log(rate) - (shape + 1) * log(x) - rate / x - lgamma(shape)
      }
      log_density_within(value, aten("le.Scalar", value, 0) | is_infinite(value), 1, function(x) {
        in_double(log_density, self$concentration, self$rate, x)
      })
    },
    cdf = function(value) {
      value <- as_value(self, value, self$rate, min = 0)
      cdf_within(value, function(x) aten("igammac", self$concentration, self$rate / x), low = 0)
    },
    entropy = function() {
      standard_entropy <- function(a) a + lgamma(a) - (a + 1) * digamma(a)
      in_double(standard_entropy, self$concentration) + log(self$rate)
    }
  ),
  active = list(
    base_dist = function() distr_gamma(self$concentration, self$rate, FALSE),
    transforms = function() list(distr_power_transform(-1)),
    mean = function() above_limit(self$concentration, 1, Inf, function(a) self$rate / (a - 1)),
    mode = function() self$rate / (self$concentration + 1),
    variance = function() {
      above_limit(self$concentration, 2, Inf, function(a) (self$rate / (a - 1))^2 / (a - 2))
    }
  )
)

fisher_log_density <- function(df1, df2, x) {
  ratio <- df1 / df2
  df1 / 2 * log(ratio) + log_power(x, df1 / 2 - 1) - (df1 + df2) / 2 * log1p(ratio * x) -
    log_beta(df1 / 2, df2 / 2)
}

FisherSnedecorDistribution <- define_class(
  "torch_FisherSnedecor",
  inherit = ElementwiseDistribution,
  public = list(
    .parameters = c(df1 = "positive", df2 = "positive"),
    .support = "positive",
    initialize = function(df1, df2, validate_args = NULL) {
      super$initialize(list(df1 = df1, df2 = df2), validate_args)
    },
    rsample = function(sample_shape = NULL) {
      shape <- draws_shape(self, sample_shape)
      log_mean_square <- function(df) log_gamma_draws(expand_to(df / 2, shape)) - log(df)
      above <- log_mean_square(finite_df(self$df1))
      bounded_exp(above - log_mean_square(finite_df(self$df2)))
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$df1, min = 0)
      is_outside <- is_outside_power(value, self$df1 / 2) | is_infinite(value)
      log_density_within(value, is_outside, 1, function(x) {
        in_double(fisher_log_density, finite_df(self$df1), finite_df(self$df2), x)
      })
    }
  ),
  active = list(
    mean = function() above_limit(finite_df(self$df2), 2, Inf, function(n) n / (n - 2)),
    mode = function() {
      n <- finite_df(self$df2)
      above_limit(finite_df(self$df1), 2, 0, function(m) (m - 2) / m * n / (n + 2))
    },
    variance = function() {
      m <- finite_df(self$df1)
      above_limit(finite_df(self$df2), 4, Inf, function(n) {
        (n / (n - 2))^2 * 2 * (m + n - 2) / m / (n - 4)
      })
    }
  )
)

#' @rdname distr_gamma
#' @export
distr_inverse_gamma <- function(concentration, rate, validate_args = NULL) {
  InverseGammaDistribution$new(concentration, rate, validate_args)
}

#' The F distribution
#'
#' @description
#' `distr_fisher_snedecor()` is the F distribution, whose density is `stats::df(x, df1, df2)`. It is
#' the distribution of `(a / df1) / (b / df2)`, where `a` and `b` are independent chi-squared draws
#' with those degrees of freedom.
#'
#' Its `mean` is `Inf` when `df2 <= 2`, and its `variance` is `Inf` when `df2 <= 4`.
#'
#' @param df1,df2 The degrees of freedom of the numerator and of the denominator, as tensors or R
#'   numbers. They are positive, and may be `Inf`.
#' @inheritParams distr_normal
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' ratio <- distr_fisher_snedecor(df1 = 5, df2 = 10)
#' ratio$log_prob(c(1, 2))
#' df(c(1, 2), 5, 10, log = TRUE)
#' ratio$sample(3)
#' @seealso [distr_chi2()]
#' @concept distributions
#' @export
distr_fisher_snedecor <- function(df1, df2, validate_args = NULL) {
  FisherSnedecorDistribution$new(df1, df2, validate_args)
}
