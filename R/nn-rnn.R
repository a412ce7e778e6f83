nn_rnn_base <- nn_module(
  "nn_rnn_base",
  initialize = function(mode, input_size, hidden_size, num_layers = 1, bias = TRUE,
                        batch_first = FALSE, dropout = 0, bidirectional = FALSE) {
    self$mode <- check_choice(mode, names(rnn_gate_counts))
    self$input_size <- check_whole_number(input_size, min = 1)
    self$hidden_size <- check_whole_number(hidden_size, min = 1)
    self$num_layers <- check_layer_count(num_layers, min = 1)
    self$bias <- check_flag(bias)
    self$batch_first <- check_flag(batch_first)
    self$dropout <- check_number(dropout, 0, 1)
    self$bidirectional <- check_flag(bidirectional)
    if (dropout > 0 && num_layers == 1) {
      raise_warning(
        "`dropout` applies between layers, so it does nothing with `num_layers = 1`. ",
        "To drop outputs, follow this layer with `nn_dropout()`."
      )
    }
    shapes <- rnn_weight_shapes(rnn_settings(self))
    for (name in names(shapes)) self[[name]] <- empty_parameter(shapes[[name]])
    self$reset_parameters()
  },
  reset_parameters = function() {
    bound <- 1 / sqrt(self$hidden_size)
    for (weight in rnn_weights(self, rnn_settings(self))) nn_init_uniform_(weight, -bound, bound)
  },
  flatten_parameters = function() {
    settings <- rnn_settings(self)
    if (length(private$parametrized_) == 0L) {
      flatten_rnn_weights(rnn_weights(self, settings), settings, insist = TRUE)
    }
    invisible()
  },
  forward = function(input, hx = NULL) rnn_forward(self, input, hx)
)

#' @rdname nn_gru
#' @export
nn_rnn <- nn_module(
  "nn_rnn",
  inherit = nn_rnn_base,
  initialize = function(input_size, hidden_size, num_layers = 1, nonlinearity = NULL, bias = TRUE,
                        batch_first = FALSE, dropout = 0, bidirectional = FALSE, ...) {
    self$nonlinearity <- check_choice(nonlinearity %||% "tanh", c("tanh", "relu"), "nonlinearity")
    mode <- if (self$nonlinearity == "tanh") "RNN_TANH" else "RNN_RELU"
    check_no_rnn_extras("nn_rnn", ...names(), ...length())
    super$initialize(
      mode, input_size, hidden_size, num_layers, bias, batch_first, dropout, bidirectional
    )
  }
)

#' @rdname nn_lstm
#' @export
nn_lstm <- nn_module(
  "nn_lstm",
  inherit = nn_rnn_base,
  initialize = function(input_size, hidden_size, num_layers = 1, bias = TRUE, batch_first = FALSE,
                        dropout = 0, bidirectional = FALSE, ..., proj_size = 0) {
    check_no_rnn_extras("nn_lstm", ...names(), ...length())
    # Not passed on, as `super` may be the class that an earlier version saved.
    check_whole_number(hidden_size, min = 1)
    self$proj_size <- check_whole_number(proj_size, 0, hidden_size - 1)
    super$initialize(
      "LSTM", input_size, hidden_size, num_layers, bias, batch_first, dropout, bidirectional
    )
  }
)

#' @rdname nn_gru
#' @export
nn_gru <- nn_module(
  "nn_gru",
  inherit = nn_rnn_base,
  initialize = function(input_size, hidden_size, num_layers = 1, bias = TRUE, batch_first = FALSE,
                        dropout = 0, bidirectional = FALSE, ...) {
    check_no_rnn_extras("nn_gru", ...names(), ...length())
    super$initialize(
      "GRU", input_size, hidden_size, num_layers, bias, batch_first, dropout, bidirectional
    )
  }
)

check_no_rnn_extras <- function(layer, names, count) {
  if (count > 0L) {
    name <- c(names, "")[[1L]]
    extra <- if (nzchar(name)) paste0("argument `", name, "`") else "further arguments"
    value_error("`", layer, "()` takes no ", extra, ". See `?", layer, "` for those that it takes.")
  }
}

# In the order of cuDNN's codes. The operators have the same names in lower case.
rnn_gate_counts <- c(RNN_RELU = 1L, RNN_TANH = 1L, LSTM = 4L, GRU = 3L)

# The fields that fix the shapes, read once for each call.
rnn_settings <- function(self) {
  list(
    mode = member_of(self, "mode"), input_size = member_of(self, "input_size"),
    hidden_size = member_of(self, "hidden_size"), num_layers = member_of(self, "num_layers"),
    bias = member_of(self, "bias"), batch_first = member_of(self, "batch_first"),
    directions = if (member_of(self, "bidirectional")) 2L else 1L,
    proj_size = member_of(self, "proj_size") %||% 0
  )
}

# The number of features in the hidden state and, for an LSTM, in the cell state.
rnn_state_sizes <- function(settings) {
  hidden <- as.double(settings$hidden_size)
  c(if (settings$proj_size > 0) settings$proj_size else hidden, if (settings$mode == "LSTM") hidden)
}

# The weights' shapes by name, in the order that the kernels take them.
rnn_weight_shapes <- function(settings) {
  hidden <- as.double(settings$hidden_size)
  rows <- rnn_gate_counts[[settings$mode]] * hidden
  output <- rnn_state_sizes(settings)[[1L]]
  directions <- settings$directions
  cell <- list(
    weight_ih_l = c(rows, output * directions), weight_hh_l = c(rows, output), bias_ih_l = rows,
    bias_hh_l = rows, weight_hr_l = c(output, hidden)
  )[c(TRUE, TRUE, settings$bias, settings$bias, settings$proj_size > 0)]
  kinds <- names(cell)
  layers <- rep(seq_len(settings$num_layers), each = length(kinds) * directions)
  shapes <- rep_len(cell, length(layers))
  shapes[layers == 1L & kinds == "weight_ih_l"] <- list(c(rows, settings$input_size))
  sides <- rep(c("", "_reverse")[seq_len(directions)], each = length(kinds))
  names(shapes) <- paste0(kinds, layers, sides)
  shapes
}

# Users can replace weights, and the fused kernels would read past the end of a short one.
rnn_weights <- function(self, settings) {
  shapes <- rnn_weight_shapes(settings)
  lapply(names(shapes), function(name) {
    check_exact_shape(.Call(ffi_module_member, self, name), shapes[[name]], name)
  })
}

# Weights that are computed, or lent for one call, must stay where they are. So copies are moved.
flat_rnn_weights <- function(weights, settings) {
  if (weights[[1L]]$is_cuda && !tracer$is_on && !all(vapply(weights, is_nn_parameter, NA))) {
    weights <- lapply(weights, function(weight) aten("clone", weight))
  }
  flatten_rnn_weights(weights, settings)
  weights
}

# Moves the weights into the one block that cuDNN wants; otherwise it copies them on every call.
# Unless `insist`, that needs a weight with memory of its own, as after a move or a replacement:
# two layers that share one would otherwise take it from each other at every call.
flatten_rnn_weights <- function(weights, settings, insist = FALSE) {
  if (!weights[[1L]]$is_cuda || tracer$is_on || is_transforming()) {
    return(invisible())
  }
  storages <- unlist(lapply(weights, tensor_fact, "storage_id"))
  is_flat <- all(storages == storages[[1L]])
  is_wanted <- !is_flat && (insist || any(vapply(weights, fills_storage, NA)))
  if (is_wanted && can_flatten_rnn_weights(weights, storages)) {
    per_cell <- length(weights) / (settings$num_layers * settings$directions)
    with_no_grad(aten(
      "_cudnn_rnn_flatten_weight", weights, per_cell, settings$input_size,
      match(settings$mode, names(rnn_gate_counts)) - 1L, settings$hidden_size, settings$proj_size,
      settings$num_layers, settings$batch_first, settings$directions == 2L
    ))
  }
  invisible()
}

fills_storage <- function(x) {
  tensor_fact(x, "storage_bytes") == prod(x$shape) * tensor_fact(x, "element_size")
}

# Weights that start at one place are tied, and must stay so.
can_flatten_rnn_weights <- function(weights, storages) {
  first <- weights[[1L]]
  alike <- function(weight) weight$device == first$device && weight$dtype == first$dtype
  starts <- paste(storages, vapply(weights, tensor_fact, 0, "storage_offset"))
  !anyDuplicated(starts) && all(vapply(weights, alike, NA)) &&
    aten("cudnn_is_acceptable", first) && aten("_use_cudnn_rnn_flatten_weight")
}
