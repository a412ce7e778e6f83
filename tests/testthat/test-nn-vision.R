test_that("resizing matches PyTorch in every mode", {
  modes <- list(
    nearest = 1:3, `nearest-exact` = 1:3, area = 1:3, linear = 1L, bilinear = 2L, bicubic = 2L,
    trilinear = 3L
  )
  for (mode in names(modes)) {
    for (dims in modes[[mode]]) {
      expect_function_matches(
        list(
          nnf_interpolate(x, size, mode = mode), nnf_interpolate(x, NULL, 1.7, mode),
          nnf_interpolate(x, NULL, 1.7, mode, recompute_scale_factor = TRUE)
        ),
        paste(
          "F.interpolate(x, size, mode=mode), F.interpolate(x, None, 1.7, mode),",
          "F.interpolate(x, None, 1.7, mode, recompute_scale_factor=True)"
        ),
        x = layer_input(c(2, 2, c(5, 4, 3)[seq_len(dims)])), mode = mode,
        size = c(3L, 7L, 4L)[seq_len(dims)]
      )
    }
  }
})

test_that("nn_upsample() passes its settings on", {
  x <- layer_input(1, 2, 3, 4)
  expect_layer_matches(nn_upsample(scale_factor = 2:3), "nn.Upsample(None, (2, 3))", x = x)
  expect_layer_matches(
    nn_upsample(5, mode = "bilinear", align_corners = TRUE),
    "nn.Upsample(5, None, 'bilinear', True)",
    x = x
  )
  expect_all_same_derivatives(x = layer_input(1, 2, 7, 8), alist(
    "nn.Upsample(None, 1.7, 'bilinear', None, True)(x)" =
      nn_upsample(NULL, 1.7, "bilinear", NULL, TRUE)(x),
    "nn.UpsamplingNearest2d(None, 2)(x)" = nn_upsampling_nearest2d(NULL, 2)(x),
    "nn.UpsamplingBilinear2d((9, 5))(x)" = nn_upsampling_bilinear2d(c(9, 5))(x)
  ))
})

test_that("antialiased resizing matches PyTorch", {
  expect_all_same_derivatives(x = layer_input(1, 2, 7, 8), alist(
    "F.interpolate(x, 3, mode='bilinear', antialias=True)" =
      nnf_interpolate(x, 3, mode = "bilinear", antialias = TRUE),
    "F.interpolate(x, None, 0.4, 'bicubic', True, antialias=True)" =
      nnf_interpolate(x, NULL, 0.4, "bicubic", TRUE, antialias = TRUE)
  ))
})

test_that("shuffling, grids and sampling match PyTorch", {
  x <- layer_input(2, 4, 3, 5)
  expect_function_matches(nnf_pixel_shuffle(x, 2), "F.pixel_shuffle(x, 2)", x = x)
  for (mode in c("bilinear", "nearest", "bicubic")) {
    for (padding in c("zeros", "border", "reflection")) {
      expect_function_matches(
        nnf_grid_sample(x, nnf_affine_grid(theta, c(2, 4, 4, 2), TRUE), mode, padding, TRUE),
        "F.grid_sample(x, F.affine_grid(theta, (2, 4, 4, 2), True), mode, padding, True)",
        x = x, theta = layer_input(2, 2, 3), mode = mode, padding = padding
      )
    }
  }
  expect_function_matches(
    nnf_grid_sample(x, nnf_affine_grid(theta, x$shape)),
    "F.grid_sample(x, F.affine_grid(theta, x.shape, False), align_corners=False)",
    x = layer_input(1, 2, 3, 3, 2), theta = layer_input(1, 3, 4)
  )
})

test_that("bad arguments of resizing and sampling are named", {
  x <- torch_ones(1, 1, 2, 2)
  expect_refusals(
    "value_error",
    nnf_interpolate(x) ~ "either `size` or `scale_factor`",
    nn_upsample(2, 2) ~ "not both",
    nnf_interpolate(x, 1:3) ~ "`size`.*2 spatial",
    nnf_interpolate(x, scale_factor = -1) ~ "`scale_factor`",
    nnf_interpolate(x, 3, mode = "cubic") ~ "`mode`",
    nnf_interpolate(x, 3, mode = "linear") ~ "\\(batch, channels, length\\) for `mode",
    nnf_interpolate(x, 3, align_corners = TRUE) ~ "`align_corners = TRUE`",
    nnf_interpolate(x, 3, recompute_scale_factor = TRUE) ~ "needs `scale_factor`",
    nnf_interpolate(torch_ones(2, 2), 3) ~ "`input` must have shape",
    nnf_interpolate(x, 3, antialias = TRUE) ~ "`mode` must be .* with `antialias = TRUE`",
    nnf_pixel_shuffle(x, 0) ~ "`upscale_factor`",
    nnf_grid_sample(x, x, padding_mode = "wrap") ~ "`padding_mode`",
    nnf_affine_grid(torch_ones(1, 2, 3), c(2, 2)) ~ "`size`",
    nnf_affine_grid(torch_ones(1, 2, 2), x$shape) ~ "`theta` must have shape \\(1, 2, 3\\)"
  )
  expect_error(
    nnf_affine_grid(torch_ones(1, 2, 3, dtype = "int64"), x$shape), "floating",
    class = "type_error"
  )
})
