test_on_gpu("statistics count tensors, and emptying the cache gives their memory back", {
  bytes <- function(kind) cuda_memory_stats()[[kind]]$all$current
  cuda_empty_cache()
  before <- bytes("allocated_bytes")
  x <- torch_empty(2^22, dtype = "float64", device = "cuda")
  expect_identical(bytes("allocated_bytes") - before, 2^25)
  reserved <- bytes("reserved_bytes")
  rm(x)
  cuda_empty_cache()
  expect_identical(bytes("allocated_bytes"), before)
  expect_lte(bytes("reserved_bytes"), reserved - 2^25)
  expect_gte(cuda_memory_stats("cuda:0")$allocated_bytes$all$peak, 2^25)
  expect_output(cuda_memory_summary(), "allocated \\(MiB\\)")
})

test_on_gpu("a GPU has a compute capability", {
  capability <- cuda_get_device_capability()
  expect_named(capability, c("Major", "Minor"))
  expect_gte(capability[["Major"]], 5L)
})

test_on_gpu("a snapshot is a pickle that lists the allocations", {
  cuda_record_memory_history("all", stacks = "python", max_entries = 100)
  withr::defer(cuda_record_memory_history(NULL))
  torch_ones(1, device = "cuda")
  path <- withr::local_tempfile()
  cuda_dump_memory_snapshot(path)
  bytes <- readBin(path, "raw", file.size(path))
  expect_identical(bytes[1:2], as.raw(c(0x80, 2)))
  expect_length(grepRaw("time_us", bytes), 1L)
})
