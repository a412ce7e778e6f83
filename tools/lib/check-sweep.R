# Usage: check-sweep.R CALLS SEED PATTERN DEVICE REPORT, from tests/testthat. See tools/check-sweep.

arguments <- commandArgs(trailingOnly = TRUE)
source("helper-sweep.R")
unlink(arguments[[5L]])
result <- do.call(run_sweep, as.list(c(".", arguments)))
calls <- result$calls

counts <- table(sub(":.*", "", calls$outcome))
failures <- c(
  sweep_failures(calls),
  sprintf("%s has no case in tests/testthat/sweep/cases.tsv", result$without_case)
)
# The last words of a fork that died are here.
writeLines(result$output, paste0(arguments[[5L]], ".log"))
writeLines(c(
  failures, strwrap(paste("Left out:", toString(sort(result$left_out))), exdent = 2L),
  sprintf("%d calls of %d names", nrow(calls), length(unique(calls$name))),
  sprintf("%9d %s", counts, names(counts))
))
quit(status = as.integer(length(failures) > 0L))
