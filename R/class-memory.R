#' Free the memory of tensors early
#'
#' @description
#' A tensor's memory is released when R's garbage collector finds that the tensor is no longer used.
#' torch runs the collector as memory grows, so most programs need nothing more. These functions
#' release memory at a moment that you choose.
#'
#' * `torch_free()` releases the given tensors now. To use one afterwards, under any name, is an
#'   error of class `torch_freed_tensor_error`.
#' * `with_torch_scope()` runs `code` in an environment of its own, as [base::local()] does. It then
#'   releases each tensor that was made there and can no longer be reached. The result stays valid,
#'   and so does anything that the code stored elsewhere.
#'
#' @details
#' A view, a result of `$detach()` and the graph of a backward pass may share a tensor's memory.
#' That memory stays until they are gone too. Inside a hook or a backward function, `torch_free()`
#' leaves the release to R's collector.
#'
#' torch keeps released memory for its next tensors. [cpu_cache_flush()] and [cuda_empty_cache()]
#' give it back to the system.
#'
#' A scope costs a quick garbage collection. It costs a full one too, if a tensor that it made is
#' still alive and is not a part of the result.
#'
#' @param ... Tensors, modules, optimizers, or lists of them. For a module, its parameters,
#'   gradients and buffers are freed. For an optimizer, its state is freed, but not its parameters.
#'   Other items of a list are skipped.
#' @param code The code to run.
#' @return `torch_free()` gives `NULL`, invisibly. `with_torch_scope()` gives the value of `code`.
#' @examplesIf torch_is_installed()
#' # The large tensor is released as the scope ends, and the sum is kept
#' total <- with_torch_scope({
#'   large <- torch_ones(1000, 1000)
#'   large$sum()
#' })
#' total
#'
#' model <- nn_linear(1000, 1000)
#' torch_free(model)
#' try(model(torch_ones(1000)))
#' @seealso [torch_memory_usage()] to see how much is in use.
#' @concept memory and profiling
#' @export
torch_free <- function(...) {
  objects <- list(...)
  for (i in seq_along(objects)) {
    x <- objects[[i]]
    if (!is_torch_tensor(x) && !is_nn_module(x) && !is_optimizer(x) && !is.list(x)) {
      wrong_type(x, paste0("..", i), "a tensor, a module, an optimizer or a list of them")
    }
  }
  for (tensor in tensors_held_by(objects)) .Call(ffi_tensor_free, tensor)
  invisible()
}

tensors_held_by <- function(x) {
  if (is_torch_tensor(x)) {
    list(x)
  } else if (is_nn_module(x)) {
    parameters <- as.list(registered_tensors(x, "parameters_"))
    alive <- Filter(function(parameter) !.Call(ffi_tensor_is_dead, parameter), parameters)
    c(parameters, defined_gradients(alive), registered_tensors(x, "buffers_"))
  } else if (is_optimizer(x)) {
    tensors_held_by(x$state$values)
  } else if (is.list(x)) {
    unlist(lapply(unclass(x), tensors_held_by), recursive = FALSE, use.names = FALSE)
  }
}

# Called from C.
freed_tensor_error <- function(arg) {
  value_error(
    "`", arg, "` is a tensor that has been freed. Call `torch_free()` only after its last use.",
    class = "torch_freed_tensor_error"
  )
}

#' @rdname torch_free
#' @export
with_torch_scope <- function(code) {
  if (missing(code)) type_error("`code` is missing. Give the code to run.")
  start <- .Call(ffi_scope_start)
  result <- NULL
  on.exit(collect_scope(start, result$value))
  result <- withVisible(eval(substitute(code), new.env(parent = parent.frame())))
  if (result$visible) result$value else invisible(result$value)
}

collect_scope <- function(start, result) {
  kept <- tensors_held_by(result)
  for (full in c(FALSE, TRUE)) {
    if (.Call(ffi_scope_has_leftovers, start, as.list(kept))) collect_garbage(full)
  }
}

#' See how much memory tensors use
#'
#' @description
#' R's own tools, such as [base::gc()] and [utils::object.size()], do not see the memory of tensors.
#'
#' * `torch_memory_usage()` reports that memory for each device.
#' * `torch_reset_peak_memory()` sets each peak to what is in use now. Call it before the code whose
#'   peak you want to measure.
#'
#' @return `torch_memory_usage()` gives a data frame. It has a row for the CPU, and one for each GPU
#'   that has held a tensor. Its columns are:
#' * `device`: the name, such as `"cpu"` or `"cuda:0"`.
#' * `live`: the bytes that tensors hold now. That includes unused tensors which R has yet to
#'   collect.
#' * `peak`: the highest value of `live` since the start, or since the last reset.
#' * `cached`: the bytes that were released and are kept for reuse.
#'
#' `torch_reset_peak_memory()` gives `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' torch_reset_peak_memory()
#' x <- torch_ones(1000, 1000) # a million numbers of 4 bytes
#' torch_memory_usage()
#'
#' # `live` falls, and `peak` stays
#' torch_free(x)
#' torch_memory_usage()
#' @seealso [torch_free()], [cuda_memory_stats()] for more about a GPU, and [with_torch_profiler()]
#'   for the memory of each operator.
#' @concept memory and profiling
#' @export
torch_memory_usage <- function() {
  gpus <- .Call(ffi_gpus_in_use)
  cpu <- c(.Call(ffi_cpu_memory), .Call(ffi_setting_get, "cpu_bytes_cached"))
  bytes <- cbind(cpu, vapply(gpus, gpu_memory_usage, numeric(3L)), deparse.level = 0L)
  data.frame(
    device = c("cpu", sprintf("cuda:%d", gpus)),
    live = bytes[1L, ], peak = bytes[2L, ], cached = bytes[3L, ]
  )
}

gpu_memory_usage <- function(index) {
  statistics <- cuda_memory_stats(index)
  used <- statistics$allocated_bytes$all
  c(used$current, used$peak, statistics$reserved_bytes$all$current - used$current)
}

#' @rdname torch_memory_usage
#' @export
torch_reset_peak_memory <- function() {
  .Call(ffi_cpu_peak_reset)
  for (index in .Call(ffi_gpus_in_use)) device_command(usable_gpu(index), "reset_peaks")
  invisible()
}
