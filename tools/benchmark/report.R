# Usage: report.R RESULTS_FILE TARGETS_FILE
# Prints a Markdown table of the medians over the rounds. Ratios are R over PyTorch.

arguments <- commandArgs(trailingOnly = TRUE)
results <- read.delim(arguments[[1L]])
targets <- read.delim(arguments[[2L]], row.names = "workload")

format_time <- function(seconds) {
  units <- c(us = 1e-6, ms = 1e-3, s = 1)
  seconds <- signif(seconds, 3L)
  unit <- units[max(1L, findInterval(seconds, units))]
  sprintf("%.3g %s", seconds / unit, names(unit))
}

format_target <- function(ratio, target) {
  if (is.na(target)) "none" else paste0(target, "x ", if (ratio <= target) "met" else "MISSED")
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
    "Time" = sprintf("%.2fx", time_ratio),
    "Rounds" = paste(sprintf("%.2f", range(ours$seconds / theirs$seconds)), collapse = "-"),
    "Target" = format_target(time_ratio, targets[name, "time"]),
    "R peak" = sprintf("%.0f MB", median(ours$peak_bytes) / 1e6),
    "Memory" = sprintf("%.2fx", memory_ratio),
    "Target" = format_target(memory_ratio, targets[name, "memory"])
  )
}

rows <- do.call(rbind, lapply(unique(results$workload), summarize_workload))
cells <- apply(rbind(colnames(rows), rows), 2L, format)
cells <- rbind(cells[1L, ], gsub(".", "-", cells[1L, ]), cells[-1L, ])
writeLines(paste("|", apply(cells, 1L, paste, collapse = " | "), "|"))
