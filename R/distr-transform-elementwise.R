# The transforms that work on each number by itself.

rising <- function(self) 1

# Unlike libtorch's softplus, this is exact above 20 too.
log1p_exp <- function(x) -aten("log_sigmoid", -x)

inside_unit_interval <- function(x) {
  limits <- torch_finfo(x$dtype)
  aten("clamp", x, limits$tiny, 1 - limits$eps)
}

log_logistic_density <- function(x) aten("log_sigmoid", x) + aten("log_sigmoid", -x)

log_cosh <- function(x) x + log1p_exp(x * -2) - log(2)

shape_with_terms <- function(shape, terms) {
  common_batch_shape(c(list(shape = shape), lapply(terms, term_shape)))
}

transform_rule(
  "exp",
  forward = function(self, x) exp(x),
  inverse = function(self, y) log(y),
  log_jacobian = function(self, x, y) x,
  sign = rising
)

transform_rule(
  "sigmoid",
  forward = function(self, x) inside_unit_interval(aten("sigmoid", x)),
  inverse = function(self, y) {
    is_outside <- is_negative(y) | is_above(y, 1)
    replace_where(aten("logit", inside_unit_interval(y)), is_outside, NaN)
  },
  log_jacobian = function(self, x, y) log_logistic_density(x),
  sign = rising
)

transform_rule(
  "softplus",
  forward = function(self, x) log1p_exp(x),
  inverse = function(self, y) log(-expm1(-y)) + y,
  log_jacobian = function(self, x, y) aten("log_sigmoid", x),
  sign = rising
)

transform_rule(
  "tanh",
  forward = function(self, x) tanh(x),
  inverse = function(self, y) {
    # tanh() soon rounds to 1, and such a draw still needs a finite density.
    edge <- 1 - torch_finfo(y$dtype)$eps / 2
    replace_where(atanh(aten("clamp", y, -edge, edge)), is_above(abs(y), 1), NaN)
  },
  log_jacobian = function(self, x, y) log_cosh(x) * -2,
  sign = rising
)

transform_rule("abs", forward = function(self, x) abs(x), inverse = function(self, y) y)

power_shape <- function(self, shape) shape_with_terms(shape, self["exponent"])

transform_rule(
  "power",
  forward = function(self, x) x^term_for(self$exponent, x),
  inverse = function(self, y) y^aten("reciprocal", term_for(self$exponent, y)),
  log_jacobian = function(self, x, y) {
    exponent <- term_for(self$exponent, x)
    log(abs(exponent)) + aten("xlogy", exponent - 1, x)
  },
  sign = function(self) sign(self$exponent),
  forward_shape = power_shape,
  inverse_shape = power_shape
)

affine_shape <- function(self, shape) shape_with_terms(shape, self[c("loc", "scale")])

transform_rule(
  "affine",
  forward = function(self, x) term_for(self$loc, x) + term_for(self$scale, x) * x,
  inverse = function(self, y) (y - term_for(self$loc, y)) / term_for(self$scale, y),
  log_jacobian = function(self, x, y) {
    each <- expand_to(log(abs(term_for(self$scale, x))), affine_shape(self, x$shape))
    sum_rightmost(each, self$domain$event_dim)
  },
  sign = function(self) sign(self$scale),
  forward_shape = affine_shape,
  inverse_shape = affine_shape
)

cumulative_shape <- function(self, shape) {
  common_batch_shape(list(shape = shape, distribution = self$distribution$batch_shape))
}

transform_rule(
  "cumulative_distribution",
  forward = function(self, x) self$distribution$cdf(x),
  inverse = function(self, y) self$distribution$icdf(y),
  log_jacobian = function(self, x, y) self$distribution$log_prob(x),
  sign = rising,
  forward_shape = cumulative_shape,
  inverse_shape = cumulative_shape
)

check_factor <- function(x, arg = deparse(substitute(x))) {
  term <- check_term(x, arg)
  if (is.numeric(term) && any(term == 0)) {
    value_error("`", arg, "` must not be 0, as the transform would have no inverse.")
  }
  term
}

from_real_line <- function(kind, codomain, ...) {
  new_transform(kind, distr_constraint_real(), codomain, ...)
}

#' @rdname distr_exp_transform
#' @export
distr_exp_transform <- function(cache_size = 0) {
  from_real_line("exp", distr_constraint_positive(), cache_size = cache_size)
}

#' @rdname distr_exp_transform
#' @export
distr_softplus_transform <- function(cache_size = 0) {
  from_real_line("softplus", distr_constraint_positive(), cache_size = cache_size)
}

#' @rdname distr_exp_transform
#' @export
distr_sigmoid_transform <- function(cache_size = 0) {
  from_real_line("sigmoid", distr_constraint_unit_interval(), cache_size = cache_size)
}

#' @rdname distr_exp_transform
#' @export
distr_tanh_transform <- function(cache_size = 0) {
  from_real_line("tanh", distr_constraint_interval(-1, 1), cache_size = cache_size)
}

#' @rdname distr_exp_transform
#' @export
distr_abs_transform <- function(cache_size = 0) {
  from_real_line("abs", distr_constraint_nonnegative(), bijective = FALSE, cache_size = cache_size)
}

#' @rdname distr_exp_transform
#' @export
distr_power_transform <- function(exponent, cache_size = 0) {
  positive <- distr_constraint_positive()
  exponent <- check_factor(exponent)
  new_transform("power", positive, positive, exponent = exponent, cache_size = cache_size)
}

#' @rdname distr_exp_transform
#' @export
distr_affine_transform <- function(loc, scale, event_dim = 0, cache_size = 0) {
  real <- with_event_dim(distr_constraint_real(), check_dim_count(event_dim))
  new_transform(
    "affine", real, real,
    loc = check_term(loc), scale = check_factor(scale), cache_size = cache_size
  )
}

#' @rdname distr_exp_transform
#' @export
distr_cumulative_distribution_transform <- function(distribution, cache_size = 0) {
  support <- property_of(check_distribution(distribution), "support")
  if (support$is_discrete || length(distribution$event_shape) > 0L) {
    wrong_value(distribution, "distribution", "a continuous distribution of single numbers")
  }
  new_transform(
    "cumulative_distribution", support, distr_constraint_unit_interval(),
    distribution = distribution, cache_size = cache_size
  )
}
