#' Mean squared error loss
#'
#' @description
#' This is the usual loss for predicting numbers. It computes `mean((input - target)^2)`. A model
#' that minimizes it learns the mean of the target, as least squares regression does.
#'
#' `nnf_mse_loss()` computes the loss. `nn_mse_loss()` makes a module that you call as
#' `loss(input, target)`.
#'
#' @section What the input and the target must be:
#' `input` holds the predictions, and `target` holds the observed values. Give both the **same
#' shape**. If their dtypes differ, the loss is computed in one that holds both. With several
#' outputs for each observation, the mean runs over all the elements.
#'
#' The usual mistake is an `input` of shape (N, 1), as `nn_linear(n, 1)` gives, with a `target` of
#' shape (N). The two [broadcast][torch_broadcast_to] to (N, N), which compares every prediction
#' with every target. Use `input$squeeze(2)` or `target$unsqueeze(2)` to make them agree. Whenever
#' one of the two has to be repeated, you get a warning of class `broadcast_warning`.
#'
#' A missing value in either tensor is `NaN`, and makes the loss `NaN`. Leave such observations out.
#'
#' @param input A floating-point tensor of predictions, of any shape.
#' @param target A tensor of observed values, with the shape of `input`. An R vector or
#'   matrix works too.
#' @param weight A weight for each element's loss, in the shape of `input`, or `NULL`. The mean then
#'   divides by the sum of the weights, as [stats::weighted.mean()] does.
#' @inheritParams nn_cross_entropy_loss
#' @return The `nnf_*()` form returns a floating-point tensor. It is a single number with no
#'   dimensions, or has the shape of `input` with `reduction = "none"`. The `nn_*()` form returns a
#'   module.
#' @examplesIf torch_is_installed()
#' prediction <- torch_tensor(c(1, 2, 6))
#' observed <- torch_tensor(c(1, 3, 3))
#'
#' loss <- nn_mse_loss()
#' loss(prediction, observed)
#' nnf_mse_loss(prediction, observed, reduction = "none")
#'
#' # Give the last observation no weight
#' nnf_mse_loss(prediction, observed, weight = c(1, 1, 0))
#'
#' # A model's output has shape (3, 1), so drop its last dimension
#' model <- nn_linear(4, 1)
#' error <- loss(model(torch_randn(3, 4))$squeeze(2), observed)
#' error$backward()
#' model$weight$grad
#' @seealso [nn_l1_loss()] and [nn_huber_loss()], which outliers affect less.
#' @concept losses
#' @name nn_mse_loss
NULL

#' Mean absolute error loss
#'
#' @description
#' This loss computes `mean(abs(input - target))`. A model that minimizes it learns the median of
#' the target. So outliers pull on it less than they do with [nn_mse_loss()].
#'
#' `nnf_l1_loss()` computes the loss. `nn_l1_loss()` makes a module that you call as
#' `loss(input, target)`.
#'
#' @details
#' Give `input` and `target` the same shape. If one has to be repeated to fit the other, as with
#' (N, 1) and (N), you get a warning of class `broadcast_warning`. [nn_mse_loss()] explains it.
#'
#' @inheritParams nn_mse_loss
#' @inherit nn_mse_loss return
#' @examplesIf torch_is_installed()
#' prediction <- torch_tensor(c(1, 2, 6))
#' observed <- torch_tensor(c(1, 3, 3))
#' nn_l1_loss()(prediction, observed)
#' nnf_l1_loss(prediction, observed, reduction = "none")
#' @seealso [nn_huber_loss()], which is smooth at zero.
#' @concept losses
#' @name nn_l1_loss
NULL

#' Huber and smooth L1 losses
#'
#' @description
#' These losses square small errors, as [nn_mse_loss()] does. For large errors they grow only in a
#' straight line, so that outliers do not take over. With `d = abs(input - target)`:
#'
#' * `nnf_huber_loss()` computes `ifelse(d < delta, d^2 / 2, delta * (d - delta / 2))`.
#' * `nnf_smooth_l1_loss()` computes `ifelse(d < beta, d^2 / (2 * beta), d - beta / 2)`.
#'
#' With `delta` equal to `beta`, the first is `delta` times the second. So by default they agree.
#'
#' `nn_huber_loss()` and `nn_smooth_l1_loss()` make modules that remember the options, and that you
#' call as `loss(input, target)`.
#'
#' @inherit nn_l1_loss details
#' @param delta The error at which the Huber loss turns from a square into a line. It must be
#'   above 0.
#' @param beta The error at which the smooth L1 loss turns from a square into a line. It may be 0,
#'   which gives [nn_l1_loss()].
#' @param weight A factor for each element's loss, in the shape of `input`, or `NULL`. Unlike in
#'   [nnf_mse_loss()], the mean still divides by the number of elements.
#' @inheritParams nn_mse_loss
#' @inherit nn_mse_loss return
#' @examplesIf torch_is_installed()
#' prediction <- torch_tensor(c(0.5, 1, 10))
#' observed <- torch_zeros(3)
#' nnf_huber_loss(prediction, observed, delta = 2, reduction = "none")
#' nnf_smooth_l1_loss(prediction, observed, beta = 2, reduction = "none")
#'
#' nn_huber_loss()(prediction, observed)
#' nn_smooth_l1_loss()(prediction, observed)
#' @seealso [nn_mse_loss()] and [nn_l1_loss()].
#' @concept losses
#' @name nn_huber_loss
NULL
