# The recordings of one compiled function, and when to make another. See Note [Replays] in lantern.

most_recordings <- 16L

# Recording costs far more than a call. So it is paid for: a function starts with `most_credit`
# recordings, and earns another with so many replays.
most_credit <- 20
replays_per_recording <- 200

# When recording is of no use, it rests for so many calls, and twice as long each time. So it costs
# little in all, and begins again if the cause has gone.
first_rest <- 16

# The binding reads `fn`, `collector` and `recordings`, and counts its replays in `count`. They are
# held weakly, so that no file and no clone has them.
new_replays <- function(holder, fn) {
  replays <- list2env(parent = emptyenv(), list(
    fn = fn, collector = arguments_collector(fn), recordings = list(), count = 0,
    counted = 0, credit = most_credit, rest = 0, next_rest = first_rest
  ))
  holder$replays_ <- rlang::new_weakref(holder, replays)
  replays
}

replays_of <- function(holder, fn) {
  reference <- holder$replays_
  is_own <- rlang::is_weakref(reference) && identical(rlang::wref_key(reference), holder)
  replays <- if (is_own) rlang::wref_value(reference)
  if (!is_own || !identical(formals(replays$fn), formals(fn))) {
    return(new_replays(holder, fn))
  }
  # Copies of a module may differ, but all of them run its `forward`, which is watched.
  replays$fn <- fn
  replays
}

# Code that gives an item for each of `fn`'s arguments: a list of its values, or NULL.
arguments_collector <- function(fn) {
  collect <- function(name) {
    values <- as.call(list(list, as.name(name)))
    is_missing <- as.call(list(missing, as.name(name)))
    if (name == "...") values else as.call(list(`if`, is_missing, NULL, values))
  }
  as.call(c(list, lapply(names(formals(fn)), collect)))
}

# `replayed` is what ffi_replay gave, and `run` makes the call eagerly.
run_unreplayed <- function(replayed, holder, fn, frame, run) {
  replays <- if (is.null(replayed)) replays_of(holder, fn)
  if (is.null(replays)) {
    return(run())
  }
  if (replays$rest > 0) {
    replays$rest <- replays$rest - 1
    return(run())
  }
  arguments <- eval(replays$collector, frame)
  count_replays(replays)
  if (replays$credit < 1) {
    take_rest(replays)
    replays$credit <- 2
    if (!is.null(replays$last)) say_unsteady(replays, arguments)
    return(run())
  }
  survey <- survey_call(fn, arguments)
  if (!is.null(survey$refusal)) {
    take_rest(replays)
    say_refusal(replays, survey$refusal)
    return(run())
  }
  recording <- .Call(ffi_recording_new, arguments, survey$watches)
  outcome <- record_call(recording, survey, fn, arguments, run)
  replays$credit <- replays$credit - 1
  if (outcome$is_surveyed) keep_recording(replays, recording, survey, arguments, outcome)
  if (outcome$visible) outcome$value else invisible(outcome$value)
}

count_replays <- function(replays) {
  new <- replays$count - replays$counted
  replays$counted <- replays$count
  replays$credit <- min(replays$credit + new / replays_per_recording, most_credit)
  if (new > 0) replays$slips <- NULL
}

take_rest <- function(replays) {
  replays$rest <- replays$next_rest
  replays$next_rest <- 2 * replays$next_rest
}

# A recording with a refusal has no program, and stands for calls that run eagerly.
keep_recording <- function(replays, recording, survey, arguments, outcome) {
  refusal <- outcome$refusal
  # A first call may fill a cache, or warn once.
  if (isTRUE(refusal$may_pass) && !refusal$reason %in% replays$slips) {
    replays$slips <- c(replays$slips, refusal$reason)
    return()
  }
  if (!outcome$has_assigned) {
    replays$recordings <- utils::head(c(recording, replays$recordings), most_recordings)
  }
  if (is.null(refusal)) {
    replays$last <- list(
      recording = recording, watches = survey$watches, arguments = without_tensors(arguments)
    )
    return()
  }
  replays$last <- NULL
  if (outcome$has_assigned || refusal$reason %in% replays$said) take_rest(replays)
  say_refusal(replays, refusal)
}
