named_tensor <- function() {
  skip_without_named_tensors()
  suppressWarnings(torch_zeros(2, 3, 4)$refine_names(c("a", "b", "c")))
}

test_that("dimensions are renamed in pairs, all at once, or not at all", {
  x <- named_tensor()
  expect_identical(x$rename(c = "z", a = "c")$names, c("c", "b", "z"))
  expect_identical(x$rename(c("p", "q", "r"))$names, c("p", "q", "r"))
  expect_identical(x$rename("p", "q", "r")$names, c("p", "q", "r"))
  expect_false(x$rename(NULL)$has_names())
  expect_identical(x$names, c("a", "b", "c"))
  x$rename_(b = "y")
  expect_identical(x$names, c("a", "y", "c"))
  expect_identical(x$sum("y", keepdim = TRUE)$rename(a = "n")$names, c("n", "y", "c"))
})

test_that("a dimension without a name stays so when another is renamed", {
  x <- named_tensor()$rename(b = NULL)
  expect_identical(x$names[-2L], c("a", "c"))
  expect_identical(named_tensor()$rename("a", NA, "c")$names, x$names)
  expect_identical(x$rename(a = "z")$refine_names(c("z", "b", "c"))$names, c("z", "b", "c"))
})

test_that("renaming refuses what is not a name", {
  x <- named_tensor()
  expect_error(x$rename(d = "z"), "no dimension named \"d\"", class = "value_error")
  expect_error(x$rename(a = 1), class = "type_error")
})

test_that("names stand for dimensions", {
  x <- named_tensor()
  expect_identical(x$sum("b")$shape, c(2L, 4L))
  expect_identical(x$align_to(c("c", "a", "b"))$shape, c(4L, 2L, 3L))
  expect_identical(x$align_to(order = "c", ellipsis_idx = 1)$names, c("c", "a", "b"))
  expect_identical(x$sum("b")$align_as(x)$shape, c(2L, 1L, 4L))
  expect_identical(x$unflatten("c", c(2, 2), c("d", "e"))$names, c("a", "b", "d", "e"))
  expect_identical(x$flatten(c("b", "c"), out_dim = "d")$names, c("a", "d"))
  expect_identical(x$flatten(start_dim = 2, out_dim = "d")$shape, c(2L, 12L))
  expect_identical(x$flatten(start_dim = "a", end_dim = "b", out_dim = "d")$shape, c(6L, 4L))
})

test_that("flatten refuses dimensions that it cannot place", {
  expect_error(named_tensor()$flatten(c("b", "c")), "out_dim", class = "value_error")
  expect_error(torch_zeros(2, 3)$flatten(1:2), "start_dim", class = "value_error")
  expect_error(torch_zeros(2, 3, 4)$flatten(1, 2, 3), "start_dim", class = "value_error")
})

test_that("repeats must be whole numbers", {
  expect_error(torch_zeros(2)$repeat_interleave(c(1, 1.5)), "repeats", class = "value_error")
  expect_error(torch_zeros(2)$repeat_interleave(c(1, NA)), "repeats", class = "value_error")
})
