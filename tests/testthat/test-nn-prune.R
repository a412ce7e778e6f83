test_that("pruning chooses what PyTorch does, again and again", {
  x <- layer_input(1, 2, 4)
  local_torch_manual_seed(1)
  net <- nn_sequential(nn_conv1d(2, 4, 3), nn_linear(2, 5), nn_linear(5, 3))
  scores <- torch_randn(5, 2)
  expect_false(nn_utils_prune_is_pruned(net))
  nn_utils_prune_ln_structured(net[[1]], "weight", 0.25, n = 2, dim = 1)
  nn_utils_prune_ln_structured(net[[1]], "weight", 1, n = 1, dim = 3)
  nn_utils_prune_l1_unstructured(net[[1]], "weight", 0.5)
  nn_utils_prune_l1_unstructured(net[[2]], "weight", 3, importance_scores = scores)
  nn_utils_prune_custom_from_mask(net[[2]], "bias", scores[, 1] > 0)
  pairs <- list(list(net[[2]], "weight"), list(net[[3]], "weight"))
  nn_utils_prune_global_unstructured(pairs, "l1", 0.3)
  expect_true(nn_utils_prune_is_pruned(net))
  net(x)$sin()$sum()$backward()
  ours <- lapply(unname(net$children), function(layer) {
    list(layer$weight, layer$bias, layer$parametrizations$weight$original$grad)
  })
  expect_matches_pytorch(ours, x = x, c(
    "from torch.nn.utils import prune; torch.manual_seed(1)",
    "net = nn.Sequential(nn.Conv1d(2, 4, 3), nn.Linear(2, 5), nn.Linear(5, 3))",
    "scores = torch.randn(5, 2)",
    "prune.ln_structured(net[0], 'weight', 0.25, 2, 0)",
    "prune.ln_structured(net[0], 'weight', 1, 1, 2)",
    "prune.l1_unstructured(net[0], 'weight', 0.5)",
    "prune.l1_unstructured(net[1], 'weight', 3, scores)",
    "prune.custom_from_mask(net[1], 'bias', scores[:, 0] > 0)",
    "prune.global_unstructured([(m, 'weight') for m in net[1:]], prune.L1Unstructured, amount=0.3)",
    "net(x).sin().sum().backward()", "[[m.weight, m.bias, m.weight_orig.grad] for m in net]"
  ))
})

test_that("random pruning takes as many as it is told, and removal keeps the zeros", {
  layer <- nn_utils_prune_random_structured(nn_linear(5, 4), "weight", 2, dim = 2)
  expect_identical(sort(colSums(as_array(layer$weight) == 0)), c(0, 0, 0, 4, 4))
  nn_utils_prune_random_unstructured(layer, "weight", 0.25)
  nn_utils_remove_parametrizations(layer, "weight")
  expect_identical(sum(as_array(layer$get_parameter("weight")) == 0), 11L)
})

test_that("an amount or a mask that does not fit is refused", {
  layer <- nn_linear(2, 2)
  for (amount in c(5, 1.5, -1)) {
    expect_error(
      nn_utils_prune_l1_unstructured(layer, "weight", amount), "`amount`",
      class = "value_error"
    )
  }
  expect_error(
    nn_utils_prune_custom_from_mask(layer, "weight", tt(1)), "`mask`",
    class = "value_error"
  )
  expect_error(
    nn_utils_prune_ln_structured(layer, "bias", 1, 2, 1), "slices",
    class = "value_error"
  )
  expect_error(nn_utils_prune_global_unstructured(list(layer)), "pairs", class = "type_error")
  expect_false(nn_utils_is_parametrized(layer))
})
