#' Control how the CPU's memory is reused
#'
#' @description
#' R cannot see the memory of tensors. So torch runs R's garbage collector whenever that memory has
#' grown by a set amount. torch also keeps large freed blocks in a cache, because to reuse a block
#' is faster than to ask the system for one.
#'
#' * `cpu_cache_flush()` runs the collector, and then gives the cached blocks back to the system.
#' * `set_cpu_allocator_config()` sets how often the collector runs, and how large the cache is.
#'
#' @details
#' `set_cpu_allocator_config()` sets all four values at each call, including those that you leave
#' out. Its defaults use far more memory than the values that torch starts with. Those are
#' `set_cpu_allocator_config(32, TRUE, 256, 65536)`.
#'
#' At first, torch raises the threshold from 32 up to 80 MiB by itself when collections take much of
#' the time. It stops doing so once you have set a threshold.
#'
#' @param threshold_call_gc The collector runs when the memory of tensors has grown by this many
#'   MiB. A higher value uses more memory and spends less time on collections.
#' @param cache_enabled If `FALSE`, no freed block is kept.
#' @param cache_max_size_mb The largest size of the cache, in MiB.
#' @param cache_min_block_size The size of the smallest block that is kept, in bytes.
#' @return `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' x <- torch_zeros(1e6)
#' torch_free(x)
#' torch_memory_usage()$cached
#' cpu_cache_flush()
#' torch_memory_usage()$cached
#'
#' # Do without the cache, and then go back to the starting values
#' set_cpu_allocator_config(32, cache_enabled = FALSE)
#' set_cpu_allocator_config(32, TRUE, 256, 65536)
#' @seealso [torch_memory_usage()], and [cuda_empty_cache()] for a GPU.
#' @concept memory and profiling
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
