#' Summarize a model's layers
#'
#' @description
#' `nn_summary()` lists each layer of a model with the number of its parameters. If you give an
#' example input, it runs the model once and also lists the shape of each layer's output. That helps
#' you to find the size that the next layer must take.
#'
#' The run is in evaluation mode and records no gradients. It leaves the model's mode and the random
#' number generators as they were.
#'
#' `summary()` of a module gives the same, and adds the settings of each layer. It prints a run of
#' identical numbered layers as one.
#'
#' @section Settings:
#' A layer's settings are the arguments of its `initialize` that it keeps in fields of the same
#' names, if they are short vectors. `summary()` shows them all. `print()` of a module shows those
#' that differ from their defaults. To choose what is shown, give the class a method `extra_repr()`
#' that returns a string or a named list.
#'
#' @param module,object A module.
#' @param ... Example arguments to call the module with. Without any, it is not run.
#' @return A data frame of class `nn_summary`, which prints as a tree with totals. It has a row for
#'   the module and for each descendant, and these columns:
#' * `layer`: the dotted name, which is `""` for the module itself.
#' * `class`: the layer's first class.
#' * `output_shape`: text, with a shape for each tensor in the output. It is `NA` for a layer that
#'   was not called. For one that was called several times, it lists each distinct result.
#' * `calls`: how often the layer was called.
#' * `parameters`: the number of elements in the layer's own parameters. A shared parameter counts
#'   once, so the column adds up to the model's total.
#' * `trainable`: how many of those require a gradient.
#' * `settings`: the settings as text. Only `summary()` gives this column.
#' @examplesIf torch_is_installed()
#' net <- nn_sequential(
#'   nn_conv2d(1, 4, kernel_size = 3),
#'   nn_relu(),
#'   nn_flatten(),
#'   nn_linear(4 * 6 * 6, 10)
#' )
#' layers <- nn_summary(net, torch_zeros(2, 1, 8, 8))
#' layers
#' sum(layers$parameters)
#'
#' summary(net)
#' @seealso [nn_module_methods] for `$modules` and `$parameters`.
#' @concept modules
#' @export
nn_summary <- function(module, ...) {
  module <- as_callable(check_module(module))
  layers <- module_tree(module)
  shapes <- if (...length() > 0L) output_shapes(layers, ...) else vector("list", length(layers))
  own <- unname(lapply(layers, function(layer) module_private(layer)$parameters_))
  parameters <- unlist(own, use.names = FALSE)
  is_first <- !duplicated(vapply(parameters, tensor_address, ""))
  sizes <- vapply(parameters, function(x) prod(x$shape), 0) * is_first
  owners <- factor(rep(seq_along(own), lengths(own)), seq_along(own))
  per_layer <- function(counts) vapply(split(counts, owners), sum, 0, USE.NAMES = FALSE)
  summary <- data.frame(
    layer = names(layers),
    class = vapply(layers, function(layer) class(layer)[[1L]], "", USE.NAMES = FALSE),
    output_shape = vapply(shapes, function(x) paste(unique(x), collapse = " or "), ""),
    calls = lengths(shapes),
    parameters = per_layer(sizes),
    trainable = per_layer(sizes * vapply(parameters, function(x) x$requires_grad, NA))
  )
  summary$output_shape[summary$calls == 0L] <- NA
  class(summary) <- c("nn_summary", class(summary))
  summary
}

#' @rdname nn_summary
#' @export
summary.nn_module <- function(object, ...) {
  summary <- nn_summary(module = check_module(object), ...)
  summary$settings <- unname(vapply(module_tree(object), layer_settings_text, "", all = TRUE))
  summary
}

#' @export
summary.nn_Module <- summary.nn_module

# For each of `.layers`, a text for each of its calls while the first one runs.
output_shapes <- function(.layers, ...) {
  # An example that is drawn at random must advance the generator.
  list(...)
  # A compiled module would try to record the hooks.
  withr::local_options(torch.compile = FALSE)
  privates <- lapply(.layers, module_private)
  modes <- lapply(privates, mget, x = "training_")
  hooks <- lapply(privates, `[[`, "forward_hooks_")
  random <- random_state()
  restore_on_exit({
    Map(list2env, modes, privates)
    Map(set_hooks, .layers, hooks)
    restore_random_state(random)
  })
  shapes <- vector("list", length(.layers))
  lapply(seq_along(.layers), function(i) {
    privates[[i]]$training_ <- FALSE
    nn_register_forward_hook(.layers[[i]], function(module, input, output) {
      sizes <- vapply(tensors_within(output), function(x) sizes_text(x$shape), "")
      shapes[[i]] <<- c(shapes[[i]], if (length(sizes) > 0L) toString(sizes) else "no tensor")
    })
  })
  with_no_grad(.layers[[1L]](...))
  shapes
}

#' @export
print.nn_summary <- function(x, ...) {
  if (!all(c("layer", "class", "output_shape", "calls", "parameters", "trainable") %in% names(x))) {
    return(NextMethod())
  }
  depth <- nchar(gsub("[^.]", "", x$layer)) + nzchar(x$layer)
  repeats <- ifelse(x$calls > 1L, paste0(" in ", x$calls, " calls"), "")
  shapes <- ifelse(is.na(x$output_shape), "", paste0(x$output_shape, repeats))
  counts <- ifelse(x$parameters > 0, count_text(x$parameters), "")
  names <- sub(".*[.]", "", x$layer)
  settings <- x[["settings"]]
  labels <- if (is.null(settings)) {
    paste0(names, ifelse(nzchar(x$layer), ": ", ""))
  } else {
    folded_labels(names, depth, paste(x$class, shapes, counts, x$trainable, settings))
  }
  column <- function(title, cells, ...) format(c(title, cells[!is.na(labels)]), ...)
  columns <- list(
    column("Layer", sprintf("%s%s<%s>", strrep("  ", depth), labels, x$class)),
    if (is.null(settings) || any(x$calls > 0L)) column("Output shape", shapes),
    column("Parameters", counts, justify = "right"),
    if (!is.null(settings)) column("Settings", settings)
  )
  cli::cat_line(trimws(do.call(paste, c(columns[lengths(columns) > 0L], sep = "  ")), "right"))
  cli::cat_line(
    count_text(sum(x$parameters)), " parameters, of which ", count_text(sum(x$trainable)),
    " are trainable."
  )
  invisible(x)
}
