#' CPU memory
#'
#' R cannot see the memory of tensors, so torch runs the garbage collector when that memory has
#' grown, and keeps large freed blocks for reuse. `cpu_cache_flush()` collects and then gives those
#' blocks back to the system.
#'
#' `set_cpu_allocator_config()` sets all four values at each call. Its defaults use far more memory
#' than those that torch starts with, which are `set_cpu_allocator_config(32, TRUE, 256, 65536)`.
#' Until it is called, the first value rises as far as 80 when collections take much of the time.
#'
#' @param threshold_call_gc The growth, in MiB, after which the collector runs.
#' @param cache_enabled Whether freed blocks are kept.
#' @param cache_max_size_mb The most that is kept, in MiB.
#' @param cache_min_block_size The smallest block that is kept, in bytes.
#' @return `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' x <- torch_zeros(1e6)
#' rm(x)
#' cpu_cache_flush()
#' @export
cpu_cache_flush <- function() {
  collect_garbage(full = TRUE)
  with_setting("cpu_cache_limit", 0, invisible())
}

#' @rdname cpu_cache_flush
#' @export
set_cpu_allocator_config <- function(threshold_call_gc = 4000L, cache_enabled = TRUE,
                                     cache_max_size_mb = threshold_call_gc,
                                     cache_min_block_size = 1024L) {
  check_number(threshold_call_gc, 1, 1e9)
  check_flag(cache_enabled)
  check_number(cache_max_size_mb, 0, 1e9)
  check_whole_number(cache_min_block_size, 0, 1e15)
  .Call(ffi_cpu_budget_swap, round(threshold_call_gc * 2^20))
  .Call(ffi_setting_swap, "cpu_cache_smallest", cache_min_block_size)
  .Call(ffi_setting_swap, "cpu_cache_limit", cache_enabled * round(cache_max_size_mb * 2^20))
  invisible()
}
