# Runs steps on `loss(x)`, and gives the points at which the optimizer asked for it.
lbfgs_trials <- function(x, loss, steps = 1, ...) {
  opt <- optim_lbfgs(x, ...)
  trials <- list()
  closure <- function() {
    trials[[length(trials) + 1L]] <<- x$detach()$clone()
    opt$zero_grad()
    value <- loss(x)
    value$backward()
    value
  }
  for (step in seq_len(steps)) opt$step(closure)
  torch_stack(c(trials, x$detach()))
}

start_at <- function(x) {
  torch_tensor(x, if (is.complex(x)) "complex128" else "float64", requires_grad = TRUE)
}

test_that("L-BFGS tries the points that PyTorch tries", {
  problems <- list(
    list(c(-1.2, 1), "(1 - x[0]) ** 2 + 100 * (x[1] - x[0] ** 2) ** 2", function(x) {
      (1 - x[1])^2 + 100 * (x[2] - x[1]^2)^2
    }),
    list(c(30, -4), "(x * x + 1).sqrt().sum()", function(x) (x * x + 1)$sqrt()$sum()),
    list(c(0.3, 2), "(x.exp() - 3 * x).sum()", function(x) (x$exp() - 3 * x)$sum()),
    list(c(1 + 2i, -1i), "((x * x + 2).abs() ** 2).sum()", function(x) ((x * x + 2)$abs()^2)$sum())
  )
  wolfe <- list(line_search_fn = "strong_wolfe")
  settings <- list(
    list(lr = 0.01, max_iter = 4), list(lr = 0.01, max_eval = 3, history_size = 2L),
    c(wolfe, max_iter = 5), c(wolfe, lr = 0.001, max_iter = 3), c(wolfe, lr = 20, max_iter = 3),
    c(wolfe, tolerance_grad = 0.5), c(wolfe, tolerance_change = 0.01)
  )
  for (problem in problems) {
    for (options in settings) {
      # Later releases cut a line search short at `max_eval`, so it must be out of reach.
      if (libtorch_release() > "2.6" && !is.null(options$line_search_fn)) options$max_eval <- 200L
      expect_matches_pytorch(
        do.call(lbfgs_trials, c(list(start_at(problem[[1]]), problem[[3]], 2), options)), "
opt = torch.optim.LBFGS([x], **options)
trials = []
def closure():
    trials.append(x.detach().clone())
    opt.zero_grad()
    value = eval(loss)
    value.backward()
    return value
opt.step(closure)
opt.step(closure)
torch.stack(trials + [x.detach()])",
        x = start_at(problem[[1]]), loss = problem[[2]], options = options, tolerance = 1e-7
      )
    }
  }
})

test_that("L-BFGS joins parameters of any shape, and leaves those without a gradient", {
  params <- toy_parameters()
  start <- toy_parameters()
  unused <- torch_ones(2, requires_grad = TRUE)
  opt <- optim_lbfgs(c(params, unused), lr = 0.1, max_iter = 2)
  expect_matches_pytorch(
    toy_steps(opt, params, 2),
    c(toy_python, "steps(torch.optim.LBFGS([w, b], lr=0.1, max_iter=2), 2)"),
    w = start$w, b = start$b, tolerance = 1e-4
  )
  expect_tensor(unused, c(1, 1))
})

test_that("the line search backs away from NaN, and a loss that stays NaN is no error", {
  x <- start_at(3)
  lbfgs_trials(x, function(x) (x - x$log())$sum(), lr = 50, line_search_fn = "strong_wolfe")
  expect_tensor(x, 1, tolerance = 1e-4)
  for (search in list(NULL, "strong_wolfe")) {
    trials <- lbfgs_trials(start_at(-1), function(x) x$sqrt()$sum(), line_search_fn = search)
    expect_true(trials[2]$isnan()$item())
  }
})

test_that("a step returns the first loss, and an error in the line search moves nothing", {
  x <- start_at(3)
  opt <- optim_lbfgs(x, line_search_fn = "strong_wolfe")
  fails <- TRUE
  closure <- function() {
    if (fails && x$item() != 3) stop("no data")
    opt$zero_grad()
    (x^2)$backward()
    x^2
  }
  expect_error(opt$step(closure), "no data")
  expect_tensor(x, 3)
  fails <- FALSE
  expect_tensor(opt$step(closure), 9)
  expect_tensor(x, 0)
})

test_that("L-BFGS names what is wrong", {
  params <- toy_parameters()
  opt <- stateful_optimizers$lbfgs(params)
  expect_error(opt$step(), "`closure`", class = "type_error")
  expect_error(opt$step(function() NULL), "must return the loss", class = "type_error")
  expect_error(two_groups(optim_lbfgs), "one group", class = "value_error")
  expect_error(optim_lbfgs(params, max_iter = 0), "`max_iter`", class = "value_error")
  expect_error(optim_lbfgs(params, line_search_fn = "x"), "`line_search_fn`", class = "value_error")
  toy_steps(opt, params, 2)
  saved <- opt$state_dict()
  smaller <- optim_lbfgs(list(params$b, torch_ones(1)))
  expect_error(smaller$load_state_dict(saved), "has shape", class = "value_error")
  saved$state[["1"]]$ro <- numeric()
  expect_error(opt$load_state_dict(saved), "same length", class = "value_error")
})

test_that("`max_iter` may be beyond any count", {
  x <- torch_zeros(1, requires_grad = TRUE)
  optimizer <- optim_lbfgs(list(x), max_iter = 2^62)
  optimizer$step(function() {
    optimizer$zero_grad()
    loss <- ((x - 3)^2)$sum()
    loss$backward()
    loss
  })
  expect_tensor(x, 3, tolerance = 1e-4)
})

test_that("a parameter that is frozen midway stays, and the others find their best", {
  a <- tt(3)$requires_grad_()
  b <- tt(-2)$requires_grad_()
  opt <- optim_lbfgs(list(a, b), max_iter = 2)
  closure <- function() {
    opt$zero_grad()
    loss <- (a - b)^2 + 10 * (a - 1)^2
    loss$backward()
    loss
  }
  opt$step(closure)
  held <- a$requires_grad_(FALSE)$item()
  for (step in 1:5) opt$step(closure)
  expect_identical(a$item(), held)
  expect_tensor(b, held, tolerance = 1e-4)
})
