# A base for families of single numbers. `.parameters` names each parameter's constraint, which is
# "real" or "positive", and `.support` that of a draw.

ElementwiseDistribution <- define_class(
  "torch_Elementwise",
  inherit = Distribution,
  public = list(
    has_rsample = TRUE,
    initialize = function(parameters, validate_args) {
      super$initialize(validate_args)
      given <- broadcast_parameters(parameters)
      for (name in names(given)) {
        is_positive <- self$.parameters[[name]] == "positive"
        least <- if (is_positive) 0 else -Inf
        self[[name]] <- check_limits(self, given[[name]], name, min = least, open = is_positive)
      }
    },
    expand = function(batch_shape) expand_distribution(self, batch_shape, names(self$.parameters))
  ),
  active = list(
    arg_constraints = function() constraints_named(self$.parameters),
    support = function() constraints_named(self$.support)[[1L]],
    batch_shape = function() self[[names(self$.parameters)[[1L]]]]$shape
  )
)

# `formula(x)` where `x` is above `limit`, and `otherwise` elsewhere, with a gradient of 0.
above_limit <- function(x, limit, otherwise, formula) {
  is_below <- aten("le.Scalar", x, limit)
  replace_where(formula(replace_where(x, is_below, limit + 1)), is_below, otherwise)
}

# For a quantile function from `low` to `high`, whose formula has no gradient at its ends.
inner_quantile <- function(distribution, value, like, formula, low = 0, high = Inf) {
  quantile_within(as_value(distribution, value, like, min = 0, max = 1), function(p) {
    is_first <- is_zero(p)
    is_last <- is_zero(p - 1)
    inner <- formula(replace_where(p, is_first | is_last, 0.5))
    replace_where(replace_where(inner, is_first, low), is_last, high)
  })
}

standard_exponential <- function(shape, like) aten("exponential_", room_for_draws(shape, like))

standard_cauchy <- function(shape, like) aten("cauchy_", room_for_draws(shape, like))

# log(x^power), with a gradient of 0 where `x` is 0.
log_power <- function(x, power) {
  is_edge <- is_zero(x)
  edge <- aten("xlogy", without_history(power), without_history(x))
  aten("where.self", is_edge, edge, power * log(replace_where(x, is_edge, 1)))
}
