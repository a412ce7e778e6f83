#' Activation functions
#'
#' Each comes as a module (`nn_*`), which is then called on a tensor, and as a function (`nnf_*`).
#' Functions whose names end in `_` overwrite `input`. For activations that normalize along a
#' dimension, see [nn_softmax()].
#'
#' | Name | Value at `x` |
#' |---|---|
#' | `relu`, `relu6` | `max(x, 0)`; the same, capped at 6. |
#' | `leaky_relu`, `prelu`, `rrelu` | Below zero, `x` times a fixed, learned or random slope. |
#' | `elu` | `x` if positive, else `alpha * expm1(x)`. |
#' | `celu` | `x` if positive, else `alpha * expm1(x / alpha)`. |
#' | `selu` | About 1.0507 times `elu` with an `alpha` of about 1.6733. |
#' | `gelu` | `x * pnorm(x)`. |
#' | `silu`, `hardswish` | `x * plogis(x)`; `x` times `hardsigmoid`. |
#' | `mish` | `x * tanh(log1p(exp(x)))`. |
#' | `glu` | The first half along `dim`, times `plogis()` of the second. |
#' | `sigmoid`, `log_sigmoid`, `tanh` | `plogis(x)`; its logarithm; `tanh(x)`. |
#' | `hardsigmoid` | `x / 6 + 1 / 2`, clamped between 0 and 1. |
#' | `hardtanh` | `x`, clamped between `min_val` and `max_val`. |
#' | `softplus` | `log1p(exp(beta * x)) / beta`. |
#' | `softsign` | `x / (1 + abs(x))`. |
#' | `hardshrink` | 0 within `lambd` of zero, else `x`. |
#' | `softshrink` | `x` moved `lambd` towards zero, stopping there. |
#' | `tanhshrink` | `x - tanh(x)`. |
#' | `threshold` | `x` if above `threshold`, else `value`. |
#'
#' @param input A tensor.
#' @param inplace Whether to overwrite `input` with the result.
#' @param negative_slope The slope below zero.
#' @param weight,num_parameters,init The learned slopes, their number and their starting value.
#'   There is one slope in all, or one for each channel (dimension 2).
#' @param lower,upper The range of the random slopes. Outside training the slope is their mean.
#' @param training Whether to draw random slopes.
#' @param alpha,beta,lambd,min_val,max_val,value Constants of the formulas below.
#' @param approximate `"none"` for the exact GELU, `"tanh"` for its approximation.
#' @param dim The dimension to halve.
#' @param threshold For `threshold`, the largest input to replace. For `softplus`, the value of
#'   `beta * x` above which the result is `x` itself.
#' @return A module from `nn_*`, a tensor from `nnf_*`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-2, 0, 3))
#' nnf_relu(x)
#' nn_leaky_relu(negative_slope = 0.1)(x)
#' @name nn_activation
NULL

#' @rdname nn_activation
#' @export
nn_relu <- nn_module(
  "nn_relu",
  initialize = function(inplace = FALSE) {
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_relu(input, member_of(self, "inplace"))
)

#' @rdname nn_activation
#' @export
nn_leaky_relu <- nn_module(
  "nn_leaky_relu",
  initialize = function(negative_slope = 0.01, inplace = FALSE) {
    self$negative_slope <- check_number(negative_slope)
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_leaky_relu(input, self$negative_slope, self$inplace)
)

#' @rdname nn_activation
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

#' @rdname nn_activation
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

#' @rdname nn_activation
#' @export
nn_elu <- nn_module(
  "nn_elu",
  initialize = function(alpha = 1, inplace = FALSE) {
    self$alpha <- check_number(alpha)
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_elu(input, self$alpha, self$inplace)
)

#' @rdname nn_activation
#' @export
nn_celu <- nn_module(
  "nn_celu",
  initialize = function(alpha = 1, inplace = FALSE) {
    self$alpha <- check_number(alpha)
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_celu(input, self$alpha, self$inplace)
)

#' @rdname nn_activation
#' @export
nn_selu <- nn_module(
  "nn_selu",
  initialize = function(inplace = FALSE) {
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_selu(input, self$inplace)
)

#' @rdname nn_activation
#' @export
nn_gelu <- nn_module(
  "nn_gelu",
  initialize = function(approximate = "none") {
    self$approximate <- check_choice(approximate, c("none", "tanh"))
  },
  forward = function(input) nnf_gelu(input, self$approximate)
)

#' @rdname nn_activation
#' @export
nn_silu <- nn_module(
  "nn_silu",
  initialize = function(inplace = FALSE) {
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_silu(input, self$inplace)
)

#' @rdname nn_activation
#' @export
nn_mish <- nn_module(
  "nn_mish",
  initialize = function(inplace = FALSE) {
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_mish(input, self$inplace)
)

#' @rdname nn_activation
#' @export
nn_glu <- nn_module(
  "nn_glu",
  initialize = function(dim = -1) {
    self$dim <- check_dimension(dim)
  },
  forward = function(input) nnf_glu(input, self$dim)
)

#' @rdname nn_activation
#' @export
nn_sigmoid <- nn_module(
  "nn_sigmoid",
  forward = function(input) nnf_sigmoid(input)
)

#' @rdname nn_activation
#' @export
nn_log_sigmoid <- nn_module(
  "nn_log_sigmoid",
  forward = function(input) nnf_logsigmoid(input)
)

#' @rdname nn_activation
#' @export
nn_tanh <- nn_module(
  "nn_tanh",
  forward = function(input) aten("tanh", input)
)

#' @rdname nn_activation
#' @export
nn_hardsigmoid <- nn_module(
  "nn_hardsigmoid",
  forward = function(input) nnf_hardsigmoid(input)
)

#' @rdname nn_activation
#' @export
nn_hardswish <- nn_module(
  "nn_hardswish",
  initialize = function(inplace = FALSE) {
    self$inplace <- check_flag(inplace)
  },
  forward = function(input) nnf_hardswish(input, self$inplace %||% FALSE)
)

#' @rdname nn_activation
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

#' @rdname nn_activation
#' @export
nn_relu6 <- nn_module(
  "nn_relu6",
  inherit = nn_hardtanh,
  initialize = function(inplace = FALSE) super$initialize(0, 6, inplace)
)

#' @rdname nn_activation
#' @export
nn_softplus <- nn_module(
  "nn_softplus",
  initialize = function(beta = 1, threshold = 20) {
    self$beta <- check_number(beta)
    self$threshold <- check_number(threshold)
  },
  forward = function(input) nnf_softplus(input, self$beta, self$threshold)
)

#' @rdname nn_activation
#' @export
nn_softsign <- nn_module(
  "nn_softsign",
  forward = function(input) nnf_softsign(input)
)

#' @rdname nn_activation
#' @export
nn_hardshrink <- nn_module(
  "nn_hardshrink",
  initialize = function(lambd = 0.5) {
    self$lambd <- check_number(lambd)
  },
  forward = function(input) nnf_hardshrink(input, self$lambd)
)

#' @rdname nn_activation
#' @export
nn_softshrink <- nn_module(
  "nn_softshrink",
  initialize = function(lambd = 0.5) {
    self$lambd <- check_number(lambd, min = 0)
  },
  forward = function(input) nnf_softshrink(input, self$lambd)
)

#' @rdname nn_activation
#' @export
nn_tanhshrink <- nn_module(
  "nn_tanhshrink",
  forward = function(input) nnf_tanhshrink(input)
)

#' @rdname nn_activation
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
