# The part of a survey that watches variables.

most_watches <- 100000L

# In the binding's order:
#   variable   the variable's value, or that there is none
#   function   the same, but what is not a function counts as none
#   settings   an optimizer's groups, whatever their numbers
#   size       how many variables `env` has
#   call       the value of `code` in `env`
watch_kinds <- c("variable", "function", "settings", "size", "call")

new_watch <- function(kind, env, code = NULL) {
  if (is.character(code)) code <- as.name(code)
  list(kind = match(kind, watch_kinds), env = env, code = code)
}

add_watch <- function(survey, ...) {
  watch <- new_watch(...)
  if (is_new_key(survey, watch)) append_to(survey, "watches", watch)
  if (length(survey$watches) > most_watches) refuse_survey("can reach over 100,000 variables")
}

has_watch <- function(survey, ...) has_key(survey, new_watch(...))

# Gives the value. An active binding gives none, and its function is surveyed instead.
watch_variable <- function(survey, env, name, kind = "variable") {
  if (!exists(name, env, inherits = FALSE)) {
    watch_absence(survey, env, name, kind)
    return(NULL)
  }
  if (name == "...") {
    add_watch(survey, "call", env, quote(list(...)))
    return(eval(quote(list(...)), env))
  }
  if (bindingIsActive(name, env)) {
    survey_later(survey, activeBindingFunction(name, env), name)
    return(NULL)
  }
  is_of_package <- is_package_environment(env)
  if (!is_of_package && is_untouched(survey, env, name)) {
    return(NULL)
  }
  value <- .subset2(env, name)
  if (!is.function(value) || !is_of_package) add_watch(survey, kind, env, name)
  value
}

watch_absence <- function(survey, env, name, kind) {
  if (environmentIsLocked(env)) {
    return()
  }
  # Each of a model's modules has such an environment, and one watch will do for all names.
  is_around_methods <- exists("self", env, inherits = FALSE) && !is_lazy(env, "self") &&
    is.environment(env[["self"]]) && identical(.subset2(env[["self"]], ".__enclos_env__"), env)
  if (is_around_methods) add_watch(survey, "size", env) else add_watch(survey, kind, env, name)
}

is_lazy <- function(env, name) rlang::env_binding_are_lazy(env, name)

# An argument that is missing, or that R has yet to compute, is left so. A call that leaves it so
# too does not depend on it.
is_untouched <- function(survey, env, name) {
  is_missing <- function() identical(.subset2(env, name), substitute())
  test <- if (is_lazy(env, name)) function() is_lazy(env, name) else if (is_missing()) is_missing
  if (!is.null(test)) append_to(survey, "untouched", test)
  !is.null(test)
}

is_package_environment <- function(env) {
  name <- attr(env, "name", exact = TRUE)
  isNamespace(env) || identical(env, baseenv()) ||
    is.character(name) && any(startsWith(name, c("package:", "imports:")))
}

# As R would, with a watch on each environment on the way. `kind` is "variable" or "function".
look_up <- function(survey, name, env, kind) {
  key <- list(kind, name, env)
  (utils::gethash(survey$known, key) %||%
    utils::sethash(survey$known, key, list(look_up_anew(survey, name, env, kind))))[[1L]]
}

look_up_anew <- function(survey, name, env, kind) {
  while (!identical(env, emptyenv())) {
    is_there <- exists(name, env, inherits = FALSE)
    is_watched <- is_there || !is_package_environment(env) && !identical(env, .AutoloadEnv)
    value <- if (is_watched) watch_variable(survey, env, name, kind)
    if (is.function(value) || (is_there && kind == "variable")) {
      return(value)
    }
    env <- parent.env(env)
    # Most code shares the rest of the way.
    if (identical(env, globalenv()) || isNamespace(env)) {
      return(look_up(survey, name, env, kind))
    }
  }
}

# Of an environment or a list that the code only takes members from, only those matter.
follow_path <- function(survey, path, env) {
  value <- look_up(survey, path[[1L]], env, "variable")
  for (member in path[-1L]) {
    if (typeof(value) == "list" && !is.object(value) && member %in% names(value)) {
      value <- value[[member]]
    } else if (!is.environment(value) || is_nn_module(value)) {
      break
    } else if (is_stepper(value)) {
      return(if (member %in% stepper_methods) watch_stepper(survey, value) else value)
    } else if (has_plain_fields(value, env)) {
      value <- watch_variable(survey, value, member)
    } else {
      break
    }
  }
  value
}

# To code that runs in `env`.
has_plain_fields <- function(x, env) {
  is_method <- function(name) exists(name, env) || exists(name, s3_table(.BaseNamespaceEnv))
  !is.object(x) ||
    !isS4(x) && !inherits(x, "R6ClassGenerator") &&
      !any(vapply(paste0(rep(c("$.", "[[."), each = length(class(x))), class(x)), is_method, NA))
}
