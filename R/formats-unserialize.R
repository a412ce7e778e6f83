# R objects from a file, read so that nothing runs. unserialize() sees only a stream that
# src/rds/inert.cpp has checked and rewritten.
#
# What it gives is still the file's: a variable may be a promise or an active binding, and a class
# may have methods that call what the object holds. So a reader hands the object back untouched, or
# looks at it through the helpers at the end of this file.

# Gives the `value`, and with `is_mlverse` the environments that its namespace encloses (`foreign`)
# and the others (`own`).
unserialize_inertly <- function(reader, bytes, tensors = list(), is_mlverse = FALSE) {
  stream <- parsing(reader, "its R structure", .Call(ffi_rds_make_inert, bytes, is_mlverse))
  if (is.null(stream)) truncated_file(reader, "its R structure ends early")
  for (package in setdiff(stream[[2L]], loadedNamespaces())) {
    file_error(
      reader, "unreadable", "holds a vector that only the package ", quoted(package), " can read. ",
      "Loading a file loads no package, so run `loadNamespace(", quoted(package), ")` first."
    )
  }
  by_key <- tensors_by_key(tensors)
  namespaces <- namespace_finder()
  hook <- function(reference) {
    switch(reference[[1L]],
      tensor = tensors[[as.integer(reference[[2L]])]],
      address = by_key[[enc2utf8(reference[[2L]])]] %||%
        damaged_file(reader, "its R structure names a tensor that it lacks"),
      namespace = namespaces$find(reference[[2L]])
    )
  }
  rebuilding(reader, "an R object", {
    parts <- unserialize(stream[[1L]], refhook = hook)
    namespaces$defer(parts[[2L]])
    list(value = parts[[1L]], foreign = parts[[3L]], own = parts[[4L]])
  })
}

# An environment would refuse an empty or very long key.
tensors_by_key <- function(tensors) {
  table <- utils::hashtab()
  keys <- enc2utf8(as.character(names(tensors)))
  for (i in seq_along(keys)) utils::sethash(table, keys[[i]], tensors[[i]])
  table
}

# Packages ---------------------------------------------------------------------------------------

# A package that is not loaded gets a proxy, which `defer()` fills once the symbols are known.
namespace_finder <- function() {
  proxies <- list()
  find <- function(name) {
    if (name %in% search()) {
      return(as.environment(name))
    }
    package <- sub("^package:", "", name)
    if (!grepl("^[[:alnum:].]+$", package)) stop("a package's name is not valid")
    if (isNamespaceLoaded(package)) {
      return(asNamespace(package))
    }
    if (is.null(proxies[[package]]) && nzchar(system.file(package = package))) {
      proxies[[package]] <<- namespace_proxy(package)
    }
    # R does the same for a package that is not installed.
    proxies[[package]] %||% globalenv()
  }
  defer <- function(symbols) {
    for (package in names(proxies)) load_on_lookup(proxies[[package]], package, symbols)
  }
  list(find = find, defer = defer)
}

# R takes it for the namespace, so a file that is saved again names the package as before.
namespace_proxy <- function(package) {
  info <- list2env(list(spec = c(name = package, version = "")), parent = baseenv())
  list2env(list(.__NAMESPACE__. = info), parent = .BaseNamespaceEnv)
}

# The first lookup of any of `symbols` loads the package, and makes it the proxy's parent.
load_on_lookup <- function(proxy, package, symbols) {
  records <- c(".__NAMESPACE__.", ".__S3MethodsTable__.")
  names <- setdiff(vapply(symbols, as.character, ""), c(records, "..."))
  look_up <- function(name) {
    namespace <- loadNamespace(package)
    rlang::env_unbind(proxy, names)
    parent.env(proxy) <- namespace
    list2env(mget(records, namespace), proxy)
    get(name, namespace)
  }
  lapply(names, function(name) delayedAssign(name, look_up(name), assign.env = proxy))
}

# Looking without running --------------------------------------------------------------------------

# A vector or a list with only its names, so that no method is chosen for it. Anything else is NULL.
# So is a vector too long to be a setting, as a few bytes can stand for a sequence of any length.
bare <- function(x) {
  if (isS4(x) || !(is.atomic(x) || typeof(x) == "list")) {
    return(NULL)
  }
  names <- attr(x, "names", exact = TRUE)
  attributes(names) <- NULL
  attributes(x) <- if (!is.null(names)) list(names = names)
  if (is.list(x) || is.raw(x) || length(x) <= 1e6) x
}

bare_list <- function(x) if (typeof(x) == "list") bare(x)

# inherits() may load the package that an S4 object names.
has_class <- function(x, class) !isS4(x) && any(class %in% bare(attr(x, "class", exact = TRUE)))

# Whether `env` holds `name` as a value that can be read without running code.
is_settled <- function(env, name) {
  typeof(env) == "environment" && exists(name, envir = env, inherits = FALSE) &&
    !bindingIsActive(name, env) && !rlang::env_binding_are_lazy(env, name)
}

settled_value <- function(env, name) if (is_settled(env, name)) .subset2(env, name)

variable_names <- function(env) ls(envir = env, all.names = TRUE, sorted = FALSE)

set_variable <- function(env, name, value) {
  if (exists(name, envir = env, inherits = FALSE) && bindingIsLocked(name, env)) {
    rlang::env_binding_unlock(env, name)
    on.exit(lockBinding(name, env))
  }
  assign(name, value, envir = env)
}

# `x` with `fn` applied to all that it holds through lists.
map_leaves <- function(reader, x, fn, depth = 0L) {
  if (typeof(x) != "list" || isS4(x)) {
    return(fn(x))
  }
  if (depth > max_list_depth + 4L) too_deep(reader)
  class <- attr(x, "class", exact = TRUE)
  x <- unclass(x)
  x[] <- lapply(bare(x), map_leaves, reader = reader, fn = fn, depth = depth + 1L)
  attr(x, "class") <- class
  x
}

# With another of our classes, a tensor's methods would call the functions in its attributes.
is_tensor_class <- function(class) {
  harmless <- c("torch_tensor", "torch_computed_tensor")
  others <- setdiff(getNamespaceInfo(package_env, "S3methods")[, 2L], harmless)
  "torch_tensor" %in% bare(class) && !any(bare(class) %in% others)
}
