# The part of a survey that finds the functions to which only a name leads: the methods of objects,
# S3 and S4 methods, and functions whose names are given as strings.

# Our own code does not call these on an object.
methods_for_users <- c(
  setdiff(c(names(nn_Module$public_methods), names(nn_Module$active)), "forward"),
  names(fallback_methods), "right_inverse", "reset_parameters", "reset_running_stats", "step"
)

# R dispatches on these where the code does not name them.
unnamed_generics <- c(
  "Ops", "Math", "Summary", "$", "[[", "[", "length", "names", "dim", "as.list", "as.character"
)

implicit_classes <- c(
  "default", "numeric", "double", "integer", "logical", "character", "list", "function", "matrix",
  "array", "NULL", "torch_tensor"
)

facts_of <- function(survey, kind) {
  facts <- Filter(function(fact) fact$kind == kind, survey$facts)
  as.character(unique(unlist(lapply(facts, `[[`, "names"))))
}

survey_by_names <- function(survey) {
  strings <- facts_of(survey, "strings")
  take_offers(survey, facts_of(survey, "members"), strings)
  classes <- union(facts_of(survey, "classes"), implicit_classes)
  generics <- union(facts_of(survey, "called"), unnamed_generics)
  for (scope in survey$scopes) {
    names <- names(scope)
    is_named <- is_method_name(names, generics, c(classes, strings))
    if (isTRUE(survey$calls_by_name)) is_named <- is_named | can_be_spelled(names, strings)
    for (name in names[is_named]) survey_method(survey, scope, name)
  }
  # A method may yet be written for a generic of the user's.
  for (generic in survey$generics) {
    for (name in paste0(generic$name, ".", classes)) look_up(survey, name, generic$env, "function")
  }
  survey_s4_primitives(survey, generics, strings)
}

# An offer that is `only_if_named` is not taken for the sake of our own code.
take_offers <- function(survey, members, strings) {
  offers <- survey$offers
  names <- unique(unlist(lapply(offers, `[[`, "names")))
  named <- c(members, if ("eval" %in% members) "train", names[can_be_spelled(names, strings)])
  # A subclass may have replaced a method that our code calls.
  if (is.null(survey$ours)) {
    methods <- grep(".\\$", names(entry_points), value = TRUE, perl = TRUE)
    survey$ours <- setdiff(sub(".*\\$", "", methods, perl = TRUE), methods_for_users)
  }
  used <- intersect(names, c(named, survey$ours))
  survey$offers <- list()
  for (offer in offers) {
    is_taken <- offer$names %in% if (offer$only_if_named) named else used
    for (name in offer$names[is_taken]) offer$take(name)
    offer$names <- offer$names[!is_taken]
    append_to(survey, "offers", offer)
  }
}

# Whether all the words of each name occur in the strings, as those of `paste0("loss_", kind)` do.
can_be_spelled <- function(names, strings) {
  words_of <- function(x) strsplit(x, "[^A-Za-z]+", perl = TRUE, useBytes = TRUE)
  words <- words_of(as.character(names))
  known <- c("", unlist(words_of(strings)))
  misses <- rep(seq_along(words), lengths(words))[!unlist(words) %in% known]
  !seq_along(words) %in% misses & grepl("[A-Za-z]", names)
}

# S3 ---------------------------------------------------------------------------------------------

# Where code in `env` finds methods, short of the attached packages.
note_scopes <- function(survey, env, generics) {
  for (name in generics) append_to(survey, "generics", list(name = name, env = env))
  note_method_table(survey, .BaseNamespaceEnv)
  while (!identical(env, emptyenv()) && is.null(unread_package_at(env))) {
    if (!is_new_key(survey, list("scope", env))) break
    survey$scopes <- c(survey$scopes, env)
    note_method_table(survey, env)
    if (identical(env, globalenv()) || isNamespace(env)) break
    env <- parent.env(env)
  }
}

s3_table <- function(env) env[[".__S3MethodsTable__."]]

# The methods that are registered for the generics of `env`.
note_method_table <- function(survey, env) {
  table <- s3_table(env)
  if (!is.null(table) && is_new_key(survey, list("table", table))) {
    survey$scopes <- c(survey$scopes, table)
  }
}

# Both a generic and a class may have dots in their names.
is_method_name <- function(names, generics, classes) {
  is_method <- logical(length(names))
  for (generic in paste0(generics, ".")) {
    at <- which(startsWith(names, generic))
    is_method[at[substring(names[at], nchar(generic) + 1L) %in% classes]] <- TRUE
  }
  is_method
}

survey_method <- function(survey, env, name) {
  is_registered <- has_key(survey, list("table", env))
  fn <- if (is_registered) env[[name]] else watch_variable(survey, env, name, "function")
  if (is.function(fn) && is.null(unread_package_of(fn))) {
    if (is_registered) add_watch(survey, "function", env, name)
    survey_later(survey, fn, name)
  }
}

# S4 ---------------------------------------------------------------------------------------------

# All of them, or those for any of `classes`.
survey_s4_methods <- function(survey, generic, classes = NULL) {
  table <- environment(generic)$.MTable
  add_watch(survey, "size", table)
  for (signature in names(table)) {
    if (is.null(classes) || any(strsplit(signature, "#", fixed = TRUE)[[1L]] %in% classes)) {
      method <- watch_variable(survey, table, signature)
      is_read <- is.null(unread_package_at(topenv(environment(method) %||% .BaseNamespaceEnv)))
      if (is_read) survey_later(survey, method, generic@generic)
    }
  }
}

# Functions such as `+` and length() dispatch with no generic in sight.
survey_s4_primitives <- function(survey, called, strings) {
  classes <- facts_of(survey, "s4_classes")
  if (length(classes) == 0L && !"new" %in% called) {
    return()
  }
  for (name in c(called, "Arith", "Compare", "Logic", if ("new" %in% called) "initialize")) {
    generic <- methods::getGeneric(name)
    if (!is.null(generic)) survey_s4_methods(survey, generic, c(classes, strings))
  }
}
