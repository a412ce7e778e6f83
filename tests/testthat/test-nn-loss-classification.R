test_that("losses over classes match PyTorch, counting from 1", {
  torch_manual_seed(1)
  cases <- alist(
    "F.cross_entropy(x, y - 1, reduction=r)" = nn_cross_entropy_loss(reduction = r)(x, y),
    "F.cross_entropy(x, y - 1, w, ignore_index=0, reduction=r)" =
      nn_cross_entropy_loss(w, 1, r)(x, y),
    "F.cross_entropy(x[1], y[1] - 1, reduction=r)" = nnf_cross_entropy(x[2, ], y[2], reduction = r),
    "F.cross_entropy(x, p, w, reduction=r)" = nn_cross_entropy_loss(w, reduction = r)(x, p),
    "F.nll_loss(x, y - 1, reduction=r)" = nn_nll_loss(reduction = r)(x, y),
    "F.nll_loss(x, y - 1, w, ignore_index=2, reduction=r)" = nn_nll_loss(w, 3, r)(x, y),
    "F.multi_margin_loss(x, y - 1, reduction=r)" = nn_multi_margin_loss(reduction = r)(x, y),
    "F.multi_margin_loss(x, y - 1, 2, 0.5, w, reduction=r)" =
      nn_multi_margin_loss(2, 0.5, w, r)(x, y),
    "F.multilabel_margin_loss(x, (sets - 1).clamp(min=-1), reduction=r)" =
      nn_multilabel_margin_loss(r)(x, sets)
  )
  expect_losses_match(
    cases,
    x = random_leaf(4, 3), y = torch_tensor(c(1L, 3L, 2L, 3L)), w = torch_tensor(c(1, 2, 5)),
    p = nnf_softmax(torch_randn(4, 3), 2)$requires_grad_(),
    sets = torch_tensor(rbind(c(3L, 1L, -1L), c(2L, -1L, 1L), 1:3, c(-1L, -1L, -1L)))
  )
})

test_that("class targets may be images, and -100 is ignored by default", {
  torch_manual_seed(1)
  y <- torch_tensor(array(c(1L, 3L, -100L, 2L), c(2, 2, 4)))
  expect_all_same_derivatives(x = random_leaf(2, 3, 2, 4), y = y, alist(
    "F.cross_entropy(x, (y - 1).clamp(min=-100))" = nnf_cross_entropy(x, y),
    "F.nll_loss(x, (y - 1).clamp(min=-100))" = nnf_nll_loss(x, y)
  ))
  expect_tensor(y, array(c(1L, 3L, -100L, 2L), c(2, 2, 4)))
})

test_that("binary losses match PyTorch", {
  torch_manual_seed(1)
  cases <- alist(
    "F.binary_cross_entropy(x.sigmoid(), y, reduction=r)" =
      nn_bce_loss(reduction = r)(x$sigmoid(), y),
    "F.binary_cross_entropy(x.sigmoid(), y, w, reduction=r)" = nn_bce_loss(w, r)(x$sigmoid(), y),
    "F.binary_cross_entropy_with_logits(x, y, reduction=r)" =
      nn_bce_with_logits_loss(reduction = r)(x, y),
    "F.binary_cross_entropy_with_logits(x, y, w, reduction=r, pos_weight=1 / w)" =
      nn_bce_with_logits_loss(w, r, 1 / w)(x, y),
    "F.soft_margin_loss(x, 2 * y - 1, reduction=r)" = nn_soft_margin_loss(r)(x, 2 * y - 1),
    "F.multilabel_soft_margin_loss(x, y, reduction=r)" =
      nn_multilabel_soft_margin_loss(reduction = r)(x, y),
    "F.multilabel_soft_margin_loss(x, y, w, reduction=r)" =
      nn_multilabel_soft_margin_loss(w, r)(x, y)
  )
  y <- torch_rand(4, 3)$round()
  expect_losses_match(cases, x = random_leaf(4, 3), y = y, w = torch_tensor(c(1, 2, 5)))
})

test_that("binary cross-entropy never repeats elements to make shapes agree", {
  column <- torch_tensor(cbind(c(0.2, 0.6)))
  labels <- torch_tensor(c(0, 1))
  expect_tensor(nnf_binary_cross_entropy(column, labels), -mean(log(c(0.8, 0.6))))
  expect_tensor(nnf_binary_cross_entropy_with_logits(torch_scalar_tensor(0), torch_ones(1)), log(2))
  expect_error(nnf_binary_cross_entropy_with_logits(column, labels), "shape", class = "value_error")
  expect_error(nnf_binary_cross_entropy(torch_ones(2, 3), torch_ones(3, 2)), class = "value_error")
})

test_that("binary cross-entropy names a value that is no probability", {
  half <- torch_full(2, 0.5)
  expect_error(nn_bce_loss()(half - 1, half), "holds -0.5.*with_logits", class = "value_error")
  expect_error(nn_bce_loss()(half * NaN, half), "holds NaN", class = "value_error")
  expect_error(nn_bce_loss()(half, half * 4), "`target` holds 2", class = "value_error")
})

test_that("a bad class is reported as the user wrote it", {
  x <- torch_zeros(2, 3)
  for (loss in c(nnf_cross_entropy, nnf_nll_loss, nnf_multi_margin_loss)) {
    expect_error(loss(x, torch_tensor(c(1L, 4L))), "holds 4.*1 to 3", class = "index_error")
    expect_error(loss(x, torch_tensor(c(1L, -1L))), "holds -1", class = "index_error")
    expect_error(loss(x, torch_tensor(0:1)), "`target`", class = "value_error")
    expect_error(loss(x, torch_tensor(c(1, 2))), "torch_long", class = "type_error")
    expect_error(loss(x, torch_tensor(1:3)), class = "torch_error")
    expect_error(loss(x, c("a", "b")), "`target`", class = "type_error")
  }
  column <- torch_tensor(cbind(1:2))
  expect_error(nnf_cross_entropy(x, column), "`target` must have shape", class = "value_error")
  sets <- torch_tensor(rbind(c(1L, -1L, -1L), c(4L, -1L, -1L)))
  expect_error(nnf_multilabel_margin_loss(x, sets), "holds 4", class = "index_error")
  expect_error(nn_nll_loss(ignore_index = 0), "`ignore_index`", class = "value_error")
  expect_error(nn_multi_margin_loss(p = 3), "`p`", class = "value_error")
  expect_error(nn_multi_margin_loss(weight = x), "`weight`", class = "value_error")
})

test_that("AUM is the integral of the lesser error rate", {
  integral <- function(scores, positive) {
    steps <- sort(unique(scores))
    heights <- vapply(utils::head(steps, -1), function(threshold) {
      min(mean(scores[!positive] > threshold), mean(scores[positive] <= threshold))
    }, 0)
    sum(diff(steps) * heights)
  }
  withr::local_seed(1)
  scores <- stats::rnorm(12)
  positive <- rep(c(TRUE, FALSE, FALSE), 4)
  for (labels in list(positive, positive + 1L, positive + 0, 2 * positive - 1)) {
    expect_tensor(
      nn_aum_loss()(torch_tensor(matrix(round(scores), 3)), torch_tensor(matrix(labels, 3))),
      integral(round(scores), positive)
    )
  }

  x <- torch_tensor(scores, dtype = torch_double(), requires_grad = TRUE)
  nnf_area_under_min_fpr_fnr(x, torch_tensor(positive))$backward()
  nudged <- apply(scores + diag(1e-7, 12), 2, integral, positive)
  expect_tensor(x$grad, (nudged - integral(scores, positive)) / 1e-7)

  halves <- torch_tensor(rep(0:1, each = 7e4))
  expect_tensor(nnf_area_under_min_fpr_fnr(halves$half(), -halves), 1, "float16")
  expect_tensor(nnf_area_under_min_fpr_fnr(x, torch_ones(12)), 0)
  expect_error(nnf_area_under_min_fpr_fnr(x, torch_tensor(1:12)), "two", class = "value_error")
  expect_error(nnf_area_under_min_fpr_fnr(x, torch_ones(3)), "shape", class = "value_error")
})

test_that("label smoothing matches PyTorch, with weights, ignored classes and probabilities", {
  torch_manual_seed(1)
  expect_losses_match(
    x = random_leaf(4, 3, 2), k = tt(cbind(c(1L, 2L, 3L, 3L), c(2L, 2L, 1L, 3L))),
    p = torch_rand(4, 3, 2), w = tt(c(1, 2, 4)), alist(
      "F.cross_entropy(x, k - 1, reduction=r, label_smoothing=0.2)" =
        nnf_cross_entropy(x, k, reduction = r, label_smoothing = 0.2),
      "F.cross_entropy(x, k - 1, ignore_index=1, reduction=r, label_smoothing=1.)" =
        nn_cross_entropy_loss(NULL, 2, r, 1)(x, k),
      "F.cross_entropy(x, k - 1, w, ignore_index=1, reduction=r, label_smoothing=0.2)" =
        nn_cross_entropy_loss(w, 2, r, 0.2)(x, k),
      "F.cross_entropy(x[..., 0], torch.tensor([0, -100, 2, 1]), w, None, -100, None, r, 0.2)" =
        nnf_cross_entropy(x[, , 1], c(1, -100, 3, 2), w, -100, r, 0.2),
      "F.cross_entropy(x[0, :, 0], torch.tensor(1), w, reduction=r, label_smoothing=0.2)" =
        nnf_cross_entropy(x[1, , 1], tt(2L), w, -100, r, 0.2),
      "F.cross_entropy(x, p, w, reduction=r, label_smoothing=0.2)" =
        nn_cross_entropy_loss(w, -100, r, 0.2)(x, p)
    )
  )
  x <- torch_ones(2, 3)
  expect_error(nn_cross_entropy_loss(label_smoothing = 2), "0 to 1", class = "value_error")
  expect_error(nnf_cross_entropy(x, 1:2, label_smoothing = -1), "0 to 1", class = "value_error")
  expect_error(nnf_cross_entropy(x, 3:4, label_smoothing = 0.1), "holds 4", class = "index_error")
})

test_that("the soft margin loss and its gradient do not overflow", {
  scores <- c(-200, -1, 20, 200)
  input <- tt(scores, requires_grad = TRUE)
  losses <- nnf_soft_margin_loss(input, torch_ones(4), "none")
  losses$sum()$backward()
  expect_tensor(losses, -plogis(scores, log.p = TRUE))
  expect_tensor(input$grad, -plogis(-scores))
})

test_that("a class that both the scores and the probabilities rule out adds nothing", {
  input <- tt(rbind(c(2, -Inf, 0)), requires_grad = TRUE)
  loss <- nnf_cross_entropy(input, tt(rbind(c(1, 0, 0))))
  loss$backward()
  expect_tensor(loss, -plogis(2, log.p = TRUE))
  expect_tensor(input$grad, rbind(c(-1, 0, 1) * plogis(-2)))
  expect_tensor(nnf_cross_entropy(input, tt(rbind(c(0.5, 0.5, 0)))), Inf)
})

test_that("one observation takes one class number", {
  scores <- tt(c(2, 0, 0))
  for (target in list(1L, 1, tt(1L))) {
    expect_tensor(nnf_cross_entropy(scores, target), log(exp(2) + 2) - 2)
    expect_tensor(nnf_nll_loss(scores, target), -2)
    expect_tensor(nnf_nll_loss(tt(3), target), -3)
  }
  expect_error(nnf_cross_entropy(scores, 1:2), "one observation", class = "value_error")
})

test_that("a one-hot target of whole numbers is told to become floating", {
  one_hot <- tt(rbind(c(1L, 0L, 0L)))
  for (target in list(one_hot, one_hot$bool())) {
    expect_error(nnf_cross_entropy(torch_ones(1, 3), target), "float\\(\\)", class = "type_error")
  }
})

test_that("a target in another coding is refused", {
  x <- tt(c(0.2, 0.7))
  pairs <- torch_ones(2, 3)
  expect_refusals(
    "value_error",
    nnf_binary_cross_entropy_with_logits(x, tt(c(1, 2))) ~ "holds 2.*0 and 1",
    nn_bce_with_logits_loss(c(1, 3))(x, tt(factor(c("no", "yes")))) ~ "holds 2.*0 and 1",
    nnf_multilabel_soft_margin_loss(x, c(2, 2)) ~ "holds 2.*0 and 1",
    nnf_soft_margin_loss(x, c(0, 1)) ~ "holds 0.*-1 and 1",
    nnf_soft_margin_loss(x, tt(1:2)) ~ "holds 2.*-1 and 1",
    nnf_hinge_embedding_loss(x, tt(c(TRUE, FALSE))) ~ "holds 0.*-1 and 1",
    nnf_cosine_embedding_loss(pairs, pairs, c(0, 1)) ~ "holds 0.*-1 and 1",
    torch_vmap(nnf_soft_margin_loss)(x, tt(c(0, 1))) ~ "holds 0.*-1 and 1"
  )
})

test_that("targets that are rounded past 1, or masked, are not taken for another coding", {
  x <- torch_zeros(2)
  loss <- nnf_binary_cross_entropy_with_logits
  expect_tensor(loss(x, c(1, 1 + 1e-6)), log(2))
  expect_tensor(loss(x, c(1, 2), weight = c(1, 0)), log(2) / 2)
  for (mark in c(NaN, 2, -100)) expect_tensor(loss(x, c(1, mark), reduction = "none")[1], log(2))
  expect_tensor(nnf_soft_margin_loss(x, c(0, 1), "none"), log(c(2, 2)))
  expect_tensor(nnf_soft_margin_loss(x, c(0.9, 1)), log(2))
})

test_that("the check of a target's coding leaves a compiled loss to be replayed", {
  loss <- function(x, y) nnf_binary_cross_entropy_with_logits(x, y) + nnf_soft_margin_loss(x, y)
  expect_replayed(function(compile) {
    compiled <- compile(loss)
    function(round) compiled(torch_randn(2), torch_ones(2))
  })
})
