test_that("regression losses match PyTorch", {
  torch_manual_seed(1)
  expect_losses_match(x = random_leaf(4, 3), y = (4 * torch_rand(4, 3))$requires_grad_(), alist(
    "F.mse_loss(x, y, reduction=r)" = nn_mse_loss(r)(x, y),
    "F.l1_loss(x, y, reduction=r)" = nn_l1_loss(r)(x, y),
    "F.smooth_l1_loss(x, y, reduction=r)" = nn_smooth_l1_loss(r)(x, y),
    "F.smooth_l1_loss(x, y, reduction=r, beta=2.5)" = nn_smooth_l1_loss(r, 2.5)(x, y),
    "F.smooth_l1_loss(x, x.detach(), reduction=r, beta=0.) + F.l1_loss(x, y, reduction=r)" =
      nnf_smooth_l1_loss(x, x$detach(), r, 0) + nnf_l1_loss(x, y, r),
    "F.huber_loss(x, y, r, 2.5)" = nn_huber_loss(r, 2.5)(x, y),
    "F.huber_loss(x, y, r, weight=y * 2)" = nnf_huber_loss(x, y, r, weight = y * 2),
    "F.mse_loss(x, y, reduction=r, weight=y * 2)" = nnf_mse_loss(x, y, r, y * 2),
    "F.l1_loss(x, y, reduction=r, weight=y * 2)" = nnf_l1_loss(x, y, r, y * 2),
    "F.poisson_nll_loss(x, y, reduction=r)" = nn_poisson_nll_loss(reduction = r)(x, y),
    "F.poisson_nll_loss(x.exp(), y, False, True, eps=0.1, reduction=r)" =
      nn_poisson_nll_loss(FALSE, TRUE, 0.1, r)(x$exp(), y)
  ))
})

test_that("the Gaussian loss matches PyTorch, also for variances below `eps`", {
  torch_manual_seed(1)
  expect_losses_match(
    x = random_leaf(3, 3), y = random_leaf(3, 3), v = torch_rand(3, 3)$requires_grad_(),
    reductions = c("mean", "none"), alist(
      "F.gaussian_nll_loss(x, y, v, True, 0.5, r)" = nn_gaussian_nll_loss(TRUE, 0.5, r)(x, y, v),
      "F.gaussian_nll_loss(x, y, v[0], reduction=r)" =
        nnf_gaussian_nll_loss(x, y, v[1], reduction = r),
      "F.gaussian_nll_loss(x, y, v[:, :1], reduction=r)" =
        nnf_gaussian_nll_loss(x, y, v[, 1:1], reduction = r)
    )
  )
  expect_tensor(
    nnf_gaussian_nll_loss(c(0, 1), c(2, 2), 4, full = TRUE, reduction = "none"),
    -dnorm(2, 0:1, 2, log = TRUE)
  )
  expect_tensor(nnf_gaussian_nll_loss(0, 0, 0), log(1e-6) / 2)
  expect_true(is.nan(nnf_gaussian_nll_loss(0, 0, NaN)$item()))
})

test_that("bad settings, weights and variances are named", {
  x <- torch_ones(2, 3)
  expect_refusals(
    "value_error",
    nn_smooth_l1_loss(beta = -1) ~ "`beta`",
    nnf_huber_loss(x, x, delta = 0) ~ "`delta`",
    nnf_mse_loss(x, x, weight = torch_ones(3)) ~ "`weight` must have shape \\(2, 3\\)",
    nnf_gaussian_nll_loss(x, x, torch_ones(3)) ~ "`var` must have shape .*, not \\(3\\)",
    nnf_gaussian_nll_loss(x, x, x * -1e-3) ~ "`var` holds a negative",
    nnf_gaussian_nll_loss(x, x, c(NaN, -Inf)) ~ "`var` holds a negative"
  )
})

test_that("the KL divergence matches PyTorch, and warns of the plain mean", {
  torch_manual_seed(1)
  x <- random_leaf(4, 3)
  y <- nnf_softmax(torch_randn(4, 3), 2)
  expect_losses_match(
    alist(
      "F.kl_div(x, y, reduction=r)" = nn_kl_div_loss(r)(x, y),
      "F.kl_div(x, y.log(), reduction=r, log_target=True)" = nn_kl_div_loss(r, TRUE)(x, y$log())
    ),
    x = x, y = y, reductions = c("batchmean", "sum", "none")
  )
  expect_warning(loss <- nnf_kl_div(x, y), "batchmean", class = "reduction_warning")
  expect_matches_pytorch(loss, "F.kl_div(x, y)", x = x, y = y)
})

test_that("a column against a vector warns, in every elementwise loss", {
  losses <- c(
    nnf_mse_loss, nnf_l1_loss, nnf_smooth_l1_loss, nnf_poisson_nll_loss, nnf_kl_div,
    nnf_soft_margin_loss, nnf_multilabel_soft_margin_loss, nnf_hinge_embedding_loss, nnf_huber_loss
  )
  for (loss in losses) {
    expect_warning(
      loss(torch_ones(3, 1), torch_ones(3), reduction = "sum"),
      "`input` has shape (3, 1) and `target` has (3)",
      fixed = TRUE, class = "broadcast_warning"
    )
    expect_silent(loss(torch_ones(1, 1), torch_ones(1), reduction = "sum"))
    expect_error(loss(torch_ones(3), torch_ones(2)), "same shape", class = "value_error")
    expect_error(loss(torch_ones(3), list(1, 2, 3)), "`target`", class = "type_error")
  }
})

test_that("one shared target warns only where it does in PyTorch", {
  expect_warning(nnf_mse_loss(torch_ones(2, 3), torch_ones(3)), class = "broadcast_warning")
  expect_silent(nnf_kl_div(torch_ones(2, 3), torch_ones(3), "sum"))
})

test_that("a broadcast loss has PyTorch's value and gradient", {
  torch_manual_seed(1)
  expect_all_same_derivatives(x = random_leaf(3, 1), y = random_leaf(3), alist(
    "F.mse_loss(x, y)" = suppressWarnings(nnf_mse_loss(x, y)),
    "F.l1_loss(x, y)" = suppressWarnings(nnf_l1_loss(x, y)),
    "F.smooth_l1_loss(x, y)" = suppressWarnings(nnf_smooth_l1_loss(x, y))
  ))
})

test_that("a target may have another dtype than the input", {
  p <- c(0.2, 0.7)
  y <- 0:1
  # Each loss, with its sum and its gradient.
  cases <- list(
    list(nnf_mse_loss, sum((p - y)^2), 2 * (p - y)),
    list(nnf_l1_loss, sum(abs(p - y)), sign(p - y)),
    list(nnf_huber_loss, sum((p - y)^2) / 2, p - y),
    list(nnf_kl_div, -p[[2]], -y),
    list(function(...) nnf_gaussian_nll_loss(..., var = 1), sum((p - y)^2) / 2, p - y),
    list(nnf_binary_cross_entropy, -sum(dbinom(y, 1, p, TRUE)), (p - y) / (p * (1 - p))),
    list(nnf_binary_cross_entropy_with_logits, -sum(dbinom(y, 1, plogis(p), TRUE)), plogis(p) - y),
    list(nnf_multilabel_soft_margin_loss, -mean(dbinom(y, 1, plogis(p), TRUE)), (plogis(p) - y) / 2)
  )
  for (case in cases) {
    for (dtype in c("int64", "bool", "float64")) {
      input <- tt(p, requires_grad = TRUE)
      loss <- case[[1]](input, tt(y)$to(dtype = dtype), reduction = "sum")
      loss$backward()
      expect_tensor(torch_cat(list(loss$view(1), input$grad)), c(case[[2]], case[[3]]))
    }
  }
  expect_tensor(nnf_l1_loss(tt(256, dtype = "bfloat16"), tt(257L)), 1)
})

test_that("an outcome that the target rules out adds nothing to the KL divergence", {
  for (log_target in c(FALSE, TRUE)) {
    as_target <- function(p) tt(if (log_target) log(p) else p)
    input <- tt(c(-Inf, -1, -2), requires_grad = TRUE)
    loss <- nnf_kl_div(input, as_target(c(0, 0, 1)), "sum", log_target)
    loss$backward()
    expect_tensor(loss, 2)
    expect_tensor(input$grad, c(0, 0, -1))
    expect_tensor(nnf_kl_div(input, as_target(c(0.5, 0, 0.5)), "sum", log_target), Inf)
  }
})
