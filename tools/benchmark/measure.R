# Usage: measure.R FOLDER eager|compiled WORKLOAD
# Prints "ready". For each line of input, it then times a stretch and prints the seconds that one
# call takes. When the input ends, it prints its peak resident bytes and the first numbers of its
# sixth result. measure.py is its twin: change the two together.

arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[[1L]]
name <- arguments[[3L]]
source(file.path(folder, "modes.R"))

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

load_workloads <- function() {
  library(torch)
  torch_set_num_threads(2L)
  torch_manual_seed(1L)
  source(file.path(folder, "workloads.R"))$value
}

time_compiling <- function() {
  start <- NULL
  work <- load_workloads()$mlp_small(function(step) {
    start <<- now()
    torch_compile(step)
  })
  for (i in seq_len(recording_calls)) work()
  now() - start
}

first_numbers <- function(result) {
  if (inherits(result, "torch_tensor")) {
    as.double(result$detach()$reshape(-1)$narrow(1, 1, min(10, result$numel())))
  } else if (is.list(result) && is.null(names(result))) {
    unlist(lapply(result, first_numbers))
  } else if (is.double(result) && length(result) == 1L) {
    result
  }
}

numbers <- NULL

# The warm-up waits for the first turn, so that nothing in it adapts to a busy machine.
stretch_timer <- function(work) {
  force(work)
  chunk <- NULL
  function() {
    if (is.null(chunk)) {
      for (i in seq_len(recording_calls)) work()
      numbers <<- first_numbers(work())
      chunk <<- ceiling(0.02 / time_stretch(work, 1L))
    }
    time_stretch(work, chunk)
  }
}

measure <- switch(name,
  startup = time_startup,
  compiling = time_compiling,
  stretch_timer(set_up(load_workloads()[[name]], arguments[[2L]]))
)
input <- file("stdin", "r")
writeLines("ready")
while (length(readLines(input, 1L)) > 0L) writeLines(sprintf("%.6g", measure()))
writeLines(sprintf("%.0f\t%s", peak_bytes(), paste(sprintf("%.7g", numbers), collapse = " ")))
