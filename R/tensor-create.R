#' @rdname torch_zeros
#' @export
torch_zeros <- function(..., names = NULL, dtype = NULL, layout = NULL, device = NULL,
                        requires_grad = FALSE) {
  create("zeros", size_in(...), names, dtype, layout, device, requires_grad)
}

#' @rdname torch_zeros
#' @export
torch_ones <- function(..., names = NULL, dtype = NULL, layout = NULL, device = NULL,
                       requires_grad = FALSE) {
  create("ones", size_in(...), names, dtype, layout, device, requires_grad)
}

#' @rdname torch_empty
#' @export
torch_empty <- function(..., names = NULL, dtype = NULL, layout = NULL, device = NULL,
                        requires_grad = FALSE) {
  create("empty", size_in(...), names, dtype, layout, device, requires_grad)
}

#' @rdname torch_rand
#' @export
torch_rand <- function(..., names = NULL, dtype = NULL, layout = NULL, device = NULL,
                       requires_grad = FALSE) {
  create("rand", size_in(...), names, dtype, layout, device, requires_grad)
}

#' @rdname torch_rand
#' @export
torch_randn <- function(..., names = NULL, dtype = NULL, layout = NULL, device = NULL,
                        requires_grad = FALSE) {
  create("randn", size_in(...), names, dtype, layout, device, requires_grad)
}

#' @rdname torch_zeros
#' @export
torch_full <- function(size, fill_value, names = NULL, dtype = NULL, layout = NULL, device = NULL,
                       requires_grad = FALSE) {
  # With no tensor among the arguments, the binding cannot tell that this NA may become NaN.
  is_na <- (is.logical(fill_value) || is.integer(fill_value)) && isTRUE(is.na(fill_value))
  if (is_na && !is.null(dtype) && as_dtype(dtype)$is_floating_point) fill_value <- NaN
  aten(
    "full", size, fill_value, names = names, dtype = dtype, layout = layout, device = device,
    requires_grad = requires_grad
  )
}

#' @rdname torch_zeros
#' @export
torch_zeros_like <- function(input, dtype = NULL, layout = NULL, device = NULL,
                             requires_grad = FALSE, memory_format = torch_preserve_format()) {
  create_like("zeros_like", input, dtype, layout, device, requires_grad, memory_format)
}

#' @rdname torch_zeros
#' @export
torch_ones_like <- function(input, dtype = NULL, layout = NULL, device = NULL,
                            requires_grad = FALSE, memory_format = torch_preserve_format()) {
  create_like("ones_like", input, dtype, layout, device, requires_grad, memory_format)
}

#' @rdname torch_empty
#' @export
torch_empty_like <- function(input, dtype = NULL, layout = NULL, device = NULL,
                             requires_grad = FALSE, memory_format = torch_preserve_format()) {
  create_like("empty_like", input, dtype, layout, device, requires_grad, memory_format)
}

#' @rdname torch_rand
#' @export
torch_rand_like <- function(input, dtype = NULL, layout = NULL, device = NULL,
                            requires_grad = FALSE, memory_format = torch_preserve_format()) {
  create_like("rand_like", input, dtype, layout, device, requires_grad, memory_format)
}

#' @rdname torch_rand
#' @export
torch_randn_like <- function(input, dtype = NULL, layout = NULL, device = NULL,
                             requires_grad = FALSE, memory_format = torch_preserve_format()) {
  create_like("randn_like", input, dtype, layout, device, requires_grad, memory_format)
}

#' @rdname torch_zeros
#' @export
torch_full_like <- function(input, fill_value, dtype = NULL, layout = NULL, device = NULL,
                            requires_grad = FALSE, memory_format = torch_preserve_format()) {
  create_like("full_like", input, dtype, layout, device, requires_grad, memory_format, fill_value)
}

#' @rdname torch_empty
#' @export
torch_empty_strided <- function(size, stride, dtype = NULL, layout = NULL, device = NULL,
                                requires_grad = FALSE, pin_memory = FALSE) {
  aten(
    "empty_strided", size, stride, dtype = dtype, layout = layout, device = device,
    requires_grad = requires_grad, pin_memory = pin_memory
  )
}

#' @rdname torch_eye
#' @export
torch_eye <- function(n, m = n, dtype = NULL, layout = NULL, device = NULL, requires_grad = FALSE) {
  aten(
    "eye.m", n, m, dtype = dtype, layout = layout, device = device, requires_grad = requires_grad
  )
}

create <- function(operator, size, names, dtype, layout, device, requires_grad) {
  if (!is.null(names)) check_named_tensors()
  aten(
    operator, size, names = names, dtype = dtype, layout = layout, device = device,
    requires_grad = requires_grad
  )
}

create_like <- function(operator, input, dtype, layout, device, requires_grad, memory_format, ...) {
  if (is.numeric(input) || is.logical(input)) input <- torch_tensor(input)
  aten(
    operator, check_tensor(input), ..., dtype = dtype, layout = layout, device = device,
    requires_grad = requires_grad, memory_format = memory_format
  )
}

size_in <- function(...) {
  unknown <- if (!is.null(...names())) setdiff(...names(), c("", "size"))
  if (length(unknown) > 0L) {
    type_error("There is no argument `", unknown[[1L]], "`. Give the size as unnamed numbers.")
  }
  if (...length() == 1L) ..1 else list(...)
}

#' @rdname torch_arange
#' @export
torch_arange <- function(start, end, step = 1L, dtype = NULL, layout = NULL, device = NULL,
                         requires_grad = FALSE) {
  if (missing(end) && !missing(start)) {
    return(torch_arange(1L, start, step, dtype, layout, device, requires_grad))
  }
  start <- if (missing(start)) 1L else finite_number(start)
  end <- finite_number(end)
  step <- finite_number(step)
  if (step == 0) wrong_value(step, "step", "above or below 0")
  # The tolerance is that of seq(): it keeps an end that rounding has left just out of reach.
  count <- floor((as.numeric(end) - start) / step + 1e-10) + 1
  if (count < 0) {
    value_error("`step` leads from `start` (", start, ") away from `end` (", end, "). Negate it.")
  }
  dtype <- as_dtype(
    dtype %||% if (is.integer(c(start, end, step))) "int64" else torch_get_default_dtype()
  )
  if (!dtype$is_floating_point && (start != trunc(start) || step != trunc(step))) {
    value_error("`start` and `step` must be whole for the dtype ", dtype, ". Use a floating one.")
  }
  past_end <- start + max(0, count - if (dtype$is_floating_point) 0.5 else 0) * step
  aten(
    "arange.start_step", start, past_end, step, dtype = dtype, layout = layout, device = device,
    requires_grad = requires_grad
  )
}

#' @rdname torch_arange
#' @export
torch_range <- function(start, end, step = 1, dtype = NULL, layout = NULL, device = NULL,
                        requires_grad = FALSE) {
  torch_arange(start, end, step, dtype, layout, device, requires_grad)
}

#' @rdname torch_linspace
#' @export
torch_linspace <- function(start, end, steps = 100, dtype = NULL, layout = NULL, device = NULL,
                           requires_grad = FALSE) {
  aten(
    "linspace.default", start, end, steps, dtype = dtype, layout = layout, device = device,
    requires_grad = requires_grad
  )
}

#' @rdname torch_linspace
#' @export
torch_logspace <- function(start, end, steps = 100, base = 10, dtype = NULL, layout = NULL,
                           device = NULL, requires_grad = FALSE) {
  aten(
    "logspace.default", start, end, steps, base, dtype = dtype, layout = layout, device = device,
    requires_grad = requires_grad
  )
}

finite_number <- function(x, arg = deparse(substitute(x))) {
  number <- if (is_torch_tensor(x)) x$item() else x
  if (!is.finite(check_number(number, arg = arg))) wrong_value(number, arg, "finite")
  number
}

#' @rdname torch_randint
#' @export
torch_randint <- function(low, high, size, generator = NULL, dtype = NULL, layout = NULL,
                          device = NULL, requires_grad = FALSE,
                          memory_format = torch_preserve_format()) {
  if (missing(low)) low <- 0L
  aten(
    "randint", low = low, high = high, size = size, generator = generator,
    dtype = dtype %||% torch_get_default_dtype(), layout = layout, device = device,
    requires_grad = requires_grad
  )
}

#' @rdname torch_randint
#' @export
torch_randint_like <- function(input, low, high, dtype = NULL, layout = NULL, device = NULL,
                               requires_grad = FALSE) {
  if (missing(low)) low <- 0L
  input <- check_tensor(input)$detach()
  create_like("randint_like", input, dtype, layout, device, requires_grad, NULL, low, high)
}

#' @rdname torch_randperm
#' @export
torch_randperm <- function(n, dtype = torch_int64(), layout = NULL, device = NULL,
                           requires_grad = FALSE) {
  aten(
    "randperm.default", n, dtype = dtype, layout = layout, device = device,
    requires_grad = requires_grad
  )
}

#' @rdname torch_normal
#' @export
torch_normal <- function(mean, std, size = NULL, generator = NULL, ...) {
  if (missing(mean)) mean <- 0
  if (missing(std)) std <- 1
  aten("normal", mean, std, size = size, generator = generator, ...)
}
