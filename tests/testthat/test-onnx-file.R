test_that("numbers are written as protobuf's varints", {
  expect_identical(varint_bytes(c(0, 1, 150)), as.raw(c(0, 1, 0x96, 1)))
  expect_identical(varint_bytes(2^35), as.raw(c(rep(0x80, 5), 1)))
  expect_identical(varint_bytes(-2), as.raw(c(0xfe, rep(0xff, 8), 1)))
})

test_that("external data runs, and takes the place of an earlier export's", {
  folder <- withr::local_tempdir()
  path <- file.path(folder, "my model.onnx")
  other <- onnx_export(
    nn_linear(32, 32), torch_ones(1, 32), file.path(folder, "model.onnx"), external_data = TRUE
  )
  x <- torch_randn(3, 513)
  for (i in 1:2) {
    model <- nn_sequential(nn_linear(513, 3), nn_linear(3, 600), nn_linear(600, 600))
    files <- onnx_export(model, x, path, external_data = TRUE)
    expect_setequal(dir(folder, all.files = TRUE, no.. = TRUE), basename(c(files, other)))
    expect_lt(file.size(path), 2000)
    expect_null(onnx_differences(path, model, list(list(x))))
  }
  expect_identical(onnx_export(model, x, path), path)
  expect_setequal(dir(folder), basename(c(path, other)))
})

test_that("external data lies beside the real file, and is as private", {
  skip_on_os("windows")
  real <- onnx_file(nn_relu(), torch_ones(1))
  Sys.chmod(real, "600")
  link <- withr::local_tempfile()
  file.symlink(real, link)
  model <- nn_linear(32, 32)
  data <- onnx_export(model, torch_ones(1, 32), link, external_data = TRUE)[[2]]
  expect_identical(format(file.mode(data)), "600")
  expect_null(onnx_differences(real, model, list(list(torch_randn(2, 32)))))
})

test_that("weights that pass the limit of one file go to external data", {
  namespace <- asNamespace("torch")
  limit <- largest_onnx_file
  unlockBinding("largest_onnx_file", namespace)
  withr::defer(assign("largest_onnx_file", limit, namespace))
  namespace$largest_onnx_file <- 4000

  path <- file.path(withr::local_tempdir(), "model.onnx")
  model <- nn_linear(32, 32)
  x <- torch_randn(2, 32)
  files <- onnx_export(model, x, path)
  expect_length(files, 2L)
  expect_error(onnx_export(model, x, path, external_data = FALSE), "2 GiB", class = "value_error")

  # This fails after its data has been written.
  namespace$largest_onnx_file <- 10
  expect_error(onnx_export(nn_linear(32, 32), x, path), class = "value_error")
  expect_setequal(dir(dirname(path), all.files = TRUE, no.. = TRUE), basename(files))
  expect_null(onnx_differences(path, model, list(list(x))))
})

test_that("weights are written in row-major order, whatever their layout", {
  model <- nn_sequential(nn_conv2d(2, 3, 2), nn_flatten(), nn_linear(12, 2))
  model[[1]]$weight <- nn_parameter(torch_randn(3, 2, 2, 2)$permute(c(1, 4, 2, 3)))
  model[[3]]$weight <- nn_parameter(torch_randn(12, 2)$t())
  expect_onnx_agrees(model, function(n, k) torch_randn(n, 2, 3, 3))
})
