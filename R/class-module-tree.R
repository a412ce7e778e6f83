# Reaching a module's fields, and walking through its descendants.

#' @rdname nn_module
#' @export
is_nn_module <- function(x) {
  inherits(x, c("nn_module", "nn_Module")) && !inherits(x, "nn_module_generator")
}

check_module <- function(x, arg = deparse(substitute(x))) {
  if (inherits(x, "nn_module_generator")) {
    type_error("`", arg, "` must be a module, not a generator. Call it first, as in `nn_relu()`.")
  }
  if (!is_nn_module(x)) wrong_type(x, arg, "a module (see `nn_module()`)")
  invisible(x)
}

module_object <- function(module) if (is.function(module)) attr(module, "module") else module

module_method <- function(module, name) .subset2(module_object(module), name)

module_private <- function(module) .subset2(module_object(module), ".__enclos_env__")$private

module_address <- function(module) rlang::obj_address(module_object(module))

is_same_object <- function(x, y) identical(x, y, extptr.as.ref = TRUE)

# One flat list from a named list of lists, with dotted names. A "" name takes its parent's.
# Recurse before calling it: recursing inside its lazy argument takes far more C stack.
join_dotted <- function(groups) {
  items <- unlist(groups, recursive = FALSE, use.names = FALSE)
  if (length(items) == 0L) {
    return(list())
  }
  inner <- unlist(lapply(groups, names), use.names = FALSE)
  outer <- rep(names(groups), lengths(groups))
  names(items) <- paste0(outer, c("", ".")[nzchar(inner) + 1L], inner)
  items
}

# Every entry of `registry` in the tree, children first, with repeats and without names.
registered_tensors <- function(module, registry) {
  private <- module_private(module)
  if (length(private$modules_) == 0L) {
    return(private[[registry]])
  }
  inner <- lapply(private$modules_, registered_tensors, registry)
  unlist(c(inner, list(private[[registry]])), recursive = FALSE, use.names = FALSE)
}

# The same with dotted names and without repeats, or NULL.
module_tensors <- function(module, registry) .Call(ffi_module_tensors, module, registry)

# The module, named "", and then its descendants depth-first, under every path to them.
module_paths <- function(module) {
  itself <- list(module)
  names(itself) <- ""
  inner <- lapply(module_private(module)$modules_, module_paths)
  c(itself, join_dotted(inner))
}

# A row for the module and each place below it, depth-first. A module that has been met before is
# not entered again, and `first` gives the row of its first place.
module_rows <- function(module) {
  rows <- list()
  seen <- new.env(parent = emptyenv())
  visit <- function(module, name, path, depth) {
    address <- module_address(module)
    row <- length(rows) + 1L
    first <- seen[[address]] %||% assign(address, row, envir = seen)
    rows[[row]] <<- list(module, name, path, depth, first)
    children <- if (first == row) module_private(module)$modules_
    names <- names(children)
    paths <- if (depth == 0L) names else paste0(path, ".", names)
    for (i in seq_along(children)) visit(children[[i]], names[[i]], paths[[i]], depth + 1L)
  }
  visit(module, "", "", 0L)
  column <- function(i, type) vapply(rows, `[[`, type, i)
  list(
    module = lapply(rows, `[[`, 1L), name = column(2L, ""), path = column(3L, ""),
    depth = column(4L, 0L), first = column(5L, 0L)
  )
}

module_tree <- function(module) {
  rows <- module_rows(module)
  stats::setNames(rows$module, rows$path)[rows$first == seq_along(rows$first)]
}

get_parameter_count <- function(module) {
  sum(vapply(module_tensors(module, "parameters_"), function(x) prod(x$shape), 0))
}
