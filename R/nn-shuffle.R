#' @rdname nn_pixel_shuffle
#' @export
nn_pixel_shuffle <- nn_module(
  "nn_pixel_shuffle",
  initialize = function(upscale_factor) {
    self$upscale_factor <- check_shuffle_count(upscale_factor)
  },
  forward = function(input) nnf_pixel_shuffle(input, self$upscale_factor)
)

#' @rdname nn_pixel_shuffle
#' @export
nn_pixel_unshuffle <- nn_module(
  "nn_pixel_unshuffle",
  initialize = function(downscale_factor) {
    self$downscale_factor <- check_shuffle_count(downscale_factor)
  },
  forward = function(input) nnf_pixel_unshuffle(input, self$downscale_factor)
)

#' @rdname nn_channel_shuffle
#' @export
nn_channel_shuffle <- nn_module(
  "nn_channel_shuffle",
  initialize = function(groups) {
    self$groups <- check_shuffle_count(groups)
  },
  forward = function(input) nnf_channel_shuffle(input, self$groups)
)
