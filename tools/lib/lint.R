# Usage: lint.R FILE...

found <- 0L
for (file in commandArgs(trailingOnly = TRUE)) {
  lints <- as.data.frame(lintr::lint(file))
  cat(sprintf(
    "%s:%d:%d: [%s] %s\n",
    file, as.integer(lints$line_number), as.integer(lints$column_number), lints$linter,
    lints$message
  ), sep = "")
  found <- found + nrow(lints)
}
quit(status = as.integer(found > 0L))
