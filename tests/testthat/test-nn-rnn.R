rnn_kinds <- list(
  list(make = nn_lstm, python = "nn.LSTM(%s)", states = 2L),
  list(make = nn_gru, python = "nn.GRU(%s)", states = 1L),
  list(make = nn_rnn, python = "nn.RNN(%s)", states = 1L),
  list(
    make = function(...) nn_rnn(..., nonlinearity = "relu"),
    python = "nn.RNN(%s, nonlinearity='relu')", states = 1L
  )
)

expect_rnn_matches <- function(kind, arguments, input_shape, state_shape = NULL) {
  python <- sprintf(kind$python, "3, 4, **dict(arguments)")
  x <- layer_input(input_shape)
  if (is.null(state_shape)) {
    return(expect_layer_matches(
      do.call(kind$make, c(3, 4, arguments)), python, x = x, arguments = arguments,
      .call = list(layer(x), layer$eval()(x)), .python = "layer(x), layer.eval()(x)"
    ))
  }
  hidden <- layer_input(state_shape, seed = 2)
  cell <- layer_input(state_shape, seed = 3)
  expect_layer_matches(
    do.call(kind$make, c(3, 4, arguments)), python,
    x = x, hidden = hidden, cell = cell, arguments = arguments,
    .call = layer(x, if (kind$states == 2L) list(hidden, cell) else hidden),
    .python = if (kind$states == 2L) "layer(x, (hidden, cell))" else "layer(x, hidden)"
  )
}

test_that("recurrent layers draw, compute and differentiate as PyTorch does", {
  deep <- list(num_layers = 2L, bidirectional = TRUE, batch_first = TRUE)
  for (kind in rnn_kinds) {
    expect_rnn_matches(kind, list(), c(5, 2, 3))
    expect_rnn_matches(kind, list(bias = FALSE, num_layers = 3L, dropout = 0.4), c(5, 2, 3))
    expect_rnn_matches(kind, deep, c(2, 5, 3))
    expect_rnn_matches(kind, deep, c(2, 5, 3), c(4, 2, 4))
    expect_rnn_matches(kind, list(), c(5, 3))
    expect_rnn_matches(kind, deep, c(5, 3), c(4, 4))
  }
})

test_that("packed sequences run as in PyTorch, with the state in the caller's order", {
  run <- function(layer, x, hx) {
    packed <- nn_utils_rnn_pack_padded_sequence(x, c(2, 5, 3), enforce_sorted = FALSE)
    result <- layer(packed, hx)
    list(nn_utils_rnn_pad_packed_sequence(result[[1L]]), result[[2L]])
  }
  python <- paste(
    "(lambda y, state: (nn.utils.rnn.pad_packed_sequence(y), state))",
    "(*layer(nn.utils.rnn.pack_padded_sequence(x, [2, 5, 3], enforce_sorted=False), %s))"
  )
  for (kind in rnn_kinds) {
    for (given in c(FALSE, TRUE)) {
      expect_layer_matches(
        kind$make(3, 4, bidirectional = TRUE), sprintf(kind$python, "3, 4, bidirectional=True"),
        x = layer_input(5, 3, 3), h = layer_input(2, 3, 4),
        .call = run(layer, x, if (given) list(h, list(h, -h))[[kind$states]]),
        .python = sprintf(python, if (given) c("h", "(h, -h)")[[kind$states]] else "None")
      )
    }
  }
})

test_that("weight names count layers from 1", {
  kinds <- c("weight_ih_l", "weight_hh_l", "bias_ih_l", "bias_hh_l")
  expect_named(
    nn_lstm(2, 3, num_layers = 2, bidirectional = TRUE)$parameters,
    paste0(kinds, rep(c("1", "1_reverse", "2", "2_reverse"), each = 4L))
  )
  expect_named(nn_gru(2, 3, bias = FALSE)$parameters, c("weight_ih_l1", "weight_hh_l1"))
})

test_that("a recurrent layer uses weights that were replaced, cast or copied", {
  layer <- nn_rnn(1, 1, bias = FALSE)
  layer$weight_ih_l1 <- nn_parameter(torch_full(c(1, 1), 0.5))
  layer$weight_hh_l1 <- nn_parameter(torch_full(c(1, 1), 2))
  copy <- layer$clone(deep = TRUE)$to(dtype = torch_double())
  copy$flatten_parameters()
  nn_init_zeros_(layer$weight_ih_l1)
  expected <- cbind(c(tanh(0.5), tanh(0.5 + 2 * tanh(0.5))))
  expect_tensor(copy(torch_ones(2, 1, dtype = "float64"))[[1L]], expected, "float64")
})

test_that("wrong shapes never reach the recurrent kernels", {
  lstm <- nn_lstm(3, 4)
  gru <- nn_gru(3, 4, batch_first = TRUE)
  x <- torch_zeros(5, 2, 3)
  h <- torch_zeros(1, 2, 4)
  packed <- nn_utils_rnn_pack_padded_sequence(x, c(5, 2))
  damaged <- nn_lstm(3, 4)
  damaged$weight_hh_l1 <- nn_parameter(torch_zeros(2, 2))
  expect_refusals(
    "value_error",
    lstm(torch_zeros(3)) ~ "`input` must have shape \\(time, batch, features\\)",
    lstm(torch_zeros(5, 2, 1)) ~ "`input_size` \\(3\\)",
    lstm(torch_zeros(0, 2, 3)) ~ "at least one time step",
    gru(torch_zeros(2, 0, 3)) ~ "at least one time step",
    lstm(x, list(h, torch_zeros(1, 1, 4))) ~ "`hx\\[\\[2\\]\\]` must have shape \\(1, 2, 4\\)",
    lstm(x[, 1], list(h, h)) ~ "must have shape \\(1, 4\\)",
    gru(x, h) ~ "`hx` must have shape \\(1, 5, 4\\)",
    gru(packed, torch_zeros(1, 1, 4)) ~ "`hx` must have shape \\(1, 2, 4\\)",
    nn_gru(2, 4)(packed) ~ "`input_size` \\(2\\)",
    damaged(x) ~ "`weight_hh_l1` must have shape \\(16, 4\\)"
  )
  expect_refusals(
    "type_error",
    lstm(x, h) ~ "`hx` must be a list of two",
    lstm(x, list(h, NULL)) ~ "`hx\\[\\[2\\]\\]` must be a tensor",
    gru(x, list(h, h)) ~ "`hx` must be a tensor",
    lstm(x$double()) ~ "`input` has dtype float64",
    lstm(x, list(h$double(), h)) ~ "has dtype float64",
    lstm(1:3) ~ "`input` must be a tensor"
  )
})

test_that("an LSTM with projections matches PyTorch", {
  for (bias in c(TRUE, FALSE)) {
    expect_layer_matches(
      nn_lstm(3, 4, 2, bias, bidirectional = TRUE, proj_size = 2),
      "nn.LSTM(3, 4, 2, bias, bidirectional=True, proj_size=2)",
      x = layer_input(5, 2, 3), bias = bias,
      .call = list(layer(x, layer(x)[[2]]), layer(x[, 1, ])),
      .python = "layer(x, layer(x)[1]), layer(x[:, 0])"
    )
  }
})

test_that("bad arguments of recurrent layers are named", {
  expect_refusals(
    "value_error",
    nn_lstm(3, 0) ~ "`hidden_size`",
    nn_gru(3, 4, num_layers = 0) ~ "`num_layers`",
    nn_gru(3, 4, dropout = 2) ~ "`dropout`",
    nn_rnn(3, 4, nonlinearity = "gelu") ~ "`nonlinearity`",
    nn_lstm(3, 4, proj_size = 4) ~ "`proj_size`",
    nn_lstm(3, 4, proj_size = 2)(torch_ones(1, 3), list(torch_ones(1, 4), torch_ones(1, 4))) ~
      "`hx\\[\\[1\\]\\]` must have shape \\(1, 2\\).*proj_size",
    nn_gru(3, 4, proj_size = 2) ~ "no argument `proj_size`. See `.nn_gru`",
    nn_lstm(3, 4, layers = 2) ~ "no argument `layers`. See `.nn_lstm`"
  )
  expect_warning(nn_lstm(3, 4, dropout = 0.5), "num_layers = 1", class = "torch_warning")
})
