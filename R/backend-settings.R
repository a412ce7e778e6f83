# libtorch's and lantern's settings, changed for a while.

# Note [Restoring a state] says why the exit code is there twice. This is restore_on_exit(), but
# several times as fast.
with_setting <- function(setting, value, code) {
  before <- .Call(ffi_setting_get, setting)
  on.exit(.Call(ffi_setting_swap, setting, before))
  on.exit(.Call(ffi_setting_swap, setting, before), add = TRUE)
  .Call(ffi_setting_swap, setting, value)
  code
}

# Puts the present value back when `frame` exits. Doing so twice does no harm, which makes this much
# cheaper than restore_on_exit().
keep_setting <- function(setting, frame) {
  restore <- as.call(list(.Call, ffi_setting_swap, setting, .Call(ffi_setting_get, setting)))
  if (identical(frame, globalenv())) {
    restore_on_exit(eval(restore), frame)
  } else {
    .Call(ffi_prepend_exit_code, restore, frame)
  }
}

# A fork's seed comes from the generator's state and from the number of forks since it was seeded.
local_fork_count <- function(env = parent.frame()) keep_setting("fork_count", env)
