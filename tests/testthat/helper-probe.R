# A folder of stand-ins for NVIDIA's driver libraries. The library `rest` has the other functions.
stand_in_driver <- function(rest = character()) {
  folder <- file.path(tempdir(), paste0("driver-", length(rest)), "stand-in-driver")
  if (dir.create(folder, showWarnings = FALSE, recursive = TRUE)) {
    libraries <- file.path(folder, c("libcuda.so.1", "libnvidia-ml.so.1"))
    source <- test_path("files", "stand-in-driver.c")
    options <- c("-shared", "-fPIC", "-Wl,--no-as-needed,-Bsymbolic")
    processx::run("cc", c(options, source, rest, "-o", libraries[[1L]]))
    file.copy(libraries[[1L]], libraries[[2L]])
  }
  folder
}

skip_if_real_driver <- function() {
  skip_on_os(c("windows", "mac"))
  skip_if(built_with_cuda() || !nzchar(describe_driver()$problem), "this machine has CUDA")
}

# Calls `fn` in a new process with an empty cache, where it sees the namespace and `probe_tools()`.
# `driver` is "scripted", whose answers the STAND_IN_* variables set, "simulated" or "none".
in_probe_process <- function(fn, args = list(), env = character(), simulated = TRUE,
                             driver = "scripted") {
  skip_if_real_driver()
  env <- c(env, R_USER_CACHE_DIR = withr::local_tempdir(), TORCH_CUDA_CHECK = "true")
  if (simulated) env <- gpu_variables(env)
  if (simulated && driver != "simulated") {
    env[["LD_PRELOAD"]] <- gsub("[^:]*/lib(cuda|nvidia-ml)\\.so\\.1:", "", env[["LD_PRELOAD"]])
  }
  if (driver == "scripted") {
    folder <- stand_in_driver(env[names(env) == "SIMULATED_CUDA_DRIVER"])
    env[["LD_LIBRARY_PATH"]] <- paste(c(folder, library_search_path()), collapse = ":")
  }
  environment(fn) <- environment(probe_tools) <- globalenv()
  run <- function(fn, args, tools) {
    environment(tools) <- asNamespace("torch")
    environment(fn) <- tools()
    do.call(fn, args, quote = TRUE)
  }
  environment(run) <- globalenv()
  args <- list(fn, args, probe_tools)
  withr::local_envvar(env)
  in_new_process(run, args)
}

probe_tools <- function() {
  swap <- function(name, value) {
    before <- package_env[[name]]
    utils::assignInNamespace(name, value, "torch")
    before
  }

  # The scripted driver is for CUDA 12.4, and a later libtorch would find it too old.
  real_version <- swap("build_cuda_version", function() min(real_version(), 12040L))

  children <- list()
  real_start <- swap("start_child", function(...) {
    child <- real_start(...)
    children <<- c(children, child)
    child
  })

  # As if R had been restarted, but for the devices that native code has already admitted.
  new_session <- function(keep_cache = FALSE) {
    rm(list = ls(cuda_gate), envir = cuda_gate)
    .Call(ffi_setting_swap, "cudnn_enabled", TRUE)
    children <<- list()
    if (!keep_cache) unlink(verdict_folder(), recursive = TRUE)
  }

  # What a user meets who asks whether there is a GPU, and then for the device.
  first_use <- function() {
    warnings <- list()
    available <- withCallingHandlers(cuda_is_available(), warning = function(warning) {
      warnings <<- c(warnings, list(warning))
      invokeRestart("muffleWarning")
    })
    error <- tryCatch(require_cuda(), error = identity)
    list(
      available = available, warnings = warnings, error = if (inherits(error, "error")) error,
      cudnn = .Call(ffi_setting_get, "cudnn_enabled") == 1L, children = length(children),
      survivors = sum(vapply(children, function(child) child$is_alive(), NA)),
      cached = length(list.files(verdict_folder()))
    )
  }

  # Saves starting a process where only what follows from its report is tested.
  pretend_trial <- function(step = "done", message = "", ...) {
    trial <- list(
      step = step, message = message, ending = "failed", timed_out = FALSE, killed = FALSE
    )
    trial[names(list(...))] <- list(...)
    trials <<- 0L
    swap("run_trial", function(cudnn) {
      trials <<- trials + 1L
      if (!cudnn && step %in% cudnn_steps) list(step = "done") else trial
    })
  }
  trials <- 0L

  environment()
}

expect_refusal <- function(outcome, cause, pattern) {
  expect_false(outcome$available)
  expect_length(outcome$warnings, 0L)
  expect_s3_class(outcome$error, paste0("torch_cuda_", cause))
  expect_s3_class(outcome$error, "torch_device_error")
  expect_match(conditionMessage(outcome$error), pattern)
}
