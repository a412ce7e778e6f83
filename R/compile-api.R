#' @rdname torch_compile
#' @export
torch_compile <- function(f) {
  if (inherits(f, "nn_module_generator")) {
    return(compiled_generator(f))
  }
  if (is_nn_module(f)) {
    return(compile_module(f))
  }
  if (!is.function(f)) wrong_type(f, "f", "a function, a module or a module's generator")
  if (inherits(f, "torch_compiled_function")) {
    return(f)
  }
  if (is.primitive(f)) f <- rlang::as_closure(f)
  home <- list2env(list(.function = f, replays_ = FALSE), parent = package_env)
  compiled <- entry_stub("torch_compile$call", formals(f), home)
  structure(compiled, class = c("torch_compiled_function", "function"))
}

#' @export
print.torch_compiled_function <- function(x, ...) {
  cat("Compiled from:\n")
  print(environment(x)$.function)
  invisible(x)
}

# A compiled module's calls go the way of those with hooks. `replays_` marks it.
compiled_hooks <- function() replace(no_hooks(), "run", list(run_compiled_module))

compile_module <- function(module) {
  private <- module_private(module)
  private$replays_ <- private$replays_ %||% FALSE
  hooks <- private$forward_hooks_ %||% no_hooks()
  set_hooks(module, replace(hooks, "run", list(run_compiled_module)))
  as_callable(module)
}

compiled_generator <- function(generator) {
  class <- attr(generator, "module")
  private <- list(forward_hooks_ = compiled_hooks(), replays_ = FALSE)
  define_module(NULL, class, list(), private, parent_env = class$parent_env)
}

entry_point("torch_compile$call", function() call_compiled_function(environment()))

call_compiled_function <- function(frame) {
  home <- parent.env(frame)
  replayed <- .Call(ffi_replay, home, home$.function, frame)
  if (is.list(replayed)) {
    return(if (replayed[[2L]]) replayed[[1L]] else invisible(replayed[[1L]]))
  }
  call <- as.call(c(quote(.function), given_arguments(names(formals(home$.function)), frame)))
  # So that parent.frame() leads the function to its caller's variables.
  frame$.function <- traceable(home$.function)
  parent.env(frame) <- parent.frame(2L)
  run_unreplayed(replayed, home, home$.function, frame, function() eval(call, frame))
}

run_compiled_module <- entry_point("nn_module$run_compiled", function(module, frame) {
  call_compiled_module(module, frame)
})

call_compiled_module <- function(module, frame) {
  private <- module_private(module)
  replayed <- .Call(ffi_replay, private, module, frame)
  if (is.list(replayed)) {
    return(replayed[[1L]])
  }
  run_unreplayed(replayed, private, module, frame, function() run_hooks(module, frame))
}
