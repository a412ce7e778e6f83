#' Layouts, memory formats and quantization schemes
#'
#' Constants that say how a tensor is stored. Those of one kind compare with `==`.
#'
#' @param x Any object.
#' @return A constant. The `is_` functions give `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' torch_ones(1, 2, 3, 3)$contiguous(memory_format = torch_channels_last_format())$stride()
#' @name torch_layout
#' @export
torch_strided <- function() storage_constant("strided", "layout")

#' @rdname torch_layout
#' @export
torch_sparse_coo <- function() storage_constant("sparse_coo", "layout")

#' @rdname torch_layout
#' @export
torch_contiguous_format <- function() storage_constant("contiguous", "memory_format")

#' @rdname torch_layout
#' @export
torch_preserve_format <- function() storage_constant("preserve", "memory_format")

#' @rdname torch_layout
#' @export
torch_channels_last_format <- function() storage_constant("channels_last", "memory_format")

#' @rdname torch_layout
#' @export
torch_per_tensor_affine <- function() storage_constant("per_tensor_affine", "qscheme")

#' @rdname torch_layout
#' @export
torch_per_tensor_symmetric <- function() storage_constant("per_tensor_symmetric", "qscheme")

#' @rdname torch_layout
#' @export
torch_per_channel_affine <- function() storage_constant("per_channel_affine", "qscheme")

#' @rdname torch_layout
#' @export
torch_per_channel_symmetric <- function() storage_constant("per_channel_symmetric", "qscheme")

#' @rdname torch_layout
#' @export
is_torch_layout <- function(x) inherits(x, "torch_layout")

#' @rdname torch_layout
#' @export
is_torch_memory_format <- function(x) inherits(x, "torch_memory_format")

#' @rdname torch_layout
#' @export
is_torch_qscheme <- function(x) inherits(x, "torch_qscheme")

storage_constant <- function(name, kind) .Call(ffi_as_constant, name, paste0("torch_", kind), kind)

#' @export
format.torch_layout <- function(x, ...) paste0("torch_", constant_name(x))

#' @export
print.torch_layout <- function(x, ...) print_formatted(x)

#' @export
Ops.torch_layout <- function(e1, e2) compare_constants(.Generic, e1, e2, "torch_layout")

#' @export
format.torch_memory_format <- function(x, ...) paste0("torch_", constant_name(x), "_format")

#' @export
print.torch_memory_format <- function(x, ...) print_formatted(x)

#' @export
Ops.torch_memory_format <- function(e1, e2) {
  compare_constants(.Generic, e1, e2, "torch_memory_format")
}

#' @export
format.torch_qscheme <- function(x, ...) paste0("torch_", constant_name(x))

#' @export
print.torch_qscheme <- function(x, ...) print_formatted(x)

#' @export
Ops.torch_qscheme <- function(e1, e2) compare_constants(.Generic, e1, e2, "torch_qscheme")
