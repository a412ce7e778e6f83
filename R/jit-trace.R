#' @rdname jit_trace
#' @export
jit_trace <- function(func, ..., strict = TRUE, respect_mode = TRUE) {
  if (inherits(func, c("nn_module", "nn_Module"))) {
    check_module(func)
    return(trace_module(func, list(forward = list(...)), strict, respect_mode))
  }
  check_function(func)
  examples <- list(...)
  check_flag(strict)
  state <- list("Function", FALSE, list(), list(), list())
  program <- .Call(ffi_script_create, state)
  with_tracer(record_method(program, "forward", func, examples, function() state, strict))
  script_function(new_script_module(program))
}

#' @rdname jit_trace
#' @export
jit_trace_module <- function(mod, ..., strict = TRUE, respect_mode = TRUE) {
  check_module(mod)
  examples <- rlang::list2(...)
  if (!rlang::is_named(examples) || anyDuplicated(names(examples)) > 0L) {
    value_error("`...` must name each method once, as in `forward = list(x)`.")
  }
  examples <- lapply(examples, function(x) if (is.list(x)) x else list(x))
  trace_module(mod, examples, strict, respect_mode)
}

trace_module <- function(module, examples, strict, respect_mode) {
  # The caller's own code must not run inside the trace.
  force(examples)
  check_flag(strict)
  check_flag(respect_mode)
  check_no_keywords(c(names(examples), unlist(lapply(module_tree(module), member_names))))
  flatten_recurrent_weights(module)
  program <- .Call(ffi_script_create, script_state(module))
  with_tracer(for (name in names(examples)) {
    # Calling the module itself also runs its hooks.
    method <- if (name == "forward") as_callable(module_object(module)) else module[[name]]
    if (!is.function(method)) value_error("The module has no method `", name, "` to trace.")
    record <- function(as, training = module$training) {
      local_unchanged_module(module)
      local_traceable_forwards(module)
      # In its present mode, a module keeps any children that were set to the other.
      if (training != module$training) module$train(training)
      record_method(program, as, method, examples[[name]], function() script_state(module), strict)
    }
    if (respect_mode) {
      record(paste0("train", name), TRUE)
      record(paste0("eval", name), FALSE)
      .Call(ffi_trace_by_mode, program, name, paste0("train", name), paste0("eval", name))
    } else {
      record(name)
    }
  })
  traced <- script_module(program, character(), script_state(module))
  privates <- function(root) lapply(module_paths(root), module_private)
  Map(function(to, from) {
    to$non_persistent_buffers_ <- from$non_persistent_buffers_
  }, privates(traced), privates(module))
  traced
}

# Inside a trace they could not do so themselves.
flatten_recurrent_weights <- function(module) {
  for (each in module_tree(module)) if (inherits(each, "nn_rnn_base")) each$flatten_parameters()
}

member_names <- function(module) {
  unlist(lapply(mget(module_registries, module_private(module)), names))
}

torchscript_keywords <- c(
  "and", "as", "assert", "break", "class", "continue", "def", "del", "elif", "else", "for",
  "global", "if", "import", "in", "is", "not", "or", "pass", "raise", "return", "while", "with",
  "Ellipsis", "False", "None", "NoneType", "True"
)

# libtorch would save these, in a file that it cannot load.
check_no_keywords <- function(names) {
  for (name in intersect(names, torchscript_keywords)) {
    value_error("`", name, "` is a keyword of TorchScript, so it cannot name a member. Rename it.")
  }
}

# A named list becomes a named tuple, unless it is a dict of tensors.
check_field_names <- function(x) {
  if (inherits(x, "jit_tuple") || !all(vapply(x, is_torch_tensor, NA))) check_no_keywords(names(x))
}

# Puts back the modes and buffers of the module and its descendants.
local_unchanged_module <- function(module, frame = parent.frame()) {
  privates <- lapply(module_tree(module), module_private)
  fields <- lapply(privates, function(private) mget(c("training_", "buffers_"), private))
  local_unchanged_values(Filter(is_dense_tensor, module_tensors(module, "buffers_")), frame)
  restore_on_exit(Map(list2env, fields, privates), frame)
}

local_unchanged_values <- function(tensors, frame) {
  values <- lapply(tensors, function(x) x$detach()$clone())
  restore_on_exit(frame = frame, Map(tensors, values, f = function(x, value) {
    if (!aten("equal", x, value)) aten("copy_", aten("detach", x), value)
  }))
}

record_method <- function(program, name, fn, examples, state, strict) {
  examples <- matched_examples(fn, copy_examples(examples))
  # Regions with autograd off are told apart by the mode.
  local_enable_grad()
  local_stand_ins()
  restore_on_exit({
    .Call(ffi_trace_abandon)
    tracer$is_on <- FALSE
  })
  .Call(ffi_trace_begin, program, examples)
  tracer$is_on <- TRUE
  result <- refusing_r_random(call_as_forward(traceable(fn), examples))
  check_trace_result(result, strict)
  .Call(ffi_trace_end, name, result, state())
}

# As `forward(x, y)` from outside the package, so that this is the call that a message names.
call_as_forward <- function(fn, examples) {
  given <- rlang::names2(examples)
  labels <- make.unique(c("forward", ifelse(nzchar(given), given, "x")))
  caller <- list2env(stats::setNames(c(list(fn), examples), labels), parent = globalenv())
  eval(as.call(stats::setNames(lapply(labels, as.name), c("", given))), caller)
}

# Copies, so that a tensor given twice is two inputs, and none is changed in place.
copy_examples <- function(x) {
  if (is.list(x)) {
    check_field_names(x)
    x[] <- lapply(x, copy_examples)
    x
  } else if (is_torch_tensor(x)) {
    aten("clone", aten("detach", x))
  } else if (!is.null(x)) {
    type_error(
      "A trace's arguments must be tensors or lists of them, not ", describe(x), ". ",
      "Use `torch_tensor()`, or fix the value inside the function."
    )
  }
}

# The examples in the order of the function's arguments, and with their names.
matched_examples <- function(fn, examples) {
  positions <- stats::setNames(as.list(seq_along(examples)), names(examples))
  call <- tryCatch(
    match.call(args(fn) %||% function(...) NULL, as.call(c(quote(fn), positions))),
    error = function(error) type_error("The examples do not fit the function's arguments.")
  )
  matched <- as.list(call)[-1L]
  stats::setNames(examples[unlist(matched)], names(matched))
}

check_trace_result <- function(x, strict) {
  if (is.list(x)) {
    check_field_names(x)
    for (item in x) check_trace_result(item, strict)
  } else if (!is_torch_tensor(x) && !is.null(x) && (strict || !is.atomic(x))) {
    type_error(
      "Traced code must return tensors or lists of them, not ", describe(x), ".",
      if (is.atomic(x)) " To keep that as a constant, use `strict = FALSE`."
    )
  }
}

with_tracer <- function(code) {
  if (tracer$is_on) runtime_error("A trace is already running. Finish it before the next.")
  tracer$gradients <- NULL
  code
  if (length(tracer$gradients) > 0L) {
    raise_warning(
      "The trace leaves out the gradient that is defined in R for ",
      toString(utils::head(tracer$gradients, 5L)), ". See `?jit_trace`.",
      class = "torch_trace_warning"
    )
  }
}

# Called from C.
note_gradient <- function() {
  tracer$gradients <- union(tracer$gradients, current_place())
  NULL
}

refusing_r_random <- function(code) {
  before <- r_random_state()
  force(code)
  if (!identical(r_random_state(), before)) {
    value_error(
      "The traced code draws R's random numbers, as `runif()` and `sample()` do, and a trace ",
      "would repeat that one draw. Use `torch_rand()`, `torch_randperm()` or their relatives, or ",
      "draw before the trace."
    )
  }
  code
}
