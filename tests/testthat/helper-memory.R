live_bytes <- function() torch_memory_usage()$live[[1L]]

# So that no collection hides what a test is about.
local_no_collection <- function(env = parent.frame()) {
  gc()
  budget <- .Call(ffi_cpu_budget_swap, Inf)
  withr::defer(.Call(ffi_cpu_budget_swap, budget), env)
}
