trained <- function(make, steps = 2) {
  params <- toy_parameters()
  opt <- make(params)
  toy_steps(opt, params, steps)
  list(opt = opt, params = params)
}

copy_parameters <- function(params) lapply(params, function(x) x$detach()$clone()$requires_grad_())

plain <- function(x) map_tensors(x, as_array)

test_that("state dicts have the saved layout", {
  entries <- list(
    sgd = "momentum_buffer",
    adam = c("step", "exp_avg", "exp_avg_sq", "max_exp_avg_sq"),
    adamw = c("step", "exp_avg", "exp_avg_sq", "max_exp_avg_sqs"),
    rmsprop = c("step", "square_avg", "momentum_buffer", "grad_avg"),
    adagrad = c("step", "sum"),
    adadelta = c("step", "square_avg", "acc_delta"),
    asgd = c("step", "ax", "eta", "mu"),
    rprop = c("step", "prev", "step_size"),
    adamax = c("step", "exp_avg", "exp_inf"),
    nadam = c("step", "exp_avg", "exp_avg_sq", "mu_product"),
    radam = c("step", "exp_avg", "exp_avg_sq"),
    adafactor = c("step", "variance")
  )
  for (name in names(entries)) {
    saved <- trained(stateful_optimizers[[name]])$opt$state_dict()
    expect_named(saved, c("param_groups", "state"))
    expect_named(saved$state, c("1", "2"))
    expect_named(saved$state[["2"]], entries[[name]])
    step <- saved$state[["1"]][["step"]]
    if (name == "adamw") expect_tensor(step, 2) else expect_identical(step, if (name != "sgd") 2)
  }
  fresh <- two_groups()$state_dict()
  expect_identical(lapply(fresh$param_groups, `[[`, "params"), list(1L, 2L))
  expect_identical(fresh$state, list())
})

test_that("Adam's state has PyTorch's values", {
  start <- toy_parameters()
  expect_matches_pytorch(
    trained(stateful_optimizers$adam)$opt$state_dict()$state[["2"]][-1],
    c(toy_python, "
opt = torch.optim.Adam([w, b], lr=0.05, amsgrad=True)
steps(opt, 2)
{key: value for key, value in opt.state[b].items() if key != 'step'}"),
    w = start$w, b = start$b
  )
})

for (name in names(stateful_optimizers)) {
  test_that(paste(name, "resumes exactly from a snapshot"), {
    make <- stateful_optimizers[[name]]
    run <- trained(make)
    saved <- run$opt$state_dict()
    saved_values <- plain(saved)
    params <- copy_parameters(run$params)
    toy_steps(run$opt, run$params, 3)

    opt <- make(params)
    opt$param_groups[[1]]$lr <- 99
    opt$load_state_dict(saved)
    expect_identical(toy_values(toy_steps(opt, params, 3)), toy_values(run$params))
    expect_identical(plain(saved), saved_values)
  })
}

test_that("loading follows the parameter's dtype, device and strides", {
  run <- trained(stateful_optimizers$adam)
  saved <- run$opt$state_dict()
  params <- list(
    torch_zeros(3, 2, dtype = "float64")$t()$detach(), torch_zeros(2, device = "meta")
  )
  opt <- optim_adam(params)
  opt$load_state_dict(saved)
  state <- lapply(params, opt$state$get)
  expect_tensor(state[[1]]$exp_avg, as_array(saved$state[["1"]]$exp_avg), "float64")
  expect_identical(state[[1]]$exp_avg$stride(), params[[1]]$stride())
  expect_tensor(state[[1]]$step, 2, "float32")
  expect_identical(state[[2]]$exp_avg$device$type, "meta")
  expect_identical(state[[2]]$step$device$type, "meta")
})

test_that("loading replaces the state that was there", {
  run <- trained(stateful_optimizers$adam)
  run$opt$load_state_dict(optim_adam(toy_parameters())$state_dict())
  expect_null(run$opt$state$get(run$params$w))
})

test_that("Adam and AdamW read each other's spelling", {
  for (pair in list(c("adam", "adamw"), c("adamw", "adam"))) {
    run <- trained(stateful_optimizers[[pair[[1]]]])
    opt <- stateful_optimizers[[pair[[2]]]](run$params)
    opt$load_state_dict(run$opt$state_dict())
    expect_identical(plain(opt$state$get(run$params$w)), plain(run$opt$state$get(run$params$w)))
  }
})

test_that("the ignite layout loads", {
  # One step with gradient 1 gives these means, and a second one moves the parameter by `lr`.
  saved <- list(
    param_groups = list(list(
      params = 1L, lr = 0.1, weight_decay = 0, betas = c(0.9, 0.999), eps = 1e-8, amsgrad = FALSE
    )),
    state = list(`1` = list(
      exp_avg = torch_tensor(0.1), exp_avg_sq = torch_tensor(0.001),
      max_exp_avg_sq = torch_empty(0), step = torch_tensor(1L)
    ))
  )
  w <- torch_tensor(0.9, requires_grad = TRUE)
  opt <- optim_adam(w)
  opt$load_state_dict(saved)
  expect_named(opt$state$get(w), c("step", "exp_avg", "exp_avg_sq"))
  w$sum()$backward()
  opt$step()
  expect_tensor(w, 0.8)
  expect_tensor(opt$state$get(w)$exp_avg, 0.19)
})

test_that("a state dict that does not fit is refused and changes nothing", {
  run <- trained(stateful_optimizers$adam)
  before <- plain(run$opt$state_dict())
  refused <- function(change, message, class = "value_error") {
    saved <- trained(stateful_optimizers$adam, 1)$opt$state_dict()
    saved$param_groups[[1]]$lr <- 7
    eval(substitute(change))
    expect_error(run$opt$load_state_dict(saved), message, fixed = TRUE, class = class)
    expect_identical(plain(run$opt$state_dict()), before)
  }
  refused(saved <- 1, "`state_dict`", "type_error")
  refused(saved$state <- NULL, "`state_dict`", "type_error")
  refused(saved$param_groups <- rep(saved$param_groups, 2), "2 parameter group(s)")
  refused(saved$param_groups[[1]]$params <- 1L, "1 parameter(s)")
  refused(saved$param_groups[[1]]$params <- run$params, "positions", "type_error")
  refused(saved$param_groups[[1]]$eps <- -1, "$eps`")
  refused(names(saved$state)[[2]] <- "9", "\"9\"")
  refused(saved$state[["2"]]$exp_avg_sq <- torch_zeros(1), "exp_avg_sq` has shape (1)")
  refused(saved$state[["2"]]$exp_avg <- NULL, "no `exp_avg`")
  refused(saved$state[["2"]]$exp_avg <- c(1, 2), "exp_avg`", "type_error")
  refused(saved$state[["2"]]$step <- NA_real_, "$step`")
  refused(saved <- trained(stateful_optimizers$sgd)$opt$state_dict(), "no `betas`")
})
