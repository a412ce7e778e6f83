batch_of <- function(...) {
  items <- list(...)
  ds <- function_dataset(length(items), function(i) items[[i]])
  coro::collect(dataloader(ds, length(items)))[[1]]
}

test_that("single values become one-dimensional", {
  expect_tensor(batch_of(1L, 2L), 1:2, "int64")
  expect_tensor(batch_of(c(a = 1.5), c(b = NA_real_)), c(1.5, NaN), "float32")
  expect_tensor(batch_of(TRUE, FALSE), c(TRUE, FALSE), "bool")
  expect_tensor(batch_of(1i, 2i), c(1i, 2i), "complex64")
  expect_tensor(batch_of(iris$Species[150], iris$Species[1]), c(3L, 1L), "int64")
  big <- bit64::as.integer64("9007199254740993")
  expect_identical(bit64::as.integer64(batch_of(big, -big)), c(big, -big))
  expect_identical(batch_of("a", "b"), c("a", "b"))
})

test_that("vectors, arrays and tensors gain a first dimension", {
  expect_tensor(batch_of(1:3, 4:6), rbind(1:3, 4:6), "int64")
  expect_tensor(batch_of(1:3), rbind(1:3))
  expect_identical(batch_of(numeric(), numeric())$shape, c(2L, 0L))
  expect_identical(batch_of(matrix(1), matrix(2))$shape, c(2L, 1L, 1L))
  expect_identical(batch_of(c("a", "b"), c("c", "d")), rbind(c("a", "b"), c("c", "d")))
  x <- array(as.double(1:48), c(2, 3, 4, 2))
  expect_tensor(batch_of(x[1, , , ], x[2, , , ]), x, "float32")
  expect_tensor(batch_of(torch_tensor(x[1, , , ]), torch_tensor(x[2, , , ])), x, "float32")
  expect_tensor(batch_of(torch_scalar_tensor(1L), torch_scalar_tensor(2L)), 1:2, "int64")
})

test_that("lists are batched element by element", {
  item <- function(i) list(x = i, none = NULL, more = list(letters[[i]], torch_tensor(i)))
  expect_identical(
    map_tensors(batch_of(item(1L), item(2L)), as_array),
    list(x = 1:2, none = NULL, more = list(c("a", "b"), matrix(1:2)))
  )
  expect_tensor(batch_of(cars[1, ], cars[3, ])$speed, cars$speed[c(1, 3)])
})

test_that("items that disagree are an error, whichever comes first", {
  cases <- list(
    list(1L, 2.5, "type_error", "type double"),
    list(TRUE, 2L, "type_error", "type logical"),
    list("1", 1, "type_error", "type character"),
    list(NULL, 1, "type_error", "NULL"),
    list(list(1), 1, "type_error", "a list"),
    list(torch_ones(1), 1, "type_error", "a tensor"),
    list(torch_ones(1), list(1), "type_error", "a tensor"),
    list(torch_ones(1), torch_tensor(1L), "type_error", "int64"),
    list(torch_ones(1), torch_ones(1, device = "meta"), "type_error", "meta"),
    list(factor("a"), factor("b"), "type_error", "levels b"),
    list(factor("a"), 1L, "type_error", "factor"),
    list(bit64::as.integer64(1), 1, "type_error", "integer64"),
    list(1, c(1, 2), "value_error", "length 2"),
    list(matrix(0, 2, 3), matrix(0, 3, 2), "value_error", "shape (3, 2)"),
    list(torch_ones(2), torch_ones(3), "value_error", "shape (3)"),
    list(list(1), list(1, 2), "value_error", "length 2"),
    list(list(a = 1, b = 2), list(b = 2, a = 1), "value_error", "names (b, a)")
  )
  for (case in cases) {
    expect_error(batch_of(case[[1]], case[[2]]), case[[4]], fixed = TRUE, class = case[[3]])
    expect_error(batch_of(case[[2]], case[[1]]), case[[4]], fixed = TRUE, class = case[[3]])
  }
})

test_that("errors name the field and the items", {
  item <- function(i) list(x = 1, y = list(1, if (i == 6) 1:2 else 1L))
  for (ds in list(function_dataset(6, item), stream_dataset(6, item))) {
    expect_error(
      coro::collect(dataloader(ds, 3)),
      "`item$y[[2]]` has length 1 in item 4 but length 2 in item 6", fixed = TRUE,
      class = "torch_collate_error"
    )
  }
  expect_error(batch_of(list(y = 1L), list(y = NA_integer_)), "y` has NA", class = "value_error")
  expect_error(batch_of(list(f = sum)), "f` is a function", class = "type_error")
})
