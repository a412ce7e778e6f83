# R's generics that convert or summarize, and so work on a copy of a tensor's values.

# As as_array(), but uint8 gives numbers.
exact_values <- function(x) {
  values <- as_array(x)
  if (is.raw(values)) storage.mode(values) <- "integer"
  values
}

# Values of R's own types, since base R would take an integer64's bits for a double's. Anything but
# a tensor stays as it is.
r_values <- function(x) {
  if (!is_torch_tensor(x)) {
    return(x)
  }
  values <- exact_values(x)
  if (inherits(values, "integer64")) structure(as.double(values), dim = dim(values)) else values
}

# Base R's own errors, about arguments that a method has handed on to it.
with_classed_errors <- function(code) {
  classed <- function(error) value_error(conditionMessage(error))
  tryCatch(code, simpleError = classed, missingArgError = classed)
}

#' @export
as.vector.torch_tensor <- function(x, mode = "any") {
  if (is_r_itself(parent.frame())) {
    refuse_base_callers(c("union", "intersect"))
    refuse_to_lose_gradient(x, c("outer", "sweep"))
  }
  if (identical(mode, "character")) as.character(x) else as.vector(r_values(by_columns(x)), mode)
}

#' @export
as.list.torch_tensor <- function(x, ...) {
  # In lapply(tensors, as.list), it is the user who asks.
  if (is_r_itself(parent.frame()) && is.name(substitute(x))) {
    refuse_to_lose_gradient(x, c("lapply", "sapply", "vapply", "Reduce"))
  }
  as.list(r_values(x))
}

#' @export
as.character.torch_tensor <- function(x, ...) {
  values <- exact_values(by_columns(x))
  is_large_whole <- is.double(values) && !is.object(values) && !is_inexact(x)
  if (is_large_whole) sprintf("%.0f", values) else as.character(values)
}

#' @export
as.raw.torch_tensor <- function(x) as.raw(r_values(x))

# The method of each generic that follows. It calls the generic again with R values, under the names
# that the user wrote, as plots and tests show those.
#' @rawNamespace S3method(as.data.frame, torch_tensor, on_r_values)
#' @rawNamespace S3method(as.Date, torch_tensor, on_r_values)
#' @rawNamespace S3method(as.POSIXct, torch_tensor, on_r_values)
#' @rawNamespace S3method(as.POSIXlt, torch_tensor, on_r_values)
#' @rawNamespace S3method(as.single, torch_tensor, on_r_values)
#' @rawNamespace S3method(as.table, torch_tensor, on_r_values)
#' @rawNamespace S3method(by, torch_tensor, on_r_values)
#' @rawNamespace S3method(cut, torch_tensor, on_r_values)
#' @rawNamespace S3method(isSymmetric, torch_tensor, on_r_values)
#' @rawNamespace S3method(kappa, torch_tensor, on_r_values)
#' @rawNamespace S3method(lengths, torch_tensor, on_r_values)
#' @rawNamespace S3method(merge, torch_tensor, on_r_values)
#' @rawNamespace S3method(mtfrm, torch_tensor, on_r_values)
#' @rawNamespace S3method(nchar, torch_tensor, on_r_values)
#' @rawNamespace S3method(plot, torch_tensor, on_r_values)
#' @rawNamespace S3method(pretty, torch_tensor, on_r_values)
#' @rawNamespace S3method(qr, torch_tensor, on_r_values)
#' @rawNamespace S3method(seq, torch_tensor, on_r_values)
#' @rawNamespace S3method(sequence, torch_tensor, on_r_values)
#' @rawNamespace S3method(summary, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::aggregate, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::ansari.test, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::ar.burg, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::ar.yw, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::as.dist, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::as.ts, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::bartlett.test, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::biplot, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::cor.test, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::cycle, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::deltat, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::density, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::end, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::fligner.test, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::frequency, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::friedman.test, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::ftable, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::kruskal.test, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::ks.test, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::lag, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::monthplot, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::mood.test, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::na.contiguous, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::pacf, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::ppr, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::prcomp, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::princomp, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::qqnorm, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::quade.test, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::reorder, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::start, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::t.test, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::time, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::var.test, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::wilcox.test, torch_tensor, on_r_values)
#' @rawNamespace S3method(stats::window, torch_tensor, on_r_values)
#' @rawNamespace S3method(graphics::barplot, torch_tensor, on_r_values)
#' @rawNamespace S3method(graphics::boxplot, torch_tensor, on_r_values)
#' @rawNamespace S3method(graphics::contour, torch_tensor, on_r_values)
#' @rawNamespace S3method(graphics::hist, torch_tensor, on_r_values)
#' @rawNamespace S3method(graphics::image, torch_tensor, on_r_values)
#' @rawNamespace S3method(graphics::lines, torch_tensor, on_r_values)
#' @rawNamespace S3method(graphics::pairs, torch_tensor, on_r_values)
#' @rawNamespace S3method(graphics::persp, torch_tensor, on_r_values)
#' @rawNamespace S3method(graphics::points, torch_tensor, on_r_values)
#' @rawNamespace if (getRversion() >= "4.6.0") S3method(stats::free1way, torch_tensor, on_r_values)
on_r_values <- function(...) {
  dots <- environment()
  labels <- vapply(as.list(substitute(list(...)))[-1L], variable_name_for, "")
  variables <- make.unique(c(.Generic, labels), " ")[-1L]
  scope <- new.env(parent = parent.frame())
  scope[[.Generic]] <- r_function(.Generic)
  lapply(seq_along(variables), function(i) {
    delayedAssign(variables[[i]], r_values(eval(call("...elt", i), dots)), assign.env = scope)
  })
  arguments <- stats::setNames(lapply(variables, as.name), names(labels))
  with_classed_errors(eval(as.call(c(as.name(.Generic), arguments)), scope))
}

# do.call() leaves values in the place of code, and `..1` cannot be a variable.
variable_name_for <- function(code) {
  label <- if (is.language(code)) deparse(code, width.cutoff = 500L, nlines = 1L) else "x"
  if (grepl("^(\\.\\.[0-9.]+)?$", label) || nchar(label) > 500L) "x" else label
}
