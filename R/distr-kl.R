#' Kullback-Leibler divergence
#'
#' The mean of `p$log_prob(x) - q$log_prob(x)` over draws `x` from `p`, in closed form and with
#' gradients by the parameters of both. It is `Inf` where `p` can draw what `q` cannot.
#'
#' It is known for:
#' * two distributions of one family, other than Student's t, F, Kumaraswamy, von Mises, LKJ,
#'   multinomial, relaxed and mixed ones. Negative binomials need the same `total_count`, and for
#'   binomials that of `q` must not be the larger;
#' * a normal, half-normal, exponential, gamma, chi-squared, beta, uniform, Pareto or continuous
#'   Bernoulli `q`, with any of those as `p`, or a Laplace, log-normal, Gumbel, Weibull or inverse
#'   gamma. A continuous Bernoulli `p` has no formula with a gamma or beta `q`;
#' * a Gumbel `q` with a normal, exponential, gamma or uniform `p`;
#' * a normal `p` with a Laplace `q`; a Bernoulli with a Poisson, either way; a Poisson `p` with a
#'   binomial `q`; and a multivariate normal with one of low rank, either way;
#' * two from [distr_independent()], or two after the same bijections, if it is known for their
#'   bases;
#' * two of one [exponential family][distr_exponential_family] of your own.
#'
#' Another pair is a `not_implemented_error`. Estimate its divergence from draws, or give its
#' formula to `distr_register_kl()`. That lasts for the session, so a package calls it in
#' `.onLoad()`. A family uses the formulas of those that it inherits from, unless it has its own.
#'
#' @param p,q [Distributions][Distribution] with the same event shape, whose batch shapes broadcast.
#' @param type_p,type_q Families, such as `distr_normal` without brackets.
#' @param fn A function of `p` and `q` that gives the divergence, or `NULL` to forget it.
#' @return A tensor with the common batch shape, in nats. `distr_register_kl()` gives the function
#'   that was registered before or `NULL`, invisibly.
#' @family distributions
#' @examplesIf torch_is_installed()
#' posterior <- distr_normal(loc = c(0, 1), scale = c(1, 0.5))
#' distr_kl_divergence(posterior, distr_normal(0, 1))
#'
#' distr_register_kl(distr_exponential, distr_log_normal, function(p, q) {
#'   mean_log <- digamma(1) - log(p$rate)
#'   spread <- (pi^2 / 6 + (mean_log - q$loc)^2) / q$scale^2
#'   spread / 2 + mean_log + log(q$scale) + log(2 * pi) / 2 - p$entropy()
#' })
#' distr_kl_divergence(distr_exponential(1), distr_log_normal(0, 1))
#' distr_register_kl(distr_exponential, distr_log_normal, NULL)
#' @export
distr_kl_divergence <- function(p, q) {
  check_distribution(p)
  check_distribution(q)
  if (!identical(p$event_shape, q$event_shape)) {
    value_error(
      "`p` and `q` must have one event shape, not ", sizes_text(p$event_shape), " and ",
      sizes_text(q$event_shape), "."
    )
  }
  shape <- common_batch_shape(list(p = p$batch_shape, q = q$batch_shape))
  aten("contiguous", expand_to(divergence_by_classes(p, q), shape))
}

#' @rdname distr_kl_divergence
#' @export
distr_register_kl <- function(type_p, type_q, fn) {
  pair <- paste(family_name(type_p, "type_p"), family_name(type_q, "type_q"))
  before <- registered_divergences$rules[[pair]]
  registered_divergences$rules[[pair]] <- if (!is.null(fn)) check_function(fn)
  invisible(before)
}

# torch_compile() watches `rules`.
registered_divergences <- list2env(list(rules = list()), parent = emptyenv())

family_name <- function(family, arg) {
  family_class(family, arg)$classname[1L] %||%
    value_error("`", arg, "` must be a family with a name. Give `distr_distribution()` one.")
}

# The nearest class of `p` decides first. A rule of ours gives NULL where it does not apply.
divergence_by_classes <- function(p, q) {
  for (own in class(p)) {
    for (other in class(q)) {
      registered <- registered_divergences$rules[[paste(own, other)]]
      divergence <- if (is.null(registered)) {
        built_in_divergence(p, q, c(own, other))
      } else {
        check_tensor(registered(p, q), "fn(p, q)")
      }
      if (!is.null(divergence)) {
        return(divergence)
      }
    }
  }
  divergence_of_bases(p, q) %||%
    no_closed_form(paste0("<", class(p)[[1L]], "> from <", class(q)[[1L]], ">"))
}

built_in_divergence <- function(p, q, classes) {
  if (all(startsWith(classes, "torch_"))) {
    families <- substring(classes, 7L)
    rule <- kl_rules[[paste(families, collapse = " ")]]
    if (is.null(rule)) divergence_by_moments(p, q, families) else rule(p, q)
  }
}

# A bijection leaves the divergence as it is.
divergence_of_bases <- function(p, q) {
  transforms <- lapply(list(p, q), property_of, "transforms")
  if (any(vapply(transforms, is.null, NA))) {
    return(NULL)
  }
  steps <- lapply(transforms, transform_steps)
  if (are_bijective(steps[[1L]]) && is_same_setting(steps[[1L]], steps[[2L]])) {
    bases <- lapply(list(p, q), property_of, "base_dist")
    distr_kl_divergence(bases[[1L]], bases[[2L]])
  }
}

# Two tensors that are being learned are never the same, as their gradients would be lost.
is_same_setting <- function(a, b) {
  if (is_same_object(a, b)) {
    TRUE
  } else if (inherits(a, "torch_Transform") && inherits(b, "torch_Transform")) {
    settings <- function(x) replace(transform_fields(x), "cache_size", NULL)
    is_same_setting(settings(a), settings(b))
  } else if (is_torch_tensor(a) && is_torch_tensor(b)) {
    !may_need_gradient(a) && !may_need_gradient(b) && a$dtype == b$dtype && aten("equal", a, b)
  } else {
    is.list(a) && is.list(b) && length(a) == length(b) &&
      all(vapply(seq_along(a), function(i) is_same_setting(a[[i]], b[[i]]), NA))
  }
}

no_closed_form <- function(what) {
  not_implemented_error(
    "There is no formula for the divergence of ", what, ". ",
    "Average `p$log_prob(x) - q$log_prob(x)` over draws `x` from `p`, or give a formula to ",
    "`distr_register_kl()`."
  )
}
