# Running and tracing a model for export, and leaving it as it was.

model_scope <- "<model>"

# Puts the modules in evaluation mode until `frame` exits, and has each label the nodes that it
# records. Gives a function that describes such a label.
local_exported_model <- function(model, frame = parent.frame()) {
  layers <- list()
  running <- model_scope
  enter <- function(scopes) {
    running <<- scopes
    if (tracer$is_on) .Call(ffi_trace_scope_set, scopes[[1L]])
    NULL
  }
  leave <- function(scope) enter(running[-seq_len(match(scope, running))])
  scopes_by_object <- utils::hashtab("address")
  label <- function(layer, scope) {
    hooks <- module_private(layer)$forward_hooks_
    restore_on_exit(set_hooks(layer, hooks), frame)
    # With a class, the tracer takes them as they are.
    hook <- function(fn) list(structure(fn, class = "function"))
    labelled <- hooks %||% no_hooks()
    labelled$before <- c(hook(function(...) enter(c(scope, running))), labelled$before)
    labelled$after <- c(labelled$after, hook(function(...) leave(scope)))
    set_hooks(layer, labelled)
    utils::sethash(scopes_by_object, module_object(layer), scope)
  }
  # A method that is called by its name runs no hooks.
  restore_on_exit(tracer$labelled <- NULL, frame)
  tracer$labelled <- function(method) {
    scope <- utils::gethash(scopes_by_object, environment(method)$self, running[[1L]])
    if (scope == running[[1L]]) {
      return(traceable(method))
    }
    function(...) {
      # The arguments are the caller's work.
      list(...)
      enter(c(scope, running))
      on.exit(leave(scope))
      traceable(method)(...)
    }
  }
  Map(model$modules, names(model$modules), f = function(root, name) {
    local_unchanged_module(root, frame)
    root$eval()
    flatten_recurrent_weights(root)
    tree <- module_tree(root)
    scopes <- sub("^$", model_scope, dotted(name, names(tree)))
    Map(label, tree, scopes)
    layers[scopes] <<- lapply(tree, function(layer) list(modules = list(layer, root), name = name))
  })
  if (model$is_luz) local_luz_prediction(model$modules[[1L]], frame)
  function(scope) {
    layer <- layers[[sub("^$", model_scope, scope)]]
    if (is.null(layer)) {
      return("the function")
    }
    text <- describe_layer(unique(lapply(layer$modules, module_object))) %||% "the module"
    paste0(text, if (nzchar(layer$name)) paste0(" (from `", layer$name, "`)"))
  }
}

# luz gives a module's methods the variable `ctx`, which they may ask whether it is training.
local_luz_prediction <- function(network, frame) {
  lapply(method_homes(module_object(network)), function(home) {
    before <- home$ctx
    restore_on_exit(home$ctx <- before, frame)
    home$ctx <- list(training = FALSE, model = network)
  })
}

# Puts back what a call may change: fields, buffers, and the values of tensors that are no weights.
local_unchanged_model <- function(model, frame = parent.frame()) {
  for (root in model$modules) local_unchanged_module(root, frame)
  objects <- lapply(unlist(lapply(model$modules, module_tree)), module_object)
  fields <- lapply(objects, plain_bindings)
  is_plain <- function(x) !is_undefined_tensor(x) && is_dense_tensor(x) && !x$requires_grad
  local_unchanged_values(Filter(is_plain, c(model$tensors, field_tensors(model))), frame)
  restore_on_exit(frame = frame, Map(objects, fields, f = function(object, before) {
    now <- plain_bindings(object)
    rm(list = setdiff(names(now), names(before)), envir = object)
    are_same <- mapply(is_same_object, before, now[names(before)])
    list2env(before[!are_same], object)
  }))
}

# Gives the model's results as a named list of tensors.
run_on_inputs <- function(model, arguments, inputs) {
  onnx_outputs(call_as_forward(traceable(model$fn), with_inputs(arguments, inputs)))
}

trace_for_onnx <- function(model, state, arguments, inputs) {
  local_unchanged_model(model)
  as_module <- function(tensors) list("Function", FALSE, list(), tensors, list())
  after <- function() {
    now <- onnx_state(model)
    kept <- intersect(names(state), names(now))
    as_module(replace(state, kept, now[kept]))
  }
  program <- .Call(ffi_script_create, as_module(state))
  run <- function(...) unname(run_on_inputs(model, arguments, list(...)))
  # A file has no gradients to leave out.
  suppressWarnings(
    with_tracer(record_method(program, "forward", run, unname(inputs), after, strict = TRUE)),
    classes = "torch_trace_warning"
  )
  program
}
