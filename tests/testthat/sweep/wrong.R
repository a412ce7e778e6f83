# The wrong things. A spoiler turns a plausible argument into a nearly plausible one, which gets
# further into a kernel than a value of the wrong type does.

# Lets a function of a tensor take a list of them, and leaves other values as they are.
on_tensors <- function(fn) {
  spoil <- function(x) {
    if (is_torch_tensor(x)) fn(x) else if (is.list(x) && !is.object(x)) lapply(x, spoil) else x
  }
  spoil
}

cast_to <- function(dtype) function(x) x$detach()$to(dtype = dtype)
filled_with <- function(value) function(x) x$detach()$clone()$fill_(value)
resized <- function(shape) function(x) x$detach()$new_ones(shape(x$shape))
quantize <- function(x) torch_quantize_per_tensor(x$detach()$float(), 0.5, 0, torch_quint8())

tensor_spoilers <- lapply(FUN = on_tensors, list(
  as_bool = cast_to("bool"), as_uint8 = cast_to("uint8"), as_int32 = cast_to("int32"),
  as_int64 = cast_to("int64"), as_half = cast_to("half"), as_bfloat16 = cast_to("bfloat16"),
  as_double = cast_to("double"), as_complex = cast_to("cfloat"),
  as_float8 = cast_to("float8_e5m2"),
  all_zero = filled_with(0L), all_minus_one = filled_with(-1L),
  all_nan = function(x) x$detach() * NaN, all_infinite = function(x) x$detach() / 0,
  far_above = function(x) x$detach() + 1000000000L, far_below = function(x) x$detach() - 100000000L,
  all_lowest = function(x) x$detach()$new_full(x$shape, -2^63, list(dtype = "int64")),
  no_first = resized(function(shape) replace(shape, 1L, 0L)),
  no_second = resized(function(shape) replace(shape, min(2L, length(shape)), 0L)),
  no_last = resized(function(shape) replace(shape, length(shape), 0L)),
  one_element = resized(function(shape) 1L), no_dimensions = resized(function(shape) integer()),
  shorter = resized(function(shape) pmax(shape - 1L, 1L)),
  longer = resized(function(shape) replace(shape, 1L, 999L)),
  fewer_dimensions = resized(function(shape) shape[-1L]),
  more_dimensions = function(x) x$unsqueeze(1L),
  many_dimensions = function(x) x$reshape(c(rep(1L, 70L), x$shape)),
  overlapping = function(x) x$as_strided(x$shape, 0L * x$shape),
  as_sparse = function(x) x$to_sparse(), as_empty_sparse = function(x) (x * 0L)$to_sparse(),
  as_csr = function(x) if (x$ndim < 2L) x$to_sparse() else x$to_sparse_csr(),
  as_bsc = function(x) if (x$ndim < 2L) x$to_sparse() else x$to_sparse_bsc(c(1L, 1L)),
  as_meta = function(x) x$to(device = "meta"), as_quantized = quantize,
  as_mkldnn = function(x) x$detach()$float()$to_mkldnn(),
  as_named = function(x) x$refine_names(letters[seq_len(x$ndim)]),
  undefined = function(x) torch_ones(1L)$grad
))

# So that the sweep reaches the derivative of whatever the kernel accepts.
tracked <- on_tensors(function(x) {
  if (x$is_floating_point() || x$is_complex()) x$detach()$requires_grad_() else x
})

# A wrong call may build a broken tensor that crashes only when it is used.
use_result <- on_tensors(function(x) {
  if (x$numel() > 1e5 || any(x$shape > 1e5)) {
    return()
  }
  dense <- x$to_dense()
  aten("clone", dense)
  if (x$requires_grad) dense$backward(torch_ones_like(dense))
})

wrong_numbers <- alist(
  0, 0, 0, 0, -1, -1, -1, -2, -3, -7, 1, 1, 2, 2, 3, 4, 7, 70, 0.5, NaN, Inf, -Inf, 1e300,
  2^31 - 1, -2^31, 2^32, 2^62, -2^63
)

wrong_values <- alist(
  NULL, NA, NA_integer_, NA_real_, NA_character_, TRUE, "", "a", c("a", "b"), 1i, as.raw(1),
  integer(), character(), list(), list(NULL), list(1, "a"), c(1, NA), c(0, 0), c(-1, -1), c(2, 1),
  c(1, 1, 1), rep(1, 70), matrix(1, 2, 2), factor("a"), data.frame(a = 1), identity, new.env(),
  quote(a), torch_ones(0), torch_ones(2, 0), torch_ones(3), torch_ones(3, 3), torch_tensor(2L),
  torch_scalar_tensor(1), torch_ones(1)$grad, list(torch_ones(1)$grad), torch_eye(3)$to_sparse(),
  torch_ones(3, device = "meta"), quantize(torch_ones(3)), nn_relu(), torch_generator(),
  structure(list(), class = "torch_tensor"),
  unserialize(serialize(torch_ones(1), NULL, version = 2))
)

# For the arguments that a case leaves out, by a pattern for their names.
options_by_name <- list(
  "dtype" = alist("bool", "uint8", "int64", "half", "double", "cfloat", "qint8", "float8_e5m2"),
  "^device$" = alist("meta", "cpu:3", "xpu"),
  "layout" = alist(torch_sparse_coo(), tensor_fact(torch_eye(1)$to_sparse_csr(), "layout")),
  "memory_format" = alist(torch_channels_last_format(), torch_preserve_format())
)
