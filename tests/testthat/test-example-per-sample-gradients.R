test_that("the example of per-sample gradients takes the steps that the formula gives", {
  path <- test_path("..", "..", "examples", "per-sample-gradients.R")
  skip_if_not(file.exists(path), "The examples are not part of the built package")
  example <- new.env(parent = globalenv())
  expect_output(source(path, example), "intercept")

  design <- cbind(1, scale(mtcars[c("wt", "hp")]))
  beta <- c(0, 0, 0)
  clipped <- 0
  for (step in 1:100) {
    gradients <- drop(plogis(design %*% beta) - mtcars$am) * design
    shares <- pmin(0.5 / sqrt(rowSums(gradients^2)), 1)
    clipped <- clipped + sum(shares < 1)
    beta <- beta - colMeans(gradients * shares)
  }
  expect_gt(clipped, 100)
  expect_equal(example$estimates, unname(beta), tolerance = 1e-4)
})
