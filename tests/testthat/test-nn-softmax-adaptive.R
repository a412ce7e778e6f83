test_that("adaptive softmax matches PyTorch from the same seed", {
  torch_manual_seed(1)
  x <- (3 * torch_randn(7, 8))$requires_grad_()
  build <- "nn.AdaptiveLogSoftmaxWithLoss(8, 12, [3, 7], 2., True)"
  layer <- function() nn_adaptive_log_softmax_with_loss(8, 12, c(3, 7), 2, TRUE)
  cases <- alist(
    "%s(x, y - 1).output" = layer()(x, y)$output,
    "%s(x, y - 1).loss" = layer()(x, y)$loss,
    "%s(x[:2], y[:2] - 1).loss" = layer()(x[1:2, ], y[1:2])$loss,
    "%s(x[3], y[3] - 1).output" = layer()(x[4, ], y[4])$output,
    "%s.log_prob(x)" = layer()$log_prob(x)
  )
  y <- torch_tensor(c(1L, 3L, 4L, 7L, 8L, 12L, 2L))
  for (code in names(cases)) {
    expect_same_derivatives(cases[[code]], sprintf(code, build), x = x, y = y)
  }

  torch_manual_seed(2)
  model <- layer()
  model$reset_parameters()
  model(x, y)$loss$backward()
  rows <- 3 * torch_randn(40, 8)
  expect_matches_pytorch(
    list(lapply(model$parameters, function(p) p$grad), model$predict(rows)),
    c(
      "torch.manual_seed(2)", paste("m =", build), "m.reset_parameters()",
      "m(x, y - 1).loss.backward()",
      "[{name: p.grad for name, p in m.named_parameters()}, m.predict(rows) + 1]"
    ),
    x = x, y = y, rows = rows
  )
})

test_that("bad input to adaptive softmax is named", {
  for (cutoffs in list(NULL, c(3, 2), c(2, 2), 0, 5, 1.5, NA, "a")) {
    expect_error(nn_adaptive_log_softmax_with_loss(4, 5, cutoffs), "`cutoffs`",
      class = "value_error"
    )
  }
  layer <- nn_adaptive_log_softmax_with_loss(4, 5, 2)
  expect_error(layer(torch_ones(1, 4), torch_tensor(6L)), "holds 6", class = "index_error")
  expect_error(layer(torch_ones(1, 4), torch_tensor(0L)), "holds 0", class = "index_error")
  expect_error(layer(torch_ones(1, 4), torch_tensor(1)), "int64", class = "type_error")
  expect_error(layer(torch_ones(2, 4), torch_tensor(1L)), "each row", class = "value_error")
})
