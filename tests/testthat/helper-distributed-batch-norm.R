# Each case gives the batch's shape, how many rows rank 0 takes, and the layer's settings. Values
# near `offset` lose their variance to any sum of raw squares.
sync_cases <- list(
  unequal = list(shape = c(7, 3, 2, 2), split = 2),
  one_value_here = list(shape = c(4, 3), split = 1, settings = list(momentum = NULL, eps = 0.1)),
  empty = list(shape = c(3, 3, 4), split = 0),
  bare = list(
    shape = c(5, 3, 2), split = 3, settings = list(affine = FALSE, track_running_stats = FALSE)
  ),
  far = list(shape = c(8, 3, 4), split = 5, offset = 1e5),
  doubles = list(shape = c(8, 3), split = 5, offset = 1e9, dtype = "float64")
)

sync_input <- function(case) {
  draw <- function(seed) {
    layer_input(case$shape, seed = seed)$detach()$to(case$dtype %||% "float32")
  }
  c(case, x = draw(1) + (case$offset %||% 0), g = draw(2))
}

# Two steps of one layer on this rank's rows. The loss has a penalty on the first's gradient.
sync_steps <- function(rank, case, device = "cpu") {
  size <- case$shape[[1L]]
  own <- function(x) {
    x$split_with_sizes(c(case$split, size - case$split))[[rank + 1L]]$to(device = device)
  }
  layer <- do.call(nn_sync_batch_norm, c(list(3), case$settings))$to(case$x$dtype, device = device)
  if (layer$affine) with_no_grad(layer$weight$mul_(2))
  x <- own(case$x)$requires_grad_()
  y <- layer(x)
  slope <- autograd_grad((y * own(case$g))$sum(), x, create_graph = TRUE)[[1L]]
  (slope$square()$sum() + (layer(x) * own(case$g))$sin()$sum())$backward()
  gradients <- lapply(unname(layer$parameters), function(x) torch_distributed_all_reduce(x$grad))
  rows <- list(y, slope, x$grad, layer$eval()(x))
  on_host <- function(tensors) lapply(tensors, function(x) x$detach()$cpu()$to("float64"))
  list(rows = on_host(rows), shared = on_host(c(gradients, unname(layer$state_dict()))))
}

expect_as_on_joined_batch <- function(ranks, case) {
  rows <- Map(function(...) torch_cat(list(...)), ranks[[1L]]$rows, ranks[[2L]]$rows)
  expect_matches_pytorch(
    list(rows, ranks[[1L]]$shared, ranks[[2L]]$shared),
    x = case$x, g = case$g, split = case$split, settings = case$settings %||% list(),
    tolerance = 1e-4, c(
      "kind = nn.BatchNorm2d if x.dim() == 4 else nn.BatchNorm1d",
      "layer, x = kind(3, **dict(settings)).double(), x.double().requires_grad_()",
      "if layer.affine: layer.weight.data *= 2",
      "y = layer(x)",
      "slope, = torch.autograd.grad((y * g).sum(), x, create_graph=True)",
      "(slope.square().sum() + (layer(x) * g).sin().sum()).backward()",
      "shared = [p.grad for p in layer.parameters()]",
      "shared += [torch.atleast_1d(t).double() for t in layer.state_dict().values()]",
      "apart = torch.cat([layer.eval()(part) for part in x.tensor_split([int(split)])])",
      "[[y, slope, x.grad, apart], shared, shared]"
    )
  )
}
