#' @rdname nn_multihead_attention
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
