# The recordings of one compiled function, and when to make another. See Note [Replays] in lantern.

most_recordings <- 16L

# Recording costs far more than a call. So it is paid for: a function starts with `most_credit`
# recordings, and earns another with so many replays.
most_credit <- 20
replays_per_recording <- 200

# The binding reads `fn`, `collector` and `recordings`, and counts its replays in `count`. They are
# held weakly, so that no file and no clone has them.
new_replays <- function(holder, fn) {
  replays <- list2env(parent = emptyenv(), list(
    fn = fn, collector = arguments_collector(fn), recordings = list(), count = 0,
    credit = most_credit, last_watches = NULL, has_slipped = FALSE, is_given_up = FALSE,
    said = character()
  ))
  holder$replays_ <- rlang::new_weakref(holder, replays)
  replays
}

replays_of <- function(holder, fn) {
  reference <- holder$replays_
  is_own <- rlang::is_weakref(reference) && identical(rlang::wref_key(reference), holder)
  replays <- if (is_own) rlang::wref_value(reference)
  if (identical(replays$fn, fn, ignore.srcref = FALSE)) replays else new_replays(holder, fn)
}

# Code that gives an item for each of `fn`'s arguments: a list of its values, or NULL.
arguments_collector <- function(fn) {
  collect <- function(name) {
    values <- as.call(list(list, as.name(name)))
    if (name == "...") values else as.call(list(`if`, as.call(list(missing, as.name(name))), NULL, values))
  }
  as.call(c(list, lapply(names(formals(fn)), collect)))
}

# `replayed` is what ffi_replay gave, and `run` makes the call eagerly.
run_unreplayed <- function(replayed, holder, fn, frame, run) {
  replays <- if (is.null(replayed)) replays_of(holder, fn)
  if (is.null(replays) || replays$is_given_up) {
    return(run())
  }
  arguments <- eval(replays$collector, frame)
  replays$credit <- min(replays$credit + replays$count / replays_per_recording, most_credit)
  replays$count <- 0
  if (replays$credit < 1) {
    say_once(replays, "unsteady", unsteady_message(replays, arguments))
    return(run())
  }
  replays$credit <- replays$credit - 1

  survey <- survey_call(fn, arguments)
  if (!is.null(survey$refusal)) {
    replays$is_given_up <- TRUE
    say_refusal(replays, survey$refusal)
    return(run())
  }
  recording <- .Call(ffi_recording_new, arguments, survey$watches)
  outcome <- record_call(recording, survey, arguments, run)
  keep_recording(replays, recording, survey, outcome$refusal)
  if (outcome$visible) outcome$value else invisible(outcome$value)
}

# A recording with a refusal has no program, and stands for calls that run eagerly.
keep_recording <- function(replays, recording, survey, refusal) {
  # A first call may fill a cache, or warn once.
  replays$has_slipped <- isTRUE(refusal$may_pass) && !replays$has_slipped
  if (replays$has_slipped) {
    return()
  }
  replays$recordings <- utils::head(c(recording, replays$recordings), most_recordings)
  replays$last_watches <- survey$watches
  if (is.null(refusal)) {
    return()
  }
  replays$is_given_up <- refusal$is_assignment
  say_refusal(replays, refusal)
}

# `reason` completes "It ...". `places` are texts from place_text().
new_refusal <- function(reason, places = NULL, may_pass = FALSE, is_assignment = FALSE) {
  places <- utils::head(unique(places), 3L)
  list(reason = reason, places = places, may_pass = may_pass, is_assignment = is_assignment)
}

place_text <- function(call, srcref = attr(call, "srcref")) {
  attr(call, "srcref") <- NULL
  if (is.null(srcref) || inherits(srcref, "torch_source")) {
    return(call_text(call))
  }
  file <- utils::getSrcFilename(srcref)
  of_file <- if (length(file) == 1L && nzchar(file) && file != "<text>") paste0(" of ", file)
  paste0(call_text(call), " on line ", utils::getSrcLocation(srcref), of_file)
}

say_refusal <- function(replays, refusal) {
  where <- if (length(refusal$places) > 0L) {
    paste0("\nSee ", paste(refusal$places, collapse = ", or "), ".")
  }
  say_once(replays, refusal$reason, paste0(
    "This compiled function runs eagerly, because it ", refusal$reason, ".", where,
    "\nMove that out of the function to have the rest replayed."
  ))
}

unsteady_message <- function(replays, arguments) {
  difference <- if (length(replays$recordings) > 0L) {
    .Call(ffi_recording_compare, replays$recordings[[1L]], arguments)
  }
  what <- if (isTRUE(difference > 0L)) {
    watch_text(replays$last_watches[[difference]])
  } else if (isTRUE(difference == -1L)) {
    "an argument that is not a tensor"
  } else {
    "a mode or the shape of a tensor"
  }
  paste0(
    "This compiled function runs eagerly for calls that it has not recorded, because ", what,
    " keeps changing.\nPass such a number as a tensor, and pad batches to a few shapes."
  )
}

say_once <- function(replays, topic, text) {
  if (!topic %in% replays$said) {
    replays$said <- c(replays$said, topic)
    rlang::inform(text, class = "torch_compile_message")
  }
}
