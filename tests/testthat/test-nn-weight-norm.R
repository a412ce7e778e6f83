test_that("weight normalization has PyTorch's parts, values and gradients", {
  local_torch_manual_seed(1)
  x <- torch_randn(2, 3, 5)
  for (dims in list(list(1, 0L), list(2, 1L), list(3, 2L), list(-2, 1L), list(NULL, NULL))) {
    layer <- nn_conv1d(3, 4, 2, bias = FALSE)
    weight <- layer$weight$detach()$clone()
    norm <- nn_utils_weight_norm$new("weight", dims[[1]])
    norm$apply(layer)
    expect_named(layer$parameters, c("weight_g", "weight_v"))
    expect_tensor(layer$weight, as_array(weight))
    with_no_grad(layer$weight_g$add_(1))
    norm$recompute(layer)
    layer(x)$sin()$sum()$backward()
    found <- list(layer$weight_g, layer$weight_g$grad, layer$weight_v$grad)
    norm$remove(layer)
    expect_named(layer$parameters, "weight")
    expect_true(layer$weight$requires_grad && layer$weight$is_leaf)
    expect_matches_pytorch(c(found, layer$weight), "
layer = nn.Conv1d(3, 4, 2, bias=False)
layer.weight.data = weight
nn.utils.weight_norm(layer, dim=dim)
layer.weight_g.data += 1
layer(x).sin().sum().backward()
[layer.weight_g, layer.weight_g.grad, layer.weight_v.grad, layer.weight]",
      weight = weight, x = x, dim = dims[[2]]
    )
  }
})

test_that("a module that normalizes its layer can be saved and copied", {
  net <- nn_module(
    initialize = function() {
      self$linear <- nn_linear(2, 1, bias = FALSE)
      nn_init_constant_(self$linear$weight, 3)
      self$norm <- nn_utils_weight_norm$new()
      self$norm$apply(self$linear)
    },
    forward = function(x) self$norm$call(self$linear)(x),
    parent_env = globalenv()
  )()
  for (copy in list(torch_load(torch_serialize(net)), net$clone(deep = TRUE))) {
    with_no_grad(copy$linear$weight_g$mul_(2))
    expect_tensor(copy(torch_ones(2)), 12)
  }
  expect_tensor(net(torch_ones(2)), 6)
})

test_that("weight normalization keeps a weight frozen, and names what is wrong", {
  layer <- nn_linear(3, 2)
  layer$weight$requires_grad_(FALSE)
  norm <- nn_utils_weight_norm$new("weight", 1)
  expect_error(nn_utils_weight_norm$new("weight", 0), "starts at 1", class = "torch_error")
  expect_error(norm$apply(1), "`module`", class = "type_error")
  expect_error(norm$apply(layer, dim = 3), "`dim`", class = "value_error")
  expect_error(norm$recompute(layer), "apply", class = "value_error")
  norm$apply(layer, dim = 2)
  expect_false(layer$weight_g$requires_grad || layer$weight_v$requires_grad)
  expect_error(norm$apply(layer), "no parameter `weight`", class = "value_error")
  expect_error(norm$recompute(layer), "`weight_g` must have shape", class = "value_error")
  before <- as_array(layer$weight)
  expect_tensor(norm$remove(layer)$weight, before)
})
