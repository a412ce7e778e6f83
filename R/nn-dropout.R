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
#' While training, dropout sets values to zero at random and divides the others by `1 - p`. After
#' `$eval()`, or with `training = FALSE`, it returns its input.
#'
#' * `nn_dropout()` drops single values.
#' * `nn_dropout1d()` drops whole channels of (batch, channels, length), or of the same without
#'   batch.
#' * `nn_dropout2d()` drops whole channels of (batch, channels, ...).
#' * `nn_dropout3d()` drops whole channels of (batch, channels, depth, height, width), or of the
#'   same without batch.
#' * `nn_alpha_dropout()` keeps a mean of 0 and a variance of 1, for use with [nn_selu()].
#'   `nn_feature_alpha_dropout()` does so with whole channels of (batch, channels, ...).
#'
#' @param p The probability of dropping a value or channel.
#' @param inplace Whether to overwrite the input.
#' @param input A tensor.
#' @param training Whether to drop anything. Inside a module, pass `self$training`.
#' @return A module from `nn_*()`, a tensor from `nnf_*()`.
#' @examplesIf torch_is_installed()
#' layer <- nn_dropout(0.5)
#' layer(torch_ones(6))
#' layer$eval()
#' layer(torch_ones(6))
#' @export
nn_dropout <- nn_module(
  "nn_dropout",
  inherit = nn_dropout_nd,
  forward = function(input) {
    training <- member_of(self, "training")
    apply_dropout("dropout", input, member_of(self, "p"), training, member_of(self, "inplace"))
  }
)

#' @rdname nn_dropout
#' @export
nn_dropout1d <- nn_module(
  "nn_dropout1d",
  inherit = nn_dropout_nd,
  forward = function(input) nnf_dropout1d(input, self$p, self$training, self$inplace)
)

#' @rdname nn_dropout
#' @export
nn_dropout2d <- nn_module(
  "nn_dropout2d",
  inherit = nn_dropout_nd,
  forward = function(input) nnf_dropout2d(input, self$p, self$training, self$inplace)
)

#' @rdname nn_dropout
#' @export
nn_dropout3d <- nn_module(
  "nn_dropout3d",
  inherit = nn_dropout_nd,
  forward = function(input) nnf_dropout3d(input, self$p, self$training, self$inplace)
)

#' @rdname nn_dropout
#' @export
nn_alpha_dropout <- nn_module(
  "nn_alpha_dropout",
  inherit = nn_dropout_nd,
  forward = function(input) nnf_alpha_dropout(input, self$p, self$training, self$inplace)
)

#' @rdname nn_dropout
#' @export
nn_feature_alpha_dropout <- nn_module(
  "nn_feature_alpha_dropout",
  inherit = nn_dropout_nd,
  forward = function(input) nnf_feature_alpha_dropout(input, self$p, self$training, self$inplace)
)
