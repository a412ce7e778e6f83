test_that("batch norm trains and evaluates as PyTorch does", {
  for (shape in list(c(5, 3), c(2, 3, 4), c(2, 3, 4, 2), c(2, 3, 2, 2, 2))) {
    dims <- max(length(shape) - 2L, 1L)
    settings <- list(
      list(), list(momentum = NULL), list(eps = 0.1, momentum = 0.5, affine = FALSE),
      list(track_running_stats = FALSE)
    )
    for (arguments in settings) {
      expect_layer_matches(
        do.call(paste0("nn_batch_norm", dims, "d"), c(3, arguments)),
        paste0("nn.BatchNorm", dims, "d(3, **dict(arguments))"),
        x = layer_input(shape), arguments = arguments,
        .call = list(layer(x), layer(x * 2 + 1), layer$eval()(x)),
        .python = "layer(x), layer(x * 2 + 1), layer.eval()(x)"
      )
    }
  }
})

test_that("batch norm without momentum averages all batches, until it is reset or frozen", {
  layer <- nn_batch_norm1d(1, momentum = NULL)
  for (centre in c(1, 2, 6)) layer(torch_tensor(cbind(centre + c(-1, 1))))
  layer$track_running_stats <- FALSE
  layer(torch_tensor(cbind(c(100, 101))))
  expect_tensor(layer$running_mean, 3)
  expect_tensor(layer$num_batches_tracked, 3, "int64")
  expect_identical(layer$num_batches_tracked$shape, 1L)
  nn_init_zeros_(layer$weight)
  layer$reset_parameters()
  expect_identical(
    vapply(layer$state_dict(), as.numeric, 0),
    c(weight = 1, bias = 0, running_mean = 0, running_var = 1, num_batches_tracked = 0)
  )
})

test_that("batch norm loads a batch count that is 0-d or absent", {
  state <- nn_sequential(nn_batch_norm2d(2))$state_dict()
  for (refer in c(FALSE, TRUE)) {
    for (count in list(NULL, torch_scalar_tensor(7L))) {
      state[["0.num_batches_tracked"]] <- count
      model <- nn_sequential(nn_batch_norm2d(2))
      model$load_state_dict(state, .refer_to_state_dict = refer)
      expect_tensor(model[[1L]]$num_batches_tracked, if (is.null(count)) 0 else 7, "int64")
      expect_identical(model[[1L]]$num_batches_tracked$shape, 1L)
    }
  }
})

test_that("layer norm and group norm match PyTorch", {
  x <- layer_input(2, 4, 3)
  expect_layer_matches(nn_layer_norm(3), "nn.LayerNorm(3)", x = x)
  expect_layer_matches(
    nn_layer_norm(list(4, 3), 0.1, FALSE), "nn.LayerNorm((4, 3), 0.1, False)", x = x
  )
  expect_layer_matches(nn_group_norm(2, 4), "nn.GroupNorm(2, 4)", x = x)
  expect_layer_matches(nn_group_norm(4, 4, 0.1, FALSE), "nn.GroupNorm(4, 4, 0.1, False)", x = x)
})

test_that("the normalization functions match PyTorch and update running statistics", {
  x <- layer_input(2, 4, 3)
  w <- layer_input(4, seed = 2)
  b <- layer_input(4, seed = 3)
  for (name in c("batch_norm", "instance_norm")) {
    for (from_input in c(TRUE, FALSE)) {
      expect_function_matches(
        {
          mean <- torch_zeros(4)
          var <- torch_ones(4)
          list(get(paste0("nnf_", name))(x, mean, var, w, b, from_input, 0.3, 0.01), mean, var)
        },
        paste0(
          "F.", name, "(x, m := torch.zeros(4), v := torch.ones(4), w, b, from_input, 0.3, 0.01),",
          " m, v"
        ),
        x = x, w = w, b = b, from_input = from_input
      )
    }
  }
  expect_function_matches(nnf_instance_norm(x), "F.instance_norm(x)", x = x)
  expect_function_matches(
    nnf_group_norm(x, 2, w, b), "F.group_norm(x, 2, w, b)", x = x, w = w, b = b
  )
  expect_function_matches(
    nnf_layer_norm(x, 4, w, b, 0.1), "F.layer_norm(x, [4], w, b, 0.1)",
    x = layer_input(2, 4), w = w, b = b
  )
})

test_that("local response norm matches PyTorch for odd and even sizes", {
  for (shape in list(c(2, 5, 3), c(2, 5, 3, 2), c(1, 5, 2, 2, 2))) {
    for (size in 2:3) {
      expect_function_matches(
        nnf_local_response_norm(x, size, 0.5, 0.6, 2),
        "F.local_response_norm(x, size, 0.5, 0.6, 2)",
        x = layer_input(shape), size = size
      )
    }
  }
})

test_that("nnf_normalize() scales along 1-based dimensions", {
  x <- layer_input(2, 4, 3)
  expect_function_matches(nnf_normalize(x), "F.normalize(x)", x = x)
  expect_function_matches(nnf_normalize(x, 1, c(1, -1)), "F.normalize(x, 1, (0, -1))", x = x)
  expect_function_matches(nnf_normalize(x, Inf, 3), "F.normalize(x, float('inf'), 2)", x = x)
  out <- torch_empty(2, 2)
  nnf_normalize(torch_tensor(rbind(c(3, 4), c(0, 0))), out = out)
  expect_tensor(out, rbind(c(0.6, 0.8), c(0, 0)))
})

test_that("bad input to normalization is refused and changes nothing", {
  layer <- nn_batch_norm1d(3)
  x <- torch_ones(2, 4, 3)
  expect_refusals(
    "value_error",
    layer(x) ~ "`num_features` \\(3\\), but its shape is \\(2, 4, 3\\)",
    layer(torch_ones(3)) ~ "`input` must have shape \\(batch, channels\\)",
    nn_batch_norm2d(4)$eval()(x) ~ "height, width\\), not \\(2, 4, 3\\)",
    nn_batch_norm3d(4)(x) ~ "depth",
    nn_batch_norm1d(3, eps = -1) ~ "`eps`",
    nnf_batch_norm(x, NULL, NULL) ~ "unless `training` is TRUE",
    nnf_batch_norm(x, torch_zeros(4), NULL, training = TRUE) ~ "both",
    nnf_instance_norm(torch_ones(2, 3, 1)) ~ "more than one value",
    nn_group_norm(3, 4) ~ "`num_groups` \\(3\\) must divide",
    nnf_group_norm(x, 0) ~ "`num_groups`",
    nnf_group_norm(torch_ones(1, 4), 4) ~ "one value in each group",
    nn_layer_norm(2.5) ~ "`normalized_shape`",
    nnf_local_response_norm(torch_ones(2, 2), 2) ~ "`input` must have shape",
    nnf_normalize(x, dim = 0) ~ "starts at 1"
  )
  expect_tensor(layer$num_batches_tracked, 0)
})

test_that("a batch of one warns, gives the bias and keeps the estimates", {
  layer <- nn_batch_norm1d(3)
  x <- torch_tensor(matrix(c(1, -2, 4), 1))
  nn_init_constant_(layer$bias, 0.5)
  expect_warning(output <- layer(x), "more than 1 value per channel", class = "torch_warning")
  expect_tensor(output, matrix(0.5, 1, 3), tolerance = 1e-3)
  expect_warning(nnf_batch_norm(x, layer$running_mean, layer$running_var, training = TRUE), "eval")
  expect_tensor(layer$running_mean, c(0, 0, 0))
  expect_tensor(layer$running_var, c(1, 1, 1))
  expect_tensor(layer$num_batches_tracked, 0)
})

test_that("the layer of local response normalization matches PyTorch", {
  expect_layer_matches(
    nn_local_response_norm(3, 0.5, 0.6, 2), "nn.LocalResponseNorm(3, 0.5, 0.6, 2)",
    x = layer_input(2, 5, 3, 2)
  )
})
