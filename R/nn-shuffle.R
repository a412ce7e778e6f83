#' Rearranging pixels and channels
#'
#' @description
#' * `pixel_shuffle` trades channels for resolution: (..., `channels * r^2`, `height`, `width`)
#'   becomes (..., `channels`, `height * r`, `width * r`).
#' * `pixel_unshuffle` does the reverse.
#' * `channel_shuffle` splits the channels of (batch, channels, one or more sizes) into `groups`
#'   runs, and interleaves them: with 2 groups, `1 2 3 4 5 6` becomes `1 4 2 5 3 6`.
#'
#' @param input A tensor.
#' @param upscale_factor,downscale_factor The factor `r`.
#' @param groups A divisor of the number of channels.
#' @return A module from `nn_*()`, a tensor from `nnf_*()`.
#' @examplesIf torch_is_installed()
#' x <- torch_arange(1, 4)$view(c(1, 4, 1, 1))
#' nn_pixel_shuffle(2)(x)
#' nn_channel_shuffle(2)(x)$flatten()
#' @name nn_shuffle
NULL

#' @rdname nn_shuffle
#' @export
nn_pixel_shuffle <- nn_module(
  "nn_pixel_shuffle",
  initialize = function(upscale_factor) {
    self$upscale_factor <- check_shuffle_count(upscale_factor)
  },
  forward = function(input) nnf_pixel_shuffle(input, self$upscale_factor)
)

#' @rdname nn_shuffle
#' @export
nn_pixel_unshuffle <- nn_module(
  "nn_pixel_unshuffle",
  initialize = function(downscale_factor) {
    self$downscale_factor <- check_shuffle_count(downscale_factor)
  },
  forward = function(input) nnf_pixel_unshuffle(input, self$downscale_factor)
)

#' @rdname nn_shuffle
#' @export
nn_channel_shuffle <- nn_module(
  "nn_channel_shuffle",
  initialize = function(groups) {
    self$groups <- check_shuffle_count(groups)
  },
  forward = function(input) nnf_channel_shuffle(input, self$groups)
)
