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
