# What code must do while torch_compile() records it, if it reads tensors or changes R objects.

# R/compile-record.R adds `read`, `again` and `refuse`. `is_on` is FALSE while the first two run
# their functions. The environment `scratch` lasts as long as one recording.
recorder <- list2env(list(is_on = FALSE), parent = emptyenv())

# `fn(...)`, for a function that changes objects of ours, such as an optimizer. A replay calls it
# again. A tensor that it needs must be the last argument.
in_each_call <- function(fn, ...) {
  if (recorder$is_on) recorder$again(fn, list(...), acts = TRUE) else fn(...)
}

# The same for a function that only raises errors. Inside torch_vmap() it gets all_samples().
check_in_each_call <- function(fn, ...) {
  if (is_transforming()) {
    call_with(fn, map_tensors(list(...), all_samples))
  } else if (recorder$is_on) {
    recorder$again(fn, list(...), acts = FALSE)
  } else {
    fn(...)
  }
}
