# The part of a survey that watches the fields of objects.

survey_environment <- function(survey, env) {
  if (identical(env, globalenv())) refuse_survey("uses the global environment as a value")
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
# `take(name)` waits until some code may name that member. See survey_by_names().
offer <- function(survey, names, take) {
  if (length(names) > 0L) append_to(survey, "offers", list(names = names, take = take))
}

survey_fields <- function(survey, env) {
  enclosure <- .subset2(env, ".__enclos_env__")
  for (part in c(env, enclosure$private)) survey_part(survey, part, is_r6 = !is.null(enclosure))
}

survey_part <- function(survey, env, is_r6) {
  add_watch(survey, "size", env)
  names <- setdiff(names(env), c(".__enclos_env__", ".__active__", ".refClassDef", "replays_"))
  is_method <- if (is_r6) {
    function(name) bindingIsActive(name, env) || bindingIsLocked(name, env) && is.function(.subset2(env, name))
  } else {
    has_class <- exists(".refClassDef", env, inherits = FALSE)
    function(name) has_class && !bindingIsActive(name, env) && inherits(env[[name]], "refMethodDef")
  }
  methods <- names[vapply(names, is_method, NA)]
  for (name in setdiff(names, methods)) survey_later(survey, watch_variable(survey, env, name), name)
  offer(survey, setdiff(methods, c("initialize", "clone")), function(name) {
    is_active <- bindingIsActive(name, env)
    method <- if (is_active) activeBindingFunction(name, env) else .subset2(env, name)
    is_ours <- is_entry_stub(method)
    if (!is_active && !(is_ours && name %in% methods_for_users)) add_watch(survey, "variable", env, name)
    if (!is_ours) survey_later(survey, method, name)
  })
}

survey_generator <- function(survey, class) {
  groups <- c("public_methods", "private_methods", "active")
  methods <- unlist(lapply(groups, function(group) watch_variable(survey, class, group)))
  take <- function(name) {
    method <- methods[[name]]
    if (!is_entry_stub(method)) {
      within <- list(fn = method, name = name)
      survey_code(survey, formals(method), body(method), class$parent_env, c("self", "private", "super"), within)
    }
  }
  if (!is.null(methods[["initialize"]])) take("initialize")
  offer(survey, setdiff(names(methods), c("initialize", "clone")), take)
  for (group in c("public_fields", "private_fields")) {
    survey_later(survey, watch_variable(survey, class, group))
  }
  survey_later(survey, class$get_inherit())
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
  names <- setdiff(names(stepper), c(stepper_methods, "initialize", "clone"))
  append_to(survey, "offers", list(names = names, only_if_named = TRUE, take = function(name) {
    if (bindingIsActive(name, stepper) || is.function(.subset2(stepper, name))) {
      if (is_new_key(survey, list("fields", stepper))) survey_fields(survey, stepper)
    } else {
      survey_later(survey, watch_variable(survey, stepper, name))
    }
  }))
}

# A replay steps it in the midst of a call, after the watches have been compared.
are_rates_watched <- function(survey, scheduler) {
  has_watch(survey, "variable", scheduler, ".last_lr") ||
    has_watch(survey, "variable", scheduler$optimizer, "param_groups")
}
