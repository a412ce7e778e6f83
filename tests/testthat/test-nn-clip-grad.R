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

test_that("the norm can be taken and applied in two steps", {
  parameters <- with_gradients(list(tt(c(3, 4)), tt(12)))
  gradients <- lapply(c(parameters, torch_ones(1)), function(parameter) parameter$grad)
  expect_tensor(nn_utils_get_total_norm(gradients[[1]], 1), 7)
  expect_tensor(total <- nn_utils_get_total_norm(gradients), 13)
  nn_utils_clip_grads_with_norm_(parameters, 6.5, total)
  expect_tensor(parameters[[1]]$grad, c(1.5, 2))
  nn_utils_clip_grads_with_norm_(parameters, 1, 2)
  expect_tensor(parameters[[2]]$grad, 3)
})

test_that("a norm that is not finite can be an error, which changes no gradient", {
  parameter <- with_gradients(list(tt(c(3, Inf))))[[1]]
  expect_error(nn_utils_clip_grad_norm_(parameter, 1, 2, TRUE), "is Inf", class = "runtime_error")
  expect_identical(as_array(parameter$grad), c(3, Inf))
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

test_that("the total norm is checked for each sample of a batch", {
  total <- torch_vmap(function(x) nn_utils_get_total_norm(x, error_if_nonfinite = TRUE))
  expect_tensor(total(tt(rbind(c(3, 4), c(0, 1)))), c(5, 1))
  expect_error(total(tt(rbind(c(3, 4), c(NaN, 1)))), "is NaN", class = "runtime_error")
})
