# What a help page must have. docs/writing-help.md says how to write one.

most_functions <- 12L

# On these pages, a function with no argument gives a constant and is not counted.
constant_pages <- c("torch_dtype", "torch_layout")

# Another package documents these.
reexports <- c("%>%", "as_iterator", "loop", "yield")

rd_parts <- function(rd, tags) Filter(function(part) attr(part, "Rd_tag") %in% tags, rd)

rd_text <- function(rd) trimws(gsub("\\s+", " ", paste(unlist(rd), collapse = "")))

# The parts with a tag, at any depth.
rd_find <- function(rd, tag) {
  if (identical(attr(rd, "Rd_tag"), tag)) {
    return(list(rd))
  }
  if (is.list(rd)) unlist(lapply(rd, rd_find, tag), recursive = FALSE)
}

# Code in \dontrun{} becomes comments.
example_code <- function(rd) {
  script <- tempfile(fileext = ".R")
  on.exit(unlink(script))
  tools::Rd2ex(rd, script, commentDonttest = FALSE)
  if (file.exists(script)) parse(script, keep.source = FALSE, encoding = "UTF-8") else expression()
}

# The names in some code, with "$sum" for `x$sum`, and "f()" as well as "f" where it is called.
names_used <- function(code) {
  if (is.name(code)) {
    return(as.character(code))
  }
  if (is.call(code) && identical(code[[1L]], quote(`$`))) {
    return(c(paste0("$", as.character(code[[3L]])), names_used(code[[2L]])))
  }
  if (!is.recursive(code)) {
    return(NULL)
  }
  used <- lapply(as.list(code), names_used)
  c(if (is.call(code)) paste0(used[[1L]][1L], "()"), unlist(used, use.names = FALSE))
}

read_page <- function(rd) {
  text_of <- function(tag) vapply(rd_parts(rd, tag), rd_text, "")
  items <- Filter(function(item) nzchar(rd_text(item[[2L]])), rd_find(
    rd_parts(rd, "\\arguments"), "\\item"
  ))
  prose <- rd_parts(rd, c("\\description", "\\details"))
  prose <- c(rd_find(prose, "\\code"), rd_find(prose, "\\verb"))
  code <- example_code(rd)
  list(
    name = text_of("\\name"), title = text_of("\\title"), aliases = text_of("\\alias"),
    description = text_of("\\description"), value = text_of("\\value"),
    arguments = unlist(lapply(items, function(item) strsplit(rd_text(item[[1L]]), ", *"))),
    mentioned = sub("^[a-z]*\\$", "$", gsub("`|\\(.*", "", vapply(prose, rd_text, ""))),
    code = code, used = names_used(code),
    links = vapply(rd_find(rd, "\\link"), link_target, "")
  )
}

# "topic", or "package:topic".
link_target <- function(link) {
  option <- rd_text(attr(link, "Rd_option"))
  if (!nzchar(option)) {
    rd_text(link)
  } else if (startsWith(option, "=")) {
    substring(option, 2L)
  } else if (grepl(":", option, fixed = TRUE)) {
    option
  } else {
    paste0(option, ":", rd_text(link))
  }
}

# Each export, method and property, as a function if it can be called.
documented_things <- function(package) {
  exports <- setdiff(getNamespaceExports(package), reexports)
  members <- package$tensor_members()
  c(
    mget(exports, package),
    stats::setNames(mget(members, package$tensor_methods, ifnotfound = NA), paste0("$", members))
  )
}

# `torch_add`, `$add` and `$add_` are one function. Two exports never are.
function_of <- function(names) {
  is_member <- startsWith(names, "$")
  stems <- sub("_$", "", substring(names, 2L))
  twins <- paste0("torch_", stems)
  ifelse(is_member, ifelse(twins %in% names, twins, paste0("$", stems)), names)
}

# `things` are those of documented_things() that are on the page.
page_problems <- function(page, things) {
  is_callable <- vapply(things, is.function, NA)
  arguments <- lapply(things, function(thing) if (is.function(thing)) names(formals(thing)))
  is_constant <- !is_callable | page$name %in% constant_pages & lengths(arguments) == 0L
  functions <- function_of(names(things))
  count <- length(unique(functions[!is_constant]))
  lacking <- function(found) setdiff(functions, functions[found])
  is_used <- ifelse(is_callable, paste0(names(things), "()"), names(things)) %in% page$used
  c(
    if (!isTRUE(page$description != page$title && nzchar(page$description))) "no description",
    if (!isTRUE(nzchar(page$value))) "no value",
    sprintf("the argument `%s` is not described", setdiff(unlist(arguments), page$arguments)),
    if (length(unique(functions)) > 1L) {
      sprintf("the description leaves out `%s`", lacking(names(things) %in% page$mentioned))
    },
    sprintf("no example calls `%s`", lacking(is_used)),
    if (count > most_functions) sprintf("%d functions share the page", count)
  )
}

# One line for each fault of the parsed Rd `pages`.
help_problems <- function(pages, things) {
  pages <- lapply(pages, read_page)
  aliases <- unlist(lapply(pages, `[[`, "aliases"))
  on_pages <- lapply(pages, function(page) {
    present <- things[intersect(page$aliases, names(things))]
    broken <- setdiff(grep(":", page$links, value = TRUE, invert = TRUE, fixed = TRUE), aliases)
    sprintf("%s: %s", page$name, c(
      if (length(present) > 0L) page_problems(page, present),
      sprintf("the link to `%s` leads nowhere", broken)
    ))
  })
  c(
    sprintf("`%s` has no help page", setdiff(names(things), aliases)),
    sprintf("`%s` is on two pages", unique(aliases[duplicated(aliases)])),
    unlist(on_pages, use.names = FALSE)
  )
}
