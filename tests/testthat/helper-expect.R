# Compares `.object` with what the Python code returns, through nested lists. Tensors must agree
# in dtype, shape and values. `...` holds the code's inputs, as for `pytorch()`.
expect_matches_pytorch <- function(.object, .code, ..., tolerance = 1e-5) {
  label <- rlang::as_label(substitute(.object))
  force(.object)
  problems <- differences(.object, pytorch(.code, ...), tolerance, label)
  expect(
    length(problems) == 0L,
    c(paste("Not what PyTorch gives for:", paste(.code, collapse = "\n")), problems)
  )
  invisible(.object)
}

# Compares a tensor with R values. An array gives the shape as well; a vector stands for a tensor
# of at most one dimension. `dtype` is a dtype or its name.
expect_tensor <- function(x, values, dtype = NULL, tolerance = 1e-6) {
  label <- rlang::as_label(substitute(x))
  shape <- if (is.null(dim(values))) length(values) else dim(values)
  if (inherits(x, "torch_tensor")) {
    if (length(x$shape) == 0L && identical(shape, 1L)) shape <- integer()
    dtype <- dtype_name(if (is.null(dtype)) x$dtype else as_dtype(dtype, "dtype"))
  }
  problems <- tensor_differences(x, reference_tensor(dtype, shape, values), tolerance, label)
  expect(length(problems) == 0L, paste(problems, collapse = "\n"))
  invisible(x)
}

# Calls `fn` in a new R process that has this build of torch attached.
in_new_process <- function(fn, args = list()) {
  environment(fn) <- globalenv()
  callr::r(
    function(fn, args) {
      library(torch)
      do.call(fn, args, quote = TRUE)
    },
    list(fn, args)
  )
}

# These return one sentence for each difference.

differences <- function(actual, expected, tolerance, label) {
  if (inherits(expected, "reference_tensor")) {
    tensor_differences(actual, expected, tolerance, label)
  } else if (is.null(expected)) {
    # An absent gradient is None there and an undefined tensor here.
    absent <- is.null(actual) || (inherits(actual, "torch_tensor") && is_undefined_tensor(actual))
    if (!absent) paste(label, "should be NULL.")
  } else if (is.list(actual) || is.list(expected)) {
    list_differences(actual, expected, tolerance, label)
  } else if (is.atomic(actual)) {
    value_differences(actual, expected, tolerance, label)
  } else {
    sprintf("%s is a %s, not a %s vector.", label, class(actual)[[1L]], typeof(expected))
  }
}

# A dict is matched by name in any order, a list by position.
list_differences <- function(actual, expected, tolerance, label) {
  if (!is.list(actual) && !is.atomic(actual) && !is.null(actual)) {
    return(sprintf("%s is a %s, not a list.", label, class(actual)[[1L]]))
  }
  if (length(actual) != length(expected)) {
    return(sprintf("%s has length %d, not %d.", label, length(actual), length(expected)))
  }
  keys <- names(expected)
  if (!is.null(keys) && !setequal(names(actual), keys)) {
    return(sprintf("%s has names (%s), not (%s).", label, toString(names(actual)), toString(keys)))
  }
  unlist(lapply(if (is.null(keys)) seq_along(expected) else keys, function(key) {
    differences(actual[[key]], expected[[key]], tolerance, sprintf("%s[[%s]]", label, key))
  }))
}

tensor_differences <- function(actual, expected, tolerance, label) {
  if (!inherits(actual, "torch_tensor")) {
    return(sprintf("%s is a %s, not a tensor.", label, class(actual)[[1L]]))
  }
  if (is_undefined_tensor(actual)) return(paste(label, "is an undefined tensor."))
  if (!identical(as.double(actual$shape), as.double(expected$shape))) {
    return(sprintf(
      "%s has shape {%s}, not {%s}.", label, toString(actual$shape), toString(expected$shape)
    ))
  }
  dtype <- dtype_name(actual$dtype)
  if (actual$is_sparse() || actual$is_sparse_csr()) actual <- actual$to_dense()
  values <- as_array(actual)
  c(
    if (dtype != expected$dtype) sprintf("%s has dtype %s, not %s.", label, dtype, expected$dtype),
    value_differences(values, expected$values, if (is_exact(dtype)) 0 else tolerance, label)
  )
}

is_exact <- function(dtype) grepl("^(u?int|bool)", dtype)

value_differences <- function(actual, expected, tolerance, label) {
  if (length(actual) != length(expected)) {
    return(sprintf("%s has %d values, not %d.", label, length(actual), length(expected)))
  }
  if (is.raw(actual)) actual <- as.integer(actual)
  if (is.raw(expected)) expected <- as.integer(expected)
  wrong <- which(!are_close(actual, expected, tolerance))
  if (length(wrong) == 0L) return(NULL)
  first <- wrong[[1L]]
  sprintf(
    "%s differs in %d of %d values. Value %d is %s, not %s.", label, length(wrong), length(actual),
    first, format(actual[first], digits = 17L), format(expected[first], digits = 17L)
  )
}

# Each value must be within `tolerance`: absolute up to 1, relative above. Infinities must be equal,
# and NaN matches only NaN or NA.
are_close <- function(actual, expected, tolerance) {
  if (is.character(actual) != is.character(expected)) return(logical(length(actual)))
  if (bit64::is.integer64(actual) || bit64::is.integer64(expected)) {
    actual <- as.character(bit64::as.integer64(actual))
    expected <- as.character(bit64::as.integer64(expected))
  }
  actual <- as.vector(actual)
  expected <- as.vector(expected)
  close <- actual == expected
  if (is.double(expected) || is.complex(expected) || is.double(actual)) {
    near <- abs(actual - expected) <= tolerance * pmax(1, abs(expected))
    close <- close | (is.finite(expected) & near)
  }
  ifelse(is.na(actual) | is.na(expected), is.na(actual) & is.na(expected), close)
}
