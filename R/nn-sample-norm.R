nn_instance_norm_ <- nn_module(
  "nn_instance_norm_",
  inherit = nn_norm_base_,
  initialize = function(num_features, eps = 1e-05, momentum = 0.1, affine = FALSE,
                        track_running_stats = FALSE) {
    super$initialize(num_features, eps, check_number(momentum), affine, track_running_stats)
  }
)

#' @rdname nn_instance_norm2d
#' @export
nn_instance_norm1d <- nn_module(
  "nn_instance_norm1d",
  inherit = nn_instance_norm_,
  forward = function(input) instance_norm_forward(self, input, 1L)
)

#' @rdname nn_instance_norm2d
#' @export
nn_instance_norm2d <- nn_module(
  "nn_instance_norm2d",
  inherit = nn_instance_norm_,
  forward = function(input) instance_norm_forward(self, input, 2L)
)

#' @rdname nn_instance_norm2d
#' @export
nn_instance_norm3d <- nn_module(
  "nn_instance_norm3d",
  inherit = nn_instance_norm_,
  forward = function(input) instance_norm_forward(self, input, 3L)
)

instance_norm_forward <- function(self, input, dims) {
  spatial_shape(input, dims)
  shape <- input$shape
  if (shape[[length(shape) - dims]] != self$num_features) {
    problem <- paste0(
      "`input` must have `num_features` (", self$num_features, ") channels, but its shape is ",
      sizes_text(shape), "."
    )
    # A layer without state works for any number.
    if (self$affine || self$track_running_stats) value_error(problem) else raise_warning(problem)
  }
  is_batch <- length(shape) == dims + 2L
  output <- nnf_instance_norm(
    if (is_batch) input else aten("unsqueeze", input, 0L), self$running_mean, self$running_var,
    self$weight, self$bias, self$training || !self$track_running_stats, self$momentum, self$eps
  )
  if (is_batch) output else aten("squeeze.dim", output, 0L)
}

#' @rdname nn_rms_norm
#' @export
nn_rms_norm <- nn_module(
  "nn_rms_norm",
  initialize = function(normalized_shape, eps = NULL, elementwise_affine = TRUE) {
    self$normalized_shape <- check_integers(normalized_shape, min = 0)
    self$eps <- if (!is.null(eps)) check_number(eps, min = 0)
    self$elementwise_affine <- check_flag(elementwise_affine)
    self$weight <- if (elementwise_affine) nn_parameter(torch_ones(self$normalized_shape))
  },
  reset_parameters = function() reset_scale_and_shift(self),
  forward = function(input) aten("rms_norm", input, self$normalized_shape, self$weight, self$eps)
)

#' @rdname nn_rms_norm
#' @export
nnf_rms_norm <- function(input, normalized_shape, weight = NULL, eps = NULL) {
  if (!is.null(eps)) check_number(eps, min = 0)
  aten("rms_norm", input, normalized_shape, weight, eps)
}
