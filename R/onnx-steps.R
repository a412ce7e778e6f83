# The steps that rules are made of. Each adds its nodes, and works out the result's shape. An axis
# counts from 0, and from the end if it is negative.

axis_of <- function(x, dim, rank = rank_of(x)) {
  if (rank == 0L) cannot_export("along a tensor with no dimensions")
  as.double(dim %% rank)
}

axes_of <- function(x) seq_along(x$shape) - 1

size_along <- function(x, axis) x$shape[[axis_of(x, axis) + 1]]

with_size <- function(shape, axis, size) replace(shape, axis %% length(shape) + 1, list(size))

element_count <- function(x) number_product(x$shape)

has_shape <- function(x, shape) {
  rank_of(x) == length(shape) && all(unlist(Map(is_same_number, x$shape, shape)))
}

with_shape <- function(x, shape) {
  shape <- as.list(shape)
  if (has_shape(x, shape)) {
    return(x)
  }
  # With one free size left to the runtime, the target is a constant.
  is_free <- vapply(shape, is_free_number, NA)
  is_implied <- sum(is_free) == 1L && all(unlist(shape[!is_free]) > 0)
  target <- if (is_implied) replace(shape, is_free, list(-1)) else shape
  emit("Reshape", list(x, numbers_value(target)), shape, allowzero = 1 - is_implied, typed = 1L)
}

flattened <- function(x, first = 0, last = -1) {
  if (rank_of(x) == 0L) {
    return(with_axis(x, 0))
  }
  inner <- seq(axis_of(x, first), axis_of(x, last)) + 1
  merged <- list(number_product(x$shape[inner]))
  with_shape(x, append(x$shape[-inner], merged, inner[[1L]] - 1))
}

with_axis <- function(x, axis) {
  axis <- axis_of(x, axis, rank_of(x) + 1L)
  emit("Unsqueeze", list(x, numbers_value(axis)), append(x$shape, list(1), axis), typed = 1L)
}

without_axes <- function(x, axes) {
  if (length(axes) == 0L) {
    return(x)
  }
  axes <- axis_of(x, axes)
  emit("Squeeze", list(x, numbers_value(axes)), x$shape[-(axes + 1)], typed = 1L)
}

# A vector that lies along `axis` of `x`, for broadcasting.
laid_along <- function(vector, x, axis) {
  with_shape(
    vector, c(list(element_count(vector)), rep(list(1), rank_of(x) - axis_of(x, axis) - 1))
  )
}

permuted <- function(x, axes) {
  axes <- if (length(axes) > 0L) axis_of(x, axes)
  if (is.unsorted(axes)) emit("Transpose", list(x), x$shape[axes + 1], perm = axes) else x
}

swapped_axes <- function(x, first = -2, second = -1) {
  if (rank_of(x) < 2L) {
    return(x)
  }
  pair <- axis_of(x, c(first, second))
  permuted(x, replace(axes_of(x), pair + 1, rev(pair)))
}

expanded <- function(x, shape) {
  shape <- common_sizes(x$shape, as.list(shape))
  if (has_shape(x, shape)) x else emit("Expand", list(x, numbers_value(shape)), shape, typed = 1L)
}

filled <- function(shape, value, dtype) expanded(onnx_operand(value, dtype), shape)

# 0, 1 and so on.
counting <- function(count, dtype = "int64") {
  cast_to(emit("Range", lapply(list(0, count, 1), onnx_operand, "int64"), list(count)), dtype)
}

joined <- function(values, axis) {
  first <- values[[1L]]
  if (length(values) == 1L) {
    return(first)
  }
  # The other sizes must agree, so any that is fixed stands for all.
  shape <- lapply(axes_of(first), function(each) {
    sizes <- lapply(values, size_along, each)
    Find(Negate(is_free_number), sizes) %||% sizes[[1L]]
  })
  shape <- with_size(shape, axis, Reduce(`+`, lapply(values, size_along, axis)))
  emit("Concat", values, shape, axis = axis_of(first, axis))
}

stacked <- function(values, axis) joined(lapply(values, with_axis, axis), axis)

beyond_any_size <- 2^62

# A position as Python's slices take it: from the end if it is negative, and cut to the size.
clamped_position <- function(position, size) {
  if (isTRUE(position >= .Machine$integer.max)) {
    size
  } else if (isTRUE(position < 0)) {
    greater(position + size, 0)
  } else {
    lesser(greater(position + (position < 0) * size, 0), size)
  }
}

# `count` is the result's size, if the caller knows it better.
sliced <- function(x, axis, start = 0, end = beyond_any_size, step = 1, count = NULL) {
  size <- size_along(x, axis)
  span <- greater(clamped_position(end, size) - clamped_position(start, size), 0)
  count <- count %||% ((span + step - 1) %/% step)
  if (isTRUE(start == 0) && is_same_number(count, size)) {
    return(x)
  }
  cut <- function(position) {
    if (is_free_number(position)) position else min(position, beyond_any_size)
  }
  limits <- lapply(list(cut(start), cut(end), axis_of(x, axis), step), function(each) {
    numbers_value(list(each))
  })
  emit("Slice", c(list(x), limits), with_size(x$shape, axis, count), typed = 1L)
}

# The caller knows that it fits.
narrowed <- function(x, axis, start, count) sliced(x, axis, start, start + count, count = count)

pieces <- function(x, axis, sizes) {
  starts <- Reduce(`+`, sizes, 0, accumulate = TRUE)
  Map(function(start, size) narrowed(x, axis, start, size), starts[seq_along(sizes)], sizes)
}

reversed <- function(x, axis) {
  limits <- lapply(c(-1, -beyond_any_size, axis_of(x, axis), -1), numbers_value)
  emit("Slice", c(list(x), limits), x$shape, typed = 1L)
}

# `positions` is a value or a number. Its dimensions take the place of `axis`.
gathered <- function(x, axis, positions) {
  axis <- axis_of(x, axis)
  positions <- onnx_operand(positions, "int64")
  shape <- append(x$shape[-(axis + 1)], positions$shape, axis)
  emit("Gather", list(x, positions), shape, axis = axis, typed = 1L)
}

# ONNX counts a negative position from the end. Where R refuses one, as it does the 0 that became
# -1, the file must fail too.
refusing_negatives <- function(positions) {
  positions <- cast_to(positions, "int64")
  chosen(positions < 0, beyond_any_size, positions)
}

scattered <- function(x, axis, positions, updates, reduction = "none") {
  updates <- expanded(onnx_operand(updates, x$dtype), positions$shape)
  emit(
    "ScatterElements", list(x, cast_to(positions, "int64"), updates), x$shape,
    axis = axis_of(x, axis), reduction = reduction, typed = c(1L, 3L)
  )
}

# `x` with `updates` at `positions`, which count through all its elements.
with_elements <- function(x, positions, updates, reduction = "none") {
  updates <- flattened(expanded(onnx_operand(updates, x$dtype), positions$shape))
  with_shape(scattered(flattened(x), 0, flattened(positions), updates, reduction), x$shape)
}

element_positions <- function(x) with_shape(counting(element_count(x)), x$shape)

# No `axes` stands for all.
reduced <- function(op, x, axes = NULL, keepdim = FALSE) {
  if (rank_of(x) == 0L) {
    return(x)
  }
  axes <- if (length(axes) == 0L) axes_of(x) else axis_of(x, axes)
  shape <- if (keepdim) replace(x$shape, axes + 1, list(1)) else x$shape[-(axes + 1)]
  emit(op, list(x, numbers_value(axes)), shape, keepdims = as.double(keepdim), typed = 1L)
}

summed <- function(x, ...) reduced("ReduceSum", x, ...)

reduced_count <- function(x, axes) {
  is_whole <- length(axes) == 0L || rank_of(x) == 0L
  number_product(if (is_whole) x$shape else x$shape[axis_of(x, axes) + 1])
}

averaged <- function(x, axes = NULL, keepdim = FALSE) {
  chosen(reduced_count(x, axes) == 0, NaN, reduced("ReduceMean", x, axes, keepdim))
}

running_sum <- function(x, axis) {
  emit("CumSum", list(x, onnx_operand(axis_of(x, axis))), x$shape, typed = 1L)
}

# `before` and `after` have a number for each of the `axes`.
padded_with <- function(x, before, after, value = 0,
                        axes = utils::tail(axes_of(x), length(before))) {
  amounts <- c(as.list(before), as.list(after))
  if (all(vapply(amounts, is_same_number, NA, 0))) {
    return(x)
  }
  shape <- x$shape
  shape[axes + 1] <- Map(function(size, a, b) size + a + b, shape[axes + 1], before, after)
  # Without the axes, ONNX Runtime merges zeros into a max pool's padding, which is not zeros.
  inputs <- list(x, numbers_value(amounts), onnx_operand(value, x$dtype), numbers_value(axes))
  emit("Pad", inputs, shape, typed = c(1L, 3L))
}

multiplied <- function(a, b) {
  # ONNX Runtime's optimizer goes wrong on a transposed matrix times a vector.
  if (rank_of(b) == 1L) {
    return(without_axes(multiplied(a, with_axis(b, 1)), -1))
  }
  batch <- common_sizes(utils::head(a$shape, -2L), utils::head(b$shape, -2L))
  rows <- if (rank_of(a) > 1L) a$shape[rank_of(a) - 1L]
  product <- emit("MatMul", list(a, b), c(batch, rows, b$shape[rank_of(b)]))
  # It also leaves a sum of no terms unset.
  chosen(size_along(a, -1) == 0, 0, product)
}

# Some kernels of ONNX Runtime end the process if one of these `axes` is empty.
never_empty <- function(x, axes) {
  padded_with(x, 0 * axes, lapply(x$shape[axes + 1], function(size) (size == 0) + 0), axes = axes)
}

cut_to <- function(x, shape) {
  Reduce(function(x, axis) narrowed(x, axis, 0, shape[[axis + 1]]), axes_of(x), x)
}

# The coordinates of each element that is not 0, as the columns of a matrix.
nonzero_columns <- function(x) {
  found <- emit("NonZero", list(cast_to(x, "bool")), list(rank_of(x), 0), gives = "int64")
  with_read_size(found, 1)
}

# Runs `step` on `x` with a batch dimension, which an input of `dims` spatial dimensions may lack.
with_batch <- function(x, dims, step) {
  if (rank_of(x) == dims + 2L) {
    return(step(x))
  }
  result <- step(with_axis(x, 0))
  if (is_onnx_value(result)) without_axes(result, 0) else lapply(result, without_axes, 0)
}
