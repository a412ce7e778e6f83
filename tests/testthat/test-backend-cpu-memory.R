test_that("the CPU's cache keeps what it is told to, and can be flushed", {
  withr::defer(set_cpu_allocator_config(32, TRUE, 256, 65536))
  cached_after_freeing <- function(bytes) {
    cpu_cache_flush()
    torch_empty(bytes, dtype = "uint8")
    gc()
    .Call(ffi_setting_get, "cpu_bytes_cached")
  }
  set_cpu_allocator_config(cache_max_size_mb = 1, cache_min_block_size = 2000)
  expect_equal(vapply(c(1999, 2000, 2^20 + 1), cached_after_freeing, 0), c(0, 2000, 0))
  set_cpu_allocator_config(cache_enabled = FALSE)
  expect_equal(cached_after_freeing(1e5), 0)
})

test_that("small tensors do not pile up with their graphs", {
  most <- in_new_process(function() {
    x <- torch_ones(1, requires_grad = TRUE)
    # A large heap puts off R's own collections.
    ballast <- as.list(seq_len(2e6))
    gc()
    counts <- vapply(1:60, function(round) {
      for (i in 1:1000) x + x
      torch:::memory_counters()$tensors
    }, 0)
    max(counts)
  })
  expect_lt(most, 17000)
})

test_that("the threshold decides when garbage is collected", {
  withr::defer(set_cpu_allocator_config(32, TRUE, 256, 65536))
  collections <- function(threshold) {
    set_cpu_allocator_config(threshold)
    cpu_cache_flush()
    before <- memory_counters()$minor_collections
    for (i in 1:64) torch_empty(2^20, dtype = "uint8")
    memory_counters()$minor_collections - before
  }
  expect_identical(collections(4000), 0)
  expect_gt(collections(4), 4)
  expect_error(set_cpu_allocator_config(0), "`threshold_call_gc`", class = "value_error")
  expect_error(set_cpu_allocator_config(1, NA), "`cache_enabled`", class = "type_error")
})

test_that("a large load may reuse all that it frees, unless the user has set a limit", {
  cached <- in_new_process(function() {
    mebibytes <- function() .Call(torch:::ffi_setting_get, "cpu_bytes_cached") / 2^20
    while_loading <- function() {
      lapply(1:4, function(i) torch_empty(2^27, dtype = "uint8"))
      torch:::local_loading_budget(list(read_into = identity, size = 2^29), "cpu")
      mebibytes()
    }
    by_default <- c(while_loading(), mebibytes())
    set_cpu_allocator_config(cache_max_size_mb = 128)
    c(by_default, while_loading(), mebibytes())
  })
  expect_equal(cached, c(512, 256, 128, 128))
})
