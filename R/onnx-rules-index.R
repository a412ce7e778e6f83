# Rules for reading and writing by position.

onnx_rule("select", free = "index", function(self, dim, index) gathered(self, dim, index))

onnx_rule("slice", free = c("start", "end"), function(self, dim, start, end, step) {
  sliced(self, dim, start %||% 0, end %||% beyond_any_size, step)
})

onnx_rule("narrow", free = c("start", "length"), function(self, dim, start, length) {
  size <- size_along(self, dim)
  if (is_onnx_value(start)) start <- number_in(start, "int")
  start <- start + (start < 0) * size
  insist(start >= 0 & length >= 0 & start + length <= size, "A range of positions is out of bounds")
  narrowed(self, dim, start, length)
})

onnx_rule("index_select", function(self, dim, index) {
  gathered(self, dim, refusing_negatives(flattened(index)))
})

onnx_rule("embedding", function(weight, indices, padding_idx) {
  gathered(weight, 0, refusing_negatives(indices))
})

onnx_rule("take", function(self, index) gathered(flattened(self), 0, index))

gathered_elements <- function(x, axis, positions) {
  emit("GatherElements", list(x, positions), positions$shape, axis = axis_of(x, axis), typed = 1L)
}

onnx_rule("gather", function(self, dim, index) {
  gathered_elements(self, dim, refusing_negatives(index))
})

onnx_rule("take_along_dim", function(self, indices, dim) {
  if (is.null(dim)) {
    return(gathered(flattened(self), 0, refusing_negatives(flattened(indices))))
  }
  positions <- expanded(refusing_negatives(indices), with_size(self$shape, dim, 1))
  gathered_elements(expanded(self, with_size(indices$shape, dim, 1)), dim, positions)
})

onnx_rule(c("nonzero", "argwhere"), function(self) swapped_axes(nonzero_columns(self)))

nonzero_vectors <- function(x) {
  columns <- if (is.null(x$tensor)) {
    nonzero_columns(x)
  } else {
    constant_value(aten("t", aten("nonzero", x$tensor)))
  }
  lapply(axes_of(x), function(row) gathered(columns, 0, row))
}

onnx_rule("masked_scatter", function(self, mask, source) {
  shape <- broadcast_sizes(list(self, mask))
  positions <- nonzero_vectors(flattened(expanded(mask, shape)))[[1L]]
  updates <- gathered(flattened(source), 0, counting(size_along(positions, 0)))
  with_elements(expanded(self, shape), positions, updates)
})

# As a count of the boundaries that lie below each value.
onnx_rule(c("searchsorted", "bucketize"), function(self, right, out_int32,
                                                   sorted_sequence = boundaries, boundaries = NULL,
                                                   side = NULL) {
  dtype <- promoted_dtype(self, sorted_sequence)
  x <- with_axis(onnx_operand(self, dtype), -1)
  limits <- if (rank_of(sorted_sequence) > 1L) with_axis(sorted_sequence, -2) else sorted_sequence
  count_of(!(if (right || identical(side, "right")) x < limits else x <= limits), -1, FALSE)
})

onnx_rule("isin", function(elements, assume_unique, invert, test_elements = test_element,
                           test_element = NULL) {
  dtype <- promoted_dtype(elements, test_elements)
  candidates <- flattened(onnx_operand(test_elements, dtype))
  is_found <- any_of(with_axis(cast_to(elements, dtype), -1) == candidates, -1, FALSE)
  if (invert) !is_found else is_found
})

onnx_rule("masked_select", function(self, mask) {
  shape <- broadcast_sizes(list(self, mask))
  indexed(flattened(expanded(self, shape)), list(flattened(expanded(mask, shape))))
})

is_mask <- function(index) !is.null(index) && index$dtype %in% c("bool", "uint8")

# A mask becomes one vector of positions for each of its dimensions.
unmasked_indices <- function(x, indices) {
  result <- list()
  for (index in indices) {
    if (!is_mask(index)) {
      result <- c(result, list(index))
      next
    }
    if (rank_of(index) == 0L) cannot_export("with a mask that has no dimensions")
    sizes <- x$shape[length(result) + seq_along(index$shape)]
    insist(
      are_equal_sizes(index$shape, sizes), "A mask must have the shape of what it selects from"
    )
    result <- c(result, nonzero_vectors(index))
  }
  result
}

# libtorch's indexing by tensors. `indices` has a value or NULL for each of the first dimensions.
indexed <- function(x, indices) {
  indices <- unmasked_indices(x, indices)
  axes <- which(!vapply(indices, is.null, NA)) - 1
  if (length(axes) == 1L) {
    return(gathered(x, axes, indices[[axes + 1]]))
  }
  # Looking each up turns a negative position round, and refuses one that is out of range.
  positions <- Reduce(axes, init = 0, f = function(so_far, axis) {
    size <- size_along(x, axis)
    so_far * size + gathered(counting(size), 0, indices[[axis + 1]])
  })
  if (all(diff(axes) == 1)) {
    return(gathered(flattened(x, min(axes), max(axes)), min(axes), positions))
  }
  x <- permuted(x, c(axes, setdiff(axes_of(x), axes)))
  gathered(flattened(x, 0, length(axes) - 1), 0, positions)
}

onnx_rule("index", function(self, indices) indexed(self, indices))

# libtorch drops the leading ones of a value that has too many dimensions.
fitted_to <- function(x, rank) without_axes(x, seq_len(max(rank_of(x) - rank, 0L)) - 1)

onnx_rule("index_put", function(self, indices, values, accumulate) {
  positions <- indexed(element_positions(self), indices)
  with_elements(
    self, positions, fitted_to(values, rank_of(positions)), if (accumulate) "add" else "none"
  )
})

scatter_reductions <- c(
  none = "none", add = "add", sum = "add", multiply = "mul", prod = "mul", amax = "max",
  amin = "min"
)

scattered_like_torch <- function(x, axis, index, source, reduce) {
  if (!reduce %in% names(scatter_reductions)) cannot_export("with `reduce = \"", reduce, "\"`")
  if (is_onnx_value(source)) {
    for (each in axes_of(index)) {
      insist(
        size_along(index, each) <= size_along(source, each),
        "`scatter` needs a value for each position"
      )
      source <- narrowed(source, each, 0, size_along(index, each))
    }
  }
  scattered(x, axis, refusing_negatives(index), source, scatter_reductions[[reduce]])
}

onnx_rule("scatter", free = "value", function(self, dim, index, src = value, value = NULL,
                                              reduce = "none") {
  scattered_like_torch(self, dim, index, src, reduce)
})

onnx_rule("scatter_add", function(self, dim, index, src) {
  scattered_like_torch(self, dim, index, src, "add")
})

onnx_rule("scatter_reduce", function(self, dim, index, src, reduce, include_self) {
  if (!include_self) {
    # Any one of an element's updates changes no maximum or minimum.
    neutral <- switch(reduce, sum = 0, prod = 1, src)
    self <- scattered_like_torch(self, dim, index, neutral, "none")
  }
  scattered_like_torch(self, dim, index, src, reduce)
})

# `x` with `updates` in the slices that `index` names.
with_slices <- function(x, axis, index, updates, reduction = "none") {
  index <- laid_along(cast_to(index, "int64"), x, axis)
  scattered(x, axis, expanded(index, with_size(x$shape, axis, 1)), updates, reduction)
}

onnx_rule("index_fill", free = "value", function(self, dim, index, value) {
  with_slices(self, dim, index, value)
})

onnx_rule("index_copy", function(self, dim, index, source) {
  with_slices(self, dim, refusing_negatives(index), source)
})

onnx_rule("index_add", function(self, dim, index, source, alpha) {
  with_slices(self, dim, refusing_negatives(index), scaled_by(source, alpha), "add")
})

onnx_rule("embedding_bag", function(weight, indices, offsets, mode, per_sample_weights,
                                    include_last_offset, padding_idx = NULL) {
  bags <- size_along(offsets, 0) - include_last_offset
  total <- size_along(indices, 0)
  # Each row's bag is the number of bags that have begun, less 1.
  starts <- refusing_negatives(narrowed(offsets, 0, 0, bags))
  beginnings <- with_slices(filled(list(total + 1), 0, "int64"), 0, starts, 1, "add")
  bag <- narrowed(running_sum(beginnings, 0), 0, 0, total) - 1
  # What no bag should count goes to one more.
  if (!is.null(padding_idx)) bag <- chosen(indices == padding_idx, bags, bag)
  rows <- gathered(weight, 0, refusing_negatives(indices))
  if (!is.null(per_sample_weights)) rows <- rows * with_axis(per_sample_weights, 1)
  by_bag <- function(start, width, updates, reduction) {
    room <- filled(list(bags + 1, width), start, weight$dtype)
    narrowed(with_slices(room, 0, bag, updates, reduction), 0, 0, bags)
  }
  width <- size_along(weight, 1)
  counts <- by_bag(0, 1, 1, "add")
  list(switch(bag_modes[[mode + 1]],
    sum = by_bag(0, width, rows, "add"),
    mean = by_bag(0, width, rows, "add") / greater(counts, 1),
    max = chosen(counts == 0, 0, by_bag(-Inf, width, rows, "max"))
  ))
})
