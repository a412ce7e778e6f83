# Keeping a file right for every size that it declares free.
#
# A *condition* is a test that held for the example, and that could not be proved for all sizes. The
# file checks each as it runs, and fails rather than give a wrong value. That is enough where R
# fails too. Where R would go on in another way, the export is refused.

# For a test whose failure is an error in R too.
insist <- function(holds, subject) add_condition(holds, subject, is_error_in_r = TRUE)

# For a test whose failure might have led R to other operators.
assume <- function(holds, subject) add_condition(holds, subject, is_error_in_r = FALSE)

add_condition <- function(holds, subject, is_error_in_r) {
  if (is_free_number(holds)) {
    once_in_graph(list("condition", holds), {
      append_to(onnx_graph, "conditions", list(
        holds = holds, subject = subject, is_error_in_r = is_error_in_r, scope = onnx_graph$scope
      ))
      TRUE
    })
  }
}

# The example's value of a number that a rule needs as a constant.
fixed_number <- function(x, subject) {
  if (!is_free_number(x)) {
    return(x)
  }
  example <- number_at(x, onnx_graph$example_sizes)
  if (is.na(example)) cannot_export("with a size or setting that depends on a tensor's values")
  assume(x == example, subject)
  example
}

# Proofs take each free size to be at least 1. Where the code's own test would come out otherwise
# for 0, the file refuses that.
tested_numbers <- function(test, a, b) {
  result <- test(a, b)
  for (atom in if (!is_free_number(result)) c(number_sources(a), number_sources(b))) {
    if (atom$operation != "free") next
    emptied <- replace(onnx_graph$example_sizes, atom$name, 0)
    if (isTRUE(test(number_at(a, emptied), number_at(b, emptied)) != result)) {
      insist(number_in(atom$value, "int") >= 1, paste0("`", atom$name, "` must be at least 1"))
    }
  }
  result
}

# ---- Trying the conditions ----

# The model is run at no larger size.
largest_tried_size <- 10000

# `runs_in_r(sizes)` says whether the model takes other sizes, or NA if they are too large to try. A
# condition that fails only at those becomes a limit. Gives the most that each free size may be.
try_conditions <- function(free, runs_in_r) {
  doubts <- Filter(function(condition) !condition$is_error_in_r, onnx_graph$conditions)
  sources <- lapply(doubts, function(condition) {
    vapply(number_sources(condition$holds), function(atom) atom$name %||% NA_character_, "")
  })
  reads_values <- vapply(sources, anyNA, NA)
  for (condition in doubts[reads_values]) {
    text <- paste0(condition$subject, ", as the code depends on a tensor's values there")
    note_obstacle(text, "values", condition$scope)
  }
  runs <- function(sizes) once_in_graph(list("trial", sizes), runs_in_r(sizes))
  most <- vapply(names(free$sizes), function(name) {
    try_size(name, free, doubts[!reads_values & vapply(sources, is.element, NA, el = name)], runs)
  }, 0)
  if (length(onnx_graph$obstacles) == 0L) {
    try_together(free$sizes, most, doubts[lengths(sources) > 1L], runs)
  }
  most
}

# `sizes` is a list with a vector for each free size.
any_fails_at <- function(conditions, sizes) {
  fails <- function(condition) number_at(condition$holds, sizes) %in% 0
  Reduce(`|`, lapply(conditions, fails), logical(max(lengths(sizes))))
}

note_other_way <- function(condition, sizes) {
  text <- paste0(
    condition$subject, ", which the code needs as it is for `example`. It differs when ",
    paste(sprintf("`%s` is %.0f", names(sizes), sizes), collapse = " and ")
  )
  note_obstacle(text, "sizes", condition$scope)
}

# Changes one size alone.
try_size <- function(name, free, doubts, runs) {
  example <- free$sizes[[name]]
  most <- free$most[[name]]
  largest <- min(max(largest_tried_size, 4 * example), most)
  sizes <- as.double(seq(free$least[[name]], largest))
  at <- function(sizes) replace(as.list(free$sizes), name, list(sizes))
  noted <- length(onnx_graph$obstacles)
  for (condition in doubts) {
    fails_at <- function(sizes) any_fails_at(list(condition), at(sizes))
    failing <- sizes[fails_at(sizes)]
    if (length(failing) == 0L) most <- last_good_size(fails_at, largest, most)
    for (size in telling_sizes(failing, example)) {
      outcome <- runs(unlist(at(size)))
      if (is.na(outcome) && size > example) {
        most <- min(most, size - 1)
      } else if (!isFALSE(outcome)) {
        note_other_way(condition, stats::setNames(size, name))
        break
      }
    }
  }
  others <- setdiff(sizes, example)
  is_stuck <- length(others) > 0L && all(any_fails_at(onnx_graph$conditions, at(others)))
  if (is_stuck && length(onnx_graph$obstacles) == noted) {
    text <- sprintf("The free size `%s`, as the model runs only while it is %.0f", name, example)
    note_obstacle(text, "ties", model_scope)
  }
  most
}

# Near the example, and multiples of it, as a model may take only those.
telling_sizes <- function(failing, example) {
  above <- failing[failing > example]
  multiples <- above[above %% example == 0]
  below <- failing[failing < example]
  unique(c(utils::head(above, 2L), utils::tail(below, 1L), utils::head(multiples, 2L)))
}

# By doubling from `good`, and then halving. Far larger sizes fit in no memory.
last_good_size <- function(fails_at, good, most) {
  steps <- pmin(good * 2^(1:14), most)
  bad <- steps[fails_at(steps)][1L]
  if (is.na(bad)) {
    return(most)
  }
  while (bad - good > 1) {
    middle <- (good + bad) %/% 2
    if (fails_at(middle)) bad <- middle else good <- middle
  }
  good
}

# Lets all sizes grow at once, for the conditions on several.
try_together <- function(example, most, doubts, runs) {
  sizes <- Map(function(size, most) pmin(size * 2:64, most), example, most)
  for (condition in doubts) {
    for (step in utils::head(which(any_fails_at(list(condition), sizes)), 1L)) {
      failing <- vapply(sizes, `[[`, 0, step)
      if (isTRUE(runs(failing))) note_other_way(condition, failing)
    }
  }
}

# ---- The file's own checks ----

# ONNX has no assertion. A position out of range stops it, and the error names the node.
with_checks <- function(outputs) {
  zeros <- lapply(onnx_graph$conditions, function(condition) {
    onnx_graph$scope <- condition$scope
    fails <- onnx_operand(!condition$holds, "int64")
    onnx_graph$scope <- paste("This file does not take these sizes or values.", condition$subject)
    gathered(numbers_value(0), 0, fails)
  })
  onnx_graph$scope <- model_scope
  if (length(zeros) == 0L) {
    return(outputs)
  }
  zero <- Reduce(`+`, zeros)
  lapply(outputs, function(x) {
    emit("Reshape", list(x, shape_value(x) + zero), x$shape, allowzero = 1, typed = 1L)
  })
}
