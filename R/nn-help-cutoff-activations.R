#' Hard tanh, sigmoid and swish
#'
#' @description
#' These activations imitate smooth ones by clamping, so they need no exponential. They are common
#' in networks for small devices.
#'
#' * `nnf_hardtanh()` computes `pmin(pmax(x, min_val), max_val)`.
#' * `nnf_hardsigmoid()` computes `pmin(pmax(x / 6 + 1 / 2, 0), 1)`. That is 0 up to -3, and 1
#'   from 3.
#' * `nnf_hardswish()` multiplies `x` by its hard sigmoid. That is 0 up to -3, and `x` from 3.
#'
#' `nn_hardtanh()`, `nn_hardsigmoid()` and `nn_hardswish()` make modules that do the same, and have
#' no parameters. `nnf_hardtanh_()` is short for `inplace = TRUE`.
#'
#' @param input A floating-point tensor of any shape. The hard tanh also takes integers, which
#'   become float32 if a limit is a fraction. In place, that is an error.
#' @param min_val,max_val The smallest and the largest result. In the module, they must differ.
#' @inheritParams nn_relu
#' @inherit nn_relu return
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-4, -1.5, 0, 1.5, 4))
#' nnf_hardtanh(x)
#' nnf_hardsigmoid(x)
#' nnf_hardswish(x)
#'
#' # As modules
#' nn_hardtanh(min_val = 0, max_val = 2)(x)
#' torch_allclose(nn_hardswish()(x), x * nn_hardsigmoid()(x))
#'
#' # This changes x itself
#' nnf_hardtanh_(x, min_val = -2, max_val = 2)
#' x
#' @seealso [nn_tanh()], [nn_sigmoid()] and [nn_silu()] for the smooth originals.
#' @concept activations
#' @name nn_hardsigmoid
NULL

#' Shrink values towards zero
#'
#' @description
#' These activations suppress small elements of either sign, and let large ones through.
#'
#' * `nnf_hardshrink()` sets small elements to 0. It computes `ifelse(abs(x) > lambd, x, 0)`.
#' * `nnf_softshrink()` also moves the others towards zero. It computes
#'   `sign(x) * pmax(abs(x) - lambd, 0)`, which is the soft thresholding of the lasso.
#' * `nnf_tanhshrink()` is a smooth version. It computes `x - tanh(x)`.
#'
#' `nn_hardshrink()`, `nn_softshrink()` and `nn_tanhshrink()` make modules that do the same, and
#' have no parameters.
#'
#' @param input A floating-point tensor of any shape.
#' @param lambd Elements from `-lambd` to `lambd` become 0. A number of at least 0.
#' @return The `nnf_*()` functions return a tensor with the shape and dtype of `input`. The `nn_*()`
#'   functions return a module, which you call with `input`.
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-2, -0.5, 0.2, 1, 3))
#' nnf_hardshrink(x)
#' nnf_softshrink(x)
#' nnf_tanhshrink(x)
#'
#' # As modules
#' nn_hardshrink(lambd = 1)(x)
#' nn_softshrink(lambd = 1)(x)
#' nn_tanhshrink()(x)
#' @seealso [nn_threshold()] to replace the elements on one side of a limit.
#' @concept activations
#' @name nn_hardshrink
NULL

#' Replace values up to a threshold
#'
#' @description
#' `nnf_threshold()` computes `ifelse(x > threshold, x, value)`. With both numbers at 0, that is the
#' ReLU.
#'
#' `nn_threshold()` makes a module that does the same, and has no parameters. `nnf_threshold_()` is
#' short for `inplace = TRUE`.
#'
#' @param input A tensor of any shape. Integers become float32 if `value` is a fraction. In place,
#'   that is an error.
#' @param threshold Elements that are less than or equal to this number are replaced.
#' @param value The number to put in their place.
#' @inheritParams nn_relu
#' @inherit nn_relu return
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(c(-1, 1, 2, 3))
#' nnf_threshold(x, threshold = 1, value = 0)
#' nn_threshold(threshold = 2, value = -9)(x)
#'
#' # This changes x itself
#' nnf_threshold_(x, threshold = 0, value = 100)
#' x
#' @seealso [nn_relu()], and [torch_where()] for any other condition.
#' @concept activations
#' @name nn_threshold
NULL
