# Usage: report.R FOLDER RESULTS_FILE
# Prints a Markdown table of the medians over the rounds. Ratios are R over PyTorch.

arguments <- commandArgs(trailingOnly = TRUE)
source(file.path(arguments[[1L]], "table.R"))
results <- read.delim(arguments[[2L]])
targets <- read.delim(file.path(arguments[[1L]], "targets.tsv"), row.names = "workload")

format_target <- function(ratio, target) {
  if (is.na(target)) "none" else paste0(target, "x ", verdict(ratio <= target))
}

summarize_workload <- function(name) {
  ours <- results[results$workload == name & results$side == "R", ]
  theirs <- results[results$workload == name & results$side == "PyTorch", ]
  time_ratio <- median(ours$seconds) / median(theirs$seconds)
  memory_ratio <- median(ours$peak_bytes) / median(theirs$peak_bytes)
  c(
    "Workload" = name,
    "R" = format_time(median(ours$seconds)),
    "PyTorch" = format_time(median(theirs$seconds)),
    "Time" = format_ratio(time_ratio),
    "Rounds" = format_range(ours$seconds / theirs$seconds),
    "Target" = format_target(time_ratio, targets[name, "time"]),
    "R peak" = sprintf("%.0f MB", median(ours$peak_bytes) / 1e6),
    "Memory" = format_ratio(memory_ratio),
    "Target" = format_target(memory_ratio, targets[name, "memory"])
  )
}

print_table(lapply(unique(results$workload), summarize_workload))
