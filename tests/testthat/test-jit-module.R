test_that("a model traced in Python gives the same here, with the same gradients", {
  model <- from_python(c(
    "torch.manual_seed(1)",
    "net = nn.Sequential(nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3), nn.Flatten(), nn.Linear(12, 2))",
    "torch.jit.trace(net.eval(), torch.randn(2, 2, 4, 4))"
  ))
  x <- torch_randn(5, 2, 4, 4)
  model(x)$sum()$backward()
  expect_matches_pytorch(
    list(model(x), lapply(model$parameters, function(p) p$grad), model$state_dict()),
    c(
      "torch.manual_seed(1)",
      "net = nn.Sequential(nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3), nn.Flatten(), nn.Linear(12, 2))",
      "net.eval()(x).sum().backward()",
      "[net(x), {name: p.grad for name, p in net.named_parameters()}, dict(net.state_dict())]"
    ),
    x = x
  )
  expect_false(model$training)
  expect_true(is_nn_parameter(model[["3"]]$weight))
  expect_tensor(model[[3]](x), matrix(as_array(x$permute(4:1)), 5, byrow = TRUE))
})

test_that("a scripted module follows its mode, attributes and replaced parameters", {
  model <- from_python(c("torch.manual_seed(1)", "torch.jit.script(nn.Dropout(0.5))"))
  expect_identical(model$p, 0.5)
  expect_error(model$p <- 0.1, "fixed", class = "value_error")
  expect_setequal(as_array(model(torch_ones(100))), c(0, 2))
  expect_tensor(model$eval()(torch_ones(2)), c(1, 1))

  # This one holds its parameters in a list as well.
  model <- from_python("torch.jit.script(nn.RNN(1, 1, bias=False))")
  run <- function(model) model$forward__0(torch_ones(1, 1, 1))[[1]]$item()
  copies <- list(model$clone(deep = TRUE), unserialize(serialize(model, NULL)))
  before <- tanh(model$weight_ih_l0$item())
  model$weight_ih_l0 <- nn_parameter(torch_ones(1, 1) * 3)
  expect_equal(run(model), tanh(3), tolerance = 1e-6)
  expect_equal(vapply(copies, run, 0), rep(before, 2), tolerance = 1e-6)
})

test_that("state that script code changes reaches R, files and copies", {
  source <- c(
    "class Counter(nn.Module):", "  def __init__(self):", "    super().__init__()",
    "    self.calls = 0", "    self.register_buffer('total', torch.zeros(1))",
    "  def forward(self, x):", "    self.calls += 1", "    self.total = self.total + x",
    "    return self.calls"
  )
  file <- withr::local_tempfile(lines = c("import torch", "from torch import nn", source))
  model <- from_python(file = file, c(
    "import sys, types", "made = sys.modules['counter'] = types.ModuleType('counter')",
    "made.__file__ = file", "exec(compile(open(file).read(), file, 'exec'), made.__dict__)",
    "torch.jit.script(made.Counter())"
  ))
  expect_identical(model(tt(2)), 1L)
  model$calls <- 10
  copies <- list(model$clone(deep = TRUE), torch_load(torch_serialize(model)))
  expect_identical(model(tt(3)), 11L)
  expect_tensor(model$total, 5)
  for (copy in copies) {
    expect_identical(copy(tt(1)), 11L)
    expect_tensor(copy$total, 3)
  }
  expect_error(model$calls <- "many", "int", class = "type_error")
  expect_error(jit_trace(function(x) x * model(x), tt(1)), class = "not_implemented_error")
})

test_that("a script module trains as the module that it was traced from", {
  x <- torch_randn(6, 2, 4, 4)
  train <- function(model) {
    optimizer <- optim_sgd(model$parameters, lr = 0.1)
    torch_manual_seed(3)
    for (step in 1:5) {
      optimizer$zero_grad()
      model(x)$square()$mean()$backward()
      optimizer$step()
    }
    list(model$state_dict(), model$eval()(x))
  }
  expect_same_tensors(train(jit_trace(jit_network(), x)), train(jit_network()))
})

test_that("it is cast, loaded into and copied as other modules are", {
  x <- torch_randn(3, 2, 4, 4)
  traced <- jit_trace(jit_network()$eval(), x)
  copy <- traced$clone(deep = TRUE)
  traced$to(dtype = torch_double())
  expect_same_tensors(traced(x$double()), jit_network()$eval()$to(torch_double())(x$double()))
  expect_same_tensors(copy(x), jit_network()$eval()(x))

  other <- jit_network()$eval()
  nn_init_ones_(other[[5]]$bias)
  copy$load_state_dict(other$state_dict(), .refer_to_state_dict = TRUE)
  expect_same_tensors(copy(x), other(x))
  expect_same_tensors(jit_unserialize(jit_serialize(copy))(x), other(x))
})

test_that("its children cannot be replaced or its parameters removed unnoticed", {
  x <- torch_ones(1, 2)
  traced <- jit_trace(nn_sequential(nn_linear(2, 2), nn_linear(2, 2)), x)
  expect_error(traced[["0"]] <- nn_linear(2, 2), "compiled", class = "value_error")
  expect_error(traced[[1]](x), "no method `forward`", class = "not_implemented_error")
  traced[["0"]]$bias <- NULL
  expect_error(traced(x), "`bias` was removed", class = "value_error")
  traced$add_module("0", traced[["1"]])
  expect_error(traced(x), "compiled", class = "value_error")
})

test_that("it shows its members and its code", {
  traced <- jit_trace(nn_linear(2, 1), torch_ones(2))
  expect_output(print(traced), "containing 3 parameters")
  expect_output(print(traced$graph), "prim::If")
  expect_output(print(traced$evalforward$code), "torch.linear(input", fixed = TRUE)
  expect_output(print(traced$evalforward), "<script_method> evalforward\\(Tensor input\\)")
  expect_setequal(utils::.DollarNames(traced, "l?forward$|wei"), c(
    "forward", "trainforward", "evalforward", "weight"
  ))
  expect_null(traced$absent)
  expect_error(traced(), "`input` is missing", class = "type_error")
  expect_error(traced(1:2), "`input` must have the TorchScript type Tensor", class = "type_error")
})

test_that("luz trains and saves a model that has one as a child", {
  skip_if_not_installed("luz")
  torch_manual_seed(1)
  x <- torch_randn(32, 2)
  wrapper <- nn_module(
    initialize = function() self$script <- jit_trace(nn_linear(2, 1), torch_ones(1, 2)),
    forward = function(x) self$script(x)
  )
  fitted <- luz::setup(wrapper, loss = nn_mse_loss(), optimizer = optim_sgd) %>%
    luz::set_opt_hparams(lr = 0.3) %>%
    luz::fit(list(x, 2 * x[, 1:1]), epochs = 25, verbose = FALSE)
  path <- withr::local_tempfile()
  luz::luz_save(fitted, path)
  expect_tensor(luz::luz_load(path)$model$script$weight, cbind(2, 0), tolerance = 1e-2)
  expect_tensor(stats::predict(luz::luz_load(path), x), as_array(2 * x[, 1:1]), tolerance = 1e-2)
})

test_on_gpu("it moves to a device, and is saved and loaded from there", {
  x <- torch_randn(3, 2, 4, 4)
  expected <- jit_network()$eval()(x)
  traced <- jit_trace(jit_network()$eval(), x)$to(device = last_gpu())
  archive <- jit_serialize(traced)
  for (script in list(traced, jit_load(archive), unserialize(serialize(traced, NULL)))) {
    result <- script(x$to(device = last_gpu()))
    expect_identical(as.character(result$device), last_gpu())
    expect_same_tensors(result, expected)
  }
  expect_same_tensors(jit_load(archive, device = "cpu")(x), expected)
})
