# In each case `n` is the batch size and `k` another free size. The trace must do what the layer
# does for other values of both, with the same random numbers.
expect_layers_trace <- function(cases, env = parent.frame()) {
  for (i in seq(1L, length(cases), 2L)) {
    torch_manual_seed(i)
    inputs <- function(n, k) {
      given <- eval(cases[[i + 1L]], list(n = n, k = k), env)
      if (is.list(given)) given else list(given)
    }
    layer <- eval(cases[[i]], env)
    traced <- do.call(jit_trace, c(layer, inputs(2L, 6L), respect_mode = FALSE))
    loaded <- jit_unserialize(jit_serialize(traced))
    for (others in list(inputs(5L, 9L), inputs(1L, 4L))) {
      seeded <- function(fn) with_torch_manual_seed(do.call(fn, others), seed = 1)
      expect_same_tensors(seeded(loaded), seeded(layer), deparse1(cases[[i]]))
    }
  }
}

r <- torch_randn
classes <- function(count, ...) torch_randint(1, count + 1, c(...), dtype = "int64")

# A module around `layer`, for calls with more than tensors.
calling <- nn_module(
  initialize = function(layer, call) {
    self$layer <- layer
    self$call <- call
  },
  forward = function(...) self$call(self$layer, ...)
)

test_that("convolution, pooling and resizing layers trace for any size", {
  unpool <- function(x) {
    pooled <- nnf_max_pool2d(x, 2, return_indices = TRUE)
    nnf_max_unpool2d(pooled[[1]], pooled[[2]], 2, output_size = x$shape)
  }
  to_size <- nn_module(
    initialize = function() self$up <- nn_conv_transpose2d(2, 1, 3, stride = 2),
    forward = function(x) self$up(x, output_size = x$shape[3:4] * 2 + 2)
  )
  expect_layers_trace(alist(
    nn_conv1d(2, 3, 3, padding = "same", padding_mode = "circular"), r(n, 2, k),
    nn_conv2d(2, 3, 3, padding = "same"), r(n, 2, k, 5),
    nn_conv3d(1, 2, 2), r(n, 1, k, 3, 3),
    to_size(), r(n, 2, k, 3),
    nn_max_pool1d(2, ceil_mode = TRUE), r(n, 2, k),
    nn_avg_pool2d(2), r(n, 2, k, 4),
    nn_lp_pool1d(2, 2), r(n, 2, k),
    nn_adaptive_avg_pool2d(list(NULL, 2)), r(n, k, 4),
    nn_adaptive_max_pool3d(c(2, NA, NA)), r(n, 1, 3, k, n),
    nn_fractional_max_pool2d(2, output_ratio = 0.5), r(n, 2, k, 5),
    unpool, r(n, 2, k, 4),
    function(x) nnf_max_unpool1d(x, torch_ones_like(x, dtype = "int64")$cumsum(3), 2), r(n, 2, k),
    nn_reflection_pad1d(2), r(n, 2, k),
    nn_circular_pad2d(1), r(n, 2, k, 3),
    nn_channel_shuffle(2), r(n, 4, k),
    nn_upsample(scale_factor = 1.5, mode = "bilinear"), r(n, 2, k, 3),
    function(x) nnf_interpolate(x, scale_factor = 0.5, mode = "area"), r(n, 2, k),
    function(x) nnf_interpolate(x, scale_factor = 1.3, recompute_scale_factor = TRUE), r(n, 2, k),
    function(x) nnf_fold(nnf_unfold(x, 2), x$shape[3:4], 2), r(n, 2, k, 3),
    function(x, a) nnf_grid_sample(x, nnf_affine_grid(a, x$shape)), list(r(n, 1, k, 3), r(n, 2, 3))
  ))
})

test_that("normalization, dropout and embedding layers trace for any size", {
  expect_layers_trace(alist(
    nn_batch_norm1d(3), r(n + 1, 3),
    nn_batch_norm2d(3)$eval(), r(n, 3, k, 2),
    nn_sync_batch_norm(3), r(n, 3, k),
    nn_dropout1d(), r(n, k),
    nn_instance_norm1d(3, affine = TRUE), r(n, 3, k),
    nn_group_norm(2, 4), r(n, 4, k),
    nn_rms_norm(3), r(n, k, 3),
    nn_dropout2d(), r(n, 3, k, 2),
    nn_softmax2d(), r(n, 3, k, 2),
    nn_prelu(3), r(n, 3, k),
    nn_bilinear(2, 3, 2), list(r(n, 2), r(n, 3)),
    nn_unflatten(2, c(2, -1)), r(n, 2 * k),
    function(x) nnf_gumbel_softmax(x, hard = TRUE), r(n, k),
    nn_embedding(7, 2, padding_idx = 1), classes(7, n, k),
    nn_embedding_bag(7, 2), classes(7, n, k),
    nn_embedding_bag(7, 2), list(classes(7, k + 4), torch_arange(0L, n - 1L)),
    nn_adaptive_log_softmax_with_loss(16, 9, c(3, 6)), list(r(n, 16), classes(9, n))
  ))

  averaging <- nn_batch_norm1d(1, momentum = NULL)
  traced <- jit_trace(averaging, r(2, 1))
  for (mean in c(1, 2, 6)) traced(tt(matrix(mean + -1:1)))
  expect_tensor(traced$running_mean, 3)
})

test_that("recurrent and attention layers trace for any size", {
  packed <- function(rnn, x, lengths) {
    sequences <- nn_utils_rnn_pack_padded_sequence(x, lengths, enforce_sorted = FALSE)
    result <- rnn(sequences)
    list(nn_utils_rnn_pad_packed_sequence(result[[1]]), result[[2]])
  }
  repacked <- function(a, b) {
    nn_utils_rnn_pad_packed_sequence(nn_utils_rnn_pack_sequence(list(a, b), FALSE))
  }
  masked <- function(layer, x, mask) layer(x, x, x, attn_mask = mask > 2)
  expect_layers_trace(alist(
    nn_lstm(3, 2), list(r(k, n, 3), list(r(1, n, 2), r(1, n, 2))),
    nn_gru(3, 2), r(k, 3),
    nn_lstm(3, 4, proj_size = 2), r(k, n, 3),
    nn_lstm_cell(3, 2), r(n, 3),
    nn_gru_cell(3, 2), list(r(n, 3), r(n, 2)),
    calling(nn_lstm(3, 2, bidirectional = TRUE), packed), list(r(k, n, 3), classes(k, n)),
    repacked, list(r(n, 2), r(k, 2)),
    nn_multihead_attention(4, 2, add_bias_kv = TRUE, add_zero_attn = TRUE),
    list(r(k, n, 4), r(3, n, 4), r(3, n, 4)),
    calling(nn_multihead_attention(4, 2), masked), list(r(k, n, 4), r(2 * n, k, k)),
    calling(nn_transformer_encoder_layer(4, 2, 8), function(layer, x) layer(x, is_causal = TRUE)),
    r(k, n, 4),
    nn_transformer(4, 2, 1, 1, 8)$eval(), list(r(k, n, 4), r(k + 1, n, 4))
  ))
})

test_that("losses and distributions trace for any size", {
  expect_layers_trace(alist(
    nn_mse_loss(), list(r(n, k), r(n, k)),
    nn_bce_loss(), list(torch_rand(n, 1), torch_rand(n)),
    nn_bce_with_logits_loss(), list(r(n, k), torch_rand(n, k)),
    nn_cross_entropy_loss(), list(r(n, k), classes(k, n)),
    nn_cross_entropy_loss(1:3, label_smoothing = 0.1), list(r(n, 3, k), classes(3, n, k)),
    nn_gaussian_nll_loss(), list(r(n, k), r(n, k), torch_rand(n)),
    nn_multi_margin_loss(), list(r(n, k), classes(k, n)),
    nn_multilabel_soft_margin_loss(), list(r(n, k), torch_rand(n, k)),
    nn_kl_div_loss(reduction = "batchmean"), list(r(n, k), torch_rand(n, k)),
    nn_triplet_margin_with_distance_loss(), list(r(n, k), r(n, k), r(n, k)),
    nn_aum_loss(), list(r(n * k), classes(2, n * k)),
    nn_ctc_loss(),
    list(r(k, n, 4)$log_softmax(3), classes(3, n, 2), classes(2, n) + 2L, classes(2, n)),
    function(x) distr_normal(x, 1)$sample(3), r(n, k),
    function(x) distr_normal(x, x$exp())$log_prob(x * 2), r(n, k),
    function(x) distr_bernoulli(logits = x)$sample(), r(n, k),
    function(x) distr_gamma(x$exp(), 1)$log_prob(x$abs()), r(n, k),
    function(x) distr_categorical(logits = x)$sample(2), r(n, k),
    function(x, y) distr_categorical(logits = x)$log_prob(y), list(r(n, k), classes(k, n)),
    function(x) distr_multivariate_normal(x, torch_eye(ncol(x)))$log_prob(x * 2), r(n, k),
    function(x) distr_independent(distr_weibull(x$exp(), 2), 1)$log_prob(x$abs()), r(n, k),
    function(x) distr_transformed_distribution(distr_normal(x, 1), distr_exp_transform())$cdf(x),
    r(n, k),
    function(x) distr_logistic_normal(x[, 1:1], 1)$log_prob(x[, 1:2]$softmax(2)), r(n, k)
  ))
})
