# A generator's body is a stub, so show what it makes and its arguments.
print_constructor <- function(generator, attribute, kind) {
  name <- attr(generator, attribute, exact = TRUE)$classname
  defaults <- vapply(formals(generator), deparse1, "")
  arguments <- paste0(names(defaults), ifelse(nzchar(defaults), " = ", ""), defaults)
  cat("<", name[1L] %||% "unnamed", "> ", kind, " generator\n", sep = "")
  if (length(arguments) > 0L) {
    writeLines(strwrap(paste("Arguments:", toString(arguments)), exdent = 2L))
  }
  invisible(generator)
}

# R6's own format() starts with length(), which for these objects may be NA, slow or undefined.
format_members <- function(x, ...) {
  if (is.function(.subset2(x, "format"))) {
    return(x$format(...))
  }
  members <- setdiff(ls(x, all.names = TRUE), ".__enclos_env__")
  is_method <- vapply(members, function(name) {
    !bindingIsActive(name, x) && is.function(.subset2(x, name))
  }, NA)
  lines <- c(
    if (any(!is_method)) paste("Fields:", toString(members[!is_method])),
    if (any(is_method)) paste("Methods:", toString(members[is_method]))
  )
  c(paste0("<", class(x)[[1L]], ">"), strwrap(lines, indent = 2L, exdent = 4L))
}
