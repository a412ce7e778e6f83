#' @rdname nn_upsample
#' @export
nn_upsample <- nn_module(
  "nn_upsample",
  initialize = function(size = NULL, scale_factor = NULL, mode = "nearest", align_corners = NULL,
                        recompute_scale_factor = NULL) {
    check_one_given(size, scale_factor)
    self$size <- if (!is.null(size)) check_integers(size)
    self$scale_factor <- if (!is.null(scale_factor)) check_scale(scale_factor)
    self$mode <- check_choice(mode, names(resize_operators))
    check_resize_alignment(align_corners, self$mode)
    self$align_corners <- align_corners
    self$recompute_scale_factor <- if (!is.null(recompute_scale_factor)) {
      check_flag(recompute_scale_factor)
    }
  },
  forward = function(input) {
    nnf_interpolate(
      input, self$size, self$scale_factor, self$mode, self$align_corners,
      self$recompute_scale_factor
    )
  }
)

#' @rdname nn_upsample
#' @export
nn_upsampling_nearest2d <- nn_module(
  "nn_upsampling_nearest2d",
  inherit = nn_upsample,
  initialize = function(size = NULL, scale_factor = NULL) super$initialize(size, scale_factor)
)

#' @rdname nn_upsample
#' @export
nn_upsampling_bilinear2d <- nn_module(
  "nn_upsampling_bilinear2d",
  inherit = nn_upsample,
  initialize = function(size = NULL, scale_factor = NULL) {
    super$initialize(size, scale_factor, "bilinear", align_corners = TRUE)
  }
)
