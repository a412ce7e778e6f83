# Each of these calls would crash or hang libtorch. See lantern/src/checks/preconditions.cpp.

test_that("the lowest integer cannot be divided by -1, but its neighbours can", {
  divisions <- list(
    `%/%`, `%%`, torch_fmod, torch_remainder, torch_floor_divide, function(x, y) x$fmod_(y),
    function(x, y) torch_div(x, y, rounding_mode = "trunc")
  )
  for (lowest in list(tt(-2^31, dtype = "int32"), torch_full(1, -2^63, dtype = "int64"))) {
    for (divide in divisions) {
      expect_error(divide(lowest, -1L), "overflows", class = "value_error")
      expect_error(divide(lowest, tt(-1L)[1]), "overflows", class = "value_error")
    }
    expect_tensor(torch_cat(list(lowest, lowest + 1L)) %% tt(c(2L, -1L)), c(0, 0))
    expect_gt((lowest / -1L)$item(), 2e9)
  }
})

test_that("a tensor that cannot be resized keeps its shape", {
  x <- torch_ones(2)
  expect_error(x$resize_(2^55), class = "torch_memory_error")
  expect_error(x$resize_as_(torch_ones(1)$expand(2^55)), class = "torch_memory_error")
  expect_refusals(
    "value_error",
    x$set_(torch_ones(4), -9, 2, 1) ~ "negative", x$set_(torch_ones(4), 2^62, 2, 1) ~ "storage",
    x$as_strided(2, 1, 2^61 + 2^30) ~ "storage_offset"
  )
  expect_tensor(x, c(1, 1))
  expect_tensor(x$resize_(c(2, 3))$fill_(2), matrix(2, 2, 3))
})

test_that("set_() shows neither the bytes of another dtype nor memory that was never set", {
  x <- torch_ones(2)
  source <- tt(c(1, 2, 3, 4, 5, 6))
  expect_refusals(
    "value_error",
    x$set_(tt(1:3)) ~ "`source`.*dtype", x$set_(source$double(), 0, 2) ~ "`source`.*dtype",
    x$set_(source, 3, c(2, 2)) ~ "past the end", x$set_(source[3:6], 1, 4) ~ "past the end",
    x$set_(source, 0, c(2, 2), c(2^55, 1)) ~ "past the end"
  )
  expect_tensor(x, c(1, 1))
  expect_tensor(x$set_(source, 2, c(2, 2)), rbind(3:4, 5:6))
})

test_that("counts and pivots that a kernel would follow out of bounds are refused", {
  v <- torch_ones(4)
  spd <- torch_eye(3)
  expect_refusals(
    "value_error",
    torch_repeat_interleave(v, torch_full(4, 2^62, dtype = "int64")) ~ "`repeats` adds up",
    torch_repeat_interleave(v, torch_full(1, 2^62, dtype = "int64")) ~ "`repeats` adds up",
    torch_repeat_interleave(repeats = c(1e9, 1 - 1e9), output_size = 1) ~ "negative",
    linalg_ldl_solve(spd, tt(c(1e9, 2, 3), dtype = "int32"), spd) ~ "pivots",
    linalg_ldl_solve(spd, tt(c(1, 2, -3), dtype = "int32"), spd) ~ "pivots",
    by_name("torch_segment_reduce", v, "sum", offsets = tt(c(0L, 1000000000L))) ~ "passes the end",
    by_name("torch_segment_reduce", v, "sum", lengths = tt(c(9L, -5L)), unsafe = TRUE) ~ "negative",
    torch_sparse_bsr_tensor(7, c(1, 0), torch_ones(2, 3, 4)) ~ "must end with",
    torch_sparse_bsc_tensor(0:2, c(1, 0), torch_ones(2, 0, 4)) ~ "empty block"
  )
  expect_tensor(by_name("torch_segment_reduce", v, "sum", offsets = tt(c(0L, 1L, 4L))), c(1, 3))
  # Its zero diagonal needs a block of two rows.
  swap <- tt(rbind(c(0, 2), c(2, 0)))
  factors <- linalg_ldl_factor(swap)
  expect_tensor(linalg_ldl_solve(factors[[1]], factors[[2]], swap), diag(2))
})

test_that("sizes that a kernel would divide by or index with are checked", {
  x <- torch_ones(2, 3, 4)
  a <- torch_ones(3, 3)
  expect_refusals(
    "value_error",
    torch_pixel_shuffle(x, 2^32) ~ "upscale_factor",
    torch_pdist(torch_ones(0, 2, requires_grad = TRUE)) ~ "no rows",
    torch_scaled_dot_product_attention(x, x, torch_ones(0, 3, 4), enable_gqa = TRUE) ~ "one head",
    by_name("torch_reflection_pad3d", x, list()) ~ "`padding` must have 6",
    by_name("torch_max_unpool2d", x, x$to("long"), integer()) ~ "`output_size` must have 2",
    by_name("torch_nll_loss", torch_ones(0), torch_ones(0, dtype = "long")) ~ "`target` is empty",
    by_name("torch_lstm_cell", a, list(a, a), a, a) ~ "12 rows",
    by_name("torch_gru_cell", a, a, a, a) ~ "9 rows",
    by_name("torch_lstm", x, list(x, x), list(a, a), FALSE, 1, 0, TRUE, FALSE, TRUE) ~ "each layer"
  )
  layer <- nn_lstm(4, 2)
  layer$bias_ih_l1 <- nn_parameter(torch_ones(1))
  expect_error(layer(x), "bias", class = "value_error")
})

test_that("mkldnn tensors are kept from the kernels that mishandle them", {
  skip_if_not(backends_mkldnn_is_available())
  x <- torch_ones(2, 2)
  opaque <- x$to_mkldnn()
  expect_refusals(
    "value_error",
    x$index_add_(1, 1:2, opaque) ~ "mkldnn", x$index_copy_(1, 1:2, opaque) ~ "mkldnn",
    x$scatter_reduce_(1, x$to("long"), opaque, "amax") ~ "mkldnn",
    nnf_avg_pool3d(torch_ones(1, 1, 2, 2, 2)$to_mkldnn(), 0) ~ "`kernel_size`"
  )
})

test_that("values on which a kernel fails or never ends are refused", {
  far_below <- tt(-1e15 - 0.5, dtype = "double")
  expect_refusals(
    "value_error",
    linalg_eigvals(torch_full(c(3, 3), NaN)) ~ "NaN",
    torch_matrix_power(torch_eye(2), -2^63) ~ "`n`",
    torch_special_legendre_polynomial_p(tt(0.5), 2^40) ~ "degree",
    torch_special_hermite_polynomial_h(tt(0.5), tt(c(1, Inf))) ~ "degree",
    torch_special_zeta(2, far_below) ~ "`other`", torch_polygamma(2, far_below) ~ "fraction",
    torch_special_polygamma(1, far_below$clone()$requires_grad_()) ~ "fraction"
  )
})

test_that("a position beyond R's integers is reported as out of range", {
  for (position in c(-2^63, 2^60)) {
    classes <- torch_cat(list(tt(1L), torch_full(1, position, dtype = "int64")))
    expect_error(nnf_one_hot(classes, 3), class = "index_error")
  }
})

test_that("the lowest int64 is refused as a dimension, a position and an offset", {
  lowest <- torch_full(c(1, 1), -2^63, dtype = "int64")
  expect_error(lowest$size(-2^63), "`dim`", class = "index_error")
  expect_error(torch_sparse_coo_tensor(lowest, 1), "`indices`", class = "index_error")
  bags <- function(offsets) nnf_embedding_bag(tt(1:2), torch_ones(2, 2), offsets)
  expect_error(bags(lowest[1, ]), "`offsets`", class = "value_error")
})

test_that("a transposed convolution does not spread its input past 32 bits", {
  x <- torch_ones(2, 4, 4, 4, 4)
  expect_error(
    nnf_conv_transpose3d(x, torch_ones(4, 4, 4, 4, 4), stride = 2^31 - 1), "`stride` times",
    class = "value_error"
  )
  spread <- nnf_conv_transpose1d(torch_ones(1, 2), torch_ones(1, 1, 1), stride = 3)
  expect_tensor(spread, rbind(c(1, 0, 0, 1)))
})

test_that("no sampler runs for ever, and no empty list is read", {
  expect_error(aten("binomial", tt(NaN), tt(0.5)), "`count` must be finite", class = "value_error")
  expect_tensor(aten("binomial", tt(3), tt(1)), 3)
  skip_if_not("aten::align_tensors" %in% operator_names(), "this libtorch has no named tensors")
  expect_error(aten("align_tensors", list()), "`tensors` cannot be empty", class = "value_error")
})
