# What the reports share.

format_time <- function(seconds) {
  units <- c(us = 1e-6, ms = 1e-3, s = 1)
  seconds <- signif(seconds, 3L)
  unit <- units[max(1L, findInterval(seconds, units))]
  sprintf("%.3g %s", seconds / unit, names(unit))
}

format_ratio <- function(ratio) sprintf("%.2fx", ratio)

format_range <- function(ratios) paste(sprintf("%.2f", range(ratios)), collapse = "-")

verdict <- function(is_met) if (is_met) "met" else "MISSED"

# Prints named character vectors as the rows of a Markdown table.
print_table <- function(rows) {
  rows <- do.call(rbind, rows)
  cells <- apply(rbind(colnames(rows), rows), 2L, format)
  cells <- rbind(cells[1L, ], gsub(".", "-", cells[1L, ]), cells[-1L, ])
  writeLines(paste("|", apply(cells, 1L, paste, collapse = " | "), "|"))
}
