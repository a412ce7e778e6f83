# Finding the R state that a call may use: the variables that its code names, what those hold, and
# so on. Each becomes a watch, which the binding compares before a replay. The tensors in the
# watches are the replay's inputs.

most_watches <- 100000L

# Gives `watches`, `places`, `catches_errors`, and a `refusal` or NULL.
survey_call <- function(fn, arguments) {
  survey <- list2env(parent = emptyenv(), list(
    watches = list(), seen = new.env(), watched = new.env(), codes = new.env(),
    waiting = list(fn, arguments), members = character(), classes = "default", scopes = list(),
    methods = list(), steppers = list(), places = list(), catches_errors = FALSE
  ))
  survey$refusal <- tryCatch(
    finish_survey(survey),
    torch_survey_refusal = function(condition) condition$refusal,
    error = function(error) {
      new_refusal(paste0("names a variable that cannot be read (", conditionMessage(error), ")"))
    }
  )
  survey
}

refuse_survey <- function(reason, places = NULL) {
  refusal <- new_refusal(reason, places)
  stop(structure(list(refusal = refusal), class = c("torch_survey_refusal", "condition")))
}

# Which methods and objects matter depends on all the code, so each round may bring more.
finish_survey <- function(survey) {
  while (length(survey$waiting) > 0L) {
    values <- survey$waiting
    survey$waiting <- list()
    for (i in seq_along(values)) survey_value(survey, values[[i]])
    if (length(survey$waiting) == 0L) survey_by_names(survey)
  }
  for (stepper in survey$steppers) {
    if (is_optimizer(stepper)) add_watch(survey, "settings", stepper, "param_groups")
  }
}

survey_later <- function(survey, value) {
  if (!is.null(value) && (!is.atomic(value) || !is.null(attributes(value)))) {
    set_item(survey, "waiting", length(survey$waiting) + 1L, value)
  }
}

is_first_sight <- function(survey, x) {
  address <- rlang::obj_address(x)
  is_first <- is.null(survey$seen[[address]])
  survey$seen[[address]] <- x
  is_first
}

is_surveyed_object <- function(x, survey) !is.null(survey$seen[[rlang::obj_address(x)]])

is_surveyed_function <- function(fn, survey) {
  typeof(fn) == "closure" && !is.null(survey$codes[[rlang::obj_address(own_code(fn))]])
}

# The kinds are in the binding's order:
#   variable   the variable's value, or that there is none
#   function   the same, but what is not a function counts as none
#   settings   an optimizer's groups, whatever their numbers
#   size       how many variables `env` has
#   call       the value of `code` in `env`
add_watch <- function(survey, kind, env, code = "") {
  key <- paste(kind, rlang::obj_address(env), if (is.call(code)) deparse1(code) else code)
  if (!is.null(survey$watched[[key]])) {
    return()
  }
  survey$watched[[key]] <- TRUE
  if (length(survey$watches) == most_watches) refuse_survey("can reach over 100,000 variables")
  kind <- match(kind, c("variable", "function", "settings", "size", "call"))
  if (is.character(code) && nzchar(code)) code <- as.name(code)
  set_item(survey, "watches", length(survey$watches) + 1L, list(kind = kind, env = env, code = code))
}

watch_text <- function(watch) {
  registries <- c(parameters_ = "parameters", buffers_ = "buffers", modules_ = "children")
  name <- deparse1(watch$code)
  if (is.character(watch$code)) {
    "the set of an object's fields"
  } else if (name %in% names(registries)) {
    paste("the list of a module's", registries[[name]])
  } else {
    paste0("`", sub("^training_$", "training", name), "`")
  }
}

survey_value <- function(survey, x) {
  if (is.object(x)) survey$classes <- union(survey$classes, class(x))
  if (inherits(x, "torch_script_program")) refuse_survey("uses TorchScript")
  if (inherits(x, "data.table")) refuse_survey("uses a data.table, which can change in place")
  if (is.function(x)) {
    return(if (is_first_sight(survey, x)) survey_function(survey, x))
  }
  if (is.environment(x)) {
    return(if (is_first_sight(survey, x)) survey_environment(survey, x))
  }
  if (inherits(x, "formula")) {
    return(survey_code(survey, NULL, x[[length(x)]], environment(x)))
  }
  items <- c(if (is.list(x)) unclass(x), attributes(x))
  for (i in which(!vapply(items, function(item) is.atomic(item) && !is.object(item), NA))) {
    if (!is.name(items[[i]]) && !inherits(items[[i]], "srcref")) survey_later(survey, items[[i]])
  }
}

# A module's body without the test for hooks. See with_hook_check().
own_code <- function(fn) if (is_nn_module(fn)) body(fn)[[4L]] else body(fn)

survey_function <- function(survey, fn, place = NULL) {
  if (is_nn_module(fn)) survey_later(survey, module_object(fn))
  package <- unread_package_of(fn)
  if (!is.null(package)) {
    name <- unseen_effect_of(fn, package)
    if (!is.null(name)) refuse_survey(paste0("names `", name, "()`"), place)
    survey$catches_errors <- survey$catches_errors || identical(fn, tryCatch) || identical(fn, try)
    return()
  }
  code <- own_code(fn)
  if (is.call(code) && length(code) == 3L && identical(code[[2L]], quote(.torch_entry))) {
    # Our code may use all that it closes over, which is `self` for a method.
    home <- environment(fn)
    names <- if (is.null(home[["self"]])) setdiff(names(home), "replays_") else "self"
    for (name in names) survey_later(survey, watch_variable(survey, home, name))
  } else {
    survey_code(survey, formals(fn), code, environment(fn))
  }
}

survey_code <- function(survey, formals, code, env, known = character()) {
  key <- rlang::obj_address(code)
  is_new <- is.null(survey$codes[[key]]) || !identical(survey$codes[[key]]$formals, formals)
  if (is_new) {
    found <- read_code(formals, code, known)
    list2env(list(code = code, formals = formals), found)
    survey$codes[[key]] <- found
    note_code(survey, found, env)
  }
  found <- survey$codes[[key]]
  for (name in setdiff(found$called, signalling_functions)) {
    survey_named(survey, look_up(survey, name, env, "function"), name, found)
  }
  for (path in found$paths) {
    if (path[[1L]] == "...") {
      add_watch(survey, "call", env, quote(list(...)))
      survey_later(survey, eval(quote(list(...)), env))
    } else {
      value <- follow_path(survey, look_up(survey, path[[1L]], env, "variable"), path[-1L])
      survey_named(survey, value, path[[1L]], found)
    }
  }
}

# What does not depend on where the code looks its variables up.
note_code <- function(survey, found, env) {
  survey$members <- union(survey$members, c(found$members, found$strings))
  survey$classes <- union(survey$classes, found$strings)
  survey$scopes <- c(survey$scopes, list(list(env = env, found = found)))
  for (value in found$values) survey_named(survey, value, "", found)
  for (call in found$options) {
    add_watch(survey, "call", baseenv(), call)
    survey_later(survey, eval(call, baseenv()))
  }
  text <- function(places) vapply(places, function(x) place_text(as_call(x[[1L]]), x[[2L]]), "")
  for (effect in names(noticed_effects)) {
    calls <- found$calls[grepl(noticed_effects[[effect]], names(found$calls))]
    calls <- Filter(function(place) is.call(place[[1L]]), calls)
    survey$places[[effect]] <- c(survey$places[[effect]], text(calls))
  }
  assignments <- text(found$assignments)
  survey$places$assigning <- c(survey$places$assigning, assignments)
  # An optimizer reads its groups anew in a replay, and so would miss a change that is undone.
  if ("param_groups" %in% names(assignments)) {
    refuse_survey("assigns to an optimizer's `param_groups`", assignments[["param_groups"]])
  }
}

as_call <- function(code) if (is.call(code)) code else call("(", code)

# A function of a package is judged here, where the place that names it is known.
survey_named <- function(survey, value, name, found) {
  if (!is.function(value) || is_nn_module(value) || is.null(unread_package_of(value))) {
    return(survey_later(survey, value))
  }
  if (name %in% found$locals || !is_first_sight(survey, value)) {
    return()
  }
  place_of <- function(name) {
    place <- found$calls[[name]]
    if (!is.null(place)) place_text(as_call(place[[1L]]), place[[2L]])
  }
  if (!nzchar(name)) name <- unseen_effect_of(value, unread_package_of(value)) %||% "cat"
  survey_function(survey, value, place_of(name) %||% place_of("cat"))
}

# Methods that only a name leads to: those of objects, and S3 methods.
survey_by_names <- function(survey) {
  is_named <- names(survey$methods) %in% survey$members
  for (method in survey$methods[is_named]) survey_later(survey, method)
  survey$methods <- survey$methods[!is_named]

  is_opened <- vapply(survey$steppers, function(object) {
    any(setdiff(names(object), c("step", "zero_grad", "clone")) %in% survey$members)
  }, NA)
  for (object in survey$steppers[is_opened]) survey_fields(survey, object)
  survey$steppers <- survey$steppers[!is_opened]

  for (scope in survey$scopes) survey_dispatch(survey, scope$env, scope$found)
}

# A string may name a function, as in do.call(), or a class.
survey_dispatch <- function(survey, env, found) {
  generics <- unique(c(found$called, "Ops", "Math", "$", "[["))
  names <- c(outer(generics, unique(survey$classes), paste, sep = "."))
  registered <- .BaseNamespaceEnv$.__S3MethodsTable__.
  for (name in intersect(names, names(registered))) survey_method(survey, registered[[name]])
  names <- c(names, found$strings)
  while (!identical(env, emptyenv()) && !identical(env, package_env)) {
    for (name in intersect(names, names(env))) {
      survey_method(survey, look_up(survey, name, env, "function"))
    }
    if (identical(env, globalenv()) || isNamespace(env)) break
    env <- parent.env(env)
  }
}

survey_method <- function(survey, fn) {
  is_new <- is.function(fn) && is.null(unread_package_of(fn)) && !is_surveyed_object(fn, survey)
  if (is_new) survey_later(survey, fn)
}
