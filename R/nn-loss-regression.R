#' Losses for numeric targets
#'
#' Each comes as a module (`nn_*`), which is then called as `loss(input, target)`, and as a
#' function (`nnf_*`). See also [nn_classification_loss] and [nn_ranking_loss].
#'
#' | Name | Loss for each element, with `d = input - target` |
#' |---|---|
#' | `mse` | `d^2`. |
#' | `l1` | `abs(d)`. |
#' | `smooth_l1` | `d^2 / 2` where `abs(d) < 1`, else `abs(d) - 1 / 2`. |
#' | `poisson_nll` | `rate - target * log(rate)`. |
#' | `kl_div` | `target * (log(target) - input)`, where `input` holds log-probabilities. |
#'
#' An input of shape (N, 1) and a target of shape (N) broadcast to (N, N), which compares every
#' prediction with every target. That draws a warning of class `broadcast_warning`. The first three
#' losses give it whenever either tensor has to be repeated.
#'
#' The Kullback-Leibler divergence per observation is `reduction = "batchmean"`: the sum divided by
#' the size of dimension 1. `"mean"` divides by the element count instead, and warns with class
#' `reduction_warning`.
#'
#' @param input,target Tensors of the same shape.
#' @param reduction `"mean"` or `"sum"` for one number, `"none"` for the separate losses. A module
#'   reads its `$reduction` at every call.
#' @param log_input Whether `input` is the logarithm of the rate, rather than the rate.
#' @param full Whether to add Stirling's approximation of `log(factorial(target))`.
#' @param eps Added to a rate before its logarithm is taken.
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
  forward = function(input, target) nnf_smooth_l1_loss(input, target, self$reduction)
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
  initialize = function(reduction = "mean") {
    self$reduction <- check_choice(reduction, kl_div_reductions)
  },
  forward = function(input, target) nnf_kl_div(input, target, self$reduction)
)
