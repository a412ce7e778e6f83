# Whole steps, with optimizers, schedulers, clipping and the gradient scaler.

small_network <- quote({
  net <- nn_sequential(nn_linear(3, 4), nn_tanh(), nn_linear(4, 1))
  backward <- function(x, scale = identity) {
    opt$zero_grad()
    loss <- (net(x) - x[, 1:1])$square()$mean()
    scale(loss)$backward()
    loss
  }
})

test_that("each built-in optimizer is replayed, and follows its groups and its state", {
  optimizers <- c(stateful_optimizers, ignite = function(params) optim_ignite_adamw(params))
  for (make in optimizers[names(optimizers) != "lbfgs"]) {
    rlang::inject(expect_follows(
      {
        !!small_network
        opt <- (!!make)(net[[1]]$parameters)
        step <- compile(function(x) {
          loss <- backward(x)
          nn_utils_clip_grad_norm_(net$parameters, 0.5)
          opt$step()
          loss$item()
        })
      },
      list(step(x), net$parameters, opt$state_dict()$state),
      saved <- unserialize(serialize(opt$state_dict(), NULL)), opt$param_groups[[1]]$lr <- 0.003,
      opt$load_state_dict(saved), opt$add_param_group(list(params = net[[3]]$parameters)),
      opt <- optim_sgd(net$parameters, lr = 0.1)
    ))
  }
})

test_that("each built-in scheduler takes effect at every step, inside the function and outside", {
  schedulers <- rlang::exprs(
    lr_step(opt, 4), lr_lambda(opt, function(i) 0.9^i), lr_multiplicative(opt, function(i) 0.9),
    lr_cosine_annealing(opt, 10), lr_one_cycle(opt, 0.1, total_steps = 40),
    lr_cyclic(opt, 0, 0.1, 3), lr_cosine_annealing_warm_restarts(opt, 3),
    lr_sequential(opt, list(lr_linear, lr_polynomial), 7)
  )
  for (scheduler in schedulers) {
    rlang::inject(expect_follows(
      {
        !!small_network
        opt <- optim_adam(net$parameters)
        scheduler <- !!scheduler
        is_inside <- FALSE
        step <- compile(function(x) {
          backward(x)
          opt$step()
          if (is_inside) scheduler$step()
        })
      },
      {
        step(x)
        if (!is_inside) scheduler$step()
        list(net$parameters, scheduler$get_last_lr())
      },
      is_inside <- TRUE,
      rounds = 5L
    ))
  }
})

test_that("an object may hold the optimizer and the scheduler, beside fields of like names", {
  rlang::inject(expect_follows(
    {
      !!small_network
      opt <- optim_rprop(net$parameters)
      context <- list(optimizer = opt, scheduler = lr_step(opt, 1, gamma = 0.9), gamma = 2)
      step <- compile(function(x, context) {
        backward(x * context$gamma)
        context$optimizer$step()
        context$scheduler$step()
      })
    },
    list(step(x, context), net$parameters)
  ))
})

test_that("a step that reads the rate sees the new one", {
  setup <- rlang::expr({
    !!small_network
    opt <- optim_sgd(net$parameters, lr = 0.1)
    scheduler <- lr_step(opt, 5)
    step <- compile(function(x) {
      backward(x)
      opt$step()
      if (is_inside) scheduler$step()
      opt$param_groups[[1]]$lr
    })
  })
  rlang::inject(expect_follows(
    list(!!setup, is_inside <- FALSE), step(x), opt$param_groups[[1]]$lr <- 0.2
  ))
  rlang::inject(expect_eager(
    list(!!setup, is_inside <- TRUE), step(x), "steps a scheduler.*`scheduler\\$step\\(\\)`",
    rounds = 7L
  ))
})

test_that("the user's own optimizer is replayed if its state is tensors", {
  setup <- rlang::expr({
    !!small_network
    opt <- optimizer(
      initialize = function(params) super$initialize(params, list(lr = 0.1)),
      step = function() {
        with_no_grad(for (p in self$param_groups[[1]]$params) {
          state <- self$state$get(p)
          if (is.null(state)) state <- list(speed = torch_zeros_like(p), count = 0)
          state$speed <- 0.9 * state$speed + p$grad
          state$count <- state$count + counts
          self$state$set(p, state)
          p$sub_(state$speed * self$param_groups[[1]]$lr)
        })
      }
    )(net$parameters)
    step <- compile(function(x) list(backward(x)$item(), opt$step()))
  })
  rlang::inject(expect_follows(
    list(!!setup, counts <- 0), list(step(x), net$parameters), opt$param_groups[[1]]$lr <- 0.2
  ))
  rlang::inject(expect_eager(
    list(!!setup, counts <- 1), list(step(x), net$parameters),
    "changes `values` of <torch_optimizer_state>"
  ))
})

test_that("L-BFGS may be given a compiled closure, and itself runs eagerly", {
  rlang::inject(expect_follows(
    {
      !!small_network
      opt <- optim_lbfgs(net$parameters, max_iter = 3)
      closure <- compile(function() backward(x))
    },
    list(opt$step(closure)$item(), net$parameters)
  ))
  rlang::inject(expect_eager(
    {
      !!small_network
      opt <- optim_lbfgs(net$parameters, max_iter = 3)
      step <- compile(function(x) opt$step(function() backward(x)))
    },
    list(step(x)$item(), net$parameters), "uses a tensor's values.*`opt\\$step"
  ))
})

test_that("what only R can do to an optimizer is done in every call", {
  statements <- rlang::exprs(
    "param_groups" = opt$param_groups[[1]]$lr <- opt$param_groups[[1]]$lr / 2,
    "of its own" = optim_sgd(net$parameters, lr = 0.1)$step(),
    "tensor's values" = plateau$step(loss), "changes `steps`" = opt$steps <- sum(opt$steps, 1)
  )
  for (reason in names(statements)) {
    rlang::inject(expect_eager(
      {
        !!small_network
        opt <- optim_sgd(net$parameters, lr = 0.1)
        plateau <- lr_reduce_on_plateau(opt, patience = 0)
        step <- compile(function(x) {
          loss <- backward(x)
          !!statements[[reason]]
          opt$step()
        })
      },
      list(step(x), net$parameters, opt$steps), reason
    ))
  }
})

test_that("a gradient scaler is replayed through overflows and growth", {
  rlang::inject(expect_follows(
    {
      !!small_network
      opt <- optim_adam(net$parameters)
      scaler <- cuda_amp_grad_scaler(growth_interval = 2)
      size <- 1
      step <- compile(function(x) {
        backward(x, scaler$scale)
        scaler$unscale_(opt)
        nn_utils_clip_grad_value_(net$parameters, 1)
        scaler$step(opt)
        scaler$update()
      })
    },
    list(step(x * size), net$parameters, scaler$get_scale()),
    size <- Inf, size <- 1, scaler$update(8)
  ))
})

test_that("gradients may be summed over several calls", {
  rlang::inject(expect_follows(
    {
      !!small_network
      opt <- optim_sgd(net$parameters, lr = 0.1)
      step <- compile(function(x, is_last) {
        net(x)$sum()$backward()
        if (is_last) list(opt$step(), opt$zero_grad(set_to_none = TRUE))
      })
    },
    list(step(x, FALSE), step(-x / 2, FALSE), step(x * 3, TRUE), net$parameters)
  ))
})

test_that("luz gives the same results with a compiled generator, and replays its calls", {
  skip_if_not_installed("luz")
  generator <- nn_module(
    initialize = function(width) {
      self$layers <- nn_sequential(nn_linear(3, width), nn_dropout(0.2), nn_linear(width, 1))
    },
    forward = function(x) self$layers(x),
    parent_env = globalenv()
  )
  data <- regression_data(40L)
  outcome <- function(generator) {
    withr::local_seed(1L)
    torch_manual_seed(1L)
    module <- luz::set_hparams(luz::setup(generator, nnf_mse_loss, optim_adam), width = 4)
    options <- list(batch_size = 16)
    fitted <- luz::fit(
      module, data,
      epochs = 3, valid_data = data, verbose = FALSE, dataloader_options = options,
      callbacks = list(luz::luz_callback_lr_scheduler(lr_step, step_size = 1))
    )
    luz::luz_save(fitted, path <- withr::local_tempfile())
    loaded <- luz::luz_load(path)
    list(count = vapply(list(fitted$model, loaded$model), replay_count, 0), values = list(
      fitted$model$state_dict(), fitted$records$metrics,
      predict(loaded, data$x, dataloader_options = options),
      luz::get_metrics(luz::evaluate(loaded, data, verbose = FALSE, dataloader_options = options))
    ), loaded_count = replay_count(loaded$model))
  }
  compiled <- expect_silent(outcome(torch_compile(generator)))
  expect_identical(plain_values(compiled$values), plain_values(outcome(generator)$values))
  # Of 15 calls, those that are first with their shape and mode are recorded.
  expect_identical(compiled$count, c(12, 0))
  expect_gt(compiled$loaded_count, 0)
})
