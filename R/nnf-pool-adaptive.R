#' @rdname nn_adaptive_avg_pool2d
#' @export
nnf_adaptive_avg_pool1d <- function(input, output_size) {
  adaptive_pool("adaptive_avg_pool1d", 1L, input, output_size)
}

#' @rdname nn_adaptive_avg_pool2d
#' @export
nnf_adaptive_avg_pool2d <- function(input, output_size) {
  adaptive_pool("adaptive_avg_pool2d", 2L, input, output_size)
}

#' @rdname nn_adaptive_avg_pool2d
#' @export
nnf_adaptive_avg_pool3d <- function(input, output_size) {
  adaptive_pool("adaptive_avg_pool3d", 3L, input, output_size)
}

#' @rdname nn_adaptive_max_pool2d
#' @export
nnf_adaptive_max_pool1d <- function(input, output_size, return_indices = FALSE) {
  pooled_maxima(adaptive_pool("adaptive_max_pool1d", 1L, input, output_size), return_indices)
}

#' @rdname nn_adaptive_max_pool2d
#' @export
nnf_adaptive_max_pool2d <- function(input, output_size, return_indices = FALSE) {
  pooled_maxima(adaptive_pool("adaptive_max_pool2d", 2L, input, output_size), return_indices)
}

#' @rdname nn_adaptive_max_pool2d
#' @export
nnf_adaptive_max_pool3d <- function(input, output_size, return_indices = FALSE) {
  pooled_maxima(adaptive_pool("adaptive_max_pool3d", 3L, input, output_size), return_indices)
}

#' @rdname nn_fractional_max_pool2d
#' @export
nnf_fractional_max_pool2d <- function(input, kernel_size, output_size = NULL, output_ratio = NULL,
                                      return_indices = FALSE, random_samples = NULL) {
  result <- fractional_pool(2L, input, kernel_size, output_size, output_ratio, random_samples)
  pooled_maxima(result, return_indices)
}

#' @rdname nn_fractional_max_pool2d
#' @export
nnf_fractional_max_pool3d <- function(input, kernel_size, output_size = NULL, output_ratio = NULL,
                                      return_indices = FALSE, random_samples = NULL) {
  result <- fractional_pool(3L, input, kernel_size, output_size, output_ratio, random_samples)
  pooled_maxima(result, return_indices)
}

pooled_maxima <- function(result, return_indices) {
  if (check_flag(return_indices)) maxima_and_positions(result) else result[[1L]]
}

# A vector in which NA stands for the input's own size.
check_adaptive_size <- function(output_size, dims) {
  if (is.list(output_size)) output_size <- unlist(lapply(output_size, `%||%`, NA))
  given <- output_size
  if (is.atomic(given) && anyNA(given)) given[is.na(given)] <- 1
  check_spatial(given, dims, arg = "output_size")
  output_size
}

adaptive_pool <- function(operator, dims, input, output_size) {
  input <- as_operand(input)
  size <- rep_len(check_adaptive_size(output_size, dims), dims)
  if (anyNA(size)) size[is.na(size)] <- spatial_shape(input, dims)[is.na(size)]
  aten(operator, input, size)
}

check_output_ratio <- function(output_ratio, dims) {
  ratio <- check_spatial_count(check_scale(output_ratio), dims, "output_ratio")
  if (any(ratio >= 1)) {
    value_error("`output_ratio` must be between 0 and 1, not ", toString(ratio), ".")
  }
  ratio
}

fractional_pool <- function(dims, input, kernel_size, output_size, output_ratio, random_samples) {
  input <- as_operand(input)
  size <- spatial_shape(input, dims)
  check_one_given(output_size, output_ratio)
  output_size <- output_size %||% floor(size * check_output_ratio(output_ratio, dims))
  output_size <- expand_spatial(output_size, dims)
  kernel_size <- expand_spatial(kernel_size, dims)
  planes <- utils::tail(c(1L, utils::head(input$shape, -dims)), 2L)
  if (is.null(random_samples)) {
    random_samples <- torch_rand(c(planes, dims), dtype = input$dtype, device = input$device)
  } else {
    check_random_samples(random_samples, c(planes, dims))
  }
  aten(paste0("fractional_max_pool", dims, "d"), input, kernel_size, output_size, random_samples)
}

# The kernel turns these into memory offsets without a check of its own.
check_random_samples <- function(random_samples, wanted) {
  check_exact_shape(random_samples, wanted, "random_samples")
  if (has_values(random_samples)) {
    range <- value_range(random_samples$detach())
    if (anyNA(range) || range[[1L]] < 0 || range[[2L]] >= 1) {
      value_error("`random_samples` must hold values from 0 to below 1, as `torch_rand()` gives.")
    }
  }
}
