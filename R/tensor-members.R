#' A tensor's properties and methods
#'
#' `x$name` gives a property or a method. Most methods are operators, which [tensor_operators]
#' lists. One whose name ends in `_` changes the tensor in place, for every variable that holds it.
#'
#' @section Properties:
#' * `shape`, `ndim`, `dtype`, `device`, `layout`, and `names`, those of the dimensions.
#' * `is_cpu`, `is_cuda`, `is_meta`, `is_mps`, `is_xpu`, `is_mkldnn`.
#' * `itemsize`, `nbytes`: the bytes of one element, and of all.
#' * `T`: a view with the dimensions reversed. `H`: a matrix's conjugate transpose. For the last two
#'   dimensions of a batch, call the methods `$mT()` and `$mH()`.
#' * `requires_grad`, `grad`, `grad_fn`, `is_leaf`: see [autograd_backward()].
#' * `real`, `imag`: views of a complex tensor's parts.
#'
#' `requires_grad`, `grad`, `real` and `imag` can be assigned. A name that is neither a property nor
#' a method is an error.
#'
#' @section Methods that are not operators:
#' * `$size(dim)`, `$stride(dim)`, `$dim()`, `$numel()`, `$element_size()`, `$is_contiguous()`,
#'   `$is_sparse()`, `$is_quantized()`: describe the tensor. `$ndimension()` is `$dim()`, and
#'   `$nelement()` is `$numel()`.
#' * `$storage_offset()`: the number of elements before the tensor's first in its memory.
#'   `$data_ptr()`: that element's address, as a string. `$get_device()`: the GPU's index, or -1.
#' * `$item()`: the value of a tensor with one element. `$tolist()`: all values, as nested lists.
#' * `$to(dtype, device, other, non_blocking, copy, memory_format)`, `$cpu()`, `$cuda()`,
#'   `$contiguous()`: the tensor itself if nothing needs to change, else a converted copy.
#' * `$float()`, `$double()`, `$half()`, `$bfloat16()`, `$cfloat()`, `$cdouble()`, `$long()`,
#'   `$int()`, `$short()`, `$char()` (int8), `$byte()` (uint8), `$bool()`: `$to()` that dtype.
#' * `$type()`: PyTorch's name for the type, such as `"torch.FloatTensor"`. `$type(dtype)` converts
#'   to a dtype, or to the type of such a name.
#' * `$clone()` copies, and `$detach()` gives a view with no history. Both keep R attributes.
#' * `$copy_(src)`: takes the values of another tensor.
#' * `$new_zeros(size, options)`, `$new_ones()`, `$new_empty()`, `$new_full()`: a tensor with the
#'   same dtype and device, unless the list `options` names others.
#'   `$new_tensor(data, dtype, device, requires_grad)` is [torch_tensor()] with those defaults.
#' * `$apply_(callable)`, `$map_(other, callable)`, `$map2_(x, y, callable)`: replace each element
#'   with what an R function makes of it, and of the other tensors' elements. They are slow.
#' * `$lu()`, `$unique()`: see [torch_lu()] and [torch_unique()].
#'   `$to_sparse_coo()` is `$to_sparse()`.
#' * `$backward()`, `$register_hook(hook)`, `$requires_grad_()`: see [autograd_backward()].
#' * `$storage()$data_ptr()`: a string that is the same for tensors that share memory. Each
#'   [nn_parameter()] has one of its own, which it keeps when its module moves.
#' * `$print(n = 30, digits = NULL)`: prints at most `n` lines of values; -1 prints all. Fractions
#'   get four decimals, unless `digits` or R's option of that name asks for significant digits.
#'
#' @param x A tensor.
#' @param name The name of a property or method.
#' @return The property's value, or the method as a function.
#' @examplesIf torch_is_installed()
#' x <- torch_ones(2, 3)
#' x$shape
#' x$sum(dim = 2)
#' @seealso [tensor_generics] for base R's functions.
#' @name tensor_methods
#' @export
`$.torch_tensor` <- function(x, name) .Call(ffi_tensor_member, x, name)

#' @export
`[[.torch_tensor` <- `$.torch_tensor`

tensor_properties <- c(
  "device", "dtype", "grad", "grad_fn", "H", "imag", "is_cpu", "is_cuda", "is_leaf", "is_meta",
  "is_mkldnn", "is_mps", "is_xpu", "itemsize", "layout", "names", "nbytes", "ndim", "ptr", "real",
  "requires_grad", "shape", "T"
)

# Called from C for what it does not resolve itself.
other_tensor_member <- function(x, name) {
  switch(name,
    grad_fn = .Call(ffi_tensor_grad_fn, x),
    names = dimension_names(x),
    ptr = awake_if_possible(x),
    real = , imag = aten(name, x),
    T = if (x$ndim == 2L) aten("t", x) else reversed_dimensions(x),
    H = aten("matrix_H", x),
    layout = tensor_fact(x, "layout"),
    is_cpu = , is_meta = , is_mps = , is_xpu = x$device$type == substring(name, 4L),
    is_mkldnn = layout_name(x) == "mkldnn",
    itemsize = tensor_fact(x, "element_size"),
    nbytes = dense_bytes(x),
    unknown_member_error(name)
  )
}

dense_bytes <- function(x) {
  if (startsWith(layout_name(x), "sparse")) {
    type_error("A sparse tensor has no `nbytes`. Add up those of its indices and its values.")
  }
  as.double(tensor_fact(x, "numel")) * tensor_fact(x, "element_size")
}

tensor_members <- function() sort(c(names(tensor_methods), tensor_properties))

unknown_member_error <- function(name) {
  members <- tensor_members()
  distances <- utils::adist(substr(name, 1L, 100L), members, ignore.case = TRUE)
  is_near <- isTRUE(min(distances) <= min(nchar(name) %/% 2L, 3L))
  value_error(
    "A tensor has no property or method `", name, "`. ",
    if (is_near) paste0("Did you mean `", members[[which.min(distances)]], "`? "),
    "See `?tensor_methods` for those it has."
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
  grep(pattern, tensor_members(), value = TRUE)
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
tensor_method("ndimension", function() tensor_fact(self, "ndim"))
tensor_method("nelement", function() tensor_fact(self, "numel"))
tensor_method("storage_offset", function() tensor_fact(self, "storage_offset"))
tensor_method("get_device", function() if (self$is_cpu) -1L else self$device$index %||% -1L)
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

tensor_method("data_ptr", function() {
  skipped <- as.double(tensor_fact(self, "storage_offset")) * tensor_fact(self, "element_size")
  as.character(bit64::as.integer64(tensor_fact(self, "storage_id")) + skipped)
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

tensor_method("new_tensor", function(data, dtype = NULL, device = NULL, requires_grad = FALSE) {
  torch_tensor(data, dtype %||% self$dtype, device %||% self$device, requires_grad)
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

tensor_method("tolist", function() {
  nest <- function(values, shape) {
    if (length(shape) == 0L) {
      return(values)
    }
    size <- prod(shape[-1L])
    lapply(seq_len(shape[[1L]]) - 1, function(i) nest(values[i * size + seq_len(size)], shape[-1L]))
  }
  nest(exact_values(aten("ravel", self)), self$shape)
})

tensor_method("apply_", function(callable) map_elements(self, list(), callable))
tensor_method("map_", function(other, callable) map_elements(self, list(other = other), callable))
tensor_method("map2_", function(x, y, callable) map_elements(self, list(x = x, y = y), callable))

map_elements <- function(x, others, callable) {
  check_function(callable)
  others <- Map(function(y, arg) aten("expand_as", check_tensor(y, arg), x), others, names(others))
  if (any(vapply(c(x, others), needs_gradient, NA))) {
    runtime_error("`callable` runs in R, where gradients are lost. Call this in `with_no_grad()`.")
  }
  results <- .mapply(callable, lapply(unname(c(x, others)), as.vector), NULL)
  if (any(lengths(results) != 1L)) value_error("`callable` must give one number for each element.")
  values <- .Call(ffi_tensor_new, unlist(results), x$dtype, x$device, FALSE, "callable()")
  aten("copy_.default", x, from_columns(values, x$shape))
}
