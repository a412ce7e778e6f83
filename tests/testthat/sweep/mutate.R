# Turns a plausible call into a wrong one, with R's random numbers.

pick <- function(choices) choices[[sample.int(length(choices), 1L)]]

chance <- function(probability) stats::runif(1L) < probability

is_number_code <- function(code) {
  is.numeric(code) || (rlang::is_call(code, c("c", "-")) && length(all.vars(code)) == 0L)
}

wrong_version <- function(code) {
  if (chance(0.12) || (is.character(code) && chance(0.5))) {
    pick(wrong_values)
  } else if (is.logical(code)) {
    !code
  } else if (rlang::is_call(code, c("c", "list")) && length(code) > 1L && chance(0.7)) {
    items <- if (chance(0.5)) seq_along(code)[-1L] else 1L + sample.int(length(code) - 1L, 1L)
    code[items] <- list(wrong_version(code[[items[[1L]]]]))
    code
  } else if (is_number_code(code)) {
    pick(wrong_numbers)
  } else {
    any_spoiler()(code)
  }
}

# A value for an argument that the call leaves at `default`.
wrong_option <- function(name, default) {
  options <- options_by_name[vapply(names(options_by_name), grepl, NA, name)]
  if (length(options) > 0L && chance(0.8)) {
    pick(options[[1L]])
  } else if (!missing(default) && (is.logical(default) || is_number_code(default))) {
    wrong_version(default)
  } else {
    pick(if (chance(0.5)) wrong_numbers else wrong_values)
  }
}

# The function of ours that `code` calls, or NULL.
callee <- function(code) {
  head <- code[[1L]]
  if (rlang::is_call(head, "$")) {
    tensor_methods[[as.character(head[[3L]])]]
  } else if (calls_export(code)) {
    getExportedValue("torch", as.character(head))
  }
}

our_exports <- getNamespaceExports("torch")
export_set <- list2env(as.list(stats::setNames(nm = our_exports)))

calls_export <- function(code) {
  is.call(code) && is.name(code[[1L]]) && !is.null(export_set[[as.character(code[[1L]])]])
}

# The paths to the arguments and receivers that belong to the call itself, not to the making of its
# inputs: those of `f(a)(b)$g(c)`, and of each line of a block.
argument_paths <- function(code, path = integer()) {
  if (!is.call(code) || rlang::is_call(code, "function")) {
    return(list())
  }
  within <- function(items) {
    unlist(lapply(items, function(i) argument_paths(code[[i]], c(path, i))), recursive = FALSE)
  }
  items <- seq_along(code)[-1L]
  if (rlang::is_call(code, c("{", "<-", "(", "[["))) {
    return(within(items))
  }
  if (rlang::is_call(code, "$")) {
    is_made_here <- any(vapply(all.names(code[[2L]]), exists, NA, export_set, inherits = FALSE))
    return(if (is_made_here) within(2L) else list(receiver = c(path, 2L)))
  }
  if (rlang::is_call(code, "by_name")) items <- items[-1L]
  items <- items[!vapply(as.list(code)[items], rlang::is_missing, NA)]
  paths <- lapply(items, function(i) c(path, i))
  is_generic <- is.name(code[[1L]]) && !calls_export(code) && !rlang::is_call(code, "by_name")
  if (is_generic && length(items) > 0L && is.language(code[[2L]])) names(paths)[[1L]] <- "receiver"
  c(paths, within(c(1L, items[vapply(as.list(code)[items], calls_export, NA)])))
}

replace_at <- function(code, path, fn) {
  if (length(path) == 0L) {
    return(fn(code))
  }
  code[path[[1L]]] <- list(replace_at(code[[path[[1L]]]], path[-1L], fn))
  code
}

# The path to the first call of the function or method `name`, or NULL.
call_path <- function(code, name, path = integer()) {
  if (!is.call(code)) {
    return(NULL)
  }
  head <- code[[1L]]
  called <- if (rlang::is_call(head, "$")) paste0("$", head[[3L]]) else if (is.name(head)) head
  if (identical(as.character(called), name)) {
    return(path)
  }
  for (i in which(vapply(as.list(code), is.call, NA))) {
    found <- call_path(code[[i]], name, c(path, i))
    if (!is.null(found)) return(found)
  }
}

with_wrong_option <- function(code) {
  fn <- callee(code)
  defaults <- if (is.function(fn)) as.list(formals(fn))
  if (length(defaults) == 0L) {
    return(code)
  }
  unused <- setdiff(names(defaults), c(names(match.call(fn, code)), fixed_arguments))
  if (length(unused) > 0L) {
    name <- pick(unused)
    code[name] <- list(do.call(wrong_option, list(name, defaults[[name]]), quote = TRUE))
  }
  code
}

wrap_in <- function(name) {
  force(name)
  function(code) if (is.language(code) && !is_number_code(code)) call(name, code) else code
}

any_spoiler <- function() wrap_in(pick(names(tensor_spoilers)))

wrong_call <- function(case) {
  code <- case$call
  paths <- argument_paths(code)
  # The innermost first, as changing an argument moves those inside it.
  change <- function(chosen, fn) {
    for (path in chosen[order(-lengths(chosen))]) code <<- replace_at(code, path, fn)
  }
  spoils_all <- chance(0.35)
  own <- call_path(code, case$name)
  if (!is.null(own) && chance(0.35)) change(list(own), with_wrong_option)
  count <- pick(c(1L, 1L, 2L, 2L, 3L)) - spoils_all - !identical(code, case$call)
  chosen <- paths[sample.int(length(paths), max(0L, min(length(paths), count)))]
  for (i in order(-lengths(chosen))) {
    # With a receiver that is no tensor, the call would not be ours.
    is_receiver <- identical(names(chosen)[i], "receiver")
    change(chosen[i], if (is_receiver) any_spoiler() else wrong_version)
  }
  # Kernels often want all their tensors of one kind, or of one size.
  if (spoils_all) change(argument_paths(code), any_spoiler())
  if (case$scope == "operator" && !endsWith(case$name, "_") && chance(0.3)) {
    change(argument_paths(code), wrap_in("tracked"))
  }
  code
}
