# What stands in the way of an export, and the one error that lists it all.

obstacle_remedies <- c(
  rewrite = "Write these parts with the operators that `?onnx_export` lists.",
  state = "A file keeps nothing between calls. Make such state an input and an output.",
  copy = "Use `$clone()` after the reshaping, or an operator that does not work in place.",
  values = paste(
    "To choose by a tensor's values, compute both results and use `torch_where()`.",
    "Check inputs outside the model."
  ),
  sizes = paste(
    "Give a free size straight to an operator or an index, as in `x[, 1:n]`, and not to a loop,",
    "a branch or `seq_len()`. Or limit it with `min_sizes` and `max_sizes`, or fix it by leaving",
    "it out of `free` or `batch_dim`."
  ),
  ties = paste(
    "Give one name to the dimensions that must agree, as in `free = list(h = c(batch = 2))`.",
    "Or fix the size by leaving it out of `free` or `batch_dim`."
  )
)

note_obstacle <- function(text, remedy = "rewrite", scope = onnx_graph$scope) {
  append_to(onnx_graph, "obstacles", list(text = text, scope = scope, remedy = remedy))
}

most_layers_listed <- 5L

stop_for_obstacles <- function() {
  field <- function(name) vapply(onnx_graph$obstacles, `[[`, "", name)
  lines <- vapply(unique(field("text")), function(text) {
    scopes <- unique(field("scope")[field("text") == text])
    layers <- vapply(utils::head(scopes, most_layers_listed), onnx_graph$describe_scope, "")
    others <- length(scopes) - length(layers)
    places <- paste(c(layers, if (others > 0L) paste(others, "more")), collapse = "; ")
    paste0("* ", text, ".\n  In ", places, ".\n")
  }, "")
  if (length(lines) > 0L) {
    raise_error(
      "not_implemented_error", "ONNX cannot express all of `model`, so no file was written:\n",
      paste(lines, collapse = ""),
      paste(obstacle_remedies[unique(field("remedy"))], collapse = "\n"),
      class = "torch_onnx_error"
    )
  }
}
