test_that("random programs are replayed, and give the bits that they give eagerly", {
  expect_identical(random_program_failures(1:70), character())
})

test_that("the comparison notices a difference, and a function that is not replayed", {
  doubling <- function(compile) {
    fn <- compile(function(x) x * 2)
    function(round) fn(torch_ones(1) + inherits(fn, "torch_compiled_function"))
  }
  expect_length(beside_eager(doubling)$differences, 3L)
  reading <- calls_of(function(x) x * x$sum()$item(), function(round) list(torch_randn(2)))
  expect_false(beside_eager(reading)$is_replayed)
})

test_that("fused loops treat every pair of odd values as libtorch does", {
  odd <- c(NaN, Inf, -Inf, 0, -0, 1e-42, -1e-320, 3e38, 1e308, 1, -1 / 3)
  arithmetic <- function(x, y) {
    list(
      x + y, x - y, x * y, x / y, 1 - x, x * 0, x + odd[[5]], x / 3, -x, x$abs(), x$reciprocal(),
      x^2, x^1, x$relu(), x$sigmoid(), x * y[1], y[2] / x, x$clone()$fill_(odd[[5]]), x * 1e300
    )
  }
  for (dtype in c("float32", "float64")) {
    pairs <- function(round) {
      values <- unname(expand.grid(odd, c(odd[-seq_len(round)], odd[seq_len(round)])))
      lapply(values, torch_tensor, dtype = dtype, requires_grad = TRUE)
    }
    expect_replayed(calls_of(arithmetic, pairs))
  }
})

test_that("every dtype is replayed, with no dimensions and with no elements too", {
  arithmetic <- function(x, y) {
    list(x + y, (x * y)$sum(), x * 2.5, x == y, x$clone()$mul_(y), x$conj())
  }
  dtypes <- c(
    "bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float64", "cfloat",
    "cdouble"
  )
  for (dtype in dtypes) {
    for (shape in list(integer(), c(0L, 3L), c(2L, 3L))) {
      draw <- function() {
        (torch_rand(shape, dtype = if (startsWith(dtype, "c")) dtype) * 3)$to(dtype = dtype)
      }
      expect_replayed(calls_of(arithmetic, function(round) list(draw(), draw())), 2L, label = dtype)
    }
  }
})

test_that("complex numbers and their parts may be slices of one storage", {
  parts <- function(round) {
    z <- torch_randn(9, dtype = torch_cdouble())
    list(z$narrow(1, round + 1, 3)$conj(), z$narrow(1, round, 3)$imag)
  }
  expect_replayed(calls_of(function(z, y) z * y$mul_(2), parts))

  # From an odd place, they make no complex numbers.
  pairs <- function(round) list(torch_randn(20)$double()$narrow(1, 5 - round %/% 3, 4))
  outcome <- beside_eager(calls_of(function(x) torch_view_as_complex(x$view(c(2, 2))) * 2, pairs))
  expect_null(outcome$differences)
  expect_match(outcome$error, "divisible by 2")
})

test_that("a view of an input is found beside an empty view of it", {
  views <- function(round) {
    x <- torch_randn(6)
    list(x$narrow(1, 3, 0), x[2:5])
  }
  expect_replayed(calls_of(function(none, x) list(x[2:3], none), views))
})

test_that("a tensor that is written to a view gets its gradient", {
  writes <- list(
    function(y, b) y[, 1]$add_(b), function(y, b) y[1, ] <- b, function(y, b) y$t()$mul_(b)
  )
  leaves <- function(round) lapply(list(c(3, 3), 3), torch_randn, requires_grad = TRUE)
  for (write in writes) {
    for (is_inside in c(FALSE, TRUE)) {
      expect_replayed(calls_of(inputs = leaves, function(x, b) {
        y <- x * 2
        write(y, b)
        if (is_inside) backward_from(y)
        y
      }))
    }
  }
})

test_that("a gradient that is always zero counts only if its result is differentiated", {
  steps <- list(function(x) x$floor(), function(x) x$div(2, rounding_mode = "floor"))
  for (step in steps) {
    expect_replayed(rounds = 4L, function(compile) {
      fn <- compile(function(a, b, x) list(a * 2, step(a * x + b), b * 3))
      function(round) {
        leaves <- replicate(2L, torch_randn(2, requires_grad = TRUE))
        results <- fn(leaves[[1]], leaves[[2]], torch_tensor(c(Inf, 1)))
        backward_from(results[[round %% 3L + 1L]])
        lapply(leaves, gradient_copy)
      }
    })
  }
})

test_that("a history that is given to a result reaches the tensors of which it is a view", {
  corners <- function(y) list(y[1, ], y[, 1])
  parts <- function(y) list(y[2:3], y, y$detach(), y[1:4])
  views <- list(
    function(x) list(x[2:3], x), function(x) list(x$detach()[2:3], x),
    function(x) corners((x * 2)$view(c(2, 2))),
    function(x) parts(x * 2)
  )
  for (view in views) {
    expect_replayed(function(compile) {
      fn <- compile(view)
      function(round) {
        w <- torch_randn(2, requires_grad = TRUE)
        results <- fn(torch_randn(4))
        results[[1]]$mul_(w)
        backward_from(results[-1])
        list(results, gradient_copy(w))
      }
    })
  }
})

test_that("a backward pass finds an input whose storage has grown since", {
  expect_replayed(function(compile) {
    w <- torch_randn(2, requires_grad = TRUE)
    fn <- compile(function(x) x * w)
    function(round) {
      x <- torch_randn(2)
      y <- fn(x)
      x$data()$resize_(1e5)
      backward_from(y)
      gradient_copy(w)
    }
  })
})

test_that("a bad position is an error after a replay has changed something, too", {
  outcome <- beside_eager(calls_of(
    function(x, i) x[i$add_(1L)],
    function(round) list(torch_randn(3), torch_tensor(c(1L, round)))
  ))
  expect_null(outcome$differences)
  expect_match(outcome$error, "call it without `torch_compile()`", fixed = TRUE)
})

test_that("a backward pass outside autocast is recorded outside it", {
  expect_replayed(function(compile) {
    w <- torch_randn(8, 8, requires_grad = TRUE)
    fn <- compile(function(x) with_autocast(x$mm(w), device_type = "cpu", enabled = FALSE)$mm(x))
    function(round) {
      y <- with_autocast(fn(torch_randn(8, 8)), device_type = "cpu")
      backward_from(y)
      list(y, gradient_copy(w))
    }
  })
})

test_that("a whole step under autocast is replayed", {
  expect_replayed(rounds = 4L, function(compile) {
    model <- nn_sequential(nn_linear(4, 8), nn_gelu(), nn_layer_norm(8), nn_linear(8, 3))
    optimizer <- optim_adam(model$parameters, lr = 0.1)
    step <- compile(function(x, y) {
      optimizer$zero_grad()
      loss <- with_autocast(nnf_cross_entropy(model(x), y), device_type = "cpu")
      loss$backward()
      optimizer$step()
      loss$detach()
    })
    function(round) list(step(torch_randn(3, 4), torch_randperm(3) + 1L), model$parameters)
  })
})

test_that("a change to what a backward pass needs is an error, as it is eagerly", {
  for (changed in c("input", "result", "view")) {
    outcome <- beside_eager(function(compile) {
      w <- torch_randn(3, requires_grad = TRUE)
      fn <- compile(function(x) (x * w)$exp())
      function(round) {
        x <- torch_randn(3)
        y <- fn(x)
        with_no_grad(switch(changed, input = x, result = y, view = x[2])$add_(1))
        backward_from(y)
      }
    })
    expect_null(outcome$differences)
    expect_true(outcome$is_replayed)
    expect_match(outcome$error, "modified by an inplace operation")
  }
})

test_that("a replay that writes to its input spoils an older graph that needs it", {
  outcome <- beside_eager(function(compile) {
    fn <- compile(function(x) x[1]$zero_())
    function(round) {
      x <- torch_randn(3)
      y <- x * torch_randn(3, requires_grad = TRUE)
      fn(x)
      backward_from(y)
    }
  })
  expect_true(outcome$is_replayed)
  expect_match(outcome$error, "modified by an inplace operation")
})

test_that("inputs that only look alike to autograd are told apart", {
  expect_replayed(rounds = 4L, function(compile) {
    w <- torch_randn(3, requires_grad = TRUE)
    fn <- compile(function(x) x * w)
    function(round) {
      x <- torch_randn(3, requires_grad = TRUE)
      backward_from(fn(if (round == 1L) with_no_grad(x$view(3)) else x))
      gradient_copy(x)
    }
  })
  expect_replayed(function(compile) {
    fn <- compile(function(x, y) (x * 2 + y)$sum()$backward())
    function(round) {
      x <- torch_randn(3, requires_grad = TRUE)
      fn(x, if (round == 1L) x$detach()$requires_grad_() else x)
      gradient_copy(x)
    }
  })
  expect_replayed(rounds = 5L, function(compile) {
    fn <- compile(function(x) {
      x$retain_grad()
      x * 2
    })
    function(round) {
      x <- torch_randn(3, requires_grad = TRUE) * 1
      if (round != 3L) x$retain_grad()
      backward_from(fn(x))
      gradient_copy(x)
    }
  })
})

test_that("an error leaves an input as an eager call leaves it", {
  expect_null(beside_eager(function(compile) {
    kept <- torch_zeros(3)
    fn <- compile(function(x, p) {
      twice <- x + x
      loss <- nnf_binary_cross_entropy(p, p)
      kept$copy_(twice)
      loss
    })
    function(round) {
      list(tryCatch(fn(torch_randn(3), torch_rand(3) + (round == 3L)), torch_error = class), kept)
    }
  })$differences)
})

test_that("an operator whose result is unused still refuses bad values", {
  checks <- list(
    function(x) torch_cholesky_inverse(x)$shape, function(x) linalg_cholesky(x)$shape,
    function(x) linalg_svdvals(x / x$sum())$shape,
    function(x) (1L %/% x$diag()$to(dtype = "int64"))$shape
  )
  for (check in checks) {
    outcome <- beside_eager(calls_of(check, function(round) list(torch_eye(2) * (3 - round))))
    expect_null(outcome$differences)
    expect_null(outcome$refusal)
    expect_type(outcome$error, "character")
  }
})

test_that("a backward pass that fails on the recorded values does not fail on others", {
  solving <- autograd_function(
    function(ctx, x) {
      ctx$save_for_backward(x = x)
      x * 1
    },
    function(ctx, gradient) list(x = linalg_solve(ctx$saved_variables$x, gradient))
  )
  singular_first <- function(round) list((torch_eye(2) * (round - 1))$requires_grad_())
  expect_replayed(calls_of(function(x) solving(x), singular_first), 4L)
})

test_that("recording a backward pass that would change something changes nothing", {
  effects <- list(
    function(count) count$add_(1), function(count) torch_rand(1),
    function(count) if (count$item() >= 0) count$add_(1)
  )
  for (effect in effects) {
    expect_refused(reason = "runs eagerly", function(compile) {
      count <- torch_zeros(1)
      counting <- autograd_function(function(ctx, x) x * 2, function(ctx, gradient) {
        effect(count)
        list(x = gradient * 2)
      })
      leaf <- function(round) list(torch_randn(2, requires_grad = TRUE))
      play <- calls_of(function(x) counting(x), leaf)(compile)
      function(round) list(play(round), count)
    })
  }
})

test_that("a default dtype that holds for part of a function is not left out", {
  divide <- function(k) {
    torch_set_default_dtype(torch_double())
    thirds <- k / 3L
    torch_set_default_dtype(torch_float())
    thirds
  }
  withr::defer(torch_set_default_dtype(torch_float()))
  whole <- function(round) list(torch_tensor(1:2 + round))
  expect_refused(calls_of(divide, whole), "changes a setting")
})
