# The part of a survey that watches the fields of objects.

survey_environment <- function(survey, env) {
  if (identical(env, globalenv())) {
    refuse_survey("uses the global environment as a value", survey$way$origin)
  }
  if (isS4(env)) {
    survey_later(survey, as.environment(env))
  } else if (R6::is.R6Class(env)) {
    survey_generator(survey, env)
  } else if (is_stepper(env)) {
    survey_stepper(survey, env)
  } else if (!is_package_environment(env)) {
    survey_fields(survey, env)
  }
}

# Objects have many methods that a call does not use, and whose code would only get in the way. So
# `take(name)` waits until some code may name that member. See take_offers().
offer <- function(survey, names, take, only_if_named = FALSE) {
  names <- setdiff(names, c("initialize", "clone"))
  if (length(names) > 0L) {
    append_to(survey, "offers", list(names = names, take = take, only_if_named = only_if_named))
  }
}

survey_fields <- function(survey, env) {
  enclosure <- .subset2(env, ".__enclos_env__")
  for (part in c(env, enclosure$private)) survey_part(survey, part, is_r6 = !is.null(enclosure))
}

unwatched_fields <- c(".__enclos_env__", ".__active__", ".refClassDef", ".classes", "replays_")

survey_part <- function(survey, env, is_r6) {
  add_watch(survey, "size", env)
  names <- setdiff(names(env), unwatched_fields)
  is_active <- vapply(names, bindingIsActive, NA, env)
  is_method <- if (is_r6) is_active else logical(length(names))
  if (is_r6 || exists(".refClassDef", env, inherits = FALSE)) {
    values <- mget(names[!is_active], env)
    is_method[!is_active] <- vapply(values, is.function, NA) &
      if (is_r6) vapply(names(values), bindingIsLocked, NA, env) else vapply(values, isS4, NA)
  }
  for (name in names[!is_method]) survey_later(survey, watch_variable(survey, env, name), name)
  offer(survey, names[is_method], function(name) survey_object_method(survey, env, name))
}

survey_object_method <- function(survey, env, name) {
  is_active <- bindingIsActive(name, env)
  method <- if (is_active) activeBindingFunction(name, env) else .subset2(env, name)
  is_ours <- is_entry_stub(method)
  if (!is_ours) survey_later(survey, method, name)
  # Watching these in each module would make every replay slower.
  if (is_active || is_ours && name %in% methods_for_users) {
    return()
  }
  add_watch(survey, "variable", env, name)
}

survey_generator <- function(survey, class) {
  watched <- function(groups) lapply(groups, function(group) watch_variable(survey, class, group))
  methods <- unlist(watched(c("public_methods", "private_methods", "active")))
  take <- function(name) {
    method <- methods[[name]]
    if (is.null(method) || is_entry_stub(method)) {
      return()
    }
    survey_code(
      survey, formals(method), body(method), class$parent_env,
      known = c("self", "private", "super"), within = list(fn = method, name = name)
    )
  }
  take("initialize")
  offer(survey, names(methods), take)
  survey_later(survey, c(watched(c("public_fields", "private_fields")), class$get_inherit()))
}

# Optimizers and schedulers ----------------------------------------------------------------------

stepper_methods <- c("step", "zero_grad")

# An optimizer or a scheduler whose step a replay calls again. Its state need not be watched,
# unless the code reads it.
is_stepper <- function(x) {
  is_ours <- function(name) is.function(.subset2(x, name)) && is_entry_stub(.subset2(x, name))
  if (is_optimizer(x)) {
    is_ours("step") && is_ours("zero_grad")
  } else {
    inherits(x, "LRScheduler") && is_ours("step") && !inherits(x, "lr_reduce_on_plateau")
  }
}

watch_stepper <- function(survey, stepper) {
  add_watch(survey, "size", stepper)
  for (name in intersect(stepper_methods, names(stepper))) watch_variable(survey, stepper, name)
  if (is_optimizer(stepper)) add_watch(survey, "settings", stepper, "param_groups")
  NULL
}

# For one that the code may do more with than step.
survey_stepper <- function(survey, stepper) {
  watch_stepper(survey, stepper)
  offer(survey, setdiff(names(stepper), stepper_methods), only_if_named = TRUE, function(name) {
    if (bindingIsActive(name, stepper) || is.function(.subset2(stepper, name))) {
      if (is_new_key(survey, list("fields", stepper))) survey_fields(survey, stepper)
    } else {
      survey_later(survey, watch_variable(survey, stepper, name))
    }
  })
}

# A replay steps it in the midst of a call, after the watches have been compared.
are_rates_watched <- function(survey, scheduler) {
  has_watch(survey, "variable", scheduler, ".last_lr") ||
    has_watch(survey, "variable", scheduler$optimizer, "param_groups") ||
    any(vapply(scheduler$.schedulers, are_rates_watched, NA, survey = survey))
}
