mebibyte <- 2^20

# Uninitialized. From 10 MiB the allocator gives each tensor a segment of its own size.
device_block <- function(size, ...) torch_empty(size * mebibyte / 4, device = "cuda", ...)

peak_mebibytes <- function(code) {
  torch_reset_peak_memory()
  force(code)
  as.double(cuda_memory_stats()$allocated_bytes$all$peak) / mebibyte
}

# Leaves the stand-in `room` mebibytes beyond what is alive, until the caller exits.
local_device_room <- function(room, .env = parent.frame()) {
  skip_on_real_gpu("can shrink")
  cuda_empty_cache()
  cap <- as.double(cuda_memory_stats()$reserved_bytes$all$current) + room * mebibyte
  withr::local_envvar(SIMULATED_CUDA_MEMORY = format(cap, scientific = FALSE), .local_envir = .env)
}

# Fills the device with a tensor that only a full collection will find dead.
fill_with_old_garbage <- function() {
  cuda_empty_cache()
  garbage <- device_block(as.double(device_property("cuda:0", "free_memory")) %/% 2^21 * 2)
  # Each collection that it outlives makes it older, and torch then takes it for part of the work.
  for (i in 1:2) .Call(ffi_collect_and_start_afresh)
  invisible(garbage$ndim)
}

# For counts and memory: no kernel computes, so large models run at once.
without_values <- c(SIMULATED_CUDA_VALUES = "false", TORCH_CUDA_CHECK = "false")

gpu_workloads <- function() {
  file <- file.path("..", "..", "tools", "benchmark", "gpu", "workloads.R")
  skip_if_not(file.exists(file), "The benchmark is not part of this copy.")
  source(file, local = new.env(parent = globalenv()))$value
}
