test_that("exit code runs once, latest first, also after an error", {
  order <- NULL
  note <- function(x) order <<- c(order, x)
  fails <- function() {
    restore_on_exit(note(1))
    restore_on_exit(note(2))
    stop("on purpose")
  }
  expect_error(fails(), "on purpose")
  expect_identical(order, c(2, 1))
})

test_that("an interrupt at any moment leaves every mode as it was", {
  skip_on_os("windows")
  left_changed <- in_new_process(function() {
    model <- nn_dropout()
    x <- torch_ones(1, requires_grad = TRUE)
    state <- function() {
      list(
        (x * 2)$requires_grad, format(torch_ones(1, 1)$mm(torch_ones(1, 1))$dtype),
        format(torch_ones(1)$device), model$training, as_array(torch_get_rng_state())
      )
    }
    # R looks for an interrupt after a fixed number of calls. Each delay moves that moment by one.
    is_left_changed <- function(code, delay) {
      before <- state()
      tryCatch(interrupt = identity, {
        tools::pskill(Sys.getpid(), tools::SIGINT)
        eval(as.call(c(quote(`{`), rep(list(quote((1))), delay))))
        repeat eval(code)
      })
      !identical(state(), before)
    }
    cases <- alist(
      with_no_grad(NULL), (function() local_no_grad())(),
      with_autocast(NULL, device_type = "cpu"), with_device(NULL, device = "meta"),
      with_torch_manual_seed(NULL, seed = 1), nn_summary(model, x)
    )
    for (code in cases) eval(code)
    Filter(function(code) any(vapply(1:150, is_left_changed, NA, code = code)), cases)
  })
  expect_identical(left_changed, list())
})

test_that("a mode is restored after later exit code and before earlier exit code", {
  x <- torch_ones(1, requires_grad = TRUE)
  seen <- list()
  note <- function(name) seen[[name]] <<- (x * 2)$requires_grad
  switch_off <- function(frame = parent.frame()) local_no_grad(frame)
  run <- function(.Call) { # nolint: object_name_linter.
    on.exit(note("earlier"))
    switch_off()
    note("off")
    on.exit(note("between"), add = TRUE, after = FALSE)
    local_enable_grad()
    on.exit(note("later"), add = TRUE, after = FALSE)
  }
  run(.Call = stop)
  expect_identical(seen, list(off = FALSE, later = TRUE, between = FALSE, earlier = TRUE))
})

test_that("a mode that is switched at the top level waits for withr::deferred_run()", {
  modes <- in_new_process(function() {
    x <- torch_ones(1, requires_grad = TRUE)
    local_no_grad(globalenv())
    before <- (x * 2)$requires_grad
    withr::deferred_run(globalenv())
    c(before, (x * 2)$requires_grad)
  })
  expect_identical(modes, c(FALSE, TRUE))
})
