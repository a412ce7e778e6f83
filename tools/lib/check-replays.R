# Usage: check-replays.R PROGRAMS SEED PATTERN REPORT, from tests/testthat. See tools/check-sweep.

library(testthat)
library(torch)
arguments <- commandArgs(trailingOnly = TRUE)
Sys.setenv(TESTTHAT = "true")
helpers <- new.env(parent = asNamespace("torch"))
invisible(source_test_helpers(".", helpers))

cases <- Filter(function(case) grepl(arguments[[3L]], case$name), helpers$replay_cases())
ways <- c("values", "outside", "inside")
rows <- helpers$run_replay_cases(rep(cases, each = length(ways)), rep(ways, length(cases)))
unreplayed <- rows[rows$outcome != "replayed", ]
utils::write.table(unreplayed, arguments[[4L]], sep = "\t", row.names = FALSE)

seeds <- withr::with_seed(as.integer(arguments[[2L]]), sample.int(1e9, as.integer(arguments[[1L]])))
failures <- c(helpers$replay_case_failures(rows), helpers$random_program_failures(seeds))
counts <- table(rows$outcome)
writeLines(c(
  failures,
  sprintf("%d random programs, and %d cases in three ways:", length(seeds), length(cases)),
  sprintf("%9d %s", counts, names(counts))
))
quit(status = as.integer(length(failures) > 0L))
