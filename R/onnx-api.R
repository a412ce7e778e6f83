#' Export a model as ONNX
#'
#' `onnx_export()` writes a model to a file in the ONNX format. ONNX Runtime can run that file
#' without R or libtorch. The file uses version 18 of ONNX's set of operators.
#'
#' The export runs the model on `example` in evaluation mode, and records the operators that it
#' calls. The model may be on any device, and is left as it was.
#'
#' The file counts from 1, as the R model does. So the first token of an embedding is 1, and
#' `argmax` gives 1 for the first class.
#'
#' @section Inputs of other sizes:
#' A free dimension is one whose size may differ from that in `example`. By default, only the first
#' dimension is free, so the file takes a batch of any size. Name others in `free`.
#'
#' The model may read a free size and compute with it, as in `x$view(c(x$size(1), -1))`. But a loop
#' or a branch that depends on the size is an error, because the file could hold only one of its
#' paths. There are two exceptions:
#'
#' * The model itself fails at the other sizes, as with `stopifnot()`.
#' * You rule the other sizes out with `min_sizes` and `max_sizes`.
#'
#' The file checks such conditions each time it runs. It fails rather than give a wrong value.
#'
#' If the model ends with `$squeeze()`, R drops the batch dimension for a batch of 1. The file keeps
#' that dimension.
#'
#' @section What cannot be exported:
#' The file cannot hold a random draw, a branch on a tensor's values, or state that each call
#' changes. It also lacks some operators. One error of class `torch_onnx_error` lists every such
#' obstacle, each with its layer.
#'
#' Any operator may be used on the weights alone. Those below may be used on the input, and so may
#' their in-place forms. They are listed under libtorch's names. The layers and `[` are built from
#' them.
#'
#' `r toString(sprintf("\x60%s\x60", sort(names(onnx_rules), method = "radix")))`.
#'
#' @param model A module, a function, or a model fitted with luz. A fitted model is exported as
#'   `predict()` runs it.
#' @param example An input of the model: a tensor, or an array that [torch_tensor()] converts. If
#'   the model has several arguments, give a list. The tensors and arrays in it become the file's
#'   inputs, and any other value becomes a constant. For a luz model, a list is passed as one
#'   argument.
#' @param path The name of the file to write. An earlier file is replaced only when the new one is
#'   complete. Its file of external data, if it had one, is then removed.
#' @param ... Must be empty.
#' @param batch_dim The dimension of the first input that runs over the batch, from 1. It is free,
#'   under the name `batch`. Other inputs share it if they have the same size there in `example`.
#'   With `NULL`, there is no batch dimension.
#' @param free Other free dimensions, from 1, each with a name of your choice. So `c(length = 2)`
#'   frees the second dimension and calls it `length`. If the inputs differ, give a list of such
#'   vectors, named after the inputs. Dimensions with the same name must have the same size.
#' @param min_sizes,max_sizes The smallest and the largest sizes of free dimensions, by name, as in
#'   `c(batch = 128)`. The file refuses a size outside these limits.
#' @param input_names,output_names A name for each tensor that goes in or comes out. By default, the
#'   inputs are named after the model's arguments, and the outputs after the items of its result.
#' @param external_data If `TRUE`, the weights go into a second file beside `path`. With `NULL`,
#'   that happens only if one file would pass ONNX's limit of 2 GiB.
#' @return The names of the one or two files that were written, invisibly.
#' @examplesIf torch_is_installed()
#' path <- tempfile(fileext = ".onnx")
#' model <- nn_sequential(nn_linear(4, 8), nn_relu(), nn_linear(8, 3))
#' onnx_export(model, torch_randn(2, 4), path)
#' file.size(path)
#'
#' # A file with two named outputs, for sequences of any length
#' classify <- function(steps) {
#'   scores <- model(steps)$mean(2)
#'   list(class = scores$argmax(2), chances = scores$softmax(2))
#' }
#' onnx_export(classify, torch_randn(2, 10, 4), path, free = c(length = 2))
#' unlink(path)
#' @seealso [jit_trace()] for a file that libtorch runs, and `vignette("onnx", package = "torch")`.
#' @concept compiling and exporting
#' @export
onnx_export <- function(model, example, path, ..., batch_dim = 1, free = NULL, min_sizes = NULL,
                        max_sizes = NULL, input_names = NULL, output_names = NULL,
                        external_data = NULL) {
  check_no_dots(...)
  if (missing(example)) type_error("`example` is missing. Give one batch of the model's input.")
  if (missing(path)) type_error("`path` is missing. Name a file, such as \"model.onnx\".")
  if (!is_file_name(path)) wrong_type(path, "path", "a file name")
  writable_file(path)
  if (!is.null(external_data)) check_flag(external_data)
  if (tracer$is_on || length(onnx_graph) > 0L) {
    runtime_error("A trace is already running. Finish it before the export.")
  }
  model <- onnx_model(model)
  arguments <- onnx_arguments(example, model)
  inputs <- with_given_names(onnx_inputs(model$fn, arguments), input_names, "input")
  free <- free_sizes(inputs, batch_dim, free, min_sizes, max_sizes)
  force(output_names)

  local_onnx_graph()
  graph <- translate_model(model, arguments, inputs, free)
  outputs <- with_given_names(graph$outputs, output_names, "output", names(inputs))
  for (name in names(free$most)[graph$most < free$most]) {
    message(sprintf(
      "The file takes `%s` up to %.0f. The model's code goes another way beyond that.",
      name, graph$most[[name]]
    ))
  }
  limits <- c(min = free$least[free$least > 1], max = graph$most[is.finite(graph$most)])
  metadata <- c(index_base = "1", vapply(limits, sprintf, "", fmt = "%.0f"))
  invisible(write_onnx(path, graph$inputs, outputs, metadata, external_data))
}

# Gives the graph's `inputs` and `outputs`, and the `most` that each free size may be.
translate_model <- function(model, arguments, inputs, free) {
  for (type in c("cpu", "cuda")) local_autocast(type, enabled = FALSE)
  onnx_graph$describe_scope <- local_exported_model(model)
  # As the model would be at the start of any call.
  run <- function(inputs, calls = 1L) {
    local_unchanged_model(model)
    for (i in seq_len(calls)) result <- run_on_inputs(model, arguments, lapply(inputs, torch_clone))
    result
  }
  state <- onnx_state(model)
  program <- trace_for_onnx(model, state, arguments, inputs)

  local_no_grad()
  values <- input_values(inputs, free)
  results <- translate_trace(program, unname(Map(tensor_item, inputs, values)), state)
  most <- try_conditions(free, function(sizes) {
    resized <- resized_inputs(inputs, free, sizes)
    if (is.null(resized)) NA else succeeds(quietly(run(resized)))
  })
  stop_for_obstacles()
  expected <- quietly(run(inputs, calls = 2L))
  check_repeatable(lapply(results, part_of_item, "example"), expected)

  outputs <- with_checks(lapply(results, part_of_item, "form"))
  list(inputs = values, outputs = stats::setNames(outputs, names(expected)), most = most)
}

# The trace has already shown whatever the model says.
quietly <- function(code) {
  utils::capture.output(result <- suppressMessages(suppressWarnings(code)))
  result
}

# NA if there was no room to try.
succeeds <- function(code) {
  tryCatch(!is.null(code), torch_memory_error = function(error) NA, error = function(error) FALSE)
}

# A trace is blind to what R keeps between calls, and to compiled code that reads a tensor's memory.
check_repeatable <- function(traced, expected) {
  is_alike <- function(a, b) {
    tolerance <- if (a$element_size() < 4L) 0.05 else 1e-3
    identical(a$shape, b$shape) && a$dtype == b$dtype &&
      aten("allclose", a, b, tolerance, tolerance, TRUE)
  }
  if (length(traced) != length(expected) || !all(unlist(Map(is_alike, traced, expected)))) {
    note_obstacle("A result that changes from one call to the next", "state", model_scope)
    stop_for_obstacles()
  }
}
