# Usage: testthat.R COUNTS_FILE [FILTER]
# Runs the tests on the installed package and writes "<passed> <failed>" to COUNTS_FILE.

arguments <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(arguments) > 1L) arguments[[2L]],
  reporter = testthat::SummaryReporter$new(show_praise = FALSE, max_reports = 50L),
  package = "torch", load_package = "installed", stop_on_failure = FALSE
))
failed <- results$failed > 0L | results$error
writeLines(paste(sum(!failed & !results$skipped), sum(failed)), arguments[[1L]])
