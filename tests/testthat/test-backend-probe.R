# These run real child processes, on the simulated device.

test_that("one child checks a working device, and leaves no trace but its verdict", {
  result <- in_probe_process(driver = "simulated", function() {
    set.seed(1)
    torch_manual_seed(1)
    before <- list(.Random.seed, as_array(torch_get_rng_state()), list.files(tempdir()))
    value <- torch_ones(2, device = "cuda:1")$sum()$item()
    after <- list(.Random.seed, as_array(torch_get_rng_state()), list.files(tempdir()))
    first <- first_use()
    linalg_inv(torch_eye(2, device = "cuda"))
    new_session(keep_cache = TRUE)
    second <- first_use()

    swap("require_cuda", function(...) stop("The gate was asked again."))
    pinned <- torch_ones(1, device = "cuda")$cpu()$pin_memory()$item()
    list(
      values = c(value, pinned), before = before, after = after, first = first, second = second
    )
  })
  expect_identical(result$values, c(2, 1))
  expect_identical(result$after, result$before)
  expected <- list(
    available = TRUE, warnings = list(), error = NULL, cudnn = TRUE, children = 1L, survivors = 0L,
    cached = 1L
  )
  expect_identical(result$first, expected)
  expect_identical(result$second, utils::modifyList(expected, list(children = 0L)))
})

test_that("every route to CUDA waits for the check, and nothing else starts it", {
  saved <- in_probe_process(function() {
    Sys.setenv(TORCH_CUDA_CHECK = "false")
    x <- torch_tensor(c(1, 2), device = "cuda")
    list(r = serialize(x, NULL), torch = torch_serialize(x), children = length(children))
  })
  expect_identical(saved$children, 0L)

  result <- in_probe_process(args = list(saved), function(saved) {
    pretend_trial("product", "It broke.")
    torch_manual_seed(1)
    with_torch_manual_seed(torch_rand(1), seed = 2)
    with_device(torch_device("cuda", 1), device = "cuda")
    nn_lstm(2, 2)(torch_ones(1, 1, 2))[[1]]$sum()$backward()
    torch_load(saved$torch)
    enumerate(dataloader(tensor_dataset(torch_ones(2, 1))))[[1]][[1]]
    idle_trials <- trials

    x <- torch_ones(2)
    routes <- expression(
      torch_tensor(1, device = "cuda"), torch_zeros(1, device = "cuda:1"), x$cuda(),
      x$to(device = "cuda"), torch_ones_like(x, device = "cuda"), nn_linear(1, 1)$cuda(),
      with_device(torch_ones(1), device = "cuda"), torch_load(saved$torch, device = "cuda"),
      x$pin_memory(), torch_tensor(1, pin_memory = TRUE), cuda_current_device(),
      torch_empty_strided(1, 1, pin_memory = TRUE), default_generator("cuda")
    )
    errors <- lapply(routes, function(route) tryCatch(eval(route), error = identity))
    revived <- unserialize(saved$r)
    list(
      idle_trials = idle_trials, errors = stats::setNames(errors, as.character(routes)),
      revived = suppressWarnings(as.character(revived$device)), trials = trials
    )
  })
  expect_identical(result$idle_trials, 0L)
  for (route in names(result$errors)) {
    expect_true(inherits(result$errors[[route]], "torch_cuda_check_failed"), label = route)
  }
  expect_identical(result$revived, "cpu")
  expect_identical(result$trials, 1L)
})

test_that("a seed set before CUDA's first use holds for the GPUs", {
  result <- in_probe_process(function() {
    pretend_trial()
    draw <- function(device) as_array(torch_rand(3, device = device))
    torch_manual_seed(1)
    inner <- with_torch_manual_seed(draw("cuda:1"), seed = 2)
    early <- list(inner, draw("cuda:0"), draw("cuda:1"))
    seeded <- function(seed, device) {
      .Call(ffi_seed_all, seed)
      draw(device)
    }
    list(early = early, late = list(seeded(2, "cuda:1"), seeded(1, "cuda:0"), seeded(1, "cuda:1")))
  })
  expect_identical(result$early, result$late)
})

test_that("a fork is refused CUDA, and starts no child", {
  result <- in_probe_process(function() {
    in_fork <- function() {
      job <- parallel::mcparallel({
        with_torch_manual_seed(torch_rand(1), seed = 1)
        list(cuda_is_available(), tryCatch(require_cuda(), torch_fork_error = function(e) trials))
      })
      parallel::mccollect(job)[[1]]
    }
    pretend_trial()
    torch_ones(1)
    before <- in_fork()
    torch_ones(1, device = "cuda")
    list(before, in_fork())
  })
  expect_identical(result, list(list(FALSE, 0L), list(FALSE, 1L)))
})

# Gives first_use() for each way in which `operator` can go wrong. `only_cudnn` limits the fault to
# while cuDNN is on. `step` is where the child calls that operator.
with_each_fault <- function(operator, step, only_cudnn) {
  outcome <- function(fault) {
    new_session()
    withr::local_envvar(SIMULATED_CUDA_FAULT = fault)
    first_use()
  }
  fault <- function(kind) paste0(kind, ":", operator, if (only_cudnn) ":cudnn")
  outcomes <- lapply(c(abort = "abort", segfault = "segfault"), function(kind) outcome(fault(kind)))

  # The limit is short only once the child has reached the step, so a slow machine does no harm.
  real_wait <- swap("wait_for_child", function(child, log, limit) {
    if (length(children) > 1L) {
      return(real_wait(child, log, limit))
    }
    while (child$is_alive() && read_progress(log)$step != step) child$wait(50)
    real_wait(child, log, 0.3)
  })
  outcomes$hang <- outcome(fault("hang"))
  swap("wait_for_child", real_wait)

  real_code <- swap("child_code", function(...) {
    bquote({
      .libPaths(.(.libPaths()))
      computations <- torch:::trial_computations
      right <- computations[[.(step)]]
      computations[[.(step)]] <- function(...) {
        result <- right(...)[[1]]
        has_cudnn <- .Call(torch:::ffi_setting_get, "cudnn_enabled") == 1L
        list(if (result$is_cuda && (has_cudnn || !.(only_cudnn))) result * 1.5 else result)
      }
      utils::assignInNamespace("trial_computations", computations, "torch")
      .(real_code(...))
    })
  })
  outcomes$wrong <- outcome(NA)
  outcomes
}

fault_phrases <- c(
  abort = "aborted", segfault = "crashed on a bad memory access",
  hang = "gave no answer for 120 seconds", wrong = "failed"
)

test_that("a child that fails in CUDA makes it unavailable, with the reason", {
  outcomes <- in_probe_process(with_each_fault, list("mm", "product", FALSE), driver = "simulated")
  for (kind in names(fault_phrases)) {
    pattern <- paste("does not work here. A test process", fault_phrases[[kind]], "at a matrix")
    expect_refusal(outcomes[[kind]], "check_failed", pattern)
    expect_identical(c(outcomes[[kind]]$children, outcomes[[kind]]$survivors), c(1L, 0L))
  }
  expect_match(conditionMessage(outcomes$wrong$error), "differ from the CPU's, by 50%")
  expect_match(conditionMessage(outcomes$hang$error), "TORCH_CUDA_CHECK_TIMEOUT")
  expect_no_match(conditionMessage(outcomes$segfault$error), "Traceback")
})

test_that("a child that fails only with cuDNN gives one warning, and cuDNN is switched off", {
  fault <- list("convolution", "convolution", TRUE)
  outcomes <- in_probe_process(with_each_fault, fault, driver = "simulated")
  for (kind in names(fault_phrases)) {
    outcome <- outcomes[[kind]]
    expect_identical(
      outcome[c("available", "error", "cudnn", "children", "survivors")],
      list(available = TRUE, error = NULL, cudnn = FALSE, children = 2L, survivors = 0L)
    )
    expect_length(outcome$warnings, 1L)
    expect_s3_class(outcome$warnings[[1]], "torch_cudnn_warning")
    expect_match(
      conditionMessage(outcome$warnings[[1]]), paste(fault_phrases[[kind]], "at a convolution")
    )
  }
})

test_that("training goes on without cuDNN, even when the warning is caught", {
  env <- c(SIMULATED_CUDA_FAULT = "abort:_cudnn_rnn")
  result <- in_probe_process(env = env, driver = "simulated", function() {
    model <- nn_lstm(2, 3)
    x <- torch_ones(4, 1, 2)
    expected <- as_array(model(x)[[1]])
    warning <- tryCatch(x$cuda(), warning = identity)
    output <- model$cuda()(x$cuda())[[1]]
    output$sum()$backward()
    list(warning = warning, expected = expected, actual = as_array(output))
  })
  expect_match(conditionMessage(result$warning), "cuDNN.*aborted at an LSTM:\nSimulated fault")
  expect_equal(result$actual, result$expected, tolerance = 1e-5)
})

test_that("a convolution that fails without cuDNN too is CUDA's fault", {
  env <- c(SIMULATED_CUDA_FAULT = "error:convolution")
  outcome <- in_probe_process(function() first_use(), env = env, driver = "simulated")
  expect_refusal(outcome, "check_failed", "failed at a convolution")
  expect_identical(outcome$children, 2L)
})

test_that("a check that cannot run says so, and is not cached", {
  result <- in_probe_process(function() {
    Sys.setenv(TORCH_CUDA_CHECK_TIMEOUT = "soon")
    bad_limit <- tryCatch(cuda_is_available(), error = identity)
    Sys.unsetenv("TORCH_CUDA_CHECK_TIMEOUT")
    swap("child_code", function(...) quote(stop("No package here.")))
    early_end <- first_use()
    new_session()
    swap("start_child", function(...) stop("No processes here."))
    list(bad_limit = bad_limit, early_end = early_end, no_start = first_use())
  })
  expect_s3_class(result$bad_limit, "value_error")
  expect_match(conditionMessage(result$bad_limit), "`TORCH_CUDA_CHECK_TIMEOUT` must be a positive")
  expect_refusal(result$early_end, "check_failed", "not be checked.*status 1.*No package here")
  expect_refusal(result$no_start, "check_failed", "No processes here.*TORCH_CUDA_CHECK")
  expect_identical(c(result$early_end$cached, result$no_start$cached), c(0L, 0L))
})

test_that("Ctrl-C during the check leaves no process, no file and no verdict", {
  env <- c(SIMULATED_CUDA_FAULT = "hang:mm")
  result <- in_probe_process(env = env, driver = "simulated", function() {
    real_wait <- swap("wait_for_child", function(child, log, limit) {
      while (child$is_alive() && read_progress(log)$step != "product") child$wait(50)
      tools::pskill(Sys.getpid(), tools::SIGINT)
      real_wait(child, log, limit)
    })
    list(
      tryCatch(torch_ones(1, device = "cuda"), interrupt = function(condition) "stopped"),
      children[[1]]$is_alive(), list.files(tempdir(), "torch-check"), list.files(verdict_folder()),
      cuda_gate$verdict
    )
  })
  expect_identical(result, list("stopped", FALSE, character(), character(), NULL))
})

test_that("the child gets the search path that this process really has, and starts no child", {
  skip_on_os(c("windows", "mac"))
  # conda-forge's R sets none.
  real <- Sys.getenv("LD_LIBRARY_PATH", NA)
  withr::local_envvar(LD_LIBRARY_PATH = "/changed", LD_PRELOAD = "/added", TORCH_CUDA_CHECK = "1")
  variables <- child_variables("scratch", torch_install_path())
  expect_identical(unname(variables["LD_LIBRARY_PATH"]), real)
  expect_false("/added" %in% variables)
  expect_true(withr::with_envvar(variables["TORCH_CUDA_CHECK"], check_is_off()))
})

test_that("the child's last words are kept, whatever bytes they hold", {
  log <- withr::local_tempfile()
  lines <- c("noise", paste0(step_marker, c("product", "lstm")), "Could not locate \xff", "", "it.")
  writeLines(c(lines, " *** caught segfault ***", "Traceback:"), log, useBytes = TRUE)
  progress <- read_progress(log)
  expect_identical(progress$step, "lstm")
  expect_identical(tidy_output(progress$output), "Could not locate ?\nit.")
  expect_match(tidy_output(c("first", strrep("x", 1e4), "last")), "^first\nx+ \\.\\.\\. x+\nlast$")
  expect_error(compare_with_cpu(list(c(1, NaN)), list(c(1, 2))), "differ")
})
