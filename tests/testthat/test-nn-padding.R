test_that("padding layers match PyTorch", {
  expect_all_same_derivatives(x = layer_input(2, 3, 4, 3), alist(
    "nn.ZeroPad1d((1, -1))(x[0])" = nn_zero_pad1d(c(1, -1))(x[1]),
    "nn.ZeroPad2d(1)(x)" = nn_zero_pad2d(1)(x),
    "nn.ZeroPad3d((1, 2, 3, 4, 5, 6))(x)" = nn_zero_pad3d(1:6)(x),
    "nn.ConstantPad1d(2, 0.5)(x[0])" = nn_constant_pad1d(2, 0.5)(x[1]),
    "nn.ConstantPad2d((1, 0, 2, 3), -2)(x)" = nn_constant_pad2d(list(1, 0, 2, 3), -2)(x),
    "nn.ConstantPad3d(1, 3)(x)" = nn_constant_pad3d(1, 3)(x),
    "nn.ReflectionPad1d((1, 2))(x[0])" = nn_reflection_pad1d(1:2)(x[1]),
    "nn.ReflectionPad2d((2, 0, 1, 3))(x)" = nn_reflection_pad2d(c(2, 0, 1, 3))(x),
    "nn.ReflectionPad3d(2)(x)" = nn_reflection_pad3d(2)(x),
    "nn.ReplicationPad1d(4)(x[0])" = nn_replication_pad1d(4)(x[1]),
    "nn.ReplicationPad2d((2, -1, 1, 3))(x)" = nn_replication_pad2d(c(2, -1, 1, 3))(x),
    "nn.ReplicationPad3d((1, 2, 3, 4, 5, 6))(x)" = nn_replication_pad3d(1:6)(x),
    "nn.CircularPad1d((3, 1))(x[0])" = nn_circular_pad1d(c(3, 1))(x[1]),
    "nn.CircularPad2d((2, 0, 1, 3))(x)" = nn_circular_pad2d(c(2, 0, 1, 3))(x),
    "nn.CircularPad3d(2)(x)" = nn_circular_pad3d(2)(x)
  ))
})

test_that("bad input to padding layers is named", {
  expect_refusals(
    "value_error",
    nn_zero_pad2d(1:2) ~ "`padding` must have one value, or one for each of the 4 sides",
    nn_circular_pad1d(0.5) ~ "`padding`",
    nn_constant_pad1d(1, NA_real_) ~ "`value`",
    nn_reflection_pad2d(1)(torch_ones(3, 3)) ~ "\\(batch, channels, height, width\\)"
  )
  expect_error(nn_reflection_pad1d(3)(torch_ones(1, 3)), "Padding size", class = "torch_error")
})
