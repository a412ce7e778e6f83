# Making one call while lantern records it, and noticing what a replay would leave out.

# Gives the `value` of `run()`, whether it is `visible`, and a `refusal` or NULL. It also tells
# whether the call `has_assigned` what no replay can, and whether all that it used `is_surveyed`.
record_call <- function(recording, survey, fn, arguments, run) {
  seed <- r_generators$state()
  output <- rawConnection(raw(), "w")
  depth <- sink.number()
  restore_on_exit(end_recording(output, depth))
  state <- list(survey = survey, frame = sys.nframe(), reads = list(), repeats = list())
  state$scratch <- new.env(parent = emptyenv())
  suspendInterrupts({
    list2env(state, recorder)
    .Call(ffi_recording_begin, recording)
    recorder$is_on <- TRUE
    sink(output, split = TRUE)
  })
  outcome <- noting_conditions(withVisible(run()))

  if (!identical(r_generators$state(), seed)) refuse_drawing()
  if (length(rawConnectionValue(output)) > 0L) refuse_printing()
  change <- .Call(ffi_recording_compare, recording, arguments, TRUE)
  outcome$has_assigned <- !change %in% c(no_change, only_flags)
  if (change > 0L) refuse_change(survey$watches[[change]])
  if (outcome$has_assigned) refuse("changes an argument or a setting")
  if (!can_be_returned_again(outcome$value)) {
    refuse("returns an object that is not a tensor, a list or a vector", list(result_place(fn)))
  }
  if (is.null(recorder$refusal)) finish_recording(recording, outcome, survey, fn)
  note_reads()
  outcome$is_surveyed <- all(vapply(survey$untouched, function(test) test(), NA))
  if (!is.null(recorder$refusal)) {
    .Call(ffi_recording_drop, recording)
    outcome$refusal <- recorder$refusal
    outcome$refusal$may_pass <- recorder$refusal$may_pass || change != no_change
  }
  outcome
}

# What ffi_recording_compare gives, other than the number of a watch.
no_change <- 0L
only_flags <- -3L

finish_recording <- function(recording, outcome, survey, fn) {
  has_program <- leaving_no_trace(survey, or_null(suppressMessages(noting_conditions(.Call(
    ffi_recording_finish, recording, outcome$value, outcome$visible, recorder$repeats,
    survey$catches_errors
  )))))
  if (!isTRUE(has_program)) refuse("has a result or a backward pass that cannot be recorded")
  if (!is.null(recorder$refusal) && length(recorder$refusal$places) == 0L) {
    recorder$refusal <- new_refusal(recorder$refusal$reason, list(result_place(fn)), TRUE)
  }
}

# To record a backward pass, `code` runs one that nobody has asked for, and that may call R.
leaving_no_trace <- function(survey, code) {
  seed <- new_watch("variable", globalenv(), ".Random.seed")
  watches <- c(Filter(function(watch) watch$kind == seed$kind, survey$watches), list(seed))
  absent <- new.env()
  value_of <- function(watch) {
    get0(as.character(watch$code), watch$env, inherits = FALSE, ifnotfound = absent)
  }
  before <- lapply(watches, value_of)
  if (length(utils::capture.output(invisible(code))) > 0L) refuse_printing()
  for (i in which(!mapply(is_same_object, before, lapply(watches, value_of)))) {
    watch <- watches[[i]]
    name <- as.character(watch$code)
    assign(name, before[[i]], watch$env)
    if (identical(before[[i]], absent)) rm(list = name, envir = watch$env)
    if (identical(watch, seed)) refuse_drawing() else refuse_change(watch)
  }
  code
}

end_recording <- function(output, depth) {
  .Call(ffi_recording_end)
  recorder$is_on <- FALSE
  for (read in recorder$reads) .Call(ffi_read_settle, read$values)
  recorder$survey <- recorder$refusal <- recorder$reads <- recorder$repeats <- NULL
  recorder$scratch <- NULL
  while (sink.number() > depth) sink()
  close(output)
}

# The first one stands.
refuse <- function(reason, places = NULL, may_pass = FALSE) {
  recorder$refusal <- recorder$refusal %||% new_refusal(reason, places, may_pass)
}

# Also called from C, with lantern's reasons.
refuse_here <- function(reason) refuse(reason, list(running_place(recorder$frame)), may_pass = TRUE)

recorder$refuse <- function(reason) refuse(reason, list(running_place(recorder$frame)))

refuse_printing <- function() {
  refuse("prints", places_in(recorder$survey, "calls", printing_functions))
}

refuse_drawing <- function() {
  refuse("draws R's random numbers", places_in(recorder$survey, "calls", random_functions))
}

refuse_change <- function(watch) {
  places <- places_in(recorder$survey, "assignments")
  is_outer <- vapply(places, `[[`, NA, "is_outer")
  is_named <- names(places) %in% as.character(watch$code)
  likeliest <- Find(any, list(is_named & is_outer, is_named, is_outer))
  refuse(paste("changes", watch_text(watch), "outside itself"), places[likeliest])
}

# An error or an interrupt that gets this far ends the call.
noting_conditions <- function(code) {
  withCallingHandlers(code, condition = function(condition) {
    if (recorder$is_on && !inherits(condition, c("error", "interrupt"))) {
      refuse_here(if (inherits(condition, "warning")) "gives a warning" else "gives a message")
    }
  })
}

note_reads <- function() {
  for (read in recorder$reads) {
    if (!.Call(ffi_read_settle, read$values)) next
    # It comes before the reasons that it has caused, such as printing.
    recorder$refusal <- new_refusal("uses a tensor's values in R", list(read$place))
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
  read <- list(values = watched, place = running_place(recorder$frame))
  recorder$reads[[length(recorder$reads) + 1L]] <- read
  watched
}

recorder$again <- function(fn, arguments, acts) {
  is_tensor <- vapply(arguments, is_torch_tensor, NA)
  for (object in Filter(is.environment, arguments)) {
    if (!has_watch(recorder$survey, "size", object)) {
      refuse_here("makes an optimizer or a scheduler of its own")
    } else if (!is_optimizer(object) && are_rates_watched(recorder$survey, object)) {
      refuse_here("steps a scheduler, and may read the rates that it sets")
    }
  }
  recorder$repeats[[length(recorder$repeats) + 1L]] <- as.call(c(fn, arguments[!is_tensor]))
  while_paused(if (acts) 2L else 1L, arguments[is_tensor], call_with(fn, arguments))
}
