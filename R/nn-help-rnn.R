#' Long short-term memory (LSTM) layer
#'
#' @description
#' `nn_lstm()` makes a recurrent layer, which reads a sequence one step at a time and remembers what
#' it has read. Use it for time series, text and other ordered data.
#'
#' Its memory is two vectors, which it updates at each step. The *hidden state* `h` is also the
#' output of that step. The *cell state* `c` stays inside, and can carry information over many
#' steps.
#'
#' One call runs a whole batch of sequences through all their steps.
#'
#' @section Input:
#' Call the layer as `layer(input, hx = NULL)`.
#'
#' `input` has shape (time, batch, `input_size`). **Time comes first, unless you pass
#' `batch_first = TRUE`**, which makes it (batch, time, `input_size`). A [dataloader()] puts the
#' batch first, so you will often want that. The wrong order usually gives no error, but a model
#' that learns badly.
#'
#' `input` can also be one sequence, of shape (time, `input_size`). For sequences of different
#' lengths, give a [packed sequence][nn_utils_rnn_pack_padded_sequence].
#'
#' `hx` is the state to start from, as `list(h, c)`. Both have the shape of the final states below.
#' `NULL` means zeros, so nothing is remembered from one call to the next unless you pass it.
#'
#' @section Output:
#' The layer returns `list(output, list(h, c))`, without names. Here `directions` is 2 for a
#' bidirectional layer, and otherwise 1.
#'
#' | Element | Holds | Shape |
#' |---|---|---|
#' | `[[1]]` | the last layer's `h` at every step | (time, batch, `directions * hidden_size`) |
#' | `[[2]][[1]]` | each layer's final `h` | (`num_layers * directions`, batch, `hidden_size`) |
#' | `[[2]][[2]]` | each layer's final `c` | (`num_layers * directions`, batch, `hidden_size`) |
#'
#' `batch_first = TRUE` puts the batch first in `output`, but not in the states. For one sequence,
#' none of them has a batch. For a packed input, `output` is packed too.
#'
#' In a bidirectional layer, the first `hidden_size` features of `output` come from reading
#' forwards, and the rest from reading backwards. The states are in the order: layer 1 forwards,
#' layer 1 backwards, layer 2 forwards, and so on. The backward reading ends at the *first* step. So
#' to summarize a sequence, take the final `h` rather than the last step of `output`.
#'
#' @section What one step computes:
#' From the input `x` of a step and the previous `h`, the layer computes `z`, and splits it into
#' four equal parts `z1` to `z4`. Three of them become *gates*, which are factors between 0 and 1.
#'
#' ```
#' z <- weight_ih %*% x + bias_ih + weight_hh %*% h + bias_hh
#' input_gate <- plogis(z1)
#' forget_gate <- plogis(z2)
#' candidate <- tanh(z3)
#' output_gate <- plogis(z4)
#' c <- forget_gate * c + input_gate * candidate
#' h <- output_gate * tanh(c)
#' ```
#'
#' @section Parameters:
#' The first layer has these parameters. Those of the second end in `_l2`, and so on. Those of the
#' backward direction also have `_reverse` at the end.
#'
#' | Name | Shape |
#' |---|---|
#' | `weight_ih_l1` | (`4 * hidden_size`, `input_size`) |
#' | `weight_hh_l1` | (`4 * hidden_size`, `hidden_size`) |
#' | `bias_ih_l1`, `bias_hh_l1` | (`4 * hidden_size`) |
#'
#' In later layers, `weight_ih` has `directions * hidden_size` columns. All start uniform within
#' `1 / sqrt(hidden_size)` of 0. The layers count from 1 in these names and from 0 in PyTorch's, so
#' convert its weights with [nn_utils_rnn_names_from_pytorch()].
#'
#' On an NVIDIA GPU, the layer runs through the cuDNN library, which needs the weights in one block
#' of memory. The layer moves them there when it is first called, and `$flatten_parameters()` does
#' so at once.
#'
#' @param input_size The number of features at each step. It is 1 for a single time series, and is
#'   not the length of the sequences.
#' @param hidden_size How many numbers the state holds. The output of each step has as many.
#' @param num_layers The number of recurrent layers to stack. Each reads the output of the one
#'   before.
#' @param bias Whether the layers learn biases.
#' @param batch_first Whether the input and the output have the batch before time.
#' @param dropout The probability of dropping each value that passes from one layer to the next, in
#'   training mode. It does nothing with `num_layers = 1`, and gives a warning then.
#' @param bidirectional Whether each layer also reads the sequence backwards, with a second set of
#'   weights.
#' @param ... Must be empty.
#' @param proj_size If above 0, each step ends by projecting `h` down to this many features, with a
#'   further parameter `weight_hr_l1`. It must be less than `hidden_size`. It then takes the place
#'   of `hidden_size` in the shapes of `h` and `output`, and in the columns of the weights that read
#'   them. `c` keeps its shape.
#' @return A module. Calling it returns a list of the output and the final states, with the dtype of
#'   the input.
#' @examplesIf torch_is_installed()
#' # 4 sequences of 10 steps, with 3 features at each step
#' x <- torch_randn(4, 10, 3)
#' lstm <- nn_lstm(input_size = 3, hidden_size = 8, batch_first = TRUE)
#' result <- lstm(x)
#'
#' output <- result[[1]]
#' output$shape
#' h <- result[[2]][[1]]
#' h$shape
#'
#' # The output of the last step is the final hidden state.
#' # In a tensor, the index -1 picks the last position. It drops nothing.
#' torch_equal(output[, -1, ], h[1, , ])
#'
#' # Read 5 more steps, and carry on from where the layer stopped
#' more <- lstm(torch_randn(4, 5, 3), hx = result[[2]])
#' more[[1]]$shape
#'
#' # A model that predicts one number from each sequence
#' forecaster <- nn_module(
#'   initialize = function(features, hidden) {
#'     self$lstm <- nn_lstm(features, hidden, num_layers = 2, batch_first = TRUE)
#'     self$head <- nn_linear(hidden, 1)
#'   },
#'   forward = function(x) {
#'     output <- self$lstm(x)[[1]]
#'     self$head(output[, -1, ])
#'   }
#' )
#' model <- forecaster(features = 3, hidden = 8)
#' model(x)
#' @seealso [nn_gru()] for a lighter layer, [nn_lstm_cell()] for one step at a time, and
#'   [nn_embedding()] to turn words into features.
#' @concept layers
#' @name nn_lstm
#' @order 1
NULL

#' Gated and simple recurrent layers
#'
#' @description
#' These layers read a sequence one step at a time, and keep what they have read in a vector `h`,
#' the *hidden state*. That is also the output of each step. Unlike [nn_lstm()], they have no second
#' state.
#'
#' * `nn_rnn()` makes the simplest recurrent layer, an Elman network. It soon forgets early steps.
#' * `nn_gru()` makes a gated recurrent unit. It learns how much of its state to keep, and so can
#'   remember for longer. It has three quarters of the parameters of an LSTM.
#'
#' @section Input and output:
#' Call a layer as `layer(input, hx = NULL)`. Below, `directions` is 2 for a bidirectional layer,
#' and otherwise 1.
#'
#' * `input` has shape (time, batch, `input_size`), or (batch, time, `input_size`) with
#'   `batch_first = TRUE`. It can also be one sequence of shape (time, `input_size`), or a
#'   [packed sequence][nn_utils_rnn_pack_padded_sequence].
#' * `hx` is the state to start from, and `NULL` means zeros. Its shape is
#'   (`num_layers * directions`, batch, `hidden_size`), whatever `batch_first` is. For one sequence
#'   it has no batch.
#'
#' The result is an unnamed list of two. The first element is the last layer's `h` at every step. It
#' is laid out like `input`, with `directions * hidden_size` features. The second is the final
#' state, shaped like `hx`. The two directions are ordered as in [nn_lstm()].
#'
#' @section What one step computes:
#' Both layers first transform the input `x` of the step, and the previous state:
#'
#' ```
#' a <- weight_ih %*% x + bias_ih
#' b <- weight_hh %*% h + bias_hh
#' ```
#'
#' In `nn_rnn()`, the new state is `tanh(a + b)`, or `pmax(a + b, 0)` with `"relu"`. `nn_gru()`
#' splits `a` and `b` into three equal parts each:
#'
#' ```
#' reset <- plogis(a1 + b1)
#' update <- plogis(a2 + b2)
#' candidate <- tanh(a3 + reset * b3)
#' h <- update * h + (1 - update) * candidate
#' ```
#'
#' @section Parameters:
#' The first layer has `weight_ih_l1`, `weight_hh_l1`, `bias_ih_l1` and `bias_hh_l1`. They have
#' `hidden_size` rows in `nn_rnn()`, and `3 * hidden_size` in `nn_gru()`. Otherwise they are named,
#' shaped and drawn as in [nn_lstm()], and `$flatten_parameters()` does the same.
#'
#' @param nonlinearity `"tanh"` or `"relu"`. `NULL` means `"tanh"`.
#' @param ... Must be empty.
#' @inheritParams nn_lstm
#' @return A module. Calling it returns a list of the output and the final state, with the dtype of
#'   the input.
#' @examplesIf torch_is_installed()
#' # 4 sequences of 10 steps, with 3 features at each step
#' x <- torch_randn(4, 10, 3)
#' gru <- nn_gru(input_size = 3, hidden_size = 8, batch_first = TRUE)
#' result <- gru(x)
#' result[[1]]$shape
#' result[[2]]$shape
#'
#' # Carry on from the final state
#' gru(torch_randn(4, 5, 3), hx = result[[2]])[[1]]$shape
#'
#' # Two layers that read in both directions give 16 features and 4 states
#' rnn <- nn_rnn(3, 8, num_layers = 2, bidirectional = TRUE, batch_first = TRUE)
#' lapply(rnn(x), dim)
#' @seealso [nn_gru_cell()] for one step at a time.
#' @concept layers
#' @name nn_gru
#' @order 1
NULL
