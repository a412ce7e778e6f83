# Compiled modules, and modules in compiled functions.

test_that("a module's fields, modes, parameters and children take effect", {
  changes <- rlang::exprs(
    net$eval(), net$train(), net$drop$p <- 0.1, net$skips <- TRUE, g <- 2,
    net$first$weight <- nn_parameter(torch_randn(3, 3)), net$drop <- nn_tanh(),
    net$first$bias$requires_grad_(FALSE), net$load_state_dict(generator()$state_dict()),
    net$to(dtype = torch_double()), net$finish <- function(y) -y
  )
  for (way in rlang::exprs(compile(net), compile(function(x) net(x)))) {
    rlang::inject(expect_follows(
      {
        g <- 1
        generator <- nn_module(
          initialize = function() {
            self$first <- nn_linear(3, 3)
            self$norm <- nn_batch_norm1d(3)
            self$drop <- nn_dropout(0.5)
            self$skips <- FALSE
          },
          forward = function(x) self$finish(self$drop(self$norm(self$first(x))) + self$skips * x),
          finish = function(y) y * g,
          report = function() writeLines("never")
        )
        net <- generator()
        f <- !!way
      },
      {
        net$zero_grad()
        y <- f(x$to(dtype = net$first$weight$dtype))
        (y * y)$sum()$backward()
        list(y, lapply(net$parameters, function(p) p$grad), net$buffers)
      },
      !!!changes
    ))
  }
})

test_that("steps that switch the mode are replayed in each epoch", {
  expect_follows(
    {
      net <- nn_sequential(nn_linear(3, 3), nn_dropout())
      train <- compile(function(x) net$train()(x))
      valid <- compile(function(x) {
        net$eval()
        with_no_grad(net(x))
      })
    },
    list(train(x), net$training, train(x), valid(x), net[[2]]$training),
    rounds = 25L
  )
})

test_that("hooks that are added and removed take effect", {
  expect_follows(
    {
      net <- compile(nn_sequential(nn_linear(3, 3), nn_relu()))
      seen <- new.env()
      k <- 2
    },
    list(net(x), seen$output),
    inner <- nn_register_forward_hook(net[[1]], function(module, input, output) output * k),
    k <- 3,
    outer <- nn_register_forward_pre_hook(net, function(module, input) -input[[1]]),
    inner$remove(),
    nn_register_forward_hook(net[[2]], function(module, input, y) seen$output <- y$detach()),
    nn_remove_forward_hooks(net)
  )
})

test_that("a module may keep a state, and normalize its weight", {
  expect_follows(
    net <- compile(nn_module(
      initialize = function() {
        self$linear <- nn_linear(3, 3)
        self$norm <- nn_utils_weight_norm$new()
        self$norm$apply(self$linear)
        self$average <- nn_buffer(torch_zeros(3))
      },
      forward = function(x) {
        self$norm$recompute(self$linear)
        self$average <- 0.9 * self$average + x$mean(1)
        self$linear(x) + self$average
      }
    )()),
    {
      y <- net(x)
      # The gradient of a plain sum is laid out otherwise, which may change the last bit.
      y$square()$sum()$backward()
      list(y, net$state_dict(), net$linear$weight_g$grad, net$linear$weight)
    },
    with_no_grad(net$linear$weight_g$mul_(2)),
    rounds = 4L
  )
})

test_that("a subclass's methods and its parent's take effect", {
  expect_follows(
    {
      g <- h <- 1
      parent <- nn_module(inherit = nn_linear, forward = function(x) super$forward(x) * g)
      net <- compile(nn_module(
        inherit = parent,
        forward = function(x, ...) private$shift(super$forward(x), ...),
        private = list(shift = function(y, by = h) y + by)
      )(3, 2))
      given <- list()
    },
    do.call(net, c(list(x), given)),
    g <- 2, h <- 2, given <- list(by = 5)
  )
})

test_that("an autograd function is replayed both ways", {
  expect_follows(
    {
      k <- 2
      w <- torch_randn(3, requires_grad = TRUE)
      square <- autograd_function(
        function(ctx, y) {
          ctx$save_for_backward(y)
          y * y
        },
        function(ctx, gradient) list(y = gradient * ctx$saved_variables[[1]] * k)
      )
      f <- compile(function(x) square(x * w))
    },
    autograd_grad(f(x)$sum(), w),
    k <- 3
  )
})

test_that("a backward pass in R that has effects has them once, and in every call", {
  effects <- rlang::exprs(
    "changes `kept`" = kept <<- gradient * 1, "changes `count`" = count <<- count + 1,
    prints = cat("back\n"), "gives a message" = message("back"), random = runif(1)
  )
  for (reason in names(effects)) {
    rlang::inject(expect_eager(
      {
        kept <- torch_zeros(4, 3)
        count <- 0
        w <- torch_randn(3, requires_grad = TRUE)
        same <- autograd_function(function(ctx, y) y * 1, function(ctx, gradient) {
          !!effects[[reason]]
          list(y = gradient)
        })
        f <- compile(function(x) same(x * w))
      },
      list(autograd_grad((f(x) * x)$sum(), w), kept, count), reason
    ))
  }
})

test_that("a checkpoint may hold a compiled module, and is no obstacle to other gradients", {
  expect_follows(
    {
      net <- compile(nn_sequential(nn_linear(3, 3), nn_dropout()))
      w <- torch_randn(3, requires_grad = TRUE)
    },
    autograd_grad(autograd_checkpoint(net, x * w)$sum(), c(w, net$parameters))
  )
  expect_follows(
    {
      w <- torch_randn(3, requires_grad = TRUE)
      f <- compile(function(x) autograd_grad((x * w)$sin()$sum(), w))
    },
    f(x)
  )
  expect_eager(
    {
      net <- nn_linear(3, 3)
      f <- compile(function(x) autograd_checkpoint(net, x))
    },
    autograd_grad(f(x)$sum(), net$parameters), "autograd_checkpoint"
  )
})

test_that("a compiled module can be traced, summarized and printed, and stays compiled", {
  eager <- nn_sequential(nn_linear(3, 2), nn_tanh())
  net <- torch_compile(eager$clone(deep = TRUE))
  x <- torch_randn(4, 3)
  for (i in 1:3) expect_identical(expect_silent(nn_summary(net, x)), nn_summary(eager, x))
  expect_identical(capture.output(net), capture.output(eager))
  for (i in 1:2) net(x)
  expect_tensor(jit_trace(net, x)(-x), as_array(eager(-x)))
  expect_tensor(jit_trace(torch_compile(torch_sin), x)(-x), sin(as_array(-x)))
  net(x)
  expect_identical(replay_count(net), 2)
})

test_that("a module's new `forward` takes effect, also in the copies that others hold", {
  net <- copy <- torch_compile(nn_module(forward = function(x) x + 1)())
  for (i in 1:2) expect_tensor(net(tt(1)), 2)
  net$forward <- function(x) x * 5
  for (module in list(net, net, copy, copy)) expect_tensor(module(tt(1)), 5)
  expect_identical(replay_count(net), 3)
})

test_that("a generator gives compiled modules, and itself stays as it was", {
  generator <- torch_compile(nn_linear)
  expect_identical(formals(generator), formals(nn_linear))
  modules <- list(generator(3, 2), nn_module(inherit = generator)(3, 2), nn_linear(3, 2))
  expect_identical(class(modules[[1L]]), class(modules[[3L]]))
  for (module in modules) for (i in 1:3) module(torch_ones(3))
  expect_identical(vapply(modules, replay_count, 0), c(2, 2, 0))
})

test_that("what cannot be compiled is an error that names the remedy", {
  expect_error(torch_compile(1), "`f` must be a function", class = "type_error")
  forward <- torch_compile(function(x) x * self$k)
  expect_error(nn_module(forward = forward), "Compile the module", class = "value_error")
})
