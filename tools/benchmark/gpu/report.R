# The report of compare.R, with the targets. Pairs and ratios are R first, then PyTorch.

mebibyte <- 2^20
launch_target <- 1.2
memory_target <- function(pytorch_bytes) 1.25 * pytorch_bytes + 32 * mebibyte
host_time_targets <- c(each = 1.5, mean = 1.1)
gpu_time_targets <- c(each = 1, mean = 1)
collection_target <- 0.01

format_pair <- function(pair, digits = 0L) paste(round(pair, digits), collapse = ", ")

ratio_of <- function(pair) pair[["R"]] / pair[["PyTorch"]]

# `column` for each side, over the rounds in `rows`.
by_side <- function(rows, column, summary = median) {
  vapply(split(rows[[column]], rows$side)[c("R", "PyTorch")], summary, 0)
}

count_cells <- function(rows) {
  waits <- by_side(rows, "waits")
  launches <- by_side(rows, "launches")
  c(
    "Host waits" = format_pair(waits, 3L),
    "Target" = verdict(waits[["R"]] <= waits[["PyTorch"]]),
    "Launches" = format_pair(launches, 1L),
    "Ratio" = format_ratio(ratio_of(launches)),
    "Target" = verdict(ratio_of(launches) <= launch_target)
  )
}

memory_cells <- function(rows) {
  allocated <- by_side(rows, "allocated", max)
  c(
    "Peak MiB" = format_pair(allocated / mebibyte),
    "Ratio" = format_ratio(ratio_of(allocated)),
    "Target" = verdict(allocated[["R"]] <= memory_target(allocated[["PyTorch"]])),
    "Reserved MiB" = format_pair(by_side(rows, "reserved", max) / mebibyte)
  )
}

time_cells <- function(rows, title, target) {
  seconds <- by_side(rows, "seconds")
  c(
    stats::setNames(toString(vapply(seconds, format_time, "")), title),
    "Ratio" = format_ratio(ratio_of(seconds)),
    "Rounds" = format_range(rows$seconds[rows$side == "R"] / rows$seconds[rows$side == "PyTorch"]),
    "Target" = verdict(ratio_of(seconds) <= target)
  )
}

report_workloads <- function(results, is_simulated) {
  title <- if (is_simulated) "Host time" else "Time"
  targets <- if (is_simulated) host_time_targets else gpu_time_targets
  workloads <- split(results, factor(results$workload, unique(results$workload)))
  cat("\nFor one step: R, then PyTorch with fused Adam.\n\n")
  print_table(lapply(workloads, function(rows) {
    c(
      "Workload" = rows$workload[[1L]], if (is_simulated) count_cells(rows), memory_cells(rows),
      time_cells(rows, title, targets[["each"]])
    )
  }))
  cat(
    "\nTargets: ",
    if (is_simulated) sprintf("PyTorch's waits, %gx its launches, ", launch_target),
    sprintf("1.25x its peak + 32 MiB, and %gx its time.\n", targets[["each"]]),
    sep = ""
  )
  ratios <- vapply(workloads, function(rows) ratio_of(by_side(rows, "seconds")), 0)
  mean_ratio <- exp(mean(log(ratios)))
  cat(sprintf(
    "%s, as a geometric mean of %d: %s (%gx %s)\n", title, length(ratios),
    format_ratio(mean_ratio), targets[["mean"]], verdict(mean_ratio <= targets[["mean"]])
  ))
}

report_collections <- function(count, steps, bytes) {
  cat(sprintf(
    "Full collections, with conv_big at 80%% of %.0f MiB: %d of %d steps, %.1f%% (under %g%% %s)\n",
    bytes / mebibyte, count, steps, 100 * count / steps, 100 * collection_target,
    verdict(count / steps < collection_target)
  ))
}
