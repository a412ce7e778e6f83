#' @rdname nn_module
#' @order 2
#' @export
nn_module <- function(classname = NULL, inherit = nn_Module, ..., private = NULL, active = NULL,
                      parent_env = parent.frame()) {
  define_module(classname, inherit, rlang::list2(...), private, active, parent_env)
}

# `id` names the entry points of a built-in class, which need one even if it has no `classname`.
define_module <- function(classname, inherit, public, private = NULL, active = NULL,
                          parent_env = package_env, id = classname) {
  if (!is.null(classname) && (!is.character(classname) || anyNA(classname))) {
    wrong_type(classname, "classname", "a string or NULL")
  }
  parent <- parent_class(inherit, "module")
  if (!identical(parent_env, package_env)) {
    public <- eager_members(public)
    private <- eager_members(private)
  }
  classes <- c(classname, module_classes(parent))
  class <- define_class(
    classname, parent, c(public, list(.classes = classes)), private, active, parent_env,
    id = id, cloneable = FALSE
  )
  generator <- class_constructor(class, "nn_module$new")
  attr(generator, "module") <- class
  class(generator) <- c(classes, "nn_module_generator")
  generator
}

module_classes <- function(class) {
  if (is.null(class)) {
    type_error("`inherit` must be a module generator, or an R6 class that descends from one.")
  }
  class$public_fields$.classes %||% module_classes(class$get_inherit())
}

entry_point("nn_module$new", function() new_module(environment()))

new_module <- function(frame) {
  supply_torch_defaults(frame)
  as_callable(instantiate(frame))
}

# A default of `initialize` may name one of torch's functions where torch is not attached. The
# generator's own frame sees them, so such a default is evaluated there.
supply_torch_defaults <- function(frame) {
  class <- parent.env(frame)$.class
  while (is.null(class$public_methods[["initialize"]])) class <- class$get_inherit()
  if (identical(class$parent_env, package_env)) {
    return(NULL)
  }
  defaults <- formals(class$public_methods[["initialize"]])
  for (name in names(defaults)) {
    used <- setdiff(all.names(defaults[[name]]), c("", names(defaults)))
    unseen <- used[!vapply(used, exists, NA, envir = class$parent_env)]
    needs_torch <- length(unseen) > 0L && all(unseen %in% getNamespaceExports(package_env))
    if (needs_torch) assign(name, get(name, envir = frame), envir = frame)
  }
}
