# The device tests run in child processes: on the real GPU if TORCH_TEST_GPU is "real", and
# otherwise on the stand-in of docs/development.md.

is_real_gpu <- function() Sys.getenv("TORCH_TEST_GPU") == "real"

skip_on_real_gpu <- function(reason) skip_if(is_real_gpu(), paste("only the stand-in", reason))

skip_on_stand_in <- function(reason) skip_if(!is_real_gpu(), paste("the stand-in", reason))

# The variables that give a new process the device. A SIMULATED_CUDA_* setting in `env` skips the
# test on a real GPU.
gpu_variables <- function(env = character()) {
  if (any(startsWith(names(env) %||% "", "SIMULATED_CUDA_"))) skip_on_real_gpu("has settings")
  if (is_real_gpu() || nzchar(Sys.getenv("SIMULATED_CUDA_DRIVER"))) {
    return(env)
  }
  build <- Sys.getenv("TORCH_TEST_SIMULATED_CUDA")
  skip_if(!nzchar(build), "The simulated device is not built: run the tests with tools/test.")
  lines <- readLines(file.path(build, "stand-in", "environment"))
  variables <- c(
    stats::setNames(sub("^[^=]*=", "", lines), sub("=.*", "", lines)),
    TORCH_HOME = file.path(build, "home")
  )
  variables[names(env)] <- env
  variables
}

# Calls `fn` in a new R process that has torch attached, the device, and the variables in `env`.
on_gpu <- function(fn, args = list(), env = character()) {
  withr::local_envvar(gpu_variables(env))
  in_new_process(fn, args)
}

# Like test_that(), but `code` runs in one process with the device that all such tests share. It
# sees the namespace and the helpers, and nothing else of its file. With `env`, it gets a process
# of its own that has those variables.
test_on_gpu <- function(description, code, env = NULL) {
  code <- substitute(code)
  test_that(description, {
    session <- if (is.null(env)) shared_gpu_session() else local_gpu_session(env)
    result <- session$run(run_gpu_test, list(code))
    if (is.null(env) && !result$is_usable) {
      session$close()
      fail("The test left the GPU unusable.")
    }
    for (outcome in result$outcomes) {
      if (outcome$skipped) skip(outcome$message) else expect(outcome$passed, outcome$message)
    }
  })
}

local_gpu_session <- function(env = character(), .env = parent.frame()) {
  withr::local_envvar(gpu_variables(env))
  session <- callr::r_session$new(wait_timeout = 60000)
  withr::defer(if (session$is_alive()) session$close(), .env)
  session$run(function() {
    library(testthat)
    library(torch)
    helpers <- new.env(parent = asNamespace("torch"))
    source_test_helpers(".", helpers)
    assign("helpers", helpers, globalenv())
    NULL
  })
  session
}

shared_gpu_session <- local({
  session <- NULL
  function() {
    if (is.null(session) || !session$is_alive()) {
      session <<- local_gpu_session(.env = testthat::teardown_env())
    }
    session
  }
})

run_gpu_test <- function(code) {
  testthat::local_edition(3)
  # So that results can be compared with the CPU's.
  flags <- torch::backends_cudnn_flags(allow_tf32 = FALSE)
  on.exit(do.call(torch::backends_cudnn_flags, flags))
  reporter <- testthat::SilentReporter$new()
  test <- bquote(testthat::test_that("on the GPU", .(code)))
  testthat::with_reporter(reporter, eval(test, globalenv()$helpers))
  outcomes <- lapply(reporter$expectations(), function(x) {
    passed <- inherits(x, "expectation_success")
    skipped <- inherits(x, "expectation_skip")
    message <- if (passed) "" else if (skipped) sub("^Reason: ", "", x$message) else format(x)
    list(passed = passed, skipped = skipped, message = message)
  })
  synchronized <- try(torch::cuda_synchronize(), silent = TRUE)
  list(outcomes = outcomes, is_usable = !inherits(synchronized, "try-error"))
}

# "cuda:1" where there are two devices, and "cuda:0" where there is one.
last_gpu <- function() paste0("cuda:", cuda_device_count() - 1L)

skip_if_one_gpu <- function() skip_if(cuda_device_count() < 2L, "there is only one GPU")

# What the host asks of the stand-in while `code` runs.
device_counts <- function(code) {
  skip_on_real_gpu("counts calls")
  driver <- dyn.load(Sys.getenv("SIMULATED_CUDA_DRIVER"))
  totals <- function() .C(driver$simulated_cuda_counts, double(5L))[[1L]]
  before <- totals()
  force(code)
  stats::setNames(totals() - before, c("launches", "waits", "to_device", "to_host", "allocations"))
}

# The same launches, by the kernel's name.
device_launches <- function(code) {
  skip_on_real_gpu("counts calls")
  driver <- dyn.load(Sys.getenv("SIMULATED_CUDA_DRIVER"))
  path <- withr::local_tempfile()
  .C(driver$simulated_cuda_write_launches, path)
  force(code)
  .C(driver$simulated_cuda_write_launches, path)
  lines <- readLines(path)
  stats::setNames(as.numeric(sub("\t.*", "", lines)), sub(".*\t", "", lines))
}

expect_on <- function(x, device) {
  places <- vapply(unlist(list(x)), function(tensor) as.character(tensor$device), "")
  expect_identical(unique(unname(places)), device, label = rlang::as_label(substitute(x)))
}
