# Usage: testthat.R COUNTS_FILE [FILTER]
# Runs the tests on the installed package and writes "<passed> <failed>" to COUNTS_FILE. Each
# test's time goes to build/logs/test-seconds.tsv.

arguments <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(arguments) > 1L) arguments[[2L]],
  reporter = testthat::SummaryReporter$new(show_praise = FALSE, max_reports = 50L),
  package = "torch", load_package = "installed", stop_on_failure = FALSE
))
slowest <- results[order(-results$real), c("real", "file", "test")]
dir.create("build/logs", showWarnings = FALSE)
utils::write.table(slowest, "build/logs/test-seconds.tsv", sep = "\t", row.names = FALSE)
failed <- results$failed > 0L | results$error
writeLines(paste(sum(!failed & !results$skipped), sum(failed)), arguments[[1L]])
