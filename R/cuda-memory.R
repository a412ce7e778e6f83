#' GPU memory
#'
#' torch keeps the GPU memory of freed tensors for reuse, so `nvidia-smi` shows more than the
#' tensors hold. `cuda_empty_cache()` runs R's garbage collector and gives what is free back to the
#' driver, for other programs to use. torch does the same by itself before it runs out of memory.
#'
#' @param device A GPU's number from 0, a string such as `"cuda:1"`, or a device.
#' @return `cuda_memory_stats()` gives a nested list with the names of PyTorch's `memory_stats()`.
#'   `$allocated_bytes` is what tensors hold, those that R has yet to collect included, and
#'   `$reserved_bytes` adds the cache. Each has the pools `all`, `small_pool` and `large_pool`, and
#'   each pool the numbers `current`, `peak`, `allocated` and `freed`. `cuda_memory_summary()`
#'   prints the main ones and gives the list invisibly.
#' @examplesIf torch_is_installed() && cuda_is_available()
#' x <- torch_zeros(1000, device = "cuda")
#' cuda_memory_stats()$allocated_bytes$all$current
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

#' Snapshots of GPU memory
#'
#' A snapshot lists every block that torch holds on the GPUs, and the allocations recorded since
#' `cuda_record_memory_history()`. It is in the format of PyTorch's `memory_viz` viewer. Its stacks
#' show C++ functions, not R's.
#'
#' @param enabled `"all"` records allocations and releases, `"state"` only what is now allocated,
#'   and `NULL` stops recording.
#' @param context Which entries get a stack: `"state"` for live blocks, `"alloc"` for past
#'   allocations too, `"all"` for releases as well, or `NULL` for none.
#' @param stacks `"all"` records C++ stacks. `"python"` is faster and leaves them empty.
#' @param max_entries How many of the latest events to keep. Raise it to see a history.
#' @param filepath The file to write.
#' @return `cuda_memory_snapshot()` gives a raw vector.
#' @examplesIf torch_is_installed() && cuda_is_available()
#' cuda_record_memory_history("all", max_entries = 1e5)
#' x <- torch_zeros(1000, device = "cuda")
#' cuda_dump_memory_snapshot(tempfile(fileext = ".pickle"))
#' cuda_record_memory_history(NULL)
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
