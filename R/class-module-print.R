#' @export
print.nn_module <- function(x, ...) {
  if (is_nn_module(x)) module_method(x, "print")(...) else print_module_generator(x)
  invisible(x)
}

# RStudio's environment pane calls this. The default lists all of R6's members.
#' @exportS3Method utils::str nn_module
str.nn_module <- function(object, ...) {
  what <- if (is_nn_module(object)) paste("with", parameter_count_label(object)) else "generator"
  cat("<", class(object)[[1L]], "> ", what, "\n", sep = "")
  invisible()
}

print_module_generator <- function(generator) {
  cli::cat_line("<", class(generator)[[1L]], "> object generator")
  cli::cat_line(trimws(utils::head(deparse(args(generator)), -1L), "right"))
}

print_module <- function(object) {
  private <- module_private(object)
  cli::cat_line("An `nn_module` containing ", parameter_count_label(object), ".")
  print_members("Modules", private$modules_, function(child) {
    paste0("<", class(child)[[1L]], "> #", parameter_count_label(child))
  })
  print_members("Parameters", private$parameters_, format)
  print_members("Buffers", private$buffers_, format)
  invisible(as_callable(object))
}

print_members <- function(title, members, label) {
  if (length(members) > 0L) {
    cli::cat_line()
    cli::cat_rule(left = title)
    cli::cat_bullet(paste0(names(members), ": ", vapply(members, label, "")))
  }
}

parameter_count_label <- function(module) {
  paste(count_text(get_parameter_count(module)), "parameters")
}

count_text <- function(x) formatC(x, format = "f", digits = 0L, big.mark = ",", decimal.mark = ".")
