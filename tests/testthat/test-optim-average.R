normed_model <- function() {
  torch_manual_seed(1)
  nn_sequential(nn_linear(2, 3), nn_batch_norm1d(3))
}

normed_python <- "
from torch.optim.swa_utils import *
from torch.optim.swa_utils import get_ema_avg_fn, get_swa_avg_fn, get_ema_multi_avg_fn
from torch.optim.swa_utils import get_swa_multi_avg_fn
model = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3))
model[0].load_state_dict(dict(weight=weight, bias=bias))
def floats(module):
    return {k: v for k, v in sorted(module.state_dict().items()) if 'tracked' not in k}
"

without_counts <- function(module) {
  state <- module$state_dict()
  state[sort(grep("tracked", names(state), value = TRUE, invert = TRUE), method = "radix")]
}

# One weight, which takes each of `values` in turn.
average_of <- function(average, values, model = nn_linear(1, 1, bias = FALSE)) {
  for (value in values) {
    nn_init_constant_(model$weight, value)
    average$update_parameters(model)
  }
  as.numeric(average$module$weight)
}

test_that("averages, their keys and their output are PyTorch's", {
  options <- list(
    "use_buffers=False" = list(),
    "avg_fn=get_swa_avg_fn(), use_buffers=True" = list(NULL, nn_utils_swa_avg_fn(), NULL, TRUE),
    "multi_avg_fn=get_swa_multi_avg_fn()" = list(multi_avg_fn = nn_utils_swa_multi_avg_fn()),
    "avg_fn=get_ema_avg_fn(0.7)" = list(avg_fn = nn_utils_ema_avg_fn(0.7)),
    "multi_avg_fn=get_ema_multi_avg_fn(0.7), use_buffers=True" =
      list(multi_avg_fn = nn_utils_ema_multi_avg_fn(0.7), use_buffers = TRUE),
    "avg_fn=lambda a, b, n: a / n + b" = list(avg_fn = function(a, b, n) a / n + b)
  )
  for (python in names(options)) {
    model <- normed_model()
    start <- snapshot_state(model[[1]]$state_dict())
    x <- torch_randn(5, 2)
    average <- do.call(nn_averaged_model, c(list(model), options[[python]]))
    for (step in 1:4) {
      with_no_grad(for (param in model$parameters) param$add_(param$cos()))
      model(x)
      average$update_parameters(model)
    }
    expect_matches_pytorch(
      list(without_counts(average), average$eval()(x)),
      c(normed_python, paste0("average = AveragedModel(model, ", python, ")"), "
for _ in range(4):
    for p in model.parameters():
        p.data.add_(p.data.cos())
    model(x)
    average.update_parameters(model)
[floats(average), average.eval()(x)]"),
      weight = start$weight, bias = start$bias, x = x
    )
  }
})

test_that("whole numbers and masks are copied, not averaged", {
  model <- nn_module(initialize = function() {
    self$positions <- nn_buffer(torch_tensor(1:100))
    self$mask <- nn_buffer(torch_tensor(c(0, -Inf)))
  })()
  average <- nn_averaged_model(model, NULL, NULL, nn_utils_ema_multi_avg_fn(), use_buffers = TRUE)
  for (step in 1:3) average$update_parameters(model)
  expect_tensor(average$module$positions, 1:100)
  expect_identical(as.numeric(average$module$mask), c(0, -Inf))
})

test_that("an average may be wider than its model, and goes on after saving and cloning", {
  average <- nn_averaged_model(nn_linear(1, 1, bias = FALSE))$to(dtype = torch_float64())
  expect_equal(average_of(average, c(1, 2, 2)), 5 / 3, tolerance = 1e-14)
  loaded <- nn_averaged_model(average$module)$load_state_dict(average$state_dict())
  expect_equal(average_of(loaded, 3), 2)

  ema <- nn_averaged_model(average$module, multi_avg_fn = nn_utils_ema_multi_avg_fn(0.75))
  average_of(ema, 4)
  copies <- list(
    ema$clone(deep = TRUE), torch_load(torch_serialize(ema)), unserialize(serialize(ema, NULL)), ema
  )
  for (copy in copies) expect_equal(average_of(copy, 8), 5)
  expect_true(is_entry_stub(ema$multi_avg_fn))
})

test_that("a compiled step updates its average in each call", {
  expect_follows({
    net <- nn_linear(3, 2)
    opt <- optim_sgd(net$parameters, lr = 0.1)
    average <- nn_averaged_model(net, multi_avg_fn = nn_utils_swa_multi_avg_fn())
    step <- compile(function(x) {
      opt$zero_grad()
      net(x)$sin()$sum()$backward()
      opt$step()
      average$update_parameters(net)
      average(x)$detach()
    })
  }, list(step(torch_randn(4, 3)), average$state_dict()))
})

test_that("another model, and a bad function, are refused", {
  model <- nn_linear(2, 2)
  average <- nn_averaged_model(model, avg_fn = function(a, b, n) a$sum())
  expect_error(average$update_parameters(nn_linear(1, 2)), "`weight`", class = "value_error")
  expect_error(average$update_parameters(nn_relu()), "has 0 param", class = "value_error")
  other <- nn_module(initialize = function() for (x in c("a", "b")) self[[x]] <- nn_prelu())()
  expect_error(average$update_parameters(other), "`b.weight` where", class = "value_error")
  average$update_parameters(nn_sequential(model))
  expect_error(average$update_parameters(model), "`avg_fn`", class = "type_error")
  expect_error(nn_averaged_model(model, NULL, c, c), "not both", class = "value_error")
  expect_error(nn_utils_ema_avg_fn(2), "`decay`", class = "value_error")
})

test_that("new statistics are PyTorch's, and all else is put back", {
  model <- normed_model()
  x <- torch_randn(10, 2)
  model(x * 9)
  model[[2]]$eval()
  nn_utils_update_bn(dataloader(tensor_dataset(x, x * 2), 4), model)
  expect_matches_pytorch(
    without_counts(model), c(normed_python, "update_bn(x.split(4), model)", "floats(model)"),
    weight = model[[1]]$weight, bias = model[[1]]$bias, x = x
  )
  before <- toy_values(model$state_dict())
  expect_error(nn_utils_update_bn(list(x, x$t()), model), class = "torch_error")
  expect_error(nn_utils_update_bn(list(), model), "no batches", class = "value_error")
  expect_error(nn_utils_update_bn(x, model), "`loader`", class = "type_error")
  expect_identical(toy_values(model$state_dict()), before)
  expect_identical(c(model$training, model[[2]]$training), c(TRUE, FALSE))
  expect_identical(model[[2]]$momentum, 0.1)
})
