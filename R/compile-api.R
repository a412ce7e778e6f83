#' Compile a function or a module
#'
#' `torch_compile()` makes tensor code faster without changing its results. The first call runs as
#' usual while its operators are recorded. Later calls replay them in one step, with no R code in
#' between. On a GPU they replay as a CUDA graph.
#'
#' The gain is greatest where tensors are small, so that R takes longer than the arithmetic. A
#' function may be a whole training step, with `$zero_grad()`, `$backward()`, clipping, and the
#' `$step()` of an optimizer, a scheduler or a gradient scaler.
#'
#' @section What takes effect:
#' Before each replay, the call is compared with the recorded one. It is recorded again if any of
#' these differs:
#'
#' * the shape, strides, dtype, device or `requires_grad` of a tensor;
#' * an argument that is not a tensor;
#' * a variable, a function, an option or a field of an object that the code names;
#' * a mode, such as `$eval()`, [with_no_grad()] or [with_autocast()].
#'
#' Other values in the tensors need no new recording. Nor do other tensors of the same kind, such
#' as a replaced parameter, or a new learning rate of a built-in optimizer. torch's random numbers
#' are drawn afresh, bad indices are still errors, and the results are yours to keep.
#'
#' The last 16 recordings are kept. If calls keep differing, they run eagerly until that stops, and
#' a message names what differs. Pass a number that changes at each call as a tensor.
#'
#' @section What runs eagerly:
#' Some code cannot be replayed. It then runs as if it were not compiled, and one message of class
#' `torch_compile_message` says where and why. That happens if it:
#'
#' * uses a tensor's values in R, as in `if (loss$item() > 1)`. [optim_lbfgs()] does that, and so
#'   does drawing from a few distributions, such as [distr_beta()];
#' * makes a tensor whose shape depends on values, as `x[x > 0]` does;
#' * draws R's random numbers or sets a seed, or uses [autograd_checkpoint()];
#' * prints, warns or gives a message;
#' * assigns outside itself, unless it only replaces a tensor by another or sets a flag, as
#'   `$train()` does;
#' * names a function that reaches files, graphics, the clock, compiled code or variables by a
#'   computed name, such as `saveRDS()`, `plot()`, `Sys.time()`, `.Call()`, `get()` or `eval()`;
#' * returns an object that it has made, such as a distribution. It may return tensors, vectors,
#'   `x$item()`, `as.numeric(x)` and `as_array(x)`, also in lists;
#' * uses sparse or named tensors, TorchScript, or devices other than the CPU and CUDA.
#'
#' `options(torch.compile = FALSE)` turns all replays off, which helps in debugging. They are also
#' off inside [with_detect_anomaly()] and [jit_trace()].
#'
#' @section What it assumes:
#' * The variables that matter are those that the code names, and those that its functions and
#'   methods name in turn. A function whose name is computed is found only if each word of that
#'   name stands in a string, as in `do.call(paste0("loss_", kind), ...)`.
#' * The other functions of R's own packages, and those of R6, rlang, magrittr, purrr, withr,
#'   zeallot, glue, vctrs, tibble, bit64, cli and checkmate, give the same result for the same
#'   arguments.
#' * No R vector is changed in place by compiled code of another package.
#' * Arguments are values. All that are given are computed before the call, and `substitute()`
#'   does not see their code.
#'
#' On the CPU a replay gives the same bits as an eager call. The exception is a backward pass that
#' begins outside a compiled part: it may add its terms in another order.
#'
#' To autograd, a compiled part is one operation. So its results have no derivative by one another.
#' With `create_graph`, its backward pass computes the part again, eagerly. That is an error if the
#' part uses an [autograd_function()]. To make a gradient penalty fast, compile the whole step.
#'
#' @param f A function, a module, or a generator from [nn_module()].
#' @return For a function, another with the same arguments.
#'
#'   A module is changed in place and returned, as by `$to()`. Its calls and their backward passes
#'   are then replayed, and `$forward()` stays eager. It can be saved, cloned and trained as before.
#'
#'   For a generator, one whose modules are compiled. That is the form to give to luz.
#' @examplesIf torch_is_installed()
#' model <- nn_sequential(nn_linear(4, 16), nn_relu(), nn_linear(16, 1))
#' optimizer <- optim_adam(model$parameters, lr = 0.01)
#' step <- torch_compile(function(x, y) {
#'   optimizer$zero_grad()
#'   loss <- nnf_mse_loss(model(x), y)
#'   loss$backward()
#'   optimizer$step()
#'   loss$item()
#' })
#' x <- torch_randn(32, 4)
#' y <- x$sum(2, keepdim = TRUE)
#' for (i in 1:200) loss <- step(x, y)
#' loss
#'
#' # A log density and its gradient.
#' density <- torch_compile(function(theta) {
#'   value <- -((x - theta)^2)$sum() / 2
#'   list(value = value$item(), gradient = as.numeric(autograd_grad(value, theta)[[1]]))
#' })
#' density(torch_zeros(4, requires_grad = TRUE))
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
