# Given tau the model is normal, so one integral over tau gives the exact posterior.
exact_posterior <- function(y, se) {
  step <- 0.05
  taus <- seq(step / 2, 60, by = step)
  given_tau <- vapply(taus, FUN.VALUE = numeric(21), function(tau) {
    prior <- 100 + diag(c(0, rep(tau^2, 8)))
    marginal <- prior[-1, -1] + diag(se^2)
    gain <- prior[, -1] %*% solve(marginal)
    means <- c(gain %*% y, tau)
    density <- exp(-sum(y * solve(marginal, y)) / 2) / sqrt(det(2 * pi * marginal))
    weight <- density * 2 * dnorm(tau, 0, 10) * step
    weight * c(1, means, means^2 + c(diag(prior - gain %*% prior[-1, ]), 0))
  })
  totals <- rowSums(given_tau)
  means <- totals[2:11] / totals[[1]]
  sds <- sqrt(totals[12:21] / totals[[1]] - means^2)
  list(log_evidence = log(totals[[1]]), mean = means, sd = sds)
}

test_that("variational inference comes near the exact posterior of a hierarchical model", {
  path <- test_path("..", "..", "examples", "variational-inference.R")
  skip_if_not(file.exists(path), "The examples are not part of the built package")
  example <- new.env(parent = globalenv())
  expect_output(source(path, local = example), "theta\\[8\\]")
  exact <- exact_posterior(example$y, example$se)
  expect_lt(max(abs(example$posterior$mean - exact$mean) / exact$sd), 0.1)
  errors <- abs(example$posterior$sd / exact$sd - 1)
  expect_lt(max(errors[2:9]), 0.06)
  # Taking tau as independent of the rest makes it and mu somewhat too narrow.
  expect_lt(max(errors[c(1, 10)]), 0.2)
  gap <- exact$log_evidence - example$log_evidence_bound
  expect_gt(gap, 0)
  expect_lt(gap, 0.25)
})
