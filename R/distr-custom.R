# The families that users write.

# Those of `arg_constraints` that are fields. The others are computed from them.
stored_parameters <- function(distribution) {
  constraints <- distribution$arg_constraints
  if (!rlang::is_bare_list(constraints) || !rlang::is_named2(constraints)) {
    wrong_type(constraints, "arg_constraints", "a named list of constraints")
  }
  Map(check_constraint, constraints, sprintf("arg_constraints$%s", names(constraints)))
  fields <- c(mget(field_names(distribution), distribution), distribution$.assigned)
  constraints[names(constraints) %in% names(Filter(Negate(is.null), fields))]
}

# A property that `initialize` may set, as a parameter called `mean` needs.
assignable <- function(distribution, name, value, default = lacks_member(distribution, name)) {
  if (missing(value)) {
    distribution$.assigned[[name]] %||% default
  } else {
    distribution$.assigned[[name]] <- value
  }
}

expand_parameters <- function(distribution, constraints, batch_shape) {
  for (name in names(constraints)) {
    own <- utils::tail(distribution[[name]]$shape, constraints[[name]]$event_dim)
    distribution[[name]] <- expand_to(distribution[[name]], c(batch_shape, own))
  }
  distribution$.assigned$batch_shape <- batch_shape
  distribution
}

check_parameter <- function(distribution, x, constraint, arg) {
  if (!checks_numbers(distribution, x) || is_dependent_constraint(constraint)) {
    return(invisible())
  }
  is_wrong <- !satisfies(constraint, x)
  if (!is_strict(distribution)) is_wrong <- is_wrong & has_no_nan(x, constraint)
  refuse_where(is_wrong, "`", arg, "` must hold numbers within ", format(constraint), ".")
}

CustomDistribution <- define_class(
  "torch_CustomDistribution",
  inherit = Distribution,
  public = list(
    .assigned = list(),
    initialize = function(batch_shape = NULL, event_shape = NULL, validate_args = NULL) {
      super$initialize(validate_args)
      if (!is.null(event_shape)) self$event_shape <- event_shape
      batch_shape <- batch_shape %||% self$.assigned$batch_shape
      constraints <- stored_parameters(self)
      given <- as_real_tensors(mget(as.character(names(constraints)), self))
      shapes <- list(batch_shape = as_distribution_shape(batch_shape, "batch_shape"))
      for (name in names(given)) {
        event_dim <- constraints[[name]]$event_dim
        check_event_rank(given[[name]]$shape, event_dim, name)
        shapes[[name]] <- without_last(given[[name]]$shape, event_dim)
        self[[name]] <- given[[name]]
      }
      shape <- common_batch_shape(shapes[lengths(shapes) > 0L]) %||% integer()
      for (name in names(given)) check_parameter(self, given[[name]], constraints[[name]], name)
      expand_parameters(self, constraints, shape)
    },
    expand = function(batch_shape) {
      constraints <- stored_parameters(self)
      if (length(constraints) == 0L) lacks_method(self, "expand")
      expand_parameters(self$clone(), constraints, check_expansion(self, batch_shape))
    },
    log_prob = function(value) lacks_method(self, "log_prob"),
    extended_shape = function(sample_shape = NULL) draws_shape(self, sample_shape),
    on_support = function(value, log_density) {
      value <- as_value(self, value, first_tensor(self))
      check_last_sizes(value$shape, self$event_shape, "value")
      support <- with_event_dim(check_constraint(self$support, "support"), length(self$event_shape))
      formula <- function(x) check_tensor(check_function(log_density)(x), "log_density(value)")
      log_density_on(self, support, value, formula)
    }
  ),
  active = list(
    arg_constraints = function(value) assignable(self, "arg_constraints", value, list()),
    support = function(value) {
      event_dim <- length(self$event_shape)
      assignable(self, "support", value, distr_constraint_dependent(event_dim = event_dim))
    },
    batch_shape = function(value) {
      if (!missing(value)) value <- as_distribution_shape(value, "batch_shape")
      assignable(self, "batch_shape", value, runtime_error(
        "<", class(self)[[1L]], "> has no batch shape. Call `super$initialize()`."
      ))
    },
    event_shape = function(value) {
      if (!missing(value)) value <- as_distribution_shape(value, "event_shape")
      assignable(self, "event_shape", value, integer())
    },
    mean = function(value) assignable(self, "mean", value),
    mode = function(value) assignable(self, "mode", value),
    variance = function(value) assignable(self, "variance", value),
    stddev = function(value) assignable(self, "stddev", value, sqrt(self$variance))
  )
)

# The R6 generator behind a family's constructor, be it the user's or one of ours.
family_class <- function(family, arg) {
  class <- if (R6::is.R6Class(family)) family else attr(family, "Distribution", exact = TRUE)
  if (is.null(class) && is.function(family) && is_entry_stub(family)) {
    name <- body(family)[[3L]]
    used <- if (startsWith(name, "distr_")) all.names(body(entry_points[[name]]))
    class <- Find(R6::is.R6Class, mget(as.character(used), package_env, ifnotfound = list(NULL)))
  }
  if (!"torch_Distribution" %in% class_names(class)) {
    wrong_type(family, arg, "a family of distributions, such as `distr_normal` without brackets")
  }
  class
}

ancestry <- function(class) if (!is.null(class)) c(class, ancestry(class$get_inherit()))

class_names <- function(class) unlist(lapply(ancestry(class), function(x) x$classname))

define_family <- function(name, parent, public, private, active, parent_env) {
  check_members(public, "...")
  check_members(active, "active")
  # R6 lets only a property replace a property.
  inherited <- unlist(lapply(ancestry(parent), function(class) names(class$active)))
  for (member in intersect(names(public), inherited)) {
    value <- public[[member]]
    is_getter <- is.function(value) && !is.object(value)
    active[[member]] <- if (is_getter) value else as.function(list(call("quote", value)))
    public[[member]] <- NULL
  }
  for (method in intersect(c("rsample", "enumerate_support"), names(public))) {
    flag <- paste0("has_", method)
    public[[flag]] <- public[[flag]] %||% TRUE
  }
  class <- define_class(name, parent, public, private, active, parent_env)
  structure(class_constructor(class), class = "torch_distribution_generator", Distribution = class)
}

#' @export
print.torch_distribution_generator <- function(x, ...) {
  print_constructor(x, "Distribution", "distribution")
}

#' @rdname distr_distribution
#' @export
distr_distribution <- function(name = NULL, inherit = NULL, ..., private = NULL, active = NULL,
                               parent_env = parent.frame()) {
  parent <- if (is.null(inherit)) CustomDistribution else family_class(inherit, "inherit")
  define_family(name, parent, rlang::list2(...), private, active, parent_env)
}

#' @rdname distr_distribution
#' @export
distr_exponential_family <- function(name = NULL, ..., private = NULL, active = NULL,
                                     parent_env = parent.frame()) {
  members <- rlang::list2(...)
  define_family(name, ExponentialFamilyDistribution, members, private, active, parent_env)
}
