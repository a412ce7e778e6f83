# More classes as 1.1.0 saved them. These tests must pass, unchanged, in every later version.

classes_1_1 <- function() torch_load(test_path("files", "classes-1.1.pt"))

test_that("a transformer and the norms open, and run as PyTorch's do", {
  saved <- classes_1_1()
  x <- layer_input(2, 2, 3, 4)$detach()
  results <- c(
    saved$transformer(x[1, ..], x[2, ..], tgt_is_causal = TRUE),
    Map(function(norm, x) norm(x), saved$norms, list(x[, , 1, ], x, x[1:1, ..], x))
  )
  expect_matches_pytorch(results, x = x, tolerance = 1e-4, c(
    "layers = nn.ModuleList([",
    "    nn.Transformer(4, 2, 1, 1, 3), nn.InstanceNorm1d(2, 1e-5, 0.1, True, True),",
    "    nn.InstanceNorm2d(2), nn.InstanceNorm3d(1, affine=True), nn.RMSNorm(4)]).eval()",
    "for p in layers.parameters():",
    "    p.data.copy_(torch.arange(1., p.numel() + 1).cos().view(p.shape))",
    "[layers[0](x[0], x[1], tgt_mask=torch.ones(2, 2).triu(1).bool()),",
    " layers[1](x[:, :, 0]), layers[2](x), layers[3](x[:1]), layers[4](x)]"
  ))
})

test_that("hooks run, and their handle removes one", {
  hooked <- classes_1_1()$hooked
  expect_tensor(hooked(tt(1)), 22)
  hooked$handle$remove()
  expect_tensor(hooked(tt(1)), 11)
})

test_that("distributions open and work", {
  distributions <- classes_1_1()$distributions
  values <- list(1, 1, 1, 1, 1, 0.25, c(0.25, 0.75), 1, 1)
  densities <- c(
    dt(0, 3) / 2, 1 / 4, dlnorm(1, 1, 2), dexp(1, 2), 1 / 4, rep(dbeta(0.25, 2, 3), 2),
    dbinom(1, 4, 0.3), dnbinom(1, 2, 0.5)
  )
  for (i in seq_along(values)) {
    expect_tensor(distributions[[i]]$log_prob(values[[i]]), log(densities[[i]]))
    expect_identical(distributions[[i]]$expand(5)$sample(2)$shape[1:2], c(2L, 5L))
  }
})

test_that("distributions without `support` and `mode` serve as parts of newer ones", {
  distributions <- classes_1_1()$distributions
  whole <- distr_independent(distributions[[6]], 1)
  expect_tensor(whole$mode, 1 / 3)
  expect_tensor(whole$support$check(cbind(c(0.5, 2))), c(TRUE, FALSE))
  doubled <- distr_transformed_distribution(distributions[[5]], distr_affine_transform(0, 2))
  expect_tensor(doubled$log_prob(c(7, 9)), c(log(1 / 8), -Inf))
  expect_tensor(doubled$support$upper_bound, 8)
  same <- distr_transformed_distribution(distr_normal(1, 2), distr_exp_transform())
  expect_tensor(distr_kl_divergence(distributions[[3]], same), 0)
})
