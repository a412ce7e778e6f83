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
  settings <- layer_settings_text(object)
  if (nzchar(settings)) cli::cat_line("<", .subset2(object, ".classes")[[1L]], "> ", settings)
  print_section("Modules", descendant_lines(object))
  print_section("Parameters", member_lines(private$parameters_))
  print_section("Buffers", member_lines(private$buffers_))
  invisible(as_callable(object))
}

print_section <- function(title, lines) {
  if (length(lines) > 0L) {
    cli::cat_line()
    cli::cat_rule(left = title)
    cli::cat_line(lines)
  }
}

member_lines <- function(tensors) {
  sprintf("%s %s: %s", cli::symbol$bullet, names(tensors), vapply(tensors, format, ""))
}

descendant_lines <- function(object) {
  rows <- module_rows(object)
  text <- vapply(seq_along(rows$first), function(row) {
    first <- rows$first[[row]]
    if (row == 1L) "" else layer_line(rows$module[[row]], if (first != row) rows$path[[first]])
  }, "")
  labels <- folded_labels(rows$name, rows$depth, text)
  shown <- !is.na(labels) & rows$depth > 0L
  indents <- strrep("  ", rows$depth[shown] - 1L)
  sprintf("%s%s %s%s", indents, cli::symbol$bullet, labels[shown], text[shown])
}

# `same_as` is the path at which a shared module has been shown.
layer_line <- function(module, same_as) {
  parts <- if (is.null(same_as)) {
    c(layer_settings_text(module), parameters_note(module))
  } else {
    paste0("the same module as `", same_as, "`")
  }
  paste(c(paste0("<", class(module)[[1L]], ">"), parts[nzchar(parts)]), collapse = " ")
}

parameters_note <- function(module) {
  parameters <- module_tensors(module, "parameters_")
  sizes <- vapply(parameters, function(x) prod(tensor_fact(x, "shape")), 0)
  frozen <- sum(sizes[!vapply(parameters, tensor_fact, NA, "requires_grad")])
  share <- if (frozen < sum(sizes)) count_text(frozen) else "all"
  note <- if (frozen > 0) paste0(", ", share, " frozen")
  if (sum(sizes) > 0) paste0("#", count_text(sum(sizes)), " parameters", note)
}

parameter_count_label <- function(module) {
  paste(count_text(get_parameter_count(module)), "parameters")
}

count_text <- function(x) formatC(x, format = "f", digits = 0L, big.mark = ",", decimal.mark = ".")
