# The functions that transforms give, and the arguments of their calls.

# A function with the arguments of `f`, whose calls go to the entry point `name`.
transformed_function <- function(name, f, ...) {
  formals <- formals(args(check_function(f, "f")) %||% function(...) NULL)
  entry_stub(name, formals, list2env(list(.f = f, .options = list(...)), parent = package_env))
}

# Such a call, from its frame: `f`, its `arguments`, their `positions` among those that it takes,
# and the options of the transform.
transformed_call <- function(frame) {
  home <- parent.env(frame)
  names <- names(formals(args(home$.f) %||% function(...) NULL))
  arguments <- eval(as.call(c(list, given_arguments(names, frame))), frame)
  in_dots <- !rlang::names2(arguments) %in% setdiff(names, "...")
  positions <- match(rlang::names2(arguments), names)
  positions[in_dots] <- match("...", names) - 1L + seq_len(sum(in_dots))
  # What follows `...` can be given only by name.
  positions[!in_dots & positions > match("...", names, length(names))] <- NA
  force_variables(home$.f)
  c(list(f = home$.f, arguments = arguments, positions = positions), home$.options)
}

# R computes an argument where it is first used. One of an enclosing function that `fn` is the first
# to use would be computed inside the mode or the layer that `fn` runs in. One that fails is left
# for `fn`, which may not need it.
force_variables <- function(fn, seen = list()) {
  if (is.object(fn) || is.primitive(fn) || any(vapply(seen, identical, NA, fn))) {
    return(invisible())
  }
  names <- setdiff(all.names(body(fn), unique = TRUE), c(names(formals(fn)), "..."))
  home <- environment(fn)
  top <- topenv(home)
  while (!identical(home, top) && !identical(home, emptyenv())) {
    is_here <- names %in% names(home)
    for (name in names[is_here]) {
      value <- tryCatch(get(name, home), error = function(error) NULL)
      if (is.function(value)) force_variables(value, c(seen, fn))
    }
    names <- names[!is_here]
    home <- parent.env(home)
  }
}

check_argnums <- function(argnums) {
  if (!is.character(argnums)) argnums <- check_integers(argnums, arg = "argnums")
  if (length(argnums) == 0L || anyNA(argnums) || anyDuplicated(argnums)) {
    wrong_value(argnums, "argnums", "the positions or names of different arguments")
  }
  argnums
}

# The places in `call$arguments` of those that `call$argnums` chooses.
chosen_arguments <- function(call) {
  argnums <- call$argnums
  chosen <- match(argnums, if (is.character(argnums)) names(call$arguments) else call$positions)
  if (anyNA(chosen)) {
    absent <- argnums[is.na(chosen)][[1L]]
    value_error("`argnums` chooses argument ", absent, ", which this call lacks. Give it.")
  }
  for (i in chosen) check_variables(call$arguments[[i]], argument_label(call$arguments, i))
  chosen
}

argument_label <- function(arguments, i) item_path(NULL, names(arguments)[i], i)

# Tensors that can be differentiated by, alone or in lists.
check_variables <- function(x, arg) {
  if (typeof(x) == "list" && length(x) > 0L) {
    items <- unclass(x)
    for (i in seq_along(items)) check_variables(items[[i]], item_path(arg, names(items)[i], i))
  } else if (!is_torch_tensor(x)) {
    wrong_type(x, arg, "a tensor or a list of tensors, to be differentiated by")
  } else if (!is_inexact(x)) {
    type_error(
      "`", arg, "` has dtype ", dtype_name(x$dtype), ", which has no derivative. ",
      "Convert it with `$float()`, or differentiate by another argument."
    )
  }
}

# `tensors`, one for each in the `chosen` arguments, in the form of that argument or of those.
shaped_like_chosen <- function(tensors, call, chosen) {
  arguments <- call$arguments[chosen]
  with_tensors(if (length(chosen) == 1L) arguments[[1L]] else arguments, tensors)
}

# The `output` of a function to differentiate, its `outputs` as a flat list, and its `aux`.
split_result <- function(result, has_aux) {
  if (has_aux && (typeof(result) != "list" || length(result) != 2L)) {
    type_error("With `has_aux`, `f` must give `list(output, aux)`, not ", describe(result), ".")
  }
  output <- if (has_aux) result[[1L]] else result
  check_results(output)
  list(output = output, outputs = tensors_within(output), aux = if (has_aux) result[[2L]])
}

# A number in R has lost its derivative.
check_results <- function(x) {
  if (typeof(x) == "list" && length(x) > 0L) {
    for (item in unclass(x)) if (!is.null(item)) check_results(item)
  } else if (!is_torch_tensor(x)) {
    type_error(
      "`f` must give a tensor or a list of tensors, not ", describe(x), ". ",
      "Leave out `$item()` and `as_array()`, or give other values with `has_aux = TRUE`."
    )
  }
}
