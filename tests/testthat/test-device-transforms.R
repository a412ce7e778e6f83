test_on_gpu("per-sample gradients on a GPU are those of the CPU", {
  models <- list(
    nn_sequential(nn_conv1d(3, 2, 2), nn_batch_norm1d(2)$eval(), nn_flatten(), nn_linear(6, 2)),
    nn_sequential(nn_transformer_encoder_layer(4, 2, 4, 0, batch_first = TRUE), nn_flatten()),
    nn_module(
      initialize = function() self$lstm <- nn_lstm(4, 2, batch_first = TRUE),
      forward = function(x) self$lstm(x)[[1]][, -1, ]
    )()
  )
  x <- torch_randn(5, 1, 3, 4)
  y <- torch_tensor(cbind(c(1L, 2L, 2L, 1L, 2L)))
  backends_cudnn_flags(allow_tf32 = FALSE)
  withr::defer(backends_cudnn_flags(allow_tf32 = TRUE))
  for (model in models) {
    loss <- function(weights, x, y) nnf_cross_entropy(nn_functional_call(model, weights, x), y)
    derivatives <- function(x, y) {
      by_sample <- torch_vmap(torch_grad(loss), list(NULL, 1, 1))(model$parameters, x, y)
      c(by_sample, torch_jacfwd(torch_grad(loss, 2), 2)(model$parameters, x[1], y[1]))
    }
    expected <- with_no_grad(derivatives(x, y))
    model$cuda()
    found <- with_no_grad(derivatives(x$cuda(), y$cuda()))
    expect_true(all(vapply(found, function(x) x$is_cuda, NA)))
    expect_true(are_close_tensors(expected, lapply(found, function(x) x$cpu())))
  }
})

test_on_gpu("a sample's bad position is refused before a kernel sees it", {
  x <- torch_ones(2, 3, device = "cuda")
  positions <- torch_tensor(c(1L, 3L), device = "cuda")
  shifted <- function(use) {
    torch_vmap(function(row, i) use(row, i$clone()$add_(i > 1)))(x, positions)
  }
  expect_error(shifted(function(row, i) row[i]), class = "index_error")
  expect_error(shifted(function(row, i) `[<-`(row, i, value = 0)), class = "index_error")
  expect_error(shifted(torch_grad(nnf_cross_entropy)), class = "index_error")
  written <- torch_vmap(function(row, i) `[<-`(row$clone(), i, value = 0))(x, positions)
  expect_tensor(written, rbind(c(0, 1, 1), c(1, 1, 0)))
})

test_on_gpu("per-sample gradients wait for nothing", {
  model <- nn_linear(3, 2)$cuda()
  loss <- function(weights, x, y) nnf_cross_entropy(nn_functional_call(model, weights, x), y)
  per_sample <- torch_vmap(torch_grad(loss), list(NULL, 1, 1))
  x <- torch_ones(4, 3, device = "cuda")
  y <- torch_tensor(c(1L, 2L, 1L, 2L))$cuda()
  per_sample(model$parameters, x, y)
  expect_identical(device_counts(per_sample(model$parameters, x, y))[["waits"]], 0)
})
