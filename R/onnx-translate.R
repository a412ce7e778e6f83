# Note [Exporting to ONNX]
#
# The model is traced as for TorchScript. Each node of the trace is then run once more, on the
# example, and becomes an *item*: that result, and its `form` in the ONNX graph. The form is a value
# (R/onnx-graph.R) for a tensor, and a number (R/onnx-numbers.R) for a size. A list has `items`.
#
# A node whose inputs are all constant is a constant itself, so whatever is computed from weights
# alone needs no rule. Any other gets its form from its rule (R/onnx-rules.R). The rule's shape must
# be the example's. A tensor's item may change, as ONNX's values cannot: see R/onnx-writes.R.
#
# Sizes are formulas, so most of the trace's guards are seen to hold for all sizes. The others
# become conditions: see R/onnx-conditions.R. A node that has no form is noted as an obstacle, and
# the walk goes on with a placeholder, so that one error can list them all.

# Gives the items of the trace's results. `state` has the tensors that it reads, by name.
translate_trace <- function(program, inputs, state) {
  attributes <- Map(state_item, state, names(state))
  block <- script_property(program, NULL, "nodes", "forward")
  uses <- lapply(block$nodes, values_used_by)
  onnx_graph$used <- c(unlist(uses), block$outputs)
  inputs <- c(list(attributes), inputs)
  results <- translate_block(block, inputs, new.env(), last_uses(block, uses))[[1L]]$items
  check_certain(results)
  results
}

translate_block <- function(block, inputs, items, finished = NULL) {
  list2env(stats::setNames(inputs, unlist(block$inputs)), items)
  for (i in seq_along(block$nodes)) {
    node <- block$nodes[[i]]
    if (nzchar(node$scope)) onnx_graph$scope <- node$scope
    results <- translate_node(node, unname(mget(as.character(node$inputs), items)), items)
    for (j in seq_along(node$outputs)) items[[node$outputs[[j]]]] <- results[[j]]
    rm(list = as.character(finished[[i]]), envir = items)
  }
  unname(mget(as.character(block$outputs), items))
}

values_used_by <- function(node) {
  inner <- lapply(
    node$blocks, function(block) c(lapply(block$nodes, values_used_by), block$outputs)
  )
  as.character(unlist(c(node$inputs, inner)))
}

# For each node, the values that no later one needs. Their examples can then be freed.
last_uses <- function(block, uses) {
  ids <- unlist(uses)
  own <- unlist(lapply(block$nodes, `[[`, "outputs"))
  is_last <- !duplicated(ids, fromLast = TRUE) & ids %in% setdiff(own, block$outputs)
  users <- factor(rep(seq_along(uses), lengths(uses)), seq_along(uses))
  split(ids[is_last], users[is_last])
}

translate_node <- function(node, inputs, items) {
  switch(node$kind,
    "prim::Constant" = if (is_torch_tensor(node$value)) {
      list(state_item(node$value))
    } else {
      list(constant_item(node$value, node$types))
    },
    "prim::GetAttr" = list(read_state(inputs[[1L]][[node$value]])),
    "prim::SetAttr" = check_assignment(inputs[[1L]][[node$value]]),
    "prim::ListConstruct" = ,
    "prim::TupleConstruct" = list(list(items = inputs)),
    "prim::ListUnpack" = ,
    "prim::TupleUnpack" = inputs[[1L]]$items,
    "prim::TupleIndex" = ,
    "aten::__getitem__" = list(item_at(inputs[[1L]], inputs[[2L]])),
    "prim::unchecked_cast" = inputs,
    "prim::Uninitialized" = list(list()),
    "prim::If" = translate_branch(node, inputs[[1L]], items),
    "prim::Loop" = translate_loop(node, inputs, items),
    translate_operator(node, inputs)
  )
}

# ---- Items ----

is_tensor_item <- function(item) is.environment(item)

constant_item <- function(example, type) {
  if (is_torch_tensor(example)) {
    tensor_item(example, if (!is_undefined_tensor(example)) constant_value(example))
  } else if (startsWith(type, "List[") || is.list(example)) {
    type <- sub("^List\\[(.*)\\]$", "\\1", type)
    list(items = lapply(seq_along(example), function(i) constant_item(example[[i]], type)))
  } else {
    # As a double, a large int would pass for a float. One test of libtorch's gives an int.
    if (type == "int" && is.double(example)) example <- bit64::as.integer64(example)
    if (type == "bool") example <- as.logical(example)
    list(example = example, form = if (is.numeric(example)) as_plain_double(example) else example)
  }
}

# The end of a slice may be the largest int64.
as_plain_double <- function(x) suppressWarnings(as.double(x))

item_at <- function(list, position) {
  if (is_tensor_item(list) || is.null(list$items)) refuse_script_code("aten::__getitem__")
  require_example(position, "A position in a list")
  list$items[[position$example %% length(list$items) + 1L]]
}

part_of_item <- function(item, part) {
  if (is_tensor_item(item)) {
    current_item(item)[[part]]
  } else if (is.null(item$items)) {
    item[[part]]
  } else {
    lapply(item$items, part_of_item, part)
  }
}

leaf_items <- function(items) {
  leaves <- lapply(items, function(item) {
    if (is_tensor_item(item) || is.null(item$items)) list(item) else leaf_items(item$items)
  })
  unlist(leaves, recursive = FALSE)
}

is_constant_form <- function(form) {
  if (is_onnx_value(form)) {
    !is.null(form$tensor)
  } else {
    !is_free_number(form) && (!is.list(form) || all(vapply(form, is_constant_form, NA)))
  }
}

# ---- Operators ----

translate_operator <- function(node, inputs) {
  is_written <- as.logical(unlist(node$written))
  is_plain <- !is.null(node$overload) && length(node$parameters) == length(inputs)
  if (!is_plain || any(is_written[-1L]) || any(is_written) && !is_tensor_item(inputs[[1L]])) {
    refuse_script_code(node$kind)
  }
  if (!node$kind %in% c("aten::size", "aten::dim", "aten::numel")) check_certain(inputs)
  if (any(is_written)) {
    return(list(write_to_item(node, inputs)))
  }
  link_views(operator_items(node, inputs), node, inputs)
}

run_node <- function(node, examples) {
  result <- .Call(ffi_script_operator, paste(c(node$kind, node$overload), collapse = "."), examples)
  if (length(node$outputs) == 1L) list(result) else result
}

operator_items <- function(node, inputs) {
  examples <- run_node(node, lapply(inputs, part_of_item, "example"))
  results <- Map(constant_item, examples, unlist(node$types))
  arguments <- lapply(inputs, part_of_item, "form")
  if (!is_folded(node, arguments)) {
    return(give_forms(results, node, arguments))
  }
  # What a loop computes again from the same weights is stored once.
  tensors <- Filter(is_tensor_item, leaf_items(results))
  for (i in seq_along(tensors)) {
    key <- list(node$kind, node$overload, form_key(arguments), tensors[[i]]$form$dtype, i)
    tensors[[i]]$form <- once_in_graph(key, tensors[[i]]$form)
  }
  results
}

is_folded <- function(node, arguments) !node$is_random && is_constant_form(arguments)

form_key <- function(form) {
  if (is_onnx_value(form)) form$id else if (is.list(form)) lapply(form, form_key) else form
}

# The `results` are constants so far.
give_forms <- function(results, node, arguments) {
  tryCatch(
    {
      forms <- apply_onnx_rule(node, arguments, results)
      if (length(results) == 1L) forms <- list(forms)
      if (length(forms) < length(results)) forms <- c(forms, unused_results(node, length(forms)))
      Map(with_form, results, forms)
    },
    error = function(error) {
      if (inherits(error, c("torch_memory_error", "torch_device_error"))) stop(error)
      reason <- conditionMessage(error)
      if (!inherits(error, "torch_onnx_obstacle")) {
        reason <- paste0("with these arguments (", reason, ")")
      }
      note_obstacle(trimws(paste0("`", sub("^aten::", "", node$kind), "` ", reason)))
      for (item in Filter(is_tensor_item, leaf_items(results))) {
        item$form <- onnx_value(item$form$dtype, item$form$shape)
      }
      results
    }
  )
}

# A rule may leave out the last results, such as the positions of a pool's maxima.
unused_results <- function(node, count) {
  if (any(node$outputs[-seq_len(count)] %in% onnx_graph$used)) cannot_export("with all its results")
  vector("list", length(node$outputs) - count)
}

with_form <- function(item, form) {
  if (is.null(form)) {
    return(item)
  }
  if (is_tensor_item(item)) {
    if (!is.null(item$form)) item$form <- checked_form(form, item$example)
  } else if (is.null(item$items)) {
    item$form <- form
  } else {
    item$items <- Map(with_form, item$items, form)
  }
  item
}

checked_form <- function(form, example) {
  misfit <- onnx_misfit(example)
  if (!is.null(misfit)) cannot_export("on ", misfit)
  sizes <- vapply(form$shape, number_at, 0, onnx_graph$example_sizes)
  if (length(sizes) != example$ndim || any(sizes != example$shape, na.rm = TRUE)) {
    cannot_export("with a result of shape ", sizes_text(example$shape))
  }
  cast_to(form, dtype_name(example$dtype))
}

# ---- Branches and loops ----

# The file goes the way that the example went. A guard of the trace is such a branch.
translate_branch <- function(node, condition, items) {
  texts <- unlist(Filter(is.character, lapply(node$blocks[[2L]]$nodes, `[[`, "value")))
  pattern <- "^The trace froze (.*), as R code depended on it.*"
  guarded <- sub(pattern, "\\1", grep(pattern, texts, value = TRUE))
  require_example(condition, c(capitalized(guarded), "A branch of TorchScript code")[[1L]])
  translate_block(node$blocks[[2L - condition$example]], list(), items)
}

translate_loop <- function(node, inputs, items) {
  subject <- "A loop of TorchScript code"
  require_example(inputs[[1L]], subject)
  carried <- inputs[-1L]
  turn <- 0L
  while (turn < inputs[[1L]]$example && require_example(carried[[1L]], subject)) {
    carried <- translate_block(
      node$blocks[[1L]], c(list(constant_item(turn, "int")), carried[-1L]), items
    )
    turn <- turn + 1L
  }
  carried[-1L]
}

require_example <- function(item, subject) {
  example <- item$example
  holds <- if (!is.logical(example)) {
    item$form == as_plain_double(example)
  } else if (example) {
    item$form
  } else {
    !item$form
  }
  assume(holds, subject)
  example
}

# The walk cannot go on without the node's results.
refuse_script_code <- function(kind) {
  note_obstacle(paste0("`", sub("^aten::", "", kind), "` in this form"))
  stop_for_obstacles()
}
