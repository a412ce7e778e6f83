warm_up <- function(opt) lr_linear(opt, 0.1, total_iters = 3)

# The first group's rate after creation and after each step.
first_rates <- function(scheduler, steps) {
  c(scheduler$get_last_lr()[[1]], vapply(seq_len(steps), function(step) {
    scheduler$step()
    scheduler$get_last_lr()[[1]]
  }, 0))
}

test_that("each schedule follows a warm-up as in PyTorch", {
  followers <- list(
    "StepLR(opt, 2)" = function(opt) lr_step(opt, 2),
    "MultiStepLR(opt, [0, 2])" = function(opt) lr_multi_step(opt, c(0, 2)),
    "ConstantLR(opt, 0.5, 2)" = function(opt) lr_constant(opt, 0.5, 2),
    "LinearLR(opt, 0.9, 0.2)" = function(opt) lr_linear(opt, 0.9, 0.2),
    "ExponentialLR(opt, 0.9)" = function(opt) lr_exponential(opt, 0.9),
    "PolynomialLR(opt, 6, 2)" = function(opt) lr_polynomial(opt, 6, 2),
    "CosineAnnealingLR(opt, 5)" = function(opt) lr_cosine_annealing(opt, 5),
    "CosineAnnealingWarmRestarts(opt, 2, 2)" = function(opt) {
      lr_cosine_annealing_warm_restarts(opt, 2, 2)
    },
    "LambdaLR(opt, lambda t: 1 / (t + 2))" = function(opt) lr_lambda(opt, function(t) 1 / (t + 2)),
    "MultiplicativeLR(opt, lambda t: 0.8)" = function(opt) lr_multiplicative(opt, function(t) 0.8),
    "CyclicLR(opt, 0.01, 0.3, 2)" = function(opt) lr_cyclic(opt, 0.01, 0.3, 2),
    "OneCycleLR(opt, 1, 12)" = function(opt) lr_one_cycle(opt, 1, 12),
    "SWALR(opt, 0.01, 4)" = function(opt) lr_swa(opt, 0.01, 4)
  )
  # Later versions take over a step sooner or later with these two.
  if (!pytorch("torch.__version__.startswith('2.6.')")) {
    followers <- followers[!grepl("^(Multiplicative|SWA)LR", names(followers))]
  }
  for (python in names(followers)) {
    expect_schedule(
      function(opt) lr_sequential(opt, list(warm_up(opt), followers[[python]](opt)), 3), list(),
      paste0("SequentialLR(opt, [LinearLR(opt, 0.1, total_iters=3), ", python, "], [3])")
    )
  }
})

test_that("chains and longer sequences follow PyTorch, also when made from functions", {
  parts <- list(warm_up, function(opt) lr_exponential(opt, 0.9), lr_constant)
  python <- "[LinearLR(opt, 0.1, total_iters=3), ExponentialLR(opt, 0.9), ConstantLR(opt)]"
  chain <- paste0("ChainedScheduler(", python, ")")
  expect_schedule(function(opt) lr_chained(lapply(parts, function(f) f(opt))), list(), chain)
  expect_schedule(function(opt) lr_chained(opt, schedulers = parts), list(), chain)
  expect_schedule(
    function(opt) lr_sequential(opt, parts, c(2, 6)), list(),
    paste0("SequentialLR(opt, ", python, ", [2, 6])")
  )
})

test_that("a part of no steps is passed over, and combined schedulers nest", {
  halve <- function(opt) lr_exponential(opt, 0.5)
  expect_equal(first_rates(lr_sequential(two_groups(), list(warm_up, halve), 0), 2), 0.1 / 2^(0:2))
  chain <- function(opt) lr_chained(list(halve, function(opt) lr_constant(opt, 0.1, 1)), opt)
  inner <- function(opt) lr_sequential(opt, list(warm_up, halve), 1)
  expect_equal(
    first_rates(lr_sequential(two_groups(), list(inner, chain, inner), c(3, 6)), 8),
    0.1 * c(0.1, 1, 0.5, 0.1, 0.5, 0.25, 0.1, 1, 0.5)
  )
})

test_that("`last_epoch` puts a sequence where it was", {
  parts <- list(warm_up, function(opt) lr_exponential(opt, 0.5))
  expect_equal(first_rates(lr_sequential(two_groups(), parts, 3, last_epoch = 3), 1), 0.1 / c(2, 4))
})

test_that("a deep clone has its own parts and optimizer", {
  opt <- two_groups()
  scheduler <- lr_chained(list(function(opt) lr_sequential(opt, list(warm_up, warm_up), 2)), opt)
  copy <- scheduler$clone(deep = TRUE)
  expected <- 0.1 * c(0.1, 0.4, 0.1, 0.4)
  expect_equal(first_rates(copy, 3), expected)
  expect_equal(current_rates(copy$optimizer), c(0.04, 0.2))
  expect_equal(current_rates(opt), c(0.01, 0.05))
  expect_equal(first_rates(scheduler, 3), expected)
})

test_that("bad parts and milestones are named", {
  opt <- two_groups()
  two <- list(warm_up, warm_up)
  expect_error(lr_sequential(opt, list(), NULL), "`schedulers`", class = "type_error")
  expect_error(lr_sequential(opt, two, 1:2), "need 1", class = "value_error")
  expect_error(lr_sequential(opt, c(two, warm_up), 2:1), "cumsum", class = "value_error")
  expect_error(lr_sequential(opt, list(1), NULL), "schedulers[[1]]", fixed = TRUE)
  expect_error(lr_chained(list(lr_reduce_on_plateau), opt), "metric", class = "value_error")
  expect_error(lr_chained(list(warm_up(two_groups())), opt), "another", class = "value_error")
  expect_error(lr_chained(two), "`optimizer`", class = "type_error")
  expect_error(lr_chained(opt, two), "Name it", class = "type_error")
  expect_equal(current_rates(opt), c(0.1, 0.5))
  saved <- lr_chained(two, opt)$state_dict()
  expect_error(lr_chained(two[1], opt)$load_state_dict(saved), "is for 2", class = "value_error")
})

test_that("luz runs a warm-up and a decay, and resumes them", {
  skip_if_not_installed("luz")
  rates <- NULL
  fails_in <- 4
  watch <- luz::luz_callback(on_train_begin = function() {
    if (ctx$epoch == fails_in) stop("The power failed.")
    rates <<- c(rates, ctx$optimizers[[1]]$param_groups[[1]]$lr)
  })
  path <- withr::local_tempfile()
  train <- function() {
    schedule <- luz::luz_callback_lr_scheduler(
      lr_sequential,
      schedulers = list(warm_up, function(opt) lr_exponential(opt, 0.5)), milestones = 3
    )
    luz::setup(nn_linear, nn_mse_loss(), optim_sgd) |>
      luz::set_hparams(in_features = 1, out_features = 1) |>
      luz::set_opt_hparams(lr = 0.1) |>
      luz::fit(
        list(torch_ones(2, 1), torch_ones(2, 1)),
        epochs = 6, verbose = FALSE,
        callbacks = list(schedule, watch(), luz::luz_callback_auto_resume(path))
      )
  }
  expect_error(train(), "power failed")
  fails_in <- 0
  train()
  expect_equal(rates, 0.1 * c(0.1, 0.4, 0.7, 1, 0.5, 0.25))
})
