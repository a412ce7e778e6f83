# Reading and assigning a module's members. Generators share the class `nn_module`, and for them
# these methods go to the R6 generator.

#' @export
`$.nn_module` <- function(x, name) {
  member <- .Call(ffi_module_member, x, name)
  if (is.null(member)) fallback_method(x, name) else member
}

#' @export
`$.nn_Module` <- `$.nn_module`

# `module$name` in a third of the time, for the `forward` of the layers that every model is full of.
member_of <- function(module, name) .Call(ffi_module_member, module, name)

#' @export
`[[.nn_module` <- function(x, i, ...) {
  if (is.character(i) && length(i) == 1L) {
    return(.Call(ffi_module_member, x, i) %||% fallback_method(x, i))
  }
  children <- module_private(x)$modules_
  children[[child_position(i, length(children))]]
}

#' @export
`[[.nn_Module` <- `[[.nn_module`

#' @export
`$<-.nn_module` <- function(x, name, value) {
  assign_member(module_object(x), name, value)
  if (name == "forward" && is_nn_module(x) && is.function(x)) as_callable(module_object(x)) else x
}

#' @export
`$<-.nn_Module` <- `$<-.nn_module`

#' @export
`[[<-.nn_module` <- function(x, i, ..., value) {
  if (is.character(i)) {
    return(`$<-.nn_module`(x, member_name(i, "i"), value))
  }
  private <- module_private(x)
  count <- length(private$modules_)
  appends <- is.numeric(i) && identical(as.double(i), count + 1)
  name <- if (appends) next_child_name(x) else names(private$modules_)[[child_position(i, count)]]
  register_child(module_object(x), name, value, "value")
  x
}

#' @export
`[[<-.nn_Module` <- `[[<-.nn_module`

#' @export
names.nn_module <- function(x) {
  as.character(names(if (is_module_dict(x)) module_private(x)$modules_ else module_object(x)))
}

# A dict has no class of its own, as in mlverse/torch, so it is known by its `initialize`.
is_module_dict <- function(x) {
  object <- if (is_nn_module(x)) module_object(x)
  while (!is.null(object)) {
    if (is_stub_of(.subset2(object, "initialize"), "nn_module_dict$initialize")) {
      return(TRUE)
    }
    object <- .subset2(object, ".__enclos_env__")$super
  }
  FALSE
}

#' @rawNamespace S3method(utils::.DollarNames, nn_module)
.DollarNames.nn_module <- function(x, pattern = "") {
  private <- module_private(x)
  registered <- unlist(lapply(module_registries, function(registry) names(private[[registry]])))
  methods <- if (is_nn_module(x)) names(fallback_methods)
  grep(pattern, unique(c(registered, ls(module_object(x)), methods)), value = TRUE)
}

module_registries <- c(parameter = "parameters_", buffer = "buffers_", module = "modules_")

child_position <- function(i, count, kind = "child") {
  if (!is.numeric(i) || length(i) != 1L) wrong_type(i, "i", "a single name or position")
  if (is.na(i) || i < 1 || i > count || i != trunc(i)) {
    index_error(
      "There is no ", kind, " at position ", i, ": this module has ", count, ", counted from 1."
    )
  }
  i
}

next_child_name <- function(module) {
  private <- module_private(module)
  number <- length(private$modules_)
  while (name_position(private$modules_, as.character(number)) > 0L) number <- number + 1L
  as.character(number)
}

member_name <- function(name, arg = "name") {
  if (is.numeric(name) && length(name) == 1L && !is.na(name)) {
    name <- format(name, scientific = FALSE)
  }
  check_string(name, arg)
  if (!nzchar(name)) wrong_value(name, arg, "a name of at least one character")
  name
}

# The registry that holds `name`, or NULL.
registry_of <- function(private, name) {
  for (registry in module_registries) {
    if (name_position(private[[registry]], name) > 0L) {
      return(registry)
    }
  }
}

# The registry that assigning `value` puts it in, or NULL. A module's R6 object (`self`) is left
# as a plain field, so that a child can refer to its parent.
registry_for <- function(value) {
  if (!is.object(value)) {
    NULL
  } else if (is_nn_parameter(value)) {
    "parameters_"
  } else if (is_nn_buffer(value)) {
    "buffers_"
  } else if (is.function(value) && is_nn_module(value)) {
    "modules_"
  }
}

assign_member <- function(object, name, value) {
  private <- module_private(object)
  if (is.null(private) || name %in% private$parametrized_) {
    return(assign(name, value, envir = object))
  }
  current <- registry_of(private, name)
  # `m$layer$weight[1] <- 0` assigns every member on the way back to itself.
  if (!is.null(current) && is_same_object(private[[current]][[name]], value)) {
    return(NULL)
  }
  wanted <- registry_for(value)
  if (!is.null(wanted)) {
    register_member(object, wanted, name, value, !isFALSE(attr(value, "persistent")))
  } else if (!is.null(current)) {
    overwrite_registered(object, current, name, value)
  } else {
    assign_field(object, name, value)
  }
}

assign_field <- function(object, name, value) {
  if (exists(name, envir = object, inherits = FALSE) && bindingIsLocked(name, object)) {
    if (!is.function(value)) {
      value_error("`", name, "` is a method of this module. Give the field another name.")
    }
    restore_on_exit(rlang::env_binding_lock(object, name))
    rlang::env_binding_unlock(object, name)
    value <- with_eager_arguments(value, name)
  }
  assign(name, value, envir = object)
}

# Assigns a value that would not be registered by itself over a registered member.
overwrite_registered <- function(object, registry, name, value) {
  if (is.null(value)) {
    register_member(object, registry, name, NULL)
  } else if (registry == "buffers_" && is_torch_tensor(value)) {
    persistent <- !name %in% module_private(object)$non_persistent_buffers_
    register_member(object, registry, name, value, persistent)
  } else if (registry == "modules_" && is_nn_module(value)) {
    register_child(object, name, value)
  } else {
    remedy <- switch(registry,
      parameters_ = "Assign `nn_parameter(tensor)`, or change it in place with `$copy_()`.",
      buffers_ = "Assign a tensor.",
      modules_ = "Assign a module, such as `nn_identity()`."
    )
    type_error(
      "Cannot assign ", describe(value), " to the ", names(which(module_registries == registry)),
      " `", name, "`. ", remedy, " To remove it, assign NULL."
    )
  }
}

register_child <- function(object, name, module, arg = "module") {
  if (!is.null(module)) module <- as_callable(check_module(module, arg))
  register_member(object, "modules_", member_name(name), module)
}

# Puts `value` in one registry, in the position of an entry of that name, and takes the name out
# of the others. NULL removes the entry.
register_member <- function(object, registry, name, value, persistent = TRUE) {
  if (registry == "modules_" && !is.null(value)) check_no_cycle(object, value, name)
  private <- module_private(object)
  if (name %in% private$parametrized_) parametrized_name_error(name)
  current <- registry_of(private, name)
  if (!is.null(current) && (current != registry || is.null(value))) {
    private[[current]][[name]] <- NULL
  }
  if (!is.null(value)) {
    position <- name_position(private[[registry]], name)
    if (position > 0L) {
      set_item(private, registry, position, value)
    } else {
      set_item(private, registry, length(private[[registry]]) + 1L, value, name)
    }
    drop_field(object, name)
  }
  others <- private$non_persistent_buffers_[private$non_persistent_buffers_ != name]
  private$non_persistent_buffers_ <- c(others, if (!persistent && !is.null(value)) name)
  invisible(as_callable(object))
}

# A field that a registered member hides would come back when that member is removed.
drop_field <- function(object, name) {
  is_field <- exists(name, envir = object, inherits = FALSE) &&
    !bindingIsLocked(name, object) && !bindingIsActive(name, object)
  if (is_field) rm(list = name, envir = object)
}

check_no_cycle <- function(parent, child, name) {
  if (contains_module(child, parent)) {
    value_error(
      "Cannot add `", name, "`: the module would contain itself. ",
      "To refer to a parent without registering it, assign its `self`, or wrap it in `list()`."
    )
  }
}

contains_module <- function(module, object) {
  if (identical(module_object(module), object)) {
    return(TRUE)
  }
  for (child in module_private(module)$modules_) {
    if (contains_module(child, object)) {
      return(TRUE)
    }
  }
  FALSE
}
