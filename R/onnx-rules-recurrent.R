# Rules for recurrent layers and packed sequences. A cell is traced as its arithmetic.

# `gates` are libtorch's blocks of a weight, in ONNX's order.
recurrent_kinds <- list(
  lstm = list(op = "LSTM", gates = c(1, 4, 2, 3)),
  gru = list(op = "GRU", gates = c(2, 1, 3), attributes = list(linear_before_reset = 1)),
  rnn_tanh = list(op = "RNN", gates = 1, activation = "Tanh"),
  rnn_relu = list(op = "RNN", gates = 1, activation = "Relu")
)

# One layer's W, R and B. `params` has a list of libtorch's weights and biases for each direction.
recurrent_weights <- function(params, gates) {
  tensors <- function(own, which) {
    aten("cat", unlist(lapply(own[which], function(x) {
      if (is.null(x$tensor)) cannot_export("with weights that depend on the input")
      aten("chunk", x$tensor, length(gates))[gates]
    })))
  }
  groups <- list(1L, 2L, if (length(params[[1L]]) == 4L) 3:4)
  lapply(groups, function(which) {
    if (is.null(which)) return(NULL)
    # A layer that runs many times is stored once.
    key <- list("recurrent", gates, form_key(lapply(params, `[`, which)))
    once_in_graph(key, constant_value(aten("stack", unname(lapply(params, tensors, which)))))
  })
}

# `x` is (time, batch, features). Gives the output, and then the one or two final states.
recurrence <- function(kind, x, hx, params, has_biases, num_layers, bidirectional, lengths = NULL) {
  directions <- 1 + bidirectional
  if (length(params) != num_layers * directions * (2 + 2 * has_biases)) {
    cannot_export("with `proj_size`")
  }
  params <- split(params, rep(seq_len(num_layers * directions), each = 2 + 2 * has_biases))
  batch <- size_along(x, 1)
  x <- never_empty(x, 1)
  states <- lapply(if (is_onnx_value(hx)) list(hx) else hx, never_empty, 1)
  size <- size_along(states[[1L]], 2)
  attributes <- c(kind$attributes, list(hidden_size = size))
  attributes$direction <- if (bidirectional) "bidirectional" else "forward"
  attributes$activations <- rep(kind$activation, directions)
  finals <- list()
  for (first in (seq_len(num_layers) - 1) * directions) {
    weights <- recurrent_weights(params[first + seq_len(directions)], kind$gates)
    inputs <- c(list(x), weights, list(lengths), lapply(states, narrowed, 0, first, directions))
    state_shape <- c(directions, x$shape[2L], size)
    shapes <- c(list(c(x$shape[1L], state_shape)), rep(list(state_shape), length(states)))
    typed <- seq_along(inputs)[-5L]
    results <- do.call(emit_several, c(list(kind$op, inputs, shapes, typed = typed), attributes))
    x <- flattened(swapped_axes(results[[1L]], 1, 2), 2)
    finals <- c(finals, list(results[-1L]))
  }
  finals <- lapply(seq_along(states), function(i) joined(lapply(finals, `[[`, i), 0))
  lapply(c(list(x), finals), narrowed, 1, 0, batch)
}

# Which of the (time, batch) steps a packed sequence has.
packed_steps <- function(batch_sizes, batch) counting(batch) < with_axis(batch_sizes, 1)

batch_count <- function(batch_sizes) {
  batch_sizes$largest %||% number_in(gathered(batch_sizes, 0, 0), "int", low = 1)
}

unpacked <- function(data, steps, padding) {
  rows <- without_axes(nonzero_columns(flattened(steps)), 0)
  room <- filled(c(list(element_count(steps)), data$shape[-1L]), padding, data$dtype)
  with_shape(with_slices(room, 0, rows, data), c(steps$shape, data$shape[-1L]))
}

Map(names(recurrent_kinds), recurrent_kinds, f = function(name, kind) {
  onnx_rule(name, function(hx, params, has_biases, num_layers, dropout, train, bidirectional,
                           input = NULL, batch_first = FALSE, data = NULL, batch_sizes = NULL) {
    if (train && dropout > 0 && num_layers > 1) {
      cannot_export("in training mode, as its dropout draws random numbers")
    }
    run <- function(x, ...) {
      recurrence(kind, x, hx, params, has_biases, num_layers, bidirectional, ...)
    }
    if (is.null(data)) {
      turned <- function(x) if (batch_first) swapped_axes(x, 0, 1) else x
      results <- run(turned(input))
      return(c(list(turned(results[[1L]])), results[-1L]))
    }
    steps <- packed_steps(batch_sizes, batch_count(batch_sizes))
    results <- run(unpacked(data, steps, 0), cast_to(count_of(steps, 0, FALSE), "int32"))
    output <- indexed(results[[1L]], list(steps))
    output$shape[1L] <- data$shape[1L]
    c(list(output), results[-1L])
  })
})

onnx_rule("_pack_padded_sequence", function(input, lengths, batch_first) {
  x <- if (batch_first) swapped_axes(input, 0, 1) else input
  holds_for_all <- function(test) number_in(count_of(!test, NULL, FALSE) == 0, "bool")
  insist(
    holds_for_all(lengths >= 1 & lengths <= size_along(x, 0)),
    "Each length must lie from 1 to the number of steps"
  )
  insist(
    holds_for_all(sliced(lengths, 0, 1) <= sliced(lengths, 0, 0, -1)),
    "The sequences must run from longest to shortest"
  )
  longest <- number_in(gathered(lengths, 0, 0), "int", low = 1)
  steps <- with_axis(counting(longest), 1) < lengths
  batch_sizes <- count_of(steps, 1, FALSE)
  batch_sizes$largest <- size_along(x, 1)
  steps$shape[2L] <- x$shape[2L]
  list(indexed(narrowed(x, 0, 0, longest), list(steps)), batch_sizes)
})

onnx_rule("_pad_packed_sequence", free = "total_length", function(data, batch_sizes, batch_first,
                                                                  padding_value, total_length) {
  more <- total_length - size_along(batch_sizes, 0)
  insist(more >= 0, "`total_length` is less than the longest sequence")
  steps <- packed_steps(padded_with(batch_sizes, 0, list(more)), batch_count(batch_sizes))
  x <- unpacked(data, steps, padding_value)
  list(if (batch_first) swapped_axes(x, 0, 1) else x, count_of(steps, 0, FALSE))
})
