nn_dropout_nd <- nn_module(
  "nn_dropout_nd",
  initialize = function(p = 0.5, inplace = FALSE) {
    self$p <- check_number(p, 0, 1)
    self$inplace <- check_flag(inplace)
  }
)

#' Dropout
#'
#' @description
#' Dropout fights overfitting. In training, it sets each element to 0 with probability `p`, and
#' draws afresh at each call. It divides the other elements by `1 - p`, so that the expected value
#' of each stays the same. Outside training, it does nothing.
#'
#' * `nn_dropout()` makes a module, which has no parameters. It drops elements until you call
#'   `$eval()` on it, or on a model that contains it. `$train()` turns it on again.
#' * `nnf_dropout()` is the function. It knows nothing of `$eval()`, so inside a module you must
#'   pass `training = self$training`.
#'
#' @param input A floating-point tensor of any shape.
#' @param p The probability of dropping an element, from 0 to 1.
#' @param training Whether to drop anything. Inside a module, pass `self$training`.
#' @param inplace If `TRUE`, the result is written over `input`, which saves memory.
#' @return The `nnf_*()` form returns a tensor with the shape and dtype of `input`. In place or
#'   outside training, it shares memory with `input`. The `nn_*()` form returns a module, which you
#'   call with `input`. The draws follow [torch_manual_seed()].
#' @examplesIf torch_is_installed()
#' x <- torch_ones(8)
#'
#' # About half become 0, and the others are doubled
#' layer <- nn_dropout(p = 0.5)
#' layer(x)
#'
#' # For predicting, turn it off
#' layer$eval()
#' layer(x)
#'
#' nnf_dropout(x, p = 0.2)
#' nnf_dropout(x, p = 0.2, training = FALSE)
#' @seealso [nn_dropout2d()] to drop whole channels, and [nn_alpha_dropout()] for use with the SELU.
#' @concept layers
#' @export
nn_dropout <- nn_module(
  "nn_dropout",
  inherit = nn_dropout_nd,
  forward = function(input) {
    training <- member_of(self, "training")
    apply_dropout("dropout", input, member_of(self, "p"), training, member_of(self, "inplace"))
  }
)

#' Dropout of whole channels
#'
#' @description
#' Neighbouring pixels are much alike, so dropping single ones hides little from a convolutional
#' network. These functions drop whole channels instead. In training, each channel of each
#' observation is set to 0 with probability `p`. The other channels are divided by `1 - p`.
#'
#' With `N` observations and `C` channels, they take these shapes:
#'
#' * `nnf_dropout1d()` takes sequences, (N, C, L), or a single one, (C, L).
#' * `nnf_dropout2d()` takes images, (N, C, H, W). It always reads dimension 2 as the channels, so
#'   give a single image its batch dimension with `$unsqueeze(1)`.
#' * `nnf_dropout3d()` takes volumes, (N, C, D, H, W), or a single one, (C, D, H, W).
#'
#' `nn_dropout1d()`, `nn_dropout2d()` and `nn_dropout3d()` make modules that do the same. They have
#' no parameters, and do nothing after `$eval()`.
#'
#' @param input A floating-point tensor, in one of the shapes above.
#' @param p The probability of dropping a channel, from 0 to 1.
#' @inheritParams nn_dropout
#' @inherit nn_dropout return
#' @examplesIf torch_is_installed()
#' # One sequence with four channels: each row is dropped or doubled as a whole
#' signal <- torch_ones(4, 5)
#' nn_dropout1d(p = 0.5)(signal)
#' nnf_dropout1d(signal, training = FALSE)
#'
#' # Two images with three channels: each channel's mean is 0 or 2
#' images <- torch_ones(2, 3, 4, 4)
#' nn_dropout2d()(images)$mean(dim = c(3, 4))
#' nnf_dropout2d(images)$mean(dim = c(3, 4))
#'
#' volumes <- torch_ones(2, 3, 4, 4, 4)
#' nn_dropout3d()(volumes)$mean(dim = 3:5)
#' nnf_dropout3d(volumes)$mean(dim = 3:5)
#' @seealso [nn_dropout()] to drop single elements.
#' @concept layers
#' @export
nn_dropout1d <- nn_module(
  "nn_dropout1d",
  inherit = nn_dropout_nd,
  forward = function(input) nnf_dropout1d(input, self$p, self$training, self$inplace)
)

#' @rdname nn_dropout1d
#' @export
nn_dropout2d <- nn_module(
  "nn_dropout2d",
  inherit = nn_dropout_nd,
  forward = function(input) nnf_dropout2d(input, self$p, self$training, self$inplace)
)

#' @rdname nn_dropout1d
#' @export
nn_dropout3d <- nn_module(
  "nn_dropout3d",
  inherit = nn_dropout_nd,
  forward = function(input) nnf_dropout3d(input, self$p, self$training, self$inplace)
)

#' Dropout that keeps the mean and the variance
#'
#' @description
#' A network with [nn_selu()] relies on values with mean 0 and variance 1. Ordinary dropout raises
#' the variance. Alpha dropout keeps both, if its input has them.
#'
#' * `nnf_alpha_dropout()` drops single elements.
#' * `nnf_feature_alpha_dropout()` drops whole channels, which are dimension 2 of the input.
#'
#' These two do nothing unless you pass `training = TRUE`. `nn_alpha_dropout()` and
#' `nn_feature_alpha_dropout()` make modules, which have no parameters and drop until `$eval()`.
#'
#' @details
#' A dropped element is not set to 0, but to the floor of the SELU, `low = -1.7581`. Then every
#' element `y` is shifted and scaled, to `(y - p * low) / sqrt((1 - p) * (1 + p * low^2))`.
#'
#' @param input A floating-point tensor. To drop channels, its shape must be (N, C, ...), for `N`
#'   observations and `C` channels.
#' @param p The probability of dropping an element or a channel, from 0 to 1.
#' @inheritParams nn_dropout
#' @inherit nn_dropout return
#' @examplesIf torch_is_installed()
#' x <- torch_randn(10000)
#' y <- nn_alpha_dropout(p = 0.2)(x)
#' y$mean()
#' y$var()
#'
#' # Dropped elements are the negative ones here
#' nnf_alpha_dropout(torch_ones(6), training = TRUE)
#'
#' # One observation with four channels: each row is dropped or kept as a whole
#' signal <- torch_ones(1, 4, 3)
#' nn_feature_alpha_dropout()(signal)
#' nnf_feature_alpha_dropout(signal, training = TRUE)
#' @seealso [nn_dropout()]
#' @concept layers
#' @export
nn_alpha_dropout <- nn_module(
  "nn_alpha_dropout",
  inherit = nn_dropout_nd,
  forward = function(input) nnf_alpha_dropout(input, self$p, self$training, self$inplace)
)

#' @rdname nn_alpha_dropout
#' @export
nn_feature_alpha_dropout <- nn_module(
  "nn_feature_alpha_dropout",
  inherit = nn_dropout_nd,
  forward = function(input) nnf_feature_alpha_dropout(input, self$p, self$training, self$inplace)
)
