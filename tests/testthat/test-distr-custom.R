# The exponential distribution, written anew.
waiting_time <- distr_exponential_family(
  "Waiting",
  arg_constraints = list(rate = distr_constraint_positive()),
  support = distr_constraint_nonnegative(),
  initialize = function(rate, validate_args = NULL) {
    self$rate <- rate
    super$initialize(validate_args = validate_args)
  },
  rsample = function(sample_shape = NULL) {
    self$rate$new_empty(self$extended_shape(sample_shape))$exponential_() / self$rate
  },
  log_prob = function(value) self$on_support(value, function(x) log(self$rate) - self$rate * x),
  variance = function() self$rate^-2,
  natural_params = function() list(-self$rate),
  log_normalizer = function(eta) -log(-eta),
  mean_carrier_measure = function() 0,
  parent_env = globalenv()
)

test_that("a family of one's own gets shapes, checks and saving, and is a part of others", {
  d <- waiting_time(c(1, 2))
  for (each in list(d, torch_load(torch_serialize(d)), unserialize(serialize(d, NULL)))) {
    expect_tensor(each$log_prob(cbind(c(-1, 3))), outer(c(-1, 3), 1:2, dexp, log = TRUE))
  }
  expect_tensor(d$expand(c(3, 2))$stddev, rbind(1 / 1:2, 1 / 1:2, 1 / 1:2))
  expect_identical(d$expand(c(3, 2))$sample(4)$shape, 4:2)
  expect_true(d$has_rsample)
  mixture <- distr_mixture_same_family(distr_categorical(c(1, 3)), d)
  expect_tensor(mixture$log_prob(1), log(dexp(1) / 4 + dexp(1, 2) * 3 / 4))
  expect_tensor(waiting_time(-1, validate_args = FALSE)$variance, 1)
  expect_output(print(waiting_time), "<Waiting> distribution generator")
  expect_refusals(
    "torch_error",
    waiting_time(-1) ~ "`rate` must hold numbers within greater_than", waiting_time("a") ~ "`rate`",
    waiting_time(1, TRUE)$log_prob(-1) ~ "`value`", d$mean ~ "no `mean`",
    distr_distribution("Lazy", initialize = function() NULL)()$batch_shape ~ "super\\$initialize",
    distr_distribution("Odd", arg_constraints = list(a = 1))() ~ "arg_constraints\\$a",
    distr_distribution("Odd", inherit = nn_linear) ~ "`inherit`"
  )
})

test_that("a parameter may be called `mean`, hold vectors, and be part of a compiled function", {
  spherical <- distr_distribution(
    "Spherical",
    initialize = function(mean, variance) {
      self$arg_constraints <- list(
        mean = distr_constraint_real_vector(), variance = distr_constraint_positive()
      )
      self$mean <- mean
      self$variance <- variance
      super$initialize(event_shape = 2)
    },
    log_prob = function(value) {
      ((value - self$mean)^2)$sum(-1) / self$variance / -2 - log(self$variance * 2 * pi)
    }
  )
  d <- spherical(1:2, c(1, 4, 9))
  expect_tensor(d$stddev, 1:3)
  expect_identical(d$expand(c(5, 3))$mean$shape, c(5L, 3L, 2L))
  expect_identical(d$batch_shape, 3L)
  f <- torch_compile(function(x) spherical(x, 4)$log_prob(x * 2))
  for (i in 1:3) expect_tensor(f(tt(c(i, 1))), sum(dnorm(c(i, 1), 0, 2, log = TRUE)))
  expect_gt(replay_count(f), 0)
})

test_that("an exponential family gets its entropy and divergence, with gradients", {
  rate <- tt(c(0.5, 2), requires_grad = TRUE)
  other <- tt(3, requires_grad = TRUE)
  entropy <- waiting_time(rate)$entropy()
  expect_tensor(entropy, 1 - log(c(0.5, 2)))
  expect_tensor(autograd_grad(entropy$sum(), rate)[[1]], -1 / c(0.5, 2))
  kl <- distr_kl_divergence(waiting_time(rate), waiting_time(other))
  expect_tensor(kl, 3 / c(0.5, 2) - 1 - log(3 / c(0.5, 2)))
  gradients <- autograd_grad(kl$sum(), list(rate, other))
  expect_tensor(gradients[[1]], 1 / c(0.5, 2) - 3 / c(0.5, 2)^2)
  expect_tensor(gradients[[2]], 2 + 0.5 - 2 / 3)
  expect_false(with_no_grad(waiting_time(rate)$entropy())$requires_grad)
})

test_that("a family extends a built-in one, and the nearest divergence is used", {
  logit_normal <- distr_distribution(
    "LogitNormal",
    inherit = distr_transformed_distribution,
    initialize = function(loc) super$initialize(distr_normal(loc, 1), distr_sigmoid_transform())
  )
  expect_tensor(logit_normal(0)$cdf(0.7), pnorm(qlogis(0.7)))
  expect_tensor(distr_kl_divergence(logit_normal(0), logit_normal(2)), 2)

  named <- distr_distribution("Named", inherit = distr_normal, median = function() self$loc)
  expect_tensor(distr_kl_divergence(named(0, 1), distr_normal(2, 1)), 2)
  expect_null(distr_register_kl(named, distr_normal, function(p, q) q$loc * 5))
  expect_tensor(distr_kl_divergence(named(c(0, 0), 1), distr_normal(2, 1)), c(10, 10))
  expect_tensor(distr_kl_divergence(distr_normal(0, 1), named(2, 1)), 2)
  expect_type(distr_register_kl(named, distr_normal, NULL), "closure")
  expect_tensor(distr_kl_divergence(named(0, 1), distr_normal(2, 1)), 2)
  expect_error(distr_register_kl(distr_normal(0, 1), named, NULL), "`type_p`", class = "type_error")
})

test_that("an exponential family's entropy works inside transforms", {
  entropy <- function(rate) waiting_time(rate)$entropy()
  rate <- tt(c(2, 4))
  expect_tensor(torch_vmap(entropy)(rate), 1 - log(c(2, 4)))
  expect_tensor(torch_vmap(torch_grad(entropy))(rate), -1 / c(2, 4))
  expect_tensor(torch_jacfwd(entropy)(rate), diag(-1 / c(2, 4)))
})
