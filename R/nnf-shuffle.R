#' @rdname nn_pixel_shuffle
#' @export
nnf_pixel_shuffle <- function(input, upscale_factor) {
  input <- as_operand(input)
  aten("pixel_shuffle", input, check_shuffle_count(upscale_factor))
}

#' @rdname nn_pixel_shuffle
#' @export
nnf_pixel_unshuffle <- function(input, downscale_factor) {
  input <- as_operand(input)
  aten("pixel_unshuffle", input, check_shuffle_count(downscale_factor))
}

#' @rdname nn_channel_shuffle
#' @export
nnf_channel_shuffle <- function(input, groups) {
  input <- as_operand(input)
  aten("channel_shuffle", input, check_shuffle_count(groups))
}

check_shuffle_count <- function(x, arg = deparse(substitute(x))) {
  check_whole_number(x, 1, .Machine$integer.max, arg)
}
