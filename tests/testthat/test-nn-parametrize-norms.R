python_utils <- function(call) paste0("nn.utils.parametrizations.", call)

test_that("the spectral norm has PyTorch's values, gradients and estimates", {
  twice <- "[layer(x), layer(x), layer.eval()(x)]"
  expect_layer_matches(
    nn_utils_spectral_norm(nn_linear(3, 4), n_power_iterations = 2),
    python_utils("spectral_norm(nn.Linear(3, 4), n_power_iterations=2)"),
    x = layer_input(2, 3), .call = list(layer(x), layer(x), layer$eval()(x)), .python = twice
  )
  expect_layer_matches(
    nn_utils_spectral_norm(nn_conv_transpose1d(2, 3, 2)),
    python_utils("spectral_norm(nn.ConvTranspose1d(2, 3, 2))"), x = layer_input(1, 2, 3)
  )
  expect_layer_matches(
    nn_utils_spectral_norm(nn_linear(3, 4), "bias"),
    python_utils("spectral_norm(nn.Linear(3, 4), 'bias')"), x = layer_input(2, 3)
  )
})

test_that("weight normalization has PyTorch's values and gradients", {
  for (dims in list(list(1, "0"), list(3, "2"), list(-2, "1"))) {
    expect_layer_matches(
      nn_utils_parametrized_weight_norm(nn_conv1d(2, 3, 2), dim = dims[[1]]),
      python_utils(sprintf("weight_norm(nn.Conv1d(2, 3, 2), dim=%s)", dims[[2]])),
      x = layer_input(1, 2, 3)
    )
  }
  layer <- nn_utils_parametrized_weight_norm(scaler(c(3, 4)), dim = NULL)
  expect_tensor(layer$parametrizations$weight$original0, 5)
  expect_tensor(layer$weight, c(3, 4))
})

test_that("each orthogonal map has PyTorch's values and gradients", {
  cases <- expand.grid(
    map = c("matrix_exp", "cayley", "householder"), trivialize = c(TRUE, FALSE), shape = 1:4,
    stringsAsFactors = FALSE
  )
  shapes <- list(c(3L, 3L), c(4L, 2L), c(2L, 4L), c(2L, 3L, 2L))
  ours <- .mapply(dots = cases, MoreArgs = NULL, function(map, trivialize, shape) {
    local_torch_manual_seed(1)
    layer <- nn_parameter_dict(list(weight = torch_randn(shapes[[shape]])))
    nn_utils_orthogonal(layer, "weight", map, trivialize)
    original <- layer$parametrizations$weight$original
    with_no_grad(original$add_(torch_randn(original$shape) * (original$abs() != 1)))
    backward_from_all(layer$weight)
    list(layer$weight, original$grad, layer$state_dict())
  })
  expect_matches_pytorch(ours, cases = as.list(cases), shapes = shapes, tolerance = 1e-4, c(
    "from torch.nn.utils.parametrizations import orthogonal",
    "def run(name, trivialize, shape):",
    "    torch.manual_seed(1); layer = nn.Module()",
    "    layer.weight = nn.Parameter(torch.randn(*shapes[shape - 1]))",
    "    orthogonal(layer, 'weight', name, use_trivialization=trivialize)",
    "    x = layer.parametrizations.weight.original",
    "    x.data.add_(torch.randn(x.shape) * (x.abs() != 1))",
    "    (layer.weight.flatten() * torch.arange(1., x.numel() + 1).cos()).sum().backward()",
    "    return [layer.weight, x.grad, dict(layer.state_dict())]",
    "[run(*case) for case in zip(cases['map'], cases['trivialize'], cases['shape'])]"
  ))
})

test_that("an orthogonal weight takes a value, and stays orthogonal from zeros and under decay", {
  q <- qr.Q(qr(matrix(c(1, 2, 3, 5, 7, 2), 3)))
  for (trivialize in c(TRUE, FALSE)) {
    layer <- nn_linear(2, 3)
    nn_init_zeros_(layer$weight)
    nn_utils_orthogonal(layer, use_trivialization = trivialize)
    expect_tensor(layer$weight$t()$mm(layer$weight), diag(2))
    layer$weight <- tt(q)
    expect_tensor(layer$weight, q)
    layer(torch_ones(2))$sum()$backward()
    optim_adamw(layer$parameters, lr = 0.1, weight_decay = 1)$step()
    expect_tensor(layer$weight$t()$mm(layer$weight), diag(2))
  }
  complex <- nn_parameter_dict(list(weight = torch_randn(3, 2, dtype = torch_cfloat())))
  weight <- as_array(nn_utils_orthogonal(complex)$weight$resolve_conj())
  expect_equal(Mod(Conj(t(weight)) %*% weight), diag(2), tolerance = 1e-5)
})

test_that("PyTorch's checkpoints load, with its older keys too", {
  path <- withr::local_tempfile()
  x <- layer_input(4, 3)
  net <- nn_sequential(
    nn_utils_spectral_norm(nn_linear(3, 3)), nn_utils_spectral_norm(nn_linear(3, 3)),
    nn_utils_parametrized_weight_norm(nn_linear(3, 3)), nn_utils_orthogonal(nn_linear(3, 3)),
    nn_utils_prune_identity(nn_linear(3, 3), "weight"),
    nn_utils_orthogonal(nn_gru(3, 2), "weight_hh_l1")
  )
  nn_utils_parametrized_weight_norm(net[[6]], "weight_ih_l1")
  expected <- pytorch(x = x, path = path, c(
    "import torch.nn.utils.prune, warnings; old = nn.utils; new = old.parametrizations",
    "linear = lambda: nn.Linear(3, 3)",
    "with warnings.catch_warnings(action='ignore'):",
    "    net = nn.Sequential(",
    "        new.spectral_norm(linear()), old.spectral_norm(linear()), old.weight_norm(linear()),",
    "        new.orthogonal(linear()), old.prune.l1_unstructured(linear(), 'weight', 4),",
    "        old.weight_norm(new.orthogonal(nn.GRU(3, 2), 'weight_hh_l0'), 'weight_ih_l0'))",
    "net(x); torch.save(net.state_dict(), path); net.eval()(x)[0]"
  ))
  net$load_state_dict(nn_utils_rnn_names_from_pytorch(load_state_dict(path)))
  expect_tensor(net$eval()(x)[[1]], expected$values, tolerance = 1e-5)
})

test_that("wrong arguments of the built-in parametrizations are named", {
  layer <- nn_linear(2, 2)
  expect_error(nn_utils_spectral_norm(layer, dim = 3), "`dim`", class = "index_error")
  expect_error(nn_utils_spectral_norm(layer, "weight", 0), "n_power_it", class = "value_error")
  expect_error(nn_utils_orthogonal(layer, "bias"), "rank 2", class = "value_error")
  expect_error(nn_utils_orthogonal(layer, "weight", "qr"), "orthogonal_map", class = "value_error")
  expect_error(nn_utils_orthogonal(nn_sequential(layer)), "layers", class = "type_error")
  expect_error(nn_utils_orthogonal(nn_utils_spectral_norm(layer)), "first", class = "value_error")
})

test_that("a spectral norm trains inside a transform as it does outside", {
  local_torch_manual_seed(1)
  layer <- nn_utils_spectral_norm(nn_linear(3, 4, bias = FALSE))
  estimate <- function(layer) layer$parametrizations$weight[[1]]$`_u`
  nn_init_normal_(layer$parameters[[1]])
  x <- torch_randn(2, 3)
  plain <- layer$clone(deep = TRUE)
  plain(x)$sin()$sum()$backward()
  ways <- alist(
    torch_grad(loss)(copy$parameters, x)[[1]], torch_jacfwd(loss)(copy$parameters, x)[[1]],
    torch_vmap(torch_grad(loss), list(NULL, 1))(copy$parameters, x)[[1]]$sum(1)
  )
  loss <- function(parameters, x) nn_functional_call(copy, parameters, x)$sin()$sum()
  for (way in ways) {
    copy <- layer$clone(deep = TRUE)
    expect_tensor(eval(way), as_array(plain$parameters[[1]]$grad), tolerance = 1e-5)
    expect_tensor(estimate(copy), as_array(estimate(plain)))
  }
  twice <- function(tensors) lapply(tensors, function(x) torch_stack(list(x, x))$detach())
  ensemble <- torch_vmap(loss, list(1, NULL))
  expect_error(ensemble(twice(layer$parameters), x), "`_u` and `_v`", class = "runtime_error")
  losses <- ensemble(twice(layer$state_dict()), x)
  expect_tensor(losses, rep(layer(x)$sin()$sum()$item(), 2), tolerance = 1e-5)
})

test_that("the norms take a new value at once, and survive zeros", {
  local_torch_manual_seed(1)
  layer <- nn_utils_spectral_norm(nn_linear(2, 2))$eval()
  layer$weight <- torch_zeros(2, 2)
  layer$weight <- tt(diag(c(1, -4)))
  expect_tensor(layer$weight, diag(c(0.25, -1)))
  expect_error(layer$weight <- torch_ones(3, 2), "`value`", class = "value_error")
  layer <- nn_utils_parametrized_weight_norm(nn_linear(2, 2))
  layer$weight <- tt(diag(c(0, 3)))
  expect_tensor(layer$weight, diag(c(0, 3)))
})
