#' Data types
#'
#' @description
#' All the elements of a tensor have one type, its *dtype*. These functions give the dtypes, for
#' use as a `dtype` argument. Functions in the same row are names for the same dtype.
#'
#' | Function | Holds |
#' |---|---|
#' | `torch_float32()`, `torch_float()` | Reals with 7 digits, the default |
#' | `torch_float64()`, `torch_double()` | Reals with 16 digits, as in R |
#' | `torch_float16()`, `torch_half()` | Reals with 3 digits, up to 65504 |
#' | `torch_bfloat16()` | Reals with 2 digits, up to 3e38 |
#' | `torch_float8_e4m3fn()` | One-byte reals up to 448, no `Inf` |
#' | `torch_float8_e5m2()` | One-byte reals up to 57344 |
#' | `torch_int64()`, `torch_long()` | Integers of 64 bits, as for indices |
#' | `torch_int32()`, `torch_int()` | Integers of 32 bits, as in R |
#' | `torch_int16()`, `torch_short()` | Integers from -32768 to 32767 |
#' | `torch_int8()` | Integers from -128 to 127 |
#' | `torch_uint8()` | Integers from 0 to 255 |
#' | `torch_uint16()` | Integers from 0 to 65535 |
#' | `torch_uint32()` | Integers from 0 to `2^32 - 1` |
#' | `torch_uint64()` | Integers from 0 to `2^64 - 1` |
#' | `torch_bool()` | `TRUE` and `FALSE`, with no `NA` |
#' | `torch_cfloat()`, `torch_cfloat64()` | complex64: a pair of float32 |
#' | `torch_cdouble()`, `torch_cfloat128()` | complex128: a pair of float64 |
#' | `torch_chalf()`, `torch_cfloat32()` | complex32: a pair of float16 |
#' | `torch_quint8()` | Reals quantized to uint8 |
#' | `torch_qint8()` | Reals quantized to int8 |
#' | `torch_qint32()` | Reals quantized to int32 |
#'
#' The numbers of digits are approximate. [torch_quantize_per_tensor()] makes quantized tensors.
#'
#' `is_torch_dtype()` tells whether an object is a dtype.
#'
#' @details
#' An argument that takes a dtype also takes its name, such as `"float32"` or `"long"`.
#'
#' Compare two dtypes with `==`. A dtype has the property `$is_floating_point`, which is `TRUE` for
#' the real floating dtypes. It prints under libtorch's name for it, so float32 is `torch_Float`,
#' int64 is `torch_Long`, int8 is `torch_Char` and uint8 is `torch_Byte`.
#'
#' uint16, uint32, uint64 and the float8 dtypes are for storing values, and have little arithmetic.
#' Convert them first, as with `$to(dtype = torch_int64())`.
#'
#' Integers that overflow wrap around without a warning, where R would give `NA`.
#'
#' @param x Any object.
#' @return A dtype. `is_torch_dtype()` gives `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(1, 2), dtype = torch_long())
#' x$dtype == torch_int64()
#' x$to(dtype = "float32")
#' is_torch_dtype(x$dtype)
#'
#' # What each floating dtype keeps of pi
#' pi_as <- function(dtype) torch_tensor(pi, dtype = dtype)$item()
#' sapply(list(torch_float64(), torch_float32(), torch_float16(), torch_bfloat16()), pi_as)
#' sapply(list(torch_float8_e4m3fn(), torch_float8_e5m2()), pi_as)
#'
#' # The bytes of one element
#' bytes <- function(dtype) torch_empty(1, dtype = dtype)$itemsize
#' sapply(list(torch_bool(), torch_int8(), torch_int16(), torch_int32()), bytes)
#' sapply(list(torch_uint8(), torch_uint16(), torch_uint32(), torch_uint64()), bytes)
#'
#' # Other names for the same dtypes
#' c(torch_float() == torch_float32(), torch_double() == torch_float64())
#' c(torch_half() == torch_float16(), torch_chalf() == torch_cfloat32())
#' c(torch_int() == torch_int32(), torch_short() == torch_int16())
#' c(torch_cfloat() == torch_cfloat64(), torch_cdouble() == torch_cfloat128())
#'
#' sapply(list(torch_quint8(), torch_qint8(), torch_qint32()), format)
#' @seealso [tensor_to] to convert a tensor, [torch_finfo()] for exact limits, and
#'   [torch_result_type()] for arithmetic that mixes dtypes.
#' @concept dtypes and devices
#' @name torch_dtype
#' @export
torch_float32 <- function() as_dtype("float32")

#' @rdname torch_dtype
#' @export
torch_float <- function() as_dtype("float32")

#' @rdname torch_dtype
#' @export
torch_float64 <- function() as_dtype("float64")

#' @rdname torch_dtype
#' @export
torch_double <- function() as_dtype("float64")

#' @rdname torch_dtype
#' @export
torch_float16 <- function() as_dtype("float16")

#' @rdname torch_dtype
#' @export
torch_half <- function() as_dtype("float16")

#' @rdname torch_dtype
#' @export
torch_bfloat16 <- function() as_dtype("bfloat16")

#' @rdname torch_dtype
#' @export
torch_float8_e4m3fn <- function() as_dtype("float8_e4m3fn")

#' @rdname torch_dtype
#' @export
torch_float8_e5m2 <- function() as_dtype("float8_e5m2")

#' @rdname torch_dtype
#' @export
torch_uint8 <- function() as_dtype("uint8")

#' @rdname torch_dtype
#' @export
torch_uint16 <- function() as_dtype("uint16")

#' @rdname torch_dtype
#' @export
torch_uint32 <- function() as_dtype("uint32")

#' @rdname torch_dtype
#' @export
torch_uint64 <- function() as_dtype("uint64")

#' @rdname torch_dtype
#' @export
torch_int8 <- function() as_dtype("int8")

#' @rdname torch_dtype
#' @export
torch_int16 <- function() as_dtype("int16")

#' @rdname torch_dtype
#' @export
torch_short <- function() as_dtype("int16")

#' @rdname torch_dtype
#' @export
torch_int32 <- function() as_dtype("int32")

#' @rdname torch_dtype
#' @export
torch_int <- function() as_dtype("int32")

#' @rdname torch_dtype
#' @export
torch_int64 <- function() as_dtype("int64")

#' @rdname torch_dtype
#' @export
torch_long <- function() as_dtype("int64")

#' @rdname torch_dtype
#' @export
torch_bool <- function() as_dtype("bool")

#' @rdname torch_dtype
#' @export
torch_chalf <- function() as_dtype("complex32")

#' @rdname torch_dtype
#' @export
torch_cfloat32 <- function() as_dtype("complex32")

#' @rdname torch_dtype
#' @export
torch_cfloat <- function() as_dtype("complex64")

#' @rdname torch_dtype
#' @export
torch_cfloat64 <- function() as_dtype("complex64")

#' @rdname torch_dtype
#' @export
torch_cdouble <- function() as_dtype("complex128")

#' @rdname torch_dtype
#' @export
torch_cfloat128 <- function() as_dtype("complex128")

#' @rdname torch_dtype
#' @export
torch_quint8 <- function() as_dtype("quint8")

#' @rdname torch_dtype
#' @export
torch_qint8 <- function() as_dtype("qint8")

#' @rdname torch_dtype
#' @export
torch_qint32 <- function() as_dtype("qint32")

#' @rdname torch_dtype
#' @export
is_torch_dtype <- function(x) inherits(x, "torch_dtype")

as_dtype <- function(x, arg = "dtype") .Call(ffi_as_constant, x, "torch_dtype", arg)

dtype_name <- function(dtype) constant_name(as_dtype(dtype))

dtype_labels <- c(
  float32 = "Float", float64 = "Double", float16 = "Half", bfloat16 = "BFloat16",
  float8_e4m3fn = "Float8_e4m3fn", float8_e5m2 = "Float8_e5m2", uint8 = "Byte", int8 = "Char",
  int16 = "Short", int32 = "Int", int64 = "Long", bool = "Bool", complex32 = "ComplexHalf",
  complex64 = "ComplexFloat", complex128 = "ComplexDouble", quint8 = "QUInt8", qint8 = "QInt8",
  qint32 = "QInt32", uint16 = "UInt16", uint32 = "UInt32", uint64 = "UInt64"
)

#' @export
as.character.torch_dtype <- function(x, ...) dtype_labels[[dtype_name(x)]]

#' @export
format.torch_dtype <- function(x, ...) paste0("torch_", as.character(x))

#' @export
print.torch_dtype <- function(x, ...) print_formatted(x)

#' @export
`$.torch_dtype` <- function(x, name) {
  switch(name,
    is_floating_point = grepl("float", dtype_name(x), fixed = TRUE),
    .type = function() as.character(x)
  )
}

#' @export
`[[.torch_dtype` <- `$.torch_dtype`

#' @exportS3Method utils::.DollarNames torch_dtype
.DollarNames.torch_dtype <- function(x, pattern = "") {
  grep(pattern, "is_floating_point", value = TRUE)
}

#' @export
Ops.torch_dtype <- function(e1, e2) compare_constants(.Generic, e1, e2, "torch_dtype")

#' @rdname torch_set_default_dtype
#' @export
torch_set_default_dtype <- function(d) {
  .Call(ffi_setting_swap, "default_dtype", d)
  invisible()
}

#' @rdname torch_set_default_dtype
#' @export
torch_get_default_dtype <- function() .Call(ffi_setting_get, "default_dtype")

#' @rdname torch_finfo
#' @export
torch_finfo <- function(dtype) {
  format <- switch(dtype_name(dtype),
    float64 = , complex128 = c(bits = 64, fraction = 52, bias = 1023),
    float32 = , complex64 = c(bits = 32, fraction = 23, bias = 127),
    float16 = , complex32 = c(bits = 16, fraction = 10, bias = 15),
    bfloat16 = c(bits = 16, fraction = 7, bias = 127),
    float8_e5m2 = c(bits = 8, fraction = 2, bias = 15),
    float8_e4m3fn = c(bits = 8, fraction = 3, bias = 7),
    value_error("`dtype` must be floating or complex, not ", dtype, ". See `torch_iinfo()`.")
  )
  eps <- 2^-format[["fraction"]]
  # e4m3fn spends the codes of infinity on larger numbers.
  largest <- if (dtype_name(dtype) == "float8_e4m3fn") 448 else (2 - eps) * 2^format[["bias"]]
  list(
    bits = format[["bits"]], max = largest, min = -largest, eps = eps,
    tiny = 2^(1 - format[["bias"]])
  )
}

#' @rdname torch_finfo
#' @export
torch_iinfo <- function(dtype) {
  switch(dtype_name(dtype),
    uint8 = list(bits = 8, max = 255, min = 0),
    uint16 = list(bits = 16, max = 65535, min = 0),
    uint32 = list(bits = 32, max = 2^32 - 1, min = 0),
    # No R number holds 2^64 - 1, so this is the largest double that fits.
    uint64 = list(bits = 64, max = 2^64 - 2^11, min = 0),
    int8 = list(bits = 8, max = 127, min = -128),
    int16 = list(bits = 16, max = 32767, min = -32768),
    int32 = list(bits = 32, max = 2^31 - 1, min = -2^31),
    # integer64 keeps the lowest value for NA, and a double holds it exactly.
    int64 = list(bits = 64, max = bit64::as.integer64("9223372036854775807"), min = -2^63),
    value_error("`dtype` must be an integer type, not ", dtype, ". See `torch_finfo()`.")
  )
}
