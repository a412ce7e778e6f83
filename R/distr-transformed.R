# `steps` are simple transforms, from transform_steps(). The functions that take them undo the last,
# and leave the others to themselves.

# `event_dim` is that of `y`. A discrete law moves with its values, so it takes no Jacobian.
log_density_through <- function(distribution, steps, y, event_dim) {
  if (length(steps) == 0L) {
    base <- validated_as(distribution, distribution$base_dist)
    if (distribution$.is_discrete) y <- snapped_to_whole(y)
    return(sum_rightmost(base$log_prob(y), event_dim - length(base$event_shape)))
  }
  step <- steps[[length(steps)]]
  codomain <- step$codomain
  if (!step$bijective) refuse_non_bijection(step)
  from_result <- function(y) {
    x <- invert_values(step, y)
    earlier <- steps[-length(steps)]
    before <- log_density_through(distribution, earlier, x, event_dim - event_growth(step))
    if (distribution$.is_discrete) {
      return(before)
    }
    stretch <- sum_rightmost(log_jacobian_of(step, x, y), event_dim - codomain$event_dim)
    before - replace_where(stretch, aten("isneginf", before), 0)
  }
  if (!is.null(remembered_input(environment(step), "inverse", y))) {
    return(from_result(y))
  }
  log_density_on(distribution, with_event_dim(codomain, event_dim), y, from_result)
}

# The chance on the other side, where `step` falls.
mirrored_by <- function(step, p) {
  aten("where.self", is_negative(term_for(known_direction(step), p)), one_minus(p), p)
}

# All the transforms as one, for a `method` that needs them to keep or reverse the order.
monotone_whole <- function(distribution, method) {
  if (distribution$.is_discrete) lacks_method(distribution, method)
  whole <- composed_transform(distribution$transforms)
  known_direction(whole)
  whole
}

cdf_through <- function(base, steps, y) {
  if (length(steps) == 0L) {
    return(base$cdf(y))
  }
  step <- steps[[length(steps)]]
  codomain <- without_independence(step$codomain)
  is_below <- compare_to_bound("le", y, codomain$lower_bound %||% -Inf)
  is_beyond <- compare_to_bound("ge", y, codomain$upper_bound %||% Inf)
  x <- invert_values(step, within_constraint(codomain, y, is_below | is_beyond))
  inside <- mirrored_by(step, cdf_through(base, steps[-length(steps)], x))
  replace_where(replace_where(inside, is_below, 0), is_beyond, 1)
}

through_transforms <- function(distribution, x) {
  x <- as_real_tensor(x, "x", first_tensor(distribution))
  for (transform in distribution$transforms) x <- transform_values(transform, x)
  x
}

transformed_support <- function(distribution) {
  support <- property_of(distribution$base_dist, "support")
  steps <- transform_steps(distribution$transforms)
  if (length(steps) > 0L && distribution$.is_discrete) {
    return(distr_constraint_dependent(TRUE, length(distribution$event_shape)))
  }
  like <- first_tensor(distribution) %||% torch_zeros(1)
  for (step in steps) support <- image_of(without_independence(support), step, like)
  with_event_dim(support, length(distribution$event_shape))
}

counts_from_front <- function(constraint) {
  constraint <- without_independence(constraint)
  isTRUE(constraint$dim > 0L) || any(vapply(constraint$cseq, counts_from_front, NA))
}

check_steps <- function(distribution, base, steps) {
  if (any(vapply(steps, function(step) counts_from_front(step$domain), NA))) {
    value_error(
      "Draws have more dimensions in front, so each `dim` in `transforms` must count from the ",
      "end, as in `dim = -1`."
    )
  }
  first <- Find(function(step) step$kind != "affine", steps)
  domain <- if (!is.null(first)) without_independence(first$domain)
  if (is.null(domain$lower_bound %||% domain$upper_bound) || isFALSE(distribution$.validate_args)) {
    return(invisible())
  }
  if (without_independence(property_of(base, "support"))$kind == "real") {
    value_error(
      "`base_distribution` can draw any number, but the transform ", format(first), " takes only ",
      format(domain), ". If draws outside that are too rare to matter, set `validate_args = FALSE`."
    )
  }
}

TransformedDistribution <- define_class(
  "torch_TransformedDistribution",
  inherit = Distribution,
  public = list(
    base_dist = NULL,
    transforms = NULL,
    .event_shape = NULL,
    .is_discrete = FALSE,
    initialize = function(base_distribution, transforms, validate_args = NULL) {
      super$initialize(validate_args)
      base <- check_distribution(base_distribution)
      self$transforms <- as_transform_list(transforms)
      check_steps(self, base, transform_steps(self$transforms))
      whole <- composed_transform(self$transforms)
      shape <- draws_shape(base, NULL)
      check_event_rank(shape, whole$domain$event_dim, "base_distribution")
      shape <- shape_after(whole, shape)
      # Each law of a batch that the transforms widen still draws by itself.
      widened <- shape_before(whole, shape)
      batch_shape <- without_last(widened, length(base$event_shape))
      if (!identical(utils::tail(widened, length(base$event_shape)), base$event_shape)) {
        value_error(
          "`transforms` must not widen the event of `base_distribution`, whose shape is ",
          sizes_text(base$event_shape), "."
        )
      }
      if (!identical(batch_shape, base$batch_shape)) base <- base$expand(batch_shape)
      coupled <- whole$domain$event_dim - length(base$event_shape)
      self$base_dist <- if (coupled > 0L) IndependentDistribution$new(base, coupled) else base
      event_dim <- length(self$base_dist$event_shape) + event_growth(whole)
      self$.event_shape <- utils::tail(shape, event_dim)
      self$.is_discrete <- is_discrete_law(base)
      self$has_rsample <- base$has_rsample
    },
    expand = function(batch_shape) {
      copy <- self$clone()
      copy$base_dist <- self$base_dist$expand(batch_shape)
      copy
    },
    sample = function(sample_shape = NULL) {
      with_no_grad(through_transforms(self, self$base_dist$sample(sample_shape)))
    },
    rsample = function(sample_shape = NULL) {
      through_transforms(self, self$base_dist$rsample(sample_shape))
    },
    log_prob = function(value) {
      value <- as_value(self, value, first_tensor(self))
      check_last_sizes(value$shape, self$event_shape, "value")
      log_density_through(self, transform_steps(self$transforms), value, length(self$event_shape))
    },
    cdf = function(value) {
      value <- as_value(self, value, first_tensor(self))
      monotone_whole(self, "cdf")
      if (is_strict(self)) check_support(self$support, value)
      cdf_through(self$base_dist, transform_steps(self$transforms), value)
    },
    icdf = function(value) {
      value <- as_value(self, value, first_tensor(self), min = 0, max = 1)
      quantile_within(value, function(p) {
        p <- mirrored_by(monotone_whole(self, "icdf"), p)
        through_transforms(self, self$base_dist$icdf(p))
      })
    }
  ),
  active = list(
    arg_constraints = function() list(),
    support = function() transformed_support(self),
    batch_shape = function() self$base_dist$batch_shape,
    event_shape = function() self$.event_shape
  )
)

# Asking a transformed distribution for its support would read its tensors.
is_discrete_law <- function(distribution) {
  if (inherits(distribution, c("torch_TransformedDistribution", "torch_Independent"))) {
    is_discrete_law(distribution$base_dist)
  } else {
    property_of(distribution, "support")$is_discrete
  }
}

LogisticNormalDistribution <- define_class(
  "torch_LogisticNormal",
  inherit = TransformedDistribution,
  public = list(
    initialize = function(loc, scale, validate_args = NULL) {
      normal <- NormalDistribution$new(loc, scale, validate_args)
      if (length(normal$batch_shape) == 0L) normal <- normal$expand(1L)
      super$initialize(normal, distr_stick_breaking_transform(), validate_args)
    }
  ),
  active = list(
    arg_constraints = function() constraints_named(loc = "real", scale = "positive"),
    loc = function() self$base_dist$base_dist$loc,
    scale = function() self$base_dist$base_dist$scale
  )
)

#' Transformed distributions
#'
#' @description
#' `distr_transformed_distribution()` makes a new distribution by passing the draws of another
#' through [transforms][distr_transform]. For a transform `f`, the log density at `y` is
#' `base$log_prob(x) - f$log_abs_det_jacobian(x)`, where `x` is `f$inv(y)`. The second term accounts
#' for how `f` stretches space. It is left out if the base is discrete.
#'
#' `distr_logistic_normal()` is one such distribution. It passes `k` independent normal draws
#' through [distr_stick_breaking_transform()], which gives `k + 1` shares that sum to 1.
#'
#' @details
#' What the result can do depends on the transforms:
#' * `log_prob()` needs transforms that are one to one.
#' * `cdf()` and `icdf()` need a continuous base, and transforms that only rise or only fall.
#' * Through such transforms, `support` follows the bounds of the base. After any other transform,
#'   it is that transform's `codomain`.
#'
#' @param base_distribution A [distribution][Distribution]. It is kept in the field `base_dist`.
#' @param transforms A [transform][distr_transform], or a list of them in the order in which they
#'   are applied. They are kept as a list in the field `transforms`.
#' @param loc,scale The means and the standard deviations of the normal draws, as tensors or R
#'   numbers that broadcast to the shape `(..., k)`.
#' @inheritParams distr_normal
#' @return A [distribution][Distribution]. Its draws have the shape that the transforms give to
#'   those of the base, and a floating dtype. For `distr_logistic_normal()`, `$sample(n)` has the
#'   shape `(n, ..., k + 1)`.
#' @examplesIf torch_is_installed()
#' # A beta distribution, stretched to lie between 10 and 15
#' stretched <- distr_transformed_distribution(
#'   distr_beta(2, 2), distr_affine_transform(loc = 10, scale = 5)
#' )
#' stretched$sample(3)
#' exp(stretched$log_prob(c(9, 12.5)))
#' dbeta(0.5, 2, 2) / 5
#'
#' # Two normal draws give three shares
#' distr_logistic_normal(loc = c(0, 0), scale = 1)$sample(2)
#' @seealso [distr_exp_transform()] and [distr_softmax_transform()] for the built-in transforms.
#' @concept distributions
#' @export
distr_transformed_distribution <- function(base_distribution, transforms, validate_args = NULL) {
  TransformedDistribution$new(base_distribution, transforms, validate_args)
}

#' @rdname distr_transformed_distribution
#' @export
distr_logistic_normal <- function(loc, scale, validate_args = NULL) {
  LogisticNormalDistribution$new(loc, scale, validate_args)
}
