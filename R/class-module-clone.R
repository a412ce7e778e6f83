#' Copy a module
#'
#' @description
#' Assigning a module to a second name does not copy it. `clone_module()` does, and the method
#' `module$clone()` is the same.
#'
#' For a copy that can be trained apart from the original, pass **`deep = TRUE`**. The default is a
#' shallow copy. That has its own plain fields and its own training mode, but it shares its tensors
#' and its children with the original. So `$eval()` on it switches the original's children too.
#'
#' @section What a deep copy holds:
#' It has its own children, parameters and buffers. Gradients are not copied. It also has its own
#' copy of each tensor, module and [distribution][Distribution] that is in a plain field, or in a
#' list there. Other R6 objects in fields are cloned by R6's rules.
#'
#' Two layers that share a weight in the original share one in the copy. A view of a parameter or a
#' buffer becomes a view of its copy.
#'
#' Two things still point outside the copy. A field that refers to a parent of `module` still refers
#' to that parent. A function kept in a field still sees the `self` that it was made with.
#'
#' @section Taking control of the copy:
#' A class can have two private methods for this. `deep_clone(name, value)` is called for each plain
#' field and returns the value for the copy, as in [R6::R6Class()]. `finalize_deep_clone()` runs in
#' each copied module once the copy is complete.
#'
#' @param module A module.
#' @param deep Whether to copy the children, parameters and buffers too.
#' @param ... Ignored.
#' @param replace_values If `FALSE`, a deep copy has new children, but they share their tensors with
#'   the original's.
#' @return A module of the same class, on the same device.
#' @examplesIf torch_is_installed()
#' original <- nn_linear(2, 1)
#' deep <- clone_module(original, deep = TRUE)
#' shallow <- clone_module(original)
#'
#' # Only the deep copy keeps its weights when the original changes
#' nn_init_zeros_(original$weight)
#' deep$weight
#' shallow$weight
#' @seealso [nn_module_methods] for `$state_dict()`, which gives the weights alone.
#' @concept modules
#' @export
clone_module <- function(module, deep = FALSE, ..., replace_values = TRUE) {
  check_module(module)
  check_flag(deep)
  check_flag(replace_values)
  object <- module_object(module)
  as_callable(if (deep) deep_copy(object, replace_values) else copy_r6_object(object))
}

deep_copy <- function(object, replace_values) {
  originals <- modules_to_copy(object)
  objects <- lapply(originals, copy_r6_object)
  registered <- if (replace_values) {
    privates <- lapply(originals, module_private)
    unlist(lapply(privates, function(x) c(x$parameters_, x$buffers_)), use.names = FALSE)
  }
  registered <- registered[!duplicated(vapply(registered, rlang::obj_address, ""))]
  copies <- c(objects, lapply(registered, function(x) take_role(x$detach()$clone(), x)))
  names(copies) <- vapply(c(originals, registered), rlang::obj_address, "")
  copies <- list2env(copies, parent = emptyenv())
  dense <- Filter(is_dense_tensor, registered)
  copies$by_storage <- list2env(split(as.list(dense), vapply(dense, storage_key, "")))
  copies$replace_values <- replace_values
  for (copy in objects) point_at_copies(copy, copies)
  for (copy in rev(objects)) {
    finalize <- module_private(copy)$finalize_deep_clone
    if (is.function(finalize)) finalize()
  }
  objects[[1L]]
}

# The R6 objects of the tree of `root` and of the modules in its plain fields, but for its parents.
modules_to_copy <- function(root) {
  seen <- new.env(parent = emptyenv())
  visit <- function(object) {
    if (!is.null(seen[[module_address(object)]])) {
      return(NULL)
    }
    assign(module_address(object), TRUE, envir = seen)
    private <- module_private(object)
    fields <- if (!is.function(private$deep_clone)) {
      c(mget(field_names(object), object), mget(setdiff(field_names(private), "modules_"), private))
    }
    others <- Filter(function(x) !contains_module(x, root), modules_within(fields))
    inner <- lapply(lapply(c(private$modules_, others), module_object), visit)
    c(list(object), unlist(inner, use.names = FALSE))
  }
  visit(root)
}

modules_within <- function(x) {
  if (is_nn_module(x)) {
    list(x)
  } else if (typeof(x) == "list" && !inherits(x, "torch_module_hook")) {
    unlist(lapply(unclass(x), modules_within), use.names = FALSE)
  }
}

point_at_copies <- function(object, copies) {
  private <- module_private(object)
  copies_plain <- copies$replace_values && !is.function(private$deep_clone)
  for (env in list(object, private)) {
    for (name in field_names(env)) {
      original <- .subset2(env, name)
      value <- with_copies(original, copies, copies_plain)
      if (is_same_object(value, original)) value <- deep_copy_field(name, value, private)
      assign(name, value, envir = env)
    }
  }
}

field_names <- function(env) {
  names <- setdiff(ls(env, all.names = TRUE, sorted = FALSE), ".__enclos_env__")
  Filter(function(name) !bindingIsActive(name, env) && !bindingIsLocked(name, env), names)
}

# `copies_plain` is whether to copy a tensor that no module has registered.
with_copies <- function(x, copies, copies_plain) {
  if (typeof(x) == "list") {
    rapply(x, with_copies, how = "replace", copies = copies, copies_plain = copies_plain)
  } else if (is_nn_module(x)) {
    copy <- copies[[module_address(x)]]
    if (is.null(copy)) x else if (is.function(x)) as_callable(copy) else copy
  } else if (is_torch_tensor(x)) {
    address <- rlang::obj_address(x)
    copies[[address]] %||% if (copies_plain) assign(address, plain_copy(x, copies), copies) else x
  } else if (inherits(x, "torch_Distribution")) {
    copy <- x$clone()
    for (name in field_names(copy)) {
      copy[[name]] <- with_copies(copy[[name]], copies, copies$replace_values)
    }
    copy
  } else if (inherits(x, "torch_Transform")) {
    fields <- with_copies(environment(x)$.fields, copies, copies$replace_values)
    environment(x) <- list2env(list(.fields = fields, .last = NULL), parent = package_env)
    x
  } else if (inherits(x, "torch_script_program")) {
    address <- rlang::obj_address(x)
    copies[[address]] %||% assign(address, copy_program(x), envir = copies)
  } else {
    x
  }
}

copy_program <- function(program) .Call(ffi_script_skeleton, program)

storage_key <- function(x) format(tensor_fact(x, "storage_id"), digits = 22L)

plain_copy <- function(x, copies) {
  if (.Call(ffi_tensor_is_dead, x) || is_undefined_tensor(x)) {
    return(x)
  }
  candidates <- if (is_dense_tensor(x)) copies$by_storage[[storage_key(x)]]
  base <- Find(function(original) is_view_of(x, original), candidates)
  if (is.null(base)) {
    return(take_role(x$detach()$clone(), x)$requires_grad_(x$requires_grad && x$is_leaf))
  }
  copy <- copies[[rlang::obj_address(base)]]
  if (!x$requires_grad) copy <- without_history(copy)
  with_enable_grad(aten("as_strided", copy, x$shape, x$stride(), offset_from(base, x)))
}

offset_from <- function(base, x) {
  tensor_fact(x, "storage_offset") - tensor_fact(base, "storage_offset")
}

is_view_of <- function(x, base) {
  base$is_contiguous() && x$dtype == base$dtype && offset_from(base, x) >= 0 &&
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
