#' @rdname nn_batch_norm2d
#' @export
nnf_batch_norm <- function(input, running_mean, running_var, weight = NULL, bias = NULL,
                           training = FALSE, momentum = 0.1, eps = 1e-05) {
  input <- as_operand(input, weight)
  shape <- shape_with_channels(input)
  if (check_flag(training) && prod(shape[-2L]) == 1) {
    return(normalize_single_values(input, weight, bias, eps))
  }
  check_running_stats(running_mean, running_var, training, "training")
  aten("batch_norm", input, weight, bias, running_mean, running_var, training, momentum, eps, TRUE)
}

#' @rdname nn_instance_norm2d
#' @export
nnf_instance_norm <- function(input, running_mean = NULL, running_var = NULL, weight = NULL,
                              bias = NULL, use_input_stats = TRUE, momentum = 0.1, eps = 1e-05) {
  input <- as_operand(input, weight)
  shape <- shape_with_channels(input)
  if (check_flag(use_input_stats) && prod(shape[-(1:2)]) == 1) {
    wrong_shape(shape, "input", "(batch, channels, ...) with more than one value in each channel")
  }
  check_running_stats(running_mean, running_var, use_input_stats, "use_input_stats")
  aten(
    "instance_norm", input, weight, bias, running_mean, running_var, use_input_stats, momentum,
    eps, TRUE
  )
}

#' @rdname nn_layer_norm
#' @export
nnf_layer_norm <- function(input, normalized_shape, weight = NULL, bias = NULL, eps = 1e-05) {
  aten("layer_norm", input, normalized_shape, weight, bias, eps)
}

#' @rdname nn_group_norm
#' @export
nnf_group_norm <- function(input, num_groups, weight = NULL, bias = NULL, eps = 1e-05) {
  input <- as_operand(input, weight)
  shape <- shape_with_channels(input)
  check_num_groups(num_groups, shape[[2L]])
  if (prod(shape) == num_groups) {
    value_error(
      "`input` has shape ", sizes_text(shape), ", which leaves one value in each group. ",
      "Use a smaller `num_groups`."
    )
  }
  aten("group_norm", input, num_groups, weight, bias, eps)
}

#' @rdname nn_local_response_norm
#' @export
nnf_local_response_norm <- function(input, size, alpha = 1e-04, beta = 0.75, k = 1) {
  input <- as_operand(input)
  shape <- input$shape
  if (length(shape) < 3L) wrong_shape(shape, "input", "(batch, channels, one or more sizes)")
  check_whole_number(size, min = 1)
  if (any(shape == 0L)) {
    return(input)
  }
  # With the channels as the rows of an image, the mean over neighbours is an average pool.
  squares <- (input * input)$unsqueeze(-1L)$flatten(3L)$unsqueeze(2L)
  squares <- aten("pad", squares, c(0, 0, size %/% 2, (size - 1) %/% 2))
  mean_squares <- aten("avg_pool2d", squares, c(size, 1), 1L)$reshape_as(input)
  input / (mean_squares * check_number(alpha) + check_number(k))^check_number(beta)
}

#' @rdname nnf_normalize
#' @export
nnf_normalize <- function(input, p = 2, dim = 2, eps = 1e-12, out = NULL) {
  input <- as_operand(input)
  norms <- aten("linalg_vector_norm", input, check_number(p), from_1_based(dim, "dim"), TRUE)
  norms <- aten("clamp_min", norms, check_number(eps))
  if (is.null(out)) input / norms else aten("div.out", input, norms, out = out)
}

shape_with_channels <- function(input) {
  shape <- input$shape
  if (length(shape) < 2L) wrong_shape(shape, "input", "(batch, channels, ...)")
  shape
}

# One value has no variance, so the running estimates are left alone. PyTorch raises an error, but
# code written for mlverse/torch tries new models on one item, as torchvision and mlr3torch do.
normalize_single_values <- function(input, weight, bias, eps) {
  raise_warning(
    "Batch normalization needs more than 1 value per channel when training, but `input` has ",
    "shape ", sizes_text(input$shape), ", so the result ignores it. Use a larger batch ",
    "(`drop_last = TRUE` in `dataloader()` drops a last batch of one), or `$eval()` to predict."
  )
  # The kernel would subtract the mean only after it has scaled both, and leave a rounding error.
  aten("batch_norm", aten("sub", input, input), weight, bias, NULL, NULL, TRUE, 0, eps, FALSE)
}

check_running_stats <- function(running_mean, running_var, from_input, flag) {
  absent <- c(length(running_mean), length(running_var)) == 0L
  if (absent[[1L]] != absent[[2L]]) {
    value_error("Give both `running_mean` and `running_var`, or neither.")
  }
  if (absent[[1L]] && !from_input) {
    value_error("`running_mean` and `running_var` are needed unless `", flag, "` is TRUE.")
  }
}

check_num_groups <- function(num_groups, channels) {
  if (channels %% check_whole_number(num_groups, min = 1) != 0) {
    value_error(
      "`num_groups` (", num_groups, ") must divide the number of channels (", channels, ")."
    )
  }
  num_groups
}
