# Calls `fn` in a new R process that has torch attached and the simulated CUDA device. `env` holds
# more environment variables, such as the device's settings in docs/development.md.
on_simulated_cuda <- function(fn, args = list(), env = character()) {
  withr::local_envvar(simulated_cuda_variables(env))
  in_new_process(fn, args)
}

simulated_cuda_variables <- function(env = character()) {
  home <- Sys.getenv("TORCH_TEST_SIMULATED_CUDA")
  skip_if(!nzchar(home), "The simulated device is not built: run the tests with tools/test.")
  c(TORCH_HOME = home, env)
}

# Like test_that(), but `code` runs on the simulated device, in one process that all such tests
# share. It sees the namespace and the helpers, and nothing else of its file.
test_on_simulated_cuda <- function(description, code) {
  code <- substitute(code)
  test_that(description, {
    for (outcome in simulated_session()$run(run_simulated_test, list(code))) {
      expect(outcome$passed, outcome$message)
    }
  })
}

simulated_session <- local({
  session <- NULL
  function() {
    if (is.null(session) || !session$is_alive()) {
      withr::local_envvar(simulated_cuda_variables())
      session <<- callr::r_session$new(wait_timeout = 60000)
      withr::defer(session$close(), testthat::teardown_env())
      session$run(function() {
        library(testthat)
        library(torch)
        helpers <- new.env(parent = asNamespace("torch"))
        source_test_helpers(".", helpers)
        assign("helpers", helpers, globalenv())
        NULL
      })
    }
    session
  }
})

run_simulated_test <- function(code) {
  testthat::local_edition(3)
  reporter <- testthat::SilentReporter$new()
  test <- bquote(testthat::test_that("on the simulated device", .(code)))
  testthat::with_reporter(reporter, eval(test, globalenv()$helpers))
  lapply(reporter$expectations(), function(x) {
    passed <- inherits(x, "expectation_success")
    list(passed = passed, message = if (passed) "" else format(x))
  })
}

expect_on <- function(x, device) {
  places <- vapply(unlist(list(x)), function(tensor) as.character(tensor$device), "")
  expect_identical(unique(unname(places)), device, label = rlang::as_label(substitute(x)))
}
