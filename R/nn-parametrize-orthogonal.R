#' Keep a weight orthogonal
#'
#' @description
#' `nn_utils_orthogonal()` keeps a module's weight orthogonal throughout training. The columns of a
#' square or tall weight then have length 1 and are at right angles to each other. For a wide
#' weight, that holds for the rows. A square weight of this kind keeps the length of every vector,
#' which helps a recurrent network to keep its gradients.
#'
#' It is a [parametrization][nn_utils_register_parametrization], and must be the first one of that
#' weight. [nn_utils_remove_parametrizations()] takes it away.
#'
#' @details
#' By default, the weight starts as the orthogonal factor of its QR decomposition. If it has more
#' than two dimensions, the last two hold the matrices, and each of those is orthogonal on its own.
#'
#' @param orthogonal_map How to make an orthogonal matrix from unconstrained numbers. The first two
#'   choices arrange those numbers in a matrix `A` for which `t(A)` is `-A`.
#'
#'   * `"matrix_exp"` takes the matrix exponential of `A`.
#'   * `"cayley"` takes `solve(I - A / 2, I + A / 2)`, where `I` is the identity matrix.
#'   * `"householder"` multiplies reflections, one for each column. It is for real weights only.
#'
#'   `NULL` means `"matrix_exp"` for a square or complex weight, and `"householder"` for any other.
#' @param use_trivialization If `TRUE`, the module stores a fixed orthogonal matrix and learns a
#'   change from it. That takes more memory, and often fewer steps. If `FALSE`, only `"householder"`
#'   starts from the QR decomposition and lets you assign to the weight.
#' @inheritParams nn_utils_spectral_norm
#' @inherit nn_utils_spectral_norm return
#' @examplesIf torch_is_installed()
#' layer <- nn_utils_orthogonal(nn_linear(3, 3, bias = FALSE))
#' round(crossprod(as_array(layer$weight)), 4)
#'
#' # After a step of training, the layer still keeps the length of a vector, here 3
#' x <- torch_tensor(c(1, 2, 2))
#' optimizer <- optim_sgd(layer$parameters, lr = 0.1)
#' layer(x)$sum()$backward()
#' optimizer$step()
#' layer(x)$norm()
#' @seealso [nn_init_orthogonal_()] for a weight that only starts orthogonal.
#' @concept weights
#' @export
nn_utils_orthogonal <- function(module, name = "weight", orthogonal_map = NULL,
                                use_trivialization = TRUE) {
  weight <- weight_to_parametrize(module, name, rank = 2L, must_be_first = TRUE)
  is_complex <- aten("is_complex", weight)
  is_square <- diff(matrix_sizes(weight)) == 0L
  orthogonal_map <- check_choice(
    orthogonal_map %||% if (is_square || is_complex) "matrix_exp" else "householder",
    c("matrix_exp", "cayley", if (!is_complex) "householder"), "orthogonal_map"
  )
  map <- orthogonal_matrix_map(orthogonal_map, check_flag(use_trivialization), weight)
  add_parametrization(module, name, map, unsafe = TRUE)
}

# The functions below take tall matrices, so a wide one is transposed on its way in and out.
orthogonal_matrix_map <- nn_module(
  "nn_orthogonal",
  initialize = function(orthogonal_map, use_trivialization = TRUE, weight) {
    self$orthogonal_map <- orthogonal_map
    self$use_trivialization <- use_trivialization
    self$shape <- weight$shape
  },
  forward = function(x) {
    turn <- turning_tall(self$shape)
    q <- if (self$orthogonal_map == "householder") {
      product_of_reflections(turn(x))
    } else {
      rotation_from(turn(x), self$orthogonal_map)
    }
    turn(if (self$use_trivialization) aten("matmul", self$base, q) else q)
  },
  right_inverse = function(value) {
    turn <- turning_tall(self$shape)
    q <- turn(check_exact_shape(value, self$shape, "value"))
    if (self$use_trivialization) {
      self$base <- nn_buffer(orthogonal_completion(q))
      # Each map gives the identity for this, and the reflections do so only with these signs.
      aten("contiguous", turn(aten("neg", unit_diagonals_like(q))))
    } else if (self$orthogonal_map == "householder") {
      turn(reflections_for(q))
    } else {
      not_implemented_error(
        "With `use_trivialization = FALSE`, only the map \"householder\" can be given a value."
      )
    }
  }
)

matrix_sizes <- function(x) utils::tail(x$shape, 2L)

turning_tall <- function(shape) {
  if (diff(utils::tail(shape, 2L)) > 0L) function(x) aten("mT", x) else identity
}

unit_diagonals_like <- function(x) aten("triu", aten("tril", aten("ones_like", x)))

# The lower triangle of `x` fills a skew-symmetric matrix, whose image under `map` is orthogonal.
rotation_from <- function(x, map) {
  sizes <- matrix_sizes(x)
  lower <- aten("constant_pad_nd", aten("tril", x), c(0L, sizes[[1L]] - sizes[[2L]]))
  skew <- lower - aten("mH", lower)
  rotation <- if (map == "matrix_exp") {
    aten("linalg_matrix_exp", skew)
  } else {
    unit <- unit_diagonals_like(skew)
    aten("linalg_solve", unit - skew / 2, unit + skew / 2)
  }
  aten("narrow", rotation, -1L, 0L, sizes[[2L]])
}

# Each column below the diagonal gives a reflection. The diagonal holds the signs of the result's
# columns, and weight decay may have shrunk it.
product_of_reflections <- function(x) {
  vectors <- aten("tril", x, -1L)
  scales <- 2 / (aten("sum", vectors * vectors, -2L) + 1)
  signs <- aten("sign", without_history(diagonal_of(x)))
  aten("linalg_householder_product", vectors, scales) * aten("unsqueeze", signs, -2L)
}

reflections_for <- function(q) {
  factors <- aten("geqrf", q)
  signs <- nonzero_signs(diagonal_of(factors[[1L]]))
  # A scale of 0 stands for no reflection, where product_of_reflections() would make one.
  diagonal_of(factors[[1L]])$copy_(aten("where", factors[[2L]] == 0, -signs, signs))
  factors[[1L]]
}

nonzero_signs <- function(x) aten("masked_fill", aten("sgn", x), x == 0, 1L)

# A square orthogonal matrix that starts with the columns of `q`, made orthonormal.
orthogonal_completion <- function(q) {
  sizes <- matrix_sizes(q)
  others <- aten("new_empty", q, replace(q$shape, q$ndim, sizes[[1L]] - sizes[[2L]]))$normal_()
  factors <- aten("linalg_qr", aten("cat", list(q, others), -1L))
  signs <- nonzero_signs(diagonal_of(factors[[2L]]))
  aten("contiguous", factors[[1L]] * aten("unsqueeze", signs, -2L))
}
