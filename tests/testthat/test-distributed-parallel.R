test_that("two ranks on half batches match one process on whole batches after 50 steps", {
  alone <- train_on_shares(0)
  # One bucket, and then one for each parameter.
  for (bucket_cap_mb in c(25, 0)) {
    ranks <- on_ranks(train_on_shares, size = 2, bucket_cap_mb = bucket_cap_mb)
    expect_identical(ranks[[1L]], ranks[[2L]])
    expect_identical(names(ranks[[1L]]), names(alone))
    expect_lt(largest_gap(ranks[[1L]], alone), 1e-5)
  }
})

test_that("gradients add up without synchronizing, and the next pass averages the sums", {
  results <- on_ranks(function(rank) {
    model <- nn_distributed_data_parallel(nn_linear(1, 1, bias = FALSE))
    pass <- function(x) {
      model(torch_tensor(x))$backward()
      model$module$weight$grad$item()
    }
    local <- with_no_grad_sync(c(pass(1 + rank), if (rank == 0L) pass(10)))
    try(with_no_grad_sync(stop("inside")), silent = TRUE)
    shared <- c(pass(100 * rank), pass(2 * rank))
    module <- model$unwrap()
    module(torch_ones(1) * rank)$backward()
    c(local, shared, module$weight$grad$item())
  })
  expect_identical(results, list(c(1, 11, 56.5, 57.5, 57.5), c(2, 56.5, 57.5, 58.5)))
})

test_that("a parameter that some ranks leave unused is averaged, and one that all do is left", {
  results <- on_ranks(function(rank) {
    layers <- nn_module_list(replicate(3, nn_linear(1, 1, bias = FALSE), simplify = FALSE))
    nn_distributed_data_parallel(layers, bucket_cap_mb = 0)
    gc(full = FALSE)
    lapply(1:2, function(step) {
      layers$zero_grad(set_to_none = TRUE)
      layers[[1 + (rank + step) %% 2]](torch_tensor(4 + 2 * rank))$backward()
      vapply(unname(layers$parameters), function(x) {
        if (is_undefined_tensor(x$grad)) NA_real_ else x$grad$item()
      }, 0)
    })
  })
  expect_identical(results, rep(list(list(c(3, 2, NA), c(2, 3, NA))), 2))
})

test_that("tied, sparse, complex and channels-last gradients of several dtypes are averaged", {
  gradients <- function(rank, ranks) {
    torch_manual_seed(1)
    model <- nn_module(
      initialize = function() {
        self$table <- nn_embedding(4, 2, sparse = TRUE)
        self$conv <- nn_conv2d(2, 2, 2)$to(memory_format = torch_channels_last_format())
        self$wide <- self$tied <- nn_linear(2, 2)$to(dtype = torch_float64())
        self$phase <- nn_parameter(torch_tensor(c(1i, 2)))
        self$none <- nn_parameter(torch_zeros(0))
      },
      forward = function(k) {
        image <- torch_arange(1, 18)$reshape(c(1, 2, 3, 3)) * k
        self$conv(image)$sin()$sum() + (self$phase * k)$abs()$sum() + self$none$sum() +
          self$tied(self$wide(self$table(torch_tensor(k))$to(dtype = torch_float64())))$sum()
      }
    )()
    if (is.null(ranks)) model <- nn_distributed_data_parallel(model)
    for (pass in 1:2) for (k in c(ranks, rank) + 1L) (model(k) / max(length(ranks), 1))$backward()
    lapply(unname(model$parameters), function(x) as_array(x$grad$to_dense()))
  }
  ranks <- on_ranks(gradients, NULL)
  expect_identical(ranks[[1L]], ranks[[2L]])
  expect_equal(ranks[[1L]], gradients(NULL, 0:1), tolerance = 1e-5)
})

test_that("nested passes and several models in one pass are averaged", {
  results <- on_ranks(function(rank) {
    shared <- nn_distributed_data_parallel(nn_linear(1, 1, bias = FALSE))
    other <- nn_distributed_data_parallel(nn_linear(1, 300, bias = FALSE))
    x <- torch_tensor(rank + 1, requires_grad = TRUE)
    # This adds to a gradient that has been sent.
    x$register_hook(function(grad) {
      with_enable_grad(shared(torch_tensor(10 * (rank + 1)))$backward())
      grad
    })
    y <- x$clone()
    # The ranks reach the models in opposite orders.
    loss <- if (rank == 0L) shared(y) + other(y)$sum() else other(y)$sum() + shared(y)
    loss$backward()
    c(shared$module$weight$grad$item(), other$module$weight$grad$mean()$item())
  })
  expect_identical(results, rep(list(c(16.5, 1.5)), 2))
})

test_that("a layer that two checkpointed segments share is averaged", {
  gradients <- function(rank, ranks) {
    torch_manual_seed(1)
    layer <- nn_linear(2, 2)
    if (is.null(ranks)) layer <- nn_distributed_data_parallel(layer)
    x <- torch_tensor(outer(c(rank, ranks) + 1, c(0.5, -1)))
    run <- if (is.null(ranks)) autograd_checkpoint else function(fn, x) fn(x)
    run(layer, run(layer, x)$tanh())$mean()$backward()
    lapply(unname(layer$parameters), function(x) as_array(x$grad))
  }
  expect_equal(on_ranks(gradients, NULL), rep(list(gradients(NULL, 0:1)), 2), tolerance = 1e-5)
})

test_that("buffers follow rank 0 unless told not to, even when a forward pass replaces them", {
  results <- on_ranks(function(rank) {
    counting <- nn_module(
      initialize = function() {
        self$norm <- nn_batch_norm1d(1, momentum = 1)
        self$total <- nn_buffer(torch_tensor(100 * rank))
      },
      forward = function(x) {
        self$total <- self$total + x$sum()
        self$norm(x)
      }
    )
    lapply(c(TRUE, FALSE), function(follows) {
      model <- nn_distributed_data_parallel(counting(), broadcast_buffers = follows)
      x <- torch_tensor(matrix(c(1, 3) * (rank + 1)))
      (model(x) + model(x))$sum()$backward()
      c(model$module$norm$running_mean$item(), model$module$total$item())
    })
  })
  expect_identical(results, list(list(c(2, 8), c(2, 8)), list(c(2, 8), c(4, 16))))
})

test_that("parameters that are cast, unfrozen or replaced after wrapping are averaged", {
  results <- on_ranks(function(rank) {
    layer <- nn_linear(1, 1)
    layer$bias$requires_grad_(FALSE)
    model <- nn_distributed_data_parallel(layer)
    pass <- function(through = model) {
      model$zero_grad()
      (through(torch_tensor(2, dtype = layer$weight$dtype)) * (rank + 1))$backward()
      c(layer$weight$grad$item(), if (layer$bias$requires_grad) layer$bias$grad$item())
    }
    frozen <- pass()
    layer$bias$requires_grad_(TRUE)
    unfrozen <- pass()
    model$to(dtype = torch_float64())
    bypassed <- tryCatch(pass(layer), error = conditionMessage)
    cast <- pass()
    layer$bias <- nn_parameter(torch_tensor(rank + 7, dtype = torch_float64()))
    list(frozen, unfrozen, cast, c(pass(), layer$bias$item()), grepl("call the wrapper", bypassed))
  })
  expect_identical(results, rep(list(list(3, c(3, 1.5), c(3, 1.5), c(3, 1.5, 7), TRUE)), 2))
})

test_that("a pass that fails after it has sent gradients closes the group", {
  errors <- on_ranks(function(rank) {
    model <- nn_sequential(nn_linear(1, 1), nn_linear(1, 1))
    model[[1]]$weight$register_hook(function(grad) if (rank == 1L) stop("in a hook") else grad)
    model <- nn_distributed_data_parallel(model, bucket_cap_mb = 0)
    replicate(2, tryCatch(model(torch_ones(1))$backward(), error = conditionMessage))
  })
  expect_match(errors[[1L]][[1L]], "Lost contact with another rank")
  expect_match(errors[[2L]][[1L]], "in a hook")
  for (rank in errors) expect_match(rank[[2L]], "closed since an earlier failure")
})

test_that("a checkpoint loads with and without the wrapper, and a saved wrapper works alone", {
  local_group_of_one()
  make <- function() nn_sequential(nn_linear(2, 2), nn_batch_norm1d(2))
  wrapped <- nn_distributed_data_parallel(make())
  x <- torch_randn(3, 2)
  wrapped(x)$sum()$backward()
  plain <- make()
  expect_identical(names(wrapped$state_dict()), names(plain$state_dict()))
  plain$load_state_dict(torch_load(torch_serialize(wrapped$state_dict())))
  expected <- as_array(wrapped$eval()(x))
  expect_tensor(plain$eval()(x), expected)

  other <- nn_distributed_data_parallel(make())
  expect_tensor(other$load_state_dict(plain$state_dict())$eval()(x), expected)
  nested <- nn_sequential(nn_distributed_data_parallel(make()))
  nested$load_state_dict(nn_sequential(plain)$state_dict())
  expect_tensor(nested$eval()(x), expected)

  saved <- list(torch_serialize(wrapped), serialize(wrapped, NULL))
  torch_distributed_destroy()
  expect_tensor(torch_load(saved[[1L]])(x), expected)
  expect_tensor(unserialize(saved[[2L]])$unwrap()(x), expected)
  wrapped$zero_grad()
  wrapped(x)$sum()$backward()
  expect_tensor(wrapped$module[[2]]$bias$grad, c(3, 3))
})

# It stands for what users have saved with 1.1.0, so never replace it. It holds a wrapped
# nn_linear(2, 1) whose parameters are all 1, and rank 1's unshuffled half of five items.
test_that("a wrapper and a sampler that version 1.1.0 saved still work", {
  saved <- torch_load(test_path("files", "distributed-1.1.pt"))
  expect_equal(unlist(coro::collect(saved$sampler$set_epoch(2))), c(2, 4, 1))
  expect_named(saved$model$state_dict(), c("weight", "bias"))
  local_group_of_one()
  expect_tensor(saved$model(torch_ones(2)), 3)
  saved$model(torch_tensor(c(2, 3)))$backward()
  expect_tensor(saved$model$unwrap()$weight$grad, matrix(c(2, 3), 1))
})

test_that("bad arguments, and gradients with a graph, are refused", {
  local_group_of_one()
  expect_error(nn_distributed_data_parallel(nn_linear), "generator", class = "type_error")
  expect_error(nn_distributed_data_parallel(nn_relu(), bucket_cap_mb = -1), "`bucket_cap_mb`")
  model <- nn_distributed_data_parallel(nn_linear(1, 1))
  loss <- model(torch_ones(1))^2
  expect_true(autograd_grad(loss, model$module$bias, create_graph = TRUE)[[1L]]$requires_grad)
  # libtorch warns of such a pass, once in a session.
  suppressWarnings({
    expect_error(loss$backward(create_graph = TRUE), "autograd_grad", class = "torch_error")
    model$zero_grad(set_to_none = TRUE)
  })
  model(torch_ones(1))$backward()
  expect_tensor(model$module$bias$grad, 1)
})

test_that("the buckets are freed with their model", {
  local_group_of_one()
  live_bytes <- function() {
    gc()
    .Call(ffi_memory_counters)$cpu_bytes_live
  }
  model <- nn_distributed_data_parallel(nn_linear(1000, 1000))
  model(torch_ones(1000))$sum()$backward()
  before <- live_bytes()
  rm(model)
  # The weight and its bucket have 4 MB each.
  expect_gt(before - live_bytes(), 8e6)
})
