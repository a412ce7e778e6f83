# Telling the user why a compiled call runs eagerly, and where in the code.

# `reason` completes "It ...". One that `may_pass` may hold for a first call only. A place is a list
# of the `code`, its statement's `srcref`, and the `fn` and `name` of the function it is `within`.
new_refusal <- function(reason, places = NULL, may_pass = FALSE) {
  list(reason = reason, places = Filter(Negate(is.null), places), may_pass = may_pass)
}

say_refusal <- function(replays, refusal) {
  places <- utils::head(unique(vapply(refusal$places, place_text, "")), 3L)
  where <- if (length(places) > 0L) paste0("\nSee ", paste(places, collapse = ", or "), ".")
  say_once(replays, refusal$reason, paste0(
    ", because it ", refusal$reason, ".", where, "\nMove that outside, and the rest is replayed."
  ))
}

say_unsteady <- function(replays, arguments) {
  last <- replays$last
  difference <- .Call(ffi_recording_compare, last$recording, arguments, FALSE)
  is_same <- as.logical(Map(identical, without_tensors(arguments), last$arguments))
  what <- if (difference > 0L) {
    watch_text(last$watches[[difference]])
  } else if (!all(is_same)) {
    paste0("the argument `", names(formals(replays$fn))[!is_same][[1L]], "`")
  }
  cause <- if (is.null(what)) {
    "a mode or the shape of a tensor keeps changing.\nPad batches to a few shapes."
  } else {
    paste(what, "keeps changing.\nIf it holds numbers, keep them in a tensor.")
  }
  say_once(replays, "unsteady", paste(" for calls that it has not recorded, because", cause))
}

say_once <- function(replays, topic, text) {
  if (!topic %in% replays$said) {
    replays$said <- c(replays$said, topic)
    subject <- if (is_nn_module(replays$fn)) "This compiled module" else "This compiled function"
    rlang::inform(paste0(subject, " runs eagerly", text), class = "torch_compile_message")
  }
}

watch_text <- function(watch) {
  name <- deparse(watch$code, nlines = 1L)
  lists <- c(
    parameters_ = "parameters", buffers_ = "buffers", modules_ = "children",
    forward_hooks_ = "hooks"
  )
  if (is.null(watch$code)) {
    "the set of an object's fields"
  } else if (name %in% names(lists)) {
    paste("the list of a module's", lists[[name]])
  } else {
    paste0("`", name, "`", class_text(watch$env))
  }
}

class_text <- function(object) {
  class <- setdiff(oldClass(object), c("R6", "nn_module", "nn_Module"))
  if (length(class) > 0L) paste0(" of <", class[[1L]], ">")
}

place_text <- function(place) {
  code <- place$code
  if (is.call(code)) attr(code, "srcref") <- NULL
  text <- if (is.call(code)) call_text(code) else paste0("`", deparse(code, nlines = 1L), "`")
  srcref <- place$srcref
  if (is.null(srcref)) {
    return(paste0(text, within_text(place$within$fn, place$within$name)))
  }
  file <- utils::getSrcFilename(srcref)
  of_file <- if (length(file) == 1L && nzchar(file) && file != "<text>") paste0(" of ", file)
  paste0(text, " on line ", utils::getSrcLocation(srcref), of_file)
}

# Without a line, as under Rscript, the function's name helps to find the code.
within_text <- function(fn, name) {
  module <- owning_module(fn)
  if (!is.null(module) && identical(own_code(fn), body(module_method(module, "forward")))) {
    name <- "forward"
  }
  if (isTRUE(nzchar(name))) paste0(" in `", name, "()`", class_text(module))
}

# Where the surveyed code has `field`, which is "calls" or "assignments", under one of `names`.
places_in <- function(survey, field, names = NULL) {
  places <- unlist(lapply(survey$codes, function(found) found[[field]]), recursive = FALSE)
  if (is.null(names)) places else places[names(places) %in% names]
}

# The last statement of `fn`.
result_place <- function(fn) {
  place <- list(code = own_code(fn), srcref = own_source(fn), within = list(fn = fn))
  while (inherits(place$code, "{") && length(place$code) > 1L) {
    last <- length(place$code)
    place$srcref <- attr(place$code, "srcref")[[last]] %||% place$srcref
    place["code"] <- list(place$code[[last]])
  }
  if (!runs_entry_point(fn)) place
}

# The innermost running call that the user's code has made, among the frames after `start`.
running_place <- function(start) {
  parents <- sys.parents()
  for (callee in rev(which(parents > start))) {
    caller <- parents[[callee]]
    fn <- sys.function(caller)
    is_users <- !is.primitive(fn) && !runs_entry_point(fn) &&
      is.null(unread_package_at(topenv(environment(fn))))
    if (!is_users) next
    # R gives a call that computes an argument the line of the function that needed the argument.
    source <- own_source(fn)
    lines <- lapply(sys.calls()[which(parents[seq_len(callee)] == caller)], attr, "srcref")
    line <- Find(function(line) is_part_of_source(line, source), lines, right = TRUE)
    path <- member_path(sys.call(caller)[[1L]])
    within <- list(fn = fn, name = setdiff(path[length(path)], c(".function", "fn", "FUN", ".f")))
    return(list(code = sys.call(callee), srcref = line %||% source, within = within))
  }
}

is_part_of_source <- function(srcref, source) {
  !is.null(source) && identical(attr(srcref, "srcfile"), attr(source, "srcfile")) &&
    srcref[[1L]] >= source[[1L]] && srcref[[3L]] <= source[[3L]]
}
