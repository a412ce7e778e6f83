# Moving a module's tensors to another device or dtype.

# `$to()` takes a dtype first, but a device or a tensor there can mean only one thing.
conversion_target <- function(dtype, device, tensor) {
  if (is_torch_tensor(dtype) && is.null(tensor)) {
    return(conversion_target(NULL, device, dtype))
  }
  if (names_a_device(dtype) && is.null(device)) {
    return(conversion_target(NULL, dtype, tensor))
  }
  if (!is.null(tensor)) {
    check_tensor(tensor)
    dtype <- dtype %||% tensor$dtype
    device <- device %||% tensor$device
  }
  list(
    dtype = if (!is.null(dtype)) as_module_dtype(dtype),
    device = if (!is.null(device)) as_device(device, "device")
  )
}

is_differentiable_dtype <- function(dtype) grepl("float|complex", dtype_name(dtype))

as_module_dtype <- function(dtype, arg = "dtype") {
  dtype <- as_dtype(dtype, arg)
  if (!dtype$is_floating_point) {
    value_error(
      "`", arg, "` must be a floating-point type such as `torch_float()`, not ", dtype_name(dtype),
      ": a module's parameters need gradients."
    )
  }
  dtype
}

as_cuda_target <- function(device) {
  if (is.null(device) || is.numeric(device)) {
    torch_device("cuda", device)
  } else {
    as_device(device, "device")
  }
}

convert_module <- function(object, dtype = NULL, device = NULL, non_blocking = FALSE, copy = FALSE,
                           memory_format = NULL) {
  check_flag(non_blocking)
  check_flag(copy)
  convert <- function(x) {
    cast <- if (x$dtype$is_floating_point) dtype
    # The channels-last formats are defined for images and volumes only.
    layout <- if (!is.null(memory_format) && x$ndim %in% 4:5) memory_format
    x$to(
      dtype = cast, device = device, non_blocking = non_blocking, copy = copy,
      memory_format = layout
    )
  }
  .subset2(object, ".apply")(once_per_tensor(convert))
  invisible(as_callable(object))
}

# Wraps `fn` so that tied tensors get one result, and so stay tied.
once_per_tensor <- function(fn) {
  seen <- new.env(parent = emptyenv())
  function(x) {
    address <- tensor_address(x)
    # Holding `x` keeps its address from being given to another tensor.
    if (is.null(seen[[address]])) assign(address, list(x, fn(x)), envir = seen)
    seen[[address]][[2L]]
  }
}

convert_own_tensors <- function(private, fn) {
  if (length(private$parameters_) + length(private$buffers_) == 0L) {
    return(NULL)
  }
  with_no_grad({
    private$parameters_ <- lapply(private$parameters_, convert_parameter, fn)
    private$buffers_ <- lapply(private$buffers_, function(buffer) {
      take_role(converted(buffer, fn), buffer)
    })
  })
}

converted <- function(x, fn) {
  result <- fn(x)
  if (!is_torch_tensor(result)) type_error("`fn` must return a tensor, not ", describe(result), ".")
  result
}

# Optimizers hold a parameter's R object, so its data is swapped in place. libtorch cannot do that
# to or from the meta device.
convert_parameter <- function(parameter, fn) {
  data <- converted(parameter, fn)
  if (is_same_object(data, parameter)) {
    return(parameter)
  }
  grad <- if (parameter$is_leaf) parameter$grad
  has_grad <- !is.null(grad) && !is_undefined_tensor(grad)
  if (is_meta_tensor(data) == is_meta_tensor(parameter)) {
    if (has_grad) grad$set_data(converted(grad, fn))
    parameter$set_data(data)
    return(parameter)
  }
  data <- take_role(data, parameter)
  if (has_grad) data$set_grad_(converted(grad, fn))
  data
}

# Makes `new` stand in for `old`: the same classes, attributes and `requires_grad`.
take_role <- function(new, old) {
  if (!is_same_object(new, old)) {
    if (!new$is_leaf) new <- new$detach()
    attributes(new) <- attributes(old)
    new$requires_grad_(old$requires_grad)
  }
  new
}
