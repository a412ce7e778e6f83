# Note [Restoring a state]
#
# R may take an interrupt before any call, also one in the exit code, which is then skipped. It
# still runs the exit code that comes after. So whatever puts a state back is registered twice.

# Runs `code` once when `frame` exits, before the exit code that it has so far. Call it before the
# state is changed, or do both inside suspendInterrupts().
restore_on_exit <- function(code, frame = parent.frame()) {
  # The top level never exits. There withr keeps the code for `withr::deferred_run()`.
  if (identical(frame, globalenv())) {
    return(withr::defer(code, frame))
  }
  is_due <- TRUE
  restore <- function() {
    if (is_due) {
      suspendInterrupts({
        is_due <<- FALSE
        code
      })
    }
  }
  .Call(ffi_prepend_exit_code, as.call(list(restore)), frame)
}
