# Finding the R state that a call may use: the variables that its code names, what those hold, and
# so on. Each becomes a watch, which the binding compares before a replay. The tensors in the
# watches are the replay's inputs.

# Gives an environment with `watches`, `catches_errors`, and a `refusal` or NULL. Its `codes` are
# from read_code(), and `untouched` has a test for each thing that R has yet to compute or load.
survey_call <- function(fn, arguments) {
  survey <- list2env(parent = emptyenv(), list(
    waiting = list(), watches = list(), codes = list(), offers = list(),
    untouched = list(), facts = list(), generics = list(), catches_errors = FALSE,
    seen = utils::hashtab("address"), known = utils::hashtab()
  ))
  survey_later(survey, fn)
  survey_later(survey, arguments)
  survey$refusal <- tryCatch(
    finish_survey(survey),
    torch_survey_refusal = function(condition) condition$refusal,
    error = function(error) {
      new_refusal(paste0("names a variable that cannot be read (", conditionMessage(error), ")"))
    }
  )
  survey
}

refuse_survey <- function(reason, place = NULL) {
  refusal <- new_refusal(reason, list(place))
  stop(structure(list(refusal = refusal), class = c("torch_survey_refusal", "condition")))
}

# Which methods matter depends on all the code, so each round may bring more.
finish_survey <- function(survey) {
  # Once autograd_checkpoint() has been used, every backward pass takes this tensor.
  if (!is.null(checkpoints$anchor)) watch_variable(survey, checkpoints, "anchor")
  while (length(survey$waiting) > 0L) {
    ways <- survey$waiting
    survey$waiting <- list()
    for (way in ways) {
      survey$way <- way
      survey_value(survey, way$value)
    }
    survey$way <- NULL
    if (length(survey$waiting) == 0L) survey_by_names(survey)
  }
}

# Keys are compared by identical().
has_key <- function(survey, key) !is.null(utils::gethash(survey$known, key))

is_new_key <- function(survey, key) !has_key(survey, key) && utils::sethash(survey$known, key, TRUE)

# `kind` is one of those that survey_by_names() asks for.
note_facts <- function(survey, kind, names) {
  if (length(names) > 0L && is_new_key(survey, list(kind, names))) {
    append_to(survey, "facts", list(kind = kind, names = names))
  }
}

# A string may name a function or a class, but more of them than this are data.
most_strings <- 100L

# For messages, a value keeps the `name` by which it was reached, and the `origin` of that way in
# the user's code.
survey_later <- function(survey, value, name = NULL, origin = survey$way$origin) {
  if (is.character(value) && length(value) <= most_strings) {
    note_facts(survey, "strings", unclass(value))
  }
  if (is.null(value) || is.atomic(value) && is.null(attributes(value))) {
    return()
  }
  if (is_first_sight(survey, value)) {
    append_to(survey, "waiting", list(value = value, name = name, origin = origin))
  }
}

is_surveyed_object <- function(x, survey) utils::gethash(survey$seen, x, FALSE)

is_first_sight <- function(survey, x) {
  !is_surveyed_object(x, survey) && utils::sethash(survey$seen, x, TRUE)
}

survey_value <- function(survey, x) {
  if (is.object(x)) survey_class_of(survey, x)
  if (is.function(x)) {
    survey_function(survey, x)
  } else if (is.environment(x)) {
    survey_environment(survey, x)
  } else if (inherits(x, "formula")) {
    survey_code(survey, NULL, as.call(as.list(x)), environment(x) %||% emptyenv(), is_data = TRUE)
  } else {
    survey_parts(survey, x)
  }
}

survey_class_of <- function(survey, x) {
  reasons <- c(
    torch_script_program = "uses TorchScript",
    data.table = "uses a data.table, which can change in place",
    refObjectGenerator = "makes an object of a Reference Class"
  )
  for (reason in reasons[names(reasons) %in% oldClass(x)]) refuse_survey(reason, survey$way$origin)
  note_facts(survey, "classes", oldClass(x))
  if (isS4(x) && !is.function(x)) note_facts(survey, "s4_classes", methods::is(x))
}

survey_parts <- function(survey, x) {
  attributes <- attributes(x)
  attributes[c("class", "names", "dim", "dimnames", "levels", "row.names", "srcref")] <- NULL
  # A watch finds the tensors in lists, but not those in attributes and slots.
  if (length(attributes) > 0L && length(tensors_within(attributes)) > 0L) {
    add_watch(survey, "call", baseenv(), call("attributes", call("quote", x)))
  }
  items <- c(if (is.list(x)) unclass(x), attributes)
  is_data <- length(items) > most_strings
  is_plain <- function(item) {
    is.name(item) || (is.numeric(item) || is_data && is.atomic(item)) && is.null(attributes(item))
  }
  for (i in which(!vapply(items, is_plain, NA))) {
    survey_later(survey, items[[i]], names(items)[i])
  }
}

# A module's body without the test for hooks. See with_hook_check().
own_code <- function(fn) if (is_nn_module(fn)) body(fn)[[4L]] else body(fn)

own_source <- function(fn) {
  attr(if (is_nn_module(fn)) module_method(fn, "forward") else fn, "srcref")
}

runs_entry_point <- function(fn) {
  code <- own_code(fn)
  is.call(code) && length(code) == 3L && identical(code[[2L]], quote(.torch_entry))
}

survey_function <- function(survey, fn) {
  way <- survey$way
  if (is_nn_module(fn)) survey_later(survey, module_object(fn))
  home <- environment(fn)
  if (!is.null(unread_package_of(fn))) {
    judge_function(survey, fn, way$name %||% "", way$origin)
  } else if (isS4(fn) && methods::is(fn, "genericFunction")) {
    survey_s4_methods(survey, fn)
  } else if (runs_entry_point(fn)) {
    # Our code may use all that it closes over, which is `self` for a method.
    names <- if (is.null(home[["self"]])) setdiff(names(home), "replays_") else "self"
    for (name in names) survey_later(survey, watch_variable(survey, home, name), way$name)
  } else {
    within <- list(fn = fn, name = way$name)
    survey_code(survey, formals(fn), own_code(fn), home, within = within, origin = way$origin)
  }
}

# For a function whose code is not read.
judge_function <- function(survey, fn, name, place, verb = "names") {
  effect <- unseen_effect_of(fn, unread_package_of(fn), name)
  if (!is.null(effect)) refuse_survey(paste0(verb, " `", effect, "()`"), place)
  if (is_stub_of(fn, "distr_kl_divergence")) {
    survey_later(survey, watch_variable(survey, registered_divergences, "rules"), name, place)
  }
  if (identical(fn, tryCatch) || identical(fn, try)) survey$catches_errors <- TRUE
}

# The names in code that `is_data` may stand for columns.
survey_code <- function(survey, formals, code, env, known = character(), within = NULL,
                        origin = NULL, is_data = FALSE) {
  found <- utils::gethash(survey$known, list(formals, code))
  if (is.null(found)) {
    found <- read_code(formals, code, known, own_source(within$fn), within)
    if (is_data) note(found, "locals", all.vars(code))
    # Only the user's own lines are worth pointing at.
    found$origin <- if (isNamespace(topenv(env))) origin
    utils::sethash(survey$known, list(formals, code), found)
    append_to(survey, "codes", found)
    note_code(survey, found, env)
  }
  for (name in found$called) {
    value <- look_up(survey, name, env, "function")
    survey_named(survey, value, name, found, is_local = name %in% found$helpers)
  }
  for (path in found$paths) {
    value <- follow_path(survey, path, env)
    name <- path[[length(path)]]
    is_local <- length(path) == 1L && name %in% found$locals
    survey_named(survey, value, name, found, is_local, variable = path[[1L]])
  }
  for (i in seq_along(found$callees)) survey_callee(survey, found$callees[[i]], env, found)
}

# What does not depend on which object the code is a method of.
note_code <- function(survey, found, env) {
  for (kind in c("members", "strings", "called")) note_facts(survey, kind, found[[kind]])
  note_scopes(survey, env, found$generics)
  for (value in found$values) survey_named(survey, value, "", found)
  for (code in found$qualified) survey_qualified(survey, code, found)
  for (call in found$options) {
    add_watch(survey, "call", baseenv(), call)
    survey_later(survey, eval(call, baseenv()))
  }
  for (place in found$file_writes) refuse_survey("writes to a file", found$origin %||% place)
  # An optimizer reads its groups anew in a replay, and so would miss a change that is undone.
  place <- found$assignments[["param_groups"]]
  if (!is.null(place)) refuse_survey("assigns to an optimizer's `param_groups`", place)
}

survey_qualified <- function(survey, code, found) {
  package <- as.character(code[[2L]])
  if (isNamespaceLoaded(package)) {
    name <- as.character(code[[3L]])
    note_facts(survey, "called", name)
    survey_named(survey, or_null(eval(code, baseenv())), name, found)
  } else {
    append_to(survey, "untouched", function() !isNamespaceLoaded(package))
  }
}

# What do.call() and the like are given may be a function's name.
survey_callee <- function(survey, callee, env, found) {
  if (is.character(callee)) {
    return(survey_named(survey, look_up(survey, callee, env, "function"), callee, found))
  }
  path <- member_path(callee)
  is_function <- if (is.null(path)) {
    is_qualified_name(callee) || is.call(callee) && called_name(callee) == "function"
  } else {
    !path[[1L]] %in% found$locals && is.function(follow_path(survey, path, env))
  }
  if (!is_function) survey$calls_by_name <- TRUE
}

# `value` is what the code names, as `variable` or as a member of that.
survey_named <- function(survey, value, name, found, is_local = FALSE, variable = name) {
  place <- function() found$origin %||% found$calls[[variable]] %||% found$mentions[[variable]]
  if (typeof(value) == "closure") note_method_table(survey, environment(value))
  if (!is.function(value) || is_nn_module(value) || is.null(unread_package_of(value))) {
    survey_later(survey, value, name, place())
  } else if (!is_local && is_first_sight(survey, value)) {
    judge_function(survey, value, name, place(), if (is.null(found$origin)) "names" else "may call")
  }
}
