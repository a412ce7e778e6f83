# The rate and momentum of both groups after creation and after each step, as one vector.
trace_schedule <- function(opt, scheduler, steps, metrics = NULL) {
  read <- function() {
    unlist(lapply(opt$param_groups, function(group) c(group$lr, group$momentum, group$betas)))
  }
  force(scheduler)
  c(read(), unlist(lapply(seq_len(steps), function(step) {
    if (is.null(metrics)) scheduler$step() else scheduler$step(metrics[[step]])
    read()
  })))
}

expect_schedule <- function(generator, options, python, steps = 12, kind = "SGD", metrics = NULL) {
  opt <- two_groups(if (kind == "SGD") optim_sgd else optim_adam)
  scheduler <- do.call(generator, c(list(opt), options))
  expect_matches_pytorch(
    trace_schedule(opt, scheduler, steps, metrics),
    c("
from torch.optim.lr_scheduler import *
from torch.optim.lr_scheduler import OneCycleLR
groups = [dict(params=torch.zeros(1)), dict(params=torch.zeros(1), lr=0.5)]
opt = getattr(torch.optim, kind)(groups, lr=0.1)
opt.step()", paste("scheduler =", python), "
trace = []
for step in range(int(steps) + 1):
    if step:
        scheduler.step(*([] if metrics is None else [metrics[step - 1]]))
    for group in opt.param_groups:
        trace += [group['lr'], *(group.get('betas') or [group['momentum']])]
[float(x) for x in trace]"),
    kind = kind, steps = steps, metrics = metrics, tolerance = 1e-13,
    options = Filter(Negate(is_code), options)
  )
  expect_identical(scheduler$get_last_lr(), current_rates(opt))
}

test_that("step, lambda, multiplicative and cosine schedules follow PyTorch", {
  expect_schedule(lr_step, list(step_size = 3), "StepLR(opt, **options)")
  expect_schedule(lr_step, list(step_size = 1, gamma = 0.7), "StepLR(opt, **options)")
  expect_schedule(lr_lambda, list(function(t) 1 / (t + 2)), "LambdaLR(opt, lambda t: 1 / (t + 2))")
  expect_schedule(
    lr_lambda, list(list(function(t) t %/% 3L, function(t) 0.9^t)),
    "LambdaLR(opt, [lambda t: t // 3, lambda t: 0.9 ** t])"
  )
  expect_schedule(
    lr_multiplicative, list(function(t) t / (t + 1)), "MultiplicativeLR(opt, lambda t: t / (t + 1))"
  )
  for (options in list(list(T_max = 1), list(T_max = 3, eta_min = 0.01), list(T_max = 20))) {
    expect_schedule(lr_cosine_annealing, options, "CosineAnnealingLR(opt, **options)")
  }
})

test_that("the one-cycle schedule follows PyTorch", {
  python <- "OneCycleLR(opt, **options)"
  expect_schedule(lr_one_cycle, list(max_lr = 1, total_steps = 12L), python)
  expect_schedule(
    lr_one_cycle, list(max_lr = c(1, 2), epochs = 3L, steps_per_epoch = 4L, pct_start = 0.5),
    python, kind = "Adam"
  )
  expect_schedule(lr_one_cycle, list(max_lr = 1, total_steps = 12L, cycle_momentum = FALSE), python)
  expect_schedule(lr_one_cycle, list(
    max_lr = 1, total_steps = 13L, anneal_strategy = "linear", div_factor = 4, final_div_factor = 8,
    base_momentum = c(0.1, 0.2), max_momentum = 0.7
  ), python)
})

test_that("the one-cycle schedule is defined at its edges", {
  opt <- two_groups()
  scheduler <- lr_one_cycle(opt, 1, 4, pct_start = 0.25, anneal_strategy = "linear")
  expect_equal(current_rates(opt), c(1, 1))
  for (step in 1:4) scheduler$step()
  expect_equal(current_rates(opt), rep(1 / 25 / 1e4, 2))
  expect_error(scheduler$step(), "`total_steps`", class = "value_error")
  expect_identical(c(scheduler$last_epoch, scheduler$state_dict()$total_steps), c(4, 4))
})

test_that("the plateau schedule follows PyTorch", {
  metrics <- c(5, 4, 4, 3.9, 4.1, NaN, 3, 3, 3.5, 6, 6.1, 6, -1, -1, -1, -1)
  for (options in list(
    list(patience = 1), list(patience = 0, factor = 0.5, cooldown = 2),
    list(patience = 1, threshold = 0.1, min_lr = c(0.005, 0.2)),
    list(mode = "max", patience = 1, threshold = 0.05),
    list(mode = "max", patience = 0, threshold = 0.5, threshold_mode = "abs", eps = 1e-3),
    list(patience = 0, threshold = 0.5, threshold_mode = "abs", factor = 0.9)
  )) {
    expect_schedule(
      lr_reduce_on_plateau, options, "ReduceLROnPlateau(opt, **options)", 16,
      metrics = metrics
    )
  }
})

test_that("verbose schedulers report as luz's snapshots expect", {
  opt <- optim_sgd(toy_parameters(), lr = 0.5)
  expect_message(
    lr_lambda(opt, function(t) 0.5, verbose = TRUE), "^Adjusting learning rate of group 1 to 0.2500"
  )
  scheduler <- lr_reduce_on_plateau(opt, patience = 0, verbose = TRUE)
  scheduler$step(torch_tensor(1))
  expect_message(scheduler$step(NA), "^Epoch 2: reducing learning rate of group 1 to 2.5000e-02")
})

test_that("schedules resume from state dicts", {
  for (make in list(
    function(opt) lr_step(opt, 2), function(opt) lr_lambda(opt, function(t) 0.9^t),
    function(opt) lr_multiplicative(opt, function(t) 1 / t), function(opt) lr_one_cycle(opt, 1, 9),
    function(opt) lr_cosine_annealing(opt, 4), function(opt) lr_reduce_on_plateau(opt, patience = 3)
  )) {
    opts <- list(two_groups(), two_groups())
    schedulers <- lapply(opts, make)
    metrics <- if (inherits(schedulers[[1]], "lr_reduce_on_plateau")) rep(1, 5)
    trace_schedule(opts[[1]], schedulers[[1]], 3, metrics)
    saved <- schedulers[[1]]$state_dict()
    expect_true(all(vapply(saved, is.atomic, NA)))
    opts[[2]]$load_state_dict(opts[[1]]$state_dict())
    schedulers[[2]]$load_state_dict(saved)
    expect_identical(
      trace_schedule(opts[[2]], schedulers[[2]], 5, metrics),
      trace_schedule(opts[[1]], schedulers[[1]], 5, metrics)
    )
  }
})

test_that("`last_epoch` resumes from the optimizer's initial rates", {
  opt <- two_groups()
  expect_error(lr_step(opt, 2, last_epoch = 3), "`initial_lr`", class = "value_error")
  lr_step(opt, 2)
  lr_cosine_annealing(opt, 6, last_epoch = 1)
  expect_equal(current_rates(opt), c(0.1, 0.5) * 0.75)
})

test_that("a user's scheduler gets the base class's fields and checks", {
  fixed <- lr_scheduler("fixed", rates = list(1, 2), get_lr = function() self$rates)
  expect_identical(class(fixed), c("fixed", "lr_scheduler", "lr_scheduler_generator"))
  expect_true(R6::is.R6Class(attr(fixed, "scheduler")))
  scheduler <- fixed(two_groups())
  expect_identical(class(scheduler), c("fixed", "LRScheduler", "R6"))
  expect_mapequal(scheduler$state_dict(), list(
    rates = list(1, 2), base_lrs = c(0.1, 0.5), last_epoch = 0, verbose = FALSE, .step_count = 1,
    .last_lr = c(1, 2)
  ))
  for (rates in list(1, c(1, NA), "a")) {
    scheduler$rates <- rates
    expect_error(scheduler$step(), "get_lr", class = "value_error")
  }
  expect_identical(scheduler$last_epoch, 0)
  expect_error(lr_scheduler()(two_groups()), class = "not_implemented_error")
})

test_that("bad scheduler arguments are named and leave the optimizer alone", {
  opt <- two_groups()
  before <- opt$param_groups
  expect_error(lr_step(optim_sgd, 1), "`optimizer`", class = "type_error")
  expect_error(lr_step(opt, 0), "`step_size`", class = "value_error")
  expect_error(lr_lambda(opt, 0.5), "`lr_lambda`", class = "type_error")
  expect_error(lr_lambda(opt, list(exp, exp, exp)), "`lr_lambda` has 3", class = "value_error")
  expect_error(lr_cosine_annealing(opt, 0), "`T_max`", class = "value_error")
  expect_error(lr_one_cycle(opt, 1), "`total_steps`", class = "value_error")
  expect_error(lr_one_cycle(opt, 1, 9, max_momentum = -1), "`max_momentum`", class = "value_error")
  expect_error(lr_one_cycle(two_groups(optim_adagrad), 1, 9), "cycle_mom", class = "value_error")
  expect_error(lr_reduce_on_plateau(opt, factor = 1), "`factor`", class = "value_error")
  expect_error(lr_reduce_on_plateau(opt, mode = "up"), "`mode`", class = "value_error")
  expect_error(lr_reduce_on_plateau(opt)$step(), "`metrics`", class = "value_error")
  expect_error(lr_reduce_on_plateau(opt)$step(1:2), "`metrics`", class = "type_error")
  expect_identical(opt$param_groups, before)
  expect_error(lr_lambda(opt, function(t) NULL), "lr_lambda(0)", fixed = TRUE, class = "type_error")
  scheduler <- lr_lambda(opt, function(t) 1)
  expect_error(scheduler$load_state_dict(opt$state_dict()), "no part", class = "value_error")
  opt$add_param_group(list(params = torch_zeros(1)))
  expect_error(scheduler$step(), "now has 3", class = "value_error")
})
