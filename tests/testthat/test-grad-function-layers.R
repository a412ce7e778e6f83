# Its derivative is wrong on purpose, so that a layer which looks into `forward` is found out.
odd_exp <- autograd_function(
  forward = function(ctx, x, scale) {
    y <- (x * scale)$exp()
    ctx$save_for_backward(y = y, scale = scale)
    y
  },
  backward = function(ctx, grad) {
    list(x = 2 * grad * ctx$saved_variables$y * ctx$saved_variables$scale)
  }
)

test_that("a function's own backward pass is used by every layer", {
  values <- c(0.1, 0.7)
  x <- tt(values)
  f <- function(x) odd_exp(x, torch_scalar_tensor(3))
  slope <- 6 * exp(3 * values)
  total <- function(x) sum(f(x))
  expect_tensor(torch_vmap(f)(x), exp(3 * values))
  expect_tensor(torch_grad(total)(x), slope)
  expect_tensor(torch_vmap(torch_grad(f))(x), slope)
  expect_tensor(torch_grad(function(x) sum(torch_vmap(f)(x)))(x), slope)
  for (inner in c(torch_jacrev, torch_jacfwd)) {
    expect_tensor(inner(f)(x), diag(slope))
    for (outer in c(torch_jacrev, torch_jacfwd)) {
      expect_tensor(outer(inner(total))(x), diag(6 * slope), tolerance = 1e-5)
    }
  }

  leaf <- tt(values, requires_grad = TRUE)
  result <- torch_vmap(f)(leaf) + torch_grad(total)(leaf)
  gc()
  sum(result)$backward()
  expect_tensor(leaf$grad, 7 * slope, tolerance = 1e-5)
  expect_false(with_no_grad(torch_grad(total)(leaf))$requires_grad)
})

test_that("an argument that the samples share gets the sum of their gradients", {
  product <- autograd_function(
    forward = function(ctx, a, b) {
      ctx$save_for_backward(a, b)
      list(a * b, a > 0)
    },
    backward = function(ctx, grad, unused) {
      list(a = grad * ctx$saved_variables[[2]], b = grad * ctx$saved_variables[[1]])
    }
  )
  a <- tt(c(1, 2, 4))
  total <- function(b) sum(torch_vmap(product, list(1, NULL))(a, b)[[1]])
  expect_tensor(torch_grad(total)(torch_scalar_tensor(5)), 7)
  expect_tensor(torch_jacfwd(total)(torch_scalar_tensor(5)), 7)
})

test_that("hooks and checkpoints work, and a backward pass may read values without a batch", {
  x <- tt(c(1, 2))
  hooked <- function(x) {
    y <- x * 1
    y$register_hook(function(grad) grad * 10)
    sum(autograd_checkpoint(function(y) y^2, y))
  }
  expect_tensor(torch_grad(hooked)(x), c(20, 40))
  in_r <- autograd_function(
    forward = function(ctx, x) tt(cumsum(as_array(x))),
    backward = function(ctx, grad) list(x = tt(rev(cumsum(rev(as_array(grad))))))
  )
  sums <- lower.tri(diag(2), diag = TRUE) + 0
  expect_tensor(torch_jacrev(in_r, chunk_size = 1)(x), sums)
  expect_tensor(autograd_jacobian(in_r, x), sums)
})
