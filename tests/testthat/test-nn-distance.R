test_that("distances match PyTorch", {
  torch_manual_seed(1)
  expect_all_same_derivatives(a = random_leaf(4, 3), b = random_leaf(4, 3), alist(
    "F.pairwise_distance(a, b)" = nnf_pairwise_distance(a, b),
    "F.pairwise_distance(a, b, 3., 0.1, True)" = nn_pairwise_distance(3, 0.1, TRUE)(a, b),
    "F.cosine_similarity(a, b)" = nnf_cosine_similarity(a, b),
    "F.cosine_similarity(a, b, 0, 2.)" = nnf_cosine_similarity(a, b, 1, 2),
    "nn.CosineSimilarity()(a, b)" = nn_cosine_similarity()(a, b),
    "nn.CosineSimilarity(0, 2.)(a, b)" = nn_cosine_similarity(1, 2)(a, b),
    "F.pdist(a, 1.)" = nnf_pdist(a, 1)
  ))
})

test_that("nnf_pdist() orders pairs as dist() does", {
  points <- as.matrix(iris[1:5, 1:4])
  expect_tensor(nnf_pdist(torch_tensor(points)), as.vector(stats::dist(points)))
})

test_that("bad input to distances is named", {
  x <- torch_ones(2, 2)
  expect_error(nnf_cosine_similarity(x, x, dim = 0), "`dim`", class = "value_error")
  expect_error(nnf_pairwise_distance(x, "a"), "`x2`", class = "type_error")
  expect_error(nn_pairwise_distance("max"), "`p`", class = "type_error")
})
