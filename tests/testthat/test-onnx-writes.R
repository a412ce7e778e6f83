blocks <- function(n, k) torch_randn(n, k, 4)

test_that("a write through a view reaches its base and its other views", {
  writers <- list(
    function(x) {
      y <- x * 1
      first <- y[, 1]
      y[, , 2:3] <- 7
      y$transpose(2, 3)[, 1]$mul_(2)
      y[, -1, 4] <- x[, 1, 1]
      list(y, first, x)
    },
    function(x) {
      halves <- x$chunk(2, 3)
      halves[[2]]$relu_()$add_(halves[[1]])
      x$view(-1)$narrow(1, 2, 3)$zero_()
      c(x, halves)
    },
    function(x) {
      same <- nnf_dropout(x$detach(), training = FALSE)$to(dtype = torch_float())
      kept <- x$clone()
      same$sigmoid_()
      list(x, kept)
    },
    function(x) {
      result <- torch_zeros(nrow(x), 4)
      for (i in 1:4) result[, i] <- x[, 1, i] + result$sum(2)
      result
    },
    function(x) {
      weights <- torch_ones(4)
      before <- x * weights
      weights[2] <- 0
      after <- x * weights
      weights[3] <- x$sum()
      list(before, after, weights)
    },
    function(x) {
      y <- x + 1
      turned <- y$view(y$shape)$transpose_(1, 3)$unsqueeze_(1)
      turned[, 2] <- 0
      list(y, turned)
    },
    function(x) {
      Map(function(piece, by) piece$mul_(by), x$unbind(3), 1:4)
      torch_broadcast_tensors(list(x[, 1], x[, 2]))[[2]]$neg_()
      x$flatten()[1]$fill_(9)
      x
    },
    function(x) {
      counts <- (x > 0)$to(dtype = torch_int())
      counts[x > 1] <- 5L
      counts$add_(counts$to(dtype = torch_long()))
    }
  )
  for (writer in writers) {
    expect_onnx_agrees(writer, blocks, free = c(length = 2))
  }
})

test_that("the example is not changed", {
  x <- torch_ones(2, 3)
  onnx_file(function(x) x$mul_(2), x)
  expect_tensor(x, matrix(1, 2, 3))
})

test_that("a write that reaches another tensor only at some sizes is refused", {
  reshapers <- list(function(x) x$transpose(2, 3)$contiguous(), function(x) x[, 1:6]$flatten())
  for (reshaper in reshapers) {
    both <- function(x) list(reshaper(x)$relu_(), x)
    expect_error(
      onnx_file(both, blocks(2, 6), free = c(length = 2)), "only at some sizes",
      class = "torch_onnx_error"
    )
    expect_onnx_agrees(both, blocks, batch_dim = NULL, sizes = list(c(2, 6), c(2, 6)))
    expect_onnx_agrees(
      function(x) reshaper(x * 2)$relu_() * nrow(x), blocks,
      free = c(length = 2), sizes = list(c(1, 6), c(3, 8))
    )
  }
})
