trainable <- function(module) vapply(module$parameters, function(x) x$requires_grad, NA)

test_that("a frozen module stays as it is in training, and can be thawed", {
  m <- two_scalers()
  m$first$steps <- nn_parameter(tt(1L), requires_grad = FALSE)
  expect_same(module_object(expect_invisible(m$requires_grad_(FALSE))), module_object(m))
  expect_false(any(trainable(m)))
  m$second$requires_grad_()
  optimizer <- optim_sgd(m$parameters, lr = 1)
  m(tt(c(1, 1)))$sum()$backward()
  optimizer$step()
  expect_tensor(m$first$weight, c(1, 2))
  expect_tensor(m$second$weight, c(2, 2))
  expect_identical(names(which(!trainable(m$requires_grad_(TRUE)))), "first.steps")
  expect_error(m$requires_grad_(NA), "`requires_grad`", class = "type_error")
})

test_that("the casts give PyTorch's state, and keep the parameters", {
  casts <- c("half", "bfloat16", "double", "float")
  states <- lapply(casts, function(cast) two_scalers()$to(dtype = "double")[[cast]]()$state_dict())
  expect_matches_pytorch(states, casts = casts, c(
    python_two_scalers, "[dict(getattr(TwoScalers().double(), c)().state_dict()) for c in casts]"
  ))
  m <- two_scalers()
  bias <- m$bias
  expect_same(m$type(torch_double())$bias, bias)
  expect_tensor(bias, c(10, 20), "float64")
  expect_tensor(m$first$count, 0L, "int64")
  expect_error(m$type("int64"), "`dst_type`", class = "value_error")
})

test_that("a module from the meta device gets memory, and keeps its ties", {
  m <- two_scalers()
  m$second$weight <- m$first$weight
  state <- m$clone(deep = TRUE)$state_dict()
  m$to(device = "meta")$to_empty("cpu", recurse = FALSE)
  expect_identical(c(m$bias$device$type, m$first$weight$device$type), c("cpu", "meta"))
  m$to_empty(device = "cpu")$load_state_dict(state)
  expect_same(m$second$weight, m$first$weight)
  expect_true(all(trainable(m)))
  expect_tensor(m(tt(c(1, 1))), c(11, 24))
})

test_that("descendants are named as in PyTorch", {
  m <- two_scalers()
  m$again <- m$first
  m$stack <- nn_sequential(m$second, nn_relu())
  lists <- list(m$named_modules(), m$named_modules("net", FALSE), m$named_children())
  expect_identical(lapply(lists, names), lapply(FUN = unlist, pytorch(c(
    python_two_scalers, "m.again = m.first", "m.stack = nn.Sequential(m.second, nn.ReLU())",
    "walks = m.named_modules(), m.named_modules(None, 'net', False), m.named_children()",
    "[[name for name, _ in walk] for walk in walks]"
  ))))
  expect_length(nn_relu()$named_children(), 0L)
})

test_that("members are found and replaced by their dotted names", {
  m <- nn_sequential(two_scalers())
  expect_same(m$get_parameter("0.first.weight"), m[[1]]$first$weight)
  expect_same(m$get_buffer("0.mean"), m[[1]]$mean)
  expect_tensor(m$get_submodule("0.second")(tt(c(1, 1))), c(3, 4))
  expect_same(module_object(m$get_submodule("")), module_object(m))
  m$set_submodule("0.first", nn_identity(), strict = TRUE)$set_submodule("1", scaler(c(2, 2)))
  expect_tensor(m(tt(c(1, 1))), c(26, 48))

  expect_error(m$get_submodule("0.third.x"), "`0.third`.*`first`, `second`", class = "value_error")
  expect_error(m$get_parameter("0.mean"), "a parameter.*`bias`", class = "value_error")
  expect_error(m$get_buffer(""), "`target` is empty", class = "value_error")
  expect_error(m$set_submodule("2", nn_relu(), TRUE), "none at `2`", class = "value_error")
  expect_error(m$set_submodule("0.bias", nn_relu()), "none at `0.bias`", class = "value_error")
  expect_error(m$set_submodule("0.first", m), "contain itself", class = "value_error")
  expect_error(m$set_submodule("0", 1), "`module`", class = "type_error")
})

test_that("a module's own members hide these methods", {
  m <- nn_module(
    float = 1,
    initialize = function(type = NULL) {
      self$type <- type
      self$half <- nn_relu()
    },
    double = function(x) 2 * x
  )()
  expect_null(m$type)
  expect_null(m[["type"]])
  m$type <- "gru"
  m$float <- m$float + 1
  expect_identical(list(m$type, m$float, m$double(2)), list("gru", 2, 4))
  expect_s3_class(m$half, "nn_relu")
  expect_null(nn_linear$type)
  expect_true("named_modules" %in% utils::.DollarNames(m, "named"))
})

test_that("modules that were saved without these methods have them", {
  saved <- torch_load(test_path("files", "classes-1.1.pt"))$transformer
  expect_false(any(trainable(saved$requires_grad_(FALSE))))
  expect_true(saved$double()$get_parameter("encoder.layers.0.linear1.bias")$dtype == torch_double())
  traced <- jit_trace(scaler(), tt(c(1, 1)))
  expect_tensor(traced$double()(tt(c(1, 1), dtype = "double")), c(1, 2), "float64")
})
