# roxygen's Rd roclet with one more tag. `@members torch_sum $sum` puts generated functions, and
# a tensor's methods and properties, on a page. Their usage and what counts from 1 are derived.

help_roclet <- function() roxygen2::roclet(c("help", "rd"))

roxy_tag_parse.roxy_tag_members <- function(x) roxygen2::tag_words(x, min = 1L)

roxy_tag_rd.roxy_tag_members <- function(x, base_path, env) {
  functions <- x$val[!is_member(x$val)]
  unknown <- setdiff(x$val, c(ls(env$operator_descriptions), paste0("$", env$tensor_members())))
  if (length(unknown) > 0L) {
    stop(x$file, ":", x$line, ": no generated function or member is named ", toString(unknown))
  }
  arguments <- lapply(x$val, function(name) names(formals_of(name, env)))
  c(
    list(
      roxygen2::rd_section("members", x$val),
      roxygen2::rd_section("alias", x$val),
      roxygen2::rd_section("formals", unique(unlist(arguments)))
    ),
    lapply(functions, function(name) usage_section(call_lines(name, formals_of(name, env))))
  )
}

roclet_process.roclet_help <- function(x, blocks, env, base_path) {
  topics <- NextMethod()
  members <- lapply(topics, function(topic) topic$get_value("members"))
  for (file in names(topics)[lengths(members) > 0L]) {
    topics[[file]]$sections$members <- NULL
    topics[[file]]$add(member_usage(members[[file]], env))
    topics[[file]]$add(counting_section(members[[file]], env))
  }
  topics$tensor_methods.Rd$add(member_index(topics, members))
  topics
}

is_member <- function(names) startsWith(names, "$")

formals_of <- function(name, env) {
  if (!is_member(name)) {
    return(as.list(formals(env[[name]])))
  }
  method <- env$tensor_methods[[substring(name, 2L)]]
  c(formals(function(self) NULL), if (!is.null(method)) formals(method))
}

# `repeat` is a method, and a reserved word.
member_code <- function(name) paste0("$", deparse(as.name(substring(name, 2L)), backtick = TRUE))

call_lines <- function(callee, formals, width = 76L) {
  defaults <- vapply(formals, deparse1, "")
  arguments <- paste0(names(formals), ifelse(nzchar(defaults), " = ", ""), defaults)
  line <- paste0(callee, "(", toString(arguments), ")")
  if (nchar(line) <= width) {
    return(line)
  }
  c(paste0(callee, "("), paste0("  ", arguments, c(rep(",", length(arguments) - 1L), "")), ")")
}

usage_section <- function(lines) {
  text <- gsub("([%\\\\])", "\\\\\\1", paste(lines, collapse = "\n"))
  roxygen2::rd_section("usage", structure(text, class = "rd"))
}

# As comments, because R's checks take every call in a usage for a function of the package.
member_usage <- function(names, env) {
  lines <- unlist(lapply(names[is_member(names)], function(name) {
    callee <- paste0("self", member_code(name))
    is_property <- substring(name, 2L) %in% env$tensor_properties
    if (is_property) callee else call_lines(callee, formals_of(name, env)[-1L])
  }))
  if (length(lines) > 0L) usage_section(c("## With a tensor `self`:", paste("#", lines)))
}

rd_call <- function(name) sprintf("\\code{%s()}", if (is_member(name)) member_code(name) else name)

in_words <- function(items) {
  if (length(items) == 1L) items else paste(toString(head(items, -1L)), "and", tail(items, 1L))
}

# What counts from 1 in one function, as a clause, or "".
counting_clause <- function(name, env) {
  description <- env$operator_descriptions[[name]]
  arguments <- names(description$roles)
  renamed <- match(arguments, description$renamed)
  arguments[!is.na(renamed)] <- names(description$renamed)[renamed[!is.na(renamed)]]
  arguments <- intersect(names(formals_of(name, env)), arguments)
  results <- c("the result", "the second result", "the third result")[description$results]
  subjects <- c(sprintf("\\code{%s}", arguments), sprintf("the positions in %s", results))
  if (length(subjects) == 0L) {
    return("")
  }
  paste(in_words(subjects), if (length(subjects) + length(results) > 1L) "count" else "counts")
}

counting_section <- function(names, env) {
  clauses <- vapply(names, counting_clause, "", env = env)
  clauses <- clauses[nzchar(clauses)]
  # A method goes without saying beside its function, and an in-place method beside its twin.
  stems <- sub("_$", "", sub("^(torch_|\\$)", "", names(clauses)))
  clauses <- clauses[!duplicated(paste(stems, clauses))]
  if (length(clauses) == 0L) {
    return(NULL)
  }
  sharers <- split(vapply(names(clauses), rd_call, ""), factor(clauses, unique(clauses)))
  sentences <- sprintf("In %s, %s from 1.", vapply(sharers, in_words, ""), names(sharers))
  roles <- unlist(lapply(names(clauses), function(name) env$operator_descriptions[[name]]$roles))
  if ("dim" %in% roles) {
    sentences <- c(sentences, "A negative dimension counts from the end, so -1 is the last.")
  }
  text_section("What counts from 1", paste(sentences, collapse = "\n\n"))
}

member_index <- function(topics, members) {
  members <- Filter(length, lapply(members, function(names) Filter(is_member, names)))
  rows <- vapply(names(members), function(file) {
    page <- topics[[file]]
    sprintf(
      "\\item \\link[=%s]{%s}: %s", page$get_value("name")[[1L]], page$get_value("title")[[1L]],
      toString(sprintf("\\code{%s}", vapply(members[[file]], member_code, "")))
    )
  }, "")
  rows <- rows[order(sub("^[^{]*\\{", "", rows))]
  text_section("Every method and property", paste(c("\\itemize{", rows, "}"), collapse = "\n"))
}

text_section <- function(title, content) {
  roxygen2::rd_section("section", list(title = title, content = paste0("\n", content, "\n")))
}
