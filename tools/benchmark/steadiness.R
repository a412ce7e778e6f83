# Usage: steadiness.R FOLDER
# Whether speed and memory hold over 100,000 small training steps, and with a million live tensors.

library(torch)
workloads <- source(file.path(commandArgs(trailingOnly = TRUE)[[1L]], "workloads.R"))$value
torch_set_num_threads(2L)

resident_megabytes <- function() {
  line <- grep("^VmRSS", readLines("/proc/self/status"), value = TRUE)
  as.double(gsub("\\D", "", line)) * 1024 / 1e6
}

microseconds <- function(work, calls) {
  system.time(for (i in seq_len(calls)) work(), gcFirst = FALSE)[["elapsed"]] / calls * 1e6
}

verdict <- function(is_met) if (is_met) "met" else "MISSED"

step <- workloads$mlp_small()
for (i in 1:5000) step()
tenths <- replicate(10L, c(time = microseconds(step, 10000L), memory = resident_megabytes()))
growth <- tenths["memory", 10L] / tenths["memory", 1L]
slowdown <- tenths["time", 10L] / tenths["time", 1L]
cat(sprintf(
  "100,000 steps: %.0f MB after the first tenth and %.0f MB after the last (within 2%%: %s)\n",
  tenths["memory", 1L], tenths["memory", 10L], verdict(growth <= 1.02)
))
cat(sprintf(
  "100,000 steps: %.0f us each in the first tenth and %.0f us in the last (within 10%%: %s)\n",
  tenths["time", 1L], tenths["time", 10L], verdict(slowdown <= 1.1)
))

add <- workloads$op_add()
alone <- microseconds(add, 2e6)
live <- lapply(1:1e6, function(i) add())
crowded <- microseconds(add, 2e6)
cat(sprintf(
  "x + x: %.2f us, and %.2f us with %d live tensors, %.2fx (2x %s)\n",
  alone, crowded, length(live), crowded / alone, verdict(crowded <= 2 * alone)
))
