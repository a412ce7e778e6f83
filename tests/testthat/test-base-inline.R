test_that("an inlined helper gives what the helper gives, errors and visibility too", {
  outcome <- function(fn, value) {
    tryCatch(withVisible(fn(value)), torch_error = conditionMessage)
  }
  functions <- list(
    function(value) check_flag(value),
    function(value) check_flag(value, "other"),
    function(value) check_tensor(value),
    function(value) check_tensor(arg = "other", x = value),
    function(value) is_torch_tensor(value),
    function(value) tensor_fact(value, "shape"),
    function(value) format(from_1_based(value, "other"))
  )
  values <- list(TRUE, FALSE, NA, c(TRUE, TRUE), NULL, 0, 2L, "a", list(TRUE), tt(1:2))
  for (fn in functions) {
    inlined <- inline_helpers(fn)
    expect_false(identical(body(inlined), body(fn)))
    for (value in values) expect_identical(outcome(inlined, value), outcome(fn, value))
  }
})

test_that("a check's argument is evaluated once", {
  count <- 0
  counted <- function() (count <<- count + 1) > 0
  expect_true(inline_helpers(function() check_flag(counted()))())
  expect_identical(count, 1)
})
