# The parameters, values and shapes that distributions are given.

as_distribution_shape <- function(sizes, arg) {
  if (length(sizes) == 0L && !is_torch_tensor(sizes)) {
    return(integer())
  }
  sizes <- check_integers(sizes, min = 0, arg)
  as.integer(vapply(sizes, check_whole_number, 0, max = .Machine$integer.max, arg = arg))
}

check_distribution <- function(x, arg = deparse(substitute(x))) {
  if (!inherits(x, "torch_Distribution")) {
    wrong_type(x, arg, "a distribution, such as `distr_normal()`")
  }
  x
}

without_last <- function(shape, count) utils::head(shape, length(shape) - count)

check_last_sizes <- function(shape, sizes, arg) {
  if (!identical(utils::tail(shape, length(sizes)), sizes)) {
    wrong_shape(shape, arg, paste0("(..., ", toString(sizes), ")"))
  }
}

# The shape to which two shapes broadcast, or NULL.
common_shape <- function(a, b) {
  rank <- max(length(a), length(b))
  a <- c(rep(1L, rank - length(a)), a)
  b <- c(rep(1L, rank - length(b)), b)
  if (all(a == b | a == 1L | b == 1L)) a + (a == 1L) * (b - 1L)
}

# `shapes` holds batch shapes, named by their arguments.
common_batch_shape <- function(shapes) {
  Reduce(x = shapes, function(a, b) {
    common_shape(a, b) %||% value_error(
      "The batch shapes ",
      paste0("of `", names(shapes), "`, ", vapply(shapes, sizes_text, ""), collapse = ", and "),
      ", do not broadcast. Counted from the end, sizes must be equal or 1."
    )
  })
}

check_expansion <- function(distribution, batch_shape) {
  batch_shape <- as_distribution_shape(batch_shape, "batch_shape")
  if (!identical(common_shape(distribution$batch_shape, batch_shape), batch_shape)) {
    value_error(
      "`batch_shape` ", sizes_text(batch_shape), " does not extend the batch shape ",
      sizes_text(distribution$batch_shape), ". Add sizes in front, or replace sizes of 1."
    )
  }
  batch_shape
}

# A floating tensor. R numbers and integer tensors take the dtype of `like`, or the default one.
as_real_tensor <- function(x, arg, like = NULL) {
  if (is_torch_tensor(x) && x$is_floating_point()) {
    return(x)
  }
  has_dtype <- !is.null(like) && like$is_floating_point()
  dtype <- if (has_dtype) like$dtype else torch_get_default_dtype()
  if (is_torch_tensor(x) && !x$is_complex()) {
    x$to(dtype = dtype)
  } else if (is.numeric(x) || is.logical(x)) {
    torch_tensor(x, dtype = dtype, device = like$device)
  } else {
    wrong_type(x, arg, "real numbers, in a tensor or an R vector")
  }
}

# A named list of parameters as floating tensors.
as_real_tensors <- function(parameters) {
  tensors <- Filter(is_torch_tensor, parameters)
  like <- Find(function(x) x$is_floating_point(), tensors) %||% Find(is_torch_tensor, tensors)
  Map(function(x, arg) as_real_tensor(x, arg, like), parameters, names(parameters))
}

broadcast_parameters <- function(parameters) {
  parameters <- as_real_tensors(parameters)
  lapply(parameters, expand_to, common_batch_shape(lapply(parameters, function(x) x$shape)))
}

# For a parameter that stands beside vectors or matrices, a single R number adds no batch dimension.
as_batch_parameter <- function(x, arg, like = NULL) {
  parameter <- as_real_tensor(x, arg, like)
  if (!is_torch_tensor(x) && length(x) == 1L) aten("reshape", parameter, integer()) else parameter
}

# The first floating tensor among the fields of `x`, or theirs. R numbers take its dtype and device.
first_tensor <- function(x) {
  if (is_torch_tensor(x)) {
    return(if (x$is_floating_point()) x)
  }
  if (inherits(x, "torch_Transform")) x <- transform_fields(x)
  if (inherits(x, "torch_Distribution")) x <- mget(sort(field_names(x)), x)
  for (item in if (is.list(x)) unclass(x)) {
    found <- first_tensor(item)
    if (!is.null(found)) {
      return(found)
    }
  }
  NULL
}

# The distribution `inner`, under the `validate_args` of `outer` if that has one.
validated_as <- function(outer, inner) {
  if (!is.null(outer$.validate_args)) {
    inner <- inner$clone()
    inner$.validate_args <- outer$.validate_args
  }
  inner
}

checks_numbers <- function(distribution, x) !isFALSE(distribution$.validate_args) && has_values(x)

is_strict <- function(distribution) isTRUE(distribution$.validate_args)

# A replay computes `mask` too, and raises the same error.
refuse_where <- function(mask, ...) check_in_each_call(check_nowhere, paste0(...), mask)

check_nowhere <- function(message, mask) if (holds_anywhere(mask)) value_error(message)

# `open` excludes `min` itself from the limits, under strict validation.
check_limits <- function(distribution, x, arg, min = -Inf, max = Inf, open = FALSE) {
  strict <- is_strict(distribution)
  if (!checks_numbers(distribution, x) || (!strict && min == -Inf)) {
    return(x)
  }
  check_in_each_call(check_range, arg, min, max, open, strict, x$detach())
  x
}

check_range <- function(arg, min, max, open, strict, x) {
  range <- value_range(x)
  wrong <- range < min | range > max | (strict & open & range == min)
  wrong[is.na(wrong)] <- strict
  if (any(wrong)) {
    wanted <- if (open) paste(" above", min) else bounds(min, max)
    value_error("`", arg, "` must hold numbers", wanted, ", but it holds ", range[wrong][[1L]], ".")
  }
}

# The argument `value` as a tensor, checked against the support under strict validation.
as_value <- function(distribution, value, like, min = -Inf, max = Inf, whole = FALSE) {
  value <- as_real_tensor(value, "value", like)
  if (is_strict(distribution)) {
    check_limits(distribution, value, "value", min, max)
    if (whole) check_in_each_call(check_whole_values, value)
  }
  value
}

check_whole_values <- function(value) {
  if (has_values(value) && !aten("equal", value, aten("trunc", value))) {
    value_error("`value` must hold whole numbers, but it holds a fraction or NaN.")
  }
}
