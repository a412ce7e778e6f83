# Usage: compare.R FOLDER cuda|simulated-cuda ROUNDS RESULTS_FILE [WORKLOAD...]
# Measures the workloads in R, eager and compiled, and in PyTorch, and prints the report. A side
# that fails is left out, and the exit status is then 1.

arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[[1L]]
device <- arguments[[2L]]
rounds <- as.integer(arguments[[3L]])
results_file <- arguments[[4L]]
for (file in c("../turns.R", "../table.R", "report.R")) source(file.path(folder, file))

library(torch)
known <- names(source(file.path(folder, "workloads.R"), new.env())$value)
workloads <- if (length(arguments) > 4L) arguments[-(1:4)] else known
if (!all(workloads %in% known)) {
  stop(
    "'", setdiff(workloads, known)[[1L]], "' is not a workload for the GPU. They are: ",
    toString(known), ".",
    call. = FALSE
  )
}

is_simulated <- device == "simulated-cuda"
python <- if (is_simulated) {
  c(file.path(folder, "..", "..", "python"), "--simulated-cuda", "-B")
} else {
  c(Sys.getenv("TORCH_TEST_PYTHON", "python3"), "-B")
}
in_r <- c("Rscript", file.path(folder, "measure.R"), folder, device)
commands <- list(
  eager = c(in_r, "eager"),
  compiled = c(in_r, "compiled"),
  pytorch = c(python, file.path(folder, "measure.py"), device)
)

# The number of conv_big's steps that have a full collection on a device of `bytes`.
count_collections <- function(bytes, steps) {
  if (is_simulated) withr::local_envvar(SIMULATED_CUDA_MEMORY = sprintf("%.0f", bytes))
  training <- start_process(c("Rscript", file.path(folder, "crowded.R"), folder, steps))
  room <- sprintf("%.0f", bytes - as.double(next_line(training)))
  if (!is_simulated) {
    # In another process, or the collector would take it for part of the model.
    ballast <- start_process(c(python, file.path(folder, "ballast.py"), room))
    withr::defer(ballast$kill())
    stopifnot(next_line(ballast) == "ready")
  }
  training$write_input("\n")
  as.integer(next_line(training))
}

columns <- c("workload", "round", "side", "seconds", "allocated", "reserved", "launches", "waits")
writeLines(paste(columns, collapse = "\t"), results_file)
has_failed <- FALSE
for (round in seq_len(rounds)) {
  for (workload in workloads) {
    message("Measuring ", workload, ", round ", round)
    rows <- take_turns(commands, workload, round, stretches = 5L)
    if (length(rows) > 0L) write(rows, results_file, append = TRUE)
    has_failed <- has_failed || length(rows) < length(commands)
  }
}
results <- read.delim(results_file)
writeLines(c("", gpu_report(results, is_simulated)))

peaks <- results$allocated[results$workload == "conv_big" & results$side == "pytorch"]
if (length(peaks) > 0L) {
  message("Measuring conv_big on a small device")
  bytes <- median(peaks) / 0.8
  steps <- 300L
  report_collections(count_collections(bytes, steps), steps, bytes)
}
quit(status = as.integer(has_failed))
