test_that("nnf_pad() pads from the last dimension in every mode", {
  x <- layer_input(2, 3, 4, 5)
  for (mode in c("constant", "reflect", "replicate", "circular")) {
    for (pad in list(c(1L, 2L, 0L, 3L), c(-1L, 2L, 1L, 0L, 1L, 2L))) {
      expect_function_matches(
        nnf_pad(x, pad, mode), "F.pad(x, pad, mode)", x = x, pad = pad, mode = mode
      )
    }
  }
  expect_tensor(nnf_pad(torch_tensor(1:2), c(1, 2), value = 9), c(9, 1, 2, 9, 9), "int64")
})

test_that("nnf_unfold() and nnf_fold() match PyTorch", {
  expect_function_matches(
    nnf_unfold(x, c(2, 3), dilation = 2, padding = 1, stride = 3), "F.unfold(x, (2, 3), 2, 1, 3)",
    x = layer_input(2, 3, 7, 8)
  )
  expect_function_matches(
    nnf_fold(x, c(7, 8), c(2, 3), dilation = 2, padding = 1, stride = 3),
    "F.fold(x, (7, 8), (2, 3), 2, 1, 3)",
    x = layer_input(2, 18, 6)
  )
})

test_that("nn_unfold() and nn_fold() pass their settings on", {
  expect_layer_matches(
    nn_unfold(c(2, 3), 2, 1, 3), "nn.Unfold((2, 3), 2, 1, 3)", x = layer_input(2, 3, 7, 8)
  )
  expect_layer_matches(
    nn_fold(c(7, 8), c(2, 3), 2, 1, 3), "nn.Fold((7, 8), (2, 3), 2, 1, 3)", x = layer_input(18, 6)
  )
})

test_that("bad paddings and blocks are refused", {
  expect_refusals(
    "value_error",
    nnf_pad(torch_ones(3), 1) ~ "`pad` has length 1",
    nnf_pad(torch_ones(3), c(1, 1, 1, 1)) ~ "`input` has 1 dimension,",
    nnf_pad(torch_ones(3), c(1, 1), "edge") ~ "`mode`",
    nn_unfold(1:3) ~ "`kernel_size`",
    nnf_fold(torch_ones(1, 8, 16), 5, 2^32) ~ "`kernel_size` must be at most"
  )
  expect_error(nnf_unfold(torch_ones(1, 1, 2, 2), 3), class = "torch_error")
})
