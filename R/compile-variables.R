# The part of a survey that watches variables and the fields of objects.

# Gives the value. An active binding gives none, and its function is surveyed instead.
watch_variable <- function(survey, env, name, kind = "variable") {
  if (!exists(name, env, inherits = FALSE)) {
    if (!environmentIsLocked(env)) add_watch(survey, kind, env, name)
    return(NULL)
  }
  if (bindingIsActive(name, env)) {
    survey_later(survey, activeBindingFunction(name, env))
    return(NULL)
  }
  if (identical(.subset2(env, name), quote(expr = ))) { # nolint: spaces_inside_linter.
    return(NULL)
  }
  value <- .subset2(env, name)
  if (!is.function(value) || !is_package_environment(env)) add_watch(survey, kind, env, name)
  value
}

is_package_environment <- function(env) {
  isNamespace(env) || identical(env, baseenv()) ||
    grepl("^(package|imports):", attr(env, "name", exact = TRUE) %||% "")
}

# As R would, with a watch on each environment on the way. `kind` is "variable" or "function".
look_up <- function(survey, name, env, kind) {
  while (!identical(env, emptyenv())) {
    is_there <- exists(name, env, inherits = FALSE)
    is_watched <- is_there || !is_package_environment(env) && !identical(env, .AutoloadEnv)
    value <- if (is_watched) watch_variable(survey, env, name, kind)
    if (is.function(value) || (is_there && kind == "variable")) {
      return(value)
    }
    env <- parent.env(env)
  }
}

# Of an environment or a list that the code only takes `members` from, only those matter.
follow_path <- function(survey, value, members) {
  for (member in members) {
    is_plain_list <- typeof(value) == "list" && !is.object(value)
    if (is_plain_list && member %in% names(value)) {
      value <- value[[member]]
    } else if (has_plain_fields(value)) {
      value <- watch_variable(survey, value, member)
    } else {
      break
    }
  }
  value
}

has_plain_fields <- function(x) {
  is.environment(x) && (!is.object(x) || R6::is.R6(x)) && !is_nn_module(x) && !is_stepper(x) &&
    is.null(Find(function(class) !is.null(utils::getS3method("$", class, TRUE)), oldClass(x)))
}

# An optimizer or a scheduler whose step a replay calls again. Its state need not be watched,
# unless the code names more of it.
is_stepper <- function(x) {
  is_ours <- function(name) is.function(.subset2(x, name)) && is_entry_stub(.subset2(x, name))
  if (is_optimizer(x)) {
    is_ours("step") && is_ours("zero_grad")
  } else {
    is_ours("step") && body(.subset2(x, "step"))[[3L]] == "LRScheduler$step"
  }
}

survey_environment <- function(survey, env) {
  if (identical(env, globalenv())) refuse_survey("uses the global environment as a value")
  if (is_package_environment(env)) {
    return()
  }
  if (R6::is.R6Class(env)) {
    survey_class(survey, env)
  } else if (is_stepper(env)) {
    survey$steppers <- c(survey$steppers, env)
    for (name in c("step", "zero_grad")) watch_variable(survey, env, name)
  } else {
    survey_fields(survey, env)
  }
}

survey_class <- function(survey, class) {
  members <- c(class$public_methods, class$private_methods, class$active)
  for (method in members[names(members) != "clone"]) {
    if (is_entry_stub(method)) next
    known <- c("self", "private", "super")
    survey_code(survey, formals(method), body(method), class$parent_env, known)
  }
  survey_later(survey, c(class$public_fields, class$private_fields))
  survey_later(survey, class$get_inherit())
}

survey_fields <- function(survey, env) {
  enclosure <- .subset2(env, ".__enclos_env__")
  for (part in c(env, enclosure$private)) {
    add_watch(survey, "size", part)
    for (name in setdiff(names(part), c(".__enclos_env__", ".__active__", "replays_"))) {
      is_active <- bindingIsActive(name, part)
      value <- if (is_active) activeBindingFunction(name, part) else .subset2(part, name)
      is_method <- !is.null(enclosure) && is.function(value) &&
        (is_active || bindingIsLocked(name, part))
      if (is_method) {
        survey_member_function(survey, part, name, value)
      } else {
        survey_later(survey, watch_variable(survey, part, name))
      }
    }
  }
}

# Objects have many methods that a call does not use, and whose code would only get in the way.
survey_member_function <- function(survey, env, name, method) {
  if (is_entry_stub(method) && name %in% methods_for_users()) {
    return()
  }
  if (!bindingIsActive(name, env)) add_watch(survey, "variable", env, name)
  if (is_entry_stub(method) || name %in% c("initialize", "clone")) {
    return()
  }
  if (name %in% methods_that_we_call()) {
    survey_later(survey, method)
  } else {
    survey$methods <- c(survey$methods, stats::setNames(list(method), name))
  }
}

methods_for_users <- function() {
  names <- c(names(nn_Module$public_methods), names(nn_Module$active))
  c(setdiff(names, "forward"), "reset_parameters", "reset_running_stats", "step")
}

# A subclass may have replaced one.
methods_that_we_call <- function() {
  names <- grep(".\\$", names(entry_points), value = TRUE)
  setdiff(sub(".*\\$", "", names), methods_for_users())
}
