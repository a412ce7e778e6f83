test_that("backward hooks see and change what PyTorch's do", {
  x <- layer_input(2, 3)
  y <- layer_input(2, 2, seed = 2)$detach()
  local_torch_manual_seed(1)
  layer <- nn_bilinear(3, 2, 2)
  seen <- list()
  nn_register_full_backward_pre_hook(layer, function(module, grad_output) grad_output[[1]] * 2)
  layer$register_full_backward_hook(function(module, grad_input, grad_output) {
    seen <<- c(seen, list(list(unname(grad_input), grad_output)))
  })
  nn_register_full_backward_hook(layer, prepend = TRUE, function(module, grad_input, grad_output) {
    if (!is.null(grad_input$input1)) list(grad_input$input1$clamp(min = 0), NULL)
  })
  (layer(x, y)$sin()$sum() + x$sum())$backward()
  layer(x$detach(), y)$sum()$backward()
  expect_matches_pytorch(list(seen, x$grad, layer$weight$grad), x = x, y = y, c(
    "torch.manual_seed(1); layer = nn.Bilinear(3, 2, 2); seen = []",
    "layer.register_full_backward_pre_hook(lambda m, o: (o[0] * 2,))",
    "layer.register_full_backward_hook(lambda m, i, o: seen.append([i, o]))",
    "clamp = lambda m, i, o: None if i[0] is None else (i[0].clamp(min=0), None)",
    "layer.register_full_backward_hook(clamp, prepend=True)",
    "(layer(x, y).sin().sum() + x.sum()).backward()",
    "layer(x.detach(), y).sum().backward()",
    "[seen, x.grad, layer.weight.grad]"
  ))
})

test_that("gradients come in lists like the arguments and the result", {
  pair <- nn_module(forward = function(parts, k) list(sum = parts$a + k * parts$b, k = k))()
  nn_register_full_backward_hook(pair, function(module, grad_input, grad_output) {
    seen <<- list(grad_input, grad_output)
  })
  seen <- NULL
  b <- tt(2, requires_grad = TRUE)
  (pair(list(a = tt(1), b = b), 3)$sum * 5)$backward()
  expect_identical(rapply(seen, as.numeric, "torch_tensor", how = "replace"), list(
    list(parts = list(a = NULL, b = 15), k = NULL), list(sum = 5, k = NULL)
  ))
})

test_that("layers that work in place take backward hooks, and still change their input", {
  net <- nn_sequential(scaler(c(1, -2)), nn_relu(inplace = TRUE))
  seen <- list()
  for (layer in net$children) {
    layer$register_full_backward_pre_hook(function(module, grad_output) {
      seen <<- c(seen, list(as.numeric(grad_output[[1]])))
    })
  }
  hidden <- net[[1]](tt(c(3, 4)))
  (net[[2]](hidden) * 2)$sum()$backward()
  expect_tensor(hidden, c(3, 0))
  expect_identical(seen, list(c(2, 2), c(2, 0)))
  expect_tensor(net[[1]]$weight$grad, c(6, 0))
})

test_that("a backward hook leaves second derivatives alone", {
  cube <- nn_module(forward = function(x) x^3)()
  nn_register_full_backward_hook(cube, function(module, grad_input, grad_output) NULL)
  x <- tt(2, requires_grad = TRUE)
  expect_tensor(autograd_grad(autograd_grad(cube(x), x, create_graph = TRUE)[[1]], x)[[1]], 12)
})

test_that("backward hooks outlast forward hooks, go with copies, and can be removed", {
  slope <- function(layer) {
    x <- tt(c(1, 1), requires_grad = TRUE)
    as.numeric(autograd_grad(layer(x)$sum(), x)[[1]])
  }
  layer <- scaler()
  reverse <- function(module, grad_input, grad_output) -grad_input[[1]]
  environment(reverse) <- globalenv()
  handle <- nn_register_full_backward_hook(layer, reverse)
  layer$register_forward_hook(function(...) NULL)$remove()
  layer$register_forward_pre_hook(function(...) NULL)
  nn_remove_forward_hooks(layer)
  copies <- list(layer$clone(deep = TRUE), torch_load(torch_serialize(layer)))
  compiled <- torch_compile(layer$clone(deep = TRUE))
  handle$remove()
  for (copy in c(copies, rep(list(compiled), 4))) {
    expect_identical(suppressMessages(slope(copy)), c(-1, -2))
  }
  expect_identical(slope(layer), c(1, 2))
  expect_null(module_private(layer)$forward_hooks_)
})

test_that("a backward hook's wrong arguments or result are errors", {
  layer <- scaler()
  expect_error(nn_register_full_backward_hook(layer, identity), "grad_input", class = "value_error")
  nn_register_full_backward_pre_hook(layer, function(module, grad_output) list(tt(1)))
  expect_error(layer(tt(c(1, 1)))$sum()$backward(), "shapes \\(2\\)", class = "value_error")
  layer$forward <- function(x) distr_normal(x, 1)
  expect_warning(layer(tt(1)), "will not run", class = "torch_warning")
})

test_that("backward hooks run in per-sample gradients, and are never skipped by a transform", {
  layer <- scaler()
  layer$register_full_backward_hook(function(module, grad_input, grad_output) grad_input[[1]] * 3)
  x <- torch_ones(2, 2, requires_grad = TRUE)
  expect_tensor(torch_vmap(torch_grad(function(x) layer(x)$sum()))(x), rbind(c(3, 6), c(3, 6)))
  expect_error(torch_vmap(layer)(x), "backward hooks", class = "not_implemented_error")
  expect_tensor(with_no_grad(torch_vmap(layer)(x)), rbind(1:2, 1:2))
})
