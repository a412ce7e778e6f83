# R copies a function's code into every file that holds it: a saved model, or a dependent package
# at install time. So that such copies outlive our internal names, every function that can leave
# the package is a stub, `.External2(.torch_entry, "<public name>")`, and the installed package
# runs the current code for that name in the stub's frame. `.torch_entry` and the names are
# frozen; see docs/architecture.md.

package_env <- environment()

entry_points <- new.env(parent = emptyenv())

entry_stub <- function(name, formals, env = package_env) {
  as.function(c(formals, call(".External2", quote(.torch_entry), name)), envir = env)
}

# Registers `fn` under `name` and returns its stub. Call it at top level only.
entry_point <- function(name, fn) {
  if (!is.null(entry_points[[name]])) stop("Two entry points are named ", name, ".")
  entry_points[[name]] <- fn
  structure(entry_stub(name, formals(fn)), srcref = entry_source(name))
}

# R prints a function's `srcref` in place of its code. Ours holds only the name, so that a stub in a
# saved file stays small, and shows the code that it would run today.
entry_source <- function(name) {
  structure(rep(1L, 8L), entry = name, srcfile = no_file, class = c("torch_source", "srcref"))
}

# R would tie an object of class `srcfile` to the installed package, and save all of that with it.
no_file <- list2env(list(filename = "", wd = ""), parent = emptyenv())

#' @export
as.character.torch_source <- function(x, ...) {
  deparse(entry_points[[attr(x, "entry")]] %||% unknown_entry_error(attr(x, "entry")))
}

# The debugger stops only between braces, and only in code that is not compiled.
entry_code <- function(name) {
  code <- body(entry_points[[name]])
  if (is.call(code) && identical(code[[1L]], quote(`{`))) code else call("{", code)
}

# C calls these two, to give a stub from an earlier version the arguments that it lacks.
entry_defaults <- function(name) {
  formals <- formals(entry_points[[name]])
  as.pairlist(formals[vapply(formals, function(x) !is.name(x) || nzchar(x), NA)])
}

supply_default <- function(formals, frame) {
  do.call(delayedAssign, list(names(formals)[[1L]], formals[[1L]], frame, frame))
}

unknown_entry_error <- function(name) {
  runtime_error(
    "This object needs `", name, "`, which this version of torch does not have. ",
    "It was saved by a later version: update torch."
  )
}

is_entry_stub <- function(fn) {
  is.call(body(fn)) && length(body(fn)) == 3L && identical(body(fn)[[2L]], quote(.torch_entry))
}

is_stub_of <- function(fn, name) {
  is.function(fn) && identical(body(fn), call(".External2", quote(.torch_entry), name))
}

# `a = a`, and `...`, for passing on the arguments that a stub was given. Those left out stay
# missing, so that the callee applies its own defaults in its own scope.
given_arguments <- function(names, frame) {
  given <- list()
  for (name in names) {
    if (name == "...") {
      given <- c(given, quote(...))
    } else if (!eval(as.call(list(missing, as.name(name))), frame)) {
      given[[name]] <- as.name(name)
    }
  }
  given
}

# `x$name` is one of these with `self` bound to the tensor.
tensor_methods <- new.env(parent = emptyenv())

tensor_method <- function(name, fn) {
  if (!is.null(tensor_methods[[name]])) stop("Two tensor methods are named ", name, ".")
  tensor_methods[[name]] <- if (is_entry_stub(fn)) fn else entry_point(paste0("$", name), fn)
}

utils::globalVariables(c("self", "private", "super", ".class", ".Generic"))
