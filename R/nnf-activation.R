#' @rdname nn_relu
#' @export
nnf_relu <- function(input, inplace = FALSE) {
  aten(if (check_flag(inplace)) "relu_" else "relu", input)
}

#' @rdname nn_relu
#' @export
nnf_relu_ <- function(input) aten("relu_", input)

#' @rdname nn_relu
#' @export
nnf_relu6 <- function(input, inplace = FALSE) {
  aten(if (check_flag(inplace)) "relu6_" else "relu6", input)
}

#' @rdname nn_leaky_relu
#' @export
nnf_leaky_relu <- function(input, negative_slope = 0.01, inplace = FALSE) {
  aten(if (check_flag(inplace)) "leaky_relu_" else "leaky_relu", input, negative_slope)
}

#' @rdname nn_leaky_relu
#' @export
nnf_leaky_relu_ <- function(input, negative_slope = 0.01) aten("leaky_relu_", input, negative_slope)

#' @rdname nn_prelu
#' @export
nnf_prelu <- function(input, weight) aten("prelu", input, weight)

#' @rdname nn_leaky_relu
#' @export
nnf_rrelu <- function(input, lower = 1 / 8, upper = 1 / 3, training = FALSE, inplace = FALSE) {
  aten(if (check_flag(inplace)) "rrelu_" else "rrelu", input, lower, upper, training)
}

#' @rdname nn_leaky_relu
#' @export
nnf_rrelu_ <- function(input, lower = 1 / 8, upper = 1 / 3, training = FALSE) {
  aten("rrelu_", input, lower, upper, training)
}

#' @rdname nn_elu
#' @export
nnf_elu <- function(input, alpha = 1, inplace = FALSE) {
  aten(if (check_flag(inplace)) "elu_" else "elu", input, alpha)
}

#' @rdname nn_elu
#' @export
nnf_elu_ <- function(input, alpha = 1) aten("elu_", input, alpha)

#' @rdname nn_elu
#' @export
nnf_celu <- function(input, alpha = 1, inplace = FALSE) {
  aten(if (check_flag(inplace)) "celu_" else "celu", input, alpha)
}

#' @rdname nn_elu
#' @export
nnf_celu_ <- function(input, alpha = 1) aten("celu_", input, alpha)

#' @rdname nn_elu
#' @export
nnf_selu <- function(input, inplace = FALSE) {
  aten(if (check_flag(inplace)) "selu_" else "selu", input)
}

#' @rdname nn_elu
#' @export
nnf_selu_ <- function(input) aten("selu_", input)

#' @rdname nn_gelu
#' @export
nnf_gelu <- function(input, approximate = "none") aten("gelu", input, approximate = approximate)

#' @rdname nn_gelu
#' @export
nnf_silu <- function(input, inplace = FALSE) {
  aten(if (check_flag(inplace)) "silu_" else "silu", input)
}

#' @rdname nn_gelu
#' @export
nnf_mish <- function(input, inplace = FALSE) {
  aten(if (check_flag(inplace)) "mish_" else "mish", input)
}

#' @rdname nn_glu
#' @export
nnf_glu <- function(input, dim = -1) aten("glu", input, from_1_based(dim, "dim"))

#' @rdname nn_sigmoid
#' @export
nnf_sigmoid <- function(input) aten("sigmoid", input)

#' @rdname nn_sigmoid
#' @export
nnf_logsigmoid <- function(input) aten("log_sigmoid", input)

#' @rdname nn_hardsigmoid
#' @export
nnf_hardsigmoid <- function(input, inplace = FALSE) {
  aten(if (check_flag(inplace)) "hardsigmoid_" else "hardsigmoid", input)
}

#' @rdname nn_hardsigmoid
#' @export
nnf_hardswish <- function(input, inplace = FALSE) {
  aten(if (check_flag(inplace)) "hardswish_" else "hardswish", input)
}

#' @rdname nn_hardsigmoid
#' @export
nnf_hardtanh <- function(input, min_val = -1, max_val = 1, inplace = FALSE) {
  check_number(max_val, min = check_number(min_val))
  aten(if (check_flag(inplace)) "hardtanh_" else "hardtanh", input, min_val, max_val)
}

#' @rdname nn_hardsigmoid
#' @export
nnf_hardtanh_ <- function(input, min_val = -1, max_val = 1) {
  nnf_hardtanh(input, min_val, max_val, inplace = TRUE)
}

#' @rdname nn_softplus
#' @export
nnf_softplus <- function(input, beta = 1, threshold = 20) aten("softplus", input, beta, threshold)

#' @rdname nn_tanh
#' @export
nnf_softsign <- function(input) aten("div", input, aten("add", aten("abs", input), 1L))

#' @rdname nn_hardshrink
#' @export
nnf_hardshrink <- function(input, lambd = 0.5) aten("hardshrink", input, lambd)

#' @rdname nn_hardshrink
#' @export
nnf_softshrink <- function(input, lambd = 0.5) aten("softshrink", input, lambd)

#' @rdname nn_hardshrink
#' @export
nnf_tanhshrink <- function(input) aten("sub", input, aten("tanh", input))

#' @rdname nn_threshold
#' @export
nnf_threshold <- function(input, threshold, value, inplace = FALSE) {
  aten(if (check_flag(inplace)) "threshold_" else "threshold", input, threshold, value)
}

#' @rdname nn_threshold
#' @export
nnf_threshold_ <- function(input, threshold, value) aten("threshold_", input, threshold, value)
