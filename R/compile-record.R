# Making one call while lantern records it, and noticing what a replay would leave out.

# Gives the `value` of `run()`, whether it is `visible`, and a `refusal` or NULL.
record_call <- function(recording, survey, arguments, run) {
  seed <- r_seed()
  output <- rawConnection(raw(), "w")
  depth <- sink.number()
  restore_on_exit(end_recording(output, depth))
  suspendInterrupts({
    list2env(list(survey = survey, refusal = NULL, reads = list(), repeats = list()), recorder)
    .Call(ffi_recording_begin, recording)
    recorder$is_on <- TRUE
    sink(output, split = TRUE)
  })
  outcome <- noting_conditions(withVisible(run()))

  note_effects <- function() {
    if (!identical(r_seed(), seed)) refuse("draws R's random numbers", survey$places$random)
    if (length(rawConnectionValue(output)) > 0L) refuse("prints", survey$places$printing)
    note_assignment(.Call(ffi_recording_compare, recording, arguments))
  }
  note_effects()
  if (!can_be_returned_again(outcome$value)) {
    refuse("returns an object that it has made, and that is not a tensor, a list or a vector")
  }
  if (is.null(recorder$refusal)) {
    finish_recording(recording, outcome, survey)
    # The backward pass has now run too, and may have called R.
    note_effects()
  }
  note_reads()
  outcome$refusal <- recorder$refusal
  if (!is.null(outcome$refusal)) .Call(ffi_recording_drop, recording)
  outcome
}

r_seed <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

finish_recording <- function(recording, outcome, survey) {
  has_program <- or_null(noting_conditions(.Call(
    ffi_recording_finish, recording, outcome$value, outcome$visible, recorder$repeats,
    survey$catches_errors
  )))
  if (!isTRUE(has_program)) refuse("has a result or a backward pass that cannot be recorded")
}

end_recording <- function(output, depth) {
  .Call(ffi_recording_end)
  recorder$is_on <- FALSE
  for (read in recorder$reads) .Call(ffi_read_settle, read$values)
  recorder$survey <- recorder$reads <- recorder$repeats <- NULL
  if (sink.number() > depth) sink()
  close(output)
}

# The first one stands.
refuse <- function(reason, places = NULL, ...) {
  recorder$refusal <- recorder$refusal %||% new_refusal(reason, places, ...)
}

# Also called from C, with lantern's reasons.
refuse_here <- function(reason) refuse(reason, recorded_place(), may_pass = TRUE)

# The call in the surveyed code that is running, if there is one.
recorded_place <- function() {
  functions <- lapply(seq_len(sys.nframe()), sys.function)
  start <- Position(function(fn) identical(fn, record_call), functions, right = TRUE)
  is_surveyed <- vapply(functions, is_surveyed_function, NA, recorder$survey)
  caller <- max(0L, which(is_surveyed))
  if (caller < start) {
    return(NULL)
  }
  callee <- max(caller + 1L, which(sys.parents() == caller))
  place_text(sys.call(callee))
}

noting_conditions <- function(code) {
  note <- function(reason) function(condition) if (recorder$is_on) refuse_here(reason)
  withCallingHandlers(code, message = note("gives a message"), warning = note("gives a warning"))
}

note_assignment <- function(difference) {
  if (difference == 0L) {
    return()
  }
  survey <- recorder$survey
  if (difference < 0L) {
    return(refuse("changes an argument or a setting", may_pass = TRUE, is_assignment = TRUE))
  }
  watch <- survey$watches[[difference]]
  places <- survey$places$assigning
  own <- places[names(places) == as.character(watch$code)[[1L]]]
  refuse(
    paste("changes", watch_text(watch), "outside itself"), if (length(own) > 0L) own else places,
    may_pass = TRUE, is_assignment = TRUE
  )
}

note_reads <- function() {
  for (read in recorder$reads) {
    if (!.Call(ffi_read_settle, read$values)) next
    # It comes before the reasons that it has caused, such as printing.
    recorder$refusal <- new_refusal("uses a tensor's values in R", read$place)
    break
  }
}

# What a replay returns is filled in from the recorded result, which must not be changeable.
can_be_returned_again <- function(x, may_be_tensor = TRUE) {
  if (is.environment(x) || is.function(x)) {
    return(is_surveyed_object(x, recorder$survey))
  }
  if (typeof(x) == "externalptr") {
    is_constant <- inherits(x, c(
      "torch_dtype", "torch_device", "torch_layout", "torch_memory_format", "torch_qscheme"
    ))
    if (!is_constant && !(may_be_tensor && is_torch_tensor(x))) {
      return(FALSE)
    }
  }
  items <- if (is.list(x)) unclass(x)
  all(vapply(items, can_be_returned_again, NA, may_be_tensor && typeof(x) == "list")) &&
    all(vapply(attributes(x), can_be_returned_again, NA, FALSE))
}

# `purpose` is one of LANTERN_PAUSE_*.
while_paused <- function(purpose, tensors, code) {
  restore_on_exit({
    .Call(ffi_record_resume)
    recorder$is_on <- TRUE
  })
  recorder$is_on <- FALSE
  .Call(ffi_record_pause, purpose, tensors)
  code
}

# `reader(x)`, as a vector that tells whether the function looks at it.
recorder$read <- function(x, reader) {
  if (!is_dense_tensor(x)) {
    refuse_here("uses a tensor's values in R")
    return(while_paused(0L, NULL, reader(x)))
  }
  copy <- aten("clone", aten("detach", x))
  values <- while_paused(0L, NULL, reader(copy))
  watched <- .Call(ffi_read_watch, values, copy, reader)
  if (is.null(watched)) {
    refuse_here("uses a tensor's values in R")
    return(values)
  }
  read <- list(values = watched, place = recorded_place())
  recorder$reads[[length(recorder$reads) + 1L]] <- read
  watched
}

recorder$again <- function(fn, arguments, acts) {
  is_tensor <- vapply(arguments, is_torch_tensor, NA)
  for (object in Filter(is.environment, arguments)) {
    if (!is_surveyed_object(object, recorder$survey)) {
      refuse_here("makes an optimizer or a scheduler of its own")
    }
  }
  recorder$repeats[[length(recorder$repeats) + 1L]] <- as.call(c(fn, arguments[!is_tensor]))
  while_paused(if (acts) 2L else 1L, arguments[is_tensor], call_with(fn, arguments))
}
