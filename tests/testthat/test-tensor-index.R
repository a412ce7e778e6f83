cube <- array(as.numeric(1:60), c(3, 4, 5))

test_that("reading gives what an R array gives", {
  withr::local_seed(2)
  random_index <- function(size) {
    ends <- sort(sample(size, 2, replace = TRUE))
    list(
      rlang::missing_arg(), ends[[1]], call(":", ends[[1]], ends[[2]]),
      sample(size, 3, replace = TRUE), stats::runif(size) < 0.5
    )[sample(5, 1)]
  }
  x <- tt(cube)
  for (i in 1:100) {
    indices <- do.call(c, lapply(dim(cube), random_index))
    expected <- do.call(`[`, c(list(cube), indices, drop = FALSE))
    expect_identical(as_array(do.call(`[`, c(list(x), indices, drop = FALSE))), expected)
  }
})

test_that("slices, ellipses and tensors select what PyTorch selects", {
  x <- tt(cube)
  n <- 3
  every_other <- slc(1, 5, 2)
  cases <- list(
    "x[0]" = quote(x[1]),
    "x[-1, -2]" = quote(x[-1, -2]),
    "x[1:2]" = quote(x[2:2]),
    "x[:, 1:]" = quote(x[, 2:N]),
    "x[:, 1:99]" = quote(x[, 2:Inf]),
    "x[:, -3:-1]" = quote(x[, -3:-2]),
    "x[:, 1:, :]" = quote(x[, 2:-1, ]),
    "x[0:2]" = quote(x[0:2]),
    "x[2:1]" = quote(x[3:1]),
    "x[:2, 1:3]" = quote(x[1:(n - 1), 2:n]),
    "x[..., ::2]" = quote(x[.., 1:N:2]),
    "x[..., 0:5:2]" = quote(x[.., every_other]),
    "x[..., 1::3]" = quote(x[.., slc(2, N, 3)]),
    "x[None, 0, ..., None]" = quote(x[newaxis, 1, .., NULL]),
    "x[[2, 0]]" = quote(x[c(-1, 1)]),
    "x[[0, 1, 0]]" = quote(x[c(1:2, 1)]),
    "x[[2, 1, 0]]" = quote(x[rev(1:3)]),
    "x[[]]" = quote(x[integer()]),
    "x[:, torch.tensor([[0, 2], [1, 3]])]" = quote(x[, matrix(1:4, 2)]),
    "x[:, [1, 3], :]" = quote(x[.., tt(c(2L, 4L)), ]),
    "x[1]" = quote(x[torch_scalar_tensor(2L)]),
    "x[[1]]" = quote(x[tt(2L)]),
    "x[x > 50]" = quote(x[x > 50]),
    "x[x[..., 0] > 6][:, [0, 1]]" = quote(x[x[.., 1] > 6, c(1, 2)]),
    "x[...]" = quote(x[])
  )
  for (code in names(cases)) expect_matches_pytorch(eval(cases[[code]]), code, x = x)
})

test_that("indices are evaluated once, where they were written", {
  x <- tt(1:5)
  pass_on <- function(x, ...) {
    last <- 5
    x[...]
  }
  last <- 2
  expect_tensor(pass_on(x, 1:last), 1:2)
  rows <- function(x, i, j) x[i, j]
  expect_tensor(rows(tt(matrix(1:4, 2)), j = 2), 3:4)
  count <- 0
  expect_tensor(compiler::cmpfun(function() x[(count <<- count + 1):last])(), 1:2)
  expect_identical(count, 1)
  positions <- tt(c(3L, 1L))
  x[positions]
  expect_tensor(positions, c(3, 1))
})

test_that("numbers and slices give views, and vectors copies", {
  x <- torch_zeros(2, 2)
  x[1, 1:2]$add_(1)
  x[c(1, 2)]$add_(5)
  expect_tensor(x, matrix(c(1, 0, 1, 0), 2))
})

test_that("assigning does what PyTorch does, in place", {
  cases <- list(
    "x[0] = 0.1" = quote(x[1] <- 0.1),
    "x[0, :, 1] = torch.tensor([9., 8, 7, 6])" = quote(x[1, , 2] <- c(9, 8, 7, 6)),
    "x[..., -1] = torch.arange(4)" = quote(x[.., -1] <- tt(0:3)),
    "x[0, 0] = torch.ones(1, 1, 5)" = quote(x[1, 1] <- torch_ones(1, 1, 5)),
    "x[x > 30] = 0" = quote(x[x > 30] <- 0),
    "x[[0, 2], [1, 3], 0] = torch.tensor([-1., -2]).double()" =
      quote(x[c(1, 3), c(2, 4), 1] <- -1:-2),
    "x[:, [True, False, True, False]] = float('nan')" =
      quote(x[, c(TRUE, FALSE, TRUE, FALSE)] <- NA),
    "x[:, 1:, 0] = x[:, :3, 0].clone()" = quote(x[, 2:4, 1] <- x[, 1:3, 1])
  )
  for (code in names(cases)) {
    x <- tt(cube, dtype = "float64")
    same <- x
    eval(cases[[code]])
    expect_matches_pytorch(same, c(code, "x"), x = tt(cube, dtype = "float64"), tolerance = 0)
  }
})

test_that("gradients flow through reading and assigning", {
  x <- tt(c(1, 2, 3), requires_grad = TRUE)
  y <- torch_zeros(2, 2)
  y[1, ] <- x[2:3] * 10
  y[c(2, 2), c(1, 2)] <- x[c(1, 1)]
  y$sum()$backward()
  expect_tensor(x$grad, c(2, 10, 10))
})

test_that("bad indices are errors and change nothing", {
  x <- tt(matrix(1:6, 2))
  bad <- list(
    "starts at 1" = quote(x[0]), "starts at 1 " = quote(x[c(1, 0)]), "NA" = quote(x[NA]),
    "is NA" = quote(x[c(1, NA)]), "NA," = quote(x[NA:2]), "too many" = quote(x[1, 1, 1]),
    "one ellipsis" = quote(x[.., ..]), "mask" = quote(x[c(TRUE, FALSE, TRUE)]),
    "positive" = quote(x[1:2:-1]), "out of bounds" = quote(torch_zeros(0)[1]),
    "index 3" = quote(x[c(1, 3)] <- 0L)
  )
  for (message in names(bad)) expect_error(eval(bad[[message]]), message, class = "index_error")
  expect_error(x["a"], "`index`", class = "type_error")
  expect_error(x[tt(1)], "int64 or bool", class = "type_error")
  expect_error(x[1, ] <- 1:2, "does not fit", class = "value_error")
  expect_error(x[1, ] <- NA, "`value`.*NA", class = "value_error")
  expect_error(x[1, ] <- NULL, "`value`", class = "type_error")
  expect_error(x[stop("mine")], "mine")
  expect_tensor(x, matrix(1:6, 2))
})
