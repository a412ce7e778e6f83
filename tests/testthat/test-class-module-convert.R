test_that("to() casts floating tensors and their gradients, as PyTorch does", {
  m <- two_scalers()
  m(torch_ones(2))$sum()$backward()
  expect_same(expect_invisible(m$to(dtype = torch_double())), m)
  expect_matches_pytorch(
    list(m$state_dict(), m$scratch, m$bias$grad, m$first$weight$grad),
    c(
      python_two_scalers, "m(torch.ones(2)).sum().backward()", "m.to(torch.float64)",
      "[dict(m.state_dict()), m.scratch, m.bias.grad, m.first.weight.grad]"
    )
  )
  m(torch_ones(2, dtype = "float64"))$sum()$backward()
  expect_tensor(m$bias$grad, c(2, 2), "float64")
})

test_that("to() keeps R objects, ties and roles", {
  m <- two_scalers()
  m$second$weight <- m$first$weight
  m$first$tied <- m$mean
  before <- m$parameters
  m$to("float64", copy = TRUE)
  expect_same(m$parameters, before)
  expect_same(m$first$tied, m$mean)
  expect_true(is_nn_buffer(m$mean) && m$bias$requires_grad && m$bias$is_leaf)
  expect_false("scratch" %in% names(m$state_dict()))
})

test_that("a module moves to the meta device with its ties", {
  m <- two_scalers()
  m$second$weight <- m$first$weight
  m(torch_ones(2))$sum()$backward()
  m$to("meta")
  for (x in c(m$parameters, m$buffers, m$bias$grad)) expect_identical(x$device$type, "meta")
  expect_same(m$second$weight, m$first$weight)
  expect_true(is_nn_parameter(m$bias) && m$bias$requires_grad)
})

test_that("the target may be a tensor, and a memory format applies to images only", {
  m <- scaler()
  m$kernel <- nn_parameter(torch_zeros(2, 3, 4, 5))
  m$to(torch_ones(1, dtype = "float16"), memory_format = torch_channels_last_format())
  expect_tensor(m$cpu()$weight, c(1, 2), "float16")
  expect_equal(m$kernel$stride(), c(60, 1, 15, 3))
})

test_that("to() goes through each module's .apply()", {
  watcher <- nn_module(inherit = scaler, .apply = function(fn) {
    super$.apply(fn)
    self$seen <- dtype_name(self$weight$dtype)
  })
  m <- nn_sequential(watcher())
  expect_identical(m$to(dtype = "float64")[[1]]$seen, "float64")
})

test_that("bad targets are refused and change nothing", {
  m <- scaler()
  expect_error(m$to(dtype = torch_long()), "floating", class = "value_error")
  expect_error(m$to(device = "abacus"), class = "torch_error")
  expect_error(m$to(tensor = 1), "tensor", class = "type_error")
  expect_error(m$.apply(function(x) 1), "fn", class = "type_error")
  if (!cuda_is_available()) expect_error(m$cuda(), class = "torch_error")
  expect_tensor(m$weight, c(1, 2), "float32")
})
