#' Export a model as ONNX
#'
#' Writes a file that ONNX Runtime runs, without R or libtorch. The model is traced on `example` in
#' evaluation mode, on whichever device it is, and is left as it was.
#'
#' The file counts from 1, as the R model does: an embedding takes token 1 first, and `argmax` gives
#' 1 for the first class. It uses opset 18. An earlier file at `path` is replaced only once the new
#' one is complete.
#'
#' @section Free sizes:
#' A free size may differ from the example's. Code may read it and compute with it, as in
#' `x$view(c(x$size(1), -1))`. A loop or a branch on it is an error, unless R itself fails at the
#' other sizes, or `min_sizes` and `max_sizes` rule them out. The file checks such conditions as it
#' runs, and fails rather than give a wrong value.
#'
#' @section What cannot be exported:
#' One error of class `torch_onnx_error` lists all that stands in the way, each with its layer. That
#' may be an operator, a random draw, a branch on a tensor's values, or state that a call changes.
#'
#' Any operator may work on weights alone. These may work on the input, also in place. They have
#' libtorch's names, and the layers and `[` are made of them:
#'
#' `r toString(sprintf("\x60%s\x60", sort(names(onnx_rules), method = "radix")))`.
#'
#' @param model A module, a function or a luz fit. A fit is exported as `predict()` runs it.
#' @param example An input of the model: a tensor, or an array that [torch_tensor()] converts. For
#'   several arguments, a list. Its tensors and arrays become the file's inputs, and any other value
#'   is fixed. A luz fit takes a list as one argument.
#' @param path The name of the file to write.
#' @param ... Must be empty.
#' @param batch_dim The dimension of the first input that is free under the name `batch`, or `NULL`
#'   for none. Other inputs share it if they have the same size there in `example`.
#' @param free Other free dimensions, as a named vector such as `c(length = 2)`. For inputs that
#'   differ, a list of such vectors under the inputs' names. Dimensions with one name must have one
#'   size.
#' @param min_sizes,max_sizes Limits for free sizes, such as `c(batch = 128)`. The file refuses a
#'   size beyond them.
#' @param input_names,output_names A name for each tensor that goes in or comes out. By default,
#'   inputs are named after the model's arguments, and outputs after the items of its result.
#' @param external_data Whether to write the weights to a second file beside `path`. By default that
#'   is done if one file would pass ONNX's limit of 2 GiB.
#' @return The names of the one or two files, invisibly.
#' @seealso [jit_trace()], for a file that libtorch runs.
#' @examplesIf torch_is_installed()
#' path <- tempfile(fileext = ".onnx")
#' model <- nn_sequential(nn_linear(4, 8), nn_relu(), nn_linear(8, 3))
#' onnx_export(model, torch_randn(2, 4), path)
#'
#' # With named outputs, for sequences of any length.
#' classify <- function(steps) {
#'   scores <- model(steps)$mean(2)
#'   list(class = scores$argmax(2), chances = scores$softmax(2))
#' }
#' onnx_export(classify, torch_randn(2, 10, 4), path, free = c(length = 2))
#' unlink(path)
#' @export
onnx_export <- function(model, example, path, ..., batch_dim = 1, free = NULL, min_sizes = NULL,
                        max_sizes = NULL, input_names = NULL, output_names = NULL, external_data = NULL) {
  check_no_dots(...)
  if (missing(example)) type_error("`example` is missing. Give an input of the model, such as one batch.")
  if (missing(path)) type_error("`path` is missing. Name the file to write, such as \"model.onnx\".")
  if (!is_file_name(path)) wrong_type(path, "path", "a file name")
  if (!is.null(external_data)) check_flag(external_data)
  # The caller's own code must not run in the modes below.
  list(model, example, batch_dim, free, min_sizes, max_sizes, input_names, output_names)
  if (tracer$is_on || onnx_graph$count %||% 0L > 0L) runtime_error("A trace is already running. Finish it before the export.")
  writable_file(path)
  model <- onnx_model(model)
  state <- onnx_state(model)
  if (any(vapply(state, is_meta_tensor, NA))) value_error("`model` is on the meta device, and has no weights to export. Load them first.")
  arguments <- onnx_arguments(example, model, if (length(model$modules) > 0L) state[1L][[1L]]$device)
  inputs <- with_given_names(onnx_inputs(model$fn, arguments), input_names, "input")
  free <- free_sizes(inputs, batch_dim, free, min_sizes, max_sizes)

  local_onnx_graph()
  for (type in c("cpu", "cuda")) local_autocast(type, enabled = FALSE)
  onnx_graph$describe_scope <- local_exported_modules(model$modules)
  run <- function(inputs) onnx_outputs(call_as_forward(traceable(model$fn), with_inputs(arguments, inputs)))
  program <- trace_for_onnx(run, inputs, model)
  local_no_grad()
  values <- input_values(inputs, free)
  results <- translate_trace(program, unname(Map(tensor_item, inputs, values)), state)
  expected <- quietly(run(lapply(inputs, torch_clone)))
  check_repeatable(lapply(results, part_of_item, "example"), expected)
  most <- try_conditions(free, function(sizes) fails_at_sizes(run, resized_inputs(inputs, free, sizes)))
  stop_for_obstacles()
  for (name in names(most)[most < free$most]) {
    message(sprintf("The file takes `%s` up to %.0f, as the model's code changes beyond that.", name, most[[name]]))
  }

  onnx_graph$scope <- ""
  outputs <- stats::setNames(with_checks(lapply(results, part_of_item, "form")), names(expected))
  outputs <- with_given_names(outputs, output_names, "output", names(inputs))
  limits <- c(min = free$least[free$least > 1], max = most[is.finite(most)])
  metadata <- c(index_base = "1", vapply(limits, sprintf, "", fmt = "%.0f"))
  invisible(write_onnx(path.expand(path), values, outputs, metadata, external_data))
}

with_given_names <- function(values, given, what, taken = NULL) {
  arg <- paste0(what, "_names")
  if (is.null(given)) {
    return(stats::setNames(values, utils::tail(make.unique(c(taken, names(values)), "_"), length(values))))
  }
  if (!is.character(given) || anyNA(given) || !all(nzchar(given))) wrong_type(given, arg, "names that are not empty")
  if (length(given) != length(values)) {
    value_error("`", arg, "` must have one name for each ", what, " (", toString(names(values)), "), not ", length(given), ".")
  }
  for (name in c(taken, given)[duplicated(c(taken, given))]) {
    value_error("`", arg, "` repeats ", quoted(name), ". Give each input and output a name of its own.")
  }
  stats::setNames(values, given)
}

# The trace has already shown whatever the model says.
quietly <- function(code) {
  utils::capture.output(result <- suppressMessages(suppressWarnings(code)))
  result
}

fails_at_sizes <- function(run, inputs) {
  !is.null(inputs) && tryCatch(
    is.null(quietly(run(inputs))),
    error = function(error) !inherits(error, "torch_memory_error")
  )
}

# A trace is blind to what R keeps between calls, and to compiled code that reads a tensor's memory.
check_repeatable <- function(traced, expected) {
  is_alike <- function(a, b) {
    tolerance <- if (a$element_size() < 4L) 0.05 else 1e-3
    identical(a$shape, b$shape) && a$dtype == b$dtype &&
      aten("allclose", a, b, tolerance, tolerance, TRUE)
  }
  if (length(onnx_graph$obstacles) == 0L && (length(traced) != length(expected) || !all(unlist(Map(is_alike, traced, expected))))) {
    note_obstacle("A result that changes from one call to the next, as a file has no state", "")
  }
}
