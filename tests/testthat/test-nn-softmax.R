test_that("the softmax family matches PyTorch", {
  torch_manual_seed(1)
  expect_all_same_derivatives(x = random_leaf(2, 3, 4), alist(
    "F.softmax(x, 1)" = nn_softmax(2)(x),
    "F.softmin(x, 0)" = nn_softmin(1)(x),
    "F.log_softmax(x, -1)" = nn_log_softmax(-1)(x),
    "F.softmax(x, 2, dtype=torch.double)" = nnf_softmax(x, 3, torch_double()),
    "F.softmin(x, 2, dtype=torch.double)" = nnf_softmin(x, 3, torch_double()),
    "F.log_softmax(x, 2, dtype=torch.double)" = nnf_log_softmax(x, 3, "double"),
    "nn.Softmax2d()(x)" = nn_softmax2d()(x),
    "nn.Softmax2d()(x[None])" = nn_softmax2d()(x$unsqueeze(1)),
    "F.gumbel_softmax(x)" = nnf_gumbel_softmax(x),
    "F.gumbel_softmax(x, 0.5, True, dim=1)" = nnf_gumbel_softmax(x, 0.5, TRUE, 2)
  ))
})

test_that("without `dim`, the dimension is PyTorch's and there is a warning", {
  torch_manual_seed(1)
  for (x in list(torch_randn(3), torch_randn(2, 3), torch_randn(2, 3, 4))) {
    expect_warning(logs <- nnf_log_softmax(x), class = "implicit_dim_warning")
    expect_matches_pytorch(logs, "F.log_softmax(x)", x = x)
    expect_warning(probabilities <- nnf_softmax(x), class = "implicit_dim_warning")
    expect_matches_pytorch(probabilities, "F.softmax(x)", x = x)
  }
})

test_that("sparsemax projects onto the simplex, with the projection's gradient", {
  project <- function(z) {
    excess <- function(level) sum(pmax(z - level, 0)) - 1
    pmax(z - stats::uniroot(excess, max(z) - c(2, 0), tol = 1e-12)$root, 0)
  }
  withr::local_seed(1)
  scores <- rbind(matrix(stats::rnorm(40), 8), rep(2, 5), c(1, 1, -Inf, 0.5, -3), 1e6 + 1:5 / 4)
  expected <- t(apply(scores - apply(scores, 1, max), 1, project))
  x <- torch_tensor(scores, dtype = torch_double(), requires_grad = TRUE)
  expect_tensor(nn_contrib_sparsemax(1)(x$t()), t(expected))

  upstream <- matrix(stats::rnorm(length(scores)), nrow(scores))
  nnf_contrib_sparsemax(x)$backward(torch_tensor(upstream, dtype = torch_double()))
  support <- expected > 0
  expect_tensor(x$grad, support * (upstream - rowSums(upstream * support) / rowSums(support)))
  expect_tensor(nnf_contrib_sparsemax(torch_tensor(c(1, NaN))), c(NaN, NaN))
})

test_that("bad input to the softmax family is named", {
  x <- torch_ones(2, 2)
  expect_error(nnf_softmax(x, 0), "`dim`", class = "value_error")
  expect_error(nnf_softmax(x, 3), "3", class = "torch_error")
  expect_error(nn_softmax("rows"), "`dim`", class = "type_error")
  expect_error(nn_softmax2d()(x), "not (2, 2)", fixed = TRUE, class = "value_error")
  expect_error(nnf_gumbel_softmax(x, tau = 0), "`tau`", class = "value_error")
})

test_that("softmin converts before it negates", {
  expect_tensor(nnf_softmin(tt(0:1, dtype = "uint8"), 1, torch_float()), plogis(c(1, -1)))
  expect_tensor(nnf_softmin(tt(c(FALSE, TRUE)), 1, torch_double()), plogis(c(1, -1)), "float64")
})

test_that("a module without `dim` warns, as its function does", {
  modules <- list(nn_softmax(), nn_softmin(), nn_log_softmax())
  expected <- list(plogis(c(-1, 1)), plogis(c(1, -1)), plogis(c(-1, 1), log.p = TRUE))
  for (i in 1:3) {
    expect_warning(result <- modules[[i]](tt(c(0, 1))), "`dim`", class = "implicit_dim_warning")
    expect_tensor(result, expected[[i]])
  }
})
