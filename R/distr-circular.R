# Angles about 0, by the rejection method of Best and Fisher (1979). As in PyTorch, each round may
# replace an earlier angle, which keeps the law and gives the same draws from a seed.
von_mises_angles <- function(concentration, shape) {
  # Beyond these the law is uniform or normal, and the envelope would be lost to rounding.
  is_narrow <- is_above(concentration, 1e10)
  kappa <- aten("clamp", aten("nan_to_num", concentration), 1e-12, 1e10)
  half <- kappa^-1 / 2
  radius <- half + sqrt(half^2 + 1)
  angles <- aten("new_full", kappa, shape, NaN)
  while (holds_anywhere(aten("isnan", angles))) {
    u <- aten("unbind.int", standard_uniform(c(3L, shape), kappa), 0L)
    z <- cos(u[[1L]] * pi)
    cosine <- aten("clamp", (radius * z + 1) / (radius + z), -1, 1)
    gap <- kappa * (radius - cosine)
    is_accepted <- aten("ge.Scalar", log(gap / u[[2L]]) + 1 - gap, 0)
    angles <- aten("where.self", is_accepted, sign(u[[3L]] - 0.5) * acos(cosine), angles)
  }
  angles <- aten("where.self", is_narrow, angles * sqrt(kappa / concentration), angles)
  replace_where(angles, aten("isnan", concentration), NaN)
}

VonMisesDistribution <- define_class(
  "torch_VonMises",
  inherit = ElementwiseDistribution,
  public = list(
    .parameters = c(loc = "real", concentration = "positive"),
    .support = "real",
    has_rsample = FALSE,
    initialize = function(loc, concentration, validate_args = NULL) {
      super$initialize(list(loc = loc, concentration = concentration), validate_args)
    },
    sample = function(sample_shape = NULL) {
      shape <- draws_shape(self, sample_shape)
      draw <- function(loc, kappa) (von_mises_angles(kappa, shape) + pi + loc) %% (2 * pi) - pi
      with_no_grad(in_double(draw, self$loc, self$concentration))
    },
    log_prob = function(value) {
      value <- as_value(self, value, self$loc)
      kappa <- self$concentration
      log_density_within(value, is_infinite(value), 0, function(x) {
        kappa * sin((x - self$loc) / 2)^2 * -2 - log(aten("special_i0e", kappa) * (2 * pi))
      })
    }
  ),
  active = list(
    mean = function() self$loc,
    mode = function() self$loc,
    variance = function() {
      spread <- function(kappa) one_minus(aten("special_i1e", kappa) / aten("special_i0e", kappa))
      in_double(spread, self$concentration)
    }
  )
)

#' Von Mises distribution
#'
#' @description
#' `distr_von_mises()` is a bell-shaped distribution of angles, such as wind directions. With `k`
#' for `concentration`, its density is `exp(k * cos(x - loc)) / (2 * pi * besselI(k, 0))`.
#'
#' Draws lie between `-pi` and `pi`, and `log_prob()` takes any angle. The `mean` is `loc`. The
#' `variance` is the circular one, `1 - besselI(k, 1) / besselI(k, 0)`, which is between 0 and 1.
#'
#' @param loc The mean direction in radians, as a tensor or R numbers.
#' @param concentration How closely the angles keep to `loc`. It is positive. Near 0, all directions
#'   are about equally likely.
#' @inheritParams distr_normal
#' @inherit distr_normal return
#' @examplesIf torch_is_installed()
#' # Angles near pi wrap around to -pi
#' direction <- distr_von_mises(loc = pi, concentration = 4)
#' direction$sample(5)
#'
#' # A full turn makes no difference
#' direction$log_prob(c(3, 3 + 2 * pi))
#' @seealso [distr_normal()]
#' @concept distributions
#' @export
distr_von_mises <- function(loc, concentration, validate_args = NULL) {
  VonMisesDistribution$new(loc, concentration, validate_args)
}
