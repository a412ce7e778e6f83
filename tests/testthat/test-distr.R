reference_results <- "
from torch.distributions import *
from torch.distributions.relaxed_bernoulli import LogitRelaxedBernoulli
from torch.distributions.relaxed_categorical import ExpRelaxedCategorical
# PyTorch takes every good draw for a singular one, and draws it again.
class Wishart(torch.distributions.Wishart):
    __init__ = torch.distributions.Wishart.__init__
    rsample = lambda self, shape=(): self._bartlett_sampling(torch.Size(shape))
a, b, s, m, l = inputs = [inputs[name] for name in 'absml']
d = eval(family)
if expand:
    d = d.expand((4,) + d.batch_shape)
if isinstance(d, Multinomial):
    # Its expand() drops what its entropy needs.
    d = Multinomial(d.total_count, d.probs)
base = 1 if isinstance(d, Categorical) else 0
torch.manual_seed(1)
x = d.sample((5, 2))
found = dict(
    sample=x + base, one=d.sample() + base, log_prob=d.log_prob(x), event_dim=d.support.event_dim,
    is_discrete=d.support.is_discrete, parameters=sorted(d.arg_constraints))
for name in properties:
    try:
        found[name] = getattr(d, name) + (base if name == 'mode' else 0)
    except NotImplementedError:
        pass
calls = dict(
    rsample=lambda: d.rsample((3,)), cdf=lambda: d.cdf(x), entropy=d.entropy,
    icdf=lambda: d.icdf(torch.tensor(0.3, dtype=torch.float64)),
    enumerate_support=lambda: d.enumerate_support() + base)
for name in methods:
    found[name] = calls[name]()
total = sum(found[name].sin().sum() for name in ['log_prob', 'rsample', 'entropy'] if name in found)
total.backward()
dict(found, grads=[input.grad for input in inputs])"

distribution_results <- function(d, methods, properties, inputs) {
  local_torch_manual_seed(1)
  x <- d$sample(c(5, 2))
  found <- list(
    sample = x, one = d$sample(), log_prob = d$log_prob(x), event_dim = d$support$event_dim,
    is_discrete = d$support$is_discrete,
    parameters = as.list(sort(as.character(names(d$arg_constraints)), method = "radix"))
  )
  for (name in properties) {
    found[[name]] <- tryCatch(d[[name]], not_implemented_error = function(error) NULL)
  }
  arguments <- list(
    rsample = list(3), cdf = list(x), icdf = list(torch_scalar_tensor(0.3, dtype = "float64"))
  )
  for (name in methods) found[[name]] <- do.call(d[[name]], as.list(arguments[[name]]))
  smooth <- found[intersect(c("log_prob", "rsample", "entropy"), names(found))]
  Reduce(`+`, lapply(smooth, function(x) x$sin()$sum()))$backward()
  c(found, list(grads = lapply(unname(inputs), function(x) x$grad)))
}

for (case in distribution_cases) {
  test_that(paste(case[[2]], "has PyTorch's draws, values and gradients"), {
    properties <- setdiff(c("mean", "variance", "stddev", "mode"), case$wrong)
    for (expand in c(FALSE, TRUE)) {
      inputs <- distribution_inputs()
      d <- eval(case[[1]], inputs)
      if (expand) d <- d$expand(c(4, d$batch_shape))
      expect_matches_pytorch(
        distribution_results(d, case[[3]], properties, inputs), reference_results,
        inputs = distribution_inputs(), family = case[[2]], methods = as.list(case[[3]]),
        properties = as.list(properties), expand = expand, tolerance = case$tolerance %||% 1e-9
      )
      expect_identical(d$sample(list(0, 2))$shape, c(0L, 2L, d$batch_shape, d$event_shape))
      expect_false(d$sample()$requires_grad)
      expect_identical(d$has_rsample, "rsample" %in% case[[3]])
    }
    expect_true(all(d$support$check(d$sample(2)))$item())
    copy <- torch_load(torch_serialize(d))
    x <- d$sample()
    expect_tensor(copy$log_prob(x), as_array(d$log_prob(x)), tolerance = 1e-12)
  })
}

test_that("R numbers give base R's values, also far into a tail", {
  x <- c(0.5, 2, 7)
  expect_tensor(distr_normal(1, 2)$log_prob(x), dnorm(x, 1, 2, log = TRUE))
  expect_tensor(log(distr_normal(0, 1)$cdf(-10)), pnorm(-10, log.p = TRUE))
  expect_tensor(distr_normal(0L, 1L)$icdf(1e-20), qnorm(1e-20))
  expect_tensor(distr_gamma(2, 3)$cdf(c(-1, x)), pgamma(c(-1, x), 2, 3))
  expect_tensor(distr_chi2(3)$log_prob(x), dchisq(x, 3, log = TRUE))
  expect_tensor(distr_poisson(c(0, 4))$log_prob(tt(c(0L, 2L))), dpois(c(0, 2), c(0, 4), log = TRUE))
  expect_tensor(distr_bernoulli(0.2)$log_prob(c(TRUE, FALSE)), log(c(0.2, 0.8)))
  expect_tensor(distr_bernoulli(logits = c(-Inf, Inf))$entropy(), c(0, 0))
  expect_tensor(distr_categorical(c(1, 3))$log_prob(tt(c(2, 1))), log(c(0.75, 0.25)))
  expect_tensor(distr_categorical(logits = c(0, -Inf, 0))$perplexity(), 2)
  expect_tensor(distr_categorical(c(0, 0, 1))$sample(2), c(3, 3), "int64")
  expect_identical(distr_normal(0, 1)$sample(4)$shape, c(4L, 1L))
  expect_tensor(distr_normal(tt(0, dtype = "float64"), 0.1)$stddev, 0.1, "float64", tolerance = 0)
})

test_that("a multivariate normal has all three matrices", {
  covariance <- rbind(c(2, 0.5), c(0.5, 1))
  forms <- list(
    covariance_matrix = covariance, precision_matrix = solve(covariance),
    scale_tril = t(chol(covariance))
  )
  for (given in names(forms)) {
    d <- do.call(distr_multivariate_normal, c(list(c(0, 1)), forms[given]))
    for (form in names(forms)) expect_tensor(d[[form]], forms[[form]])
  }
})

test_that("laws of a mixture that share their weights draw independently", {
  local_torch_manual_seed(1)
  d <- distr_mixture_same_family(distr_categorical(c(1, 1)), distr_normal(rbind(0:1, 0:1), 0))
  draws <- as_array(d$sample(2000))
  expect_equal(mean(draws[, 1] == draws[, 2]), 0.5, tolerance = 0.1)
})

test_that("a distribution in a saved module works and follows the module's parameter", {
  net <- nn_module(
    initialize = function() {
      self$loc <- nn_parameter(torch_zeros(2))
      self$prior <- distr_mixture_same_family(distr_categorical(c(1, 1)), distr_normal(self$loc, 1))
    },
    forward = function(x) self$prior$log_prob(x),
    parent_env = globalenv()
  )()
  for (copy in list(torch_load(torch_serialize(net)), unserialize(serialize(net, NULL)))) {
    with_no_grad(copy$loc$add_(3))
    expect_tensor(copy(1), dnorm(1, 3, log = TRUE))
  }
  expect_output(print(net$prior), "<torch_MixtureSameFamily> distribution with batch shape")
})

test_that("a distribution in a deep clone follows the clone's parameters", {
  net <- nn_module(
    initialize = function() {
      self$loc <- nn_parameter(torch_zeros(2))
      self$scales <- nn_parameter(tt(c(9, 1)))
      normal <- distr_normal(self$loc, self$scales[2])
      self$priors <- list(distr_mixture_same_family(distr_categorical(c(1, 1)), normal))
      self$frozen <- distr_laplace(self$loc$detach(), 1)
    },
    forward = function(x) self$priors[[1]]$log_prob(x)
  )()
  copy <- with_no_grad(net$clone(deep = TRUE))
  with_no_grad(for (parameter in copy$parameters) parameter$add_(1))
  expect_tensor(copy(3), dnorm(3, 1, 2, log = TRUE))
  expect_tensor(net(3), dnorm(3, log = TRUE))
  expect_tensor(copy$frozen$mean, c(1, 1))
  expect_false(copy$frozen$mean$requires_grad)
  copy(5)$backward()
  expect_tensor(copy$loc$grad, c(0.5, 0.5))
  expect_tensor(copy$scales$grad, c(0, 1.5))
  expect_true(is_undefined_tensor(net$loc$grad))
})

test_that("bad parameters, values and shapes are named", {
  normal <- distr_normal(c(0, 0), 1)
  weights <- distr_categorical(c(1, 1, 1))
  cases <- alist(
    "`loc`" = distr_normal("a", 1), "`loc`" = distr_normal(tt(1i), 1),
    "`scale`" = distr_normal(0, -1), "`scale`" = distr_normal(0, 0, TRUE),
    "`loc`" = distr_normal(NaN, 1, TRUE), "`validate_args`" = distr_normal(0, 1, NA),
    "do not broadcast" = distr_gamma(1:2, 1:3), "`rate`" = distr_gamma(1, -1),
    "`df`" = distr_chi2(-1), "`rate`" = distr_poisson(NULL), "`probs`" = distr_bernoulli(2),
    "either `probs`" = distr_bernoulli(), "not both" = distr_categorical(1, 1),
    "every category" = distr_categorical(c(0, 0)), "`logits`" = distr_categorical(NULL, numeric()),
    "starts at 1" = weights$log_prob(0), "from 1 to 3" = weights$log_prob(4),
    "whole" = weights$log_prob(tt(1.5)), "whole" = distr_poisson(1, TRUE)$log_prob(0.5),
    "`value`" = distr_gamma(1, 1, TRUE)$log_prob(-1), "`value`" = normal$log_prob(list()),
    "`sample_shape`" = normal$sample(-1), "`sample_shape`" = normal$sample(1e10),
    "`batch_shape`" = normal$expand(3), "no `rsample" = weights$rsample(),
    "`df`" = distr_student_t(-1), "of `scale`, (3)" = distr_student_t(1:2, 0, 1:3),
    "`scale`" = distr_laplace(0, -1), "`scale`" = distr_log_normal(0, -1),
    "`rate`" = distr_exponential(-1), "`high - low`" = distr_uniform(1, 0),
    "`value`" = distr_uniform(0, 1, TRUE)$log_prob(2), "`concentration0`" = distr_beta(1, -1),
    "`concentration`" = distr_dirichlet(numeric()), "`value`" = distr_dirichlet(1:2)$log_prob(1),
    "sum to 1" = distr_dirichlet(1:2, TRUE)$log_prob(c(0.5, 0.6)), "`probs`" = distr_binomial(1, 2),
    "`total_count`" = distr_binomial(1.5, 0.5), "`total_count`" = distr_binomial(Inf, 0.5),
    "`total_count - value`" = distr_binomial(1, 0.5, NULL, TRUE)$log_prob(2),
    "one `total_count`" = distr_binomial(1:2, 0.5)$enumerate_support(),
    "`total_count`" = distr_negative_binomial(-1, 0.5), "either" = distr_negative_binomial(1),
    "exactly one" = distr_multivariate_normal(1:2),
    "to fit `loc`" = distr_multivariate_normal(1:2, diag(3)),
    "positive definite" = distr_multivariate_normal(1:2, matrix(1, 2, 2)),
    "symmetric" = distr_multivariate_normal(1:2, rbind(1:2, 0:1), validate_args = TRUE),
    "lower triangular" = distr_multivariate_normal(1:2, scale_tril = matrix(1, 2, 2)),
    "`value`" = distr_multivariate_normal(1:2, diag(2))$log_prob(1),
    "`mixture_distribution`" = distr_mixture_same_family(normal, normal),
    "must end in 3" = distr_mixture_same_family(weights, normal),
    "whole" = distr_mixture_same_family(weights, distr_poisson(1:3), TRUE)$log_prob(0.5)
  )
  for (i in seq_along(cases)) {
    expect_error(
      eval(cases[[i]]), names(cases)[[i]],
      fixed = TRUE, class = "torch_error", label = deparse1(cases[[i]])
    )
  }
})

test_that("validation leaves NaN alone by default, and everything when it is off", {
  expect_tensor(distr_normal(0, NaN)$stddev, NaN)
  expect_tensor(distr_normal(0, -1, validate_args = FALSE)$log_prob(0), NaN)
})

test_on_gpu("distributions stay on the GPU", {
  others <- list(list(quote(distr_lkj_cholesky(3, b))), list(quote(distr_multinomial(1e6, a))))
  for (case in c(distribution_cases, others)) {
    d <- eval(case[[1]], distribution_inputs("cuda"))
    x <- d$sample(2)
    members <- alist(
      d$mean, d$stddev, d$mode, d$rsample(), d$entropy(), d$cdf(x), d$icdf(0.3),
      d$enumerate_support(), distr_kl_divergence(d, d), d$support$check(x), d$log_prob(as_array(x))
    )
    found <- lapply(members, function(code) {
      tryCatch(eval(code, list(d = d, x = x)), not_implemented_error = function(error) x)
    })
    expect_on(found, "cuda:0")
    on_cpu <- eval(case[[1]], distribution_inputs())$log_prob(x$cpu())
    expect_tensor(d$log_prob(x)$cpu(), as_array(on_cpu))
  }
})
