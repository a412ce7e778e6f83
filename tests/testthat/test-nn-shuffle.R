test_that("shuffling pixels and channels matches PyTorch", {
  expect_all_same_derivatives(x = layer_input(2, 12, 4, 6), alist(
    "nn.PixelShuffle(2)(x)" = nn_pixel_shuffle(2)(x),
    "nn.PixelUnshuffle(2)(x)" = nn_pixel_unshuffle(2)(x),
    "F.pixel_unshuffle(x[0], 2)" = nnf_pixel_unshuffle(x[1], 2),
    "nn.ChannelShuffle(3)(x)" = nn_channel_shuffle(3)(x),
    "F.channel_shuffle(x[0], 2)" = nnf_channel_shuffle(x[1], 2)
  ))
})

test_that("a factor that does not fit is an error", {
  x <- torch_ones(1, 3, 2, 2)
  expect_refusals(
    "value_error",
    nn_pixel_unshuffle(0) ~ "`downscale_factor`",
    nnf_channel_shuffle(x, 1.5) ~ "`groups`"
  )
  expect_refusals(
    "torch_error",
    nn_pixel_shuffle(2)(x) ~ "divisible",
    nn_pixel_unshuffle(3)(x) ~ "divisible",
    nn_channel_shuffle(2)(x) ~ "divisible"
  )
})
