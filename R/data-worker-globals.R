# The global variables that code needs in another process. R's serializer takes a function's own
# environments along, but stops at the global one. The globals package says which names a function
# uses. This file finds the functions, wherever in an object they lie, and follows those names.

# `values` are the globals that the list `roots` may use, and `looked_up` the names that it passes
# to get() and the like. The named list `given` takes the place of the globals of those names.
find_globals <- function(roots, given = list()) {
  walk <- new.env(parent = emptyenv())
  walk$seen <- utils::hashtab("address")
  walk$uses <- utils::hashtab()
  walk$globals <- list2env(given, parent = emptyenv())
  functions <- Filter(is.function, settled_values(globalenv(), ls(globalenv())))
  level <- c(roots, given, resolve_names(unnamed_globals(functions), globalenv(), walk))
  while (length(level) > 0L) level <- next_level(level, walk)
  # A function may be reached through a string. These cost little, as their data is left behind.
  values <- c(as.list(walk$globals, all.names = TRUE), Filter(is_self_contained, functions))
  list(values = values[!duplicated(names(values))], looked_up = walk$looked_up)
}

# The globals that act where no code names them: S3 methods, S4's classes and generics, and those
# without which a name would silently stand for a package's object.
unnamed_globals <- function(functions) {
  is_method <- function(name) isTRUE(or_null(utils::isS3method(name, envir = globalenv())))
  masks <- function(name) {
    masked <- or_null(get0(name, parent.env(globalenv())))
    !is.null(masked) && (!is.function(masked) || name %in% names(functions))
  }
  c(
    Filter(is_method, names(functions)), Filter(masks, ls(globalenv())),
    names(Filter(isS4, functions)), ls(globalenv(), all.names = TRUE, pattern = "^[.]__")
  )
}

# Whether `x` takes no environment along, and means the same in another process.
is_self_contained <- function(x) {
  if (typeof(x) == "list") {
    return(all(vapply(unclass(x), is_self_contained, NA)))
  }
  if (typeof(x) == "externalptr" || inherits(x, "connection")) {
    return(FALSE)
  }
  env <- if (is.environment(x)) x else environment(x %||% NA)
  is.null(env) || (!is.object(x) && is_top_level(env))
}

is_top_level <- function(env) {
  isNamespace(env) || identical(env, globalenv()) || identical(env, emptyenv()) ||
    !is.null(package_behind(env))
}

# The package whose exports `env` holds. pkgload's environments hold more than those.
package_behind <- function(env) {
  name <- attr(env, "name", exact = TRUE)
  if (identical(env, baseenv())) {
    "base"
  } else if (rlang::is_string(name) && startsWith(name, "package:")) {
    package <- sub("package:", "", name, fixed = TRUE)
    if (isNamespaceLoaded(package) && !is_loaded_from_source(package)) package
  }
}

# Everything that is one step from the values in `level`. A whole level at a time is quick for long
# lists, and needs no stack for deep ones.
next_level <- function(level, walk) {
  types <- vapply(level, typeof, "", USE.NAMES = FALSE)
  is_linked <- types %in% c("closure", "environment", "language")
  is_new <- !is_linked
  is_new[is_linked] <- vapply(level[is_linked], is_first_visit, NA, walk)
  parts <- c(
    level[types == "list"], lapply(level[types %in% c("expression", "pairlist")], as.list),
    lapply(level[is_new], attributes), lapply(level[is_new & is_linked], linked_values, walk)
  )
  as.list(unlist(parts, recursive = FALSE, use.names = FALSE))
}

is_first_visit <- function(x, walk) {
  if (utils::gethash(walk$seen, x, FALSE) || (is.environment(x) && is_top_level(x))) {
    return(FALSE)
  }
  utils::sethash(walk$seen, x, TRUE)
}

linked_values <- function(x, walk) {
  if (is.environment(x)) {
    return(members_of(x))
  }
  env <- environment(x) %||% globalenv()
  if (isNamespace(env)) {
    return(list())
  }
  # A stub from torch_compile() or autograd_function() closes over the user's functions.
  if (is.function(x) && is_entry_stub(x)) {
    return(list(env))
  }
  uses <- uses_of(x, walk)
  walk$looked_up <- union(walk$looked_up, uses$looked_up)
  c(
    uses$objects, resolve_names(c(uses$names, uses$looked_up), env, walk),
    resolve_names(uses$looked_up, globalenv(), walk)
  )
}

members_of <- function(env) {
  names <- ls(env, all.names = TRUE, sorted = FALSE)
  # An R6 object has been made already, perhaps from a large global that it now holds a part of.
  if (".__enclos_env__" %in% names) names <- setdiff(names, c("initialize", "clone"))
  active <- names[rlang::env_binding_are_active(env, names)]
  c(settled_values(env, names), lapply(active, activeBindingFunction, env))
}

# The values that can be read without running code.
settled_values <- function(env, names) {
  runs_code <- rlang::env_binding_are_active(env, names) | rlang::env_binding_are_lazy(env, names)
  mget(names[!runs_code], envir = env)
}

# What a function or a call refers to. Many closures may share their code, which is read once.
uses_of <- function(x, walk) {
  code <- if (is.function(x)) c(as.list(formals(x)), list(body(x))) else list(unclass(x))
  utils::gethash(walk$uses, code) %||% utils::sethash(walk$uses, code, {
    literals <- literals_in(code)
    is_name <- vapply(literals, is.character, NA)
    list(
      names = if (is.function(x)) free_names(x) else all.names(x),
      looked_up = as.character(unlist(literals[is_name])), objects = literals[!is_name]
    )
  })
}

free_names <- function(fn) {
  suppressWarnings(globals::findGlobals(fn, attributes = FALSE, dotdotdot = "return"))
}

lookup_functions <- c(
  "get", "get0", "mget", "exists", "do.call", "match.fun", "getOption", "glue", "str_glue",
  "parse", "str2lang", "as.formula", "globalenv", ".GlobalEnv"
)

# What reading the names misses in a list of code: the words in the strings of a call such as
# `get("a")`, the `a` of `.GlobalEnv$a`, and the objects that were put into the code.
literals_in <- function(code, is_lookup = FALSE) {
  unlist(recursive = FALSE, use.names = FALSE, lapply(code, function(x) {
    if (is.character(x)) {
      if (is_lookup) list(c(x, unlist(strsplit(x, "[^[:alnum:]._]+"))))
    } else if (is.call(x) && !is.object(x)) {
      is_member <- is.name(x[[1L]]) && as.character(x[[1L]]) %in% c("$", "[[") && length(x) > 2L
      subject <- x[[if (is_member) 2L else 1L]]
      looks_up <- is.language(subject) && any(all.names(subject) %in% lookup_functions)
      parts <- as.list(x)
      if (looks_up && is_member && is.name(x[[3L]])) parts <- c(parts, as.character(x[[3L]]))
      literals_in(parts, is_lookup || looks_up)
    } else if (is.pairlist(x)) {
      literals_in(x)
    } else if (is.recursive(x)) {
      list(x)
    }
  }))
}

# The values that `names` have as seen from `env`, but for those of packages. The global ones are
# noted, and given only once.
resolve_names <- function(names, env, walk) {
  names <- unique(names[!is.na(names) & nzchar(names) & nchar(names, "bytes") < 1000L])
  values <- list()
  is_global <- FALSE
  while (length(names) > 0L && !identical(env, emptyenv())) {
    if (identical(env, globalenv())) {
      is_global <- TRUE
      names <- names[!rlang::env_has(walk$globals, names) & names != ".Random.seed"]
    }
    is_here <- rlang::env_has(env, names)
    if (identical(env, globalenv()) || !is_top_level(env)) {
      found <- unlist(lapply(names[is_here], bound_value, env, is_global), recursive = FALSE)
      if (is_global) list2env(as.list(found), walk$globals)
      values <- c(values, found)
    }
    names <- names[!is_here]
    env <- parent.env(env)
  }
  values
}

# In a named list, or nothing. An argument that R has not evaluated yet is evaluated now, as it may
# need globals, and as each process would otherwise get a value of its own.
bound_value <- function(name, env, is_global) {
  value <- or_null(if (name == "...") {
    list(eval(quote(list(...)), env))
  } else if (!is_global && bindingIsActive(name, env)) {
    list(activeBindingFunction(name, env))
  } else {
    list(get(name, env, inherits = FALSE))
  })
  # A connection is a number, which would stand for another one there.
  if (!is.null(value) && !inherits(value[[1L]], "connection")) stats::setNames(value, name)
}
