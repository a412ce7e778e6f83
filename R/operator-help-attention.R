#' The attention operator
#'
#' @description
#' `torch_scaled_dot_product_attention()` gives, for each query, a weighted mean of the values. A
#' value has more weight when its key is more like the query. Each query, key and value is a vector,
#' stored as a row, and each key belongs to the value in the same row.
#'
#' For matrices, the scores are `s = scale * query %*% t(key)`. A softmax turns each row of scores
#' into weights, `w = exp(s) / rowSums(exp(s))`. The result is `w %*% value`. Any earlier dimensions
#' are handled one matrix at a time. They are usually the batch and the *heads*, which are several
#' attentions computed side by side.
#'
#' @param query A floating tensor of shape `(..., queries, features)`.
#' @param key A tensor of shape `(..., keys, features)`, with the dtype of `query`.
#' @param value A tensor of shape `(..., keys, value_features)`, with the dtype of `query`.
#' @param attn_mask An optional tensor that broadcasts to `(..., queries, keys)`. In a bool mask,
#'   `TRUE` means that the query **may** attend to the key. That is the opposite of the masks of
#'   [nn_multihead_attention()]. A floating mask is added to the scores. A query that may attend to
#'   no key gives zeros.
#' @param dropout_p The probability of setting each weight to zero. The weights that stay are
#'   divided by `1 - dropout_p`. It applies on every call, so give 0 when you evaluate a model.
#' @param is_causal If `TRUE`, query `i` attends only to keys 1 to `i`. Do not give `attn_mask` as
#'   well.
#' @param scale The number that multiplies the scores. `NULL` is `1 / sqrt(features)`.
#' @param enable_gqa If `TRUE`, `key` and `value` may have fewer heads than `query`, and each serves
#'   a group of adjacent query heads. The heads are the third dimension from the end. Their number
#'   in `query` must be a multiple of that in `key` and `value`.
#' @return A tensor of shape `(..., queries, value_features)`, with the dtype of `query`.
#' @examplesIf torch_is_installed()
#' key <- torch_tensor(rbind(c(1, 0), c(0, 1)))
#' value <- torch_tensor(rbind(10, 20))
#'
#' # The first query matches the second key. The second query matches both equally.
#' query <- torch_tensor(rbind(c(0, 9), c(1, 1)))
#' torch_scaled_dot_product_attention(query, key, value)
#'
#' # Now the first query can see only the first key
#' torch_scaled_dot_product_attention(query, key, value, is_causal = TRUE)
#'
#' # 2 sequences, 4 heads, 5 steps and 8 features
#' x <- torch_randn(2, 4, 5, 8)
#' torch_scaled_dot_product_attention(x, x, x)$shape
#' @seealso [nnf_scaled_dot_product_attention()], and [nn_multihead_attention()] for a layer with
#'   learned weights.
#' @concept layers
#' @name torch_scaled_dot_product_attention
#' @members torch_scaled_dot_product_attention
NULL
