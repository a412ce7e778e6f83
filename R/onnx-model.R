# What `onnx_export()` is given, as one function of tensors, and its trace.

# Gives the function `fn`, and the `modules` and `tensors` that it uses, by name.
onnx_model <- function(model) {
  if (inherits(model, "luz_module_fitted")) {
    network <- model$model
    # As luz's predict() does, which passes a list as one argument.
    fn <- if (is.null(network$predict)) network else network$predict
    return(list(fn = fn, modules = list(network), takes_one_argument = TRUE))
  }
  if (inherits(model, c("nn_module", "nn_Module"))) {
    return(list(fn = as_callable(module_object(check_module(model))), modules = list(model)))
  }
  if (!is.function(model)) wrong_type(model, "model", "a module, a function or a luz fit")
  c(list(fn = model), objects_of_function(model))
}

# The modules and tensors that a function's code names, also through the user's other functions.
objects_of_function <- function(fn) {
  found <- list(modules = list(), tensors = list())
  seen <- utils::hashtab("address")
  visit <- function(x, name) {
    if (is.atomic(x) || utils::gethash(seen, x, FALSE)) return()
    utils::sethash(seen, x, TRUE)
    if (is_nn_module(x)) {
      found$modules <<- c(found$modules, stats::setNames(list(x), name))
    } else if (is_torch_tensor(x)) {
      found$tensors <<- c(found$tensors, stats::setNames(list(x), name))
    } else if (typeof(x) == "closure") {
      visit_code(x)
    } else if (is.list(x)) {
      items <- unclass(x)
      labels <- ifelse(nzchar(rlang::names2(items)), rlang::names2(items), seq_along(items))
      for (i in which(!vapply(items, is.atomic, NA))) visit(items[[i]], paste0(name, ".", labels[[i]]))
    }
  }
  visit_code <- function(x) {
    home <- environment(x)
    if (inherits(x, "script_function")) {
      visit(home$.module, "script")
    } else if (exists("self", home, inherits = FALSE)) {
      visit(home$self, "model")
    }
    if (isNamespace(home) && !identical(x, fn) || is_entry_stub(x)) return()
    code <- read_code(formals(x), body(x))
    for (path in c(code$paths, as.list(code$called))) {
      value <- home
      for (i in seq_along(path)) {
        if (is_nn_module(value) || !is.environment(value) && !is.list(value)) break
        value <- or_null(if (i == 1L) get0(path[[i]], home) else value[[path[[i]]]])
        name <- paste(path[seq_len(i)], collapse = ".")
      }
      if (!is.null(value)) visit(value, name)
    }
  }
  visit(fn, "")
  found
}

# Every weight and buffer, under a name of its own.
onnx_state <- function(model) {
  of_module <- function(x) c(module_tensors(x, "parameters_"), module_tensors(x, "buffers_"))
  groups <- lapply(model$modules, of_module)
  state <- c(if (is.null(names(groups))) unlist(groups, FALSE) else join_dotted(groups), model$tensors)
  state <- Filter(Negate(is_undefined_tensor), state)
  if (length(state) == 0L) list() else stats::setNames(state, make.unique(names(state), "_"))
}

# Puts the modules in evaluation mode for a while, and has each label the nodes that it records.
# Gives a function that describes such a label.
local_exported_modules <- function(modules, frame = parent.frame()) {
  layers <- list()
  running <- "<model>"
  enter <- function(scopes) {
    running <<- scopes
    if (tracer$is_on) .Call(ffi_trace_scope_set, scopes[[1L]])
    NULL
  }
  label <- function(layer, scope) {
    hooks <- module_private(layer)$forward_hooks_
    restore_on_exit(set_hooks(layer, hooks), frame)
    labelled <- hooks %||% no_hooks()
    labelled$before <- c(list(function(...) enter(c(scope, running))), labelled$before)
    labelled$after <- c(labelled$after, list(function(...) enter(running[-seq_len(match(scope, running))])))
    set_hooks(layer, labelled)
  }
  Map(modules, rlang::names2(modules), f = function(root, name) {
    local_unchanged_module(root, frame)
    root$eval()
    flatten_recurrent_weights(root)
    tree <- module_tree(root)
    scopes <- paste0(name, ifelse(nzchar(name) & nzchar(names(tree)), ".", ""), names(tree))
    scopes[!nzchar(scopes)] <- "<model>"
    Map(label, tree, scopes)
    layers[scopes] <<- lapply(tree, function(layer) list(modules = list(layer, root), name = name))
  })
  function(scope) {
    layer <- layers[[if (nzchar(scope)) scope else "<model>"]]
    if (is.null(layer)) {
      return("the function")
    }
    text <- describe_layer(unique(lapply(layer$modules, module_object))) %||% "the module"
    paste0(text, if (nzchar(layer$name)) paste0(" (from `", layer$name, "`)"))
  }
}

# ---- Arguments and results ----

# The tensors within lists, named by the way to each.
named_tensors <- function(x, name) {
  if (is_torch_tensor(x)) {
    return(stats::setNames(list(x), name))
  }
  if (!is.list(x)) {
    return(list())
  }
  inner <- ifelse(nzchar(rlang::names2(x)), rlang::names2(x), seq_along(x))
  labels <- if (nzchar(name)) paste0(name, "_", inner) else inner
  c(list(), unlist(unname(Map(named_tensors, x, labels)), recursive = FALSE))
}

# `x` with `tensors` in the place of its own.
with_inputs <- function(x, tensors) {
  used <- 0L
  replaced <- function(x) {
    if (is_torch_tensor(x)) {
      tensors[[used <<- used + 1L]]
    } else if (is.list(x)) {
      x[] <- lapply(x, replaced)
      x
    } else {
      x
    }
  }
  replaced(x)
}

# The example as a list of arguments, with its arrays as tensors on `device`.
onnx_arguments <- function(example, model, device) {
  converted <- function(x) {
    if (is.data.frame(x)) {
      type_error("`example` holds a data frame. Convert it with `as.matrix()` or `torch_tensor()`.")
    }
    if (is.array(x)) x <- torch_tensor(x)
    if (is_torch_tensor(x)) {
      misfit <- if (is_undefined_tensor(x)) "an undefined tensor" else onnx_misfit(x)
      if (!is.null(misfit)) type_error("`example` holds ", misfit, ", which ONNX cannot take. Convert it.")
      x <- x$detach()$to(device = device %||% x$device)
    } else if (is.list(x)) {
      x[] <- lapply(x, converted)
    } else if (is.environment(x)) {
      wrong_type(x, "example", "made of tensors, lists and plain values")
    }
    x
  }
  arguments <- converted(example)
  if (!is.list(arguments) || isTRUE(model$takes_one_argument)) list(arguments) else arguments
}

# By the names of the function's arguments, where it has any.
onnx_inputs <- function(fn, arguments) {
  positions <- stats::setNames(as.list(seq_along(arguments)), names(arguments))
  matched <- unlist(matched_examples(fn, positions))
  labels <- character(length(arguments))
  labels[matched] <- rlang::names2(matched)
  is_unnamed <- !nzchar(labels)
  labels[is_unnamed] <- if (length(arguments) == 1L) "input" else paste0("input_", which(is_unnamed))
  inputs <- named_tensors(stats::setNames(arguments, labels), "")
  if (length(inputs) == 0L) {
    type_error("`example` must hold a tensor or a matrix. Use `torch_tensor()` on a vector.")
  }
  inputs
}

onnx_outputs <- function(result) {
  check_trace_result(result, strict = FALSE)
  if (is.list(result) && !is.null(names(result))) {
    is_unnamed <- !nzchar(names(result))
    names(result)[is_unnamed] <- paste0("output_", which(is_unnamed))
  }
  outputs <- named_tensors(result, if (is.list(result) && !is.null(names(result))) "" else "output")
  if (length(outputs) == 0L) type_error("`model` must return a tensor, or a list of them, not ", describe(result), ".")
  outputs
}

# Gives the trace of `run`, which takes and gives lists of tensors.
trace_for_onnx <- function(run, inputs, model) {
  state <- function() list("Function", FALSE, list(), onnx_state(model), list())
  program <- .Call(ffi_script_create, state())
  # A file has no gradients to leave out.
  suppressWarnings(classes = "torch_trace_warning", with_tracer(
    record_method(program, "forward", function(...) unname(run(list(...))), unname(inputs), state, TRUE)
  ))
  program
}
