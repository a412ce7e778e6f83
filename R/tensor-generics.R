# R's operators and mathematical generics on tensors.

# One method each, because dispatch on a group looks for these names first.

#' @export
`+.torch_tensor` <- function(e1, e2) if (missing(e2)) e1 else .Call(ffi_arithmetic, "+", e1, e2)

#' @export
`-.torch_tensor` <- function(e1, e2) {
  if (missing(e2)) aten("neg", e1) else .Call(ffi_arithmetic, "-", e1, e2)
}

#' @export
`*.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "*", e1, e2)

#' @export
`/.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "/", e1, e2)

#' @export
`^.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "^", e1, e2)

#' @export
`%%.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "%%", e1, e2)

#' @export
`%/%.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "%/%", e1, e2)

#' @export
`==.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "==", e1, e2)

#' @export
`!=.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "!=", e1, e2)

#' @export
`<.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "<", e1, e2)

#' @export
`<=.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "<=", e1, e2)

#' @export
`>.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, ">", e1, e2)

#' @export
`>=.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, ">=", e1, e2)

#' @export
`&.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "&", e1, e2)

#' @export
`|.torch_tensor` <- function(e1, e2) .Call(ffi_arithmetic, "|", e1, e2)

#' @export
`!.torch_tensor` <- function(x) aten("logical_not", x)

#' @rawNamespace if (getRversion() >= "4.3.0") S3method("%*%", torch_tensor, multiply_matrices)
multiply_matrices <- function(x, y) aten("matmul", x, y)

#' @export
Math.torch_tensor <- function(x, ...) {
  switch(.Generic,
    log = log_base(x, ...),
    round = round_digits(x, ...),
    ceiling = aten("ceil", x),
    cumsum = , cumprod = aten(.Generic, x, 0L),
    cummax = , cummin = aten(.Generic, x, 0L)[[1L]],
    trigamma = aten("polygamma", 1L, x),
    gamma = , signif = , cospi = , sinpi = , tanpi = not_implemented_error(
      "`", .Generic, "()` is not defined for tensors. Convert with `as_array()` first."
    ),
    aten(.Generic, x)
  )
}

log_base <- function(x, base) {
  if (missing(base)) aten("log", x) else aten("log", x) / log(check_number(base, min = 0))
}

round_digits <- function(x, digits = 0) {
  if (check_whole_number(digits) == 0) aten("round", x) else aten("round", x, decimals = digits)
}

#' @export
Summary.torch_tensor <- function(..., na.rm = FALSE) { # nolint: object_name_linter.
  refuse_na_rm(na.rm)
  if (.Generic == "range") {
    return(aten("stack", list(min(...), max(...))))
  }
  reduce(.Generic, ...)
}

#' @export
mean.torch_tensor <- function(x, dim, keepdim = FALSE, ...,
                              na.rm = FALSE) { # nolint: object_name_linter.
  refuse_na_rm(na.rm)
  if (...length() > 0L) type_error("`mean()` of a tensor takes only `dim` and `keepdim`.")
  if (missing(dim)) x$mean() else x$mean(dim = dim, keepdim = keepdim)
}

refuse_na_rm <- function(na_rm) {
  if (!isFALSE(na_rm)) {
    value_error("`na.rm` must be FALSE for a tensor. Use `$nansum()` or `$nanmean()` to skip NaN.")
  }
}

# As in R, several arguments are reduced together.
reduce <- function(generic, ..., dim = NULL, keepdim = FALSE) {
  if (...length() > 1L) {
    if (!is.null(dim)) value_error("`dim` needs a single tensor. Join them first, or leave it out.")
    parts <- lapply(list(...), function(x) if (is_torch_tensor(x)) x$ravel() else c(x))
    return(aten(generic, aten("cat", parts)))
  }
  if (is.null(dim)) {
    return(aten(generic, ..1))
  }
  method <- switch(generic, max = "amax", min = "amin", generic)
  ..1[[method]](dim = dim, keepdim = keepdim)
}

#' @export
dim.torch_tensor <- function(x) tensor_fact(x, "shape")

#' @export
length.torch_tensor <- function(x) if (is_undefined_tensor(x)) 0L else tensor_fact(x, "numel")

#' @exportS3Method utils::head torch_tensor
head.torch_tensor <- function(x, n = 6L, ...) rows_from(x, 0L, traceable(rows_kept)(x, n))

#' @exportS3Method utils::tail torch_tensor
tail.torch_tensor <- function(x, n = 6L, ...) traceable(last_rows)(x, n)

last_rows <- function(x, n) {
  kept <- rows_kept(x, n)
  rows_from(x, x$size(1L) - kept, kept)
}

# narrow() lets a trace follow the numbers, but takes only dense tensors.
rows_from <- function(x, skipped, count) {
  if (layout_name(x) == "strided") {
    return(aten("narrow", x, 0L, skipped, count))
  }
  x[(skipped + 1):(skipped + count)]
}

rows_kept <- function(x, n) {
  rows <- x$size(1L)
  if (check_number(n) < 0) max(rows + trunc(n), 0) else min(trunc(n), rows)
}

#' @export
rev.torch_tensor <- function(x) {
  if (x$ndim != 1L) value_error("`x` must have one dimension. For others, use `torch_flip()`.")
  x[-1L:1L]
}

# R refuses to choose where both operands have a method. It asks this from version 4.3 on.
#' @rawNamespace if (getRversion() >= "4.3.0") S3method(chooseOpsMethod, torch_tensor)
chooseOpsMethod.torch_tensor <- function(x, y, mx, my, cl, reverse) {
  inherits(y, c("integer64", "factor", "data.frame"))
}

# The default finds any two external pointers equal.
#' @exportS3Method all.equal torch_tensor
all.equal.torch_tensor <- function(target, current, ...) {
  if (!is_torch_tensor(current)) {
    return("target is a tensor, current is not")
  }
  all.equal(comparable_values(target), comparable_values(current), ...)
}

comparable_values <- function(x) {
  if (is_undefined_tensor(x)) {
    return(NULL)
  }
  if (x$device$type == "meta") x$shape else as_array(x$detach()$to_dense())
}

# testthat's expect_equal() compares this in place of the pointer.
#' @exportS3Method waldo::compare_proxy
compare_proxy.torch_tensor <- function(x, path) { # nolint: object_name_linter.
  facts <- if (!is_undefined_tensor(x)) {
    list(
      values = comparable_values(x),
      device = as.character(x$device),
      requires_grad = x$requires_grad,
      grad_fn = x$grad_fn$name
    )
  }
  list(object = facts, path = path)
}
