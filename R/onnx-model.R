# What `onnx_export()` is given, as a function with the modules and tensors that it uses.

# Gives the function `fn`, and the `modules` and `tensors` by name. A module that is the model
# itself has the name "".
onnx_model <- function(model) {
  if (inherits(model, "luz_module_generator")) {
    type_error("`model` has not been fitted. Export the result of `fit()`.")
  }
  if (inherits(model, "luz_module_fitted")) {
    network <- model$model
    # As luz's predict() does, which passes a list as one argument.
    fn <- if (is.null(network$predict)) network else network$predict
    return(c(list(fn = fn, is_luz = TRUE), objects_used_by(network)))
  }
  if (inherits(model, c("nn_module", "nn_Module"))) {
    model <- as_callable(module_object(check_module(model)))
  }
  if (!is.function(model)) wrong_type(model, "model", "a module, a function or a luz fit")
  c(list(fn = model, is_luz = FALSE), objects_used_by(model))
}

# Without its active bindings, and what R6 keeps there.
plain_bindings <- function(env) {
  mget(Filter(function(name) !bindingIsActive(name, env), sort(ls(env, sorted = FALSE))), env)
}

item_labels <- function(x) ifelse(nzchar(rlang::names2(x)), rlang::names2(x), seq_along(x))

dotted <- function(outer, inner) {
  paste0(outer, ifelse(nzchar(outer) & nzchar(inner), ".", ""), inner)
}

# The modules and tensors that code names, also through lists, fields and the user's functions.
objects_used_by <- function(model) {
  found <- list(modules = list(), tensors = list())
  seen <- utils::hashtab("address")
  is_new <- function(x) !utils::gethash(seen, x, FALSE) && utils::sethash(seen, x, TRUE)
  keep <- function(kind, x, name) found[[kind]] <<- c(found[[kind]], stats::setNames(list(x), name))
  visit <- function(x, name, is_field = FALSE) {
    if (is_nn_module(x)) {
      if (is_new(module_object(x))) visit_module(x, name)
    } else if (is_torch_tensor(x)) {
      if (!is_field && is_new(x)) keep("tensors", x, name)
    } else if (typeof(x) == "closure" && is_new(x)) {
      named <- values_named_by(x, reads_package = identical(x, model))
      Map(visit, named, names(named))
    } else if (is.list(x)) {
      items <- unclass(x)
      labels <- dotted(name, item_labels(items))
      for (i in which(!vapply(items, is.atomic, NA))) visit(items[[i]], labels[[i]], is_field)
    }
  }
  visit_module <- function(root, name) {
    keep("modules", root, name)
    tree <- lapply(module_tree(root), module_object)
    for (layer in tree) is_new(layer)
    Map(tree, dotted(name, names(tree)), f = function(layer, path) {
      fields <- plain_bindings(layer)
      visit(fields[!names(fields) %in% c("initialize", "clone")], path, is_field = TRUE)
    })
  }
  visit(model, "")
  found
}

# The values that a function takes from outside itself, under the names that it gives them.
values_named_by <- function(fn, reads_package) {
  home <- environment(fn)
  if (is_entry_stub(fn)) {
    # A compiled function, a script function, or a method of ours.
    return(list(model = home$.function %||% home$.module %||% home$self))
  }
  if (isNamespace(home) && !reads_package) {
    return(list())
  }
  code <- read_code(formals(fn), body(fn))
  values <- lapply(unique(c(code$paths, as.list(code$called))), function(path) {
    value <- or_null(get0(path[[1L]], home))
    steps <- 1L
    while (steps < length(path) && !is_nn_module(value) && is.recursive(value)) {
      steps <- steps + 1L
      value <- or_null(value[[path[[steps]]]])
    }
    stats::setNames(list(value), paste(path[seq_len(steps)], collapse = "."))
  })
  c(list(), unlist(values, recursive = FALSE))
}

# Those in the plain fields of the modules.
field_tensors <- function(model) {
  of_root <- function(root, name) {
    tree <- lapply(module_tree(root), function(layer) plain_bindings(module_object(layer)))
    unlist(unname(Map(named_tensors, tree, dotted(name, names(tree)), ".")), recursive = FALSE)
  }
  unlist(unname(Map(of_root, model$modules, names(model$modules))), recursive = FALSE)
}

# Every tensor that the model holds, under a name of its own.
onnx_state <- function(model) {
  registered <- Map(model$modules, names(model$modules), f = function(root, name) {
    tensors <- c(module_tensors(root, "parameters_"), module_tensors(root, "buffers_"))
    if (length(tensors) > 0L) stats::setNames(tensors, dotted(name, names(tensors)))
  })
  # A tensor with several names keeps the last in a trace.
  state <- c(model$tensors, field_tensors(model), unlist(unname(registered), recursive = FALSE))
  state <- Filter(Negate(is_undefined_tensor), state)
  if (length(state) == 0L) list() else stats::setNames(state, make.unique(names(state), "_"))
}
