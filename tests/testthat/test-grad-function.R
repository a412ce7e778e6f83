variable <- function(x) tt(x, requires_grad = TRUE)

power <- autograd_function(
  forward = function(ctx, x, n = 3, scale = NULL) {
    ctx$save_for_backward(x = x, nothing = NULL, n = n)
    x^n
  },
  backward = function(ctx, grad) {
    saved <- ctx$saved_variables
    stopifnot(identical(names(saved), c("x", "nothing", "n")))
    stopifnot(identical(ctx$needs_input_grad[c("x", "n")], list(x = TRUE, n = FALSE)))
    list(n = "ignored", x = grad * saved$n * saved$x^(saved$n - 1))
  }
)

test_that("a function has forward's arguments, and gradients of every order", {
  expect_identical(names(formals(power)), c("x", "n", "scale"))
  x <- variable(2)
  slope <- autograd_grad(power(x), x, create_graph = TRUE)[[1]]
  expect_tensor(slope, 12)
  expect_tensor(autograd_grad(slope, x)[[1]], 12)
  expect_tensor(autograd_grad(power(n = 2, x = x), x)[[1]], 4)
  expect_false(power(tt(2))$requires_grad)
  expect_tensor(autograd_grad(unserialize(serialize(power, NULL))(x), x)[[1]], 12)
})

test_that("several inputs and outputs are matched by name", {
  both <- autograd_function(
    function(ctx, a, b) {
      order <- a > b
      ctx$mark_non_differentiable(order)
      list(sum = a + b, label = "text", difference = a - b, order = order)
    },
    function(ctx, sum, difference, order) list(b = sum - difference, a = sum + difference)
  )
  a <- variable(1)
  b <- variable(2)
  result <- both(a, b)
  expect_identical(result$label, "text")
  (result$sum * 10 + result$difference)$backward()
  expect_identical(c(a$grad$item(), b$grad$item()), c(11, 9))
  expect_tensor(autograd_grad(both(a, b)$difference, b)[[1]], -1)
})

test_that("a function may return its input, or change it in place", {
  reverse <- autograd_function(function(ctx, x) x, function(ctx, grad) list(x = -grad))
  x <- variable(1)
  expect_tensor(autograd_grad(reverse(x), x)[[1]], -1)
  expect_true(x$is_leaf)

  triple <- autograd_function(function(ctx, x) {
    ctx$mark_dirty(x)
    x$mul_(3)
  }, function(ctx, grad) grad * 3)
  y <- x * 2
  triple(y)
  expect_tensor(autograd_grad(y, x)[[1]], 6)
})

test_that("a saved tensor that has changed is an error", {
  y <- variable(2) * 1
  z <- power(y)
  y$add_(1)
  expect_error(z$backward(), "modified by an inplace operation", class = "runtime_error")
})

test_that("mistakes in forward and backward are errors", {
  run <- function(backward) {
    autograd_function(function(ctx, x) x * 4, backward)(variable(1))$backward()
  }
  expect_error(run(function(ctx, g) stop("mine")), "mine", class = "torch_callback_error")
  expect_error(run(function(ctx, g) list(y = g)), "`y`.* not an argument", class = "value_error")
  expect_error(run(function(ctx, g) list(x = 1)), "must be a tensor", class = "type_error")
  expect_error(run(function(ctx, g) 1), "named list", class = "type_error")
  expect_error(run(function(ctx, g) list(x = g$sum())), "shape", class = "runtime_error")
  expect_error(autograd_function(function(ctx) 1, identity)(), "`forward`", class = "type_error")
  expect_error(autograd_function(1, identity), "`forward`", class = "type_error")
  expect_true((variable(1) * 2)$requires_grad)
})
