# Constraints that differ along a dimension. One of kind "cat" has `lengths`, and cuts a tensor into
# pieces. One of kind "stack" takes slices, which lack that dimension.

check_each <- function(items, check, arg = deparse(substitute(items))) {
  if (!is.list(items) || is.object(items) || length(items) == 0L) {
    wrong_type(items, arg, "a list with at least one item")
  }
  for (i in seq_along(items)) check(items[[i]], paste0(arg, "[[", i, "]]"))
  unname(items)
}

piece_lengths <- function(lengths, count) {
  lengths <- if (is.null(lengths)) rep(1L, count) else as_distribution_shape(lengths, "lengths")
  if (length(lengths) != count) {
    wrong_value(lengths, "lengths", paste(count, "sizes, one for each piece"))
  }
  lengths
}

event_dims_of <- function(constraints) vapply(constraints, function(x) x$event_dim, 0L)

joined_constraint <- function(cseq, dim, lengths) {
  if (check_whole_number(dim, -64, 64) == 0) {
    index_error("`dim` counts from 1, or back from -1, so it cannot be 0.")
  }
  event_dim <- max(event_dims_of(cseq))
  is_stack <- is.null(lengths)
  joined <- new_constraint(
    if (is_stack) "stack" else "cat",
    cseq = cseq, dim = as.integer(dim),
    event_dim = event_dim + (is_stack && dim < 0 && -dim <= event_dim),
    is_discrete = any(vapply(cseq, function(x) x$is_discrete, NA))
  )
  joined[["lengths"]] <- lengths
  joined
}

# Where the dimension of `joined` is in `shape`, counted from 1.
joining_position <- function(joined, shape) {
  position <- if (joined$dim > 0L) joined$dim else length(shape) + joined$dim + 1L
  size <- sum(joined$lengths %||% length(joined$cseq))
  if (position < 1L || position > length(shape) || shape[[position]] != size) {
    value_error(
      "The tensor must have size ", size, " along `dim`, which is ", joined$dim,
      ", but its shape is ", sizes_text(shape), "."
    )
  }
  if (joined$dim > 0L && position > length(shape) - joined$event_dim) {
    value_error("`dim` is a dimension of the event, so count it from the end, as in `dim = -1`.")
  }
  position
}

pieces_of <- function(joined, x) {
  dim <- joining_position(joined, x$shape) - 1L
  switch(joined$kind,
    cat = aten("split_with_sizes", x, joined$lengths, dim),
    stack = aten("unbind.int", x, dim)
  )
}

# The reverse, for pieces that were made from those of a tensor of `shape`.
join_pieces <- function(joined, pieces, shape) {
  aten(joined$kind, pieces, joining_position(joined, shape) - 1L)
}

# From results with one element for each event of each piece, one for each event of the whole.
# `reduce(x, count)` merges the last dimensions of one result, and `combine(a, b)` two results.
join_results <- function(joined, results, shape, reduce, combine) {
  own <- event_dims_of(joined$cseq)
  results <- Map(reduce, results, max(own) - own)
  is_in_event <- joining_position(joined, shape) > length(shape) - joined$event_dim
  if (is_in_event) Reduce(combine, results) else join_pieces(joined, results, shape)
}
