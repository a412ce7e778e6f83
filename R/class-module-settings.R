# A layer's settings as text: the arguments of its constructor that it keeps in fields.

# Unless `all`, only the first number and whatever differs from its default.
layer_settings_text <- function(module, all = FALSE) {
  object <- module_object(module)
  describe_self <- .subset2(object, "extra_repr")
  if (is.function(describe_self)) {
    return(declared_settings_text(describe_self()))
  }
  defaults <- constructor_formals(object)
  values <- lapply(stats::setNames(nm = names(defaults)), setting_value, object)
  values[are_switched_off(object, defaults)] <- list(as.name("NULL"))
  is_shown <- vapply(seq_along(values), function(i) {
    value <- values[[i]]
    !is.null(value) && (all || i == 1L && is.numeric(value) || !is_default(value, defaults[i]))
  }, NA)
  named_values_text(values[is_shown])
}

# As by `momentum = NULL`. In a user's module, such a field may rather be a layer that was left out.
are_switched_off <- function(object, defaults) {
  is_off <- function(name) exists(name, object, inherits = FALSE) && is.null(object[[name]])
  initialize <- .subset2(object, "initialize")
  is_built_in <- is.function(initialize) && is_entry_stub(initialize)
  vapply(names(defaults), function(name) {
    is_built_in && is.numeric(defaults[[name]]) && is_off(name)
  }, NA)
}

declared_settings_text <- function(settings) {
  if (is.list(settings) && rlang::is_named(settings)) {
    return(named_values_text(settings))
  }
  if (!is.character(settings) && length(settings) > 0L) {
    wrong_type(settings, "extra_repr()", "a string or a named list")
  }
  toString(settings)
}

# An `initialize` that takes only `...` hands them to its parent's.
constructor_formals <- function(object) {
  initialize <- .subset2(object, "initialize")
  defaults <- if (is.function(initialize)) as.list(formals(initialize))
  if (identical(names(defaults), "...")) {
    return(constructor_formals(environment(initialize)$super))
  }
  defaults[names(defaults) != "..."]
}

# NULL unless it is short. Reading an active field could run anything.
setting_value <- function(name, object) {
  is_field <- exists(name, envir = object, inherits = FALSE) && !bindingIsActive(name, object)
  value <- if (is_field) .subset2(object, name)
  if (typeof(value) == "list" && !is.object(value) && all(vapply(value, is.atomic, NA))) {
    value <- unlist(value)
  }
  if (is.atomic(value) && length(value) %in% 1:8) {
    value
  } else if (is.function(value) && is_entry_stub(value) && !bindingIsLocked(name, object)) {
    as.name(body(value)[[3L]])
  } else if (name == "bias" && has_tensor(object, "weight")) {
    has_tensor(object, "bias")
  }
}

has_tensor <- function(object, name) {
  is_parametrized(object, name) || any(registry_of(module_private(object), name) != "modules_")
}

# `default` is a list of one. Only a constant is evaluated.
is_default <- function(value, default) {
  is_constant <- !rlang::is_missing(default[[1L]]) &&
    all(all.names(default[[1L]]) %in% c("c", "-", "/"))
  usual <- if (is_constant && is.atomic(value)) eval(default[[1L]], baseenv())
  is.atomic(usual) && length(usual) %in% c(1L, length(value)) && isTRUE(all(value == usual))
}

named_values_text <- function(values) {
  toString(sprintf("%s = %s", names(values), vapply(values, value_text, "")))
}

value_text <- function(value) {
  if (is.character(value)) {
    items <- encodeString(value, quote = "\"")
  } else if (is.atomic(value) && !is.null(value)) {
    # Sizes read best in full, and tolerances as 1e-05.
    is_whole <- is.numeric(value) && isTRUE(all(value == trunc(value) & abs(value) < 1e15))
    items <- format(value, trim = TRUE, justify = "none", scientific = if (is_whole) FALSE else NA)
  } else {
    items <- if (is.name(value)) as.character(value) else describe(value)
  }
  if (length(items) == 1L) items else paste0("c(", toString(items), ")")
}
