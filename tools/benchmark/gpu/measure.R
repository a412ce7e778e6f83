# Usage: measure.R FOLDER cuda|simulated-cuda eager|compiled WORKLOAD
# A measuring process for ../turns.R. Its last line has the allocator's peak allocated and reserved
# bytes, and the launches and host waits of a step, which only the stand-in can count.
# measure.py is its twin: change the two together.

library(torch)
arguments <- commandArgs(trailingOnly = TRUE)
source(file.path(arguments[[1L]], "..", "modes.R"))
stretch_seconds <- 0.4

if (arguments[[2L]] == "simulated-cuda") {
  driver <- dyn.load(Sys.getenv("SIMULATED_CUDA_DRIVER"))
  launches_and_waits <- function() .C(driver$simulated_cuda_counts, double(5L))[[1L]][1:2]
  now <- function() sum(proc.time()[1:2])
  synchronize <- function() NULL
} else {
  launches_and_waits <- function() c(NA, NA)
  now <- function() as.double(Sys.time())
  synchronize <- cuda_synchronize
}

steps <- 0

# Waits for the device and reads the clock once every `chunk` steps, which costs next to nothing.
# With no wait, a stretch of compiled steps could queue minutes of work.
time_stretch <- function(step, chunk) {
  calls <- 0
  synchronize()
  start <- now()
  while (now() - start < stretch_seconds) {
    for (i in seq_len(chunk)) step()
    synchronize()
    calls <- calls + chunk
  }
  steps <<- steps + calls
  (now() - start) / calls
}

torch_manual_seed(1L)
workloads <- source(file.path(arguments[[1L]], "workloads.R"))$value
step <- set_up(workloads[[arguments[[4L]]]], arguments[[3L]])
# The calls after the recording may capture a graph and check it, which waits.
for (i in seq_len(recording_calls + 3L)) step()
cuda_empty_cache()
torch_reset_peak_memory()
chunk <- ceiling(0.05 / time_stretch(step, 1L))
counted_before <- launches_and_waits()
steps <- 0

input <- file("stdin", "r")
writeLines("ready")
while (length(readLines(input, 1L)) > 0L) writeLines(sprintf("%.6g", time_stretch(step, chunk)))
counts <- (launches_and_waits() - counted_before) / steps
memory <- cuda_memory_stats()
figures <- c(memory$allocated_bytes$all$peak, memory$reserved_bytes$all$peak, counts)
writeLines(paste(figures, collapse = "\t"))
