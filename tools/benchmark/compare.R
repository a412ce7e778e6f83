# Usage: compare.R FOLDER WORKLOAD ROUND
# Has measure.R and measure.py time stretches in turns, and prints a row of results for each.

arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[[1L]]
workload <- arguments[[2L]]
round <- as.integer(arguments[[3L]])
stretches <- if (workload == "startup") 1L else 5L

commands <- list(
  R = c("Rscript", file.path(folder, c("measure.R", "workloads.R"))),
  PyTorch = c(file.path(folder, "..", "python"), "-B", file.path(folder, "measure.py"))
)
if (round %% 2L == 0L) commands <- rev(commands)

next_line <- function(process) {
  while (process$is_incomplete_output()) {
    line <- process$read_output_lines(1L)
    if (length(line) > 0L) {
      return(line)
    }
    process$poll_io(1000L)
  }
  stop("A process ended while it measured ", workload, ".", call. = FALSE)
}

# Suspended while it waits, as its idle threads would spin beside the other's stretch.
start <- function(command) {
  process <- processx::process$new(
    command[[1L]], c(command[-1L], workload),
    stdin = "|", stdout = "|", stderr = ""
  )
  stopifnot(next_line(process) == "ready")
  process$suspend()
  process
}

time_stretch <- function(process) {
  process$resume()
  on.exit(process$suspend())
  process$write_input("\n")
  as.double(next_line(process))
}

finish <- function(process) {
  process$resume()
  on.exit(process$wait())
  close(process$get_input_connection())
  next_line(process)
}

processes <- lapply(commands, start)
seconds <- apply(replicate(stretches, vapply(processes, time_stretch, 0)), 1L, median)
peaks <- vapply(processes, finish, "")
writeLines(paste(workload, round, names(processes), seconds, peaks, sep = "\t"))
