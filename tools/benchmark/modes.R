# How a measuring process in R runs a workload: "eager" or "compiled".

# The most calls that torch_compile() runs eagerly before it replays.
recording_calls <- 5L

set_up <- function(workload, mode) {
  if (mode == "compiled") workload(compile = torch_compile) else workload()
}

# An eager time must never pass for a compiled one, and the workload could catch an error.
globalCallingHandlers(torch_compile_message = function(condition) {
  writeLines(conditionMessage(condition), stderr())
  quit(status = 1L)
})
