printed <- function(x, ...) utils::capture.output(print(x, ...))

test_that("a tensor prints its values, type and history", {
  x <- tt(matrix(1:4, 2), dtype = "float", requires_grad = TRUE)
  expect_identical(
    printed(x),
    c("torch_tensor", " 1  3", " 2  4", "[ CPUFloatType{2,2} ][ requires_grad = TRUE ]")
  )
  expect_identical(
    printed(x$sum()), c("torch_tensor", "10", "[ CPUFloatType{} ][ grad_fn = <SumBackward0> ]")
  )
  expect_identical(printed(x$grad), c("torch_tensor", "[ Tensor (undefined) ]"))
  expect_identical(printed(torch_zeros(0, 2)), c("torch_tensor", "[ CPUFloatType{0,2} ]"))
  expect_match(printed(tt(1 - 2i))[[2]], "1-2i", fixed = TRUE)
  expect_match(printed(x$to("meta"))[[3]], "MetaFloatType{2,2}", fixed = TRUE)
  expect_match(printed(torch_eye(2)$to_sparse()), "indices", all = FALSE)
  expect_output(str(x), "Float [1:2, 1:2]", fixed = TRUE)
})

test_that("a COO tensor prints its positions from 1, and its values whole", {
  expect_identical(printed(tt(matrix(c(0, 0, 7, 0), 2))$to_sparse()), c(
    "torch_tensor", "[ SparseCPUFloatType{}", "indices:", " 1", " 2", "[ CPULongType{2,1} ]",
    "values:", " 7", "[ CPUFloatType{1} ]", "size:", "[2, 2]", "]"
  ))
  expect_match(printed(tt(c(0, 1 - 2i))$to_sparse()), "1-2i", fixed = TRUE, all = FALSE)
  expect_length(printed(torch_ones(1e5)$to_sparse(), n = 5), 8)
})

test_that("a compressed sparse tensor prints its parts", {
  x <- tt(matrix(c(0, 0, 7, 0), 2))
  expect_identical(printed(suppressWarnings(x$to_sparse_csr())), c(
    "torch_tensor", "crow_indices:", " 0", " 1", " 1", "[ CPULongType{3} ]",
    "col_indices:", " 1", "[ CPULongType{1} ]", "values:", " 7", "[ CPUFloatType{1} ]",
    "[ CPUFloatType{2,2} ][ sparse_csr ]"
  ))
  expect_match(printed(x$to_sparse_bsc(c(1, 1))), "^row_indices:$", all = FALSE)
})

test_that("long output is cut, and only what is shown is read", {
  cut <- "... [the output was truncated (use n=-1 to disable)]"
  expect_identical(printed(tt(1:5), n = 2)[-1], c(" 1", " 2", cut, "[ CPULongType{5} ]"))
  expect_length(printed(tt(1:50), n = -1), 52)
  huge <- printed(torch_ones(1)$expand(c(1e5, 1e5, 1e5)), n = 3)
  expect_identical(huge[5:6], c(cut, "[ CPUFloatType{100000,100000,100000} ]"))
  expect_match(printed(torch_ones(2, 100))[[2]], "^Columns 1 to \\d+$")
})

test_that("$print() is print()", {
  x <- torch_eye(3)
  expect_identical(capture.output(x$print(n = 2)), capture.output(print(x, n = 2)))
})

test_that("`digits`, as an argument or as R's option, gives significant digits", {
  x <- tt(rbind(c(pi, -100), c(0.5, NaN)), dtype = "float64")
  rows <- function(digits) apply(format(as_array(x), digits = digits), 1, paste, collapse = "  ")
  expect_identical(printed(x, digits = 12)[2:3], paste0(" ", rows(12)))
  expect_identical(withr::with_options(list(digits = 3), printed(x))[2:3], paste0(" ", rows(3)))
  expect_identical(capture.output(x[1, 1]$print(digits = 3))[[2]], "3.14")
  expect_match(printed(x$to_sparse(), digits = 9), "3.14159265", fixed = TRUE, all = FALSE)
  expect_match(printed(tt(pi + 1i), digits = 2)[[2]], "3.1+1", fixed = TRUE)
  expect_identical(printed(torch_zeros(0, 2), digits = 3), printed(torch_zeros(0, 2)))
  expect_error(print(x, digits = 0), "`digits`", class = "value_error")
})

test_that("values are laid out with `digits` as they are without", {
  words <- function(lines) strsplit(trimws(lines[nzchar(lines)]), " +")
  for (shape in list(3, c(2, 3), c(2, 40), c(2, 3, 1, 2))) {
    x <- torch_arange(10, prod(shape) + 9)$view(shape)
    expect_identical(words(printed(x, digits = 3)), words(printed(x)))
  }
})

test_that("integers print whole", {
  text <- c("9007199254740993", "-5")
  expect_identical(trimws(printed(tt(bit64::as.integer64(text)))[2:3]), text)
  expect_identical(printed(torch_scalar_tensor(1234567L))[[2]], "1234567")
  expect_identical(printed(tt(cbind(2e9, 1), dtype = "int32"))[[2]], " 2000000000           1")
})
