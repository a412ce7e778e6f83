test_that("positions outside a sparse tensor are refused", {
  build <- function(positions, ...) torch_sparse_coo_tensor(positions, c(1, 2), ...)
  expect_error(
    build(rbind(1:2, c(1L, 4L)), size = c(2, 3)), "position 4 for dimension 2",
    class = "index_error"
  )
  expect_error(build(rbind(0:1)), "at least 1", class = "index_error")
  expect_error(build(rbind(c(-1L, 1L)), size = 3), "at least 1", class = "index_error")
  expect_error(build(rbind(c(1.5, 2))), "whole numbers", class = "value_error")
  expect_error(build(rbind(c(NA, 2))), "whole numbers", class = "value_error")
  expect_error(build(1:2), "matrix", class = "value_error")
  expect_error(build(rbind(1:3)), class = "torch_error")
})

test_that("a sparse tensor can be empty, and can record gradients", {
  empty <- torch_sparse_coo_tensor(matrix(0L, 2, 0), double(), c(2, 2))
  expect_tensor(empty$to_dense(), matrix(0, 2, 2))
  x <- torch_sparse_coo_tensor(rbind(c(1L, 3L)), c(2, 5), requires_grad = TRUE)
  (x$to_dense()^2)$sum()$backward()
  expect_tensor(x$grad$to_dense(), c(4, 0, 10))
})

test_that("a quantized tensor knows its scheme", {
  x <- torch_quantize_per_tensor(torch_ones(2), 0.5, 0, torch_qint8())
  expect_identical(capture.output(x$qscheme()), capture.output(torch_per_tensor_affine()))
})

test_that("compressed indices are checked, and kept apart from the caller's", {
  build <- function(...) suppressWarnings(torch_sparse_csr_tensor(..., size = c(2, 2)))
  expect_error(build(c(0, 1, 9), 0:1, c(5, 7)), "crow_indices", class = "torch_error")
  expect_error(build(0:2, c(0, 2), c(5, 7)), "col_indices", class = "torch_error")
  expect_error(build(0:2, c(0, 0.5), c(5, 7)), "col_indices", class = "torch_error")
  columns <- tt(0:1)
  x <- build(0:2, columns, c(5, 7))
  columns$add_(100L)
  expect_tensor(x$to_dense(), diag(c(5, 7)))
})

test_that("no compressed tensor is made with unset indices", {
  x <- suppressWarnings(torch_eye(2)$to_sparse_csc())
  layout <- tensor_fact(x, "layout")
  calls <- alist(
    x$new_ones(c(3, 4)), x$new_empty(c(3, 4)), x$new_full(c(3, 4), 1),
    torch_empty(3, 4, layout = layout), torch_ones(3, 4, layout = layout),
    torch_rand(3, 4, layout = layout), torch_ones_like(torch_eye(2), layout = layout)
  )
  for (call in calls) expect_error(eval(call), "can only be zeros", class = "value_error")
  expect_tensor(x$new_zeros(c(3, 4))$to_dense(), matrix(0, 3, 4))
  expect_tensor(torch_zeros_like(x)$to_dense(), matrix(0, 2, 2))
})
