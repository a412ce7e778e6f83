#' See and release GPU memory
#'
#' @description
#' When a tensor on a GPU is freed, torch keeps its memory in a cache for the next tensors. So
#' `nvidia-smi` shows more memory in use than your tensors hold.
#'
#' * `cuda_memory_stats()` gives the figures for one GPU.
#' * `cuda_memory_summary()` prints the main ones, in MiB.
#' * `cuda_empty_cache()` runs R's garbage collector, and then gives the cache back to the driver.
#'   Call it to leave room for other programs. torch does the same by itself before it runs out of
#'   memory.
#'
#' If CUDA cannot be used, these are errors that say why.
#'
#' @inheritParams cuda_current_device
#' @return `cuda_memory_stats()` gives a nested list of numbers. Its names are those of PyTorch's
#'   `memory_stats()`. The two main items are:
#' * `allocated_bytes`: what tensors hold. That includes unused tensors which R has yet to collect.
#' * `reserved_bytes`: the same, plus the cache.
#'
#' Each of them has the parts `all`, `small_pool` and `large_pool`. Each part has four numbers: the
#' `current` value, its `peak`, and the totals that have been `allocated` and `freed` so far.
#'
#' `cuda_memory_summary()` gives the same list, invisibly. `cuda_empty_cache()` gives `NULL`,
#' invisibly.
#' @examplesIf torch_is_installed()
#' if (cuda_is_available()) {
#'   x <- torch_zeros(1e6, device = "cuda")
#'   print(cuda_memory_stats()$allocated_bytes$all$current)
#'
#'   rm(x)
#'   cuda_empty_cache()
#'   cuda_memory_summary()
#' }
#' @seealso [torch_memory_usage()] for a short table of all devices, and [cuda_memory_snapshot()]
#'   for each block.
#' @concept memory and profiling
#' @export
cuda_memory_stats <- function(device = cuda_current_device()) {
  pairs <- matrix(device_property(usable_gpu(device), "memory_statistics"), nrow = 2L)
  paths <- strsplit(unlist(pairs[1L, ]), ".", fixed = TRUE)
  # The largest int64 stands for no limit, and needs no more digits than a double has.
  values <- suppressWarnings(lapply(pairs[2L, ], as.double))
  structure(nest_by_path(values, paths), class = "cuda_memory_stats")
}

nest_by_path <- function(values, paths) {
  if (length(paths[[1L]]) == 0L) {
    return(values[[1L]])
  }
  heads <- vapply(paths, `[[`, "", 1L)
  lapply(split(seq_along(heads), factor(heads, unique(heads))), function(i) {
    nest_by_path(values[i], lapply(paths[i], `[`, -1L))
  })
}

#' @rdname cuda_memory_stats
#' @export
cuda_memory_summary <- function(device = cuda_current_device()) print(cuda_memory_stats(device))

#' @export
print.cuda_memory_stats <- function(x, ...) {
  rows <- x[intersect(c("allocated_bytes", "reserved_bytes", "inactive_split_bytes"), names(x))]
  mebibytes <- t(vapply(rows, function(row) unlist(row$all), numeric(4L))) / 2^20
  rownames(mebibytes) <- sub("_bytes", " (MiB)", names(rows), fixed = TRUE)
  print(round(mebibytes, 1L))
  cat("Allocations that failed: ", x$num_ooms, "\n", sep = "")
  invisible(x)
}

#' @rdname cuda_memory_stats
#' @export
cuda_empty_cache <- function() {
  gpu <- usable_gpu(NULL)
  .Call(ffi_collect_and_start_afresh)
  device_command(gpu, "empty_cache")
}

#' Take a snapshot of GPU memory
#'
#' @description
#' A snapshot lists every block of memory that torch holds on the GPUs. Use it to see why memory
#' runs out.
#'
#' * `cuda_record_memory_history()` starts or stops a record of allocations. Later snapshots include
#'   that record.
#' * `cuda_memory_snapshot()` takes a snapshot.
#' * `cuda_dump_memory_snapshot()` takes one and writes it to a file.
#'
#' Open the file in PyTorch's viewer, `memory_viz`. The call stacks in it show C++ functions, and
#' not your R code.
#'
#' @param enabled What to record. `"all"` records each allocation and each release. `"state"`
#'   records only the blocks that are allocated now. `NULL` stops the record.
#' @param context Which entries get a call stack. `"state"` gives one to the blocks in use.
#'   `"alloc"` adds past allocations, and `"all"` adds releases too. With `NULL`, none gets one.
#' @param stacks `"all"` records the C++ call stacks. `"python"` is faster, and leaves them empty.
#' @param max_entries How many of the latest events to keep. Raise it to see a history.
#' @param filepath The name of the file to write.
#' @return `cuda_memory_snapshot()` gives a raw vector with the bytes of the file, in Python's
#'   pickle format. The others give `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' if (cuda_is_available()) {
#'   cuda_record_memory_history("all", max_entries = 1e5)
#'   x <- torch_zeros(1000, device = "cuda")
#'   print(length(cuda_memory_snapshot()))
#'
#'   path <- tempfile(fileext = ".pickle")
#'   cuda_dump_memory_snapshot(path)
#'   cuda_record_memory_history(NULL)
#'   unlink(path)
#' }
#' @seealso [cuda_memory_stats()] for the totals.
#' @concept memory and profiling
#' @export
cuda_record_memory_history <- function(enabled, context = "all", stacks = "all", max_entries = 1) {
  if (missing(enabled)) type_error("`enabled` is missing. Give \"all\", \"state\" or NULL.")
  if (!is.null(enabled)) enabled <- check_choice(enabled, c("state", "all"))
  if (!is.null(context)) context <- check_choice(context, c("state", "alloc", "all"))
  stacks <- check_choice(stacks, c("python", "all"))
  check_whole_number(max_entries, 1, 2^53)
  require_cuda()
  invisible(.Call(ffi_memory_history_set, enabled, context, stacks, max_entries))
}

#' @rdname cuda_record_memory_history
#' @export
cuda_memory_snapshot <- function() device_property(usable_gpu(NULL), "memory_snapshot")

#' @rdname cuda_record_memory_history
#' @export
cuda_dump_memory_snapshot <- function(filepath) {
  if (!is_file_name(filepath)) wrong_type(filepath, "filepath", "a file name")
  snapshot <- cuda_memory_snapshot()
  with_writer(filepath, function(write) write(snapshot))
  invisible()
}
