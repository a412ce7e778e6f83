#' Resizing and sampling images
#'
#' @description
#' * `nn_upsample()` and `nnf_interpolate()` resize the one to three spatial dimensions of an input
#'   of shape (batch, channels, ...), up or down.
#' * `nn_upsampling_nearest2d()` is `nn_upsample()` with its defaults, and
#'   `nn_upsampling_bilinear2d()` with `mode = "bilinear"` and `align_corners = TRUE`.
#' * `nnf_grid_sample()` reads an image or a volume at the points of `grid`, and
#'   `nnf_affine_grid()` makes the grid of an affine transformation.
#'
#' @param size For resizing, the new spatial size: one number, or one for each spatial dimension.
#'   For `nnf_affine_grid()`, the whole shape of the sampled result, with batch and channels.
#' @param scale_factor In place of `size`, what to multiply the spatial sizes by.
#' @param mode For resizing, `"nearest"`, `"nearest-exact"`, `"area"`, `"linear"` (1-d),
#'   `"bilinear"` or `"bicubic"` (2-d), or `"trilinear"` (3-d). For sampling, `"bilinear"`,
#'   `"nearest"` or `"bicubic"` (2-d).
#' @param align_corners Whether the extremes of the coordinates are the centres of the corner pixels
#'   (`TRUE`) or their outer edges (`FALSE` or `NULL`). Resizing takes `TRUE` only in the linear
#'   and cubic modes.
#' @param input A tensor.
#' @param recompute_scale_factor With `TRUE`, `scale_factor` only sets the output's size, and the
#'   interpolation uses the exact ratio of the sizes.
#' @param antialias Whether to average over all the pixels that shrinking would skip. It needs the
#'   bilinear or bicubic mode.
#' @param grid A tensor of shape (batch, height, width, 2) or (batch, depth, height, width, 3). Its
#'   last dimension holds x, y and z, each from -1 to 1.
#' @param padding_mode What points outside the input read: `"zeros"`, `"border"` or `"reflection"`.
#' @param theta Affine matrices, as a tensor of shape (batch, 2, 3) or (batch, 3, 4).
#' @return A module from `nn_*()`, a tensor from `nnf_*()`.
#' @seealso [nn_pixel_shuffle()]
#' @examplesIf torch_is_installed()
#' image <- torch_arange(1, 4)$view(c(1, 1, 2, 2))
#' nnf_interpolate(image, scale_factor = 2, mode = "bilinear")
#'
#' mirror <- torch_tensor(rbind(c(-1, 0, 0), c(0, 1, 0)))$unsqueeze(1)
#' nnf_grid_sample(image, nnf_affine_grid(mirror, image$shape))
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
