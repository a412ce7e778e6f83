test_that("two ranks give the values, estimates and gradients of the joined batch", {
  cases <- lapply(sync_cases, sync_input)
  ranks <- on_ranks(
    function(rank, steps, cases) lapply(cases, steps, rank = rank),
    at_top_level(sync_steps), cases
  )
  for (name in names(cases)) expect_as_on_joined_batch(lapply(ranks, `[[`, name), cases[[name]])
})

# Five steps on the rows that `rank` of `size` takes, by hand or with luz.
train_normalized <- function(rank, size, with_luz = FALSE) {
  torch_manual_seed(1)
  data <- list(torch_randn(8, 1, 3, 3), torch_randn(8, 1))
  net <- nn_module(
    initialize = function() {
      self$net <- nn_sequential(
        nn_conv2d(1, 2, 2, bias = FALSE), nn_batch_norm2d(2), nn_tanh(), nn_flatten(),
        nn_batch_norm1d(8), nn_linear(8, 1)
      )
      if (size > 1) nn_convert_sync_batch_norm(self)
    },
    forward = function(x) self$net(x)
  )
  if (with_luz) {
    net <- luz::set_opt_hparams(luz::setup(net, nnf_mse_loss, optim_sgd), lr = 0.1)
    model <- luz::fit(
      net, data,
      epochs = 5, valid_data = data, dataloader_options = list(batch_size = 4), verbose = FALSE,
      callbacks = list(torch_distributed_callback())
    )$model
  } else {
    model <- if (size > 1) nn_distributed_data_parallel(net(), bucket_cap_mb = 0) else net()
    optimizer <- optim_sgd(model$parameters, lr = 0.1)
    rows <- seq(rank + 1, 8, by = size)
    for (step in 1:5) {
      optimizer$zero_grad()
      nnf_mse_loss(model(data[[1L]][rows]), data[[2L]][rows])$backward()
      optimizer$step()
    }
  }
  lapply(model$state_dict(), as_array)
}

test_that("a converted model trains on two ranks as the plain one does alone, also with luz", {
  alone <- train_normalized(0, 1)
  for (with_luz in c(FALSE, if (rlang::is_installed("luz")) TRUE)) {
    ranks <- on_ranks(train_normalized, size = 2, with_luz = with_luz)
    expect_identical(ranks[[1L]], ranks[[2L]])
    expect_identical(names(ranks[[1L]]), names(alone))
    expect_lt(largest_gap(ranks[[1L]], alone), 1e-5)
  }
})

test_that("in a group, odd batches and other modes leave the ranks in step", {
  results <- on_ranks(function(rank) {
    layer <- nn_sync_batch_norm(1)
    problem <- function(code) tryCatch(code, condition = conditionMessage)
    x <- torch_tensor(matrix(c(0, 2) + 4 * rank))
    compiled <- torch_compile(layer)
    list(
      none = layer(torch_ones(0, 1))$shape, one = problem(layer(torch_ones(rank, 1))$shape),
      alone = if (rank == 0L) as.numeric(layer$eval()(x)),
      narrow = problem(layer$train()(torch_ones(2, 2))), traced = problem(jit_trace(layer, x)),
      count = layer$num_batches_tracked$item(),
      half = as.numeric(layer(x$to("bfloat16"))), dtype = as.character(layer(x$half())$dtype),
      compiled = suppressMessages(vapply(1:4, function(i) {
        as.numeric(compiled(x * (1 + i * rank)))[[1L]]
      }, 0))
    )
  })
  first <- results[[1L]]
  standardized <- function(x) (x - mean(x)) / sqrt(mean((x - mean(x))^2))
  expect_identical(list(first$none, first$one, first$dtype), list(0:1, 0:1, "Half"))
  expect_match(results[[2L]]$one, "more than 1 value")
  expect_equal(first$alone, c(0, 2), tolerance = 1e-4)
  expect_match(first$narrow, "`num_features`")
  expect_match(first$traced, "A trace cannot hold")
  expect_equal(first$count, 0)
  expect_equal(c(first$half, results[[2L]]$half), standardized(0:3), tolerance = 1e-2)
  expected <- vapply(2:5, function(k) standardized(c(0, 2, 4 * k, 6 * k))[[1L]], 0)
  expect_equal(first$compiled, expected, tolerance = 1e-4)
})

test_that("outside a group it is PyTorch's batch normalization", {
  expect_layer_matches(
    nn_sync_batch_norm(3, 0.1, 0.3), "nn.BatchNorm2d(3, 0.1, 0.3)",
    x = layer_input(2, 3, 2, 2), .call = list(layer(x), layer$eval()(x)),
    .python = "layer(x), layer.eval()(x)"
  )
})

test_that("converting keeps tensors, settings, modes and ties", {
  shared <- nn_batch_norm1d(2, 0.1, NULL)$eval()
  model <- nn_sequential(
    shared, nn_sequential(nn_instance_norm1d(2), shared), nn_batch_norm3d(2, affine = FALSE)
  )
  before <- model$state_dict(keepvars = TRUE)
  expect_identical(nn_convert_sync_batch_norm(model), model)
  expect_identical(names(model$state_dict()), names(before))
  expect_true(all(mapply(is_same_object, model$state_dict(keepvars = TRUE), before)))
  layer <- model[[1L]]
  expect_s3_class(layer, "nn_sync_batch_norm")
  expect_s3_class(model[[2L]][[1L]], "nn_instance_norm1d")
  expect_identical(module_address(model[[2L]][[2L]]), module_address(layer))
  expect_identical(
    list(layer$eps, layer$momentum, layer$training, layer$affine, model[[3L]]$affine),
    list(0.1, NULL, FALSE, TRUE, FALSE)
  )
  loaded <- torch_load(torch_serialize(nn_convert_sync_batch_norm(shared)))
  expect_tensor(loaded(torch_ones(1, 2)), matrix(1 / sqrt(1.1), 1, 2))
})

test_that("a layer that converting would change is refused, and the model stays as it is", {
  own <- nn_module(inherit = nn_batch_norm1d, forward = function(x) super$forward(x)$relu())
  hooked <- nn_batch_norm1d(2)
  nn_register_forward_hook(hooked, function(module, input, output) output * 2)
  for (layer in list(own(2), hooked)) {
    model <- nn_sequential(nn_batch_norm1d(2), layer)
    expect_error(nn_convert_sync_batch_norm(model), "`module.1` has hooks", class = "value_error")
    expect_s3_class(model[[1L]], "nn_batch_norm1d")
  }
})
