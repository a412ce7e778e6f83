#' Kullback-Leibler divergence
#'
#' @description
#' `distr_kl_divergence()` measures how far the distribution `p` is from `q`. It is the mean of
#' `p$log_prob(x) - q$log_prob(x)` over draws `x` from `p`. It is 0 when the two are the same, and
#' `Inf` when `p` can draw values that `q` cannot. The order of `p` and `q` matters.
#'
#' It uses an exact formula, not random draws, and has gradients with respect to the parameters of
#' both. For a pair with no formula, it raises an error of class `not_implemented_error`. You can
#' then estimate the mean from draws, or supply a formula.
#'
#' `distr_register_kl()` supplies the formula for a pair of families. That lasts until R ends, so a
#' package should call it in `.onLoad()`. A family that has no formula of its own uses that of the
#' family from which it inherits.
#'
#' @section Pairs with a formula:
#' Two distributions of the same family have one, with these exceptions:
#' * Student's t, F, Kumaraswamy, von Mises, LKJ, multinomial, relaxed and mixture distributions
#'   have none.
#' * Two negative binomials need the same `total_count`.
#' * For two binomials, the `total_count` of `q` must not be larger than that of `p`.
#' * Two from [distr_independent()] need a formula for their bases. Two transformed distributions
#'   need that too, and the same one-to-one transforms.
#' * A family of your own has one only if it comes from [distr_exponential_family()].
#'
#' Nearly any two of these nine families have a formula: the normal, half-normal, exponential,
#' gamma, chi-squared, beta, uniform, Pareto and continuous Bernoulli. The one gap is a continuous
#' Bernoulli `p` with a gamma, chi-squared or beta `q`. These pairs have a formula too:
#'
#' | `p` | `q` |
#' |---|---|
#' | Laplace, log-normal, Gumbel, Weibull or inverse gamma | Any of the nine |
#' | Normal, exponential, gamma, chi-squared or uniform | Gumbel |
#' | Normal | Laplace |
#' | Bernoulli | Poisson |
#' | Poisson | Bernoulli or binomial |
#' | Multivariate normal, full or of low rank | Multivariate normal, full or of low rank |
#'
#' @param p,q Two [distributions][Distribution] with the same `event_shape`. Their batches are
#'   broadcast against each other.
#' @param type_p,type_q The families of `p` and `q`, such as `distr_normal` without brackets.
#' @param fn A function that takes `p` and `q`, and returns their divergence as a tensor. `NULL`
#'   removes the function that was registered for the pair.
#' @return `distr_kl_divergence()` returns a tensor with the shape of the broadcast batches, in the
#'   dtype of the parameters. Its unit is the nat, as it uses natural logs.
#'
#'   `distr_register_kl()` invisibly returns the function that was registered before, or `NULL`.
#' @examplesIf torch_is_installed()
#' # The first of these two equals the prior
#' posterior <- distr_normal(loc = c(0, 1), scale = c(1, 0.5))
#' prior <- distr_normal(0, 1)
#' distr_kl_divergence(posterior, prior)
#'
#' # A pair with no formula: estimate it from draws
#' p <- distr_exponential(1)
#' q <- distr_log_normal(0, 1)
#' x <- p$sample(10000)
#' mean(p$log_prob(x) - q$log_prob(x))
#'
#' # Or supply the formula
#' distr_register_kl(distr_exponential, distr_log_normal, function(p, q) {
#'   mean_log <- digamma(1) - log(p$rate)
#'   spread <- (pi^2 / 6 + (mean_log - q$loc)^2) / q$scale^2
#'   spread / 2 + mean_log + log(q$scale) + log(2 * pi) / 2 - p$entropy()
#' })
#' distr_kl_divergence(p, q)
#' distr_register_kl(distr_exponential, distr_log_normal, NULL)
#' @seealso [nnf_kl_div()] for tensors of probabilities.
#' @concept distributions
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
