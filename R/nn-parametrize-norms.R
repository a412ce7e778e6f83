#' Spectral normalization
#'
#' @description
#' `nn_utils_spectral_norm()` makes a module divide its weight `w` by the largest singular value,
#' `w / svd(w)$d[1]`. Multiplying by that weight then never lengthens a vector. It is often used to
#' steady the training of a generative adversarial network.
#'
#' It is a [parametrization][nn_utils_register_parametrization], so it holds throughout training.
#' [nn_utils_remove_parametrizations()] takes it away.
#'
#' @details
#' The singular value is an estimate, found by power iteration. In training mode, each read of the
#' weight improves the estimate. After `$eval()`, reads leave it as it is.
#'
#' A weight with more than two dimensions is treated as a matrix, with a row for each position along
#' `dim`. A vector is simply scaled to length 1.
#'
#' State dicts from PyTorch load into the module. So do those from its older `spectral_norm()`,
#' which have keys such as `weight_orig` and `weight_u`.
#'
#' @param module A module, which is changed in place.
#' @param name The name of a floating-point parameter or buffer of `module` itself.
#' @param n_power_iterations The number of steps by which each read improves the estimate, from 1 to
#'   10,000.
#' @param eps The smallest length by which a vector is divided, so that nothing is divided by 0.
#' @param dim The dimension of the weight that holds the outputs, counted from 1. `NULL` means 2 for
#'   a transposed convolution, and 1 for anything else.
#' @return `module`, invisibly. Its weight keeps its shape and dtype.
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(4, 3)
#' nn_init_normal_(layer$weight)
#' linalg_svdvals(layer$weight)
#'
#' # The largest singular value is now about 1
#' nn_utils_spectral_norm(layer)
#' linalg_svdvals(layer$weight)
#' @seealso [nn_utils_orthogonal()] to make all the singular values 1, and
#'   [nn_utils_parametrized_weight_norm()].
#' @concept weights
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

#' Weight normalization
#'
#' @description
#' `nn_utils_parametrized_weight_norm()` makes a module learn the length of its weights apart from
#' their direction, which can speed training up. Each row of the weight is computed from a length
#' `g` and a vector `v`, as `g * v / sqrt(sum(v^2))`. The weight starts with the value that it had.
#'
#' It is a [parametrization][nn_utils_register_parametrization], and must be the first one of that
#' weight. [nn_utils_remove_parametrizations()] takes it away.
#'
#' @details
#' Two new parameters replace the weight, so **make the optimizer afterwards**. They are in
#' `module$parametrizations[[name]]`. `original0` holds the lengths, and `original1` holds the
#' directions, in the shape of the weight.
#'
#' State dicts from PyTorch load into the module. So do those from its older `weight_norm()`, which
#' have the keys `weight_g` and `weight_v`.
#'
#' @param dim Each slice along this dimension, counted from 1, gets a length of its own. The default
#'   gives one to each output of a linear layer or a convolution. `NULL` gives one length to the
#'   whole tensor. So does -1, which here does not mean the last dimension.
#' @inheritParams nn_utils_spectral_norm
#' @inherit nn_utils_spectral_norm return
#' @examplesIf torch_is_installed()
#' layer <- nn_linear(2, 2, bias = FALSE)
#' nn_utils_vector_to_parameters(c(3, 4, 0, 2), layer$parameters)
#' nn_utils_parametrized_weight_norm(layer)
#' names(layer$parameters)
#'
#' # The weight is as before, and its rows have lengths 5 and 2
#' layer$weight
#' layer$parametrizations$weight$original0
#' @seealso [nn_utils_weight_norm] for an older form that you must update yourself, and
#'   [nn_utils_spectral_norm()].
#' @concept weights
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
