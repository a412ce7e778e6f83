#' Copy a module
#'
#' `clone_module(module, ...)` and `module$clone(...)` do the same.
#'
#' A shallow copy has its own fields and training mode, and shares tensors and children with the
#' original. A deep copy has its own children, parameters and buffers, without gradients. What was
#' tied in the original is tied in the copy, and fields that hold R6 objects are cloned too. Then
#' each copied module's private method `finalize_deep_clone()` runs, if it has one.
#'
#' A [distribution][Distribution] in a field gets the copy's parameters and buffers, also where it
#' holds views of them. Other tensors that are not registered stay shared. A closure kept in a field
#' still sees the `self` that it was made with.
#'
#' @param module A module.
#' @param deep Whether to copy children, parameters and buffers.
#' @param ... Unused.
#' @param replace_values If `FALSE`, a deep copy has new children but shares their tensors.
#' @return A module.
#' @examplesIf torch_is_installed()
#' online <- nn_linear(4, 2)
#' target <- clone_module(online, deep = TRUE)
#' nn_init_zeros_(online$weight)
#' target$weight
#' @export
clone_module <- function(module, deep = FALSE, ..., replace_values = TRUE) {
  check_module(module)
  check_flag(deep)
  check_flag(replace_values)
  object <- module_object(module)
  as_callable(if (deep) deep_copy(object, replace_values) else copy_r6_object(object))
}

deep_copy <- function(object, replace_values) {
  originals <- lapply(module_tree(object), module_object)
  objects <- lapply(originals, copy_r6_object)
  if (replace_values) {
    originals <- c(
      originals, module_tensors(object, "parameters_"), module_tensors(object, "buffers_")
    )
  }
  tensors <- lapply(originals[-seq_along(objects)], function(x) take_role(x$detach()$clone(), x))
  copies <- c(objects, tensors)
  names(copies) <- vapply(originals, rlang::obj_address, "")
  copies <- list2env(copies, parent = emptyenv())
  copies$original_tensors <- originals[-seq_along(objects)]
  for (copy in objects) point_at_copies(copy, copies)
  for (copy in rev(objects)) {
    finalize <- module_private(copy)$finalize_deep_clone
    if (is.function(finalize)) finalize()
  }
  ready_for_hooks(objects[[1L]])
}

point_at_copies <- function(object, copies) {
  private <- module_private(object)
  for (env in list(object, private)) {
    for (name in field_names(env)) {
      original <- .subset2(env, name)
      value <- with_copies(original, copies)
      if (is_same_object(value, original)) value <- deep_copy_field(name, value, private)
      assign(name, value, envir = env)
    }
  }
}

field_names <- function(env) {
  names <- setdiff(ls(env, all.names = TRUE, sorted = FALSE), ".__enclos_env__")
  Filter(function(name) !bindingIsActive(name, env) && !bindingIsLocked(name, env), names)
}

with_copies <- function(x, copies) {
  if (is.list(x) && (!is.object(x) || inherits(x, "torch_module_hook"))) {
    x[] <- lapply(x, with_copies, copies)
    x
  } else if (is_nn_module(x)) {
    copy <- copies[[module_address(x)]]
    if (is.null(copy)) x else if (is.function(x)) as_callable(copy) else copy
  } else if (is_torch_tensor(x)) {
    copies[[rlang::obj_address(x)]] %||% x
  } else if (inherits(x, "torch_Distribution")) {
    distribution_with_copies(x, copies)
  } else if (inherits(x, "torch_script_program")) {
    address <- rlang::obj_address(x)
    copies[[address]] %||% assign(address, copy_program(x), envir = copies)
  } else {
    x
  }
}

distribution_with_copies <- function(distribution, copies) {
  copy <- distribution$clone()
  for (name in field_names(copy)) {
    value <- with_copies(copy[[name]], copies)
    copy[[name]] <- if (is_torch_tensor(value)) view_of_copy(value, copies) else value
  }
  copy
}

# A distribution broadcasts its parameters, so it may hold only a view of the module's.
view_of_copy <- function(x, copies) {
  base <- Find(function(original) is_view_of(x, original), copies$original_tensors)
  if (is.null(base)) {
    return(x)
  }
  copy <- copies[[rlang::obj_address(base)]]
  if (!x$requires_grad) copy <- without_history(copy)
  with_enable_grad(aten("as_strided", copy, x$shape, x$stride(), offset_from(base, x)))
}

offset_from <- function(base, x) {
  tensor_fact(x, "storage_offset") - tensor_fact(base, "storage_offset")
}

is_view_of <- function(x, base) {
  is_dense_tensor(x) && is_dense_tensor(base) && base$is_contiguous() && x$dtype == base$dtype &&
    identical(tensor_fact(x, "storage_id"), tensor_fact(base, "storage_id")) &&
    offset_from(base, x) >= 0 &&
    offset_from(base, x) + sum((x$shape - 1) * x$stride()) < base$numel()
}

# R6's rule: a private `deep_clone()` decides, or else a field that is an R6 object is cloned.
deep_copy_field <- function(name, value, private) {
  if (is.function(private$deep_clone)) {
    private$deep_clone(name, value)
  } else if (R6::is.R6(value) && !is_nn_module(value) && is.function(.subset2(value, "clone"))) {
    value$clone(deep = TRUE)
  } else {
    value
  }
}

# A shallow copy. An R6 object is a set of environments that refer to each other: the object, its
# private part, and for each class in its ancestry one that the methods close over and one `super`.
copy_r6_object <- function(object) {
  parts <- list(module_private(object))
  level <- object
  while (!is.null(level)) {
    enclosure <- .subset2(level, ".__enclos_env__")
    parts <- c(parts, list(level, enclosure))
    level <- enclosure$super
  }
  twins <- lapply(parts, function(part) new.env(hash = FALSE, parent = parent.env(part)))
  addresses <- vapply(parts, rlang::obj_address, "")
  redirect <- function(x) {
    if (is.environment(x)) {
      position <- match(rlang::obj_address(x), addresses)
      if (!is.na(position)) x <- twins[[position]]
    } else if (is.function(x) && !is.object(x) && !is.primitive(x)) {
      position <- match(rlang::obj_address(environment(x)), addresses)
      if (!is.na(position)) environment(x) <- twins[[position]]
    }
    x
  }
  for (i in seq_along(parts)) copy_bindings(parts[[i]], twins[[i]], redirect)
  twins[[2L]]
}

copy_bindings <- function(from, to, redirect) {
  for (name in ls(from, all.names = TRUE, sorted = FALSE)) {
    if (bindingIsActive(name, from)) {
      makeActiveBinding(name, redirect(activeBindingFunction(name, from)), to)
    } else if (name == ".__active__") {
      to[[name]] <- lapply(from[[name]], redirect)
    } else {
      to[[name]] <- redirect(.subset2(from, name))
    }
    if (bindingIsLocked(name, from)) lockBinding(name, to)
  }
  attributes(to) <- attributes(from)
}
