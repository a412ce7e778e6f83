# Reading a function's code for what it may use from outside itself. It errs on the side of more.

# Gives an environment with:
#   paths        variables with the members that follow, as c("self", "layer") for `self$layer`
#   called       the names of functions, and the `callees` that do.call() and the like are given
#   qualified    each `package::name`, and the `values` that are in the code itself
#   members      every name after `$`, and all its `strings`
#   locals       every name that it may assign, and the `helpers` that it defines
#   options      the calls that read an option, and the `generics` of UseMethod()
#   calls        the place where each name is first called, and first used among the `mentions`
#   assignments  the places of those that reach outside or into an object, and of `file_writes`
read_code <- function(formals, body, known = character(), srcref = NULL, within = NULL) {
  found <- list2env(list(srcref = srcref, within = within), parent = emptyenv())
  read_function(formals, body, known, found)
  for (field in c("paths", "called", "qualified")) found[[field]] <- unique(found[[field]])
  found
}

note <- function(found, field, items) found[[field]] <- c(found[[field]], items)

place_in <- function(found, code) list(code = code, srcref = found$srcref, within = found$within)

note_place <- function(found, field, name, code) {
  if (nzchar(name) && is.null(found[[field]][[name]])) {
    note(found, field, stats::setNames(list(place_in(found, code)), name))
  }
}

read_function <- function(formals, body, known, found) {
  outer <- found$outer
  found$outer <- known
  note(found, "locals", names(formals))
  read_each(c(as.list(formals), list(body)), c(known, names(formals)), found)
  found$outer <- outer
  known
}

# For code that may not run, so that what it assigns does not count afterwards.
read_each <- function(items, known, found) {
  for (i in seq_along(items)) read_expression(items[[i]], known, found)
  known
}

# `known` are the variables that are sure to be local by now. Gives those that are so afterwards.
read_expression <- function(code, known, found) {
  if (is.name(code)) {
    note_path(as.character(code), known, found, code)
  } else if (is.character(code)) {
    note(found, "strings", code)
  } else if (is.call(code)) {
    return(read_call(code, known, found))
  } else if (!is.atomic(code) && !is.null(code)) {
    note(found, "values", list(code))
  }
  known
}

read_call <- function(code, known, found) {
  path <- member_path(code)
  if (!is.null(path)) {
    note(found, "members", path[-1L])
    note_path(path, known, found, code)
    return(known)
  }
  name <- called_name(code)
  arguments <- as.list(code)[-1L]
  switch(name,
    `{` = ,
    `(` = read_block(arguments, attr(code, "srcref"), known, found),
    `<-` = ,
    `=` = ,
    `<<-` = ,
    `%<-%` = read_assignment(code, name, known, found),
    `function` = read_function(code[[2L]], code[[3L]], known, found),
    `if` = {
      known <- read_expression(code[[2L]], known, found)
      sides <- lapply(arguments[-1L], read_expression, known, found)
      if (length(sides) == 2L) intersect(sides[[1L]], sides[[2L]]) else known
    },
    `for` = {
      note(found, "locals", as.character(code[[2L]]))
      known <- c(read_expression(code[[3L]], known, found), as.character(code[[2L]]))
      read_each(arguments[3L], known, found)
    },
    `$` = ,
    `@` = {
      note(found, "members", as.character(code[[3L]]))
      read_expression(code[[2L]], known, found)
    },
    `::` = ,
    `:::` = {
      note(found, "qualified", list(code))
      note_place(found, "mentions", as.character(code[[3L]]), code)
      known
    },
    # A call that gets this far is not recorded.
    stop = ,
    abort = ,
    cli_abort = known,
    read_ordinary_call(code, name, arguments, known, found)
  )
}

# With or without its package. "" if the function is computed.
called_name <- function(code) {
  head <- code[[1L]]
  if (is_qualified_name(head)) head <- head[[3L]]
  if (is.name(head) || is.character(head)) as.character(head) else ""
}

is_qualified_name <- function(code) {
  is.call(code) && (identical(code[[1L]], quote(`::`)) || identical(code[[1L]], quote(`:::`)))
}

member_path <- function(code) {
  if (is.name(code)) {
    return(as.character(code))
  }
  if (!is.call(code) || length(code) != 3L) {
    return(NULL)
  }
  is_member <- identical(code[[1L]], quote(`$`)) ||
    identical(code[[1L]], quote(`[[`)) && is.character(code[[3L]])
  start <- if (is_member) member_path(code[[2L]])
  if (!is.null(start)) c(start, as.character(code[[3L]]))
}

# An argument that is left out has the name "".
note_path <- function(path, known, found, code) {
  if (startsWith(path[[1L]], "..") && grepl("^\\.\\.\\d+$", path[[1L]])) path <- "..."
  if (!path[[1L]] %in% c(known, "")) {
    note(found, "paths", list(path))
    note_place(found, "mentions", path[[1L]], code)
  }
}

read_block <- function(statements, srcrefs, known, found) {
  outer <- found$srcref
  for (i in seq_along(statements)) {
    if (length(srcrefs) > i) found$srcref <- srcrefs[[i + 1L]]
    known <- read_expression(statements[[i]], known, found)
  }
  found$srcref <- outer
  known
}

read_assignment <- function(code, operator, known, found) {
  value <- code[[3L]]
  known <- read_expression(value, known, found)
  target <- if (is.character(code[[2L]])) as.name(code[[2L]]) else code[[2L]]
  names <- all.vars(target)
  # zeallot's `c(a, c(b, d)) %<-% value`.
  is_unpacked <- operator == "%<-%" && is.null(names(target)) &&
    all(all.names(target) %in% c("c", names))
  if (operator == "<<-" || is.call(target) && !is_unpacked) {
    read_target(target, if (operator == "<<-") found$outer else known, found, code)
    return(known)
  }
  note(found, "locals", names)
  if (is.call(value) && identical(value[[1L]], quote(`function`))) note(found, "helpers", names)
  c(known, names)
}

# `names(x$a) <- v` reads `names(x$a)`, and calls `names<-` and `$<-`.
read_target <- function(target, known, found, code) {
  read_expression(target, known, found)
  names <- character()
  while (is.call(target)) {
    note(found, "called", paste0(called_name(target), "<-"))
    if (called_name(target) == "$") names <- c(names, as.character(target[[3L]]))
    target <- target[[2L]]
  }
  names <- c(names, as.character(target))
  place <- c(place_in(found, code), is_outer = !as.character(target)[[1L]] %in% known)
  note(found, "assignments", stats::setNames(rep(list(place), length(names)), names))
}

read_ordinary_call <- function(code, name, arguments, known, found) {
  # Its own frame holds nothing from outside.
  if (identical(code, quote(environment()))) {
    return(known)
  }
  note_place(found, "calls", name, code)
  if (name %in% c("getOption", "Sys.getenv") && length(code) > 1L && is.character(code[[2L]])) {
    note(found, "options", list(call(name, code[[2L]])))
  } else if (is.call(code[[1L]]) || is.function(code[[1L]])) {
    read_expression(code[[1L]], known, found)
  } else {
    note(found, "called", name)
  }
  if (length(arguments) == 0L) {
    return(known)
  }
  note_special_arguments(code, name, arguments, known, found)
  # These run their code for certain.
  if (name %in% mode_switches) {
    return(Reduce(function(known, x) read_expression(x, known, found), arguments, known))
  }
  read_each(arguments, known, found)
}

# Arguments that name a function, a variable or a file.
note_special_arguments <- function(code, name, arguments, known, found) {
  strings <- function() as.character(Filter(is.character, arguments))
  if (name %in% c("do.call", "match.fun", "exec")) {
    note(found, "callees", arguments[1L])
  } else if (name %in% c("lapply", "sapply", "vapply", "mapply", "apply", "Map", "Reduce")) {
    note(found, "called", setdiff(strings(), ""))
  } else if (name == "UseMethod") {
    note(found, "generics", strings())
  } else if (name == "glue") {
    for (word in unlist(strsplit(strings(), "[^[:alnum:]._]+"))) {
      note(found, "locals", word)
      note_path(word, known, found, code)
    }
  } else if (name == "cat" && "file" %in% names(arguments)) {
    note(found, "file_writes", list(place_in(found, code)))
  }
}
