# Usage: measure.R WORKLOADS_FILE WORKLOAD
# Warms up and prints "ready". For each line of input, it then times a stretch and prints the
# seconds that one call takes. When the input ends, it prints its peak resident bytes.
# measure.py is its twin: change the two together.

stretch_seconds <- 0.4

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

warmed_up <- function(file, name) {
  library(torch)
  torch_set_num_threads(2L)
  torch_manual_seed(1L)
  work <- source(file)$value[[name]]()
  for (i in 1:3) work()
  chunk <- ceiling(0.02 / time_stretch(work, 1L))
  function() time_stretch(work, chunk)
}

arguments <- commandArgs(trailingOnly = TRUE)
name <- arguments[[2L]]
measure <- if (name == "startup") time_startup else warmed_up(arguments[[1L]], name)
input <- file("stdin", "r")
writeLines("ready")
while (length(readLines(input, 1L)) > 0L) writeLines(sprintf("%.6g", measure()))
writeLines(sprintf("%.0f", peak_bytes()))
