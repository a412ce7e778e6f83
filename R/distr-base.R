Distribution <- define_class(
  "torch_Distribution",
  inherit = NULL,
  public = list(
    .validate_args = NULL,
    has_rsample = FALSE,
    has_enumerate_support = FALSE,
    initialize = function(validate_args = NULL) {
      if (!is.null(validate_args)) self$.validate_args <- check_flag(validate_args)
    },
    sample = function(sample_shape = NULL) with_no_grad(self$rsample(sample_shape)),
    rsample = function(sample_shape = NULL) lacks_method(self, "rsample"),
    cdf = function(value) lacks_method(self, "cdf"),
    icdf = function(value) lacks_method(self, "icdf"),
    entropy = function() lacks_method(self, "entropy"),
    perplexity = function() exp(self$entropy()),
    enumerate_support = function(expand = TRUE) lacks_method(self, "enumerate_support"),
    print = function(...) {
      cat(
        "<", class(self)[[1L]], "> distribution with batch shape ", sizes_text(self$batch_shape),
        " and event shape ", sizes_text(self$event_shape), "\n",
        sep = ""
      )
      invisible(self)
    }
  ),
  active = list(
    event_shape = function() integer(),
    mean = function() lacks_member(self, "mean"),
    mode = function() lacks_member(self, "mode"),
    variance = function() lacks_member(self, "variance"),
    stddev = function() sqrt(self$variance)
  )
)

lacks_member <- function(distribution, member) {
  not_implemented_error(
    "<", class(distribution)[[1L]], "> has no `", member, "`. `?Distribution` lists what it has."
  )
}

lacks_method <- function(distribution, method) lacks_member(distribution, paste0(method, "()"))

# `distribution[[name]]`, also where that was saved before its class had the property. NULL if the
# class has none.
property_of <- function(distribution, name) {
  if (exists(name, distribution, inherits = FALSE)) {
    return(distribution[[name]])
  }
  names <- paste0(class(distribution), "$", name)
  getter <- Find(is.function, mget(names, entry_points, ifnotfound = list(NULL)))
  if (!is.null(getter)) eval(body(getter), list(self = distribution), package_env)
}

# Each argument is the end of a name, such as "positive" for distr_constraint_positive().
constraints_named <- function(...) {
  lapply(c(...), function(name) package_env[[paste0("distr_constraint_", name)]]())
}

draws_shape <- function(distribution, sample_shape) {
  sample_shape <- as_distribution_shape(sample_shape, "sample_shape")
  c(sample_shape, distribution$batch_shape, distribution$event_shape)
}

# A copy whose `fields` have the batch shape `batch_shape`, followed by `trailing`.
expand_distribution <- function(distribution, batch_shape, fields, trailing = integer()) {
  shape <- c(check_expansion(distribution, batch_shape), trailing)
  copy <- distribution$clone()
  for (field in fields) {
    if (!is.null(copy[[field]])) copy[[field]] <- expand_to(copy[[field]], shape)
  }
  copy
}

# `values` along a new first dimension, for each law of the batch.
enumerate_values <- function(values, batch_shape, expand) {
  values <- aten("view", values, c(-1L, rep(1L, length(batch_shape))))
  if (check_flag(expand)) aten("expand", values, c(-1L, batch_shape)) else values
}
