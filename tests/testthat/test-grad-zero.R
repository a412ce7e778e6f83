# zero_grad() drops a gradient that nothing else holds. Nobody may be able to tell.

with_gradient <- function() {
  weight <- torch_tensor(c(1, 2), requires_grad = TRUE)
  (weight * 3)$sum()$backward()
  weight
}

test_that("a zeroed gradient reads as zeros, and takes the next pass's alone", {
  weight <- with_gradient()
  optimizer <- optim_sgd(list(weight), lr = 1)
  optimizer$zero_grad()
  optimizer$zero_grad()
  (weight * 5)$sum()$backward()
  expect_tensor(weight$grad, c(5, 5))
  gc()
  optimizer$zero_grad()
  expect_tensor(weight$grad, c(0, 0))
  gc()
  optimizer$zero_grad()
  optimizer$zero_grad(set_to_none = TRUE)
  expect_true(is_undefined_tensor(weight$grad))
})

test_that("a gradient that is held, or a view of it, is zeroed and filled in place", {
  for (hold in c(identity, function(grad) grad$view(2), function(grad) grad$detach())) {
    weight <- with_gradient()
    held <- hold(weight$grad)
    gc()
    optim_sgd(list(weight), lr = 1)$zero_grad()
    expect_tensor(held, c(0, 0))
    (weight * 5)$sum()$backward()
    expect_tensor(held, c(5, 5))
  }
})

test_that("a parameter that a pass leaves out still steps, with a gradient of zero", {
  for (generator in c(optim_sgd, optim_adamw, optim_rmsprop)) {
    step <- function(clear) {
      weight <- with_gradient()
      optimizer <- generator(list(weight), lr = 0.1, weight_decay = 0.5)
      clear(weight, optimizer)
      optimizer$step()
      as_array(weight)
    }
    zeroed <- step(function(weight, optimizer) optimizer$zero_grad())
    expect_identical(zeroed, step(function(weight, optimizer) weight$grad <- torch_zeros(2)))
    expect_true(all(zeroed < c(1, 2)))
  }
})

test_that("zeros follow a module that is converted, and make a sparse gradient dense", {
  layer <- nn_embedding(3, 2)
  layer(torch_tensor(1L))$sum()$backward()
  layer$zero_grad()
  layer$to(dtype = torch_double())
  expect_tensor(layer$weight$grad, matrix(0, 3, 2), "float64")
  gc()
  layer$zero_grad()
  nnf_embedding(torch_tensor(2L), layer$weight, sparse = TRUE)$sum()$backward()
  expect_false(layer$weight$grad$is_sparse())
  expect_tensor(layer$weight$grad, matrix(c(0, 1, 0), 3, 2))
})

test_that("a parameter that is frozen in the midst of training moves no further", {
  for (compile in c(identity, torch_compile)) {
    net <- two_scalers()
    optimizer <- optim_adamw(net$parameters, lr = 0.1)
    step <- compile(function(x) {
      optimizer$zero_grad()
      net(x)$sum()$backward()
      optimizer$step()
    })
    for (requires_grad in c(TRUE, FALSE, TRUE)) {
      before <- as.numeric(net$first$requires_grad_(requires_grad)$weight)
      for (i in 1:4) step(tt(c(1, 1)))
      expect_identical(identical(as.numeric(net$first$weight), before), !requires_grad)
    }
  }
})
