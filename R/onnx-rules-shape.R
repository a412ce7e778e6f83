# Rules for reshaping, joining, splitting and padding.

# `sizes` with its -1 worked out, so that they multiply to `total`.
completed_sizes <- function(sizes, total) {
  is_open <- vapply(sizes, is_same_number, NA, -1)
  for (size in sizes[!is_open]) assume(size != -1, "A size that is computed")
  if (any(is_open)) sizes[is_open] <- list(total %/% number_product(sizes[!is_open]))
  insist(number_product(sizes) == total, "A new shape must have as many elements as the old")
  sizes
}

viewed_as <- function(self, size) with_shape(self, completed_sizes(size, element_count(self)))

onnx_rule(c("view", "_unsafe_view"), viewed_as, free = "size")
onnx_rule("reshape", function(self, shape) viewed_as(self, shape), free = "shape")
onnx_rule(c("view_as", "reshape_as"), function(self, other) viewed_as(self, other$shape))

onnx_rule(c("flatten", "ravel"), function(self, start_dim = 0, end_dim = -1) {
  flattened(self, start_dim, end_dim)
})

onnx_rule("unflatten", free = "sizes", function(self, dim, sizes) {
  axis <- axis_of(self, dim)
  sizes <- completed_sizes(sizes, size_along(self, axis))
  with_shape(self, append(self$shape[-(axis + 1)], sizes, axis))
})

onnx_rule("unsqueeze", function(self, dim) with_axis(self, dim))

with_rank <- function(x, rank) with_shape(x, c(rep(list(1), max(rank - rank_of(x), 0L)), x$shape))

onnx_rule("atleast_1d", function(self) with_rank(self, 1L))
onnx_rule("atleast_2d", function(self) with_rank(self, 2L))

onnx_rule("squeeze", function(self, dim = axes_of(self)) {
  axes <- if (rank_of(self) > 0L) axis_of(self, dim)
  sizes <- self$shape[axes + 1]
  are_ones <- vapply(sizes, number_at, 0, onnx_graph$example_sizes) %in% 1
  for (size in sizes[are_ones]) {
    assume(size == 1, "What `squeeze` drops (name the dimension, or use a larger example)")
  }
  result <- without_axes(self, axes[are_ones])
  kept <- Filter(function(size) is_free_number(size != 1), sizes[!are_ones])
  if (length(kept) > 0L) result$unsqueezed <- kept
  result
})

onnx_rule("permute", function(self, dims) permuted(self, dims))
onnx_rule("transpose", function(self, dim0, dim1) swapped_axes(self, dim0, dim1))
onnx_rule(c("t", "mT"), function(self) swapped_axes(self))
onnx_rule("numpy_T", function(self) permuted(self, rev(axes_of(self))))

moved_axes <- function(self, source, destination) {
  axes <- rep(NA, rank_of(self))
  axes[axis_of(self, destination) + 1] <- axis_of(self, source)
  permuted(self, replace(axes, is.na(axes), setdiff(axes_of(self), axes)))
}

onnx_rule("movedim", moved_axes)

expanded_exactly <- function(x, sizes) {
  own <- c(rep(list(1), length(sizes) - rank_of(x)), x$shape)
  sizes <- Map(own, sizes, f = function(size, wanted) {
    if (is_same_number(wanted, -1)) return(size)
    assume(wanted != -1, "A size that is computed")
    insist(size == 1 | size == wanted, "Only a size of 1 can be expanded")
    wanted
  })
  replace(expanded(x, sizes), "shape", list(sizes))
}

onnx_rule(c("expand", "broadcast_to"), free = "size", function(self, size) {
  expanded_exactly(self, size)
})
onnx_rule("expand_as", function(self, other) expanded_exactly(self, other$shape))
onnx_rule("broadcast_tensors", function(tensors) {
  lapply(tensors, expanded, broadcast_sizes(tensors))
})

onnx_rule(c("repeat", "tile"), free = c("repeats", "dims"), function(self, repeats = dims,
                                                                     dims = NULL) {
  x <- with_rank(self, length(repeats))
  repeats <- c(rep(list(1), rank_of(x) - length(repeats)), repeats)
  emit("Tile", list(x, numbers_value(repeats)), Map(`*`, x$shape, repeats), typed = 1L)
})

repeated_each <- function(x, axis, times) {
  axis <- axis_of(x, axis)
  copies <- expanded(with_axis(x, axis + 1), append(x$shape, list(times), axis + 1))
  flattened(copies, axis, axis + 1)
}

onnx_rule("repeat_interleave", free = "repeats", function(repeats, self = NULL, dim = NULL) {
  if (is.null(self)) self <- counting(element_count(repeats))
  if (is.null(dim)) self <- flattened(self)
  axis <- dim %||% 0
  if (!is_onnx_value(repeats)) {
    return(repeated_each(self, axis, repeats))
  }
  repeats <- expanded(cast_to(flattened(repeats), "int64"), list(size_along(self, axis)))
  total <- if (is.null(repeats$tensor)) {
    number_in(summed(repeats), "int", low = 0)
  } else {
    repeats$tensor$sum()$item()
  }
  has_ended <- running_sum(repeats, 0) <= with_axis(counting(total), 1)
  gathered(self, axis, summed(cast_to(has_ended, "int64"), 1))
})

onnx_rule("cat", function(tensors, dim, dtype) {
  # libtorch passes over an empty vector, whatever the others' shape.
  kept <- Filter(function(x) !has_shape(x, list(0)), tensors)
  joined(lapply(kept, cast_to, dtype), dim)
})

onnx_rule("stack", function(tensors, dim, dtype) stacked(lapply(tensors, cast_to, dtype), dim))

onnx_rule("vstack", function(tensors, dtype) {
  joined(lapply(lapply(tensors, cast_to, dtype), with_rank, 2L), 0)
})

onnx_rule("hstack", function(tensors, dtype) {
  joined(lapply(lapply(tensors, cast_to, dtype), with_rank, 1L), rank_of(tensors[[1L]]) > 1L)
})

onnx_rule("column_stack", function(tensors, dtype) {
  columns <- function(x) if (rank_of(x) > 1L) x else with_axis(flattened(x), 1)
  joined(lapply(lapply(tensors, cast_to, dtype), columns), 1)
})

# `count` pieces of `size`, but for the last.
even_pieces <- function(x, axis, size, count, name) {
  total <- size_along(x, axis)
  assume(
    (total + size - 1) %/% size == count, paste0("The number of tensors that `", name, "` gives")
  )
  pieces(x, axis, c(rep(list(size), count - 1L), list(total - (count - 1) * size)))
}

sized_pieces <- function(x, axis, sizes) {
  insist(Reduce(`+`, sizes) == size_along(x, axis), "The sizes of a split must add up to the whole")
  for (size in sizes) insist(size >= 0, "The sizes of a split cannot be negative")
  pieces(x, axis, sizes)
}

onnx_rule(c("chunk", "unsafe_chunk"), free = "chunks", function(self, chunks, dim, count) {
  even_pieces(self, dim, (size_along(self, dim) + chunks - 1) %/% chunks, count, "chunk")
})

onnx_rule("split", free = "split_size", function(self, split_size, dim, count) {
  if (is_plain_list(split_size)) {
    sized_pieces(self, dim, split_size)
  } else {
    even_pieces(self, dim, split_size, count, "split")
  }
})

onnx_rule("split_with_sizes", free = "split_sizes", function(self, split_sizes, dim) {
  sized_pieces(self, dim, split_sizes)
})

onnx_rule("tensor_split", free = "indices", function(self, dim, sections = NULL, indices = NULL) {
  size <- size_along(self, dim)
  if (is.null(sections)) {
    return(Map(sliced, list(self), dim, c(0, indices), c(indices, beyond_any_size)))
  }
  pieces(self, dim, lapply(seq_len(sections), function(i) (size + sections - i) %/% sections))
})

onnx_rule("unbind", function(self, dim, count) {
  assume(size_along(self, dim) == count, "The number of tensors that `unbind` gives")
  lapply(seq_len(count) - 1, function(position) gathered(self, dim, position))
})

onnx_rule("flip", function(self, dims) Reduce(reversed, dims, self))
onnx_rule("flipud", function(self) reversed(self, 0))
onnx_rule("fliplr", function(self) reversed(self, 1))

onnx_rule("roll", free = "shifts", function(self, shifts, dims) {
  x <- if (length(dims) == 0L) flattened(self) else self
  for (i in seq_along(shifts)) {
    axis <- c(dims, 0)[[i]]
    size <- size_along(x, axis)
    x <- gathered(x, axis, (counting(size) - shifts[[i]]) %% greater(size, 1))
  }
  with_shape(x, self$shape)
})

onnx_rule("unfold", free = c("size", "step"), function(self, dimension, size, step) {
  axis <- axis_of(self, dimension)
  insist(size <= size_along(self, axis), "`unfold` needs room for one window")
  starts <- counting((size_along(self, axis) - size) %/% step + 1) * step
  windows <- gathered(self, axis, with_axis(starts, 1) + counting(size))
  permuted(windows, c(axes_of(windows)[-(axis + 2)], axis + 1))
})

diagonal_elements <- function(self, offset, dim1, dim2) {
  pair <- axis_of(self, c(dim1, dim2))
  x <- permuted(self, c(setdiff(axes_of(self), pair), pair))
  first <- c(max(-offset, 0), max(offset, 0))
  columns <- size_along(x, -1)
  count <- greater(lesser(size_along(x, -2) - first[[1L]], columns - first[[2L]]), 0)
  start <- first[[1L]] * columns + first[[2L]]
  gathered(flattened(x, -2), -1, counting(count) * (columns + 1) + start)
}

onnx_rule("diagonal", diagonal_elements)

padded_by_mode <- function(self, pad, mode = "constant", value = NULL) {
  before <- rev(pad[c(TRUE, FALSE)])
  after <- rev(pad[c(FALSE, TRUE)])
  if (mode == "constant") {
    return(padded_with(self, before, after, value %||% 0))
  }
  for (i in seq_along(before)) {
    axis <- i - 1 - length(before)
    if (mode == "circular") {
      # It crops before it wraps.
      self <- padded_with(
        self, list(lesser(before[[i]], 0)), list(lesser(after[[i]], 0)), axes = axis_of(self, axis)
      )
      before[[i]] <- greater(before[[i]], 0)
      after[[i]] <- greater(after[[i]], 0)
    }
    size <- size_along(self, axis)
    if (mode != "replicate") {
      widest <- size - (mode == "reflect")
      insist(before[[i]] <= widest & after[[i]] <= widest, "The padding is too wide for the input")
    }
    positions <- counting(size + before[[i]] + after[[i]]) - before[[i]]
    self <- gathered(self, axis, switch(mode,
      replicate = clamped(positions, 0, size - 1),
      reflect = (size - 1) - abs((size - 1) - abs(positions)),
      circular = positions %% size
    ))
  }
  self
}

onnx_rule(c("pad", "constant_pad_nd"), padded_by_mode, free = c("pad", "value"))

# Splits the last dimensions into `sizes`, orders those by `axes` and merges them into `merged`.
rearranged <- function(x, sizes, axes, merged) {
  outer <- utils::head(x$shape, -length(merged))
  parts <- viewed_as(x, c(outer, sizes))
  with_shape(permuted(parts, c(seq_along(outer) - 1, axes + length(outer))), c(outer, merged))
}

onnx_rule("pixel_shuffle", function(self, upscale_factor) {
  by <- upscale_factor
  size <- utils::tail(self$shape, 3L)
  channels <- size[[1L]] %/% by^2
  rearranged(
    self, c(list(channels, by, by), size[2:3]), c(0, 3, 1, 4, 2),
    list(channels, size[[2L]] * by, size[[3L]] * by)
  )
})

onnx_rule("pixel_unshuffle", function(self, downscale_factor) {
  by <- downscale_factor
  channels <- size_along(self, -3)
  size <- lapply(utils::tail(self$shape, 2L), `%/%`, by)
  rearranged(
    self, list(channels, size[[1L]], by, size[[2L]], by), c(0, 2, 4, 1, 3),
    c(list(channels * by^2), size)
  )
})

onnx_rule("channel_shuffle", function(self, groups) {
  others <- self$shape[-(1:2)]
  sizes <- c(list(groups, size_along(self, 1) %/% groups), others)
  rearranged(self, sizes, c(1, 0, seq_along(others) + 1), self$shape[-1L])
})
