test_on_gpu("an index outside its range is an index_error in every operator, and the GPU lives", {
  # Each takes two positions in a dimension of size 4.
  calls <- expression(
    x[i, ], x[, i], x[i, ] <- 0, x$index_select(1, i), x$gather(2, grid), x$scatter(2, grid, 1),
    x$scatter_add(2, grid, x), x$scatter_reduce(2, grid, x, "sum"), x$index_add(1, i, x[1:2, ]),
    x$index_copy(1, i, x[1:2, ]), x$index_fill(1, i, 0), x$index_reduce(1, i, x[1:2, ], "prod"),
    x$index_put(list(i), x[1:2, ]), torch_index(x, list(i)), x[1, ]$take(i),
    x[1, ]$put(i, x[1, 1:2]), x$take_along_dim(grid, 2), nnf_embedding(i, x),
    nnf_embedding_bag(grid, x), nnf_one_hot(i, 4), nnf_cross_entropy(x[1:2, ], i),
    nnf_nll_loss(x[1:2, ], i), nnf_multi_margin_loss(x[1:2, ], i),
    nnf_max_unpool1d(x[1, 1:2]$view(c(1, 1, 2)), i$view(c(1, 1, 2)), 2)
  )
  run <- function(call, positions, device, hide = identity) {
    i <- hide(torch_tensor(positions, device = device))
    x <- torch_arange(1, 16, device = device)$view(c(4, 4))
    result <- suppressWarnings(eval(call, list2env(list(x = x, i = i, grid = i$view(c(1, 2))))))
    if (is_torch_tensor(result)) as_array(result) else result
  }
  # No rule follows the values through this.
  unknown <- function(i) i$neg()$neg()
  for (call in calls) {
    for (hide in c(identity, unknown)) {
      for (bad in c(0L, 5L, -5L, .Machine$integer.max)) {
        expect_error(
          run(call, c(1L, bad), "cuda", hide),
          class = "index_error", label = paste(deparse(call), "at", bad)
        )
      }
      expected <- run(call, c(4L, 1L), "cpu")
      expect_equal(run(call, c(4L, 1L), "cuda", hide), expected, tolerance = 1e-5)
    }
  }
})

test_on_gpu("an index that is changed after a check is checked again", {
  x <- torch_ones(4, device = "cuda")
  nine <- function() torch_tensor(c(9L, 9L), device = "cuda")
  changes <- expression(
    i$add_(8L), i$mul_(5L), i[1] <- 9L, i[i > 1L] <- 9L, i[2:2]$fill_(9L), i$copy_(nine()),
    i$detach()$add_(8L), i$data()$add_(8L), i$set_data(nine()), i$set_(nine()), i$zero_(),
    i$view(c(1, 2))$pow_(4L), i$random_(5, 9), i$cumsum_(1)$cumsum_(1)$cumsum_(1),
    aten("add.out", nine(), 1L, out = i), aten("_foreach_add_.Scalar", list(i), 8L),
    aten("view.dtype", i, "int32")[1]$fill_(9L),
    jit_compile("def f(i):\n  return i.add_(8)")$f(i)
  )
  for (change in changes) {
    i <- torch_tensor(1:2, device = "cuda")
    x$index_select(1, i)
    eval(change)
    expect_error(x$index_select(1, i), class = "index_error", label = deparse(change))
  }
})

test_on_gpu("a known range is never narrower than the values", {
  steps <- expression(
    a + k, k - a, a * k, a - b, a * b, a %/% 2L, a %% 3L, a$clamp(k, k + 3L), a$clamp(max = k),
    a$flip(1), a$sort()[[1]], a$argsort(), a$cummax(1)[[2]], torch_where(a > b, a, b),
    a$masked_fill(a > b, k), torch_cat(list(a, b))[3:8],
    a$float(), (a * 0.7)$floor(), a$to(dtype = torch_long()), (a * 999L)$to(dtype = torch_half()),
    a$to(dtype = torch_uint8()), a$to(dtype = torch_int8()), a$add_(k),
    a$copy_(b), a[2:3]$fill_(k), a[1] <- k, a[a > b] <- k, nnf_pad(a, c(1, -1), value = k),
    a$float()$sigmoid(), a$add(b, alpha = 3L), a$neg_(), torch_full_like(a, k), a$roll(1)
  )
  withr::local_seed(1)
  known <- 0
  for (program in 1:150) {
    draw <- function() torch_tensor(sample(-20:140, 6), device = "cuda")
    state <- list2env(list(a = draw(), b = draw()))
    for (step in sample(steps, 5)) {
      state$k <- sample(-9:9, 1)
      result <- tryCatch(eval(step, state), torch_error = function(error) NULL)
      if (is_torch_tensor(result) && result$numel() == 6) state$a <- result
      bounds <- value_bounds(state$a)
      if (is.null(bounds)) next
      known <- known + 1
      values <- as.double(state$a$cpu()$double())
      is_inside <- is.nan(values) | values >= bounds[[1L]] & values <= bounds[[2L]]
      expect(all(is_inside), paste("After", deparse(step), "a value is outside the known range."))
    }
  }
  expect_gt(known, 300)
})

test_on_gpu("values that a kernel would assert on are errors or, for NaN, a NaN loss", {
  on_device <- function(...) torch_tensor(c(...), device = "cuda")
  half <- on_device(0.5, 0.5)
  expect_error(nnf_binary_cross_entropy(on_device(0.5, 1.5), half), class = "value_error")
  expect_error(nnf_binary_cross_entropy(half, on_device(-1, 0)), class = "value_error")
  expect_error(torch_bernoulli(on_device(2, 0)), class = "value_error")
  expect_error(torch_poisson(on_device(-1, 1)), class = "value_error")
  expect_error(torch_multinomial(on_device(0, 0), 1), class = "value_error")
  expect_error(half$masked_scatter(half > 0, on_device(1)), class = "value_error")
  expect_error(half$repeat_interleave(on_device(1L, -1L)), class = "torch_error")

  scores <- on_device(0, 2)$requires_grad_()
  loss <- nnf_binary_cross_entropy(scores$sigmoid(), on_device(1, 0))
  loss$backward()
  expect_tensor(loss, mean(-log(c(0.5, 1 - plogis(2)))))
  expect_tensor(scores$grad, (plogis(c(0, 2)) - c(1, 0)) / 2)
  diverged <- on_device(0, NaN)$sigmoid()
  expect_identical(nnf_binary_cross_entropy(diverged, half)$item(), NaN)
  expect_tensor(nnf_binary_cross_entropy(diverged, half, reduction = "none"), c(log(2), NaN))
})

test_on_gpu("the positions of a triangle are integers by default", {
  expect_tensor(torch_tril_indices(2, 2, device = "cuda"), rbind(c(1, 2, 2), c(1, 1, 2)), "int64")
  expect_tensor(torch_triu_indices(2, 2, device = "cuda"), rbind(c(1, 1, 2), c(1, 2, 2)), "int64")
})
