#' Clip gradients
#'
#' @description
#' One very large gradient can throw training off course. Clipping limits its size. Do it after
#' `$backward()` and before the optimizer's `$step()`. The gradients are changed in place, and
#' parameters that have none are skipped.
#'
#' * `nn_utils_clip_grad_norm_()` treats all the gradients as one long vector, and finds its norm,
#'   or length. It then multiplies them all by `min(1, max_norm / (norm + 1e-6))`. Their direction
#'   stays the same.
#' * `nn_utils_clip_grad_value_()` limits each element `g` on its own, to
#'   `pmin(pmax(g, -clip_value), clip_value)`. That can change the direction.
#'
#' The other two are the halves of `nn_utils_clip_grad_norm_()`, for when you want to look at the
#' norm before you clip:
#'
#' * `nn_utils_get_total_norm()` finds the norm of some tensors, and changes nothing. Give it the
#'   gradients, not the parameters.
#' * `nn_utils_clip_grads_with_norm_()` scales the gradients for a norm that you already have.
#'
#' @param parameters A tensor or a list of tensors, such as `model$parameters`. Their `$grad` is
#'   clipped.
#' @param tensors A tensor or a list of tensors, such as gradients. Undefined ones are skipped.
#' @param max_norm The largest norm to allow, a number of at least 0.
#' @param norm_type The order `p` of the norm, `sum(abs(g)^p)^(1 / p)`. `Inf` means `max(abs(g))`.
#' @param error_if_nonfinite If `TRUE`, a norm that is infinite or `NaN` is an error, and the
#'   gradients stay as they are. On a GPU, the check makes R wait for the result. If `FALSE`,
#'   clipping by such a norm leaves `NaN` in the gradients.
#' @param total_norm The norm of the gradients, as a number or a tensor with one element.
#' @param clip_value The largest absolute value to allow, a number of at least 0.
#' @return `nn_utils_get_total_norm()` returns the norm, as a floating-point tensor with no
#'   dimensions. `nn_utils_clip_grad_norm_()` returns the norm from before clipping in the same
#'   form, invisibly. The other two return `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' # The gradient is c(6, 8), whose norm is 10
#' x <- torch_tensor(c(3, 4), requires_grad = TRUE)
#' (x^2)$sum()$backward()
#'
#' before <- nn_utils_clip_grad_norm_(x, max_norm = 5)
#' before
#' x$grad
#'
#' nn_utils_clip_grad_value_(x, clip_value = 3.5)
#' x$grad
#'
#' # A training step that clips in two parts
#' model <- nn_linear(3, 1)
#' optimizer <- optim_sgd(model$parameters, lr = 0.1)
#' nnf_mse_loss(model(torch_randn(8, 3)), torch_randn(8, 1))$backward()
#'
#' total <- nn_utils_get_total_norm(lapply(model$parameters, function(p) p$grad))
#' total
#' nn_utils_clip_grads_with_norm_(model$parameters, max_norm = 1, total_norm = total)
#' optimizer$step()
#' @seealso [with_detect_anomaly()] to find where a gradient became `NaN`.
#' @concept weights
#' @export
nn_utils_clip_grad_norm_ <- function(parameters, max_norm, norm_type = 2,
                                     error_if_nonfinite = FALSE) {
  check_number(max_norm, min = 0)
  gradients <- defined_gradients(parameters)
  with_no_grad({
    total <- joint_norm(gradients, norm_type, error_if_nonfinite)
    scale_to_norm(gradients, max_norm, total)
  })
  invisible(total)
}

#' @rdname nn_utils_clip_grad_norm_
#' @export
nn_utils_get_total_norm <- function(tensors, norm_type = 2, error_if_nonfinite = FALSE) {
  defined <- Filter(Negate(is_undefined_tensor), tensor_items(tensors, "tensors"))
  with_no_grad(joint_norm(defined, norm_type, error_if_nonfinite))
}

#' @rdname nn_utils_clip_grad_norm_
#' @export
nn_utils_clip_grads_with_norm_ <- function(parameters, max_norm, total_norm) {
  check_number(max_norm, min = 0)
  if (!is_torch_tensor(total_norm)) {
    total_norm <- torch_scalar_tensor(check_number(total_norm, min = 0), "float64", "cpu")
  }
  if (total_norm$numel() != 1) wrong_shape(total_norm$shape, "total_norm", "() or (1)")
  gradients <- defined_gradients(parameters)
  with_no_grad(scale_to_norm(gradients, max_norm, aten("squeeze", total_norm)))
  invisible()
}

#' @rdname nn_utils_clip_grad_norm_
#' @export
nn_utils_clip_grad_value_ <- function(parameters, clip_value) {
  check_number(clip_value, min = 0)
  gradients <- defined_gradients(parameters)
  if (length(gradients) > 0L) {
    with_no_grad({
      aten("_foreach_clamp_min_.Scalar", gradients, -clip_value)
      aten("_foreach_clamp_max_.Scalar", gradients, clip_value)
    })
  }
  invisible()
}

joint_norm <- function(tensors, norm_type, error_if_nonfinite) {
  check_number(norm_type)
  check_flag(error_if_nonfinite)
  if (length(tensors) == 0L) {
    return(torch_scalar_tensor(0))
  }
  total <- aten("linalg_vector_norm", gradient_norms(tensors, norm_type), norm_type)
  if (error_if_nonfinite) check_in_each_call(check_finite_norm, total)
  total
}

check_finite_norm <- function(total) {
  # Inside torch_vmap() there is one for each sample.
  worst <- max(as.numeric(total))
  if (!is.finite(worst)) {
    runtime_error(
      "The total norm is ", worst, ", and `error_if_nonfinite` is TRUE. ",
      "`with_detect_anomaly()` finds the operator that made a gradient NaN."
    )
  }
}

scale_to_norm <- function(gradients, max_norm, total) {
  if (length(gradients) > 0L) {
    # The factor stays a tensor, so that the host need not wait for the device.
    ratio <- aten("mul", aten("reciprocal", aten("add", total, 1e-6)), max_norm)
    aten("_foreach_mul_.Tensor", gradients, aten("clamp_max", ratio, 1))
  }
}

# One norm for each gradient, as a vector. The batched way refuses sparse gradients and a mix of
# devices; trying it costs less than asking every gradient about both.
gradient_norms <- function(gradients, norm_type) {
  tryCatch(
    aten("stack", aten("_foreach_norm.Scalar", gradients, norm_type)),
    torch_error = function(error) {
      aten("stack", lapply(gradients, function(gradient) {
        if (gradient$is_sparse()) gradient <- aten("values", aten("coalesce", gradient))
        aten("linalg_vector_norm", gradient, norm_type)$cpu()
      }))
    }
  )
}
