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

test_that("the schedules that warm up, decay and repeat follow PyTorch", {
  cases <- list(
    LinearLR = list(lr_linear, list(), list(start_factor = 1, end_factor = 0, total_iters = 7)),
    ConstantLR = list(lr_constant, list(), list(factor = 0.1, total_iters = 1)),
    PolynomialLR = list(lr_polynomial, list(), list(total_iters = 9, power = 2.5)),
    ExponentialLR = list(lr_exponential, list(gamma = 0.9)),
    MultiStepLR = list(lr_multi_step, list(milestones = c(7, 2, 2, 0), gamma = 0.5)),
    SWALR = list(
      lr_swa, list(swa_lr = 0.01), list(swa_lr = 0.01, anneal_epochs = 0L),
      list(swa_lr = c(0.3, 0.2), anneal_epochs = 4L, anneal_strategy = "linear")
    ),
    CosineAnnealingWarmRestarts = list(
      lr_cosine_annealing_warm_restarts, list(T_0 = 5L), list(T_0 = 1L, T_mult = 3L, eta_min = 0.01)
    ),
    CyclicLR = list(
      lr_cyclic, list(base_lr = 0.01, max_lr = c(1, 2), step_size_up = 2),
      list(base_lr = 0, max_lr = 1, step_size_up = 3, step_size_down = 1, mode = "triangular2"),
      list(base_lr = 0, max_lr = 1, step_size_up = 2.5, mode = "exp_range", gamma = 0.9),
      list(base_lr = c(0.1, 0.2), max_lr = 1, cycle_momentum = FALSE)
    )
  )
  for (name in names(cases)) {
    for (options in cases[[name]][-1]) {
      expect_schedule(cases[[name]][[1]], options, paste0(name, "(opt, **dict(options))"))
    }
  }
  for (by in c("cycle", "iterations")) {
    expect_schedule(
      function(opt) lr_cyclic(opt, 0, 1, 2, scale_fn = function(x) 1 / (x + 1), scale_mode = by),
      list(), sprintf("CyclicLR(opt, 0, 1, 2, scale_fn=lambda x: 1/(x + 1), scale_mode='%s')", by),
      kind = "Adam"
    )
  }
  expect_schedule(
    lr_cosine_annealing_warm_restarts, list(T_0 = 2L, T_mult = 2L),
    "CosineAnnealingWarmRestarts(opt, **options)", 7,
    metrics = list(0.25, 1.5, NULL, 6, 5.75, NULL, 30.5)
  )
})

test_that("a warm-up may start at zero, or have no steps", {
  opt <- two_groups()
  expect_equal(trace_schedule(opt, lr_linear(opt, 0, 1, 2), 3)[c(1, 5, 9, 13)], c(0, 1, 2, 2) / 20)
  opt <- two_groups()
  expect_equal(trace_schedule(opt, lr_constant(opt, 0, 2), 2)[c(1, 5, 9)], c(0, 0, 0.1))
  expect_equal(lr_linear(two_groups(), total_iters = 0)$get_last_lr(), c(0.1, 0.5))
})

resumable_schedules <- list(
  lr_linear, lr_constant, lr_polynomial, function(opt) lr_exponential(opt, 0.9),
  function(opt) lr_multi_step(opt, c(2, 5)), function(opt) lr_swa(opt, 0.01, 6),
  function(opt) lr_cyclic(opt, 0.1, 1, 2, scale_fn = function(x) 1 / x, cycle_momentum = FALSE),
  function(opt) lr_cosine_annealing_warm_restarts(opt, 2, 2),
  function(opt) lr_chained(list(lr_linear, lr_polynomial), opt),
  function(opt) lr_sequential(opt, list(lr_linear, lr_constant, lr_polynomial), c(2, 5))
)

test_that("schedules resume from files, whichever is loaded first", {
  for (make in resumable_schedules) {
    opt <- two_groups()
    scheduler <- make(opt)
    trace_schedule(opt, scheduler, 3)
    saved <- torch_load(torch_serialize(list(opt$state_dict(), scheduler$state_dict(), scheduler)))
    expected <- trace_schedule(opt, scheduler, 5)
    expect_identical(trace_schedule(saved[[3]]$optimizer, saved[[3]], 5), expected)
    for (is_loaded_first in c(FALSE, TRUE)) {
      opt <- two_groups()
      if (is_loaded_first) opt$load_state_dict(saved[[1]])
      scheduler <- make(opt)
      if (!is_loaded_first) opt$load_state_dict(saved[[1]])
      scheduler$load_state_dict(saved[[2]])
      expect_identical(trace_schedule(opt, scheduler, 5), expected)
    }
  }
})

test_that("schedules that PyTorch began go on as they do there", {
  schedules <- list(
    "MultiStepLR(opt, [4, 6, 6])" = function(opt) lr_multi_step(opt, 1),
    "CyclicLR(opt, 0.1, 1, 3)" = function(opt) lr_cyclic(opt, 0.1, 1),
    "CosineAnnealingWarmRestarts(opt, 2, 2)" = function(x) lr_cosine_annealing_warm_restarts(x, 1),
    "SequentialLR(opt, [LinearLR(opt), PolynomialLR(opt)], [5])" = function(opt) {
      lr_sequential(opt, list(lr_linear, lr_polynomial), 1)
    }
  )
  for (python in names(schedules)) {
    path <- withr::local_tempfile()
    expected <- pytorch(path = path, sprintf("
      from torch.optim.lr_scheduler import *
      opt = torch.optim.SGD([torch.zeros(1)], lr=0.1)
      scheduler = %s
      opt.step()
      for _ in range(3): scheduler.step()
      torch.save([opt.state_dict(), scheduler.state_dict()], path)
      [(scheduler.step(), scheduler.get_last_lr()[0])[1] for _ in range(4)]", python))
    saved <- torch_load(path)
    opt <- optim_sgd(torch_zeros(1), lr = 1)
    scheduler <- schedules[[python]](opt)
    opt$load_state_dict(saved[[1]])
    scheduler$load_state_dict(saved[[2]])
    expect_equal(trace_schedule(opt, scheduler, 4)[c(3, 5, 7, 9)], unlist(expected))
  }
})

test_that("the one-cycle schedule follows PyTorch", {
  python <- "OneCycleLR(opt, **options)"
  expect_schedule(lr_one_cycle, list(max_lr = 1, total_steps = 12L), python)
  expect_schedule(lr_one_cycle, list(max_lr = 1, total_steps = 12L, three_phase = TRUE), python)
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
  metrics <- c(5, 4, 4, 3.9, 4.1, NaN, 3, 3, 3.5, 6, 6.1, 6, 1, 1, 1, 1)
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

test_that("a relative threshold asks for a real gain, whatever the metric's sign", {
  rates <- function(metrics, ...) {
    scheduler <- lr_reduce_on_plateau(optim_sgd(toy_parameters(), lr = 1), patience = 0, ...)
    vapply(metrics, function(metric) {
      scheduler$step(metric)
      scheduler$get_last_lr()
    }, 0)
  }
  expect_equal(rates(c(-10, -10, -10.5, -12), threshold = 0.1), c(1, 0.1, 0.01, 0.01))
  expect_equal(rates(c(-10, -10, -9.5, -8), threshold = 0.1, mode = "max"), c(1, 0.1, 0.01, 0.01))
  expect_equal(rates(c(1, 4, 5), threshold = 2, mode = "max"), c(1, 1, 0.1))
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
  expect_error(lr_linear(opt, 2), "`start_factor`", class = "value_error")
  expect_error(lr_multi_step(opt, c(1, 2.5)), "`milestones`", class = "value_error")
  expect_error(lr_cyclic(opt, 0, 1, 0), "`step_size_up`", class = "value_error")
  expect_error(lr_swa(opt, 1:3), "`swa_lr` has 3", class = "value_error")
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
