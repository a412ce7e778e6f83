# The table from libtorch's operators to ONNX's. The files R/onnx-rules-*.R fill it.

onnx_rules <- new.env(parent = emptyenv())

# `rule` takes the operator's arguments by their names in its schema, and has a default for any that
# some overload lacks. It serves the form that works in place too. It may also take:
#   dtype    the dtype in which to compute the first result
#   result   that result for the example
#   count    the length of a result that is a list
#
# A tensor comes as a value, and a list of ints as a vector. The arguments named in `free` may hold
# numbers that differ between calls, and their lists stay lists. Others are fixed at the example's.
onnx_rule <- function(names, rule, free = character()) {
  for (name in names) onnx_rules[[name]] <- structure(rule, free = free)
}

# They say how a result is stored or differentiated, and not what it is.
unread_arguments <- c(
  "dtype", "layout", "device", "pin_memory", "memory_format", "non_blocking", "copy", "implicit",
  "cudnn_enabled", "cudnn_enable", "sparse", "sparse_grad", "scale_grad_by_freq", "half_to_float"
)

onnx_rule_name <- function(node) sub("([^_])_$", "\\1", sub("^(aten|prim)::", "", node$kind))

apply_onnx_rule <- function(node, arguments, results) {
  name <- onnx_rule_name(node)
  leaves <- leaf_items(results)
  tensors <- Filter(is_tensor_item, leaves)
  values <- Filter(is_onnx_value, c(arguments, unlist(Filter(is_plain_list, arguments), FALSE)))
  if (length(tensors) + length(values) == 0L) {
    return(do.call(number_rules[[name]] %||% cannot_export("on sizes"), arguments))
  }
  rule <- onnx_rules[[name]] %||% cannot_export(if (node$is_random) "as it draws random numbers")
  names(arguments) <- unlist(node$parameters)
  wanted <- names(formals(rule))
  for (unread in setdiff(names(arguments), c(wanted, unread_arguments))) {
    if (!is.null(arguments[[unread]])) cannot_export("with the argument `", unread, "`")
  }
  arguments <- arguments[intersect(names(arguments), wanted)]
  for (each in setdiff(names(arguments), attr(rule, "free"))) {
    subject <- paste0("The `", each, "` of `", name, "`")
    arguments[each] <- list(fixed_argument(arguments[[each]], subject))
  }
  if ("dtype" %in% wanted) arguments$dtype <- working_dtype(tensors[[1L]]$form$dtype)
  if ("result" %in% wanted) arguments$result <- leaves[[1L]]$form
  if ("count" %in% wanted) arguments$count <- length(leaves)
  keeping_batch(name, values, do.call(rule, arguments))
}

is_plain_list <- function(x) is.list(x) && !is.object(x)

fixed_argument <- function(x, subject) {
  if (!is_plain_list(x)) {
    return(fixed_number(x, subject))
  }
  x <- lapply(x, fixed_number, subject)
  if (length(x) > 0L && !all(vapply(x, is.numeric, NA))) x else as.double(unlist(x))
}

# `$squeeze()` drops a free dimension whenever its size is 1, and the file cannot. That is harmless
# as long as only these follow it, which give the same values either way.
rank_blind_operators <- c(
  "relu", "sigmoid", "tanh", "exp", "log", "softplus", "gelu", "silu", "abs", "neg", "sqrt", "add",
  "sub", "rsub", "mul", "div", "pow", "clamp", "round", "gt", "ge", "lt", "le", "to", "detach",
  "clone", "contiguous", "dropout", "linear", "result_type"
)

keeping_batch <- function(name, values, result) {
  squeezed <- Filter(function(x) !is.null(x$unsqueezed), values)
  others <- Filter(function(x) is.null(x$unsqueezed) && rank_of(x) > 0L, values)
  keeps_features <- function(x) name == "linear" && rank_of(x) > length(x$unsqueezed)
  is_blind <- name %in% rank_blind_operators && length(squeezed) == 1L &&
    (length(others) == 0L || keeps_features(squeezed[[1L]]))
  for (x in if (!is_blind) squeezed) {
    for (size in x$unsqueezed) assume(size != 1, "What `squeeze` drops (name the dimension)")
  }
  if (is_blind && is_onnx_value(result)) result$unsqueezed <- squeezed[[1L]]$unsqueezed
  result
}
