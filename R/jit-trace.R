#' Record a function or a module as TorchScript
#'
#' Runs R code on example tensors and records the operators that it calls. The result runs without
#' R's interpreter, and [jit_save()] writes it for Python or C++. `jit_trace()` records a function,
#' or a module's `forward`; `jit_trace_module()` records any of a module's methods.
#'
#' A traced module shares its parameters and buffers with the original. Tracing changes neither the
#' buffers nor the examples. Positions in tensors, such as an embedding's input, still count from 1.
#'
#' @section Other sizes and values:
#' A trace gives the right result for arguments of other sizes, or an error that names the read
#' which froze it. This also holds once it is saved, in R and in Python.
#'
#' * A number from `$size()`, `$shape`, `dim()`, `$item()` and the like stays free when it goes to
#'   an operator or an index, also through `c()` and arithmetic: `x$view(c(x$size(1), -1))` works
#'   for any batch. Logging it with `cat()`, `message()` or `print()` freezes nothing.
#' * A condition, as in `if (x$size(1) > 3)` or `stopifnot()`, must come out as for the example.
#' * Any other use, such as the count of a loop, freezes the number itself.
#'
#' For branches and loops that depend on the data, use [jit_compile()], whose functions keep theirs
#' when traced code calls them.
#'
#' R's variables, tensors that are not registered, and dtypes and devices that the code reads are
#' constants. R's random numbers are an error: use [torch_rand()] and its relatives. A gradient that
#' is defined in R, with a hook or an [autograd_function()], is left out, with a warning of class
#' `torch_trace_warning`.
#'
#' @param func A function or a module. A function cannot use tensors that need gradients, other
#'   than its arguments: trace a module that holds them.
#' @param mod A module.
#' @param ... For `jit_trace()`, example arguments: tensors, `NULL`, or lists of them. For
#'   `jit_trace_module()`, a list of such arguments for each method, under the method's name.
#' @param strict If `FALSE`, the result may also hold numbers, flags and strings, as constants.
#' @param respect_mode If `TRUE`, each method is recorded in training and in evaluation mode, as
#'   `trainforward` and `evalforward` for `forward`, and the traced module's own mode chooses
#'   between them. If `FALSE`, the present mode is frozen.
#' @return A [script function or module][script_module].
#' @examplesIf torch_is_installed()
#' swish <- jit_trace(function(x) x * torch_sigmoid(x), torch_randn(3))
#' swish(torch_tensor(c(-1, 1)))
#'
#' model <- nn_sequential(nn_linear(3, 4), nn_dropout(), nn_linear(4, 1))
#' traced <- jit_trace_module(model, forward = list(torch_randn(2, 3)))
#' traced$eval()
#' traced(torch_ones(5, 3))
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
