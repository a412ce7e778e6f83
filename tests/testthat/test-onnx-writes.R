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

test_that("a view that a size of 1 allows by chance is not taken for one at all sizes", {
  fn <- function(x) {
    x$transpose(1, 2)$contiguous()$add_(1)
    x
  }
  expect_error(onnx_file(fn, blocks(1, 3)), "is over 1", class = "torch_onnx_error")
  expect_onnx_agrees(fn, blocks, sizes = list(2:3, 4:3))
})
