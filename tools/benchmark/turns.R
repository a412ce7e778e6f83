# Runs measuring processes in turns. Each prints "ready" once it has warmed up, answers a line of
# input with the seconds of one call, and prints a last line of figures when its input ends.

next_line <- function(process) {
  while (process$is_incomplete_output()) {
    line <- process$read_output_lines(1L)
    if (length(line) > 0L) {
      return(line)
    }
    process$poll_io(1000L)
  }
  stop("A measuring process ended early.", call. = FALSE)
}

start_process <- function(command) {
  processx::process$new(command[[1L]], command[-1L], stdin = "|", stdout = "|", stderr = "")
}

# Suspended while it waits, as its idle threads would spin beside the other's stretch.
start_suspended <- function(command) {
  process <- start_process(command)
  stopifnot(next_line(process) == "ready")
  process$suspend()
  process
}

time_stretch <- function(process) {
  process$resume()
  process$write_input("\n")
  seconds <- as.double(next_line(process))
  process$suspend()
  seconds
}

finish <- function(process) {
  process$resume()
  on.exit(process$wait())
  close(process$get_input_connection())
  next_line(process)
}

# Gives a tab-separated row for each of the named `commands`: the workload, the round, the name,
# the median seconds and the process's last line.
take_turns <- function(commands, workload, round, stretches = 5L) {
  if (round %% 2L == 0L) commands <- rev(commands)
  processes <- lapply(commands, function(command) start_suspended(c(command, workload)))
  seconds <- apply(replicate(stretches, vapply(processes, time_stretch, 0)), 1L, median)
  paste(workload, round, names(processes), seconds, vapply(processes, finish, ""), sep = "\t")
}
