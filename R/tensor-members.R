#' A tensor's properties and methods
#'
#' `x$name` gives a property or a method. Most methods are operators, which [tensor_operators]
#' lists. One whose name ends in `_` changes the tensor in place, for every variable that holds it.
#'
#' @section Properties:
#' * `shape`, `ndim`, `dtype`, `device`, `is_cuda`, and `names`, those of the dimensions.
#' * `requires_grad`, `grad`, `grad_fn`, `is_leaf`: see [autograd_backward()].
#' * `real`, `imag`: views of a complex tensor's parts.
#'
#' `requires_grad`, `grad`, `real` and `imag` can be assigned.
#'
#' @section Methods that are not operators:
#' * `$size(dim)`, `$stride(dim)`, `$dim()`, `$numel()`, `$element_size()`, `$is_contiguous()`,
#'   `$is_sparse()`, `$is_quantized()`: describe the tensor.
#' * `$item()`: the value of a tensor with one element.
#' * `$to(dtype, device, other, non_blocking, copy, memory_format)`, `$cpu()`, `$cuda()`,
#'   `$float()`, `$double()`, `$half()`, `$bool()`, `$contiguous()`: the tensor itself if nothing
#'   needs to change, else a converted copy.
#' * `$clone()` copies, and `$detach()` gives a view with no history. Both keep R attributes.
#' * `$copy_(src)`: takes the values of another tensor.
#' * `$new_zeros(size, options)`, `$new_ones()`, `$new_empty()`, `$new_full()`: a tensor with the
#'   same dtype and device, unless the list `options` names others.
#' * `$backward()`, `$register_hook(hook)`, `$requires_grad_()`: see [autograd_backward()].
#' * `$storage()$data_ptr()`: a string that is the same for tensors that share memory. Each
#'   [nn_parameter()] has one of its own, which it keeps when its module moves.
#' * `$print(n = 30)`: prints at most `n` lines of values; -1 prints all.
#'
#' @param x A tensor.
#' @param name The name of a property or method.
#' @return The property's value, or the method as a function.
#' @examplesIf torch_is_installed()
#' x <- torch_ones(2, 3)
#' x$shape
#' x$sum(dim = 2)
#' @name tensor_methods
#' @export
`$.torch_tensor` <- function(x, name) .Call(ffi_tensor_member, x, name)

#' @export
`[[.torch_tensor` <- `$.torch_tensor`

tensor_properties <- c(
  "device", "dtype", "grad", "grad_fn", "imag", "is_cuda", "is_leaf", "names", "ndim", "ptr",
  "real", "requires_grad", "shape"
)

# Called from C for what it does not resolve itself.
other_tensor_member <- function(x, name) {
  switch(name,
    grad_fn = .Call(ffi_tensor_grad_fn, x),
    names = dimension_names(x),
    ptr = awake_if_possible(x),
    real = aten("real", x),
    imag = aten("imag", x),
    function(...) {
      value_error("A tensor has no method `", name, "`. See `?tensor_methods` for those it has.")
    }
  )
}

dimension_names <- function(x) {
  names <- unlist(tensor_fact(x, "names"))
  if (!is.null(names)) replace(names, names == "*", NA)
}

# Dependents take `$ptr` to see whether a tensor is dead, so it must not fail on one.
awake_if_possible <- function(x) {
  if (!.Call(ffi_tensor_is_dead, x)) is_undefined_tensor(x)
  x
}

#' @export
`$<-.torch_tensor` <- function(x, name, value) {
  switch(check_string(name),
    requires_grad = x$requires_grad_(value),
    grad = x$set_grad_(value),
    real = , imag = {
      part <- aten(name, x)
      part[] <- value
    },
    value_error(
      "`", name, "` cannot be assigned: only `requires_grad`, `grad`, `real` and `imag` can. ",
      "To replace a tensor's values, use `$copy_()` or `$set_data()`."
    )
  )
  x
}

#' @export
`[[<-.torch_tensor` <- `$<-.torch_tensor`

#' @exportS3Method utils::.DollarNames torch_tensor
.DollarNames.torch_tensor <- function(x, pattern = "") { # nolint: object_name_linter.
  grep(pattern, sort(c(names(tensor_methods), tensor_properties)), value = TRUE)
}

plain_item <- function(x) .Call(ffi_tensor_item, x)

tensor_method("item", function() {
  if (recorder$is_on) {
    recorder$read(self, plain_item)
  } else if (tracer$is_on) {
    traced_item(self)
  } else {
    .Call(ffi_tensor_item, self)
  }
})
tensor_method("dim", function() tensor_fact(self, "ndim"))
tensor_method("numel", function() tensor_fact(self, "numel"))
tensor_method("length", function() tensor_fact(self, "numel"))
tensor_method("element_size", function() tensor_fact(self, "element_size"))
tensor_method("has_names", function() !is.null(tensor_fact(self, "names")))
tensor_method("has_storage", function() tensor_fact(self, "has_storage"))
tensor_method("is_contiguous", function() tensor_fact(self, "contiguous"))
tensor_method("is_quantized", function() startsWith(dtype_name(self$dtype), "q"))
tensor_method("is_sparse", function() layout_name(self) == "sparse_coo")
tensor_method("is_sparse_csr", function() layout_name(self) == "sparse_csr")

tensor_method("size", function(dim) {
  if (missing(dim)) {
    tensor_fact(self, "shape")
  } else if (tracer$is_on) {
    traced_size(self, dim)
  } else {
    along(tensor_fact(self, "shape"), dim)
  }
})

tensor_method("stride", function(dim) {
  strides <- if (self$ndim == 0L) integer() else tensor_fact(self, "strides")
  if (missing(dim)) strides else along(strides, dim)
})

tensor_method("storage", function() {
  # luz finds an optimizer's parameters by this after it has moved them, and a move keeps the
  # parameter but not its memory. Besides, cuDNN packs those of an RNN into one storage.
  id <- if (is_nn_parameter(self)) {
    tensor_address(self)
  } else {
    as.character(bit64::as.integer64(tensor_fact(self, "storage_id")))
  }
  structure(list(data_ptr = function() id), class = "torch_storage")
})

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

tensor_method("contiguous", function(memory_format = torch_contiguous_format()) {
  aten("contiguous", self, memory_format)
})

tensor_method("data", function() aten("data", self))
tensor_method("clone", function(...) with_attributes_of(self, aten("clone", self, ...)))
tensor_method("detach", function(...) with_attributes_of(self, aten("detach", self, ...)))

with_attributes_of <- function(source, x) {
  attributes(x) <- attributes(source)
  x
}

tensor_method("copy_", function(src, non_blocking = FALSE) {
  if (!.Call(ffi_tensor_is_dead, self)) {
    if (isTRUE(non_blocking) && !self$is_cuda) non_blocking <- FALSE
    return(aten("copy_.default", self, src, non_blocking))
  }
  .Call(ffi_tensor_adopt, self, torch_tensor(check_tensor(src), requires_grad = src$requires_grad))
})

tensor_method("new_empty", function(size, options = list()) {
  new_like("new_empty", self, options, size)
})
tensor_method("new_zeros", function(size, options = list()) {
  new_like("new_zeros", self, options, size)
})
tensor_method("new_ones", function(size, options = list()) {
  new_like("new_ones", self, options, size)
})
tensor_method("new_full", function(size, fill_value, options = list()) {
  new_like("new_full", self, options, size, fill_value)
})
tensor_method("new_empty_strided", function(size, stride, options = list()) {
  new_like("new_empty_strided", self, options, size, stride)
})

new_like <- function(operator, x, options, ...) {
  known <- c("dtype", "layout", "device", "requires_grad")
  if (!is.list(options) || sum(names(options) %in% known) != length(options)) {
    wrong_value(options, "options", paste("a list named with some of", toString(known)))
  }
  aten(
    operator, x, ...,
    dtype = options$dtype, layout = options$layout, device = options$device,
    requires_grad = options$requires_grad
  )
}

#' Parameters and buffers
#'
#' Tags a tensor so that a module registers it when it is assigned as a field. A parameter is
#' learned. A buffer is not, but it moves with the module.
#'
#' The result has no history, and shares its memory with `x`: give `x$clone()` for a copy. If `x`
#' has a history, or is already of the other kind, it stays as it is and the result is a new tensor.
#'
#' `nn_parameter()` makes a tensor of R numbers. `nn_buffer()` returns any R value as it is, so a
#' setting such as `nn_buffer("wide")` becomes a plain field, which is in no state dict.
#'
#' @param x A tensor, which is tagged in place, or an R value. For the `is_` functions, any object.
#' @param requires_grad Whether the parameter gets a gradient.
#' @param persistent Whether the buffer is part of the module's `$state_dict()`.
#' @return `x`. The `is_` functions give `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' nn_parameter(torch_zeros(2))
#' @export
nn_parameter <- function(x, requires_grad = TRUE) {
  check_flag(requires_grad)
  if (is.numeric(x)) x <- torch_tensor(x, dtype = torch_get_default_dtype())
  x <- as_module_state(check_tensor(x), "nn_buffer")
  x$requires_grad_(requires_grad)
  class(x) <- c(setdiff(class(x), "nn_parameter"), "nn_parameter")
  x
}

#' @rdname nn_parameter
#' @export
nn_buffer <- function(x, persistent = TRUE) {
  check_flag(persistent)
  if (!is_torch_tensor(x)) {
    return(check_setting(x, "x"))
  }
  x <- as_module_state(x, "nn_parameter")
  attr(x, "persistent") <- persistent
  class(x) <- c(setdiff(class(x), "nn_buffer"), "nn_buffer")
  x
}

# With a history, a tensor would pass its gradient on and never learn, and a second backward pass
# would find that history freed. One of the `other_kind` must stay what it is.
as_module_state <- function(x, other_kind) {
  if (.Call(ffi_leaf_untie, x) && !inherits(x, other_kind)) x else without_history(x)
}

# A plain field can stand in for a buffer unless it holds tensors, which would not move with it.
check_setting <- function(x, arg) {
  if (is.list(x) && any(vapply(unlist(x), is_torch_tensor, NA))) {
    type_error("`", arg, "` is a list of tensors. Make a buffer of each tensor.")
  }
  x
}

#' @rdname nn_parameter
#' @export
is_nn_parameter <- function(x) inherits(x, "nn_parameter")

#' @rdname nn_parameter
#' @export
is_nn_buffer <- function(x) inherits(x, "nn_buffer")
