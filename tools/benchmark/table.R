# What the reports share. A figure of a side that was not measured is NA, and its cell is empty.

side_titles <- c(
  eager = "R", compiled = "R, compiled", pytorch = "PyTorch", inductor = "torch.compile",
  jax = "JAX", untuned = "PyTorch, glibc's malloc"
)

by_workload <- function(results) {
  split(results, factor(results$workload, unique(results$workload)))
}

# The median over the rounds in `rows`, which are those of one workload.
figure_of <- function(rows, side, column = "seconds") {
  as.double(median(rows[[column]][rows$side == side]))
}

ratio_of <- function(rows, side, column = "seconds", peer = "pytorch") {
  figure_of(rows, side, column) / figure_of(rows, peer, column)
}

format_number <- function(format, number) if (is.na(number)) "" else sprintf(format, number)

format_ratio <- function(ratio) format_number("%.2fx", ratio)

format_time <- function(seconds) {
  if (is.na(seconds)) {
    return("")
  }
  units <- c(us = 1e-6, ms = 1e-3, s = 1)
  seconds <- signif(seconds, 3L)
  unit <- units[max(1L, findInterval(seconds, units))]
  sprintf("%.3g %s", seconds / unit, names(unit))
}

# The lowest and the highest ratio of a single round.
format_rounds <- function(rows, side) {
  ratios <- stats::na.omit(vapply(split(rows, rows$round), ratio_of, 0, side))
  if (length(ratios) == 0L) "" else paste(sprintf("%.2f", range(ratios)), collapse = "-")
}

verdict <- function(is_met) if (is.na(is_met)) "" else if (is_met) "met" else "**MISSED**"

format_target <- function(ratio, target) {
  if (is.na(ratio) || is.na(target)) "" else paste0(target, "x ", verdict(ratio <= target))
}

# The lines of a Markdown table with a row for each workload, from the named cells of `cells_of()`.
workload_table <- function(workloads, cells_of, titles = paste0("`", names(workloads), "`")) {
  rows <- cbind("Workload" = titles, do.call(rbind, lapply(workloads, cells_of)))
  cells <- apply(rbind(colnames(rows), rows), 2L, format)
  cells <- rbind(cells[1L, ], gsub(".", "-", cells[1L, ]), cells[-1L, ])
  paste("|", apply(cells, 1L, paste, collapse = " | "), "|")
}
