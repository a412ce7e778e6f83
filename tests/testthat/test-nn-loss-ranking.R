test_that("ranking and embedding losses match PyTorch", {
  torch_manual_seed(1)
  cases <- alist(
    "F.margin_ranking_loss(a[:, 0], b[:, 0], y, 0.5, reduction=r)" =
      nn_margin_ranking_loss(0.5, r)(a[, 1], b[, 1], y),
    "F.hinge_embedding_loss(a[:, 0], y, 0.5, reduction=r)" =
      nn_hinge_embedding_loss(0.5, r)(a[, 1], y),
    "F.cosine_embedding_loss(a, b, y, -0.3, reduction=r)" =
      nn_cosine_embedding_loss(-0.3, r)(a, b, y),
    "F.triplet_margin_loss(a, b, n, reduction=r)" = nn_triplet_margin_loss(reduction = r)(a, b, n),
    "F.triplet_margin_loss(a, b, n, 2., 3., 0.1, True, reduction=r)" =
      nn_triplet_margin_loss(2, 3, 0.1, TRUE, r)(a, b, n),
    "F.triplet_margin_with_distance_loss(a, b, n, reduction=r)" =
      nn_triplet_margin_with_distance_loss(reduction = r)(a, b, n),
    "nn.TripletMarginLoss(2., 1., swap=True, reduction=r)(a, b, n)" =
      nn_triplet_margin_with_distance_loss(nn_pairwise_distance(1), 2, TRUE, r)(a, b, n),
    "F.triplet_margin_with_distance_loss(a, b, n, distance_function=torch.mul, reduction=r)" =
      nn_triplet_margin_with_distance_loss(function(u, v) u * v, reduction = r)(a, b, n)
  )
  expect_losses_match(
    cases,
    a = random_leaf(6, 3), b = random_leaf(6, 3), n = random_leaf(6, 3),
    y = torch_tensor(c(1, -1, -1, 1, -1, 1))
  )
})

test_that("bad input to ranking losses is named", {
  x <- torch_ones(3, 1)
  y <- torch_ones(3)
  expect_error(nnf_margin_ranking_loss(x, x, y), "`target` has shape", class = "value_error")
  for (loss in c(nnf_triplet_margin_loss, nnf_triplet_margin_with_distance_loss)) {
    expect_error(loss(x, x, y), "`negative` has shape", class = "value_error")
    expect_error(loss(x, NULL, x), "`positive`", class = "type_error")
    expect_error(loss(x, x, x, margin = 0), "`margin`", class = "value_error")
  }
  expect_error(nn_triplet_margin_loss(-1), "`margin`", class = "value_error")
  expect_error(nn_triplet_margin_with_distance_loss(2), "`distance_function`", class = "type_error")
})
