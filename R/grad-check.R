#' Check gradients against finite differences
#'
#' `autograd_gradcheck()` tests whether autograd gives the right derivatives for a function. Use it
#' on an [autograd_function()] that you have written.
#'
#' It moves one element of the input at a time, and estimates the derivative as
#' `(func(x + eps) - func(x - eps)) / (2 * eps)`. It compares each estimate with what autograd
#' gives. That takes two calls for each element, so keep the inputs small.
#'
#' The defaults are meant for float64 or complex128 inputs, and other dtypes give a warning. Choose
#' a point at which `func` is smooth. `func` must draw no random numbers.
#'
#' @param func A function or a module. It returns a tensor or a list of tensors. Results of an
#'   integer or bool dtype are not checked.
#' @param inputs A tensor, or a list of arguments that are passed to `func` as by
#'   [base::do.call()]. The check covers the tensors among them that require a gradient. None is
#'   changed.
#' @param eps The size of the step.
#' @param atol,rtol The absolute and the relative tolerance. A derivative passes if it is within
#'   `atol + rtol * abs(estimate)` of the estimate.
#' @param raise_exception If `TRUE`, a wrong derivative is an error of class
#'   `torch_gradcheck_error`, which says where it is. If `FALSE`, it makes the result `FALSE`.
#' @return `TRUE` if all the derivatives pass, and otherwise `FALSE`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(2, 3), dtype = torch_float64(), requires_grad = TRUE)
#' autograd_gradcheck(torch_square, x)
#'
#' # This derivative lacks a factor of x
#' careless_square <- autograd_function(
#'   forward = function(ctx, x) x^2,
#'   backward = function(ctx, grad) list(x = 2 * grad)
#' )
#' try(autograd_gradcheck(careless_square, x))
#' autograd_gradcheck(careless_square, x, raise_exception = FALSE)
#' @concept autograd
#' @export
autograd_gradcheck <- function(func, inputs, eps = 1e-06, atol = 1e-05, rtol = 0.001,
                               raise_exception = TRUE) {
  check_function(func)
  check_positive_number(eps)
  check_number(atol, min = 0)
  check_number(rtol, min = 0)
  check_flag(raise_exception)
  if (is_torch_tensor(inputs)) inputs <- list(inputs)
  local_enable_grad()
  checked <- checked_positions(inputs)
  point <- lapply(unname(inputs[checked]), function(x) as_real_pairs(aten("detach", x)))
  real_func <- function(...) {
    inputs[checked] <- Map(from_real_pairs, list(...), inputs[checked])
    outputs <- as_tensor_list(call_with(func, inputs), "func(inputs)")
    if (!any(vapply(outputs, is_inexact, NA))) value_error("`func` gives no floating tensor.")
    lapply(outputs, function(x) if (is_inexact(x)) as_real_pairs(x) else torch_zeros(0L))
  }
  analytical <- autograd_jacobian(real_func, point)
  for (j in seq_along(point)) {
    numerical <- central_differences(real_func, point, j, eps)
    for (i in seq_along(numerical)) {
      mismatch <- first_mismatch(analytical[[i]][[j]], numerical[[i]], point[[j]], atol, rtol)
      if (is.null(mismatch)) next
      if (!raise_exception) {
        return(FALSE)
      }
      runtime_error(
        "The derivative of output ", i, " by input ", checked[[j]], " is wrong at ", mismatch,
        class = "torch_gradcheck_error"
      )
    }
  }
  TRUE
}

checked_positions <- function(inputs) {
  if (!is.list(inputs)) wrong_type(inputs, "inputs", "a tensor or a list of arguments")
  positions <- which(vapply(inputs, function(x) is_torch_tensor(x) && x$requires_grad, NA))
  if (length(positions) == 0L) {
    value_error("`inputs` has nothing to check. Make a tensor with `requires_grad = TRUE`.")
  }
  if (!all(vapply(inputs[positions], is_dense_tensor, NA))) {
    type_error("`inputs` must be dense to be checked. Let `func` convert them to another layout.")
  }
  dtypes <- vapply(inputs[positions], function(x) dtype_name(x$dtype), "")
  if (!all(dtypes %in% c("float64", "complex128"))) {
    raise_warning("Rounding may fail the check, as not all of `inputs` are float64 or complex128.")
  }
  positions
}

# A complex number is checked as two real ones, along a new last dimension.
as_real_pairs <- function(x) {
  x <- x$to_dense()
  if (x$is_complex()) aten("view_as_real", aten("resolve_conj", x)) else x
}

from_real_pairs <- function(x, like) if (like$is_complex()) aten("view_as_complex", x) else x

# For each output, an R matrix with a column for each element of `point[[j]]`, in row-major order.
central_differences <- function(func, point, j, eps) {
  values_at <- function(element, step) {
    moved <- aten("clone", point[[j]], torch_contiguous_format())
    aten("add_.Scalar", aten("select.int", aten("view", moved, -1L), 0L, element - 1L), step)
    point[[j]] <- moved
    # `func` may itself differentiate by its arguments.
    outputs <- call_with(func, lapply(point, function(x) aten("detach", x)$requires_grad_()))
    lapply(outputs, function(x) as.double(aten("reshape", x, -1L)))
  }
  columns <- lapply(seq_len(point[[j]]$numel()), function(element) {
    changes <- Map(`-`, values_at(element, eps), values_at(element, -eps))
    lapply(changes, `/`, 2 * eps)
  })
  .mapply(cbind, columns, NULL)
}

# A sentence on the first place where two Jacobians differ, or NULL.
first_mismatch <- function(analytical, numerical, input, atol, rtol) {
  output_shape <- analytical$shape[seq_len(analytical$ndim - input$ndim)]
  analytical <- as_array(aten("reshape", analytical, dim(numerical)))
  agrees <- abs(analytical - numerical) <= atol + rtol * abs(numerical) & is.finite(numerical)
  wrong <- which(!agrees | is.na(agrees), arr.ind = TRUE)
  if (nrow(wrong) == 0L) {
    return(NULL)
  }
  first <- wrong[1L, , drop = FALSE]
  position <- function(i, shape) {
    if (length(shape) > 0L) paste0("[", toString(rev(arrayInd(i, rev(shape)))), "]")
  }
  paste0(
    nrow(wrong), " of ", length(agrees), " places. For output", position(first[[1L]], output_shape),
    " by input", position(first[[2L]], input$shape), ", autograd gives ", format(analytical[first]),
    " and finite differences give ", format(numerical[first]), "."
  )
}
