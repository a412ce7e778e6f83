# Usage: compare.R FOLDER ROUNDS RESULTS_FILE WORKLOAD...
# Measures each workload on the sides that targets.tsv names, and prints the report. A side that
# fails, or whose result is not PyTorch's, is left out, and the exit status is then 1.

arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[[1L]]
results_file <- arguments[[3L]]
for (file in c("turns.R", "table.R", "report.R")) source(file.path(folder, file))
targets <- read_targets(folder)

in_r <- c("Rscript", file.path(folder, "measure.R"), folder)
pytorch <- Sys.getenv("TORCH_TEST_PYTHON")

in_python <- function(python, module, malloc = Sys.getenv("TORCH_BENCH_MALLOC")) {
  settings <- c("-u", "PYTHONHOME", "PYTHONNOUSERSITE=1", paste0("LD_PRELOAD=", malloc))
  c("env", settings, python, "-B", file.path(folder, "measure.py"), module)
}

commands <- list(
  eager = c(in_r, "eager"),
  compiled = c(in_r, "compiled"),
  pytorch = in_python(pytorch, "workloads"),
  untuned = in_python(pytorch, "workloads", malloc = ""),
  inductor = in_python(pytorch, "inductor_workloads"),
  jax = in_python(Sys.getenv("TORCH_BENCH_JAX"), "jax_workloads")
)

# The tolerance is a share of the largest of PyTorch's numbers.
without_wrong_results <- function(rows, workload) {
  tolerance <- targets[workload, "tolerance"]
  if (is.na(tolerance)) {
    return(rows)
  }
  numbers <- lapply(rows, function(row) scan(text = sub(".*\t", "", row), quiet = TRUE))
  expected <- numbers$pytorch
  agrees <- vapply(numbers, function(actual) {
    length(expected) > 0L && length(actual) == length(expected) &&
      isTRUE(all(abs(actual - expected) <= tolerance * max(abs(expected))))
  }, NA)
  for (side in names(rows)[!agrees]) {
    message(
      "FAILED: ", workload, ", ", side, ". Its result is (", toString(numbers[[side]]),
      "), and PyTorch's is (", toString(expected), ")."
    )
  }
  rows[agrees]
}

writeLines("workload\tround\tside\tseconds\tpeak_bytes\tresult", results_file)
has_failed <- FALSE
for (workload in unique(arguments[-(1:3)])) {
  message("Measuring ", workload)
  sides <- targets[[workload, "sides"]]
  # These happen once in a process.
  stretches <- if (workload %in% c("startup", "compiling")) 1L else 3L
  for (round in seq_len(as.integer(arguments[[2L]]))) {
    rows <- without_wrong_results(take_turns(commands[sides], workload, round, stretches), workload)
    if (length(rows) > 0L) write(rows, results_file, append = TRUE)
    has_failed <- has_failed || length(rows) < length(sides)
  }
}

for (section in report_sections(read.delim(results_file), targets)) writeLines(c("", section))
quit(status = as.integer(has_failed))
