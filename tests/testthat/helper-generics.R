# Calls of R's generics that give tensors. Each is run on an R array `x` and on a tensor of it.

generic_calls <- alist(
  abs(x), sign(x), floor(x), ceiling(x), trunc(x), round(x), round(x, 1), round(x * 7L, -1),
  signif(x * 123L, 2), gamma(x), factorial(abs(x)), digamma(x), sinpi(x), cospi(x), tanpi(x),
  cumprod(x), cummax(x), cummin(x), Re(x), Im(x), Mod(x), Arg(x), Conj(x),
  is.na(x), is.nan(x), is.finite(x), is.infinite(x),
  sum(x, na.rm = TRUE), prod(x, 2.5, na.rm = TRUE), max(x), min(x, na.rm = TRUE), max(x, NULL, 1),
  range(x), range(x, finite = TRUE), all(x > 0), any(x > 0, FALSE),
  mean(x), mean(x, na.rm = TRUE), mean(x, trim = 0.2), mean(x, trim = 0.7, na.rm = TRUE),
  median(x), median(x, na.rm = TRUE), quantile(x), quantile(x, c(0.3, NA, 0.85), na.rm = TRUE),
  weighted.mean(x), weighted.mean(x, seq_along(x) - 1), weighted.mean(x, abs(rev(x)), na.rm = TRUE),
  scale(x), scale(x, FALSE), scale(x, scale = FALSE),
  diff(x), diff(x, 2), diff(x, differences = 2),
  t(x), rev(x), cbind(x), rbind(x, x), cbind(1L, x, NULL, x), rbind(c(0.5, 2), x),
  cbind(x, integer()), cbind(matrix(1:6, 3), x),
  rep(x, 2), rep(x, 0), rep(x, each = 2, times = 2.9), rep(x, seq_along(x) - 1),
  rep.int(x, 2), rep_len(x, length(x) + length(x) %/% 2), rep(x, 9, length(x) %/% 2, each = 2),
  head(x, 2), tail(x, -1), `dim<-`(x, NULL), `dim<-`(x, c(1, length(x))), `dim<-`(x, c(2, 6)),
  `length<-`(x, length(x) %/% 2), `length<-`(x / 2, length(x) + 2), `is.na<-`(x / 2, -1),
  split(x, seq_along(x) %% 3), `split<-`(x, seq_along(x) %% 2, value = list(0.5, 2)),
  sort(x), sort(x, decreasing = TRUE), sort(x, na.last = TRUE), sort(x, TRUE, na.last = FALSE),
  unique(x), unique(x, fromLast = TRUE), duplicated(x), duplicated(x, fromLast = TRUE),
  na.omit(x), na.exclude(x), na.fail(x)
)

# These need a matrix of 4 rows and 3 columns, of full rank.
matrix_calls <- alist(
  aperm(x), aperm(x, 1:2), aperm(x, resize = FALSE), head(x, c(2, -1)), tail(x, c(NA, 2)),
  subset(x, x[, 1] > 0), subset(x, select = -2), subset(x, c(TRUE, NA), 2, drop = TRUE),
  unique(cbind(x, x), MARGIN = 2), rowsum(x, c("b", "a", "b", "c")),
  rowsum(x, c(2, 1, 2, 1), FALSE), scale(x, x[1, ], c(1, 2, 4)),
  diffinv(x), diffinv(x[, 1], 3, 2, 1:6), diffinv(x, 2, xi = x[1:2, ]),
  kernapply(x, kernel("daniell", 1)), kernapply(x[, 2], kernel("fejer", 1, r = 2), TRUE),
  solve(x[1:3, ]), solve(x[1:3, ], x[4, ]), solve(x[1:3, ], t(x)), solve(x[1:3, ], diag(3)),
  chol(x[1:3, ] + diag(9, 3)), chol(x[1:3, ] + diag(c(9, 20, 14)), pivot = TRUE),
  unclass(determinant(x[1:3, ])), unclass(determinant(x[2:4, ], FALSE))
)

matrix_for_calls <- matrix(c(1.3, -0.4, 2.1, -1.7, 0.6, 1.9, -1.2, 0.2, -2.3, 0.8, 1.1, 1.6), 4)

# The warnings are of NaN, of recycling and of empty vectors.
call_on <- function(call, x) suppressWarnings(eval(call, list(x = x)))

# One sentence for each way in which a call on the tensor `x` differs from that on `values`.
base_r_differences <- function(call, x, values, tolerance) {
  expected <- tryCatch(call_on(call, values), error = identity)
  actual <- tryCatch(call_on(call, x), torch_error = identity)
  label <- paste(deparse1(call), "of", format(x), toString(values))
  if (inherits(expected, "error") || inherits(actual, "error")) {
    failed <- Filter(function(x) inherits(x, "error"), list(ours = actual, base = expected))
    return(if (length(failed) == 1L) paste(label, names(failed), conditionMessage(failed[[1L]])))
  }
  if (!is.list(expected)) expected <- list(expected)
  if (!is.list(actual)) actual <- list(actual)
  if (!identical(names(actual), names(expected)) || length(actual) != length(expected)) {
    return(paste(label, "has other parts."))
  }
  unlist(Map(function(ours, theirs) {
    if (!is_torch_tensor(ours)) return(paste(label, "is no tensor."))
    shape <- dim(theirs) %||% if (ours$ndim > 0L || length(theirs) != 1L) length(theirs)
    reference <- reference_tensor(dtype_name(ours$dtype), shape, as.vector(theirs))
    c(
      tensor_differences(ours, reference, tolerance, label),
      if (is.logical(theirs) != (ours$dtype == torch_bool()) && !is.logical(values) &&
            !all(is.na(theirs))) {
        paste(label, "has dtype", dtype_name(ours$dtype))
      }
    )
  }, actual, expected))
}

expect_like_base_r <- function(calls, values, dtype, shape = dim(values) %||% length(values)) {
  x <- torch_tensor(values, dtype)$reshape(shape)
  tolerance <- if (dtype %in% c("float64", "complex128")) 1e-10 else 1e-4
  problems <- unlist(lapply(calls, base_r_differences, x, values, tolerance))
  is_intact <- identical(as.complex(x), as.complex(torch_tensor(values, dtype)))
  if (!is_intact) problems <- c(problems, "The tensor changed.")
  expect(length(problems) == 0L, paste(c("Unlike base R:", problems), collapse = "\n"))
}
