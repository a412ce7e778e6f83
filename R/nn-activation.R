#' @rdname nn_relu
#' @export
nn_relu <- nn_module(
  "nn_relu",
  initialize = function(inplace = FALSE) {
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_relu(input, member_of(self, "inplace"))
)

#' @rdname nn_leaky_relu
#' @export
nn_leaky_relu <- nn_module(
  "nn_leaky_relu",
  initialize = function(negative_slope = 0.01, inplace = FALSE) {
    self$negative_slope <- check_number(negative_slope)
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_leaky_relu(input, self$negative_slope, self$inplace)
)

#' @rdname nn_prelu
#' @export
nn_prelu <- nn_module(
  "nn_prelu",
  initialize = function(num_parameters = 1, init = 0.25) {
    self$num_parameters <- check_whole_number(num_parameters, min = 1)
    self$init <- check_number(init)
    self$weight <- nn_parameter(torch_empty(num_parameters))
    self$reset_parameters()
  },
  reset_parameters = function() nn_init_constant_(self$weight, self$init),
  forward = function(input) nnf_prelu(input, self$weight)
)

#' @rdname nn_leaky_relu
#' @export
nn_rrelu <- nn_module(
  "nn_rrelu",
  initialize = function(lower = 1 / 8, upper = 1 / 3, inplace = FALSE) {
    self$lower <- check_number(lower)
    self$upper <- check_number(upper, min = lower)
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_rrelu(input, self$lower, self$upper, self$training, self$inplace)
)

#' @rdname nn_elu
#' @export
nn_elu <- nn_module(
  "nn_elu",
  initialize = function(alpha = 1, inplace = FALSE) {
    self$alpha <- check_number(alpha)
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_elu(input, self$alpha, self$inplace)
)

#' @rdname nn_elu
#' @export
nn_celu <- nn_module(
  "nn_celu",
  initialize = function(alpha = 1, inplace = FALSE) {
    self$alpha <- check_number(alpha)
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_celu(input, self$alpha, self$inplace)
)

#' @rdname nn_elu
#' @export
nn_selu <- nn_module(
  "nn_selu",
  initialize = function(inplace = FALSE) {
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_selu(input, self$inplace)
)

#' @rdname nn_gelu
#' @export
nn_gelu <- nn_module(
  "nn_gelu",
  initialize = function(approximate = "none") {
    self$approximate <- check_choice(approximate, c("none", "tanh"))
  },
  forward = function(input) nnf_gelu(input, self$approximate)
)

#' @rdname nn_gelu
#' @export
nn_silu <- nn_module(
  "nn_silu",
  initialize = function(inplace = FALSE) {
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_silu(input, self$inplace)
)

#' @rdname nn_gelu
#' @export
nn_mish <- nn_module(
  "nn_mish",
  initialize = function(inplace = FALSE) {
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_mish(input, self$inplace)
)

#' @rdname nn_glu
#' @export
nn_glu <- nn_module(
  "nn_glu",
  initialize = function(dim = -1) {
    self$dim <- check_dimension(dim)
  },
  forward = function(input) nnf_glu(input, self$dim)
)

#' @rdname nn_sigmoid
#' @export
nn_sigmoid <- nn_module(
  "nn_sigmoid",
  forward = function(input) nnf_sigmoid(input)
)

#' @rdname nn_sigmoid
#' @export
nn_log_sigmoid <- nn_module(
  "nn_log_sigmoid",
  forward = function(input) nnf_logsigmoid(input)
)

#' @rdname nn_tanh
#' @export
nn_tanh <- nn_module(
  "nn_tanh",
  forward = function(input) aten("tanh", input)
)

#' @rdname nn_hardsigmoid
#' @export
nn_hardsigmoid <- nn_module(
  "nn_hardsigmoid",
  forward = function(input) nnf_hardsigmoid(input)
)

#' @rdname nn_hardsigmoid
#' @export
nn_hardswish <- nn_module(
  "nn_hardswish",
  initialize = function(inplace = FALSE) {
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_hardswish(input, self$inplace %||% FALSE)
)

#' @rdname nn_hardsigmoid
#' @export
nn_hardtanh <- nn_module(
  "nn_hardtanh",
  initialize = function(min_val = -1, max_val = 1, inplace = FALSE) {
    self$min_val <- check_number(min_val)
    self$max_val <- check_number(max_val)
    if (max_val <= min_val) wrong_value(max_val, "max_val", "greater than `min_val`")
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_hardtanh(input, self$min_val, self$max_val, self$inplace)
)

#' @rdname nn_relu
#' @export
nn_relu6 <- nn_module(
  "nn_relu6",
  inherit = nn_hardtanh,
  initialize = function(inplace = FALSE) super$initialize(0, 6, inplace)
)

#' @rdname nn_softplus
#' @export
nn_softplus <- nn_module(
  "nn_softplus",
  initialize = function(beta = 1, threshold = 20) {
    self$beta <- check_number(beta)
    self$threshold <- check_number(threshold)
  },
  forward = function(input) nnf_softplus(input, self$beta, self$threshold)
)

#' @rdname nn_tanh
#' @export
nn_softsign <- nn_module(
  "nn_softsign",
  forward = function(input) nnf_softsign(input)
)

#' @rdname nn_hardshrink
#' @export
nn_hardshrink <- nn_module(
  "nn_hardshrink",
  initialize = function(lambd = 0.5) {
    self$lambd <- check_number(lambd)
  },
  forward = function(input) nnf_hardshrink(input, self$lambd)
)

#' @rdname nn_hardshrink
#' @export
nn_softshrink <- nn_module(
  "nn_softshrink",
  initialize = function(lambd = 0.5) {
    self$lambd <- check_number(lambd, min = 0)
  },
  forward = function(input) nnf_softshrink(input, self$lambd)
)

#' @rdname nn_hardshrink
#' @export
nn_tanhshrink <- nn_module(
  "nn_tanhshrink",
  forward = function(input) nnf_tanhshrink(input)
)

#' @rdname nn_threshold
#' @export
nn_threshold <- nn_module(
  "nn_threshold",
  initialize = function(threshold, value, inplace = FALSE) {
    self$threshold <- check_number(threshold)
    self$value <- check_number(value)
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_threshold(input, self$threshold, self$value, self$inplace)
)

check_dimension <- function(dim) {
  from_1_based(check_whole_number(dim), "dim")
  invisible(dim)
}
