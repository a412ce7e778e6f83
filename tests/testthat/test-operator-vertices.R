sorted_corners <- function(corners, at = seq_len(nrow(corners))) {
  vertices <- matrix(0, 24, 2)
  vertices[at, ] <- corners
  mask <- torch_tensor(1:24 %in% at)$view(c(1, 1, 24))
  result <- contrib_sort_vertices(torch_tensor(vertices)$view(c(1, 1, 24, 2)), mask, mask$sum(3))
  expect_true(result$dtype == torch_int())
  as.integer(result)
}

square <- rbind(c(-1, -1), c(1, 1), c(1, -1), c(-1, 1))

test_that("corners come anticlockwise, closed, and padded with an unused crossing", {
  expect_identical(sorted_corners(square), c(1L, 3L, 0L, 2L, 1L, 8L, 8L, 8L, 8L))
  expect_identical(sorted_corners(square, c(2, 9, 10, 24)), c(8L, 23L, 1L, 9L, 8L, rep(10L, 4)))
  expect_identical(sorted_corners(square[1:2, ]), rep(8L, 9))
  expect_identical(sorted_corners(rbind(square, square)), sorted_corners(square))
})

test_that("random polygons agree with base R's angles", {
  withr::local_seed(1)
  for (count in 3:8) {
    angles <- stats::runif(count, 0, 2 * pi)
    at <- sort(sample(24, count))
    expected <- at[order(angles)] - 1L
    result <- sorted_corners(cbind(2 * cos(angles), sin(angles)), at)
    expect_identical(result[seq_len(count + 1)], c(expected, expected[[1]]))
  }
})

test_that("wrong shapes are errors", {
  mask <- torch_ones(1, 1, 24, dtype = torch_bool())
  count <- mask$sum(3)
  expect_error(contrib_sort_vertices(torch_ones(1, 1, 24, 3), mask, count), class = "value_error")
  expect_error(contrib_sort_vertices(torch_ones(1, 2, 24, 2), mask, count), "`mask`")
  expect_error(contrib_sort_vertices(torch_ones(1, 1, 24, 2), mask, count[1]), "`num_valid`")
})
