# Backward passes that start outside a compiled part, and differ from the recorded one.

# What `use(model)` gives in each of four rounds, with the model eager and then compiled.
beside_eager <- function(make, use) {
  lapply(c(eager = identity, compiled = torch_compile), function(compile) {
    torch_manual_seed(1)
    model <- compile(make())
    lapply(1:4, function(round) use(model))
  })
}

penalty_gradients <- function(model, x) {
  model$zero_grad()
  output <- model(x)
  slope <- autograd_grad(output$sum(), x, create_graph = TRUE)[[1L]]
  (slope^2)$sum()$backward()
  gradients <- Filter(Negate(is_undefined_tensor), lapply(model$parameters, function(p) p$grad))
  list(node = output$grad_fn$name, values = lapply(c(slope, x$grad, gradients), as_array))
}

expect_same_rounds <- function(results) {
  expect_equal(results$compiled[[4L]]$node, "CompiledBackward")
  values <- lapply(results, lapply, `[[`, "values")
  expect_equal(values$compiled, values$eager, tolerance = 1e-5)
}

test_that("a gradient penalty goes through a compiled module, with the same random numbers", {
  make <- function() {
    nn_sequential(nn_linear(3, 8), nn_batch_norm1d(8), nn_tanh(), nn_dropout(0.3), nn_linear(8, 1))
  }
  expect_same_rounds(beside_eager(make, function(model) {
    result <- penalty_gradients(model, torch_randn(5, 3, requires_grad = TRUE))
    result$values <- c(result$values, lapply(c(model$buffers, torch_rand(2)), as_array))
    result
  }))
})

test_that("indices, constants and parts without a gradient are computed again as they were", {
  make <- nn_module(
    initialize = function() self$weight <- nn_parameter(torch_randn(3)),
    forward = function(x) {
      scale <- with_no_grad(x$abs()$max())
      y <- (x * self$weight)[, c(3, 1)] * torch_tensor(c(2, 3))
      y[1, ] <- x[2, 1:2]^3
      torch_cat(list(y$sin(), x$detach() * x), 2) / scale
    }
  )
  expect_same_rounds(beside_eager(make, function(model) {
    penalty_gradients(model, torch_randn(4, 3, requires_grad = TRUE))
  }))
})

test_that("an input whose history leads to the parameters is not counted twice", {
  make <- nn_module(
    initialize = function() self$weight <- nn_parameter(torch_randn(2, 2)),
    forward = function(x, state) (x + state$mm(self$weight))$tanh()
  )
  expect_same_rounds(beside_eager(make, function(cell) {
    state <- x <- torch_randn(3, 2)
    for (i in 1:3) state <- cell(x, state)
    first <- autograd_grad(state$sum(), cell$weight, create_graph = TRUE)[[1L]]
    second <- autograd_grad((first^2)$sum(), cell$weight)[[1L]]
    list(node = state$grad_fn$name, values = lapply(c(first, second), as_array))
  }))
})

test_that("a second derivative that cannot be had is an error", {
  cube <- autograd_function(
    function(ctx, x) {
      ctx$save_for_backward(x = x)
      x^3
    },
    function(ctx, grad) list(x = 3 * grad * ctx$saved_variables$x^2)
  )
  f <- torch_compile(function(x) cube(x)$sum())
  x <- torch_tensor(c(1, 2), requires_grad = TRUE)
  f(x)
  expect_equal(as.numeric(autograd_grad(f(x), x)[[1L]]), c(3, 12))
  expect_error(
    autograd_grad(f(x), x, create_graph = TRUE), "Compile the whole step",
    class = "not_implemented_error"
  )

  g <- torch_compile(function(x, shift) (x + shift)$exp()$sum())
  shift <- torch_zeros(2)
  g(x, shift)
  value <- g(x, shift)
  shift$add_(1)
  expect_error(autograd_grad(value, x, create_graph = TRUE), "modified", class = "torch_error")
})

test_that("results that share no saved tensor can each have a backward pass", {
  x <- torch_tensor(c(1, 2), requires_grad = TRUE)
  apart <- torch_compile(function(x) list((x^2)$sum(), (x^3)$sum()))
  tied <- torch_compile(function(x) {
    y <- x^2
    list(y$sum(), (y * x)$sum())
  })
  for (call in 1:2) results <- list(apart = apart(x), tied = tied(x))
  gradient <- function(result) as.numeric(autograd_grad(result, x)[[1L]])
  expect_equal(results$apart[[1L]]$grad_fn$name, "CompiledBackward")
  expect_equal(gradient(results$apart[[1L]]), c(2, 4))
  expect_error(gradient(results$apart[[1L]]), "second time", class = "torch_error")
  expect_equal(gradient(results$apart[[2L]]), c(3, 12))
  expect_equal(gradient(results$tied[[1L]]), c(2, 4))
  expect_error(gradient(results$tied[[2L]]), "second time", class = "torch_error")
})
