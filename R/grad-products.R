#' Multiply by a Jacobian without forming it
#'
#' @description
#' Let `J` be the Jacobian of `f` at one point, with a row for each element of the result. These
#' give the result of `f` and a product with `J`.
#'
#' * `torch_jvp()` gives `J %*% tangents`. That is the rate at which the result changes as the point
#'   moves along `tangents`. It takes one forward pass and keeps no graph.
#' * `torch_vjp()` gives a function that computes `v %*% J`, which is the gradient of
#'   `sum(v * result)`. Each call takes one backward pass, and you can call it many times.
#'
#' Both work inside [torch_vmap()] and [torch_grad()]. The page of `torch_grad()` lists what `f` may
#' do.
#'
#' @inheritParams torch_grad
#' @param f A function or a module. Its arguments and its result may be nested lists of tensors.
#' @param primals The point: a tensor, or a list with an item for each argument of `f`.
#' @param tangents The direction, with the same form and shapes as `primals`.
#' @param ... The point, given as the arguments of `f`. There is a product for each of them.
#' @return A named list:
#' * `output` is the result of `f`.
#' * `jvp`, from `torch_jvp()`, is the product. It has the form and the shapes of `output`.
#' * `vjp`, from `torch_vjp()`, is a function of `v`, which must be shaped like `output`. It returns
#'   a list with a product for each argument of `f`, shaped like that argument.
#' * `aux` is there with `has_aux = TRUE`.
#' @examplesIf torch_is_installed()
#' f <- function(x) x * x[1] # at (1, 2), J has the rows (2, 0) and (2, 1)
#' x <- torch_tensor(c(1, 2))
#'
#' # The first column of J
#' torch_jvp(f, x, torch_tensor(c(1, 0)))$jvp
#'
#' # Its two rows
#' at_x <- torch_vjp(f, x)
#' at_x$vjp(torch_tensor(c(1, 0)))[[1]]
#' at_x$vjp(torch_tensor(c(0, 1)))[[1]]
#'
#' # A Hessian times a vector
#' torch_jvp(torch_grad(function(x) sum(x^3)), x, torch_ones(2))$jvp
#' @seealso [torch_jacrev()] for the whole Jacobian.
#' @concept function transforms
#' @export
torch_jvp <- function(f, primals, tangents, has_aux = FALSE) {
  check_variables(primals, "primals")
  tangents <- matching_tensors(tangents, primals, "tangents", "primals")
  call <- call_at(f, if (is_torch_tensor(primals)) list(primals) else primals, has_aux)
  check_primals_fit(f, call$arguments)
  run <- pushed_call(call, seq_along(call$arguments), tangents)
  jvp <- with_tensors(run$output, run$tangents)
  c(list(output = run$output, jvp = jvp), if (has_aux) list(aux = run$aux))
}

#' @rdname torch_jvp
#' @export
torch_vjp <- function(f, ..., has_aux = FALSE) {
  call <- call_at(f, list(...), has_aux)
  check_variables(call$arguments, "list(...)")
  run <- linearized_call(call, seq_along(call$arguments))
  home <- list2env(list(.run = run, .form = without_tensors(call$arguments)), parent = package_env)
  home$.is_alive <- rlang::new_weakref(home)
  vjp <- entry_stub("torch_vjp$call", formals(function(cotangents) NULL), home)
  c(list(output = run$output, vjp = vjp), if (has_aux) list(aux = run$aux))
}

entry_point("torch_vjp$call", function(cotangents) call_vjp(parent.env(environment()), cotangents))

call_vjp <- function(home, cotangents) {
  run <- home$.run
  seeds <- matching_tensors(cotangents, run$output, "cotangents", "output")
  if (is.null(rlang::wref_key(home$.is_alive))) {
    runtime_error("This `vjp` was saved, and a graph cannot be. Call `torch_vjp()` again.")
  }
  create_graph <- .Call(ffi_setting_get, "grad_mode")
  with_tensors(home$.form, pull_back(run$outputs, run$inputs, seeds, create_graph))
}

# A model's parameters are a list, and so are easily given as several arguments.
check_primals_fit <- function(f, primals) {
  call <- as.call(c(quote(f), lapply(primals, function(x) NA)))
  tryCatch(match.call(args(f) %||% function(...) NULL, call), error = function(error) {
    value_error(
      "`primals` has items that are no arguments of `f`. ",
      "If together they are one argument, give `list(primals)` and `list(tangents)`."
    )
  })
}

call_at <- function(f, arguments, has_aux) {
  force_variables(check_function(f))
  list(f = f, arguments = arguments, has_aux = check_flag(has_aux))
}

# The tensors of `x`, which must have the form and shapes of `like`, converted to match those.
matching_tensors <- function(x, like, arg, like_arg) {
  reason <- paste0("like `", like_arg, "`")
  if (is_torch_tensor(like)) {
    check_exact_shape(x, like$shape, arg, reason)
    if (x$is_complex() && !like$is_complex()) {
      type_error("`", arg, "` is complex, but must be real ", reason, ". Give its `$real`.")
    }
    return(list(converted_tensor(x, other = like)))
  }
  is_misnamed <- !is.null(names(x)) && !is.null(names(like)) && !identical(names(x), names(like))
  if (!identical(typeof(x), typeof(like)) || length(x) != length(like) || is_misnamed) {
    value_error(
      "`", arg, "` must be a list of ", length(like), " ", reason,
      if (is_misnamed) paste0(", with the names ", toString(names(like)), " in order"), "."
    )
  }
  do.call(c, lapply(seq_along(like), function(i) {
    paths <- vapply(c(arg, like_arg), item_path, "", names(like)[i], i)
    matching_tensors(unclass(x)[[i]], unclass(like)[[i]], paths[[1L]], paths[[2L]])
  }))
}

# Calls `f` with `inputs` for the tensors of the `chosen` arguments. The others are wrapped too, so
# that `f` may change them in place.
call_on_inputs <- function(call, chosen, inputs) {
  arguments <- call$arguments
  arguments[chosen] <- with_tensors(arguments[chosen], inputs)
  others <- tensors_within(arguments[-chosen])
  is_dense <- vapply(others, function(x) {
    !is_undefined_tensor(x) && layout_name(x) == "strided" && !x$is_quantized()
  }, NA)
  others[is_dense] <- wrapped(others[is_dense])
  arguments[-chosen] <- with_tensors(arguments[-chosen], others)
  split_result(call_with(call$f, arguments), call$has_aux)
}

# In a reverse layer: what split_result() gives, and the `inputs` that are tracked.
tracked_call <- function(call, chosen) {
  inputs <- wrapped(tensors_within(call$arguments[chosen]), are_variables = TRUE)
  c(call_on_inputs(call, chosen, inputs), list(inputs = inputs))
}

# The same in a layer of its own. `outputs` and `inputs` are then only for pull_back().
linearized_call <- function(call, chosen) {
  layer <- local_layer("reverse")
  local_enable_grad()
  run <- tracked_call(call, chosen)
  run$output <- with_tensors(run$output, unwrapped(run$outputs))
  # Views, as `f` may have left the tensors themselves where the user can reach them.
  run$outputs <- lapply(run$outputs, function(x) aten("alias", x))
  run$aux <- with_tensors(run$aux, unwrapped(tensors_within(run$aux)))
  layer$kept <- c(run$outputs, run$inputs)
  run
}

# What split_result() gives, and the `tangents` of the outputs.
pushed_call <- function(call, chosen, tangents) {
  force(tangents)
  # Inside, with_no_grad() must mean something. A reverse layer keeps gradients off below it.
  if (!.Call(ffi_setting_get, "grad_mode")) local_layer("reverse")
  local_layer("forward")
  local_enable_grad()
  duals <- with_tangents(tensors_within(call$arguments[chosen]), tangents)
  run <- call_on_inputs(call, chosen, duals)
  parts <- split_tangents(run$outputs)
  run$output <- with_tensors(run$output, parts$primals)
  c(run, parts["tangents"])
}
