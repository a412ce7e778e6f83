test_that("torch_vmap() matches PyTorch for dimensions, lists, nesting and chunks", {
  x <- layer_input(2, 3, 4)$detach()
  y <- layer_input(3, 4, seed = 2)$detach()
  parts <- function(p, scale) list(sum = (p$a + p$b) * scale, more = list(p$a$sum(), torch_ones(2)))
  results <- list(
    torch_vmap(torch_dot)(y, y), torch_vmap(torch_mv, list(3, 2), -1)(x, y),
    torch_vmap(torch_vmap(torch_dot), c(1, NA))(x, y),
    torch_vmap(parts, list(list(b = NULL, a = 1), NULL), list(2, 1))(list(a = x, b = y), 2),
    torch_vmap(torch_cumsum, -1, 2, chunk_size = 3)(x, 1),
    torch_vmap(function(a, b) a - b, list(b = 1, a = NULL))(b = x, y),
    torch_vmap(function(a) list(a, y), out_dims = list(1, NULL), chunk_size = 1)(x)
  )
  expect_matches_pytorch(results, x = x, y = y, c(
    "vmap = torch.vmap",
    "parts = lambda p, s: dict(sum=(p['a'] + p['b']) * s, more=[p['a'].sum(), torch.ones(2)])",
    "[vmap(torch.dot)(y, y), vmap(torch.mv, (2, 1), -1)(x, y),",
    " vmap(vmap(torch.dot), (0, None))(x, y),",
    " vmap(parts, (dict(a=0, b=None), None), dict(sum=1, more=0))(dict(a=x, b=y), 2),",
    " vmap(lambda x: x.cumsum(0), -1, 1)(x), y - x, [x, y]]"
  ))
})

test_that("positions count from 1 inside, and may differ by sample", {
  values <- rbind(c(3, 9, 1), c(7, 2, 5))
  x <- tt(values)
  expect_tensor(torch_vmap(torch_argmax)(x), max.col(values))
  expect_tensor(torch_vmap(function(row) row[2:3])(x), values[, 2:3])
  expect_tensor(torch_vmap(function(row) row[row$argmax()])(x), c(9, 7))
  expect_tensor(torch_vmap(function(row) row[row$argsort()])(x), t(apply(values, 1, sort)))
  expect_tensor(torch_vmap(function(i) x[-1, i])(tt(c(3L, 1L, -1L))), values[2, c(3, 1, 3)])
  expect_tensor(torch_vmap(function(i) x[c(2, 1), i])(tt(3:2)), t(values[2:1, 3:2]))
  expect_tensor(torch_vmap(nnf_one_hot)(tt(c(2L, 1L)), 2), rbind(0:1, 1:0))

  cube <- array(as.numeric(1:24), 2:4)
  assigned <- torch_vmap(function(i, value) {
    target <- tt(cube) + 0 * value[1, 1]
    target[, i, c(4, 1)] <- value
    target
  })(tt(c(3L, 1L)), tt(array(-(1:8) + 0, c(2, 2, 2))))
  expected <- cube
  expected[, 1, c(4, 1)] <- array(-(1:8), c(2, 2, 2))[2, , ]
  expect_tensor(assigned[2], expected)

  clipped <- function(row) `[<-`(row$clone(), row > 4, value = row[1])
  expect_tensor(torch_vmap(clipped)(x), rbind(c(3, 3, 1), c(7, 2, 7)))

  for (bad in list(c(1L, 0L), c(1L, 4L))) {
    expect_error(torch_vmap(function(row, i) row[i])(x, tt(bad)), class = "index_error")
    expect_error(torch_vmap(nnf_cross_entropy)(x, tt(bad)), class = "index_error")
  }
})

test_that("reading and writing at positions is as in a loop, with derivatives", {
  indexed <- alist(
    x[, i, ], x[i, , i], x[, i, j], x[j, , i], x[, j], x[i[1], , j], x[, 2:1, i], x[m, , i],
    x[, , m], x[2, i[2], i[1]], x[newaxis, , i[1], ..]
  )
  values <- layer_input(2, 2, 2, 2)$detach()
  positions <- tt(rbind(2:1, c(1L, -1L)))
  m <- c(TRUE, FALSE)
  for (code in indexed) {
    f <- function(x, i) {
      j <- i$flip(1)$unsqueeze(1)
      part <- eval(code)
      x <- x * 1
      eval(call("<-", code, quote(part$sin() * uneven_like(part))))
      x * x$sum()
    }
    for (g in c(f, torch_jacrev(f), torch_jacfwd(f), function(x, i) f(x, tt(2:1)))) {
      looped <- torch_stack(lapply(1:2, function(k) g(values[k], positions[k])))
      expect(are_close_tensors(list(looped), list(torch_vmap(g)(values, positions))), deparse(code))
    }
    at_first <- function(x) f(x, positions[1])
    by_rows <- torch_jacrev(at_first, chunk_size = 1)(values[1])
    batched <- autograd_jacobian(at_first, values[1])
    expect(are_close_tensors(list(by_rows), list(batched)), deparse(code))
  }
})

test_that("gradients pass through a batch", {
  expect_same_derivatives(
    quote(torch_vmap(function(x, w) (x * w)$softmax(1), list(2, NULL))(x, w)),
    "torch.vmap(lambda x, w: (x * w).softmax(0), (1, None))(x, w)",
    x = layer_input(3, 2), w = layer_input(3, seed = 2)
  )
})

test_that("random numbers are refused, shared or separate", {
  noisy <- function(x) x + torch_rand(2)
  zeros <- torch_zeros(4, 2)
  expect_error(torch_vmap(noisy)(zeros), "`randomness", class = "torch_error")
  for (mode in c("same", "different")) {
    torch_manual_seed(3)
    expect_matches_pytorch(torch_vmap(noisy, randomness = mode)(zeros), mode = mode, c(
      "torch.manual_seed(3)",
      "torch.vmap(lambda x: x + torch.rand(2), randomness=mode)(torch.zeros(4, 2))"
    ))
  }
  chunked <- as_array(torch_vmap(noisy, randomness = "same", chunk_size = 3)(zeros))
  expect_identical(chunked[4, ], chunked[1, ])
})

test_that("an enclosing function's argument is computed outside the layer", {
  shifted <- function(x, shift) {
    add <- function(row) row + shift
    torch_vmap(function(row) add(row))(x)
  }
  result <- as_array(shifted(torch_zeros(2, 3), torch_rand(3)))
  expect_identical(result[1, ], result[2, ])
  slopes <- function(scale, unused) {
    torch_vmap(torch_grad(function(x) if (TRUE) x * scale else unused))(torch_zeros(2))
  }
  result <- as_array(slopes(torch_rand(1)))
  expect_identical(result[[1]], result[[2]])
})

test_that("checks of values see every sample, and printing shows them", {
  density <- torch_vmap(function(scale) distr_normal(0, scale)$log_prob(tt(1)))
  expect_tensor(density(tt(c(1, 2))), cbind(dnorm(1, 0, 1:2, log = TRUE)))
  expect_error(density(tt(c(1, -2))), "`scale`", class = "value_error")
  bags <- torch_vmap(function(offsets) nnf_embedding_bag(tt(1:2), torch_eye(2), offsets))
  expect_error(bags(tt(rbind(0:1, c(0L, 3L)))), "`offsets`", class = "value_error")
  expect_output(torch_vmap(print)(tt(c(11, 22))), "(?s)11.*22.*torch_vmap", perl = TRUE)
})

test_that("a sample's tensor cannot be used after its call, nor in a later one", {
  kept <- NULL
  torch_vmap(function(x) kept <<- x * 2)(torch_ones(2))
  expect_error(kept + 1, "Return it", class = "torch_escaped_tensor_error")
  later <- torch_vmap(function(x) x + kept)
  expect_error(later(torch_ones(2)), class = "torch_escaped_tensor_error")
})

test_that("bad input to torch_vmap() is named", {
  x <- torch_ones(2, 3)
  expect_refusals(
    "torch_error",
    torch_vmap(1) ~ "`f`", torch_vmap(sin, 0) ~ "starts at 1", torch_vmap(sin, "a") ~ "`in_dims`",
    torch_vmap(sin, 3)(x) ~ "`in_dims` is 3", torch_vmap(sin, 1, 3)(x) ~ "`out_dims` is 3",
    torch_vmap(sin, randomness = "any") ~ "`randomness`",
    torch_vmap(sin, chunk_size = 0) ~ "`chunk_size`",
    torch_vmap(torch_add, list(1))(x, x) ~ "each of the 2 arguments",
    torch_vmap(torch_add, 1:2)(x, x) ~ "different numbers of samples",
    torch_vmap(torch_add)(x, c(1, 2)) ~ "`other` is a double vector",
    torch_vmap(sin, NULL)(x) ~ "No argument has samples",
    torch_vmap(sin, 1, NULL)(x) ~ "differs by sample", torch_vmap(length)(x) ~ "`out_dims`",
    torch_vmap(function(x) if (x[1]$item() > 0) x)(x) ~ "torch_where",
    torch_vmap(function(x) x[x > 0])(x) ~ "depends on values",
    torch_vmap(function(x) `[<-`(torch_zeros(3), 1, value = x[1]))(x) ~ "new_zeros",
    torch_vmap(torch_sin)(x$to_sparse()) ~ "dense"
  )
})

test_that("R's random numbers, which all samples would share, must be asked for", {
  noisy <- function(x) x + stats::runif(1)
  x <- torch_zeros(2, 1)
  for (randomness in c("error", "different")) {
    expect_error(torch_vmap(noisy, randomness = randomness)(x), "R's random", class = "torch_error")
  }
  same <- withr::with_seed(1, torch_vmap(noisy, randomness = "same", chunk_size = 1)(x))
  expect_tensor(same, matrix(withr::with_seed(1, stats::runif(1)), 2))
})
