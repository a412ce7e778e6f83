# A model's arguments and results, as the flat and named tensors of a graph.

# The tensors within lists, named by the way to each.
named_tensors <- function(x, name, separator = "_") {
  if (is_torch_tensor(x)) {
    return(stats::setNames(list(x), name))
  }
  if (!is.list(x)) {
    return(list())
  }
  x <- unclass(x)
  labels <- paste0(name, if (nzchar(name)) separator, item_labels(x))
  is_nested <- vapply(x, function(item) is.list(item) || is_torch_tensor(item), NA)
  inner <- Map(named_tensors, x[is_nested], labels[is_nested], MoreArgs = list(separator))
  c(list(), unlist(unname(inner), recursive = FALSE))
}

# `x` with `tensors` in the place of its own.
with_inputs <- function(x, tensors) {
  used <- 0L
  replaced <- function(x) {
    if (is_torch_tensor(x)) {
      return(tensors[[used <<- used + 1L]])
    }
    if (is.list(x)) x[] <- lapply(x, replaced)
    x
  }
  replaced(x)
}

# The example as a list of arguments, with its arrays as tensors on the model's device.
onnx_arguments <- function(example, model) {
  weights <- unlist(lapply(model$modules, module_tensors, "parameters_"))
  if (any(vapply(weights, is_meta_tensor, NA))) {
    value_error("`model` is on the meta device, and has no weights to export. Load them first.")
  }
  converted <- function(x) {
    if (is.data.frame(x) || is.environment(x) || is.array(x) && is.character(x)) {
      wrong_type(x, "example", "made of tensors, numeric arrays and lists")
    }
    if (is.array(x)) x <- torch_tensor(x)
    if (is.list(x)) x[] <- lapply(x, converted)
    if (!is_torch_tensor(x)) {
      return(x)
    }
    misfit <- if (is_undefined_tensor(x)) "an undefined tensor" else onnx_misfit(x)
    if (!is.null(misfit)) type_error("`example` holds ", misfit, ", which ONNX lacks. Convert it.")
    x$detach()$contiguous()$to(device = c(weights, x)[[1L]]$device)
  }
  arguments <- converted(example)
  if (!is.list(arguments) || model$is_luz) list(arguments) else arguments
}

# By the names of the function's arguments, where it has any.
onnx_inputs <- function(fn, arguments) {
  positions <- stats::setNames(as.list(seq_along(arguments)), names(arguments))
  matched <- tryCatch(unlist(matched_examples(fn, positions)), type_error = function(error) {
    type_error(
      "The items of `example` do not fit the model's arguments (", toString(names(formals(fn))),
      "). If it takes one list, put that in another: `list(list(...))`."
    )
  })
  labels <- character(length(arguments))
  labels[matched] <- rlang::names2(matched)
  unnamed <- which(!nzchar(labels))
  labels[unnamed] <- if (length(arguments) == 1L) "input" else paste0("input_", unnamed)
  inputs <- named_tensors(stats::setNames(arguments, labels), "")
  if (length(inputs) == 0L) {
    type_error("`example` must hold a tensor or a matrix. Use `torch_tensor()` on a vector.")
  }
  inputs
}

onnx_outputs <- function(result) {
  check <- function(x) {
    if (is.list(x)) {
      lapply(x, check)
    } else if (!is.null(x) && !is_torch_tensor(x)) {
      type_error("`model` must return only tensors, not ", describe(x), ". Use `torch_tensor()`.")
    }
  }
  check(result)
  is_named <- is.list(result) && !is.null(names(result))
  if (is_named) {
    unnamed <- which(!nzchar(names(result)))
    names(result)[unnamed] <- paste0("output_", unnamed)
  }
  outputs <- named_tensors(result, if (is_named) "" else "output")
  if (length(outputs) == 0L) type_error("`model` returns no tensor, so there is nothing to export.")
  outputs
}

# `what` is "input" or "output". The names in `taken` are not free.
with_given_names <- function(values, given, what, taken = NULL) {
  arg <- paste0(what, "_names")
  given <- given %||% utils::tail(make.unique(c(taken, names(values)), "_"), length(values))
  if (!is.character(given) || anyNA(given) || !all(nzchar(given))) {
    wrong_type(given, arg, "names that are not empty")
  }
  if (length(given) != length(values)) {
    value_error(
      "`", arg, "` must have one name for each ", what, " (", toString(names(values)), "), not ",
      length(given), "."
    )
  }
  for (name in c(taken, given)[duplicated(c(taken, given))]) {
    value_error("`", arg, "` repeats ", quoted(name), ". Give each input and output its own name.")
  }
  stats::setNames(values, given)
}
