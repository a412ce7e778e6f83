# Arithmetic and draws that stay right at extreme parameters.

# `fn` of the tensors, computed in float64 where the device has it. Differences of log-gamma values
# lose all of float32's digits at a size of a million.
in_double <- function(fn, ...) {
  tensors <- list(...)
  dtype <- Reduce(torch_promote_types, lapply(tensors, function(x) x$dtype))
  if (tensors[[1L]]$device$type != "mps") tensors <- lapply(tensors, function(x) x$double())
  call_with(fn, tensors)$to(dtype = dtype)
}

# Zero times an infinite value then gives zero.
clamp_finite <- function(x) {
  largest <- torch_finfo(x$dtype)$max
  aten("clamp", x, -largest, largest)
}

sum_last <- function(x, keepdim = FALSE) aten("sum.dim_IntList", x, -1L, keepdim)

sum_rightmost <- function(x, count) {
  if (count == 0L) x else aten("sum.dim_IntList", x, -seq_len(count))
}

all_rightmost <- function(x, count) {
  if (count == 0L) x else aten("all.dim", aten("flatten.using_ints", x, -count), -1L)
}

# `x` with `count` more dimensions of size 1.
with_last_dims <- function(x, count) {
  for (i in seq_len(count)) x <- aten("unsqueeze", x, -1L)
  x
}

euler_gamma <- -digamma(1)

one_minus <- function(x) aten("rsub.Scalar", x, 1)

log_beta <- function(a, b) lgamma(a) + lgamma(b) - lgamma(a + b)

is_negative <- function(x) aten("lt.Scalar", x, 0)

is_zero <- function(x) aten("eq.Scalar", x, 0)

standard_normal <- function(shape, like) aten("normal_", room_for_draws(shape, like))

expand_to <- function(x, shape) {
  if (!tracer$is_on && identical(x$shape, shape)) x else aten("expand", x, shape)
}

holds_anywhere <- function(mask) has_values(mask) && aten("any", all_samples(mask))$item()

standard_uniform <- function(shape, like, from = 0) {
  aten("uniform_", room_for_draws(shape, like), from, 1)
}

# Logs of standard gamma draws. At a shape of 0.001, most draws are too small for their dtype. Near
# 0 the distribution function is x^shape / gamma(shape + 1), so those are drawn again from that.
log_gamma_draws <- function(shape) {
  draws <- aten("_standard_gamma", shape)
  tiny <- torch_finfo(draws$dtype)$tiny
  least <- sqrt(tiny)
  logs <- log(aten("clamp_min", draws, least))
  is_small <- aten("lt.Scalar", draws, least)
  if (!holds_anywhere(is_small)) {
    return(logs)
  }
  shape <- aten("clamp_min", shape, tiny)
  log_uniform <- log1p(-standard_uniform(shape$shape, shape))
  small <- with_no_grad(clamp_finite(log_uniform / shape + log(least)))
  slope <- with_no_grad(digamma(shape + 1) - small)
  # The added term is 0, and carries the derivative of a draw at a fixed quantile.
  small <- small + (log(shape) - without_history(log(shape))) * slope
  aten("where.self", is_small, small, logs)
}

# Draws on the simplex, away from its edges so that their log densities are finite.
dirichlet_draws <- function(concentration) {
  limits <- torch_finfo(concentration$dtype)
  fixed <- without_history(concentration)
  # No gradient takes this way. It stays in the graph so that a second derivative is an error, as
  # that of a gamma draw is, and not a wrong value.
  shapes <- aten("where.self", is_negative(fixed), concentration, fixed)
  draws <- aten("softmax", log_gamma_draws(shapes), -1L)
  draws <- aten("clamp", draws, limits$tiny, 1 - limits$eps / 2)
  if (!may_need_gradient(draws) && !tracer$is_on) {
    return(draws)
  }
  point <- without_history(draws)
  total <- expand_to(sum_last(fixed, TRUE), fixed$shape)
  slopes <- aten("nan_to_num", aten("_dirichlet_grad", point, fixed, total))
  # Each element moves at a fixed quantile of its own law, and the rest make room. The moves are 0.
  moves <- slopes * (concentration - fixed)
  draws + (moves - point * sum_last(moves, TRUE))
}

# exp(x), kept above 0 and below infinity.
bounded_exp <- function(x) {
  limits <- torch_finfo(x$dtype)
  exp(aten("clamp", x, log(limits$tiny), log(limits$max) * (1 - limits$eps)))
}

# libtorch's sampler counts in integers that overflow, of 32 bits on a GPU. Far below that, the law
# is normal.
poisson_draws <- function(rate) {
  is_huge <- aten("gt.Scalar", rate, 1e9)
  if (!holds_anywhere(is_huge)) {
    return(aten("poisson", rate))
  }
  counts <- aten("poisson", aten("masked_fill.Scalar", rate, is_huge, 0))
  spread <- sqrt(clamp_finite(rate)) * standard_normal(rate$shape, rate)
  aten("where.self", is_huge, round(rate + spread), counts)
}

# libtorch's sampler never returns for a count that is NaN or infinite.
binomial_draws <- function(count, probs) {
  is_endless <- !aten("isfinite", count)
  # In torch_vmap(), it also needs a count for each sample's chance.
  if (is_transforming()) count <- count + aten("zeros_like", probs)
  draws <- aten("binomial", aten("masked_fill.Scalar", count, is_endless, 0), probs)
  aten("masked_fill.Scalar", draws, is_endless, NaN)
}
