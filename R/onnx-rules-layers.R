# Rules for linear layers, normalization, dropout and attention.

affine_of <- function(input, weight, bias) {
  are_matrices <- rank_of(input) == 2L && rank_of(weight) == 2L
  if (are_matrices && is_float_name(input$dtype) && !is.null(bias)) {
    shape <- c(input$shape[1L], weight$shape[1L])
    return(emit("Gemm", list(input, weight, bias), shape, transB = 1))
  }
  product <- multiplied(input, swapped_axes(weight))
  if (is.null(bias)) product else product + bias
}

onnx_rule("linear", function(input, weight, bias) affine_of(input, weight, bias))

onnx_rule("bilinear", function(input1, input2, weight, bias) {
  pairs <- flattened(with_axis(input1, -1) * with_axis(input2, -2), -2)
  affine_of(pairs, flattened(weight, 1), bias)
})

dropout_kinds <- c("dropout", "feature_dropout", "alpha_dropout", "feature_alpha_dropout")

onnx_rule(dropout_kinds, function(p, train, input = self, self = NULL) {
  if (train && p > 0) cannot_export("in training mode, as it draws random numbers")
  input
})

# ---- Normalization ----

centered <- function(x, axes) widened(x) - averaged(widened(x), axes, TRUE)

standardized <- function(x, axes, eps) {
  deviations <- centered(x, axes)
  deviations / sqrt(averaged(deviations * deviations, axes, TRUE) + eps)
}

by_channel <- function(x, weight, bias) {
  if (!is.null(weight)) x <- x * laid_along(weight, x, 1)
  if (is.null(bias)) x else x + laid_along(bias, x, 1)
}

by_statistics <- function(x, weight, bias, mean, variance, eps) {
  weight <- weight %||% filled(mean$shape, 1, x$dtype)
  bias <- bias %||% filled(mean$shape, 0, x$dtype)
  emit("BatchNormalization", list(widened(x), weight, bias, mean, variance), x$shape, epsilon = eps)
}

onnx_rule("batch_norm", function(input, weight, bias, running_mean, running_var, training, momentum,
                                 eps) {
  if (!training) {
    return(by_statistics(input, weight, bias, running_mean, running_var, eps))
  }
  by_channel(standardized(input, axes_of(input)[-2L], eps), weight, bias)
})

onnx_rule("instance_norm", function(input, weight, bias, running_mean, running_var, use_input_stats,
                                    momentum, eps) {
  if (!use_input_stats) {
    return(by_statistics(input, weight, bias, running_mean, running_var, eps))
  }
  by_channel(standardized(input, axes_of(input)[-(1:2)], eps), weight, bias)
})

onnx_rule("group_norm", function(input, num_groups, weight, bias, eps) {
  groups <- viewed_as(input, c(input$shape[1L], num_groups, -1))
  by_channel(with_shape(standardized(groups, 2, eps), input$shape), weight, bias)
})

onnx_rule("layer_norm", free = "normalized_shape", function(input, normalized_shape, weight, bias,
                                                            eps) {
  count <- length(normalized_shape)
  insist(
    are_equal_sizes(utils::tail(input$shape, count), normalized_shape),
    "`layer_norm` needs its `normalized_shape`"
  )
  # ONNX Runtime's variance loses its digits unless the mean is small.
  x <- centered(input, -seq_len(count))
  inputs <- c(
    list(x, weight %||% filled(normalized_shape, 1, x$dtype)), if (!is.null(bias)) list(bias)
  )
  emit("LayerNormalization", inputs, input$shape, axis = -count, epsilon = eps)
})

onnx_rule("rms_norm", free = "normalized_shape", function(input, normalized_shape, weight, eps) {
  wide <- widened(input)
  squares <- averaged(wide * wide, -seq_along(normalized_shape), TRUE)
  x <- cast_to(wide / sqrt(squares + (eps %||% torch_finfo(input$dtype)$eps)), input$dtype)
  if (is.null(weight)) x else x * weight
})

# ---- Attention ----

onnx_rule("scaled_dot_product_attention", free = "scale", function(query, key, value, attn_mask,
                                                                   dropout_p, is_causal, scale,
                                                                   enable_gqa = FALSE) {
  if (dropout_p > 0) cannot_export("with `dropout_p`, as it draws random numbers")
  if (enable_gqa) {
    shared <- function(x) repeated_each(x, -3, size_along(query, -3) %/% size_along(x, -3))
    key <- shared(key)
    value <- shared(value)
  }
  scores <- multiplied(query * (scale %||% (1 / sqrt(size_along(query, -1)))), swapped_axes(key))
  if (is_causal) {
    is_later <- diagonal_offsets(size_along(scores, -2), size_along(scores, -1)) > 0
    scores <- chosen(is_later, -Inf, scores)
  }
  if (is.null(attn_mask)) {
    return(multiplied(along_axis("Softmax", scores, -1), value))
  }
  scores <- if (attn_mask$dtype == "bool") chosen(attn_mask, scores, -Inf) else scores + attn_mask
  # A query that sees no key gives zeros.
  is_blind <- reduced("ReduceMax", scores, -1, TRUE) == -Inf
  multiplied(chosen(is_blind, 0, along_axis("Softmax", scores, -1)), value)
})
