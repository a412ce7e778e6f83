test_that("a sample of the operators and layers give what a loop and autograd give", {
  cases <- withr::with_seed(1, sample(replay_cases(), 200L))
  rows <- run_transform_cases(cases, rep_len(transform_ways, length(cases)))
  expect_identical(transform_case_failures(rows), character())
  expect_gt(sum(rows$outcome == "same"), 3 * sum(rows$outcome == "refused"))
})
