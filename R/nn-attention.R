#' Multi-head attention
#'
#' Projects queries, keys and values, splits their features among the heads, averages the values
#' with weights `softmax(q %*% t(k) / sqrt(features per head))`, and projects the joined result.
#'
#' Call the module as `module(query, key, value, key_padding_mask = NULL, need_weights = TRUE,
#' attn_mask = NULL, avg_weights = TRUE, is_causal = FALSE)`. Below, N is the batch size, L the
#' number of queries and S the number of keys. For a single sequence, leave N out of every shape.
#'
#' In a bool mask, `TRUE` **hides** a key. A floating mask is added to the scores.
#'
#' @param embed_dim,embed_dim_to_check The number of features in a query and in the output.
#' @param num_heads The number of heads, a divisor of `embed_dim`.
#' @param dropout,dropout_p The probability of dropping an attention weight in training.
#' @param bias Whether the projections have biases.
#' @param add_bias_kv,bias_k,bias_v Whether to append a learned key and value to every sequence;
#'   and those two, each (1, 1, `embed_dim`) or `NULL`.
#' @param add_zero_attn Whether to append a key and value of zeros to every sequence.
#' @param kdim,vdim The number of features in a key and in a value; `NULL` means `embed_dim`.
#' @param batch_first Whether inputs and output are (N, length, features) rather than
#'   (length, N, features).
#' @param query,key,value Tensors of length L, S and S.
#' @param in_proj_weight,in_proj_bias The projections of query, key and value, stacked by rows.
#' @param out_proj_weight,out_proj_bias The projection of the output. Biases may be `NULL`.
#' @param training Whether to apply dropout.
#' @param key_padding_mask A mask of shape (N, S), or `NULL`.
#' @param need_weights Whether to return the attention weights. `FALSE` allows fused kernels.
#' @param attn_mask A mask of shape (L, S) or (N * `num_heads`, L, S), or `NULL`.
#' @param is_causal Whether to hide every later key from a query, beside what the masks hide.
#' @param avg_weights Whether to average the returned weights over the heads.
#' @param use_separate_proj_weight,q_proj_weight,k_proj_weight,v_proj_weight Whether to use three
#'   matrices in place of `in_proj_weight`, and those matrices.
#' @param static_k,static_v Keys and values that are already projected, of shape
#'   (N * `num_heads`, S, features per head), to use in place of `key` and `value`.
#' @return `nn_multihead_attention()` returns a module. That module and the function return a list:
#'   the output, shaped like `query`; then the weights, as (N, L, S), (N, `num_heads`, L, S) or
#'   `NULL`.
#' @examplesIf torch_is_installed()
#' attention <- nn_multihead_attention(8, num_heads = 2, batch_first = TRUE)
#' x <- torch_randn(1, 3, 8)
#' attention(x, x, x)[[2]]
#' @export
nn_multihead_attention <- nn_module(
  "nn_multihead_attention",
  initialize = function(embed_dim, num_heads, dropout = 0, bias = TRUE, add_bias_kv = FALSE,
                        add_zero_attn = FALSE, kdim = NULL, vdim = NULL, batch_first = FALSE) {
    check_heads(embed_dim, num_heads)
    self$embed_dim <- embed_dim
    self$num_heads <- num_heads
    self$head_dim <- embed_dim %/% num_heads
    self$dropout <- check_number(dropout, min = 0, max = 1)
    self$add_bias_kv <- check_flag(add_bias_kv)
    self$add_zero_attn <- check_flag(add_zero_attn)
    self$kdim <- check_whole_number(kdim %||% embed_dim, min = 1, arg = "kdim")
    self$vdim <- check_whole_number(vdim %||% embed_dim, min = 1, arg = "vdim")
    self$batch_first <- check_flag(batch_first)
    if (self$kdim == embed_dim && self$vdim == embed_dim) {
      self$in_proj_weight <- nn_parameter(torch_empty(3 * embed_dim, embed_dim))
    } else {
      self$q_proj_weight <- nn_parameter(torch_empty(embed_dim, embed_dim))
      self$k_proj_weight <- nn_parameter(torch_empty(embed_dim, self$kdim))
      self$v_proj_weight <- nn_parameter(torch_empty(embed_dim, self$vdim))
    }
    if (check_flag(bias)) self$in_proj_bias <- nn_parameter(torch_empty(3 * embed_dim))
    self$out_proj <- nn_linear(embed_dim, embed_dim, bias = bias)
    if (add_bias_kv) {
      self$bias_k <- nn_parameter(torch_empty(1, 1, embed_dim))
      self$bias_v <- nn_parameter(torch_empty(1, 1, embed_dim))
    }
    self$reset_parameters()
  },
  reset_parameters = function() {
    fill <- function(initializer, ...) for (x in list(...)) if (!is.null(x)) initializer(x)
    fill(nn_init_xavier_uniform_, self$in_proj_weight)
    fill(nn_init_xavier_uniform_, self$q_proj_weight, self$k_proj_weight, self$v_proj_weight)
    fill(nn_init_zeros_, self$in_proj_bias, self$out_proj$bias)
    fill(nn_init_xavier_normal_, self$bias_k, self$bias_v)
  },
  forward = function(query, key, value, key_padding_mask = NULL, need_weights = TRUE,
                     attn_mask = NULL, avg_weights = TRUE, is_causal = FALSE) {
    stacked <- member_of(self, "in_proj_weight")
    out_proj <- member_of(self, "out_proj")
    nnf_multi_head_attention_forward(
      query, key, value, member_of(self, "embed_dim"), member_of(self, "num_heads"), stacked,
      member_of(self, "in_proj_bias"), member_of(self, "bias_k"), member_of(self, "bias_v"),
      member_of(self, "add_zero_attn"), member_of(self, "dropout"), out_proj$weight, out_proj$bias,
      training = member_of(self, "training"), key_padding_mask = key_padding_mask,
      need_weights = need_weights, attn_mask = attn_mask, avg_weights = avg_weights,
      use_separate_proj_weight = is.null(stacked), q_proj_weight = self$q_proj_weight,
      k_proj_weight = self$k_proj_weight, v_proj_weight = self$v_proj_weight,
      batch_first = member_of(self, "batch_first"), is_causal = is_causal
    )
  }
)
