# Usage: measure.R WORKLOADS_FILE WORKLOAD
# Prints the seconds that one call takes and the process's peak resident bytes.
# measure.py is its twin: change the two together.

stretch_seconds <- 0.4
stretches <- 5L

now <- function() as.double(Sys.time())

# Reads the clock once every `chunk` calls, so that reading it costs next to nothing.
time_stretch <- function(work, chunk) {
  calls <- 0
  start <- now()
  repeat {
    for (i in seq_len(chunk)) work()
    calls <- calls + chunk
    elapsed <- now() - start
    if (elapsed >= stretch_seconds) return(elapsed / calls)
  }
}

peak_bytes <- function() {
  1024 * as.double(gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)))
}

time_startup <- function() {
  start <- now()
  library(torch)
  torch_ones(2)
  now() - start
}

time_workload <- function(file, name) {
  library(torch)
  torch_set_num_threads(2L)
  torch_manual_seed(1L)
  work <- source(file)$value[[name]]()
  for (i in 1:3) work()
  chunk <- ceiling(0.02 / time_stretch(work, 1L))
  median(replicate(stretches, time_stretch(work, chunk)))
}

arguments <- commandArgs(trailingOnly = TRUE)
name <- arguments[[2L]]
seconds <- if (name == "startup") time_startup() else time_workload(arguments[[1L]], name)
cat(sprintf("%.6g\t%.0f\n", seconds, peak_bytes()))
