# Reading a function's code for what it may use from outside itself. It errs on the side of more.

# Gives an environment with:
#   paths      variables with the members that follow, as c("self", "layer") for `self$layer`
#   called     the names of functions, and `values` that are in the code itself
#   members    every name after `$`, and all its `strings`
#   locals     every name that it may assign
#   options    the calls that read an option
#   calls      the first place of each name, and the `assignments` that may reach outside
read_code <- function(formals, body, known = character()) {
  found <- list2env(parent = emptyenv(), list(
    paths = list(), called = character(), values = list(), members = character(),
    strings = character(), locals = character(), options = list(), calls = list(),
    assignments = list(), srcref = NULL
  ))
  read_function(formals, body, known, found)
  found$paths <- unique(found$paths)
  found
}

read_function <- function(formals, body, known, found) {
  outer <- found$outer
  on.exit(found$outer <- outer)
  found$outer <- known
  found$locals <- c(found$locals, names(formals))
  read_each(c(as.list(formals), list(body)), c(known, names(formals)), found)
}

# For code that may not run, so that what it assigns does not count afterwards.
read_each <- function(items, known, found) {
  for (i in seq_along(items)) {
    if (!identical(items[[i]], quote(expr = ))) read_expression(items[[i]], known, found) # nolint
  }
  known
}

# `known` are the variables that are sure to be local by now. Gives those that are so afterwards.
read_expression <- function(code, known, found) {
  if (is.name(code)) {
    note_path(as.character(code), known, found, code)
  } else if (is.character(code)) {
    found$strings <- c(found$strings, code)
  } else if (is.call(code)) {
    return(read_call(code, known, found))
  } else if (!is.atomic(code) && !is.null(code)) {
    found$values <- c(found$values, list(code))
  }
  known
}

read_call <- function(code, known, found) {
  name <- called_name(code)
  arguments <- as.list(code)[-1L]
  path <- member_path(code)
  if (!is.null(path)) {
    found$members <- c(found$members, path[-1L])
    note_path(path, known, found, code)
    return(known)
  }
  switch(name,
    `{` = ,
    `(` = read_block(arguments, attr(code, "srcref"), known, found),
    `<-` = ,
    `=` = ,
    `<<-` = ,
    `%<-%` = read_assignment(code, name, known, found),
    `function` = {
      read_function(code[[2L]], code[[3L]], known, found)
      known
    },
    `if` = {
      known <- read_expression(code[[2L]], known, found)
      sides <- lapply(arguments[-1L], read_expression, known, found)
      if (length(sides) == 2L) intersect(sides[[1L]], sides[[2L]]) else known
    },
    `for` = {
      found$locals <- c(found$locals, as.character(code[[2L]]))
      known <- c(read_expression(code[[3L]], known, found), as.character(code[[2L]]))
      read_each(arguments[3L], known, found)
    },
    `$` = ,
    `@` = {
      found$members <- c(found$members, as.character(code[[3L]]))
      read_expression(code[[2L]], known, found)
    },
    `::` = ,
    `:::` = {
      found$values <- c(found$values, list(or_null(eval(code, baseenv()))))
      note_place(as.character(code[[3L]]), code, found)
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
  is_qualified <- is.call(head) && is.name(head[[1L]]) && as.character(head[[1L]]) %in% c("::", ":::")
  if (is_qualified) head <- head[[3L]]
  if (is.name(head) || is.character(head)) as.character(head) else ""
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

note_path <- function(path, known, found, code) {
  if (grepl("^\\.\\.\\d+$", path[[1L]])) path <- "..."
  if (path[[1L]] %in% known) {
    return()
  }
  found$paths <- c(found$paths, list(path))
  note_place(path[[1L]], code, found)
}

note_place <- function(name, code, found) {
  if (nzchar(name) && is.null(found$calls[[name]])) found$calls[[name]] <- list(code, found$srcref)
}

read_block <- function(statements, srcrefs, known, found) {
  for (i in seq_along(statements)) {
    if (length(srcrefs) > i) found$srcref <- srcrefs[[i + 1L]]
    known <- read_expression(statements[[i]], known, found)
  }
  known
}

read_assignment <- function(code, operator, known, found) {
  known <- read_expression(code[[3L]], known, found)
  target <- code[[2L]]
  if (operator == "%<-%" || (operator != "<<-" && !is.call(target))) {
    names <- if (is.character(target)) target else all.vars(target)
    found$locals <- c(found$locals, names)
    return(c(known, names))
  }
  if (is.character(target)) target <- as.name(target)
  # `names(x$a) <- v` reads `names(x$a)`, and calls `names<-` and `$<-`.
  read_expression(target, if (operator == "<<-") found$outer else known, found)
  names <- character()
  while (is.call(target)) {
    found$called <- c(found$called, paste0(called_name(target), "<-"))
    if (called_name(target) == "$") names <- c(names, as.character(target[[3L]]))
    target <- target[[2L]]
  }
  place <- list(list(code, found$srcref))
  names <- c(names, as.character(target))
  found$assignments <- c(found$assignments, stats::setNames(rep(place, length(names)), names))
  known
}

read_ordinary_call <- function(code, name, arguments, known, found) {
  note_place(name, code, found)
  if (name %in% c("getOption", "Sys.getenv") && length(code) > 1L && is.character(code[[2L]])) {
    found$options <- c(found$options, list(call(name, code[[2L]])))
  } else if (is.call(code[[1L]]) || is.function(code[[1L]])) {
    read_expression(code[[1L]], known, found)
  } else {
    found$called <- c(found$called, name)
  }
  if (name == "cat" && "file" %in% names(arguments)) found$values <- c(found$values, writeLines)
  # These run their code for certain.
  if (name %in% mode_switches && length(arguments) > 0L) {
    return(Reduce(function(known, x) read_expression(x, known, found), arguments, known))
  }
  read_each(arguments, known, found)
}
