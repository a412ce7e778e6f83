plain_call <- function(fn, ...) fn(...)

noisy_block <- function() nn_sequential(nn_linear(3, 4), nn_dropout(), nn_tanh(), nn_linear(4, 3))

# `run(call, block, x)` must give the same tensors whether or not `call` checkpoints, and leave the
# generators in the same state.
expect_same_as_plain <- function(run) {
  results <- lapply(list(plain_call, autograd_checkpoint), function(call) {
    withr::local_seed(1)
    local_torch_manual_seed(1)
    block <- noisy_block()
    x <- torch_randn(5, 3, requires_grad = TRUE)
    found <- list(run(call, block, x), x$grad, lapply(block$parameters, function(p) p$grad))
    found <- c(unlist(found), torch_rand(1), tt(stats::runif(1)))
    lapply(found, function(x) if (!is_undefined_tensor(x)) as_array(x))
  })
  expect_equal(results[[2]], results[[1]], tolerance = 1e-6)
}

test_that("a checkpoint has PyTorch's values and gradients, dropout included", {
  expect_layer_matches(
    noisy_block(), "nn.Sequential(nn.Linear(3, 4), nn.Dropout(), nn.Tanh(), nn.Linear(4, 3))",
    .call = autograd_checkpoint(layer, autograd_checkpoint(layer, x)),
    .python = "(lambda c: c(layer, c(layer, x, use_reentrant=False), use_reentrant=False))(
      __import__('torch.utils.checkpoint').utils.checkpoint.checkpoint)",
    x = layer_input(5, 3)
  )
})

test_that("parameters get gradients when no argument needs one, or there is no argument", {
  expect_same_as_plain(function(call, block, x) {
    (call(block, x$detach()) * call(function() block(x)))$sum()$backward()
  })
})

test_that("lists, names, R's random numbers, nesting and loop variables replay", {
  expect_same_as_plain(function(call, block, x) {
    step <- function(pair, power) {
      inner <- call(block, pair$a * stats::runif(1))
      list(y = inner^power * pair$b[[1]], "text", x$argmax(), block[[1]]$weight)
    }
    result <- call(step, power = 2, list(a = x, b = list(x$cos(), NULL)))
    y <- result$y
    for (layer in block$children) y <- call(function(y) layer(y), y)
    (y$sum() + result[[4]]$sum())$backward()
    list(y, result[[3]], tt(block[[1]]$weight$is_leaf), tt(identical(result[[2]], "text")))
  })
})

test_that("a lazy argument that only `fn` uses keeps its history", {
  expect_same_as_plain(function(call, block, x) {
    layer <- function(input, unused = stop("not needed")) {
      call(function() if (TRUE) input$sin() else unused)
    }
    layer(block(x))$sum()$backward()
  })
})

test_that("autograd_grad() and `inputs` reach parameters, and touch no other gradient", {
  expect_same_as_plain(function(call, block, x) {
    inner <- call(block, x)
    loss <- (call(function(x) call(block, x), inner) * block(x))$sum()
    loss$backward(inputs = block[[1]]$bias, retain_graph = TRUE)
    list(
      autograd_grad(loss, block[[4]]$weight, retain_graph = TRUE),
      autograd_grad(loss, c(x, inner, block$parameters)),
      autograd_jacobian(function(x) call(function() block(x)), x[1, ])
    )
  })
})

test_that("autocast is replayed, and later uses of a weight keep their gradient", {
  expect_same_as_plain(function(call, block, x) {
    y <- with_autocast(call(block[[1]], x), device_type = "cpu")
    y$float()$sum()$backward()
    y
  })
  layer <- nn_linear(2, 1)
  with_autocast(device_type = "cpu", {
    autograd_checkpoint(layer, torch_ones(1, 2))
    loss <- layer(torch_ones(1, 2))$sum()
  })
  loss$backward()
  expect_tensor(layer$weight$grad, matrix(1, 1, 2))
})

test_that("the first run keeps no graph, and the backward pass lets go of `fn`", {
  x <- tt(1, requires_grad = TRUE)
  tracked <- logical()
  freed <- FALSE
  step <- function() {
    reg.finalizer(environment(), finalize)
    y <- autograd_checkpoint(x = x, fn = function(x) {
      tracked <<- c(tracked, (x * 2)$requires_grad)
      x * 2
    })
    y$backward()
  }
  finalize <- function(frame) freed <<- TRUE
  step()
  expect_identical(tracked, c(FALSE, TRUE))
  gc()
  expect_true(freed)
  expect_false(with_no_grad(autograd_checkpoint(torch_sin, x))$requires_grad)
})

test_that("a checkpoint holds no intermediate result", {
  block <- do.call(nn_sequential, replicate(10, nn_tanh()))
  x <- torch_zeros(25000, requires_grad = TRUE)
  live <- function() {
    cpu_cache_flush()
    torch_memory_usage()$live[[1]]
  }
  before <- live()
  y <- autograd_checkpoint(block, x)
  # The output takes 1e5 bytes, and so would each of the nine results before it.
  expect_lt(live() - before, 2e5)
})

test_that("what cannot be replayed is an error", {
  x <- tt(c(1, 2), requires_grad = TRUE)
  state <- new.env()
  state$size <- 0
  growing <- function(x) x[1:(state$size <- state$size + 1)]
  twice <- function(y) for (pass in 1:2) y$backward()
  expect_refusals(
    "torch_error",
    autograd_checkpoint(1) ~ "`fn`", autograd_checkpoint(length, x) ~ "must give a tensor",
    autograd_checkpoint(nn_relu(inplace = TRUE), x * 1) ~ "in place",
    autograd_checkpoint(growing, x)$backward() ~ "other shapes",
    autograd_hessian(function(x) autograd_checkpoint(torch_prod, x), x) ~ "second derivative",
    twice(autograd_checkpoint(function() x$sum())) ~ "retain_graph",
    autograd_grad(autograd_checkpoint(torch_sum, x), list(x, x * 1)) ~ "allow_unused"
  )
})

test_on_gpu("a checkpoint replays the draws of a GPU", {
  x <- torch_ones(50, device = last_gpu(), requires_grad = TRUE)
  y <- autograd_checkpoint(nn_dropout(), x)
  y$sum()$backward()
  expect_tensor(x$grad$cpu(), as_array(y))
})

test_that("the first checkpoint of a process may be made in the argument of autograd_grad()", {
  gradient <- in_new_process(function() {
    w <- torch_tensor(2, requires_grad = TRUE)
    autograd_grad(autograd_checkpoint(function(x) x * w, torch_tensor(3)), w)[[1]]$item()
  })
  expect_identical(gradient, 3)
})
