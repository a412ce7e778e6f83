#' Write a function with its own derivative
#'
#' `autograd_function()` makes a differentiable function from two R functions. `forward` computes
#' the result, and `backward` computes the gradients. Use it when autograd cannot follow the
#' computation, as when it is done in base R, or when you know a better formula for the derivative.
#'
#' `backward` applies the chain rule. It is given the gradient of the loss by the result, and
#' returns the gradient of the loss by each input. For an elementwise function, that is the given
#' gradient times the function's slope.
#'
#' @param forward A function. Its first argument is the context `ctx`, and the others are the
#'   inputs. It runs with autograd off. It returns a tensor, or a list that holds tensors.
#' @param backward A function of `ctx` and the gradient of the result. It returns a list of
#'   gradients, named after the arguments of `forward`. Each has the shape of its input.
#' @section The context:
#' `ctx` carries values from `forward` to `backward`.
#'
#' * `ctx$save_for_backward(...)` stores tensors or other values. Call it once, in `forward`.
#' * `ctx$saved_variables` is the list of those values, for `backward` to read.
#' * `ctx$needs_input_grad` is a named list with `TRUE` for each argument that needs a gradient. For
#'   an argument that is a list, it tells whether any tensor in it does.
#' * `ctx$mark_dirty(...)` declares the inputs that `forward` has changed in place. You must call it
#'   if there are any.
#' * `ctx$mark_non_differentiable(...)` declares the results that have no gradient, such as
#'   positions.
#' @section Lists:
#' Arguments and results may be lists, nested to any depth. The gradient of a list is a list of the
#' same form. Its items are matched by name, or else by position. `NULL` stands for no gradient.
#'
#' When `forward` returns a list, `backward` takes one argument after `ctx` for each item that holds
#' tensors. If there are several such items, it may instead take one argument, which is the list of
#' their gradients.
#' @return A function with the arguments of `forward`, without `ctx`. It returns what `forward`
#'   returns.
#' @examplesIf torch_is_installed()
#' cube <- autograd_function(
#'   forward = function(ctx, x) {
#'     ctx$save_for_backward(x = x)
#'     x^3
#'   },
#'   backward = function(ctx, grad) list(x = grad * 3 * ctx$saved_variables$x^2)
#' )
#' x <- torch_tensor(c(1, 2), requires_grad = TRUE)
#' sum(cube(x))$backward()
#' x$grad
#'
#' # Round, but let the gradient through as if nothing had happened
#' straight_through <- autograd_function(
#'   forward = function(ctx, x) x$round(),
#'   backward = function(ctx, grad) list(x = grad)
#' )
#' autograd_grad(sum(straight_through(x)), x)[[1]]
#' @seealso [autograd_gradcheck()] to test your derivative.
#' @concept autograd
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
  needs <- gradient_needs(arguments)
  flags <- lapply(needs, function(need) any(unlist(need)))
  flags[names[!names %in% c(names(flags), "...")]] <- FALSE

  notes <- new.env(parent = emptyenv())
  ctx <- function_context(notes, flags)
  result <- with_no_grad(eval(as.call(c(definition$.forward, ctx, forwarded)), frame))

  outputs <- tensors_within(result)
  if (length(outputs) == 0L) {
    type_error("`forward` must give a tensor or a list of tensors, not ", describe(result), ".")
  }
  # The graph keeps the saved tensors, and lets go of them after the backward pass.
  noted <- as.list.environment(notes)
  for (name in names(noted)) notes[[name]] <- NULL
  # A parameter must not be given a history.
  for (i in seq_along(outputs)) {
    is_parameter <- inherits(outputs[[i]], "nn_parameter") && is.null(noted$dirty)
    if (is_parameter) outputs[[i]] <- without_history(outputs[[i]])
  }
  callback <- backward_callback(
    definition$.backward, ctx, needs, gradient_template(result, definition$.backward),
    length(outputs), without_tensors(noted$saved %||% list())
  )
  with_tensors(result, record_function(
    tensors_within(arguments), outputs, tensors_within(noted$saved), noted$dirty,
    noted$non_differentiable, callback
  ))
}

# Lists like those of `x`, with a flag for each tensor and NULL for any other value.
gradient_needs <- function(x) {
  if (typeof(x) == "list") {
    lapply(unclass(x), gradient_needs)
  } else if (inherits(x, "torch_tensor")) {
    may_need_gradient(x)
  }
}

holds_tensors <- function(needs) vapply(needs, function(need) length(unlist(need)) > 0L, NA)

# The arguments of `backward` after `ctx`, with a slot for each gradient.
gradient_template <- function(result, backward) {
  slots <- function(x) {
    if (typeof(x) == "list") lapply(unclass(x), slots) else if (is_torch_tensor(x)) tensor_slot
  }
  template <- slots(result)
  formals <- names(formals(backward))
  if (!is.list(result)) {
    return(list(template))
  }
  items <- unname(template[holds_tensors(template)])
  if (length(items) > 1L && length(formals) == 2L && !"..." %in% formals) list(template) else items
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

backward_callback <- function(backward, ctx, needs, template, output_count, saved) {
  # Unforced arguments would keep the forward pass's frame alive.
  list(backward, ctx, needs, template, output_count, saved)
  function(tensors) {
    is_gradient <- seq_along(tensors) <= output_count
    ctx$saved_variables <- with_tensors(saved, tensors[!is_gradient])
    on.exit(ctx$saved_variables <- NULL)
    as_callback({
      given <- do.call(function(...) backward(ctx, ...), with_tensors(template, tensors))
      if (!is.list(given) && !is_torch_tensor(given)) {
        type_error("`backward` must give a named list of gradients, not ", describe(given), ".")
      }
      flat_gradients(given, needs, NULL, names(ctx$needs_input_grad))
    })
  }
}

# One gradient or NULL for each flag in `needs`. `path` names the argument or the item of one, and
# is NULL for all the arguments.
flat_gradients <- function(given, needs, path, known = names(needs)) {
  flags <- unlist(needs)
  if (is.null(given) || !any(flags)) {
    return(vector("list", length(flags)))
  }
  if (is_torch_tensor(given) && length(flags) == 1L) {
    return(list(given))
  }
  if (!is.list(needs) || !is.list(given) && !is.null(path)) {
    wanted <- if (is.list(needs)) "a list like it" else "a tensor"
    type_error("The gradient of `", path, "` must be ", wanted, ", not ", describe(given), ".")
  }
  given <- if (is.list(given)) unclass(given) else list(given)
  given <- matched_gradients(given, needs, path, known)
  items <- lapply(seq_along(needs), function(i) {
    flat_gradients(given[[i]], needs[[i]], item_path(path, names(needs)[i], i))
  })
  do.call(c, items)
}

item_path <- function(path, name, position) {
  if (isTRUE(nzchar(name))) {
    paste(c(path, name), collapse = "$")
  } else {
    paste0(path %||% "list(...)", "[[", position, "]]")
  }
}

# One item of `given`, or NULL, for each of `needs`.
matched_gradients <- function(given, needs, path, known) {
  labels <- rlang::names2(given)
  wanted <- rlang::names2(needs)
  if (!any(nzchar(labels)) || !any(nzchar(wanted))) {
    return(gradients_by_position(given, needs, path))
  }
  # The nth item of a name, or with none, goes with the nth.
  positions <- match(make.unique(wanted), make.unique(labels))
  if (any(unlist(needs[is.na(positions)]))) {
    strays <- which(!seq_along(given) %in% positions & !labels %in% setdiff(known, ""))
    if (length(strays) > 0L) {
      value_error(
        "`backward` gave a gradient for `", item_path(path, labels[[strays[[1L]]]], strays[[1L]]),
        "`, which is not an argument of `forward`. Use the names ",
        toString(wanted[holds_tensors(needs)]), "."
      )
    }
  }
  given[positions]
}

gradients_by_position <- function(given, needs, path) {
  if (length(given) == length(needs)) {
    return(given)
  }
  is_input <- holds_tensors(needs)
  if (length(given) != sum(is_input)) {
    value_error(
      "`backward` gave ", length(given), " gradients for ",
      if (is.null(path)) "the arguments" else paste0("`", path, "`"), ", which take ",
      sum(is_input), ". Name them, or give one for each tensor or list of tensors."
    )
  }
  replace(vector("list", length(needs)), is_input, given)
}
