#' Run a function at each call of a module
#'
#' @description
#' A hook is a function of yours that runs whenever a module is called. It lets you see or change
#' what goes in and out of a layer, without editing the model.
#'
#' * `nn_register_forward_hook()` adds a hook that is called as `hook(module, input, output)`, after
#'   `forward`.
#' * `nn_register_forward_pre_hook()` adds one that is called as `hook(module, input)`, before
#'   `forward`.
#' * `nn_remove_forward_hooks()` removes all the hooks of both kinds.
#'
#' `input` is a list of the arguments that the module was given, named as in `forward`. `output` is
#' what `forward` returned. Several hooks run in the order in which they were added. Calling
#' `module$forward()` directly skips the module's hooks.
#'
#' @section Changing the input or the output:
#' What a hook returns replaces the output. If a pre-hook returns a list, that replaces all the
#' arguments. Any other value replaces the first argument.
#'
#' **`NULL` or an invisible value changes nothing.** So a hook that only watches may end with an
#' assignment, such as `seen$features <- output`. A last line that could be meant either way is an
#' error, such as `output <- output * 2` or `total$add_(output)`. End such a hook with `output` or
#' with `NULL`, to say which you mean.
#'
#' @section Copying and saving:
#' Hooks are cloned and saved with their module, along with the variables that they can see. Let a
#' hook reach the module through its first argument. In a copy, that argument is the copy.
#'
#' @param module A module.
#' @param hook A function that takes the arguments shown above, in that order.
#' @param prepend Whether to run `hook` before the hooks that the module already has.
#' @param recursive Whether to remove the hooks of the module's descendants too.
#' @return The two functions that add a hook return a handle, invisibly. Its method `$remove()`
#'   takes that hook away. `nn_remove_forward_hooks()` returns the module, invisibly.
#' @examplesIf torch_is_installed()
#' net <- nn_sequential(nn_linear(4, 3), nn_relu(), nn_linear(3, 1))
#'
#' # Keep what the second layer gives
#' seen <- new.env()
#' handle <- nn_register_forward_hook(net[[2]], function(module, input, output) {
#'   seen$features <- output$detach()
#' })
#' prediction <- net(torch_randn(2, 4))
#' seen$features
#' handle$remove()
#'
#' # Negate the input of a layer
#' relu <- nn_relu()
#' nn_register_forward_pre_hook(relu, function(module, input) -input[[1]])
#' relu(torch_tensor(c(-1, 2)))
#'
#' nn_remove_forward_hooks(relu)
#' relu(torch_tensor(c(-1, 2)))
#' @seealso [nn_register_full_backward_hook()] for gradients, and
#'   [nn_register_state_dict_pre_hook()] for saving and loading.
#' @concept modules
#' @export
nn_register_forward_hook <- function(module, hook, prepend = FALSE) {
  add_hook(module, "after", check_hook(hook, c("module", "input", "output")), prepend)
}

#' @rdname nn_register_forward_hook
#' @export
nn_register_forward_pre_hook <- function(module, hook, prepend = FALSE) {
  add_hook(module, "before", check_hook(hook, c("module", "input")), prepend)
}

#' @rdname nn_register_forward_hook
#' @export
nn_remove_forward_hooks <- function(module, recursive = TRUE) {
  check_module(module)
  for (each in if (check_flag(recursive)) module_tree(module) else list(module)) {
    if (!is.null(module_private(each)$forward_hooks_)) set_hooks(each, NULL)
  }
  invisible(module)
}

check_hook <- function(hook, arguments) {
  formals <- names(formals(args(check_function(hook))))
  if (length(formals) < length(arguments) && !"..." %in% formals) {
    value_error("`hook` must take the arguments ", toString(arguments), ", in that order.")
  }
  hook
}

# `forward_hooks_` is a saved format: NULL without hooks, else `run` and the lists `before` and
# `after`, whose names are the hooks' ids.
add_hook <- function(module, when, hook, prepend) {
  private <- module_private(check_module(module))
  hooks <- private$forward_hooks_ %||% no_hooks()
  hooks[[when]] <- with_hook(private, hooks[[when]], hook, prepend)
  set_hooks(module, hooks)
  newest_hook_handle(module)
}

# `other_hooks_` is saved too. It has such a list for each kind of backward or state-dict hook.
add_other_hook <- function(module, when, hook, prepend = FALSE) {
  private <- module_private(check_module(module))
  private$other_hooks_[[when]] <- with_hook(private, private$other_hooks_[[when]], hook, prepend)
  set_hooks(module, private$forward_hooks_)
  newest_hook_handle(module)
}

with_hook <- function(private, hooks, hook, prepend) {
  check_flag(prepend)
  added <- list(hook)
  private$last_hook_id_ <- (private$last_hook_id_ %||% 0L) + 1L
  names(added) <- private$last_hook_id_
  if (prepend) c(added, hooks) else c(hooks, added)
}

newest_hook_handle <- function(module) {
  id <- as.character(module_private(module)$last_hook_id_)
  invisible(structure(list(module = module_object(module), id = id), class = "torch_module_hook"))
}

has_backward_hooks <- function(private) {
  length(private$other_hooks_$before_backward) + length(private$other_hooks_$after_backward) > 0L
}

# With these, a call of the module still goes through run_hooks(), and so to `forward` itself.
no_hooks <- function() list(run = run_hooks, before = list(), after = list())

remove_hook <- function(module, id) {
  private <- module_private(module)
  for (when in names(private$other_hooks_)) private$other_hooks_[[when]][[id]] <- NULL
  hooks <- private$forward_hooks_
  hooks$before[[id]] <- NULL
  hooks$after[[id]] <- NULL
  set_hooks(module, if (length(hooks$before) + length(hooks$after) > 0L) hooks)
}

# `.has_hooks` lies beside `self`, where a method finds it much faster than a field.
set_hooks <- function(module, hooks) {
  private <- module_private(module)
  # A compiled module keeps its own way to run.
  if (is.null(hooks) && !is.null(private$replays_)) {
    hooks <- replace(no_hooks(), "run", private$forward_hooks_["run"])
  }
  if (is.null(hooks) && has_backward_hooks(private)) hooks <- no_hooks()
  private$forward_hooks_ <- hooks
  for (home in method_homes(module_object(module))) home$.has_hooks <- !is.null(hooks)
}

# The environments that an R6 object's methods close over, one for each class in its ancestry.
method_homes <- function(object) {
  home <- .subset2(object, ".__enclos_env__")
  if (!is.null(home)) c(list(home), method_homes(home$super))
}

#' @export
`$.torch_module_hook` <- function(x, name) {
  if (name == "remove") function() remove_hook(x[["module"]], x[["id"]])
}

#' @export
print.torch_module_hook <- function(x, ...) {
  cat("A hook of <", class(x[["module"]])[[1L]], ">. `$remove()` takes it away.\n", sep = "")
  invisible(x)
}

# Users and parents hold copies of `forward`, which a new hook could not reach. So each copy asks
# for the hooks itself, in code that is saved with it.
with_hook_check <- function(object) {
  forward <- .subset2(object, "forward")
  if (!is.function(forward)) wrong_type(forward, "forward", "a function")
  if (is.primitive(forward)) forward <- rlang::as_closure(forward)
  formals <- formals(forward)
  home <- environment(forward)
  private <- module_private(object)
  is_method <- any(vapply(method_homes(object), identical, NA, home))
  if (is_method && !"private" %in% names(formals)) {
    home$.has_hooks <- !is.null(private$forward_hooks_)
    check <- quote(.has_hooks)
    private <- quote(private)
  } else {
    check <- substitute(!is.null(private$forward_hooks_))
  }
  run <- substitute(private$forward_hooks_$run(sys.function(), environment()))
  as.function.default(c(formals, call("if", check, run, body(forward))), home)
}

# debug() marks `forward`, and not the copies of it that are the module. So when debug() asks for
# `forward`, the module starts to call that. Called from C.
follow_debugger <- function(object) {
  # Between the two are the frames of `$` and of its method.
  asker <- sys.function(max(sys.nframe() - 3L, 1L))
  is_debugger <- identical(asker, debug) || identical(asker, debugonce)
  private <- module_private(object)
  if (is_debugger && is.null(private$forward_hooks_)) {
    set_hooks(object, replace(no_hooks(), "run", list(run_while_debugged)))
  }
}

run_while_debugged <- entry_point("nn_module$run_while_debugged", function(module, frame) {
  if (!isdebugged(module_method(module, "forward"))) on.exit(remove_hook(module, ""))
  run_hooks(module, frame)
})

run_hooks <- entry_point("nn_module$run_hooks", function(module, frame) {
  hooks <- module_private(module)$forward_hooks_
  input <- eval(as.call(c(list, given_arguments(names(formals(module)), frame))), frame)
  for (hook in hooks$before) {
    changed <- value_from_hook(hook, traceable(hook)(module, input), "input")
    if (is.list(changed) && !is.object(changed)) {
      if (is.null(names(changed)) && length(changed) == length(input)) {
        names(changed) <- names(input)
      }
      input <- changed
    } else if (!is.null(changed)) {
      input[[1L]] <- changed
    }
  }
  forward <- traceable(module_method(module, "forward"))
  output <- if (has_backward_hooks(module_private(module)) && .Call(ffi_setting_get, "grad_mode")) {
    call_with_backward_hooks(module, forward, input)
  } else {
    call_with(forward, input)
  }
  for (hook in hooks$after) {
    output <- value_from_hook(hook, traceable(hook)(module, input, output), "output") %||% output
  }
  output
})
