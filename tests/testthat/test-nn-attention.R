hidden_pairs <- function(...) {
  mask <- torch_rand(...) > 0.6
  mask[.., 1] <- FALSE
  mask
}

test_that("attention matches PyTorch from the same seed", {
  torch_manual_seed(1)
  inputs <- list(
    q = random_leaf(3, 2, 8), k = random_leaf(5, 2, 8), v = random_leaf(5, 2, 8),
    pad = hidden_pairs(2, 5), pairs = hidden_pairs(3, 5), per_head = random_leaf(8, 3, 5)
  )
  layers <- alist(
    "nn.MultiheadAttention(8, 4)" = nn_multihead_attention(8, 4),
    "nn.MultiheadAttention(8, 4, 0.3, False)" = nn_multihead_attention(8, 4, 0.3, FALSE),
    "nn.MultiheadAttention(8, 4, 0.3, True, True, True).eval()" =
      nn_multihead_attention(8, 4, 0.3, TRUE, TRUE, TRUE)$eval()
  )
  uses <- alist(
    "(q, q, q)[0]" = layer(q, q, q)[[1]],
    "(q, k, v)[1]" = layer(q, k, v)[[2]],
    "(q, k, v, pad, True, pairs)[0]" = layer(q, k, v, pad, TRUE, pairs)[[1]],
    "(q, k, v, pad, False, pairs)[0]" = layer(q, k, v, pad, FALSE, pairs)[[1]],
    "(q, k, v, pad, False)[0]" = layer(q, k, v, pad$to(dtype = torch_uint8()), FALSE)[[1]],
    "(q, k, v, None, True, per_head, False)[1]" = layer(q, k, v, NULL, TRUE, per_head, FALSE)[[2]],
    "(q[:, 0], k[:, 0], v[:, 0], pad[0])[0]" = layer(q[, 1, ], k[, 1, ], v[, 1, ], pad[1, ])[[1]],
    "(q[:, 0], k[:, 0], v[:, 0])[1]" = layer(q[, 1, ], k[, 1, ], v[, 1, ])[[2]]
  )
  for (layer in names(layers)) {
    for (use in names(uses)) {
      call <- do.call(substitute, list(uses[[use]], list(layer = layers[[layer]])))
      rlang::inject(expect_same_derivatives(quote(!!call), paste0(layer, use), !!!inputs))
    }
  }
})

test_that("parameters have PyTorch's names and gradients, with separate sizes and batch first", {
  torch_manual_seed(1)
  inputs <- list(torch_randn(2, 3, 8), torch_randn(2, 5, 3), torch_randn(2, 5, 6))
  torch_manual_seed(2)
  layer <- nn_multihead_attention(8, 2, add_bias_kv = TRUE, kdim = 3, vdim = 6, batch_first = TRUE)
  nn_init_normal_(layer$in_proj_bias)
  result <- do.call(layer, inputs)
  result[[1]]$square()$sum()$backward()
  expect_matches_pytorch(
    list(result, lapply(layer$parameters, function(p) p$grad)),
    c(
      "torch.manual_seed(2)",
      "m = nn.MultiheadAttention(8, 2, add_bias_kv=True, kdim=3, vdim=6, batch_first=True)",
      "nn.init.normal_(m.in_proj_bias)",
      "result = m(*inputs)",
      "result[0].square().sum().backward()",
      "[result, {name: p.grad for name, p in m.named_parameters()}]"
    ),
    inputs = inputs
  )
  expect_null(do.call(layer, c(inputs, need_weights = FALSE))[[2]])
})

test_that("static keys and values match PyTorch", {
  torch_manual_seed(1)
  expect_same_derivatives(
    quote(nnf_multi_head_attention_forward(
      x, x, x, 4, 2, w, b, NULL, NULL, TRUE, 0, out, NULL,
      static_k = k, static_v = v
    )[[1]]),
    paste(
      "F.multi_head_attention_forward(x, x, x, 4, 2, w, b, None, None, True, 0., out, None,",
      "static_k=k, static_v=v)[0]"
    ),
    x = random_leaf(3, 2, 4), w = random_leaf(12, 4), b = random_leaf(12), out = random_leaf(4, 4),
    k = random_leaf(4, 5, 2), v = random_leaf(4, 5, 2)
  )
})

test_that("bad input to attention is named", {
  expect_error(nn_multihead_attention(8, 3), "divisor of `embed_dim`", class = "value_error")
  expect_error(nn_multihead_attention(8, 2, dropout = 2), "`dropout`", class = "value_error")
  layer <- nn_multihead_attention(4, 2)
  x <- torch_ones(3, 2, 4)
  expect_error(layer(torch_ones(3, 2, 5), x, x), "`query`", class = "value_error")
  expect_error(layer(x, NULL, x), "`key`", class = "type_error")
  expect_error(layer(x, x[, 1:1, ], x[, 1:1, ]), "batch size", class = "value_error")
  expect_error(layer(x, x, x[1:2, , ]), "length", class = "value_error")
  expect_error(layer(x, x, x, torch_ones(3, 2)), "`key_padding_mask`", class = "value_error")
  expect_error(
    layer(x, x, x, attn_mask = torch_ones(2, 3, 3)), "(3, 3) or (4, 3, 3)",
    fixed = TRUE, class = "value_error"
  )
  expect_error(layer(x, x, x, attn_mask = torch_tensor(matrix(1L, 3, 3))), class = "type_error")
})

test_that("causal attention and scaled dot-product attention match PyTorch", {
  expect_layer_matches(
    nn_multihead_attention(4, 2, batch_first = TRUE),
    "nn.MultiheadAttention(4, 2, batch_first=True)",
    x = layer_input(2, 3, 4), .call = layer(x, x, x, is_causal = TRUE),
    .python = "layer(x, x, x, attn_mask=torch.ones(3, 3).triu(1).bool())"
  )
  expect_all_same_derivatives(x = layer_input(2, 2, 3, 4), m = torch_eye(3)$flip(1) == 0, alist(
    "F.scaled_dot_product_attention(x, x * 2, x, m, 0.5, scale=0.3)" =
      nnf_scaled_dot_product_attention(x, x * 2, x, m, 0.5, scale = 0.3),
    "F.scaled_dot_product_attention(x, x[:, :1], x[:, 1:], is_causal=True, enable_gqa=True)" =
      nnf_scaled_dot_product_attention(x, x[, 1:1], x[, 2:2], is_causal = TRUE, enable_gqa = TRUE)
  ))
})
