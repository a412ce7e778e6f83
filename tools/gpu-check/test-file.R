# Usage: test-file.R NAME
# Runs tests/testthat/test-NAME.R. Unlike testthat's own reporters, it prints each test and each
# failure at once, so that they survive a crash or a time-out.

immediate_reporter <- R6::R6Class(
  inherit = testthat::Reporter,
  public = list(
    start_test = function(context, test) {
      message(sprintf("[%3.0f s] %s", proc.time()[["elapsed"]], test))
    },
    add_result = function(context, test, result) {
      kind <- sub("expectation_", "", class(result)[[1L]])
      if (kind == "success") {
        return()
      }
      line <- if (!is.null(result$srcref)) paste0(" at line ", result$srcref[[1L]])
      message("  ", kind, line, ": ", format(result))
    }
  )
)

results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = paste0("^", commandArgs(trailingOnly = TRUE), "$"), reporter = immediate_reporter$new(),
  package = "torch", load_package = "installed", stop_on_failure = FALSE
))
failed <- results$failed > 0L | results$error
message(
  sum(!failed & !results$skipped), " passed, ", sum(failed), " failed, ",
  sum(!failed & results$skipped), " skipped"
)
quit(status = as.integer(any(failed)))
