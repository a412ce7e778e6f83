# Backward passes that give gradients, one at a time or as the rows of a Jacobian.

# The gradient by each of `inputs`, which is zeros where there is no path to it.
pull_back <- function(outputs, inputs, seeds, create_graph, strict = FALSE) {
  tracked <- function(tensors) vapply(tensors, tensor_fact, NA, "requires_grad")
  from <- tracked(outputs)
  to <- tracked(inputs)
  gradients <- vector("list", length(inputs))
  if (any(from) && any(to)) {
    gradients[to] <- run_backward(outputs[from], seeds[from], inputs[to], TRUE, create_graph, TRUE)
  }
  Map(function(input, gradient) {
    is_absent <- is.null(gradient) || is_undefined_tensor(gradient)
    if (strict && (is_absent || !all(from))) {
      runtime_error(
        "An output of `func`, or its gradient, does not depend on one of `inputs`. ",
        "Use `strict = FALSE` to get zeros there."
      )
    }
    if (is_absent) aten("zeros_like", input) else gradient
  }, inputs, gradients)
}

# How many backward passes from `output` fit in a batch of moderate size.
rows_at_once <- function(output, summary = .Call(ffi_graph_summary, output)) {
  max(2^24 %/% max(summary$largest_gradient, 1), 1)
}

# `count` tensors like `x`, stacked. The first has a 1 at element `first`, from 0, and zeros
# elsewhere, and each has it one element later than the last.
unit_tensors <- function(x, first, count) {
  positions <- function(from, count) {
    aten("arange.start", from, from + count, dtype = "int64", device = x$device)
  }
  is_own <- aten("eq", aten("unsqueeze", positions(first, count), 1L), positions(0, x$numel()))
  aten("reshape", aten("to.dtype", is_own, x$dtype), c(count, x$shape))
}

# The Jacobian of `output` by each of `inputs`, with `rows` of it in each batch of passes.
jacobian_blocks <- function(output, inputs, rows, create_graph, strict = FALSE) {
  size <- output$numel()
  gradients_for <- function(seed) {
    gradients <- pull_back(list(output), inputs, list(seed), create_graph, strict)
    lapply(gradients, function(x) x$to_dense())
  }
  parts <- lapply(seq(0, by = rows, length.out = ceiling(size / rows)), function(first) {
    count <- min(rows, size - first)
    seeds <- unit_tensors(output, first, count)
    if (count > 1) {
      return(mapped(gradients_for, list(seeds), count))
    }
    lapply(gradients_for(aten("select.int", seeds, 0L, 0L)), function(x) aten("unsqueeze", x, 0L))
  })
  Map(function(input, j) {
    shape <- c(output$shape, input$shape)
    if (size == 0) {
      return(aten("new_zeros", input, shape))
    }
    aten("reshape", aten("cat", lapply(parts, `[[`, j)), shape)
  }, inputs, seq_along(inputs))
}
