test_that("each sample draws by itself, also from a distribution that all share", {
  local_torch_manual_seed(1)
  inputs <- distribution_inputs()
  for (case in distribution_cases) {
    law <- eval(case[[1]], inputs)
    draws <- torch_vmap(function(x) law$sample(30), randomness = "different")(torch_zeros(2))
    expect_false(torch_equal(draws[1], draws[2]), label = case[[2]])
    expect_true(all(is.finite(as.numeric(law$log_prob(draws[2])))), label = case[[2]])
  }
  draw <- function(x) nnf_gumbel_softmax(torch_zeros(3))
  draws <- torch_vmap(draw, randomness = "different")(torch_zeros(2))
  expect_false(torch_equal(draws[1], draws[2]))
})

test_that("binomial draws follow each sample's chance", {
  draw <- torch_vmap(function(p) distr_binomial(7, p)$sample(3), randomness = "different")
  expect_no_warning(draws <- draw(tt(cbind(c(0, 1)))))
  expect_tensor(draws$squeeze(3), matrix(c(0, 7), 2, 3))
})

test_that("beta draws keep their gradient through a batch", {
  local_torch_manual_seed(1)
  shapes <- tt(c(1, 3))$requires_grad_()
  mean_draw <- function(a) distr_beta(a, 2)$rsample(4000)$mean()
  torch_vmap(mean_draw, randomness = "different")(shapes)$sum()$backward()
  # The mean is a / (a + 2).
  expect_equal(as_array(shapes$grad), 2 / (c(1, 3) + 2)^2, tolerance = 0.05)
})

test_that("a divergence never drops the derivative by a transform's tensor", {
  moved <- function(by) {
    distr_transformed_distribution(distr_normal(0, 1), distr_affine_transform(by, 2))
  }
  divergence <- function(by) distr_kl_divergence(moved(by), moved(tt(1)))
  expect_error(torch_jacfwd(divergence)(tt(1)), class = "not_implemented_error")
})
