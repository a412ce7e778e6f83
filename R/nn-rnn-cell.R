nn_rnn_cell_base <- nn_module(
  "nn_rnn_cell_base",
  initialize = function(mode, input_size, hidden_size, bias) {
    self$input_size <- check_whole_number(input_size, min = 1)
    self$hidden_size <- check_whole_number(hidden_size, min = 1)
    self$bias <- check_flag(bias)
    rows <- rnn_gate_counts[[mode]] * as.double(hidden_size)
    self$weight_ih <- empty_parameter(rows, input_size)
    self$weight_hh <- empty_parameter(rows, hidden_size)
    self$bias_ih <- if (bias) empty_parameter(rows)
    self$bias_hh <- if (bias) empty_parameter(rows)
    self$reset_parameters()
  },
  reset_parameters = function() {
    bound <- 1 / sqrt(self$hidden_size)
    for (weight in list(self$weight_ih, self$weight_hh, self$bias_ih, self$bias_hh)) {
      if (!is.null(weight)) nn_init_uniform_(weight, -bound, bound)
    }
  }
)

#' One step of a recurrent layer
#'
#' @description
#' A cell computes one step of a recurrent layer, for a loop that you write yourself. You need that
#' when a step's input depends on the step before, as when a model reads its own forecast. If the
#' whole input is known, the layer is faster.
#'
#' `nn_rnn_cell()`, `nn_lstm_cell()` and `nn_gru_cell()` compute the steps of [nn_rnn()],
#' [nn_lstm()] and [nn_gru()], whose pages give the formulas.
#'
#' Call a cell as `cell(input, hx = NULL)`. `input` has shape (batch, `input_size`). The state `hx`
#' has shape (batch, `hidden_size`), and `NULL` means zeros. You may leave the batch out of both.
#' For an LSTM, `hx` is a list of two such tensors: the hidden state and the cell state.
#'
#' The parameters are `$weight_ih`, `$weight_hh`, `$bias_ih` and `$bias_hh`. They have the shapes of
#' those of a first layer, and start uniform within `1 / sqrt(hidden_size)` of 0.
#'
#' @param input_size How many numbers the cell reads at each step.
#' @param hidden_size How many numbers its state holds.
#' @param bias Whether the cell learns biases.
#' @param nonlinearity `"tanh"` or `"relu"`.
#' @return A module. Calling it returns the next state, in the form of `hx` and with the dtype of
#'   the input.
#' @examplesIf torch_is_installed()
#' # Forecast 5 steps for 4 series, feeding each forecast back in
#' cell <- nn_gru_cell(input_size = 1, hidden_size = 8)
#' readout <- nn_linear(8, 1)
#' value <- torch_randn(4, 1)
#' state <- NULL
#' for (step in 1:5) {
#'   state <- cell(value, state)
#'   value <- readout(state)
#' }
#' value
#'
#' # The state of an LSTM is a list of two
#' x <- torch_randn(4, 3)
#' lapply(nn_lstm_cell(3, 8)(x), dim)
#'
#' nn_rnn_cell(3, 8, nonlinearity = "relu")(x)$shape
#' @concept layers
#' @export
nn_rnn_cell <- nn_module(
  "nn_rnn_cell",
  inherit = nn_rnn_cell_base,
  initialize = function(input_size, hidden_size, bias = TRUE, nonlinearity = "tanh") {
    self$nonlinearity <- check_choice(nonlinearity, c("tanh", "relu"))
    super$initialize("RNN_TANH", input_size, hidden_size, bias)
  },
  forward = function(input, hx = NULL) {
    cell_forward(self, if (self$nonlinearity == "tanh") "RNN_TANH" else "RNN_RELU", input, hx)
  }
)

#' @rdname nn_rnn_cell
#' @export
nn_lstm_cell <- nn_module(
  "nn_lstm_cell",
  inherit = nn_rnn_cell_base,
  initialize = function(input_size, hidden_size, bias = TRUE) {
    super$initialize("LSTM", input_size, hidden_size, bias)
  },
  forward = function(input, hx = NULL) cell_forward(self, "LSTM", input, hx)
)

#' @rdname nn_rnn_cell
#' @export
nn_gru_cell <- nn_module(
  "nn_gru_cell",
  inherit = nn_rnn_cell_base,
  initialize = function(input_size, hidden_size, bias = TRUE) {
    super$initialize("GRU", input_size, hidden_size, bias)
  },
  forward = function(input, hx = NULL) cell_forward(self, "GRU", input, hx)
)

cell_forward <- function(self, mode, input, hx) {
  settings <- list(
    mode = mode, input_size = member_of(self, "input_size"),
    hidden_size = member_of(self, "hidden_size"), proj_size = 0
  )
  weight <- member_of(self, "weight_ih")
  shape <- shape_of_rank(input, 1:2, "(batch, features) or (features)")
  check_rnn_input(input, shape, weight, settings)
  batched <- length(shape) == 2L
  state <- rnn_initial_state(hx, input, if (batched) shape[[1L]], weight, settings)
  if (!batched) {
    input <- input$unsqueeze(1L)
    state <- lapply(state, torch_unsqueeze, 1L)
  }
  state <- aten(
    paste0(tolower(mode), "_cell"), input, rnn_state_for_mode(state, settings), weight,
    member_of(self, "weight_hh"), member_of(self, "bias_ih"), member_of(self, "bias_hh")
  )
  if (batched) {
    return(state)
  }
  if (is.list(state)) lapply(state, torch_squeeze, 1L) else state$squeeze(1L)
}
