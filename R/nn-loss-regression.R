#' Losses for numeric targets
#'
#' Each comes as a module (`nn_*`), which is then called as `loss(input, target)`, and as a
#' function (`nnf_*`). See also [nn_classification_loss] and [nn_ranking_loss].
#'
#' | Name | Loss for each element, with `d = input - target` |
#' |---|---|
#' | `mse` | `d^2`. |
#' | `l1` | `abs(d)`. |
#' | `smooth_l1` | `d^2 / (2 * beta)` where `abs(d) < beta`, else `abs(d) - beta / 2`. |
#' | `huber` | `d^2 / 2` where `abs(d) < delta`, else `delta * (abs(d) - delta / 2)`. |
#' | `gaussian_nll` | `(log(var) + d^2 / var) / 2`. Call its module as `loss(input, target, var)`. |
#' | `poisson_nll` | `rate - target * log(rate)`. |
#' | `kl_div` | `target * (log(target) - input)`, where `input` holds log-probabilities. |
#'
#' An input of shape (N, 1) and a target of shape (N) broadcast to (N, N), which compares every
#' prediction with every target. That draws a warning of class `broadcast_warning`. The first four
#' losses give it whenever either tensor has to be repeated.
#'
#' The Kullback-Leibler divergence per observation is `reduction = "batchmean"`: the sum divided by
#' the size of dimension 1. `"mean"` divides by the element count instead, and warns with class
#' `reduction_warning`.
#'
#' @param input,target Tensors of the same shape.
#' @param reduction `"mean"` or `"sum"` for one number, `"none"` for the separate losses. A module
#'   reads its `$reduction` at every call.
#' @param weight A factor for each element's loss, in the shape of `input`, or `NULL`. As in
#'   PyTorch, the mean of `mse` and `l1` divides by the weights' sum, and that of `huber` by their
#'   number.
#' @param beta,delta The error at which the loss turns from quadratic to linear.
#' @param var The predicted variances, none below 0. Their shape is that of `input`, in which sizes
#'   may be 1 and the last may be left out. One number serves for all.
#' @param log_target Whether `target` holds log-probabilities too.
#' @param log_input Whether `input` is the logarithm of the rate, rather than the rate.
#' @param full Whether to add the terms that `input` does not affect: Stirling's approximation of
#'   `log(factorial(target))`, or `log(2 * pi) / 2` for the Gaussian.
#' @param eps Added to a rate before its logarithm is taken. For the Gaussian, the least variance.
#' @return A module from `nn_*`, a tensor from `nnf_*`.
#' @examplesIf torch_is_installed()
#' prediction <- torch_tensor(c(1, 2, 4))
#' nnf_mse_loss(prediction, torch_tensor(c(1, 2, 3)))
#' nn_l1_loss(reduction = "none")(prediction, torch_zeros(3))
#' @name nn_regression_loss
NULL

#' @rdname nn_regression_loss
#' @export
nn_mse_loss <- nn_module(
  "nn_mse_loss",
  inherit = nn_loss,
  forward = function(input, target) nnf_mse_loss(input, target, member_of(self, "reduction"))
)

#' @rdname nn_regression_loss
#' @export
nn_l1_loss <- nn_module(
  "nn_l1_loss",
  inherit = nn_loss,
  forward = function(input, target) nnf_l1_loss(input, target, member_of(self, "reduction"))
)

#' @rdname nn_regression_loss
#' @export
nn_smooth_l1_loss <- nn_module(
  "nn_smooth_l1_loss",
  inherit = nn_loss,
  initialize = function(reduction = "mean", beta = 1) {
    super$initialize(reduction)
    self$beta <- check_number(beta, min = 0)
  },
  forward = function(input, target) {
    nnf_smooth_l1_loss(input, target, self$reduction, self$beta %||% 1)
  }
)

#' @rdname nn_regression_loss
#' @export
nn_huber_loss <- nn_module(
  "nn_huber_loss",
  inherit = nn_loss,
  initialize = function(reduction = "mean", delta = 1) {
    super$initialize(reduction)
    self$delta <- check_positive_number(delta)
  },
  forward = function(input, target) nnf_huber_loss(input, target, self$reduction, self$delta)
)

#' @rdname nn_regression_loss
#' @export
nn_gaussian_nll_loss <- nn_module(
  "nn_gaussian_nll_loss",
  inherit = nn_loss,
  initialize = function(full = FALSE, eps = 1e-06, reduction = "mean") {
    super$initialize(reduction)
    self$full <- check_flag(full)
    self$eps <- check_number(eps, min = 0)
  },
  forward = function(input, target, var) {
    nnf_gaussian_nll_loss(input, target, var, self$full, self$eps, self$reduction)
  }
)

#' @rdname nn_regression_loss
#' @export
nn_poisson_nll_loss <- nn_module(
  "nn_poisson_nll_loss",
  inherit = nn_loss,
  initialize = function(log_input = TRUE, full = FALSE, eps = 1e-08, reduction = "mean") {
    super$initialize(reduction)
    self$log_input <- check_flag(log_input)
    self$full <- check_flag(full)
    self$eps <- check_number(eps)
  },
  forward = function(input, target) {
    nnf_poisson_nll_loss(input, target, self$log_input, self$full, self$eps, self$reduction)
  }
)

#' @rdname nn_regression_loss
#' @export
nn_kl_div_loss <- nn_module(
  "nn_kl_div_loss",
  inherit = nn_loss,
  initialize = function(reduction = "mean", log_target = FALSE) {
    self$reduction <- check_choice(reduction, kl_div_reductions)
    self$log_target <- check_flag(log_target)
  },
  forward = function(input, target) {
    nnf_kl_div(input, target, self$reduction, self$log_target %||% FALSE)
  }
)
