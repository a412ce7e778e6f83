# The report of compare.R in Markdown, with the targets. Pairs and ratios are R first, then PyTorch.

mebibyte <- 2^20
launch_target <- 1.2
memory_target <- function(pytorch_bytes) 1.25 * pytorch_bytes + 32 * mebibyte
host_time_targets <- c(eager = 1.1, compiled = 0.2)
gpu_time_targets <- c(eager = 1, compiled = 1)
collection_target <- 0.01

# A graph works in memory that the allocator counts as reserved, and not as allocated.
memory_columns <- c(eager = "allocated", compiled = "reserved")

pair_of <- function(rows, side, column, summary = median) {
  vapply(c(side, "pytorch"), function(name) summary(rows[[column]][rows$side == name]), 0)
}

format_pair <- function(pair, digits = 0L) toString(round(pair, digits))

count_cells <- function(rows, side) {
  waits <- pair_of(rows, side, "waits")
  launches <- pair_of(rows, side, "launches")
  c(
    "Host waits" = format_pair(waits, 3L),
    "Target" = verdict(waits[[1L]] == 0),
    "Launches" = format_pair(launches, 1L),
    "Target" = verdict(launches[[1L]] <= launch_target * launches[[2L]])
  )
}

device_memory_cells <- function(rows, side) {
  peak <- function(column) pair_of(rows, side, column, max)
  judged <- peak(memory_columns[[side]])
  c(
    if (side == "eager") c("Peak MiB" = format_pair(peak("allocated") / mebibyte)),
    "Reserved MiB" = format_pair(peak("reserved") / mebibyte),
    "Target" = verdict(judged[[1L]] <= memory_target(judged[[2L]]))
  )
}

step_time_cells <- function(rows, side, title, target) {
  c(
    stats::setNames(toString(vapply(pair_of(rows, side, "seconds"), format_time, "")), title),
    "Ratio" = format_ratio(ratio_of(rows, side)),
    "Rounds" = format_rounds(rows, side),
    "Target" = format_target(ratio_of(rows, side), target)
  )
}

side_report <- function(side, results, is_simulated) {
  workloads <- Filter(function(rows) !is.na(ratio_of(rows, side)), by_workload(results))
  if (length(workloads) == 0L) {
    return(NULL)
  }
  title <- if (is_simulated) "Host time" else "Time"
  target <- (if (is_simulated) host_time_targets else gpu_time_targets)[[side]]
  table <- workload_table(workloads, function(rows) {
    c(
      if (is_simulated) count_cells(rows, side), device_memory_cells(rows, side),
      step_time_cells(rows, side, title, target)
    )
  })
  mean_ratio <- exp(mean(log(vapply(workloads, ratio_of, 0, side))))
  c(
    sprintf("For one step: %s R, then PyTorch's eager mode with fused Adam.", side), "", table, "",
    sprintf(
      "The geometric mean of the ratios is %s (%s).",
      format_ratio(mean_ratio), format_target(mean_ratio, target)
    ),
    ""
  )
}

gpu_report <- function(results, is_simulated) {
  c(
    unlist(lapply(c("eager", "compiled"), side_report, results, is_simulated)),
    if (is_simulated) {
      sprintf("The targets for the counts are no wait, and %gx PyTorch's launches.", launch_target)
    },
    "The target for memory is 1.25x PyTorch's and 32 MiB: at the peak, or reserved if compiled."
  )
}

report_collections <- function(count, steps, bytes) {
  cat(sprintf(
    "Full collections, with conv_big at 80%% of %.0f MiB: %d of %d steps, %.1f%% (under %g%% %s)\n",
    bytes / mebibyte, count, steps, 100 * count / steps, 100 * collection_target,
    verdict(count / steps < collection_target)
  ))
}
