# The functions that transforms give, and the arguments of their calls.

# A function with the arguments of `f`, whose calls go to the entry point `name`.
transformed_function <- function(name, f, ...) {
  formals <- formals(args(check_function(f, "f")) %||% function(...) NULL)
  home <- list(.f = f, .names = names(formals), .options = list(...))
  entry_stub(name, formals, list2env(home, parent = package_env))
}

# Such a call, from its frame: `f`, the `names` that it takes, its `arguments`, and the options of
# the transform.
transformed_call <- function(frame) {
  home <- parent.env(frame)
  arguments <- eval(as.call(c(list, given_arguments(home$.names, frame))), frame)
  if (is.null(home$.has_run)) force_variables(home$.f)
  home$.has_run <- TRUE
  c(list(f = home$.f, names = home$.names, arguments = arguments), home$.options)
}

# Where each argument stands among those that `f` takes. What follows `...` has only its name.
argument_positions <- function(call) {
  positions <- match(rlang::names2(call$arguments), call$names)
  dots <- match("...", call$names)
  if (is.na(dots)) {
    return(positions)
  }
  in_dots <- is.na(positions)
  positions[which(positions > dots)] <- NA
  replace(positions, in_dots, dots - 1L + seq_len(sum(in_dots)))
}

# R computes an argument where it is first used. One of an enclosing function that `fn` is the first
# to use would be computed inside the mode or the layer that `fn` runs in. One that fails is left
# for `fn`, which may not need it.
force_variables <- function(fn, seen = list()) {
  home <- environment(fn)
  if (is.object(fn) || is.null(home) || any(vapply(seen, identical, NA, fn))) {
    return(invisible())
  }
  # A transform's function leads to the one that it was made from.
  names <- if (is_entry_stub(fn)) ".f" else all.names(body(fn), unique = TRUE)
  names <- names[!names %in% c(names(formals(fn)), "...")]
  top <- topenv(home)
  while (!identical(home, top) && !identical(home, emptyenv())) {
    is_here <- names %in% names(home)
    for (name in names[is_here]) {
      value <- tryCatch(get(name, home), error = identity)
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
  known <- if (is.character(argnums)) names(call$arguments) else argument_positions(call)
  chosen <- match(argnums, known)
  if (anyNA(chosen)) {
    absent <- argnums[is.na(chosen)][[1L]]
    value_error("`argnums` chooses argument ", absent, ", which this call lacks. Give it.")
  }
  arguments <- call$arguments
  for (i in chosen) check_variables(arguments[[i]], item_path(NULL, names(arguments)[i], i))
  chosen
}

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
