# Running a recurrent layer. libtorch's fused kernels trust their caller and read out of bounds on
# wrong shapes, so every shape is checked here first.

rnn_forward <- function(self, input, hx) {
  settings <- rnn_settings(self)
  weights <- rnn_weights(self, settings)
  training <- member_of(self, "training")
  settings$dropout <- if (training) member_of(self, "dropout") else 0
  # cuDNN keeps what a backward pass needs only in training, which without dropout changes nothing.
  settings$training <- training ||
    (weights[[1L]]$is_cuda && (tracer$is_on || .Call(ffi_setting_get, "grad_mode")))
  weights <- flat_rnn_weights(weights, settings)
  run <- if (is_packed_sequence(input)) run_rnn_packed else run_rnn_padded
  result <- if (settings$proj_size == 0) {
    run(input, hx, weights, settings)
  } else {
    withCallingHandlers(run(input, hx, weights, settings), warning = muffle_kernel_choice)
  }
  list(result[[1L]], rnn_state_for_mode(result[-1L], settings))
}

# libtorch reports that it takes its plain kernel for projections, which nobody can change.
muffle_kernel_choice <- function(warning) {
  if (grepl("oneDNN", conditionMessage(warning), fixed = TRUE)) invokeRestart("muffleWarning")
}

# Both runners return the output, followed by the one or two tensors of the final state.
run_rnn_padded <- function(input, hx, weights, settings) {
  batch_dim <- if (settings$batch_first) 1L else 2L
  shape <- shape_of_rank(input, 2:3, paste(
    if (settings$batch_first) "(batch, time, features)" else "(time, batch, features)",
    "or (time, features)"
  ))
  check_rnn_input(input, shape, weights[[1L]], settings)
  batched <- length(shape) == 3L
  if (shape[[if (batched) 3L - batch_dim else 1L]] == 0L) {
    value_error("`input` needs at least one time step, but its shape is ", sizes_text(shape), ".")
  }
  state <- rnn_initial_state(hx, input, if (batched) shape[[batch_dim]], weights[[1L]], settings)
  if (!batched) {
    input <- input$unsqueeze(batch_dim)
    state <- lapply(state, torch_unsqueeze, 2L)
  }
  result <- aten(
    paste0(tolower(settings$mode), ".input"), input, rnn_state_for_mode(state, settings), weights,
    settings$bias, settings$num_layers, settings$dropout, settings$training,
    settings$directions == 2L, settings$batch_first
  )
  if (batched) {
    return(result)
  }
  c(list(result[[1L]]$squeeze(batch_dim)), lapply(result[-1L], torch_squeeze, 2L))
}

run_rnn_packed <- function(input, hx, weights, settings) {
  batch_size <- aten("max", check_packed_sequence(input, "input")$batch_sizes)$item()
  data <- input$data
  shape <- shape_of_rank(data, 2L, "(steps of all sequences, features)", "input$data")
  check_rnn_input(data, shape, weights[[1L]], settings)
  state <- rnn_initial_state(hx, data, batch_size, weights[[1L]], settings)
  if (!is.null(hx)) state <- lapply(state, reorder_batch, 2L, input$sorted_indices)
  result <- aten(
    paste0(tolower(settings$mode), ".data"), data, input$batch_sizes,
    rnn_state_for_mode(state, settings), weights, settings$bias, settings$num_layers,
    settings$dropout, settings$training, settings$directions == 2L
  )
  output <- new_packed_sequence(
    result[[1L]], input$batch_sizes, input$sorted_indices, input$unsorted_indices
  )
  c(list(output), lapply(result[-1L], reorder_batch, 2L, input$unsorted_indices))
}

rnn_state_for_mode <- function(state, settings) if (settings$mode == "LSTM") state else state[[1L]]

check_rnn_input <- function(input, shape, weight, settings) {
  if (shape[[length(shape)]] != settings$input_size) {
    value_error(
      "The last dimension of `input` must have size `input_size` (", settings$input_size,
      "), but its shape is ", sizes_text(shape), "."
    )
  }
  check_rnn_dtype(input, weight, "input")
}

# Under autocast, 16-bit activations meet float32 weights, so that pair is left to libtorch.
check_rnn_dtype <- function(x, weight, arg) {
  given <- constant_name(tensor_fact(x, "dtype"))
  wanted <- constant_name(tensor_fact(weight, "dtype"))
  if (given != wanted && !(wanted == "float32" && given %in% c("float16", "bfloat16"))) {
    type_error(
      "`", arg, "` has dtype ", given, " but the layer's weights have ", wanted,
      ". Convert it with `$to(dtype = \"", wanted, "\")`."
    )
  }
}

# A list of the state's one or two tensors. `batch_size` is NULL for a single sequence, and a cell
# has no `num_layers`.
rnn_initial_state <- function(hx, input, batch_size, weight, settings) {
  layers <- settings$num_layers * settings$directions
  sizes <- rnn_state_sizes(settings)
  lstm <- settings$mode == "LSTM"
  if (is.null(hx)) {
    zeros <- function(size) aten("new_zeros", input, c(layers, batch_size, size))
    return(rep_len(lapply(unique(sizes), zeros), length(sizes)))
  }
  if (lstm && (!is.list(hx) || length(hx) != 2L)) {
    wrong_type(hx, "hx", "a list of two tensors, the hidden state and the cell state")
  }
  state <- if (lstm) unname(hx) else list(hx)
  for (i in seq_along(state)) {
    arg <- if (lstm) c("hx[[1]]", "hx[[2]]")[[i]] else "hx"
    check_exact_shape(state[[i]], c(layers, batch_size, sizes[[i]]), arg, paste0(
      "that is (", if (length(layers) > 0L) "layers * directions, ",
      if (!is.null(batch_size)) "batch, ",
      if (sizes[[i]] == settings$hidden_size) "hidden_size)" else "proj_size)"
    ))
    check_rnn_dtype(state[[i]], weight, arg)
    # cuDNN takes no other.
    state[[i]] <- aten("contiguous", state[[i]])
  }
  state
}
