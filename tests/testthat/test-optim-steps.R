cases <- list(
  list("SGD", optim_sgd, list(lr = 0.01)),
  list("SGD", optim_sgd, list(lr = 0.01, weight_decay = 0.3)),
  list("SGD", optim_sgd, list(lr = 0.01, momentum = 0.9, dampening = 0.2)),
  list("SGD", optim_sgd, list(lr = 0.01, momentum = 0.8, nesterov = TRUE, weight_decay = 0.1)),
  list("Adam", optim_adam, list()),
  list("Adam", optim_adam, list(lr = 0.05, betas = c(0.5, 0.6), eps = 0.01, weight_decay = 0.3)),
  list("Adam", optim_adam, list(lr = 0.05, betas = c(0.5, 0.6), amsgrad = TRUE)),
  list("AdamW", optim_adamw, list()),
  list("AdamW", optim_adamw, list(lr = 0.05, betas = c(0, 0.6), weight_decay = 1, amsgrad = TRUE)),
  list("RMSprop", optim_rmsprop, list()),
  list("RMSprop", optim_rmsprop, list(alpha = 0.8, eps = 0.1, weight_decay = 0.3)),
  list("RMSprop", optim_rmsprop, list(alpha = 0.8, momentum = 0.5)),
  list("RMSprop", optim_rmsprop, list(alpha = 0.8, centered = TRUE)),
  list("Adagrad", optim_adagrad, list()),
  list("Adagrad", optim_adagrad, list(lr = 0.1, lr_decay = 0.5, weight_decay = 0.3)),
  list("Adagrad", optim_adagrad, list(initial_accumulator_value = 2, eps = 0.1)),
  list("Adadelta", optim_adadelta, list()),
  list("Adadelta", optim_adadelta, list(lr = 0.5, rho = 0.5, eps = 1e-3, weight_decay = 0.3)),
  list("Rprop", optim_rprop, list()),
  list("Rprop", optim_rprop, list(lr = 0.2, etas = c(0.3, 1.5), step_sizes = c(0.05, 0.25))),
  list("Adamax", optim_adamax, list()),
  list("Adamax", optim_adamax, list(lr = 0.1, betas = c(0.5, 0.6), eps = 0.1, weight_decay = 0.3)),
  list("NAdam", optim_nadam, list()),
  list("NAdam", optim_nadam, list(lr = 0.05, eps = 0.1, momentum_decay = 2, weight_decay = 0.3)),
  list("NAdam", optim_nadam, list(lr = 0.05, weight_decay = 1, decoupled_weight_decay = TRUE)),
  list("RAdam", optim_radam, list()),
  list("RAdam", optim_radam, list(lr = 0.02, betas = c(0.5, 0.5), weight_decay = 0.3)),
  list("RAdam", optim_radam, list(eps = 0.1, weight_decay = 1, decoupled_weight_decay = TRUE)),
  list("Adafactor", optim_adafactor, list()),
  list("Adafactor", optim_adafactor, list(lr = 0.05, beta2_decay = -0.2, weight_decay = 0.3)),
  list("Adafactor", optim_adafactor, list(eps = c(1.5, 2), d = 1.1)),
  list("SGD", optim_ignite_sgd, list(lr = 0.01, momentum = 0.9, weight_decay = 0.3)),
  list("Adam", optim_ignite_adam, list(weight_decay = 0.3)),
  list("AdamW", optim_ignite_adamw, list(lr = 0.1)),
  list("RMSprop", optim_ignite_rmsprop, list(momentum = 0.5)),
  list("Adagrad", optim_ignite_adagrad, list(lr_decay = 0.5))
)

for (case in cases) {
  test_that(paste(case[[1]], deparse1(case[[3]]), "follows PyTorch"), {
    for (dtype in c("float32", "float64")) {
      params <- toy_parameters(dtype)
      start <- toy_parameters(dtype)
      opt <- do.call(case[[2]], c(list(params), case[[3]]))
      expect_matches_pytorch(
        toy_steps(opt, params, 6),
        # NAdam keeps a number in the default dtype.
        c(toy_python, "
torch.set_default_dtype(w.dtype)
try:
    result = steps(getattr(torch.optim, name)([w, b], **dict(options)), 6)
finally:
    torch.set_default_dtype(torch.float32)
result"),
        w = start$w, b = start$b, name = case[[1]], options = case[[3]],
        tolerance = if (dtype == "float32") 1e-5 else 1e-11
      )
    }
  })
}

generators <- list(
  SGD = optim_sgd, Adam = optim_adam, AdamW = optim_adamw, RMSprop = optim_rmsprop,
  Adagrad = optim_adagrad, Adadelta = optim_adadelta, ASGD = optim_asgd, Adamax = optim_adamax,
  NAdam = optim_nadam, RAdam = optim_radam, Adafactor = optim_adafactor
)

for (name in names(generators)) {
  test_that(paste(name, "honours groups, later changes and missing gradients"), {
    params <- toy_parameters()
    start <- toy_parameters()
    opt <- generators[[name]](list(list(params = params$w, weight_decay = 0.2)), lr = 0.02)
    toy_steps(opt, params, 2)
    opt$add_param_group(list(params = params$b, lr = 0.01))
    opt$param_groups[[1]]$lr <- 0.005
    toy_steps(opt, params, 2)
    params$w$grad <- NULL
    opt$step()
    expect_matches_pytorch(params, c(toy_python, "
opt = getattr(torch.optim, name)([dict(params=w, weight_decay=0.2)], lr=0.02)
steps(opt, 2)
opt.add_param_group(dict(params=b, lr=0.01))
if name == 'Adagrad':
    opt.state[b] = dict(step=torch.tensor(0.), sum=torch.zeros(2))
opt.param_groups[0]['lr'] = 0.005
steps(opt, 2)
w.grad = None
opt.step()
dict(w=w, b=b)"), w = start$w, b = start$b, name = name)
  })

  test_that(paste(name, "counts steps for each parameter and leaves gradients alone"), {
    params <- toy_parameters()
    start <- toy_parameters()
    options <- c(list(lr = 0.02, weight_decay = 0.5), if (name == "Adagrad") list(lr_decay = 1))
    opt <- do.call(generators[[name]], c(list(params), options))
    params$w$sum()$backward()
    opt$step()
    expect_tensor(params$w$grad, matrix(1, 2, 3))
    expect_null(opt$state$get(params$b))
    expect_matches_pytorch(toy_steps(opt, params, 2), c(toy_python, "
opt = getattr(torch.optim, name)([w, b], **options)
w.sum().backward()
opt.step()
steps(opt, 2)"), w = start$w, b = start$b, name = name, options = options)
  })

  test_that(paste(name, "maximizes, and leaves the gradients as they were"), {
    params <- toy_parameters()
    start <- toy_parameters()
    opt <- generators[[name]](params, lr = 0.02, weight_decay = 0.3, maximize = TRUE)
    toy_steps(opt, params, 3)
    expect_matches_pytorch(list(params, params$w$grad), c(toy_python, "
opt = getattr(torch.optim, name)([w, b], lr=0.02, weight_decay=0.3, maximize=True)
[steps(opt, 3), w.grad]"), w = start$w, b = start$b, name = name)
    opt$param_groups[[1]]$maximize <- NA
    expect_error(opt$step(), "maximize", class = "type_error")
  })

  test_that(paste(name, "updates complex parameters"), {
    make <- function() torch_tensor(c(1 + 2i, -0.5 + 1i), requires_grad = TRUE)
    z <- make()
    opt <- generators[[name]](z, lr = 0.1)
    if (name == "Adafactor") {
      z$abs()$sum()$backward()
      return(expect_error(opt$step(), "complex", class = "type_error"))
    }
    for (step in 1:3) {
      opt$zero_grad()
      (z * z + 1)$abs()$sum()$backward()
      opt$step()
    }
    expect_matches_pytorch(z, "
opt = getattr(torch.optim, name)([z], lr=0.1)
for _ in range(3):
    opt.zero_grad()
    (z * z + 1).abs().sum().backward()
    opt.step()
z", z = make(), name = name)
  })

  test_that(paste(name, "runs a closure with gradients on"), {
    params <- toy_parameters()
    opt <- generators[[name]](params, lr = 0.01)
    loss <- with_no_grad(opt$step(function() {
      loss <- toy_loss(params)
      loss$backward()
      loss
    }))
    expect_equal(loss$item(), toy_loss(toy_parameters())$item())
    other <- toy_parameters()
    toy_steps(generators[[name]](other, lr = 0.01), other, 1)
    expect_identical(toy_values(params), toy_values(other))
    expect_null(opt$step())
    expect_error(opt$step(1), "`closure`", class = "type_error")
  })

  test_that(paste(name, "changes nothing when a later group is invalid"), {
    opt <- two_groups(generators[[name]])
    params <- stats::setNames(group_params(opt$param_groups), c("w", "b"))
    toy_loss(params)$backward()
    for (lr in list(-1, NA_real_, "a", NULL, c(1, 2))) {
      opt$param_groups[[2]]$lr <- lr
      expect_error(opt$step(), "lr", class = "torch_error")
    }
    expect_identical(toy_values(params), toy_values(toy_parameters()))
  })
}

test_that("ASGD's parameters and averages follow PyTorch", {
  for (options in list(list(), list(lr = 0.05, lambda = 2, alpha = 1.5, t0 = 2))) {
    params <- toy_parameters()
    start <- toy_parameters()
    opt <- do.call(optim_asgd, c(list(params, weight_decay = 0.1), options))
    names(options)[names(options) == "lambda"] <- "lambd"
    expect_matches_pytorch(
      list(toy_steps(opt, params, 6), opt$state$get(params$w)$ax),
      c(toy_python, "
opt = torch.optim.ASGD([w, b], weight_decay=0.1, **dict(options))
[steps(opt, 6), opt.state[w]['ax']]"),
      w = start$w, b = start$b, options = options
    )
  }
})

test_that("a group may maximize by itself, also in an ignite optimizer and in Rprop", {
  for (generator in c(optim_ignite_sgd, optim_ignite_adam, optim_rprop)) {
    params <- replicate(2, torch_zeros(1, requires_grad = TRUE))
    opt <- generator(list(list(params = params[1], maximize = TRUE), list(params = params[2])), 0.5)
    params[[1]]$grad <- params[[2]]$grad <- torch_ones(1)
    opt$step()
    expect_tensor(torch_cat(params), c(0.5, -0.5))
  }
  opt <- optim_lbfgs(list(list(params = params, maximize = TRUE)))
  expect_error(opt$step(function() 1), "`maximize`", class = "value_error")
})

test_that("parameters of mixed ranks, dtypes and ages get PyTorch's steps and state", {
  torch_manual_seed(1)
  start <- list(
    torch_randn(2, 3, 4), torch_randn(3)$double(), torch_scalar_tensor(2), torch_randn(4, 1),
    torch_randn(3, 2)$double()$t()
  )
  for (name in c("Adafactor", "Adamax", "NAdam", "RAdam")) {
    params <- lapply(start, function(x) x$clone()$requires_grad_())
    opt <- generators[[name]](params, lr = 0.4)
    for (step in 1:8) {
      for (i in seq_len(min(step, 5))) params[[i]]$grad <- params[[i]]$detach()$cos() * step
      opt$step()
    }
    state <- lapply(params, function(x) Filter(is_torch_tensor, opt$state$get(x)))
    expect_matches_pytorch(list(params, state), "
opt = getattr(torch.optim, name)(params, lr=0.4)
for step in range(1, 9):
    for p in params[:step]:
        p.grad = p.cos() * step
    opt.step()
[params, [{k: v for k, v in opt.state[p].items() if k not in ('step', 'mu_product')}
          for p in params]]", params = start, name = name)
  }
})

test_that("SparseAdam follows PyTorch, and resumes", {
  rows <- list(c(1L, 1L), 0L, integer(), c(3L, 1L))
  for (maximize in c(FALSE, TRUE)) {
    start <- torch_tensor(matrix(1:10 / 4, 5), "float64", requires_grad = TRUE)
    w <- start$detach()$clone()$requires_grad_()
    opt <- optim_sparse_adam(w, lr = 0.1, betas = c(0.6, 0.7), eps = 0.01, maximize = maximize)
    for (used in rows) {
      opt$zero_grad()
      aten("embedding", w, torch_tensor(used), sparse = TRUE)$sin()$sum()$backward()
      opt$step()
      opt <- optim_sparse_adam(w)$load_state_dict(torch_load(torch_serialize(opt$state_dict())))
    }
    expect_matches_pytorch(list(w, w$grad$to_dense(), opt$state$get(w)[-1]), "
opt = torch.optim.SparseAdam([w], lr=0.1, betas=(0.6, 0.7), eps=0.01, maximize=maximize)
for used in [[1, 1], [0], [], [3, 1]]:
    opt.zero_grad()
    F.embedding(torch.tensor(used, dtype=torch.long), w, sparse=True).sin().sum().backward()
    opt.step()
[w, w.grad.to_dense(), {k: v for k, v in opt.state[w].items() if k != 'step'}]",
      w = start, maximize = maximize, tolerance = 1e-12
    )
  }
  dense <- torch_ones(2, requires_grad = TRUE)
  dense$grad <- torch_ones(2)
  opt$add_param_group(list(params = dense))
  before <- as_array(w)
  expect_error(opt$step(), "needs sparse gradients", class = "type_error")
  expect_identical(as_array(w), before)
})

test_that("SparseAdam moves single elements, by `lr` in its first step", {
  w <- torch_zeros(2, 2, requires_grad = TRUE)
  w$grad <- torch_tensor(matrix(c(0, 3, -2, 0), 2))$to_sparse()
  optim_sparse_adam(w, lr = 0.5)$step()
  expect_tensor(w, matrix(c(0, -0.5, 0.5, 0), 2))
})

test_that("sparse gradients follow PyTorch", {
  for (name in c("SGD", "Adagrad")) {
    w <- toy_parameters()$w
    opt <- generators[[name]](w, lr = 0.1)
    for (step in 1:2) {
      opt$zero_grad()
      aten("embedding", w, torch_tensor(c(1L, 1L)), sparse = TRUE)$sin()$sum()$backward()
      opt$step()
    }
    expect_matches_pytorch(w, "
opt = getattr(torch.optim, name)([w], lr=0.1)
for _ in range(2):
    opt.zero_grad()
    F.embedding(torch.tensor([1, 1]), w, sparse=True).sin().sum().backward()
    opt.step()
w", w = toy_parameters()$w, name = name)
  }
})

test_that("options that need more state can be switched on between steps", {
  changes <- list(
    Adam = list(amsgrad = TRUE), SGD = list(momentum = 0.5),
    RMSprop = list(momentum = 0.5, centered = TRUE)
  )
  added <- list(Adam = "max_exp_avg_sq", SGD = "momentum_buffer", RMSprop = "grad_avg")
  for (name in names(changes)) {
    params <- toy_parameters()
    opt <- generators[[name]](params, lr = 0.01)
    toy_steps(opt, params, 1)
    opt$param_groups[[1]][names(changes[[name]])] <- changes[[name]]
    toy_steps(opt, params, 1)
    expect_identical(opt$state$get(params$w)[[added[[name]]]]$shape, c(2L, 3L))
  }
})

test_that("bad hyperparameters are named when the optimizer is made", {
  w <- toy_parameters()$w
  expect_error(optim_sgd(w), "`lr` has no default", class = "value_error")
  expect_error(optim_sgd(w, lr = -1), "`lr`", class = "value_error")
  expect_error(optim_sgd(w, lr = Inf), "`lr`", class = "value_error")
  expect_error(optim_sgd(w, lr = NULL), "`lr`", class = "type_error")
  expect_error(optim_sgd(w, 1, nesterov = TRUE), "`momentum`", class = "value_error")
  expect_error(optim_adam(w, betas = 0.9), "`betas`", class = "type_error")
  expect_error(optim_adamw(w, betas = c(0.9, 1)), "`betas`", class = "value_error")
  expect_error(optim_adam(list(list(params = w, eps = -1))), "`eps`", class = "value_error")
  expect_error(optim_adam(w, amsgrad = NA), "`amsgrad`", class = "type_error")
  expect_error(optim_rmsprop(w, momentum = "a"), "`momentum`", class = "type_error")
  expect_error(optim_adagrad(w, lr_decay = -1), "`lr_decay`", class = "value_error")
  expect_error(optim_adadelta(w, rho = 2), "`rho`", class = "value_error")
  expect_error(optim_adam(w, maximize = 1), "`maximize`", class = "type_error")
  expect_error(optim_nadam(w, momentum_decay = -1), "`momentum_decay`", class = "value_error")
  expect_error(optim_adafactor(w, eps = 1e-3), "`eps`", class = "type_error")
  expect_error(optim_adafactor(w, eps = c(NA, -1)), "`eps`", class = "value_error")
  expect_error(optim_adafactor(w, d = 0.5), "`d`", class = "value_error")
  expect_error(optim_ignite_sgd(w), "`lr` has no default", class = "value_error")
  expect_error(optim_asgd(w, lambda = -1), "`lambda`", class = "value_error")
  expect_error(optim_rprop(w, etas = c(1.2, 0.5)), "`etas`", class = "value_error")
  expect_error(optim_rprop(w, step_sizes = c(2, 1)), "`step_sizes`", class = "value_error")
  expect_error(optim_rprop(w, step_sizes = 1), "`step_sizes`", class = "type_error")
  expect_identical(current_rates(optim_sgd(list(list(params = w, lr = 3)))), 3)
})

test_that("a rate may be a tensor of one element", {
  for (generator in generators) {
    values <- lapply(list(0.125, torch_tensor(0.125)), function(lr) {
      params <- toy_parameters()
      opt <- generator(params, lr = lr)
      toy_steps(opt, params, 1)
      lr_step(opt, 1, gamma = 0.5)$step()
      expect_identical(current_rates(opt), 0.0625)
      toy_values(params)
    })
    expect_identical(values[[2]], values[[1]])
  }
})

test_that("Adam follows PyTorch on both sides of the size at which its kernel changes", {
  torch_manual_seed(1)
  for (name in c("Adam", "AdamW")) {
    start <- list(torch_randn(4096), torch_randn(4097))
    params <- lapply(start, function(x) x$clone()$requires_grad_())
    opt <- generators[[name]](params, lr = 0.05, weight_decay = 0.2)
    for (i in 1:3) {
      for (param in params) param$grad <- param$detach()$cos() + 2
      opt$step()
    }
    expect_matches_pytorch(
      torch_cat(params)$detach(),
      c(
        "opt = getattr(torch.optim, name)([a, b], lr=0.05, weight_decay=0.2)",
        "for _ in range(3): a.grad, b.grad = a.cos() + 2, b.cos() + 2; opt.step()",
        "torch.cat([a, b])"
      ),
      a = start[[1]], b = start[[2]], name = name
    )
  }
})

test_that("the state of an optimizer written in R follows a cast of its module", {
  for (make in list(optim_nadam, optim_radam, optim_adamax, optim_adafactor, optim_asgd)) {
    weights <- lapply(c("float32", "float64"), function(first) {
      layer <- scaler()$to(dtype = first)
      opt <- make(layer$parameters, lr = 0.1)
      for (step in 1:2) {
        opt$zero_grad()
        layer$weight$square()$sum()$backward()
        opt$step()
        layer$double()
      }
      as_array(layer$weight)
    })
    expect_equal(weights[[1]], weights[[2]], tolerance = 1e-6)
  }
})
