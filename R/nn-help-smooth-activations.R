#' Smooth versions of the ReLU: GELU, SiLU and Mish
#'
#' @description
#' Each of these activations multiplies `x` by a factor that rises smoothly from 0 to 1. Far from
#' zero, they agree with [nn_relu()]. Just left of zero, they dip a little below 0.
#'
#' * `nnf_gelu()` computes `x * pnorm(x)`. It is common in transformers.
#' * `nnf_silu()` computes `x * plogis(x)`. It is also known as swish.
#' * `nnf_mish()` computes `x * tanh(log(1 + exp(x)))`.
#'
#' `nn_gelu()`, `nn_silu()` and `nn_mish()` make modules that do the same, and have no parameters.
#'
#' @param input A floating-point tensor of any shape.
#' @param approximate `"none"` for the exact GELU. `"tanh"` replaces `pnorm(x)` with
#'   `(1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) / 2`. With pretrained weights, choose the one
#'   that they were trained with.
#' @inheritParams nn_relu
#' @inherit nn_relu return
#' @examplesIf torch_is_installed()
#' values <- c(-3, -1, 0, 1, 3)
#' x <- torch_tensor(values)
#' nnf_gelu(x)
#' values * pnorm(values)
#'
#' nnf_silu(x)
#' nnf_mish(x)
#'
#' # As modules
#' nn_gelu(approximate = "tanh")(x)
#' net <- nn_sequential(nn_linear(5, 4), nn_silu(), nn_linear(4, 2), nn_mish())
#' net(x)
#' @seealso [nn_softplus()] for a smooth version that stays positive, and [nn_hardswish()] for a
#'   cheaper SiLU.
#' @concept activations
#' @name nn_gelu
NULL

#' Softplus
#'
#' @description
#' `nnf_softplus()` computes `log(1 + exp(beta * x)) / beta`. That is a smooth version of
#' `pmax(x, 0)` which stays above zero. Use it where a network must predict something positive, such
#' as a variance or a rate.
#'
#' `nn_softplus()` makes a module that does the same, and has no parameters.
#'
#' @param input A floating-point tensor of any shape.
#' @param beta The sharpness of the bend. The larger it is, the closer the result is to
#'   `pmax(x, 0)`.
#' @param threshold Where `beta * x` is above this, the result is `x` itself. That keeps `exp()`
#'   from overflowing.
#' @return `nnf_softplus()` returns a tensor with the shape and dtype of `input`. Very negative
#'   input is rounded to 0. `nn_softplus()` returns a module, which you call with `input`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-3, 0, 3, 100))
#' nnf_softplus(x)
#'
#' # A sharper bend
#' nn_softplus(beta = 5)(x)
#' @seealso [nn_relu()], and [nn_gaussian_nll_loss()] for a loss that needs a positive prediction.
#' @concept activations
#' @name nn_softplus
NULL

#' Sigmoid and its logarithm
#'
#' @description
#' The sigmoid, or logistic function, turns log-odds into a probability between 0 and 1.
#'
#' * `nnf_sigmoid()` computes `1 / (1 + exp(-x))`, which is `plogis(x)`.
#' * `nnf_logsigmoid()` computes `plogis(x, log.p = TRUE)`. It stays accurate where the sigmoid
#'   itself would be rounded to 0.
#'
#' `nn_sigmoid()` and `nn_log_sigmoid()` make modules that do the same, and have no parameters.
#'
#' @details
#' To train a yes-or-no classifier, leave the sigmoid out of the model and use
#' [nn_bce_with_logits_loss()]. Apply the sigmoid afterwards, when you want probabilities.
#'
#' @param input A floating-point tensor of any shape. The sigmoid also takes integers.
#' @return The `nnf_*()` functions return a tensor with the shape and dtype of `input`. Integers
#'   give float32. The `nn_*()` functions return a module, which you call with `input`.
#' @examplesIf torch_is_installed()
#' log_odds <- torch_tensor(c(-200, -1, 0, 2))
#' nnf_sigmoid(log_odds)
#' nnf_logsigmoid(log_odds)
#'
#' # Taking the logarithm afterwards loses the first value
#' log(nn_sigmoid()(log_odds))
#' nn_log_sigmoid()(log_odds)
#' @seealso [nn_softmax()] for more than two classes, and [nn_tanh()] for results from -1 to 1.
#' @concept activations
#' @name nn_sigmoid
NULL

#' Activations between -1 and 1: tanh and softsign
#'
#' @description
#' These activations squeeze each element into the range from -1 to 1, and keep its sign.
#'
#' * `nn_tanh()` makes a module that computes `tanh(x)`. As a function, use [torch_tanh()].
#' * `nnf_softsign()` computes `x / (1 + abs(x))`, which nears -1 and 1 more slowly. `nn_softsign()`
#'   makes a module that does the same.
#'
#' The modules have no parameters.
#'
#' @param input A tensor of any shape.
#' @return `nnf_softsign()` returns a tensor with the shape and dtype of `input`. Integers give
#'   float32. The `nn_*()` functions return a module, which you call with `input`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-9, -1, 0, 1, 9))
#' nn_tanh()(x)
#' nnf_softsign(x)
#'
#' # A network whose output lies between -1 and 1
#' net <- nn_sequential(nn_linear(5, 2), nn_softsign())
#' net(x)
#' @seealso [nn_sigmoid()] for results from 0 to 1, and [nn_hardtanh()] to clamp.
#' @concept activations
#' @name nn_tanh
NULL

#' Gated linear unit
#'
#' @description
#' `nnf_glu()` cuts its input in half along one dimension. With `a` as the first half and `b` as the
#' second, it computes `a * plogis(b)`. So `b` is a gate, which decides how much of `a` gets
#' through.
#'
#' `nn_glu()` makes a module that does the same, and has no parameters. Give the layer before it
#' twice as many outputs as you want to end up with.
#'
#' @param input A floating-point tensor, whose size along `dim` is even.
#' @param dim The dimension to halve, counted from 1. The default, -1, is the last.
#' @return `nnf_glu()` returns a tensor with the dtype of `input` and its shape, but half as long
#'   along `dim`. `nn_glu()` returns a module, which you call with `input`.
#' @examplesIf torch_is_installed()
#' # The gate of 10 is half open, and that of 20 is fully open
#' nnf_glu(torch_tensor(c(10, 20, 0, 100)))
#'
#' net <- nn_sequential(nn_linear(3, 8), nn_glu())
#' net(torch_randn(5, 3))$shape
#' @seealso [nn_silu()], in which each element is its own gate.
#' @concept activations
#' @name nn_glu
NULL
