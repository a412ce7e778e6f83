# The ONNX graph that is being built. See Note [Exporting to ONNX] in R/onnx-translate.R.

# One export runs at a time, so the rules need not pass the graph along.
onnx_graph <- new.env(parent = emptyenv())

local_onnx_graph <- function(frame = parent.frame()) {
  restore_on_exit(rm(list = names(onnx_graph), envir = onnx_graph), frame)
  list2env(envir = onnx_graph, list(
    count = 0L, scope = "", nodes = list(), constants = new.env(), known = utils::hashtab(),
    atoms = new.env(), conditions = list(), obstacles = list()
  ))
}

new_onnx_id <- function() {
  onnx_graph$count <- onnx_graph$count + 1L
  paste0("v", onnx_graph$count)
}

# Computes `value` only at the first use of `key`.
once_in_graph <- function(key, value) {
  utils::gethash(onnx_graph$known, key) %||% utils::sethash(onnx_graph$known, key, value)
}

# For a rule to give up. The reason follows the operator's name in the message.
cannot_export <- function(...) {
  stop(errorCondition(paste0(...), class = "torch_onnx_obstacle"))
}

# TensorProto's codes.
onnx_dtypes <- c(
  float32 = 1, uint8 = 2, int8 = 3, int16 = 5, int32 = 6, int64 = 7, bool = 9, float16 = 10,
  float64 = 11, bfloat16 = 16
)

is_float_name <- function(dtype) grepl("float", dtype, fixed = TRUE)

# libtorch computes 16-bit floats in float32, and rounds only the result.
working_dtype <- function(dtype) if (dtype %in% c("float16", "bfloat16")) "float32" else dtype

widened <- function(x) cast_to(x, working_dtype(x$dtype))

# Why no ONNX value can stand for the tensor, or NULL.
onnx_misfit <- function(tensor) {
  if (!is_dense_tensor(tensor)) {
    tensor_kind(tensor)
  } else if (is_meta_tensor(tensor)) {
    "a meta tensor"
  } else if (!dtype_name(tensor$dtype) %in% names(onnx_dtypes)) {
    paste("a tensor of dtype", dtype_name(tensor$dtype))
  }
}

# A tensor of the graph. `shape` is a list of numbers, as in R/onnx-numbers.R.
onnx_value <- function(dtype, shape, ..., id = new_onnx_id()) {
  structure(
    list(id = id, dtype = dtype, shape = as.list(shape), ...),
    class = c("onnx_value", "onnx_term")
  )
}

is_onnx_value <- function(x) inherits(x, "onnx_value")

rank_of <- function(x) length(x$shape)

# Only the constants that a node uses reach the file.
constant_value <- function(tensor, label = NULL) {
  is_shaped <- is_dense_tensor(tensor)
  shape <- if (is_shaped) as.double(tensor$shape)
  onnx_value(dtype_name(tensor$dtype), shape, tensor = tensor, label = label)
}

literal_value <- function(values, dtype, shape = length(values)) {
  once_in_graph(list(values, dtype, shape), {
    tensor <- torch_tensor(values, dtype = dtype, device = "cpu")
    constant_value(aten("reshape", tensor, as.double(shape)))
  })
}

input_id <- function(x) {
  if (is.null(x)) {
    return("")
  }
  if (!is.null(x$tensor) && is.null(onnx_graph$constants[[x$id]])) {
    misfit <- onnx_misfit(x$tensor)
    if (!is.null(misfit)) cannot_export("on ", misfit)
    onnx_graph$constants[[x$id]] <- x
  }
  x$id
}

# Gives the ids of the node's `count` outputs. An input may be NULL.
add_onnx_node <- function(op, inputs, attributes = list(), count = 1L) {
  inputs <- unname(vapply(inputs, input_id, ""))
  once_in_graph(list(op, inputs, attributes, count), {
    outputs <- vapply(seq_len(count), function(i) new_onnx_id(), "")
    append_to(onnx_graph, "nodes", list(
      op = op, inputs = inputs, outputs = outputs, attributes = attributes, scope = onnx_graph$scope
    ))
    outputs
  })
}

# ONNX Runtime has kernels for only some of the dtypes that ONNX allows. Each operator that is not
# listed here takes all of them.
onnx_kernel_dtypes <- local({
  having <- function(dtypes, ...) stats::setNames(rep(list(dtypes), ...length()), c(...))
  singles <- c("float16", "float32")
  floats <- c(singles, "float64")
  c(
    having(
      singles, "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "AveragePool", "Col2Im", "Conv",
      "ConvTranspose", "Cos", "Cosh", "Elu", "Erf", "GridSample", "GRU",
      "HardSigmoid", "LeakyRelu", "LSTM", "Resize", "RNN", "Sinh", "Tan"
    ),
    having(
      floats, "BatchNormalization", "Ceil", "Exp", "Floor", "Gemm", "IsNaN", "LayerNormalization",
      "Log", "LogSoftmax", "MaxPool", "Reciprocal", "ReduceMean", "Relu", "Round", "Sigmoid", "Sin",
      "Softmax", "Sqrt", "Tanh", "Sign"
    ),
    having(
      c(floats, "int32", "int64"), "Abs", "Add", "ArgMax", "ArgMin", "Clip", "Div", "Einsum",
      "Equal", "Less", "LessOrEqual", "MatMul", "Max", "Min", "Mod", "Mul", "Neg", "Pad", "Pow",
      "ReduceMax", "ReduceMin", "Sub", "Tile", "Expand", "TopK", "Where"
    ),
    having(
      c("float32", "float64", "int32", "int64"), "CumSum", "Range", "ReduceProd", "ReduceSum",
      "ScatterElements"
    )
  )
})

kernel_dtype <- function(op, dtype) {
  allowed <- onnx_kernel_dtypes[[op]] %||% dtype
  wider <- c(if (!is_float_name(dtype)) c(if (dtype != "int64") "int32", "float64"), "float32")
  intersect(c(dtype, wider), allowed)[[1L]]
}

# Adds a node with the attributes in `...`, and gives its results. Each has a shape in `shapes`, and
# a dtype in `gives`, where NA is that of the inputs at the positions `typed`.
emit_several <- function(op, inputs, shapes, ..., typed = seq_along(inputs), gives = NA) {
  dtype <- inputs[[typed[[1L]]]]$dtype
  working <- kernel_dtype(op, dtype)
  inputs[typed] <- lapply(inputs[typed], function(x) if (!is.null(x)) cast_to(x, working))
  ids <- add_onnx_node(op, inputs, list(...), length(shapes))
  unname(Map(ids, shapes, gives, f = function(id, shape, given) {
    value <- onnx_value(if (is.na(given)) working else given, shape, id = id)
    if (is.na(given)) cast_to(value, dtype) else value
  }))
}

emit <- function(op, inputs, shape, ...) emit_several(op, inputs, list(shape), ...)[[1L]]

cast_to <- function(x, dtype) {
  if (x$dtype == dtype) {
    return(x)
  }
  if (!dtype %in% names(onnx_dtypes)) cannot_export("with the dtype ", dtype)
  onnx_value(dtype, x$shape, id = add_onnx_node("Cast", list(x), list(to = onnx_dtypes[[dtype]])))
}

# The nodes and constants that `outputs` need.
needed_parts <- function(outputs) {
  needed <- list2env(stats::setNames(as.list(outputs), outputs))
  nodes <- onnx_graph$nodes
  is_needed <- logical(length(nodes))
  for (i in rev(seq_along(nodes))) {
    is_needed[[i]] <- any(vapply(nodes[[i]]$outputs, exists, NA, needed, inherits = FALSE))
    if (is_needed[[i]]) for (id in setdiff(nodes[[i]]$inputs, "")) needed[[id]] <- id
  }
  used <- unique(unlist(lapply(nodes[is_needed], `[[`, "inputs")))
  constants <- mget(intersect(used, names(onnx_graph$constants)), onnx_graph$constants)
  list(nodes = nodes[is_needed], constants = constants)
}
