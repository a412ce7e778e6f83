#' A differentiable function written in R
#'
#' @param forward A function of `ctx` and the inputs. It runs with autograd off, and gives a tensor
#'   or a list of them.
#' @param backward A function of `ctx` and one gradient for each tensor that `forward` gave. It
#'   gives a list of gradients, named after the arguments of `forward`.
#' @section The context:
#' `forward` may call `ctx$save_for_backward(...)` with tensors or other values, which `backward`
#' finds in the list `ctx$saved_variables`. It must name an input that it changed in place with
#' `ctx$mark_dirty()`, and may name outputs with `ctx$mark_non_differentiable()`.
#' `ctx$needs_input_grad` is a list of flags by argument.
#' @return A function with the arguments of `forward`, less `ctx`.
#' @examplesIf torch_is_installed()
#' cube <- autograd_function(
#'   forward = function(ctx, x) {
#'     ctx$save_for_backward(x = x)
#'     x^3
#'   },
#'   backward = function(ctx, grad) list(x = 3 * ctx$saved_variables$x^2 * grad)
#' )
#' x <- torch_tensor(2, requires_grad = TRUE)
#' autograd_grad(cube(x), x)
#' @export
autograd_function <- function(forward, backward) {
  check_function(backward)
  if (length(formals(check_function(forward))) == 0L) {
    value_error("`forward` must take `ctx` as its first argument, then the inputs.")
  }
  definition <- list2env(list(.forward = forward, .backward = backward), parent = package_env)
  entry_stub("autograd_function$apply", formals(forward)[-1L], definition)
}

entry_point("autograd_function$apply", function() apply_function(environment()))

apply_function <- function(frame) {
  definition <- parent.env(frame)
  names <- names(formals(definition$.forward))[-1L]
  forwarded <- given_arguments(names, frame)
  arguments <- eval(as.call(c(list, forwarded)), frame)
  is_input <- vapply(arguments, is_torch_tensor, NA)
  needs <- lapply(arguments, function(x) is_torch_tensor(x) && x$requires_grad)
  needs[setdiff(names, c(names(needs), "..."))] <- FALSE

  notes <- new.env(parent = emptyenv())
  ctx <- function_context(notes, needs)
  result <- with_no_grad(eval(as.call(c(definition$.forward, ctx, forwarded)), frame))

  outputs <- if (is.list(result)) result else list(result)
  is_output <- vapply(outputs, is_torch_tensor, NA)
  if (!any(is_output)) {
    type_error("`forward` must give a tensor or a list of tensors, not ", describe(result), ".")
  }
  # The graph keeps the tensors. Were the context to keep them too, neither could be freed.
  noted <- as.list(notes)
  rm(list = names(noted), envir = notes)
  saved <- as.list(noted$saved)
  is_saved <- vapply(saved, is_torch_tensor, NA)
  callback <- backward_callback(
    definition$.backward, ctx, replace(saved, is_saved, list(NULL)), is_saved, is_input
  )
  outputs[is_output] <- .Call(
    ffi_function_record, arguments[is_input], outputs[is_output], saved[is_saved], noted$dirty,
    noted$non_differentiable, callback
  )
  if (is.list(result)) outputs else outputs[[1L]]
}

function_context <- function(notes, needs_input_grad) {
  force(notes)
  note <- function(name, value) invisible(assign(name, value, envir = notes))
  list2env(parent = emptyenv(), list(
    needs_input_grad = needs_input_grad,
    save_for_backward = function(...) note("saved", list(...)),
    mark_dirty = function(...) note("dirty", unlist(list(...))),
    mark_non_differentiable = function(...) note("non_differentiable", unlist(list(...)))
  ))
}

backward_callback <- function(backward, ctx, saved, is_saved, is_input) {
  # Unforced arguments would keep the forward pass's frame alive.
  list(backward, ctx, saved, is_saved, is_input)
  function(tensors) {
    is_gradient <- seq_along(tensors) <= length(tensors) - sum(is_saved)
    ctx$saved_variables <- replace(saved, is_saved, tensors[!is_gradient])
    on.exit(ctx$saved_variables <- NULL)
    as_callback({
      gradients <- do.call(function(...) backward(ctx, ...), tensors[is_gradient])
      input_gradients(gradients, is_input, ctx$needs_input_grad)
    })
  }
}

# One gradient or NULL for each tensor argument, from what `backward` gave.
input_gradients <- function(gradients, is_input, needs) {
  if (is_torch_tensor(gradients)) gradients <- list(gradients)
  if (!is.list(gradients)) {
    type_error("`backward` must give a named list of gradients, not ", describe(gradients), ".")
  }
  needed <- unlist(needs[seq_along(is_input)])[is_input]
  if (is.null(names(gradients))) {
    if (length(gradients) == length(is_input)) gradients <- gradients[is_input]
    if (length(gradients) != sum(is_input)) {
      value_error("`backward` must name its gradients, or give one for each tensor argument.")
    }
  } else {
    inputs <- rlang::names2(is_input)[is_input]
    unknown <- setdiff(names(gradients), names(needs))
    if (length(unknown) > 0L && !all(inputs[needed] %in% names(gradients))) {
      value_error(
        "`backward` gave a gradient for `", unknown[[1L]], "`, which is not an argument of ",
        "`forward`. Use the names ", toString(inputs), "."
      )
    }
    gradients <- gradients[inputs]
  }
  replace(gradients, !needed, list(NULL))
}
