#' Clip gradients
#'
#' Call these between `$backward()` and the optimizer's `$step()`. They change the gradients in
#' place and skip parameters that have none.
#'
#' `nn_utils_clip_grad_norm_()` treats all gradients as one vector and scales it down if its norm
#' exceeds `max_norm`. `nn_utils_clip_grad_value_()` clamps each element on its own.
#'
#' `nn_utils_get_total_norm()` and `nn_utils_clip_grads_with_norm_()` are the two halves of the
#' first: the norm of some tensors as one vector, and the scaling for a norm that you have.
#'
#' @param parameters A tensor or a list of tensors, such as `module$parameters`.
#' @param tensors A tensor or a list of tensors, such as gradients. Undefined ones are skipped.
#' @param max_norm The largest norm to allow.
#' @param norm_type The order of the norm; `Inf` takes the largest magnitude.
#' @param error_if_nonfinite Whether a norm that is infinite or `NaN` is an error, which leaves the
#'   gradients as they are. It waits for a GPU.
#' @param total_norm The gradients' norm, as a tensor or a number.
#' @param clip_value The largest magnitude to allow.
#' @return `nn_utils_get_total_norm()` returns the norm as a tensor, and
#'   `nn_utils_clip_grad_norm_()` the norm before clipping, invisibly. The others return `NULL`,
#'   invisibly.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(3, 4), requires_grad = TRUE)
#' (x^2)$sum()$backward()
#' nn_utils_clip_grad_norm_(x, max_norm = 1)
#' x$grad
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
