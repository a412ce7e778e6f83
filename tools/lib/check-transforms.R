# Usage: check-transforms.R PATTERN REPORT, from tests/testthat. See tools/check-sweep.

library(testthat)
library(torch)
arguments <- commandArgs(trailingOnly = TRUE)
Sys.setenv(TESTTHAT = "true")
helpers <- new.env(parent = asNamespace("torch"))
invisible(source_test_helpers(".", helpers))

cases <- Filter(function(case) grepl(arguments[[1L]], case$name), helpers$transformable_cases())
ways <- helpers$transform_ways
rows <- helpers$run_transform_cases(rep(cases, each = length(ways)), rep(ways, length(cases)))
unlike <- rows[!rows$outcome %in% c("same", "unfit"), ]
utils::write.table(unlike, arguments[[2L]], sep = "\t", row.names = FALSE)

failures <- helpers$transform_case_failures(rows)
counts <- table(rows$outcome)
writeLines(c(
  failures, sprintf("%d cases in %d ways:", length(cases), length(ways)),
  sprintf("%9d %s", counts, names(counts))
))
quit(status = as.integer(length(failures) > 0L))
