# Telling the user why a compiled call runs eagerly, and where in the code.

# `reason` completes "It ...". A place is a list of the `code`, its statement's `srcref`, and the
# `fn` and `name` of the function that it is `within`. One that `may_pass` may be a first call's only.
new_refusal <- function(reason, places = NULL, may_pass = FALSE) {
  list(reason = reason, places = Filter(Negate(is.null), places), may_pass = may_pass)
}

say_refusal <- function(replays, refusal) {
  places <- utils::head(unique(vapply(refusal$places, place_text, "")), 3L)
  where <- if (length(places) > 0L) paste0("\nSee ", paste(places, collapse = ", or "), ".")
  say_once(replays, refusal$reason, paste0(
    ", because it ", refusal$reason, ".", where, "\nMove that out of it to have the rest replayed."
  ))
}

say_unsteady <- function(replays, arguments) {
  last <- replays$last
  difference <- .Call(ffi_recording_compare, last$recording, arguments, FALSE)
  others <- without_tensors(arguments)
  is_changed <- !vapply(seq_along(others), function(i) identical(others[[i]], last$arguments[[i]]), NA)
  what <- if (difference > 0L) {
    watch_text(last$watches[[difference]])
  } else if (any(is_changed)) {
    paste0("the argument `", names(formals(replays$fn))[is_changed][[1L]], "`")
  }
  remedy <- if (is.null(what)) "Pad batches to a few shapes." else "If it holds numbers, keep them in a tensor."
  say_once(replays, "unsteady", paste0(
    " for calls that it has not recorded, because ", what %||% "a mode or the shape of a tensor",
    " keeps changing.\n", remedy
  ))
}

say_once <- function(replays, topic, text) {
  if (!topic %in% replays$said) {
    replays$said <- c(replays$said, topic)
    subject <- if (is_nn_module(replays$fn)) "module" else "function"
    rlang::inform(paste0("This compiled ", subject, " runs eagerly", text), class = "torch_compile_message")
  }
}

watch_text <- function(watch) {
  registries <- c(parameters_ = "parameters", buffers_ = "buffers", modules_ = "children", forward_hooks_ = "hooks")
  name <- deparse(watch$code, nlines = 1L)
  if (is.null(watch$code)) {
    "the set of an object's fields"
  } else if (name %in% names(registries)) {
    paste("the list of a module's", registries[[name]])
  } else {
    paste0("`", sub("^training_$", "training", name), "`", class_text(watch$env))
  }
}

class_text <- function(object) {
  class <- setdiff(oldClass(object), c("R6", "nn_module", "nn_Module"))
  if (length(class) > 0L) paste0(" of <", class[[1L]], ">")
}

# Without a line, as under Rscript, the function's name helps to find the code.
place_text <- function(place) {
  code <- place$code
  if (is.call(code)) attr(code, "srcref") <- NULL
  text <- if (is.call(code)) call_text(code) else paste0("`", deparse(code, nlines = 1L), "`")
  srcref <- place$srcref
  if (is.null(srcref)) {
    module <- owning_module(place$within$fn)
    is_forward <- !is.null(module) && identical(own_code(place$within$fn), body(module_method(module, "forward")))
    name <- if (is_forward) "forward" else place$within$name
    return(paste0(text, if (isTRUE(nzchar(name))) paste0(" in `", name, "()`", class_text(module))))
  }
  file <- utils::getSrcFilename(srcref)
  of_file <- if (length(file) == 1L && nzchar(file) && file != "<text>") paste0(" of ", file)
  paste0(text, " on line ", utils::getSrcLocation(srcref), of_file)
}

# Where the surveyed code has `field`, which is "calls" or "assignments", under one of `names`.
places_in <- function(survey, field, names = NULL) {
  places <- unlist(lapply(survey$codes, function(found) found[[field]]), recursive = FALSE)
  if (is.null(names)) places else places[names(places) %in% names]
}

# The last statement of `fn`.
result_place <- function(fn) {
  place <- list(code = own_code(fn), srcref = own_source(fn), within = list(fn = fn))
  while (is.call(place$code) && identical(place$code[[1L]], quote(`{`)) && length(place$code) > 1L) {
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
    name <- setdiff(path[length(path)], c(".function", "fn", "FUN", ".f"))
    return(list(code = sys.call(callee), srcref = line %||% source, within = list(fn = fn, name = name)))
  }
}

is_part_of_source <- function(srcref, source) {
  !is.null(source) && identical(attr(srcref, "srcfile"), attr(source, "srcfile")) &&
    srcref[[1L]] >= source[[1L]] && srcref[[3L]] <= source[[3L]]
}
