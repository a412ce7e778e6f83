#' @keywords internal
#' @useDynLib torchr, .registration = TRUE
#' @importFrom Rcpp sourceCpp
"_PACKAGE"

#' @importFrom magrittr %>%
#' @export
magrittr::`%>%`

#' @importFrom coro as_iterator
#' @export
coro::as_iterator

#' @importFrom coro loop
#' @export
coro::loop

#' @importFrom coro yield
#' @export
coro::yield

.onLoad <- function(libname, pkgname) {
  .Call(ffi_start, package_env, tensor_methods)
}

# A module may hold any exported function as a field, so each becomes a stub (see base-entry.R).
# S3 generics name nothing internal, and could not dispatch from behind one.
stub_exports <- function() {
  path <- getNamespaceInfo(package_env, "path")
  for (name in parseNamespaceFile(basename(path), dirname(path))$exports) {
    fn <- package_env[[name]]
    is_plain <- is.function(fn) && !is.object(fn) && !is_entry_stub(fn)
    if (is_plain && !"UseMethod" %in% all.names(body(fn))) {
      assign(name, entry_point(name, fn), envir = package_env)
    }
  }
}

if (isNamespace(package_env)) stub_exports()
