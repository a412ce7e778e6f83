test_that("named tensors are there exactly when PyTorch has them", {
  expect_identical(has_named_tensors(), pytorch("hasattr(torch.Tensor, 'refine_names')"))
})

test_that("without named tensors, each use of a name says so", {
  skip_if(has_named_tensors(), "This libtorch has named tensors")
  x <- torch_ones(2, 3)
  uses <- alist(
    torch_zeros(2, names = "a"), x$rename("a", "b"), x$rename_(a = "b"), x$align_as(x),
    x$refine_names(c("a", "b")), x$align_to(c("a", "b")), x$sum("a"), torch_std(x, "a"),
    nn_unflatten("a", list(h = 1, w = 3))(x)
  )
  for (use in uses) expect_error(eval(use), "no named tensors", class = "not_implemented_error")
  expect_null(x$names)
  expect_false(x$has_names())
})

test_that("without named tensors, a saved one gives its values and a warning", {
  skip_if(has_named_tensors(), "This libtorch has named tensors")
  record <- c(tensor_record(tt(matrix(1:6, 2))), list(names = c("row", NA)))
  expect_warning(x <- restore_tensor(record, "cpu"), "names of its dimensions \\(row, NA")
  expect_tensor(x, matrix(1:6, 2))
  expect_null(x$names)
})

test_that("a factorization that libtorch has dropped names its successor", {
  skip_if(is.null(dropped_operators()), "This libtorch has cholesky and qr")
  x <- torch_eye(2)
  expect_error(torch_cholesky(x), "linalg_cholesky", class = "not_implemented_error")
  expect_error(x$cholesky(), "linalg_cholesky", class = "not_implemented_error")
  expect_error(torch_qr(x), "linalg_qr", class = "not_implemented_error")
  expect_error(x$qr(), "linalg_qr", class = "not_implemented_error")
})
