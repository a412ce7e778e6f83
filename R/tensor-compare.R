# Whether two tensors are equal, for all.equal() and testthat.

# The default finds any two external pointers equal.
#' @exportS3Method all.equal torch_tensor
all.equal.torch_tensor <- function(target, current, ...) {
  if (!is_torch_tensor(current)) {
    return("target is a tensor, current is not")
  }
  compare <- function(tolerance = max(dtype_tolerance(target), dtype_tolerance(current)), ...) {
    all.equal(comparable_values(target), comparable_values(current), tolerance = tolerance, ...)
  }
  compare(...)
}

# Half of the digits, as R asks of doubles.
dtype_tolerance <- function(x) {
  sqrt(if (!is_undefined_tensor(x) && is_inexact(x)) torch_finfo(x$dtype)$eps else 2^-52)
}

comparable_values <- function(x) {
  if (is_undefined_tensor(x)) {
    return(NULL)
  }
  if (x$device$type == "meta") x$shape else exact_values(x$detach()$to_dense())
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
