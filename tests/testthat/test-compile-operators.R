test_that("a sample of the operators, and the layers, give what they give eagerly", {
  cases <- replay_cases()
  is_layer <- grepl("^nn_", vapply(cases, `[[`, "", "name"))
  cases <- withr::with_seed(1, c(cases[is_layer], sample(cases[!is_layer], 120L)))
  ways <- rep_len(c("outside", "values", "outside", "inside"), length(cases))
  rows <- run_replay_cases(cases, ways)
  expect_identical(replay_case_failures(rows), character())
  expect_gt(mean(rows$outcome == "replayed"), 0.85)
})

test_that("max_pool1d, which fills its result itself, is replayed", {
  signal <- function(round) list(torch_randn(2, 3, 8))
  expect_replayed(calls_of(function(x) nnf_max_pool1d(x, 2), signal))
  expect_replayed(calls_of(function(x) nnf_max_pool1d(x, 2)$relu_(), signal))
})

test_that("other operators that use memory with no kernel in between are refused", {
  sizes <- function(round) list(torch_ones(6), torch_tensor(c(round, -1L)))
  calls <- list(
    values = function(x, y) by_name("torch__reshape_from_tensor", x, y),
    "no operator" = function(x, y) by_name("torch__shape_as_tensor", x),
    address = function(x, y) x$storage()$data_ptr() == ""
  )
  for (reason in names(calls)) expect_refused(calls_of(calls[[reason]], sizes), reason)
})

test_that("a file is read at each call", {
  path <- withr::local_tempfile()
  expect_refused(reason = "reads a file", function(compile) {
    fn <- compile(function() by_name("torch_from_file", path, size = 1) * 2)
    function(round) {
      writeBin(as.numeric(round), path, size = 4L)
      fn()
    }
  })
})

test_that("a tensor that is made without values may be filled in parts, or left so", {
  expect_replayed(calls_of(inputs = function(round) list(torch_randn(2)), function(x) {
    y <- torch_empty(2, 2)
    y[1, ] <- x
    y[2, ] <- x * 2
    list(y, torch_where(x == x, x, torch_empty(2)))
  }))
})

test_that("a derivative that chooses its formula by the values chooses afresh", {
  reductions <- list(
    function(x) x$prod(), function(x) x$prod(2), function(x) x$t()$prod(1, dtype = torch_double()),
    function(x) x$cumprod(2), function(x) x$max(), function(x) min(x$t()), function(x) x$median(),
    function(x) x$nanmedian(), function(x) x[1, 1]$prod(), function(x) x[, 1:1]$cumprod(2)
  )
  # No zero, a zero, a tie of two, and NaN.
  odd <- list(c(1, 2), c(0, 2), c(0, 0), c(NaN, 1), c(1, 2))
  leaf <- function(round) list(torch_tensor(rbind(odd[[round]], c(3, round)))$requires_grad_())
  for (reduce in reductions) {
    expect_replayed(calls_of(function(x) reduce(x * 1), leaf), 5L, label = deparse1(reduce))
  }
  inside <- function(x) {
    top <- x$max()
    top$backward()
    top
  }
  expect_replayed(calls_of(inside, leaf), 5L)
})

test_that("a second derivative of those is right, or refused", {
  curvature <- function(x) {
    slope <- autograd_grad(x$prod(), x, create_graph = TRUE)[[1]]
    autograd_grad(slope$sum(), x)[[1]]
  }
  leaf <- function(round) list(torch_tensor(c(3 - round, 2, 5), requires_grad = TRUE))
  expect_null(beside_eager(calls_of(curvature, leaf))$differences)
})

test_that("an operator that has no derivative gives its own error", {
  leaves <- function(round) replicate(2L, torch_rand(2, requires_grad = TRUE))
  expect_refused(calls_of(function(x, y) torch_igamma(x, y), leaves), "no derivative")
  expect_refused(calls_of(function(x, y) torch_heaviside(x, y), leaves), "no derivative")
})

test_that("a mask gives a fixed shape only if it is written in the code", {
  matrix <- function(round) list(torch_randn(3, 3, requires_grad = TRUE))
  expect_replayed(calls_of(inputs = matrix, function(x) {
    list(x[upper.tri(diag(3))], x[c(TRUE, FALSE, TRUE), ], x$masked_select(torch_eye(3) > 0))
  }))
  expect_refused(calls_of(function(x) x[x > 0], matrix), "shape depends on values")
})

test_that("positions may be negative in a replay though they were not when recorded", {
  inputs <- function(round) {
    list(torch_randn(2:4, requires_grad = TRUE), torch_tensor(if (round == 2L) -(2:1) else 2:1))
  }
  expect_replayed(calls_of(function(x, i) list(x$transpose(2, 3)[i, , ], x[, i, ]), inputs))
})

test_that("operators that see a whole storage are replayed on slices", {
  slice <- function(round) list(torch_randn(9, 3)$narrow(1, round + 1, 3))
  expect_replayed(calls_of(inputs = slice, function(x) {
    x$add_(1)
    list(x$select_scatter(x[1, ], 1, 2), x$diagonal_scatter(x[1, ]), x$as_strided(c(4, 2), 2:1) * 1)
  }))
  expect_refused(calls_of(function(x) x$as_strided(2, 1, 1) * 1, slice), "storage")
})
