#' Pad sequences to one length
#'
#' @description
#' Sequences must have one length to fit in one tensor. `nn_utils_rnn_pad_sequence()` fills up the
#' shorter ones to the length of the longest, and stacks them as a batch.
#'
#' `nn_utils_rnn_unpad_sequence()` takes such a batch apart again. It expects the padding at the end
#' of each sequence.
#'
#' @param sequences A list of tensors. The first dimension of each is time, and their other
#'   dimensions must agree. Different dtypes are promoted to one, as in [torch_cat()].
#' @param batch_first Whether the padded tensor has the batch before time.
#' @param padding_value The number to fill with. If the sequences go to [nn_embedding()], give its
#'   `padding_idx`, since 0 is not a row number.
#' @param padding_side `"right"` pads after the last step of a sequence, and `"left"` before its
#'   first.
#' @param padded_sequences A tensor of shape (time, batch, ...), or (batch, time, ...) with
#'   `batch_first = TRUE`.
#' @param lengths The length of each sequence without its padding, as a vector or a tensor.
#' @return `nn_utils_rnn_pad_sequence()` returns a tensor of shape (longest time, batch, ...), or
#'   (batch, longest time, ...) with `batch_first = TRUE`. `nn_utils_rnn_unpad_sequence()` returns a
#'   list with a tensor for each sequence. Both copy the values and keep their dtype.
#' @examplesIf torch_is_installed()
#' sequences <- list(torch_tensor(c(1, 2, 3)), torch_tensor(4))
#' padded <- nn_utils_rnn_pad_sequence(sequences, batch_first = TRUE)
#' padded
#'
#' nn_utils_rnn_pad_sequence(sequences, TRUE, padding_value = -1, padding_side = "left")
#'
#' nn_utils_rnn_unpad_sequence(padded, lengths = c(3, 1), batch_first = TRUE)
#' @seealso [nn_utils_rnn_pack_padded_sequence()] to make a recurrent layer skip the padding.
#' @concept layers
#' @name nn_utils_rnn_pad_sequence
#' @order 1
NULL

#' Pack sequences of different lengths for a recurrent layer
#'
#' @description
#' A recurrent layer such as [nn_lstm()] reads padding as if it were data, which spoils the final
#' state of a short sequence. A *packed sequence* holds a batch without any padding. Given one, the
#' layer stops at each sequence's own end, and its output is packed too.
#'
#' * `nn_utils_rnn_pack_padded_sequence()` packs a padded tensor, given the true lengths.
#' * `nn_utils_rnn_pack_sequence()` packs a list of tensors.
#' * `nn_utils_rnn_pad_packed_sequence()` turns a packed sequence into a padded tensor.
#' * `nn_utils_rnn_unpack_sequence()` turns it into a list of tensors.
#' * `nn_utils_rnn_packed_sequence()` builds one from its fields. Use it after you have computed
#'   something from the `$data` of another.
#'
#' Unpacking gives the sequences back in their original order.
#'
#' @section The fields of a packed sequence:
#' * `$data` holds the first steps of all the sequences, longest sequence first. Then come the
#'   second steps of those that have one, and so on.
#' * `$batch_sizes` holds the number of sequences at each step, as an int64 tensor on the CPU.
#' * `$sorted_indices` holds the positions that sort the batch from longest to shortest, and
#'   `$unsorted_indices` those that undo this. They count from 1. Both are `NULL` with
#'   `enforce_sorted = TRUE`.
#'
#' @param input A tensor of shape (time, batch, ...), or (batch, time, ...) with
#'   `batch_first = TRUE`. The padding must be at the end of each sequence.
#' @param lengths The length of each sequence without its padding, as a vector or a tensor. Each is
#'   at least 1.
#' @param batch_first Whether the padded tensor has the batch before time.
#' @param enforce_sorted With `TRUE`, it is an error unless the sequences run from longest to
#'   shortest. Pass `FALSE` to give them in any order.
#' @param sequences A list of tensors. The first dimension of each is time, and their other
#'   dimensions must agree. Different dtypes are promoted to one, as in [torch_cat()].
#' @param sequence,packed_sequences A packed sequence.
#' @param padding_value The number to pad with.
#' @param total_length The length to pad to, which is at least that of the longest sequence. `NULL`
#'   means just that length.
#' @param data,batch_sizes,sorted_indices The fields of the same names, described below.
#' @return The three functions that pack or build return an object of class `PackedSequence`.
#'
#' `nn_utils_rnn_pad_packed_sequence()` returns a list of two: the padded tensor, and an int64
#' tensor of the lengths. `nn_utils_rnn_unpack_sequence()` returns a list with a tensor for each
#' sequence. The values keep their dtype throughout.
#' @examplesIf torch_is_installed()
#' sequences <- list(torch_tensor(c(1, 2)), torch_tensor(c(10, 20, 30)))
#' packed <- nn_utils_rnn_pack_sequence(sequences, enforce_sorted = FALSE)
#' packed$data
#' packed$batch_sizes
#'
#' # Change the values, and unpack them
#' negated <- nn_utils_rnn_packed_sequence(
#'   -packed$data, packed$batch_sizes, packed$sorted_indices
#' )
#' nn_utils_rnn_unpack_sequence(negated)
#'
#' # A padded batch of 2 sequences with 3 features. The first has only 2 real steps.
#' batch <- torch_randn(2, 4, 3)
#' packed <- nn_utils_rnn_pack_padded_sequence(
#'   batch,
#'   lengths = c(2, 4), batch_first = TRUE, enforce_sorted = FALSE
#' )
#' result <- nn_gru(3, 2)(packed)
#' output <- nn_utils_rnn_pad_packed_sequence(result[[1]], batch_first = TRUE)[[1]]
#' output[1, , ]
#'
#' # The final state of the first sequence is its output at step 2
#' result[[2]][1, 1, ]
#' @seealso [nn_utils_rnn_pad_sequence()] to make a padded tensor from a list.
#' @concept layers
#' @name nn_utils_rnn_pack_padded_sequence
#' @order 1
NULL
