test_that("cells draw, compute and differentiate as PyTorch's do, with and without a batch", {
  cells <- alist(
    "nn.RNNCell(3, 4)" = nn_rnn_cell(3, 4),
    "nn.RNNCell(3, 4, False, 'relu')" = nn_rnn_cell(3, 4, FALSE, "relu"),
    "nn.LSTMCell(3, 4)" = nn_lstm_cell(3, 4),
    "nn.LSTMCell(3, 4, False)" = nn_lstm_cell(3, 4, FALSE),
    "nn.GRUCell(3, 4)" = nn_gru_cell(3, 4)
  )
  for (python in names(cells)) {
    expect_layer_matches(
      eval(cells[[python]]), python,
      x = layer_input(2, 3), .call = list(layer(x * 2, layer(x)), layer(x[1], layer(x[2]))),
      .python = "layer(x * 2, layer(x)), layer(x[0], layer(x[1]))"
    )
  }
})

test_that("a cell loads PyTorch's file, and survives saving", {
  path <- withr::local_tempfile()
  x <- torch_randn(2, 3)
  expected <- pytorch(x = x, path = path, c(
    "cell = nn.GRUCell(3, 4)", "torch.save(cell, path)", "cell(x).tolist()"
  ))
  cell <- nn_gru_cell(3, 4)
  cell$load_state_dict(torch_load(path))
  copies <- list(cell, cell$clone(deep = TRUE), unserialize(serialize(cell, NULL)))
  for (each in c(copies, torch_load(torch_serialize(cell)))) {
    expect_tensor(each(x)$flatten(), unlist(expected))
  }
})

test_that("bad input to a cell is named", {
  x <- torch_ones(2, 3)
  expect_refusals(
    "value_error",
    nn_gru_cell(3, 0) ~ "`hidden_size`",
    nn_rnn_cell(3, 4, nonlinearity = "gelu") ~ "`nonlinearity`",
    nn_gru_cell(2, 4)(x) ~ "`input_size` \\(2\\)",
    nn_gru_cell(3, 4)(x$unsqueeze(1)) ~ "\\(batch, features\\) or",
    nn_gru_cell(3, 4)(x, torch_ones(1, 4)) ~ "\\(2, 4\\), that is \\(batch, hidden_size\\)"
  )
  expect_refusals(
    "type_error",
    nn_lstm_cell(3, 4)(x, torch_ones(2, 4)) ~ "`hx` must be a list of two",
    nn_rnn_cell(3, 4)(x$to("float64")) ~ "`input` has dtype float64"
  )
})
