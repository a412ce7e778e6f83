#' @rdname nnf_multi_head_attention_forward
#' @export
nnf_multi_head_attention_forward <- function(query, key, value, embed_dim_to_check, num_heads,
                                             in_proj_weight, in_proj_bias, bias_k, bias_v,
                                             add_zero_attn, dropout_p, out_proj_weight,
                                             out_proj_bias, training = TRUE,
                                             key_padding_mask = NULL, need_weights = TRUE,
                                             attn_mask = NULL, avg_weights = TRUE,
                                             use_separate_proj_weight = FALSE,
                                             q_proj_weight = NULL, k_proj_weight = NULL,
                                             v_proj_weight = NULL, static_k = NULL,
                                             static_v = NULL, batch_first = FALSE,
                                             is_causal = FALSE) {
  size <- attention_size(query, key, value, embed_dim_to_check, num_heads, check_flag(batch_first))
  weight <- if (check_flag(use_separate_proj_weight)) {
    list(check_tensor(q_proj_weight), check_tensor(k_proj_weight), check_tensor(v_proj_weight))
  } else {
    check_tensor(in_proj_weight)
  }
  scratch <- new_scratch()
  heads <- project_to_heads(query, key, value, weight, in_proj_bias, size, scratch)
  if (!is.null(static_k)) heads$key <- static_heads(static_k, "static_k", size)
  if (!is.null(static_v)) heads$value <- static_heads(static_v, "static_v", size)
  if (check_flag(is_causal)) {
    attn_mask <- causal_mask(query, attn_mask, batch_first, "attn_mask", key)
  }
  heads$mask <- attention_mask(attn_mask, key_padding_mask, heads, size)
  if (!is.null(bias_k) || !is.null(bias_v)) {
    if (!is.null(static_k) || !is.null(static_v)) {
      value_error("`bias_k` and `bias_v` cannot extend `static_k` or `static_v`. Pass one pair.")
    }
    heads <- append_key(heads, check_tensor(bias_k), check_tensor(bias_v), size)
  }
  if (check_flag(add_zero_attn)) {
    zeros <- aten("new_zeros", heads$key, embed_dim_to_check)
    heads <- append_key(heads, zeros, zeros, size)
  }

  check_number(dropout_p, min = 0, max = 1)
  if (!check_flag(training)) dropout_p <- 0
  result <- own(scratch, attend(heads, dropout_p, check_flag(need_weights), scratch))
  # Sequence first in memory, as in PyTorch, so that a later dropout draws the same mask.
  values <- own(scratch, aten("permute", result$values, c(2L, 0L, 1L, 3L)))
  joined <- own(scratch, aten("contiguous", own(scratch, aten("flatten.using_ints", values, 2L))))
  output <- own(scratch, aten("linear", joined, out_proj_weight, out_proj_bias))
  weights <- result$weights
  if (need_weights && check_flag(avg_weights)) weights <- aten("mean.dim", weights, 1L)
  release_scratch(scratch, if (size$batched) {
    list(if (batch_first) aten("transpose.int", output, 0L, 1L) else output, weights)
  } else {
    list(aten("squeeze.dim", output, 1L), if (need_weights) aten("squeeze.dim", weights, 0L))
  })
}

#' @rdname nnf_scaled_dot_product_attention
#' @export
nnf_scaled_dot_product_attention <- function(query, key, value, attn_mask = NULL, dropout_p = 0,
                                             is_causal = FALSE, scale = NULL, enable_gqa = FALSE) {
  aten(
    "scaled_dot_product_attention", query, key, value, attn_mask, check_number(dropout_p, 0, 1),
    is_causal,
    scale = scale, enable_gqa = enable_gqa
  )
}

# Checks that the inputs agree, and describes their layout.
attention_size <- function(query, key, value, embed_dim, num_heads, batch_first) {
  check_heads(embed_dim, num_heads)
  shape <- sequence_shape(query, embed_dim, "query")
  key_shape <- tensor_fact(check_tensor(key), "shape")
  value_shape <- tensor_fact(check_tensor(value), "shape")
  rank <- length(shape)
  batch_dim <- if (rank == 3L) if (batch_first) 1L else 2L
  agree <- length(key_shape) == rank && identical(key_shape[-rank], value_shape[-rank]) &&
    identical(key_shape[batch_dim], shape[batch_dim])
  if (!agree) {
    value_error(
      "`query`, `key` and `value` have shapes ", sizes_text(shape), ", ", sizes_text(key_shape),
      " and ", sizes_text(value_shape), ". They need one batch size, and `key` and `value` one ",
      "length. Check `batch_first`."
    )
  }
  list(
    batched = rank == 3L, batch_first = batch_first,
    batch = if (rank == 3L) shape[[batch_dim]] else 1L,
    heads = num_heads, features = embed_dim %/% num_heads
  )
}

sequence_shape <- function(x, features, arg) {
  shape <- tensor_fact(check_tensor(x, arg), "shape")
  if (!length(shape) %in% 2:3 || shape[[length(shape)]] != features) {
    wrong_shape(shape, arg, paste0("(..., ", features, ") with 2 or 3 dimensions"))
  }
  shape
}

check_heads <- function(embed_dim, num_heads, args = c("embed_dim", "num_heads")) {
  check_whole_number(embed_dim, min = 1, arg = args[[1L]])
  check_whole_number(num_heads, min = 1, arg = args[[2L]])
  if (embed_dim %% num_heads != 0) {
    wrong_value(num_heads, args[[2L]], paste0("a divisor of `", args[[1L]], "` (", embed_dim, ")"))
  }
}

# `query`, `key` and `value` as (batch, head, position, feature) tensors. `weight` is three
# matrices, in a list or stacked.
project_to_heads <- function(query, key, value, weight, bias, size, scratch) {
  if (!is.list(weight) && identical(query, key) && identical(key, value)) {
    projected <- aten("chunk", own(scratch, aten("linear", query, weight, bias)), 3L, -1L)
  } else {
    weights <- if (is.list(weight)) weight else aten("chunk", weight, 3L)
    biases <- if (is.null(bias)) list(NULL) else aten("chunk", bias, 3L)
    project <- function(input, weight, bias) aten("linear", input, weight, bias)
    projected <- Map(project, list(query, key, value), weights, biases)
  }
  order <- if (size$batched && !size$batch_first) c(1L, 2L, 0L, 3L) else c(0L, 2L, 1L, 3L)
  names(projected) <- c("query", "key", "value")
  lapply(own(scratch, projected), function(x) {
    if (!size$batched) x <- own(scratch, aten("unsqueeze", x, 0L))
    x <- own(scratch, aten("unflatten.int", x, 2L, c(size$heads, size$features)))
    own(scratch, aten("permute", x, order))
  })
}

static_heads <- function(x, arg, size) {
  shape <- check_tensor(x, arg)$shape
  wanted <- c(size$batch * size$heads, size$features)
  if (length(shape) != 3L || any(shape[-2L] != wanted)) {
    wrong_shape(shape, arg, paste0("(", wanted[[1L]], ", keys, ", wanted[[2L]], ")"))
  }
  aten("unflatten.int", x, 0L, c(-1L, size$heads))
}

# Both masks as one term to add to the (batch, head, query, key) scores, or NULL.
attention_mask <- function(attn_mask, key_padding_mask, heads, size) {
  if (is.null(attn_mask) && is.null(key_padding_mask)) {
    return(NULL)
  }
  pairs <- c(heads$query$shape[[3L]], heads$key$shape[[3L]])
  mask <- NULL
  if (!is.null(attn_mask)) {
    check_mask_shape(attn_mask, "attn_mask", list(pairs, c(size$batch * size$heads, pairs)))
    mask <- additive_mask(attn_mask, "attn_mask", heads$query$dtype)
    if (mask$ndim == 3L) mask <- aten("unflatten.int", mask, 0L, c(-1L, size$heads))
  }
  if (!is.null(key_padding_mask)) {
    shape <- c(if (size$batched) size$batch, pairs[[2L]])
    check_mask_shape(key_padding_mask, "key_padding_mask", list(shape))
    padding <- additive_mask(key_padding_mask, "key_padding_mask", heads$query$dtype)
    padding <- aten("unflatten.int", padding, -1L, c(1L, 1L, -1L))
    mask <- if (is.null(mask)) padding else aten("add", mask, padding)
  }
  mask
}

check_mask_shape <- function(mask, arg, allowed) {
  shape <- as.double(check_tensor(mask, arg)$shape)
  if (!any(vapply(allowed, function(wanted) identical(shape, as.double(wanted)), NA))) {
    wrong_shape(shape, arg, paste(vapply(allowed, sizes_text, ""), collapse = " or "))
  }
}

additive_mask <- function(mask, arg, dtype) {
  if (check_tensor(mask, arg)$dtype$is_floating_point) {
    return(mask$to(dtype = dtype))
  }
  if (!dtype_name(mask$dtype) %in% c("bool", "uint8")) {
    type_error(
      "`", arg, "` must be a bool or floating tensor, not ", dtype_name(mask$dtype),
      ". Use TRUE for the positions to leave out."
    )
  }
  aten("masked_fill_", aten("zeros_like", mask, dtype = dtype), mask$bool(), -Inf)
}

# `mask`, which may be NULL, with every later key hidden as well.
causal_mask <- function(queries, mask, batch_first, arg = "src_mask", keys = queries) {
  along <- if (batch_first && queries$ndim == 3L) 2L else 1L
  pairs <- c(queries$shape[[along]], keys$shape[[along]])
  later <- aten("triu_", aten("new_full", queries, pairs, -Inf), 1L)
  if (is.null(mask)) {
    return(later)
  }
  mask <- additive_mask(mask, arg, queries$dtype)
  if (!identical(utils::tail(mask$shape, 2L), pairs)) {
    wrong_shape(mask$shape, arg, sizes_text(pairs))
  }
  aten("add", mask, later)
}

# Gives every sequence one more key and value, which no mask hides.
append_key <- function(heads, key, value, size) {
  extend <- function(x, last) {
    last <- aten("reshape", last, c(1L, size$heads, 1L, size$features))
    aten("cat", list(x, aten("expand", last, c(size$batch, -1L, -1L, -1L))), 2L)
  }
  heads$key <- extend(heads$key, key)
  heads$value <- extend(heads$value, value)
  if (!is.null(heads$mask)) heads$mask <- aten("constant_pad_nd", heads$mask, c(0L, 1L))
  heads
}

attend <- function(heads, dropout_p, need_weights, scratch) {
  if (!need_weights) {
    # The fused kernels never hold the whole matrix of weights.
    return(list(values = aten(
      "scaled_dot_product_attention", heads$query, heads$key, heads$value, heads$mask, dropout_p
    )))
  }
  scaled <- own(scratch, aten("div", heads$query, sqrt(heads$query$shape[[4L]])))
  keys <- own(scratch, aten("transpose.int", heads$key, 2L, 3L))
  scores <- own(scratch, aten("matmul", scaled, keys))
  if (!is.null(heads$mask)) scores <- own(scratch, aten("add", scores, heads$mask))
  weights <- aten("dropout", own(scratch, aten("softmax.int", scores, -1L)), dropout_p, TRUE)
  list(values = aten("matmul", weights, heads$value), weights = weights)
}
