# Evaluates the R expression `.call` and the Python expression `.code` from the same seed, with the
# inputs in `...` bound. Compares the results, and the gradient of every input that requires one.
expect_same_derivatives <- function(.call, .code, ..., tolerance = 1e-5) {
  inputs <- lapply(list(...), function(input) {
    if (is_torch_tensor(input) && input$requires_grad) input$detach()$requires_grad_() else input
  })
  leaves <- Filter(function(input) is_torch_tensor(input) && input$requires_grad, inputs)
  torch_manual_seed(7)
  result <- eval(.call, inputs, parent.frame())
  # Unequal weights, since the plain sum of a softmax has no gradient.
  weights <- torch_rand(result$numel(), dtype = result$dtype)$reshape(result$shape) + 0.5
  (result * weights)$sum()$backward()
  code <- c(
    "torch.manual_seed(7)",
    paste("result =", .code),
    "(result * weights).sum().backward()",
    sprintf("[result, %s]", toString(paste0(names(leaves), ".grad")))
  )
  actual <- c(list(result), lapply(unname(leaves), function(leaf) leaf$grad))
  rlang::inject(
    expect_matches_pytorch(actual, code, !!!inputs, weights = weights, tolerance = tolerance)
  )
}

# `cases` pairs Python expressions, as names, with R expressions.
expect_all_same_derivatives <- function(cases, ...) {
  for (i in seq_along(cases)) expect_same_derivatives(cases[[i]], names(cases)[[i]], ...)
}

random_leaf <- function(...) torch_randn(..., requires_grad = TRUE)
