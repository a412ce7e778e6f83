#' @rdname torch_tensor
#' @export
torch_tensor <- function(data, dtype = NULL, device = NULL, requires_grad = FALSE,
                         pin_memory = FALSE) {
  x <- if (is_torch_tensor(data)) {
    aten("detach", data)$to(dtype = dtype, device = device, copy = TRUE)
  } else if (is.list(data) && is.data.frame(data)) {
    data_frame_tensor(data, dtype, device)
  } else if (tracer$is_on) {
    traced_tensor(data, dtype, device)
  } else {
    .Call(ffi_tensor_new, data, dtype, device, FALSE, "data")
  }
  if (!missing(pin_memory) && check_flag(pin_memory)) x <- aten("pin_memory", x)
  if (!missing(requires_grad) && check_flag(requires_grad)) aten("requires_grad_", x) else x
}

# Column by column, as as.matrix() would round an integer64 and make text of a factor.
data_frame_tensor <- function(data, dtype, device) {
  kind <- number_kind(data, "data")
  dtype <- dtype %||% dtype_of_kind(kind)
  parts <- Map(function(column, label) {
    part <- if (is.data.frame(column)) {
      data_frame_tensor(column, dtype, "cpu")
    } else {
      .Call(ffi_tensor_new, column, dtype, "cpu", FALSE, label)
    }
    aten("reshape", reversed_dimensions(part), c(prod(dim(column)[-1L]), nrow(data)))
  }, unclass(data), paste0("data$", names(data)))
  no_columns <- torch_tensor(matrix(FALSE, 0L, nrow(data)), dtype)
  joined <- aten("cat", c(list(no_columns), unname(parts)), 0L)
  converted_tensor(aten("contiguous", aten("t", joined)), device = device)
}

#' @rdname torch_tensor
#' @export
torch_scalar_tensor <- function(value, dtype = NULL, device = NULL, requires_grad = FALSE) {
  if (length(value) != 1L) wrong_value(value, "value", "a single value")
  x <- if (is_torch_tensor(value)) {
    torch_tensor(value$reshape(integer()), dtype, device)
  } else {
    .Call(ffi_tensor_new, value, dtype, device, TRUE, "value")
  }
  aten("requires_grad_", x, requires_grad)
}

#' @rdname as_array
#' @export
as_array <- function(x) UseMethod("as_array")

#' @export
as_array.default <- function(x) as.array(x)

#' @export
as_array.torch_tensor <- function(x) {
  if (recorder$is_on) {
    recorder$read(x, as_array.torch_tensor)
  } else if (tracer$is_on) {
    traced_array(x)
  } else {
    .Call(ffi_tensor_to_array, x)
  }
}

# Called from C.
warn_of_rounded_uint64 <- function() {
  raise_warning(
    "This uint64 tensor has values of 2^63 or more, which R holds only as rounded doubles. ",
    "For their exact bits, use `buffer_from_torch_tensor()`."
  )
}

#' @export
as.array.torch_tensor <- function(x, ...) {
  if (is_r_itself(parent.frame())) refuse_to_lose_gradient(x, c("apply", "kronecker"))
  as_array(x)
}

#' @export
as.matrix.torch_tensor <- function(x, ...) {
  if (is_r_itself(parent.frame())) {
    refuse_to_lose_gradient(x, c("apply", "backsolve", "dist", "eigen", "mahalanobis", "svd"))
  }
  if (recorder$is_on) recorder$read(x, as.matrix) else as.matrix(as_array(x))
}

#' @export
as.double.torch_tensor <- function(x, ...) {
  if (is_r_itself(parent.frame())) refuse_to_lose_gradient(x, c("sd", "IQR"))
  if (recorder$is_on) recorder$read(x, as.double) else as.double(as_array(x))
}

#' @export
as.integer.torch_tensor <- function(x, ...) {
  if (recorder$is_on) recorder$read(x, as.integer) else as.integer(as_array(x))
}

#' @export
as.logical.torch_tensor <- function(x, ...) {
  # Its result takes the shape of this one.
  if (is_r_itself(parent.frame()) && x$ndim > 1L && !is.null(base_caller("ifelse"))) {
    return(as_array(x$bool()))
  }
  if (recorder$is_on) recorder$read(x, as.logical) else as.logical(as_array(x))
}

#' @export
as.complex.torch_tensor <- function(x, ...) {
  values <- as_array(x)
  as.complex(if (inherits(values, "integer64")) as.double(values) else values)
}

#' @exportS3Method bit64::as.integer64
as.integer64.torch_tensor <- function(x, ...) { # nolint: object_name_linter.
  values <- as_array(x)
  result <- bit64::as.integer64(if (is.raw(values)) as.integer(values) else values)
  dim(result) <- dim(values)
  result
}

#' @rdname buffer_from_torch_tensor
#' @export
buffer_from_torch_tensor <- function(tensor) .Call(ffi_tensor_to_bytes, tensor)

#' @rdname buffer_from_torch_tensor
#' @export
torch_tensor_from_buffer <- function(buffer, shape, dtype = "float") {
  if (is.numeric(buffer) || is.complex(buffer)) buffer <- vector_bytes(buffer, dtype)
  .Call(ffi_tensor_from_bytes, buffer, unlist(shape), dtype, "cpu")
}

# With another dtype than the vector's own, either its values or its bits could be meant.
vector_bytes <- function(buffer, dtype) {
  stored <- c(double = "float64", integer = "int32", complex = "complex128")[[typeof(buffer)]]
  if (inherits(buffer, "integer64")) stored <- "int64"
  if (as_dtype(dtype, "dtype") != as_dtype(stored, "dtype")) {
    type_error(
      "`buffer` holds ", stored, " values, but `dtype` is ", dtype_name(as_dtype(dtype, "dtype")),
      ". Give `dtype = \"", stored, "\"`, or convert the values with `torch_tensor()`."
    )
  }
  writeBin(as.vector(unclass(buffer)), raw())
}

no_room_for_vector <- function(length) {
  runtime_error(
    "Not enough memory for an R vector of ", format(length, big.mark = ","), " elements. ",
    "Convert a part of the tensor at a time.",
    class = "torch_memory_error"
  )
}

mark_integer64 <- function(bits) {
  loadNamespace("bit64")
  values <- structure(bits, class = "integer64")
  if (any(is.na(values))) {
    raise_warning(
      "The lowest int64 becomes NA, as the other values need `integer64`, which lacks it. ",
      "Clamp the tensor first, or convert it with `$to(dtype = torch_double())`.",
      class = "torch_lowest_integer_warning"
    )
  }
  values
}
