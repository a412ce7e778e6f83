# The functions that the other files reach only through their layers.

expect_like_functional <- function(name, arguments, ...) {
  call <- str2lang(sprintf("%s(%s)", name, arguments))
  python <- sprintf("%s(%s)", sub("nnf_", "F.", name), gsub("TRUE", "True", arguments))
  expect_same_computation(NULL, "nn.Identity()", call, python, list(...), environment())
}

test_that("pooling functions give PyTorch's values and gradients", {
  for (dims in 1:3) {
    x <- layer_input(2, 3, rep(5, dims))
    for (stem in c("nnf_adaptive_avg_pool", "nnf_adaptive_max_pool")) {
      expect_like_functional(paste0(stem, dims, "d"), "x, 3", x = x)
    }
    if (dims > 1L) {
      expect_like_functional(
        paste0("nnf_fractional_max_pool", dims, "d"), "x, 2, output_size = 3", x = x
      )
    }
  }
})

test_that("other functions give PyTorch's values and gradients", {
  cases <- c(
    nnf_celu_ = "x * 1, 2", nnf_elu_ = "x * 1, 2", nnf_hardtanh_ = "x * 1, -0.5, 0.2",
    nnf_relu_ = "x * 1", nnf_selu_ = "x * 1", nnf_rrelu_ = "x * 1, 0.1, 0.4, TRUE",
    nnf_threshold_ = "x * 1, 0.1, 7", nnf_threshold = "x, 0.1, 7",
    nnf_dropout2d = "image, 0.4", nnf_dropout3d = "volume, 0.4",
    nnf_cosine_embedding_loss = "x, y, signs, margin = 0.1"
  )
  for (name in names(cases)) {
    expect_like_functional(
      name, cases[[name]],
      x = layer_input(3, 4), y = layer_input(3, 4, seed = 2), signs = tt(c(1, -1, -1)),
      image = layer_input(2, 4, 2, 2), volume = layer_input(2, 4, 2, 2, 2)
    )
  }
})
