#' Save and load TorchScript
#'
#' @description
#' A TorchScript file holds a model's code together with its weights. R, Python and C++ can all run
#' it. It is the format of `torch.jit.save()` and `torch.jit.load()` in Python.
#'
#' * `jit_save()` writes a script module or function to such a file, and `jit_load()` reads one.
#' * `jit_serialize()` and `jit_unserialize()` do the same with a raw vector.
#' * `jit_save_for_mobile()` writes a file that also has the bytecode for PyTorch's lite
#'   interpreter, which runs on phones.
#'
#' @details
#' To save an ordinary module in this format, record it with [jit_trace()] first. To save a script
#' module inside a list or inside another module, use [torch_save()].
#'
#' An earlier file at `path` is replaced only when the new one is complete.
#'
#' @section Trust:
#' A TorchScript file is a program. Loading it or calling it runs its code, which can read and write
#' files and can crash R. Load only files that you trust.
#'
#' @param obj A script module or function. For `jit_unserialize()`, a raw vector from
#'   `jit_serialize()`.
#' @param path A file name or a binary connection. `jit_load()` also takes a raw vector.
#' @param ... `jit_load()` takes `device` here, by name: the device to put the tensors on. By
#'   default, they go to the device that they were saved from, or to the CPU if there is no GPU. The
#'   other functions ignore `...`.
#' @return `jit_load()` and `jit_unserialize()` give a [script_module], even if a function was
#'   saved. `jit_serialize()` gives a raw vector. The other two give `obj`, invisibly.
#' @examplesIf torch_is_installed()
#' traced <- jit_trace(nn_linear(3, 1), torch_randn(2, 3))
#' x <- torch_ones(1, 3)
#' traced(x)
#'
#' path <- tempfile(fileext = ".pt")
#' jit_save(traced, path)
#' loaded <- jit_load(path, device = "cpu")
#' loaded(x)
#'
#' copy <- jit_unserialize(jit_serialize(traced))
#' copy(x)
#'
#' jit_save_for_mobile(traced, path)
#' unlink(path)
#' @seealso [onnx_export()] for a file that runs without libtorch, and
#'   `vignette("torchscript", package = "torch")`.
#' @concept compiling and exporting
#' @export
jit_save <- function(obj, path, ...) write_script(obj, path, for_mobile = FALSE)

#' @rdname jit_save
#' @export
jit_save_for_mobile <- function(obj, path, ...) write_script(obj, path, for_mobile = TRUE)

#' @rdname jit_save
#' @export
jit_serialize <- function(obj) buffer_from_torch_tensor(script_archive(obj, for_mobile = FALSE))

#' @rdname jit_save
#' @export
jit_load <- function(path, ...) {
  if (missing(path)) type_error("`path` is missing. Give a file name, raw vector or connection.")
  options <- list(...)
  if (length(options) > 0L && !identical(names(options), "device")) {
    type_error("`...` takes only `device`, by name.")
  }
  device <- if (!is.null(options$device)) as_device(options$device, "device")
  new_script_module(with_reader(path, function(reader) read_program(reader, device)))
}

#' @rdname jit_save
#' @export
jit_unserialize <- function(obj) {
  if (!is.raw(obj)) wrong_type(obj, "obj", "a raw vector from `jit_serialize()`")
  jit_load(obj)
}

write_script <- function(obj, path, for_mobile) {
  if (missing(path)) type_error("`path` is missing. For a raw vector, use `jit_serialize()`.")
  check_destination(path, obj)
  archive <- script_archive(obj, for_mobile)
  with_tensor_writer(path, function(write) write(archive))
  invisible(obj)
}

script_archive <- function(obj, for_mobile) {
  module <- if (inherits(obj, "script_function")) environment(obj)$.module else obj
  if (!is_script_module(module) || inherits(obj, "script_method")) {
    wrong_type(obj, "obj", "a script module or function, such as `jit_trace()` returns")
  }
  private <- module_private(module)
  .Call(ffi_script_save, private$program_, private$path_, script_state(module), for_mobile)
}

read_program <- function(reader, device = NULL) {
  start <- reader$read(9L)
  if (is_gzip_start(start)) {
    return(with_gunzipped(reader, start, function(reader) read_program(reader, device)))
  }
  if (is_safetensors_start(start) || is_xdr_stream(start)) not_a_program(reader)
  if (!is_zip_start(start)) refuse_other_format(reader, c(start, reader$read(119L)))
  archive <- read_whole(reader, start)
  check_program_archive(raw_reader(archive, reader$label))
  # Asking for a GPU also runs the check that must come before its first use.
  if (is.null(device) && !cuda_is_available()) device <- "cpu"
  rebuilding(reader, "a TorchScript program", .Call(ffi_script_load, archive, device))
}

not_a_program <- function(reader) {
  file_error(reader, "foreign", "holds no TorchScript program. Try `torch_load()`.")
}

# libtorch ignores the checksums, and would run damaged code and weights.
check_program_archive <- function(reader) {
  entries <- read_zip_directory(reader)
  if (!any(grepl("^[^/]*/constants[.]pkl$", names(entries)))) not_a_program(reader)
  for (entry in entries) {
    with_zip_entry(reader, entry, function(source) skip_bytes(source, entry$size, 0))
  }
}

# Called from C, for R's serializer and on first use after it. The record is a saved format: its
# version and an archive without parameters and buffers, which the R module holds. It has no names,
# as R strips the attributes of what it reads back there.
program_record <- function(program) {
  archive <- .Call(ffi_script_save, copy_program(program), NULL, NULL, FALSE)
  list(record_version, buffer_from_torch_tensor(archive))
}

restore_program <- function(record) {
  record <- record_as_list(record)
  if (!is.list(record)) {
    value_error("This script module was saved without its code. Trace or compile it again.")
  }
  if (length(record) < 2L || !identical(record[[1L]], record_version)) {
    value_error("This script module was saved by a later version of torch. Update torch.")
  }
  read_program(raw_reader(record[[2L]], "The saved script module"))
}
