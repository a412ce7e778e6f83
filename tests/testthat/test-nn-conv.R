conv_input <- function(dims, batch = 2) layer_input(c(batch, 4, c(6, 5, 7)[seq_len(dims)]))

test_that("convolutions draw, compute and differentiate as PyTorch does", {
  for (dims in 1:3) {
    conv <- get(paste0("nn_conv", dims, "d"))
    python <- function(arguments) paste0("nn.Conv", dims, "d(", arguments, ")")
    expect_layer_matches(conv(4, 3, 2), python("4, 3, 2"), x = conv_input(dims, batch = NULL))
    expect_layer_matches(
      conv(4, 6, 3, stride = 2, padding = 1, dilation = 2, groups = 2, bias = FALSE),
      python("4, 6, 3, 2, 1, 2, 2, False"),
      x = conv_input(dims)
    )
  }
})

test_that("every padding works in every mode", {
  for (dims in 1:3) {
    conv <- get(paste0("nn_conv", dims, "d"))
    kernel <- c(3L, 2L, 4L)[seq_len(dims)]
    for (mode in c("zeros", "reflect", "replicate", "circular")) {
      for (padding in list("same", "valid", c(2L, 0L, 1L)[seq_len(dims)])) {
        # libtorch remarks once that an even kernel makes it copy the input.
        suppressWarnings(expect_layer_matches(
          conv(4, 2, kernel, padding = padding, padding_mode = mode),
          paste0("nn.Conv", dims, "d(4, 2, kernel, padding=padding, padding_mode=mode)"),
          x = conv_input(dims), kernel = kernel, padding = padding, mode = mode
        ))
      }
    }
  }
  expect_layer_matches(
    nn_conv1d(4, 2, 2, padding = "same", dilation = 3, padding_mode = "reflect"),
    "nn.Conv1d(4, 2, 2, padding='same', dilation=3, padding_mode='reflect')",
    x = conv_input(1)
  )
})

test_that("transposed convolutions match PyTorch, with and without an output size", {
  for (dims in 1:3) {
    conv <- get(paste0("nn_conv_transpose", dims, "d"))
    python <- function(arguments) paste0("nn.ConvTranspose", dims, "d(", arguments, ")")
    expect_layer_matches(
      conv(4, 6, 3, stride = 2, padding = 1, output_padding = 1, groups = 2, dilation = 2),
      python("4, 6, 3, 2, 1, 1, 2, True, 2"),
      x = conv_input(dims)
    )
    size <- c(19L, 14L, 21L)[seq_len(dims)]
    for (output_size in list(size, c(2L, 3L, size))) {
      expect_layer_matches(
        conv(4, 3, 2, stride = 3), python("4, 3, 2, 3"),
        x = conv_input(dims), size = as.list(output_size),
        .call = layer(x, output_size = output_size), .python = "layer(x, size)"
      )
    }
  }
})

test_that("the convolution functions pass every argument on", {
  for (dims in 1:3) {
    x <- conv_input(dims)
    expect_function_matches(
      get(paste0("nnf_conv", dims, "d"))(x, w, b, 3, 1, 2, 2),
      paste0("F.conv", dims, "d(x, w, b, 3, 1, 2, 2)"),
      x = x, w = layer_input(c(6, 2, rep(2, dims))), b = layer_input(6)
    )
    expect_function_matches(
      get(paste0("nnf_conv", dims, "d"))(x, w, padding = "same"),
      paste0("F.conv", dims, "d(x, w, padding='same')"),
      x = x, w = layer_input(c(1, 4, rep(3, dims)))
    )
    expect_function_matches(
      get(paste0("nnf_conv_transpose", dims, "d"))(x, w, b, 3, 1, 2, 2, 1),
      paste0("F.conv_transpose", dims, "d(x, w, b, 3, 1, 2, 2, 1)"),
      x = x, w = layer_input(c(4, 3, rep(2, dims))), b = layer_input(6)
    )
  }
  expect_function_matches(
    nnf_conv_tbc(x, w, b, 1), "F.conv_tbc(x, w, b, 1)",
    x = layer_input(5, 2, 3), w = layer_input(2, 3, 4), b = layer_input(4)
  )
})

test_that("a convolution has one value for each dimension in its fields", {
  layer <- nn_conv2d(2, 4, list(3, 5), stride = 2, groups = 2, bias = FALSE)
  fields <- list(
    in_channels = 2, out_channels = 4, kernel_size = c(3, 5), stride = c(2, 2), padding = c(0, 0),
    dilation = c(1, 1), groups = 2, padding_mode = "zeros", bias = NULL
  )
  for (name in names(fields)) expect_identical(layer[[name]], fields[[name]])
})

test_that("bad arguments of convolutions are named", {
  expect_refusals(
    "value_error",
    nn_conv2d(3, 4, 3, groups = 2) ~ "`groups` \\(2\\) must divide",
    nn_conv2d(3, 4, 3, groups = 0) ~ "`groups`",
    nn_conv2d(3, 4, c(1, 2, 3)) ~ "`kernel_size`.*2 spatial",
    nn_conv1d(3, 4, 0) ~ "`kernel_size`",
    nn_conv1d(3, 4, 3, stride = 0) ~ "`stride`",
    nn_conv1d(3, 4, 3, stride = 2^32) ~ "`stride` must be at most",
    nnf_conv1d(conv_input(1), conv_input(1), stride = 2^32) ~ "`stride` must be at most",
    nnf_conv2d(conv_input(2), conv_input(2), NULL, 1, "same", list(1, 2^32)) ~ "`dilation`",
    nnf_conv_transpose1d(conv_input(1), conv_input(1, 4), stride = 2^32) ~ "`stride`",
    nn_conv1d(3, 4, 3, padding = -1) ~ "`padding`",
    nn_conv1d(3, 4, 3, padding = "full") ~ "`padding`.*same",
    nn_conv1d(3, 4, 3, stride = 2, padding = "same") ~ "stride = 1",
    nn_conv1d(3, 4, 3, padding_mode = "edge") ~ "`padding_mode`",
    nn_conv_transpose1d(3, 4, 3, padding_mode = "reflect") ~ "`padding_mode`",
    nn_conv_transpose1d(4, 1, 2, 3)(conv_input(1), 20) ~ "between \\(17\\) and \\(19\\)",
    nn_conv_transpose2d(4, 1, 2)(conv_input(2), 7) ~ "`output_size`.*length 1",
    nnf_conv_tbc(conv_input(1), conv_input(1), conv_input(1), -1) ~ "`pad`"
  )
  expect_error(nn_conv2d(3, 1, 1)(conv_input(2)), "3 channels", class = "torch_error")
})
