# What nn_module(), dataset(), sampler(), optimizer() and lr_scheduler() have in common.

# An open R6 class. `inherit` is an R6 generator or NULL, and is captured by value.
# The methods of the package's own classes become entry points named "<id>$<method>".
define_class <- function(name, inherit, public, private = NULL, active = NULL,
                         parent_env = package_env, id = name, cloneable = TRUE) {
  if (!is.null(name) && (!is.character(name) || anyNA(name))) {
    wrong_type(name, "name", "a string or NULL")
  }
  if (!is.environment(parent_env)) wrong_type(parent_env, "parent_env", "an environment")
  check_members(public, "...")
  check_members(private, "private")
  check_members(active, "active")
  is_field <- vapply(public, needs_own_environment, NA) & names(public) != "forward"
  fields <- public[is_field]
  public <- lapply(public[!is_field], as_method, parent_env)
  if (!is.null(private)) private <- lapply(private, as_method, parent_env)
  if (!is.null(active)) active <- lapply(active, as_method, parent_env)
  if (identical(parent_env, package_env)) {
    public <- as_entry_points(public, id)
    private <- as_entry_points(private, id)
    active <- as_entry_points(active, id)
  }
  class <- tryCatch(
    R6::R6Class(
      classname = name, public = public, private = private, active = active,
      lock_objects = FALSE, cloneable = cloneable, parent_env = parent_env
    ),
    error = function(error) value_error("Cannot define this class: ", conditionMessage(error))
  )
  class$inherit <- inherit
  class$public_fields <- c(class$public_fields, fields)
  class
}

# R6 gives every function a new environment, which would break a module or a generator.
needs_own_environment <- function(member) {
  inherits(member, "nn_module") ||
    is.function(member) && is_entry_stub(member) && !identical(environment(member), package_env)
}

# Primitives and exported functions cannot take a new environment either, so a method calls them.
as_method <- function(member, parent_env) {
  if (!is.function(member)) {
    return(member)
  }
  is_export <- is_entry_stub(member) && !grepl("$", body(member)[[3L]], fixed = TRUE)
  if (is.primitive(member) || is_export || needs_own_environment(member)) {
    member <- as.function(c(formals(function(...) NULL), as.call(list(member, quote(...)))))
  }
  # A method never sees the environment it was written in, so the class need not hold on to it.
  environment(member) <- parent_env
  member
}

check_members <- function(members, arg) {
  if (!is.null(members) && !is.list(members)) wrong_type(members, arg, "a named list or NULL")
  if (length(members) > 0L && !rlang::is_named(members)) {
    value_error("Every method and field in `", arg, "` needs a name, as in `name = value`.")
  }
  for (name in names(members)) {
    if (!inherits(members[[name]], "torch_compiled_function")) next
    fn <- environment(members[[name]])$.function
    if ("self" %in% all.names(body(fn)) && !exists("self", environment(fn))) {
      value_error(
        "`", name, "` is compiled, so it cannot see `self`. Compile the module instead, or give ",
        "`self$", name, "` to `torch_compile()`."
      )
    }
  }
}

as_entry_points <- function(members, id) {
  for (name in names(members)) {
    if (is.function(members[[name]])) {
      members[[name]] <- entry_point(paste0(id[[1L]], "$", name), members[[name]])
    }
  }
  members
}

# The R6 generator behind `inherit`, which may be a constructor that holds it in `attribute`.
parent_class <- function(inherit, attribute) {
  parent <- if (is.function(inherit)) attr(inherit, attribute, exact = TRUE) else inherit
  if (!R6::is.R6Class(parent)) {
    wrong_type(inherit, "inherit", "a generator of the same kind or an R6 class (not an instance)")
  }
  parent
}

# The nearest definition of a public method, or NULL.
find_method <- function(class, name) {
  while (!is.null(class) && is.null(class$public_methods[[name]])) class <- class$get_inherit()
  class$public_methods[[name]]
}

# A function with the formals of the nearest `initialize`, whose body is the entry point `entry`.
# That code finds the R6 generator as `.class`.
class_constructor <- function(class, entry = "R6$new") {
  initialize <- find_method(class, "initialize")
  formals <- if (!is.null(initialize)) formals(initialize)
  entry_stub(entry, formals, list2env(list(.class = class), parent = package_env))
}

# Calls `.class$new()` with the arguments of the constructor whose frame is `frame`.
instantiate <- function(frame) {
  initialize <- find_method(parent.env(frame)$.class, "initialize")
  names <- if (!is.null(initialize)) names(formals(initialize))
  eval(as.call(c(quote(.class$new), given_arguments(names, frame))), frame)
}

entry_point("R6$new", function() instantiate(environment()))
