# What stands in the way of a file that is right for every size that it declares free.
#
# A *condition* is a test that held for the example, and that could not be proved for all sizes. The
# file checks each as it runs, and fails rather than give a wrong value. That is enough where R fails
# too. Where R would go on in another way, the export is refused.

# For a test whose failure is an error in R too.
insist <- function(holds, subject) add_condition(holds, subject, is_error_in_r = TRUE)

# For a test whose failure might have led R to other operators.
assume <- function(holds, subject) add_condition(holds, subject, is_error_in_r = FALSE)

add_condition <- function(holds, subject, is_error_in_r) {
  if (is_free_number(holds)) {
    once_in_graph(list("condition", holds), {
      set_item(onnx_graph, "conditions", length(onnx_graph$conditions) + 1L, list(
        holds = holds, subject = subject, is_error_in_r = is_error_in_r, scope = onnx_graph$scope
      ))
      TRUE
    })
  }
}

# The example's value of a number that a rule needs as a constant.
fixed_number <- function(x, subject) {
  example <- if (is_free_number(x)) number_at(x, onnx_graph$example_sizes) else return(x)
  if (is.na(example)) cannot_export("with a size or setting that depends on a tensor's values")
  assume(x == example, subject)
  example
}

note_obstacle <- function(text, scope = onnx_graph$scope, remedy = "rewrite") {
  obstacle <- list(text = text, scope = scope, remedy = remedy)
  set_item(onnx_graph, "obstacles", length(onnx_graph$obstacles) + 1L, obstacle)
}

# ---- Trying the conditions ----

# Every size up to this is tried. A condition that fails only beyond it becomes a limit of the file.
largest_tried_size <- 10000

# `fails_in_r(sizes)` runs the model at other sizes. Gives the most that each free size may be.
try_conditions <- function(free, fails_in_r) {
  is_error <- vapply(onnx_graph$conditions, `[[`, NA, "is_error_in_r")
  doubtful <- onnx_graph$conditions[!is_error]
  sources <- lapply(doubtful, function(condition) {
    vapply(number_sources(condition$holds), function(atom) atom$name %||% NA_character_, "")
  })
  reads_values <- vapply(sources, anyNA, NA)
  for (condition in doubtful[reads_values]) {
    text <- paste0(condition$subject, ", as the code depends on a tensor's values there")
    note_obstacle(text, condition$scope, "values")
  }
  vapply(names(free$sizes), function(name) {
    concerned <- doubtful[!reads_values & vapply(sources, is.element, NA, el = name)]
    try_size(name, free, concerned, onnx_graph$conditions[is_error], fails_in_r)
  }, 0)
}

try_size <- function(name, free, doubtful, errors, fails_in_r) {
  most <- free$most[[name]]
  if (length(doubtful) == 0L) {
    return(most)
  }
  fails_at <- function(condition, sizes) {
    given <- replace(as.list(free$sizes), name, list(as.double(sizes)))
    rep_len(number_at(condition$holds, given) %in% 0, length(sizes))
  }
  any_fails_at <- function(conditions, sizes) Reduce(`|`, lapply(conditions, fails_at, sizes), FALSE)
  largest <- min(max(largest_tried_size, 4 * free$sizes[[name]]), most)
  sizes <- seq(free$least[[name]], largest)
  sizes <- sizes[!any_fails_at(errors, sizes)]
  runs <- function(size) {
    !once_in_graph(list("trial", name, size), fails_in_r(replace(free$sizes, name, size)))
  }
  is_faultless <- vapply(doubtful, function(condition) {
    failing <- sizes[fails_at(condition, sizes)]
    wrong <- Find(runs, telling_sizes(failing, free$sizes[[name]]))
    if (!is.null(wrong)) {
      text <- paste0(
        condition$subject, ", which the code needs as it is for `example`. It differs when `",
        name, "` is ", wrong
      )
      note_obstacle(text, condition$scope, "sizes")
    }
    length(failing) == 0L
  }, NA)
  last_good_size(function(sizes) any_fails_at(doubtful[is_faultless], sizes), largest, most)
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

# Near the example, and multiples of it, as a model may take only those.
telling_sizes <- function(failing, example) {
  above <- failing[failing > example]
  multiples <- above[above %% example == 0]
  unique(c(utils::head(above, 2L), utils::tail(failing[failing < example], 1L), utils::head(multiples, 2L)))
}

# ---- The file's own checks ----

# ONNX has no assertion. A position out of range stops it, and the error names the node.
with_checks <- function(outputs) {
  zeros <- lapply(onnx_graph$conditions, function(condition) {
    fails <- onnx_operand(!condition$holds, "int64")
    onnx_graph$scope <- paste("This file does not take these sizes or values.", condition$subject)
    on.exit(onnx_graph$scope <- "")
    gathered(numbers_value(0), 0, fails)
  })
  if (length(zeros) == 0L) {
    return(outputs)
  }
  zero <- Reduce(`+`, zeros)
  lapply(outputs, function(x) {
    emit("Reshape", list(x, shape_value(x) + zero), x$shape, allowzero = 1, typed = 1L)
  })
}

# ---- The error ----

obstacle_remedies <- c(
  rewrite = "Write these parts with the operators that `?onnx_export` lists.",
  values = "To choose by a tensor's values, compute both results and use `torch_where()`.",
  sizes = paste(
    "Limit such a size with `min_sizes` or `max_sizes`, or fix it by leaving it out of `free` or `batch_dim`.",
    "Or write the code without a loop or branch on it."
  )
)

most_layers_listed <- 5L

stop_for_obstacles <- function() {
  obstacles <- onnx_graph$obstacles
  if (length(obstacles) == 0L) {
    return(invisible())
  }
  field <- function(name) vapply(obstacles, `[[`, "", name)
  lines <- vapply(unique(field("text")), function(text) {
    scopes <- unique(field("scope")[field("text") == text])
    layers <- vapply(utils::head(scopes, most_layers_listed), onnx_graph$describe_scope, "")
    others <- length(scopes) - length(layers)
    paste0("* ", text, ".\n  In ", paste(c(layers, if (others > 0L) paste(others, "more")), collapse = "; "), ".")
  }, "")
  raise_error(
    "not_implemented_error",
    paste(c("ONNX cannot express all of `model`, so no file was written:", lines, obstacle_remedies[unique(field("remedy"))]), collapse = "\n"),
    class = "torch_onnx_error"
  )
}
