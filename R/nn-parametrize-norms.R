#' Built-in parametrizations
#'
#' @description
#' Each registers a [parametrization][nn_utils_register_parametrization] of a module's weight.
#' [nn_utils_remove_parametrizations()] takes it away.
#'
#' * `nn_utils_spectral_norm()` divides the weight by its largest singular value. That is an
#'   estimate, which improves at each read of the weight in training mode. A vector is scaled to
#'   length 1.
#' * `nn_utils_parametrized_weight_norm()` learns the weight's lengths and its directions apart, as
#'   `original0` and `original1`. Make the optimizer afterwards.
#' * `nn_utils_orthogonal()` keeps the columns of a tall or square weight orthonormal, and the rows
#'   of a wide one. Leading dimensions are a batch. It starts from the weight's QR decomposition.
#'
#' The last two must be the weight's first parametrization. State dicts from PyTorch load, also with
#' the keys of its older `spectral_norm()` and `weight_norm()`, such as `weight_u` and `weight_g`.
#'
#' @param module A module.
#' @param name The name of one of its own parameters or buffers.
#' @param n_power_iterations How many steps improve the estimate at each read.
#' @param eps The least length by which a vector is divided.
#' @param dim The dimension of the outputs, counted from 1. For the spectral norm, `NULL` means 2
#'   for a transposed convolution, and else 1. For weight normalization each slice along it gets a
#'   length, and `NULL` or -1 gives one length for the whole tensor.
#' @param orthogonal_map `"matrix_exp"`, `"cayley"` or `"householder"`. `NULL` means the first for a
#'   square or complex weight, and else the last.
#' @param use_trivialization Whether to learn a change from a fixed orthogonal matrix, which takes
#'   more memory and often fewer steps. Without it, only `"householder"` starts from the QR
#'   decomposition and lets you assign to the weight.
#' @return `module`, invisibly.
#' @examplesIf torch_is_installed()
#' layer <- nn_utils_spectral_norm(nn_linear(4, 3))
#' linalg_svdvals(layer$weight)
#'
#' rotation <- nn_utils_orthogonal(nn_linear(3, 3))
#' rotation$weight$mm(rotation$weight$t())
#' @export
nn_utils_spectral_norm <- function(module, name = "weight", n_power_iterations = 1, eps = 1e-12,
                                   dim = NULL) {
  weight <- weight_to_parametrize(module, name, rank = 1L)
  dim <- dim %||% if (inherits(module, "nn_conv_transpose_nd") && weight$ndim > 1L) 2 else 1
  scaling <- spectral_norm_map(weight, n_power_iterations, eps, dim)
  # Only a name's first parametrization is inverted when it is added.
  if (is_parametrized(module, name)) scaling$right_inverse(weight)
  accept_former_keys(add_parametrization(module, name, scaling, unsafe = FALSE))
}

#' @rdname nn_utils_spectral_norm
#' @export
nn_utils_parametrized_weight_norm <- function(module, name = "weight", dim = 1) {
  weight <- weight_to_parametrize(module, name, rank = 1L, must_be_first = TRUE)
  dim <- weight_norm_dim(dim %||% -1, weight)
  scaling <- weight_norm_map(if (dim >= 0) dim + 1)
  accept_former_keys(add_parametrization(module, name, scaling, unsafe = TRUE))
}

weight_to_parametrize <- function(module, name, rank, must_be_first = FALSE) {
  weight <- tensor_to_parametrize(module, name)
  if (must_be_first && is_parametrized(module, name)) {
    value_error("`", name, "` is parametrized already. Register this parametrization first.")
  }
  if (weight$ndim < rank || weight$numel() == 0 || !is_differentiable_dtype(weight$dtype)) {
    value_error(
      "`name` must name a floating-point tensor of rank ", rank, " or more that is not empty, ",
      "and `", name, "` is ", kind_text(weight), "."
    )
  }
  weight
}

spectral_norm_map <- nn_module(
  "nn_spectral_norm",
  former_keys = c(`_orig` = "original", `_u` = "0._u", `_v` = "0._v"),
  initialize = function(weight, n_power_iterations = 1, eps = 1e-12, dim = 1) {
    self$n_power_iterations <- check_whole_number(n_power_iterations, min = 1, max = 1e4)
    self$eps <- check_number(eps, min = 0)
    self$dim <- along(seq_len(weight$ndim), dim)
    self$shape <- weight$shape
    if (weight$ndim > 1L) {
      matrix <- outputs_by_inputs(without_history(weight), self$dim)
      draw <- function(size) nn_buffer(unit_vector(aten("new_empty", matrix, size)$normal_(), eps))
      self$`_u` <- draw(matrix$shape[[1L]])
      self$`_v` <- draw(matrix$shape[[2L]])
    }
  },
  forward = function(weight) {
    if (weight$ndim == 1L) {
      return(unit_vector(weight, self$eps))
    }
    matrix <- outputs_by_inputs(weight, self$dim)
    if (self$training) improve_singular_vectors(self, matrix, self$n_power_iterations)
    # Copies, as a second forward pass may change the buffers before the backward pass.
    image <- aten("mv", matrix, aten("clone", self$`_v`))
    aten("div", weight, aten("sum", aten("mul", aten("conj", aten("clone", self$`_u`)), image)))
  },
  right_inverse = function(value) {
    if (check_exact_shape(value, self$shape, "value")$ndim > 1L) {
      improve_singular_vectors(self, outputs_by_inputs(value, self$dim), 15L)
    }
    value
  }
)

outputs_by_inputs <- function(weight, dim) {
  aten("flatten", aten("movedim", weight, dim - 1L, 0L), 1L)
}

unit_vector <- function(x, eps) x / aten("clamp_min", aten("linalg_vector_norm", x), eps)

improve_singular_vectors <- function(self, matrix, steps) {
  power_method(lapply(list(matrix, self$`_u`, self$`_v`), without_history), steps, self$eps)
}

# `tensors` are the matrix and the two vectors, which are changed in place. A function transform
# allows that only below its layer, or where each sample has its own.
power_method <- function(tensors, steps, eps) {
  if (is_transforming()) {
    is_batch <- top_layer()$kind == "batch"
    is_shared <- if (is_batch) vapply(insides(tensors), is.null, NA) else TRUE
    if (all(is_shared)) {
      tensors <- unwrapped(tensors)
      return(below_top_layer(power_method(tensors, steps, eps)))
    }
    if (any(is_shared[-1L])) {
      runtime_error(
        "A spectral norm in training mode has one estimate, but its weight differs by sample. ",
        "Call `$eval()`, or give each sample its own buffers `_u` and `_v`."
      )
    }
  }
  matrix <- tensors[[1L]]
  for (step in seq_len(steps)) {
    move_to_direction(tensors[[2L]], aten("mv", matrix, tensors[[3L]]), eps)
    move_to_direction(tensors[[3L]], aten("mv", aten("mH", matrix), tensors[[2L]]), eps)
  }
}

# An estimate of zero could never recover, so a weight of zeros leaves it alone.
move_to_direction <- function(estimate, x, eps) {
  aten("copy_", estimate, aten("where.self", aten("any", x), unit_vector(x, eps), estimate))
}

weight_norm_map <- nn_module(
  "nn_weight_norm",
  former_keys = c(`_g` = "original0", `_v` = "original1"),
  initialize = function(dim) self$dim <- dim,
  forward = function(weight_g, weight_v) {
    lengths <- aten("norm_except_dim", weight_v, 2L, (self$dim %||% 0L) - 1L)
    aten("mul", weight_v, aten("div", weight_g, lengths))
  },
  right_inverse = function(weight) {
    lengths <- aten("norm_except_dim", weight, 2L, (self$dim %||% 0L) - 1L)
    # A slice of zeros has no direction, and any will do.
    list(lengths, aten("masked_fill.Scalar", weight, aten("eq.Scalar", lengths, 0L), 1L))
  }
)
