# Usage: compare.R FOLDER WORKLOAD ROUND
# Has measure.R and measure.py time stretches in turns, and prints a row of results for each.

arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[[1L]]
workload <- arguments[[2L]]
source(file.path(folder, "turns.R"))

commands <- list(
  R = c("Rscript", file.path(folder, c("measure.R", "workloads.R"))),
  PyTorch = c(file.path(folder, "..", "python"), "-B", file.path(folder, "measure.py"))
)
stretches <- if (workload == "startup") 1L else 5L
writeLines(take_turns(commands, workload, as.integer(arguments[[3L]]), stretches))
