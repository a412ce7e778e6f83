#' Multi-head attention
#'
#' @description
#' `nn_multihead_attention()` makes a layer in which each position of a sequence gathers information
#' from other positions. It compares each *query* with every *key*, and returns a mean of the
#' *values*, weighted by how well their keys match. In self-attention, one tensor is all three.
#'
#' The layer first passes the queries, keys and values through a linear layer each. It then splits
#' their features among `num_heads` *heads*. Each head computes
#' `softmax(q %*% t(k) / sqrt(ncol(q))) %*% v`, where `q`, `k` and `v` are its parts of the queries,
#' the keys and the values. The [softmax][nnf_softmax] turns each row of scores into weights that
#' sum to 1. A last linear layer mixes the results of the heads.
#'
#' @section Calling the layer:
#' ```
#' layer(query, key, value, key_padding_mask = NULL, need_weights = TRUE,
#'       attn_mask = NULL, avg_weights = TRUE, is_causal = FALSE)
#' ```
#'
#' Below, N is the batch size, L the number of queries and S the number of keys.
#'
#' * `query` has shape (L, N, `embed_dim`), `key` has (S, N, `kdim`) and `value` has (S, N, `vdim`).
#'   With `batch_first = TRUE`, N comes first. For a single sequence, leave N out of every shape.
#' * `key_padding_mask` hides keys from all the queries, as you need for padding. Its shape is (N,
#'   S).
#' * `attn_mask` hides keys from particular queries. Its shape is (L, S), or (`N * num_heads`, L, S)
#'   with the heads of each sequence together.
#' * `is_causal = TRUE` also hides from each query the keys that come after its own position. It
#'   needs no mask.
#' * `need_weights` says whether to return the weights. `FALSE` can be faster and take less memory.
#' * `avg_weights` says whether to average the returned weights over the heads.
#'
#' In a bool mask, `TRUE` **hides** a key. A floating mask is added to the scores before the
#' softmax, so `-Inf` hides a key. Leave each query at least one key, or its output can be `NaN`.
#'
#' @section Parameters:
#' `$in_proj_weight` has shape (`3 * embed_dim`, `embed_dim`). It stacks the weights for the
#' queries, the keys and the values, and `$in_proj_bias` stacks their biases. If `kdim` or `vdim`
#' differs from `embed_dim`, the weights are `$q_proj_weight`, `$k_proj_weight` and `$v_proj_weight`
#' instead. They start from [nn_init_xavier_uniform_()].
#'
#' The last linear layer is the child `$out_proj`. Its bias and `$in_proj_bias` start at 0.
#'
#' @param embed_dim The number of features in a query, and in the output.
#' @param num_heads The number of heads. It must divide `embed_dim`.
#' @param dropout The probability of dropping each attention weight, in training mode.
#' @param bias Whether the linear layers have biases.
#' @param add_bias_kv Whether to add one more key and value to every sequence. They are learned, as
#'   `$bias_k` and `$bias_v`.
#' @param add_zero_attn Whether to add a key and a value of zeros to every sequence.
#' @param kdim,vdim The number of features in a key and in a value. `NULL` means `embed_dim`.
#' @param batch_first Whether the inputs and the output have shape (batch, length, features) rather
#'   than (length, batch, features).
#' @return A module. Calling it returns an unnamed list of two:
#' 1. The output, with the shape and the dtype of `query`.
#' 2. The weights, of shape (N, L, S), or (N, `num_heads`, L, S) with `avg_weights = FALSE`.
#'    `add_bias_kv` and `add_zero_attn` each add 1 to S. With `need_weights = FALSE`, this element
#'    is `NULL`.
#' @examplesIf torch_is_installed()
#' attention <- nn_multihead_attention(embed_dim = 8, num_heads = 2, batch_first = TRUE)
#'
#' # Self-attention over one sequence of 3 positions
#' x <- torch_randn(1, 3, 8)
#' result <- attention(x, x, x)
#' result[[1]]$shape
#'
#' # Each row says how much one position takes from each of the three
#' result[[2]]
#'
#' # Hide the last position, as if it were padding
#' padding <- torch_tensor(rbind(c(FALSE, FALSE, TRUE)))
#' attention(x, x, x, key_padding_mask = padding)[[2]]
#'
#' # Let no position look ahead
#' attention(x, x, x, is_causal = TRUE)[[2]]
#' @seealso [nn_transformer_encoder_layer()], which is built on this layer, and
#'   [nnf_scaled_dot_product_attention()] for attention without the linear layers.
#'   [nnf_multi_head_attention_forward()] takes the weights as arguments.
#' @concept layers
#' @name nn_multihead_attention
#' @order 1
NULL

#' Multi-head attention with weights that you pass
#'
#' @description
#' `nnf_multi_head_attention_forward()` computes what a layer from [nn_multihead_attention()] does,
#' and that page explains it. This function takes the layer's parameters and settings as arguments.
#'
#' Below, N is the batch size, L the number of queries, S the number of keys and E the number of
#' features in a query. In a bool mask, `TRUE` **hides** a key. A floating mask is added to the
#' scores.
#'
#' @param query A tensor of shape (L, N, E). For a single sequence, leave N out of every shape.
#' @param key,value Tensors of shape (S, N, features). They have E features, unless they have
#'   separate weights.
#' @param embed_dim_to_check E. It is an error if `query` has another number of features.
#' @param num_heads The number of heads. It must divide E.
#' @param in_proj_weight The weights that transform the queries, the keys and the values, stacked in
#'   that order as a tensor of shape (3 * E, E).
#' @param in_proj_bias Their biases, as a tensor of shape (3 * E), or `NULL`.
#' @param bias_k,bias_v One more key and value to add to every sequence, each of shape (1, 1, E), or
#'   both `NULL`.
#' @param add_zero_attn Whether to add a key and a value of zeros to every sequence.
#' @param dropout_p The probability of dropping each attention weight.
#' @param out_proj_weight,out_proj_bias The weight of the last linear layer, of shape (E, E), and
#'   its bias, of shape (E). The bias may be `NULL`.
#' @param training Whether to apply the dropout.
#' @param key_padding_mask A mask of shape (N, S) that hides keys from all the queries, or `NULL`.
#' @param need_weights Whether to return the attention weights. `FALSE` can be faster.
#' @param attn_mask A mask of shape (L, S) or (`N * num_heads`, L, S), or `NULL`.
#' @param avg_weights Whether to average the returned weights over the heads.
#' @param use_separate_proj_weight Whether to use the next three weights in place of
#'   `in_proj_weight`.
#' @param q_proj_weight,k_proj_weight,v_proj_weight Tensors with E rows, and a column for each
#'   feature of `query`, `key` and `value`.
#' @param static_k,static_v Keys and values that are already transformed and split into heads, or
#'   `NULL`. Their shape is (`N * num_heads`, S, `E / num_heads`). They take the place of `key` and
#'   `value`, and cannot be used with `bias_k` and `bias_v`.
#' @param batch_first Whether N comes first in `query`, `key`, `value` and the output.
#' @param is_causal Whether also to hide from each query the keys that come after its own position.
#' @return An unnamed list of two. The first element is the output, with the shape and the dtype of
#'   `query`. The second holds the weights, with shape (N, L, S), or (N, `num_heads`, L, S) if they
#'   are not averaged. It is `NULL` with `need_weights = FALSE`.
#' @examplesIf torch_is_installed()
#' # 3 positions, a batch of 1, and 4 features
#' x <- torch_randn(3, 1, 4)
#' layer <- nn_multihead_attention(4, num_heads = 2)
#'
#' result <- nnf_multi_head_attention_forward(
#'   x, x, x,
#'   embed_dim_to_check = 4, num_heads = 2,
#'   in_proj_weight = layer$in_proj_weight, in_proj_bias = layer$in_proj_bias,
#'   bias_k = NULL, bias_v = NULL, add_zero_attn = FALSE, dropout_p = 0,
#'   out_proj_weight = layer$out_proj$weight, out_proj_bias = layer$out_proj$bias
#' )
#' torch_allclose(result[[1]], layer(x, x, x)[[1]])
#' @seealso [nnf_scaled_dot_product_attention()], which is simpler to build on.
#' @concept layers
#' @name nnf_multi_head_attention_forward
#' @order 1
NULL

#' Scaled dot-product attention
#'
#' @description
#' `nnf_scaled_dot_product_attention()` gives, for each query, a weighted mean of the rows of
#' `value`. A row weighs more the better its key matches the query. For matrices, it computes
#' `softmax(query %*% t(key) * scale + attn_mask) %*% value`. The [softmax][nnf_softmax] turns each
#' row of scores into weights that sum to 1.
#'
#' Use it to write an attention layer of your own. Where it can, it never holds all the weights in
#' memory at once, which matters for long sequences.
#'
#' Below, L is the number of queries and S the number of keys.
#'
#' @param query A floating tensor of shape (..., L, E). The dimensions in front are usually the
#'   batch and the heads.
#' @param key A tensor of shape (..., S, E).
#' @param value A tensor of shape (..., S, V).
#' @param attn_mask A mask that broadcasts to (..., L, S), or `NULL`. In a bool mask, `TRUE`
#'   **keeps** a key, which is the opposite of [nn_multihead_attention()]. A floating mask is added
#'   to the scores.
#' @param dropout_p The probability of dropping each weight. The function does not know whether a
#'   model is in training mode, so pass 0 when it is not.
#' @param is_causal Whether query `i` sees only the keys from 1 to `i`. Give either this or
#'   `attn_mask`.
#' @param scale The factor of the scores. `NULL` means `1 / sqrt(E)`.
#' @param enable_gqa Whether `key` and `value` may have fewer heads than `query`, which is called
#'   grouped-query attention. The heads are the third dimension from the end. Neighbouring query
#'   heads then share one, so their number must be a multiple of the others'.
#' @return A tensor of shape (..., L, V), with the dtype of `query`.
#' @examplesIf torch_is_installed()
#' key <- torch_eye(2)
#' value <- torch_tensor(rbind(10, 20))
#'
#' # The first query matches the first key. The second matches both equally.
#' query <- torch_tensor(rbind(c(20, 0), c(1, 1)))
#' nnf_scaled_dot_product_attention(query, key, value)
#'
#' # Keep only the second key
#' keep <- torch_tensor(rbind(c(FALSE, TRUE)))
#' nnf_scaled_dot_product_attention(query, key, value, attn_mask = keep)
#'
#' # A batch of 1 with 2 heads, 5 positions and 4 features, which may not look ahead
#' x <- torch_randn(1, 2, 5, 4)
#' nnf_scaled_dot_product_attention(x, x, x, is_causal = TRUE)$shape
#' @seealso [nn_multihead_attention()] for a whole layer.
#' @concept layers
#' @name nnf_scaled_dot_product_attention
#' @order 1
NULL
