test_that("parameters and buffers list children first, once each", {
  m <- two_scalers()
  expect_named(m$parameters, c("first.weight", "second.weight", "bias"))
  expect_named(m$buffers, c("first.count", "second.count", "mean", "scratch"))
  expect_named(m$named_parameters(recursive = FALSE), "bias")
  expect_named(m$named_buffers(recursive = FALSE), c("mean", "scratch"))
  expect_same(m$named_parameters(), m$parameters)
  expect_identical(get_parameter_count(m), 6)
  m$second$weight <- m$first$weight
  expect_named(m$parameters, c("first.weight", "bias"))
  expect_identical(get_parameter_count(m), 4)

  empty <- nn_sequential(nn_sequential())
  expect_null(empty$parameters)
  expect_null(empty$buffers)
  expect_identical(get_parameter_count(empty), 0)
})

test_that("tensors read back by R's serializer are not mistaken for each other", {
  m <- unserialize(serialize(two_scalers(), NULL))
  expect_length(m$parameters, 3)
  m$first$weight <- m$second$weight
  expect_tensor(m(torch_ones(2)), c(19, 36))
})

test_that("modules come depth-first, without repeats", {
  shared <- scaler()
  m <- nn_sequential(two_scalers(), shared, shared)
  expect_named(m$modules, c("", "0", "0.first", "0.second", "1"))
  expect_same(m$modules[[1]], m)
  expect_named(m$children, c("0", "1", "2"))
  expect_tensor(m$modules[[4]](torch_ones(2)), c(3, 4))
})

test_that("values and gradients match PyTorch, and zero_grad() clears every gradient", {
  m <- two_scalers()
  x <- torch_tensor(c(2, 3))
  m(x)$pow(2)$sum()$backward()
  expect_matches_pytorch(
    lapply(m$parameters, function(p) p$grad),
    c(
      python_two_scalers, "m(x).pow(2).sum().backward()",
      "{k: p.grad for k, p in m.named_parameters()}"
    ),
    x = x
  )
  m$zero_grad()
  for (p in m$parameters) expect_tensor(p$grad, c(0, 0))
  m$zero_grad(set_to_none = TRUE)
  for (p in m$parameters) expect_true(is_undefined_tensor(p$grad))
  expect_null(nn_sequential()$zero_grad())
})

test_that("train() and eval() reach every descendant through its own method", {
  frozen <- nn_module(train = function(mode = TRUE) super$train(FALSE))
  m <- nn_sequential(two_scalers(), frozen())
  modes <- function() unname(vapply(m$modules, function(module) module$training, NA))
  expect_same(expect_invisible(m$eval()), m)
  expect_identical(modes(), rep(FALSE, 5))
  m$train()
  expect_identical(modes(), c(rep(TRUE, 4), FALSE))
  m$training <- FALSE
  expect_identical(modes(), c(FALSE, rep(TRUE, 3), FALSE))
  expect_error(m$train("yes"), "mode", class = "type_error")
  expect_error(m$training <- NA, "training", class = "type_error")
})

test_that("apply() visits children first and passes the R6 object", {
  seen <- list()
  m <- nn_sequential(two_scalers())
  expect_same(m$apply(function(module) seen <<- c(seen, module)), m)
  expect_identical(
    vapply(seen, function(module) class(module)[[1]], ""),
    c("scaler", "scaler", "two_scalers", "nn_sequential")
  )
  expect_true(all(vapply(seen, R6::is.R6, NA)))
  expect_error(m$apply(1), "fn", class = "type_error")
})

test_that("a child named like a method does not hide it from the tree's own calls", {
  m <- nn_sequential(nn_module_dict(list(train = scaler(), parameters = scaler())))
  m$eval()
  expect_false(m[[1]]$train$training)
  expect_named(m$parameters, c("0.train.weight", "0.parameters.weight"))
})

test_that("the lists of members are read-only, but their tensors can be changed", {
  m <- scaler()
  expect_error(m$parameters <- list(), "read-only", class = "value_error")
  m$parameters$weight$requires_grad <- FALSE
  expect_false(m$weight$requires_grad)
})

test_that("a deeply nested module works throughout", {
  m <- Reduce(function(inner, i) nn_sequential(inner), 1:60, scaler())
  copy <- round_trip(m$clone(deep = TRUE)$eval()$to(dtype = "float64"))
  expect_named(copy$parameters, paste0(strrep("0.", 60), "weight"))
  expect_length(copy$load_state_dict(m$state_dict())$modules, 61)
  expect_tensor(copy(torch_ones(2)), c(1, 2), "float64")
})
