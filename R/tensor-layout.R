#' Layouts, memory formats and quantization schemes
#'
#' @description
#' These functions give constants that say how a tensor is stored. Compare two of the same kind
#' with `==`.
#'
#' A **layout** says which elements are stored. It is what `x$layout` gives, and what a `layout`
#' argument takes.
#'
#' * `torch_strided()` is the ordinary dense layout, which stores them all.
#' * `torch_sparse_coo()` stores some elements with their coordinates. The rest are 0.
#'
#' A **memory format** says in which order a dense tensor's elements lie in memory. It can affect
#' speed, but it changes neither the shape nor the values.
#'
#' * `torch_contiguous_format()` is row by row, so that the last dimension changes fastest.
#' * `torch_channels_last_format()` is for images of shape `(batch, channels, height, width)`. It
#'   keeps the channels of each pixel together, which makes some convolutions faster.
#' * `torch_preserve_format()` asks for the same order as the input has.
#'
#' A **quantization scheme** says how the integers in a quantized tensor stand for real numbers.
#' Each stands for `(integer - zero_point) * scale`. `x$qscheme()` gives the scheme.
#'
#' * `torch_per_tensor_affine()` has one scale and one zero point for the whole tensor.
#' * `torch_per_channel_affine()` has one of each for every position along one dimension.
#' * `torch_per_tensor_symmetric()` and `torch_per_channel_symmetric()` name the variants whose
#'   range is centred on 0.
#'
#' `is_torch_layout()`, `is_torch_memory_format()` and `is_torch_qscheme()` tell whether an object
#' is a constant of that kind.
#'
#' @param x Any object.
#' @return A constant. The `is_` functions give `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' x <- torch_eye(2)
#' x$layout == torch_strided()
#' x$to_sparse()$layout == torch_sparse_coo()
#' is_torch_layout(x$layout)
#'
#' # The strides show the order in memory
#' images <- torch_zeros(1, 3, 4, 4)$contiguous(torch_channels_last_format())
#' images$stride()
#' torch_clone(images, memory_format = torch_preserve_format())$stride()
#' torch_clone(images, memory_format = torch_contiguous_format())$stride()
#' is_torch_memory_format(torch_contiguous_format())
#'
#' scheme <- torch_quantize_per_tensor(x, 0.1, 0, torch_quint8())$qscheme()
#' is_torch_qscheme(scheme)
#' c(scheme == torch_per_tensor_affine(), scheme == torch_per_tensor_symmetric())
#' c(scheme == torch_per_channel_affine(), scheme == torch_per_channel_symmetric())
#' @seealso [tensor_layout] and [tensor_stride] to ask these things of a tensor.
#' @concept dtypes and devices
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
