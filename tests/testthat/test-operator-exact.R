# 2^24 + 1, the first whole number that float32 cannot hold.
big <- 16777217

test_that("an integer tensor beside whole doubles gives what R gives, as integers", {
  withr::local_seed(4)
  pairs <- list(
    list(`%%`, `%%`), list(`%/%`, `%/%`), list(torch_remainder, `%%`),
    list(torch_floor_divide, `%/%`), list(torch_fmod, function(a, b) sign(a) * abs(a) %% abs(b)),
    list(function(a, b) torch_div(a, b, rounding_mode = "floor"), `%/%`),
    list(torch_maximum, pmax), list(torch_minimum, pmin), list(torch_fmax, pmax),
    list(function(a, b) torch_min(a, other = b), pmin), list(torch_clamp_min, pmax),
    list(function(a, b) torch_clamp(a, max = b), pmin),
    list(function(a, b) torch_where(a > 0, a, b), function(a, b) ifelse(a > 0, a, b)),
    list(max, max), list(range, range), list(function(a, b) torch_cat(list(a, b)), c)
  )
  limits <- c(int8 = 127, int16 = 32767, int32 = 2^31 - 1, int64 = 2^52)
  draw <- function(n, limit) ceiling(stats::runif(n) * limit) * sample(c(-1, 1), n, replace = TRUE)
  for (dtype in names(limits)) {
    a <- draw(4, limits[[dtype]])
    for (b in list(2, -7, 300, big, 2^40 + 1, draw(4, 100), draw(4, 2^45))) {
      for (pair in pairs) {
        result <- pair[[1]](tt(a, dtype = dtype), b)
        label <- paste(dtype, deparse1(pair[[2]]), deparse1(b))
        expect_false(result$is_floating_point(), label = label)
        expect_identical(as.numeric(result), pair[[2]](a, b), label = label)
      }
      expect_identical(as.numeric(b %% tt(a, dtype = dtype)), b %% a)
    }
  }
})

test_that("a number widens the dtype only if that cannot hold it", {
  bytes <- tt(as.raw(c(7, 200)))
  expect_true((bytes %/% 2)$dtype == torch_uint8())
  expect_true(bytes$clamp(0, 255)$dtype == torch_uint8())
  expect_tensor(bytes %% 300L, c(7, 200), "int64")
  expect_tensor(torch_maximum(bytes, -1L), c(7, 200), "int64")
  expect_error(bytes$remainder_(300L), "`other`.*uint8", class = "value_error")
  expect_tensor(tt(c(-5L, 5L)) %% 1.5, c(-5, 5) %% 1.5, "float32")
  expect_identical(as_array(tt(c(-5L, 5L)) %/% 0), c(-5L, 5L) %/% 0)
  expect_identical(as_array(tt(5L) %% 0), NaN)
})

test_that("comparisons and searches are exact, with one number or several", {
  a <- big + -1:1
  x <- tt(a, dtype = "int32")
  for (f in list(`==`, `!=`, `<`, `<=`, `>`, `>=`)) {
    for (b in list(big, big - 0.5, 2^32 + big, rep(big, 3), a + c(0.5, 0, -0.5), Inf)) {
      expect_identical(list(as_array(f(x, b)), as_array(f(b, x))), list(f(a, b), f(b, a)))
    }
  }
  expect_tensor(torch_gt(big, x), c(TRUE, FALSE, FALSE))
  expect_tensor(x$clone()$gt_(big - 0.5), c(0, 1, 1))
  expect_false(torch_equal(x, c(big, big, big + 1)))
  expect_tensor(torch_isin(x, c(big, 0.5)), a %in% big)
  expect_tensor(torch_isin(tt(bit64::as.integer64("9007199254740993")), 2^53), FALSE)
  for (b in list(big, big + 0.5, big + c(-0.5, 1))) {
    expect_identical(as.integer(torch_searchsorted(x, b, right = TRUE)), findInterval(b, a))
    expect_identical(as.integer(torch_bucketize(x, b, right = TRUE)), findInterval(a, b))
  }
})

test_that("whole doubles are stored exactly, and serve wherever only integers would", {
  mask <- tt(TRUE)
  cases <- alist(
    x$copy_(big), x$fill_(big), x$masked_fill(mask, big), x$masked_scatter(mask, big),
    x$index_put(list(1), big), x$index_fill(1, 1, big), x$index_copy(1, 1, big), x$put_(1, big),
    x$index_add(1, 1, big - 1), x$scatter(1, 1, big), x$scatter_add(1, 1, big - 1), x$clamp_(big),
    x$add_(big - 1), x$sub_(1 - big), x$mul_(big), x$bitwise_or(big - 1), x$lcm(big),
    `[<-`(x, 1, value = big), x$where(!mask, big)
  )
  for (case in cases) {
    x <- tt(1L, dtype = "int32")
    expect_identical(as_array(eval(case)), 16777217L, label = deparse1(case))
  }
  expect_error(tt(as.raw(1))$index_put(list(1), 300), "cannot hold", class = "value_error")
})

test_that("a constant beside integers keeps its fraction, and keeps them integer if it has none", {
  a <- c(-2L, 0L, 3L)
  b <- outer(a, 1:3) + 1L
  storage.mode(b) <- "integer"
  x <- tt(a)
  m <- tt(b)
  batch <- m$unsqueeze(1)
  cases <- list(
    torch_add(x, x, alpha = k) ~ a + k * a, x$sub(2L, alpha = k) ~ a - k * 2,
    torch_add(a, a, alpha = k) ~ a + k * a, x$add(x, alpha = tt(k)) ~ a + k * a,
    torch_addcmul(x, x, x, value = k) ~ a + k * a * a,
    torch_addmv(x, m, a, beta = k) ~ k * a + drop(b %*% a),
    torch_addmm(m, m, m, alpha = k) ~ b + k * b %*% b,
    torch_addbmm(m, batch, batch, beta = k) ~ k * b + b %*% b,
    torch_baddbmm(batch, batch, batch, alpha = k)[1, , ] ~ b + k * b %*% b,
    torch_addr(m, x, x, alpha = k) ~ b + k * outer(a, a),
    x$index_add(1, 3:1, x, alpha = k) ~ a + k * rev(a),
    nnf_threshold(x, 0, k) ~ ifelse(a > 0, a, k), nn_threshold(-0.5, k)(x) ~ ifelse(a > -0.5, a, k),
    nnf_hardtanh(x, -k, k) ~ pmin(pmax(a, -k), k), nnf_hardtanh(a, -k, k) ~ pmin(pmax(a, -k), k),
    torch_heaviside(x, k) ~ c(0, k, 1)
  )
  for (k in c(0.5, 1, 2)) {
    for (case in cases) {
      expect_tensor(eval(case[[2L]]), eval(case[[3L]]), if (k == 0.5) "float32" else "int64")
    }
  }
  expect_tensor(torch_add(tt(1L), tt(1L), alpha = big), big + 1, "int64")
  expect_tensor(nnf_threshold(tt(as.raw(c(0, 7))), -1L, 9L), c(0, 7))
  halved <- jit_trace(function(x) torch_addcmul(x, x, x, value = 0.5), x)
  expect_tensor(halved(x + 1L), a + 1 + (a + 1)^2 / 2)
})

test_that("in place, a fraction is refused only where the result would need it", {
  x <- tt(-2:0)
  expect_refusals(
    "value_error",
    x$addcmul_(x, x, value = 0.5) ~ "`value`.*float", x$add_(x, alpha = 0.5) ~ "`alpha`",
    nnf_hardtanh_(x, -0.5, 1) ~ "`min_val`", torch_threshold_(x, 0, 0.5) ~ "`value`"
  )
  expect_tensor(torch_threshold_(x, -1.5, 9), c(9, -1, 0), "int64")
})

test_that("one R number equals a scalar, or a vector of length 1", {
  for (number in list(1, 0.1, 1L, TRUE)) {
    x <- tt(number)
    expect_true(torch_equal(x, number) && torch_equal(number, x) && torch_equal(x[1], number))
    expect_false(torch_equal(x, 2) || torch_equal(x, 2.5) || torch_equal(x$expand(2), number))
  }
  expect_false(torch_equal(tt(big, dtype = "int32"), big - 1))
})

test_that("R's integers and doubles both serve where an operator wants one dtype", {
  expect_tensor(torch_heaviside(tt(c(-1, 0)), 0.5), c(0, 0.5), "float32")
  expect_tensor(torch_heaviside(tt(-1:0, dtype = "int8"), 1), c(0, 1), "int8")
  expect_tensor(torch_isclose(tt(1:2), c(1, 2.5)), c(TRUE, FALSE))
  expect_true(torch_allclose(tt(c(1, 2)), 1:2) && torch_allclose(c(1, 2), tt(1:2)))
  expect_false(torch_allclose(tt(big, dtype = "int32"), big - 1, rtol = 0))
  expect_tensor(torch_zeros(3)$scatter_add(1, 1:2, 1:2), c(1, 2, 0), "float32")
  expect_tensor(torch_zeros(3)$index_put(list(2:3), 1:2), c(0, 1, 2), "float32")
  expect_tensor(torch_dot(tt(c(0.5, 2)), 1:2), 4.5, "float32")
  expect_tensor(torch_dot(tt(1:2), c(big, 1)), big + 2, "int64")

  scheme <- function(zero_points) {
    # A later libtorch warns that quantized tensors are deprecated.
    suppressWarnings(
      torch_quantize_per_channel(torch_ones(2, 3), c(0.1, 0.5), zero_points, 0, "qint8")$qscheme()
    )
  }
  expect_true(scheme(c(0, 0)) == torch_per_channel_affine())
  expect_identical(format(scheme(c(0, 0.5))), "torch_per_channel_affine_float_qparams")
})
