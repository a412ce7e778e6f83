mebibyte <- 2^20

# An uninitialized tensor of this many mebibytes on the device.
device_block <- function(size, ...) torch_empty(size * mebibyte / 4, device = "cuda", ...)

device_mebibytes <- function() device_property("cuda:0", "allocated_memory") / mebibyte

# Leaves the simulated device `room` mebibytes beyond what is alive, until the caller exits.
local_device_room <- function(room, .env = parent.frame()) {
  gc()
  cap <- (device_mebibytes() + room) * mebibyte
  withr::local_envvar(SIMULATED_CUDA_MEMORY = format(cap, scientific = FALSE), .local_envir = .env)
}

# Fills the device with a tensor that only a full collection will find dead.
fill_with_old_garbage <- function() {
  gc()
  room <- device_property("cuda:0", "total_memory") / mebibyte - device_mebibytes()
  garbage <- device_block(room)
  gc()
  gc()
  invisible()
}
