# Runs measuring processes in turns. Each prints "ready" once it is set up, answers a line of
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
suspend_when_ready <- function(process) {
  stopifnot(next_line(process) == "ready")
  process$suspend()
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
# the median seconds and the process's last line. A process that fails has a message and no row.
take_turns <- function(commands, workload, round, stretches) {
  if (round %% 2L == 0L) commands <- rev(commands)
  processes <- lapply(commands, function(command) start_process(c(command, workload)))
  with_each <- function(action) {
    lapply(stats::setNames(nm = names(processes)), function(side) {
      tryCatch(action(processes[[side]]), error = function(error) {
        message("FAILED: ", workload, ", ", side, ". ", conditionMessage(error))
        processes[[side]]$kill()
        processes[[side]] <<- NULL
        NULL
      })
    })
  }
  with_each(suspend_when_ready)
  turns <- replicate(stretches, with_each(time_stretch), simplify = FALSE)
  last_lines <- with_each(finish)
  vapply(names(processes), function(side) {
    seconds <- median(vapply(turns, `[[`, 0, side))
    paste(workload, round, side, seconds, last_lines[[side]], sep = "\t")
  }, "")
}
