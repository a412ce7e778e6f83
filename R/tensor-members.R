#' A tensor's properties and methods
#'
#' @description
#' `$` reaches the properties and the methods of a tensor.
#'
#' * A **property** is a value, such as `x$shape` or `x$dtype`. It takes no parentheses.
#' * A **method** is a function that acts on the tensor, such as `x$sum()`.
#'
#' Most `torch_` functions are also methods, so `torch_sum(x, dim = 1)` and `x$sum(dim = 1)` are
#' the same. Methods can be chained, and then read from left to right: `x$abs()$sum()`.
#'
#' @details
#' A method whose name ends in `_` changes the tensor in place. The change shows in every variable
#' that holds the tensor, because `y <- x` does not copy a tensor.
#'
#' You can assign to four properties: `requires_grad`, `grad`, `real` and `imag`.
#'
#' A name that is neither a property nor a method is an error, which suggests the nearest one. If
#' the name is in a variable, write `x[[name]]`.
#'
#' @section Finding help:
#' Type `x$` and press Tab to list the names. To open the page of one, put it in quotes with its
#' dollar sign, as in `?"$size"`. On those pages, `self` stands for the tensor before the `$`.
#'
#' @param x A tensor.
#' @param name The name of a property or method.
#' @return The value of the property, or the method as a function.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(1, -2, 3), c(-4, 5, -6)))
#' x$shape
#' x$abs()$sum(dim = 2)
#'
#' # $abs() left x as it was, but $abs_() changes it
#' x
#' x$abs_()
#' x
#'
#' x$requires_grad <- TRUE
#' x[["requires_grad"]]
#' @seealso [torch_operators] for the conventions that all methods share, [tensor_indexing] for
#'   `[`, and [tensor_generics] for base R's functions.
#' @concept properties and conversion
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
    is_meta = , is_mps = , is_xpu = x$device$type == substring(name, 4L),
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
