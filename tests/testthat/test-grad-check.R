double_leaf <- function(values) torch_tensor(values, dtype = "float64", requires_grad = TRUE)

# A square whose gradient is off by `error` at one element of a 2 x 3 input.
square_off_by <- function(error) {
  autograd_function(
    function(ctx, x) {
      ctx$save_for_backward(x = x)
      x^2
    },
    function(ctx, grad) list(x = grad * (ctx$saved_variables$x * 2 + tt(rbind(0, c(error, 0, 0)))))
  )
}

test_that("the checker accepts and refuses what PyTorch's does", {
  x <- double_leaf(matrix(1:6 / 4, 2))
  errors <- c(0, 5e-4, 2e-3, NaN)
  verdicts <- vapply(errors, function(error) {
    autograd_gradcheck(square_off_by(error), x, raise_exception = FALSE)
  }, NA)
  expect_identical(verdicts, c(TRUE, TRUE, FALSE, FALSE))
  expect_matches_pytorch(verdicts, x = x, errors = errors, c(
    "def square(x, error):",
    "    shift = torch.tensor([[0, 0, 0], [error, 0, 0]])",
    "    y = x.clone()",
    "    if y.requires_grad: y.register_hook(lambda g: g + g / (2 * x.detach()) * shift)",
    "    return y ** 2",
    "[torch.autograd.gradcheck(lambda x: square(x, float(e)), x, raise_exception=False,",
    "                          check_undefined_grad=False) for e in errors]"
  ))
  expect_error(
    autograd_gradcheck(function(n, x) list(x, square_off_by(1)(x)), list(3, x)),
    "output 2 by input 2 .* output\\[2, 1\\] by input\\[2, 1\\], autograd gives 2 and .* give 1",
    class = "torch_gradcheck_error"
  )
  expect_tensor(x, matrix(1:6 / 4, 2), tolerance = 0)
  expect_true(is_undefined_tensor(x$grad))
})

test_that("views, scalars, constants, complex numbers and integer outputs are checked", {
  x <- double_leaf(matrix(1:6 / 4, 2))
  z <- torch_tensor(c(1 + 2i, -1i), dtype = "complex128", requires_grad = TRUE)
  expect_true(autograd_gradcheck(torch_sort, list(x$t(), dim = 1)))
  expect_true(autograd_gradcheck(torch_mul, list(x$sum(), x$detach())))
  expect_true(autograd_gradcheck(function(z, x) z$conj() * z$exp() * x[, 1], list(z, x)))
  expect_false(autograd_gradcheck(function(z) z * z$detach(), z, raise_exception = FALSE))
  expect_error(
    autograd_gradcheck(function(x) x$detach(), x$sum()), "output by input, autograd gives 0",
    class = "torch_gradcheck_error"
  )
})

test_that("bad input to the checker is named", {
  x <- double_leaf(1)
  expect_warning(autograd_gradcheck(torch_neg, x$float(), eps = 0.5), "float64")
  expect_refusals(
    "torch_error",
    autograd_gradcheck(torch_sin, x$detach()) ~ "nothing to check",
    autograd_gradcheck(torch_sin, 1) ~ "`inputs`", autograd_gradcheck(torch_sin, x, 0) ~ "`eps`",
    autograd_gradcheck(torch_argmax, x) ~ "no floating",
    autograd_gradcheck(torch_sin, x$to_sparse()) ~ "dense"
  )
})
