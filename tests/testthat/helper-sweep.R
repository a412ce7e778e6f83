# Shares at least `calls` wrong calls among all names, and makes those of the names that match
# `pattern`. Unusual outcomes are added to the file `report` as they come. See sweep/.
run_sweep <- function(tests, calls, seed = 1L, pattern = ".", report = nullfile()) {
  folder <- withr::local_tempdir()
  tests <- normalizePath(tests)
  limits <- "ulimit -c 0 && ulimit -d 1200000 && exec \"$@\""
  log <- file.path(folder, "log")
  process <- processx::run(
    "sh",
    c(
      "-c", limits, "sh", file.path(R.home("bin"), "Rscript"), "--vanilla",
      file.path(tests, "sweep", "main.R"), tests, calls, seed, pattern, report
    ),
    wd = folder, stdout = log, stderr_to_stdout = TRUE, error_on_status = FALSE,
    cleanup_tree = TRUE,
    env = c(
      "current", R_LIBS = paste(.libPaths(), collapse = ":"), TMPDIR = folder, LANGUAGE = "en",
      OMP_NUM_THREADS = "1", MKL_NUM_THREADS = "1", OPENBLAS_NUM_THREADS = "1",
      CUDA_VISIBLE_DEVICES = "", R_NO_SEGV_HANDLER = "1"
    )
  )
  if (process$status != 0L) {
    stop("The sweep stopped:\n", paste(utils::tail(readLines(log), 20L), collapse = "\n"))
  }
  c(readRDS(file.path(folder, "result.rds")), list(output = readLines(log, warn = FALSE)))
}

# One line for each call that crashed or hung.
sweep_failures <- function(calls) {
  failed <- calls[calls$outcome %in% c("crash", "hang"), ]
  sprintf("%s: %s (inputs: %s)", failed$outcome, failed$call, failed$inputs)
}
