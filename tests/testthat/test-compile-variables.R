# What a compiled function reads from R takes effect as in an eager call.

test_that("variables and helpers that are reassigned take effect", {
  expect_follows(
    {
      k <- 2
      w <- torch_ones(3)
      helper <- function(y) y + k
      f <- compile(function(x) helper(x * w))
    },
    f(x),
    k <- 3, k[1] <- 4, w <- torch_randn(3), w$add_(1), w <- torch_randn(4, 1),
    helper <- function(y) y - k, `*` <- `+`
  )
})

test_that("a local hides a global only once it has been assigned", {
  expect_follows(
    {
      k <- j <- unrelated <- 2
      f <- compile(function(x, own = FALSE) {
        k <- k + 1
        if (own) j <- 10
        unrelated <- 5
        c <- 3
        x * k * j * unrelated * sum(c(c, 1))
      })
    },
    f(x, own = (unrelated <- unrelated + 1) < 0),
    k <- 3, j <- 4
  )
})

test_that("each function from a factory has its own variables", {
  expect_follows(
    {
      scaled <- function(k, ...) function(x) torch_sum(x * k, ...)
      f <- compile(scaled(2, dim = 1))
      g <- compile(scaled(3))
    },
    list(f(x), g(x)),
    f <- compile(scaled(2, dim = 2))
  )
})

test_that("a factory's arguments are computed only when the call needs them", {
  expect_follows(
    {
      noisy <- function(w, unused = stop("never"), absent) {
        function(x) if (wants_w) torch_randn(3) * x + w else if (FALSE) unused + absent else x + 1
      }
      wants_w <- FALSE
      f <- compile(noisy(torch_randn(3)))
    },
    f(x),
    wants_w <- TRUE
  )
})

test_that("dots, defaults and missing arguments work as in the function itself", {
  expect_follows(
    {
      k <- 2
      given <- list()
      f <- compile(function(x, scale = k * nrow(x), shift, ...) {
        list(torch_sum(x * scale, ...), missing(shift), ...length(), ...names())
      })
    },
    do.call(f, c(list(x), given)),
    k <- 3, given <- list(sc = 5), given <- list(shift = NULL), given <- list(dim = 1),
    given <- list(1, 2, 2), given <- list(scale = torch_ones(3))
  )
  f <- torch_compile(function(x, y) invisible(x + 1))
  expect_identical(formals(f), formals(function(x, y) NULL))
  for (i in 1:2) expect_invisible(f(tt(1)))
  expect_identical(replay_count(f), 1)
  expect_error(f(), "\"x\" is missing")
  expect_identical(torch_compile(f), f)
  expect_output(print(f), "Compiled from:.*invisible")
  expect_tensor(torch_compile(exp)(tt(0)), 1)
})

test_that("arguments that are not tensors take effect", {
  expect_follows(
    {
      f <- compile(function(batch, fn) fn(batch$x) * batch$inner$k)
      k <- 2
      fn <- torch_sin
      j <- 1
    },
    f(list(x = x, inner = list(k = k)), fn),
    k <- 3, fn <- function(y) y + j, j <- 5, k <- torch_randn(3), fn <- nn_linear(3, 3)
  )
})

test_that("lists, environments, active bindings and options take effect", {
  withr::local_options(test.scale = NULL)
  withr::local_envvar(TEST_SHIFT = "1")
  expect_follows(
    {
      config <- list(model = list(k = 2), w = torch_ones(3))
      settings <- list2env(list(j = 1, steps = 0))
      hidden <- 1
      makeActiveBinding("active", function() hidden * 2, environment())
      f <- compile(function(x) {
        y <- with(config, x * model$k * w) + settings$j + active + is.null(settings$new)
        y * getOption("test.scale", 1) + as.numeric(Sys.getenv("TEST_SHIFT"))
      })
    },
    {
      settings$steps <- settings$steps + 1
      f(x)
    },
    config$model$k <- 3, config$w <- torch_randn(3), settings$j <- 2, settings$new <- TRUE,
    hidden <- 2, options(test.scale = 3), Sys.setenv(TEST_SHIFT = "2"),
    list(options(test.scale = NULL), Sys.setenv(TEST_SHIFT = "1"), hidden <- 3)
  )
})

test_that("pipes, loops and functions of functions are read through", {
  expect_follows(
    {
      a <- b <- d <- e <- 1
      n <- 2
      shifted <- function(y) y + d
      f <- compile(function(x) {
        x <- x %>% torch_mul(a) %>% (function(y) y + b) |> torch_sin()
        for (i in seq_len(n)) x <- x * 2
        parts <- lapply(list(x, x), "shifted")
        total <- do.call(torch_cat, list(parts))$sum()
        Reduce(`+`, Map(function(part, i) part * i * e, parts, 1:2)) + total
      })
    },
    f(x),
    a <- 2, b <- 2, n <- 3, d <- 2, e <- 2
  )
})

test_that("purrr, zeallot and glue are read through", {
  for (package in c("purrr", "zeallot", "glue")) skip_if_not_installed(package)
  expect_follows(
    {
      `%<-%` <- zeallot::`%<-%`
      k <- which <- 1
      weights <- list(w1 = torch_randn(3), w2 = torch_randn(3))
      f <- compile(function(x) {
        c(a, b) %<-% purrr::map(list(x, x), ~ ..1 * k)
        a * weights[[glue::glue("w{which}")]] + b
      })
    },
    f(x),
    k <- 2, which <- 2
  )
})

test_that("a function is followed when a string names it", {
  expect_follows(
    {
      k <- j <- 1
      kind <- "square"
      name <- "shift"
      loss_square <- function(y) y^2 * k
      loss_abs <- function(y) abs(y)
      loss_plot <- function(y) plot(y)
      shift <- function(y) y + j
      f <- compile(function(x) match.fun(name)(do.call(paste0("loss_", kind), list(x))))
    },
    f(x),
    k <- 2, j <- 2, kind <- "abs", loss_abs <- function(y) -abs(y)
  )
})

test_that("a name that only looks like a function with effects is no obstacle", {
  expect_follows(
    {
      train <- function() saveRDS(1, "never")
      # From text, as R CMD check would take it for a package that the tests need.
      report <- eval(str2lang("function(x) absent.package::report(x)"))
      f <- compile(function(x, mode = "train", verbose = FALSE) {
        if (mode == "train") data <- image <- x * 2
        clip <- function(y) y$clamp(-1, 1)
        if (verbose) cli::cli_alert_info("Working")
        if (verbose) report(x)
        stopifnot(match.arg(mode, c("train", "valid")) == "train")
        with(as.list(environment()), clip(data) + image)
      })
    },
    f(x)
  )
})

test_that("parent.frame() sees the caller's variables", {
  expect_eager(
    f <- compile(function(x) x * eval(quote(k), parent.frame())), (function(k) f(x))(round),
    "names `eval"
  )
})

test_that("a package that is attached may hide a function", {
  withr::defer(while ("test_tools" %in% search()) detach("test_tools"))
  expect_follows(
    {
      if ("test_tools" %in% search()) detach("test_tools")
      attach(list(), name = "test_tools")
      f <- compile(function(x) x * choose(4, 2))
    },
    f(x),
    {
      detach("test_tools")
      attach(list(choose = function(n, k) n - k), name = "test_tools", warn.conflicts = FALSE)
    }
  )
})

test_that("a replay gives variables their new tensors and flags", {
  expect_follows(
    {
      total <- torch_zeros(3)
      state <- new.env()
      is_odd <- FALSE
      f <- compile(function(x) {
        total <<- total + x$sum(1)
        state$last <- list(x = x * 2)
        is_odd <<- !is_odd
        if (is_odd) x + 1 else x - 1
      })
    },
    list(f(x), total, state$last, is_odd),
    total <- torch_ones(3),
    rounds = 5L
  )
})

test_that("a first call may fill a cache or look at values", {
  expect_follows(
    {
      cache <- new.env()
      scale <- NULL
      f <- compile(function(x) {
        if (is.null(scale)) scale <<- x$std()$item()
        if (is.null(cache$mask)) cache$mask <- torch_rand(3)
        x * cache$mask / scale
      })
    },
    f(x),
    rm("mask", envir = cache), list(scale <- NULL, cache$mask <- NULL)
  )
})

test_that("values of tensors may be returned, but not hidden in an attribute", {
  expect_follows(
    f <- compile(function(x) {
      list(x$sum()$item(), list(as.numeric(x), as_array(x > 0)), as.matrix(x), as.integer(x * 9))
    }),
    f(x)
  )
  expect_eager(
    f <- compile(function(x) structure(list(x + 1), total = x$sum()$item())),
    attr(f(x), "total"), "uses a tensor's values"
  )
})

test_that("compiled functions may call each other and themselves", {
  expect_follows(
    {
      k <- 2
      power <- compile(function(x, n) if (n == 0) x * k else x * power(x, n - 1))
      f <- compile(function(x) power(x, 3) + 1)
    },
    list(f(f(x)), power(x, 2)),
    k <- 3
  )
})

test_that("modes take effect, inside the function and around it", {
  withr::defer(torch_set_default_dtype(torch_float()))
  expect_follows(
    {
      w <- torch_randn(3, 3, requires_grad = TRUE)
      f <- compile(function(x) {
        half <- with_autocast(x$mm(w), device_type = "cpu")
        here <- with_device(torch_ones(1), device = "cpu")
        list(x$mm(w), with_no_grad(x$mm(w)), half, torch_ones(2), here)
      })
      around <- identity
    },
    around(f(x)),
    around <- with_no_grad, around <- function(code) with_autocast(code, device_type = "cpu"),
    around <- function(code) with_torch_scope(lapply(code, torch_neg)),
    around <- function(code) {
      torch_set_default_dtype(torch_double())
      on.exit(torch_set_default_dtype(torch_float()))
      code
    }
  )
  f <- torch_compile(function() torch_ones(1))
  for (i in 1:2) expect_identical(f()$device$type, "cpu")
  expect_identical(with_device(f(), device = "meta")$device$type, "meta")
})

test_that("a variable that holds a freed or an undefined tensor is no obstacle", {
  expect_follows(
    {
      parts <- list(w = torch_ones(3), freed = torch_ones(1), undefined = torch_ones(1)$grad)
      torch_free(parts$freed)
      f <- compile(function(x) x * parts$w)
    },
    f(x)
  )
})
