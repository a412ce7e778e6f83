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

# These make a copy unless the strides allow a view, which a size of 1 may do by chance.
chance_views <- paste0("aten::", c("reshape", "reshape_as", "flatten", "ravel", "contiguous"))

link_views <- function(results, node, inputs) {
  tensors <- Filter(is_tensor_item, leaf_items(inputs))
  leaves <- leaf_items(results)
  for (position in which(vapply(leaves, is_tensor_item, NA))) {
    item <- leaves[[position]]
    memory <- memory_of(item$example)
    parent <- Find(function(x) !is.null(memory) && identical(memory_of(x$example), memory), tensors)
    if (is.null(parent)) next
    root <- root_item(parent)
    root$has_chance_view <- isTRUE(root$has_chance_view) || node$kind %in% chance_views
    list2env(envir = item, list(
      parent = parent, root = root, version = root$version,
      is_whole = identical(item$form$id, parent$form$id),
      source = list(node = node, inputs = inputs, position = position)
    ))
  }
  results
}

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
  written <- give_forms(list(constant_item(run_node(node, examples)[[1L]])), node, arguments)[[1L]]
  is_change <- !identical(written$form$id, target$form$id)
  if (is_change) check_write(root)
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

check_write <- function(root) {
  if (!is.null(root$state)) {
    note_obstacle(paste0("A change to ", root$state, ", as a file has no state"))
  } else if (isTRUE(root$has_chance_view) && 1 %in% onnx_graph$example_sizes) {
    note_obstacle("A change in place to a reshaped tensor, unless each free size of `example` is over 1")
  }
}

# The same views, of a tensor that holds each element's position, show which elements have changed.
written_root <- function(root, target, form) {
  layout <- aten("empty_like", root$example, dtype = "int64")
  numbering <- tensor_item(layout, element_positions(root$form))
  positions <- view_of_root(target, numbering)$form
  if (identical(positions$id, numbering$form$id)) form else with_elements(root$form, positions, form)
}

geometry_writes <- paste0("aten::", c("squeeze_", "unsqueeze_", "transpose_", "t_", "detach_"))

# The trace refers to the result from here on, so that may be a new view.
with_new_geometry <- function(node, inputs) {
  node$kind <- sub("_$", "", node$kind)
  node$overload <- NULL
  link_views(operator_items(node, inputs), node, inputs)[[1L]]
}
