# Distributions in compiled functions.

# Each has a parameter `p` of three positive numbers.
compiled_laws <- rlang::exprs(
  distr_normal(x[1, ], p), distr_log_normal(0, p), distr_laplace(1, p), distr_exponential(p),
  distr_student_t(p, 0, p), distr_gamma(p, p), distr_chi2(p), distr_beta(p, 2), distr_dirichlet(p),
  distr_uniform(-2, p), distr_poisson(p), distr_bernoulli(p / 4), distr_bernoulli(logits = p),
  distr_binomial(torch_full(3, 5), p / 4), distr_negative_binomial(p, logits = p),
  distr_categorical(p), distr_multivariate_normal(x[1, ], torch_diag(p)),
  distr_multivariate_normal(x[1, ], scale_tril = torch_diag(p)),
  distr_mixture_same_family(distr_categorical(logits = p), distr_normal(0, p))
)

test_that("each log density and its gradient is replayed, and a wrong parameter is an error", {
  for (law in compiled_laws) {
    for (validates in list(NULL, TRUE)) {
      law$validate_args <- validates
      rlang::inject(expect_follows(
        {
          law_of <- function(x, p) !!law
          f <- compile(function(x, p, y) {
            value <- law_of(x, p)$log_prob(y)$sum()
            list(value$item(), as.numeric(autograd_grad(value, p)[[1]]))
          })
        },
        {
          p <- x[2, ]$exp()
          y <- law_of(x, p)$sample()
          if (round == 2) p <- p * c(1, -1, 1) - 3 * (p > 0)
          f(x, p$requires_grad_(), y)
        }
      ))
    }
  }
})

test_that("the log densities of the other families are replayed together", {
  expect_follows(
    f <- compile(function(x, y) {
      p <- x[1, ]$exp()
      shares <- y$softmax(1)
      factor <- distr_biject_to(distr_constraint_corr_cholesky())(y)
      moves <- list(distr_exp_transform(), distr_affine_transform(0, p))
      list(
        distr_cauchy(0, p)$log_prob(y), distr_half_normal(p)$log_prob(y),
        distr_gumbel(0, p)$log_prob(y), distr_pareto(p / 9, p)$log_prob(y),
        distr_weibull(p, p)$log_prob(y), distr_inverse_gamma(p, p)$log_prob(y),
        distr_fisher_snedecor(p, p)$log_prob(y), distr_kumaraswamy(p, p)$log_prob(shares),
        distr_continuous_bernoulli(logits = p)$log_prob(shares), distr_von_mises(0, p)$log_prob(y),
        distr_geometric(logits = p)$log_prob(y$round()),
        distr_multinomial(3, p)$log_prob(y$round()),
        distr_relaxed_one_hot_categorical(2, p)$log_prob(shares),
        distr_lkj_cholesky(3, p)$log_prob(factor),
        distr_wishart(4, p$diag())$log_prob(factor$mm(factor$t())),
        distr_low_rank_multivariate_normal(p, x$t(), p)$log_prob(y),
        distr_independent(distr_transformed_distribution(distr_normal(p, 1), moves), 1)$log_prob(y)
      )
    }),
    f(x, x[2, ]$exp())
  )
})

test_that("a transform, a constraint and a registered divergence from outside are followed", {
  withr::defer(distr_register_kl(distr_gumbel, distr_cauchy, NULL))
  expect_follows(
    {
      weight <- 2
      scale <- torch_ones(3)
      move <- distr_affine_transform(1, scale)
      own <- distr_transform(function(x) x * weight, function(y) y / weight)
      limit <- distr_constraint_less_than(scale)
      distr_register_kl(distr_gumbel, distr_cauchy, function(p, q) p$loc * weight)
      f <- compile(function(x) {
        kl <- distr_kl_divergence(distr_gumbel(x, 1), distr_cauchy(x, 1))
        list(move(x), move$inv(x), own$inv(x), limit$check(x), kl)
      })
    },
    f(x),
    scale$add_(1), weight <- 3, move <- distr_affine_transform(2, 2),
    distr_register_kl(distr_gumbel, distr_cauchy, function(p, q) p$loc + 1)
  )
})

test_that("a transform's cache serves within a compiled call, and never across calls", {
  squash <- distr_tanh_transform(cache_size = 1)
  f <- torch_compile(function(x, y) torch_cat(list(squash$inv(y), squash$inv(squash(x)))))
  for (x in 31:34) expect_tensor(f(tt(x / 1), squash(tt(1))$mul_(x < 33)), c(x < 33, x))
  expect_gt(replay_count(f), 0)
})

test_that("a value outside the support is an error under strict validation", {
  laws <- rlang::exprs(
    distr_uniform(0, 1, validate_args = TRUE), distr_poisson(1, validate_args = TRUE),
    distr_dirichlet(c(1, 2), validate_args = TRUE), distr_categorical(c(1, 2))
  )
  for (i in seq_along(laws)) {
    f <- torch_compile(rlang::inject(function(y) (!!laws[[i]])$log_prob(y)))
    y <- if (i == 3L) tt(c(0.5, 0.5)) else tt(c(1, 1))
    for (call in 1:2) f(y)
    expect_identical(replay_count(f), 1)
    expect_error(f(y + 0.5), "`value` must", class = "value_error")
  }
})

test_that("draws and divergences are replayed, and a law made outside is followed", {
  expect_follows(
    {
      prior <- distr_normal(0, 1)
      f <- compile(function(x) {
        law <- distr_normal(x, x$exp())
        list(
          law$rsample(), distr_kl_divergence(law, prior), law$entropy(),
          distr_categorical(logits = x)$sample(), distr_bernoulli(logits = x)$sample(),
          distr_multivariate_normal(x, torch_eye(3))$rsample(), distr_gamma(x$exp(), 1)$rsample()
        )
      })
    },
    f(x),
    prior <- distr_normal(1, 2), prior$loc$add_(1)
  )
  expect_eager(
    f <- compile(function(x) distr_beta(x$exp(), 1)$sample()), f(x), "uses a tensor's values"
  )
})
