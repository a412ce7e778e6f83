# The methods that give a tensor another dtype, device or layout.

tensor_method("to", function(dtype = NULL, device = NULL, other = NULL, non_blocking = FALSE,
                             copy = FALSE, memory_format = NULL) {
  converted_tensor(self, dtype, device, other, non_blocking, copy, memory_format)
})

converted_tensor <- function(x, dtype = NULL, device = NULL, other = NULL, non_blocking = FALSE,
                             copy = FALSE, memory_format = NULL) {
  if (inherits(dtype, "torch_tensor")) {
    other <- dtype
    dtype <- NULL
  } else if (is.null(device) && names_a_device(dtype)) {
    device <- dtype
    dtype <- NULL
  }
  if (!is.null(other)) {
    check_tensor(other)
    dtype <- dtype %||% other$dtype
    device <- device %||% other$device
  }
  if (identical(device, "auto")) device <- best_device()
  # R could read the result of a copy to the CPU before it has arrived.
  if (isTRUE(non_blocking) && tensor_fact(x, "is_cuda")) non_blocking <- FALSE
  aten("to.dtype_layout", x, dtype, NULL, device, NULL, non_blocking, copy, memory_format)
}

# tabnet predicts with `$to(device = "auto")`, having put its model here.
best_device <- function() {
  if (cuda_is_available()) "cuda" else if (backends_mps_is_available()) "mps" else "cpu"
}

names_a_device <- function(x) {
  inherits(x, "torch_device") ||
    is.character(x) && length(x) == 1L &&
      any(startsWith(x, c("cpu", "cuda", "mps", "meta", "xpu")), na.rm = TRUE)
}

tensor_method("cpu", function(memory_format = torch_preserve_format()) {
  converted_tensor(self, device = "cpu", memory_format = memory_format)
})

tensor_method("cuda", function(device = NULL, non_blocking = FALSE,
                               memory_format = torch_preserve_format()) {
  device <- if (is.numeric(device)) torch_device("cuda", device) else as_device(device %||% "cuda")
  if (device$type != "cuda") value_error("`device` must be a CUDA device. Use `$to()` for others.")
  converted_tensor(self, NULL, device, non_blocking = non_blocking, memory_format = memory_format)
})

tensor_method("bool", function(memory_format = torch_preserve_format()) {
  converted_tensor(self, dtype = "bool", memory_format = memory_format)
})
tensor_method("half", function() aten("to.dtype", self, "float16"))
tensor_method("float", function() aten("to.dtype", self, "float32"))
tensor_method("double", function() aten("to.dtype", self, "float64"))
tensor_method("bfloat16", function() aten("to.dtype", self, "bfloat16"))
tensor_method("cfloat", function() aten("to.dtype", self, "complex64"))
tensor_method("cdouble", function() aten("to.dtype", self, "complex128"))
tensor_method("long", function() aten("to.dtype", self, "int64"))
tensor_method("int", function() aten("to.dtype", self, "int32"))
tensor_method("short", function() aten("to.dtype", self, "int16"))
tensor_method("char", function() aten("to.dtype", self, "int8"))
tensor_method("byte", function() aten("to.dtype", self, "uint8"))

tensor_method("type", function(dtype = NULL, non_blocking = FALSE) {
  if (is.null(dtype)) {
    return(python_type_name(self))
  }
  if (!is.character(dtype) || !startsWith(check_string(dtype), "torch.")) {
    return(converted_tensor(self, as_dtype(dtype), non_blocking = non_blocking))
  }
  pattern <- "^torch\\.(cuda\\.|mps\\.|meta\\.)?(\\w+)Tensor$"
  parts <- regmatches(dtype, regexec(pattern, dtype))[[1L]]
  known <- match(parts[3L], dtype_labels)
  if (is.na(known)) wrong_value(dtype, "dtype", "a dtype or a name like \"torch.FloatTensor\"")
  place <- if (nzchar(parts[[2L]])) sub(".", "", parts[[2L]], fixed = TRUE) else "cpu"
  device <- if (place != self$device$type) place
  converted_tensor(self, names(dtype_labels)[[known]], device, non_blocking = non_blocking)
})

python_type_name <- function(x) {
  words <- c("torch", if (!x$is_cpu) x$device$type, if (x$is_sparse()) "sparse")
  paste0(paste0(words, ".", collapse = ""), as.character(x$dtype), "Tensor")
}

tensor_method("to_sparse_coo", function() aten("to_sparse.default", self))

tensor_method("contiguous", function(memory_format = torch_contiguous_format()) {
  aten("contiguous", self, memory_format)
})
