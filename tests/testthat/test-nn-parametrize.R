user_map <- function(...) nn_module(..., parent_env = globalenv())()

symmetric_map <- function() {
  user_map(forward = function(x) x$triu() + x$triu(1)$t(), right_inverse = function(x) x$triu())
}

rank_one_map <- function() {
  user_map(
    forward = function(u, v) u$outer(v),
    right_inverse = function(x) list(x[, 1], x[1, ] / x[1, 1])
  )
}

python_maps <- "
from torch.nn.utils import parametrize as P
class Symmetric(nn.Module):
    def forward(self, x): return x.triu() + x.triu(1).T
    def right_inverse(self, x): return x.triu()
class RankOne(nn.Module):
    def forward(self, u, v): return u.outer(v)
    def right_inverse(self, x): return x[:, 0].clone(), x[0] / x[0, 0]
"

test_that("chains of parametrizations have PyTorch's values, keys and gradients", {
  x <- layer_input(2, 3)
  local_torch_manual_seed(1)
  net <- nn_sequential(nn_linear(3, 3), nn_linear(3, 2))
  weight <- net[[1]]$weight
  nn_utils_register_parametrization(net[[1]], "weight", symmetric_map())
  nn_utils_register_parametrization(net[[1]], "weight", nn_prelu())
  nn_utils_register_parametrization(net[[1]], "bias", nn_softplus())
  nn_utils_register_parametrization(net[[2]], "weight", rank_one_map())
  expect_same(net[[1]]$parametrizations$weight$original, weight)
  net[[2]]$weight <- x$detach()
  net(x)$sin()$sum()$backward()
  ours <- lapply(net$parameters, function(p) list(p$detach()$clone(), p$grad))
  nn_utils_remove_parametrizations(net[[1]], "weight")
  nn_utils_remove_parametrizations(net[[1]], "bias", leave_parametrized = FALSE)
  nn_utils_remove_parametrizations(net[[2]], "weight")
  expect_matches_pytorch(list(ours, net$parameters), x = x, c(
    python_maps, "torch.manual_seed(1); net = nn.Sequential(nn.Linear(3, 3), nn.Linear(3, 2))",
    "for f in Symmetric(), nn.PReLU(): P.register_parametrization(net[0], 'weight', f)",
    "P.register_parametrization(net[0], 'bias', nn.Softplus())",
    "P.register_parametrization(net[1], 'weight', RankOne())",
    "net[1].weight = x.detach(); net(x).sin().sum().backward()",
    "ours = {name: [p.detach().clone(), p.grad] for name, p in net.named_parameters()}",
    "P.remove_parametrizations(net[0], 'weight'); P.remove_parametrizations(net[0], 'bias', False)",
    "P.remove_parametrizations(net[1], 'weight')", "[ours, dict(net.named_parameters())]"
  ))
  expect_same(net[[1]]$weight, weight)
  expect_true(is_nn_parameter(net[[2]]$weight) && net[[2]]$weight$requires_grad)
  expect_false(nn_utils_is_parametrized(net[[1]]))
  expect_length(net[[1]]$children, 0L)
})

test_that("every parameter of every built-in layer can be parametrized", {
  # A layer that halves its parameters and doubles them at each read computes the same bits.
  doubling <- nn_module(forward = function(x) x * 2, right_inverse = function(x) x / 2)
  through <- function(layer) {
    for (each in layer$modules) {
      for (name in names(each$named_parameters(recursive = FALSE))) {
        nn_utils_register_parametrization(each, name, doubling())
      }
    }
    layer
  }
  cases <- read_device_cases()
  for (case in cases[!duplicated(vapply(cases, `[[`, "", "name"))]) {
    if (!inherits(getExportedValue("torch", case$name), "nn_module_generator")) next
    result <- function(...) with_cached_parametrizations(run_device_case(case, "cpu", ...))[[1]]
    expect(torch_equal(result(through = through), result()), paste(case$name, "differs."))
  }
})

test_that("a buffer can be parametrized, and stays one", {
  m <- two_scalers()
  nn_utils_register_parametrization(m, "scratch", nn_tanh())
  expect_true(nn_utils_is_parametrized(m, "scratch") && !nn_utils_is_parametrized(m, "bias"))
  expect_named(m$state_dict(), names(two_scalers()$state_dict()))
  nn_utils_remove_parametrizations(m, "scratch")
  expect_tensor(m$get_buffer("scratch"), tanh(7))
  expect_named(m$state_dict(), names(two_scalers()$state_dict()))
})

test_that("a parametrized module is converted, copied and saved", {
  layer <- nn_utils_register_parametrization(scaler(c(-1, 2)), "weight", nn_relu())
  path <- withr::local_tempfile()
  saveRDS(layer, path)
  copies <- list(layer$clone(deep = TRUE), readRDS(path), torch_load(torch_serialize(layer)))
  shallow <- layer$clone()
  nn_utils_remove_parametrizations(layer, "weight", leave_parametrized = FALSE)
  expect_tensor(shallow$weight, c(0, 2))
  nn_init_zeros_(layer$weight)
  for (copy in copies) expect_tensor(copy$double()(tt(c(3, 3))), c(0, 6), "float64")
  read_weight <- function(path) as.numeric(readRDS(path)$weight)
  expect_identical(in_new_process(read_weight, list(path)), c(0, 2))
})

test_that("modes reach the parametrizations", {
  layer <- nn_utils_register_parametrization(scaler()$eval(), "weight", nn_dropout(1))
  expect_false(any(vapply(layer$modules, function(each) each$training, NA)))
  expect_tensor(layer$weight, c(1, 2))
  expect_tensor(layer$train()$weight, c(0, 0))
})

test_that("parametrized layers are traced, compiled and fitted by luz", {
  generator <- nn_module(
    initialize = function() {
      self$first <- nn_utils_register_parametrization(nn_linear(3, 3), "weight", symmetric_map())
      self$cell <- nn_utils_orthogonal(nn_gru(3, 2), "weight_hh_l1")
      self$last <- nn_utils_spectral_norm(nn_linear(2, 2))
      self$out <- nn_utils_parametrized_weight_norm(nn_linear(2, 1))
    },
    forward = function(x) {
      local_cached_parametrizations()
      self$out(self$last(self$cell(self$first(self$first(x)))[[1]]))
    }
  )
  net <- generator()
  x <- torch_randn(4, 3)
  traced <- with_cached_parametrizations({
    net(x)
    jit_trace(net, x)
  })
  for (parameter in net$parameters) with_no_grad(parameter$mul_(2))
  expect_tensor(traced$eval()(x), as_array(net$eval()(x)))

  expect_replayed(rounds = 5L, function(compile) {
    net <- generator()
    optimizer <- optim_sgd(net$parameters, lr = 0.1)
    step <- compile(function(x) {
      optimizer$zero_grad()
      net(x)$square()$mean()$backward()
      optimizer$step()
    })
    function(round) {
      if (round == 3L) nn_utils_register_parametrization(net$first, "weight", nn_tanh())
      step(torch_randn(4, 3))
      net$state_dict()
    }
  })

  skip_if_not_installed("luz")
  fitted <- luz::fit(
    luz::setup(generator, nnf_mse_loss, optim_adam), regression_data(), epochs = 1, verbose = FALSE
  )
  path <- withr::local_tempfile()
  luz::luz_save(fitted, path)
  weight <- as_array(luz::luz_load(path)$model$cell$weight_hh_l1)
  expect_equal(crossprod(weight), diag(2), tolerance = 1e-5)
  expect_tensor(fitted$model$cell$weight_hh_l1, weight)
})

test_that("the cache computes once, and never gives a value without its gradient", {
  count <- 0
  counting <- nn_module(right_inverse = function(x) x, forward = function(x) {
    count <<- count + 1
    x * 1
  })
  layer <- nn_utils_register_parametrization(scaler(), "weight", counting(), unsafe = TRUE)
  with_cached_parametrizations({
    with_no_grad(layer$weight)
    expect_true(layer$weight$requires_grad)
    with_cached_parametrizations(layer(layer(tt(1))))
    expect_identical(count, 2)
    layer$weight <- tt(c(5, 6))
    expect_tensor(layer$weight, c(5, 6))
    nn_init_ones_(layer$parametrizations$weight$original)
    expect_tensor(layer$weight, c(1, 1))
  })
  try(with_cached_parametrizations(stop("no")), silent = TRUE)
  layer(layer(tt(1)))
  expect_identical(count, 6)
})

test_that("a parametrization that does not fit is refused, and nothing changes", {
  layer <- nn_linear(2, 2)
  before <- as_array(layer$weight)
  register <- function(...) nn_utils_register_parametrization(layer, ...)
  flat <- user_map(forward = function(x) x$flatten(), right_inverse = function(x) x * 0)
  expect_error(register("weight", flat), "shape \\(4\\).*`unsafe = TRUE`", class = "value_error")
  expect_error(register("weights", flat), "`weight`, `bias`", class = "value_error")
  expect_error(register("weight", identity), "`parametrization`", class = "type_error")
  expect_error(register("weight", layer), "contain itself", class = "value_error")
  expect_error(
    nn_utils_remove_parametrizations(layer, "weight"), "tensor_name",
    class = "value_error"
  )
  expect_tensor(layer$get_parameter("weight"), before)

  register("weight", rank_one_map())
  register("bias", nn_tanh())
  expect_error(layer$bias <- torch_ones(2), "right_inverse", class = "not_implemented_error")
  expect_error(layer$weight <- torch_ones(3, 3), "does not fit", class = "value_error")
  expect_error(
    layer$weight <- nn_parameter(torch_ones(2, 2)), "parametrized",
    class = "value_error"
  )
  expect_error(layer$register_buffer("weight", tt(1)), "parametrized", class = "value_error")
  expect_error(
    nn_utils_remove_parametrizations(layer, "weight", FALSE), "several",
    class = "value_error"
  )
  expect_tensor(layer$weight[, 1], before[, 1])
})

test_that("a module that was saved before there were parametrizations takes one", {
  layer <- torch_load(test_path("files", "classes-1.1.pt"))$transformer$encoder$layers[[1]]$linear1
  expected <- tanh(as_array(layer$weight))
  nn_utils_register_parametrization(layer, "weight", nn_tanh())
  layer$load_state_dict(layer$state_dict())
  expect_tensor(layer$clone(deep = TRUE)$weight, expected)
})

test_that("a write that a parametrized tensor would lose is refused", {
  layer <- nn_utils_register_parametrization(nn_linear(3, 3), "weight", symmetric_map())
  before <- as_array(layer$weight)
  writes <- alist(
    layer$reset_parameters(), nn_init_zeros_(layer$weight), nn_init_eye_(layer$weight),
    nn_init_orthogonal_(layer$weight), nn_init_xavier_normal_(layer$weight),
    nn_init_uniform_(layer$weight[1:2, ]), layer$weight$zero_(), layer[["weight"]][["mul_"]](2),
    layer$weight$data()$normal_(), layer$weight$detach()$t()$fill_(1), layer$weight$T$zero_(),
    layer$weight[1, ..]$zero_(), layer$weight$requires_grad_(),
    layer$weight$set_data(torch_ones(3, 3)),
    nn_utils_vector_to_parameters(1:9, layer$weight)
  )
  for (write in writes) {
    expect_error(with_no_grad(eval(write)), "`weight` is parametrized", class = "value_error")
  }
  expect_tensor(layer$weight, before)
  with_no_grad(layer$weight[1, 2] <- 5)
  expect_tensor(layer$weight[2, 1], 5)

  layer$requires_grad_(FALSE)
  copies <- list(
    layer$weight$clone(), layer$weight * 1, layer$weight[c(3, 1, 2), ], nn_buffer(layer$weight),
    nn_parameter(layer$weight, FALSE), torch_load(torch_serialize(layer$weight)),
    unserialize(serialize(layer$weight, NULL)), torch_clone(layer$weight),
    layer$weight$detach()$clone()
  )
  for (copy in copies) expect_tensor(copy$t()$zero_(), matrix(0, 3, 3))
})

test_that("a parametrization that gives its original leaves that writable", {
  layer <- nn_utils_register_parametrization(scaler(), "weight", nn_identity())
  layer$weight$sum()$backward()
  nn_init_zeros_(layer$parametrizations$weight$original)
  expect_tensor(layer$weight, c(0, 0))
  expect_tensor(layer$parameters[[1]]$grad, c(1, 1))
})

test_that("the cache gives no value of other buffers, or of a transform that has ended", {
  layer <- nn_utils_prune_identity(scaler(), "weight")
  local_cached_parametrizations()
  with_no_grad(torch_grad(function(x) layer(x)$sum())(tt(c(1, 1))))
  expect_true(layer$weight$requires_grad)
  mask <- list(parametrizations.weight.0.mask = tt(c(0, 1)))
  expect_tensor(nn_functional_call(layer, mask, tt(1)), c(0, 2))
})
