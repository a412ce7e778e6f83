test_that("encoder layers match PyTorch from the same seed, dropout included", {
  torch_manual_seed(1)
  cases <- alist(
    "nn.TransformerEncoderLayer(8, 2, 16)(x)" = nn_transformer_encoder_layer(8, 2, 16)(x),
    "nn.TransformerEncoderLayer(8, 2, 16)(x[0])" = nn_transformer_encoder_layer(8, 2, 16)(x[1, , ]),
    "nn.TransformerEncoderLayer(8, 2, 16, 0.2, 'gelu', 0.1, True, True)(x, later, pad)" =
      nn_transformer_encoder_layer(8, 2, 16, 0.2, "gelu", 0.1, TRUE, TRUE)(x, later, pad),
    "nn.TransformerEncoderLayer(8, 2, 16, 0., torch.tanh, batch_first=True)(x, later)" =
      nn_transformer_encoder_layer(8, 2, 16, 0, nn_tanh(), 1e-5, TRUE)(x, is_causal = TRUE),
    "nn.TransformerEncoderLayer(8, 2, 16, bias=False)(x, (later | second)[:3, :3])" =
      nn_transformer_encoder_layer(8, 2, 16, bias = FALSE)(x, second[1:3, 1:3], is_causal = TRUE)
  )
  expect_all_same_derivatives(
    cases,
    x = random_leaf(3, 4, 8), later = torch_tensor(upper.tri(diag(4))),
    second = torch_tensor(col(diag(4)) == 2), pad = torch_tensor(outer(2:4, 1:4, "<"))
  )
})

test_that("an encoder has independent layers, with PyTorch's names and gradients", {
  torch_manual_seed(1)
  x <- torch_randn(4, 3, 8)
  pad <- torch_tensor(outer(2:4, 1:4, "<"))
  torch_manual_seed(2)
  layer <- nn_transformer_encoder_layer(8, 2, 16)
  encoder <- nn_transformer_encoder(layer, 2, nn_layer_norm(8))
  output <- encoder(x, src_key_padding_mask = pad, is_causal = TRUE)
  (output * x)$mean()$backward()
  expect_matches_pytorch(
    list(output, lapply(encoder$parameters, function(p) p$grad)),
    c(
      "torch.manual_seed(2)",
      "m = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16), 2, nn.LayerNorm(8))",
      "output = m(x, torch.ones(4, 4).triu(1).bool(), pad)",
      "(output * x).mean().backward()",
      "[output, {name: p.grad for name, p in m.named_parameters()}]"
    ),
    x = x, pad = pad
  )
  expect_true(is_undefined_tensor(layer$linear1$weight$grad))

  encoder$eval()
  expect_tensor(unserialize(serialize(encoder, NULL))(x), as_array(encoder(x)))
})

test_that("bad input to the encoder is named", {
  layer <- nn_transformer_encoder_layer(4, 2, 4)
  expect_error(nn_transformer_encoder_layer(4, 3), "`nhead`", class = "value_error")
  expect_error(nn_transformer_encoder_layer(4, 2, 4, 0, "elu"), "`activ", class = "value_error")
  expect_error(layer(torch_ones(2, 3)), "`src`", class = "value_error")
  expect_error(
    layer(torch_ones(3, 4), torch_ones(1, 3), is_causal = TRUE), "`src_mask`",
    class = "value_error"
  )
  expect_error(nn_transformer_encoder(nn_relu, 2), "`encoder_layer`", class = "type_error")
  expect_error(nn_transformer_encoder(layer, 1.5), "`num_layers`", class = "value_error")
  expect_error(nn_transformer_encoder(layer, 1, nn_layer_norm), "`norm`", class = "type_error")
})

test_that("decoder layers and decoders match PyTorch from the same seed, dropout included", {
  tgt <- layer_input(3, 3, 8)
  memory <- layer_input(4, 3, 8, seed = 2)
  expect_layer_matches(
    nn_transformer_decoder_layer(8, 2, 16), "nn.TransformerDecoderLayer(8, 2, 16)",
    .call = layer(tgt, memory, later[1:3, 1:3], NULL, pad[, 2:4], pad),
    .python = "layer(tgt, memory, later[:3, :3], None, pad[:, 1:], pad)",
    tgt = tgt, memory = memory, later = tt(upper.tri(diag(4))), pad = tt(outer(2:4, 1:4, "<"))
  )
  expect_layer_matches(
    nn_transformer_decoder(
      nn_transformer_decoder_layer(8, 2, 16, 0.2, "gelu", 0.1, TRUE, TRUE, FALSE), 2, nn_rms_norm(8)
    ),
    "nn.TransformerDecoder(
      nn.TransformerDecoderLayer(8, 2, 16, 0.2, 'gelu', 0.1, True, True, False), 2, nn.RMSNorm(8))",
    .call = layer(tgt[, 1, ], memory[, 1, ], tgt_is_causal = TRUE, memory_is_causal = TRUE),
    .python = "layer(tgt[:, 0], memory[:, 0], later[:3, :3], later[:3])",
    tgt = tgt, memory = memory, later = tt(upper.tri(diag(4)))
  )
})

test_that("a transformer has PyTorch's initial weights, names, values and gradients", {
  for (bias in c(TRUE, FALSE)) {
    python <- sprintf("nn.Transformer(8, 2, 2, 1, 16, batch_first=True, bias=bool(%d))", bias)
    model <- function() nn_transformer(8, 2, 2, 1, 16, batch_first = TRUE, bias = bias)
    expect_layer_matches(
      model(), python,
      .call = layer(src, tgt, NULL, NULL, NULL, pad, NULL, pad, tgt_is_causal = TRUE),
      .python = "layer(src, tgt, None, torch.ones(2, 2).triu(1).bool(), None, pad, None, pad)",
      src = layer_input(3, 4, 8), tgt = layer_input(3, 2, 8, seed = 2),
      pad = tt(outer(2:4, 1:4, "<"))
    )
    expect_matches_pytorch(names(model()$state_dict()), paste0("list(", python, ".state_dict())"))
  }
})

test_that("a transformer takes sides of the user's, and names bad input", {
  encoder <- nn_module(forward = function(src, ...) src * 0)()
  decoder <- nn_module(forward = function(tgt, memory, ...) tgt + memory)()
  model <- nn_transformer(2, 1, custom_encoder = encoder, custom_decoder = decoder)
  expect_tensor(model(torch_ones(1, 2), torch_ones(1, 2)), matrix(1, 1, 2))
  layer <- nn_transformer_decoder_layer(2, 1, 2)
  x <- torch_ones(3, 2)
  expect_refusals(
    "torch_error",
    model(torch_ones(1, 2, 2), torch_ones(1, 3, 2)) ~ "`src` and `tgt`",
    layer(x, torch_ones(3, 4)) ~ "`memory`",
    layer(x, x, memory_mask = x, memory_is_causal = TRUE) ~ "`memory_mask`",
    nn_transformer(2, 1, custom_encoder = nn_relu) ~ "`custom_encoder`",
    nn_transformer(2, 1, -1) ~ "`num_encoder_layers`",
    nn_transformer_decoder(1, 1) ~ "`decoder_layer`"
  )
})
