test_that("R's types have their dtypes and come back", {
  cases <- list(
    float32 = c(0.5, -Inf, NaN), int64 = c(1L, -5L), bool = c(TRUE, FALSE),
    uint8 = as.raw(c(0, 255)), complex64 = c(1 + 2i, -3i)
  )
  for (dtype in names(cases)) {
    x <- tt(cases[[dtype]])
    expect_identical(dtype_name(x$dtype), dtype)
    expect_identical(as_array(x), cases[[dtype]])
  }
  expect_identical(as_array(tt(factor(c("b", "a")))), 2:1)
  expect_identical(tt(NULL)$shape, 0L)
  expect_identical(tt(1)$shape, 1L)
  expect_identical(torch_scalar_tensor(1)$shape, integer())
})

test_that("every dtype holds small numbers, and has PyTorch's bytes", {
  dtypes <- setdiff(names(dtype_labels), c("quint8", "qint8", "qint32"))
  for (dtype in dtypes) {
    x <- suppressWarnings(tt(rbind(c(1, 0, 1), c(1, 1, 0)), dtype = dtype))
    expect_equal(Re(as.complex(x)), c(1, 1, 0, 1, 1, 0), label = dtype)
    bytes <- pytorch(
      "torch.tensor([1., 0, 1, 1, 1, 0]).to(getattr(torch, dtype)).view(torch.uint8).tolist()",
      dtype = dtype
    )
    expect_equal(as.integer(buffer_from_torch_tensor(x)), bytes, label = dtype)
    expect_identical(as_array(torch_tensor_from_buffer(as.raw(bytes), c(2, 3), dtype)), as_array(x))
  }
})

test_that("arrays keep each element in its place", {
  withr::local_seed(1)
  for (i in 1:30) {
    dim <- sample(0:4, sample(2:5, 1), replace = TRUE, prob = c(1, 3, 5, 5, 5))
    values <- array(stats::rnorm(prod(dim)), dim)
    x <- tt(values, dtype = "float64")
    expect_true(x$is_contiguous())
    expect_identical(as_array(x), values)
    order <- sample(length(dim))
    expect_identical(as_array(x$permute(order)), aperm(values, order))
  }
  expect_matches_pytorch(tt(matrix(1:6, 2)), "torch.tensor([[1, 3, 5], [2, 4, 6]])")
})

test_that("a tensor is a copy", {
  values <- c(1, 2)
  x <- tt(values, dtype = "float64", requires_grad = TRUE)
  y <- tt(x)
  y$add_(1)
  expect_identical(list(values, as_array(x), y$requires_grad), list(c(1, 2), c(1, 2), FALSE))
})

test_that("int64 comes back exact", {
  expect_identical(as_array(tt(bit64::as.integer64("5000000000"))), 5e9)
  expect_identical(as_array(tt(-2^31, dtype = "int32")), -2^31)
  huge <- bit64::as.integer64(c("9007199254740993", "1"))
  expect_identical(as_array(tt(huge)), huge)
  expect_identical(tt(huge)[1]$item(), huge[1])
  expect_identical(bit64::as.integer64(tt(1:2)), bit64::as.integer64(1:2))
  expect_identical(tt(as.raw(200))$item(), 200L)
})

test_that("NA becomes NaN, or is an error that gives its position", {
  for (values in list(c(1L, NA), c(TRUE, NA), factor(c("a", NA)), bit64::as.integer64(c(1, NA)))) {
    expect_identical(is.na(as_array(tt(values, dtype = "float"))), c(FALSE, TRUE))
    expect_error(tt(values), "NA.* position 2", class = "value_error")
  }
  expect_error(tt(c(1, NaN), dtype = "long"), "position 2", class = "value_error")
  expect_error(tt(NA_real_, dtype = "bool"), "NA", class = "value_error")
})

test_that("a value that the dtype cannot hold is an error", {
  expect_error(tt(c(1, 256), dtype = "uint8"), "256 at position 2", class = "value_error")
  expect_error(tt(-129L, dtype = "int8"), "-129", class = "value_error")
  expect_error(tt(Inf, dtype = "long"), "inf", class = "value_error")
  expect_error(tt(1i, dtype = "float"), "complex", class = "type_error")
  expect_tensor(tt(c(-128, 127.9), dtype = "int8"), c(-128, 127))
})

test_that("what cannot be converted says so", {
  expect_error(tt(c("a", "b")), "`data`.*character", class = "type_error")
  expect_error(tt(list(1)), "`data`.*list", class = "type_error")
  expect_error(tt(1, dtype = "real"), "`dtype`", class = "value_error")
  expect_error(tt(1:2)$item(), "one element", class = "value_error")
  expect_error(as_array(torch_eye(2)$to_sparse()), "to_dense", class = "type_error")
  expect_error(as_array(torch_ones(1, device = "meta")), "meta", class = "value_error")
  expect_error(as_array(tt(1)$grad), "undefined", class = "value_error")
  expect_error(torch_tensor_from_buffer(raw(3), 1), "needs 4 bytes", class = "value_error")
})

test_that("doubles follow the default dtype", {
  torch_set_default_dtype(torch_double())
  withr::defer(torch_set_default_dtype(torch_float()))
  expect_identical(as_array(tt(0.1)), 0.1)
  expect_true(torch_zeros(1)$dtype == torch_double())
  expect_error(torch_set_default_dtype(torch_long()), "default dtype", class = "type_error")
})

test_that("base conversions flatten by column", {
  x <- tt(matrix(0:3, 2))
  expect_identical(as.numeric(x), c(0, 1, 2, 3))
  expect_identical(as.logical(x), c(FALSE, TRUE, TRUE, TRUE))
  expect_identical(as.matrix(x[, 1]), matrix(0:1))
})

test_that("large arrays keep every element in its place, both ways", {
  shapes <- list(c(300, 301), c(70001, 2), c(3, 30001), c(65, 7, 5, 33), c(1, 70001), c(9, 8001, 1))
  for (shape in shapes) {
    numbers <- array(seq_len(prod(shape)), shape)
    row_major <- as.double(aperm(numbers))
    for (data in list(numbers, numbers + 0)) {
      for (dtype in list(torch_float(), torch_double(), torch_long())) {
        x <- torch_tensor(data, dtype = dtype)
        expect_true(all(as_array(x$flatten()) == row_major))
        expect_true(all(as_array(x) == numbers))
        expect_true(all(as_array(x$permute(rev(seq_along(shape)))) == aperm(numbers)))
      }
    }
  }
  x <- torch_tensor(matrix(1:360000 + 0, 600))
  expect_true(all(as_array(x[2:N:2, 3:500]) == matrix(1:360000, 600)[seq(2, 600, 2), 3:500]))
})

test_that("the lowest int64 is exact, or NA with a warning", {
  lowest <- torch_full(1, -2^63, dtype = "int64")
  expect_identical(lowest$item(), -2^63)
  expect_identical(as_array(torch_cat(list(lowest, tt(3L)))), c(-2^63, 3))
  odd <- bit64::as.integer64("9007199254740993")
  mixed <- torch_cat(list(lowest, tt(odd)))
  expect_warning(values <- as_array(mixed), class = "torch_lowest_integer_warning")
  expect_identical(values, c(bit64::NA_integer64_, odd))
})

test_that("a vector of numbers is a buffer for its own dtype", {
  expect_tensor(torch_tensor_from_buffer(c(1.5, 2.5), 2, "float64"), c(1.5, 2.5), "float64")
  expect_tensor(torch_tensor_from_buffer(1:4, c(2, 2), torch_int()), rbind(1:2, 3:4), "int32")
  expect_tensor(torch_tensor_from_buffer(bit64::as.integer64(7), 1, "int64"), 7, "int64")
  expect_identical(as_array(torch_tensor_from_buffer(1 + 2i, 1, "complex128")), 1 + 2i)
  expect_error(torch_tensor_from_buffer(c(1.5, 2.5), 4), "holds float64", class = "type_error")
  expect_error(torch_tensor_from_buffer(c(1.5, 2.5), 3, "float64"), class = "torch_error")
})

test_that("a data frame becomes a matrix of the dtype that its columns need", {
  data <- data.frame(a = c(TRUE, FALSE), b = 3:4)
  expect_tensor(tt(data[1]), cbind(c(TRUE, FALSE)), "bool")
  expect_tensor(tt(data), cbind(1:0, 3:4), "int64")
  data$m <- matrix(c(0.1, NA, 7, 8), 2)
  data$inner <- data.frame(z = 5:6)
  values <- cbind(1:0, 3:4, data$m, 5:6)
  expect_tensor(tt(data), values, "float32")
  expect_tensor(tt(data, dtype = "double"), values, "float64", tolerance = 0)
  expect_true(tt(data)$is_contiguous() && tt(data, requires_grad = TRUE)$is_leaf)
  expect_identical(list(dim(tt(data[0, ])), dim(tt(data[0]))), list(c(0L, 5L), c(2L, 0L)))
  ids <- data.frame(id = bit64::as.integer64("9007199254740993"), n = 1L)
  expect_identical(as.character(tt(ids)), c("9007199254740993", "1"))
})

test_that("a column that a tensor cannot hold is named", {
  expect_error(tt(datasets::iris), "`data\\$Species`.*factor", class = "type_error")
  for (column in list("a", Sys.Date(), I(list(1)))) {
    expect_error(tt(data.frame(a = 1, odd = column)), "`data\\$odd`", class = "type_error")
  }
  expect_error(tt(data.frame(n = c(1L, NA))), "`data\\$n` has NA.* 2", class = "value_error")
})
