with_gradients <- function(gradients) {
  lapply(gradients, function(gradient) {
    parameter <- torch_zeros(gradient$shape, dtype = gradient$dtype, requires_grad = TRUE)
    parameter$backward(gradient$clone())
    parameter
  })
}

test_that("clipping matches PyTorch", {
  torch_manual_seed(1)
  gradients <- list(torch_randn(3, 2), torch_randn(4), torch_randn(2, dtype = torch_double()))
  cases <- list(
    list("norm_", 1), list("norm_", 100), list("norm_", Inf), list("norm_", 0.5, 1),
    list("norm_", 0.5, Inf), list("value_", 0.4)
  )
  for (case in cases) {
    parameters <- with_gradients(gradients)
    all <- c(parameters, unused = torch_zeros(2, requires_grad = TRUE))
    result <- do.call(paste0("nn_utils_clip_grad_", case[[1]]), c(list(all), case[-1]))
    expect_matches_pytorch(
      list(result, lapply(parameters, function(parameter) parameter$grad)),
      c(
        "parameters = [torch.zeros_like(g) for g in gradients]",
        "for p, g in zip(parameters, gradients): p.grad = g",
        sprintf("[nn.utils.clip_grad_%s(parameters, *limits), gradients]", case[[1]])
      ),
      gradients = gradients, limits = case[-1]
    )
  }
})

test_that("one tensor, no gradients and sparse gradients are accepted", {
  parameter <- with_gradients(list(torch_tensor(c(3, 4))))[[1]]
  expect_tensor(nn_utils_clip_grad_norm_(parameter, 1), 5)
  expect_tensor(parameter$grad, c(0.6, 0.8))
  expect_tensor(nn_utils_clip_grad_norm_(NULL, 1), 0)
  expect_null(nn_utils_clip_grad_value_(list(torch_ones(1)), 1))

  table <- nn_embedding(3, 1, sparse = TRUE)
  table(torch_tensor(rep(c(1L, 3L), 3:4)))$sum()$backward()
  expect_tensor(nn_utils_clip_grad_norm_(table$parameters, 1), 5)
  expect_tensor(table$weight$grad, cbind(c(0.6, 0, 0.8)))
})

test_that("bad input to clipping is named", {
  x <- torch_ones(1)
  expect_error(nn_utils_clip_grad_norm_(nn_prelu(), 1), "module\\$parameters", class = "type_error")
  expect_error(
    nn_utils_clip_grad_norm_(list(x, 2), 1), "`parameters[[2]]`",
    fixed = TRUE, class = "type_error"
  )
  expect_error(nn_utils_clip_grad_norm_(x, -1), "`max_norm`", class = "value_error")
  expect_error(nn_utils_clip_grad_value_(x, NA_real_), "`clip_value`", class = "value_error")
})
