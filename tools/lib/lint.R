# Usage: lint.R PASSED_FOLDER FILE...
# Keeps a copy of each clean file, by which lint.sh knows not to send it again.

arguments <- commandArgs(trailingOnly = TRUE)
options(lintr.linter_file = normalizePath(".lintr"))

is_clean <- function(file) {
  lints <- as.data.frame(lintr::lint(file))
  cat(sprintf(
    "%s:%d:%d: [%s] %s\n",
    file, as.integer(lints$line_number), as.integer(lints$column_number), lints$linter,
    lints$message
  ), sep = "")
  if (nrow(lints) > 0L) return(FALSE)
  file.copy(file, file.path(arguments[[1L]], chartr("/", "%", file)), overwrite = TRUE)
  TRUE
}

quit(status = as.integer(!all(vapply(arguments[-1L], is_clean, NA))))
