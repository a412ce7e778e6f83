# Runs `cases` for each reduction, which both languages see as `r`.
expect_losses_match <- function(cases, ..., reductions = c("mean", "sum", "none")) {
  for (reduction in reductions) expect_all_same_derivatives(cases, ..., r = reduction)
}
