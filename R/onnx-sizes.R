# The sizes that the user has declared free.

# Gives the `dims` of each input as a named vector, each name's `sizes` in the example, and the
# `least` and the `most` that it may be.
free_sizes <- function(inputs, batch_dim, free, min_sizes, max_sizes) {
  dims <- declared_dims(inputs, free)
  if (!is.null(batch_dim)) dims <- with_batch_dims(inputs, dims, batch_dim)
  all <- sizes_of_dims(inputs, dims)
  sizes <- all[!duplicated(names(all))]
  for (name in names(all)[all != sizes[names(all)]]) {
    value_error(
      "`free` gives the name `", name, "` to dimensions whose sizes differ in `example`: ",
      toString(unique(all[names(all) == name])), ". Give a list, with other names for each input."
    )
  }
  for (name in names(sizes)[sizes == 0]) {
    value_error("The free size `", name, "` is 0 in `example`. Make it at least 1.")
  }
  list(
    dims = dims, sizes = sizes,
    least = size_limits(sizes, min_sizes, "min_sizes", `<=`, 1),
    most = size_limits(sizes, max_sizes, "max_sizes", `>=`, Inf)
  )
}

sizes_of_dims <- function(inputs, dims) {
  sizes <- Map(function(x, own) stats::setNames(as.double(x$shape[own]), names(own)), inputs, dims)
  unlist(unname(sizes))
}

check_named_sizes <- function(x, arg, example) {
  if (!is.null(x) && (!is.numeric(x) || !rlang::is_named(x))) {
    wrong_type(x, arg, paste0("a vector of numbers with names, such as `", example, "`"))
  }
  if (!is.null(x)) check_integers(pmin(x, 2^53), min = 1, arg)
  x
}

declared_dims <- function(inputs, free) {
  ranks <- vapply(inputs, function(x) x$ndim, 0L)
  if (is.list(free) && !all(rlang::names2(free) %in% names(inputs))) {
    value_error(
      "A list for `free` must be named by the inputs, which are ", toString(quoted(names(inputs))),
      ". For all inputs, give a vector such as `c(length = 2)`."
    )
  }
  lapply(stats::setNames(nm = names(inputs)), function(name) {
    dims <- check_named_sizes(if (is.list(free)) free[[name]] else free, "free", "c(length = 2)")
    rank <- if (is.list(free)) ranks[[name]] else max(ranks)
    if (any(dims > rank)) {
      index_error("`free` names dimension ", max(dims), ", but `example` has only ", rank, ".")
    }
    if (anyDuplicated(dims) > 0L) value_error("`free` gives two names to one dimension. Keep one.")
    dims[dims <= ranks[[name]]]
  })
}

# What `free` says of an input's batch, or of that dimension, comes first.
with_batch_dims <- function(inputs, dims, batch_dim) {
  check_whole_number(batch_dim, min = 1, max = max(vapply(inputs, function(x) x$ndim, 0L), 1L))
  declared <- sizes_of_dims(inputs, dims)
  batch <- declared[names(declared) == "batch"]
  for (i in seq_along(inputs)) {
    size <- inputs[[i]]$shape[batch_dim]
    if (is.na(size) || batch_dim %in% dims[[i]] || "batch" %in% names(dims[[i]])) next
    batch <- c(batch, size)
    if (size == batch[[1L]]) dims[[i]] <- c(batch = batch_dim, dims[[i]])
  }
  dims
}

size_limits <- function(sizes, limits, arg, allows, default) {
  check_named_sizes(limits, arg, "c(batch = 128)")
  if (!all(names(limits) %in% names(sizes)) || anyDuplicated(names(limits)) > 0L) {
    value_error(
      "`", arg, "` must name each free size at most once. The free sizes are: ",
      if (length(sizes) == 0L) "none" else toString(names(sizes)), "."
    )
  }
  for (name in names(limits)[!allows(limits, sizes[names(limits)])]) {
    value_error(
      "`", arg, "` limits `", name, "` to ", limits[[name]], ", but it is ", sizes[[name]],
      " in `example`. Use an example within the limit."
    )
  }
  replace(sizes * 0 + default, names(limits), limits)
}

# The graph's inputs. The file checks that the sizes of one name agree, and keep to its limits.
input_values <- function(inputs, free) {
  onnx_graph$example_sizes <- free$sizes
  Map(inputs, free$dims, f = function(x, dims) {
    value <- onnx_value(dtype_name(x$dtype), as.double(x$shape))
    value$shape[dims] <- Map(names(dims), dims - 1, f = function(name, axis) {
      free_size(name, size_value(value, axis), free$least[[name]], free$most[[name]])
    })
    value
  })
}

free_size <- function(name, value, low, high) {
  size <- new_atom(
    "free", list(), "int", name = name, value = value, low = low, high = high, key = name
  )
  given <- number_in(value, "int")
  if (sole_atom(size)$value$id != value$id) {
    insist(given == size, paste0("`", name, "` must be the same in all inputs"))
  } else {
    if (low > 1) insist(given >= low, sprintf("`%s` must be at least %.0f", name, low))
    if (high < Inf) insist(given <= high, sprintf("`%s` must be at most %.0f", name, high))
  }
  size
}

# A trial is left out if it is so many times the example, and has that many elements.
trial_limits <- c(times = 8, elements = 2^20)

# The example at other sizes, by repeating its slices. NULL if that would be too large to try.
resized_inputs <- function(inputs, free, sizes) {
  growth <- vapply(free$dims, function(dims) prod(sizes[names(dims)] / free$sizes[names(dims)]), 0)
  elements <- growth * vapply(inputs, function(x) as.double(x$numel()), 0)
  if (any(growth > trial_limits[["times"]] & elements > trial_limits[["elements"]])) {
    return(NULL)
  }
  Map(inputs, free$dims, f = function(x, dims) {
    for (i in seq_along(dims)) {
      positions <- rep_len(seq_len(x$shape[[dims[[i]]]]), sizes[[names(dims)[[i]]]])
      x <- torch_index_select(x, dims[[i]], torch_tensor(positions, device = x$device))
    }
    x
  })
}
