#' @rdname nn_upsample
#' @export
nnf_interpolate <- function(input, size = NULL, scale_factor = NULL, mode = "nearest",
                            align_corners = FALSE, recompute_scale_factor = NULL,
                            antialias = FALSE) {
  input <- as_operand(input)
  current <- shape_of_rank(input, 3:5, "(batch, channels, one to three spatial sizes)")[-(1:2)]
  dims <- length(current)
  mode <- check_choice(mode, names(resize_operators))
  operator <- resize_operator(mode, input, dims)
  if (check_flag(antialias)) operator <- antialiasing_operator(mode)
  align_corners <- check_resize_alignment(align_corners, mode)
  recompute <- check_flag(recompute_scale_factor %||% FALSE, "recompute_scale_factor")
  check_one_given(size, scale_factor)
  if (is.null(size)) {
    scale <- check_spatial_count(check_scale(scale_factor), dims, "scale_factor")
    scale_factor <- rep_len(as.double(scale), dims)
    if (recompute || mode == "area") {
      size <- floor(current * scale_factor)
      scale_factor <- NULL
    }
  } else {
    if (recompute) value_error("`recompute_scale_factor = TRUE` needs `scale_factor`, not `size`.")
    size <- expand_spatial(size, dims)
  }
  switch(mode,
    area = aten(operator, input, size),
    nearest = ,
    `nearest-exact` = aten(operator, input, size, scale_factor),
    aten(operator, input, size, align_corners, scale_factor)
  )
}

#' @rdname nnf_grid_sample
#' @export
nnf_grid_sample <- function(input, grid, mode = c("bilinear", "nearest"),
                            padding_mode = c("zeros", "border", "reflection"),
                            align_corners = FALSE) {
  input <- as_operand(input, grid)
  shape_of_rank(input, 4:5, paste(spatial_layouts[2:3], collapse = " or "))
  # Both vectors are in the order of libtorch's codes.
  modes <- c("bilinear", "nearest", "bicubic")
  padding_modes <- c("zeros", "border", "reflection")
  if (identical(mode, modes[1:2])) mode <- "bilinear"
  aten(
    "grid_sampler", input, grid, match(check_choice(mode, modes), modes) - 1L,
    match(check_choice(padding_mode, padding_modes), padding_modes) - 1L, align_corners %||% FALSE
  )
}

#' @rdname nnf_grid_sample
#' @export
nnf_affine_grid <- function(theta, size, align_corners = FALSE) {
  theta <- as_operand(theta)
  size <- check_integers(size, arg = "size")
  dims <- length(size) - 2L
  if (dims != 2L && dims != 3L) {
    value_error(
      "`size` must be ", paste(spatial_layouts[2:3], collapse = " or "), ", not ",
      sizes_text(size), "."
    )
  }
  check_exact_shape(theta, c(size[[1L]], dims, dims + 1L), "theta", "one matrix for each sample")
  if (!theta$dtype$is_floating_point) {
    type_error("`theta` must have a floating dtype, not ", dtype_name(theta$dtype), ".")
  }
  aten("affine_grid_generator", theta, size, align_corners %||% FALSE)
}

# For each mode, the operator for one, two and three spatial dimensions.
resize_operators <- list(
  nearest = paste0("upsample_nearest", 1:3, "d.vec"),
  `nearest-exact` = paste0("_upsample_nearest_exact", 1:3, "d.vec"),
  area = paste0("adaptive_avg_pool", 1:3, "d"),
  linear = c("upsample_linear1d.vec", NA, NA),
  bilinear = c(NA, "upsample_bilinear2d.vec", NA),
  bicubic = c(NA, "upsample_bicubic2d.vec", NA),
  trilinear = c(NA, NA, "upsample_trilinear3d.vec")
)

resize_operator <- function(mode, input, dims) {
  operators <- resize_operators[[mode]]
  if (is.na(operators[[dims]])) {
    layout <- spatial_layouts[!is.na(operators)]
    wrong_shape(input$shape, "input", paste0(layout, " for `mode = \"", mode, "\"`"))
  }
  operators[[dims]]
}

antialiasing_operator <- function(mode) {
  if (!mode %in% c("bilinear", "bicubic")) {
    wrong_value(mode, "mode", "\"bilinear\" or \"bicubic\" with `antialias = TRUE`")
  }
  paste0("_upsample_", mode, "2d_aa.vec")
}

check_resize_alignment <- function(align_corners, mode) {
  align_corners <- check_flag(align_corners %||% FALSE, "align_corners")
  if (align_corners && mode %in% c("nearest", "nearest-exact", "area")) {
    value_error(
      "`align_corners = TRUE` needs a linear or cubic `mode`. Leave it out for \"", mode, "\"."
    )
  }
  align_corners
}
