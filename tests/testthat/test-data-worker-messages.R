through_message <- function(value) {
  folder <- withr::local_tempdir()
  write_message(value, folder, "m")
  take_message(file.path(folder, "m"))
}

test_that("dense tensors of every dtype and shape come through a message", {
  dtypes <- c(
    "bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64",
    "complex64", "complex128"
  )
  sent <- lapply(dtypes, function(dtype) torch_arange(0, 5)$view(2:3)$to(dtype = dtype)$t())
  sent <- c(sent, torch_scalar_tensor(2), torch_empty(0, 3), torch_ones(1)$expand(4))
  received <- through_message(sent)
  for (i in seq_along(sent)) {
    expect_true(.Call(ffi_tensor_is_plain, received[[i]]))
    expect_true(received[[i]]$dtype == sent[[i]]$dtype && torch_equal(received[[i]], sent[[i]]))
  }
})

test_that("ties, attributes, other layouts and R values are kept", {
  x <- torch_ones(2)
  received <- through_message(list(
    x, as.environment(list(x = x)), nn_parameter(torch_ones(1)), torch_eye(2)$to_sparse(),
    structure(torch_ones(1), label = "a"), x$grad, torch_ones(1, requires_grad = TRUE),
    unserialize(serialize(x, NULL)), iris
  ))
  expect_identical(received[[1L]], received[[2L]]$x)
  expect_true(is_nn_parameter(received[[3L]]) && received[[3L]]$requires_grad)
  expect_true(received[[4L]]$is_sparse())
  expect_tensor(received[[4L]]$to_dense(), diag(2))
  expect_identical(attr(received[[5L]], "label"), "a")
  expect_true(is_undefined_tensor(received[[6L]]))
  expect_true(received[[7L]]$requires_grad)
  expect_tensor(received[[8L]], c(1, 1))
  expect_identical(received[[9L]], iris)
})

test_that("a message goes to the last folder that takes it", {
  folders <- c(withr::local_tempdir(), withr::local_tempdir(), tempfile())
  expect_identical(write_message(1, folders, "m"), 2L)
  expect_error(write_message(1, folders[[3L]], "m"), "TMPDIR", class = "torch_worker_error")
})

test_that("a message that is cut short is an error", {
  path <- withr::local_tempfile()
  write_message(torch_ones(100), dirname(path), basename(path))
  bytes <- readBin(path, "raw", 1e4)
  for (size in c(0L, 4L, 20L, 70L, length(bytes) - 1L)) {
    writeBin(bytes[seq_len(size)], path)
    expect_error(read_message(path), class = "runtime_error")
  }
})
