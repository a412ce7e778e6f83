python_transforms <- "
from torch.func import *
score = lambda x, y: (x ** 3 * y).sum() + y.sin().sum()
nested = lambda p, y: dict(u=p['a'].sin() * y, v=[p['b'][0].prod() * y.sum(), torch.ones(2)])"
cubic <- function(x, y) (x^3 * y)$sum() + y$sin()$sum()
nested <- function(p, y) list(u = p$a$sin() * y, v = list(p$b[[1]]$prod() * y$sum(), torch_ones(2)))

test_that("gradients, Jacobians and Hessians match PyTorch", {
  x <- layer_input(2, 3)$detach()
  y <- layer_input(3, seed = 2)$detach()
  p <- list(a = x, b = list(y + 1))
  with_extra <- function(x, y) list(cubic(x, y), list(x * 2))
  results <- list(
    torch_grad(cubic)(x, y), unname(torch_grad(cubic, 2:1)(y = y, x)), torch_grad(cubic, "y")(x, y),
    unname(torch_grad_and_value(with_extra, has_aux = TRUE)(x, y)),
    torch_grad(function(p) p$a$sum())(p), torch_jacrev(nested)(p, y), torch_jacfwd(nested)(p, y),
    torch_jacrev(nested, 2, chunk_size = 4)(p, y), unname(torch_jacfwd(cubic, 1:2)(x, y)),
    unname(torch_jacfwd(with_extra, has_aux = TRUE)(x, y)),
    unname(torch_hessian(with_extra, has_aux = TRUE)(x, y)),
    unname(lapply(torch_hessian(cubic, 1:2)(x, y), unname))
  )
  expect_matches_pytorch(results, x = x, y = y, p = p, c(
    python_transforms,
    "[grad(score)(x, y), grad(score, (1, 0))(x, y), grad(score, 1)(x, y),",
    " [*grad_and_value(score)(x, y), [x * 2]], grad(lambda p: p['a'].sum())(p),",
    " jacrev(nested)(p, y), jacfwd(nested)(p, y), jacrev(nested, 1)(p, y),",
    " jacfwd(score, (0, 1))(x, y), [jacfwd(score)(x, y), [x * 2]],",
    " [hessian(score)(x, y), [x * 2]], hessian(score, (0, 1))(x, y)]"
  ))
  expect_false(any(vapply(unlist(results), function(x) x$requires_grad, NA)))
})

test_that("products with the Jacobian match PyTorch", {
  y <- layer_input(3)$detach()
  p <- list(a = y * 2, b = list(y + 1))
  pushed <- torch_jvp(nested, list(p, y), list(p, y^2))
  pulled <- torch_vjp(nested, p, y)
  results <- list(unname(pushed), pulled$vjp(pushed$jvp), pulled$vjp(pulled$output))
  expect_matches_pytorch(results, y = y, p = p, c(
    python_transforms,
    "pushed = jvp(nested, (p, y), (p, y ** 2))",
    "output, pull = vjp(nested, p, y)",
    "[pushed, pull(pushed[1]), pull(output)]"
  ))
  expect_error(unserialize(serialize(pulled$vjp, NULL))(pulled$output), "was saved")
})

test_that("transforms compose in any order, and keep their variables apart", {
  x <- torch_scalar_tensor(0.5)
  for (modes in list(c(1, 1, 1), c(2, 2, 2), c(1, 2, 3), c(3, 1, 2))) {
    derive <- list(torch_grad, torch_jacfwd, torch_jacrev)[modes]
    third <- Reduce(function(f, d) d(f), derive, function(x) sin(x + x))
    expect_tensor(third(x), -8 * cos(1), "float32")
    expect_tensor(torch_vmap(third)(tt(c(0, 0.5))), -8 * cos(0:1))
  }
  for (inner in c(torch_grad, torch_jacfwd)) {
    for (outer in c(torch_grad, torch_jacfwd)) {
      expect_tensor(outer(function(a) a * inner(function(b) a + b)(a))(x), 1)
    }
  }
  expect_tensor(torch_grad(function(x) sum(torch_vmap(sin)(x)))(tt(1:2 + 0)), cos(1:2))
})

test_that("an R number keeps the dtype of a single number's tangent", {
  f <- function(x) torch_hstack(list(x$mul(2), torch_div(x, 3), 2^x))$dot(torch_ones(3))
  x <- torch_scalar_tensor(1)
  expect_tensor(torch_jvp(f, x, x)$jvp, 2 + 1 / 3 + 2 * log(2), "float32")
})

test_that("results have a history for autograd, unless gradients are off", {
  cases <- alist(
    "torch.func.grad(lambda x: (x.sin() * w).prod())(x)" =
      torch_grad(function(x) (x$sin() * w)$prod())(x),
    "torch.func.jacrev(lambda x: x.sin() * w)(x)" = torch_jacrev(function(x) x$sin() * w)(x),
    "torch.func.jacfwd(lambda x: x.sin() * w)(x)" = torch_jacfwd(function(x) x$sin() * w)(x)
  )
  x <- layer_input(3)
  w <- layer_input(3, seed = 2)
  expect_all_same_derivatives(cases, x = x, w = w)
  for (case in cases) {
    plain <- with_no_grad(eval(case))
    expect_false(plain$requires_grad)
    expect_tensor(plain, as_array(eval(case)))
  }
  partly <- function(x) sum(x * with_no_grad(x^2))
  expect_tensor(torch_grad(partly)(x), as_array(x)^2)
  expect_tensor(torch_jacfwd(partly)(x), as_array(x)^2)
  expect_tensor(with_no_grad(torch_jacfwd(partly)(x)), as_array(x)^2)
})

test_that("a function may fill tensors of its own, and read values", {
  f <- function(x) {
    y <- torch_tensor(c(0, 0, 0))
    for (i in 1:2) y[i + 1] <- x[i]^2
    if (x[1]$item() > 0) sum(y) else -sum(y)
  }
  expect_tensor(torch_grad(f)(tt(c(1, 3))), c(2, 6))
  expect_tensor(torch_jvp(f, tt(c(-1, 3)), tt(c(1, 1)))$jvp, -4)
})

test_that("a tensor that outlives a derivative's call is a plain one, with its history", {
  w <- torch_tensor(3, requires_grad = TRUE)
  kept <- list()
  torch_grad(function(x) {
    kept <<- list(x = x, product = x * w)
    sum(kept$product)
  })(tt(2))
  expect_false(kept$x$requires_grad)
  kept$product$backward()
  expect_tensor(w$grad, 2)
})

test_that("an error, an interrupt or a jump leaves no layer behind", {
  interrupt <- structure(list(), class = c("interrupt", "condition"))
  stack <- function(f) torch_vmap(torch_jacfwd(torch_jacrev(f)))(torch_ones(2, 2))
  expect_error(stack(function(x) stop("inside")), "inside")
  expect_error(stack(function(x) x$mm(x)), class = "torch_error")
  tryCatch(stack(function(x) signalCondition(interrupt)), interrupt = identity)
  callCC(function(leave) stack(leave))
  freeing <- function(x) {
    on.exit(torch_free(x))
    x * 2
  }
  expect_error(stack(freeing), class = "torch_freed_tensor_error")
  skip_on_os("windows")
  outcome <- tryCatch(interrupt = function(condition) "interrupted", stack(function(x) {
    tools::pskill(Sys.getpid(), tools::SIGINT)
    repeat x <- x * 1
  }))
  expect_identical(outcome, "interrupted")

  x <- torch_ones(1, requires_grad = TRUE)
  (x * 3)$backward()
  expect_tensor(x$grad, 3)
  expect_tensor(stack(function(x) sum(x^2))[1], diag(2, 2))
})

test_that("a transformed function keeps its arguments, and survives saving", {
  f <- function(x, power = 2, scale = tt(1)) sum(scale * x^power)
  environment(f) <- globalenv()
  saved <- unserialize(serialize(torch_vmap(torch_grad(f, 3)), NULL))
  expect_identical(formals(saved), formals(f))
  expect_tensor(saved(tt(c(2, 3)), scale = tt(c(1, 1))), c(4, 9))
})

test_that("a compiled function runs eagerly inside a transform, and around one", {
  cube <- torch_compile(function(x) sum(x^3))
  for (i in 1:4) cube(tt(c(1, 2)))
  expect_tensor(torch_grad(cube)(tt(c(1, 2))), c(3, 12))
  slope <- torch_compile(torch_grad(function(x) sum(x^3)))
  expect_message(slope(tt(1)), "function transform", class = "torch_compile_message")
  for (x in 2:4) expect_tensor(slope(tt(x + 0)), 3 * x^2)
})

test_that("bad input to the derivatives is named", {
  x <- tt(c(1, 2))
  outer <- torch_zeros(2)
  leaf <- torch_ones(1, requires_grad = TRUE)
  scripted <- jit_trace(torch_sin, x)
  expect_refusals(
    "torch_error",
    torch_grad(1) ~ "`f`", torch_grad(sum, 0) ~ "`argnums`", torch_grad(sum, c(1, 1)) ~ "`argnums`",
    torch_grad(cubic, 3)(x, x) ~ "argument 3", torch_grad(cubic)(1, x) ~ "`x` must be a tensor",
    torch_grad(cubic, 2)(x, list(k = tt(1L))) ~ "`y.k` has dtype int64",
    torch_grad(sin)(x) ~ "one real number", torch_grad(function(x) sum(x)$item())(x) ~ "item",
    torch_grad(sum, has_aux = TRUE)(x) ~ "output, aux",
    torch_jacrev(torch_fft_fft)(x) ~ "real", torch_jacfwd(torch_fft_fft)(x) ~ "real",
    torch_jvp(sin, x, tt(1)) ~ "`tangents` must have shape",
    torch_jvp(cubic, list(x, x), x) ~ "list of 2", torch_vjp(sin, x)$vjp(1) ~ "`cotangents`",
    torch_grad(function(x) sum(outer$add_(x)))(x) ~ "from outside",
    torch_grad(function(x) sum(x)$backward())(x) ~ "backward",
    torch_vmap(function(x) x$requires_grad_())(x) ~ "`requires_grad`",
    torch_vmap(function(x) autograd_jacobian(sin, x))(x) ~ "torch_jacrev",
    torch_vmap(function(x) optim_sgd(leaf, 1)$step())(x) ~ "optimizer",
    torch_vmap(scripted)(x) ~ "TorchScript", jit_trace(torch_grad(sum), x) ~ "trace",
    torch_jacfwd(function(x) torch_cdist(x, x))(torch_eye(2)) ~ "torch_jacrev"
  )
})

test_that("torch_jvp() says how to give a list as one argument", {
  f <- function(parameters) parameters$a * parameters$b
  point <- list(a = tt(2), b = tt(3))
  expect_error(torch_jvp(f, point, point), "list(primals)", fixed = TRUE, class = "value_error")
  expect_tensor(torch_jvp(f, list(point), list(point))$jvp, 12)
})
