# Views, and operators that work in place. ONNX has neither.
#
# A tensor that shares another's memory remembers the `source` node that made it from its `parent`.
# The first of such a family is its `root`. A write to any member gives the root a new value, and
# the others are made anew from that when they are next read. The examples are never changed, as a
# constant may hold one.

tensor_item <- function(example, form) {
  list2env(list(example = example, form = form, version = 0L), parent = emptyenv())
}

# A weight, a buffer or a tensor from outside the model.
state_item <- function(tensor, name = NULL) {
  item <- tensor_item(tensor$detach(), constant_value(tensor$detach(), name))
  item$state <- if (is.null(name)) "a tensor from outside the model" else paste0("`", name, "`")
  item
}

root_item <- function(item) item$root %||% item

memory_of <- function(tensor) {
  if (!is_undefined_tensor(tensor) && is_dense_tensor(tensor)) tensor_fact(tensor, "storage_id")
}

read_state <- function(item) {
  item$is_read <- TRUE
  item
}

# One that the model only keeps, to show it later, does no harm.
check_assignment <- function(item) {
  if (isTRUE(item$is_read)) note_obstacle(paste("An assignment to", item$state), "state")
}

link_views <- function(results, node, inputs) {
  tensors <- Filter(is_tensor_item, leaf_items(inputs))
  leaves <- leaf_items(results)
  if (node$kind %in% reshaping_kinds && !has_certain_strides(tensors[[1L]])) {
    link_twins(leaves[[1L]], root_item(tensors[[1L]]))
    return(results)
  }
  for (position in which(vapply(leaves, is_tensor_item, NA))) {
    item <- leaves[[position]]
    memory <- memory_of(item$example)
    shares_it <- function(x) {
      !is.null(x) && !is.null(memory) && identical(memory_of(x$example), memory)
    }
    parent <- Find(shares_it, c(tensors[position], tensors))
    if (is.null(parent)) next
    list2env(envir = item, list(
      parent = parent, root = root_item(parent), version = root_item(parent)$version,
      is_whole = identical(item$form$id, parent$form$id),
      source = view_source(node, inputs, position)
    ))
  }
  results
}

view_source <- function(node, inputs, position) {
  if (node$kind != "aten::unbind") {
    return(list(node = node, inputs = inputs, position = position))
  }
  # So that making one piece anew does not make them all.
  node$kind <- "aten::select"
  node$parameters <- c("self", "dim", "index")
  node$types <- "Tensor"
  list(node = node, inputs = c(inputs, list(constant_item(position - 1L, "int"))), position = 1L)
}

# ---- Views by chance ----

# These give a view if the strides allow it, and else a copy. Where that may depend on a free size,
# the two are *twins*: after a write to one, the other cannot be read.
reshaping_kinds <- paste0("aten::", c("reshape", "reshape_as", "flatten", "ravel", "contiguous"))

has_certain_strides <- function(item) {
  is_fixed <- function(x) !any(vapply(x$form$shape, is_free_number, NA))
  stays_contiguous <- function(x) {
    if (is.null(x$parent)) {
      # A size of 1 hides the order of the dimensions.
      return(x$example$is_contiguous() && !1 %in% onnx_graph$example_sizes)
    }
    keeps_order <- x$is_whole || x$source$node$kind %in% c(reshaping_kinds, "aten::view")
    keeps_order && stays_contiguous(x$parent)
  }
  is_fixed(item) && is_fixed(root_item(item)) || stays_contiguous(item)
}

link_twins <- function(a, b) {
  a$twins <- c(a$twins, b)
  b$twins <- c(b$twins, a)
}

doubt_twins <- function(item, written) {
  for (twin in item$twins) {
    if (identical(twin, written) || isTRUE(twin$is_doubtful)) next
    twin$is_doubtful <- TRUE
    doubt_twins(twin, written)
  }
}

check_certain <- function(items) {
  for (item in Filter(is_tensor_item, leaf_items(items))) {
    if (isTRUE(root_item(item)$is_doubtful)) {
      note_obstacle("A change in place that reaches a reshaped tensor only at some sizes", "copy")
    }
  }
}

# ---- Writing ----

# What the view `item` is of another `parent`.
view_of <- function(item, parent) {
  if (item$is_whole) {
    return(parent)
  }
  swapped <- function(x) {
    if (identical(x, item$parent)) {
      parent
    } else if (!is_tensor_item(x) && !is.null(x$items)) {
      list(items = lapply(x$items, swapped))
    } else {
      x
    }
  }
  results <- operator_items(item$source$node, lapply(item$source$inputs, swapped))
  leaf_items(results)[[item$source$position]]
}

view_of_root <- function(item, root) {
  if (is.null(item$parent)) root else view_of(item, view_of_root(item$parent, root))
}

set_contents <- function(item, example, form) {
  list2env(list(example = example, form = form, version = root_item(item)$version), item)
}

current_item <- function(item) {
  if (item$version != root_item(item)$version) {
    fresh <- view_of(item, current_item(item$parent))
    set_contents(item, fresh$example, fresh$form)
  }
  item
}

# Gives the item that `node` has changed.
write_to_item <- function(node, inputs) {
  target <- current_item(inputs[[1L]])
  if (node$kind %in% geometry_writes) {
    return(with_new_geometry(node, inputs))
  }
  root <- root_item(target)
  arguments <- lapply(inputs, part_of_item, "form")
  examples <- lapply(inputs, part_of_item, "example")
  copy <- constant_item(aten("clone", root$example))
  examples[[1L]] <- view_of_root(target, copy)$example
  written <- constant_item(run_node(node, examples)[[1L]])
  if (!is_folded(node, arguments)) give_forms(list(written), node, arguments)
  is_change <- !identical(written$form$id, target$form$id)
  if (is_change) note_write(root)
  form <- if (!is_change) {
    root$form
  } else if (is_constant_form(list(root$form, written$form))) {
    copy$form
  } else {
    written_root(root, target, written$form)
  }
  root$version <- root$version + 1L
  set_contents(root, copy$example, form)
  set_contents(target, written$example, written$form)
}

note_write <- function(root) {
  if (!is.null(root$state)) note_obstacle(paste("A change to", root$state), "state")
  doubt_twins(root, root)
}

# The same views, of a tensor that holds each element's position, show which elements have changed.
written_root <- function(root, target, form) {
  layout <- aten("empty_like", root$example, dtype = "int64")
  numbering <- tensor_item(layout, element_positions(root$form))
  positions <- view_of_root(target, numbering)$form
  if (identical(positions$id, numbering$form$id)) {
    form
  } else {
    with_elements(root$form, positions, form)
  }
}

geometry_writes <- paste0("aten::", c("squeeze_", "unsqueeze_", "transpose_", "t_", "detach_"))

# The trace refers to the result from here on, so that may be a new view.
with_new_geometry <- function(node, inputs) {
  node$kind <- sub("_$", "", node$kind)
  node$overload <- NULL
  link_views(operator_items(node, inputs), node, inputs)[[1L]]
}
