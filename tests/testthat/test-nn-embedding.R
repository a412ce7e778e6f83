test_that("embeddings match PyTorch, with rows counted from 1", {
  x <- torch_tensor(rbind(c(1L, 5L, 2L), c(2L, 2L, 4L)))
  matches <- function(arguments, python, input = x) {
    expect_layer_matches(
      do.call(nn_embedding, c(5, 3, arguments)), paste0("nn.Embedding(5, 3, ", python, ")"),
      x = input, .python = "layer(x - 1)"
    )
  }
  matches(list(), "")
  matches(list(), "", x$to(dtype = "int32"))
  matches(list(), "", torch_zeros(0, dtype = "int64"))
  matches(list(padding_idx = 2), "padding_idx=1")
  matches(list(padding_idx = -1), "padding_idx=-1")
  matches(list(max_norm = 0.5, norm_type = 1), "max_norm=0.5, norm_type=1")
  matches(list(scale_grad_by_freq = TRUE), "scale_grad_by_freq=True")
})

test_that("the padding row starts at zero and gets no gradient", {
  layer <- nn_embedding(3, 1, padding_idx = 1)
  layer(torch_tensor(1:3))$sum()$backward()
  expect_tensor(layer$weight[1], 0)
  expect_tensor(layer$weight$grad, cbind(c(0, 1, 1)))
  expect_identical(nn_embedding(3, 1, padding_idx = -1)$padding_idx, 3)
})

test_that("an embedding takes a given table, R numbers and sparse gradients", {
  table <- torch_tensor(cbind(c(7, 8, 9)))
  layer <- nn_embedding(3, 1, padding_idx = 1, sparse = TRUE, .weight = table)
  result <- layer(c(3, 1, 3))
  result$sum()$backward()
  expect_tensor(result, cbind(c(9, 7, 9)))
  expect_true(layer$weight$grad$is_sparse())
  expect_tensor(layer$weight$grad, cbind(c(0, 0, 2)))
})

test_that("embedding bags match PyTorch, with offsets counted from 0", {
  x <- torch_tensor(c(1L, 5L, 2L, 2L, 4L, 3L))
  for (mode in c("sum", "mean", "max")) {
    expect_layer_matches(
      nn_embedding_bag(5, 3, mode = mode, padding_idx = 2),
      "nn.EmbeddingBag(5, 3, mode=mode, padding_idx=1)",
      x = x, mode = mode, offsets = torch_tensor(c(0L, 2L, 2L)),
      .call = list(layer(x, offsets), layer(x$view(c(2, 3)))),
      .python = "layer(x - 1, offsets), layer(x.view(2, 3) - 1)"
    )
  }
  expect_layer_matches(
    nn_embedding_bag(5, 3, max_norm = 1, mode = "sum", include_last_offset = TRUE),
    "nn.EmbeddingBag(5, 3, max_norm=1, mode='sum', include_last_offset=True)",
    x = x, offsets = torch_tensor(c(0L, 2L, 6L)), w = layer_input(6),
    .call = layer(x, offsets, w), .python = "layer(x - 1, offsets, w)"
  )
})

test_that("each row of a 2-d input is a bag, whatever `include_last_offset` is", {
  table <- torch_tensor(cbind(c(1, 10, 100)))
  bags <- torch_tensor(rbind(1:2, 2:3))
  result <- nnf_embedding_bag(bags, table, mode = "sum", include_last_offset = TRUE)
  expect_tensor(result, cbind(c(11, 110)))
})

test_that("nnf_one_hot() sets column k for class k", {
  expect_tensor(nnf_one_hot(torch_tensor(c(3L, 1L))), diag(3)[c(3, 1), ], "int64")
  expect_tensor(nnf_one_hot(torch_tensor(2:1, dtype = "int32"), 4), diag(4)[2:1, ], "int64")
})

test_that("rows, classes and offsets out of range are refused in 1-based terms", {
  layer <- nn_embedding(3, 2)
  bag <- nn_embedding_bag(3, 2)
  x <- torch_tensor(1:3)
  expect_refusals(
    "index_error",
    layer(x - 1L) ~ "starts at 1 but found a 0",
    layer(-x) ~ "starts at 1 but found a -3",
    layer(x + 1L) ~ "`input`.*from 1 to 3, but it holds 4",
    bag(x + 1L, 0) ~ "from 1 to 3",
    nn_embedding(3, 2, padding_idx = 0) ~ "`padding_idx`",
    nnf_embedding(x, layer$weight, padding_idx = -4) ~ "`padding_idx`",
    nnf_one_hot(x, 2) ~ "`tensor`.*from 1 to 2, but it holds 3",
    nnf_one_hot(x - 1L) ~ "starts at 1"
  )
  expect_refusals(
    "value_error",
    layer(c(1.5, 2)) ~ "`input` must hold whole numbers",
    nn_embedding(3, 2, .weight = torch_ones(2, 3)) ~ "`.weight` must have shape \\(3, 2\\)",
    nnf_embedding(x, torch_ones(3)) ~ "`weight`",
    bag(x) ~ "needs `offsets`", bag(x, integer()) ~ "must start at 0",
    bag(x$view(c(1, 3)), 0) ~ "`offsets` must be NULL",
    bag(x, 1) ~ "start at 0",
    bag(x, c(0, 900, 1)) ~ "never decrease",
    bag(x, c(0, 4)) ~ "not pass",
    bag(x, integer()) ~ "start at 0",
    nnf_embedding_bag(x, bag$weight, c(0, 2), include_last_offset = TRUE) ~ "end at",
    bag(x, 0, torch_ones(3)) ~ "needs `mode = \"sum\"`",
    nn_embedding_bag(3, 2, mode = "sum")(x, 0, torch_ones(2)) ~ "`per_sample_weights`",
    nn_embedding_bag(3, 2, mode = "max", sparse = TRUE) ~ "`sparse = FALSE`"
  )
  expect_error(layer(torch_ones(2)), "`input`.*not float32.*torch_long", class = "type_error")
})

test_that("from_pretrained() makes a layer of a table", {
  table <- torch_tensor(rbind(c(1, 2), c(3, 6)), requires_grad = TRUE)
  bag <- torch_tensor(rbind(1:2))
  frozen <- nn_embedding_bag$from_pretrained(table)
  expect_tensor(frozen(bag), rbind(c(2, 4)))
  expect_identical(c(frozen$weight$requires_grad, table$requires_grad), c(FALSE, TRUE))
  expect_tensor(nn_embedding_bag$from_pretrained(table, mode = "sum")(bag), rbind(c(4, 8)))

  learning <- nn_embedding$from_pretrained(as_array(table), freeze = FALSE, padding_idx = 1)
  rows <- learning(1:2)
  rows$sum()$backward()
  expect_tensor(rows, as_array(table))
  expect_tensor(learning$weight$grad, rbind(c(0, 0), c(1, 1)))
  expect_error(nn_embedding$from_pretrained(1:3), "`embeddings`", class = "value_error")
})

test_that("`.weight` stays what it was, and a parameter ties layers", {
  for (layer in c(nn_embedding, nn_embedding_bag)) {
    plain <- torch_ones(3, 2)
    first <- layer(3, 2, .weight = plain)
    expect_false(is_nn_parameter(plain) || plain$requires_grad)
    second <- layer(3, 2, .weight = first$weight)
    rows <- tt(cbind(2L))
    (first(rows) + second(rows))$sum()$backward()
    expect_tensor(first$weight$grad, matrix(c(0, 2, 0), 3, 2))
    expect_length(nn_module_list(list(first, second))$parameters, 1)
    frozen <- nn_parameter(torch_ones(3, 2), requires_grad = FALSE)
    expect_false(layer(3, 2, .weight = frozen)$weight$requires_grad)
  }
})
