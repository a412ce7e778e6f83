# The sizes that the user has declared free.

# Gives the `dims` of each input as a named vector, and each name's size in the example, and
# the `least` and the `most` that it may be.
free_sizes <- function(inputs, batch_dim, free, min_sizes, max_sizes) {
  if (!is.null(batch_dim)) check_whole_number(batch_dim, min = 1)
  dims <- declared_dims(inputs, free)
  batch <- NULL
  for (i in if (!is.null(batch_dim)) seq_along(inputs)) {
    if ("batch" %in% names(dims[[i]])) batch <- batch %||% inputs[[i]]$shape[[dims[[i]][["batch"]]]]
  }
  for (i in if (!is.null(batch_dim)) seq_along(inputs)) {
    shape <- inputs[[i]]$shape
    if (length(shape) < batch_dim || batch_dim %in% dims[[i]] || "batch" %in% names(dims[[i]])) next
    batch <- batch %||% shape[[batch_dim]]
    if (shape[[batch_dim]] == batch) dims[[i]] <- c(batch = batch_dim, dims[[i]])
  }
  all <- unlist(unname(Map(function(x, own) stats::setNames(as.double(x$shape[own]), names(own)), inputs, dims)))
  sizes <- all[!duplicated(names(all))]
  for (name in names(all)[all != sizes[names(all)]]) {
    value_error(
      "`free` gives the name `", name, "` to dimensions whose sizes differ in `example`: ",
      toString(unique(all[names(all) == name])), ". Give a list, with other names for each input."
    )
  }
  for (name in names(sizes)[sizes == 0]) value_error("The free size `", name, "` is 0 in `example`. Give it at least 1.")
  list(dims = dims, sizes = sizes, least = size_limits(sizes, min_sizes, "min_sizes", `<=`, 1), most = size_limits(sizes, max_sizes, "max_sizes", `>=`, Inf))
}

check_named_sizes <- function(x, arg, example) {
  if (!is.null(x) && (!is.numeric(x) || !rlang::is_named(x))) {
    wrong_type(x, arg, paste0("a vector of numbers with names, such as `", example, "`"))
  }
  if (!is.null(x)) check_integers(x, min = 1, arg)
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
    if (any(dims > rank)) index_error("`free` names dimension ", max(dims), ", but `example` has only ", rank, ".")
    if (anyDuplicated(dims) > 0L) value_error("`free` gives two names to one dimension. Keep one.")
    dims[dims <= ranks[[name]]]
  })
}

size_limits <- function(sizes, limits, arg, allows, default) {
  limits <- check_named_sizes(if (is.list(limits)) unlist(limits) else limits, arg, "c(batch = 128)")
  for (name in names(limits)) {
    if (!name %in% names(sizes)) {
      value_error("`", arg, "` names `", name, "`, which is not free. The free sizes are: ", toString(names(sizes) %||% "none"), ".")
    }
    if (!allows(limits[[name]], sizes[[name]])) {
      value_error("`", arg, "` limits `", name, "` to ", limits[[name]], ", but it is ", sizes[[name]], " in `example`. Use an example within the limit.")
    }
  }
  replace(sizes * 0 + default, names(limits), limits)
}

# The graph's inputs. The file checks that the sizes of one name agree, and keep to its limits.
input_values <- function(inputs, free) {
  onnx_graph$example_sizes <- free$sizes
  Map(inputs, free$dims, f = function(x, dims) {
    value <- onnx_value(dtype_name(x$dtype), as.double(x$shape))
    for (i in seq_along(dims)) {
      name <- names(dims)[[i]]
      own <- size_value(value, dims[[i]] - 1)
      low <- free$least[[name]]
      high <- free$most[[name]]
      size <- new_atom("free", list(), "int", name = name, value = own, low = low, high = high, key = name)
      given <- number_in(own, "int", low = 1)
      if (sole_atom(size)$value$id != own$id) {
        insist(given == size, paste0("`", name, "` must be the same in all inputs"))
      } else {
        insist(given >= low, sprintf("`%s` must be at least %.0f", name, low))
        if (is.finite(high)) insist(given <= high, sprintf("`%s` must be at most %.0f", name, high))
      }
      value$shape[[dims[[i]]]] <- size
    }
    value
  })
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
    x$clone()
  })
}
