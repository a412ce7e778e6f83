test_that("packing matches PyTorch, with orderings counted from 1", {
  fields <- function(x) list(x$data, x$batch_sizes, x$sorted_indices, x$unsorted_indices)
  expect_function_matches(
    fields(nn_utils_rnn_pack_padded_sequence(x, lengths, TRUE, enforce_sorted = FALSE)),
    paste(
      "(lambda data, sizes, to, back: (data, sizes, to + 1, back + 1))",
      "(*nn.utils.rnn.pack_padded_sequence(x, lengths, True, False))"
    ),
    x = layer_input(4, 5, 2), lengths = torch_tensor(c(2L, 4L, 1L, 2L))
  )
  packed <- nn_utils_rnn_pack_sequence(list(torch_tensor(1:3), torch_tensor(4:5), torch_tensor(6L)))
  expect_tensor(packed$data, c(1, 4, 6, 2, 5, 3), "int64")
  expect_tensor(packed$batch_sizes, 3:1, "int64")
  expect_null(packed$sorted_indices)
  expect_output(print(packed), "3 sequences of up to 3 steps; data of shape (6)", fixed = TRUE)
})

test_that("padding restores the original order", {
  sequences <- list(torch_tensor(6L), torch_tensor(1:3), torch_tensor(4:5))
  expected <- rbind(c(6, -1, -1), c(1, 2, 3), c(4, 5, -1))
  expect_tensor(nn_utils_rnn_pad_sequence(sequences, TRUE, -1), expected, "int64")
  expect_tensor(nn_utils_rnn_pad_sequence(sequences), t(pmax(expected, 0)), "int64")
  packed <- unserialize(serialize(nn_utils_rnn_pack_sequence(sequences, FALSE), NULL))
  padded <- nn_utils_rnn_pad_packed_sequence(packed, TRUE, -1, total_length = 4)
  expect_tensor(padded[[1L]], cbind(expected, -1), "int64")
  expect_tensor(padded[[2L]], c(1, 3, 2), "int64")
})

test_that("lengths and shapes that do not fit are refused", {
  x <- torch_zeros(3, 2, 1)
  altered <- function(field, value) {
    packed <- nn_utils_rnn_pack_padded_sequence(x, 2:3, enforce_sorted = FALSE)
    packed[[field]] <- value
    packed
  }
  expect_refusals(
    "value_error",
    nn_utils_rnn_pack_padded_sequence(x, c(4, 1)) ~ "only 3 time steps",
    nn_utils_rnn_pack_padded_sequence(x, c(3, 0)) ~ "`lengths`",
    nn_utils_rnn_pack_padded_sequence(x, 3) ~ "each of the 2 sequences",
    nn_utils_rnn_pack_padded_sequence(x, 2:3) ~ "enforce_sorted = FALSE",
    nn_utils_rnn_pack_sequence(list(x, torch_zeros(0, 2, 1))) ~ "\\[\\[2\\]\\]` is empty",
    nn_utils_rnn_pad_sequence(list(x, torch_zeros(3, 1, 1))) ~ "shape \\(time, 2, 1\\)",
    nn_utils_rnn_pad_packed_sequence(altered("data", torch_ones(5)), FALSE, 0, 2) ~ "total_length",
    nn_lstm(1, 1)(altered("data", torch_zeros(2, 1))) ~ "`input\\$data` must have shape \\(5",
    nn_lstm(1, 1)(altered("batch_sizes", torch_tensor(2:3))) ~ "never increase",
    nn_lstm(1, 1)(altered("sorted_indices", torch_tensor(1L))) ~ "sorted_indices"
  )
  expect_refusals(
    "type_error",
    nn_utils_rnn_pad_sequence(list()) ~ "`sequences`",
    nn_utils_rnn_pad_sequence(list(x, 1)) ~ "\\[\\[2\\]\\]` must be a tensor",
    nn_utils_rnn_pad_packed_sequence(x) ~ "`sequence` must be a packed sequence"
  )
})

test_that("padding on the left, unpadding and unpacking match PyTorch", {
  expect_function_matches(
    list(
      nn_utils_rnn_pad_sequence(list(x[1:1], x[2:3]), TRUE, 9, "left"),
      nn_utils_rnn_unpad_sequence(x, c(2, 0, 3, 1)),
      nn_utils_rnn_unpad_sequence(x, tt(c(4L, 1L, 2L)), batch_first = TRUE),
      nn_utils_rnn_unpack_sequence(nn_utils_rnn_pack_sequence(list(x[1:1], x[2:3]), FALSE)),
      nn_utils_rnn_unpack_sequence(nn_utils_rnn_packed_sequence(x[1], c(3, 1), c(2, 3, 1)))
    ),
    "[(rnn := nn.utils.rnn).pad_sequence([x[:1], x[1:]], True, 9, 'left'),
      rnn.unpad_sequence(x.clone(), torch.tensor([2, 0, 3, 1])),
      rnn.unpad_sequence(x, torch.tensor([4, 1, 2]), True),
      rnn.unpack_sequence(rnn.pack_sequence([x[:1], x[1:]], False)),
      rnn.unpack_sequence(rnn.PackedSequence(x[0], torch.tensor([3, 1]), torch.tensor([1, 2, 0])))
    ]",
    x = layer_input(3, 4, 2)
  )
  x <- torch_ones(3, 2)
  expect_refusals(
    "value_error",
    nn_utils_rnn_pad_sequence(list(x), padding_side = "top") ~ "`padding_side`",
    nn_utils_rnn_unpad_sequence(x, c(4, 1)) ~ "`padded_sequences` has only 3",
    nn_utils_rnn_packed_sequence(x, 1:2) ~ "batch_sizes` must be positive and never increase",
    nn_utils_rnn_packed_sequence(x, 2:1, c(1, 1)) ~ "each of 1 to 2 once"
  )
})

test_that("sequences of different dtypes keep their values", {
  sequences <- list(tt(1:2), tt(1.5))
  expect_tensor(nn_utils_rnn_pad_sequence(sequences), cbind(1:2, c(1.5, 0)), "float32")
  expect_tensor(nn_utils_rnn_pack_sequence(sequences)$data, c(1, 1.5, 2), "float32")
  expect_tensor(nn_utils_rnn_pad_sequence(list(tt(TRUE), tt(300L))), cbind(1L, 300L), "int64")
})

test_that("whole numbers are not padded with a fraction", {
  whole <- list(tt(1:2), tt(1L))
  packed <- nn_utils_rnn_pack_sequence(whole)
  expect_refusals(
    "value_error",
    nn_utils_rnn_pad_sequence(whole, padding_value = 0.5) ~ "`padding_value` is 0.5",
    nn_utils_rnn_pad_packed_sequence(packed, padding_value = -Inf) ~ "`padding_value` is -Inf"
  )
})
